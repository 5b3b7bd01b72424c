// The handles that keep a few operands alive. Most operands are borrowed, and then this costs one
// store and one test.
#pragma once

#include <concepts>
#include <cstddef>
#include <utility>

#include <graft/ir/detail/construct.hpp>
#include <graft/ir/detail/read.hpp>

namespace graft::detail {

// Handles never move while they are held: a view may be a pointer to its handle.
template <class Ir, std::size_t Size, bool Owning = !std::same_as<node_t<Ir>, view_t<Ir>>>
class owners {
  using node = node_t<Ir>;

 public:
  constexpr owners() {}
  owners(const owners&) = delete;
  owners& operator=(const owners&) = delete;
  GRAFT_INLINE constexpr ~owners() {
    if (held_ != 0) release();
  }

  constexpr bool any() const { return held_ != 0; }
  constexpr bool has(std::size_t index) const { return (held_ >> index & 1U) != 0; }

  // The place must be free.
  GRAFT_INLINE constexpr view_t<Ir> hold(const Ir& ir, std::size_t index, node&& handle) {
    std::construct_at(&cells_[index].handle, std::move(handle));
    held_ |= 1U << index;
    return borrow(ir, cells_[index].handle);
  }

  // A handle for `view`: the one held at `index`, if there is one.
  GRAFT_INLINE constexpr node take(const Ir& ir, std::size_t index, view_t<Ir> view) {
    if (!has(index)) return own(ir, view);
    node taken = std::move(cells_[index].handle);
    std::destroy_at(&cells_[index].handle);
    held_ ^= 1U << index;
    return taken;
  }

 private:
  union cell {
    constexpr cell() {}
    constexpr ~cell() {}
    node handle;
  };

  GRAFT_NOINLINE constexpr void release() {
    for (; held_ != 0; held_ &= held_ - 1) std::destroy_at(&cells_[__builtin_ctz(held_)].handle);
  }

  unsigned held_ = 0;
  cell cells_[Size];
};

// Where a view is the handle, there is nothing to own.
template <class Ir, std::size_t Size>
class owners<Ir, Size, false> {
  using node = node_t<Ir>;

 public:
  static constexpr bool any() { return false; }
  static constexpr bool has(std::size_t /*index*/) { return false; }
  static constexpr node hold(const Ir& /*ir*/, std::size_t /*index*/, node&& handle) {
    return std::move(handle);
  }
  static constexpr node take(const Ir& /*ir*/, std::size_t /*index*/, node view) { return view; }
};

}  // namespace graft::detail
