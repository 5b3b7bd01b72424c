// Immutable maps from numbered names to counts or meanings, as hash-consed Patricia trees. Equal
// maps have equal numbers, and an operation costs only as much as its maps differ from earlier
// ones. Recursion goes no deeper than a name has bits.
#pragma once

#include <bit>
#include <cstdint>
#include <utility>

#include <graft/ir/detail/config.hpp>
#include <graft/ir/detail/name_table.hpp>

namespace graft::detail::lexical {

template <class = on_demand>
class basic_name_maps {
 public:
  static constexpr number empty = 0;

  // Sums stop at `limit`. With a limit of 1 the maps that `sum` makes are sets.
  constexpr explicit basic_name_maps(std::uint64_t limit = 1) : limit_(limit) { trees_.push({}); }

  constexpr number single(number name, std::uint64_t value = 1) { return make({name, 0, value}); }

  // 0 for a name that the map lacks.
  constexpr std::uint64_t find(number map, number name) const {
    while (trees_[map].bit != 0) map = trees_[map].towards(name);
    return trees_[map].prefix == name ? trees_[map].content : 0;
  }

  // A value of 0 removes the name.
  constexpr number assign(number map, number name, std::uint64_t value) {
    const tree at = trees_[map];
    if (map == empty || !at.spans(name)) return value == 0 ? map : join(map, single(name, value));
    if (at.bit == 0) return value == 0 ? empty : single(name, value);
    const number side = assign(at.towards(name), name, value);
    return side == at.towards(name) ? map : replacing(at, name, side);
  }

  constexpr number sum(number first, number second) {
    if (first == empty || second == empty) return first + second;
    if (first == second && limit_ == 1) return first;
    if (trees_[first].bit < trees_[second].bit) std::swap(first, second);
    const tree wide = trees_[first];
    const tree narrow = trees_[second];
    if (!wide.spans(narrow.prefix)) return join(first, second);
    if (wide.bit == 0) {
      const bool overflows = narrow.content > limit_ - wide.content;
      return single(wide.prefix, overflows ? limit_ : wide.content + narrow.content);
    }
    if (narrow.bit == 0)
      return replacing(wide, narrow.prefix, sum(wide.towards(narrow.prefix), second));
    if (const number* known = sums_.find(pack(first, second))) return *known;
    const number result =
        wide.bit != narrow.bit
            ? replacing(wide, narrow.prefix, sum(wide.towards(narrow.prefix), second))
            : branch(wide, {sum(wide.low(), narrow.low()), sum(wide.high(), narrow.high())});
    sums_.insert(pack(first, second), result);
    return result;
  }

  // The entries of `map` for the names of `names`.
  constexpr number restrict_to(number map, number names) {
    if (map == empty || names == empty) return empty;
    if (map == names) return map;
    const tree from = trees_[map];
    const tree kept = trees_[names];
    if (from.bit != kept.bit) {
      const bool wider = from.bit > kept.bit;
      if (!(wider ? from.spans(kept.prefix) : kept.spans(from.prefix))) return empty;
      return wider ? restrict_to(from.towards(kept.prefix), names)
                   : restrict_to(map, kept.towards(from.prefix));
    }
    if (from.prefix != kept.prefix) return empty;
    if (from.bit == 0) return map;
    if (const number* known = restrictions_.find(pack(map, names))) return *known;
    const number result =
        branch(from, {restrict_to(from.low(), kept.low()), restrict_to(from.high(), kept.high())});
    restrictions_.insert(pack(map, names), result);
    return result;
  }

  // Calls `test(name, value)` in order of names, until it accepts one.
  template <class Test>
  constexpr bool any_of(number map, const Test& test) const {
    const tree at = trees_[map];
    if (at.bit == 0) return map != empty && test(at.prefix, at.content);
    return any_of(at.low(), test) || any_of(at.high(), test);
  }

 private:
  struct tree {
    number prefix;          // a leaf's name, or what all names below have above `bit`
    number bit;             // tells the two sides apart; 0 in a leaf
    std::uint64_t content;  // a leaf's value, or the two sides

    constexpr number low() const { return static_cast<number>(content); }
    constexpr number high() const { return static_cast<number>(content >> 32U); }
    constexpr number towards(number name) const { return (name & bit) != 0 ? high() : low(); }
    constexpr bool spans(number name) const {
      return (bit == 0 ? name : above(name, bit)) == prefix;
    }
  };
  struct sides {
    number low;
    number high;
  };

  static constexpr number above(number name, number bit) { return name & ~(bit | (bit - 1)); }
  static constexpr std::uint64_t pack(number low, number high) {
    return std::uint64_t{high} << 32U | low;
  }

  constexpr number make(const tree& wanted) {
    const std::pair key(pack(wanted.prefix, wanted.bit), wanted.content);
    if (const number* known = numbers_.find(key)) return *known;
    const auto added = static_cast<number>(trees_.size());
    trees_.push(wanted);
    numbers_.insert(key, added);
    return added;
  }

  constexpr number branch(const tree& like, sides both) {
    if (both.low == empty || both.high == empty) return both.low + both.high;
    return make({like.prefix, like.bit, pack(both.low, both.high)});
  }

  constexpr number replacing(const tree& old, number name, number side) {
    return branch(old, (name & old.bit) != 0 ? sides{old.low(), side} : sides{side, old.high()});
  }

  // For maps of which neither spans the other.
  constexpr number join(number first, number second) {
    if (first == empty) return second;
    const number name = trees_[first].prefix;
    const number bit = std::bit_floor(name ^ trees_[second].prefix);
    return branch({above(name, bit), bit, 0},
                  (name & bit) != 0 ? sides{second, first} : sides{first, second});
  }

  std::uint64_t limit_;
  stack<tree> trees_;
  flat_map<std::pair<std::uint64_t, std::uint64_t>, number> numbers_;
  flat_map<std::uint64_t, number> sums_;
  flat_map<std::uint64_t, number> restrictions_;
};
using name_maps = basic_name_maps<>;

}  // namespace graft::detail::lexical
