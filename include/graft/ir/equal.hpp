// Structural equality and hashing, at any depth and in time linear in distinct nodes.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>

#include <graft/ir/walk.hpp>

namespace graft {
namespace detail {

// What is left to compare of two nodes with the same kind value and payload, but for operands.
template <class Ir>
GRAFT_INLINE constexpr bool same_shape(const Ir& ir, view_t<Ir> first, view_t<Ir> second) {
  if constexpr (!table_of<Ir>::dense || table_of<Ir>::by_value.any_test) {
    if (kind_index(ir, first) != kind_index(ir, second)) return false;
  }
  if constexpr (!requires { ir.arity(first); }) {
    // Nothing is known of what an unlisted node holds.
    if (kind_index(ir, first) == table_of<Ir>::size) return same_node(ir, first, second);
  } else if (arity(ir, first) != arity(ir, second)) {
    return false;
  }
  return type_of(ir, first) == type_of(ir, second);
}

// Everything about two nodes but their operands.
template <class Ir>
GRAFT_INLINE constexpr bool same_head(const Ir& ir, view_t<Ir> first, view_t<Ir> second) {
  return kind_value(ir, first) == kind_value(ir, second) && ir.same_payload(first, second) &&
         same_shape(ir, first, second);
}

enum class verdict { different, equal, undecided };

// Most comparisons end here.
template <class Ir>
GRAFT_INLINE constexpr bool look_alike(const Ir& ir, view_t<Ir> first, view_t<Ir> second) {
  return kind_value(ir, first) == kind_value(ir, second) && ir.same_payload(first, second);
}

// Small terms are compared natively and without allocating; `fuel` bounds both time and depth.
template <class Ir>
GRAFT_NOINLINE constexpr verdict compare_alike(const Ir& ir, view_t<Ir> first, view_t<Ir> second,
                                               int& fuel) {
  const std::size_t count = arity(ir, first);
  if (count != arity(ir, second)) return verdict::different;
  if (count != 0 && --fuel < 0) return verdict::undecided;
  for (std::size_t i = 0; i < count; ++i) {
    const view_t<Ir> left = operand(ir, first, i);
    const view_t<Ir> right = operand(ir, second, i);
    if (same_node(ir, left, right)) continue;
    if (!look_alike(ir, left, right)) return verdict::different;
    const verdict found = compare_alike(ir, left, right, fuel);
    if (found != verdict::equal) return found;
  }
  return same_shape(ir, first, second) ? verdict::equal : verdict::different;
}

template <class Ir>
GRAFT_INLINE constexpr verdict compare_small(const Ir& ir, view_t<Ir> first, view_t<Ir> second,
                                             int& fuel) {
  if (same_node(ir, first, second)) return verdict::equal;
  return look_alike(ir, first, second) ? compare_alike(ir, first, second, fuel)
                                       : verdict::different;
}

inline constexpr int small_term_fuel = 64;

template <class Ir>
GRAFT_NOINLINE constexpr bool equal_large(const Ir& ir, view_t<Ir> first, view_t<Ir> second) {
  // Nodes assumed equal form classes. Remembering pairs instead would be quadratic where the two
  // sides share differently.
  flat_map<identity_t<Ir>, identity_t<Ir>> leaders;
  const auto leader = [&](identity_t<Ir> member) {
    while (auto* next = leaders.find(member)) {
      if (const auto* after = leaders.find(*next)) *next = *after;
      member = *next;
    }
    return member;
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
      const auto left_leader = leader(identity(ir, left));
      const auto right_leader = leader(identity(ir, right));
      if (left_leader == right_leader) continue;
      leaders.insert(left_leader, right_leader);
    }
    for (std::size_t i = count; i-- > 0;) {
      pending.push({operand(ir, left, i), operand(ir, right, i)});
    }
  }
  return true;
}

template <class Ir>
GRAFT_NOINLINE constexpr bool equal_by_structure(const Ir& ir, view_t<Ir> first,
                                                 view_t<Ir> second) {
  int fuel = small_term_fuel;
  const verdict found = compare_small(ir, first, second, fuel);
  return found == verdict::undecided ? equal_large(ir, first, second) : found == verdict::equal;
}

template <class Ir>
GRAFT_INLINE constexpr bool equal_views(const Ir& ir, view_t<Ir> first, view_t<Ir> second) {
  if constexpr (hash_consed_ir<Ir>) {
    return same_node(ir, first, second);
  } else {
    return kind_value(ir, first) == kind_value(ir, second) && equal_by_structure(ir, first, second);
  }
}

// A hash of everything about a node but its operands.
template <class Ir>
constexpr std::uint64_t hash_head(const Ir& ir, view_t<Ir> view) {
  const std::uint64_t kind = mix(0, kind_value(ir, view));
  if constexpr (requires { ir.hash_payload(view); }) {
    return mix(kind, ir.hash_payload(view));
  } else {
    std::uint64_t hash = kind;
    if constexpr (requires { ir.label(view); }) hash = mix(hash, hash_text(ir.label(view)));
    if constexpr (constant_ir<Ir>) {
      if (!is_constant(ir, view)) return hash;
      if constexpr (std::integral<value_t<Ir>>) {
        return mix(hash, static_cast<std::uint64_t>(ir.value_of(view)));
      } else if constexpr (std::same_as<value_t<Ir>, scalar>) {
        return mix(hash, static_cast<std::uint64_t>(ir.value_of(view).bits));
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
    for (const std::uint64_t operand : operands) combined = detail::mix(3 * combined, operand);
    return combined;
  };
  return graft::fold_up<std::uint64_t>(root, combine, ir);
}

}  // namespace graft
