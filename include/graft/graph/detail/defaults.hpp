// Dispatch to hooks, and the default steps that every rewriter shares. `Self` is the rewriter.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include <graft/graph/detail/read.hpp>
#include <graft/graph/detail/stepwise.hpp>
#include <graft/graph/hooks.hpp>
#include <graft/graph/task.hpp>

GRAFT_BEGIN_COROUTINES
namespace graft::graph::detail {

template <class Hooks, class Tag, class Self>
concept hooks_into =
    requires(Hooks& own, Self& self, typename Self::node old) { own(Tag{}, self, old); };

template <class Tag, class Hooks, class Self>
task<typename Self::node> call_hook(Hooks& own, Self& self, typename Self::node old) {
  if constexpr (hooks_into<Hooks, Tag, Self>) {
    return own(Tag{}, self, old);
  } else {
    return self.rewrite_default(old);
  }
}

template <class Hooks, class Self>
task<typename Self::node> dispatch(Hooks& own, Self& self, typename Self::node old) {
  if constexpr (std::same_as<Hooks, hooks<>>) {
    return self.rewrite_default(old);
  } else {
    const bool is_mutable = self.traits().is_mutable(old);
    return graft::detail::with_kind(self.traits(), old, [&](auto kind) {
      // Through `tag`, so that the argument has one type however the constant was declared.
      using op = tag<decltype(kind)::op>;
      if (is_mutable) return call_hook<on_mutable<op{}>>(own, self, old);
      return call_hook<on_immutable<op{}>>(own, self, old);
    });
  }
}

// A task of its own, so that a hook which only returns `self.rewrite(operand)` does not recurse.
template <class Hooks, class Self>
task<typename Self::node> call_entry_hook(Hooks& own, Self& self, typename Self::node old) {
  co_return co_await task<typename Self::node>(own(on_entry{}, self, old));
}

// Room for the operands of one node, on a stack that all waiting tasks share.
template <class Node>
class operand_buffer {
 public:
  operand_buffer(stack<Node>& shared, std::size_t count)
      : shared_(shared), base_(shared.size()), count_(count) {
    for (std::size_t i = 0; i < count; ++i) shared.push(Node{});
  }
  operand_buffer(const operand_buffer&) = delete;
  operand_buffer& operator=(const operand_buffer&) = delete;
  ~operand_buffer() { shared_.truncate(base_); }

  void set(std::size_t index, Node value) { shared_[base_ + index] = value; }
  // Valid until the next `co_await`.
  std::span<const Node> all() const { return {shared_.data() + base_, count_}; }

 private:
  stack<Node>& shared_;
  std::size_t base_;
  std::size_t count_;
};

// The work that gives the image of an operand, and whether its taker is to memoise the result. That
// saves a frame which would wait only to do so.
template <class Node>
struct operand_request {
  task<Node> work;
  bool needs_memoising = false;
};

// The steps that give the image of an immutable node. The images of its type and operands wait on
// a stack that all such steps share.
template <class Self>
struct rebuilding {
  using node = typename Self::node;

  step<node> operator()(node previous) {
    const auto& ir = self->traits();
    stack<node>& images = self->operands_;
    if (asked++ == 0) {
      base = static_cast<std::uint32_t>(images.size());
      return wait_for(self->type_of(old));
    }
    const std::size_t known = asked - 2U;  // of the operands, with `previous`
    images.truncate(base + known);         // a run that a hook began may have been abandoned
    images.push(previous);
    const std::size_t count = ir.arity(old);
    const bool backwards = goes_backwards(ir, old);
    const auto operand = [&](std::size_t turn) {
      return ir.operand(old, backwards ? count - 1 - turn : turn);
    };
    if constexpr (requires { self->memoise(old, old); }) {
      if (needs_memoising) self->memoise(operand(known - 1), previous);
    }
    if (known < count) {
      operand_request<node> next = self->request(operand(known));
      needs_memoising = next.needs_memoising;
      return wait_for(std::move(next.work));
    }
    node* const operands = images.data() + base + 1;
    if (backwards) std::swap(operands[0], operands[1]);
    const node image =
        ir.rebuild(self->target(), old, images[base], std::span<const node>(operands, count));
    images.truncate(base);
    return finish_with<node>(named_after(ir, self->target(), old, image));
  }

  Self* self;
  node old;
  std::uint32_t base = 0;
  std::uint32_t asked : 31 = 0;
  bool needs_memoising : 1 = false;
};

template <class Ir>
node_t<Ir> make_stub(const Ir& ir, world_t<Ir>& world, node_t<Ir> old, node_t<Ir> type) {
  return named_after(ir, world, old, ir.make_stub(world, old, type, ir.arity(old)));
}

// Whether a mutable node leads to itself or to its variable. Breadth first: uses tend to be near.
template <class Ir>
bool refers_to_itself(const Ir& ir, node_t<Ir> binder) {
  node_map<Ir, bool> seen;
  std::vector<node_t<Ir>> queue;
  const auto add = [&](node_t<Ir> node) {
    if (seen.insert(key_of(ir, node), true)) queue.push_back(node);
  };
  for_each_edge(ir, binder, add);
  for (std::size_t next = 0; next < queue.size(); ++next) {
    const node_t<Ir> node = queue[next];
    if (node == binder) return true;
    if (!is<ops::variable>(ir, node)) {
      for_each_edge(ir, node, add);
    } else if (ir.binder_of(node) == binder) {
      return true;
    }
  }
  return false;
}

// A stub after filling, or its immutable form. If it was never `handed_out`, nothing refers to it.
template <class Ir>
node_t<Ir> collapse(const Ir& ir, world_t<Ir>& world, node_t<Ir> stub, bool handed_out) {
  if (!collapses(ir, stub) || !is_filled(ir, stub)) return stub;
  if (handed_out && refers_to_itself(ir, stub)) return stub;
  std::vector<node_t<Ir>> operands;
  operands.reserve(ir.arity(stub));
  for (std::size_t i = 0; i < ir.arity(stub); ++i) operands.push_back(ir.operand(stub, i));
  return named_after(
      ir, world, stub,
      ir.rebuild(world, stub, ir.type_of(stub), std::span<const node_t<Ir>>(operands)));
}

}  // namespace graft::graph::detail
GRAFT_END_COROUTINES
