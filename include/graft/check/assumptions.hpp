// Turns a table of assumptions into rules that are sound just if the table is, for any of the
// checks.
//
//   inline constexpr auto claims = graft::claims_of<Traits::assumptions>();
//   const graft::check_report found = graft::verify<claims>(semantics);
#pragma once

#include <cstddef>
#include <utility>

#include <graft/ir/assumptions.hpp>
#include <graft/pattern/rule.hpp>

namespace graft {
namespace detail::check {

template <std::size_t Index>
inline constexpr char operand_letter[2] = {static_cast<char>('a' + Index), 0};
template <std::size_t Index>
inline constexpr wildcard<operand_letter<Index>> claim_operand{};
inline constexpr wildcard<"other"> claim_other{};

// As in "select: 0 is true in 1".
template <class Entry, int Operand>
inline constexpr auto claim_name = [] {
  constexpr std::string_view middle =
      Entry::rule.what == assumed::holds ? ": ? is true in ?" : ": ? is false in ?";
  constexpr std::size_t length = Entry::op.name.size();
  char letters[length + middle.size()]{};
  Entry::op.name.copy(letters, length);
  middle.copy(letters + length, middle.size());
  letters[length + 2] = static_cast<char>('0' + Entry::rule.source);
  letters[sizeof letters - 1] = static_cast<char>('0' + Operand);
  return text_of<sizeof letters>({letters, sizeof letters});
}();

// The operand may be anything wherever its assumption is wrong.
template <class Entry, std::size_t... Index>
constexpr auto claim_of(std::index_sequence<Index...> /*operands*/) {
  constexpr std::size_t scoped =
      Entry::rule.operand < 0 ? sizeof...(Index) - 1 : Entry::rule.operand;
  constexpr auto condition = claim_operand<Entry::rule.source>;
  const auto in_pattern = [&]<std::size_t At>(std::integral_constant<std::size_t, At>) {
    if constexpr (At != scoped) {
      return claim_operand<At>;
    } else if constexpr (Entry::rule.what == assumed::holds) {
      return ops::select(condition, claim_operand<At>, claim_other);
    } else {
      return ops::select(condition, claim_other, claim_operand<At>);
    }
  };
  return graft::rules(dsl::rule<claim_name<Entry, scoped>>(
      Entry::op(in_pattern(std::integral_constant<std::size_t, Index>{})...),
      Entry::op(claim_operand<Index>...)));
}

template <class Entry>
constexpr auto claims_of_entry() {
  if constexpr (Entry::rule.what == assumed::bound) {
    return graft::rules();
  } else {
    static_assert(Entry::op.arity != variadic && Entry::op.arity <= 10,
                  "graft: claims_of takes operators of up to ten operands");
    return claim_of<Entry>(std::make_index_sequence<Entry::op.arity>{});
  }
}

template <class... Entries>
constexpr auto claims_of_table(assumptions<Entries...> /*table*/) {
  return graft::rules(claims_of_entry<Entries>()...);
}

}  // namespace detail::check

/// One rule for each `true_in` and `false_in`. A `bound_in` claims nothing: what a binder says of
/// its names is up to the analysis.
template <class Assumptions>
  requires requires { detail::check::claims_of_table(Assumptions{}); }
constexpr auto claims_of() {
  return detail::check::claims_of_table(Assumptions{});
}

}  // namespace graft
