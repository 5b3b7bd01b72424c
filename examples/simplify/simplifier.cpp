#include "simplify/simplifier.hpp"

#include <algorithm>
#include <numeric>
#include <span>

#include <graft/bind/lets.hpp>
#include <graft/ir/walk.hpp>

namespace simplify {
namespace {

namespace ops = graft::ops;

// Pairs of comparisons merge in one round, so this many rounds merge 256 comparisons of one term.
constexpr int most_rounds = 8;

// Beyond what the size of the term earns. A sum that shares its parts can be exponentially long.
constexpr std::size_t gathering_steps = 10'000;

// Each case of a proof nests one deeper. Nearly all proofs that succeed are well within these.
constexpr std::size_t proof_steps = 2000;
constexpr std::size_t proof_depth = 32;

std::size_t distinct_operators(term root) {
  std::size_t count = 0;
  graft::walk(root, [&](term node) { count += node.arity() != 0 ? 1 : 0; });
  return count;
}

// The passes over one term, which share its budget of steps.
class pipeline {
 public:
  pipeline(arena& terms, term input, const pass_options& options)
      : terms_(terms), options_(options), result_(run_basic(input, options)) {
    options_.limits.proof_steps = proof_steps;
    options_.limits.proof_depth = proof_depth;
  }

  pass_result finish() {
    decide();
    for (int round = 0; round < most_rounds && gather(); ++round) {
    }
    decide_from_premises();
    return result_;
  }

 private:
  nest nests() const { return options_.facts.nest_facts::of(result_.node); }
  bool is_stopped() const { return result_.reason != graft::stop_reason::done; }

  std::size_t steps_left() const {
    return options_.limits.steps - std::min(options_.limits.steps, result_.steps);
  }

  void apply(pass_result (&pass)(term, const pass_options&), std::size_t most_steps = SIZE_MAX) {
    if (is_stopped()) return;
    pass_options own = options_;
    own.limits.steps = std::min(steps_left(), most_steps);
    const std::size_t earlier = result_.steps;
    result_ = pass(result_.node, own);
    result_.steps += earlier;
  }

  void decide() {
    if (nests().has_condition || !options_.assumed.empty()) apply(run_deciding);
  }

  // Gathering undoes factoring and sharing, so its result is kept only if it is smaller.
  bool gather() {
    if (is_stopped() || !nests().repeats_below) return false;
    const term before = result_.node;
    const bool has_own_limit = gathering_steps < steps_left();
    apply(run_gathering, gathering_steps);
    if (is_stopped() && has_own_limit) {
      result_ = {before, graft::stop_reason::done, result_.steps, {}};
      return false;
    }
    if (result_.node != before) apply(run_basic);
    if (result_.node != before) decide();
    if (!is_stopped() && distinct_operators(result_.node) < distinct_operators(before)) return true;
    result_.node = before;
    return false;
  }

  // A proof reads only the bounds of what is assumed. In the goal itself, it can use all of that.
  void decide_from_premises() {
    const term claim = result_.node;
    if (options_.assumed.empty() || !claim.type().is_boolean() || claim.is(ops::constant)) return;
    for (const bool value : {true, false}) {
      term objection = value ? terms_.make(ops::logical_not, claim) : claim;
      for (const term premise : options_.assumed)
        objection = terms_.make(ops::logical_and, objection, premise);
      const pass_options own{options_.facts, options_.limits, {}, {}};
      if (is_stopped() || run_deciding(objection, own).node != terms_.constant(false)) continue;
      result_.node = terms_.constant(value);
      return;
    }
  }

  arena& terms_;
  pass_options options_;
  pass_result result_;
};

}  // namespace

std::size_t node_count(term root) {
  return graft::fold_up<std::size_t>(root, [](term /*node*/, std::span<std::size_t> counts) {
    return std::accumulate(counts.begin(), counts.end(), std::size_t{1});
  });
}

void simplifier::clear() {
  assumed_.clear();
  facts_.clear();
  terms_.clear();
}

void simplifier::assume(term condition) {
  // The analysis reads only normal forms.
  assumed_.push_back(
      run_basic(graft::inline_lets(condition, let_traits{}), {facts_, {}, {}, {}}).node);
}

graft::rewrite_result<term> simplifier::run(term input, const graft::budget& limits,
                                            observers watching) {
  const std::size_t terms_before = terms_.size();
  const term shared = graft::inline_lets(input, let_traits{});
  graft::rewrite_result<term> result =
      pipeline(terms_, shared, {facts_, limits, watching, assumed_}).finish();
  result.node = graft::introduce_lets(result.node, let_traits{});

  // Every rule shrinks a tree, but one that looks inside a shared term can undo the sharing. That
  // takes many new terms, so only then are the nodes counted.
  const bool suspect = terms_.size() > 4 * terms_before + 1000;
  if (suspect && node_count(result.node) > node_count(input)) result.node = input;
  return result;
}

}  // namespace simplify
