// Applying a small, plain rule set once: everything is compiled into the caller, results included,
// and what remains is the nested `switch` that one would write by hand.
#pragma once

#include <optional>
#include <span>
#include <utility>

#include <graft/match/detail/matcher.hpp>
#include <graft/rewrite/detail/plain.hpp>

namespace graft::detail {

// Beyond this, results are run as programs, which costs far less code and build time.
inline constexpr int max_direct_variants = 48;

template <const auto& Rules, class Ir>
consteval bool applies_directly() {
  if constexpr (!any_rule_set<decltype(Rules)> || !builds_plainly<Ir>) {
    return false;
  } else {
    if (lowered_set<Rules>::variant_count > max_direct_variants) return false;
    for (int i = 0; i < Rules.rule_count; ++i) {
      const lowered_rule& rule = *lowered_set<Rules>::rules[i];
      if (rule.programs.elaborate || rule.survey.proof_count != 0) return false;
    }
    return true;
  }
}

template <class Ir, class Context>
struct direct_attempt : attempt_state<Ir, Context> {
  constexpr direct_attempt(const Ir& given, Context* shared, std::optional<node_t<Ir>>& out)
      : attempt_state<Ir, Context>(given, shared), result(out) {}

  std::optional<node_t<Ir>>& result;
};

template <const auto& Rules, int Rule, class Ir>
struct direct_result {
  using node = node_t<Ir>;
  static constexpr const instruction* code = lowered<Rules, Rule>.programs.code;

  static constexpr int operand_of(int at, int which) {
    return static_cast<int>(operand_code(code + at, static_cast<std::size_t>(which)) - code);
  }

  template <int Index, class At>
  GRAFT_INLINE static constexpr type_t<Ir> type(const At& at) {
    constexpr instruction own = code[Index];
    type_t<Ir> found = at.root_type();
    if constexpr (own.source() == type_source::slot) found = type_of(at.ir, at.captures[own.link]);
    if constexpr (own.source() == type_source::stated) found = at.types[own.link];
    if constexpr (own.source() == type_source::instruction) found = type<Index + own.link>(at);
    if constexpr ((own.flags & flag::boolean) != 0) found = boolean_type(at.ir, found);
    return found;
  }

  // Gives `use` the node of instruction `Index`, unless the IR refuses a part of it.
  template <int Index, class At, class Use>
  GRAFT_INLINE static constexpr bool make(const At& at, const Use& use) {
    constexpr instruction own = code[Index];
    if constexpr (own.code == opcode::capture) {
      return use(detail::own(at.ir, at.captures[own.data]));
    } else if constexpr (own.code == opcode::build) {
      return apply<Index>(at, use);
    } else {
      const site_t<Ir> where{at.origin, type<Index>(at)};
      if constexpr (own.code == opcode::constant) {
        return pass(at.ir.make_constant(at.constants[own.data], where), use);
      } else {
        constexpr scalar literal = literal_of(code + Index);
        const std::optional<value_t<Ir>> value = arithmetic_t<Ir>::from_literal(literal);
        return value && pass(at.ir.make_constant(*value, where), use);
      }
    }
  }

  template <int Index, class At, class Use, class... Made>
  GRAFT_INLINE static constexpr bool apply(const At& at, const Use& use, Made&... made) {
    if constexpr (sizeof...(Made) < code[Index].arity) {
      return make<operand_of(Index, sizeof...(Made))>(at, [&](node&& next) GRAFT_INLINE_LAMBDA {
        return apply<Index>(at, use, made..., next);
      });
    } else {
      using kind = typename table_of<Ir>::template at<table_of<Ir>::find(
          op_built_by(lowered<Rules, Rule>, code[Index]).id)>;
      node operands[] = {std::move(made)...};
      return pass(
          at.ir.build(kind{}, std::span<node>(operands), site_t<Ir>{at.origin, type<Index>(at)}),
          use);
    }
  }

  template <class Made, class Use>
  GRAFT_INLINE static constexpr bool pass(Made&& made, const Use& use) {
    if constexpr (is_optional<Made>) {
      return made && use(*std::forward<Made>(made));
    } else {
      return use(std::forward<Made>(made));
    }
  }
};

template <const auto& Rules>
struct building_directly {
  static constexpr const auto& rules = Rules;

  template <int Rule, int Variant, int Arm = 0, class At>
  GRAFT_INLINE static constexpr bool accept(At& at, [[maybe_unused]] int arm) {
    using ir = typename At::traits;
    if constexpr (Arm + 1 < lowered<Rules, Rule>.survey.arm_count) {
      if (arm != Arm) return accept<Rule, Variant, Arm + 1>(at, arm);
    }
    constexpr int root = result_root(lowered<Rules, Rule>, Variant, Arm);
    return direct_result<Rules, Rule, ir>::template make<root>(
        at, [&](node_t<ir>&& made) GRAFT_INLINE_LAMBDA {
          at.result.emplace(std::move(made));
          return true;
        });
  }
};

}  // namespace graft::detail
