// Compares two terms, for all values of their captures.
//
// This is a weighted path order: a path order in which each comparison first looks at weights.
// Weights that add up give the Knuth-Bendix order, and no weights the lexicographic path order.
// It is well-founded and closed under contexts because no node weighs less than an operand.
//
// The order is on the terms that really occur, in which a chain is a nest of binary nodes. So rules
// on chains and rules on single nodes share one proof.
#pragma once

#include <cstdint>
#include <utility>

#include <graft/check/detail/order_terms.hpp>
#include <graft/ir/detail/config.hpp>

namespace graft::detail::check {

// Lowest first. Constants drift outwards and to the right, and comparisons towards `<` and `==`.
inline constexpr std::uint64_t ready_precedence[] = {
    ops::variable.id, ops::bit_or.id, ops::bit_xor.id,    ops::bit_and.id,     ops::add.id,
    ops::sub.id,      ops::neg.id,    ops::bit_not.id,    ops::shl.id,         ops::shr.id,
    ops::mul.id,      ops::div.id,    ops::mod.id,        ops::max.id,         ops::min.id,
    ops::abs.id,      ops::select.id, ops::logical_or.id, ops::logical_and.id, ops::logical_not.id,
    ops::lt.id,       ops::eq.id,     ops::ne.id,         ops::le.id,          ops::gt.id,
    ops::ge.id,       ops::fma.id,    ops::convert.id};

template <class = on_demand>
class basic_term_order {
 public:
  constexpr basic_term_order(order_terms& terms, const order_settings& order)
      : terms_(terms), order_(order) {}

  // `left` is a part of the matched term. A splice on the right stands for each of its operands,
  // and one on the left for whichever of its operands serves.
  constexpr relation compare(const order_term& left, const order_term& right) {
    if (right.is_splice()) return compare_with_each(left, right);
    if (left.is_splice()) {
      const bool is_own = right.what == term_shape::element && right.rest == left.rest;
      return is_own ? relation::at_least : relation::unknown;
    }
    if (left.matched_at != none && left.matched_at == right.matched_at) return relation::at_least;
    if (right.what == term_shape::constant) {
      const bool larger =
          is_node(left) || (left.what == term_shape::wildcard && terms_.is_never_constant(left));
      return larger ? relation::greater : relation::at_least;
    }
    if (!left.has_root()) return relation::unknown;
    if (right.has_root()) {
      const relation weights = terms_.compare_weights(left, right);
      if (weights != relation::at_least) return weights;
    }
    const relation by_operand = compare_as_operand(left, right);
    if (by_operand == relation::greater || !right.has_root()) return by_operand;
    const relation by_roots = compare_roots(left, right);
    return by_roots < by_operand ? by_operand : by_roots;
  }

 private:
  // A chain of one operand is only that operand.
  constexpr bool is_node(const order_term& own) const {
    return own.what == term_shape::operation ||
           (own.what == term_shape::chain && terms_.fewest_operands(own) > 1);
  }

  // If there is an operand to compare with, the rest is not empty.
  constexpr relation compare_with_each(const order_term& left, const order_term& splice) {
    int& least = terms_.least_length[splice.rest];
    const int known = std::exchange(least, least == 0 ? 1 : least);
    const relation found = compare(left, terms_.operand(splice, 0));
    least = known;
    return found;
  }

  constexpr relation compare_as_operand(const order_term& left, const order_term& right) {
    relation best = relation::unknown;
    for (int i = 0; i < left.arity && best == relation::unknown; ++i)
      best = compare(terms_.operand(left, i), right);
    return best != relation::unknown && is_node(left) ? relation::greater : best;
  }

  // Of two terms whose weights may be equal.
  constexpr relation compare_roots(const order_term& left, const order_term& right) {
    relation roots = relation::unknown;
    if (left.op->id != right.op->id) {
      if (is_node(left) && outranks(*left.op, *right.op)) roots = relation::greater;
    } else if (left.what == term_shape::chain || right.what == term_shape::chain) {
      return compare_chains(left, right);
    } else {
      roots = order_.entry_of(left.op->id).as_multiset ? compare_multisets(left, right)
                                                       : compare_sequences(left, right);
    }
    for (int i = 0; roots == relation::greater && i < right.arity; ++i) {
      if (compare(left, terms_.operand(right, i)) != relation::greater) return relation::unknown;
    }
    return roots;
  }

  // The user's precedence, then own operators by name, then the ready ones.
  constexpr bool outranks(const symbol& first, const symbol& second) const {
    const auto rank = [&](const symbol& op) {
      int ready = 0;
      for (const std::uint64_t id : ready_precedence) {
        if (id == op.id) break;
        ++ready;
      }
      const int given = order_.entry_of(op.id).rank;
      return given != 0 ? 1000 + given : ready;
    };
    if (const int difference = rank(first) - rank(second); difference != 0) return difference > 0;
    return first.name != second.name ? first.name > second.name : first.arity > second.arity;
  }

  constexpr bool goes_backwards(const symbol& op) const {
    const int given = order_.entry_of(op.id).direction;
    return given != 0 ? given < 0 : op.commutes() || op.has(conditional);
  }

