// Fires the rule of one match: pays for it, runs its result through the builder, and takes it back
// if it declines. Also runs the condition of a `provable`, which is a result that never stands.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <utility>

#include <graft/detail/build/effects.hpp>
#include <graft/rewrite/detail/nests.hpp>

namespace graft::detail {

// The builder's target in the engine: each new node is offered to the rules before it is built.
template <class Engine>
struct rewriting_target : plain_target<typename Engine::traits> {
  using Ir = typename Engine::traits;
  using Context = typename Engine::context_type;
  using plain = plain_target<Ir>;
  static constexpr bool suspends = true;

  // Without `all`, only the steps that ask for it are rewritten.
  GRAFT_INLINE constexpr rewriting_target(Engine& engine, bool all)
      : plain{&engine.ir}, run(engine), rewrites_all(all) {}

  GRAFT_INLINE constexpr outcome<Ir> operation(any_operator op, const site_t<Ir>& where,
                                               root_state state, cell<Ir>* operands,
                                               bool rewrites) const {
    subject<Ir> root{where.origin, where.type, state, op, operands};
    if (!rewrites_all && !rewrites) [[unlikely]]
      return make_apart(run.ir, root);
    run.news.catch_up();
    return reduce(run, root);
  }

  template <class... Arguments>
  GRAFT_INLINE static constexpr flow general_step(rewriting_target target,
                                                  Arguments&... arguments) {
    return target.run.code.general_step(target, arguments...);
  }

  constexpr outcome<Ir> general_operation(subject<Ir>& root, bool is_chain, bool rewrites) const {
    if (!rewrites_all && !rewrites) return plain::general_operation(root, is_chain, rewrites);
    run.news.catch_up();
    return is_chain ? reduce_chain(run, root) : reduce(run, root);
  }

  constexpr bool is_nest(std::size_t kind, bool rewrites) const {
    return (rewrites_all || rewrites) && run.code.is_nest(kind);
  }
  // For an inner node that becomes the top of its nest.
  constexpr outcome<Ir> offer_nest(node_t<Ir>&& top) const {
    run.news.catch_up();
    return reduce_new_node<false>(run, outcome<Ir>{std::move(top), status::reused});
  }

  GRAFT_INLINE constexpr outcome<Ir> offer_constant(outcome<Ir>&& made, bool rewrites) const {
    return offer_constant_if(run.code.has_constant_rules, std::move(made), rewrites);
  }

  // A hook that is asked for a constant may give something else.
  GRAFT_INLINE constexpr outcome<Ir> offer_constant_if(bool has_rules, outcome<Ir>&& made,
                                                       bool rewrites) const {
    if (!has_rules && (verbatim_table<Ir>::all ||
                       is_constant(run.ir, borrow(run.ir, node_in<Ir>(made.held))))) [[likely]]
      return std::move(made);
    if (!rewrites_all && !rewrites) return std::move(made);
    run.news.catch_up();
    return reduce_new_node<false>(run, std::move(made));
  }

  GRAFT_NOINLINE constexpr outcome<Ir> offer_computed(node_t<Ir>&& made,
                                                      const match_state<Ir, Context>& match,
                                                      const program_shape& shape,
                                                      std::span<const cell<Ir>> arguments,
                                                      bool rewrites) const {
    if (!rewrites_all && !rewrites) return {std::move(made), status::built};
    run.news.catch_up();
    if constexpr (moves_nodes<Ir>) {
      // Nothing is remembered of an owned tree, so all of a lambda's node is visited.
      const outcome<Ir> own{made, status::built};
      return run.ir.editor->verbatim == made ? reduce_new_node<false>(run, own)
                                             : reduce_new_node<true>(run, own);
    }
    note_normal(run, arguments);
    if (run.whole) note_captures(match, shape);
    return reduce_new_node<true>(run, outcome<Ir>{std::move(made), status::built});
  }

  // A copy is paid for before it is made: one that doubles the term could not be afterwards.
  constexpr bool may_copy(const view_t<Ir>& term) const {
    const std::size_t left = run.spending.nodes_left();
    std::size_t size = 0;
    stack<view_t<Ir>> pending;
    for (pending.push(term); !pending.empty() && size <= left; ++size) {
      const view_t<Ir> node = pending.pop();
      for (std::size_t i = arity(run.ir, node); i-- > 0;) pending.push(operand(run.ir, node, i));
    }
    return may_add(size);
  }

  constexpr bool may_add(std::size_t nodes) const {
    if (nodes > run.spending.nodes_left()) return run.spending.stop(), false;
    return run.spending.add_nodes(nodes), true;
  }

  constexpr void count_operands(std::size_t count) const {
    run.spending.add_nodes(count / operands_in_node);
  }

  GRAFT_INLINE constexpr void commit(const action<Ir, Context>& result) const {
    if (result.shape.trial) keep_trial(run);
    run.news.stands(result);
  }

  GRAFT_INLINE constexpr void note_decline(const build_step* step) const { run.declined_at = step; }

