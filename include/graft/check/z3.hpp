// Proves rules sound with the `z3` program. Opt-in: it needs POSIX.
//
//   graft::check_report report = graft::verify<algebra>(graft::unbounded_integers());
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <graft/check/detail/process.hpp>
#include <graft/check/detail/smt_values.hpp>
#include <graft/check/smt.hpp>

namespace graft {

/// The limits are for each case of a rule.
struct z3_options {
  std::string program = "z3";      ///< a path, or a name to look up in `PATH`
  unsigned effort = 20'000'000;    ///< Z3's `rlimit`, which does not depend on the machine's load
  unsigned milliseconds = 20'000;  ///< for the searches that Z3 does not count
};

namespace detail::check {

class z3_prover {
 public:
  z3_prover(const semantic_settings& settings, const z3_options& options)
      : settings_(settings), options_(options) {}

  // Why the program is of no use, or nothing.
  std::string unavailable() const {
    const process_output output = run_alone("(assert false)\n(check-sat)\n");
    if (output.text == "unsat\n") return {};
    return "cannot run '" + options_.program +
           "': " + (output.error.empty() ? "it does not answer as Z3 does" : output.error) +
           "; install Z3 (Debian's package z3), or name it in z3_options::program";
  }

  // Starting Z3 costs more than most proofs, so one process first takes a brief look at them all.
  check_report verify(const rule_table& rules) const {
    std::vector<std::vector<smt_case>> cases(static_cast<std::size_t>(rules.count));
    std::vector<std::string> questions;
    std::vector<std::string> bounds;
    check_report report;
    lowering lower_rule(rules);
    for (int i = 0; i < rules.count; ++i) {
      std::vector<smt_case>& own = cases[static_cast<std::size_t>(i)];
      const resolved::rule& rule = lower_rule(i);
      report.verdicts.push_back(
          {rules.entries[i].info, rule_status::not_expressible, write_cases(rule, settings_, own)});
      bounds.push_back(bound_of(rule, settings_));
      if (!report.verdicts.back().detail.empty()) own.clear();
      if (!own.empty()) questions.push_back(own[0].premises);
      for (const smt_case& one : own) questions.push_back(one.premises + one.goal + one.lemmas);
    }
    const std::vector<std::string> answers = glance_at(questions);
    const std::string* next = answers.data();
    for (std::size_t i = 0; i < cases.size(); ++i) {
      if (cases[i].empty()) continue;
      rule_verdict& verdict = report.verdicts[i];
      if (const smt_case* wrong = settle(cases[i], next + 1, verdict)) {
        refute(lower_rule(static_cast<int>(i)), *wrong, verdict);
      } else if (verdict.status == rule_status::proved && *next != "sat") {
        require_instance(cases[i], verdict);
      }
      if (verdict.status == rule_status::proved && !bounds[i].empty())
        verdict = {verdict.rule, rule_status::passed, bounds[i]};
      next += cases[i].size() + 1;
    }
    return report;
  }

 private:
  static constexpr unsigned glance_milliseconds = 200;

  static std::vector<std::string> lines_of(std::string_view text) {
    std::vector<std::string> lines;
    for (std::size_t begin = 0, end = 0; begin < text.size(); begin = end + 1) {
      end = text.find('\n', begin);
      if (end == std::string_view::npos) end = text.size();
      const std::string_view line = text.substr(begin, end - begin);
      if (line.starts_with(' ') && !lines.empty()) {
        lines.back() += line;
      } else {
        lines.emplace_back(line);
      }
    }
    return lines;
  }

  // Z3's own clock ends it even where a search ignores the other limits.
  process_output run(const std::string& script, std::uint64_t milliseconds) const {
    return run_process(
        {options_.program, "-smt2", "-in", "-T:" + decimal(milliseconds / 1000 + 10)}, script);
  }

  process_output run_alone(const std::string& script) const {
    return run(applied("set-option :rlimit", {decimal(options_.effort)}) +
                   applied("set-option :timeout", {decimal(options_.milliseconds)}) + script,
               options_.milliseconds);
  }

  // All that Z3 prints for each. It skips a command that it rejects, so only a bare answer counts.
  std::vector<std::string> glance_at(const std::vector<std::string>& questions) const {
    const unsigned limit =
        options_.milliseconds < glance_milliseconds ? options_.milliseconds : glance_milliseconds;
    std::string script = applied("set-option :timeout", {decimal(limit)});
    for (std::size_t i = 0; i < questions.size(); ++i)
      script += "(push)\n" + questions[i] + "(check-sat)(pop)(echo \"end " + decimal(i) + "\")\n";
    std::vector<std::string> answers(questions.size());
    std::size_t count = 0;
    std::string printed;
    for (const std::string& line : lines_of(run(script, questions.size() * limit).text)) {
      if (count < answers.size() && line == "end " + decimal(count)) {
        answers[count++] = std::exchange(printed, {});
      } else {
        printed += line;
      }
    }
    return answers;
  }

