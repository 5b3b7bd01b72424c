// What the analysis learns from a condition.
#include "simplify/analysis.hpp"

namespace simplify {
namespace {

namespace ops = graft::ops;

// How far a comparison is followed into its operands. Each level may double the work.
constexpr int deepest = 3;

struct learning {
  knowledge& known;
  std::deque<ordering>& orderings;

  void within(term node, interval range, int depth = 0) const {
    if (node.is(ops::constant) || (!range.low.known() && !range.high.known())) return;
    value_fact fact = known.of(node);
    fact.range = overlap(fact.range, range);
    known.learn(node, fact);
    if (depth == deepest || node.arity() != 2) return;
    const term left = node.operand(0);
    const term right = node.operand(1);
    const auto range_of = [&](term part) { return known.of(part).range; };
    if (node.is(ops::add)) {
      within(left, range + -range_of(right), depth + 1);
      within(right, range + -range_of(left), depth + 1);
    } else if (node.is(ops::sub)) {
      within(left, range + range_of(right), depth + 1);
      within(right, range_of(left) + -range, depth + 1);
    } else if (right.is(ops::constant) && right.value().bits > 0) {
      const bound by = right.value().bits;
      if (node.is(ops::mul)) within(left, {-(-range.low / by), range.high / by}, depth + 1);
      if (node.is(ops::div)) within(left, range * by + interval{0, by - 1}, depth + 1);
    }
  }

  // Facts above the term get the ordering too, so an offset is left off.
  void attach(term node, const ordering* added) const {
    if (node.is(ops::add) && node.operand(1).is(ops::constant)) node = node.operand(0);
    value_fact fact = known.of(node);
    fact.orderings = added;
    known.learn(node, fact);
  }

  // `smaller - larger <= gap`
  void ordered(term smaller, term larger, std::int64_t gap, int depth = 0) const {
    const value_fact low = known.of(smaller);
    const value_fact high = known.of(larger);
    within(smaller, {{}, high.range.high + gap});
    within(larger, {low.range.low - gap, {}});
    if (!smaller.is(ops::constant) && !larger.is(ops::constant)) {
      const ordering* const added =
          &orderings.emplace_back(ordering{low, high, gap, low.orderings});
      attach(smaller, added);
    }
    for (std::size_t i = 0; i < 2 && depth < deepest; ++i) {
      if (smaller.is(ops::max)) {
        ordered(smaller.operand(i), larger, gap, depth + 1);
      } else if (larger.is(ops::min)) {
        ordered(smaller, larger.operand(i), gap, depth + 1);
      }
    }
  }

  void equal(term first, term second) const {
    ordered(first, second, 0);
    ordered(second, first, 0);
    if (!first.is(ops::mod) || !first.operand(1).is(ops::constant) || !second.is(ops::constant))
      return;
    const alignment aligned{first.operand(1).value().bits, second.value().bits};
    if (aligned.remainder < 0 || aligned.remainder >= aligned.modulus) return;
    value_fact fact = known.of(first.operand(0));
    fact.aligned = aligned;
    known.learn(first.operand(0), value_analysis::meet(known.of(first.operand(0)), fact));
  }

  void unequal(term first, term second) const {
    if (greatest_difference(known.of(first), known.of(second)) == 0) {
      ordered(first, second, -1);
    } else if (greatest_difference(known.of(second), known.of(first)) == 0) {
      ordered(second, first, -1);
    }
  }

  void settled(term condition, bool holds) const {
    within(condition, holds ? interval{1, 1} : interval{0, 0}, deepest);
  }
};

}  // namespace

// Only a normal form is assumed, so there is no `>` or `>=`.
void value_analysis::learn_from(term condition, bool holds, knowledge& known) const {
  const learning learn{known, *orderings};
  if (condition.is(ops::lt) || condition.is(ops::le)) {
    const bool is_strict = condition.is(ops::lt) == holds;
    return learn.ordered(condition.operand(holds ? 0 : 1), condition.operand(holds ? 1 : 0),
                         is_strict ? -1 : 0);
  }
  if (!condition.is(ops::eq) && !condition.is(ops::ne)) return learn.settled(condition, holds);
  const term first = condition.operand(0);
  const term second = condition.operand(1);
  if (condition.is(ops::eq) == holds) return learn.equal(first, second);
  learn.unequal(first, second);
  // No range says that two terms differ, so each way to ask it is given its answer.
  for (const auto& [left, right] : {std::pair(first, second), std::pair(second, first)}) {
    learn.settled(terms->make(ops::eq, left, right), false);
    learn.settled(terms->make(ops::ne, left, right), true);
  }
}

}  // namespace simplify
