// Lets: inline them, simplify them, or introduce them for common subexpressions.
//
//   Expr graph = graft::inline_lets(expr);
//   Expr compact = graft::introduce_lets(graph);
//
// None of these captures a name, or drops, repeats or reorders an effect.
#pragma once

#include <concepts>
#include <utility>

#include <graft/bind/detail/let_introduction.hpp>
#include <graft/bind/detail/let_removal.hpp>
#include <graft/bind/detail/quick_inlining.hpp>

namespace graft {

/// Making lets: `make_let(name, value, body)`, and `make_variable(name, value)` for its uses.
template <class Ir>
concept let_making_ir = renaming_ir<Ir> && requires(const Ir& ir, const name_t<Ir>& name,
                                                    view_t<Ir> view, node_t<Ir> node) {
  { ir.make_let(name, std::move(node), std::move(node)) } -> std::convertible_to<node_t<Ir>>;
  { ir.make_variable(name, view) } -> std::convertible_to<node_t<Ir>>;
};

/// Puts each let's value in place of its uses, which share it. A recursive let stays, and so does
/// one whose value has effects or reads state.
template <class Node, renaming_ir Ir = ir_traits<Node>>
constexpr Node inline_lets(const Node& root, const Ir& ir = {}) {
  using namespace detail::lexical;
  {
    using outcome = typename quick_inlining<Ir>::outcome;
    quick_inlining<Ir> quick(ir);
    const outcome found = quick.run(detail::borrow(ir, root));
    if (found == outcome::same) return root;
    if (found == outcome::changed) return detail::to_sort<Node>(ir, quick.take_result());
  }
  const auto decide = [](let_plan<Ir>& plan) { return plan.remove_movable(); };
  return or_input(ir, root, remove_lets(ir, detail::borrow(ir, root), decide));
}

/// Drops the lets that are not used, and inlines those that are used once or whose value is a leaf.
/// Uses are counted as they are in the result, so one call removes a whole chain of unused lets.
template <class Node, renaming_ir Ir = ir_traits<Node>>
constexpr Node simplify_lets(const Node& root, const Ir& ir = {}) {
  using namespace detail::lexical;
  const auto decide = [](let_plan<Ir>& plan) { return plan.remove_needless(); };
  return or_input(ir, root, remove_lets(ir, detail::borrow(ir, root), decide));
}

/// Binds each term that occurs more than once with one meaning, and is not a leaf, to a fresh name.
/// Its let goes around the smallest term that holds all its uses.
template <class Node, let_making_ir Ir = ir_traits<Node>>
constexpr Node introduce_lets(const Node& root, const Ir& ir = {}) {
  using namespace detail::lexical;
  return or_input(ir, root, add_lets(ir, detail::borrow(ir, root)));
}

}  // namespace graft
