// The state of one run of a rule set, and the loop that finishes suspended work.
//
// The engine recurses: a result's new node is offered to the rules by a plain call, before it is
// built. When the native stack is full, each call that is under way puts what it still has to do
// on the heap as a *frame*, and returns `status::suspended`. `finish` then runs those frames in
// order. So rules and terms may be of any depth, and the order of rewrites never changes.
#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>

#include <graft/ir/detail/node_map.hpp>
#include <graft/rewrite/detail/announcer.hpp>
#include <graft/rewrite/detail/stack_gauge.hpp>
#include <graft/rewrite/detail/trials.hpp>

namespace graft::detail {

// How far a driver goes.
enum class reach : std::uint8_t {
  once,   // one rule, at the root
  root,   // the root and the nodes that rules make, never the operands of an existing node
  whole,  // every node
};

template <class Engine>
struct rewriting_target;

template <class Ir, class Context, class Observer>
struct engine : environment<Ir, Context> {
  using traits = Ir;
  using context_type = Context;
  using announcer_type = announcer<Ir, Context, Observer>;
  using reducer = outcome<Ir> (*)(engine&, subject<Ir>&);
  using visitor = outcome<Ir> (*)(engine&, view_t<Ir>);

  // All that the engine knows of the rules, so that most of its code serves every set.
  struct rule_code {
    const reducer* reducers;  // by entry of the IR's table
    bool has_constant_rules;
    // Only rules that need these have them.
    bool has_nests;
    const bool* nests;  // by entry
    flow (*general_step)(rewriting_target<engine>, const action<Ir, Context>&,
                         match_state<Ir, Context>&, cell<Ir>*, outcome<Ir>&, const build_step*,
                         bool&);

    constexpr bool is_nest(std::size_t kind) const { return has_nests && nests[kind]; }
  };

  // `resume` takes the frame's data off the shelf. It is given what the frame has waited for.
  struct frame {
    outcome<Ir> (*resume)(engine&, const frame&, outcome<Ir>&&);
    const action<Ir, Context>* result;
    std::size_t next;  // the step or the operand that waits, or how many trials to skip
    slot_mask
        slot_set;  // for a result, the captures that it has kept; for a visit, the node's `nesting`
    bool flag;     // for a result, that all of it is rewritten; for a visit, that an operand has
                   // changed
  };

  // What few runs need. It is made on demand, so that a short run starts quickly.
  struct workspace {
    trial_stack<Ir, Context, announcer_type> trials;
    stack<frame, 4> waiting;
    shelf<Ir> waiting_data;
    stack<frame, 4> unwound;  // innermost first
    shelf<Ir> unwound_data;
  };

  GRAFT_INLINE constexpr engine(const Ir& given, Context* shared, progress& budget,
                                announcer_type& observer, const rule_code& rules, bool whole_term)
      : environment<Ir, Context>(given, shared),
        spending(budget),
        news(observer),
        code(rules),
        whole(whole_term) {}
  engine(const engine&) = delete;
  engine& operator=(const engine&) = delete;
  GRAFT_INLINE constexpr ~engine() {
    if (has_space()) [[unlikely]]
      free_space();
  }

  GRAFT_INLINE constexpr bool has_space() const { return has_space_; }
  GRAFT_INLINE constexpr workspace& space() {
    if (!has_space()) [[unlikely]]
      make_space();
    return *space_;
  }

  // Adds a frame for a call that is being suspended. Its data goes on the shelf that is returned.
  constexpr shelf<Ir>& suspend(const frame& own) {
    space().unwound.push(own);
    return space_->unwound_data;
  }
  constexpr shelf<Ir>& resumed() { return space_->waiting_data; }

  GRAFT_INLINE constexpr outcome<Ir> finish(outcome<Ir>&& out) {
    if (out.how == status::suspended) [[unlikely]]
      return run_frames(std::move(out));
    return std::move(out);
  }

  // Starts another slice of the budget, and looks at the stack. False if the budget is spent.
  GRAFT_COLD constexpr bool renew(std::size_t growth) {
    const stack_gauge::reading stack = gauge.read();
    stack_is_full = stack.full;
    return spending.renew(growth, stack.slice);
  }

  progress& spending;
  announcer_type& news;
  const rule_code& code;
  const visitor* visitors;    // in a run over a whole term
  visitor visit_inner_input;  // in one with nests
  visitor visit_inner_made;
  stack_gauge gauge;
  std::size_t trials_to_skip = 0;  // at the next root, which is searched again after they failed
  const build_step* declined_at;   // in the latest result from a table that declined
  bool whole;
  bool stack_is_full = false;

 private:
  GRAFT_NOINLINE constexpr void make_space() {
    space_ = new workspace;
    has_space_ = true;
  }

  // A trial is still open only if a hook has thrown.
  GRAFT_NOINLINE constexpr void free_space() {
    space_->waiting_data.lower_to({});
    space_->unwound_data.lower_to({});
    while (space_->trials.any_open()) space_->trials.drop(this->ir, news);
    delete space_;
  }

  // A proof runs its own frames above those that wait for it.
  GRAFT_NOINLINE constexpr outcome<Ir> run_frames(outcome<Ir> out) {
    const std::size_t floor = space_->waiting.size();
    while (true) {
      if (out.how == status::suspended) {
        turn_onto(space_->unwound, space_->waiting);
        space_->unwound_data.turn_onto(space_->waiting_data);
        stack_is_full = false;
      }
      if (space_->waiting.size() == floor) return out;
      const frame next = space_->waiting.pop();
      out = next.resume(*this, next, std::move(out));
    }
  }

  bool has_space_ = false;
  workspace* space_;
};

}  // namespace graft::detail
