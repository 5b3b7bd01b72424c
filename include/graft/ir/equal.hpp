// Structural equality and hashing, at any depth and in time linear in distinct nodes.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>

#include <graft/ir/walk.hpp>

namespace graft {
namespace detail {

inline constexpr std::size_t shapes_differ = ~std::size_t{0};

// For nodes whose kind value alone does not settle their operator and arity.
template <class Ir>
GRAFT_NOINLINE constexpr std::size_t common_tested_arity(const Ir& ir, view_t<Ir> first,
                                                         view_t<Ir> second) {
  const std::size_t kind = kind_index(ir, first);
  if (kind != kind_index(ir, second)) return shapes_differ;
  if constexpr (!requires { ir.arity(first); }) {
    // Nothing is known of what an unlisted node holds.
    if (kind == table_of<Ir>::size && !same_node(ir, first, second)) return shapes_differ;
  }
  const std::size_t count = arity(ir, first);
  return count == arity(ir, second) ? count : shapes_differ;
}

// The arity of two nodes that agree in everything but their operands, or else `shapes_differ`.
template <class Ir>
GRAFT_INLINE constexpr std::size_t common_arity(const Ir& ir, view_t<Ir> first, view_t<Ir> second) {
  if (kind_value(ir, first) != kind_value(ir, second) || !ir.same_payload(first, second) ||
      !(type_of(ir, first) == type_of(ir, second))) {
    return shapes_differ;
  }
  const int fixed = arity_by_value(ir, first);
  return fixed >= 0 ? static_cast<std::size_t>(fixed) : common_tested_arity(ir, first, second);
}

template <class Ir>
GRAFT_INLINE constexpr bool same_head(const Ir& ir, view_t<Ir> first, view_t<Ir> second) {
  return common_arity(ir, first, second) != shapes_differ;
}

// Small terms are compared natively and without allocating. `fuel` bounds both time and depth.
// What is left of it is returned if the terms are equal, and otherwise one of these.
inline constexpr int found_different = -1;
inline constexpr int out_of_fuel = -2;

// For nodes of one kind value, which settles that they are leaves.
template <class Ir>
GRAFT_INLINE constexpr bool equal_leaves(const Ir& ir, view_t<Ir> first, view_t<Ir> second) {
  return ir.same_payload(first, second) && type_of(ir, first) == type_of(ir, second);
}

template <class Ir>
GRAFT_NOINLINE constexpr int compare_small(const Ir& ir, view_t<Ir> first, view_t<Ir> second,
                                           int fuel) {
  while (!same_node(ir, first, second)) {
    const std::size_t count = common_arity(ir, first, second);
    if (count == 0) break;
    if (count == shapes_differ) return found_different;
    if (--fuel < 0) return out_of_fuel;
    const view_t<Ir> first_operand = operand(ir, first, 0);
    const view_t<Ir> second_operand = operand(ir, second, 0);
    // Kinds are quick to compare, and the first operand tends to be the largest.
    if (kind_value(ir, first_operand) != kind_value(ir, second_operand)) return found_different;
    for (std::size_t i = count - 1; i != 0; --i) {
      const view_t<Ir> left = operand(ir, first, i);
      const view_t<Ir> right = operand(ir, second, i);
      if (kind_value(ir, left) != kind_value(ir, right)) return found_different;
      if (arity_by_value(ir, left) != 0) {
        fuel = compare_small(ir, left, right, fuel);
        if (fuel < 0) return fuel;
      } else if (!same_node(ir, left, right) && !equal_leaves(ir, left, right)) {
        return found_different;
      }
    }
    first = first_operand;
    second = second_operand;
  }
  return fuel;
}

inline constexpr int small_term_fuel = 64;

template <class Ir>
GRAFT_NOINLINE constexpr bool equal_large(const Ir& ir, view_t<Ir> first, view_t<Ir> second) {
  // Nodes assumed equal form classes. Remembering pairs instead would be quadratic where the two
  // sides share differently.
  node_map<Ir, std::size_t> numbers;
  stack<std::size_t> parents;  // by number; the leader of a class is its own parent
  const auto leader = [&](const view_t<Ir>& view) {
    if (const std::size_t* number = numbers.find(ir, view)) {
      std::size_t member = *number;
      while (parents[member] != member) {
        parents[member] = parents[parents[member]];
        member = parents[member];
      }
      return member;
    }
    numbers.insert(ir, view, parents.size());
    parents.push(parents.size());
    return parents.top();
  };
  struct pair {
    view_t<Ir> first;
    view_t<Ir> second;
  };
  stack<pair> pending;
  pending.push({first, second});
  while (!pending.empty()) {
    const auto [left, right] = pending.pop();
    if (same_node(ir, left, right)) continue;
    if (!same_head(ir, left, right)) return false;
    const std::size_t count = arity(ir, left);
    if (count != 0 && (may_be_shared(ir, left) || may_be_shared(ir, right))) {
      const std::size_t left_leader = leader(left);
      const std::size_t right_leader = leader(right);
      if (left_leader == right_leader) continue;
      parents[left_leader] = right_leader;
    }
    for (std::size_t i = count; i-- > 0;) {
      pending.push({operand(ir, left, i), operand(ir, right, i)});
    }
  }
  return true;
}

template <class Ir>
GRAFT_INLINE constexpr bool equal_by_structure(const Ir& ir, view_t<Ir> first, view_t<Ir> second) {
  const int found = compare_small(ir, first, second, small_term_fuel);
  return found >= 0 || (found == out_of_fuel && equal_large(ir, first, second));
}

// Leaves, which most repeated captures are, need none of the setup of a walk.
template <class Ir>
GRAFT_NOINLINE constexpr bool equal_of_one_kind(const Ir& ir, view_t<Ir> first, view_t<Ir> second) {
  if (same_node(ir, first, second)) return true;
  if (arity_by_value(ir, first) == 0) return equal_leaves(ir, first, second);
  return equal_by_structure(ir, first, second);
}

// The part of `equal_views` that needs no call.
template <class Ir>
GRAFT_INLINE constexpr bool may_be_equal(const Ir& ir, view_t<Ir> first, view_t<Ir> second) {
  if constexpr (hash_consed_ir<Ir> && duplicates_constants<Ir>) {
    return same_node(ir, first, second) ||
           (is_constant(ir, first) && is_constant(ir, second) && equal_leaves(ir, first, second));
  } else if constexpr (hash_consed_ir<Ir>) {
    return same_node(ir, first, second);
  } else {
    return kind_value(ir, first) == kind_value(ir, second);
  }
}

template <class Ir>
GRAFT_INLINE constexpr bool equal_views(const Ir& ir, view_t<Ir> first, view_t<Ir> second) {
  if constexpr (hash_consed_ir<Ir>) {
    return may_be_equal(ir, first, second);
  } else {
    return may_be_equal(ir, first, second) && equal_of_one_kind(ir, first, second);
  }
}

// A hash of everything about a node but its operands.
template <class Ir>
constexpr std::uint64_t hash_head(const Ir& ir, view_t<Ir> view) {
  const std::uint64_t kind = mix_hash(0, kind_value(ir, view));
  if constexpr (requires { ir.hash_payload(view); }) {
    return mix_hash(kind, ir.hash_payload(view));
  } else {
    std::uint64_t hash = kind;
    if constexpr (requires { ir.label(view); })
      hash = mix_hash(hash, hash_text(detail::label(ir, view)));
    if constexpr (constant_ir<Ir>) {
      if (!is_constant(ir, view)) return hash;
      if constexpr (std::integral<value_t<Ir>>) {
        return mix_hash(hash, static_cast<std::uint64_t>(ir.value_of(view)));
      } else if constexpr (std::same_as<value_t<Ir>, scalar>) {
        return mix_hash(hash, static_cast<std::uint64_t>(ir.value_of(view).bits));
      } else if constexpr (requires { arithmetic_t<Ir>::hash(ir.value_of(view)); }) {
        return mix_hash(hash, arithmetic_t<Ir>::hash(ir.value_of(view)));
      }
    }
    return hash;
  }
}

}  // namespace detail

/// Whether two terms have the same kinds, types, payloads and operands.
template <class Node, readable_ir Ir = ir_traits<Node>>
constexpr bool equal(const Node& first, const Node& second, const Ir& ir = {}) {
  // Not by identity even when hash-consed: the two may live in different arenas.
  return detail::equal_by_structure(ir, detail::borrow(ir, first), detail::borrow(ir, second));
}

/// A hash that agrees with `equal` and does not depend on addresses.
template <class Node, readable_ir Ir = ir_traits<Node>>
constexpr std::uint64_t hash(const Node& root, const Ir& ir = {}) {
  const auto combine = [&](view_t<Ir> view, std::span<std::uint64_t> operands) {
    std::uint64_t combined = detail::hash_head(ir, view);
    for (const std::uint64_t operand : operands) combined = detail::extend_hash(combined, operand);
    return combined;
  };
  return graft::fold_up<std::uint64_t>(root, combine, ir);
}

}  // namespace graft
