// Where the build steps of one rule's results are kept while compiling.
#pragma once

#include <climits>

#include <graft/detail/build/steps.hpp>
#include <graft/detail/lower/effects.hpp>
#include <graft/detail/lower/nests.hpp>
#include <graft/ir/traits.hpp>

namespace graft::detail {

// What the programs of a rule depend on, besides the rule and the IR.
struct program_inputs {
  resolved::nest_list nests;                         // the set's
  const resolved::effect_plan* const* effect_plans;  // by block, if the IR has effects
};

// The actions of one rule. Like a resolved rule, it is only compiled with.
struct rule_programs : program_inputs {
  struct program {
    int first_step;
    int step_count;
    program_shape shape;
  };

  build_step* steps;
  int step_count;
  scalar* literals;
  int literal_count;
  int* calls;  // the part of each function, counting through all list steps
  int call_count;
  resolved::effect_unit* effects;
  int effect_count;
  program* actions;
  int general_count;  // of steps
};

template <int Room>
struct stored_programs : rule_programs {
  // `write` fills it in.
  constexpr stored_programs(void (*write)(const resolved::rule&, rule_programs&),
                            const resolved::rule& rule, program_inputs given)
      : rule_programs{given, own_steps,   0, own_literals, 0, own_calls,
                      0,     own_effects, 0, own_actions,  0} {
    write(rule, *this);
  }
  stored_programs(const stored_programs&) = delete;
  stored_programs& operator=(const stored_programs&) = delete;

  build_step own_steps[Room]{};
  scalar own_literals[Room]{};
  int own_calls[Room]{};
  resolved::effect_unit own_effects[Room]{};
  program own_actions[Room]{};
};

// A part takes at most a step of its own, two to keep it and two for a model. A capture takes at
// most one to repair its effects, and the whole result two.
constexpr int most_steps(int parts, int slot_count) { return 5 * parts + slot_count + 2; }

// Only on an IR with effects do the variants of a rule differ in their programs.
template <class Ir>
constexpr int room_for_programs(const resolved::rule& rule) {
  const int results = rule.arm_count + rule.proof_count;
  const int copies = effectful_ir<Ir> ? rule.variant_count : rule.list_steps;
  return resolved::rounded_up(
      copies * most_steps(rule.part_count, results * (rule.slot_count + 2)) +
          proof_action(rule, rule.list_steps, 0),
      INT_MAX);
}

}  // namespace graft::detail
