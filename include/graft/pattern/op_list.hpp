// Operator lists: one rule for each operator in a list.
//
//   inline constexpr graft::op_list<"extremum", ops::min, ops::max> extremum;
//   inline constexpr graft::op_list<"extremum", ops::max, ops::min> opposite;
//   rule<"absorb">(extremum(x, opposite(x, y)), x)
#pragma once

#include <cstddef>

#include <graft/pattern/expression.hpp>

namespace graft {

/// A list entry that skips the rules which use the list, for that step.
inline constexpr op<"no_op", variadic> no_op;

namespace detail {

template <class T>
concept list_entry = requires { T::symbol->entry_count; } && !is_expression<T>;

template <std::size_t Count>
struct list_entries {
  const symbol* symbols[Count];
};

template <std::size_t Count>
constexpr list_entries<Count> flatten(std::initializer_list<const symbol*> entries) {
  list_entries<Count> flat{};
  const symbol** out = flat.symbols;
  for (const symbol* entry : entries) {
    if (entry->entry_count == 0) *out++ = entry;
    for (int i = 0; i < entry->entry_count; ++i) *out++ = entry->entries[i];
  }
  return flat;
}

// Calls `visit(const symbol&)` for each operator that a tag, a chain or a list can stand for.
template <class Visit>
constexpr void for_each_entry(const symbol& name, const Visit& visit) {
  if (is_follower(name)) return for_each_entry(followed_by(name), visit);
  if (name.entry_count == 0 && name.id != no_op.id) visit(name);
  for (int i = 0; i < name.entry_count; ++i) for_each_entry(*name.entries[i], visit);
}

template <const symbol* List>
struct follower {
  static constexpr follower_symbol own_symbol{
      {List->name, mix_hash(List->id, hash_text("current")), variadic, follower_property}, List};
  static constexpr const detail::symbol* symbol = &own_symbol;
};

template <class First, class Second>
concept list_comparison =
    list_entry<First> && list_entry<Second> && (operator_list<First> || operator_list<Second>);

constexpr expression<3> compare_operators(const symbol* relation, const symbol* first,
                                          const symbol* second) {
  return {{{form::op, 0, 2, 3, 0, relation},
           {form::op_value, 0, 0, 1, 0, first},
           {form::op_value, 0, 0, 1, 0, second}}};
}

}  // namespace detail

/// Lists with one `Group` name advance in step, and the shorter ones cycle. Different groups nest:
/// the rule stands for every combination. An entry may itself be a list, which is spliced in.
template <text Group, detail::list_entry auto... Entries>
  requires(sizeof...(Entries) > 0)
struct op_list {
 private:
  static constexpr int count =
      (0 + ... + (Entries.symbol->entry_count == 0 ? 1 : Entries.symbol->entry_count));
  static constexpr auto entries = detail::flatten<count>({Entries.symbol...});
  static constexpr detail::symbol own_symbol{Group.view(),
                                             detail::hash_text(Group.view()),
                                             0,
                                             op_property::none,
                                             {},
                                             nullptr,
                                             entries.symbols,
                                             count};

 public:
  static constexpr const detail::symbol* symbol = &own_symbol;

  template <detail::part... Operands>
  constexpr auto operator()(const Operands&... operands) const {
    return detail::combine(detail::form::op_list, symbol, 0, operands...);
  }
};

namespace detail {

template <text Group, auto... Entries>
inline constexpr bool is_operator_list<op_list<Group, Entries...>> = true;

}  // namespace detail

/// An entry for another list: whichever operator `List` has reached. Both lists still vary, so
/// `op_list<"inner", current_of<outer>, ops::mul>` pairs each of `outer` with itself and with `*`.
template <detail::operator_list auto List>
inline constexpr detail::follower<List.symbol> current_of{};

/// Guards: whether a list stands for a tag, or for the same operator as another list.
template <class First, class Second>
  requires detail::list_comparison<First, Second>
constexpr auto operator==(First /*first*/, Second /*second*/) {
  return detail::compare_operators(ops::eq.symbol, First::symbol, Second::symbol);
}
template <class First, class Second>
  requires detail::list_comparison<First, Second>
constexpr auto operator!=(First /*first*/, Second /*second*/) {
  return detail::compare_operators(ops::ne.symbol, First::symbol, Second::symbol);
}

}  // namespace graft
