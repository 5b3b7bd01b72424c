// Immutable sets of small numbers, for the variables of terms.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>

#include <graft/ir/detail/name_maps.hpp>

namespace graft::detail {

// Most terms have few variables, so the first 64 are the bits of a word. The others are in a
// name map, where large sets share their parts.
struct atom_set {
  std::uint64_t first = 0;
  lexical::number later = lexical::name_maps::empty;

  constexpr bool empty() const { return first == 0 && later == lexical::name_maps::empty; }
  friend constexpr bool operator==(const atom_set&, const atom_set&) = default;
};

template <class = on_demand>
class basic_atom_sets {
 public:
  constexpr atom_set single(lexical::number atom) {
    if (atom < word_bits) return {std::uint64_t{1} << atom};
    return {0, later_.single(atom)};
  }

  GRAFT_INLINE constexpr atom_set sum(atom_set one, atom_set other) {
    const bool is_plain = one.later == none || other.later == none;
    return {one.first | other.first,
            is_plain ? one.later + other.later : later_.sum(one.later, other.later)};
  }

  GRAFT_INLINE constexpr atom_set common(atom_set one, atom_set other) {
    const bool is_plain = one.later == none || other.later == none;
    return {one.first & other.first, is_plain ? none : later_.restrict_to(one.later, other.later)};
  }

  // This goes through each atom of `smaller`.
  constexpr atom_set except(atom_set smaller, atom_set other) {
    atom_set rest{smaller.first & ~other.first, smaller.later};
    later_.any_of(common(smaller, other).later, [&](lexical::number atom, std::uint64_t /*one*/) {
      rest.later = later_.assign(rest.later, atom, 0);
      return false;
    });
    return rest;
  }

  GRAFT_INLINE constexpr bool meet(atom_set one, atom_set other) {
    return (one.first & other.first) != 0 || !common(one, other).empty();
  }

  constexpr bool is_larger(atom_set set, int limit) const {
    int size = std::popcount(set.first);
    if (size > limit) return true;
    return later_.any_of(
        set.later, [&](lexical::number /*atom*/, std::uint64_t /*one*/) { return ++size > limit; });
  }

 private:
  static constexpr lexical::number word_bits = 64;
  static constexpr lexical::number none = lexical::name_maps::empty;

  lexical::name_maps later_;
};
using atom_sets = basic_atom_sets<>;

}  // namespace graft::detail
