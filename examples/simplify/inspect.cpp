#include "simplify/inspect.hpp"

#include <cstddef>
#include <optional>
#include <span>

#include <graft/check/decision_tree.hpp>
#include <graft/check/exhaustive.hpp>
#include <graft/check/random_test.hpp>
#include <graft/check/termination.hpp>
#include <graft/check/why_not.hpp>
#include <graft/check/z3.hpp>

#include "simplify/meanings.hpp"
#include "simplify/orders.hpp"
#include "simplify/rules.hpp"
#include "simplify/rules/searching.hpp"
#include "simplify/search.hpp"

namespace simplify {
namespace {

// Half of its variables have bounds, and some an alignment, so that guards on facts can hold.
struct random_model {
  static constexpr std::size_t variables = 8;
  arena terms;

  term variable(std::size_t index, graft::scalar_type type) {
    namespace ops = graft::ops;
    const term name = terms.variable(std::string(1, static_cast<char>('a' + index)), type);
    if (type.is_boolean() || index < variables / 2) return name;
    const auto number = static_cast<std::int64_t>(index);
    if (index + 1 == variables) return terms.make(ops::mul, name, terms.constant(12));
    return terms.make(ops::mod, name, terms.constant(number - 2));
  }

  // Nothing where 64 bits overflow.
  static std::optional<graft::scalar> evaluate(term root, std::span<const graft::scalar> values) {
    namespace ops = graft::ops;
    using arithmetic = traits::arithmetic;
    using result = std::optional<graft::scalar>;
    if (root.is(ops::constant)) return root.value();
    if (root.is(ops::variable)) return values[static_cast<std::size_t>(root.name()[0] - 'a')];
    result operands[3];
    for (std::size_t i = 0; i < root.arity(); ++i) {
      operands[i] = evaluate(root.operand(i), values);
      if (!operands[i]) return std::nullopt;
    }
    const bool holds = operands[0]->bits != 0;
    if (root.is(ops::logical_not)) return graft::scalar::of(!holds);
    if (root.is(ops::select)) return operands[holds ? 1 : 2];
    if (root.is(ops::logical_and) || root.is(working::both)) return operands[holds ? 1 : 0];
    if (root.is(ops::logical_or) || root.is(working::one_of)) return operands[holds ? 0 : 1];
    const auto applied = [&](auto op) { return arithmetic::apply(op, *operands[0], *operands[1]); };
    if (root.is(working::summed)) return applied(ops::add);
    if (root.is(working::times)) return applied(ops::mul);
    if (root.is(working::lesser)) return applied(ops::min);
    if (root.is(working::larger)) return applied(ops::max);
    result value;
    const auto compute = [&](auto... op) { ((value = root.is(op) ? applied(op) : value), ...); };
    const auto compare = [&](auto... op) {
      ((value = root.is(op)
                    ? graft::scalar::of(*arithmetic::compare(op, *operands[0], *operands[1]))
                    : value),
       ...);
    };
    compute(ops::add, ops::sub, ops::mul, ops::div, ops::mod, ops::min, ops::max);
    compare(ops::lt, ops::le, ops::gt, ops::ge, ops::eq, ops::ne);
    return value;
  }
};

constexpr auto running_together = basic_rules + rules::deciding;

template <const auto& Rules>
struct named {
  static constexpr const auto& rules = Rules;
};

// The sets whose rules can fire on a line. Observers are not told of the steps of a proof.
template <class Use>
void for_each_firing_set(const Use& use) {
  use(named<running_together>{});
  use(named<rules::spreading>{});
  use(named<rules::gathering>{});
}

void append(graft::check_report& all, const graft::check_report& more) {
  all.verdicts.insert(all.verdicts.end(), more.verdicts.begin(), more.verdicts.end());
  if (all.error.empty()) all.error = more.error;
}

template <class Check>
graft::check_report check_all_sets(const Check& check) {
  graft::check_report all;
  for_each_firing_set([&](auto set) { append(all, check(set)); });
  append(all, check(named<proof_rules>{}));
  append(all, check(named<rules::searching>{}));
  return all;
}

template <class Set>
bool has_rule(std::string_view name) {
  for (std::size_t i = 0; i < Set::rules.size(); ++i) {
    if (Set::rules[i].name == name) return true;
  }
  return false;
}

// A rule that Z3 leaves open is tested on a small range.
template <const auto& Rules>
void test_instead(graft::rule_verdict& verdict) {
  const graft::rule_verdict tested =
      graft::test_exhaustively<Rules>(rules::meanings, -4, 4, verdict.rule.name).verdicts[0];
  if (tested.status == graft::rule_status::refuted) {
    verdict = tested;
  } else {
    verdict.detail += tested.status == graft::rule_status::passed
                          ? "; it holds for all values from -4 to 4"
                          : "; untested, as " + tested.detail;
  }
}

}  // namespace

bool is_rule(std::string_view name) {
  bool found = false;
  for_each_firing_set([&]<class Set>(Set) { found = found || has_rule<Set>(name); });
  return found;
}

std::string explain(std::string_view rule, term root, context& facts) {
  std::string text;
  for_each_firing_set([&]<class Set>(Set) {
    if (has_rule<Set>(rule)) {
      text = graft::why_not_within<Set::rules, search_both>(rule, root, traits{},
                                                            graft::with_context(facts))
                 .text;
    }
  });
  return text;
}

std::string tree_as_dot() { return graft::decision_tree_of<running_together>().dot(); }

graft::rule_counts new_counts() {
  return graft::rule_counts(running_together, rules::spreading, rules::gathering);
}

// Each pass runs on its own, so each has an order of its own.
graft::check_report check_termination() {
  graft::check_report all = graft::check_termination<running_together>();
  append(all, graft::check_termination<rules::spreading>(rules::marking));
  append(all, graft::check_termination<rules::gathering>(rules::pairing));
  append(all, graft::check_termination<rules::statements>(rules::stating));
  append(all, graft::check_termination<rules::linear_forms>(rules::sorting));
  append(all, graft::check_termination<rules::clauses>(rules::working_off));
  return all;
}

graft::check_report test_randomly(std::uint64_t seed) {
  random_model model;
  context facts(model.terms);
  // The integers are unbounded, which 64 bits can stand in for only away from their ends.
  const graft::random_options sampling{.seed = seed,
                                       .firings = 8,
                                       .evaluations = 6,
                                       .variables = random_model::variables,
                                       .extremes = false};
  return graft::random_test<basic_rules, search_basic>(model, sampling, traits{},
                                                       graft::with_context(facts));
}

graft::check_report verify_rules() {
  return check_all_sets([]<class Set>(Set) {
    graft::check_report report = graft::verify<Set::rules>(rules::meanings, {.effort = 500'000});
    for (graft::rule_verdict& verdict : report.verdicts) {
      if (verdict.status == graft::rule_status::unknown) test_instead<Set::rules>(verdict);
    }
    return report;
  });
}

int verify(std::FILE* out) {
  const graft::check_report proofs = verify_rules();
  if (!proofs.error.empty()) {
    static_cast<void>(std::fprintf(stderr, "graft-simplify: %s\n", proofs.error.c_str()));
    return 2;
  }
  std::string text;
  const graft::check_report ending = check_termination();
  for (const graft::rule_verdict& verdict : ending.verdicts) {
    if (verdict.status == graft::rule_status::proved) continue;
    text.append(verdict.rule.name).append(": not proved to terminate: ") += verdict.detail + '\n';
  }
  text += std::to_string(ending.count(graft::rule_status::proved)) + " of " +
          std::to_string(ending.verdicts.size()) + " rules are proved to terminate\n" +
          proofs.text();
  static_cast<void>(std::fputs(text.c_str(), out));
  return proofs.count(graft::rule_status::refuted) == 0 ? 0 : 1;
}

}  // namespace simplify
