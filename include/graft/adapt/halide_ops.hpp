// The operator tags of Halide's IR. Rules that use them need no Halide until they are applied.
#pragma once

#include <cstdint>

#include <graft/ir/op.hpp>
#include <graft/pattern/field.hpp>
#include <graft/pattern/query.hpp>

namespace graft::halide_ops {

/// Tags for the nodes that `graft::ops` has none for. A cast is `ops::convert`. In a result, a
/// broadcast or a ramp takes its lanes from the expected type, unless it is given `lanes`.
inline constexpr op<"string", 0> string;
inline constexpr op<"broadcast", 1, conversion> broadcast;
inline constexpr op<"ramp", 2, conversion> ramp;
inline constexpr op<"load", 2, lazy> load;  ///< predicate, index
inline constexpr op<"call", variadic> call;
inline constexpr op<"likely", 1> likely;
inline constexpr op<"let", 2> let;
inline constexpr op<"shuffle", variadic> shuffle;
inline constexpr op<"vector_reduce", 1> vector_reduce;
inline constexpr op<"let_stmt", 2> let_stmt;
inline constexpr op<"assert_stmt", 2, lazy> assert_stmt;  ///< condition, message
inline constexpr op<"producer_consumer", 1> producer_consumer;
inline constexpr op<"for", 3> for_loop;                  ///< min, extent, body
inline constexpr op<"acquire", 3> acquire;               ///< semaphore, count, body
inline constexpr op<"store", 3, lazy> store;             ///< predicate, value, index
inline constexpr op<"provide", variadic, lazy> provide;  ///< predicate, values..., arguments...
inline constexpr op<"allocate", variadic> allocate;      ///< extents..., condition, [new], body
inline constexpr op<"free", 0> free_stmt;
inline constexpr op<"realize", variadic> realize;  ///< (min, extent)..., condition, body
inline constexpr op<"block", 2> block;
inline constexpr op<"fork", 2> fork_stmt;
inline constexpr op<"if", variadic, conditional | lazy> if_then_else;  ///< condition, then, [else]
inline constexpr op<"evaluate", 1> evaluate;
inline constexpr op<"prefetch", variadic>
    prefetch;  ///< (min, extent)..., [offset], condition, body
inline constexpr op<"atomic", 1> atomic;

/// Of a broadcast or a ramp, how many copies or steps it has; so a nested one has more lanes than
/// this. Of any other expression, the lanes of its type.
inline constexpr field<"lanes", int> lanes;
/// The first index of a load or a store is the remainder plus a multiple of the modulus.
inline constexpr field<"alignment_modulus", std::int64_t> alignment_modulus;
inline constexpr field<"alignment_remainder", std::int64_t> alignment_remainder;

/// For guards: `lanes_of(type_of(x)) == 1`.
inline constexpr auto lanes_of = query<"lanes_of">([](const auto& type) { return type.lanes(); });

}  // namespace graft::halide_ops
