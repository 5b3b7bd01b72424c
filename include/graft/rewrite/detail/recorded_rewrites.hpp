// Keeps what an observer is to be shown of each rewrite, until that rewrite stands.
#pragma once

#include <cstddef>
#include <utility>

#include <graft/detail/build/run_steps.hpp>
#include <graft/rewrite/detail/shelf.hpp>

namespace graft::detail {

template <class Ir>
constexpr outcome<Ir> term_before(const Ir& ir, subject<Ir> root) {
  if (root.exists()) return without_node<Ir>(status::unchanged);
  return root.place == nesting::flat ? make_chain(ir, root) : make(ir, root, true);
}

// The result as it is written. No rule runs for that, so it needs no budget.
template <class Ir, class Context>
constexpr outcome<Ir> term_after(const action<Ir, Context>& result, const subject<Ir>& root,
                                 match_state<Ir, Context>& match) {
  match.root = &root;
  outcome<Ir> made = without_node<Ir>(status::declined);
  run_steps(plain_target<Ir, true>{&match.ir()}, result, match, made);
  return made;
}

// Keeps the subject and the match, and builds both terms only when they are shown.
template <class Ir, class Context>
class recorded_rewrites {
 public:
  using level = typename shelf<Ir>::level;

  constexpr recorded_rewrites(const Ir& ir, Context* context) : ir_(ir), context_(context) {}

  constexpr level height() const { return matches_.height(); }
  constexpr void lower_to(const level& to) { matches_.lower_to(to); }

  constexpr void record(const action<Ir, Context>& result, const match_state<Ir, Context>& match,
                        const subject<Ir>& root) {
    matches_.put_subject(ir_, root);
    matches_.put_match(match, result.shape, result.shape.inputs);
  }

  // Takes all that has been recorded, to show it in order.
  class replay {
   public:
    constexpr explicit replay(recorded_rewrites& from) : from_(from) {
      from.matches_.turn_onto(waiting_);
    }

    template <class Show>
    constexpr void next(const action<Ir, Context>& result, const Show& show) {
      environment<Ir, Context> shared(from_.ir_, from_.context_);
      const Ir& ir = shared.ir;
      const shelved_subject<Ir> before(ir, waiting_);
      shelved_match<Ir, Context> found(shared, waiting_, result.shape, result.shape.inputs);
      const transaction<Ir> scratch(ir);
      outcome<Ir> old = term_before(ir, before.root);
      outcome<Ir> made = term_after(result, before.root, found.match);
      // What the IR refuses to build is shown as the node that it came from.
      const auto view_of = [&](outcome<Ir>& term) {
        return term.has_node() ? borrow(ir, term.take()) : before.root.origin;
      };
      show(view_of(old), view_of(made));
    }

   private:
    const recorded_rewrites& from_;
    shelf<Ir> waiting_;
  };

 private:
  const Ir& ir_;
  Context* context_;
  shelf<Ir> matches_;
};

// The rule is about to take an owned subject apart, so both terms are built at once, and cloned.
template <moves_nodes Ir, class Context>
class recorded_rewrites<Ir, Context> {
 public:
  using level = std::size_t;

  constexpr recorded_rewrites(const Ir& ir, Context* context)
      : ir_(ir), context_(context), terms_(hooks(ir)) {}

  constexpr level height() const { return terms_.size(); }
  constexpr void lower_to(level to) { terms_.truncate(to); }

  constexpr void record(const action<Ir, Context>& result, match_state<Ir, Context>& match,
                        const subject<Ir>& root) {
    // The origin of a subject that the IR refuses to build may be in pieces.
    const view_t<Ir> instead =
        root.exists() || root.op.count == 0 ? root.origin : root.operands->view;
    read_ahead(match, result.shape);
    keep_clone(instead, [&] { return term_before(ir_, root); });
    keep_clone(instead, [&] {
      environment<Ir, Context> shared(ir_, context_);
      shelf<Ir> put;
      shelf<Ir> waiting;
      put.put_match(match, result.shape, result.shape.inputs);
      put.turn_onto(waiting);
      shelved_match<Ir, Context> copy(shared, waiting, result.shape, result.shape.inputs);
      return term_after(result, root, copy.match);
    });
  }

  class replay {
   public:
    constexpr explicit replay(recorded_rewrites& from) : from_(from) {}
    constexpr ~replay() { from_.lower_to(0); }

    template <class Show>
    constexpr void next(const action<Ir, Context>& /*result*/, const Show& show) {
      show(from_.terms_.view(next_), from_.terms_.view(next_ + 1));
      next_ += 2;
    }

   private:
    recorded_rewrites& from_;
    std::size_t next_ = 0;
  };

 private:
  template <class Build>
  constexpr void keep_clone(view_t<Ir> instead, const Build& build) {
    {
      const transaction<Ir> scratch(ir_);
      if (outcome<Ir> made = build(); made.has_node())
        return terms_.push(clone_view(hooks(ir_), made.take()));
    }
    terms_.push(clone_view(hooks(ir_), instead));
  }

  const Ir& ir_;
  Context* context_;
  held_trees<hooks_t<Ir>> terms_;
};

}  // namespace graft::detail
