// The traits for rewriting MLIR's operations in place.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <type_traits>

#include <graft/adapt/detail/mlir_reader.hpp>

namespace graft {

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
