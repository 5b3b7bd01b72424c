// Drives the machine over a term, innermost first, with an explicit stack and one visit to each
// shared node. Provable guards and previews for observers run in engines of their own.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <utility>

#include <graft/rewrite/detail/machine.hpp>

namespace graft::detail {

template <class Ir, class Context, class Observer = no_observer>
class engine : protected machine<Ir, Context, Observer> {
  using base = machine<Ir, Context, Observer>;
  using view = view_t<Ir>;

 public:
  constexpr engine(attempt<Ir, Context>& at, progress& spending, Observer* observer, reach extent)
      : base(at, spending, observer, extent) {}

  // Each of these leaves its result for `result()`.

  GRAFT_NOINLINE constexpr void normalise(view root) {
    // Stands for the caller, who wants the result whether or not it changed.
    visits_.push({root, 0, 0, 0, 0, true, false});
    enter(root);
    while (visits_.size() > 1) advance(visits_.top());
    visits_.drop();
  }

  // The attempt already holds a match for this root.
  constexpr void reduce(view root) { complete(fire_on(root)); }

  // Runs one program on the captures of another run's match. False if it declines.
  constexpr bool evaluate(const attempt_state<Ir, Context>& from, const compiled_rule& rule,
                          const instruction* program, const result_function<Ir, Context>* calls,
                          effect_repairs repairs) {
    if (from.real) nodes.push_borrowed(from.self);
    const subject<Ir> root{
        from.origin,     0, 0, 0, from.real ? root_state::existing : root_state::fresh,
        from.root_type()};
    auto& opened = this->open(from, rule, root);
    opened.alone = true;
    opened.reduces = false;
    this->start(opened, from, program, calls, repairs);
    return complete(phase::execute);
  }

  constexpr view result() const { return nodes.top(); }
  constexpr node_t<Ir> take_result() { return nodes.take(nodes.size() - 1); }

 protected:
  using base::frames;
  using base::ir;
  using base::nodes;
  using base::progress_;
  using base::subject_;

  // Takes the subject to its normal form, outside any visit.
  constexpr void normalise_subject(phase next) {
    for (; this->run(next, 0) == phase::visit; next = phase::execute) {
      ++waiting_;
      normalise(this->pending());
      --waiting_;
    }
  }

 private:
  // Operands go on the node stack only once one of them has changed.
  struct visit {
    view node;
    std::size_t next;
    std::size_t arity;
    std::size_t floor;         // of the machine's frames, while waiting
    std::size_t steps_before;  // tells of a change where nodes have no identity
    bool changed;
    bool waiting;  // for the normal form of a node that a rule's lambda made
  };

  // Only a whole-term run asks for visits, so this needs no traversal.
  constexpr bool complete(phase next) { return this->run(next, 0) == phase::done; }

  // These two give the top visit the normal form of its latest operand.

  GRAFT_INLINE constexpr void keep(view operand) {
    if (visits_.top().changed) nodes.push_borrowed(operand);
  }

  GRAFT_INLINE constexpr void replace_with_top() {
    visit& parent = visits_.top();
    if (std::exchange(parent.changed, true)) return;
    for (std::size_t i = 0; i + 1 < parent.next; ++i)
      nodes.insert_under_top(operand(ir, parent.node, i));
  }

  // False if the node's normal form is known without a visit.
  GRAFT_INLINE constexpr bool enter(view node) {
    const std::size_t count = arity(ir, node);
    const bool inert = count == 0 && this->has_no_rules(kind_index(ir, node));
    if (!inert && (this->noted || may_be_shared(ir, node)) && recall(node)) return false;
    // Nodes that rules make earn nothing, or a rule that loops could pay for itself.
    if (waiting_ == 0) progress_.earn_for_node();
    if (inert) {
      keep(node);
      return false;
    }
    visit& entered = visits_.extend();
    entered.node = node;
    entered.next = 0;
    entered.arity = count;
    entered.changed = entered.waiting = false;
    if constexpr (!identity_ir<Ir>) entered.steps_before = progress_.steps;
    return true;
  }

  constexpr bool recall(view node) {
    const view* known = this->normal_forms.find(identity(ir, node));
    if (known == nullptr) return false;
    if (same_node(ir, node, *known)) {
      keep(node);
    } else {
      nodes.push_borrowed(*known);
      replace_with_top();
    }
    return true;
  }

  GRAFT_INLINE constexpr void advance(visit& top) {
    while (top.next < top.arity) {
      if (enter(operand(ir, top.node, top.next++))) return;
    }
    phase next = phase::match;
    std::size_t floor = frames.size();
    if (top.waiting) {
      top.waiting = false;
      --waiting_;
      floor = top.floor;
      next = phase::execute;
    } else if (top.changed) {
      subject_ = this->subject_for(top.node, nodes.size() - top.arity, root_state::changed);
    } else if (matches(top.node)) {
      next = fire_on(top.node);
    } else {
      return leave_unchanged();
    }
    if (this->run(next, floor) == phase::done) return leave();
    top.floor = floor;
    top.changed = top.waiting = true;
    ++waiting_;
    enter_foreign();
  }

  GRAFT_NOINLINE constexpr void enter_foreign() { enter(this->pending()); }

  GRAFT_INLINE constexpr bool matches(view node) {
    if (progress_.exhausted) return false;
    this->at_.real = true;
    this->at_.self = node;
    return this->search(kind_index(ir, node), node, 0);
  }

  // The attempt holds a match for this existing node.
  constexpr phase fire_on(view root) {
    nodes.push_borrowed(root);
    subject_ = this->subject_for(root, nodes.size() - 1, root_state::existing);
    return this->fire();
  }

  GRAFT_INLINE constexpr void leave_unchanged() {
    const view node = visits_.top().node;
    // An untouched leaf is quicker to try again than to remember.
    if (visits_.top().arity != 0 && may_be_shared(ir, node))
      this->normal_forms.insert(identity(ir, node), node);
    visits_.drop();
    keep(node);
  }

  GRAFT_INLINE constexpr void leave() {
    const visit& top = visits_.top();
    if (identity_ir<Ir> ? same_node(ir, top.node, nodes.top())
                        : progress_.steps == top.steps_before) {
      nodes.truncate(nodes.size() - 1);
      return leave_unchanged();
    }
    if (may_be_shared(ir, top.node)) {
      nodes.pin_top();
      this->normal_forms.insert(identity(ir, top.node), nodes.top());
    }
    visits_.drop();
    replace_with_top();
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
  if (builder.evaluate(at, *at.rule, at.program(), at.calls, repairs)) use(builder.result());
}

}  // namespace graft::detail
