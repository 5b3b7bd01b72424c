// Rewrites one root whose operands are in normal form. Each new node of a result is offered to the
// rules before it is built, so a node that gets rewritten never exists. Results in progress are
// frames on a heap stack: the depth that rules create costs no native stack.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <utility>

#include <graft/ir/equal.hpp>
#include <graft/match/detail/run_step.hpp>
#include <graft/rewrite/detail/plain.hpp>
#include <graft/rewrite/detail/workspace.hpp>
#include <graft/rewrite/observer.hpp>
#include <graft/rewrite/result.hpp>

namespace graft::detail {

// How far a driver goes.
enum class reach : std::uint8_t {
  once,   // one rule, at the root
  root,   // the root and the nodes that rules make, never the operands of an existing node
  whole,  // every node
};

enum class phase : std::uint8_t {
  match,    // try rules on the subject
  execute,  // go on with the top frame
  visit,    // the caller must push the normal form of `pending()`, and then execute
  failed,   // a frame that stood alone declined
  done,
};

// Builds a rule's result apart from the run that matched it, and shows it to `use`.
template <class Ir, class Context, class Use>
constexpr void preview(const attempt_state<Ir, Context>& at, effect_repairs repairs,
                       const Use& use);

template <class Ir, class Context, class Observer>
class machine : protected workspace<Ir, Context> {
 protected:
  using space = workspace<Ir, Context>;
  using space::frames;
  using space::ir;
  using space::nodes;
  using typename space::frame;
  using node = node_t<Ir>;
  using view = view_t<Ir>;

  constexpr machine(attempt<Ir, Context>& at, progress& spending, Observer* observer, reach extent)
      : space(at.ir), at_(at), progress_(spending), observer_(observer), reach_(extent) {}

  constexpr subject<Ir> subject_for(view origin, std::size_t base, root_state state) const {
    return {origin, base,  static_cast<std::uint32_t>(kind_index(ir, origin)),
            0,      state, type_of(ir, origin)};
  }

  // Runs until the frames above `floor` are done, or the caller is needed.
  constexpr phase run(phase next, std::size_t floor) {
    while (next == phase::match || next == phase::execute) {
      if (next == phase::match) {
        next = match();
      } else {
        next = frames.size() == floor ? phase::done : execute();
      }
    }
    return next;
  }

  // The attempt holds a match for the subject.
  GRAFT_NOINLINE constexpr phase fire() {
    // A search through several parts has counted `resume` down by the rules that it passed.
    subject_.resume += at_.found + 1 - at_.resume;
    effect_repairs repairs{};
    if (!admit(at_, repairs)) return phase::match;
    const compiled_rule& rule = *at_.rule;
    const std::size_t spent_before = progress_.spent;
    if (!progress_.spend(rule.info)) return settle(false);
    if constexpr (observes_changes<Observer, shown_term<Ir>>) show(repairs);

    const instruction* program = at_.program();
    if (program[0].code == opcode::capture && program[1].code == opcode::finish &&
        repairs.dropped == 0) {
      this->push_use(at_.captures[program->data], nodes.owns_from(subject_.base), false);
      nodes.collapse(subject_.base, 1);
      top_is_new_ = false;
      commit(rule);
      return phase::execute;
    }
    frame& opened = this->open(at_, rule, subject_);
    opened.reduces = reach_ != reach::once || frames.size() > 1;
    opened.steps_before = progress_.steps;
    opened.spent_before = spent_before;
    start(opened, at_, program, at_.calls, repairs);
    return phase::execute;
  }

