// Which of Halide's node classes is which operator, and how its numbers are read.
#pragma once

#include <cstdint>
#include <cstring>
#include <optional>
#include <utility>

#include <graft/adapt/detail/halide_nodes.hpp>
#include <graft/adapt/halide_ops.hpp>
#include <graft/ir/detail/switch_on.hpp>
#include <graft/ir/kinds.hpp>
#include <graft/ir/scalar.hpp>

namespace graft::detail::halide {

template <auto Op, class Class>
using entry = kind<Op, Class::_node_type, Class>;

template <hi::Call::IntrinsicOp Intrinsic, int Arity>
bool calls_intrinsic(const hi::IRNode* node) {
  const auto& call = *static_cast<const hi::Call*>(node);
  return call.is_intrinsic(Intrinsic) && (Arity == variadic || std::ssize(call.args) == Arity);
}

inline bool is_number(const hi::IRNode* node) {
  return node->node_type <= hi::IRNodeType::FloatImm;
}
inline bool is_binary(const hi::IRNode* node) {
  return node->node_type >= hi::IRNodeType::Add && node->node_type <= hi::IRNodeType::Or;
}
inline bool is_operator(const hi::IRNode* node) {
  return node->node_type >= hi::IRNodeType::Add && node->node_type <= hi::IRNodeType::Select;
}
inline bool is_expression(const hi::IRNode* node) {
  return node->node_type <= hi::StrongestExprNodeType;
}
inline const hi::BaseExprNode* broadcast_value(const hi::IRNode* node) {
  return static_cast<const hi::Broadcast*>(node)->value.get();
}
inline bool broadcasts_number(const hi::IRNode* node) { return is_number(broadcast_value(node)); }

namespace tags = graft::halide_ops;

using plain_kinds =
    kinds<entry<ops::constant, hi::IntImm>, entry<ops::constant, hi::UIntImm>,
          entry<ops::constant, hi::FloatImm>, entry<tags::string, hi::StringImm>,
          entry<tags::broadcast, hi::Broadcast>, entry<ops::convert, hi::Cast>,
          entry<ops::variable, hi::Variable>, entry<ops::add, hi::Add>, entry<ops::sub, hi::Sub>,
          entry<ops::mod, hi::Mod>, entry<ops::mul, hi::Mul>, entry<ops::div, hi::Div>,
          entry<ops::min, hi::Min>, entry<ops::max, hi::Max>, entry<ops::eq, hi::EQ>,
          entry<ops::ne, hi::NE>, entry<ops::lt, hi::LT>, entry<ops::le, hi::LE>,
          entry<ops::gt, hi::GT>, entry<ops::ge, hi::GE>, entry<ops::logical_and, hi::And>,
          entry<ops::logical_or, hi::Or>, entry<ops::logical_not, hi::Not>,
          entry<ops::select, hi::Select>, entry<tags::load, hi::Load>, entry<tags::ramp, hi::Ramp>,
          entry<tags::call, hi::Call>, entry<tags::let, hi::Let>, entry<tags::shuffle, hi::Shuffle>,
          entry<tags::vector_reduce, hi::VectorReduce>, entry<tags::let_stmt, hi::LetStmt>,
          entry<tags::assert_stmt, hi::AssertStmt>,
          entry<tags::producer_consumer, hi::ProducerConsumer>, entry<tags::for_loop, hi::For>,
          entry<tags::acquire, hi::Acquire>, entry<tags::store, hi::Store>,
          entry<tags::provide, hi::Provide>, entry<tags::allocate, hi::Allocate>,
          entry<tags::free_stmt, hi::Free>, entry<tags::realize, hi::Realize>,
          entry<tags::block, hi::Block>, entry<tags::fork_stmt, hi::Fork>,
          entry<tags::if_then_else, hi::IfThenElse>, entry<tags::evaluate, hi::Evaluate>,
          entry<tags::prefetch, hi::Prefetch>, entry<tags::atomic, hi::Atomic>>;

// Entries with a test come before the plain one for their class. Numbers come first of all,
// because a search for a constant tries the entries in order.
template <class... Refined>
using all_kinds = boost::mp11::mp_insert_c<
    plain_kinds, 3,
    kind_if<ops::constant, hi::IRNodeType::Broadcast, broadcasts_number, hi::Broadcast>,
    Refined...>;

// Calls `use` with the node as its own class.
template <class Use>
GRAFT_INLINE auto with_class(const hi::IRNode* node, const Use& use) {
  using table = kind_table<plain_kinds>;
  using result = decltype(use(std::declval<const hi::Add&>()));
  return switch_on<table::labels>(
      static_cast<std::uint32_t>(node->node_type),
      [&](auto index) GRAFT_INLINE_LAMBDA -> result {
        return use(static_cast<const typename table::at<decltype(index)::value>::type&>(*node));
      },
      []() -> result { GRAFT_UNREACHABLE(); });
}

inline std::optional<scalar_type> describe(const Halide::Type& type) {
  const auto bits = static_cast<unsigned>(type.bits());
  if (type.is_int()) return int_type(bits);
  if (type.is_uint()) return bits == 1 ? bool_type() : uint_type(bits);
  if (type.is_bfloat()) return bfloat_type();
  return type.is_float() ? std::optional(float_type(bits)) : std::nullopt;
}

GRAFT_INLINE std::uint8_t width_of(const hi::IRNode* number) {
  return static_cast<std::uint8_t>(static_cast<const hi::BaseExprNode*>(number)->type.bits());
}

// Each class of number is an expression followed by eight bytes, which are the bits of a `scalar`.
GRAFT_INLINE scalar number_in(const hi::IRNode* node) {
  static_assert(sizeof(hi::IntImm) == sizeof(hi::BaseExprNode) + sizeof(std::int64_t) &&
                sizeof(hi::UIntImm) == sizeof(hi::IntImm) &&
                sizeof(hi::FloatImm) == sizeof(hi::IntImm));
  const auto read = [](const hi::IRNode* number, scalar_code code) GRAFT_INLINE_LAMBDA {
    std::int64_t bits = 0;
    std::memcpy(&bits, reinterpret_cast<const char*>(number) + sizeof(hi::BaseExprNode),
                sizeof bits);
    return scalar{bits, {code, width_of(number)}};
  };
  if (node->node_type == hi::IRNodeType::IntImm) [[likely]]
    return read(node, scalar_code::signed_integer);
  if (node->node_type == hi::IRNodeType::Broadcast) node = broadcast_value(node);
  if (static_cast<const hi::BaseExprNode*>(node)->type.is_bfloat())
    return read(node, scalar_code::brain_floating);
  return read(node, node->node_type == hi::IRNodeType::IntImm     ? scalar_code::signed_integer
                    : node->node_type == hi::IRNodeType::FloatImm ? scalar_code::floating
                    : width_of(node) == 1                         ? scalar_code::boolean
                                                                  : scalar_code::unsigned_integer);
}

}  // namespace graft::detail::halide
