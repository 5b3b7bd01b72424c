// What graft-simplify knows of each term's value, and the queries through which rules read it.
#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include <graft/rewrite/facts.hpp>

#include "simplify/interval.hpp"
#include "simplify/ir.hpp"

namespace simplify {

// The value is `remainder` plus a multiple of `modulus`. A modulus of 0 makes it exact; with any
// other, `0 <= remainder < modulus`.
struct alignment {
  std::int64_t modulus = 1;
  std::int64_t remainder = 0;
};

// The value follows a subterm: `run * value - rise * anchor` lies in `error`, and `run > 0`.
// So `x / 8 * 8` is within 7 of `x`, though neither has bounds. Every term follows itself.
struct trend {
  term anchor;
  std::int64_t rise = 1;
  std::int64_t run = 1;
  interval error{0, 0};
};

// Holds whatever values the free names have. A boolean counts as 0 or 1.
struct value_fact {
  interval range;
  alignment aligned;
  trend follows;
};

// A name means one thing throughout a term only if no `let` binds it, so nothing is concluded from
// the inside of a `let`.
struct value_analysis {
  using fact = value_fact;
  fact operator()(term node, std::span<const fact> operands) const;
};

using value_facts = graft::facts<value_analysis, traits>;

// The most that `first - second` can be.
bound greatest_difference(const value_fact& first, const value_fact& second);
// The remainder of a division by a positive `divisor`, if that is always the same.
std::optional<std::int64_t> remainder_of(const alignment& aligned, std::int64_t divisor);

// `lower_bound(x) <= x`
inline constexpr auto lower_bound = graft::fact_query<"lower_bound", value_analysis>(
    [](const value_fact& fact) { return fact.range.low.get(); });
// `x <= upper_bound(x)`
inline constexpr auto upper_bound = graft::fact_query<"upper_bound", value_analysis>(
    [](const value_fact& fact) { return fact.range.high.get(); });
// `x - y <= gap(x, y)`
inline constexpr auto gap =
    graft::fact_query<"gap", value_analysis>([](const value_fact& first, const value_fact& second) {
      return greatest_difference(first, second).get();
    });
// `residue(x, c) == x % c`
inline constexpr auto residue =
    graft::fact_query<"residue", value_analysis>([](const value_fact& fact, graft::scalar divisor) {
      return remainder_of(fact.aligned, divisor.bits);
    });

}  // namespace simplify
