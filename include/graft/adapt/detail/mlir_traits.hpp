// The traits of MLIR: `mlir_reader` for matching, and `mlir_traits` for rewriting in place.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <type_traits>

#include <graft/adapt/detail/mlir_editor.hpp>
#include <graft/ir/traits.hpp>

namespace graft {
namespace detail::mlir_ir {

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

/// The traits for rewriting. An operation that would not verify is refused, so its rule declines.
template <detail::mlir_ir::tie... Ties>
struct mlir_traits : mlir_reader<Ties...> {
  using node = mlir_node;
  using type = mlir::Type;

  static constexpr bool replaces_instructions = true;

  explicit mlir_traits(mlir_editor& editor) : editor_(&editor.state_) {}

  /// New operations go before this one from now on, and those built so far are there to stay.
  void move_to(node operation) const { editor_->move_to(nodes::owner(operation)); }

  std::optional<node> make_constant(const mlir_constant& value,
                                    const site<node, type>& where) const {
    return editor_->create_constant(value, where.type);
  }

  template <detail::mlir_ir::is_class_kind Kind>
  std::optional<node> build(Kind own, std::span<node> operands,
                            const site<node, type>& where) const {
    using entry = typename Kind::entry;
    using detail::mlir_ir::signature;
    if constexpr (entry::types == signature::verified || entry::types == signature::constant) {
      return build(own, operands, where, graft::payload<>());
    } else {
      const type result = detail::mlir_ir::checked_type<entry>(operands, where.type);
      if (!result) return std::nullopt;
      mlir::Value values[entry::op.arity];
      for (std::size_t i = 0; i < std::size(values); ++i) values[i] = operands[i].value();
      const mlir::TypeID id = mlir::TypeID::get<typename Kind::type>();
      if constexpr (entry::types == signature::compare) {
        mlir::arith::CmpIOp::Properties properties{predicate_attribute<entry>()};
        return editor_->create_simple(id, result, values, &properties);
      } else {
        return editor_->create_simple(id, result, values);
      }
    }
  }

  template <detail::mlir_ir::is_class_kind Kind, class... Fields>
  std::optional<node> build(Kind /*kind*/, std::span<node> operands, const site<node, type>& where,
                            const graft::payload<Fields...>& fields) const {
    using operation = typename Kind::type;
    const auto name =
        mlir::RegisteredOperationName::lookup(mlir::TypeID::get<operation>(), editor_->context());
    if (!name) return std::nullopt;  // its dialect is not loaded
    attribute_list attributes = attributes_for(fields);
    if constexpr (Kind::entry::types == detail::mlir_ir::signature::compare)
      attributes.push_back({"predicate", predicate_attribute<typename Kind::entry>()});
    const auto types = usual_types<operation>(operands, where.type);
    return editor_->create_verified({.name = *name,
                                     .types = types,
                                     .attributes = attributes,
                                     .has_attributes = &has_attributes<operation>},
                                    operands);
  }

  template <class Kind>
    requires detail::op_among<tag<Kind::op>, mlir_ops::results, mlir_ops::inlined,
                              mlir_ops::result_of>
  std::optional<node> build(Kind own, std::span<node> operands,
                            const site<node, type>& where) const {
    if constexpr (Kind::op == mlir_ops::results) return editor_->join_results(operands);
    if constexpr (Kind::op == mlir_ops::inlined)
      return editor_->inline_region(operands[0].region());
    if constexpr (Kind::op == mlir_ops::result_of)
      return build(own, operands, where, result_field(0));
  }

  template <class Kind>
    requires detail::op_among<tag<Kind::op>, mlir_ops::result_of>
  static std::optional<node> build(
      Kind /*kind*/, std::span<node> operands, const site<node, type>& /*where*/,
      const graft::payload<field_tag<mlir_ops::result_number>>& fields) {
    return select_result(operands[0], fields[mlir_ops::result_number]);
  }

  /// Keeps attributes, successors and location, but no overflow flags: they were claims about the
  /// old operands.
  node rebuild(node model, std::span<node> operands) const {
    const std::optional<node> made = rebuild(model, operands, graft::payload<>());
    if (!made) editor_->spoil();
    return made.value_or(model);
  }

  template <class... Fields>
  std::optional<node> rebuild(node model, std::span<node> operands,
                              const graft::payload<Fields...>& fields) const {
    mlir::Operation* const operation = model.operation();
    if (operation == nullptr) {
      if (detail::mlir_ir::form_of(model) != detail::mlir_ir::result_form) return std::nullopt;
      const unsigned number = this->payload(mlir_ops::result_number, model);
      return select_result(operands[0], fields.value_or(mlir_ops::result_number, number));
    }
    if (this->arity(model) == 0 && operation->getNumOperands() + operation->getNumRegions() != 0)
      return std::nullopt;  // a leaf to patterns, which cannot give it its operands
    const attribute_list attributes = attributes_for(fields);
    return editor_->create_verified({.name = operation->getName(),
                                     .types = operation->getResultTypes(),
                                     .model = operation,
                                     .attributes = attributes},
                                    operands);
  }

