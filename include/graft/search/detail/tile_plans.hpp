// The tables that remain of a set of tiles at run time: its classes, and a plan for each variant.
// A tile has one arm and no proof, so the set's actions number its variants.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <span>
#include <type_traits>
#include <utility>

#include <boost/mp11/algorithm.hpp>

#include <graft/match/first_rule.hpp>
#include <graft/search/detail/tile_shape.hpp>
#include <graft/search/detail/validate_choices.hpp>

namespace graft::detail {

struct tile_plan {
  const rule_info* rule;
  std::span<const tile_step> steps;
  std::uint64_t root;  // the id of its operator, or `any_root`
  int given;           // its class
  int chain_from;      // as in `tile_shape`
  bool is_general;     // likewise
  bool is_built;       // its result is an expression

  constexpr bool is_chain() const { return chain_from != resolved::none; }
};

template <const auto& Tiles, int Rule>
using mark_type =
    function_type<resolved_rule<Tiles, Rule>.all_parts[mark_of(resolved_rule<Tiles, Rule>)].name>;

template <class... Classes>
struct class_list {
  static constexpr std::size_t count = sizeof...(Classes);
  static constexpr class_info table[count + 1] = {
      {Classes::name, Classes::kind, std::copy_constructible<typename Classes::value>}..., {}};
  static constexpr std::span<const class_info> all{table, count};
};

template <const auto& Tiles, class Rules = count_up<Tiles.rule_count>>
struct given_classes;
template <const auto& Tiles, int... Rule>
struct given_classes<Tiles, std::integer_sequence<int, Rule...>> {
  using type = boost::mp11::mp_rename<
      boost::mp11::mp_unique<boost::mp11::mp_list<typename mark_type<Tiles, Rule>::given...>>,
      class_list>;
};

// The classes that the set's tiles give, in the order written.
template <const auto& Tiles>
using classes_of = typename given_classes<Tiles>::type;

// All that is known of one variant when compiling.
template <const auto& Tiles, int Action>
struct tile_variant {
  static constexpr int rule = rule_of_action<Tiles>.at[Action];
  static constexpr int number = Action - layout_of<Tiles>.first_action[rule];
  static constexpr int list_step = resolved_rule<Tiles, rule>.variants[number].list_step;
  static constexpr int mark_part =
      resolved_rule<Tiles, rule>.first_part(list_step) + mark_of(resolved_rule<Tiles, rule>);
  using mark = mark_type<Tiles, rule>;

  static constexpr auto shape =
      shape_reader<most_tile_steps(resolved_rule<Tiles, rule>.variants[number])>(
          resolved_rule<Tiles, rule>, number, classes_of<Tiles>::all)
          .run();
  static constexpr tile_plan plan{rule_infos<Tiles>.at + rule,
                                  {shape.steps, static_cast<std::size_t>(shape.step_count)},
                                  resolved_rule<Tiles, rule>.variants[number].positions[0].op->id,
                                  class_number(classes_of<Tiles>::all, mark::given::name),
                                  shape.chain_from,
                                  shape.is_general,
                                  std::is_void_v<typename mark::make>};
};

template <const auto& Tiles, class Actions = count_up<action_count<Tiles>>>
struct tile_plans;
template <const auto& Tiles, int... Action>
struct tile_plans<Tiles, std::integer_sequence<int, Action...>> {
  static constexpr std::size_t count = sizeof...(Action);
  static constexpr tile_plan table[count + 1] = {tile_variant<Tiles, Action>::plan..., {}};
  static constexpr std::span<const tile_plan> all{table, count};

  static constexpr tile_fault problems[count + 1] = {tile_variant<Tiles, Action>::shape.problem...,
                                                     {}};
  static constexpr const slot_classes* asked[count + 1] = {
      &tile_variant<Tiles, Action>::shape.asked..., nullptr};
};

struct tile_finding {
  std::string_view tile;
  tile_fault problem;
};

// Reports `Found`, if it is a mistake, and says whether all is well.
template <const tile_finding& Found>
constexpr bool passes_check() {
  if constexpr (Found.problem.what != tile_mistake::none) {
    static_cast<void>(&error_in_tile<text_of<Found.tile.size()>(Found.tile),
                                     text_of<Found.problem.culprit.size()>(Found.problem.culprit),
                                     Found.problem.what>);
  }
  return Found.problem.what == tile_mistake::none;
}

// What keeps the set from having plans at all.
template <const auto& Tiles>
inline constexpr tile_finding rule_finding = []() -> tile_finding {
  for (int i = 0; i < Tiles.rule_count; ++i) {
    const resolved::rule& rule = *resolved_set<Tiles>::rules[i];
    const std::string_view name = Tiles.entries[i].info.name;
    if (mark_of(rule) == resolved::none) return {name, {tile_mistake::not_a_tile, {}}};
    if (rule.proof_count != 0) return {name, {tile_mistake::proves, {}}};
  }
  return {};
}();

template <const auto& Tiles, class Ir>
inline constexpr tile_finding shape_finding = []() -> tile_finding {
  using plans = tile_plans<Tiles>;
  const std::span<const class_info> classes = classes_of<Tiles>::all;
  for (std::size_t i = 0; i < classes.size(); ++i) {
    if (class_number(classes.first(i), classes[i].name) != resolved::none)
      return {{}, {tile_mistake::class_named_twice, classes[i].name}};
  }
  for (std::size_t i = 0; i < plans::count; ++i) {
    const row& own = all_rows<Tiles>.rows[i];
    const std::string_view name = Tiles.entries[own.rule].info.name;
    if (plans::problems[i].what != tile_mistake::none) return {name, plans::problems[i]};
    for (int at = 0; at < own.pattern->position_count; ++at) {
      const symbol& op = *own.pattern->positions[at].op;
      if (is_binder_op<Ir>(op.id)) return {name, {tile_mistake::matches_binder, op.name}};
    }
  }
  return {};
}();

template <const auto& Tiles, class Class>
inline constexpr tile_finding goal_finding{
    {},
    {boost::mp11::mp_contains<classes_of<Tiles>, Class>::value ? tile_mistake::none
                                                               : tile_mistake::class_not_given,
     Class::name}};

// Whether the tiles can run on the IR, and give the classes. If not, the reason is reported.
template <const auto& Tiles, class Ir, class... Goals>
constexpr bool validated_tiles() {
  if constexpr (validated_as_choices<Tiles, Ir, false>()) {
    if constexpr (passes_check<rule_finding<Tiles>>()) {
      if constexpr (passes_check<shape_finding<Tiles, Ir>>())
        return (passes_check<goal_finding<Tiles, Goals>>() && ...);
    }
  }
  return false;
}

}  // namespace graft::detail
