// Rules as SMT-LIB scripts, for any solver. check/z3.hpp runs them.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include <graft/check/detail/case_walk.hpp>
#include <graft/check/detail/division_lemmas.hpp>
#include <graft/check/detail/rule_table.hpp>
#include <graft/check/detail/smt_writer.hpp>

namespace graft {

struct smt_rule {
  rule_info rule;
  /// One for each variant, layout of lists, typing and arm, and for each law of a chain. If all
  /// are `unsat`, the rule is sound within its `bound`.
  std::vector<std::string> scripts;
  /// Why there are none.
  std::string not_expressible;
  /// Of a rule on lists or chains: the lengths that the scripts cover. Empty for other rules.
  std::string bound{};
};

namespace detail::check {

struct smt_case {
  rule_case which;
  std::string subject;
  std::string_view logic;
  std::string premises;
  std::string goal;
  std::string lemmas{};
};

// Cases that plainly cannot apply are left out. Gives the reason if the rule has no cases.
inline std::string write_cases(const resolved::rule& rule, const semantic_settings& settings,
                               std::vector<smt_case>& cases) {
  if (!settings.misuse.empty()) return std::string(settings.misuse);
  if (rule.problem.what != mistake::none) return std::string(malformed_rule);
  for (case_walk walk; !walk.is_over(rule);) {
    const rule_case at = walk.current();
    const obligation claim(rule, settings, at);
    if (const remark& gap = claim.inexpressible; gap.any())
      return std::string(gap.words).append(gap.subject);
    walk.advance(rule, settings, claim);
    if (claim.gates.contradictory) continue;
    smt_writer writer(claim.gates, settings);
    cases.push_back({at,
                     {},
                     writer.logic(),
                     writer.script(),
                     applied("assert", {wire_name(claim.wrong)}) + '\n'});
    claim.append_subject(cases.back().subject);
    if (writer.is_incomplete()) return "a bitwise operator on unbounded integers";
    if (settings.numbers == number_model::unbounded)
      cases.back().lemmas = division_lemmas(claim.gates).script();
  }
  return std::string(cases.empty() ? never_applies : "");
}

inline std::vector<smt_rule> to_smt(const rule_table& rules, const semantic_settings& settings) {
  std::vector<smt_rule> exported;
  lowering lower_rule(rules);
  for (int i = 0; i < rules.count; ++i) {
    const resolved::rule& rule = lower_rule(i);
    std::vector<smt_case> cases;
    exported.push_back({rules.entries[i].info, {}, write_cases(rule, settings, cases)});
    smt_rule& added = exported.back();
    if (!added.not_expressible.empty()) continue;
    added.bound = bound_of(rule, settings);
    for (const smt_case& one : cases) {
      const std::string title = std::string(added.rule.name) + ": " + one.subject;
      added.scripts.push_back(smt_comment(title) + applied("set-logic", {one.logic}) + '\n' +
                              one.premises + one.goal + one.lemmas + "(check-sat)\n");
    }
  }
  return exported;
}

}  // namespace detail::check

/// Each rule with its guard and folds. A lambda or a query without a meaning may give anything.
template <const auto& Rules>
  requires any_rule_set<decltype(Rules)>
std::vector<smt_rule> to_smt(const semantics& meanings) {
  return detail::check::to_smt(detail::check::table_for(Rules), meanings.settings);
}

}  // namespace graft
