// Rewrites a cyclic graph into another world, or within its own, to any depth.
//
//   graph::rewriter copy(new_world);             // or: (new_world, hooks, traits)
//   Node image = copy(old_function);
#pragma once

#include <cstddef>
#include <utility>

#include <graft/graph/detail/defaults.hpp>
#include <graft/graph/detail/memo.hpp>

GRAFT_BEGIN_COROUTINES
namespace graft::graph {

template <graph_ir Ir, class Hooks = hooks<>>
class rewriter {
 public:
  using node = node_t<Ir>;
  using world = world_t<Ir>;

  explicit rewriter(world& target, Hooks own = {}, Ir ir = {})
      : target_(target), hooks_(std::forward<Hooks>(own)), ir_(std::move(ir)) {}

  world& target() const { return target_; }
  const Ir& traits() const { return ir_; }

  /// The image, for callers that are not hooks. No node if a hook abandoned the run.
  node operator()(node old) { return rewrite(old).run().value_or(node{}); }

  /// The entry point: the `on_entry` hook if there is one, and else `rewrite_memoised`.
  task<node> rewrite(node old) {
    if (old == node{}) return old;
    if constexpr (detail::hooks_into<Hooks, on_entry, rewriter>) {
      return detail::call_entry_hook(hooks_, *this, old);
    } else {
      return rewrite_memoised(old);
    }
  }

  /// The memoised image; or else what the node's hook gives, which is then memoised.
  task<node> rewrite_memoised(node old) {
    if (const node known = lookup(old); known != node{}) return known;
    return run_hook(old, true);
  }

  /// What the node's hook gives, without reading or writing the node's entry in the memo.
  /// The default for a mutable node memoises its stub even so: that is where cycles end.
  task<node> rewrite_bypassing_memo(node old) { return run_hook(old, false); }

  /// What happens to a node that has no hook. Its type and operands go through `rewrite`.
  task<node> rewrite_default(node old) {
    if (ir_.is_mutable(old)) return copy_mutable(old);
    if (detail::is<ops::variable>(ir_, old)) return copy_variable(old);
    if (const node only = detail::selected_component(ir_, old); only != node{}) {
      return rewrite(only);
    }
    return detail::stepwise<node>(detail::rebuilding<rewriter>{this, old});
  }

  /// Makes an empty mutable node like `old`, of the given new type, and memoises it.
  node stub(node old, node type) {
    const node image = detail::make_stub(ir_, target_, old, type);
    memoise(old, image);
    return image;
  }

  /// Gives a stub the images of the operands of `old`. A type may come back in its immutable form.
  task<node> fill(node old, node stub) {
    for (std::size_t index = 0; index < ir_.arity(old); ++index) {
      const node image = co_await rewrite(ir_.operand(old, index));
      if (image != node{}) ir_.set_operand(target_, stub, index, image);
    }
    const bool handed_out = memo_.was_read(detail::key_of(ir_, old));
    const node image = detail::collapse(ir_, target_, stub, handed_out);
    if (image != stub) memoise(old, image);
    co_return image;
  }

  /// The newest image in the memo, or no node.
  node lookup(node old) { return memo_.read(detail::key_of(ir_, old)); }
  /// Writes to the newest map of the memo.
  void memoise(node old, node image) { memo_.write(detail::key_of(ir_, old), image); }
  /// Puts a new map on the memo, until the returned guard is destroyed.
  auto scope() { return typename memo::scope(memo_); }

  /// Whether a phase is copying the built-in definitions.
  bool bootstrapping() const { return bootstrapping_; }
  /// Turns that mode on, until the returned guard is destroyed.
  scoped_mode<bool> bootstrap() { return {bootstrapping_, true}; }

  /// Asks the pipeline for another round.
  void request_round() { round_requested_ = true; }
  bool round_requested() const { return round_requested_; }

 private:
  using memo = detail::scoped_memo<detail::key_t<Ir>, node>;

  friend struct detail::rebuilding<rewriter>;

  task<node> type_of(node old) { return rewrite(ir_.type_of(old)); }

  // `rewrite`, for a caller that is a task already and can write the memo itself.
  detail::operand_request<node> request(node old) {
    if constexpr (!detail::hooks_into<Hooks, on_entry, rewriter>) {
      if (old == node{}) return {old};
      if (const node known = lookup(old); known != node{}) return {known};
      return {detail::dispatch(hooks_, *this, old), true};
    } else {
      return {rewrite(old)};
    }
  }

  task<node> run_hook(node old, bool remember) {
    return detail::stepwise<node>([this, old, remember, started = false](node image) mutable {
      if (!std::exchange(started, true)) {
        return detail::wait_for(detail::dispatch(hooks_, *this, old));
      }
      if (remember) memoise(old, image);
      return detail::finish_with<node>(image);
    });
  }

  task<node> copy_mutable(node old) {
    const node before = lookup(old);
    const node type = co_await rewrite(ir_.type_of(old));
    // The type may have led back here.
    if (const node known = lookup(old); known != before) co_return known;
    co_return co_await fill(old, stub(old, type));
  }

  task<node> copy_variable(node old) {
    const node binder = co_await rewrite(ir_.binder_of(old));
    co_return detail::named_after(ir_, target_, old, ir_.variable_of(target_, binder));
  }

  world& target_;
  Hooks hooks_;
  Ir ir_;
  memo memo_;
  detail::stack<node> operands_;
  bool bootstrapping_ = false;
  bool round_requested_ = false;
};

template <class World>
rewriter(World&) -> rewriter<detail::default_traits<World>>;
template <class World, class Hooks>
rewriter(World&, Hooks) -> rewriter<detail::default_traits<World>, Hooks>;
template <class World, class Hooks, class Ir>
rewriter(World&, Hooks, Ir) -> rewriter<Ir, Hooks>;

}  // namespace graft::graph
GRAFT_END_COROUTINES
