// Tests a rule's soundness on every combination of values from a small range.
//
//   static_assert(graft::sound_between<algebra, "cancel", -4, 4>);
#pragma once

#include <cstdint>
#include <limits>
#include <string>
#include <string_view>

#include <graft/check/detail/case_walk.hpp>
#include <graft/check/detail/enumerate.hpp>
#include <graft/check/detail/message.hpp>
#include <graft/check/detail/rule_table.hpp>
#include <graft/ir/detail/config.hpp>

namespace graft {
namespace detail::check {

inline constexpr semantics default_semantics = unbounded_integers();

template <class = on_demand>
struct basic_exhaustive_test {
  case_walk cases;
  search_position position;
  bool finished = false;
  rule_status status = rule_status::passed;
  message detail;

  constexpr void finish(rule_status found, std::string_view words, std::string_view more = {}) {
    finished = true;
    status = found;
    detail += words;
    detail += more;
  }

  // Goes on for about `fuel` gates.
  constexpr basic_exhaustive_test resumed(const resolved::rule& rule,
                                          const semantic_settings& settings, std::int64_t least,
                                          std::int64_t most, std::int64_t fuel) const {
    basic_exhaustive_test test = *this;
    while (!test.finished && fuel > 0) {
      if (!test.cases.is_over(rule)) {
        test.run_case(rule, settings, least, most, fuel);
      } else if (test.position.applied) {
        test.finished = true;
      } else {
        test.finish(rule_status::unknown, "it applies to no values in the range");
      }
    }
    return test;
  }

 private:
  constexpr void run_case(const resolved::rule& rule, const semantic_settings& settings,
                          std::int64_t least, std::int64_t most, std::int64_t& fuel) {
    const rule_case current = cases.current();
    const obligation claim(rule, settings, current);
    if (const remark& gap = claim.inexpressible; gap.any())
      return finish(rule_status::not_expressible, gap.words, gap.subject);
    if (claim.gates.has_wide_literal)
      return finish(rule_status::not_expressible, "a number beyond 64 bits, which verify can take");
    enumerator values(claim.gates, settings.numbers == number_model::unbounded, least, most);
    if (!values.can_run()) {
      return finish(rule_status::not_expressible,
                    "floats, meanings in SMT-LIB, or more than 32 unknowns");
    }
    const bool had_applied = position.applied;
    const search_end end = values.run(claim.wrong, position, fuel);
    if (current.is_law()) position.applied = had_applied;
    if (end == search_end::exhausted) {
      cases.advance(rule, settings, claim);
      position.depth = 0;
      fuel -= 200 + 20 * claim.gates.size();  // for making the formula
    } else if (end == search_end::found && claim.approximate.any()) {
      finish(rule_status::not_expressible, claim.approximate.words, claim.approximate.subject);
    } else if (end == search_end::found) {
      claim.append_counterexample(detail, [&](wire at) { return values.value_of(at); });
      finish(rule_status::refuted, {});
    }
  }
};
using exhaustive_test = basic_exhaustive_test<>;

// A compile-time test runs in rounds, each a constant evaluation of its own.
inline constexpr std::int64_t fuel_for_round = 12'000;
inline constexpr int max_rounds = 100;

template <const auto& Rules, int Rule, std::int64_t Least, std::int64_t Most,
          const semantics& Semantics>
struct exhaustive_rounds {
  template <int Round>
  static constexpr exhaustive_test advance() {
    exhaustive_test test;
    if constexpr (Round > 0) test = after<Round - 1>;
    return test.resumed(resolved_rule<Rules, Rule>, Semantics.settings, Least, Most,
                        fuel_for_round);
  }
  template <int Round>
  static constexpr exhaustive_test after = advance<Round>();

  template <int Round = 0>
  static constexpr message fault() {
    if constexpr (after<Round>.finished) {
      return after<Round>.detail;
    } else if constexpr (Round == max_rounds) {
      return message("too many values: narrow the range, or use test_exhaustively");
    } else {
      return fault<Round + 1>();
    }
  }
};

template <const auto& Rules, text Name, std::int64_t Least, std::int64_t Most,
          const semantics& Semantics>
inline constexpr message exhaustive_finding = [] {
  constexpr int rule = table_for(Rules).find(Name.view());
  if constexpr (rule == Rules.rule_count) {
    return message("no rule has that name");
  } else {
    constexpr bool malformed = resolved_rule<Rules, rule>.problem.what != mistake::none;
    constexpr std::string_view misuse = malformed ? malformed_rule : Semantics.settings.misuse;
    if constexpr (misuse.empty())
      return exhaustive_rounds<Rules, rule, Least, Most, Semantics>::fault();
    return message(misuse);
  }
}();

template <class Test, text... Counterexample>
struct not_sound {
  static_assert(sizeof...(Counterexample) == 0,
                "graft: the rule does not pass the exhaustive test");
};

}  // namespace detail::check

/// True if the named rule applies for some values from `Least` to `Most`, and is right for all of
/// them. Otherwise a compile error with the counterexample.
template <const auto& Rules, text Name, std::int64_t Least, std::int64_t Most,
          const semantics& Semantics = detail::check::default_semantics>
  requires any_rule_set<decltype(Rules)> && (Least <= Most)
inline constexpr bool sound_between =
    sizeof(detail::check::showing<
           detail::check::not_sound, detail::check::test_on<&Rules, Name, Least, Most, &Semantics>,
           detail::check::exhaustive_finding<Rules, Name, Least, Most, Semantics>>) != 0;

/// The same test at run time, of every rule or of the one named.
template <const auto& Rules>
  requires any_rule_set<decltype(Rules)>
check_report test_exhaustively(const semantics& meanings, std::int64_t least, std::int64_t most,
                               std::string_view only = {}) {
  using namespace detail::check;
  rule_table rules = table_for(Rules);
  if (!meanings.settings.misuse.empty()) return {{}, std::string(meanings.settings.misuse)};
  if (!only.empty()) {
    if (rules.find(only) == rules.count) return {{}, "no rule is named " + std::string(only)};
    rules = {rules.entries + rules.find(only), rules.nodes, 1};
  }
  return judge_each(rules, [&](const detail::resolved::rule& rule, rule_verdict& verdict) {
    const exhaustive_test test = exhaustive_test{}.resumed(
        rule, meanings.settings, least, most, std::numeric_limits<std::int64_t>::max());
    verdict.status = test.status;
    verdict.detail = test.detail.view();
    if (test.status == rule_status::passed) verdict.detail = bound_of(rule, meanings.settings);
  });
}

}  // namespace graft
