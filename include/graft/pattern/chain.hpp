// Chains: a nest of one associative operator, in any bracketing, written as if it were one list.
//
//   inline constexpr graft::associative<ops::add, 0> sum;
//   rule<"cancel">(any_order(sum(x, -x, xs)), sum(xs))
#pragma once

#include <cstddef>

#include <graft/pattern/expression.hpp>

namespace graft {
namespace detail {

// No class and not constexpr, or clang would follow the error with more.
template <int Arity, std::size_t Identities>
void error_in_chain() {
  static_assert(Arity == 2,
                "graft: associative takes a binary operator; a variadic one is a list already, "
                "and takes rests and any_order() as it is");
  static_assert(Identities <= 1, "graft: an associative operator has at most one identity");
}

}  // namespace detail

/// Declares that the binary operator is associative, and that the number `Identity`, if given,
/// changes nothing on either side of it. `verify` and the other checks test both claims.
/// In a result, a chain is bracketed from the left; with no operands it is the identity, and
/// without one the rule declines.
template <op_tag auto Op, detail::number auto... Identity>
struct associative {
 private:
  static constexpr scalar identity[] = {detail::scalar_for(Identity)..., scalar{}};
  static constexpr detail::chain_symbol own_symbol{
      {Op.name, detail::mix_hash(Op.id, detail::hash_text("chain")), variadic,
       Op.symbol->properties | detail::chain_property},
      Op.symbol,
      sizeof...(Identity) != 0,
      identity[0]};

 public:
  static constexpr const detail::symbol* symbol = &own_symbol;

  constexpr associative() {
    static_cast<void>(&detail::error_in_chain<Op.arity, sizeof...(Identity)>);
  }

  template <detail::part... Operands>
  constexpr auto operator()(const Operands&... operands) const {
    return detail::combine(detail::form::op, symbol, 0, operands...);
  }
};

}  // namespace graft
