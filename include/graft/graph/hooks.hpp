// How a rewrite is overridden: an overload set that is called with a tag, the rewriter and a node.
//
//   graph::hooks{[](graph::on_immutable<ops::add>, auto& self, Node old) -> graph::task<Node> {
//     co_return simplified(co_await self.rewrite_default(old));
//   }};
//
// A hook returns a task, or a node if it has nothing to await.
#pragma once

#include <concepts>
#include <utility>

#include <graft/ir/op.hpp>

namespace graft::graph {

/// Every request for an image, before the memo is read.
struct on_entry {};

/// Nodes without a memoised image. The most specific tag that has an overload wins.
struct on_any {};
struct on_any_immutable : on_any {};
struct on_any_mutable : on_any {};
template <op_tag auto Op>
struct on_immutable : on_any_immutable {};
template <op_tag auto Op>
struct on_mutable : on_any_mutable {};

/// An overload set made of lambdas. A class with overloads of `operator()` serves as well.
template <std::move_constructible... Functions>
struct hooks : Functions... {
  using Functions::operator()...;
};
template <class... Functions>
hooks(Functions...) -> hooks<Functions...>;

/// Sets a mode until the end of the scope, however that is left.
template <std::movable T>
class [[nodiscard]] scoped_mode {
 public:
  scoped_mode(T& mode, T value) : mode_(mode), outer_(std::exchange(mode, std::move(value))) {}
  scoped_mode(const scoped_mode&) = delete;
  scoped_mode& operator=(const scoped_mode&) = delete;
  ~scoped_mode() { mode_ = std::move(outer_); }

 private:
  T& mode_;
  T outer_;
};

}  // namespace graft::graph
