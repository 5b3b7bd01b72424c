// Rules as SMT-LIB scripts, for any solver. check/z3.hpp runs them.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include <graft/check/detail/division_lemmas.hpp>
#include <graft/check/detail/obligation.hpp>
#include <graft/check/detail/rule_table.hpp>
#include <graft/check/detail/smt_writer.hpp>

namespace graft {

struct smt_rule {
  rule_info rule;
  /// One for each variant, typing and arm. The rule is sound if all are `unsat`.
  std::vector<std::string> scripts;
  /// Why there are none.
  std::string not_expressible;
};

namespace detail::check {

struct smt_case {
  rule_case which;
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
  for (rule_case at; at.variant < rule.variant_count; at = next_case(rule, settings, at)) {
    const obligation claim(rule, settings, at);
    if (const remark& gap = claim.inexpressible; gap.any())
      return std::string(gap.words).append(gap.subject);
    if (claim.gates.contradictory) continue;
    smt_writer writer(claim.gates, settings);
    cases.push_back(
        {at, writer.logic(), writer.script(), applied("assert", {wire_name(claim.wrong)}) + '\n'});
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
    for (const smt_case& one : cases) {
      std::string title(added.rule.name);
      append_pattern(title += ": ", rule, rule.variants[one.which.variant]);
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
