// Drives the machine over a term, innermost first, with an explicit stack and one visit to each
// shared node. Provable guards and previews for observers run in engines of their own.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

#include <graft/rewrite/detail/machine.hpp>

namespace graft::detail {

template <class Ir, class Context, class Observer = no_observer>
class engine : machine<Ir, Context, Observer> {
  using base = machine<Ir, Context, Observer>;
  using base::frames;
  using base::ir;
  using base::nodes;
  using base::progress_;
  using base::subject_;
  using view = view_t<Ir>;

 public:
  constexpr engine(attempt<Ir, Context>& at, progress& spending, Observer* observer, reach extent)
      : base(at, spending, observer, extent) {}

  // Each of these leaves its result for `result()`.

  constexpr void normalise(view root) {
    if (!recall(root)) traverse(root);
  }

  // `matched` says that the attempt already holds a match for this root.
  constexpr void reduce(view root, bool matched) {
    nodes.push_borrowed(root);
    subject_ = this->subject_for(root, nodes.size() - 1, root_state::existing);
    complete(matched ? this->fire() : phase::match);
  }

  // Runs one program on the captures of another run's match. False if it declines.
  constexpr bool evaluate(const attempt_state<Ir, Context>& from, const compiled_rule& rule,
                          const instruction* program, const result_function<Ir, Context>* calls,
                          effect_repairs repairs) {
    if (from.real) nodes.push_borrowed(from.self);
    const subject<Ir> root{
        from.origin, 0, 0, 0, from.real ? root_state::existing : root_state::fresh, from.type};
    auto& opened = this->open(from, rule, root);
    opened.alone = true;
    opened.reduces = false;
    this->start(opened, from, program, calls, repairs);
    return complete(phase::execute);
  }

  constexpr view result() const { return nodes.top(); }
  constexpr node_t<Ir> take_result() { return nodes.take(nodes.size() - 1); }

 private:
  struct visit {
    view node;
    std::size_t next;
    std::size_t arity;
    std::size_t floor;         // of the machine's frames
    std::size_t steps_before;  // tells of a change where nodes have no identity
    bool changed;
    bool waiting;  // for the normal form of a node that a rule's lambda made
  };

  // Only a whole-term run asks for visits, so this needs no traversal.
  constexpr bool complete(phase next) { return this->run(next, 0) == phase::done; }

  GRAFT_INLINE constexpr bool recall(view node) {
    if (!this->noted && !may_be_shared(ir, node)) return false;
    const view* known = this->normal_forms.find(identity(ir, node));
    if (known != nullptr) nodes.push_borrowed(*known);
    return known != nullptr;
  }

  GRAFT_INLINE constexpr void enter(view node) {
    // Nodes that rules make earn nothing, or a rule that loops could pay for itself.
    if (waiting_ == 0) progress_.earn_for_node();
    visits_.push({node, 0, arity(ir, node), frames.size(), progress_.steps, false, false});
  }

  // True once all operands are in normal form.
  GRAFT_INLINE constexpr bool descend(visit& top) {
    while (top.next < top.arity) {
      const view child = operand(ir, top.node, top.next++);
      if (!recall(child)) {
        enter(child);
        return false;
      }
      top.changed |= !same_node(ir, child, nodes.top());
    }
    return true;
  }

  GRAFT_INLINE constexpr void present(const visit& top) {
    const std::size_t first = nodes.size() - top.arity;
    const bool changed = identity_ir<Ir> ? top.changed : progress_.steps != top.steps_before;
    if (!changed) {
      nodes.truncate(first);
      nodes.push_borrowed(top.node);
    }
    subject_ =
        this->subject_for(top.node, first, changed ? root_state::changed : root_state::existing);
  }

  GRAFT_INLINE constexpr void leave() {
    const view node = visits_.top().node;
    const bool same = same_node(ir, node, nodes.top());
    // An untouched leaf is quicker to try again than to remember.
    if ((!same || visits_.top().arity != 0) && may_be_shared(ir, node)) {
      nodes.pin_top();
      this->normal_forms.insert(identity(ir, node), nodes.top());
    }
    visits_.drop();
    if (!visits_.empty()) visits_.top().changed |= !same;
  }

  constexpr void traverse(view root) {
    enter(root);
    while (!visits_.empty()) {
      visit& top = visits_.top();
      phase next = phase::match;
      if (top.waiting) {
        top.waiting = false;
        --waiting_;
        next = phase::execute;
      } else if (descend(top)) {
        present(top);
      } else {
        continue;
      }
      if (this->run(next, top.floor) == phase::done) {
        leave();
        continue;
      }
      top.waiting = true;
      ++waiting_;
      if (!recall(this->pending())) enter(this->pending());
    }
  }

  stack<visit, 32> visits_;
  std::size_t waiting_ = 0;
};

// Takes back whatever a side run built, however it ends.
template <class Ir>
class scratch_transaction {
 public:
  constexpr explicit scratch_transaction(const Ir& ir) : ir_(ir), point_(checkpoint(ir)) {}
  scratch_transaction(const scratch_transaction&) = delete;
  scratch_transaction& operator=(const scratch_transaction&) = delete;
  constexpr ~scratch_transaction() { rollback(ir_, point_); }

 private:
  const Ir& ir_;
  checkpoint_t<Ir> point_;
};

// Each level is native recursion.
inline constexpr int max_proof_depth = 8;

template <class Ir, class Context>
constexpr bool prove(const attempt_state<Ir, Context>& at, const compiled_rule& rule,
                     const instruction* program, const result_function<Ir, Context>* calls) {
  progress own(max_steps(at.proof_steps));
  progress& spending = at.proof != nullptr ? *at.proof : own;
  if (spending.proof_depth == max_proof_depth || !spending.spend(rule.info)) return false;
  const scratch_transaction<Ir> scratch(at.ir);
  attempt<Ir, Context> inner({at.ir, at.context, at.search, at.proof_steps, &spending});
  engine<Ir, Context> prover(inner, spending, nullptr, reach::root);
  ++spending.proof_depth;
  const bool built = prover.evaluate(at, rule, program, calls, {});
  --spending.proof_depth;
  return built && is_constant(at.ir, prover.result()) &&
         arithmetic_t<Ir>::is(at.ir.value_of(prover.result()), scalar::of(true));
}

template <class Ir, class Context, class Use>
constexpr void preview(const attempt_state<Ir, Context>& at, effect_repairs repairs,
                       const Use& use) {
  progress spending{budget{}};
  const scratch_transaction<Ir> scratch(at.ir);
  attempt<Ir, Context> inner(at);
  engine<Ir, Context> builder(inner, spending, nullptr, reach::root);
  if (builder.evaluate(at, *at.rule, at.program, at.calls, repairs)) use(builder.result());
}

}  // namespace graft::detail
