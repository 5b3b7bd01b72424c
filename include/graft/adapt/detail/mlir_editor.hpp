// Makes new MLIR operations, refuses those that would not verify, and keeps them from the
// rewriter's listener until the rule stands, so that they can be taken back without a trace.
#pragma once

#include <algorithm>
#include <cstddef>
#include <forward_list>
#include <optional>
#include <span>
#include <thread>
#include <utility>

#include <mlir/IR/Diagnostics.h>
#include <mlir/IR/IRMapping.h>
#include <mlir/IR/PatternMatch.h>
#include <mlir/IR/TypeUtilities.h>

#include <graft/adapt/detail/mlir_arithmetic.hpp>
#include <graft/adapt/detail/mlir_kinds.hpp>

namespace graft {
namespace detail::mlir_ir {

using operand_list = std::span<mlir_node>;
using maybe_node = std::optional<mlir_node>;

// The type of a lane, for the containers that arith works on.
inline mlir::Type element_of(mlir::Type type) {
  if (llvm::isa<mlir::VectorType, mlir::RankedTensorType, mlir::UnrankedTensorType>(type))
    return llvm::cast<mlir::ShapedType>(type).getElementType();
  return type;
}

inline bool is_signless(mlir::Type lane) {
  const auto integer = llvm::dyn_cast<mlir::IntegerType>(lane);
  return integer ? integer.isSignless() : llvm::isa<mlir::IndexType>(lane);
}

// Such as `ui8`, which `areCastCompatible` lets through and the verifier does not.
inline bool has_sign(mlir::Type type) {
  const auto integer = llvm::dyn_cast<mlir::IntegerType>(mlir::getElementTypeOrSelf(type));
  return integer && !integer.isSignless();
}

inline mlir::Type with_element(mlir::Type shape, mlir::Type element) {
  if (llvm::isa<mlir::IntegerType, mlir::IndexType>(shape)) return element;
  auto shaped = llvm::dyn_cast<mlir::ShapedType>(shape);
  return shaped ? shaped.clone(element) : element;
}

inline mlir::Type boolean_like(mlir::Type shape) {
  return with_element(shape, mlir::IntegerType::get(shape.getContext(), 1));
}

// Null if the type has no such value.
inline mlir::Attribute constant_attribute(const mlir_constant& value, mlir::Type type) {
  const mlir::Type element = element_of(type);
  const auto shaped = element == type ? nullptr : llvm::cast<mlir::ShapedType>(type);
  if (shaped && !shaped.hasStaticShape()) return {};
  if (auto format = llvm::dyn_cast<mlir::FloatType>(element)) {
    const std::optional<llvm::APFloat> real = value.in(format.getFloatSemantics());
    if (!real) return {};
    if (shaped) return mlir::DenseElementsAttr::get(shaped, *real);
    return mlir::FloatAttr::get(type, *real);
  }
  if (!is_signless(element)) return {};
  const auto integer = llvm::dyn_cast<mlir::IntegerType>(element);
  const std::optional<llvm::APInt> bits =
      value.at(integer ? integer.getWidth() : mlir::IndexType::kInternalStorageBitWidth);
  if (!bits) return {};
  if (shaped) return mlir::DenseElementsAttr::get(shaped, *bits);
  return mlir::IntegerAttr::get(type, *bits);
}

struct given_attribute {
  llvm::StringRef name;
  mlir::Attribute value;  // null leaves it out
};

// An operation of any class, before it is made.
struct blueprint {
  mlir::OperationName name;
  mlir::TypeRange types;             // unless the operation infers them
  mlir::Operation* model = nullptr;  // whose attributes and successors it keeps
  llvm::ArrayRef<given_attribute> attributes{};
  // Inference takes the required attributes for granted.
  bool (*has_attributes)(mlir::Operation*) = nullptr;
};

class editor {
 public:
  explicit editor(mlir::RewriterBase& rewriter) : rewriter_(rewriter) {}
  editor(const editor&) = delete;
  editor& operator=(const editor&) = delete;

