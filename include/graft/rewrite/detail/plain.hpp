// Builds a result that is only captures, constants and operators, when nothing more is to be
// rewritten. That needs none of the machine's stacks, and recurses only as deep as the rule is.
#pragma once

#include <optional>
#include <span>
#include <utility>

#include <graft/rewrite/detail/admit.hpp>
#include <graft/rewrite/detail/result_types.hpp>

namespace graft::detail {

// On such an IR a result has nothing to repair, and nothing to take back if it is refused.
template <class Ir>
concept builds_plainly =
    pure_ir<Ir> && !transactional_ir<Ir> && !forbids_sharing<Ir> && !overrides_some_type<Ir>;

template <class Ir>
GRAFT_INLINE constexpr std::optional<node_t<Ir>> make_constant_for(
    const Ir& ir, [[maybe_unused]] const instruction& at,
    [[maybe_unused]] const value_t<Ir>* folded, [[maybe_unused]] const site_t<Ir>& where) {
  if constexpr (makes_constants<Ir>) {
    if (at.code == opcode::constant) return ir.make_constant(folded[at.index], where);
    const auto value = arithmetic_t<Ir>::from_literal(literal_of(at));
    if (value) return ir.make_constant(*value, where);
  }
  return std::nullopt;
}

template <class Ir, class Context>
class plain_builder {
  using node = node_t<Ir>;

 public:
  constexpr explicit plain_builder(const attempt_state<Ir, Context>& at)
      : at_(at), root_type_(at.root_type()) {}

  // Nothing if the IR refuses a part.
  GRAFT_INLINE constexpr std::optional<node> result() const {
    const instruction* root = at_.program;
    while (root[1].code != opcode::finish) ++root;
    return part(root);
  }

 private:
  GRAFT_INLINE constexpr std::optional<node> part(const instruction* at) const {
    if (at->code == opcode::capture) return own(at_.ir, at_.captures[at->index]);
    return new_node(at);
  }

  constexpr std::optional<node> new_node(const instruction* at) const {
    site_t<Ir> where{at_.origin,
                     result_types<Ir>{at_.ir, root_type_, at_.captures, at_.types}.of(at)};
    if (at->code != opcode::build) return make_constant_for(at_.ir, *at, at_.constants, where);
    const instruction* last = at - 1;
    std::optional<node> first = part(at->arity == 2 ? last - last->length : last);
    if (!first) return std::nullopt;
    if (at->arity == 1) return build(at_.ir, at->index, std::span(&*first, 1), where);
    std::optional<node> second = part(last);
    if (!second) return std::nullopt;
    node operands[] = {*std::move(first), *std::move(second)};
    return build(at_.ir, at->index, std::span<node>(operands), where);
  }

  const attempt_state<Ir, Context>& at_;
  type_t<Ir> root_type_;
};

}  // namespace graft::detail
