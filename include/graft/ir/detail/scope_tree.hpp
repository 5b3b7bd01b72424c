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
  static constexpr number no_atoms = lexical::name_maps::empty;

 public:
  // Its terms are shapes.
  struct assumption {
    assumed what;
    number term;           // the condition, or the binder
    number first_operand;  // those of a binder that come before the one in scope, in `operands`
    number operand_count;
    number subjects;  // the atoms that it is about
    number mentions;  // those, and any others that it rests on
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

  // The outermost scope around `from` that says as much about the term. Work under assumptions may
  // be exponential on a shared term, so once there has been too much, nothing more is assumed.
  constexpr scope_number narrowed(scope_number from, const view_t<Ir>& term) {
    if (from == no_scope) return no_scope;
    const number atoms = terms.of(term).atoms;
    if (!spend()) return no_scope;
    return static_cast<scope_number>(
        terms.sets.greatest(terms.sets.restrict_to(scopes_[from].touched, atoms)));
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
      } else if (summary.atoms != no_atoms) {
        const scope_number inner =
            add(outer, {what, summary.shape, 0, 0, summary.atoms, summary.atoms});
        known_.insert(key_of(std::exchange(outer, inner), what, summary.shape), inner);
      }
    }
    return outer;
  }

  // `names` are those that the binder binds in the operand after the `count` that `earlier` gives.
  template <class Earlier>
  constexpr scope_number with_binder(scope_number outer, const view_t<Ir>& binder, number names,
                                     std::size_t count, const Earlier& earlier) {
    number mentions = no_atoms;
    const auto first = static_cast<number>(operands.size());
    for (std::size_t i = 0; i < count; ++i) {
      if (!is_stable(earlier(i))) return outer;
      const term_summary summary = terms.of(earlier(i));
      mentions = terms.sets.sum(mentions, summary.atoms);
      operands.push(summary.shape);
    }
    // In `let x = x + 1`, the two would be taken for one.
    if (names == no_atoms || terms.sets.restrict_to(names, mentions) != no_atoms || !spend())
      return outer;
    return add(outer, {assumed::bound, terms.of(binder).shape, first, static_cast<number>(count),
                       names, terms.sets.sum(names, mentions)});
  }

  // Drops each assumption that mentions one of the names.
  constexpr scope_number without(scope_number inner, number names) {
    const number hit = terms.sets.restrict_to(scopes_[inner].first_mentions, names);
    if (hit == no_atoms) return inner;
    const std::pair key(std::uint64_t{inner}, std::uint64_t{hit});
    if (const scope_number* const known = remainders_.find(key)) return *known;
    const auto first = static_cast<scope_number>(from_the_end - terms.sets.greatest(hit));
    stack<scope_number> kept;
    for (; inner != first && spend(); inner = parent(inner)) {
      if (terms.sets.restrict_to(hit, scopes_[inner].own.mentions) == no_atoms) kept.push(inner);
    }
    scope_number outer = parent(first);
    while (!kept.empty()) outer = add(outer, assumed_in(kept.pop()));
    remainders_.insert(key, outer);
    return outer;
  }

  scope_number current = no_scope;
  term_summaries<Ir> terms;
  stack<number> operands;
  stack<findings*, 2> all_findings;

 private:
  struct scope {
    scope_number parent;
    assumption own;
    number touches;  // its subjects, and the atoms that earlier assumptions have tied to those
    number touched;  // by atom: the innermost scope that touches it
    number first_mentions;  // by atom: the outermost that mentions it, counted `from_the_end`
  };
  // A condition to assume; or, with `is_done`, one whose parts have been, starting from `outer`.
  struct split {
    view_t<Ir> condition;
    bool holds;
    scope_number outer;
    bool is_done;
  };

  // A name map can find its greatest value, and not its least.
  static constexpr std::uint64_t from_the_end = std::uint64_t{1} << 32U;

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

  // After `p < q`, to assume `q < 5` tells something of `p` too. Only small groups are followed, or
  // a long chain of such ties would be quadratic.
  constexpr number tied_to(scope_number outer, number subjects) {
    constexpr int largest_group = 16;
    lexical::name_maps& sets = terms.sets;
    const auto is_large = [&](number group) {
      int size = 0;
      return sets.any_of(
          group, [&](number /*atom*/, std::uint64_t /*one*/) { return ++size > largest_group; });
    };
    if (is_large(subjects)) return subjects;
    number group = subjects;
    sets.any_of(subjects, [&](number atom, std::uint64_t /*one*/) {
      group = sets.sum(group, scopes_[sets.find(scopes_[outer].touched, atom)].touches);
      return false;
    });
    return is_large(group) ? subjects : group;
  }

  constexpr scope_number add(scope_number outer, const assumption& own) {
    const auto added = static_cast<scope_number>(scopes_.size());
    lexical::name_maps& sets = terms.sets;
    scope made{outer, own, tied_to(outer, own.subjects), scopes_[outer].touched,
               scopes_[outer].first_mentions};
    const auto note_touch = [&](number atom, std::uint64_t /*one*/) {
      made.touched = sets.assign(made.touched, atom, added);
      return !spend();
    };
    const auto note_mention = [&](number atom, std::uint64_t /*one*/) {
      if (sets.find(made.first_mentions, atom) == 0)
        made.first_mentions = sets.assign(made.first_mentions, atom, from_the_end - added);
      return !spend();
    };
    if (sets.any_of(made.touches, note_touch) || sets.any_of(own.mentions, note_mention))
      return outer;
    scopes_.push(made);
    return added;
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
