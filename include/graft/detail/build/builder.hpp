// The one builder. Each kind of step is one member function, which is given its step either as a
// constant, and then folds into straight-line code, or as a row of a table.
//
// What becomes of a new node is up to a *target*: `plain_target` builds it, and the engine first
// offers it to the rules. A target may belong to another IR than the match. Its
// `translate(slot, index)` then gives the node for a capture, or for one operand of a rest.
#pragma once

#include <concepts>
#include <cstddef>
#include <optional>
#include <span>
#include <type_traits>
#include <utility>

#include <graft/detail/build/actions.hpp>
#include <graft/detail/build/call_watch.hpp>
#include <graft/detail/build/result_types.hpp>
#include <graft/ir/binders.hpp>

namespace graft::detail {

// A step that is known when compiling, with the members of `build_step` as constants.
template <build_step Step>
struct fixed_step {
  static constexpr std::size_t count = Step.count;
  static constexpr std::size_t cell = Step.cell;
  static constexpr std::size_t item = Step.item;
  static constexpr bool last = Step.last;
  static constexpr bool rewrites = Step.rewrites;
  static constexpr bool unshares = Step.unshares;
  static constexpr bool general = Step.general;
  static constexpr bool converts = Step.converts;
  static constexpr bool checks_type = Step.checks_type;
  static constexpr bool checks_root = Step.checks_root;
  static constexpr bool inferred = Step.inferred;
  static constexpr bool refusable = Step.refusable;
  static constexpr bool has_fields = Step.has_fields;
  static constexpr step_type type = Step.type;
};

enum class flow : std::uint8_t {
  next,
  done,  // the outcome is the result's, which may be `suspended` with nothing of this rule to do
  declined,
  suspended,  // the step waits for a node
  jump,       // to the step after the other end of the map
};

template <class Ir, class Context, class Target>
class builder {
 protected:
  using built = typename Target::traits;
  static constexpr bool same_ir = std::same_as<built, Ir>;

 public:
  GRAFT_INLINE constexpr builder(Target target, const action<Ir, Context>& result,
                                 match_state<Ir, Context>& match, cell<built>* cells,
                                 outcome<built>& out)
      : target_(target), action_(result), match_(match), cells_(cells), out_(out) {}

  // `row` is the step in the action's table.
  template <build_code Code, class Step>
  GRAFT_INLINE constexpr flow run(const Step& step, [[maybe_unused]] const build_step* row) {
    using enum build_code;
    if constexpr (Code == capture) {
      return use_capture(step);
    } else if constexpr (Code == rest) {
      return mark_splice(step), flow::next;
    } else if constexpr (Code == start_map || Code == end_map || Code == reopen) {
      return run_general(row);
    } else if constexpr (Code == identity) {
      return flow::next;
    } else if constexpr (Code == constant && constant_ir<Ir> && makes_constants<built>) {
      return make_constant(step, row, loaded(match_.constants[step.item]));
    } else if constexpr (Code == literal && constant_ir<Ir> && makes_constants<built>) {
      auto value = arithmetic_t<Ir>::from_literal(action_.tables->literals[step.item]);
      return value ? make_constant(step, row, *value) : flow::declined;
    } else if constexpr (Code == operation) {
      return make_operation(step, row);
    } else if constexpr (Code == keep) {
      cells_[step.item].hold(target_.ir(), cells_[step.cell].take(target_.ir()));
      return flow::next;
    } else if constexpr (Code == reuse) {
      return use_kept(step);
    } else if constexpr (Code == require_leaf) {
      // Where operands are looked through, any value that exists already is a leaf.
      return passes(arity(target_.ir(), cells_[step.cell].view) == 0 ||
                    (looks_through<built> && !is_new_));
    } else if constexpr (Code == require_type && keeps_root_type<Ir>) {
      return passes(type_for(step, row) == match_.type);
    } else if constexpr (Code == finish) {
      return pass_on(step);
    } else if constexpr (Code == copy && same_ir) {
      return step.general ? run_general(row)
                          : copy_with(step, row, cells_ + step.cell + 1, step.count);
    } else if constexpr (Code == call && same_ir) {
      return step.general ? run_general(row)
                          : call_function(step, row, cells_ + step.cell, step.count);
    } else if constexpr (Code == require_names && same_ir && binder_ir<Ir>) {
      return passes(binds_as_planned(match_, cells_[step.cell].view, step.item));
    } else if constexpr (Code == evaluate_once && same_ir && evaluates_once<Ir>) {
      return evaluate_capture_once(step);
    } else if constexpr (Code == sequence && same_ir && sequences_effects<Ir>) {
      return sequence_capture(step);
    } else {
      return flow::declined;  // no program for this IR has the step
    }
  }

