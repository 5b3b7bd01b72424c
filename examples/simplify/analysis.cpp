// The transfer functions. Each falls back to knowing less where a number would overflow.
#include "simplify/analysis.hpp"

#include <numeric>

namespace simplify {
namespace {

namespace ops = graft::ops;

// Alignment

std::int64_t common_divisor(std::int64_t first, std::int64_t second) {
  return first == 1 || second == 1 ? 1 : std::gcd(first, second);
}

alignment aligned_to(bound modulus, bound remainder) {
  if (!modulus.known() || !remainder.known() || modulus == 1) return {};
  if (modulus == 0) return {0, *remainder};
  const std::int64_t size = *greatest(modulus, -modulus);
  const std::int64_t rest = *remainder % size;
  return {size, rest < 0 ? rest + size : rest};
}

alignment common_alignment(bound first, bound second, bound third, bound remainder) {
  if (!first.known() || !second.known() || !third.known()) return {};
  return aligned_to(common_divisor(common_divisor(*first, *second), *third), remainder);
}

alignment operator+(alignment first, alignment second) {
  return aligned_to(common_divisor(first.modulus, second.modulus),
                    bound(first.remainder) + second.remainder);
}

alignment operator*(alignment first, alignment second) {
  const bound modulus = first.modulus;
  const bound remainder = first.remainder;
  if (second.modulus == 0) {
    return aligned_to(modulus * second.remainder, remainder * second.remainder);
  }
  return common_alignment(modulus * second.modulus, modulus * second.remainder,
                          remainder * second.modulus, remainder * second.remainder);
}

alignment one_of(alignment first, alignment second) {
  return common_alignment(first.modulus, second.modulus, bound(first.remainder) - second.remainder,
                          first.remainder);
}

// Trends

trend trend_of_itself(term node) { return trend::of_itself(node.id()); }

trend checked(term node, const std::optional<combination>& rise, bound run, interval error) {
  if (!rise || !run.known() || !error.bounded()) return trend_of_itself(node);
  return {*rise, *run, error};
}

trend shifted(term node, const trend& base, interval shift) {
  return checked(node, base.rise, base.run, base.error + shift * base.run);
}

// The errors of two trends that rise alike, over a common run.
struct side_by_side {
  trend first;
  interval second_error;
};

bool start_alike(const trend& first, const trend& second) {
  return first.rise.parts[0].anchor == second.rise.parts[0].anchor;
}

std::optional<side_by_side> in_parallel(const trend& first, const trend& second) {
  if (!start_alike(first, second)) return std::nullopt;
  if (first.run == second.run)
    return first.rise == second.rise ? std::optional(side_by_side{first, second.error})
                                     : std::nullopt;
  const std::optional<combination> rise = combined(first.rise, second.run, {}, 0);
  if (!rise || rise != combined(second.rise, first.run, {}, 0)) return std::nullopt;
  // `combined` has refused any run beyond 32 bits.
  return side_by_side{{*rise, first.run * second.run, first.error * second.run},
                      second.error * first.run};
}

// Whole facts

value_fact unknown_value(term node) {
  return {node.type().is_boolean() ? interval{0, 1} : interval{}, {}, trend_of_itself(node)};
}

value_fact constant_value(term node) {
  const bound value = node.value().bits;
  return {{value, value}, aligned_to(0, value), checked(node, combination{}, 1, {value, value})};
}

alignment operator-(alignment only) { return aligned_to(only.modulus, -only.remainder); }

// `first + second * sign`
value_fact sum(term node, const value_fact& first, const value_fact& second, std::int64_t sign) {
  const interval added = sign > 0 ? second.range : -second.range;
  value_fact fact{first.range + added,
                  first.aligned + (sign > 0 ? second.aligned : -second.aligned),
                  trend_of_itself(node)};
  // Beside a part without bounds, one that has them is only an error.
  if (added.is_point() || (added.bounded() && !first.range.bounded())) {
    fact.follows = shifted(node, first.follows, added);
  } else if (first.range.bounded() && !added.bounded()) {
    fact.follows = combined(trend{{}, 1, first.range}, second.follows, sign).value_or(fact.follows);
  } else if (const std::optional<trend> both = combined(first.follows, second.follows, sign)) {
    fact.follows = *both;
    if (both->rise.empty()) fact.range = overlap(fact.range, range_of(*both));
  }
  return fact;
}

value_fact product(term node, const value_fact& first, const value_fact& second) {
  value_fact fact{first.range * second.range, first.aligned * second.aligned,
                  trend_of_itself(node)};
  if (!second.range.is_point() || second.range.low == 0) return fact;
  // Cancelling keeps the numbers small through repeated rounding.
  const trend& base = first.follows;
  const std::int64_t shared = common_divisor(base.run, *second.range.low);
  const bound factor = second.range.low / shared;
  fact.follows = checked(node, combined(base.rise, *factor, {}, 0), bound(base.run) / shared,
                         base.error * factor);
  return fact;
}

value_fact quotient(term node, const value_fact& dividend, const value_fact& divisor) {
  value_fact fact{dividend.range / divisor.range, {}, trend_of_itself(node)};
  const bound by = divisor.range.low;
  if (!divisor.range.is_point() || by <= 0) return fact;
  // What rounding takes off the dividend agrees with its alignment.
  const std::int64_t step = common_divisor(dividend.aligned.modulus, *by);
  const bound least_lost = aligned_to(step, dividend.aligned.remainder).remainder;
  const interval lost{least_lost, by - step + least_lost};
  if (step == *by) {
    fact.aligned = aligned_to(dividend.aligned.modulus / by, dividend.aligned.remainder / by);
  }
  const trend& base = dividend.follows;
  fact.follows = checked(node, base.rise, by * base.run, base.error + -lost * base.run);
  return fact;
}

value_fact modulo(term node, const value_fact& dividend, const value_fact& divisor) {
  value_fact fact{dividend.range % divisor.range, {}, trend_of_itself(node)};
  if (1 <= divisor.range.low) {
    fact.aligned = common_alignment(dividend.aligned.modulus, divisor.aligned.modulus,
                                    divisor.aligned.remainder, dividend.aligned.remainder);
    if (fact.aligned.modulus > 1)
      fact.range = {fact.aligned.remainder, loosest_limit(fact.aligned, fact.range.high + 1) - 1};
  }
  return fact;
}

// A value that is one of two. `combine` gives its range from theirs, also after a common shift.
value_fact choice(term node, const value_fact& first, const value_fact& second,
                  interval (&combine)(interval, interval)) {
  value_fact fact{combine(first.range, second.range), one_of(first.aligned, second.aligned),
                  trend_of_itself(node)};
  if (const std::optional<side_by_side> both = in_parallel(first.follows, second.follows)) {
    fact.follows = checked(node, both->first.rise, both->first.run,
                           combine(both->first.error, both->second_error));
  }
  return fact;
}

// Proofs only ask for its bounds and its alignment.
value_fact linear_form(term node, std::span<const value_fact> parts) {
  return {parts[0].range * parts[1].range + parts[2].range,
          parts[0].aligned * parts[1].aligned + parts[2].aligned, trend_of_itself(node)};
}

bound difference_in_parallel(const value_fact& first, const value_fact& second, bound by_ranges) {
  const std::optional<side_by_side> both = in_parallel(first.follows, second.follows);
  if (!both) return by_ranges;
  const bound most =
      least_known(by_ranges, (both->first.error.high - both->second_error.low) / both->first.run);
  // The difference has an alignment too, so the bound can be rounded down to that.
  const alignment aligned = first.aligned + -second.aligned;
  if (aligned.modulus <= 1) return most;
  return least_known(
      most, (most - aligned.remainder) / aligned.modulus * aligned.modulus + aligned.remainder);
}

// Most pairs follow different terms, so that is asked first and in line.
[[gnu::always_inline]] inline bound difference_by_trends(const value_fact& first,
                                                         const value_fact& second) {
  const bound by_ranges = first.range.high - second.range.low;
  return start_alike(first.follows, second.follows)
             ? difference_in_parallel(first, second, by_ranges)
             : by_ranges;
}

value_fact fact_of(term node, std::span<const value_fact> operands) {
  if (node.is(ops::constant)) return constant_value(node);
  if (node.is(ops::add)) return sum(node, operands[0], operands[1], 1);
  if (node.is(ops::sub)) return sum(node, operands[0], operands[1], -1);
  if (node.is(ops::mul)) return product(node, operands[0], operands[1]);
  if (node.is(ops::div)) return quotient(node, operands[0], operands[1]);
  if (node.is(ops::mod)) return modulo(node, operands[0], operands[1]);
  if (node.is(ops::min)) return choice(node, operands[0], operands[1], minimum);
  if (node.is(ops::max)) return choice(node, operands[0], operands[1], maximum);
  if (node.is(ops::select)) return choice(node, operands[1], operands[2], hull);
  if (node.is(working::plus)) return linear_form(node, operands);
  return unknown_value(node);
}

}  // namespace

[[gnu::flatten]] value_fact value_analysis::operator()(term node,
                                                       std::span<const value_fact> operands) const {
  value_fact fact = fact_of(node, operands);
  for (const value_fact& operand : operands) {
    if (fact.orderings == nullptr) fact.orderings = operand.orderings;
  }
  if (everywhere != nullptr) {
    if (const auto learnt = everywhere->find(node.id()); learnt != everywhere->end())
      fact = meet(fact, learnt->second);
  }
  return fact;
}

value_fact value_analysis::meet(const value_fact& computed, const value_fact& learnt) {
  value_fact fact = computed;
  fact.range = overlap(computed.range, learnt.range);
  const std::int64_t modulus = computed.aligned.modulus;
  if (modulus != 0 && learnt.aligned.modulus % modulus == 0) fact.aligned = learnt.aligned;
  if (fact.range.is_point()) fact.aligned = aligned_to(0, fact.range.low);
  if (learnt.orderings != nullptr) fact.orderings = learnt.orderings;
  return fact;
}

bool operator==(const value_fact& first, const value_fact& second) {
  // As bounds, two that are unknown would differ.
  const auto same = [](const interval& one, const interval& other) {
    return one.low.get() == other.low.get() && one.high.get() == other.high.get();
  };
  return same(first.range, second.range) && first.aligned.modulus == second.aligned.modulus &&
         first.aligned.remainder == second.aligned.remainder &&
         first.follows.rise == second.follows.rise && first.follows.run == second.follows.run &&
         same(first.follows.error, second.follows.error) && first.orderings == second.orderings;
}

bound greatest_difference(const value_fact& first, const value_fact& second) {
  // Older ones are left out, so that a long conjunction is not quadratic.
  constexpr int orderings_tried = 8;
  bound most = difference_by_trends(first, second);
  const ordering* known = first.orderings;
  for (int i = 0; known != nullptr && i < orderings_tried; ++i, known = known->older) {
    most = least_known(most, difference_by_trends(first, known->smaller) + known->gap +
                                 difference_by_trends(known->larger, second));
  }
  return most;
}

bool are_misaligned(const value_fact& first, const value_fact& second) {
  return (first.aligned + -second.aligned).remainder != 0;
}

bound loosest_limit(const alignment& aligned, bound limit) {
  if (aligned.modulus <= 1) return limit;
  // One more than the greatest value that is below the limit.
  return (limit - 1 - aligned.remainder) / aligned.modulus * aligned.modulus + aligned.remainder +
         1;
}

std::optional<std::int64_t> remainder_of(const alignment& aligned, std::int64_t divisor) {
  if (divisor <= 0 || aligned.modulus % divisor != 0) return std::nullopt;
  return aligned_to(divisor, aligned.remainder).remainder;
}

}  // namespace simplify