  std::optional<type> type_from(scalar_type described) const {
    mlir::Builder& types = editor_->rewriter();
    if (!described.is_float()) return types.getIntegerType(described.bits);
    if (described.bits == 16) return types.getF16Type();
    if (described.bits == 32) return types.getF32Type();
    return described.bits == 64 ? std::optional<type>(types.getF64Type()) : std::nullopt;
  }

  std::size_t checkpoint() const { return editor_->added().size(); }
  void rollback(std::size_t point) const { editor_->rollback(point); }
  bool can_replace(node root, node replacement) const {
    return editor_->can_replace(root, replacement);
  }

  void for_each_new(std::size_t point, const std::invocable<node> auto& function) const {
    for (mlir::Operation* made : editor_->added().drop_front(point)) {
      for_each_nested(made, function);
      function(made);
    }
  }
  static void for_each_user(node any, const std::invocable<node> auto& function) {
    for (const mlir::Value value : any.values()) {
      for (mlir::Operation* user : value.getUsers()) function(user);
    }
  }
  static void for_each_operand(node operation, const std::invocable<node> auto& function) {
    for (const mlir::Value used : operation.operation()->getOperands()) {
      if (mlir::Operation* const definition = nodes::owner(used)) function(definition);
    }
  }
  static void for_each_result(node operation, const std::invocable<node> auto& function) {
    if (nodes::is_value(operation)) return;
    for (const mlir::Value result : operation.values()) function(result);
  }
  static void for_each_nested(node operation, const std::invocable<node> auto& function) {
    for (mlir::Region& region : operation.operation()->getRegions())
      region.walk([&](mlir::Operation* nested) { function(nested); });
  }

  void replace_uses(node root, node replacement) const {
    editor_->announce();
    if (mlir::Operation* const operation = root.operation()) {
      editor_->rewriter().replaceAllOpUsesWith(operation, replacement.values());
    } else {
      editor_->rewriter().replaceAllUsesWith(root.value(), replacement.value());
    }
  }

  /// The same through `replaceOp`, which also erases an operation. One of several results takes
  /// its operation with it only if that is dead.
  void replace(node root, node replacement) const {
    mlir::Operation* const operation = nodes::owner(root);
    if (root.operation() == nullptr) {
      replace_uses(root, replacement);
      if (mlir::isOpTriviallyDead(operation)) editor_->rewriter().eraseOp(operation);
      return;
    }
    editor_->announce();
    const mlir::Value only = replacement.value();
    editor_->rewriter().replaceOp(operation, only ? mlir::ValueRange(only) : replacement.values());
  }

  static bool is_removable(node operation) {
    return mlir::wouldOpBeTriviallyDead(operation.operation());
  }
  void erase(node dead) const {
    mlir::Operation* const operation = dead.operation();
    operation->dropAllUses();  // in a graph region, the rest of a dead cycle still uses it
    editor_->rewriter().eraseOp(operation);
  }

 private:
  using nodes = detail::mlir_ir::nodes;
  using attribute_list = llvm::SmallVector<detail::mlir_ir::given_attribute, 4>;
  using result_field = graft::payload<field_tag<mlir_ops::result_number>>;

  static std::optional<node> select_result(node operation, unsigned number) {
    const mlir::ValueRange values = operation.values();
    return number < values.size() ? std::optional<node>(values[number]) : std::nullopt;
  }

  // The result types of an operation that does not infer them.
  template <class Class>
  static llvm::SmallVector<type, 2> usual_types([[maybe_unused]] std::span<node> operands,
                                                type expected) {
    if constexpr (std::same_as<Class, mlir::arith::AddUIExtendedOp>) {
      const type sum = operands.empty() ? expected : mlir_traits::type_of(operands[0]);
      return {sum, mlir_traits::boolean_type(sum)};
    }
    if (Class::template hasTrait<mlir::OpTrait::ZeroResults>()) return {};
    const auto tuple = llvm::dyn_cast<mlir::TupleType>(expected);
    if (!tuple || nodes::has_one_result<Class>) return {expected};
    return llvm::SmallVector<type, 2>(tuple.getTypes());
  }

  template <class Class>
  static bool has_attributes([[maybe_unused]] mlir::Operation* operation) {
    if constexpr (requires { typename Class::Adaptor; })
      return mlir::succeeded(typename Class::Adaptor(Class(operation)).verify(operation->getLoc()));
    return true;
  }

  template <class Entry>
  mlir::arith::CmpIPredicateAttr predicate_attribute() const {
    return mlir::arith::CmpIPredicateAttr::get(editor_->context(), Entry::predicate);
  }

  template <class... Fields>
  attribute_list attributes_for([[maybe_unused]] const graft::payload<Fields...>& fields) const {
    return {{Fields::name, detail::mlir_ir::to_attribute(editor_->context(), fields[Fields{}])}...};
  }

  detail::mlir_ir::editor* editor_;
};

}  // namespace graft
