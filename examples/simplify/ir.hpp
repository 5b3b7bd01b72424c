// The terms of graft-simplify: the library's arena, with `let` and some working operators added.
#pragma once

#include <cstddef>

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

// For the rules, which run between those two and so meet no binder.
struct traits : graft::ir_traits<term> {
  using assumptions = graft::usual_assumptions<>;
  constexpr bool worth_assuming(term /*condition*/) const { return assumes; }

  bool assumes = false;
};

}  // namespace simplify
