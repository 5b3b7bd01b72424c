// Compiles users' lambdas and queries ahead of the engine, and checks what they return. An error in
// one then has a short history. The engine reuses what is compiled here.
#pragma once

#include <concepts>
#include <cstdint>
#include <initializer_list>
#include <type_traits>
#include <utility>

#include <boost/mp11/list.hpp>

#include <graft/detail/build/actions.hpp>

namespace graft::detail {

// What a function's place in a rule asks of it. A condition is a value too.
enum class wanted : std::uint8_t { anything, value, node };

struct checked_call {
  int rule;
  int part;
  wanted result;
  int arguments;
  std::uint32_t values;  // a bit for each argument that is a constant's value
};

template <int Capacity>
struct checked_calls {
  checked_call at[Capacity + 1];
  int count;
};

// Lists the calls whose arguments have types that are known without the engine. Of a query that
// many rules use, it lists one call for each thing that is wanted of it.
class call_finder {
 public:
  constexpr call_finder(const resolved::rule* const* rules, checked_call* out)
      : rules_(rules), out_(out) {}

  constexpr int count() const { return count_; }

  constexpr void add_rule(int number) {
    const resolved::rule& rule = *rules_[number];
    if (!rule.calls_functions || rule.variant_count == 0) return;
    const int first = rule.variants[0].list_step * rule.part_count;
    for (int at = 0; at < rule.part_count; at += rule.all_parts[first + at].size)
      visit(number, first + at, wanted_of_root(rule, at));
  }

 private:
  using kind = resolved::part_kind;

  // Queries are looked up among this many of the latest calls, which keeps the search linear.
  static constexpr int remembered = 16;
  static constexpr int max_arguments = 32;  // the bits of `checked_call::values`

  static constexpr wanted wanted_of_root(const resolved::rule& rule, int at) {
    for (int i = 0; i < rule.arm_count; ++i) {
      if (rule.arms[i].result == at) return wanted::node;
    }
    for (int i = 0; i < rule.field_count; ++i) {
      if (rule.fields[i].value == at) return wanted::anything;
    }
    return wanted::value;
  }

  static constexpr wanted wanted_of_operand(const resolved::part& parent, wanted own, int index) {
    if (parent.kind == kind::fold || parent.kind == kind::define_local) return wanted::value;
    if (parent.kind == kind::with_type && index == 0) return wanted::anything;
    if (own == wanted::node || parent.kind == kind::proof) return wanted::node;
    const std::uint64_t op = parent.kind == kind::operation ? parent.name->id : 0;
    return op == ops::logical_and.id || op == ops::logical_or.id || op == ops::logical_not.id
               ? wanted::value
               : wanted::anything;
  }

  constexpr void visit(int number, int at, wanted result) {
    const resolved::part* const parts = rules_[number]->all_parts;
    const resolved::part& own = parts[at];
    if (own.kind == kind::predicate) add({number, at, wanted::value, 1, 0});
    if (own.kind == kind::call && !own.is_literal) add_call(number, at, result);
    for (int i = 0, next = at + 1; i < own.operand_count; ++i, next += parts[next].size)
      visit(number, next, wanted_of_operand(own, result, i));
  }

  constexpr void add_call(int number, int at, wanted result) {
    const resolved::rule& rule = *rules_[number];
    checked_call call{number, at, result, rule.all_parts[at].operand_count, 0};
    if (call.arguments > max_arguments) return;
    for (int i = 0; result != wanted::node && i < call.arguments; ++i) {
      const resolved::part& given = rule.all_parts[at + 1 + i];
      if (given.kind != kind::capture && given.kind != kind::local) return;
      if (rule.slot_table[given.slot].kind == capture_kind::constant) call.values |= 1U << i;
    }
    add(call);
  }

  constexpr std::uint64_t query_of(const checked_call& call) const {
    return rules_[call.rule]->all_parts[call.part].name->id;
  }

  constexpr void add(const checked_call& call) {
    const std::uint64_t query = query_of(call);
    for (int i = count_ - 1; query != 0 && i >= 0 && i >= count_ - remembered; --i) {
      if (query_of(out_[i]) == query && out_[i].result == call.result) return;
    }
    out_[count_++] = call;
  }

