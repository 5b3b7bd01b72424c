// Rules and substitution on `Halide::Expr` and `Halide::Internal::Stmt`, with no copy. Written for
// Halide 14. This header is not part of graft.hpp; docs/halide.md lists the tags.
#pragma once

#include <algorithm>
#include <atomic>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

#include <graft/adapt/detail/halide_nodes.hpp>
#include <graft/ir/binders.hpp>

namespace graft::halide {

/// Tags for the nodes that `graft::ops` has none for. A cast is `ops::convert`. In a result, a
/// broadcast or a ramp takes its lanes from the expected type, as a conversion does.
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

/// `Halide::Type` without its constructor, which every attempt would pay for. Each converts to the
/// other. A statement has the type that `Halide::Type()` gives.
struct type {
  type() = default;
  type(const Halide::Type& from)
      : packed_(std::bit_cast<std::uint32_t>(halide_type_t(from))), handle_(from.handle_type) {}
  operator Halide::Type() const { return {std::bit_cast<halide_type_t>(packed_), handle_}; }

  friend bool operator==(const type& first, const type& second) {
    return first.packed_ == second.packed_ &&
           (first.handle_ == second.handle_ || same_handle_type(first, second));
  }

 private:
  GRAFT_NOINLINE static bool same_handle_type(Halide::Type first, Halide::Type second) {
    return first == second;
  }

  std::uint32_t packed_;
  const halide_handle_cplusplus_type* handle_;
};

}  // namespace graft::halide

namespace graft::detail::halide {

template <auto Op, class Class>
using entry = kind<Op, Class::_node_type, Class>;

template <hi::Call::IntrinsicOp Intrinsic>
bool calls_intrinsic(const hi::IRNode* node) {
  return static_cast<const hi::Call*>(node)->is_intrinsic(Intrinsic);
}

inline bool is_number(const hi::IRNode* node) {
  return node->node_type <= hi::IRNodeType::FloatImm;
}
inline bool is_binary(const hi::IRNode* node) {
  return node->node_type >= hi::IRNodeType::Add && node->node_type <= hi::IRNodeType::Or;
}
inline bool is_expression(const hi::IRNode* node) {
  return node->node_type <= hi::StrongestExprNodeType;
}
inline const hi::BaseExprNode* broadcast_value(const hi::IRNode* node) {
  return static_cast<const hi::Broadcast*>(node)->value.get();
}
inline bool broadcasts_number(const hi::IRNode* node) { return is_number(broadcast_value(node)); }

namespace tags = graft::halide;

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
      []() -> result { __builtin_unreachable(); });
}

inline std::optional<scalar_type> describe(const Halide::Type& type) {
  const auto bits = static_cast<unsigned>(type.bits());
  if (type.is_int()) return int_type(bits);
  if (type.is_uint()) return bits == 1 ? bool_type() : uint_type(bits);
  return type.is_float() ? std::optional(float_type(bits)) : std::nullopt;
}

GRAFT_NOINLINE inline scalar other_value_of(const hi::IRNode* node) {
  if (!is_number(node)) node = broadcast_value(node);
  const scalar_type type = *describe(static_cast<const hi::BaseExprNode*>(node)->type);
  if (type.is_float())
    return {scalar::of(static_cast<const hi::FloatImm*>(node)->value).bits, type};
  if (type.is_signed()) return {static_cast<const hi::IntImm*>(node)->value, type};
  return {static_cast<std::int64_t>(static_cast<const hi::UIntImm*>(node)->value), type};
}

}  // namespace graft::detail::halide

namespace graft::halide {

/// An entry for `traits_with`: calls to one pure intrinsic are the operator `Op`.
template <op_tag auto Op, Halide::Internal::Call::IntrinsicOp Intrinsic>
struct intrinsic : kind_if<Op, Halide::Internal::IRNodeType::Call,
                           detail::halide::calls_intrinsic<Intrinsic>, Halide::Internal::Call> {
  static constexpr auto callee = Intrinsic;
};

/// The traits, with more kinds of your own ahead of the usual ones.
///
/// Like Halide's own simplifier, they take expressions to be pure. A broadcast of a number is a
/// constant, so rules for scalars serve vectors too.
template <class... Own>
struct traits_with {
 private:
  using Call = Halide::Internal::Call;
  using Expr = Halide::Expr;
  using node_type = Halide::Internal::IRNodeType;

