// The words of the rule language, for `using namespace graft::dsl`. They are functions, so none
// clashes with one from the C library. docs/rules.md has an example of each.
#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>

#include <graft/pattern/captures.hpp>
#include <graft/pattern/chain.hpp>
#include <graft/pattern/field.hpp>
#include <graft/pattern/literal.hpp>
#include <graft/pattern/op_list.hpp>
#include <graft/pattern/query.hpp>

namespace graft {
namespace detail {

template <class... Parts>
concept some_expression = (part<Parts> && ...) && (is_expression<Parts> || ...);

template <class Body, class... Parameters>
struct named_pattern {
  Body body;

  template <part... Arguments>
  constexpr auto operator()(const Arguments&... arguments) const {
    static_assert(sizeof...(Arguments) == sizeof...(Parameters),
                  "graft: a named pattern takes one argument for each of its outputs");
    return wrap(form::instance, body, wrap(form::named, Parameters{}, arguments)...);
  }
};

template <class... Captures>
struct output_list {};

struct has_no_other_user {
  static constexpr bool names_no_capture = true;

  template <class Bindings, class View>
  constexpr bool operator()(const Bindings& match, const View& node) const {
    return match.traits().use_count(node) <= 1;
  }
};

}  // namespace detail

namespace dsl {

// Operators without a C++ spelling. The operand count is checked with the rule, to name it.
#define GRAFT_FUNCTION_SYNTAX(name)               \
  template <class... Parts>                       \
    requires detail::some_expression<Parts...>    \
  constexpr auto name(const Parts&... operands) { \
    return ops::name(operands...);                \
  }
GRAFT_FUNCTION_SYNTAX(min)
GRAFT_FUNCTION_SYNTAX(max)
GRAFT_FUNCTION_SYNTAX(abs)
GRAFT_FUNCTION_SYNTAX(fma)
GRAFT_FUNCTION_SYNTAX(select)
GRAFT_FUNCTION_SYNTAX(convert)
#undef GRAFT_FUNCTION_SYNTAX

// Under `using namespace std`, `std::min` would be the better match for operands of one type, as in
// `min(x, x)`. These have its parameters and a constraint, and so are better still.
template <detail::is_expression Operand>
constexpr auto min(const Operand& first, const Operand& second) {
  return ops::min(first, second);
}
template <detail::is_expression Operand>
constexpr auto max(const Operand& first, const Operand& second) {
  return ops::max(first, second);
}

// Patterns

/// Matches both operand orders of a commutative operator, or a comparison and its mirror image.
template <detail::is_expression Pattern>
constexpr auto comm(const Pattern& pattern) {
  return detail::wrap(detail::form::commute, pattern);
}

/// Exchanges the first two operands even of an operator that is not declared commutative.
template <detail::is_expression Pattern>
constexpr auto force_comm(const Pattern& pattern) {
  return detail::combine(detail::form::commute, &detail::no_symbol, 1, pattern);
}

/// Each operand pattern of the variadic operator or chain takes a different operand, wherever that
/// stands. One rest capture may take the others, in their order.
template <detail::is_expression Pattern>
constexpr auto any_order(const Pattern& pattern) {
  return detail::wrap(detail::form::any_order, pattern);
}

/// Matches with and without the unary operator. Marks in one `Group` come and go together.
template <int Group = 0, detail::is_expression Pattern>
constexpr auto maybe(const Pattern& pattern) {
  return detail::combine(detail::form::optional, &detail::no_symbol, Group, pattern);
}

/// In a pattern, binds the node and looks inside it. In a result, builds a part once for later use.
template <detail::node_capture Capture, detail::part Part>
constexpr auto as(const Capture& capture, const Part& part) {
  return detail::wrap(detail::form::named, capture, part);
}

/// Matches if `predicate(view)` accepts the node too.
template <detail::part Pattern, detail::stateless_function Predicate>
constexpr auto where(const Pattern& pattern, Predicate /*predicate*/) {
  return detail::tested_by(&detail::function_symbol<"", Predicate>::value, pattern);
}
template <detail::part Pattern, text Name, class Predicate>
constexpr auto where(const Pattern& pattern, detail::named_query<Name, Predicate> query) {
  return detail::tested_by(query.symbol, pattern);
}

/// A repeated capture whose constants may differ in type. The plain occurrence is the one bound.
template <detail::node_capture Capture>
constexpr auto by_value(const Capture& capture) {
  return detail::repetition_of(capture, detail::sameness::by_value);
}

/// If the node has other users, the rule applies only when its result has at most one new node.
template <detail::is_expression Pattern>
constexpr auto single_use(const Pattern& pattern) {
  return detail::wrap(detail::form::single_use, pattern);
}

/// Matches only a node that has no other user, whatever the result is.
template <detail::is_expression Pattern>
constexpr auto no_other_use(const Pattern& pattern) {
  return detail::combine(detail::form::tested,
                         &detail::function_symbol<"no_other_use", detail::has_no_other_user>::value,
                         1, pattern);
}

/// The first of the patterns with which the whole rule applies.
template <detail::part First, detail::part... Others>
constexpr auto either(const First& first, const Others&... others) {
  return detail::wrap(detail::form::alternatives, first, others...);
}

template <detail::node_capture... Captures>
constexpr detail::output_list<Captures...> outputs(const Captures&... /*captures*/) {
  return {};
}

/// A named pattern: ordered alternatives that bind the outputs. Call it with one pattern for each
/// output. Its other captures are its own, and never meet those of the rule that uses it.
template <class... Captures, detail::part... Alternatives>
constexpr auto pattern(detail::output_list<Captures...> /*outputs*/,
                       const Alternatives&... alternatives) {
  const auto body = either(alternatives...);
  return detail::named_pattern<std::remove_const_t<decltype(body)>, Captures...>{body};
}

// Guards

template <detail::node_capture Capture>
constexpr auto type_of(const Capture& capture) {
  return detail::wrap(detail::form::type_of, capture);
}

/// The type of the node being rewritten.
constexpr auto root_type() { return detail::wrap(detail::form::root_type); }

/// Holds if the same rules rewrite the condition to true within `budget::proof_steps`.
template <detail::is_expression Condition>
constexpr auto provable(const Condition& condition) {
  return detail::wrap(detail::form::provable, condition);
}

/// A lambda as an operand of `&&`, `||` or `!`, or as a part of a result.
template <detail::stateless_function Function, detail::part... Arguments>
constexpr auto computed(Function /*function*/, const Arguments&... arguments) {
  return detail::call_of<"", Function>(arguments...);
}

// Results

/// A constant, computed with the IR's arithmetic. Overflow or a trap makes the rule decline.
template <detail::part Value>
constexpr auto fold(const Value& value) {
  return detail::wrap(detail::form::fold, value);
}

/// The rule applies only if this part of its result rewrites to a leaf.
template <detail::is_expression Result>
constexpr auto must_simplify(const Result& result) {
  return detail::wrap(detail::form::must_simplify, result);
}

/// A whole result: the first arm whose `.when(...)` holds. With none, the rule declines.
template <detail::part... Arms>
  requires(sizeof...(Arms) > 0)
constexpr auto choose(const Arms&... arms) {
  return detail::wrap(detail::form::choice, arms...);
}

/// An arm of `choose`, for a result that has no `.when` of its own: a number or a lambda.
template <detail::part Guard, detail::part Result>
constexpr auto arm(const Guard& guard, const Result& result) {
  return detail::wrap(detail::form::guarded, result, guard);
}

/// The captured node with new operands, keeping its kind, payload and location.
template <detail::node_capture Capture, detail::part... Operands>
constexpr auto like(const Capture& capture, const Operands&... operands) {
  return detail::wrap(detail::form::like, capture, operands...);
}

/// States the type of a new node or a literal.
template <detail::part Type, detail::part Result>
constexpr auto with_type(const Type& type, const Result& result) {
  return detail::wrap(detail::form::with_type, type, result);
}

template <detail::part Type, detail::part Result>
constexpr auto convert_to(const Type& type, const Result& result) {
  return with_type(type, ops::convert(result));
}

}  // namespace dsl
}  // namespace graft
