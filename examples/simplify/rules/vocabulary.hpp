// The operator lists that the rules share.
//
// Rules keep terms in one shape: constants go to the right and then outwards, as in
// `(x * 4 + y) + 3`, and `>` and `>=` are mirrored away. Each rule lowers its term in the library's
// default Knuth-Bendix order. Some need `!is_constant(x)` for that: a fold that would overflow
// leaves two constants side by side, which must not change places for ever.
//
// No rule hands its work on to two new nodes, as merging two selects would: on a shared term, that
// takes exponential time.
#pragma once

#include <graft/check/is_constant.hpp>
#include <graft/pattern/rule.hpp>

#include "simplify/analysis.hpp"
#include "simplify/hunches.hpp"

namespace simplify::rules {

using namespace graft::dsl;
using namespace graft::placeholders;
namespace ops = graft::ops;

inline constexpr graft::op_list<"extremum", ops::min, ops::max> ext;
inline constexpr graft::op_list<"extremum", ops::max, ops::min> opposite;
inline constexpr graft::op_list<"sign", ops::add, ops::sub> plus_minus;
inline constexpr graft::op_list<"monoid", ops::add, ops::mul, ops::min, ops::max> monoid;
inline constexpr graft::op_list<"arithmetic", monoid, ops::sub, ops::div, ops::mod> arithmetic;

inline constexpr graft::op_list<"order", ops::lt, ops::le> less;
inline constexpr graft::op_list<"order", ops::gt, ops::ge> greater;
inline constexpr graft::op_list<"order", ops::le, ops::lt> other_less;
inline constexpr graft::op_list<"equality", ops::eq, ops::ne> equality;
inline constexpr graft::op_list<"equality", ops::ne, ops::eq> other_equality;
inline constexpr graft::op_list<"relation", less, equality> relation;

inline constexpr graft::op_list<"connective", ops::logical_and, ops::logical_or> junction;
inline constexpr graft::op_list<"connective", ops::logical_or, ops::logical_and> dual;

}  // namespace simplify::rules
