// The code of one matching step. It depends only on the step, so all rules share it.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <optional>

#include <graft/ir/equal.hpp>
#include <graft/match/attempt.hpp>
#include <graft/match/detail/steps.hpp>

namespace graft::detail {

template <class Ir>
concept looks_through = requires(const Ir& ir, view_t<Ir> view) {
  { ir.look_through(view) } -> std::same_as<std::optional<view_t<Ir>>>;
};

template <class Ir>
concept orders_operands = requires(const Ir& ir, view_t<Ir> view) { ir.goes_before(view, view); };

template <class Ir>
struct operand_register {
  view_t<Ir> node;
  static constexpr bool open = true;
};
template <looks_through Ir>
struct operand_register<Ir> {
  view_t<Ir> node;
  bool open;  // the IR lets patterns see its definition
};

// Only ever indexed by constants, so the optimiser turns it into plain variables.
template <class Ir>
struct registers {
  operand_register<Ir> at[max_positions];
};

template <class Ir>
GRAFT_INLINE constexpr operand_register<Ir> follow(const Ir& ir, view_t<Ir> operand) {
  if constexpr (looks_through<Ir>) {
    std::optional<view_t<Ir>> definition = ir.look_through(operand);
    return {definition.value_or(operand), definition.has_value()};
  } else {
    return {operand};
  }
}

// Operand `Index` as patterns see it. `read(index)` gives it as the node holds it.
template <class Kind, int Index, class Ir, class Read>
GRAFT_INLINE constexpr operand_register<Ir> seen_operand(const Ir& ir, const Read& read) {
  constexpr const symbol& op = *Kind::op.symbol;
  if constexpr (orders_operands<Ir> && op.commutes() && op.arity > 0 &&
                (Index == op.first_swapped() || Index == op.second_swapped())) {
    operand_register<Ir> first = follow(ir, read(op.first_swapped()));
    operand_register<Ir> second = follow(ir, read(op.second_swapped()));
    // Exchanging operands that have effects would reorder those.
    const bool exchange = ir.goes_before(second.node, first.node) && !has_effects(ir, first.node) &&
                          !has_effects(ir, second.node);
    if (exchange == (Index == op.first_swapped())) first = second;
    return first;
  } else {
    return follow(ir, read(Index));
  }
}

template <class Kind, int Index, class At>
GRAFT_INLINE constexpr operand_register<typename At::traits> root_operand(const At& at, bool real) {
  if constexpr (!looks_through<typename At::traits> && !orders_operands<typename At::traits>) {
    return {real ? operand(at.ir, Kind{}, at.self, Index) : at.operands[Index]};
  } else {
    return seen_operand<Kind, Index>(at.ir, [&](std::size_t index) GRAFT_INLINE_LAMBDA {
      return real ? operand(at.ir, Kind{}, at.self, index) : at.operands[index];
    });
  }
}

// An operand of a node that has the operator `Op`.
template <std::uint64_t Op, int Index, class Ir>
GRAFT_INLINE constexpr operand_register<Ir> operand_of(const Ir& ir, view_t<Ir> parent) {
  using table = table_of<Ir>;
  constexpr std::size_t entry = table::find(Op);
  using kind = typename table::template at<entry>;
  // An operator with several entries leaves the kind open.
  constexpr bool one_kind = table::next_entry[entry] == table::size;
  if constexpr (one_kind && !looks_through<Ir> && !orders_operands<Ir>) {
    return {operand(ir, kind{}, parent, Index)};
  } else {
    return seen_operand<kind, Index>(ir, [&](std::size_t index) GRAFT_INLINE_LAMBDA {
      return one_kind ? operand(ir, kind{}, parent, index) : operand(ir, parent, index);
    });
  }
}

template <class Ir>
constexpr bool equal_by_value(const Ir& ir, view_t<Ir> first, view_t<Ir> second) {
  if constexpr (constant_ir<Ir>) {
    if (is_constant(ir, first) && is_constant(ir, second)) {
      const value_t<Ir> left = ir.value_of(first);
      const value_t<Ir> right = ir.value_of(second);
      if constexpr (std::same_as<value_t<Ir>, scalar>) {
        // As numbers the two zeros compare equal, but they are different values.
        if (left.type.is_float()) return right.type.is_float() && left.bits == right.bits;
      }
      return arithmetic_t<Ir>::compare(ops::eq, left, right).value_or(false);
    }
  }
  return equal_views(ir, first, second);
}

template <int Position, class At, class Ir>
GRAFT_INLINE constexpr view_t<Ir> node_at(const At& at, const registers<Ir>& regs) {
  if constexpr (Position == 0) {
    return at.self;
  } else {
    return regs.at[Position].node;
  }
}

template <std::uint32_t Word, std::uint64_t Data, class At, class Ir>
GRAFT_INLINE constexpr bool run_step([[maybe_unused]] At& at,
                                     [[maybe_unused]] registers<Ir>& regs) {
  constexpr step_code code = code_of(Word);
  [[maybe_unused]] constexpr int here = position_of(Word);
  [[maybe_unused]] constexpr int first = first_of(Word);
  [[maybe_unused]] constexpr int second = second_of(Word);
  if constexpr (code == step_code::load) {
    regs.at[here] = operand_of<Data, second>(at.ir, node_at<first>(at, regs));
  } else if constexpr (code == step_code::is || code == step_code::is_masked) {
    constexpr bool masked = code == step_code::is_masked;
    return (masked || regs.at[here].open) && has_op<Data, masked>(at.ir, regs.at[here].node);
  } else if constexpr (code == step_code::arity) {
    const std::size_t count = arity(at.ir, node_at<here>(at, regs));
    return count == first || (second != 0 && count > first);
  } else if constexpr (code == step_code::literal) {
    constexpr scalar literal = literal_of(first, static_cast<std::int64_t>(Data));
    return arithmetic_t<Ir>::is(at.ir.value_of(node_at<here>(at, regs)), literal);
  } else if constexpr (code == step_code::equal) {
    const view_t<Ir> left = node_at<first>(at, regs);
    const view_t<Ir> right = node_at<here>(at, regs);
    if constexpr (second != 0) {
      return equal_by_value(at.ir, left, right) && !has_effects(at.ir, left);
    } else {
      return equal_views(at.ir, left, right) && !has_effects(at.ir, left);
    }
  } else if constexpr (code == step_code::pure) {
    return !has_effects(at.ir, node_at<here>(at, regs));
  } else if constexpr (code == step_code::bind) {
    at.captures[first] = node_at<here>(at, regs);
  } else if constexpr (code == step_code::rest) {
    at.rest_from[first] = second;
  }
  return true;
}

}  // namespace graft::detail
