// What happens once a variant's pattern has matched: its guards run, an arm is chosen, and that
// arm's folds and stated types are computed. Nothing is built yet.
#pragma once

#include <cstddef>
#include <utility>

#include <graft/match/detail/compiled.hpp>
#include <graft/match/detail/evaluate.hpp>

namespace graft::detail {
namespace ast {

// Checks: `passes` is false if the rule declines.

template <class Condition>
struct holds {
  template <class At>
  GRAFT_INLINE static constexpr bool passes(At& at) {
    return as_truth<ir_of<At>>(Condition::run(at)) == truth::yes;
  }
};

template <int Index, class Value>
struct keep_constant {
  template <class At>
  GRAFT_INLINE static constexpr bool passes(At& at) {
    auto value = as_value<ir_of<At>>(Value::run(at));
    if (value) at.constants[Index] = *value;
    return value.has_value();
  }
};

template <int Index, class Type>
struct keep_type {
  template <class At>
  GRAFT_INLINE static constexpr bool passes(At& at) {
    typed<type_t<ir_of<At>>> type = Type::run(at);
    if (type.get) at.types[Index] = *type.get;
    return type.get.has_value();
  }
};

template <slot_mask Slots>
struct used_once {
  template <class At>
  GRAFT_INLINE static constexpr bool passes(At& at) {
    if constexpr (Slots == 0) {
      return true;
    } else {
      return at.ir.use_count(at.captures[__builtin_ctz(Slots)]) <= 1 &&
             used_once<Slots&(Slots - 1)>::passes(at);
    }
  }
};

// Single checks recur across rules far more often than whole guards do.
template <class Check, class At>
GRAFT_NOINLINE constexpr bool shared_check(At& at) {
  return Check::passes(at);
}

template <class... Checks>
struct all {
  template <bool Shared, class At>
  GRAFT_INLINE static constexpr bool pass([[maybe_unused]] At& at) {
    if constexpr (Shared) {
      return (shared_check<Checks>(at) && ...);
    } else {
      return (Checks::passes(at) && ...);
    }
  }
};

template <const auto& Rules, int Rule, int Entry, class Duties>
struct proof {
  template <class At>
  static constexpr truth run(At& at) {
    using ir = ir_of<At>;
    using context = typename At::context_type;
    if (!Duties::template pass<true>(at)) return truth::unknown;
    const result_function<ir, context>* calls = nullptr;
    if constexpr (lowered<Rules, Rule>.survey.computes)
      calls = result_functions<Rules, Rule, ir, context>::at + Entry;
    return truth_of(prove<ir, context>(at, compiled_rules<Rules>.at[Rule],
                                       programs<Rules, Rule, ir>.at + Entry, calls));
  }
};

template <class Guard, class Duties>
struct arm {
  using guard = Guard;
  using duties = Duties;
};

template <bool Shared, int Index, class Arm, class... Others, class At>
GRAFT_INLINE constexpr int choose_arm(At& at) {
  if constexpr (!std::is_void_v<typename Arm::guard>) {
    const truth chosen = as_truth<ir_of<At>>(Arm::guard::run(at));
    if constexpr (sizeof...(Others) != 0) {
      if (chosen == truth::no) return choose_arm<Shared, Index + 1, Others...>(at);
    }
    // A later arm may count on this guard being false, so an unknown guard ends the search.
    if (chosen != truth::yes) return -1;
  }
  return Arm::duties::template pass<Shared>(at) ? Index : -1;
}

template <class Checks, class... Arms>
struct decision {
  // Gives the arm, or -1.
  template <bool Shared, class At>
  GRAFT_INLINE static constexpr int choose(At& at) {
    return Checks::template pass<Shared>(at) ? choose_arm<Shared, 0, Arms...>(at) : -1;
  }
};

using no_decision = decision<all<>, arm<void, all<>>>;

}  // namespace ast

// Reads the nodes of one rule as the types above. Functions here are only asked for their type.
template <const auto& Rules, int Rule, int ListStep, slot_mask Bound>
struct guard_reader {
  static constexpr const syntax* nodes = lowered<Rules, Rule>.nodes;
  static constexpr const rule_survey& survey = lowered<Rules, Rule>.survey;

  template <int Node, int... Operand>
  static auto operation(std::integer_sequence<int, Operand...> /*operands*/) {
    return named_operation<op_at(nodes, survey, Node, ListStep)>(
        read<operand_at(nodes, Node, Operand)>()...);
  }

  template <const symbol* Op, class... Operands>
  static auto named_operation(Operands... /*operands*/) {
    if constexpr (Op->id == ops::logical_and.id || Op->id == ops::logical_or.id) {
      return ast::connective<truth_of(Op->id == ops::logical_or.id), Operands...>{};
    } else if constexpr (Op->id == ops::logical_not.id) {
      return ast::negation<Operands...>{};
    } else if constexpr (Op->id == ops::select.id) {
      return ast::selection<Operands...>{};
    } else if constexpr (sizeof...(Operands) == 2) {
      return ast::binary<op_of<Op>, Operands...>{};
    } else {
      return ast::operation<op_of<Op>, Operands...>{};
    }
  }

  template <int Node, int... Argument>
  static auto call(std::integer_sequence<int, Argument...> /*arguments*/) {
    // One outside the pattern serves all variants, and so sees only what they all bind.
    constexpr slot_mask seen = Node < nodes[0].size ? Bound : lowered<Rules, Rule>.always_bound;
    return ast::call<function_at<Rules, nodes[Node].value>,
                     scope<Rules, Rule, ListStep, survey.index[Node], seen>,
                     decltype(read<operand_at(nodes, Node, Argument)>())...>{};
  }