  // Puts what a step has made in its cell. It is also how a suspended step gets its node.
  template <class Step>
  GRAFT_INLINE constexpr flow deliver(const Step& step, outcome<built>&& made) {
    if (made.how >= status::declined) [[unlikely]]
      return step.refusable && made.how == status::declined ? flow::declined : flow::suspended;
    if (step.last) return commit(), conclude(std::move(made));
    if constexpr (looks_through<built>) is_new_ = made.how == status::built;
    cells_[step.cell].hold(target_.ir(), made.take());
    return flow::next;
  }

 protected:
  GRAFT_INLINE constexpr int index_of(const build_step* row) const {
    return static_cast<int>(row - action_.steps);
  }
  GRAFT_INLINE constexpr const Ir& ir() const { return match_.ir(); }
  GRAFT_INLINE static constexpr flow passes(bool holds) {
    return holds || Target::only_shown ? flow::next : flow::declined;
  }

  // The rule can no longer decline.
  GRAFT_INLINE constexpr void commit() { target_.commit(action_); }
  GRAFT_INLINE constexpr flow conclude(outcome<built>&& result) {
    out_ = std::move(result);
    return flow::done;
  }

  // A step that cannot fail any more commits before `make` rewrites its node. So the last step of a
  // result leaves nothing to come back to, and a chain of rewrites at one root needs no memory.
  template <class Step, class Make>
  GRAFT_INLINE constexpr flow offer(const Step& step, bool certain, const Make& make) {
    const bool ends = Target::suspends && step.last && certain;
    if (ends) commit();
    outcome<built> made = make();
    return ends ? conclude(std::move(made)) : deliver(step, std::move(made));
  }

  template <class Step>
  GRAFT_INLINE constexpr type_t<Ir> type_for([[maybe_unused]] const Step& step,
                                             [[maybe_unused]] const build_step* row) const {
    if constexpr (overrides_some_type<Ir>) {
      return overridden_type(match_, action_.steps, index_of(row));
    } else {
      return linked_type(match_, step.type);
    }
  }

  // False if the traits find that the operands do not fit the step's operator.
  template <class Step>
  GRAFT_INLINE constexpr bool settle_type([[maybe_unused]] const Step& step,
                                          [[maybe_unused]] const cell<built>* operands,
                                          [[maybe_unused]] std::size_t count,
                                          [[maybe_unused]] type_t<Ir>& type) const {
    if constexpr (same_ir && types_new_nodes<Ir>) {
      return new_types<Ir>::by_kind[step.item](ir(), operands, count, type, match_.type) &&
             (!step.checks_type || type == match_.type);
    }
    return true;
  }

  // The node in the step's cell is what the step gives.
  template <class Step>
  GRAFT_INLINE constexpr flow pass_on(const Step& step) {
    if (!step.last) return flow::next;
    commit();
    return conclude(
        {cells_[step.cell].take(target_.ir()), is_new_ ? status::built : status::reused});
  }

  GRAFT_INLINE constexpr flow unshare([[maybe_unused]] cell<built>& use) {
    if constexpr (forbids_sharing<built>) {
      if (!target_.may_copy(use.view)) return flow::declined;
      use.hold(target_.ir(), target_.ir().unshare(loaded(use.view)));
    }
    return flow::next;
  }

