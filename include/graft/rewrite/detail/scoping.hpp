// How the engine goes from one scope of assumptions to another.
#pragma once

#include <cstddef>
#include <utility>

#include <graft/rewrite/detail/engine.hpp>

namespace graft::detail {

template <class Engine, class Ir = typename Engine::traits>
constexpr outcome<Ir> resume_in_scope(Engine& run, const typename Engine::frame& own,
                                      outcome<Ir>&& image) {
  run.scopes.tree->current = static_cast<scope_number>(own.next);
  return std::move(image);
}

// Work that is suspended stays in its scope, and a frame leaves that once the work is done.
template <class Engine, class Work, class Ir = typename Engine::traits>
GRAFT_INLINE constexpr outcome<Ir> in_scope(Engine& run, scope_number inner, const Work& work) {
  const scope_number outer = run.scopes.current();
  if (inner != outer) run.scopes.tree->current = inner;
  outcome<Ir> image = work();
  if (inner == outer) return image;
  if (image.how == status::suspended) {
    run.suspend({&resume_in_scope<Engine>, nullptr, outer, 0, false});
  } else {
    run.scopes.tree->current = outer;
  }
  return image;
}

// Whether some operand of the kind may be in another scope than its node.
template <class Ir>
constexpr bool changes_scope([[maybe_unused]] std::size_t kind) {
  if constexpr (assuming_ir<Ir>) {
    for (const assumption_rule& own : assumption_rules<typename Ir::assumptions>::all) {
      if (own.op == table_of<Ir>::ids[kind]) return true;
    }
    if constexpr (binder_ir<Ir>) return lexical::binds(lexical::scoping_table<Ir>::of.roles[kind]);
  }
  return false;
}

// The atoms of those names of a binder for which `is_wanted(index)` holds.
template <class Ir, class Wanted>
constexpr atom_set names_bound_by(const Ir& ir, scope_tree<Ir>& scopes, const view_t<Ir>& node,
                                  const Wanted& is_wanted) {
  atom_set names;
  const bool is_binder = lexical::binds(lexical::role_of(ir, node));
  for (std::size_t i = 0; is_binder && i < lexical::bound_count(ir, node); ++i) {
    if (is_wanted(i))
      names = scopes.terms.sets.sum(
          names,
          scopes.terms.sets.single(scopes.terms.atom_of_name(lexical::bound_name(ir, node, i))));
  }
  return names;
}

// The scope of operand `index`. The operands before it are in `cells`, in their normal forms.
template <class Engine, class Ir>
constexpr scope_number scope_of_operand(Engine& run, const view_t<Ir>& node, std::size_t kind,
                                        const cell<Ir>* cells, std::size_t index) {
  const std::size_t count = arity(run.ir, node);
  scope_number scope = run.scopes.current();
  const auto bound_here = [&] {
    if constexpr (binder_ir<Ir>) {
      return names_bound_by(run.ir, run.scopes.get(run.ir), node, [&](std::size_t name) {
        return lexical::binds_in(run.ir, node, name, index, count);
      });
    } else {
      return atom_set{};
    }
  };
  if (scope != no_scope) scope = run.scopes.tree->without(scope, bound_here());
  for (const assumption_rule& own : assumption_rules<typename Ir::assumptions>::all) {
    const auto source = static_cast<std::size_t>(own.source);
    if (own.op != table_of<Ir>::ids[kind] || source >= index ||
        index != (own.operand < 0 ? count - 1 : static_cast<std::size_t>(own.operand)))
      continue;
    if constexpr (requires { run.ir.worth_assuming(node); }) {
      if (own.what != assumed::bound && !run.ir.worth_assuming(cells[source].view)) continue;
    }
    scope_tree<Ir>& scopes = run.scopes.get(run.ir);
    const atom_set names = bound_here();
    if (own.what == assumed::bound) {
      scope = scopes.with_binder(scope, node, names, index,
                                 [&](std::size_t at) { return cells[at].view; });
    } else if (!scopes.terms.sets.meet(names, scopes.terms.of(cells[source].view).atoms)) {
      scope = scopes.with_condition(scope, cells[source].view, own.what == assumed::holds);
    }
  }
  return scope;
}

// A pattern may look under any binder in its subject, where a name means something else. So rules
// are tried without what is assumed of such names.
template <class Ir>
concept drops_bound_names = assuming_ir<Ir> && binder_ir<Ir>;

template <class Engine, class Subject, class Ir = typename Engine::traits>
GRAFT_NOINLINE constexpr scope_number without_bound_names(Engine& run, const Subject& root) {
  scope_tree<Ir>& scopes = *run.scopes.tree;
  atom_set names;
  if (root.state != root_state::fresh)
    names = names_bound_by(run.ir, scopes, root.origin, [](std::size_t /*name*/) { return true; });
  for (std::size_t i = 0, count = root.count(run.ir); i != count; ++i)
    names = scopes.terms.sets.sum(names, scopes.terms.of(root.operand(run.ir, i)).bound);
  return scopes.without(scopes.current, names);
}

template <class Engine, class Subject>
GRAFT_INLINE constexpr scope_number scope_of_subject(Engine& run, const Subject& root) {
  return run.scopes.current() == no_scope ? no_scope : without_bound_names(run, root);
}

}  // namespace graft::detail
