// Builds a node to which a result gives fields. Their values are computed as a guard's are.
#pragma once

#include <concepts>
#include <cstddef>
#include <optional>
#include <span>
#include <type_traits>
#include <utility>

#include <graft/match/detail/decision_plan.hpp>

namespace graft::detail {

template <class T>
constexpr std::optional<T> number_as(scalar given) {
  if constexpr (std::is_enum_v<T>) {
    const auto held = number_as<std::underlying_type_t<T>>(given);
    return held ? std::optional(static_cast<T>(*held)) : std::nullopt;
  } else if constexpr (std::is_floating_point_v<T>) {
    return static_cast<T>(given.as_double());
  } else if constexpr (std::same_as<T, bool>) {
    return given.bits == 0 || given.bits == 1 ? std::optional(given.bits == 1) : std::nullopt;
  } else {
    return integer_arithmetic<T>::from_literal(given);
  }
}

// Nothing if the value is unknown, or a number that `T` cannot hold.
template <class T, class Given>
constexpr std::optional<T> as_field(const Given& given) {
  if constexpr (number<T> && is_numeric<Given>) {
    const std::optional<scalar> held = as_number(given);
    return held ? number_as<T>(*held) : std::nullopt;
  } else {
    static_assert(
        requires { T(*given.get); }, "graft: a result gives a field a value of another type");
    return given.get ? std::optional<T>(T(*given.get)) : std::nullopt;
  }
}

// The entry number `index` among those for the part at `at`, or their count if there are fewer.
constexpr int find_field(const resolved::rule& rule, int at, int index) {
  int seen = 0;
  for (int i = 0; i < rule.field_count; ++i) {
    if (rule.fields[i].node == at % rule.part_count && seen++ == index) return i;
  }
  return seen;
}

template <const auto& Rules, int Rule, int At, int Index>
struct given_field {
  static constexpr resolved::given_field own =
      resolved_rule<Rules, Rule>.fields[find_field(resolved_rule<Rules, Rule>, At, Index)];
  using field = function_type<own.field>;
  using value =
      typename read_value<rule_in<Rules, Rule>,
                          At - At % resolved_rule<Rules, Rule>.part_count + own.value>::type;
};

template <class Ir, std::size_t Entry, class Payload>
constexpr std::optional<node_t<Ir>> build_member(const Ir& ir, std::size_t wanted,
                                                 std::span<node_t<Ir>> operands,
                                                 const site_t<Ir>& where, const Payload& fields) {
  using table = table_of<Ir>;
  if constexpr (Entry == table::size) {
    return std::nullopt;
  } else {
    using kind = typename table::template at<Entry>;
    static_assert(
        requires { ir.build(kind{}, operands, where, fields); },
        "graft: the rule gives a new node a field, and the traits lack `build(kind, operands, "
        "site, payload)` for it");
    if (wanted == Entry) return ir.build(kind{}, operands, where, fields);
    return build_member<Ir, table::next_entry[Entry]>(ir, wanted, operands, where, fields);
  }
}

// `Op` is the operator's id, or 0 for a `like`, whose model is then the first of the operands.
template <std::uint64_t Op, class Ir, class Payload>
constexpr std::optional<node_t<Ir>> build_with(const Ir& ir, std::span<node_t<Ir>> operands,
                                               const site_t<Ir>& where, const Payload& fields) {
  if constexpr (Op == 0) {
    const view_t<Ir> model = borrow(ir, operands[0]);
    static_assert(
        requires { ir.rebuild(model, operands, fields); },
        "graft: the rule gives a like() a field, and the traits lack `rebuild(view, operands, "
        "payload)`");
    if (!can_rebuild(ir, model, operands.size() - 1)) return std::nullopt;
    return ir.rebuild(model, operands.subspan(1), fields);
  } else {
    constexpr std::size_t first = table_of<Ir>::index_of(Op);
    const std::size_t entry =
        choose_member(ir, first, where.type, operands.size(),
                      [&](std::size_t index) { return borrow(ir, operands[index]); });
    return build_member<Ir, first>(ir, entry, operands, where, fields);
  }
}

template <std::uint64_t Op, class Ir, class Context, class... Given>
constexpr std::optional<node_t<Ir>> build_with_fields(match_state<Ir, Context>& match,
                                                      const type_t<Ir>& type,
                                                      std::span<node_t<Ir>> operands) {
  const auto build = [&](const auto&... values) -> std::optional<node_t<Ir>> {
    if (!(values && ...)) return std::nullopt;
    return build_with<Op>(match.ir(), operands, site_t<Ir>{match.origin, type},
                          graft::payload<typename Given::field...>(*values...));
  };
  return in_order(
      build, [&] { return as_field<typename Given::field::type>(Given::value::run(match)); }...);
}

template <const auto& Rules, int Rule, int At, class Ir, class Context>
struct field_builder {
  static constexpr result_function<Ir, Context> function =
      []<int... Each>(std::integer_sequence<int, Each...>) {
        return &build_with_fields<resolved_rule<Rules, Rule>.all_parts[At].name->id, Ir, Context,
                                  given_field<Rules, Rule, At, Each>...>;
      }(count_up<find_field(resolved_rule<Rules, Rule>, At, resolved::none)>{});
};

}  // namespace graft::detail
