// Generic traversals. None recurses, and on an IR with identity each sees a shared node once.
#pragma once

#include <concepts>
#include <cstddef>
#include <span>
#include <type_traits>
#include <utility>
#include <vector>

#include <graft/ir/detail/node_map.hpp>
#include <graft/ir/detail/stack.hpp>
#include <graft/ir/detail/subtree.hpp>

namespace graft {

/// What a `walk` callback may return.
enum class walk_step { descend, skip_operands, stop };

namespace detail {

template <class Ir, class Function>
constexpr bool walk_view(const Ir& ir, view_t<Ir> root, Function& function) {
  stack<view_t<Ir>> pending;
  node_set<Ir> seen;
  pending.push(root);
  while (!pending.empty()) {
    const view_t<Ir> view = pending.pop();
    if (may_be_shared(ir, view) && !seen.insert(ir, view)) continue;
    if constexpr (std::is_void_v<decltype(function(view))>) {
      function(view);
    } else {
      const walk_step step = function(view);
      if (step == walk_step::stop) return false;
      if (step == walk_step::skip_operands) continue;
    }
    for (std::size_t i = arity(ir, view); i-- > 0;) pending.push(operand(ir, view, i));
  }
  return true;
}

template <class Result, class Ir, class Function>
constexpr Result fold_view(const Ir& ir, view_t<Ir> root, Function& function) {
  struct frame {
    view_t<Ir> view;
    std::size_t next;
    std::size_t arity;
  };
  stack<frame> frames;
  stack<Result, 16> results;
  node_map<Ir, Result> known;
  frames.push({root, 0, arity(ir, root)});
  while (!frames.empty()) {
    frame& top = frames.top();
    if (top.next < top.arity) {
      const view_t<Ir> child = operand(ir, top.view, top.next++);
      if (const Result* result = known.find(ir, child)) {
        results.push(*result);
      } else {
        frames.push({child, 0, arity(ir, child)});
      }
      continue;
    }
    const std::size_t base = results.size() - top.arity;
    Result result = function(top.view, std::span<Result>(results.data() + base, top.arity));
    if (may_be_shared(ir, top.view)) known.insert(ir, top.view, result);
    while (results.size() > base) results.pop();
    results.push(std::move(result));
    frames.drop();
  }
  return results.pop();
}

}  // namespace detail

/// Calls `function(view)` on every node, parents first and left to right. It may return a
/// `walk_step`. False if it stopped the walk.
template <class Node, class Function, readable_ir Ir = ir_traits<Node>>
  requires std::invocable<Function&, view_t<Ir>>
constexpr bool walk(const Node& root, Function function, const Ir& ir = {}) {
  return detail::walk_view(ir, detail::borrow(ir, root), function);
}

/// Computes a value bottom-up: `function(view, results of its operands)`.
template <std::copyable Result, class Node, class Function, readable_ir Ir = ir_traits<Node>>
  requires std::is_invocable_r_v<Result, Function&, view_t<Ir>, std::span<Result>>
constexpr Result fold_up(const Node& root, Function function, const Ir& ir = {}) {
  return detail::fold_view<Result>(ir, detail::borrow(ir, root), function);
}

/// The node with `function(operand)` in place of each operand; the same handle if none changes.
/// `function` may return an empty optional to keep an operand.
template <class Node, class Function, buildable_ir Ir = ir_traits<Node>>
  requires std::invocable<Function&, const node_t<Ir>&>
constexpr Node map_operands(const Node& node, Function function, const Ir& ir = {}) {
  const view_t<Ir> view = detail::borrow(ir, node);
  bool changed = false;
  const auto image = [&](std::size_t index) -> node_t<Ir> {
    node_t<Ir> old = detail::own(ir, detail::operand(ir, view, index));
    std::optional<node_t<Ir>> mapped = function(std::as_const(old));
    if (!mapped) return old;
    changed |= !detail::same_node(ir, detail::borrow(ir, old), detail::borrow(ir, *mapped));
    return *std::move(mapped);
  };
  return detail::with_operands<node_t<Ir>>(
      detail::arity(ir, view), image, [&](std::span<node_t<Ir>> operands) -> Node {
        return changed ? detail::to_sort<Node>(ir, ir.rebuild(view, operands)) : node;
      });
}

}  // namespace graft
