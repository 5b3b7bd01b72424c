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
    const Ir& ir, [[maybe_unused]] const instruction* at,
    [[maybe_unused]] const value_t<Ir>* folded, [[maybe_unused]] const site_t<Ir>& where) {
  if constexpr (makes_constants<Ir>) {
    if (at->code == opcode::constant) return ir.make_constant(folded[at->data], where);
    const auto value = arithmetic_t<Ir>::from_literal(literal_of(at));
    if (value) return ir.make_constant(*value, where);
  }
  return std::nullopt;
}

// Parts are returned as bare nodes, which need no moving. After a refusal they are stand-ins.
template <class Ir, class Context>
class plain_builder {
  using node = node_t<Ir>;

 public:
  constexpr explicit plain_builder(const attempt_state<Ir, Context>& at)
      : at_(at), root_type_(at.root_type()) {}

  GRAFT_INLINE constexpr node part(const instruction* at) {
    if (at->code == opcode::capture) return own(at_.ir, at_.captures[at->data]);
    if (at->code != opcode::build) return constant(at);
    return at->arity == 2 ? binary(at) : other(at);
  }

  constexpr bool refused() const { return refused_; }

 private:
  GRAFT_INLINE constexpr site_t<Ir> site_of(const instruction* at) const {
    return {at_.origin, result_types<Ir>{at_.ir, root_type_, at_.captures, at_.types}.of(at)};
  }

  GRAFT_NOINLINE constexpr node stand_in() {
    refused_ = true;
    return own(at_.ir, at_.origin);
  }

  GRAFT_NOINLINE constexpr node constant(const instruction* at) {
    std::optional<node> made = make_constant_for(at_.ir, at, at_.constants, site_of(at));
    return made ? *std::move(made) : stand_in();
  }

  GRAFT_INLINE constexpr node apply(const instruction* at, std::span<node> operands) {
    if (refused_) return stand_in();
    if constexpr (build_table<Ir>::may_refuse) {
      std::optional<node> made = build(at_.ir, at->data, operands, site_of(at));
      return made ? *std::move(made) : stand_in();
    } else {
      return build(at_.ir, at->data, operands, site_of(at));
    }
  }

  GRAFT_NOINLINE constexpr node binary(const instruction* at) {
    node operands[] = {part(at - 1 - at[-1].length), part(at - 1)};
    return apply(at, operands);
  }

  GRAFT_NOINLINE constexpr node other(const instruction* at) {
    return with_operands<node>(
        at->arity, [&](std::size_t index) { return part(operand_code(at, index)); },
        [&](std::span<node> operands) { return apply(at, operands); });
  }

  const attempt_state<Ir, Context>& at_;
  type_t<Ir> root_type_;
  bool refused_ = false;
};

}  // namespace graft::detail
