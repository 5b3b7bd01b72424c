// The explicit stack behind every traversal: no allocation while it is shallow.
#pragma once

#include <cstddef>
#include <type_traits>
#include <utility>

#include <graft/ir/detail/config.hpp>

namespace graft::detail {

// For plain values: popping runs no destructor.
template <class T, std::size_t Inline = 32>
class stack {
 public:
  // Written out so that value-initialising a stack leaves its buffer alone.
  constexpr stack() : begin_(inline_), end_(inline_), limit_(inline_ + Inline) {}
  stack(const stack&) = delete;
  stack& operator=(const stack&) = delete;
  constexpr ~stack() {
    if (begin_ != inline_) delete[] begin_;
  }

  constexpr bool empty() const { return end_ == begin_; }
  constexpr std::size_t size() const { return static_cast<std::size_t>(end_ - begin_); }
  constexpr T* data() { return begin_; }
  constexpr const T* data() const { return begin_; }
  constexpr T& operator[](std::size_t index) { return begin_[index]; }
  constexpr const T& operator[](std::size_t index) const { return begin_[index]; }
  constexpr T& top() { return end_[-1]; }
  constexpr const T& top() const { return end_[-1]; }

  // Adds an element that the caller fills in.
  GRAFT_INLINE constexpr T& extend() {
    if (end_ == limit_) [[unlikely]]
      grow(2 * size());
    return *end_++;
  }
  GRAFT_INLINE constexpr void push(T value) { extend() = std::move(value); }
  GRAFT_INLINE constexpr T pop() { return std::move(*--end_); }
  GRAFT_INLINE constexpr void drop() { --end_; }
  GRAFT_INLINE constexpr void truncate(std::size_t count) { end_ = begin_ + count; }
  constexpr void reserve(std::size_t count) {
    if (count > static_cast<std::size_t>(limit_ - begin_)) grow(count);
  }

 private:
  GRAFT_NOINLINE constexpr void grow(std::size_t capacity) {
    const std::size_t count = size();
    T* larger = new T[capacity];
    for (std::size_t i = 0; i < count; ++i) larger[i] = std::move(begin_[i]);
    if (begin_ != inline_) delete[] begin_;
    begin_ = larger;
    end_ = larger + count;
    limit_ = larger + capacity;
  }

  T inline_[Inline];
  T* begin_;
  T* end_;
  T* limit_;
};

// Unlike `stack::pop`, this leaves no copy behind of a handle that cannot be moved.
template <class T, std::size_t Inline>
GRAFT_INLINE constexpr T take_top(stack<T, Inline>& from) {
  if constexpr (std::is_trivially_copyable_v<T>) {
    return from.pop();
  } else {
    T taken = std::exchange(from.top(), T{});
    from.drop();
    return taken;
  }
}

}  // namespace graft::detail
