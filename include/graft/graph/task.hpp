// Recursion without the native stack. A function that returns a `task` calls others with
// `co_await`, and one loop runs them all, so the depth is bound by memory alone.
//
//   task<int> length(const Link* link) {
//     if (link == nullptr) co_return 0;
//     co_return 1 + co_await length(link->next);
//   }
#pragma once

#include <concepts>
#include <coroutine>
#include <optional>
#include <utility>

#include <graft/graph/detail/coroutines.hpp>

namespace graft::graph {
namespace detail {

struct trampoline;

struct frame {
  std::coroutine_handle<> handle;
  frame* caller = nullptr;
  trampoline* runner = nullptr;
};

// Owns every frame that has started. Frames return here rather than resume each other: g++ makes
// symmetric transfer a tail call only when it optimises.
struct trampoline {
  trampoline() = default;
  trampoline(const trampoline&) = delete;
  trampoline& operator=(const trampoline&) = delete;
  // Innermost first, as native unwinding would.
  ~trampoline() {
    while (top != nullptr) pop();
  }

  void push(frame& callee) {
    callee.caller = top;
    callee.runner = this;
    top = &callee;
  }
  void pop() {
    const std::coroutine_handle<> finished = top->handle;
    top = top->caller;
    finished.destroy();
  }
  void run() {
    while (top != nullptr && !abandoned) {
      top->handle.resume();
      if (top->handle.done()) pop();
    }
  }

  frame* top = nullptr;
  bool abandoned = false;
};

}  // namespace detail

/// `co_await abandon{}` ends the whole run: every waiting task is destroyed, innermost first.
struct abandon {
  static bool await_ready() { return false; }
  template <std::derived_from<detail::frame> Promise>
  static void await_suspend(std::coroutine_handle<Promise> waiting) {
    waiting.promise().runner->abandoned = true;
  }
  static void await_resume() {}
};

/// A value, or work that starts when it is awaited or run. Use it once.
/// An exception leaves `run` directly: waiting tasks are destroyed, and cannot catch it.
template <std::semiregular T>
class [[nodiscard]] task {
 public:
  struct promise_type : detail::frame {
    // Not an aggregate, or the coroutine's arguments would be tried as its initialisers.
    promise_type() {}

    task get_return_object() {
      handle = std::coroutine_handle<promise_type>::from_promise(*this);
      return task(*this);
    }
    static std::suspend_always initial_suspend() noexcept { return {}; }
    static std::suspend_always final_suspend() noexcept { return {}; }
    void return_value(T value) { *result = std::move(value); }
    static void unhandled_exception() {
#if defined(__cpp_exceptions)
      throw;
#endif
    }

    T* result = nullptr;
  };

  /// A finished task, which allocates nothing.
  task(T value) : value_(std::move(value)) {}
  task(task&& other) noexcept
      : value_(std::move(other.value_)), pending_(std::exchange(other.pending_, nullptr)) {}
  task& operator=(task&&) = delete;
  ~task() {
    if (pending_ != nullptr) pending_->handle.destroy();
  }

  /// Runs the task from ordinary code. Nothing if it was abandoned.
  std::optional<T> run() && {
    detail::trampoline runner;
    if (pending_ != nullptr) start(runner);
    runner.run();
    if (runner.abandoned) return std::nullopt;
    return std::move(value_);
  }

  bool await_ready() const { return pending_ == nullptr; }
  template <std::derived_from<detail::frame> Promise>
  void await_suspend(std::coroutine_handle<Promise> waiting) {
    start(*waiting.promise().runner);
  }
  T await_resume() { return std::move(value_); }

 private:
  explicit task(promise_type& pending) : pending_(&pending) {}

  void start(detail::trampoline& runner) {
    pending_->result = &value_;
    runner.push(*pending_);
    pending_ = nullptr;
  }

  T value_{};
  promise_type* pending_ = nullptr;
};

}  // namespace graft::graph
