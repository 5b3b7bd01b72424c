// The explicit stack behind every traversal: no allocation while it is shallow.
#pragma once

#include <cstddef>
#include <span>
#include <type_traits>
#include <utility>

#include <graft/ir/detail/config.hpp>
#include <graft/ir/detail/construct.hpp>

namespace graft::detail {

// A stack's own buffer, for elements that have no default constructor.
template <class T, std::size_t Size>
struct bare_buffer {
  constexpr bare_buffer() {}
  constexpr ~bare_buffer() {}
  constexpr operator T*() { return at; }

  union {
    T at[Size];
  };
  std::size_t made = 0;  // the elements that exist, here or on the heap; popped ones count
};

// For plain values: popping runs no destructor.
template <class T, std::size_t Inline = 32>
class stack {
  static constexpr bool is_bare = !std::is_default_constructible_v<T>;

 public:
  // Written out so that value-initialising a stack leaves its buffer alone.
  constexpr stack() : begin_(inline_), end_(begin_), limit_(begin_ + Inline) {
    // A constant expression cannot make one element of an array in a union.
    if constexpr (is_bare) limit_ = std::is_constant_evaluated() ? begin_ : limit_;
  }
  stack(const stack&) = delete;
  stack& operator=(const stack&) = delete;
  constexpr ~stack() {
    if constexpr (is_bare) {
      release(begin_, inline_.made, static_cast<std::size_t>(limit_ - begin_));
    } else if (begin_ != inline_) {
      delete[] begin_;
    }
  }

  constexpr bool empty() const { return end_ == begin_; }
  constexpr std::size_t size() const { return static_cast<std::size_t>(end_ - begin_); }
  constexpr T* data() { return begin_; }
  constexpr const T* data() const { return begin_; }
  constexpr T& operator[](std::size_t index) { return begin_[index]; }
  constexpr const T& operator[](std::size_t index) const { return begin_[index]; }
  constexpr T& top() { return end_[-1]; }
  constexpr const T& top() const { return end_[-1]; }
  constexpr std::span<T> last(std::size_t count) { return {end_ - count, count}; }
  constexpr std::span<const T> last(std::size_t count) const { return {end_ - count, count}; }

  // Adds an element that the caller fills in.
  GRAFT_INLINE constexpr T& extend() {
    static_assert(!is_bare);
    if (end_ == limit_) [[unlikely]]
      grow(2 * size());
    return *end_++;
  }
  GRAFT_INLINE constexpr void push(T value) {
    if constexpr (is_bare) {
      if (end_ == limit_) grow(2 * size() + Inline);
      if (size() < inline_.made) {
        *end_ = std::move(value);
      } else {
        std::construct_at(end_, std::move(value));
        ++inline_.made;
      }
      ++end_;
    } else {
      extend() = std::move(value);
    }
  }
  GRAFT_INLINE constexpr T pop() { return std::move(*--end_); }
  GRAFT_INLINE constexpr void drop(std::size_t count = 1) { end_ -= count; }
  GRAFT_INLINE constexpr void truncate(std::size_t count) { end_ = begin_ + count; }
  constexpr void reserve(std::size_t count) {
    if (count > static_cast<std::size_t>(limit_ - begin_)) grow(count);
  }

 private:
  GRAFT_NOINLINE constexpr void grow(std::size_t capacity) {
    const std::size_t count = size();
    T* larger = nullptr;
    if constexpr (is_bare) {
      // It frees the new elements if a move throws, and otherwise the old ones.
      struct leftovers {
        constexpr ~leftovers() { owner->release(first, made, room); }
        stack* owner;
        T* first;
        std::size_t made;
        std::size_t room;
      } left{this, std::allocator<T>().allocate(capacity), 0, capacity};
      for (; left.made < count; ++left.made)
        std::construct_at(left.first + left.made, std::move(begin_[left.made]));
      larger = std::exchange(left.first, begin_);
      left.made = std::exchange(inline_.made, count);
      left.room = static_cast<std::size_t>(limit_ - begin_);
    } else {
      larger = new T[capacity];
      for (std::size_t i = 0; i < count; ++i) larger[i] = std::move(begin_[i]);
      if (begin_ != inline_) delete[] begin_;
    }
    begin_ = larger;
    end_ = larger + count;
    limit_ = larger + capacity;
  }

  constexpr void release(T* first, std::size_t made, std::size_t room) {
    while (made != 0) std::destroy_at(first + --made);
    if (std::is_constant_evaluated() ? room != 0 : first != inline_.at)
      std::allocator<T>().deallocate(first, room);
  }

  std::conditional_t<is_bare, bare_buffer<T, Inline>, T[Inline]> inline_;
  T* begin_;
  T* end_;
  T* limit_;
};

// Unlike `stack::pop`, this leaves no copy behind of a handle that cannot be moved, unless there
// is no empty one to put in its place.
template <class T, std::size_t Inline>
GRAFT_INLINE constexpr T take_top(stack<T, Inline>& from) {
  if constexpr (std::is_trivially_copyable_v<T> || !std::is_default_constructible_v<T>) {
    return from.pop();
  } else {
    T taken = std::exchange(from.top(), T{});
    from.drop();
    return taken;
  }
}

}  // namespace graft::detail
