// Rule tests for `static_assert`. They run the real matcher on the arena IR, so the user's IR need
// not be constexpr. Each is true, or a compile error that shows what happened.
//
//   static_assert(graft::rewrites_to<algebra, (a + 1) + 2, a + 3>);
#pragma once

#include <string_view>

#include <graft/check/detail/fire.hpp>
#include <graft/check/detail/message.hpp>
#include <graft/check/detail/rule_table.hpp>
#include <graft/check/test_term.hpp>
#include <graft/rewrite/drivers.hpp>

namespace graft {
namespace detail::check {

// Few enough that a loop is reported by name before the compiler's own limit is reached.
inline constexpr std::size_t test_steps = 200;

// Stops with the message, so a shared term costs no more than that.
template <class Term>
constexpr void append_test_term(message& out, Term term) {
  if (term.arity() != 0) out += '(';
  append_head(out, ir_traits<Term>{}, term);
  for (std::size_t i = 0; i < term.arity() && out.size() < message::capacity; ++i)
    append_test_term(out += ' ', term.operand(i));
  if (term.arity() != 0) out += ')';
}

template <class Term>
constexpr message describe_outcome(const rewrite_result<Term>& result, Term expected) {
  if (result.reason == stop_reason::budget) {
    message loop("no normal form; last rules:");
    for (const std::string_view name : result.last_rules) {
      loop += " ";
      loop += name;
    }
    return loop;
  }
  message actual;
  message wanted;
  append_test_term(actual, result.node);
  append_test_term(wanted, expected);
  if (actual.view() == wanted.view()) actual += ", with other types";
  return actual;
}

template <const auto& Rules, auto Term, auto Expected>
constexpr message normal_form_unless(bool must_not_fire) {
  test_arena<Rules, Term, Expected> arena;
  const auto result = graft::rewrite<Rules>(build_test_term(arena, Term), max_steps(test_steps));
  const auto expected = build_test_term(arena, Expected);
  if (result.reason != stop_reason::done || result.node != expected)
    return describe_outcome(result, expected);
  if (!must_not_fire || result.steps == 0) return {};
  message undone("the same, but after ");
  undone += result.last_rules[0];
  return undone;
}

template <const auto& Rules, auto Term>
constexpr message handler_unless(std::string_view name) {
  if (table_for(Rules).find(name) == Rules.rule_count) return message("no rule has that name");
  test_arena<Rules, Term> arena;
  const auto term = build_test_term(arena, Term);
  const auto [result, fired] = fire<Rules>(term, max_steps(test_steps));
  if (result && fired == name) return {};
  message found(result ? fired : "no rule applies to ");
  if (result) found += " gives ";
  append_test_term(found, result.value_or(term));
  return found;
}

template <text... Term>
struct actual_result {
  static_assert(sizeof...(Term) == 0, "graft: the term rewrites to something else");
};

template <text... Rule>
struct actual_rule {
  static_assert(sizeof...(Rule) == 0, "graft: the named rule does not handle the term");
};

template <const auto& Rules, auto Term, auto Expected, bool MustNotFire>
inline constexpr message rewrite_finding = normal_form_unless<Rules, Term, Expected>(MustNotFire);

template <const auto& Rules, auto Term, text Name>
inline constexpr message handler_finding = handler_unless<Rules, Term>(Name.view());

}  // namespace detail::check

/// The normal form of `Term` is `Expected`, within 200 rewrites.
template <const auto& Rules, auto Term, auto Expected>
  requires any_rule_set<decltype(Rules)>
inline constexpr bool rewrites_to =
    sizeof(detail::check::showing<detail::check::actual_result,
                                  detail::check::rewrite_finding<Rules, Term, Expected, false>>) !=
    0;

/// No rule applies anywhere in `Term`.
template <const auto& Rules, auto Term>
  requires any_rule_set<decltype(Rules)>
inline constexpr bool leaves_alone =
    sizeof(detail::check::showing<detail::check::actual_result,
                                  detail::check::rewrite_finding<Rules, Term, Term, true>>) != 0;

/// The first rule that applies at the root of `Term`, as it is written, is the one named.
template <const auto& Rules, auto Term, text Name>
  requires any_rule_set<decltype(Rules)>
inline constexpr bool handled_by =
    sizeof(detail::check::showing<detail::check::actual_rule,
                                  detail::check::handler_finding<Rules, Term, Name>>) != 0;

}  // namespace graft
