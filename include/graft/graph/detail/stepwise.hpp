// Tasks written as a function object that is called once for each step. A waiting task keeps its
// frame on the heap, and a chain of a million nodes has several for each. Such an object takes
// about 50 bytes where g++ gives a coroutine several hundred, so the steps that follow operands are
// these.
#pragma once

#include <new>
#include <utility>

#include <graft/graph/task.hpp>

namespace graft::graph::detail {

template <class T>
struct step {
  task<T> work;
  bool is_last;
};

// The next step is given the result of `work`.
template <class T>
step<T> wait_for(task<T> work) {
  return {std::move(work), false};
}

// The result of `work` is that of the whole task, whose frame is freed before `work` starts.
template <class T>
step<T> finish_with(task<T> work) {
  return {std::move(work), true};
}

// In the memory of the trampoline that runs it.
template <class T, class Steps>
class stepwise_frame final : public frame_giving<T> {
 public:
  explicit stepwise_frame(Steps&& steps) : steps_(std::move(steps)) {}

  void resume(trampoline& runner) override {
    // Until the last step, the place for the result holds that of the step before.
    T& value = *this->result;
    for (bool finished = false; !finished;) {
      step<T> next = steps_(std::move(value));
      finished = next.is_last;
      if (finished) runner.pop();
      if (!next.work.await_ready()) return next.work.start(runner, value);
      value = next.work.await_resume();
    }
  }
  void destroy() override { this->~stepwise_frame(); }

 private:
  Steps steps_;
};

// On the heap, since a task need never start, nor in the order in which it was made.
template <class T, class Steps>
class unstarted_frame final : public frame_giving<T> {
 public:
  static task<T> make(Steps steps) { return task<T>(*new unstarted_frame(std::move(steps))); }

  void resume(trampoline& runner) override {
    using started = stepwise_frame<T, Steps>;
    void* const place = runner.memory.push(sizeof(started), alignof(started));
    auto* const moved = new (place) started(std::move(steps_));
    moved->result = this->result;
    runner.pop();
    runner.push(*moved);
  }
  void destroy() override { delete this; }

 private:
  explicit unstarted_frame(Steps steps) : steps_(std::move(steps)) {}

  Steps steps_;
};

// `steps(previous)` gives a `step<T>`. It is first called when the task starts, with no result.
template <class T, class Steps>
task<T> stepwise(Steps steps) {
  return unstarted_frame<T, Steps>::make(std::move(steps));
}

}  // namespace graft::graph::detail