  // One operand against one, or a rest against its own operands again.
  constexpr relation compare_items(const order_term& left, const order_term& right) {
    if (!left.is_splice() && !right.is_splice()) return compare(left, right);
    if (!left.is_splice() || !right.is_splice() || left.rest != right.rest)
      return relation::unknown;
    const order_term& each = terms_.operand(right, 0);
    const bool is_kept = each.what == term_shape::element && each.element == right.element;
    return is_kept ? relation::at_least : relation::unknown;
  }

  constexpr relation compare_counts(const order_term& left, const order_term& right) const {
    int rests[max_slots]{};
    int surplus = 0;
    for (const int sign : {1, -1}) {
      const order_term& side = sign > 0 ? left : right;
      for (int i = 0; i < side.arity; ++i) {
        const order_term& item = terms_.operand(side, i);
        surplus += sign * (item.is_splice() ? terms_.least_length[item.rest] : 1);
        if (!item.is_splice()) continue;
        rests[item.rest] += sign;
        if (rests[item.rest] < 0) return relation::unknown;
      }
    }
    return surplus > 0 ? relation::greater : surplus == 0 ? relation::at_least : relation::unknown;
  }

  // Of two nodes with one operator, the one with more operands comes later in the order.
  constexpr relation compare_sequences(const order_term& left, const order_term& right) {
    if (left.op->arity == variadic) {
      if (const relation counts = compare_counts(left, right); counts != relation::at_least)
        return counts;
      if (left.arity != right.arity || left.any_order || right.any_order) return relation::unknown;
    }
    const bool backwards = goes_backwards(*left.op);
    for (int i = 0; i < left.arity; ++i) {
      const int which = backwards ? left.arity - 1 - i : i;
      const relation found =
          is_exchanged(*left.op, which)
              ? compare_exchanged(left, right)
              : compare_items(terms_.operand(left, which), terms_.operand(right, which));
      if (found != relation::at_least) return found;
    }
    return relation::at_least;
  }

  // Whether `goes_before` may show this operand to a pattern in another's place.
  constexpr bool is_exchanged(const symbol& op, int which) const {
    return order_.hooks.goes_before && op.commutes() && op.arity > 0 &&
           (which == op.first_swapped() || which == op.second_swapped());
  }

  // The two operands that commute, as multisets, so that exchanging them changes no term's place
  // in the order.
  constexpr relation compare_exchanged(const order_term& left, const order_term& right) {
    const int places[] = {left.op->first_swapped(), left.op->second_swapped()};
    relation each[2][2]{};
    for (const int i : {0, 1}) {
      for (const int j : {0, 1})
        each[i][j] = compare(terms_.operand(left, places[i]), terms_.operand(right, places[j]));
      if (each[i][0] == relation::greater && each[i][1] == relation::greater)
        return relation::greater;
    }
    relation best = relation::unknown;
    for (const int j : {0, 1}) {
      const relation first = each[0][j];
      const relation second = each[1][1 - j];
      if (first == relation::unknown || second == relation::unknown) continue;
      if (first == relation::greater || second == relation::greater) return relation::greater;
      best = relation::at_least;
    }
    return best;
  }

  // Operands that may be equal cancel in pairs. Each other on the right must be less than one that
  // is left over.
  constexpr relation compare_multisets(const order_term& left, const order_term& right) {
    bool is_paired[2][max_result_nodes]{};
    for (int j = 0; j < right.arity; ++j) {
      for (int i = 0; i < left.arity && !is_paired[1][j]; ++i) {
        if (!is_paired[0][i] &&
            compare_items(terms_.operand(left, i), terms_.operand(right, j)) == relation::at_least)
          is_paired[0][i] = is_paired[1][j] = true;
      }
    }
    relation found = relation::at_least;
    for (int i = 0; i < left.arity; ++i) {
      const order_term& spare = terms_.operand(left, i);
      if (is_paired[0][i] || spare.is_splice()) continue;
      found = relation::greater;
      for (int j = 0; j < right.arity; ++j)
        is_paired[1][j] =
            is_paired[1][j] || compare(spare, terms_.operand(right, j)) == relation::greater;
    }
    for (int j = 0; j < right.arity; ++j) {
      if (!is_paired[1][j]) return relation::unknown;
    }
    return found;
  }

  // Where the last operand is compared first, no bracketing is less than that from the left. So a
  // new chain is no greater if it has some of the matched operands in their order, or lesser ones.
  constexpr relation compare_chains(const order_term& left, const order_term& right) {
    if (left.what != right.what || right.matched_at != none || !goes_backwards(*left.op) ||
        is_exchanged(*left.op, 0) || order_.entry_of(left.op->id).as_multiset ||
        (order_.weighs && left.by_heaviest) || (left.any_order && right.arity > 1)) {
      return relation::unknown;
    }
    bool is_less = false;
    int kept = 0;
    for (int i = 0; i < left.arity; ++i) {
      const order_term& item = terms_.operand(left, i);
      const relation found = kept == right.arity ? relation::unknown
                                                 : compare_items(item, terms_.operand(right, kept));
      kept += found == relation::unknown ? 0 : 1;
      is_less = is_less || (found != relation::at_least && !item.is_splice());
    }
    if (kept != right.arity) return relation::unknown;
    // A lone constant may give way to the identity, which is no less.
    const bool may_tie = terms_.may_be_identity(right) && !is_node(left);
    return is_less && !may_tie ? relation::greater : relation::at_least;
  }

  order_terms& terms_;
  const order_settings& order_;
};
using term_order = basic_term_order<>;

}  // namespace graft::detail::check
