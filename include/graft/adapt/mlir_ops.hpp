// The words of rules for MLIR: tags for the `arith` dialect, for several results and for regions,
// and the fields of arith's attributes. This header includes nothing of MLIR, so rule sets can be
// checked and proved without it.
//
// The usual tags are the signed integer operations: `+` is addi, `/` divsi, `>>` shrsi, `<` is
// `cmpi slt`, and `min` is minsi. Floats have tags of their own, so no integer rule meets one.
#pragma once

#include <cstddef>
#include <cstdint>

#include <graft/ir/ops.hpp>
#include <graft/pattern/field.hpp>
#include <graft/pattern/query.hpp>

// Arith.h has the enumerators.
namespace mlir::arith {
enum class CmpFPredicate : std::uint64_t;
enum class FastMathFlags : std::uint32_t;
enum class IntegerOverflowFlags : std::uint32_t;
}  // namespace mlir::arith

namespace graft {
namespace mlir_ops {

inline constexpr op<"divui", 2> divui;
inline constexpr op<"remui", 2> remui;
inline constexpr op<"ceildivsi", 2> ceildivsi;
inline constexpr op<"ceildivui", 2> ceildivui;
inline constexpr op<"floordivsi", 2> floordivsi;
inline constexpr op<"shrui", 2> shrui;
inline constexpr op<"minui", 2, commutative> minui;
inline constexpr op<"maxui", 2, commutative> maxui;

inline constexpr op<"ult", 2, comparison, "ugt"> ult;
inline constexpr op<"ule", 2, comparison, "uge"> ule;
inline constexpr op<"ugt", 2, comparison, "ult"> ugt;
inline constexpr op<"uge", 2, comparison, "ule"> uge;

inline constexpr op<"addf", 2, commutative> addf;
inline constexpr op<"subf", 2> subf;
inline constexpr op<"mulf", 2, commutative> mulf;
inline constexpr op<"divf", 2> divf;
inline constexpr op<"remf", 2> remf;
inline constexpr op<"negf", 1> negf;
inline constexpr op<"minimumf", 2, commutative> minimumf;
inline constexpr op<"maximumf", 2, commutative> maximumf;
inline constexpr op<"minnumf", 2, commutative> minnumf;
inline constexpr op<"maxnumf", 2, commutative> maxnumf;
inline constexpr op<"cmpf", 2, comparison> cmpf;

inline constexpr op<"extsi", 1, conversion> extsi;
inline constexpr op<"extui", 1, conversion> extui;
inline constexpr op<"trunci", 1, conversion> trunci;
inline constexpr op<"extf", 1, conversion> extf;
inline constexpr op<"truncf", 1, conversion> truncf;
inline constexpr op<"sitofp", 1, conversion> sitofp;
inline constexpr op<"uitofp", 1, conversion> uitofp;
inline constexpr op<"fptosi", 1, conversion> fptosi;
inline constexpr op<"fptoui", 1, conversion> fptoui;
inline constexpr op<"index_cast", 1, conversion> index_cast;
inline constexpr op<"index_castui", 1, conversion> index_castui;
inline constexpr op<"bitcast", 1, conversion> bitcast;

// These have two results.
inline constexpr op<"addui_extended", 2, commutative> addui_extended;
inline constexpr op<"mulsi_extended", 2, commutative> mulsi_extended;
inline constexpr op<"mului_extended", 2, commutative> mului_extended;

/// In a result: a value for each result of the root. `results()` erases a root that has none. An
/// operand with several results, or none, stands for all that it has.
inline constexpr op<"results", variadic, multiple_results> results;

/// One result of an operation that has several. `result_number` says which.
inline constexpr op<"result_of", 1> result_of;
inline constexpr field<"result_number", unsigned> result_number;

/// Short for `result_of(operation)[result_number(Number)]`.
template <unsigned Number>
constexpr auto result(const detail::part auto& operation) {
  return result_of(operation)[result_number(Number)];
}

/// In a pattern: a region that does nothing but yield these values from outside it.
inline constexpr op<"yields", variadic> yields;
/// In a result: a captured region's operations, run in the root's place, and what they yield.
inline constexpr op<"inlined", 1> inlined;

inline constexpr field<"predicate", mlir::arith::CmpFPredicate> predicate;
inline constexpr field<"fastmath", mlir::arith::FastMathFlags> fastmath;
inline constexpr field<"overflowFlags", mlir::arith::IntegerOverflowFlags> overflow;

}  // namespace mlir_ops

namespace detail::mlir_ir {

// The bits of `IntegerOverflowFlags`.
inline constexpr std::uint32_t nsw_bit = 1;
inline constexpr std::uint32_t nuw_bit = 2;

template <std::uint32_t Bit>
struct overflow_query {
  static constexpr bool names_no_capture = true;

  GRAFT_INLINE constexpr bool operator()(const auto& match, const auto& view) const {
    return (static_cast<std::uint32_t>(match.traits().payload(mlir_ops::overflow, view)) & Bit) !=
           0;
  }
};

}  // namespace detail::mlir_ir

namespace mlir_ops {

// A pattern matches whatever the flags. To ask for one in a way that proofs can follow:
// `where(x + y, has_nsw)`.
inline constexpr auto has_nsw =
    query<"has_nsw">(detail::mlir_ir::overflow_query<detail::mlir_ir::nsw_bit>{});
inline constexpr auto has_nuw =
    query<"has_nuw">(detail::mlir_ir::overflow_query<detail::mlir_ir::nuw_bit>{});

}  // namespace mlir_ops
}  // namespace graft
