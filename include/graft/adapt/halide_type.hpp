// The type of a node of Halide's IR, as guards and results see it.
#pragma once

#include <Halide.h>

#include <bit>
#include <cstdint>

#include <graft/ir/detail/config.hpp>

namespace graft::halide {

/// `Halide::Type` without its constructor, which every attempt would pay for. Each converts to the
/// other. A statement has the type that `Halide::Type()` gives.
struct type {
  type() = default;
  type(const Halide::Type& from)
      : packed_(std::bit_cast<std::uint32_t>(halide_type_t(from))), handle_(from.handle_type) {}
  operator Halide::Type() const { return {std::bit_cast<halide_type_t>(packed_), handle_}; }

  friend bool operator==(const type& first, const type& second) {
    return first.packed_ == second.packed_ &&
           (first.handle_ == second.handle_ || same_handle_type(first, second));
  }

 private:
  GRAFT_NOINLINE static bool same_handle_type(Halide::Type first, Halide::Type second) {
    return first == second;
  }

  std::uint32_t packed_;
  const halide_handle_cplusplus_type* handle_;
};

}  // namespace graft::halide