 public:
  using node = Halide::Internal::IRHandle;
  using view = const Halide::Internal::IRNode*;
  using type = halide::type;
  using name = std::string;
  using arithmetic = scalar_arithmetic<division::euclidean>;
  using binders = graft::binders<let_binder<let>, let_binder<let_stmt>, binder<for_loop, 2>>;
  using kinds = detail::halide::all_kinds<
      Own..., intrinsic<ops::bit_and, Call::bitwise_and>, intrinsic<ops::bit_or, Call::bitwise_or>,
      intrinsic<ops::bit_xor, Call::bitwise_xor>, intrinsic<ops::bit_not, Call::bitwise_not>,
      intrinsic<ops::shl, Call::shift_left>, intrinsic<ops::shr, Call::shift_right>,
      intrinsic<likely, Call::likely>>;
  static constexpr std::size_t kind_count = static_cast<std::size_t>(node_type::Atomic) + 1;
  static constexpr bool pure = true;

  static view borrow(const node& handle) { return handle.get(); }
  static node own(view n) { return n; }
  template <class Sort>
  static Sort to_sort(std::type_identity<Sort> /*sort*/, node&& handle) {
    return detail::halide::as_sort<Sort>(std::move(handle));
  }
  static node_type kind(view n) { return n->node_type; }

  // The count has no getter, but it is the only member of a standard-layout class.
  static bool is_shared(view n) {
    static_assert(std::is_standard_layout_v<Halide::Internal::RefCount> &&
                  sizeof n->ref_count == sizeof(int));
    return reinterpret_cast<const std::atomic<int>&>(n->ref_count).load(std::memory_order_relaxed) >
           1;
  }

  GRAFT_INLINE static std::size_t arity(view n) {
    if (detail::halide::is_binary(n)) return 2;
    if (n->node_type == node_type::Variable || detail::halide::is_number(n)) return 0;
    return other_arity(n);
  }

  template <class Kind>
  GRAFT_INLINE static view operand(Kind /*kind*/, view n, std::size_t index) {
    return with_members(static_cast<const typename Kind::type&>(*n),
                        detail::halide::find_operand{index});
  }
  GRAFT_INLINE static view operand(view n, std::size_t index) {
    return detail::halide::is_binary(n) ? detail::halide::binary_operand(n, index)
                                        : other_operand(n, index);
  }

  GRAFT_INLINE static bool same_payload(view first, view second) {
    if (first->node_type == node_type::Variable) {
      // Halide's names tend to share their beginnings, and to differ at the end.
      const std::string& left = variable_name(first);
      const std::string& right = variable_name(second);
      return left.size() == right.size() && (left.empty() || left.back() == right.back()) &&
             same_other_payload(first, second);
    }
    return detail::halide::is_binary(first) || same_other_payload(first, second);
  }

  static std::string_view label(view n) {
    return detail::halide::with_class(n, []<class Class>(const Class& own) -> std::string_view {
      if constexpr (std::same_as<Class, Halide::Internal::StringImm>) return own.value;
      if constexpr (requires { own.name; }) return own.name;
      return {};
    });
  }

  static type type_of(view n) {
    return detail::halide::is_expression(n)
               ? static_cast<const Halide::Internal::BaseExprNode*>(n)->type
               : Halide::Type();
  }
  static type boolean_type(type compared) {
    return Halide::Bool(std::max(1, Halide::Type(compared).lanes()));
  }
  /// The type of one lane.
  static std::optional<scalar_type> describe(type described) {
    return detail::halide::describe(described);
  }
  static type type_from(scalar_type plain) {
    return Halide::Type(plain.is_signed()  ? halide_type_int
                        : plain.is_float() ? halide_type_float
                                           : halide_type_uint,
                        plain.bits, 1);
  }

  GRAFT_INLINE static scalar value_of(view n) {
    if (n->node_type != node_type::IntImm) return detail::halide::other_value_of(n);
    const auto* number = static_cast<const Halide::Internal::IntImm*>(n);
    return {number->value, int_type(static_cast<unsigned>(number->type.bits()))};
  }

  static std::optional<node> make_constant(scalar value, const site<view, type>& where) {
    namespace hi = Halide::Internal;
    const Halide::Type wanted = where.type;
    std::optional<scalar_type> lane = describe(wanted);
    std::optional<scalar> held = lane ? value.to(*lane) : std::nullopt;
    if (!held) return std::nullopt;
    Expr number =
        lane->is_signed() ? Expr(hi::IntImm::make(wanted.element_of(), held->bits))
        : lane->is_float()
            ? Expr(hi::FloatImm::make(wanted.element_of(), held->as_double()))
            : Expr(hi::UIntImm::make(wanted.element_of(), static_cast<std::uint64_t>(held->bits)));
    return wanted.is_scalar() ? std::move(number)
                              : hi::Broadcast::make(std::move(number), wanted.lanes());
  }

  /// A broadcast may become a constant, and a block re-associates.
  static constexpr bool builds_verbatim(node_type built) {
    return built != node_type::Broadcast && built != node_type::Block;
  }

