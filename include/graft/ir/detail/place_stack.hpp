// A stack whose elements never move, so that a pointer to one can stand for it.
#pragma once

#include <cstddef>
#include <utility>

#include <graft/ir/detail/construct.hpp>
#include <graft/ir/detail/stack.hpp>

namespace graft::detail {

// It must be empty when it is destroyed.
template <class T>
class place_stack {
 public:
  constexpr place_stack() : begin_(first_), top_(first_), limit_(first_ + size_of(0)) {}
  place_stack(const place_stack&) = delete;
  place_stack& operator=(const place_stack&) = delete;
  constexpr ~place_stack() {
    while (!later_.empty()) delete[] later_.pop();
  }

  GRAFT_INLINE constexpr std::size_t size() const { return size_; }

  // Only this can throw, so a caller that has made room can then make what it pushes.
  GRAFT_INLINE constexpr void make_room() {
    if (top_ == limit_) [[unlikely]]
      enter_next();
  }
  GRAFT_INLINE constexpr T* push(T&& value) {
    ++size_;
    return std::construct_at(&top_++->value, std::move(value));
  }

  // `last_use` sees the top element before it is destroyed.
  template <class Use>
  GRAFT_INLINE constexpr void pop(const Use& last_use) {
    if (top_ == begin_) [[unlikely]]
      enter_previous();
    --size_;
    T* const top = &(--top_)->value;
    last_use(top);
    std::destroy_at(top);
  }

 private:
  union place {
    constexpr place() {}
    constexpr ~place() {}
    T value;
  };

  // The first block is enough for the results of most rules, and each later one is twice as large.
  static constexpr std::size_t size_of(std::size_t block) { return std::size_t{32} << block; }

  constexpr void enter(std::size_t block) {
    block_ = block;
    begin_ = block == 0 ? first_ : later_[block - 1];
    limit_ = begin_ + size_of(block);
  }
  GRAFT_NOINLINE constexpr void enter_next() {
    if (later_.size() == block_) {
      later_.reserve(block_ + 1);
      later_.push(new place[size_of(block_ + 1)]);
    }
    enter(block_ + 1);
    top_ = begin_;
  }
  GRAFT_NOINLINE constexpr void enter_previous() {
    enter(block_ - 1);
    top_ = limit_;
  }

  place first_[32];
  place* begin_;  // of the block in use
  place* top_;
  place* limit_;
  std::size_t block_ = 0;
  std::size_t size_ = 0;
  stack<place*, 16> later_;
};

}  // namespace graft::detail
