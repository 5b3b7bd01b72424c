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

trend trend_of_itself(term node) { return {node}; }

trend checked(term node, term anchor, bound rise, bound run, interval error) {
  if (!rise.known() || !run.known() || !error.bounded()) return trend_of_itself(node);
  return {anchor, *rise, *run, error};
}

// The errors of two trends that have one anchor, over a common run.
struct common_run {
  common_run(const trend& first, const trend& second)
      : first_rise(first.rise),
        second_rise(second.rise),
        run(first.run),
        first_error(first.error),
        second_error(second.error) {
    if (first.run == second.run) return;
    first_rise = first_rise * second.run;
    first_error = first_error * second.run;
    second_rise = second_rise * first.run;
    second_error = second_error * first.run;
    run = run * second.run;
  }

  bound first_rise;
  bound second_rise;
  bound run;
  interval first_error;
  interval second_error;
};

trend shifted(term node, const trend& base, interval shift) {
  return checked(node, base.anchor, base.rise, base.run, base.error + shift * base.run);
}

// Whole facts

value_fact unknown_value(term node) {
  return {node.type().is_boolean() ? interval{0, 1} : interval{}, {}, trend_of_itself(node)};
}

value_fact constant_value(term node) {
  const bound value = node.value().bits;
  return {{value, value}, aligned_to(0, value), trend_of_itself(node)};
}

value_fact negated(const value_fact& fact) {
  const trend& follows = fact.follows;
  return {-fact.range,
          aligned_to(fact.aligned.modulus, -fact.aligned.remainder),
          {follows.anchor, -follows.rise, follows.run, -follows.error}};
}

value_fact sum(term node, const value_fact& first, const value_fact& second) {
  value_fact fact{first.range + second.range, first.aligned + second.aligned,
                  trend_of_itself(node)};
  if (second.range.bounded()) {
    fact.follows = shifted(node, first.follows, second.range);
  } else if (first.range.bounded()) {
    fact.follows = shifted(node, second.follows, first.range);
  } else if (first.follows.anchor == second.follows.anchor) {
    const common_run both(first.follows, second.follows);
    const bound rise = both.first_rise + both.second_rise;
    const interval error = both.first_error + both.second_error;
    if (rise == 0) {
      fact.range = {-(-error.low / both.run), error.high / both.run};
    } else {
      fact.follows = checked(node, first.follows.anchor, rise, both.run, error);
    }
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
  fact.follows =
      checked(node, base.anchor, factor * base.rise, bound(base.run) / shared, base.error * factor);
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
  fact.follows =
      checked(node, base.anchor, base.rise, by * base.run, base.error + -lost * base.run);
  return fact;
}

value_fact modulo(term node, const value_fact& dividend, const value_fact& divisor) {
  value_fact fact{dividend.range % divisor.range, {}, trend_of_itself(node)};
  if (1 <= divisor.range.low) {
    fact.aligned = common_alignment(dividend.aligned.modulus, divisor.aligned.modulus,
                                    divisor.aligned.remainder, dividend.aligned.remainder);
  }
  return fact;
}

// A value that is one of two. `combine` gives its range from theirs, also after a common shift.
value_fact choice(term node, const value_fact& first, const value_fact& second,
                  interval (&combine)(interval, interval)) {
  value_fact fact{combine(first.range, second.range), one_of(first.aligned, second.aligned),
                  trend_of_itself(node)};
  if (first.follows.anchor != second.follows.anchor) return fact;
  const common_run both(first.follows, second.follows);
  if (both.first_rise == both.second_rise) {
    fact.follows = checked(node, first.follows.anchor, both.first_rise, both.run,
                           combine(both.first_error, both.second_error));
  }
  return fact;
}

}  // namespace

value_fact value_analysis::operator()(term node, std::span<const value_fact> operands) const {
  if (node.is(ops::constant)) return constant_value(node);
  if (node.is(ops::add)) return sum(node, operands[0], operands[1]);
  if (node.is(ops::sub)) return sum(node, operands[0], negated(operands[1]));
  if (node.is(ops::mul)) return product(node, operands[0], operands[1]);
  if (node.is(ops::div)) return quotient(node, operands[0], operands[1]);
  if (node.is(ops::mod)) return modulo(node, operands[0], operands[1]);
  if (node.is(ops::min)) return choice(node, operands[0], operands[1], minimum);
  if (node.is(ops::max)) return choice(node, operands[0], operands[1], maximum);
  if (node.is(ops::select)) return choice(node, operands[1], operands[2], hull);
  return unknown_value(node);
}

bound greatest_difference(const value_fact& first, const value_fact& second) {
  const bound by_ranges = first.range.high - second.range.low;
  if (first.follows.anchor != second.follows.anchor) return by_ranges;
  const common_run both(first.follows, second.follows);
  if (both.first_rise != both.second_rise) return by_ranges;
  const bound most =
      least_known(by_ranges, (both.first_error.high - both.second_error.low) / both.run);
  // The difference has an alignment too, so the bound can be rounded down to that.
  const alignment aligned = first.aligned + negated(second).aligned;
  if (aligned.modulus <= 1) return most;
  return least_known(
      most, (most - aligned.remainder) / aligned.modulus * aligned.modulus + aligned.remainder);
}

std::optional<std::int64_t> remainder_of(const alignment& aligned, std::int64_t divisor) {
  if (divisor <= 0 || aligned.modulus % divisor != 0) return std::nullopt;
  return aligned_to(divisor, aligned.remainder).remainder;
}

}  // namespace simplify
