// Z3's operators that graft has no tag for.
#pragma once

#include <graft/ir/op.hpp>

namespace smt {

inline constexpr graft::op<"sum", graft::variadic> sum;
inline constexpr graft::op<"product", graft::variadic> product;
inline constexpr graft::op<"all_of", graft::variadic> all_of;
inline constexpr graft::op<"any_of", graft::variadic> any_of;
inline constexpr graft::op<"to_real", 1> to_real;

}  // namespace smt