  template <class Kind>
    requires detail::halide::makeable<typename Kind::type> || requires { Kind::callee; }
  static node build(Kind /*kind*/, std::span<node> operands, const site<view, type>& where) {
    const detail::halide::operand_list in{operands};
    if constexpr (requires { Kind::callee; }) {
      return Call::make(where.type, Kind::callee, in.exprs(0, operands.size()),
                        Call::PureIntrinsic);
    } else {
      return detail::halide::make<typename Kind::type>(in, where.type);
    }
  }

  /// In the other variadic kinds, the payload says how many operands there are.
  static bool takes_operands(view n, std::size_t count) {
    return n->node_type == node_type::Call ||
           (n->node_type == node_type::IfThenElse && (count == 2 || count == 3));
  }

  static node rebuild(view old, std::span<node> operands) {
    return detail::halide::with_class(old, [operands](const auto& own) GRAFT_INLINE_LAMBDA {
      return detail::halide::remake(own, {operands});
    });
  }

  static const std::string& variable_name(view n) {
    return static_cast<const Halide::Internal::Variable*>(n)->name;
  }
  static const std::string& bound_name(view n, std::size_t /*index*/) {
    namespace hi = Halide::Internal;
    if (n->node_type == node_type::Let) return static_cast<const hi::Let*>(n)->name;
    return n->node_type == node_type::For ? static_cast<const hi::For*>(n)->name
                                          : static_cast<const hi::LetStmt*>(n)->name;
  }

  static node rename_variable(view n, const std::string& renamed) {
    const auto& old = static_cast<const Halide::Internal::Variable&>(*n);
    return Halide::Internal::Variable::make(old.type, renamed, old.image, old.param,
                                            old.reduction_domain);
  }
  static node rename_binder(view n, std::span<const std::string> names, std::span<node> operands) {
    if (n->node_type != node_type::For)
      return make_let(names[0], std::move(operands[0]), std::move(operands[1]));
    const auto& old = static_cast<const Halide::Internal::For&>(*n);
    const detail::halide::operand_list in{operands};
    return Halide::Internal::For::make(names[0], in.expr(0), in.expr(1), old.for_type,
                                       old.device_api, in.body());
  }

  static node make_let(const std::string& bound, node value, node body) {
    node operands[] = {std::move(value), std::move(body)};
    const detail::halide::operand_list in{operands};
    if (can_bind(operands[1].get()))
      return Halide::Internal::Let::make(bound, in.expr(0), in.expr(1));
    return Halide::Internal::LetStmt::make(bound, in.expr(0), in.body());
  }
  static node make_variable(const std::string& bound, view value) {
    return Halide::Internal::Variable::make(type_of(value), bound);
  }
  static bool can_bind(view n) { return detail::halide::is_expression(n); }
  static bool repeats(view n, std::size_t index) {
    return n->node_type == node_type::For && index == 2;
  }

  /// Loads and impure calls stay where their let is. A let's value is searched once for them.
  static bool reads_state(view n) {
    const auto check = [](view part) {
      const bool reads =
          part->node_type == node_type::Load ||
          (part->node_type == node_type::Call && !static_cast<const Call*>(part)->is_pure());
      return reads ? walk_step::stop : walk_step::descend;
    };
    return !detail::walk_view(traits_with{}, n, check);
  }

 private:
  static bool is_constant_vector(view n) {
    return n->node_type == node_type::Broadcast && detail::halide::broadcasts_number(n);
  }

  GRAFT_NOINLINE static std::size_t other_arity(view n) {
    if (is_constant_vector(n)) return 0;
    return detail::halide::with_class(
        n, [](const auto& own) { return with_members(own, detail::halide::count_operands{}); });
  }

  GRAFT_NOINLINE static view other_operand(view n, std::size_t index) {
    return detail::halide::with_class(n, [index](const auto& own) GRAFT_INLINE_LAMBDA {
      return with_members(own, detail::halide::find_operand{index});
    });
  }

  GRAFT_NOINLINE static bool same_other_payload(view first, view second) {
    if (first->node_type == node_type::Variable)
      return variable_name(first) == variable_name(second);
    if (detail::halide::is_number(first) ||
        (is_constant_vector(first) && is_constant_vector(second))) {
      return value_of(first) == value_of(second);
    }
    return detail::halide::with_class(first, [second]<class Class>(const Class& own) {
      return detail::halide::payload_of(own) ==
             detail::halide::payload_of(static_cast<const Class&>(*second));
    });
  }
};

using traits = traits_with<>;

}  // namespace graft::halide

template <>
struct graft::ir_traits<Halide::Expr> : graft::halide::traits {};
template <>
struct graft::ir_traits<Halide::Internal::Stmt> : graft::halide::traits {};
template <>
struct graft::ir_traits<Halide::Internal::IRHandle> : graft::halide::traits {};
