// Gives distinct items the numbers 0, 1, 2... Only numbers are in the half-empty hash table, so a
// map of a whole graph takes a third of the memory of a `flat_map`.
#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include <graft/graph/detail/read.hpp>

namespace graft::graph::detail {

struct own_key {
  template <class Item>
  Item operator()(const Item& item) const {
    return item;
  }
};

template <class Item, class KeyOf = own_key>
class numbering {
 public:
  explicit numbering(KeyOf key = {}) : key_(std::move(key)) {}

  std::uint32_t size() const { return static_cast<std::uint32_t>(items_.size()); }
  const Item& operator[](std::uint32_t number) const { return items_[number]; }

  // `none` if it has no number.
  std::uint32_t find(const Item& item) const { return slots_.empty() ? none : slots_[probe(item)]; }

  // Its number, old or new.
  std::uint32_t add(const Item& item) {
    if (2 * items_.size() >= slots_.size()) grow();
    std::uint32_t& slot = slots_[probe(item)];
    if (slot == none) {
      items_.push_back(item);
      slot = size() - 1;
    }
    return slot;
  }

 private:
  std::size_t probe(const Item& item) const {
    const auto key = key_(item);
    const std::uint32_t* const buckets = slots_.data();
    const Item* const items = items_.data();
    const std::size_t mask = slots_.size() - 1;
    std::size_t at = static_cast<std::size_t>(graft::detail::key_hash{}(key)) & mask;
    while (buckets[at] != none && !(key_(items[buckets[at]]) == key)) at = (at + 1) & mask;
    return at;
  }

  void grow() {
    constexpr std::size_t first_capacity = 32;
    std::vector<std::uint32_t> larger(slots_.empty() ? first_capacity : 2 * slots_.size(), none);
    const std::size_t mask = larger.size() - 1;
    for (std::uint32_t number = 0; number < size(); ++number) {
      auto at = static_cast<std::size_t>(graft::detail::key_hash{}(key_(items_[number])));
      while (larger[at & mask] != none) ++at;
      larger[at & mask] = number;
    }
    slots_ = std::move(larger);
  }

  KeyOf key_;
  std::vector<Item> items_;
  std::vector<std::uint32_t> slots_;
};

}  // namespace graft::graph::detail
