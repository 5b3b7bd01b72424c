// Dispatch to hooks, and the default steps that every rewriter shares. `Self` is the rewriter.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include <graft/graph/detail/read.hpp>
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

  Node get(std::size_t index) const { return shared_[base_ + index]; }
  void set(std::size_t index, Node value) { shared_[base_ + index] = value; }
  // Valid until the next `co_await`.
  std::span<const Node> all() const { return {shared_.data() + base_, count_}; }

 private:
  stack<Node>& shared_;
  std::size_t base_;
  std::size_t count_;
};

// The image of an immutable node. `type` gives the image of its type.
template <class Self, class Node>
task<Node> rebuild(Self& self, stack<Node>& shared, Node old, task<Node> type) {
  const auto& ir = self.traits();
  const Node new_type = co_await std::move(type);
  const std::size_t count = ir.arity(old);
  const bool backwards = goes_backwards(ir, old);
  operand_buffer<Node> operands(shared, count);
  for (std::size_t step = 0; step < count; ++step) {
    const std::size_t index = backwards ? count - 1 - step : step;
    const Node image = co_await self.rewrite(ir.operand(old, index));
    operands.set(index, image);
  }
  co_return named_after(ir, self.target(), old,
                        ir.rebuild(self.target(), old, new_type, operands.all()));
}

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
