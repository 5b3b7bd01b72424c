// The tags of the statements whose meaning the block algorithms know. Each fixes the order of the
// statement's operands and blocks. An IR lists those that it has in its `kinds`.
#pragma once

#include <graft/ir/ops.hpp>

namespace graft::block::ops {

using namespace graft::ops;

/// `y = x`, where `x` is a name or a constant. It duplicates no array.
inline constexpr op<"atom", 1> atom;
/// Operands: the scrutinees. Blocks: the cases, then the default.
inline constexpr op<"match", variadic> match;
/// Operands: the initial values, then the trip count. The body's last parameter is the index.
inline constexpr op<"counted-loop", variadic> counted_loop;
/// Operands: the initial values. One parameter of the body is the condition.
inline constexpr op<"while-loop", variadic> while_loop;
/// Fails unless its operand is true, and binds a certificate.
inline constexpr op<"assert", 1> assertion;
/// A new memory block of so many bytes.
inline constexpr op<"alloc", 1> alloc;
/// A new array with the elements of another.
inline constexpr op<"copy", 1> copy;
/// An accumulator scope. Its last block takes the tokens, then the accumulators.
inline constexpr op<"accumulate", variadic> accumulate;
/// `/` and `%` that give some value where those would fail.
inline constexpr op<"total-div", 2> total_div;
inline constexpr op<"total-mod", 2> total_mod;
/// Operands: an array, then an index for each of its leading dimensions.
inline constexpr op<"index", variadic> index;
/// The numbers from 0 up to its operand, which is the length.
inline constexpr op<"iota", 1> iota;
/// Operands: the length, and the value of every row.
inline constexpr op<"replicate", 2> replicate;
/// Operands: the rows.
inline constexpr op<"array-literal", variadic> array_literal;
/// A view. Operands: an array, the first row, and the number of rows.
inline constexpr op<"slice", 3> slice;

}  // namespace graft::block::ops
