// Rules and substitution on `Halide::Expr` and `Halide::Internal::Stmt`, with no copy. Written for
// Halide 14. This header is not part of graft.hpp; docs/reference.md lists the tags.
#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

#include <graft/adapt/detail/halide_kinds.hpp>
#include <graft/adapt/detail/halide_nodes.hpp>
#include <graft/adapt/halide_ops.hpp>
#include <graft/adapt/halide_type.hpp>
#include <graft/ir/binders.hpp>

namespace graft {

/// An entry for `halide_traits_with`: calls to one pure intrinsic are the operator `Op`.
template <op_tag auto Op, Halide::Internal::Call::IntrinsicOp Intrinsic>
struct halide_intrinsic
    : kind_if<Op, Halide::Internal::IRNodeType::Call,
              detail::halide::calls_intrinsic<Intrinsic, Op.arity>, Halide::Internal::Call> {
  static constexpr auto callee = Intrinsic;
};

/// The traits, with more kinds of your own ahead of the usual ones.
///
/// Like Halide's own simplifier, they take expressions to be pure. A broadcast of a number is a
/// constant, so rules for scalars serve vectors too.
template <detail::kind_entry... Own>
struct halide_traits_with {
 private:
  using Call = Halide::Internal::Call;
  using Expr = Halide::Expr;
  using node_type = Halide::Internal::IRNodeType;

 public:
  using node = Halide::Internal::IRHandle;
  using view = const Halide::Internal::IRNode*;
  using type = halide_type;
  using name = std::string;
  using arithmetic = scalar_arithmetic<division::euclidean>;
  using binders = graft::binders<let_binder<halide_ops::let>, let_binder<halide_ops::let_stmt>,
                                 binder<halide_ops::for_loop, 2>>;
  using kinds = detail::halide::all_kinds<Own..., halide_intrinsic<ops::bit_and, Call::bitwise_and>,
                                          halide_intrinsic<ops::bit_or, Call::bitwise_or>,
                                          halide_intrinsic<ops::bit_xor, Call::bitwise_xor>,
                                          halide_intrinsic<ops::bit_not, Call::bitwise_not>,
                                          halide_intrinsic<ops::shl, Call::shift_left>,
                                          halide_intrinsic<ops::shr, Call::shift_right>,
                                          halide_intrinsic<halide_ops::likely, Call::likely>>;
  static constexpr std::size_t kind_count = static_cast<std::size_t>(node_type::Atomic) + 1;
  static constexpr bool pure = true;
  static constexpr bool exact_arities = true;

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
    return detail::halide::is_operator(n) ? detail::halide::operator_operand(n, index)
                                          : other_operand(n, index);
  }

  GRAFT_INLINE static bool same_payload(view first, view second) {
    if (first->node_type == node_type::Variable) {
      // Halide's names tend to share their beginnings, and to differ at the end.
      const std::string& left = variable_name(first);
      const std::string& right = variable_name(second);
      return left.size() == right.size() && (left.empty() || left.back() == right.back()) &&
             std::memcmp(left.data(), right.data(), left.size()) == 0;
    }
    if (first->node_type == node_type::IntImm)
      return static_cast<const Halide::Internal::IntImm*>(first)->value ==
             static_cast<const Halide::Internal::IntImm*>(second)->value;
    return detail::halide::is_operator(first) || same_other_payload(first, second);
  }

  static std::string_view label(view n) {
    return detail::halide::with_class(n, []<class Class>(const Class& own) -> std::string_view {
      if constexpr (std::same_as<Class, Halide::Internal::StringImm>) return own.value;
      if constexpr (requires { own.name; }) return own.name;
      return {};
    });
  }

  static type type_of(view n) {
    if (!detail::halide::is_expression(n)) [[unlikely]]
      return Halide::Type();
    return static_cast<const Halide::Internal::BaseExprNode*>(n)->type;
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

  GRAFT_INLINE static scalar value_of(view n) { return detail::halide::number_in(n); }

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
      return detail::halide::call_intrinsic(Kind::callee, in, where.type);
    } else {
      return detail::halide::make<typename Kind::type>(in, where.type);
    }
  }

  /// In the other variadic kinds, the payload says how many operands there are.
  static bool takes_operands(view n, std::size_t count) {
    return n->node_type == node_type::Call ||
           (n->node_type == node_type::IfThenElse && (count == 2 || count == 3));
  }

  GRAFT_INLINE static node rebuild(view old, std::span<node> operands) {
    if (detail::halide::is_binary(old))
      return detail::halide::make_binary(old->node_type, {operands});
    return rebuild_other(old, operands);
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
    return !detail::walk_view(halide_traits_with{}, n, check);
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

  GRAFT_NOINLINE static node rebuild_other(view old, std::span<node> operands) {
    return detail::halide::with_class(
        old, [operands]<class Class>(const Class& own) GRAFT_INLINE_LAMBDA -> node {
          if constexpr (detail::halide::binary<Class>) {
            __builtin_unreachable();
          } else {
            return detail::halide::remake(own, {operands});
          }
        });
  }

  GRAFT_NOINLINE static bool same_other_payload(view first, view second) {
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

using halide_traits = halide_traits_with<>;

}  // namespace graft

template <>
struct graft::ir_traits<Halide::Expr> : graft::halide_traits {};
template <>
struct graft::ir_traits<Halide::Internal::Stmt> : graft::halide_traits {};
template <>
struct graft::ir_traits<Halide::Internal::IRHandle> : graft::halide_traits {};
