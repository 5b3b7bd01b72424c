// An insert-only hash map that works in constant evaluation. It cannot be iterated, so no result
// can come to depend on addresses.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>

#include <graft/ir/detail/config.hpp>
#include <graft/ir/detail/mix.hpp>

namespace graft::detail {

// A pointer or an integer as a number whose high bits depend on all of it.
template <class Key>
GRAFT_INLINE constexpr std::uint64_t spread(const Key& key) {
  if constexpr (std::is_pointer_v<Key>) {
    // A constant expression cannot see an address; a search still finds the key.
    return std::is_constant_evaluated() ? 0 : reinterpret_cast<std::uintptr_t>(key) * golden_ratio;
  } else {
    return static_cast<std::uint64_t>(key) * golden_ratio;
  }
}

struct key_hash {
  template <class Key>
  constexpr std::uint64_t operator()(const Key& key) const {
    const std::uint64_t product = spread(key);
    return product ^ product >> 29U;
  }
  template <class First, class Second>
  constexpr std::uint64_t operator()(const std::pair<First, Second>& key) const {
    return extend_hash((*this)(key.first), (*this)(key.second));
  }
};

template <class Key, class Value, class Hash = key_hash>
class flat_map {
 public:
  constexpr flat_map() = default;
  flat_map(const flat_map&) = delete;
  flat_map& operator=(const flat_map&) = delete;
  constexpr ~flat_map() { delete[] entries_; }

  constexpr std::size_t size() const { return size_; }

  // The pointer lasts until the next insertion.
  constexpr Value* find(const Key& key) const {
    if (size_ == 0) return nullptr;
    entry& found = probe(key);
    return found.used ? &found.value : nullptr;
  }

  // Keeps an existing value, and says whether the key is new.
  constexpr bool insert(const Key& key, Value value) {
    const std::size_t before = size_;
    find_or_insert(key, std::move(value));
    return size_ != before;
  }
  GRAFT_INLINE constexpr Value& find_or_insert(const Key& key, Value value) {
    if (2 * size_ >= capacity_) grow(capacity_ == 0 ? least_capacity : 2 * capacity_);
    entry& found = probe(key);
    if (!found.used) {
      found = {key, std::move(value), true};
      ++size_;
    }
    return found.value;
  }

  constexpr void reserve(std::size_t count) {
    if (2 * count > capacity_) grow(std::bit_ceil(2 * count));
  }

  constexpr void clear() {
    delete[] entries_;
    entries_ = nullptr;
    size_ = capacity_ = 0;
  }

 private:
  static constexpr std::size_t least_capacity = 32;  // spares a small map several growths

  struct entry {
    Key key;
    Value value;
    bool used;
  };

  constexpr entry& probe(const Key& key) const {
    auto at = static_cast<std::size_t>(Hash{}(key)) & (capacity_ - 1);
    while (entries_[at].used && !(entries_[at].key == key)) at = (at + 1) & (capacity_ - 1);
    return entries_[at];
  }

  GRAFT_NOINLINE constexpr void grow(std::size_t capacity) {
    const std::size_t old_capacity = capacity_;
    entry* old = std::exchange(entries_, new entry[capacity]{});
    capacity_ = capacity;
    for (std::size_t i = 0; i < old_capacity; ++i) {
      if (old[i].used) probe(old[i].key) = std::move(old[i]);
    }
    delete[] old;
  }

  entry* entries_ = nullptr;
  std::size_t size_ = 0;
  std::size_t capacity_ = 0;
};

}  // namespace graft::detail