  const resolved::rule* const* rules_;
  checked_call* out_;
  int count_ = 0;
};

// The calls of this many rules are found in one constant evaluation, within clang's limit.
inline constexpr int rules_in_call_block = 64;

constexpr int parts_in(const resolved::rule* const* rules, int first, int end) {
  int count = 0;
  for (int i = first; i < end; ++i) count += rules[i]->calls_functions ? rules[i]->part_count : 0;
  return count;
}

template <const auto& Rules, int Block>
inline constexpr auto calls_in_block = [] {
  constexpr int first = Block * rules_in_call_block;
  constexpr int end = least(first + rules_in_call_block, Rules.rule_count);
  checked_calls<parts_in(resolved_set<Rules>::rules, first, end)> found{};
  call_finder finder(resolved_set<Rules>::rules, found.at);
  for (int number = first; number < end; ++number) finder.add_rule(number);
  found.count = finder.count();
  return found;
}();

template <const auto& Rules>
inline constexpr auto calls_to_check = []<int... Block>(std::integer_sequence<int, Block...>) {
  checked_calls<(0 + ... + calls_in_block<Rules, Block>.count)> all{};
  const auto append = [&](const auto& block) {
    for (int i = 0; i < block.count; ++i) all.at[all.count++] = block.at[i];
  };
  (append(calls_in_block<Rules, Block>), ...);
  return all;
}(count_up<(Rules.rule_count + rules_in_call_block - 1) / rules_in_call_block>{});

struct no_such_call {};

template <class Function, class... First, class... Others>
auto result_of_call(boost::mp11::mp_list<Others...> /*others*/, int /*preferred*/)
    -> decltype(Function{}(std::declval<First>()..., std::declval<Others>()...));
template <class Function, class... First, class Others>
no_such_call result_of_call(Others /*others*/, long /*fallback*/);

template <class Function, class First, class... Others>
constexpr bool is_callable(boost::mp11::mp_list<Others...> /*others*/) {
  return std::invocable<const Function&, First, Others...>;
}

template <class Given, class Ir>
concept gives_value =
    number<Given> || std::same_as<Given, scalar> || std::convertible_to<Given, value_t<Ir>> ||
    requires(const Given& given) { arithmetic_t<Ir>::from_literal(given); };

template <class Given, class Ir>
constexpr mistake mistake_in_result(wanted result) {
  if constexpr (std::same_as<Given, no_such_call>) {
    return mistake::not_callable;
  } else if constexpr (std::is_void_v<Given>) {
    return mistake::returns_nothing;
  } else if (result == wanted::node) {
    return gives_node<Given, hooks_t<Ir>> ? mistake::none : mistake::returns_no_node;
  } else {
    return result == wanted::anything || gives_value<without_optional<Given>, Ir>
               ? mistake::none
               : mistake::returns_no_value;
  }
}

template <class Ir, wanted Result, bool IsValue>
using argument_type =
    std::conditional_t<Result == wanted::node, node_t<hooks_t<Ir>>,
                       const std::conditional_t<IsValue, value_t<Ir>, view_t<Ir>>&>;

template <const auto& Rules, class Ir, class Context, bool Builds, int Index, int... Argument>
constexpr finding finding_in_call(std::integer_sequence<int, Argument...> /*arguments*/) {
  constexpr checked_call call = calls_to_check<Rules>.at[Index];
  constexpr const symbol* name = resolved_rule<Rules, call.rule>.all_parts[call.part].name;
  using function = function_type<name>;
  using named = const bindings<Ir, Context, scope_for<Rules, call.rule, call.part, function>>&;
  using arguments =
      boost::mp11::mp_list<argument_type<Ir, call.result, (call.values >> Argument & 1U) != 0>...>;
  mistake found = mistake::none;
  // A driver that builds nothing never calls a result's function.
  if constexpr (Builds || call.result != wanted::node) {
    // The two ways of calling are tried here, in the order of `call_user`: each further level of
    // templates would add a long line to the errors in the function's body.
    using plain = decltype(result_of_call<function>(arguments{}, 0));
    if constexpr (std::same_as<plain, no_such_call>) {
      using given = decltype(result_of_call<function, named>(arguments{}, 0));
      // Clang refuses a lambda whose `return`s disagree only when it is asked again.
      found = is_callable<function, named>(arguments{}) ? mistake_in_result<given, Ir>(call.result)
                                                        : mistake::not_callable;
    } else {
      found = mistake_in_result<plain, Ir>(call.result);
    }
  }
  return {Rules.entries[call.rule].info.name, {found, name->name}};
}

template <const auto& Rules, class Ir, class Context, bool Builds, int... Index>
constexpr findings function_findings(std::integer_sequence<int, Index...> /*calls*/) {
  findings found{};
  for (const finding& one :
       {finding{}, finding_in_call<Rules, Ir, Context, Builds, Index>(
                       count_up<calls_to_check<Rules>.at[Index].arguments>{})...}) {
    if (one.problem.what != mistake::none) found.add(one);
  }
  return found;
}

}  // namespace graft::detail
