// A proof that rewriting with a rule set always ends, whatever the term and the strategy.
//
//   static_assert(graft::terminates<algebra>);
//
// It speaks of results as the rules write them, so not of an IR whose constructors rewrite too.
// `reduction_order::for_traits` tells it of the hooks that change what a rewrite does.
#pragma once

#include <string>
#include <string_view>
#include <utility>

#include <graft/check/detail/message.hpp>
#include <graft/check/detail/orient.hpp>
#include <graft/check/detail/rule_table.hpp>
#include <graft/ir/detail/config.hpp>

namespace graft {
namespace detail::check {

inline constexpr reduction_order default_order = knuth_bendix_order();

// Why the order does not suit the set, or nothing.
constexpr message misuse_of(const order_settings& order, const rule_table& rules) {
  if (order.overflowed) return message("an order names at most 128 operators and 128 rules");
  for (int i = 0; i < order.vouched_count; ++i) {
    if (rules.find(order.vouched[i].name) != rules.count) continue;
    message misuse("vouch_for names no rule: ");
    misuse += order.vouched[i].name;
    return misuse;
  }
  return {};
}

inline constexpr int variants_in_block = 8;  // fewer than in lowering, as orienting takes longer

template <const auto& Rules, const reduction_order& Order, int Rule, int Block>
inline constexpr bool block_is_oriented =
    orient_variants(resolved_rule<Rules, Rule>, Order.settings, (Block * variants_in_block),
                    (Block + 1) * variants_in_block)
        .found == orientation::smaller;

template <const auto& Rules, const reduction_order& Order, int Rule, int... Block>
constexpr bool blocks_are_oriented(std::integer_sequence<int, Block...> /*blocks*/) {
  return (block_is_oriented<Rules, Order, Rule, Block> && ...);
}

template <const auto& Rules, const reduction_order& Order, int... Rule>
constexpr message unoriented_names(std::integer_sequence<int, Rule...> /*rules*/) {
  constexpr bool oriented[] = {
      blocks_are_oriented<Rules, Order, Rule>(
          count_up<(resolved_rule<Rules, Rule>.variant_count - 1) / variants_in_block + 1>{})...,
      true};
  message names = misuse_of(Order.settings, table_for(Rules));
  for (int i = 0; i < Rules.rule_count; ++i) {
    const std::string_view name = Rules.entries[i].info.name;
    if (oriented[i] || Order.settings.find_vouched(name) != nullptr) continue;
    if (names.size() != 0) names += ", ";
    names += name;
  }
  return names;
}

template <const auto& Rules, const reduction_order& Order>
inline constexpr message unoriented_in =
    unoriented_names<Rules, Order>(count_up<Rules.rule_count>{});

template <class Test, text... Names>
struct cannot_orient {
  static_assert(sizeof...(Names) == 0,
                "graft: these rules are not seen to make terms smaller: change the order, or "
                "vouch_for them; check_termination says more");
};

constexpr std::string_view why_unseen(orientation found) {
  switch (found) {
    case orientation::copies_new_part:
      return "like() copies a part of its result, whose operator other rules may change";
    case orientation::looked_through:
      return "look_through may show its pattern any term: see trust_look_through";
    case orientation::sequenced:
      return "the traits may keep an operand that it drops, in a sequence";
    case orientation::evaluated_once:
      return "the traits may wrap an operand that it repeats, with evaluate_once";
    default:
      return "its result is computed";
  }
}

template <class = on_demand>
check_report check_termination(const rule_table& rules, const order_settings& order) {
  check_report report = judge_each(rules, [&](const resolved::rule& rule, rule_verdict& verdict) {
    const unoriented first = orient_variants(rule, order, 0, rule.variant_count);
    if (first.found == orientation::smaller) {
      verdict.status = rule_status::proved;
    } else if (const vouched_rule* vouched = order.find_vouched(verdict.rule.name)) {
      verdict.status = rule_status::passed;
      verdict.detail = vouched->reason.empty() ? "vouched for" : vouched->reason;
    } else if (first.found != orientation::not_smaller) {
      verdict.detail = why_unseen(first.found);
    } else {
      const variant& pattern = rule.variants[first.variant];
      verdict.status = rule_status::unknown;
      append_part(verdict.detail, rule, pattern.list_step, rule.arms[first.arm].result);
      append_pattern(verdict.detail.append(" may not be smaller than "), rule, pattern);
      if (order.hooks.goes_before) verdict.detail += ", as goes_before may exchange operands";
    }
  });
  report.error = misuse_of(order, rules).view();
  return report;
}

}  // namespace detail::check

/// True, or a compile error that names the rules which the order cannot orient.
template <const auto& Rules, const reduction_order& Order = detail::check::default_order>
  requires any_rule_set<decltype(Rules)>
inline constexpr bool terminates =
    well_formed<Rules> &&
    sizeof(
        detail::check::showing<detail::check::cannot_orient, detail::check::test_on<&Rules, &Order>,
                               detail::check::unoriented_in<Rules, Order>>) != 0;

/// The same proof at run time, with a reason for each rule that is left. Rules that are vouched
/// for have passed. The set terminates if `all_passed()`.
template <const auto& Rules>
  requires any_rule_set<decltype(Rules)>
check_report check_termination(const reduction_order& order = detail::check::default_order) {
  return detail::check::check_termination(detail::check::table_for(Rules), order.settings);
}

}  // namespace graft
