// The ready-made operator tags. A tag has no meaning of its own: the IR gives it one.
#pragma once

#include <graft/ir/op.hpp>

namespace graft::ops {

/// Kinds with this tag are what constant wildcards and literals match.
inline constexpr op<"constant", 0> constant;
inline constexpr op<"variable", 0> variable;

inline constexpr op<"+", 2, commutative> add;
inline constexpr op<"-", 2> sub;
inline constexpr op<"*", 2, commutative> mul;
inline constexpr op<"/", 2> div;
inline constexpr op<"%", 2> mod;
inline constexpr op<"neg", 1> neg;
inline constexpr op<"abs", 1> abs;
inline constexpr op<"min", 2, commutative> min;
inline constexpr op<"max", 2, commutative> max;
inline constexpr op<"fma", 3, swaps(0, 1)> fma;

inline constexpr op<"<", 2, comparison, ">"> lt;
inline constexpr op<"<=", 2, comparison, ">="> le;
inline constexpr op<">", 2, comparison, "<"> gt;
inline constexpr op<">=", 2, comparison, "<="> ge;
inline constexpr op<"==", 2, comparison | commutative> eq;
inline constexpr op<"!=", 2, comparison | commutative> ne;

inline constexpr op<"&&", 2, commutative | lazy> logical_and;
inline constexpr op<"||", 2, commutative | lazy> logical_or;
inline constexpr op<"!", 1> logical_not;
inline constexpr op<"select", 3, conditional | lazy> select;

inline constexpr op<"&", 2, commutative> bit_and;
inline constexpr op<"|", 2, commutative> bit_or;
inline constexpr op<"^", 2, commutative> bit_xor;
inline constexpr op<"~", 1> bit_not;
inline constexpr op<"<<", 2> shl;
inline constexpr op<">>", 2> shr;

inline constexpr op<"convert", 1, conversion> convert;

}  // namespace graft::ops
