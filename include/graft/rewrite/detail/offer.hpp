// Offers a node to the rules where its operator is not known when compiling, and settles one to
// which no rule applies.
#pragma once

#include <cstddef>
#include <span>
#include <utility>

#include <graft/rewrite/detail/scoping.hpp>

namespace graft::detail {

// An operand takes about an eighth of the memory of a node, and counts as that in the budget.
inline constexpr std::size_t operands_in_node = 8;

template <class Engine, class Ir = typename Engine::traits>
constexpr outcome<Ir> resume_subject(Engine& run, const typename Engine::frame& own,
                                     outcome<Ir>&& /*nothing*/) {
  shelved_subject<Ir> kept(run.ir, run.resumed());
  run.trials_to_skip = own.next;
  return run.code.reducers[kept.root.op.kind](run, kept.root);
}

template <class Engine, class Ir>
GRAFT_COLD constexpr outcome<Ir> postpone(Engine& run, const subject<Ir>& root) {
  run.suspend({&resume_subject<Engine>, nullptr, std::exchange(run.trials_to_skip, 0), 0, false})
      .put_subject(run.ir, root);
  return without_node<Ir>(status::suspended);
}

// The normal form of a root whose operands have theirs.
template <class Engine, class Ir>
GRAFT_INLINE constexpr outcome<Ir> reduce(Engine& run, subject<Ir>& root) {
  if (run.stack_is_full) [[unlikely]]
    return postpone(run, root);
  return run.code.reducers[root.op.kind](run, root);
}

template <class Engine, class Ir = typename Engine::traits>
GRAFT_INLINE constexpr outcome<Ir> reduce_existing(Engine& run, const view_t<Ir>& node,
                                                   nesting place = nesting::top) {
  subject<Ir> root = existing_root<Ir>(node, operator_index(run.ir, node));
  root.place = place;
  return reduce(run, root);
}

template <class Engine, class Ir = typename Engine::traits>
constexpr outcome<Ir> resume_new_node(Engine& run, const typename Engine::frame& /*own*/,
                                      outcome<Ir>&& image) {
  outcome<Ir> made{take_top(run.resumed().nodes), status::built};
  return image.how == status::unchanged ? std::move(made) : std::move(image);
}

// Defined with the traversal.
template <class Engine, class Ir = typename Engine::traits>
constexpr outcome<Ir> visit_made(Engine& run, view_t<Ir> node);

// The normal form of a node that is built already. With `AndBelow`, its operands may lack theirs.
template <bool AndBelow, class Engine, class Ir>
GRAFT_NOINLINE constexpr outcome<Ir> reduce_new_node(Engine& run, outcome<Ir> made,
                                                     nesting place = nesting::top) {
  const view_t<Ir> node = borrow(run.ir, node_in<Ir>(made.held));
  outcome<Ir> image = without_node<Ir>(status::unchanged);
  if constexpr (AndBelow) {
    if (!run.whole) run.spending.add_nodes(arity(run.ir, node) / operands_in_node);
    image = !run.whole                ? reduce_existing(run, node, place)
            : place == nesting::inner ? run.visit_inner_made(run, node)
                                      : visit_made(run, node);
  } else {
    image = reduce_existing(run, node, place);
  }
  if (image.how == status::unchanged) return made;
  if (image.how == status::suspended)
    run.suspend({&resume_new_node<Engine>, nullptr, 0, 0, false}).nodes.push(std::move(made.held));
  return image;
}

// Spares the traversal of a new node the parts of it that are normal already.
template <class Engine, class Ir>
constexpr void note_normal(Engine& run, std::span<const cell<Ir>> nodes) {
  for (const cell<Ir>& node : nodes) {
    if (run.whole)
      run.space().trials.normal_forms.note_normal(run.ir, node.view, run.scopes.current());
  }
}

template <class Engine, class Ir>
GRAFT_COLD constexpr outcome<Ir> reduce_normalised(Engine& run, outcome<Ir> made,
                                                   const subject<Ir>& root) {
  note_normal(run, std::span<const cell<Ir>>(root.operands, root.op.count));
  const std::size_t kind = operator_index(run.ir, borrow(run.ir, node_in<Ir>(made.held)));
  return reduce_new_node<true>(run, std::move(made),
                               same_operator<Ir>(kind, root.op.kind) ? root.place : nesting::top);
}

// Builds a subject at which the search has ended without a rewrite.
template <class Engine, class Subject, class Ir = typename Engine::traits>
GRAFT_INLINE constexpr outcome<Ir> settle(Engine& run, Subject& root) {
  if (root.exists()) return without_node<Ir>(status::unchanged);
  const bool trusted = verbatim_table<Ir>::has(root.op.kind);
  outcome<Ir> made = make(run.ir, root, !trusted);
  if (build_table<Ir>::may_refuse && made.how == status::declined) return made;
  if constexpr (!verbatim_table<Ir>::all) {
    if (!trusted && !is_verbatim(run.ir, root, borrow(run.ir, node_in<Ir>(made.held))))
        [[unlikely]] {
      const spilled_subject spilled(root);
      return reduce_normalised(run, std::move(made), spilled.root);
    }
  }
  if (root.wanted) return reduce_new_node<false>(run, std::move(made), root.place);
  return made;
}

template <class Engine, class Ir = typename Engine::traits>
GRAFT_NOINLINE constexpr outcome<Ir> settle_apart(Engine& run, subject<Ir>& root) {
  return settle(run, root);
}

}  // namespace graft::detail
