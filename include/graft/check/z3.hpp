// Proves rules sound with the `z3` program. Opt-in: it needs POSIX.
//
//   graft::check_report report = graft::verify<algebra>(graft::unbounded_integers());
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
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
    const process_output output = run("(assert false)\n(check-sat)\n", 1);
    if (output.text == "unsat\n") return {};
    return "cannot run '" + options_.program +
           "': " + (output.error.empty() ? "it does not answer as Z3 does" : output.error) +
           "; install Z3 (Debian's package z3), or name it in z3_options::program";
  }

  void judge(const lowered_rule& rule, rule_verdict& verdict) const {
    std::vector<smt_case> cases;
    verdict.detail = write_cases(rule, settings_, cases);
    if (!verdict.detail.empty()) return;
    // The cases that are first asked whether they can apply at all: usually the first can.
    std::string script = cases[0].premises + "(check-sat)\n";
    for (const smt_case& one : cases) script += restart() + question(one);
    const std::vector<std::string> answers = lines_of(run(script, cases.size() + 1).text);
    verdict.status = rule_status::unknown;
    for (const std::string& line : answers) {
      // Z3 skips a command that it rejects, so no answer can be trusted then.
      if (line == "sat" || line == "unsat" || line == "unknown" || line == "timeout") continue;
      verdict.detail = "z3 says " + line;
      return;
    }
    bool settled = true;
    for (std::size_t i = 0; i < cases.size(); ++i) {
      const std::string_view answer = i + 1 < answers.size() ? answers[i + 1] : std::string_view{};
      if (answer == "sat") return refute(rule, cases[i], verdict);
      settled = settled && answer == "unsat";
    }
    if (!settled) {
      verdict.detail = "z3 gave up";
    } else if (answers[0] == "unsat" && !may_apply(cases)) {
      verdict = {verdict.rule, rule_status::not_expressible, std::string(never_applies)};
    } else {
      verdict.status = rule_status::proved;
    }
  }

 private:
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

  std::string limits() const {
    return applied("set-option :rlimit", {decimal(options_.effort)}) +
           applied("set-option :timeout", {decimal(options_.milliseconds)}) + '\n';
  }
  std::string restart() const { return "(reset)\n" + limits(); }
  static std::string question(const smt_case& one) {
    return one.premises + one.goal + "(check-sat)\n";
  }

  process_output run(const std::string& script, std::size_t questions) const {
    const std::uint64_t seconds = questions * (options_.milliseconds / 1000 + 1) + 10;
    return run_process({options_.program, "-smt2", "-in", "-T:" + decimal(seconds)},
                       limits() + script);
  }

  bool may_apply(const std::vector<smt_case>& cases) const {
    std::string script;
    std::string if_none;
    for (const smt_case& one : cases) {
      script += one.premises + "(check-sat)\n" + restart();
      if_none += "unsat\n";
    }
    return run(script, cases.size()).text != if_none;
  }

  void refute(const lowered_rule& rule, const smt_case& one, rule_verdict& verdict) const {
    const obligation claim(rule, settings_, one.which);
    if (claim.approximate.any()) {
      verdict.status = rule_status::not_expressible;
      verdict.detail.append(claim.approximate.words).append(claim.approximate.subject);
      return;
    }
    std::string script = question(one);
    for (wire at = 0; at < claim.gates.size(); ++at)
      script += applied("eval", {wire_name(at), ":completion true"}) + '\n';
    const std::vector<std::string> lines = lines_of(run(script, 1).text);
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
  return judge_each(
      rules, [&](const lowered_rule& rule, rule_verdict& verdict) { prover.judge(rule, verdict); });
}

}  // namespace detail::check

/// Reports each rule as proved, refuted with values, unknown or not expressible. Without a working
/// `z3` the report has an `error`, and no verdicts.
template <const auto& Rules>
  requires any_rule_set<decltype(Rules)>
check_report verify(const semantics& meanings, const z3_options& options = {}) {
  return detail::check::verify(detail::check::table_for(Rules), meanings.settings, options);
}

}  // namespace graft
