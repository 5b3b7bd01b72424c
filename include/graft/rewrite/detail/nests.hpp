// A *nest* is a tree of one binary operator for which the rules have a chain pattern at their root.
//
// Such a pattern reads the whole nest, so trying it at every node would be quadratic. It is tried
// at the top alone, and the other nodes are *inner*. A chain that a result builds is offered to
// those patterns while it is still *flat*, and is bracketed only when none applies.
#pragma once

#include <cstddef>
#include <utility>

#include <graft/rewrite/detail/offer.hpp>

namespace graft::detail {

template <class Engine, class Ir>
constexpr outcome<Ir> bracket_from(Engine& run, const subject<Ir>& chain, std::size_t next,
                                   outcome<Ir> so_far);

template <class Engine, class Ir = typename Engine::traits>
constexpr outcome<Ir> resume_bracketing(Engine& run, const typename Engine::frame& /*own*/,
                                        outcome<Ir>&& so_far) {
  const shelved_subject<Ir> left(run.ir, run.resumed());
  return bracket_from(run, left.root, 0, std::move(so_far));
}

// Adds the operands of `chain` from `next` on, one by one, and offers each new node to the rules.
template <class Engine, class Ir>
constexpr outcome<Ir> bracket_from(Engine& run, const subject<Ir>& chain, std::size_t next,
                                   outcome<Ir> so_far) {
  for (; next != chain.op.count && so_far.has_node(); ++next) {
    cell_array<Ir, 2> pair{};
    pair[0].hold(run.ir, so_far.take());
    pair[1].hold(run.ir, chain.operands[next].take(run.ir));
    subject<Ir> root{
        chain.origin, chain.fresh_type, root_state::fresh, {chain.op.kind, 2}, pair.at};
    if (next + 1 != chain.op.count || chain.place == nesting::inner) root.place = nesting::inner;
    run.news.catch_up();
    so_far = reduce(run, root);
  }
  if (so_far.how == status::suspended && next != chain.op.count) {
    subject<Ir> left = chain;
    left.operands += next;
    left.op.count -= next;
    run.suspend({&resume_bracketing<Engine>, nullptr, 0, 0, false}).put_subject(run.ir, left);
  }
  return so_far;
}

template <class Engine, class Ir>
constexpr outcome<Ir> bracket(Engine& run, const subject<Ir>& chain) {
  run.spending.add_nodes(chain.op.count - 2);
  return bracket_from(run, chain, 1, outcome<Ir>{chain.operands->take(run.ir), status::reused});
}

// The normal form of a chain of two operands or more.
template <class Engine, class Ir>
constexpr outcome<Ir> reduce_chain(Engine& run, subject<Ir>& chain) {
  if (chain.op.count == 2) return reduce(run, chain);
  if (chain.place == nesting::inner || !run.code.is_nest(chain.op.kind)) return bracket(run, chain);
  chain.place = nesting::flat;
  return reduce(run, chain);
}

}  // namespace graft::detail
