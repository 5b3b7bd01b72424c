// The assumptions of one run. A *scope* is one assumption and the scope around it, so scopes form a
// tree, and a number says all that is assumed at some place in a term. None is ever changed.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>

#include <graft/ir/assumptions.hpp>
#include <graft/ir/detail/term_summaries.hpp>

namespace graft::detail {

using scope_number = lexical::number;
// Where nothing is assumed.
inline constexpr scope_number no_scope = 0;

template <class Ir>
class scope_tree {
  static_assert(identity_ir<Ir> && !transactional_ir<Ir>,
                "graft: assumptions need the identity layer, and nodes that no rollback frees");
  using number = lexical::number;

 public:
  // Its terms are shapes.
  struct assumption {
    assumed what;
    number term;           // the condition, or the binder
    number first_operand;  // those of a binder that come before the one in scope, in `operands`
    number operand_count;
    atom_set subjects;  // the atoms that it is about
    atom_set mentions;  // those, and any others that it rests on
  };

  // What one analysis has learnt in the scopes.
  struct findings {
    const void* owner;
    void (*destroy)(findings*);
  };

  constexpr explicit scope_tree(const Ir& ir) : terms(ir), ir_(ir) { scopes_.push({}); }
  scope_tree(const scope_tree&) = delete;
  scope_tree& operator=(const scope_tree&) = delete;
  constexpr ~scope_tree() {
    while (!all_findings.empty())
      all_findings.top()->destroy(all_findings.top()), all_findings.drop();
  }

  constexpr scope_number parent(scope_number own) const { return scopes_[own].parent; }
  constexpr assumption assumed_in(scope_number own) const { return scopes_[own].own; }

  // The outermost scope around `from` that says as much about a term, or about its atoms. Work
  // under assumptions may be exponential on a shared term, so once there has been too much, nothing
  // more is assumed.
  GRAFT_INLINE constexpr scope_number narrowed(scope_number from, atom_set atoms) {
    return from != no_scope && spend() ? innermost_touching(from, atoms) : no_scope;
  }
  constexpr scope_number narrowed(scope_number from, const view_t<Ir>& term) {
    return from != no_scope ? narrowed(from, terms.of(term).atoms) : no_scope;
  }

  // An analysis is told of the parts of a conjunction one by one, and never of a negation.
  constexpr scope_number with_condition(scope_number outer, const view_t<Ir>& condition,
                                        bool holds) {
    if (!is_stable(condition)) return outer;
    stack<split, 8> pending;
    for (pending.push({condition, holds, no_scope, false}); !pending.empty() && spend();) {
      const split next = take_top(pending);
      const term_summary summary = terms.of(next.condition);
      const assumed what = next.holds ? assumed::holds : assumed::fails;
      if (next.is_done) {
        known_.insert(key_of(next.outer, what, summary.shape), outer);
      } else if (const scope_number* const known =
                     known_.find(key_of(outer, what, summary.shape))) {
        outer = *known;
      } else if (is_operator<ops::logical_not>(next.condition)) {
        pending.push({operand(ir_, next.condition, 0), !next.holds, no_scope, false});
      } else if (next.holds ? is_operator<ops::logical_and>(next.condition)
                            : is_operator<ops::logical_or>(next.condition)) {
        pending.push({next.condition, next.holds, outer, true});
        pending.push({operand(ir_, next.condition, 1), next.holds, no_scope, false});
        pending.push({operand(ir_, next.condition, 0), next.holds, no_scope, false});
      } else if (!summary.atoms.empty()) {
        const scope_number inner =
            add(outer, {what, summary.shape, 0, 0, summary.atoms, summary.atoms});
        known_.insert(key_of(std::exchange(outer, inner), what, summary.shape), inner);
      }
    }
    return outer;
  }

  // `names` are those that the binder binds in the operand after the `count` that `earlier` gives.
  template <class Earlier>
  constexpr scope_number with_binder(scope_number outer, const view_t<Ir>& binder, atom_set names,
                                     std::size_t count, const Earlier& earlier) {
    atom_set mentions;
    const auto first = static_cast<number>(operands.size());
    for (std::size_t i = 0; i < count; ++i) {
      if (!is_stable(earlier(i))) return outer;
      const term_summary summary = terms.of(earlier(i));
      mentions = terms.sets.sum(mentions, summary.atoms);
      operands.push(summary.shape);
    }
    // In `let x = x + 1`, the two would be taken for one.
    if (names.empty() || terms.sets.meet(names, mentions) || !spend()) return outer;
    return add(outer, {assumed::bound, terms.of(binder).shape, first, static_cast<number>(count),
                       names, terms.sets.sum(names, mentions)});
  }

  // Drops each assumption that mentions one of the names.
  GRAFT_INLINE constexpr scope_number without(scope_number inner, atom_set names) {
    const atom_set hit = terms.sets.common(scopes_[inner].all_mentions, names);
    return hit.empty() ? inner : remainder(inner, hit);
  }

  scope_number current = no_scope;
  term_summaries<Ir> terms;
  stack<number> operands;
  stack<findings*, 2> all_findings;

