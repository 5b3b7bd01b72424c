#include "simplify/inspect.hpp"

#include <graft/check/decision_tree.hpp>
#include <graft/check/exhaustive.hpp>
#include <graft/check/termination.hpp>
#include <graft/check/why_not.hpp>
#include <graft/check/z3.hpp>

#include "simplify/meanings.hpp"
#include "simplify/rules.hpp"
#include "simplify/search.hpp"

namespace simplify {

bool is_rule(std::string_view name) {
  for (std::size_t i = 0; i < all_rules.size(); ++i) {
    if (all_rules[i].name == name) return true;
  }
  return false;
}

std::string explain(std::string_view rule, term root, value_facts& facts) {
  return graft::why_not_within<all_rules, search_rules>(rule, root, traits{},
                                                        graft::with_context(facts))
      .text;
}

std::string tree_as_dot() { return graft::decision_tree_of<all_rules>().dot(); }

graft::rule_counts new_counts() { return graft::rule_counts(all_rules); }

graft::check_report test_exhaustively(std::int64_t least, std::int64_t most,
                                      std::string_view only) {
  return graft::test_exhaustively<all_rules>(rules::meanings, least, most, only);
}

graft::check_report check_termination() {
  return graft::check_termination<all_rules>(rules::order);
}

graft::check_report verify_rules() {
  graft::check_report report = graft::verify<all_rules>(rules::meanings);
  for (graft::rule_verdict& verdict : report.verdicts) {
    if (verdict.status == graft::rule_status::proved ||
        verdict.status == graft::rule_status::refuted) {
      continue;
    }
    const graft::rule_verdict tested = test_exhaustively(-6, 6, verdict.rule.name).verdicts[0];
    if (tested.status == graft::rule_status::refuted) {
      verdict = tested;
    } else {
      verdict.detail += tested.status == graft::rule_status::passed
                            ? "; it holds for all values from -6 to 6"
                            : "; untested, as " + tested.detail;
    }
  }
  return report;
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
          std::to_string(all_rules.size()) + " rules are proved to terminate\n" + proofs.text();
  static_cast<void>(std::fputs(text.c_str(), out));
  return proofs.count(graft::rule_status::refuted) == 0 ? 0 : 1;
}

}  // namespace simplify
