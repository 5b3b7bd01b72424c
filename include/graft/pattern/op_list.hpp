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

}  // namespace graft
