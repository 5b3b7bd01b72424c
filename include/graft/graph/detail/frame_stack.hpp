// Room for frames that end in the reverse of the order in which they began. A million small blocks
// from the heap would each have a header, and would not go back to the system when they are freed.
#pragma once

#include <cstddef>
#include <cstdint>
#include <new>

namespace graft::graph::detail {

class frame_stack {
 public:
  frame_stack() = default;
  frame_stack(const frame_stack&) = delete;
  frame_stack& operator=(const frame_stack&) = delete;
  ~frame_stack() {
    ::operator delete(spare_);
    while (top_ != nullptr) ::operator delete(leave_block());
  }

  void* push(std::size_t size, std::size_t alignment) {
    if (top_ == nullptr || top_->used + size + alignment > top_->capacity) {
      enter_block(size + alignment);
    }
    std::byte* const end = reinterpret_cast<std::byte*>(top_ + 1) + top_->used;
    const std::size_t padding = (0 - reinterpret_cast<std::uintptr_t>(end)) & (alignment - 1);
    top_->used += padding + size;
    ++top_->frames;
    return end + padding;
  }

  // Frees the newest frame, if `place` is in this stack at all.
  void pop_if_here(const void* place) {
    if (top_ == nullptr) return;
    const std::uintptr_t offset =
        reinterpret_cast<std::uintptr_t>(place) - reinterpret_cast<std::uintptr_t>(top_ + 1);
    if (offset >= top_->used) return;
    top_->used = offset;
    // An empty block is kept for a while, lest a run at its edge allocates it again and again.
    if (spare_ != nullptr && (top_->frames == 1 || offset <= top_->capacity / 2)) {
      ::operator delete(spare_);
      spare_ = nullptr;
    }
    if (--top_->frames == 0 && top_->below != nullptr) spare_ = leave_block();
  }

 private:
  // Its frames follow it.
  struct block {
    block* below;
    std::size_t capacity;
    std::size_t used = 0;
    std::size_t frames = 0;
  };

  // Shallow runs stay in the first block. From the largest size on, glibc maps each one apart.
  static constexpr std::size_t first_capacity = 1'024;
  static constexpr std::size_t largest_capacity = std::size_t{32} << 20U;

  void enter_block(std::size_t size) {
    if (spare_ == nullptr || spare_->capacity < size) {
      std::size_t capacity = top_ == nullptr ? first_capacity : 8 * top_->capacity;
      if (capacity > largest_capacity) capacity = largest_capacity;
      if (capacity < size) capacity = size;
      void* const memory = ::operator new(sizeof(block) + capacity);
      ::operator delete(spare_);
      spare_ = new (memory) block{top_, capacity};
    }
    top_ = spare_;
    top_->used = 0;
    spare_ = nullptr;
  }

  block* leave_block() {
    block* const left = top_;
    top_ = left->below;
    return left;
  }

  block* top_ = nullptr;
  block* spare_ = nullptr;  // the one that was last above `top_`
};

}  // namespace graft::graph::detail
