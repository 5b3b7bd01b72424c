// What each of Halide's node classes holds: its operands in order of evaluation, its payload, and
// how to make it again with other operands.
#pragma once

#include <array>
#include <concepts>
#include <cstddef>
#include <span>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include <graft/adapt/detail/halide_version.hpp>
#include <graft/ir/detail/config.hpp>

namespace graft::detail::halide {

namespace hi = Halide::Internal;

// `Expr` and `Stmt` add nothing to `IRHandle`, so this costs no reference count.
template <class Sort>
GRAFT_INLINE Sort as_sort(hi::IRHandle&& handle) {
  Sort sort;
  static_cast<hi::IRHandle&>(sort) = std::move(handle);
  return sort;
}

template <class T, class... Candidates>
concept among = (std::same_as<T, Candidates> || ...);

template <class T>
concept binary = among<T, hi::Add, hi::Sub, hi::Mul, hi::Div, hi::Mod, hi::Min, hi::Max, hi::EQ,
                       hi::NE, hi::LT, hi::LE, hi::GT, hi::GE, hi::And, hi::Or>;

// The binary classes, `Not` and `Select` have no common base, but each is an expression followed by
// its operands.
inline const hi::IRNode* operator_operand(const hi::IRNode* node, std::size_t index) {
  static_assert(sizeof(hi::Not) == sizeof(hi::BaseExprNode) + sizeof(Halide::Expr) &&
                sizeof(hi::Add) == sizeof(hi::BaseExprNode) + 2 * sizeof(Halide::Expr) &&
                sizeof(hi::Select) == sizeof(hi::BaseExprNode) + 3 * sizeof(Halide::Expr));
  const char* operand =
      reinterpret_cast<const char*>(node) + sizeof(hi::BaseExprNode) + index * sizeof(Halide::Expr);
  return reinterpret_cast<const Halide::Expr*>(operand)->get();
}

// An operand that is left out when it is undefined.
struct if_defined {
  const hi::IRHandle& handle;
};

// Calls `use` with the members that hold operands.
template <class T, class Use>
GRAFT_INLINE auto with_members([[maybe_unused]] const T& n, const Use& use) {
  if constexpr (binary<T>)
    return use(n.a, n.b);
  else if constexpr (among<T, hi::Not>)
    return use(n.a);
  else if constexpr (among<T, hi::Cast, hi::Broadcast, hi::VectorReduce, hi::Evaluate>)
    return use(n.value);
  else if constexpr (among<T, hi::Select>)
    return use(n.condition, n.true_value, n.false_value);
  else if constexpr (among<T, hi::Load>)
    return use(n.predicate, n.index);
  else if constexpr (among<T, hi::Ramp>)
    return use(n.base, n.stride);
  else if constexpr (among<T, hi::Call>)
    return use(n.args);
  else if constexpr (among<T, hi::Let, hi::LetStmt>)
    return use(n.value, n.body);
  else if constexpr (among<T, hi::Shuffle>)
    return use(n.vectors);
  else if constexpr (among<T, hi::AssertStmt>)
    return use(n.condition, n.message);
  else if constexpr (among<T, hi::ProducerConsumer, hi::Atomic>)
    return use(n.body);
  else if constexpr (among<T, hi::For>)
    return use(n.min, n.extent, n.body);
  else if constexpr (among<T, hi::Acquire>)
    return use(n.semaphore, n.count, n.body);
  else if constexpr (among<T, hi::Store>)
    return use(n.predicate, n.value, n.index);
  else if constexpr (among<T, hi::Provide>)
    return use(n.predicate, n.values, n.args);
  else if constexpr (among<T, hi::Allocate>)
    return use(n.extents, n.condition, if_defined{n.new_expr}, n.body);
  else if constexpr (among<T, hi::Realize>)
    return use(n.bounds, n.condition, n.body);
  else if constexpr (among<T, hi::Prefetch>)
    return use(n.bounds, if_defined{n.prefetch.offset}, n.condition, n.body);
  else if constexpr (among<T, hi::Block, hi::Fork>)
    return use(n.first, n.rest);
  else if constexpr (among<T, hi::IfThenElse>)
    return use(n.condition, n.then_case, if_defined{n.else_case});
  else
    return use();
}

inline std::size_t size_of(const hi::IRHandle& /*one*/) { return 1; }
inline std::size_t size_of(if_defined member) { return member.handle.defined() ? 1 : 0; }
inline std::size_t size_of(const std::vector<Halide::Expr>& all) { return all.size(); }
inline std::size_t size_of(const Halide::Region& region) { return 2 * region.size(); }

inline const hi::IRNode* element(const hi::IRHandle& one, std::size_t /*index*/) {
  return one.get();
}
inline const hi::IRNode* element(if_defined member, std::size_t /*index*/) {
  return member.handle.get();
}
inline const hi::IRNode* element(const std::vector<Halide::Expr>& all, std::size_t index) {
  return all[index].get();
}
inline const hi::IRNode* element(const Halide::Region& region, std::size_t index) {
  return (index % 2 == 0 ? region[index / 2].min : region[index / 2].extent).get();
}

struct count_operands {
  template <class... Members>
  GRAFT_INLINE std::size_t operator()(const Members&... members) const {
    return (std::size_t{0} + ... + size_of(members));
  }
};

struct find_operand {
  std::size_t index;

