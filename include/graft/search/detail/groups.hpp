// The numbers by which an e-graph knows its nodes, and lists of items sorted by such a number.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace graft::detail::eqsat {

// A node. A class is known by one of its nodes, the *leader*.
using id = std::uint32_t;
inline constexpr id no_id = ~id{0};

// A counting sort: linear, and stable.
template <class Item>
class groups {
 public:
  constexpr groups() = default;

  // `each(put)` calls `put(key, item)` for every item, and is called twice.
  template <class Each>
  constexpr groups(std::size_t keys, const Each& each) : starts_(keys + 2, 0) {
    each([&](std::size_t key, const Item& /*item*/) { ++starts_[key + 2]; });
    for (std::size_t key = 2; key < starts_.size(); ++key) starts_[key] += starts_[key - 1];
    items_.assign(starts_.back(), Item{});
    each([&](std::size_t key, const Item& item) { items_[starts_[key + 1]++] = item; });
  }

  constexpr id start(std::size_t key) const { return starts_[key]; }
  constexpr std::span<const Item> operator[](std::size_t key) const {
    return {items_.data() + starts_[key], starts_[key + 1] - starts_[key]};
  }
  constexpr std::span<Item> all() { return items_; }
  constexpr std::span<const Item> all() const { return items_; }

 private:
  std::vector<id> starts_;
  std::vector<Item> items_;
};

}  // namespace graft::detail::eqsat