 private:
  struct scope {
    scope_number parent;
    assumption own;
    atom_set touches;  // its subjects, and the atoms that earlier assumptions have tied to those
    atom_set all_mentions;  // its own, and those of the scopes around it
    // A search can skip to this outer scope, which is 2^k - 1 levels up: Myers' jump pointers.
    scope_number jump;
    number skipped;            // the number of levels
    atom_set skipped_touches;  // its own among them
  };
  // A condition to assume; or, with `is_done`, one whose parts have been, starting from `outer`.
  struct split {
    view_t<Ir> condition;
    bool holds;
    scope_number outer;
    bool is_done;
  };

  // Enough to meet each term in a few dozen scopes, and for any small input.
  constexpr bool spend() { return ++work_ <= 32 * terms.size() + 100'000; }

  static constexpr std::pair<std::uint64_t, std::uint64_t> key_of(scope_number outer, assumed what,
                                                                  number shape) {
    return {std::uint64_t{outer} << 8U | static_cast<std::uint8_t>(what), shape};
  }

  template <auto Op>
  constexpr bool is_operator(const view_t<Ir>& term) const {
    return has_op<Op.id>(ir_, term) && has_count(ir_, term, Op.arity);
  }

  // Whether the term will have the same value wherever it is written again.
  constexpr bool is_stable(const view_t<Ir>& term) const {
    if constexpr (requires { ir_.reads_state(term); }) {
      if (ir_.reads_state(term)) return false;
    }
    return !has_effects(ir_, term);
  }

  // In steps that are logarithmic in the depth.
  constexpr scope_number innermost_touching(scope_number from, atom_set atoms) {
    while (from != no_scope && !terms.sets.meet(scopes_[from].touches, atoms)) {
      const scope& own = scopes_[from];
      from = terms.sets.meet(own.skipped_touches, atoms) ? own.parent : own.jump;
    }
    return from;
  }

  // After `p < q`, to assume `q < 5` tells something of `p` too. Only small groups are followed, or
  // a long chain of such ties would be quadratic.
  constexpr atom_set tied_to(scope_number outer, atom_set subjects) {
    constexpr int largest_group = 16;
    atom_set group = subjects;
    // The innermost scope that touches an atom has all that is tied to it.
    for (atom_set left = subjects; !terms.sets.is_larger(group, largest_group);) {
      outer = innermost_touching(outer, left);
      if (outer == no_scope) return group;
      group = terms.sets.sum(group, scopes_[outer].touches);
      left = terms.sets.except(left, scopes_[outer].touches);
    }
    return subjects;
  }

  constexpr scope_number add(scope_number outer, const assumption& own) {
    if (!spend()) return outer;
    atom_sets& sets = terms.sets;
    const atom_set touches = tied_to(outer, own.subjects);
    const scope& around = scopes_[outer];
    scope made{outer, own, touches, sets.sum(around.all_mentions, own.mentions), outer, 1, touches};
    if (const scope& next = scopes_[around.jump];
        outer != no_scope && around.skipped == next.skipped) {
      made.jump = next.jump;
      made.skipped += 2 * around.skipped;
      made.skipped_touches =
          sets.sum(touches, sets.sum(around.skipped_touches, next.skipped_touches));
    }
    scopes_.push(made);
    return static_cast<scope_number>(scopes_.size() - 1);
  }

  GRAFT_NOINLINE constexpr scope_number remainder(scope_number inner, atom_set names) {
    const std::pair key(std::uint64_t{inner} << 32U | names.later, names.first);
    if (const scope_number* const known = remainders_.find(key)) return *known;
    stack<scope_number> kept;
    scope_number outer = inner;
    for (; terms.sets.meet(scopes_[outer].all_mentions, names); outer = parent(outer)) {
      if (!spend()) return no_scope;
      if (!terms.sets.meet(names, scopes_[outer].own.mentions)) kept.push(outer);
    }
    while (!kept.empty()) outer = add(outer, assumed_in(kept.pop()));
    remainders_.insert(key, outer);
    return outer;
  }

  const Ir& ir_;
  stack<scope, 8> scopes_;
  flat_map<std::pair<std::uint64_t, std::uint64_t>, scope_number> known_;
  flat_map<std::pair<std::uint64_t, std::uint64_t>, scope_number> remainders_;
  std::size_t work_ = 0;
};

// The scopes of a run, which are made when it first assumes something.
template <class Ir>
struct run_scopes {
  GRAFT_INLINE static constexpr scope_number current() { return no_scope; }
};

template <assuming_ir Ir>
struct run_scopes<Ir> {
  constexpr run_scopes() = default;
  run_scopes(const run_scopes&) = delete;
  run_scopes& operator=(const run_scopes&) = delete;
  GRAFT_INLINE constexpr ~run_scopes() { delete tree; }

  GRAFT_INLINE constexpr scope_number current() const {
    return tree == nullptr ? no_scope : tree->current;
  }
  constexpr scope_tree<Ir>& get(const Ir& ir) {
    return *(tree != nullptr ? tree : tree = new scope_tree<Ir>(ir));
  }

  // For what the caller of a driver assumes.
  constexpr void assume(const Ir& ir, std::span<const node_t<Ir>> conditions) {
    for (const node_t<Ir>& condition : conditions)
      get(ir).current = get(ir).with_condition(current(), borrow(ir, condition), true);
  }
  // For a rule that may look under any binder in the term.
  constexpr void drop_names_bound_in(const view_t<Ir>& term) {
    if (binder_ir<Ir> && current() != no_scope)
      tree->current = tree->without(tree->current, tree->terms.of(term).bound);
  }

  scope_tree<Ir>* tree = nullptr;
};

}  // namespace graft::detail