  constexpr void start(frame& opened, [[maybe_unused]] const attempt_state<Ir, Context>& from,
                       const instruction* program, const result_function<Ir, Context>* calls,
                       [[maybe_unused]] effect_repairs repairs) {
    opened.program = opened.next = program;
    opened.calls = calls;
    if constexpr (effectful_ir<Ir>) {
      opened.plan = from.plan;
      opened.repairs = repairs;
    }
    if constexpr (evaluates_once<Ir>) {
      for (slot_mask left = repairs.repeated; left != 0; left &= left - 1) {
        const std::size_t entry = opened.captures + static_cast<std::size_t>(__builtin_ctz(left));
        const site_t<Ir> where{opened.root.origin, type_of(ir, nodes[entry])};
        nodes.replace(entry, ir.evaluate_once(own(ir, nodes[entry]), where));
        opened.owns = true;
      }
    }
  }

  // Whether a search has shown that no rule is for this kind of leaf, as holds for most.
  GRAFT_INLINE constexpr bool has_no_rules(std::size_t kind) const {
    return (no_rules_[kind / 64] >> kind % 64 & 1U) != 0;
  }

  GRAFT_INLINE constexpr bool search(std::size_t kind, view origin, std::int32_t resume) {
    at_.kind = kind;
    at_.origin = origin;
    at_.resume = resume;
    at_.had_rules = false;
    if (at_.search(at_)) return true;
    if (!at_.had_rules && table_of<Ir>::arities[kind] <= 0)
      no_rules_[kind / 64] |= std::uint64_t{1} << kind % 64;
    return false;
  }

  constexpr view pending() const { return pending_; }

  attempt<Ir, Context>& at_;
  progress& progress_;
  Observer* observer_;
  reach reach_;
  subject<Ir> subject_;

  // No rule applies: the subject is the result.
  GRAFT_INLINE constexpr phase settle(bool reduces) {
    top_is_new_ = subject_.state != root_state::existing;
    return subject_.real() ? phase::execute : realise(reduces, phase::execute);
  }

 private:
  GRAFT_INLINE constexpr phase match() {
    if (progress_.exhausted) return settle(false);
    at_.real = subject_.real();
    if (at_.real) {
      at_.self = nodes[subject_.base];
    } else {
      at_.operands = nodes.views(subject_.base);
      at_.operand_count = nodes.size() - subject_.base;
      at_.type = subject_.type;
    }
    if (!search(subject_.kind, subject_.origin, subject_.resume)) return settle(true);
    if (at_.found >= 0) return fire();
    return realise(true, phase::match);
  }

  // Builds the subject, and goes on with `then` if the IR made just that.
  constexpr phase realise(bool reduces, phase then) {
    const bool check = reduces && !verbatim_table<Ir>::has(subject_.kind);
    std::optional<node> made = this->make(subject_, check);
    if (!made) return decline();
    const bool normalised = check && !this->is_verbatim(subject_, borrow(ir, *made));
    if (normalised && reach_ == reach::whole) {
      for (std::size_t i = subject_.base; i < nodes.size(); ++i) this->note_normal(nodes[i]);
    }
    nodes.truncate(subject_.base);
    nodes.push_owned(*std::move(made));
    subject_.state = root_state::built;
    return normalised ? reduce_foreign() : then;
  }

  // The top node came from the user's code, so nothing is known of its form.
  constexpr phase reduce_foreign() {
    nodes.pin_top();
    top_is_new_ = true;
    if (reach_ != reach::whole) {
      subject_ = subject_for(nodes.top(), nodes.size() - 1, root_state::built);
      return phase::match;
    }
    pending_ = nodes.top();
    nodes.truncate(nodes.size() - 1);
    return phase::visit;
  }

  GRAFT_INLINE constexpr void commit(const compiled_rule& rule) {
    ++progress_.steps;
    if constexpr (observes_rules<Observer>) observer_->on_rewrite(rule.info);
  }

  // The top frame's rule does not apply after all. The search goes on where it left off.
  GRAFT_NOINLINE constexpr phase decline() {
    const frame& own = frames.top();
    nodes.truncate(own.captures);
    if constexpr (transactional_ir<Ir>) {
      rollback(ir, own.checkpoint);
      // A node that is remembered may just have been taken back.
      if (std::exchange(this->noted, false)) this->normal_forms.clear();
    }
    const bool alone = own.alone;
    if (!alone) {
      progress_.steps = own.steps_before;
      progress_.refund(own.spent_before);
      subject_ = own.root;
    }
    this->close();
    return alone ? phase::failed : phase::match;
  }

