// What graft-simplify knows of each term's value, and the queries through which rules read it.
#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <span>
#include <unordered_map>

#include <graft/rewrite/facts.hpp>

#include "simplify/interval.hpp"
#include "simplify/ir.hpp"
#include "simplify/trend.hpp"

namespace simplify {

// The value is `remainder` plus a multiple of `modulus`. A modulus of 0 makes it exact; with any
// other, `0 <= remainder < modulus`.
struct alignment {
  std::int64_t modulus = 1;
  std::int64_t remainder = 0;
};

struct ordering;

// Holds whatever values the free names have, among those that are assumed. A boolean counts as 0
// or 1.
struct value_fact {
  interval range;
  alignment aligned;
  trend follows;
  const ordering* orderings = nullptr;  // the newest that is assumed of this term or of a part
};

// Whether the two say the same. With this and `meet`, an e-graph keeps a fact for each class.
bool operator==(const value_fact& first, const value_fact& second);

// It is assumed that `smaller - larger <= gap`.
struct ordering {
  value_fact smaller;
  value_fact larger;
  std::int64_t gap;
  const ordering* older;
};

// Through this, an analysis reads and gives the facts of one scope.
class knowledge {
 public:
  virtual value_fact of(term node) const = 0;
  virtual void learn(term node, const value_fact& fact) = 0;

 protected:
  ~knowledge() = default;
};

// A name means one thing throughout a term only if no `let` binds it, so nothing is concluded from
// the inside of a `let`.
struct value_analysis {
  using fact = value_fact;

  fact operator()(term node, std::span<const fact> operands) const;
  static fact meet(const fact& computed, const fact& learnt);

  template <class Learner>
  void assume(term condition, bool holds, Learner& learner) const {
    struct erased final : knowledge {
      explicit erased(Learner& own) : known(own) {}
      fact of(term node) const override { return known.of(node); }
      void learn(term node, const fact& learnt) override { known.learn(node, learnt); }
      Learner& known;
    } known(learner);
    learn_from(condition, holds, known);
  }

  void learn_from(term condition, bool holds, knowledge& known) const;  // in assuming.cpp

  // Only `assume` needs these.
  arena* terms = nullptr;
  std::deque<ordering>* orderings = nullptr;  // a deque, as facts point into it
  // What is assumed of some terms wherever they stand, by their ids. May be null.
  const std::unordered_map<std::uint32_t, fact>* everywhere = nullptr;
};

using value_facts = graft::facts<value_analysis, traits>;

// The most that `first - second` can be.
bound greatest_difference(const value_fact& first, const value_fact& second);
// Whether their alignments keep the two from being equal.
bool are_misaligned(const value_fact& first, const value_fact& second);
// The least limit that the value reaches whenever it reaches `limit`, and only then.
bound loosest_limit(const alignment& aligned, bound limit);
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
// `x != y`, if it holds
inline constexpr auto misaligned = graft::fact_query<"misaligned", value_analysis>(
    [](const value_fact& first, const value_fact& second) {
      return are_misaligned(first, second);
    });
// `(loosest(x, c) <= x) == (c <= x)`
inline constexpr auto loosest =
    graft::fact_query<"loosest", value_analysis>([](const value_fact& fact, graft::scalar limit) {
      return loosest_limit(fact.aligned, limit.bits).get();
    });
// `truth(x) == x`, for a condition
inline constexpr auto truth =
    graft::fact_query<"truth", value_analysis>([](const value_fact& fact) {
      return fact.range.is_point() ? std::optional(*fact.range.low != 0) : std::nullopt;
    });

}  // namespace simplify
