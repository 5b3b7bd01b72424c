// Between an attribute of MLIR and the value of a rule's field.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstdint>
#include <type_traits>

#include <graft/adapt/detail/mlir_kinds.hpp>

namespace graft::detail::mlir_ir {

static_assert(static_cast<std::uint32_t>(arith::IntegerOverflowFlags::nsw) == nsw_bit &&
              static_cast<std::uint32_t>(arith::IntegerOverflowFlags::nuw) == nuw_bit);

template <class T>
using flags_attribute =
    std::conditional_t<std::same_as<T, arith::FastMathFlags>, arith::FastMathFlagsAttr,
                       arith::IntegerOverflowFlagsAttr>;
template <class T>
concept flag_set =
    std::same_as<T, arith::FastMathFlags> || std::same_as<T, arith::IntegerOverflowFlags>;

// A field's value is an attribute, or what an integer attribute holds.
template <class T>
concept attribute_value =
    std::convertible_to<T, mlir::Attribute> || std::integral<T> || std::is_enum_v<T>;

// An absent attribute is null, or zero.
template <attribute_value T>
T from_attribute(mlir::Attribute attribute) {
  if constexpr (std::convertible_to<T, mlir::Attribute>) {
    return llvm::dyn_cast_if_present<T>(attribute);
  } else if constexpr (flag_set<T>) {
    const auto flags = llvm::dyn_cast_if_present<flags_attribute<T>>(attribute);
    return flags ? flags.getValue() : T{};
  } else {
    const auto integer = llvm::dyn_cast_if_present<mlir::IntegerAttr>(attribute);
    if (!integer) return static_cast<T>(llvm::isa_and_present<mlir::UnitAttr>(attribute));
    const llvm::APInt bits = integer.getValue();
    if constexpr (std::same_as<T, bool>) return !bits.isZero();
    // A number that the field cannot hold reads as the nearest that it can, and so as no small one.
    constexpr unsigned width = 8 * sizeof(T);
    const bool has_sign =
        std::is_signed_v<T> && bits.getBitWidth() != 1 && !integer.getType().isUnsignedInteger();
    const unsigned roomy = std::max(bits.getBitWidth(), width) + 1;
    const llvm::APInt number = has_sign ? bits.sext(roomy) : bits.zext(roomy);
    return static_cast<T>(
        (std::is_signed_v<T> ? number.truncSSat(width) : number.truncUSat(width)).getZExtValue());
  }
}

template <attribute_value T>
mlir::Attribute to_attribute(mlir::MLIRContext* context, T value) {
  if constexpr (std::convertible_to<T, mlir::Attribute>) {
    return value;
  } else if constexpr (flag_set<T>) {
    return flags_attribute<T>::get(context, value);
  } else {
    const unsigned width = std::same_as<T, bool> ? 1 : 8 * sizeof(T);
    return mlir::IntegerAttr::get(mlir::IntegerType::get(context, width),
                                  llvm::APInt(64, static_cast<std::uint64_t>(value)).trunc(width));
  }
}

}  // namespace graft::detail::mlir_ir