  template <class Step>
  GRAFT_INLINE constexpr flow use_capture(const Step& step) {
    if constexpr (looks_through<built>) is_new_ = false;
    if constexpr (same_ir) {
      if (step.last)
        return commit(), conclude({own(ir(), match_.nodes[step.item]), status::reused});
      cells_[step.cell].lend(match_.nodes[step.item]);
    } else {
      return deliver(step, target_.translate(step.item, 0));
    }
    if (forbids_sharing<built> && step.unshares &&
        (moves_nodes<built> || (match_.evaluated_once >> step.item & 1U) == 0))
      return unshare(cells_[step.cell]);
    return flow::next;
  }

  template <class Step>
  GRAFT_INLINE constexpr flow use_kept(const Step& step) {
    cells_[step.cell].lend(cells_[step.item].view);
    return step.unshares ? unshare(cells_[step.cell]) : flow::next;
  }

  template <class Step>
  GRAFT_INLINE constexpr flow make_constant(const Step& step, const build_step* row,
                                            const value_t<Ir>& value) {
    outcome<built> made = target_.constant(value, site_t<Ir>{match_.origin, type_for(step, row)});
    if (step.refusable && made.how == status::declined) return flow::declined;
    return offer(step, true, [&]() GRAFT_INLINE_LAMBDA {
      return target_.offer_constant(std::move(made), step.rewrites);
    });
  }

  template <class Step>
  GRAFT_INLINE constexpr flow make_operation(const Step& step, const build_step* row) {
    site_t<Ir> where{match_.origin, type_for(step, row)};
    cell<built>* const operands = cells_ + step.cell;
    if (!step.general && !settle_type(step, operands, step.count, where.type))
      return flow::declined;
    if constexpr (same_ir && typed_ir<Ir>) {
      if (step.converts && type_of(ir(), operands->view) == where.type) return pass_on(step);
    }
    if (step.general) return run_general(row);
    return offer(step, !step.refusable, [&]() GRAFT_INLINE_LAMBDA {
      return target_.operation(operator_of(step), where, root_state::fresh, operands,
                               step.rewrites);
    });
  }

  GRAFT_INLINE static constexpr any_operator operator_of(const build_step& step) {
    return {step.item, step.count};
  }
  template <build_step Step>
  GRAFT_INLINE static constexpr auto operator_of(fixed_step<Step> /*step*/) {
    if constexpr (table_of<built>::arities[Step.item] == variadic) {
      return any_operator{Step.item, Step.count};
    } else {
      return known_operator<built, Step.item>{};
    }
  }

  template <class Step>
  GRAFT_INLINE constexpr flow copy_with(const Step& step, const build_step* row, cell<Ir>* operands,
                                        std::size_t count) {
    const site_t<Ir> where{cells_[step.cell].view,
                           saves_types<Ir> ? type_for(step, row) : type_t<Ir>{}};
    if (!can_rebuild(ir(), where.origin, count)) return flow::declined;
    if constexpr (checks_operands<Ir>) {
      stack<view_t<Ir>, 4> views;
      for (std::size_t i = 0; i < count; ++i) views.push(operands[i].view);
      if (!ir().accepts_operands(where.origin, std::span<const view_t<Ir>>(views.data(), count)))
        return flow::declined;
    }
    return offer(step, true, [&]() GRAFT_INLINE_LAMBDA {
      return target_.operation(any_operator{fitting(kind_index(ir(), where.origin), count), count},
                               where, root_state::changed, operands, step.rewrites);
    });
  }

  // A copy with another number of operands than its tag has is no operator to the rules.
  static constexpr std::size_t fitting(std::size_t kind, std::size_t count) {
    const int wanted = table_of<Ir>::arities[kind];
    return wanted == variadic || static_cast<std::size_t>(wanted) == count ? kind
                                                                           : table_of<Ir>::size;
  }

  // A step that waits keeps the cells before its own, so each needs some node.
  template <class Step>
  GRAFT_INLINE constexpr void mark_splice([[maybe_unused]] const Step& step) {
    if constexpr (same_ir) cells_[step.cell].lend(match_.origin);
  }

