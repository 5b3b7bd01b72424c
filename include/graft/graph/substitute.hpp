// The variable rewriter: puts values in the place of variables, within one world.
//
//   Node inlined = graph::substitute(world, body, {{variable, argument}});
//
// A node without such a free variable is returned itself. A mutable node with one is cloned.
#pragma once

#include <concepts>
#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include <graft/graph/free_variables.hpp>
#include <graft/graph/rewriter.hpp>

GRAFT_BEGIN_COROUTINES
namespace graft::graph {

/// A variable, and the value that takes its place.
template <std::regular Node>
struct replacement {
  Node variable;
  Node value;
};

namespace detail {

// The hooks of the variable rewriter, for one root.
template <class Ir>
class substitution {
 public:
  using node = node_t<Ir>;
  using self_type = rewriter<Ir, substitution&>;

  // With `components`, projection i of the one replaced variable becomes component i.
  substitution(world_t<Ir>& world, free_variable_cache<Ir>& cache,
               std::span<const replacement<node>> replacements,
               std::span<const node> components = {})
      : cache_(cache),
        ir_(cache.traits()),
        replacements_(replacements),
        components_(components),
        rewriter_(world, *this, ir_) {}

  node apply(node root) { return *start(root, nullptr).run(); }

  task<node> operator()(on_entry /*tag*/, self_type& self, node old) {
    if (!is_affected(old)) return old;
    if (const node part = component_for(old); part != node{}) return part;
    if (!ir_.is_mutable(old)) return self.rewrite_memoised(old);
    if (const node known = self.lookup(old); known != node{}) return known;
    if (open_binders_.find(key_of(ir_, old)) != nullptr) return clone_apart(old);
    affected_binders_.insert(key_of(ir_, old), true);
    return self.rewrite_memoised(old);
  }

 private:
  task<node> start(node root, const substitution* outer) {
    for (const node variable : cache_.of(root)) {
      const auto binder = key_of(ir_, ir_.binder_of(variable));
      // Never more than the outer one had, so that nesting ends even if scopes are malformed.
      if (outer == nullptr || outer->open_binders_.find(binder) != nullptr) {
        open_binders_.insert(binder, true);
      }
    }
    for (const auto& [variable, value] : replacements_) {
      const auto binder = key_of(ir_, ir_.binder_of(variable));
      if (open_binders_.find(binder) != nullptr && affected_binders_.insert(binder, true)) {
        rewriter_.memoise(variable, value);
      }
    }
    return rewriter_.rewrite(root);
  }

  bool is_affected(node old) {
    for (const node variable : cache_.of(old)) {
      if (affected_binders_.find(key_of(ir_, ir_.binder_of(variable))) != nullptr) return true;
    }
    return false;
  }

  node component_for(node old) const {
    if (components_.empty() || !is<ops::projection>(ir_, old)) return {};
    if (ir_.operand(old, 0) != replacements_[0].variable) return {};
    const std::optional<std::size_t> index = literal_index(ir_, ir_.operand(old, 1));
    return index && *index < components_.size() ? components_[*index] : node{};
  }

  // The root lies inside this binder and also leads to it. Its variable has one meaning outside the
  // clone and another inside, so the two cannot share a memo.
  task<node> clone_apart(node binder) {
    substitution inner(rewriter_.target(), cache_, replacements_, components_);
    const node image = co_await inner.start(binder, this);
    rewriter_.memoise(binder, image);
    co_return image;
  }

  free_variable_cache<Ir>& cache_;
  const Ir& ir_;
  std::span<const replacement<node>> replacements_;
  std::span<const node> components_;
  node_map<Ir, bool> open_binders_;  // of the root's free variables
  node_map<Ir, bool> affected_binders_;
  self_type rewriter_;
};

}  // namespace detail

/// Replaces all the variables at once. The cache saves analysing the same graph for each call.
template <graph_ir Ir>
node_t<Ir> substitute(world_t<Ir>& world, node_t<Ir> root,
                      const std::vector<replacement<node_t<Ir>>>& replacements,
                      free_variable_cache<Ir>& cache) {
  return detail::substitution<Ir>(world, cache, replacements).apply(root);
}

template <class World, graph_ir Ir = detail::default_traits<World>>
node_t<Ir> substitute(World& world, node_t<Ir> root,
                      const std::vector<replacement<node_t<Ir>>>& replacements, const Ir& ir = {}) {
  free_variable_cache<Ir> cache(ir);
  return substitute(world, root, replacements, cache);
}

}  // namespace graft::graph
GRAFT_END_COROUTINES
