// What a check of a rule set finds: a verdict on each rule.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include <graft/ir/detail/config.hpp>
#include <graft/ir/print.hpp>
#include <graft/pattern/rule.hpp>

namespace graft {

enum class rule_status {
  proved,
  passed,           ///< No test found a fault, or the user vouches for it. That is no proof.
  refuted,          ///< The verdict's detail has the counterexample.
  unknown,          ///< The check gave up.
  not_expressible,  ///< The rule holds something that has no meaning for the check.
};

struct rule_verdict {
  rule_info rule;
  rule_status status;
  std::string detail;
};

namespace detail {

template <class = on_demand>
struct basic_check_report {
  std::vector<rule_verdict> verdicts;  ///< in the order of the rules
  std::string error;                   ///< Why the check could not run; empty if it did.

  std::size_t count(rule_status status) const {
    std::size_t found = 0;
    for (const rule_verdict& verdict : verdicts) found += verdict.status == status ? 1 : 0;
    return found;
  }
  bool all_proved() const { return error.empty() && count(rule_status::proved) == verdicts.size(); }
  /// Whether every rule was proved or passed.
  bool all_passed() const {
    return error.empty() &&
           count(rule_status::proved) + count(rule_status::passed) == verdicts.size();
  }

  /// Null if no rule has the name.
  const rule_verdict* find(std::string_view name) const {
    for (const rule_verdict& verdict : verdicts) {
      if (verdict.rule.name == name) return &verdict;
    }
    return nullptr;
  }

  /// A line for each verdict that has a detail, and then `P proved, R refuted, U unknown`. Any
  /// that passed are counted before those, and any that are not expressible after them.
  std::string text() const {
    if (!error.empty()) return "error: " + error + '\n';
    constexpr const char* words[] = {"proved", "passed", "refuted", "unknown", "not expressible"};
    std::string lines;
    for (const rule_verdict& verdict : verdicts) {
      if (verdict.detail.empty()) continue;
      lines.append(verdict.rule.name).append(": ").append(words[static_cast<int>(verdict.status)]);
      lines.append(": ").append(verdict.detail) += '\n';
    }
    const auto tally = [&](std::size_t number, const char* label) {
      detail::append_digits(lines, number);
      lines += label;
    };
    if (count(rule_status::passed) != 0) tally(count(rule_status::passed), " passed, ");
    tally(count(rule_status::proved), " proved, ");
    tally(count(rule_status::refuted), " refuted, ");
    tally(count(rule_status::unknown), " unknown");
    if (count(rule_status::not_expressible) != 0) {
      lines += ", ";
      tally(count(rule_status::not_expressible), " not expressible");
    }
    return lines += '\n';
  }
};

}  // namespace detail

using check_report = detail::basic_check_report<>;

}  // namespace graft
