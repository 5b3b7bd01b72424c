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

#include <graft/graph/detail/frame_stack.hpp>
#include <graft/ir/detail/config.hpp>

namespace graft::graph {
namespace detail {

struct trampoline;

// A computation that can wait for another: a coroutine, or one of detail/stepwise.hpp.
struct frame {
  // Goes on until it has pushed a frame to wait for, or has finished and popped itself.
  virtual void resume(trampoline& runner) = 0;
  virtual void destroy() = 0;

  frame* caller = nullptr;

 protected:
  ~frame() = default;
};

template <class T>
struct frame_giving : frame {
  T* result = nullptr;

 protected:
  ~frame_giving() = default;
};

template <class T, class Steps>
class stepwise_frame;
template <class T, class Steps>
class unstarted_frame;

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

  void push(frame& callee) { callee.caller = std::exchange(top, &callee); }
  void pop() {
    frame* const finished = std::exchange(top, top->caller);
    const void* const place = finished;
    finished->destroy();
    memory.pop_if_here(place);
  }
  void run() {
    while (top != nullptr && !abandoned) top->resume(*this);
  }

  frame_stack memory;  // for frames that can move there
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
  struct promise_type final : detail::frame_giving<T> {
    void resume(detail::trampoline& running) override {
      runner = &running;
      handle().resume();
      if (handle().done()) running.pop();
    }
    void destroy() override { handle().destroy(); }
    auto handle() { return std::coroutine_handle<promise_type>::from_promise(*this); }

    task get_return_object() { return task(*this); }
    static std::suspend_always initial_suspend() noexcept { return {}; }
    static std::suspend_always final_suspend() noexcept { return {}; }
    void return_value(T value) { *this->result = std::move(value); }
    static void unhandled_exception() {
#if defined(__cpp_exceptions)
      throw;
#endif
    }

    detail::trampoline* runner = nullptr;
  };

  /// A finished task, which allocates nothing.
  task(T value) : value_(std::move(value)) {}
  task(task&& other) noexcept
      : value_(std::move(other.value_)), pending_(std::exchange(other.pending_, nullptr)) {}
  task& operator=(task&&) = delete;
  ~task() {
    if (pending_ != nullptr) pending_->destroy();
  }

  /// Runs the task from ordinary code. Nothing if it was abandoned.
  std::optional<T> run() && {
    detail::trampoline runner;
    if (pending_ != nullptr) start(runner, value_);
    runner.run();
    if (runner.abandoned) return std::nullopt;
    return std::move(value_);
  }

  bool await_ready() const { return pending_ == nullptr; }
  template <std::derived_from<detail::frame> Promise>
  void await_suspend(std::coroutine_handle<Promise> waiting) {
    start(*waiting.promise().runner, value_);
  }
  T await_resume() { return std::move(value_); }

 private:
  template <class, class>
  friend class detail::stepwise_frame;
  template <class, class>
  friend class detail::unstarted_frame;

  explicit task(detail::frame_giving<T>& pending) : pending_(&pending) {}

  void start(detail::trampoline& runner, T& result) {
    pending_->result = &result;
    runner.push(*std::exchange(pending_, nullptr));
  }

  T value_{};
  detail::frame_giving<T>* pending_ = nullptr;
};

}  // namespace graft::graph