  mlir::RewriterBase& rewriter() const { return rewriter_; }
  mlir::MLIRContext* context() const { return rewriter_.getContext(); }
  llvm::ArrayRef<mlir::Operation*> added() const { return added_; }

  void move_to(mlir::Operation* root) {
    root_ = root;
    added_.clear();
    lists_.clear();
  }

  void rollback(std::size_t count) {
    while (added_.size() > count) {
      if (mlir::Operation* const last = added_.pop_back_val()) last->erase();
    }
  }

  // For a hook that has no way to refuse: the result that is being built will not stand.
  void spoil() { added_.push_back(nullptr); }

  // Tells the listener of the new operations, as inserting them through the rewriter would have.
  void announce() const {
    mlir::OpBuilder::Listener* const listener = rewriter_.getListener();
    if (listener == nullptr) return;
    for (mlir::Operation* made : added_) {
      listener->notifyOperationInserted(made, {});
      if (made->getNumRegions() == 0) continue;
      made->walk<mlir::WalkOrder::PreOrder>([&](mlir::Block* block) {
        listener->notifyBlockInserted(block, nullptr, {});
        for (mlir::Operation& nested : *block) listener->notifyOperationInserted(&nested, {});
      });
    }
  }

  // Whether the IR is valid once `root`, which is the current operation or a result of it, has
  // given way to `replacement` and the new operations.
  bool can_replace(mlir_node root, mlir_node replacement) const {
    if (!has_same_types(root, replacement)) return false;
    bool ends_block = false;
    for (mlir::Operation* made : added_) {
      if (made == nullptr || ends_block) return false;
      for (const mlir::OpOperand& use : made->getOpOperands()) {
        if (nodes::owner(use.get()) == root_) return false;
      }
      ends_block = is_terminator(made);
    }
    return ends_block == (root.operation() != nullptr && is_terminator(root_));
  }

  // An operation with one result and no regions, whose types the caller has checked.
  maybe_node create_simple(mlir::TypeID id, mlir::Type type, llvm::ArrayRef<mlir::Value> operands,
                           mlir::OpaqueProperties properties = nullptr) {
    const auto name = mlir::RegisteredOperationName::lookup(id, context());
    if (!name || root_ == nullptr) return std::nullopt;
    mlir::Operation* const made =
        mlir::Operation::create(root_->getLoc(), *name, type, operands,
                                mlir::DictionaryAttr::get(context()), properties, {}, 0);
    place(made, root_->getIterator());
    return mlir_node(made->getResult(0));
  }

  maybe_node create_constant(const mlir_constant& value, mlir::Type type) {
    const mlir::Attribute attribute = constant_attribute(value, type);
    if (!attribute) return std::nullopt;
    arith::ConstantOp::Properties properties{llvm::cast<mlir::TypedAttr>(attribute)};
    return create_simple(mlir::TypeID::get<arith::ConstantOp>(), type, {}, &properties);
  }

  // Any operation, if its verifier accepts it. Regions among the operands are copied.
  maybe_node create_verified(const blueprint& plan, operand_list operands) {
    if (root_ == nullptr) return std::nullopt;
    // Only this thread's complaints are swallowed: passes run side by side in one context.
    const mlir::ScopedDiagnosticHandler quiet(
        context(), [own = std::this_thread::get_id()](mlir::Diagnostic& /*complaint*/) {
          return mlir::success(std::this_thread::get_id() == own);
        });
    const std::size_t before = added_.size();
    mlir::Operation* made = draft(plan, operands);
    if (made != nullptr && plan.has_attributes != nullptr && !plan.has_attributes(made))
      made = nullptr;
    if (made != nullptr) made = with_inferred_types(made);
    if (made != nullptr && mlir::succeeded(plan.name.verifyInvariants(made)) &&
        mlir::succeeded(plan.name.verifyRegionInvariants(made)))
      return mlir_node(made);
    rollback(before);
    return std::nullopt;
  }

