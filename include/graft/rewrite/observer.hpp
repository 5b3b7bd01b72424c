// How drivers tell an observer of the rules that fire. An observer has either member, or both:
//
//   void on_rewrite(const graft::rule_info& rule);  // when the rule can no longer decline
//   void on_rewrite(const graft::rule_info& rule, const auto& before, const auto& after);
//
// `before` and `after` have `text()`; for terms they are a `shown_term`. `after` is the rule's
// result before any more rewriting. Showing it builds it a second time, and so calls a lambda in
// the result twice. Nothing is built, and no code is compiled, for a member that the observer
// lacks.
#pragma once

#include <concepts>
#include <string>

#include <graft/ir/print.hpp>
#include <graft/pattern/rule.hpp>

namespace graft {

/// A term as an observer gets it. Valid only during the call.
template <class Ir>
struct shown_term {
  const Ir& traits;
  view_t<Ir> view;

  constexpr node_t<Ir> node() const { return detail::own(traits, view); }
  std::string text() const {
    std::string out;
    detail::append_term(out, traits, view);
    return out;
  }
};

namespace detail {

template <class Observer>
concept observes_rules =
    requires(Observer& observer, const rule_info& rule) { observer.on_rewrite(rule); };

template <class Observer, class Shown>
concept observes_changes = requires(Observer& observer, const rule_info& rule, const Shown& shown) {
  observer.on_rewrite(rule, shown, shown);
};

}  // namespace detail
}  // namespace graft