  GRAFT_INLINE constexpr phase execute() {
    frame& own = frames.top();
    while (true) {
      const instruction* at = own.next++;
      const bool used_again = (at->flags & flag::used_again) != 0;
      switch (at->code) {
        case opcode::capture:
          this->push_use(nodes[own.captures + at->data], own.owns,
                         used_again && (own.repairs.repeated & bit(at->data)) == 0);
          top_is_new_ = false;
          break;
        case opcode::rest:
          splice(own, at->data, used_again);
          break;
        case opcode::bits:
          break;
        case opcode::literal:
        case opcode::constant:
          if (!push_constant(own, at)) return decline();
          if (!reduces(own, at) || has_no_rules(kind_index(ir, nodes.top()))) break;
          subject_ = subject_for(nodes.top(), nodes.size() - 1, root_state::built);
          subject_.origin = own.root.origin;
          return phase::match;
        case opcode::build:
          if (!vanishes(own, at)) return build_operator(own, at);
          break;
        case opcode::rebuild:
          if (!can_rebuild(ir, nodes[own.captures + at->data], this->operand_count(own, at)))
            return decline();
          subject_ = subject_for(nodes[own.captures + at->data],
                                 nodes.size() - this->operand_count(own, at), root_state::changed);
          return reduces(own, at) ? phase::match : settle(false);
        case opcode::call:
          return call(own, at);
        case opcode::keep:
          keep(own, at->data, used_again);
          break;
        case opcode::require_leaf:
          // Where operands are looked through, any value that exists already is a leaf.
          if (arity(ir, nodes.top()) != 0 && (top_is_new_ || !looks_through<Ir>)) return decline();
          break;
        case opcode::finish:
          return finish(own);
      }
    }
  }

  static constexpr bool reduces(const frame& own, const instruction* at) {
    return own.reduces || (at->flags & flag::reduce) != 0;
  }

  // Whether the frame can end now, so that a chain of rewrites at one root needs no stack.
  static constexpr bool ends_here(const frame& own) {
    return own.reduces && own.next->code == opcode::finish && own.repairs.dropped == 0 &&
           !own.alone;
  }

  GRAFT_INLINE constexpr void end_frame(const frame& own, std::size_t kept) {
    nodes.collapse(own.root.base, kept);
    const compiled_rule& rule = *own.rule;
    const bool alone = own.alone;
    this->close();
    if (!alone) commit(rule);
  }

  constexpr void splice(const frame& own, std::size_t slot, bool used_again) {
    const view parent = nodes[own.captures + slot];
    for (std::size_t i = this->rests[own.rests + slot]; i < arity(ir, parent); ++i) {
      this->push_use(operand(ir, parent, i), own.owns, used_again);
    }
  }

  constexpr void keep(frame& own, std::size_t slot, [[maybe_unused]] bool used_again) {
    nodes.replace(own.captures + slot, detail::own(ir, nodes.top()));
    own.owns = true;
    if constexpr (forbids_sharing<Ir>) {
      if (used_again) nodes.replace(nodes.size() - 1, ir.unshare(nodes.top()));
    }
  }

  GRAFT_INLINE constexpr bool push_constant(const frame& own, const instruction* at) {
    std::optional<node> made = make_constant_for(ir, at, this->constants.data() + own.constants,
                                                 {own.root.origin, this->type_at(own, at)});
    if (!made) return false;
    nodes.push_owned(*std::move(made));
    return true;
  }

  GRAFT_INLINE constexpr bool vanishes(const frame& own, const instruction* at) const {
    return typed_ir<Ir> && (at->flags & flag::converts) != 0 &&
           type_of(ir, nodes.top()) == this->type_at(own, at);
  }

