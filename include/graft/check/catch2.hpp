// Matchers for Catch2 v2 or v3, and printing of terms and reports in its messages. Opt-in.
//
//   CHECK_THAT(expr, graft::matchers::rewrites_to<algebra>(simpler));
#pragma once

#include <new>  // which Catch2 v2 needs and does not include
#include <string>
#include <type_traits>
#include <utility>

#if __has_include(<catch2/catch_test_macros.hpp>)
#include <catch2/catch_tostring.hpp>
#include <catch2/matchers/catch_matchers.hpp>
#else
#include <catch2/catch.hpp>
#endif

#include <graft/check/detail/fire.hpp>
#include <graft/check/report.hpp>
#include <graft/ir/equal.hpp>

namespace graft {
namespace detail::check {

#if __has_include(<catch2/catch_test_macros.hpp>)
template <class T>
using catch_matcher = Catch::Matchers::MatcherBase<T>;
#else
template <class T>
using catch_matcher = Catch::MatcherBase<T>;
#endif

// `test(subject, found)` may describe what it found, for the message.
template <class Subject, class Test>
class term_matcher : public catch_matcher<Subject> {
 public:
  term_matcher(std::string wanted, Test test)
      : wanted_(std::move(wanted)), test_(std::move(test)) {}

  bool match(const Subject& subject) const override {
    found_.clear();
    // Some versions of Catch2 keep the first description that they are given.
    if constexpr (requires { this->m_cachedToString; }) this->m_cachedToString.clear();
    return test_(subject, found_);
  }
  std::string describe() const override {
    return found_.empty() ? wanted_ : wanted_ + " (" + found_ + ')';
  }

 private:
  std::string wanted_;
  Test test_;
  mutable std::string found_;
};

template <class Subject, class Test>
term_matcher<Subject, Test> matcher_for(std::string wanted, Test test) {
  return {std::move(wanted), std::move(test)};
}

template <class Node, class Ir>
std::string describe_run(const rewrite_result<Node>& result, const Ir& ir) {
  return (result.reason == stop_reason::done ? "gives " : "runs out of budget at ") +
         graft::to_string(result.node, ir);
}

}  // namespace detail::check

/// The last arguments of those that run rules are a driver's options.
namespace matchers {

/// Structural equality, whatever `==` means for the handle.
template <class Node, readable_ir Ir = ir_traits<Node>>
auto equals_term(const Node& expected, const Ir& ir = {}) {
  return detail::check::matcher_for<Node>(
      "equals " + graft::to_string(expected, ir),
      [=](const Node& subject, std::string&) { return graft::equal(subject, expected, ir); });
}

template <const auto& Rules, class Node, class... Options>
  requires detail::set_or_search<decltype(Rules)>
auto rewrites_to(const Node& expected, const Options&... options) {
  const auto ir = detail::settings_for<Node, Options...>(options...).ir;
  const auto test = [=](const Node& subject, std::string& found) {
    const rewrite_result<Node> result = graft::rewrite<Rules>(subject, options...);
    found = detail::check::describe_run(result, ir);
    return result.reason == stop_reason::done && graft::equal(result.node, expected, ir);
  };
  return detail::check::matcher_for<Node>("rewrites to " + graft::to_string(expected, ir), test);
}

template <const auto& Rules, class Node, class... Options>
  requires detail::set_or_search<decltype(Rules)>
auto is_left_alone(const Options&... options) {
  const auto ir = detail::settings_for<Node, Options...>(options...).ir;
  const auto test = [=](const Node& subject, std::string& found) {
    const rewrite_result<Node> result = graft::rewrite<Rules>(subject, options...);
    found = detail::check::describe_run(result, ir);
    return result.reason == stop_reason::done && result.steps == 0;
  };
  return detail::check::matcher_for<Node>("is left alone", test);
}

/// The named rule is the first that applies at the root.
template <const auto& Rules, class Node, class... Options>
  requires detail::set_or_search<decltype(Rules)>
auto is_handled_by(const std::string& rule, const Options&... options) {
  const auto test = [=](const Node& subject, std::string& found) {
    const auto fired = detail::check::fire<Rules>(subject, options...);
    found = (fired.result ? std::string(fired.rule) : "no rule") + " applies";
    return fired.result && fired.rule == rule;
  };
  return detail::check::matcher_for<Node>("is handled by " + rule, test);
}

}  // namespace matchers
}  // namespace graft

namespace Catch {

// A full specialisation of your own wins over this one. A bare pointer needs one, as Catch2 has its
// own for all pointers.
template <class Node>
  requires graft::readable_ir<graft::ir_traits<Node>> &&
           (!std::is_pointer_v<Node>) && std::default_initializable<graft::ir_traits<Node>>
struct StringMaker<Node> {
  static std::string convert(const Node& term) { return graft::to_string(term); }
};

template <>
struct StringMaker<graft::check_report> {
  static std::string convert(const graft::check_report& report) { return report.text(); }
};

}  // namespace Catch
