// A map from nodes to values, by identity. Whatever remembers a node goes through this class: once
// a node is freed another can get its identity, so the map keeps its nodes alive or forgets them.
// On an IR without identity it stays empty.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>
#include <vector>

#include <graft/ir/detail/build.hpp>
#include <graft/ir/detail/flat_map.hpp>
#include <graft/ir/detail/hashed_stack.hpp>

namespace graft::detail {

// A view without a destructor owns nothing, so what it shows belongs to the term. Any other view
// may be the only owner of its node or of its names, since `operand` may make it on the spot.
template <class Ir>
concept has_plain_views = std::is_trivially_destructible_v<view_t<Ir>>;

// Which nodes a map may be given.
enum class node_lifetime : std::uint8_t {
  in_live_term,  // those of terms that outlive the map; with plain views, it then holds nothing
  unknown,
};

// Keeps handles or views, and lets go of the newest first: users are mostly added after their
// operands, so no destructor has a long chain to free.
template <class T, bool Needed>
class keep_alive {
 public:
  constexpr keep_alive() = default;
  keep_alive(const keep_alive&) = delete;
  keep_alive& operator=(const keep_alive&) = delete;
  constexpr ~keep_alive() { clear(); }

  constexpr void add(T owner) { owners_.push_back(std::move(owner)); }
  constexpr void clear() {
    while (!owners_.empty()) owners_.pop_back();
  }

 private:
  std::vector<T> owners_;
};

template <class T>
class keep_alive<T, false> {
 public:
  GRAFT_INLINE constexpr void add(const T& /*owner*/) {}
  constexpr void clear() {}
};

template <class Ir, class Value, node_lifetime Lifetime = node_lifetime::in_live_term>
class node_map {
 public:
  constexpr std::size_t size() const { return values_.size(); }

  // The pointer lasts until the next insertion.
  GRAFT_INLINE constexpr Value* find([[maybe_unused]] const Ir& ir,
                                     [[maybe_unused]] const view_t<Ir>& view) {
    if constexpr (identity_ir<Ir>) {
      const identity_t<Ir> key = identity(ir, view);
      entry* found = values_.find(
          hash_of(key), [&](const entry& own) GRAFT_INLINE_LAMBDA { return own.key == key; });
      if (found != nullptr) return &found->value;
    }
    return nullptr;
  }
  constexpr const Value* find(const Ir& ir, const view_t<Ir>& view) const {
    return const_cast<node_map&>(*this).find(ir, view);
  }

  // Keeps an existing value, and says whether the node is new.
  GRAFT_INLINE constexpr bool insert(const Ir& ir, const view_t<Ir>& view, Value value) {
    if (find(ir, view) != nullptr) return false;
    insert_new(ir, view, std::move(value));
    return true;
  }

  // For a node that is known not to be there.
  GRAFT_INLINE constexpr void insert_new([[maybe_unused]] const Ir& ir,
                                         [[maybe_unused]] const view_t<Ir>& view,
                                         [[maybe_unused]] Value value) {
    // First, so that an exception leaves no entry without its node.
    if constexpr (holds_views || holds_handles) hold(ir, view);
    if constexpr (identity_ir<Ir>) {
      const identity_t<Ir> key = identity(ir, view);
      values_.push(hash_of(key), {key, std::move(value)});
    }
  }

  // False if the map cannot keep its nodes alive: a rollback frees nodes whoever holds them, and
  // where a node has one owner, `own` gives a copy. Then `clear` it before any node is freed.
  constexpr bool keeps_nodes_alive() const
    requires(Lifetime == node_lifetime::unknown)
  {
    return holds_handles && !own_copies_;
  }

  constexpr void clear() {
    while (!values_.empty()) values_.pop();
    views_.clear();
    handles_.clear();
  }

 private:
  static constexpr bool holds_views = identity_ir<Ir> && !has_plain_views<Ir>;
  static constexpr bool holds_handles =
      identity_ir<Ir> && Lifetime == node_lifetime::unknown && !transactional_ir<Ir>;
  static constexpr bool views_are_handles = std::is_same_v<view_t<Ir>, node_t<Ir>>;

  struct entry {
    identity_t<Ir> key;
    Value value;
  };

  GRAFT_INLINE static constexpr std::uint32_t hash_of(const identity_t<Ir>& key) {
    return static_cast<std::uint32_t>(spread(key) >> 32U);
  }

  constexpr void hold(const Ir& ir, const view_t<Ir>& view) {
    views_.add(view);
    if constexpr (holds_handles && !views_are_handles) {
      if (own_copies_) return;
      node_t<Ir> handle = own(ir, view);
      own_copies_ = !same_node(ir, borrow(ir, handle), view);
      handles_.add(std::move(handle));
    }
  }

  // The values go before the nodes that they speak of.
  [[no_unique_address]] keep_alive<view_t<Ir>, holds_views> views_;
  [[no_unique_address]] keep_alive<node_t<Ir>, holds_handles && !views_are_handles> handles_;
  hashed_stack<entry> values_;
  bool own_copies_ = false;
};

// The nodes that a traversal has seen.
template <class Ir>
class node_set {
 public:
  // Whether the node is new.
  GRAFT_INLINE constexpr bool insert(const Ir& ir, const view_t<Ir>& view) {
    return nodes_.insert(ir, view, true);
  }

 private:
  node_map<Ir, bool> nodes_;
};

}  // namespace graft::detail