  // No address of a member is taken, so that they can stay in registers.
  GRAFT_INLINE constexpr flow run_general(const build_step* row) {
    bool is_new = is_new_;
    const flow went = Target::general_step(target_, action_, match_, cells_, out_, row, is_new);
    if constexpr (looks_through<built>) is_new_ = is_new;
    return went;
  }

  template <class Step>
  GRAFT_INLINE constexpr flow call_function(const Step& step, const build_step* row,
                                            const cell<Ir>* arguments, std::size_t count) {
    call_watch<Ir> watch(match_, action_.shape, step, {arguments, count});
    std::optional<node_t<Ir>> made = call_with(action_.tables->functions[step.item], match_,
                                               type_for(step, row), arguments, count);
    watch.finish(made.has_value());
    if (!made || (step.checks_type && !(type_of(ir(), borrow(ir(), *made)) == match_.type)) ||
        (step.checks_root && watch.repeats(*match_.root, borrow(ir(), *made))))
      return flow::declined;
    return offer(step, true, [&]() GRAFT_INLINE_LAMBDA {
      return Target(target_).offer_computed(*std::move(made), match_, action_.shape,
                                            {arguments, count}, step.rewrites);
    });
  }

  GRAFT_NOINLINE static constexpr std::optional<node_t<Ir>> call_with(
      result_function<Ir, Context> function, match_state<Ir, Context>& match, type_t<Ir> expected,
      const cell<Ir>* arguments, std::size_t count) {
    return with_other_operands<node_t<Ir>>(
        count, [&](std::size_t index) { return own(match.ir(), arguments[index].view); },
        [&](std::span<node_t<Ir>> nodes) { return function(match, expected, nodes); });
  }

  // Whether a shared part, which rules may have changed, has the names that `like` counts on.
  static constexpr bool binds_as_planned(const match_state<Ir, Context>& match,
                                         const view_t<Ir>& model, std::size_t slot) {
    const Ir& ir = match.ir();
    const auto binds = [&](const view_t<Ir>& node) {
      return lexical::binds(lexical::role_of(ir, node));
    };
    if (slot == no_item || !binds(match.nodes[slot])) return !binds(model);
    const view_t<Ir>& planned = match.nodes[slot];
    bool same = kind_index(ir, model) == kind_index(ir, planned) &&
                lexical::bound_count(ir, model) == lexical::bound_count(ir, planned);
    for (std::size_t i = 0; same && i < lexical::bound_count(ir, model); ++i)
      same = lexical::bound_name(ir, model, i) == lexical::bound_name(ir, planned, i);
    return same;
  }

  template <class Step>
  constexpr flow evaluate_capture_once(const Step& step) {
    view_t<Ir>& capture = loaded(match_.nodes[step.item]);
    cell<Ir>& kept = cells_[step.cell];
    kept.lend(capture);
    if (!has_effects(ir(), capture)) return flow::next;
    kept.hold(ir(), ir().evaluate_once(own(ir(), capture),
                                       site_t<Ir>{match_.origin, type_of(ir(), capture)}));
    capture = loaded(kept.view);
    match_.evaluated_once |= slot_mask{1} << step.item;
    return flow::next;
  }

  template <class Step>
  constexpr flow sequence_capture(const Step& step) {
    const view_t<Ir>& effect = match_.nodes[step.item];
    if (!has_effects(ir(), effect)) return flow::next;
    const cell<Ir>& value = cells_[step.cell];
    node_t<Ir> both = ir().sequence(own(ir(), effect), own(ir(), value.view),
                                    site_t<Ir>{match_.origin, type_of(ir(), value.view)});
    return deliver(
        step, target_.offer_computed(std::move(both), match_, action_.shape, {&value, 1}, false));
  }

  Target target_;
  const action<Ir, Context>& action_;
  match_state<Ir, Context>& match_;
  cell<built>* cells_;
  outcome<built>& out_;
  bool is_new_ = true;  // the node of the latest step; kept up only for an IR that looks through
};

}  // namespace graft::detail
