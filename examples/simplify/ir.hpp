// The terms of graft-simplify: the library's arena, with `let` and some working operators added.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

#include <graft/bind/arena_binders.hpp>
#include <graft/ir/assumptions.hpp>

namespace simplify {

// `(let name value body)`. The node carries the name, and has the type of its body.
using graft::ops::let;

// No input or result has these. meanings.hpp defines each.
namespace working {

// While a nest is gathered: rules/gathering.hpp.
inline constexpr graft::op<"summed", 2> summed;
inline constexpr graft::op<"times", 2> times;
inline constexpr graft::op<"lesser", 2> lesser;
inline constexpr graft::op<"larger", 2> larger;
inline constexpr graft::op<"both", 2> both;
inline constexpr graft::op<"one_of", 2> one_of;

// In proofs: rules/linear_forms.hpp and rules/clauses.hpp.
inline constexpr graft::op<"stated", 2> stated;
inline constexpr graft::op<"plus", 3> plus;
inline constexpr graft::op<"insert", 3> insert;
inline constexpr graft::op<"at_least", 2, graft::comparison> at_least;
inline constexpr graft::op<"clause", 3> clause;
inline constexpr graft::op<"or_else", 2> or_else;
inline constexpr graft::op<"any_of", graft::variadic> any_of;

}  // namespace working

using arena =
    graft::arena<let, working::summed, working::times, working::lesser, working::larger,
                 working::both, working::one_of, working::stated, working::plus, working::insert,
                 working::at_least, working::clause, working::or_else, working::any_of>;
using term = arena::term;

// For the passes that take lets out and put them back.
struct let_traits : graft::arena_binders<term, graft::let_binder<let>> {
  // Whether a let, one copy of the value and a name at each use are fewer nodes than the copies.
  static constexpr bool worth_binding(std::size_t uses, std::size_t size) {
    return 1 + size + uses < uses * size;
  }
};

// Every constant is a 64-bit integer or a boolean, so guards and folds need not ask its type.
struct plain_arithmetic : graft::scalar_arithmetic<graft::division::euclidean> {
  using on_bits = graft::integer_arithmetic<std::int64_t, graft::division::euclidean>;
  using scalar_arithmetic::from_literal;

  static constexpr std::optional<value> from_literal(value literal, value /*sibling*/) {
    return literal;
  }
  static constexpr std::optional<bool> compare(auto op, value first, value second) {
    return on_bits::compare(op, first.bits, second.bits);
  }
  static constexpr std::optional<value> apply(auto op, value first, value second) {
    const std::optional<std::int64_t> result = on_bits::apply(op, first.bits, second.bits);
    if (!result) return std::nullopt;
    return value{*result, first.type};
  }
};

// For the rules, which run between those two and so meet no binder.
struct traits : graft::ir_traits<term> {
  using arithmetic = plain_arithmetic;
  using assumptions = graft::usual_assumptions<>;
  constexpr bool worth_assuming(term /*condition*/) const { return assumes; }

  bool assumes = false;
};

}  // namespace simplify