  const hi::IRNode* operator()() const { return nullptr; }
  template <class First, class... Others>
  GRAFT_INLINE const hi::IRNode* operator()(const First& first, const Others&... others) const {
    if (sizeof...(Others) == 0 || index < size_of(first)) return element(first, index);
    return find_operand{index - size_of(first)}(others...);
  }
};

// Everything that tells two nodes of one class and type apart, besides their operands.
template <class T>
auto payload_of([[maybe_unused]] const T& n) {
  using std::tie;
  if constexpr (among<T, hi::StringImm>)
    return tie(n.value);
  else if constexpr (among<T, hi::Variable, hi::Let, hi::LetStmt, hi::Free>)
    return tie(n.name);
  else if constexpr (among<T, hi::Load, hi::Store>)
    return tie(n.name, n.alignment.modulus, n.alignment.remainder);
  else if constexpr (among<T, hi::Call>)
    return tie(n.name, n.call_type, n.value_index);
  else if constexpr (among<T, hi::Shuffle>)
    return tie(n.indices);
  else if constexpr (among<T, hi::VectorReduce>)
    return tie(n.op);
  else if constexpr (among<T, hi::ProducerConsumer>)
    return tie(n.name, n.is_producer);
  else if constexpr (among<T, hi::For>)
    return tie(n.name, n.for_type, n.device_api);
  else if constexpr (among<T, hi::Provide>)
    return std::tuple_cat(tie(n.name), std::tuple(n.values.size()));
  else if constexpr (among<T, hi::Allocate>)
    return std::tuple_cat(tie(n.name, n.type, n.memory_type, n.free_function),
                          std::tuple(n.extents.size()));
  else if constexpr (among<T, hi::Realize>)
    return tie(n.name, n.types, n.memory_type);
  else if constexpr (among<T, hi::Prefetch>)
    return tie(n.name, n.types, n.prefetch.name, n.prefetch.at, n.prefetch.from,
               n.prefetch.strategy);
  else if constexpr (among<T, hi::Atomic>)
    return tie(n.producer_name, n.mutex_name);
  else
    return tie();
}

// New operands, taken by position so that the order of evaluation of arguments cannot matter.
struct operand_list {
  std::span<hi::IRHandle> all;

