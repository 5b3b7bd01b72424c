// What the engine remembers of nodes that rules have made, or that a trial has been run on.
//
// Such nodes may be freed at any time, and another may then get the same identity. So an entry owns
// its nodes; and since a rollback frees nodes whoever holds them, the newest entries can be
// dropped.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <type_traits>
#include <utility>

#include <graft/ir/detail/config.hpp>
#include <graft/ir/detail/flat_map.hpp>
#include <graft/ir/detail/hashed_stack.hpp>
#include <graft/rewrite/detail/shelf.hpp>

namespace graft::detail {

// Without identity, two live handles with the same bytes are still the same node. That is used for
// handles without padding, and for those as small as a smart pointer.
template <class Ir>
concept known_by_bytes =
    !identity_ir<Ir> && !moves_nodes<Ir> &&
    (std::has_unique_object_representations_v<node_t<Ir>> ||
     (!std::is_trivially_copyable_v<node_t<Ir>> && sizeof(node_t<Ir>) <= 2 * sizeof(void*)));

template <class Node>
std::string_view bytes_of(const Node& handle) {
  return {reinterpret_cast<const char*>(GRAFT_ADDRESS_OF(handle)), sizeof(Node)};
}

// The key is a few nodes, and whatever `find` is told to compare in the value.
template <class Ir, class Value>
class node_memo {
 public:
  using key = std::span<const view_t<Ir>>;

  constexpr std::size_t size() const { return entries_.size(); }
  constexpr const Value& newest() { return entries_.top().value; }

  // `salt` goes into the hash, and must follow from what `matches` compares.
  template <class Matches>
  constexpr const Value* find(const Ir& ir, key nodes, std::uint64_t salt, const Matches& matches) {
    if (entries_.empty()) return nullptr;
    const entry* found = entries_.find(hash_of(ir, nodes, salt), [&](const entry& own) {
      bool same = own.node_count == nodes.size() && matches(own.value);
      for (std::size_t i = 0; same && i < nodes.size(); ++i)
        same = is_same(ir, nodes_[own.first_node + i], nodes[i]);
      return same;
    });
    return found == nullptr ? nullptr : &found->value;
  }

  constexpr void insert(const Ir& ir, key nodes, std::uint64_t salt, Value value) {
    if (!identity_ir<Ir> && (!known_by_bytes<Ir> || std::is_constant_evaluated())) return;
    const std::size_t first = nodes_.size();
    for (const view_t<Ir>& node : nodes) nodes_.push(own(ir, node));
    entries_.push(hash_of(ir, nodes, salt), {first, nodes.size(), std::move(value)});
  }

  constexpr void drop_newest() {
    const std::size_t first = entries_.top().first_node;
    entries_.pop();
    while (nodes_.size() > first) take_top(nodes_);
  }

 private:
  using held_node = decltype(outcome<Ir>::held);

  struct entry {
    std::size_t first_node;
    std::size_t node_count;
    Value value;
  };

  static constexpr std::uint32_t hash_of(const Ir& ir, key nodes, std::uint64_t hash) {
    for (const view_t<Ir>& node : nodes) {
      if constexpr (known_by_bytes<Ir>) {
        hash = extend_hash(hash, hash_text(bytes_of(own(ir, node))));
      } else {
        hash = extend_hash(hash, key_hash{}(identity(ir, node)));
      }
    }
    return static_cast<std::uint32_t>(hash);
  }

  static constexpr bool is_same(const Ir& ir, const held_node& held, const view_t<Ir>& node) {
    if constexpr (known_by_bytes<Ir>) {
      return bytes_of(node_in<Ir>(held)) == bytes_of(own(ir, node));
    } else {
      return same_node(ir, borrow(ir, node_in<Ir>(held)), node);
    }
  }

  stack<held_node, 4> nodes_;
  hashed_stack<entry> entries_;
};

}  // namespace graft::detail
