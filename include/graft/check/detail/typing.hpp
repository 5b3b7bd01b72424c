// The ways to give types to the positions of a pattern.
#pragma once

#include <cstdint>
#include <optional>

#include <graft/check/detail/plain_pattern.hpp>
#include <graft/detail/lower/fit.hpp>
#include <graft/ir/detail/config.hpp>

namespace graft::detail::check {

constexpr bool is_logical(const symbol& op) {
  const std::uint64_t id = node_op(op).id;
  return id == ops::logical_and.id || id == ops::logical_or.id || id == ops::logical_not.id;
}

// Conditions and comparisons are boolean, a conversion's operand may have any type, and other
// operands have the type of their siblings and their operator.
template <class = on_demand>
class basic_pattern_typing {
 public:
  static constexpr int max_typings = 512;

  // The variant has no list patterns. `booleans` has a bit for each other position that is one.
  constexpr explicit basic_pattern_typing(const variant& pattern, std::uint64_t booleans = 0) {
    for (int at = 0; at < pattern.position_count; ++at) {
      const position& here = pattern.positions[at];
      const symbol& op = *here.op;
      if (op.has(comparison) || is_logical(op) || (booleans >> at & 1U) != 0 ||
          (here.has_literal && here.literal().type.is_boolean())) {
        join(at, boolean);
      }
      for (int i = 0; i < here.arity && !op.has(conversion) && op.id != fit_root.id; ++i) {
        const bool is_condition = i == 0 && op.has(conditional);
        join(here.first + i, is_condition ? boolean : op.has(comparison) ? here.first : at);
      }
    }
    for (int i = 0; i < pattern.equality_count; ++i) {
      const equality& same = pattern.equalities[i];
      if (same.how != sameness::by_value) join(same.first, same.second);
    }
    for (int at = 0; at < pattern.position_count; ++at) {
      if (root(at) == at) digit_[at] = free_count_++;
    }
  }

  // More than `max_typings` if there are too many.
  constexpr int count(int type_count) const {
    int typings = 1;
    for (int i = 0; i < free_count_ && typings <= max_typings; ++i) typings *= type_count;
    return typings;
  }

  constexpr bool must_be_boolean(int at) const { return root(at) == boolean; }

  constexpr scalar_type type_at(int at, int typing, const scalar_type* types,
                                int type_count) const {
    if (must_be_boolean(at)) return bool_type();
    for (int i = digit_[root(at)]; i > 0; --i) typing /= type_count;
    return types[typing % type_count];
  }

  // In the pattern of an `all` or an `any`, whose root's operands have the `given` types. Nothing
  // if those leave it open.
  constexpr std::optional<scalar_type> type_in_fit(int at, const scalar_type* given,
                                                   int count) const {
    if (must_be_boolean(at)) return bool_type();
    for (int i = 0; i < count; ++i) {
      if (root(1 + i) == root(at)) return given[i];
    }
    return std::nullopt;
  }

 private:
  static constexpr int boolean = max_positions;

  constexpr int root(int at) const {
    while (next_[at] != 0) at = next_[at];
    return at;
  }
  constexpr void join(int first, int second) {
    const int one = root(first);
    const int other = root(second);
    if (one != other) next_[one < other ? one : other] = one < other ? other : one;
  }

  int next_[max_positions + 1]{};  // a higher position of the same type, or 0
  int digit_[max_positions]{};
  int free_count_ = 0;
};
using pattern_typing = basic_pattern_typing<>;

// A rule's number in a type. Unlike `scalar::to`, this lets -1 stand for all ones.
constexpr std::optional<scalar> literal_in(scalar literal, scalar_type type) {
  if (literal.type.is_boolean() && !type.is_boolean()) return std::nullopt;
  if (const std::optional<scalar> held = literal.to(type)) return held;
  if (type.is_float() || !literal.type.is_signed() || !literal.to(int_type(type.bits)))
    return std::nullopt;
  const std::uint64_t mask = ~std::uint64_t{0} >> (64U - type.bits);
  return scalar{static_cast<std::int64_t>(static_cast<std::uint64_t>(literal.bits) & mask), type};
}

}  // namespace graft::detail::check
