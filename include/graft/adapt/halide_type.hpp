// The type of a node of Halide's IR, as guards and results see it.
#pragma once

#include <bit>
#include <cstdint>
#include <cstring>
#include <type_traits>

#include <graft/adapt/detail/halide_version.hpp>
#include <graft/ir/detail/config.hpp>

namespace graft {

/// `Halide::Type` without its constructor, which every attempt would pay for. Each converts to the
/// other. A statement has the type that `Halide::Type()` gives.
struct halide_type {
  halide_type() = default;
  // Its first member is the code, the width and the lanes. g++ would copy those one by one.
  halide_type(const Halide::Type& from) : handle_(from.handle_type) {
    static_assert(std::is_trivially_copyable_v<Halide::Type> &&
                  sizeof(halide_type_t) == sizeof packed_ && sizeof from == 2 * sizeof(void*));
    std::memcpy(&packed_, &from, sizeof packed_);
  }
  operator Halide::Type() const { return {std::bit_cast<halide_type_t>(packed_), handle_}; }

  /// 1 for a scalar, and 0 for a statement.
  int lanes() const { return std::bit_cast<halide_type_t>(packed_).lanes; }

  friend bool operator==(const halide_type& first, const halide_type& second) {
    return first.packed_ == second.packed_ &&
           (first.handle_ == second.handle_ ||
            same_handle_type(first.packed_, first.handle_, second.handle_));
  }

 private:
  using handle_type = const halide_handle_cplusplus_type*;

  GRAFT_COLD static bool same_handle_type(std::uint32_t packed, handle_type first,
                                          handle_type second) {
    const auto shared = std::bit_cast<halide_type_t>(packed);
    return Halide::Type(shared, first) == Halide::Type(shared, second);
  }

  std::uint32_t packed_;
  handle_type handle_;
};

}  // namespace graft
