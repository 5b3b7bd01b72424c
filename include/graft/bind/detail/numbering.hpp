// Value numbering of a graph: equal terms get equal numbers, from 0 up.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include <graft/bind/detail/term_graph.hpp>
#include <graft/ir/equal.hpp>

namespace graft::detail::lexical {

template <class Ir>
concept compares_apart_from_names =
    requires(const Ir& ir, view_t<Ir> view) { ir.same_apart_from_names(view, view); };

// For two nodes with as many names.
template <class Ir>
constexpr bool same_head_apart_from_names(const Ir& ir, view_t<Ir> first, view_t<Ir> second) {
  if (same_head(ir, first, second)) return true;
  if (kind_index(ir, first) != kind_index(ir, second) || arity(ir, first) != arity(ir, second) ||
      !(type_of(ir, first) == type_of(ir, second))) {
    return false;
  }
  if constexpr (compares_apart_from_names<Ir>) {
    return ir.same_apart_from_names(first, second);
  } else {
    // A copy of one with the names of the other shows whether anything else differs.
    const auto same_as_first = [&](const node_t<Ir>& copy) {
      return same_head(ir, first, borrow(ir, copy));
    };
    const role what = role_of(ir, first);
    std::vector<name_t<Ir>> names;
    names.reserve(own_name_count(ir, first, what));
    for (std::size_t i = 0; i < own_name_count(ir, first, what); ++i)
      names.emplace_back(own_name(ir, first, what, i));
    return with_operands<node_t<Ir>>(
        arity(ir, second), [&](std::size_t index) { return own(ir, operand(ir, second, index)); },
        [&](std::span<node_t<Ir>> operands) {
          return same_as_first(
              with_own_names(ir, second, std::span<const name_t<Ir>>(names), operands));
        });
  }
}

// A node is compared with its names if its `tag` is 0, and otherwise with the tag in their place.
template <class Ir>
constexpr std::uint64_t hash_tagged(const term_graph<Ir>& graph, number node, number tag) {
  const auto& entry = graph[node];
  if (tag != 0) return mix_hash(mix_hash(1, kind_value(graph.ir, entry.node)), tag);
  std::uint64_t hash = hash_head(graph.ir, entry.node);
  for (std::size_t i = 0; i < entry.name_count; ++i) {
    const key_t<Ir> name = graph.names[graph.name(node, i)];
    if constexpr (std::same_as<key_t<Ir>, std::string_view>) {
      hash = extend_hash(hash, hash_text(name));
    } else if constexpr (!std::is_pointer_v<key_t<Ir>>) {
      hash = extend_hash(hash, static_cast<std::uint64_t>(name));
    }
  }
  return hash;
}

template <class Ir, bool Tagged = false>
class numbering {
 public:
  constexpr explicit numbering(const term_graph<Ir>& graph) : graph_(graph) {}

  // The first entry that got the number.
  constexpr number representative(number value) const { return values_[value].node; }

  constexpr number of(number node, numbers operands, number tag = 0) {
    std::uint64_t hash = hash_tagged(graph_, node, tag);
    if (tag == 0 && graph_[node].name_count != 0) hash = extend_hash(hash, graph_.name(node));
    for (const number operand : operands) hash = extend_hash(hash, operand);
    chains_.insert(hash, none);
    number& chain = *chains_.find(hash);
    for (number at = chain; at != none; at = values_[at].next) {
      if (same(values_[at], node, operands, tag)) return at;
    }
    values_.push({node, tag, static_cast<number>(operands_.size()), chain});
    for (const number operand : operands) operands_.push(operand);
    return chain = static_cast<number>(values_.size() - 1);
  }

  // Numbers every entry by plain structure.
  constexpr void number_all(number_array<none>& values) {
    stack<number> operands;
    for (number node = 0; node < graph_.size(); ++node) {
      operands.truncate(0);
      for (std::size_t i = 0; i < graph_[node].arity; ++i)
        operands.push(values.get(graph_.operand(node, i)));
      values[node] = of(node, {operands.data(), operands.size()});
    }
  }

 private:
  struct value_entry {
    number node;
    number tag;
    number operands;
    number next;  // with the same hash
  };

  constexpr bool same(const value_entry& known, number node, numbers operands, number tag) const {
    const auto& first = graph_[known.node];
    const auto& second = graph_[node];
    if (known.tag != tag || first.arity != second.arity || first.name_count != second.name_count)
      return false;
    for (std::size_t i = 0; i < operands.size(); ++i) {
      if (operands_[known.operands + i] != operands[i]) return false;
    }
    if constexpr (Tagged) {
      if (tag != 0) return same_head_apart_from_names(graph_.ir, first.node, second.node);
    }
    return same_head(graph_.ir, first.node, second.node);
  }

  const term_graph<Ir>& graph_;
  stack<value_entry> values_;
  stack<number> operands_;
  flat_map<std::uint64_t, number> chains_;
};

}  // namespace graft::detail::lexical
