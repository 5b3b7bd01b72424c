// The two ways to run a result's steps through the builder: folded into code, or from its table.
// Each says how the last step that ran has ended. Unless it declined, the outcome is in `out`.
#pragma once

#include <type_traits>
#include <utility>

#include <graft/detail/build/list_builder.hpp>

namespace graft::detail {

// If `waiting` is a step, it has waited for the node that is now in `out`, and the rest follow.
template <class Ir, class Context, class Target>
GRAFT_INLINE constexpr flow run_table(Target target, const action<Ir, Context>& result,
                                      match_state<Ir, Context>& match,
                                      cell<typename Target::traits>* cells,
                                      outcome<typename Target::traits>& out, int waiting) {
  builder<Ir, Context, Target> steps(target, result, match, cells, out);
  flow went = flow::next;
  const build_step* step = result.steps;
  if (waiting != resolved::none) [[unlikely]] {
    step += waiting;
    went = steps.deliver(*step, std::exchange(out, {{}, status::declined}));
    if (went == flow::next) ++step;
  } else {
    read_ahead(match, result.shape);
  }
  while (went == flow::next) {
#define GRAFT_CASE(code)                                      \
  case build_code::code:                                      \
    went = steps.template run<build_code::code>(*step, step); \
    break
    switch (step->code) {
      GRAFT_CASE(capture);
      GRAFT_CASE(rest);
      GRAFT_CASE(identity);
      GRAFT_CASE(constant);
      GRAFT_CASE(literal);
      GRAFT_CASE(operation);
      GRAFT_CASE(copy);
      GRAFT_CASE(call);
      GRAFT_CASE(keep);
      GRAFT_CASE(reuse);
      GRAFT_CASE(require_leaf);
      GRAFT_CASE(require_type);
      GRAFT_CASE(require_names);
      GRAFT_CASE(evaluate_once);
      GRAFT_CASE(sequence);
      GRAFT_CASE(finish);
      case build_code::start_map:
      case build_code::end_map:
      case build_code::reopen:
        went = steps.template run<build_code::reopen>(*step, step);
        if (went == flow::jump) step = other_end(step), went = flow::next;
        break;
      default:
        GRAFT_UNREACHABLE();
    }
#undef GRAFT_CASE
    if (went == flow::next) ++step;
  }
  if constexpr (Target::suspends) {
    if (went == flow::suspended) [[unlikely]] {
      target.suspend(result, static_cast<int>(step - result.steps), match, result.shape.inputs,
                     cells);
      out.how = status::suspended;
    }
  }
  if (went == flow::declined) {
    target.note_decline(step);
    if (result.shape.rests != 0) match.lists->drop_maps();
  }
  return went;
}

template <class Ir, class Context, class Target>
GRAFT_INLINE constexpr flow run_steps(Target target, const action<Ir, Context>& result,
                                      match_state<Ir, Context>& match,
                                      outcome<typename Target::traits>& out) {
  cell_buffer<typename Target::traits> cells(result.shape.cells);
  return run_table(target, result, match, cells.data(), out, resolved::none);
}

constexpr int step_count(const build_step* steps) {
  int count = 1;
  while (!steps[count - 1].last) ++count;
  return count;
}

// Whether the step hands a node to the rules and still has something to do with the answer.
constexpr bool may_wait(const build_step& step) {
  return step.code == build_code::sequence || step.code == build_code::reopen ||
         (step.code >= build_code::constant && step.code <= build_code::call &&
          (!step.last || (step.code == build_code::operation && step.refusable)));
}

// The captures that a result still needs once a step of it waits. Naming no more than those lets
// the optimiser forget the others.
constexpr slot_mask needed_later(const build_step* steps, const program_shape& shape,
                                 bool reads_any) {
  slot_mask needed = 0;
  bool waits = false;
  for (int at = 0, count = step_count(steps); at < count; ++at) {
    const build_step& step = steps[at];
    const bool reads_captures = step.code == build_code::call ||
                                step.code == build_code::require_names ||
                                step.code == build_code::sequence;
    if (reads_any || shape.trial || reads_captures) return shape.inputs;
    if (waits && step.code == build_code::capture) needed |= bit(step.item);
    if (waits && step.type.from == resolved::type_source::capture) needed |= bit(step.type.index);
    waits = waits || may_wait(step);
  }
  return needed;
}

template <class Action, class Ir, class Context, class Target, int... At>
GRAFT_INLINE constexpr flow run_folded(Target target, match_state<Ir, Context>& match,
                                       outcome<typename Target::traits>& out,
                                       std::integer_sequence<int, At...> /*steps*/) {
  read_ahead(match, Action::shape);
  cell_array<typename Target::traits, Action::shape.cells> cells{};
  builder<Ir, Context, Target> steps(target, Action::row, match, cells.at, out);
  flow went = flow::next;
  [[maybe_unused]] int at = 0;
  static_cast<void>(
      (((went = steps.template run<Action::steps[At].code>(
             fixed_step<Action::steps[At]>{}, Action::steps + (at = At))) == flow::next) &&
       ...));
  if constexpr (Target::suspends && (may_wait(Action::steps[At]) || ...)) {
    if (went == flow::suspended) [[unlikely]] {
      // Copies, so that the originals can stay in registers.
      constexpr slot_mask needed =
          needed_later(Action::steps, Action::shape, overrides_some_type<Ir>);
      match_state<Ir, Context> copy(match,
                                    only<needed, Action::shape.constants, Action::shape.types>{});
      if constexpr (Action::shape.checks_root) copy.root = match.root;
      const spilled<decltype(cells)> held = cells;
      target.suspend(Action::row, at, copy, needed, held.at);
      out.how = status::suspended;
    }
  }
  return went;
}

template <is_fixed Action, class Ir, class Context, class Target>
GRAFT_INLINE constexpr flow run_steps(Target target, Action /*result*/,
                                      match_state<Ir, Context>& match,
                                      outcome<typename Target::traits>& out) {
  return run_folded<Action>(target, match, out, count_up<step_count(Action::steps)>{});
}

// Builds a result as it is written. It also shows what a target has to have.
// Without `General`, the rules must have no step for `list_builder`.
template <class Ir, bool OnlyShown = false, bool General = true>
struct plain_target {
  using traits = Ir;
  // A result that has stood already is only built again to be shown, and requires nothing.
  static constexpr bool only_shown = OnlyShown;
  static constexpr bool suspends = false;

