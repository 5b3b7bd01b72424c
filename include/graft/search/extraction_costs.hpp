// The costs by which a term is chosen from an e-graph.
//
//   const auto latency = [](View node, std::span<const int> operands) { return ...; };
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <span>
#include <type_traits>
#include <utility>

#include <graft/ir/traits.hpp>

namespace graft {
namespace detail::eqsat {

// Stands for the operands' costs while their type is not known.
struct any_costs {
  template <class Cost>
  operator std::span<const Cost>() const;
};

// A function that leaves that type to be deduced shows what it makes of integers.
template <class Function, class Ir>
using trial_costs =
    std::conditional_t<std::is_invocable_v<const Function&, view_t<Ir>, std::span<const int>>,
                       std::span<const int>, any_costs>;

template <class Function, class Ir>
using cost_t = std::remove_cvref_t<
    std::invoke_result_t<const Function&, view_t<Ir>, trial_costs<Function, Ir>>>;

}  // namespace detail::eqsat

/// Gives a term's cost from its root and the costs of its operands. The root is a node with the
/// right operator, payload and type, whose own operands mean nothing. For the best term to be
/// found, a term must cost no less than any operand, and no less when an operand costs more.
/// If the span is `auto` and the body would not compile for a span of `int`, state the return type.
template <class Function, class Ir>
concept cost_function_for = std::semiregular<detail::eqsat::cost_t<Function, Ir>> &&
                            std::totally_ordered<detail::eqsat::cost_t<Function, Ir>> &&
                            std::invocable<const Function&, view_t<Ir>,
                                           std::span<const detail::eqsat::cost_t<Function, Ir>>>;

/// The number of nodes. It stops growing at the largest `std::size_t`; extraction ranks larger
/// terms by their rounded sizes.
struct term_size {
  constexpr std::size_t operator()(const auto& /*node*/,
                                   std::span<const std::size_t> operands) const {
    std::size_t total = 1;
    for (const std::size_t operand : operands)
      total = operand > SIZE_MAX - total ? SIZE_MAX : total + operand;
    return total;
  }
};

/// Has a shared subterm count once: a term costs the sum, over its distinct nodes, of what `cost`
/// gives for operands that cost nothing. Costs are numbers that are not negative. The best such
/// term is NP-hard to find, so the search for it ends after `effort` steps.
template <std::move_constructible Function = term_size>
struct shared_once {
  Function cost{};
  std::size_t effort = 1'000'000;

  template <class View, class Costs>
  constexpr auto operator()(View&& node, Costs&& operands) const
      -> std::invoke_result_t<const Function&, View, Costs> {
    return cost(std::forward<View>(node), std::forward<Costs>(operands));
  }
};
template <class Function>
shared_once(Function, std::size_t = 0) -> shared_once<Function>;

template <class Node, class Cost>
struct extraction {
  Node node;
  Cost cost;
  /// In the e-graph. False only if the effort of `shared_once` ran out, or `term_size` overflowed.
  bool optimal;
};

}  // namespace graft