  GRAFT_INLINE Halide::Expr expr(std::size_t index) const {
    return as_sort<Halide::Expr>(std::move(all[index]));
  }
  GRAFT_INLINE hi::Stmt stmt(std::size_t index) const {
    return as_sort<hi::Stmt>(std::move(all[index]));
  }
  hi::Stmt body() const { return stmt(all.size() - 1); }
  std::vector<Halide::Expr> exprs(std::size_t from, std::size_t to) const {
    std::vector<Halide::Expr> taken;
    taken.reserve(to - from);
    for (; from < to; ++from) taken.push_back(expr(from));
    return taken;
  }
  Halide::Region region(std::size_t dimensions) const {
    Halide::Region taken;
    for (std::size_t i = 0; i < dimensions; ++i) taken.emplace_back(expr(2 * i), expr(2 * i + 1));
    return taken;
  }
};

// A call through a table is small enough to inline, which a `switch` on the class is not.
GRAFT_INLINE hi::IRHandle make_binary(hi::IRNodeType kind, operand_list in) {
  static constexpr Halide::Expr (*makers[])(Halide::Expr, Halide::Expr) = {
      hi::Add::make, hi::Sub::make, hi::Mod::make, hi::Mul::make, hi::Div::make,
      hi::Min::make, hi::Max::make, hi::EQ::make,  hi::NE::make,  hi::LT::make,
      hi::LE::make,  hi::GT::make,  hi::GE::make,  hi::And::make, hi::Or::make};
  return makers[static_cast<std::size_t>(kind) - static_cast<std::size_t>(hi::IRNodeType::Add)](
      in.expr(0), in.expr(1));
}

// The classes that need nothing but their operands and their type.
template <class T>
concept makeable =
    binary<T> || among<T, hi::Not, hi::Select, hi::Cast, hi::Broadcast, hi::Ramp, hi::AssertStmt,
                       hi::Acquire, hi::Block, hi::Fork, hi::IfThenElse, hi::Evaluate>;

template <makeable T>
GRAFT_INLINE hi::IRHandle make(operand_list in, [[maybe_unused]] const Halide::Type& type) {
  if constexpr (binary<T> || among<T, hi::AssertStmt>)
    return T::make(in.expr(0), in.expr(1));
  else if constexpr (among<T, hi::Not, hi::Evaluate>)
    return T::make(in.expr(0));
  else if constexpr (among<T, hi::Select>)
    return T::make(in.expr(0), in.expr(1), in.expr(2));
  else if constexpr (among<T, hi::Cast>)
    return T::make(type, in.expr(0));
  else if constexpr (among<T, hi::Acquire>)
    return T::make(in.expr(0), in.expr(1), in.body());
  else if constexpr (among<T, hi::Block, hi::Fork>)
    return T::make(in.stmt(0), in.stmt(1));
  else if constexpr (among<T, hi::IfThenElse>)
    return T::make(in.expr(0), in.stmt(1), in.all.size() > 2 ? in.stmt(2) : hi::Stmt());
  else {
    Halide::Expr first = in.expr(0);
    const int lanes = type.lanes() / first.type().lanes();
    if constexpr (among<T, hi::Ramp>)
      return T::make(std::move(first), in.expr(1), lanes);
    else
      return T::make(std::move(first), lanes);
  }
}

// The names that a node binds or refers to. Only the first `count` are of something in the program:
// the others are those of an external function, say.
struct name_list {
  std::array<const std::string*, 4> all;
  std::size_t count;
};

template <class T>
GRAFT_INLINE name_list names_of([[maybe_unused]] const T& n) {
  if constexpr (among<T, hi::Call>)
    return {{&n.name}, n.call_type == T::Halide || n.call_type == T::Image ? 1U : 0U};
  else if constexpr (among<T, hi::Atomic>)
    return {{&n.producer_name, &n.mutex_name}, n.mutex_name.empty() ? 1U : 2U};
  else if constexpr (among<T, hi::Prefetch>)
    return {{&n.name, &n.prefetch.name, &n.prefetch.at, &n.prefetch.from}, 4};
  else if constexpr (requires { n.name; })
    return {{&n.name}, 1};
  else
    return {};
}

// `names` takes the place of `names_of(n)`, unless it is empty.
template <class T>
GRAFT_INLINE hi::IRHandle remake(const T& n, [[maybe_unused]] operand_list in,
                                 std::span<const std::string> names = {}) {
  [[maybe_unused]] const auto name = [&](std::size_t index = 0) -> const std::string& {
    return index < names.size() ? names[index] : *names_of(n).all[index];
  };
  [[maybe_unused]] const std::size_t count = in.all.size();
  if constexpr (makeable<T> && std::derived_from<T, hi::BaseExprNode>)
    return make<T>(in, n.type);
  else if constexpr (makeable<T>)
    return make<T>(in, {});
  else if constexpr (among<T, hi::Let>)
    return T::make(name(), in.expr(0), in.expr(1));
  else if constexpr (among<T, hi::LetStmt>)
    return T::make(name(), in.expr(0), in.body());
  else if constexpr (among<T, hi::Load>)
    return T::make(n.type, name(), in.expr(1), n.image, n.param, in.expr(0), n.alignment);
  else if constexpr (among<T, hi::Call>)
    return T::make(n.type, name(), in.exprs(0, count), n.call_type, n.func, n.value_index, n.image,
                   n.param);
  else if constexpr (among<T, hi::Shuffle>)
    return T::make(in.exprs(0, count), n.indices);
  else if constexpr (among<T, hi::VectorReduce>)
    return T::make(n.op, in.expr(0), n.type.lanes());
  else if constexpr (among<T, hi::ProducerConsumer>)
    return T::make(name(), n.is_producer, in.body());
  else if constexpr (among<T, hi::Atomic>)
    return T::make(name(), name(1), in.body());
  else if constexpr (among<T, hi::For>)
    return T::make(name(), in.expr(0), in.expr(1), n.for_type, n.device_api, in.body());
  else if constexpr (among<T, hi::Store>)
    return T::make(name(), in.expr(1), in.expr(2), n.param, in.expr(0), n.alignment);
  else if constexpr (among<T, hi::Provide>)
    return T::make(name(), in.exprs(1, 1 + n.values.size()), in.exprs(1 + n.values.size(), count),
                   in.expr(0));
  else if constexpr (among<T, hi::Realize>)
    return T::make(name(), n.types, n.memory_type, in.region(n.bounds.size()), in.expr(count - 2),
                   in.body());
  else if constexpr (among<T, hi::Allocate>) {
    const std::size_t extents = n.extents.size();
    return T::make(name(), n.type, n.memory_type, in.exprs(0, extents), in.expr(extents), in.body(),
                   n.new_expr.defined() ? in.expr(extents + 1) : Halide::Expr(), n.free_function);
  } else if constexpr (among<T, hi::Prefetch>) {
    hi::PrefetchDirective directive = n.prefetch;
    directive.name = name(1);
    directive.at = name(2);
    directive.from = name(3);
    if (directive.offset.defined()) directive.offset = in.expr(count - 3);
    return T::make(name(), n.types, in.region(n.bounds.size()), directive, in.expr(count - 2),
                   in.body());
  } else if constexpr (among<T, hi::Free>) {
    return T::make(name());
  } else {
    return &n;  // a leaf
  }
}

}  // namespace graft::detail::halide
