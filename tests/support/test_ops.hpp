// Operators that the test IRs declare for themselves.
#pragma once

#include <graft/ir/ops.hpp>

namespace support {

inline constexpr graft::op<"succ", 1> succ;
inline constexpr graft::op<"fact", 1> fact;
inline constexpr graft::op<"f", 2> f;
inline constexpr graft::op<"gcd", 2, graft::commutative> gcd;
inline constexpr graft::op<"list", graft::variadic> list;

inline constexpr graft::op<"tick", 0> tick;  // logs itself, and gives how many have run
inline constexpr graft::op<"call", graft::variadic> call;
inline constexpr graft::op<"hypot", graft::variadic> hypot;  // a call to that function
inline constexpr graft::op<"seq", 2> seq;
inline constexpr graft::op<"once", 1> saved;
inline constexpr graft::op<"copy", 1> copy;
inline constexpr graft::op<"widen", 1> widen;
inline constexpr graft::op<"same", 2, graft::comparison> same;

}  // namespace support
