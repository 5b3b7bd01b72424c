// The operators of plans, as rules speak of them, and which of those give names a new meaning.
#pragma once

#include <graft/ir/binders.hpp>
#include <graft/ir/ops.hpp>

namespace query::tags {

inline constexpr graft::op<"all", graft::variadic> all;
inline constexpr graft::op<"scan", 0> scan;
inline constexpr graft::op<"filter", 2> filter;
inline constexpr graft::op<"project", graft::variadic> project;
inline constexpr graft::op<"join", 3> join;
inline constexpr graft::op<"union", graft::variadic> unite;

// In an input of these, a column's name may mean another column, or none. To graft that is a
// binder, and no rule can move an expression that reads such a name into the input.
using binders = graft::binders<graft::binder<project>, graft::binder<join, 0, 1>>;

}  // namespace query::tags
