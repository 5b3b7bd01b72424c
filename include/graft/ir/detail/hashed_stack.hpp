// A hash table whose entries also form a stack, so that the newest can be taken back. It works in
// constant evaluation, and cannot be iterated, so no result can come to depend on addresses.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>

#include <graft/ir/detail/stack.hpp>

namespace graft::detail {

template <class Entry>
class hashed_stack {
 public:
  // Written out so that value-initialising a table leaves its buffers alone.
  constexpr hashed_stack() {}

  constexpr bool empty() const { return links_.empty(); }
  constexpr std::size_t size() const { return links_.size(); }
  constexpr Entry& top() { return links_.top().entry; }

  // The newest entry with this hash that `matches`. The pointer lasts until the next `push`.
  template <class Matches>
  GRAFT_INLINE constexpr Entry* find(std::uint32_t hash, const Matches& matches) {
    if (mask_ == 0) return nullptr;
    for (std::uint32_t next = heads_[hash & mask_]; next != 0;) {
      link& own = links_[next - 1];
      if (matches(own.entry)) return &own.entry;
      next = own.older;
    }
    return nullptr;
  }

  GRAFT_INLINE constexpr void push(std::uint32_t hash, Entry entry) {
    if (count_ >= mask_) [[unlikely]]
      grow();
    std::uint32_t& head = heads_[hash & mask_];
    links_.push({std::move(entry), hash, head});
    head = ++count_;
  }

  constexpr void pop() {
    heads_[links_.top().hash & mask_] = links_.top().older;
    links_.top().entry = {};
    links_.drop();
    --count_;
  }

 private:
  struct link {
    Entry entry;
    std::uint32_t hash;
    std::uint32_t older;  // in its bucket: one more than its index, or 0
  };

  // Enough for most expressions, so that those allocate nothing.
  static constexpr std::uint32_t first_buckets = 128;

  GRAFT_NOINLINE constexpr void grow() {
    const std::uint32_t buckets = mask_ == 0 ? first_buckets : 4 * (mask_ + 1);
    heads_.truncate(0);
    heads_.reserve(buckets);
    std::uint32_t* const heads = heads_.data();
    for (std::uint32_t i = 0; i < buckets; ++i) heads[i] = 0;
    mask_ = buckets - 1;
    for (std::uint32_t i = 0; i < count_; ++i)
      links_[i].older = std::exchange(heads[links_[i].hash & mask_], i + 1);
  }

  stack<link, std::is_trivially_default_constructible_v<Entry> ? first_buckets : 2> links_;
  stack<std::uint32_t, first_buckets> heads_;
  std::uint32_t mask_ = 0;
  std::uint32_t count_ = 0;
};

}  // namespace graft::detail
