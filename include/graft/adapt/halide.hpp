// Rules and substitution on `Halide::Expr` and `Halide::Internal::Stmt`, with no copy. Written for
// Halide 14. This header is not part of graft.hpp; docs/reference/halide.md lists the tags.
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
#include <graft/adapt/detail/halide_typing.hpp>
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
  using node_type = Halide::Internal::IRNodeType;

 public:
  using node = Halide::Internal::IRHandle;
  using view = const Halide::Internal::IRNode*;
  using type = halide_type;
  using name = std::string;
  using arithmetic = scalar_arithmetic<division::euclidean>;
  using binders = graft::binders<let_binder<halide_ops::let>, let_binder<halide_ops::let_stmt>,
                                 binder<halide_ops::for_loop, 2>, binder<halide_ops::allocate, -1>,
                                 binder<halide_ops::realize, -1>>;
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
  static constexpr bool keeps_root_type = true;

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

  static int payload(field_tag<halide_ops::lanes> /*field*/, view n) {
    if (n->node_type == node_type::Ramp)
      return static_cast<const Halide::Internal::Ramp*>(n)->lanes;
    if (n->node_type != node_type::Broadcast) return type_of(n).lanes();
    return static_cast<const Halide::Internal::Broadcast*>(n)->lanes;
  }
  static std::int64_t payload(field_tag<halide_ops::alignment_modulus> /*field*/, view n) {
    return alignment_of(n).modulus;
  }
  static std::int64_t payload(field_tag<halide_ops::alignment_remainder> /*field*/, view n) {
    return alignment_of(n).remainder;
  }

  static type type_of(view n) { return detail::halide::type_of_node(n); }
  static type with_lanes_of(type element, type model) {
    if (element.lanes() == 0 || model.lanes() == 0) return element;
    return Halide::Type(element).with_lanes(model.lanes());
  }
  static type boolean_type(type compared) {
    return Halide::Bool(std::max(1, Halide::Type(compared).lanes()));
  }
  /// The type of one lane.
  static std::optional<scalar_type> describe(type described) {
    return detail::halide::describe(described);
  }
  static type type_from(scalar_type plain) {
    if (plain == bfloat_type()) return Halide::BFloat(16);
    return Halide::Type(plain.is_signed()  ? halide_type_int
                        : plain.is_float() ? halide_type_float
                                           : halide_type_uint,
                        plain.bits, 1);
  }

  GRAFT_INLINE static scalar value_of(view n) { return detail::halide::number_in(n); }

  static std::optional<node> make_constant(scalar value, const site<view, type>& where) {
    const Halide::Type wanted = where.type;
    if (wanted.is_int() && wanted.is_scalar() && value.type.is_signed() &&
        value.to(int_type(static_cast<std::uint8_t>(wanted.bits())))) [[likely]]
      return Halide::Internal::IntImm::make(wanted, value.bits);
    return detail::halide::make_number(value, where.type);
  }

  /// A broadcast may become a constant, and a block re-associates.
  static constexpr bool builds_verbatim(node_type built) {
    return built != node_type::Broadcast && built != node_type::Block;
  }

  template <detail::halide::buildable_kind Kind>
  GRAFT_INLINE static std::optional<type> type_of_new(Kind /*kind*/, std::span<const view> operands,
                                                      type expected, type root) {
    if constexpr (requires { Kind::callee; }) {
      return detail::halide::type_of_call(Kind::callee, operands, expected, root.lanes());
    } else {
      return detail::halide::type_of_new<typename Kind::type>(operands, expected, root.lanes());
    }
  }

  template <detail::halide::buildable_kind Kind>
  static node build(Kind /*kind*/, std::span<node> operands, const site<view, type>& where) {
    namespace own = detail::halide;
    using Class = typename Kind::type;
    if constexpr (requires { Kind::callee; }) {
      return own::call_intrinsic(Kind::callee, {operands}, where.type);
    } else if constexpr (own::vector_maker<Class>) {
      const view ends[] = {operands.front().get(), operands.back().get()};
      const int wider = std::max(own::lanes_in(ends[0]), own::lanes_in(ends[1]));
      const type step =
          own::step_type_of(ends, where.type.lanes(), wider).value_or(type_of(ends[0]));
      return own::make_vector<Class>({operands}, step, where.type.lanes() / step.lanes());
    } else {
      return own::make_fitted<Class>({operands}, where.type);
    }
  }

  template <class Kind>
    requires detail::halide::vector_maker<typename Kind::type>
  static std::optional<node> build(Kind /*kind*/, std::span<node> operands,
                                   const site<view, type>& where,
                                   const graft::payload<field_tag<halide_ops::lanes>>& given) {
    const int copies = given[halide_ops::lanes];
    const view ends[] = {operands.front().get(), operands.back().get()};
    const std::optional<type> step =
        detail::halide::step_type_of(ends, where.type.lanes(), where.type.lanes());
    // A type has 16 bits for its lanes.
    if (!step || copies < 1 || copies > UINT16_MAX / step->lanes()) return std::nullopt;
    return detail::halide::make_vector<typename Kind::type>({operands}, *step, copies);
  }

  static bool accepts_operands(view old, std::span<const view> operands) {
    bool same = operands.size() == arity(old);
    for (std::size_t i = 0; same && i < operands.size(); ++i)
      same = type_of(operands[i]) == type_of(operand(old, i));
    // The ready intrinsics have the type of their first argument.
    const bool is_ready_call = old->node_type == node_type::Call &&
                               !detail::has_op<halide_ops::call.id>(halide_traits_with<>{}, old);
    return same || (!is_ready_call && detail::halide::with_class(old, [&](const auto& own) {
             return detail::halide::takes_other_types(own, operands);
           }));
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

  /// Gives a load or a store another alignment, or a reduction other lanes. Refuses anything else.
  template <class... Fields>
  static std::optional<node> rebuild(view old, std::span<node> operands,
                                     const graft::payload<Fields...>& given) {
    namespace hi = Halide::Internal;
    const detail::halide::operand_list in{operands};
    if (old->node_type == node_type::VectorReduce && given.has(halide_ops::lanes)) {
      const int lanes = given.value_or(halide_ops::lanes, 0);
      const Halide::Type whole = type_of(operands[0].get());
      const auto& reduction = static_cast<const hi::VectorReduce&>(*old);
      if (lanes < 1 || whole.lanes() % lanes != 0 ||
          !detail::halide::same_element(whole, reduction.type))
        return std::nullopt;
      return hi::VectorReduce::make(reduction.op, in.expr(0), lanes);
    }
    if (old->node_type != node_type::Load && old->node_type != node_type::Store)
      return std::nullopt;
    detail::stack<view, 4> views;
    for (const node& one : operands) views.push(one.get());
    if (given.has(halide_ops::lanes) || !accepts_operands(old, {views.data(), views.size()}))
      return std::nullopt;
    const hi::ModulusRemainder aligned(
        given.value_or(halide_ops::alignment_modulus, alignment_of(old).modulus),
        given.value_or(halide_ops::alignment_remainder, 0));
    if (old->node_type == node_type::Load) {
      const auto& load = static_cast<const hi::Load&>(*old);
      return hi::Load::make(load.type, load.name, in.expr(1), load.image, load.param, in.expr(0),
                            aligned);
    }
    const auto& store = static_cast<const hi::Store&>(*old);
    return hi::Store::make(store.name, in.expr(1), in.expr(2), store.param, in.expr(0), aligned);
  }

  static const std::string& variable_name(view n) {
    return static_cast<const Halide::Internal::Variable*>(n)->name;
  }
  static const std::string& bound_name(view n, std::size_t index) {
    return *names_of(n).all[index];
  }

  /// The nodes that name a buffer or a function, such as a load, refer to it.
  static std::size_t reference_count(view n) {
    return n->node_type < node_type::Load ? 0 : names_of(n).count;
  }
  static const std::string& referenced_name(view n, std::size_t index) {
    return bound_name(n, index);
  }

  /// Halide reads meaning from how a name ends, as in `.buffer`, `.stride.1` or `.__thread_id_x`.
  /// So the number goes before the first dot.
  static std::string fresh_name(std::string_view base, std::size_t attempt) {
    return std::string(base).insert(std::min(base.find('.'), base.size()),
                                    '_' + std::to_string(attempt));
  }

  static node rename_variable(view n, const std::string& renamed) {
    const auto& old = static_cast<const Halide::Internal::Variable&>(*n);
    return Halide::Internal::Variable::make(old.type, renamed, old.image, old.param,
                                            old.reduction_domain);
  }
  static node rename_binder(view n, std::span<const std::string> names, std::span<node> operands) {
    return detail::halide::with_class(
        n, [&](const auto& own) -> node { return detail::halide::remake(own, {operands}, names); });
  }
  static node rename_references(view n, std::span<const std::string> names,
                                std::span<node> operands) {
    return rename_binder(n, names, operands);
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
  GRAFT_NOINLINE static detail::halide::name_list names_of(view n) {
    return detail::halide::with_class(
        n, [](const auto& own) { return detail::halide::names_of(own); });
  }

  static Halide::Internal::ModulusRemainder alignment_of(view n) {
    namespace hi = Halide::Internal;
    if (n->node_type == node_type::Load) return static_cast<const hi::Load*>(n)->alignment;
    if (n->node_type == node_type::Store) return static_cast<const hi::Store*>(n)->alignment;
    return {};
  }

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
            GRAFT_UNREACHABLE();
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
