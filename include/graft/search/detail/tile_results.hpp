// What a matched tile runs: its cost, and its result, which is a lambda or is built in another IR.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <type_traits>
#include <utility>
#include <variant>
#include <vector>

#include <graft/detail/build/effects.hpp>
#include <graft/detail/build/run_steps.hpp>
#include <graft/ir/detail/config.hpp>
#include <graft/search/detail/tile_plans.hpp>
#include <graft/search/into.hpp>

namespace graft::detail {

// A value of any class. Its index is the class's number.
template <class Classes>
struct any_value_of;
template <class... Classes>
struct any_value_of<class_list<Classes...>> {
  using type = std::variant<typename Classes::value...>;
};
template <const auto& Tiles>
using lowered_value = typename any_value_of<classes_of<Tiles>>::type;

// Of a value whose class `is_copyable`, though others in the variant may not be.
template <class... Values>
std::variant<Values...> copy_of(const std::variant<Values...>& value) {
  using any = std::variant<Values...>;
  return boost::mp11::mp_with_index<sizeof...(Values)>(value.index(), [&](auto index) -> any {
    if constexpr (std::copy_constructible<std::variant_alternative_t<index, any>>) {
      return any(std::in_place_index<index>, std::get<index>(value));
    } else {
      GRAFT_UNREACHABLE();
    }
  });
}

template <class Value>
struct lowered_captures {
  slot_mask slot_set = 0;  // those that are lowered
  Value* first[max_slots];
};

// What a tile's lambda is given: the bindings, in which a lowered capture stands for its value.
template <class Ir, class Context, class Scope, class Value, slot_classes Asked>
class tile_bindings : public bindings<Ir, Context, Scope> {
  using base = bindings<Ir, Context, Scope>;

 public:
  tile_bindings(const captured<Ir, Context>& match, const lowered_captures<Value>& lowered)
      : base(match), lowered_(lowered) {}

  template <any_capture Capture>
  decltype(auto) operator[](const Capture& capture) const {
    constexpr visible_name name = Scope::template of<Capture>();
    constexpr int asked =
        name.is_local || payload_capture<Capture> ? resolved::none : Asked.of[name.index];
    if constexpr (asked == resolved::none) {
      return base::operator[](capture);
    } else if constexpr (rest_capture<Capture>) {
      using element = std::variant_alternative_t<asked, Value>;
      using taken = std::conditional_t<std::copy_constructible<element>, element&, element&&>;
      std::vector<element> values;
      const std::size_t count = this->view(capture).size();
      values.reserve(count);
      for (std::size_t i = 0; i < count; ++i)
        values.push_back(static_cast<taken>(std::get<asked>(lowered_.first[name.index][i])));
      return values;
    } else {
      return std::get<asked>(*lowered_.first[name.index]);
    }
  }

 private:
  const lowered_captures<Value>& lowered_;
};

// Nothing if the cost is out of range, which declines.
template <class Cost, class Scope, class Ir, class Context>
std::optional<std::uint32_t> call_cost(const match_state<Ir, Context>& match) {
  const auto cost = call_user<Cost, Scope>(as_captured(match, match.type));
  constexpr bool is_integer = std::integral<std::remove_const_t<decltype(cost)>>;
  static_assert(is_integer, "graft: a tile's cost is costs<N>, or a lambda that gives an integer");
  if constexpr (is_integer) {
    if (std::in_range<std::uint32_t>(+cost)) return static_cast<std::uint32_t>(cost);
  }
  return std::nullopt;
}

template <class Make, class Bindings>
decltype(auto) call_with_or_without(const Bindings& named) {
  if constexpr (std::invocable<const Make&>) {
    return Make{}();
  } else {
    return Make{}(named);
  }
}

template <class Make, class Scope, slot_classes Asked, std::size_t Given, class Ir, class Context,
          class Value>
Value call_result(const match_state<Ir, Context>& match, const lowered_captures<Value>& lowered) {
  const tile_bindings<Ir, Context, Scope, Value, Asked> named(as_captured(match, match.type),
                                                              lowered);
  constexpr bool fits = std::convertible_to<decltype(call_with_or_without<Make>(named)),
                                            std::variant_alternative_t<Given, Value>>;
  static_assert(fits, "graft: a tile's lambda does not give the value of the tile's class");
  if constexpr (fits) return Value(std::in_place_index<Given>, call_with_or_without<Make>(named));
  GRAFT_UNREACHABLE();
}

// By action. Variants that differ only in their patterns share these functions.
template <const auto& Tiles, class Ir, class Context>
struct tile_functions {
  using value = lowered_value<Tiles>;
  struct entry {
    std::optional<std::uint32_t> (*cost)(const match_state<Ir, Context>&);
    value (*result)(const match_state<Ir, Context>&, const lowered_captures<value>&);  // a lambda
  };