  // The step at `at` waits for its node.
  GRAFT_INLINE constexpr void suspend(const action<Ir, Context>& result, int at,
                                      const match_state<Ir, Context>& match, slot_mask slot_set,
                                      const cell<Ir>* cells) const {
    suspend_result(run,
                   {&resume_result, &result, static_cast<std::size_t>(at), slot_set, rewrites_all},
                   match, cells);
  }

  Engine& run;
  bool rewrites_all;

 private:
  using frame = typename Engine::frame;

  // They are normal already, unless they are local nodes.
  constexpr void note_captures(const match_state<Ir, Context>& match,
                               const program_shape& shape) const {
    normal_form_memo<Ir>& known = run.space().trials.normal_forms;
    for (slot_mask left = shape.inputs; left != 0 && first_slot(left) < shape.matched_slots;
         left &= left - 1)
      known.note_normal(run.ir, match.nodes[first_slot(left)], run.scopes.current());
    if (shape.rests == 0 || std::exchange(match.lists->known_normal, true)) return;
    for (slot_mask left = shape.rests; left != 0; left &= left - 1) {
      for (const view_t<Ir> element : match.lists->rests[first_slot(left)])
        known.note_normal(run.ir, element, run.scopes.current());
    }
  }

  GRAFT_NOINLINE static constexpr outcome<Ir> make_apart(const Ir& ir, subject<Ir>& root) {
    return make(ir, root);
  }
  GRAFT_NOINLINE static constexpr void keep_trial(Engine& run) {
    run.space().trials.keep(run.ir, run.news);
  }

  // Calls `use` with each cell that holds a node while the frame's step waits.
  template <class Use>
  static constexpr void for_each_filled(const frame& own, const Use& use) {
    const build_step* const steps = own.result->steps;
    const std::size_t kept = own.result->shape.kept;
    for (std::size_t at = 0, next = 0; kept != 0 && at < own.next; ++at) {
      if (steps[at].code == build_code::keep || steps[at].code == build_code::evaluate_once)
        use(next++);
    }
    for (std::size_t index = kept; index < steps[own.next].cell; ++index) use(index);
  }

  GRAFT_COLD static constexpr void suspend_result(Engine& run, const frame& own,
                                                  const match_state<Ir, Context>& match,
                                                  const cell<Ir>* cells) {
    shelf<Ir>& data = run.suspend(own);
    data.put_match(match, own.result->shape, own.slot_set);
    for_each_filled(own, [&](std::size_t index) { data.put_node(run.ir, cells[index].view); });
    if (own.result->shape.checks_root) data.put_subject(run.ir, *match.root);
  }

