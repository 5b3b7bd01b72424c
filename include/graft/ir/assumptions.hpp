// The assumptions layer: what becomes known on the way into an operand. An analysis turns that into
// facts, which guards read. docs/assumptions.md has the whole of it.
//
//   using assumptions =
//       graft::assumptions<graft::true_in<ops::select, 0, 1>, graft::bound_in<loop, 2>>;
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>

#include <graft/ir/traits.hpp>

namespace graft {
namespace detail {

enum class assumed : std::uint8_t { holds, fails, bound };

struct assumption_rule {
  std::uint64_t op;
  assumed what;
  int source;   // the operand that is the condition
  int operand;  // in which it is assumed; -1 is the last
};

template <auto Op, assumed What, int Source, int Operand>
struct assumption_entry {
  static_assert(Operand == -1 || (Source < Operand && (Op.arity == variadic || Operand < Op.arity)),
                "graft: an assumption holds in an operand that the operator has, and that comes "
                "after the condition");
  static constexpr tag<Op> op{};
  static constexpr assumption_rule rule{Op.id, What, Source, Operand};
};

template <class T>
concept listed_assumption = std::same_as<decltype(T::rule), const assumption_rule>;

}  // namespace detail

/// The value of `Op`'s operand `Operand` matters only if its earlier operand `Condition` is true.
/// An `Operand` of -1 is the last.
template <op_tag auto Op, unsigned Condition, int Operand>
struct true_in
    : detail::assumption_entry<Op, detail::assumed::holds, static_cast<int>(Condition), Operand> {};

/// The same for a condition that is false.
template <op_tag auto Op, unsigned Condition, int Operand>
struct false_in
    : detail::assumption_entry<Op, detail::assumed::fails, static_cast<int>(Condition), Operand> {};

/// In that operand of the binder `Op`, the operands before it say something of the names that are
/// bound there: a let's values, or a loop's range.
template <op_tag auto Op, int Operand = -1>
struct bound_in : detail::assumption_entry<Op, detail::assumed::bound, 0, Operand> {};

/// The table of those. It may be empty, if only the caller is to assume anything.
template <detail::listed_assumption... Entries>
struct assumptions {};

/// What `select`, `&&` and `||` give, and any more.
template <detail::listed_assumption... More>
using usual_assumptions =
    assumptions<true_in<ops::select, 0, 1>, false_in<ops::select, 0, 2>,
                true_in<ops::logical_and, 0, 1>, false_in<ops::logical_or, 0, 1>, More...>;

/// Assumptions: `assumptions`.
template <class Ir>
concept assuming_ir = readable_ir<Ir> && requires { typename Ir::assumptions; };

namespace detail {

template <class Table>
struct assumption_rules;
template <class... Entries>
struct assumption_rules<assumptions<Entries...>> {
  static constexpr bool has_binders = ((Entries::rule.what == assumed::bound) || ...);
  // The last is for no operator, and keeps the array from being empty.
  static constexpr assumption_rule all[sizeof...(Entries) + 1] = {Entries::rule...,
                                                                  {~std::uint64_t{0}, {}, 0, 0}};
};

}  // namespace detail
}  // namespace graft