  maybe_node join_results(operand_list parts) {
    value_list values;
    for (const mlir_node part : parts) {
      if (part.region() != nullptr) return std::nullopt;
      llvm::append_range(values, part.values());
    }
    return node_for(std::move(values));
  }

  maybe_node inline_region(mlir::Region* region) {
    if (region == nullptr || root_ == nullptr) return std::nullopt;
    if (region->empty()) return node_for({});
    mlir::Operation* const yield = yield_of(*region);
    if (yield == nullptr) return std::nullopt;
    mlir::IRMapping copies;
    for (mlir::Operation& original : region->front().without_terminator())
      place(original.clone(copies), root_->getIterator());
    value_list values;
    for (const mlir::Value value : yield->getOperands())
      values.push_back(copies.lookupOrDefault(value));
    return node_for(std::move(values));
  }

 private:
  // Most operations have a result or are followed by another, which spares the virtual call.
  static bool is_terminator(mlir::Operation* operation) {
    return (operation->getNumResults() == 0 || operation->getNextNode() == nullptr) &&
           operation->hasTrait<mlir::OpTrait::IsTerminator>();
  }

  bool has_same_types(mlir_node root, mlir_node replacement) const {
    const auto fits = [&](mlir::Value old, mlir::Value value) {
      return old.getType() == value.getType() && nodes::owner(value) != root_;
    };
    if (nodes::is_value(root) && nodes::is_value(replacement))
      return fits(root.value(), replacement.value());
    return root != replacement && replacement.region() == nullptr &&
           all_pairs(root, replacement, fits);
  }

  GRAFT_NOINLINE static bool all_pairs(mlir_node first, mlir_node second, auto test) {
    const mlir::ValueRange left = first.values();
    const mlir::ValueRange right = second.values();
    return std::equal(left.begin(), left.end(), right.begin(), right.end(), test);
  }

  mlir_node node_for(value_list values) {
    if (values.size() == 1) return values.front();
    lists_.push_front({std::move(values), context()});
    return mlir_node(lists_.front());
  }

  // Verifiers and queries may look at an operation's surroundings, so it goes into the block.
  void place(mlir::Operation* made, mlir::Block::iterator before) {
    root_->getBlock()->getOperations().insert(before, made);
    added_.push_back(made);
  }

  // Null unless the operands are values and then regions, and the attributes fit.
  mlir::Operation* draft(const blueprint& plan, operand_list operands) {
    value_list values;
    for (; !operands.empty() && nodes::is_value(operands.front()); operands = operands.subspan(1))
      values.push_back(operands.front().value());
    if (!llvm::all_of(operands, [](mlir_node node) { return node.region() != nullptr; }))
      return nullptr;
    mlir::Operation* const made = create_like(plan.model, plan.name, plan.types, values,
                                              static_cast<unsigned>(operands.size()));
    for (auto [from, to] : llvm::zip(operands, made->getRegions())) {
      mlir::IRMapping copies;
      from.region()->cloneInto(&to, copies);
    }
    // Those of a model were claims about other operands.
    if (auto flagged = llvm::dyn_cast<arith::ArithIntegerOverflowFlagsInterface>(made)) {
      made->setAttr(flagged.getIntegerOverflowAttrName(),
                    arith::IntegerOverflowFlagsAttr::get(context(), {}));
    }
    const bool has_all = llvm::all_of(
        plan.attributes, [&](const given_attribute& given) { return give(made, given); });
    // A terminator verifies only at the end of its block.
    const bool ends_block = made->hasTrait<mlir::OpTrait::IsTerminator>();
    place(made, ends_block ? root_->getBlock()->end() : root_->getIterator());
    return has_all ? made : nullptr;
  }

  // False if the operation drops the attribute, as it silently does with one of the wrong class.
  bool give(mlir::Operation* made, const given_attribute& given) const {
    const auto keeps = [&](mlir::Attribute value) {
      made->setAttr(given.name, value);
      return made->getAttr(given.name) == value;
    };
    if (!given.value) made->removeAttr(given.name);
    if (!given.value || keeps(given.value)) return true;
    // A truth value may also be a unit attribute that is there or not.
    const auto truth = llvm::dyn_cast<mlir::BoolAttr>(given.value);
    return truth && (!truth.getValue() || keeps(mlir::UnitAttr::get(context())));
  }

