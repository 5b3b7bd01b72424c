// Says whether a name is free in a term, for a run that may ask it of many terms that lie within
// each other. A walk for each question would be quadratic there, as on nested lets.
#pragma once

#include <cstddef>

#include <graft/ir/binders.hpp>
#include <graft/ir/detail/name_maps.hpp>
#include <graft/ir/detail/node_map.hpp>

namespace graft::detail::lexical {

// The free names of each node that it has seen, as sets that share most of their memory.
template <class Ir>
class free_name_sets {
 public:
  // False if the sets could outlive their nodes. They must not be used then.
  constexpr bool usable() const { return known_.keeps_nodes_alive(); }

  constexpr bool has(const Ir& ir, const view_t<Ir>& term, key_t<Ir> name) {
    const number set = set_of(ir, term);
    const number sought = names_.find(name);
    return sought != none && sets_.find(set, sought) != 0;
  }

 private:
  struct visit {
    view_t<Ir> node;
    std::size_t next;
    number free;  // in the operands before `next`
  };

  constexpr number set_of(const Ir& ir, const view_t<Ir>& root) {
    if (const number* known = known_.find(ir, root)) return *known;
    stack<visit> visits;
    visits.push({root, 0, name_maps::empty});
    while (true) {
      visit& top = visits.top();
      if (top.next < arity(ir, top.node)) {
        const view_t<Ir> child = operand(ir, top.node, top.next);
        if (const number* known = known_.find(ir, child)) {
          add_operand(ir, top, *known);
        } else {
          visits.push({child, 0, name_maps::empty});
        }
        continue;
      }
      const visit done = visits.pop();
      number set = done.free;
      for_each_used_name(ir, done.node, role_of(ir, done.node), [&](key_t<Ir> name) {
        set = sets_.sum(set, sets_.single(number_of(name)));
      });
      if (done.next != 0) known_.insert(ir, done.node, set);
      if (visits.empty()) return set;
      add_operand(ir, visits.top(), set);
    }
  }

  constexpr void add_operand(const Ir& ir, visit& parent, number set) {
    const std::size_t index = parent.next++;
    const std::size_t bound = binds(role_of(ir, parent.node)) ? bound_count(ir, parent.node) : 0;
    for (std::size_t i = 0; i < bound; ++i) {
      const number name = names_.find(bound_name(ir, parent.node, i));
      if (name != none && binds_in(ir, parent.node, i, index, arity(ir, parent.node)))
        set = sets_.assign(set, name, 0);
    }
    parent.free = sets_.sum(parent.free, set);
  }

  // A variable is not held, so its name is copied.
  constexpr number number_of(key_t<Ir> name) {
    const number found = names_.find(name);
    return found != none ? found : names_.adopt(name_t<Ir>(name));
  }

  name_table<name_t<Ir>> names_;
  name_maps sets_;
  node_map<Ir, number, node_lifetime::unknown> known_;
};

// An IR without binders is never asked.
template <class Ir>
class free_names {};

template <binder_ir Ir>
class free_names<Ir> {
 public:
  GRAFT_INLINE constexpr free_names() {}
  free_names(const free_names&) = delete;
  free_names& operator=(const free_names&) = delete;
  GRAFT_INLINE constexpr ~free_names() {
    if (large_terms_ > plain_walks) [[unlikely]]
      free_(sets_);
  }

  constexpr bool has(const Ir& ir, const view_t<Ir>& term, key_t<Ir> name) {
    if (!identity_ir<Ir> || transactional_ir<Ir> || !may_be_free(ir, term, name) ||
        is_small(ir, term))
      return is_free(ir, term, name);
    if (large_terms_ < plain_walks) return ++large_terms_, is_free(ir, term, name);
    if (large_terms_ == plain_walks) {
      sets_ = new free_name_sets<Ir>;
      // Through a pointer, so that a run which asks nothing compiles none of this.
      free_ = [](free_name_sets<Ir>* sets) { delete sets; };
      ++large_terms_;
    }
    if (sets_->usable()) {
      const bool found = sets_->has(ir, term, name);
      if (sets_->usable()) return found;
    }
    return is_free(ir, term, name);
  }

 private:
  // Making the sets costs about as much as this many walks.
  static constexpr int plain_walks = 8;
  static constexpr std::size_t small_term = 32;

  static constexpr bool is_small(const Ir& ir, const view_t<Ir>& term) {
    stack<view_t<Ir>> pending;
    std::size_t size = 1;
    for (pending.push(term); !pending.empty();) {
      const view_t<Ir> node = pending.pop();
      size += arity(ir, node);
      if (size > small_term) return false;
      for (std::size_t i = arity(ir, node); i-- > 0;) pending.push(operand(ir, node, i));
    }
    return true;
  }

  int large_terms_ = 0;
  free_name_sets<Ir>* sets_;
  void (*free_)(free_name_sets<Ir>*);
};

}  // namespace graft::detail::lexical
