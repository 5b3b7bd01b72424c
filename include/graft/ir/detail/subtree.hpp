// Moving, copying and freeing the subtrees of an owned tree, at any depth.
#pragma once

#include <concepts>
#include <cstddef>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include <graft/ir/detail/build.hpp>

namespace graft::detail {

template <class Ir>
concept has_placeholder = requires(const Ir& ir) { ir.placeholder(); };

template <class Ir>
concept leaves_null = !has_placeholder<Ir> && requires(node_t<Ir> node) {
  node = nullptr;
  node == nullptr;
};

// Whether a node can still be read once some of its operands have been moved out.
template <class Ir>
concept comes_apart = has_placeholder<Ir> || leaves_null<Ir>;

template <class Ir>
concept has_clone_hook = requires(const Ir& ir, view_t<Ir> view) { ir.clone(view); };

template <class Ir>
concept clones = has_clone_hook<Ir> || buildable_ir<Ir>;

template <class Ir>
concept refreshes = requires(const Ir& ir, node_t<Ir>& node) { ir.refresh(node); };

// A view points to the *slot* that holds its node. The caller has given the whole tree away.
template <class Node>
GRAFT_INLINE constexpr Node& slot_of(const Node* view) {
  return *const_cast<Node*>(view);
}

// Moves a subtree out of its slot.
template <class Ir>
GRAFT_INLINE constexpr node_t<Ir> vacate(const Ir& ir, view_t<Ir> view) {
  if constexpr (has_placeholder<Ir>) {
    return std::exchange(slot_of(view), ir.placeholder());
  } else {
    return std::move(slot_of(view));
  }
}

template <class Ir>
GRAFT_INLINE constexpr bool is_null([[maybe_unused]] view_t<Ir> view) {
  if constexpr (leaves_null<Ir>) return *view == nullptr;
  return false;
}

// How deep a destructor may recurse. At a kilobyte a level, that suits the smallest stacks.
inline constexpr int levels_freed_at_once = 64;

// Moves to `deep` all that lies more than `levels` below a node with `count` operands.
template <class Ir>
constexpr void cut_off(const Ir& ir, view_t<Ir> top, std::size_t count, int levels,
                       std::vector<node_t<Ir>>& deep) {
  // Backwards, since a node may not count its null operands.
  while (count-- != 0) {
    const view_t<Ir> below = operand(ir, top, count);
    const std::size_t own_count = is_null<Ir>(below) ? 0 : arity(ir, below);
    if (own_count == 0) continue;
    if (levels == 0) {
      deep.push_back(vacate(ir, below));
    } else {
      cut_off(ir, below, own_count, levels - 1, deep);
    }
  }
}

template <class Ir>
GRAFT_NOINLINE constexpr void free_below(const Ir& ir, view_t<Ir> top, std::size_t count) {
  std::vector<node_t<Ir>> deep;
  cut_off(ir, top, count, levels_freed_at_once, deep);
  while (!deep.empty()) {
    const node_t<Ir> next = std::move(deep.back());
    deep.pop_back();
    cut_off(ir, borrow(ir, next), arity(ir, borrow(ir, next)), levels_freed_at_once, deep);
  }
}

// Leaves so little of a subtree that its destructor cannot overflow the stack.
template <class Ir>
GRAFT_INLINE constexpr void make_shallow([[maybe_unused]] const Ir& ir,
                                         [[maybe_unused]] view_t<Ir> top) {
  if constexpr (comes_apart<Ir>) {
    if (const std::size_t count = is_null<Ir>(top) ? 0 : arity(ir, top); count != 0)
      free_below(ir, top, count);
  }
}

// Owns a tree, and frees what is left of it without deep recursion.
template <class Ir>
struct held_tree {
  constexpr held_tree(const Ir& traits, node_t<Ir>&& tree) : ir(traits), root(std::move(tree)) {}
  held_tree(const held_tree&) = delete;
  held_tree& operator=(const held_tree&) = delete;
  constexpr ~held_tree() { make_shallow(ir, view()); }

  constexpr view_t<Ir> view() const { return borrow(ir, root); }
  constexpr node_t<Ir> take() { return vacate(ir, view()); }

  const Ir& ir;
  node_t<Ir> root;
};

// The same for a stack of trees.
template <class Ir>
class held_trees {
 public:
  constexpr explicit held_trees(const Ir& ir) : ir_(ir) {}
  held_trees(const held_trees&) = delete;
  held_trees& operator=(const held_trees&) = delete;
  constexpr ~held_trees() { truncate(0); }

  constexpr std::size_t size() const { return trees_.size(); }
  constexpr view_t<Ir> view(std::size_t index) const { return borrow(ir_, *trees_[index]); }
  constexpr node_t<Ir> take(std::size_t index) { return vacate(ir_, view(index)); }

  constexpr void push(node_t<Ir>&& tree) { trees_.extend().emplace(std::move(tree)); }
  constexpr void truncate(std::size_t count) {
    for (; size() > count; trees_.drop()) {
      make_shallow(ir_, view(size() - 1));
      trees_.top().reset();
    }
  }

 private:
  const Ir& ir_;
  stack<std::optional<node_t<Ir>>, 8> trees_;
};

template <class Ir>
constexpr node_t<Ir> clone_by_rebuilding(const Ir& ir, view_t<Ir> root) {
  struct visit {
    view_t<Ir> node;
    std::size_t next;
    std::size_t count;
  };
  stack<visit> path;
  held_trees<Ir> copies(ir);
  for (path.push({root, 0, arity(ir, root)}); !path.empty();) {
    visit& top = path.top();
    if (top.next != top.count) {
      const view_t<Ir> below = operand(ir, top.node, top.next++);
      path.push({below, 0, arity(ir, below)});
      continue;
    }
    const std::size_t first = copies.size() - top.count;
    node_t<Ir> copy = with_operands<node_t<Ir>>(
        top.count, [&](std::size_t index) { return copies.take(first + index); },
        [&](std::span<node_t<Ir>> operands) -> node_t<Ir> {
          return ir.rebuild(top.node, operands);
        });
    copies.truncate(first);
    copies.push(std::move(copy));
    path.drop();
  }
  return copies.take(0);
}

template <class Ir>
constexpr node_t<Ir> clone_view(const Ir& ir, view_t<Ir> root) {
  if constexpr (has_clone_hook<Ir>) {
    return ir.clone(root);
  } else if constexpr (clones<Ir>) {
    return clone_by_rebuilding(ir, root);
  } else {
    static_assert(clones<Ir>,
                  "graft: this copies part of an owned tree, and the traits lack `clone(view)` or "
                  "`rebuild(view, operands)`");
  }
}

}  // namespace graft::detail