  template <class Variant>
  static constexpr entry entry_for() {
    using cost = typename Variant::mark::cost;
    using make = typename Variant::mark::make;
    using names = typename scope_of_part<Tiles, Variant::rule, Variant::mark_part>::type;
    using cost_names = std::conditional_t<std::invocable<const cost&>, without_names::type, names>;
    entry made{&call_cost<cost, cost_names, Ir, Context>, nullptr};
    if constexpr (!std::is_void_v<make>)
      made.result =
          &call_result<make, names, Variant::shape.asked, Variant::plan.given, Ir, Context, value>;
    return made;
  }

  template <int... Action>
  static constexpr table<entry, sizeof...(Action)> gather(
      std::integer_sequence<int, Action...> /*actions*/) {
    return {{entry_for<tile_variant<Tiles, Action>>()...}};
  }
};

template <const auto& Tiles, class Ir, class Context>
inline constexpr auto functions_of_tiles =
    tile_functions<Tiles, Ir, Context>::gather(count_up<action_count<Tiles>>{});

// Results in another IR.

template <class From>
concept machine_number = std::is_arithmetic_v<From> || std::same_as<From, scalar>;

template <class Ir, class Built>
concept takes_constants_of =
    constant_ir<Ir> && makes_constants<Built> &&
    (machine_number<value_t<Ir>> || std::constructible_from<value_t<Built>, const value_t<Ir>&>);

// Nothing if the IR has no such value.
template <class Built, class From>
std::optional<value_t<Built>> converted_constant(const From& value) {
  if constexpr (std::same_as<From, value_t<Built>> || !machine_number<From>) {
    return value_t<Built>(value);
  } else if constexpr (std::same_as<From, scalar>) {
    return arithmetic_t<Built>::from_literal(value);
  } else {
    return arithmetic_t<Built>::from_literal(scalar::of(value));
  }
}

// The builder's target. `General` is as in `plain_target`.
template <class Ir, class Context, class Option, class Value, bool General>
struct lowering_target : plain_target<typename Option::traits, false, General> {
  using Built = typename Option::traits;
  using plain = plain_target<Built, false, General>;

  // A capture that is not lowered is a constant.
  outcome<Built> translate(std::size_t slot, std::size_t index) const {
    if ((lowered->slot_set >> slot & 1U) != 0) {
      return std::visit(
          [](const auto& value) -> outcome<Built> {
            if constexpr (std::same_as<decltype(value), const node_t<Built>&>)
              return {value, status::reused};
            return without_node<Built>(status::declined);  // refused when compiling
          },
          lowered->first[slot][index]);
    }
    if constexpr (constant_ir<Ir>) {
      const view_t<Ir>& node = loaded(match->nodes[slot]);
      return constant(match->ir().value_of(node), {node, type_of(match->ir(), node)});
    }
    return without_node<Built>(status::declined);
  }

  outcome<Built> constant([[maybe_unused]] const value_t<Ir>& value,
                          [[maybe_unused]] const site<view_t<Ir>, type_t<Ir>>& where) const {
    if constexpr (takes_constants_of<Ir, Built>) {
      if (const auto own = converted_constant<Built>(value))
        return plain::constant(*own, option->place(where));
    }
    return without_node<Built>(status::declined);
  }

  outcome<Built> operation(any_operator op, const site<view_t<Ir>, type_t<Ir>>& where,
                           root_state state, cell<Built>* operands, bool rewrites) const {
    const site_t<Built> there = option->place(where);
    op.kind = choose_member(this->ir(), op.kind, there.type, op.count,
                            [&](std::size_t index) { return loaded(operands[index].view); });
    if (op.kind == table_of<Built>::size) return without_node<Built>(status::declined);
    return plain::operation(op, there, state, operands, rewrites);
  }