  GRAFT_INLINE constexpr const Ir& ir() const { return *given; }

  GRAFT_INLINE constexpr outcome<Ir> constant(const auto& value, const site_t<Ir>& where) const {
    return newly_built<Ir>(ir().make_constant(value, where));
  }

  // `rewrites` is the step's.
  template <class Operator>
  GRAFT_INLINE constexpr outcome<Ir> operation(Operator op, const site_t<Ir>& where,
                                               root_state state, cell<Ir>* operands,
                                               bool /*rewrites*/) const {
    subject<Ir, Operator> root{where.origin, where.type, state, op, operands};
    return make(ir(), root);
  }

  template <class Self, class... Arguments>
  GRAFT_INLINE static constexpr flow general_step([[maybe_unused]] Self target,
                                                  [[maybe_unused]] Arguments&... arguments) {
    if constexpr (General) return run_general_step(target, arguments...);
    return flow::declined;
  }
  constexpr outcome<Ir> general_operation(subject<Ir>& root, bool is_chain,
                                          bool /*rewrites*/) const {
    return is_chain ? make_chain(ir(), root) : make(ir(), root);
  }

  // These two are given a node that is built already. A lambda may have used its result's
  // inputs, and its arguments.
  GRAFT_INLINE static constexpr outcome<Ir> offer_constant(outcome<Ir>&& made, bool /*rewrites*/) {
    return std::move(made);
  }
  static constexpr outcome<Ir> offer_computed(node_t<Ir>&& made, const auto& /*match*/,
                                              const program_shape& /*shape*/,
                                              std::span<const cell<Ir>> /*arguments*/,
                                              bool /*rewrites*/) {
    return {std::move(made), status::built};
  }

  // For a target with a budget, or with someone to tell.
  static constexpr bool may_copy(const view_t<Ir>& /*term*/) { return true; }
  static constexpr bool may_add(std::size_t /*nodes*/) { return true; }
  static constexpr void count_operands(std::size_t /*count*/) {}
  GRAFT_INLINE static constexpr void commit(const auto& /*action*/) {}
  static constexpr void note_decline(const build_step* /*step*/) {}

  const Ir* given;
};

}  // namespace graft::detail
