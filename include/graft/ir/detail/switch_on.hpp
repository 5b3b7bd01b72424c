// A real `switch` whose labels come from a compile-time table.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include <graft/ir/detail/config.hpp>

namespace graft::detail {

template <std::size_t Value>
using index_constant = std::integral_constant<std::size_t, Value>;

// The labels 0, 1, ... Count - 1.
template <std::size_t Count>
struct dense_labels {
  static constexpr std::size_t count = Count;
  static constexpr std::uint32_t at(std::size_t index) { return static_cast<std::uint32_t>(index); }
};

// Spare cases get labels that no kind has, and fall through to the default.
template <class Labels>
constexpr std::uint32_t case_label(std::size_t index) {
  return index < Labels::count ? Labels::at(index)
                               : static_cast<std::uint32_t>(0xffffff00U + index % 64);
}

#define GRAFT_CASE(n)                                                                   \
  case case_label<Labels>(Base + (n)):                                                  \
    if constexpr (Base + (n) < Labels::count) return hit(index_constant<Base + (n)>{}); \
    [[fallthrough]];

// Calls `hit` with the index of the label that equals `key`, or else `miss`.
template <class Labels, std::size_t Base = 0, class Hit, class Miss>
GRAFT_INLINE constexpr auto switch_on(std::uint32_t key, const Hit& hit, const Miss& miss)
    -> decltype(miss()) {
  if constexpr (Labels::count <= Base + 16) {
    switch (key) {
      GRAFT_REPEAT_16(GRAFT_CASE, 0)
      default:
        return miss();
    }
  } else {
    switch (key) {
      GRAFT_REPEAT_64(GRAFT_CASE)
      default:
        if constexpr (Labels::count > Base + 64) {
          return switch_on<Labels, Base + 64>(key, hit, miss);
        } else {
          return miss();
        }
    }
  }
}

#undef GRAFT_CASE

}  // namespace graft::detail