  static constexpr outcome<Ir> resume_result(Engine& run, const frame& own, outcome<Ir>&& node);
};

template <class Engine, class Ir, class Context>
GRAFT_NOINLINE constexpr void abandon_trial(Engine& run, const action<Ir, Context>& result,
                                            const match_state<Ir, Context>& match) {
  auto& trials = run.space().trials;
  const bool remember = trials.is_worth_remembering(run.spending) && match.evaluated_once == 0;
  run.spending.take_back(trials.start());
  trials.drop(run.ir, run.news);
  if (remember) trials.failures.insert(result, match, false);
}

// Every result that is not folded into code runs through this one copy of the builder.
template <class Engine, class Ir, class Context>
GRAFT_NOINLINE constexpr flow run_from_table(rewriting_target<Engine> target,
                                             const action<Ir, Context>& result,
                                             match_state<Ir, Context>& match, cell<Ir>* cells,
                                             outcome<Ir>& out, int waiting) {
  return run_table(target, result, match, cells, out, waiting);
}

template <class Engine, class Ir, class Context>
GRAFT_INLINE constexpr flow run_steps(rewriting_target<Engine> target,
                                      const action<Ir, Context>& result,
                                      match_state<Ir, Context>& match, outcome<Ir>& out) {
  cell_buffer<Ir> cells(result.shape.cells);
  return run_from_table(target, result, match, cells.data(), out, resolved::none);
}

template <class Engine>
constexpr auto rewriting_target<Engine>::resume_result(Engine& run, const frame& own,
                                                       outcome<Ir>&& node) -> outcome<Ir> {
  const action<Ir, Context>& result = *own.result;
  shelved_match<Ir, Context> kept(run, run.resumed(), result.shape, own.slot_set);
  outcome<Ir> out = std::move(node);
  {
    cell_buffer<Ir> cells(result.shape.cells);
    for_each_filled(
        own, [&](std::size_t index) { run.resumed().take_node(run.ir, cells.data()[index]); });
    std::optional<shelved_subject<Ir>> subject;
    if (result.shape.checks_root) kept.match.root = &subject.emplace(run.ir, run.resumed()).root;
    if (run_from_table(rewriting_target(run, own.flag), result, kept.match, cells.data(), out,
                       static_cast<int>(own.next)) != flow::declined)
      return out;
  }
  if (result.shape.trial) abandon_trial(run, result, kept.match);
  return without_node<Ir>(status::declined);
}

// The frame beneath a suspended trial. If that fails, the search goes on after it.
template <class Engine, class Ir = typename Engine::traits>
constexpr outcome<Ir> resume_search(Engine& run, const typename Engine::frame& own,
                                    outcome<Ir>&& answer) {
  if (answer.how == status::declined) return resume_subject(run, own, std::move(answer));
  const shelved_subject<Ir> unused(run.ir, run.resumed());
  return std::move(answer);
}

template <class Engine, class Ir>
GRAFT_COLD constexpr void suspend_search(Engine& run, const subject<Ir>& root, std::size_t trials) {
  run.suspend({&resume_search<Engine>, nullptr, trials, 0, false}).put_subject(run.ir, root);
}

// False if the trial is known to fail.
template <class Engine, class Ir, class Context>
GRAFT_NOINLINE constexpr bool open_trial(Engine& run, const action<Ir, Context>& result,
                                         const match_state<Ir, Context>& match) {
  auto& trials = run.space().trials;
  if (trials.failures.size() != 0 && trials.failures.find(result, match)) return false;
  trials.open(run.ir, run.spending, run.news);
  return true;
}

// How a rule that has matched turns out.
enum class firing : std::uint8_t { fired, declined, unpaid };

// `root` is read only by a trial, a lambda or an observer. `trials` counts those at this root so
// far, and is 0 where no search will go on after this.
template <class Target, class Action, class Ir, class Context>
GRAFT_INLINE constexpr firing fire(Target target, const Action& result,
                                   match_state<Ir, Context>& match,
                                   const subject<typename Target::traits>* root, std::size_t trials,
                                   outcome<Ir>& out) {
  auto& run = target.run;
  const action<Ir, Context>& row = result;
  if (run.spending.slice_is_over() && !run.renew(result.shape.growth)) [[unlikely]]
    return firing::unpaid;
  if (result.shape.trial && !open_trial(run, row, match)) return firing::declined;
  if (result.shape.checks_root) match.root = root;
  run.spending.record(*result.rule, result.shape.growth);
  const bool is_shown = run.news.shows && !run.spending.in_proof();
  if (is_shown) run.news.begin(row, match, *root);
  const flow went = run_steps(target, result, match, out);
  if (result.shape.trial && went == flow::suspended && trials != 0)
    suspend_search(run, *root, trials);
  if (!result.shape.may_decline || went != flow::declined) return firing::fired;
  if (result.shape.trial) {
    abandon_trial(run, row, match);
  } else {
    run.spending.refund(result.shape.growth);
    if (is_shown) run.news.withdraw();
  }
  return firing::declined;
}

template <class Engine, class Ir, class Context>
GRAFT_NOINLINE constexpr firing fire_from_table(Engine& run, const action<Ir, Context>& result,
                                                match_state<Ir, Context>& match,
                                                const subject<Ir>& root, std::size_t trials,
                                                outcome<Ir>& out) {
  return fire(rewriting_target(run, true), result, match, &root, trials, out);
}

// Fires a rule whose result is built as it is written, except where a step asks for more. Gives
// `status::unchanged` if the budget is spent.
template <class Engine, class Ir, class Context>
GRAFT_NOINLINE constexpr outcome<Ir> fire_once(Engine& run, const action<Ir, Context>& result,
                                               match_state<Ir, Context>& match,
                                               const subject<Ir>& root) {
  outcome<Ir> out{};
  if (fire(rewriting_target(run, false), result, match, &root, 0, out) == firing::declined)
    out.how = status::declined;
  return run.finish(std::move(out));
}

// Whether the rules rewrite a condition to true. Proofs nest on the native stack.
template <class Engine, class Ir, class Context>
constexpr bool prove(environment<Ir, Context>& shared, const action<Ir, Context>& condition,
                     match_state<Ir, Context>& match) {
  Engine& run = static_cast<Engine&>(shared);
  auto& trials = run.space().trials;
  if (trials.proofs.size() != 0) {
    if (const std::optional<bool> known = trials.proofs.find(condition, match)) return *known;
  }
  progress::proof_mark outer{};
  if (!run.spending.begin_proof(outer, *condition.rule)) return false;
  run.spending.add_nodes(condition.shape.growth);
  trials.open(run.ir, run.spending, run.news);
  const auto outer_stack = run.gauge.begin_proof();
  bool holds = false;
  if constexpr (constant_ir<Ir>) {
    // The condition is asked to be true, which only a boolean can be.
    const type_t<Ir> borrowed = match.boolean;
    if constexpr (borrows_boolean_type<Ir>) match.boolean = bool_type();
    outcome<Ir> out = without_node<Ir>(status::declined);
    run_steps(rewriting_target(run, true), condition, match, out);
    out = run.finish(std::move(out));
    match.boolean = borrowed;
    if (out.has_node()) {
      const view_t<Ir> answer = borrow(run.ir, node_in<Ir>(out.held));
      holds = is_constant(run.ir, answer) &&
              arithmetic_t<Ir>::is(run.ir.value_of(answer), scalar::of(true));
    }
  }
  run.gauge.end_proof(outer_stack);
  const bool remember = trials.is_worth_remembering(run.spending);
  trials.drop(run.ir, run.news);
  run.spending.end_proof(outer);
  if (remember) trials.proofs.insert(condition, match, holds);
  return holds;
}

}  // namespace graft::detail