  const Option* option;
  const match_state<Ir, Context>* match;
  const lowered_captures<Value>* lowered;
};

template <const auto& Tiles, class Ir, class Context, class Option>
struct built_results {
  using irs = translation<Ir, typename Option::traits>;
  using node = node_t<typename Option::traits>;
  using value = lowered_value<Tiles>;

  static bool keeps_effects(int number, const match_state<Ir, Context>& match) {
    return !effectful_ir<Ir> ||
           disturbed_effect<Ir, Context, false>(actions_of<Tiles, Ir, Context, irs>.at[number],
                                                match) == resolved::none;
  }

  // Nothing if the IR refuses a node.
  static std::optional<value> build(const Option& option, int number, int given,
                                    match_state<Ir, Context>& match,
                                    const lowered_captures<value>& lowered) {
    const lowering_target<Ir, Context, Option, value, all_items<Tiles, irs>.general_steps != 0>
        target{{&option.ir}, &option, &match, &lowered};
    outcome<typename Option::traits> out{};
    if (run_steps(target, actions_of<Tiles, Ir, Context, irs>.at[number], match, out) != flow::done)
      return std::nullopt;
    return boost::mp11::mp_with_index<std::variant_size_v<value>>(
        static_cast<std::size_t>(given), [&](auto index) -> std::optional<value> {
          if constexpr (std::same_as<std::variant_alternative_t<index, value>, node>)
            return value(std::in_place_index<index>, out.take());
          return std::nullopt;  // refused when compiling
        });
  }
};

// What is wrong with an expression as a result in `Built`.
template <class Ir, class Built, class... Classes>
constexpr tile_fault fault_in_result(const row& own, const tile_plan& plan,
                                     const slot_classes& asked,
                                     class_list<Classes...> /*classes*/) {
  using enum resolved::part_kind;
  using classes = class_list<Classes...>;
  constexpr bool is_node[] = {std::same_as<typename Classes::value, node_t<Built>>...};
  if (!is_node[plan.given]) return {tile_mistake::not_a_node, classes::table[plan.given].name};
  const resolved::part* const parts = own.owner->parts(own.pattern->list_step);
  for (int at = own.owner->arms[0].result, end = at + parts[at].size; at < end; ++at) {
    const resolved::part& part = parts[at];
    bool is_constant = part.kind == literal || part.kind == fold || part.kind == local;
    if (part.kind == capture || part.kind == rest) {
      const int number = asked.of[part.slot];
      if (number != resolved::none && !is_node[number])
        return {tile_mistake::not_a_node, classes::table[number].name};
      is_constant = number == resolved::none;
      if (is_constant && own.owner->slot_table[part.slot].kind != capture_kind::constant)
        return {tile_mistake::not_lowered, part.name->name};
    } else if (part.kind == operation && !part.has_fields && !is_chain(*part.name)) {
      if (!build_table<Built>::builds[table_of<Built>::find(part.name->id)])
        return {tile_mistake::target_lacks_operator, part.name->name};
    } else if (!is_constant && part.kind != named && part.kind != shared &&
               part.kind != with_type) {
      return {tile_mistake::not_plain_result, part.name->name};
    }
    if (is_constant && !takes_constants_of<Ir, Built>)
      return {tile_mistake::target_lacks_constants, {}};
    // What is computed beforehand needs nothing built.
    if (part.kind == fold || part.kind == with_type) at += parts[at + 1].size;
  }
  return {};
}

template <const auto& Tiles, class Ir, class Option>
inline constexpr tile_finding result_finding = []() -> tile_finding {
  using plans = tile_plans<Tiles>;
  for (std::size_t i = 0; i < plans::count; ++i) {
    if (!plans::table[i].is_built) continue;
    tile_fault problem{tile_mistake::needs_target, {}};
    if constexpr (is_target<Option>)
      problem = fault_in_result<Ir, typename Option::traits>(
          all_rows<Tiles>.rows[i], plans::table[i], *plans::asked[i], classes_of<Tiles>{});
    if (problem.what != tile_mistake::none) return {plans::table[i].rule->name, problem};
  }
  return {};
}();

}  // namespace graft::detail