  GRAFT_INLINE constexpr phase build_operator(frame& own, const instruction* at) {
    const std::size_t count = this->operand_count(own, at);
    subject_ = {own.root.origin,   nodes.size() - count,  at->data, 0,
                root_state::fresh, this->type_at(own, at)};
    if (!reduces(own, at)) return settle(false);
    // If the IR may refuse the node, the frame must stay, to decline.
    if (!build_table<Ir>::may_refuse && ends_here(own)) {
      subject_.base = own.root.base;
      end_frame(own, count);
    }
    return phase::match;
  }

  GRAFT_NOINLINE constexpr phase call(frame& own, const instruction* at) {
    const std::size_t base = nodes.size() - at->arity;
    const captured<Ir, Context> match{&ir,
                                      at_.context,
                                      nodes.views(own.captures),
                                      this->rests.data() + own.rests,
                                      this->constants.data() + own.constants,
                                      {own.root.origin, this->type_at(own, at)}};
    std::optional<node> made = with_operands<node>(
        at->arity, [&](std::size_t index) { return detail::own(ir, nodes[base + index]); },
        [&](std::span<node> arguments) { return own.calls[at - own.program](match, arguments); });
    if (!made || repeats_root(own, at, borrow(ir, *made))) return decline();
    if (reduces(own, at) && reach_ == reach::whole) {
      for (std::size_t i = 0; i < own.rule->slot_count; ++i) {
        if ((own.rule->bound >> i & 1U) != 0) this->note_normal(nodes[own.captures + i]);
      }
      for (std::size_t i = base; i < nodes.size(); ++i) this->note_normal(nodes[i]);
    }
    nodes.truncate(base);
    nodes.push_owned(*std::move(made));
    top_is_new_ = true;
    if (!reduces(own, at)) return phase::execute;
    if (ends_here(own)) end_frame(own, 1);
    return reduce_foreign();
  }

  // Only a small difference is looked for, so that a long chain is not compared at each step.
  constexpr bool repeats_root(const frame& own, const instruction* at, view result) const {
    if (at[1].code != opcode::finish || !own.root.real()) return false;
    return compare_small(ir, nodes[own.root.base], result, small_term_fuel) >= 0;
  }

  constexpr phase finish(const frame& own) {
    const bool sequenced = own.repairs.dropped != 0;
    const bool reduces = own.reduces;
    if constexpr (sequences_effects<Ir>) {
      for (int i = sequenced ? own.plan->count : 0; i-- > 0;) {
        const std::size_t slot = own.plan->units[i].slot;
        if ((own.repairs.dropped >> slot & 1U) == 0) continue;
        const view effect = nodes[own.captures + slot];
        if (reduces && reach_ == reach::whole) {
          this->note_normal(effect);
          this->note_normal(nodes.top());
        }
        const site_t<Ir> where{own.root.origin, type_of(ir, nodes.top())};
        nodes.replace(nodes.size() - 1,
                      ir.sequence(detail::own(ir, effect), detail::own(ir, nodes.top()), where));
        top_is_new_ = true;
      }
    }
    end_frame(own, 1);
    return sequenced && reduces ? reduce_foreign() : phase::execute;
  }

  constexpr void show(effect_repairs repairs) {
    preview(at_, repairs, [&](view after) {
      std::optional<node> before = subject_.real() ? own(ir, at_.self) : this->make(subject_, true);
      // A root that the IR refuses to build is shown as the node that it came from.
      const shown_term<Ir> shown{ir, before ? borrow(ir, *before) : subject_.origin};
      observer_->on_rewrite(at_.rule->info, shown, shown_term<Ir>{ir, after});
    });
  }

  std::uint64_t no_rules_[table_of<Ir>::size / 64 + 1]{};
  view pending_;
  bool top_is_new_ = false;
};

}  // namespace graft::detail