  template <int Node>
  static auto read() {
    constexpr syntax node = nodes[Node];
    constexpr int index = survey.index[Node];
    if constexpr (node.what == form::capture) {
      if constexpr (survey.slots[index].role == slot_role::local) {
        return ast::local<survey.slots[index].link>{};
      } else if constexpr (survey.slots[index].kind == capture_kind::constant) {
        return ast::constant<index>{};
      } else {
        return ast::node<index>{};
      }
    } else if constexpr (node.what == form::literal) {
      return ast::literal<node.detail, node.value>{};
    } else if constexpr (node.what == form::op || node.what == form::op_list) {
      return operation<Node>(count_up<node.arity>{});
    } else if constexpr (node.what == form::function) {
      return call<Node>(count_up<node.arity>{});
    } else if constexpr (node.what == form::fold) {
      return read<Node + 1>();
    } else if constexpr (node.what == form::type_of) {
      return ast::type_of<survey.index[Node + 1]>{};
    } else if constexpr (node.what == form::root_type) {
      return ast::type_of<-1>{};
    } else if constexpr (node.what == form::type_literal) {
      return ast::type_literal<type_literal_of(node).code, type_literal_of(node).bits>{};
    } else {
      return ast::proof<Rules, Rule,
                        program_entry(lowered<Rules, Rule>, ListStep, survey.arm_count + index),
                        decltype(duties<Node + 1>(count_up<survey.duty_count>{}))>{};
    }
  }

  // A clause, a pattern's guard or predicate, a fold or a stated type.
  template <int Node>
  static auto check() {
    constexpr form what = nodes[Node].what;
    constexpr int index = survey.index[Node];
    if constexpr (what == form::guard) {
      return ast::holds<decltype(read<Node + 1>())>{};
    } else if constexpr (what == form::guarded) {
      return ast::holds<decltype(read<operand_at(nodes, Node, 1)>())>{};
    } else if constexpr (what == form::tested) {
      using names = scope<Rules, Rule, ListStep, survey.slots[index].scope, Bound>;
      return ast::holds<
          ast::call<function_at<Rules, nodes[Node].value>, names, ast::node<index>>>{};
    } else if constexpr (what == form::local) {
      return ast::keep_constant<survey.slots[survey.index[Node + 1]].link,
                                decltype(read<Node + 2>())>{};
    } else if constexpr (what == form::fold) {
      return ast::keep_constant<index, decltype(read<Node + 1>())>{};
    } else {
      return ast::keep_type<index, decltype(read<Node + 1>())>{};
    }
  }

  template <int Owner, int... Duty>
  static auto duties(std::integer_sequence<int, Duty...> /*duties*/) {
    return boost::mp11::mp_append<
        ast::all<>,
        boost::mp11::mp_if_c<survey.duties[Duty].owner == Owner,
                             ast::all<decltype(check_if<survey.duties[Duty].owner == Owner,
                                                        survey.duties[Duty].node>())>,
                             ast::all<>>...>{};
  }

  // A provable guard inside a fold must not read that fold again.
  template <bool Wanted, int Node>
  static auto check_if() {
    if constexpr (Wanted) return check<Node>();
  }

  template <int Arm, slot_mask SingleUses>
  static auto arm() {
    constexpr detail::arm own = survey.arms[Arm];
    using folds = decltype(duties<own.result>(count_up<survey.duty_count>{}));
    using own_duties =
        boost::mp11::mp_if_c<(own.new_nodes > 1 && SingleUses != 0),
                             boost::mp11::mp_push_front<folds, ast::used_once<SingleUses>>, folds>;
    if constexpr (own.guard == 0) {
      return ast::arm<void, own_duties>{};
    } else {
      return ast::arm<decltype(read<own.guard>()), own_duties>{};
    }
  }

  // A pattern's own guards run innermost first, and before the rule's.
  template <int Variant, int... Guard, int... Clause, int... Arm>
  static auto decision(std::integer_sequence<int, Guard...> /*guards*/,
                       std::integer_sequence<int, Clause...> /*clauses*/,
                       std::integer_sequence<int, Arm...> /*arms*/) {
    constexpr const variant& pattern = lowered<Rules, Rule>.variants[Variant].pattern;
    return ast::decision<
        ast::all<decltype(check<pattern.guards[sizeof...(Guard) - 1 - Guard]>())...,
                 decltype(check<survey.clauses[Clause]>())...>,
        decltype(arm<Arm, pattern.single_uses>())...>{};
  }
};

template <const auto& Rules, int Rule, int Variant>
auto decision_of() {
  constexpr const rule_survey& survey = lowered<Rules, Rule>.survey;
  constexpr const variant& pattern = lowered<Rules, Rule>.variants[Variant].pattern;
  constexpr int guards = pattern.guard_count;
  constexpr int clauses = survey.clause_count;
  constexpr int arms = survey.arm_count;
  if constexpr (has_decision(lowered<Rules, Rule>, pattern)) {
    using reader = guard_reader<Rules, Rule, pattern.list_step, pattern.bound>;
    return decltype(reader::template decision<Variant>(count_up<guards>{}, count_up<clauses>{},
                                                       count_up<arms>{})){};
  } else {
    return ast::no_decision{};
  }
}

}  // namespace graft::detail
