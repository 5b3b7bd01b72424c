// What a rule sees of MLIR: values, whole operations and regions, behind one pointer.
#pragma once

#include <cassert>
#include <cstdint>

#include <llvm/Config/llvm-config.h>
#include <mlir/IR/OpDefinition.h>

#include <graft/ir/detail/config.hpp>

// `mlir_node::first_result_of` rests on how this version lays out an operation.
static_assert(LLVM_VERSION_MAJOR == 19, "graft: the MLIR adapter is written for MLIR 19");

namespace graft {
namespace detail::mlir_ir {

// What `results(...)` builds. It is in no block, and only says what replaces the root.
using value_list = llvm::SmallVector<mlir::Value, 4>;
struct result_list {
  value_list values;
  mlir::MLIRContext* context;
};

struct nodes;

}  // namespace detail::mlir_ir

/// A value, an operation, a region or a list of results. An operation with exactly one result is
/// the same node as that result.
class mlir_node {
 public:
  mlir_node() = default;
  GRAFT_INLINE mlir_node(mlir::Value value) : mlir_node(value.getImpl(), sort::value) {}
  GRAFT_INLINE mlir_node(mlir::Operation* operation)
      : mlir_node(operation->getNumResults() == 1 ? mlir_node(operation->getResult(0))
                                                  : mlir_node(operation, sort::operation)) {}
  explicit mlir_node(mlir::Region& region) : mlir_node(&region, sort::region) {}
  explicit mlir_node(detail::mlir_ir::result_list& list) : mlir_node(&list, sort::list) {}

  /// Each of these three is null if the node is something else.
  GRAFT_INLINE mlir::Value value() const { return as<mlir::detail::ValueImpl>(sort::value); }
  mlir::Region* region() const { return as<mlir::Region>(sort::region); }
  /// One of several results is not its operation, though it has a defining one.
  GRAFT_INLINE mlir::Operation* operation() const {
    mlir::Operation* const owner = first_result_of();
    if (owner == nullptr) return as<mlir::Operation>(sort::operation);
    return owner->getNumResults() == 1 ? owner : nullptr;
  }

  /// The values that the node stands for. A region has none.
  mlir::ValueRange values() const {
    if (const auto* list = as<detail::mlir_ir::result_list>(sort::list)) return list->values;
    if (mlir::Operation* whole = as<mlir::Operation>(sort::operation)) return whole->getResults();
    if (!is(sort::value)) return {};
    if (const auto argument = llvm::dyn_cast<mlir::BlockArgument>(value()))
      return argument.getOwner()->getArguments().slice(argument.getArgNumber(), 1);
    return mlir::ResultRange(llvm::cast<mlir::OpResult>(value()));
  }

  friend bool operator==(mlir_node, mlir_node) = default;

 private:
  friend struct detail::mlir_ir::nodes;
  enum class sort : std::uintptr_t { value, operation, region, list };
  static constexpr std::uintptr_t sort_bits = 3;

  GRAFT_INLINE mlir_node(void* pointer, sort what)
      : bits_(reinterpret_cast<std::uintptr_t>(pointer) + static_cast<std::uintptr_t>(what)) {
    // Saying so spares an operand every test of its sort.
    if (pointer == nullptr || !is(what)) GRAFT_UNREACHABLE();
  }

  GRAFT_INLINE bool is(sort what) const { return static_cast<sort>(bits_ & sort_bits) == what; }

  template <class T>
  GRAFT_INLINE T* known_as(sort what) const {
    // NOLINTNEXTLINE(performance-no-int-to-ptr): a tagged pointer
    return reinterpret_cast<T*>(bits_ - static_cast<std::uintptr_t>(what));
  }
  template <class T>
  GRAFT_INLINE T* as(sort what) const {
    return is(what) ? known_as<T>(what) : nullptr;
  }

  // An operation lies just after its first result, as Operation.h describes. `getDefiningOp` would
  // be two calls into the library for each node that a pattern looks at.
  GRAFT_INLINE mlir::Operation* after_result() const {
    auto* const owner =
        reinterpret_cast<mlir::Operation*>(known_as<mlir::detail::InlineOpResult>(sort::value) + 1);
    assert(owner == value().getDefiningOp());
    return owner;
  }
  GRAFT_INLINE mlir::Operation* first_result_of() const {
    using impl = mlir::detail::ValueImpl;
    if (!is(sort::value) || known_as<impl>(sort::value)->getKind() != impl::Kind::InlineOpResult)
      return nullptr;
    return after_result();
  }

  std::uintptr_t bits_;
};

namespace detail::mlir_ir {

// What only the adapter asks of a node.
struct nodes {
  GRAFT_INLINE static std::uintptr_t identity(mlir_node node) { return node.bits_; }
  GRAFT_INLINE static bool is_value(mlir_node node) { return node.is(mlir_node::sort::value); }
  static result_list* list(mlir_node node) { return node.as<result_list>(mlir_node::sort::list); }

  template <class Class>
  static constexpr bool has_one_result = Class::template hasTrait<mlir::OpTrait::OneResult>();

  template <class Class>
  GRAFT_INLINE static mlir_node of_class(mlir::Operation* operation) {
    return has_one_result<Class> ? mlir_node(operation->getResult(0)) : mlir_node(operation);
  }
  // The operation, if the node is one of this class.
  template <class Class>
  GRAFT_INLINE static mlir::Operation* if_class(mlir_node node) {
    mlir::Operation* const found =
        has_one_result<Class> ? node.first_result_of() : node.operation();
    const bool fits =
        found != nullptr && found->getName().getTypeID() == mlir::TypeID::get<Class>();
    return fits ? found : nullptr;
  }
  // The same where that is known.
  template <class Class>
  GRAFT_INLINE static Class as_class(mlir_node node) {
    return Class(has_one_result<Class> ? node.after_result() : node.operation());
  }

  // The operation that the node is, or is a result of. Null for anything else.
  GRAFT_INLINE static mlir::Operation* owner(mlir_node node) {
    return is_value(node) ? owner(node.value())
                          : node.as<mlir::Operation>(mlir_node::sort::operation);
  }
  GRAFT_INLINE static mlir::Operation* owner(mlir::Value value) {
    if (mlir::Operation* const first = mlir_node(value).first_result_of()) return first;
    return llvm::isa<mlir::BlockArgument>(value) ? nullptr : value.getDefiningOp();
  }
};

}  // namespace detail::mlir_ir

}  // namespace graft
