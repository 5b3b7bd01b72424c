// Gives each node of a graph a result that depends on what its free names mean. A shared node is
// visited once for each distinct meaning of the names that are free in it, whatever else is bound.
//
// Meanings and results are numbers, which a pass gives their sense. A name starts out meaning 0.
//   known(node)                    the result, if it needs no look at the operands; or `none`
//   prepare(node, notes)           on entering a binder; `notes` has a `none` for each name
//   open(node, index, note, done)  a name comes into scope; `done` has the results so far
//   leave(node, results, notes)    the result
#pragma once

#include <cstddef>
#include <span>
#include <utility>

#include <graft/bind/detail/free_maps.hpp>

namespace graft::detail::lexical {

// What a pass does unless it says otherwise.
struct plain_pass {
  // Whether names come into scope anew in each operand.
  static constexpr bool reopens = false;
  // A term of up to this size is quicker to visit again than to look up under other binders.
  static constexpr std::size_t small_size = 0;

  static constexpr bool remembers(number /*node*/) { return true; }
  static constexpr number known(number /*node*/) { return none; }
  static constexpr void prepare(number /*node*/, std::span<number> /*notes*/) {}
};

template <class Ir>
class scoped_walk {
 public:
  constexpr explicit scoped_walk(const term_graph<Ir>& graph) : free(graph, maps), graph_(graph) {
    scopes_.push({0, 0, 0, 0, name_maps::empty});
  }

  constexpr number meaning(number name) const { return meanings_.get(std::size_t{2} * name); }
  constexpr void bind(number name, number meaning) { push(2 * name, meaning); }

  // Asides are scoped like meanings, but no result may differ by them.
  constexpr number aside(number key) const { return meanings_.get(std::size_t{2} * key + 1); }
  constexpr void set_aside(number key, number value) { push(2 * key + 1, value); }

  template <class Pass>
  constexpr number run(number root, Pass& pass) {
    for (enter(root, pass); !frames_.empty();) {
      frame& top = frames_.top();
      if (top.next == top.arity) {
        leave(pass);
        continue;
      }
      if (top.names != 0) open(top, pass);
      enter(graph_.operand(top.node, top.next++), pass);
    }
    return results_.pop();
  }

  name_maps maps;
  free_maps<Ir> free;

 private:
  // Scopes form a tree, and stay when they are left: a node's first result refers to one.
  struct scope_entry {
    number parent;
    number slot;
    number value;
    number hidden;
    number map;  // all meanings, once they have been needed
  };
  struct frame {
    number node;
    number next;
    number arity;
    number names;
    number scope;
    bool inside;
  };

  constexpr void push(number slot, number value) {
    if (meanings_.get(slot) == value) return;
    scopes_.push({scope_, slot, value, std::exchange(meanings_[slot], value), none});
    scope_ = static_cast<number>(scopes_.size() - 1);
  }

  constexpr void unwind(number scope) {
    for (; scope_ != scope; scope_ = scopes_[scope_].parent)
      meanings_[scopes_[scope_].slot] = scopes_[scope_].hidden;
  }

  template <class Pass>
  GRAFT_INLINE constexpr void enter(number node, Pass& pass) {
    number result = pass.known(node);
    const auto& entry = graph_[node];
    const number names = binds(entry.what) ? entry.name_count : 0;
    if (result == none && entry.arity == 0 && names == 0) {
      result = pass.leave(node, {}, {});
    } else if (result == none && first_scopes_.get(node) != none) {
      result = recall(node, Pass::small_size);
    }
    if (result != none) return results_.push(result);
    frames_.push({node, 0, graph_[node].arity, names, scope_, false});
    for (number i = 0; i < names; ++i) notes_.push(none);
    if (names != 0) pass.prepare(node, notes(names));
  }

  constexpr std::span<number> notes(number count) { return notes_.last(count); }
  constexpr numbers results(number count) const { return results_.last(count); }

  template <class Pass>
  constexpr void open(frame& top, Pass& pass) {
    if constexpr (!scopes_by_name<Ir> && !Pass::reopens) {
      const bool inside = graph_.binds_in(top.node, 0, top.next);
      if (std::exchange(top.inside, inside) == inside) return;
    }
    unwind(top.scope);
    for (number i = 0; i < top.names; ++i) {
      if (graph_.binds_in(top.node, i, top.next))
        pass.open(top.node, i, notes(top.names)[i], results(top.next));
    }
  }

  template <class Pass>
  GRAFT_INLINE constexpr void leave(Pass& pass) {
    const frame top = frames_.pop();
    unwind(top.scope);
    const number result = pass.leave(top.node, results(top.arity), notes(top.names));
    notes_.truncate(notes_.size() - top.names);
    results_.truncate(results_.size() - top.arity);
    results_.push(result);
    if (graph_[top.node].users < 2 || !pass.remembers(top.node)) return;
    if (first_scopes_.get(top.node) == none || graph_[top.node].size <= Pass::small_size) {
      first_scopes_[top.node] = scope_;
      first_results_[top.node] = result;
    } else {
      later_results_.insert({top.node, relevant(top.node, scope_)}, result);
    }
  }

  // Most shared nodes are met in one scope only, and never need their free names.
  constexpr number recall(number node, std::size_t small_size) {
    const number first = first_scopes_.get(node);
    if (first == scope_) return first_results_.get(node);
    if (graph_[node].size <= small_size) return none;
    if (map_of(first) == map_of(scope_)) return first_results_.get(node);
    const number now = relevant(node, scope_);
    if (now == relevant(node, first)) return first_results_.get(node);
    const number* later = later_results_.find({node, now});
    return later != nullptr ? *later : none;
  }

  constexpr number relevant(number node, number scope) {
    const number all = map_of(scope);
    return maps.restrict_to(all, free.of(node));
  }

  constexpr number map_of(number scope) {
    stack<number> pending;
    for (number at = scope; scopes_[at].map == none; at = scopes_[at].parent) pending.push(at);
    while (!pending.empty()) {
      scope_entry& at = scopes_[pending.pop()];
      const number outer = scopes_[at.parent].map;
      at.map = at.slot % 2 != 0 ? outer : maps.assign(outer, at.slot / 2, at.value);
    }
    return scopes_[scope].map;
  }

  const term_graph<Ir>& graph_;
  stack<scope_entry> scopes_;
  number scope_ = 0;
  number_array<0> meanings_;
  stack<frame> frames_;
  stack<number> results_;
  stack<number> notes_;
  number_array<none> first_scopes_;
  number_array<none> first_results_;
  flat_map<std::pair<number, number>, number> later_results_;
};

}  // namespace graft::detail::lexical