  // Gives a case that has a counterexample, or else fills in the verdict.
  const smt_case* settle(const std::vector<smt_case>& cases, const std::string* glances,
                         rule_verdict& verdict) const {
    for (std::size_t i = 0; i < cases.size(); ++i) {
      if (glances[i] == "sat") return &cases[i];
    }
    verdict.status = rule_status::proved;
    for (std::size_t i = 0; i < cases.size(); ++i) {
      if (glances[i] == "unsat") continue;
      const std::string answer = ask(cases[i], {}).text;
      if (answer == "sat\n") return &cases[i];
      if (answer == "unsat\n") continue;
      verdict = {verdict.rule, rule_status::unknown, why_undecided(answer)};
      // The other cases would take as long. After a crash, one of them may yet refute the rule.
      if (gave_up(answer)) break;
    }
    return nullptr;
  }

  static bool gave_up(std::string_view answer) {
    return answer.ends_with("unknown\n") || answer.ends_with("timeout\n");
  }

  static std::string why_undecided(std::string_view answer) {
    if (answer.starts_with("(error")) return "z3 says " + lines_of(answer)[0];
    return gave_up(answer) ? "z3 gave up" : "z3 ended without an answer";
  }

  // Lemmas help some searches, and mislead others.
  process_output ask(const smt_case& one, const std::string& afterwards) const {
    const std::string ending = "(check-sat)\n" + afterwards;
    process_output output = run_alone(one.premises + one.goal + one.lemmas + ending);
    if (one.lemmas.empty() || output.text.starts_with("sat") || output.text.starts_with("unsat"))
      return output;
    return run_alone(one.premises + one.goal + ending);
  }

  // A rule that never applies has no counterexample either, so a proof stands only once Z3 has
  // found values to which the rule applies. Silence must not pass for that.
  void require_instance(const std::vector<smt_case>& cases, rule_verdict& verdict) const {
    std::vector<std::string> questions;
    for (const smt_case& one : cases) {
      if (!one.which.is_law()) questions.push_back(one.premises);
    }
    const std::vector<std::string> glances = glance_at(questions);
    for (const std::string& glance : glances) {
      if (glance == "sat") return;
    }
    rule_verdict without{verdict.rule, rule_status::not_expressible, std::string(never_applies)};
    for (std::size_t i = 0; i < questions.size(); ++i) {
      if (glances[i] == "unsat") continue;
      const std::string answer = run_alone(questions[i] + "(check-sat)\n").text;
      if (answer == "sat\n") return;
      if (answer == "unsat\n") continue;
      without = {verdict.rule, rule_status::unknown,
                 why_undecided(answer) + " when asked whether the rule ever applies"};
    }
    verdict = std::move(without);
  }

  void refute(const resolved::rule& rule, const smt_case& one, rule_verdict& verdict) const {
    const obligation claim(rule, settings_, one.which);
    if (claim.approximate.any()) {
      verdict.status = rule_status::not_expressible;
      verdict.detail.append(claim.approximate.words).append(claim.approximate.subject);
      return;
    }
    std::string script;
    for (wire at = 0; at < claim.gates.size(); ++at)
      script += applied("eval", {wire_name(at), ":completion true"}) + '\n';
    const std::vector<std::string> lines = lines_of(ask(one, script).text);
    verdict.status = rule_status::refuted;
    if (lines.size() != static_cast<std::size_t>(claim.gates.size()) + 1 || lines[0] != "sat") {
      verdict.detail = "z3 found a counterexample, but did not give its values";
      return;
    }
    bool fits = true;
    claim.append_counterexample(verdict.detail, [&](wire at) {
      const scalar_type type = claim.gates.type_of(at);
      const auto value = read_smt_value(lines[static_cast<std::size_t>(at) + 1], type);
      fits = fits && value;
      return value.value_or(scalar{0, type});
    });
    if (!fits) verdict.detail = "z3 found a counterexample with numbers beyond 64 bits";
  }

  const semantic_settings& settings_;
  const z3_options& options_;
};

inline check_report verify(const rule_table& rules, const semantic_settings& settings,
                           const z3_options& options) {
  if (!settings.misuse.empty()) return {{}, std::string(settings.misuse)};
  const z3_prover prover(settings, options);
  if (const std::string error = prover.unavailable(); !error.empty()) return {{}, error};
  return prover.verify(rules);
}

}  // namespace detail::check

/// Reports each rule as proved, refuted with values, unknown or not expressible. A rule on lists or
/// chains is checked up to a length, and so at best has passed. Without a working
/// `z3` the report has an `error`, and no verdicts.
template <const auto& Rules>
  requires any_rule_set<decltype(Rules)>
check_report verify(const semantics& meanings, const z3_options& options = {}) {
  return detail::check::verify(detail::check::table_for(Rules), meanings.settings, options);
}

}  // namespace graft
