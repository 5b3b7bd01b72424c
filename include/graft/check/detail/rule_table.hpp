// A rule set as checks read it at run time: without its type, and lowered on the heap.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include <graft/check/detail/heap_rule.hpp>
#include <graft/check/report.hpp>
#include <graft/ir/detail/config.hpp>
#include <graft/match/search.hpp>

namespace graft::detail::check {

struct rule_table {
  const rule_entry* entries;
  const syntax* nodes;
  int count;

  // `count` if no rule has the name.
  constexpr int find(std::string_view name) const {
    int at = 0;
    while (at < count && entries[at].info.name != name) ++at;
    return at;
  }
};

template <any_rule_set Set>
constexpr rule_table table_for(const Set& rules) {
  return {rules.entries, rules.nodes, rules.rule_count};
}

// Lowers one rule after another.
template <class = on_demand>
class basic_lowering {
 public:
  explicit basic_lowering(const rule_table& rules) : rules_(rules), storage_(1) {}

  // Valid until the next call.
  const heap_rule& operator()(int index) {
    return storage_.front().emplace(rules_.nodes + rules_.entries[index].first,
                                    rules_.entries[index].size);
  }

 private:
  rule_table rules_;
  std::vector<std::optional<heap_rule>> storage_;
};
using lowering = basic_lowering<>;

inline constexpr std::string_view malformed_rule =
    "a rule has a mistake, which static_assert(graft::well_formed<rules>) explains";

// `judge(resolved rule, verdict)` fills in each verdict.
template <class Judge>
check_report judge_each(const rule_table& rules, const Judge& judge) {
  check_report report;
  lowering lower_rule(rules);
  for (int i = 0; i < rules.count; ++i) {
    const resolved::rule& rule = lower_rule(i);
    rule_verdict verdict{rules.entries[i].info, rule_status::not_expressible, {}};
    if (rule.problem.what == mistake::none) {
      judge(rule, verdict);
    } else {
      verdict.detail = malformed_rule;
    }
    report.verdicts.push_back(verdict);
  }
  return report;
}

}  // namespace graft::detail::check
