// The type that a new node of Halide's gets from its operands, or nothing if they do not fit it.
// Halide's own constructors would throw then.
//
// A *uniform* is a number, or a broadcast of a scalar. One that is as wide as the `whole` vector
// that is being rewritten may stand in a narrower part of it, and takes the lanes of that place.
// Any other must keep its lanes, as they may be all that says how a ramp nests.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <utility>

#include <graft/adapt/detail/halide_kinds.hpp>
#include <graft/adapt/halide_type.hpp>

namespace graft::detail::halide {

using operand_views = std::span<const hi::IRNode* const>;
using found_type = std::optional<halide_type>;

GRAFT_INLINE const Halide::Type& expression_type(const hi::IRNode* node) {
  return static_cast<const hi::BaseExprNode*>(node)->type;
}

// That of a statement is `Halide::Type()`, which has no lanes.
GRAFT_INLINE halide_type type_of_node(const hi::IRNode* node) {
  if (!is_expression(node)) [[unlikely]]
    return Halide::Type();
  return expression_type(node);
}
inline Halide::Type full_type(const hi::IRNode* node) { return type_of_node(node); }
inline int lanes_in(const hi::IRNode* node) { return type_of_node(node).lanes(); }
inline bool is_statement(const hi::IRNode* node) { return !is_expression(node); }
inline bool same_element(const Halide::Type& first, const Halide::Type& second) {
  return first.element_of() == second.element_of();
}
inline bool is_condition_for(const hi::IRNode* node, int lanes) {
  return full_type(node).is_bool() && (lanes_in(node) == 1 || lanes_in(node) == lanes);
}

// The scalar in each lane of a uniform; null for another node.
inline const hi::BaseExprNode* uniform_value(const hi::IRNode* node) {
  if (is_number(node)) return static_cast<const hi::BaseExprNode*>(node);
  if (node->node_type != hi::IRNodeType::Broadcast) return nullptr;
  return broadcast_value(node)->type.is_scalar() ? broadcast_value(node) : nullptr;
}

inline Halide::Expr spread(Halide::Expr one, int lanes) {
  return lanes == 1 ? std::move(one) : hi::Broadcast::make(std::move(one), lanes);
}

// An operand that is no uniform stays as it is.
GRAFT_NOINLINE inline void give_lanes(std::span<hi::IRHandle> operands, int lanes) {
  for (hi::IRHandle& operand : operands) {
    const hi::BaseExprNode* const value = uniform_value(operand.get());
    if (value != nullptr && lanes_in(operand.get()) != lanes) operand = spread(value, lanes);
  }
}

inline bool is_flexible(const hi::IRNode* node, int whole) {
  return lanes_in(node) == whole && uniform_value(node) != nullptr;
}

// 0 if they cannot agree.
inline int common_lanes(const hi::IRNode* first, const hi::IRNode* second, int whole) {
  if (is_statement(first) || is_statement(second)) return 0;
  if (lanes_in(first) == lanes_in(second) || is_flexible(second, whole)) return lanes_in(first);
  return is_flexible(first, whole) ? lanes_in(second) : 0;
}

inline found_type with_lanes(const Halide::Type& element, int lanes) {
  return lanes != 0 ? found_type(element.with_lanes(lanes)) : std::nullopt;
}

GRAFT_NOINLINE inline found_type common_type_of_others(const hi::IRNode* first,
                                                       const hi::IRNode* second, int whole) {
  if (!same_element(full_type(first), full_type(second))) return std::nullopt;
  return with_lanes(full_type(first), common_lanes(first, second, whole));
}

GRAFT_INLINE found_type common_type(const hi::IRNode* first, const hi::IRNode* second, int whole) {
  if (is_expression(first) && is_expression(second) &&
      halide_type(expression_type(first)) == halide_type(expression_type(second))) [[likely]]
    return expression_type(first);
  return common_type_of_others(first, second, whole);
}

// What a broadcast or a ramp repeats, where a vector of `lanes` is expected.
inline found_type step_type_of(operand_views in, int lanes, int whole) {
  const found_type step = common_type(in.front(), in.back(), whole);
  // The builder gives a number the type of the whole vector.
  if (step && step->lanes() == lanes && uniform_value(in.front()) != nullptr &&
      uniform_value(in.back()) != nullptr)
    return Halide::Type(*step).element_of();
  return step;
}

template <class Kind>
concept buildable_kind = makeable<typename Kind::type> || requires { Kind::callee; };

template <class T>
concept vector_maker = among<T, hi::Broadcast, hi::Ramp>;

template <class T>
concept comparing = among<T, hi::EQ, hi::NE, hi::LT, hi::LE, hi::GT, hi::GE>;

inline bool has_type(const hi::IRNode* node, const Halide::Type& type) {
  return full_type(node) == type;
}

// `expected` gives only what the operands cannot: a cast's elements, and a new vector's lanes.
template <makeable T>
GRAFT_INLINE found_type type_of_new(operand_views in, halide_type expected, int whole) {
  const auto only_if = [](bool fits, const found_type& type) { return fits ? type : std::nullopt; };
  const auto statement_if = [&](bool fits) { return only_if(fits, Halide::Type()); };
  if constexpr (comparing<T>) {
    const found_type compared = common_type(in[0], in[1], whole);
    return compared ? found_type(Halide::Bool(compared->lanes())) : std::nullopt;
  } else if constexpr (among<T, hi::And, hi::Or, hi::Not>) {
    return only_if(full_type(in[0]).is_bool(), common_type(in[0], in.back(), whole));
  } else if constexpr (binary<T>) {
    return common_type(in[0], in[1], whole);
  } else if constexpr (among<T, hi::Select>) {
    const found_type arms = common_type(in[1], in[2], whole);
    if (!arms || !full_type(in[0]).is_bool()) return std::nullopt;
    if (is_condition_for(in[0], arms->lanes()) || is_flexible(in[0], whole)) return arms;
    return only_if(is_flexible(in[1], whole) && is_flexible(in[2], whole),
                   with_lanes(*arms, lanes_in(in[0])));
  } else if constexpr (among<T, hi::Cast>) {
    return only_if(expected.lanes() != 0, with_lanes(expected, lanes_in(in[0])));
  } else if constexpr (vector_maker<T>) {
    const found_type step = step_type_of(in, expected.lanes(), whole);
    // A broadcast of one copy is its operand, and the builder leaves it out.
    const bool fills = step && expected.lanes() % step->lanes() == 0 &&
                       (among<T, hi::Broadcast> || expected.lanes() > step->lanes());
    return fills ? with_lanes(*step, expected.lanes()) : std::nullopt;
  } else if constexpr (among<T, hi::Evaluate>) {
    return statement_if(is_expression(in[0]));
  } else if constexpr (among<T, hi::AssertStmt>) {
    return statement_if(has_type(in[0], Halide::Bool()) && has_type(in[1], Halide::Int(32)));
  } else if constexpr (among<T, hi::Acquire>) {
    return statement_if(is_expression(in[0]) && is_expression(in[1]) && is_statement(in[2]));
  } else if constexpr (among<T, hi::IfThenElse>) {
    return statement_if((in.size() == 2 || in.size() == 3) && full_type(in[0]).is_bool() &&
                        is_statement(in[1]) && is_statement(in.back()));
  } else {
    return statement_if(is_statement(in[0]) && is_statement(in[1]));
  }
}

constexpr bool keeps_type(hi::Call::IntrinsicOp callee) {
  using call = hi::Call;
  return callee == call::bitwise_and || callee == call::bitwise_or || callee == call::bitwise_xor ||
         callee == call::bitwise_not || callee == call::shift_left || callee == call::shift_right ||
         callee == call::likely;
}

// Of the intrinsics that a user has named, nothing is known but the expected type.
GRAFT_NOINLINE inline found_type type_of_call(hi::Call::IntrinsicOp callee, operand_views in,
                                              halide_type expected, int whole) {
  if (expected.lanes() == 0 || !std::ranges::all_of(in, is_expression)) return std::nullopt;
  if (!keeps_type(callee)) return expected;
  if (callee != hi::Call::shift_left && callee != hi::Call::shift_right)
    return common_type(in.front(), in.back(), whole);
  // The amount may differ in sign.
  if (full_type(in[0]).bits() != full_type(in[1]).bits()) return std::nullopt;
  return with_lanes(full_type(in[0]), common_lanes(in[0], in[1], whole));
}

// Nothing if the type cannot hold the value.
GRAFT_NOINLINE inline std::optional<hi::IRHandle> make_number(scalar value,
                                                              const Halide::Type& type) {
  const std::optional<scalar_type> lane = describe(type);
  const std::optional<scalar> held = lane ? value.to(*lane) : std::nullopt;
  if (!held) return std::nullopt;
  if (held->type.is_signed())
    return spread(hi::IntImm::make(type.element_of(), held->bits), type.lanes());
  if (!held->type.is_float())
    return spread(hi::UIntImm::make(type.element_of(), static_cast<std::uint64_t>(held->bits)),
                  type.lanes());
  // A `scalar` has the range of at least 32 bits, and Halide narrows that.
  Halide::Expr number = hi::FloatImm::make(type.element_of(), held->as_double());
  if (std::isinf(number_in(number.get()).as_double()) && !std::isinf(held->as_double()))
    return std::nullopt;
  return spread(std::move(number), type.lanes());
}

// These take operands that fit, and the type that was found for them.

GRAFT_NOINLINE inline hi::IRHandle call_intrinsic(hi::Call::IntrinsicOp callee, operand_list in,
                                                  const Halide::Type& type) {
  if (keeps_type(callee)) give_lanes(in.all, type.lanes());
  return hi::Call::make(type, callee, in.exprs(0, in.all.size()), hi::Call::PureIntrinsic);
}

template <vector_maker T>
hi::IRHandle make_vector(operand_list in, halide_type step, int copies) {
  give_lanes(in.all, step.lanes());
  if (copies == 1) return in.expr(0);
  return make<T>(in, Halide::Type(step).with_lanes(step.lanes() * copies));
}

template <makeable T>
GRAFT_INLINE hi::IRHandle make_fitted(operand_list in, halide_type type) {
  if constexpr (binary<T>) {
    if (expression_type(in.all[0].get()).lanes() != expression_type(in.all[1].get()).lanes())
        [[unlikely]]
      give_lanes(in.all, type.lanes());
  }
  if constexpr (among<T, hi::Select>) {
    give_lanes(in.all.subspan(1), type.lanes());
    if (!is_condition_for(in.all[0].get(), type.lanes())) give_lanes(in.all.first(1), 1);
  }
  return make<T>(in, type);
}

// Whether `remake` gives a well-typed node of the old type, for operands of other types than it
// had.
template <class T>
bool takes_other_types([[maybe_unused]] const T& n, [[maybe_unused]] operand_views in) {
  if constexpr (comparing<T>) {
    return full_type(in[0]) == full_type(in[1]) && lanes_in(in[0]) == n.type.lanes();
  } else if constexpr (among<T, hi::Cast>) {
    return lanes_in(in[0]) == n.type.lanes();
  } else if constexpr (among<T, hi::Select>) {
    return is_condition_for(in[0], n.type.lanes()) && full_type(in[1]) == n.type &&
           full_type(in[2]) == n.type;
  } else if constexpr (vector_maker<T>) {
    return full_type(in[0]) == full_type(in.back()) && same_element(full_type(in[0]), n.type) &&
           lanes_in(in[0]) < n.type.lanes() && n.type.lanes() % lanes_in(in[0]) == 0;
  } else if constexpr (among<T, hi::VectorReduce>) {
    return same_element(full_type(in[0]), n.type) && lanes_in(in[0]) % n.type.lanes() == 0;
  } else if constexpr (among<T, hi::Store>) {
    const int lanes = lanes_in(in[1]);
    return lanes != 0 && full_type(in[0]) == Halide::Bool(lanes) &&
           full_type(in[2]) == n.index.type().with_lanes(lanes);
  } else if constexpr (among<T, hi::Call>) {
    const bool indexes = n.call_type == T::Halide || n.call_type == T::Image;
    return std::ranges::all_of(in, [&](const hi::IRNode* argument) {
      if (indexes) return full_type(argument) == Halide::Int(32);
      return lanes_in(argument) == 1 || lanes_in(argument) == n.type.lanes();
    });
  } else if constexpr (among<T, hi::Evaluate>) {
    return is_expression(in[0]);
  } else if constexpr (among<T, hi::IfThenElse>) {
    return full_type(in[0]).is_bool() && is_statement(in[1]) && is_statement(in.back());
  } else {
    return false;
  }
}

}  // namespace graft::detail::halide
