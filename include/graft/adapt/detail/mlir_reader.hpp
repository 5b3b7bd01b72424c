// The traits for matching MLIR's operations.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>

#include <graft/adapt/detail/mlir_attributes.hpp>
#include <graft/adapt/detail/mlir_editor.hpp>
#include <graft/ir/traits.hpp>

namespace graft {
namespace detail::mlir_ir {

// One type as it is, and any other number as a tuple.
inline mlir::Type joint_type(mlir::MLIRContext* context, mlir::ValueRange values) {
  if (values.size() == 1) return values.front().getType();
  return mlir::TupleType::get(context, values.getTypes());
}

inline mlir::ValueRange yielded_by(mlir::Region& region) {
  mlir::Operation* const yield = yield_of(region);
  return yield != nullptr ? mlir::ValueRange(yield->getOperands()) : mlir::ValueRange();
}

inline mlir::Type type_of_other(mlir_node node) {
  if (mlir::Region* const region = node.region())
    return joint_type(region->getContext(), yielded_by(*region));
  const result_list* const list = nodes::list(node);
  return joint_type(list != nullptr ? list->context : node.operation()->getContext(),
                    node.values());
}

inline mlir_constant constant_in(mlir::Attribute attribute) {
  if (const auto real = llvm::dyn_cast<mlir::FloatAttr>(attribute))
    return mlir_constant::of(real.getValue());
  const auto splat = llvm::cast<mlir::DenseElementsAttr>(attribute);
  if (splat.getElementType().isIntOrIndex()) return {splat.getSplatValue<llvm::APInt>()};
  return mlir_constant::of(splat.getSplatValue<llvm::APFloat>());
}

}  // namespace detail::mlir_ir

/// The traits that matching needs, for `arith` and the classes that each `mlir_op` ties to a tag.
/// They have no state.
template <detail::mlir_ir::tie... Ties>
struct mlir_reader {
 protected:
  using nodes = detail::mlir_ir::nodes;

 public:
  using node = mlir_node;
  using type = mlir::Type;
  using kinds = detail::mlir_ir::kinds_with<Ties...>;
  using arithmetic = mlir_arithmetic;

  /// An operand has been computed already: dropping or repeating a use runs nothing.
  static constexpr bool pure = true;
  /// A repeated capture is one SSA value, or equal constants.
  static constexpr bool hash_consed = true;
  static constexpr bool duplicates_constants = true;
  static constexpr bool exact_arities = true;

  static std::uint16_t kind(node any) {
    static const detail::mlir_ir::class_index classes{kinds{}};
    if (mlir::Operation* const operation = any.operation())
      return classes.find(operation, unlisted);
    const detail::mlir_ir::form form = detail::mlir_ir::form_of(any);
    return form == detail::mlir_ir::form_count ? unlisted : static_cast<std::uint16_t>(form);
  }

  template <class Kind>
  GRAFT_INLINE static bool is_kind(Kind /*kind*/, node any) {
    if constexpr (!detail::mlir_ir::is_class_kind<Kind>) {
      return detail::mlir_ir::form_of(any) == Kind::value;
    } else if constexpr ((0 + ... +
                          int{std::same_as<typename Ties::operation, typename Kind::type>}) > 1) {
      return kind(any) == Kind::value;  // of several ties of one class, the first that fits has it
    } else {
      mlir::Operation* const found = nodes::if_class<typename Kind::type>(any);
      return found != nullptr && Kind::entry::accepts(typename Kind::type(found));
    }
  }

  static std::size_t arity(node any) {
    if (kind(any) == unlisted) return 0;
    if (mlir::Operation* const operation = any.operation())
      return operation->getNumOperands() + operation->getNumRegions();
    if (mlir::Region* const region = any.region())
      return detail::mlir_ir::yielded_by(*region).size();
    return any.values().size();
  }

  static node operand(node any, std::size_t index) {
    const auto at = static_cast<unsigned>(index);
    if (mlir::Operation* const operation = any.operation()) {
      const unsigned values = operation->getNumOperands();
      return at < values ? node(operation->getOperand(at))
                         : node(operation->getRegion(at - values));
    }
    if (mlir::Region* const region = any.region()) return detail::mlir_ir::yielded_by(*region)[at];
    return nodes::is_value(any) ? node(nodes::owner(any)) : node(any.values()[at]);
  }
  template <detail::mlir_ir::is_class_kind Kind>
    requires(Kind::type::template hasTrait<mlir::OpTrait::ZeroRegions>())
  GRAFT_INLINE static node operand(Kind /*kind*/, node any, std::size_t index) {
    return nodes::as_class<typename Kind::type>(any)->getOperand(static_cast<unsigned>(index));
  }