  mlir::Operation* create_like(mlir::Operation* model, mlir::OperationName name,
                               mlir::TypeRange types, mlir::ValueRange operands,
                               unsigned regions) const {
    if (model == nullptr) {
      return mlir::Operation::create(root_->getLoc(), name, types, operands, mlir::NamedAttrList(),
                                     nullptr, {}, regions);
    }
    return mlir::Operation::create(model->getLoc(), name, types, operands,
                                   model->getRawDictionaryAttrs(), model->getPropertiesStorage(),
                                   model->getSuccessors(), regions);
  }

  // The latest operation, made again if it infers other types than it has. Null if it infers none.
  mlir::Operation* with_inferred_types(mlir::Operation* made) {
    auto inference = llvm::dyn_cast<mlir::InferTypeOpInterface>(made);
    if (!inference) return made;
    llvm::SmallVector<mlir::Type, 4> types;
    if (mlir::failed(inference.inferReturnTypes(
            context(), std::nullopt, made->getOperands(), made->getRawDictionaryAttrs(),
            made->getPropertiesStorage(), made->getRegions(), types)))
      return nullptr;
    if (llvm::equal(types, made->getResultTypes())) return made;
    mlir::Operation* const typed =
        create_like(made, made->getName(), types, made->getOperands(), made->getNumRegions());
    for (auto [from, to] : llvm::zip(made->getRegions(), typed->getRegions())) to.takeBody(from);
    added_.pop_back();
    place(typed, made->getIterator());
    made->erase();
    return typed;
  }

  mlir::RewriterBase& rewriter_;
  mlir::Operation* root_ = nullptr;
  llvm::SmallVector<mlir::Operation*, 8> added_;  // in order; null marks a spoilt result
  std::forward_list<result_list> lists_;
};

// Whether the operands are values of one type.
inline bool share_type(operand_list operands) {
  return llvm::all_of(operands, [&](mlir_node operand) {
    return nodes::is_value(operand) && operand.value().getType() == operands[0].value().getType();
  });
}

// The type of the result of an arith operation, or null if the operands do not fit it. These tests
// stand for its verifier, which costs more than making the operation does.
template <class Entry>
mlir::Type checked_type(operand_list operands, mlir::Type expected) {
  if (!nodes::is_value(operands[0])) return {};
  const mlir::Type first = operands[0].value().getType();
  if constexpr (Entry::types == signature::cast) {
    const bool fits = Entry::operation::areCastCompatible(first, expected) && !has_sign(first) &&
                      !has_sign(expected) && boolean_like(first) == boolean_like(expected);
    return fits ? expected : nullptr;
  } else if constexpr (Entry::types == signature::select) {
    if (!share_type(operands.subspan(1))) return {};
    const mlir::Type arms = operands[1].value().getType();
    const bool by_lane = element_of(arms) != arms && first == boolean_like(arms);
    return by_lane || first.isSignlessInteger(1) ? arms : nullptr;
  } else if constexpr (Entry::types == signature::floats) {
    return share_type(operands) && llvm::isa<mlir::FloatType>(element_of(first)) ? first : nullptr;
  } else {
    if (!share_type(operands) || !is_signless(element_of(first))) return {};
    return Entry::types == signature::compare ? boolean_like(first) : first;
  }
}

}  // namespace detail::mlir_ir

template <detail::mlir_ir::tie... Ties>
struct mlir_traits;

/// The state behind `mlir_traits`: the operation being rewritten, and what is new. Every change
/// that stands is reported to the rewriter's listener.
class mlir_editor {
 public:
  explicit mlir_editor(mlir::RewriterBase& rewriter) : state_(rewriter) {}

 private:
  template <detail::mlir_ir::tie... Ties>
  friend struct mlir_traits;

  detail::mlir_ir::editor state_;
};

}  // namespace graft
