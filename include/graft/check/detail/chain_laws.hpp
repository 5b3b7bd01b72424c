// What `graft::associative` claims of an operator. A chain is checked as if it were bracketed from
// the left, which speaks for the other bracketings only if these laws hold.
#pragma once

#include <cstdint>
#include <string_view>

#include <graft/ir/print.hpp>
#include <graft/pattern/detail/syntax.hpp>

namespace graft::detail::check {

// Each law has a term and what may replace it. Traps and poison make the direction matter.
enum class chain_law : std::uint8_t {
  regroup_right,
  regroup_left,
  left_identity,
  right_identity,
  none,
};

constexpr bool is_about_identity(chain_law law) { return law >= chain_law::left_identity; }

struct chain_use {
  const symbol* op;
  scalar_type type;

  // Chains of one operator have one id, whatever their identities are.
  constexpr bool claims_the_same(const chain_use& other) const {
    const chain_symbol& own = as_chain(*op);
    const chain_symbol& theirs = as_chain(*other.op);
    return own.id == theirs.id && type == other.type && own.has_identity == theirs.has_identity &&
           own.identity == theirs.identity;
  }
};

// One side of a law in prefix order: `o` is the operator, and `e` its identity.
constexpr std::string_view side_of(chain_law law, bool is_result) {
  constexpr std::string_view sides[][2] = {
      {"ooxyz", "oxoyz"}, {"oxoyz", "ooxyz"}, {"x", "oex"}, {"x", "oxe"}};
  return sides[static_cast<int>(law)][is_result ? 1 : 0];
}

// Takes one term off the front of `side`.
template <class Out>
constexpr void append_side(Out& out, const symbol& chain, std::string_view& side) {
  const char head = side.front();
  side.remove_prefix(1);
  if (head == 'e') return append_scalar(out, as_chain(chain).identity);
  if (head != 'o') return void(out += head);
  (out += '(') += chain.name;
  for (int i = 0; i < 2; ++i) append_side(out += ' ', chain, side);
  out += ')';
}

template <class Out>
constexpr void append_law(Out& out, const symbol& chain, chain_law law, bool is_result) {
  std::string_view side = side_of(law, is_result);
  append_side(out, chain, side);
}

template <class Out>
constexpr void append_denial(Out& out, const symbol& chain, chain_law law) {
  if (!is_about_identity(law)) return void((out += chain.name) += " is not associative");
  append_scalar(out, as_chain(chain).identity);
  (out += " is no identity of ") += chain.name;
}

}  // namespace graft::detail::check