  template <detail::mlir_ir::is_class_kind Kind>
  static typename Kind::type downcast(Kind /*kind*/, node any) {
    return nodes::as_class<typename Kind::type>(any);
  }

  GRAFT_INLINE static std::optional<node> look_through(node operand) { return operand; }
  GRAFT_INLINE static std::uintptr_t identity(node any) { return nodes::identity(any); }

  static bool same_payload(node first, node second) {
    if (first == second || kind(first) == unlisted) return first == second;
    mlir::Operation* const operation = first.operation();
    if (operation == nullptr)
      return payload(mlir_ops::result_number, first) == payload(mlir_ops::result_number, second);
    mlir::Operation* const other = second.operation();
    return operation->getRawDictionaryAttrs() == other->getRawDictionaryAttrs() &&
           operation->getName().compareOpProperties(operation->getPropertiesStorage(),
                                                    other->getPropertiesStorage());
  }

  /// A field is the attribute of its name.
  template <text Name, detail::mlir_ir::attribute_value T>
  static T payload(field<Name, T> /*field*/, node any) {
    mlir::Operation* const operation = nodes::owner(any);
    return detail::mlir_ir::from_attribute<T>(
        operation != nullptr ? operation->getAttr(llvm::StringRef(Name.view())) : nullptr);
  }
  static unsigned payload(field_tag<mlir_ops::result_number> /*field*/, node any) {
    const auto result = llvm::dyn_cast_if_present<mlir::OpResult>(any.value());
    return result ? result.getResultNumber() : 0;
  }

  /// A leaf as MLIR writes it, and the number of one of several results.
  static std::string label(node any) {
    const std::uint16_t own = kind(any);
    if (own == detail::mlir_ir::result_form)
      return std::to_string(payload(mlir_ops::result_number, any));
    if (own != unlisted) return {};
    if (any.region() != nullptr) return "{...}";
    if (!nodes::is_value(any)) return any.operation()->getName().getStringRef().str();
    std::string text;
    llvm::raw_string_ostream out(text);
    any.value().printAsOperand(out, mlir::OpPrintingFlags().useLocalScope().assumeVerified());
    return text;
  }

  GRAFT_INLINE static mlir_constant value_of(node constant) {
    const mlir::Attribute value =
        nodes::as_class<mlir::arith::ConstantOp>(constant).getProperties().value;
    if (const auto integer = llvm::dyn_cast<mlir::IntegerAttr>(value)) return {integer.getValue()};
    return detail::mlir_ir::constant_in(value);
  }

  /// Several results, or none, have a tuple type. A region has the type of what it yields.
  GRAFT_INLINE static type type_of(node any) {
    return nodes::is_value(any) ? any.value().getType() : detail::mlir_ir::type_of_other(any);
  }
  static type type_at(type joint, std::size_t index) {
    const auto tuple = llvm::dyn_cast<mlir::TupleType>(joint);
    return tuple && index < tuple.size() ? tuple.getType(index) : joint;
  }
  static type boolean_type(type compared) { return detail::mlir_ir::boolean_like(compared); }

  /// The type of a lane. `index` has no width until a target is chosen, and no description.
  static std::optional<scalar_type> describe(type described) {
    const type lane = detail::mlir_ir::element_of(described);
    if (lane.isF16() || lane.isF32() || lane.isF64())
      return float_type(lane.getIntOrFloatBitWidth());
    const auto integer = llvm::dyn_cast<mlir::IntegerType>(lane);
    if (!integer || integer.getWidth() == 0 || integer.getWidth() > widest_described)
      return std::nullopt;
    if (integer.isUnsigned()) return uint_type(integer.getWidth());
    return integer.getWidth() == 1 ? bool_type() : int_type(integer.getWidth());
  }

  /// Of all results together: 0, 1, or 2 for any more, since MLIR counts by walking a list.
  static std::size_t use_count(node any) {
    if (const mlir::Value value = any.value())
      return value.use_empty() ? 0 : value.hasOneUse() ? 1 : 2;
    mlir::Operation* const operation = any.operation();
    if (operation == nullptr) return 1;
    return operation->use_empty() ? 0 : operation->hasOneUse() ? 1 : 2;
  }

 private:
  static constexpr auto unlisted = static_cast<std::uint16_t>(boost::mp11::mp_size<kinds>::value);
  static constexpr unsigned widest_described = 255;  // a `scalar_type` keeps its width in a byte
};

template <class Node>
  requires std::same_as<Node, mlir_node> || std::derived_from<Node, mlir::Value> ||
           std::same_as<Node, mlir::Operation*>
struct ir_traits<Node> : mlir_reader<> {};

}  // namespace graft
