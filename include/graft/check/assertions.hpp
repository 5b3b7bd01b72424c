// Rule tests for `static_assert`. They run the real matcher on the arena IR, so the user's IR need
// not be constexpr. Each is true, or a compile error that shows what happened.
//
//   static_assert(graft::rewrites_to<algebra, (a + 1) + 2, a + 3>);
#pragma once

#include <string_view>

#include <graft/check/detail/fire.hpp>
#include <graft/check/detail/message.hpp>
#include <graft/check/detail/rule_table.hpp>
#include <graft/check/detail/test_term_builder.hpp>
#include <graft/check/test_options.hpp>
#include <graft/check/test_term.hpp>
#include <graft/rewrite/drivers.hpp>

namespace graft {
namespace detail::check {

// Stops with the message, so a shared term costs no more than that.
template <class Ir>
constexpr void append_test_term(message& out, const Ir& ir, typename Ir::node term) {
  if (term.arity() != 0) out += '(';
  append_test_head(out, ir, term);
  for (std::size_t i = 0; i < term.arity() && out.size() < message::capacity; ++i)
    append_test_term(out += ' ', ir, term.operand(i));
  if (term.arity() != 0) out += ')';
}

template <class Ir, class Term>
constexpr message describe_outcome(const Ir& ir, const rewrite_result<Term>& result,
                                   Term expected) {
  if (result.reason == stop_reason::budget) {
    message loop("no normal form; last rules:");
    for (const std::string_view name : result.last_rules) (loop += ' ') += name;
    return loop;
  }
  message actual;
  if (result.node == expected) return (actual += "the same, but after ") += result.last_rules[0];
  message wanted;
  append_test_term(actual, ir, result.node);
  append_test_term(wanted, ir, expected);
  if (actual.view() == wanted.view()) return actual += ", with other types";
  return (actual += ", not ") += wanted.view();
}

template <const auto& Rules, auto Term, auto Expected, class... Options>
constexpr message normal_form_unless(bool must_not_fire, const Options&... options) {
  test_arena<Rules, Term, Expected> arena;
  test_settings<typename decltype(arena)::term, test_has_fields<Rules, Term, Expected>, Options...>
  given(options...);
  const auto term = build_test_term<Term>(arena, given.ir);
  const auto result =
      graft::rewrite<Rules>(term, given.ir, given.limits, with_context(given.context.value));
  const auto expected = build_test_term<Expected>(arena, given.ir);
  if (result.reason == stop_reason::done && result.node == expected &&
      (!must_not_fire || result.steps == 0)) {
    return {};
  }
  message found = describe_outcome(given.ir, result, expected);
  if (!must_not_fire || result.node == expected || result.reason != stop_reason::done)
    append_test_term(found += ", for ", given.ir, term);
  return found;
}

template <const auto& Rules, auto Term, class... Options>
constexpr message handler_unless(std::string_view name, const Options&... options) {
  if (table_for(Rules).find(name) == Rules.rule_count) return message("no rule is named ") += name;
  test_arena<Rules, Term> arena;
  test_settings<typename decltype(arena)::term, test_has_fields<Rules, Term>, Options...> given(
      options...);
  const auto term = build_test_term<Term>(arena, given.ir);
  const auto [result, fired] =
      fire<Rules>(term, given.ir, given.limits, with_context(given.context.value));
  if (result && fired == name) return {};
  message found(result ? fired : "no rule");
  (found += ", not ") += name;
  append_test_term(found += ", for ", given.ir, term);
  if (result) append_test_term(found += "; it gives ", given.ir, *result);
  return found;
}

template <class Test, text... Term>
struct actual_result {
  static_assert(sizeof...(Term) == 0, "graft: the term rewrites to something else");
};

template <class Test, text... Rule>
struct actual_rule {
  static_assert(sizeof...(Rule) == 0, "graft: the named rule does not handle the term");
};

template <const auto& Rules, auto Term, auto Expected, bool MustNotFire, auto... Options>
inline constexpr message rewrite_finding =
    normal_form_unless<Rules, Term, Expected>(MustNotFire, Options...);

template <const auto& Rules, auto Term, text Name, auto... Options>
inline constexpr message handler_finding = handler_unless<Rules, Term>(Name.view(), Options...);

}  // namespace detail::check

/// The normal form of `Term` is `Expected`. The options, in any order, are `test_traits`, a budget
/// (by default of 200 rewrites), and `test_context` or `with_context` of a constant.
template <const auto& Rules, auto Term, auto Expected, auto... Options>
  requires any_rule_set<decltype(Rules)>
inline constexpr bool rewrites_to =
    sizeof(detail::check::showing<
           detail::check::actual_result, detail::check::test_on<&Rules, Options...>,
           detail::check::rewrite_finding<Rules, Term, Expected, false, Options...>>) != 0;

/// No rule applies anywhere in `Term`.
template <const auto& Rules, auto Term, auto... Options>
  requires any_rule_set<decltype(Rules)>
inline constexpr bool leaves_alone =
    sizeof(detail::check::showing<
           detail::check::actual_result, detail::check::test_on<&Rules, Options...>,
           detail::check::rewrite_finding<Rules, Term, Term, true, Options...>>) != 0;

/// The first rule that applies at the root of `Term`, as it is written, is the one named.
template <const auto& Rules, auto Term, text Name, auto... Options>
  requires any_rule_set<decltype(Rules)>
inline constexpr bool handled_by =
    sizeof(detail::check::showing<detail::check::actual_rule,
                                  detail::check::test_on<&Rules, Options...>,
                                  detail::check::handler_finding<Rules, Term, Name, Options...>>) !=
    0;

}  // namespace graft
