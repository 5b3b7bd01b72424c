// The names of a term: which are free, how often they are used, and making the bound ones unique.
// `graft::occurs_free` comes with the binders layer, which this includes.
#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>
#include <utility>
#include <vector>

#include <graft/bind/detail/images.hpp>
#include <graft/bind/detail/scoped_walk.hpp>

namespace graft {
namespace detail::lexical {

inline constexpr std::size_t most_uses = std::numeric_limits<std::size_t>::max();

// A name means one more than its new name, or 0 if it keeps its own.
template <class Ir>
class unique_naming : public plain_pass {
 public:
  constexpr unique_naming(const Ir& ir, view_t<Ir> root)
      : graph_(ir), root_(graph_.add(root)), walk_(graph_), images_(graph_) {}

  constexpr std::optional<node_t<Ir>> run() {
    if (!graph_[root_].has_binder) return std::nullopt;
    walk_.free.for_each(root_, [&](number name) { taken_[name] = 1; });
    return images_.outcome(root_, walk_.run(root_, *this));
  }

  // Each occurrence of a binder needs names of its own.
  constexpr bool remembers(number node) const { return !graph_[node].has_binder; }

  constexpr void prepare(number node, std::span<number> notes) {
    for (std::size_t i = 0; i < notes.size(); ++i) {
      const number name = graph_.name(node, i);
      if (std::exchange(taken_[name], 1) != 0)
        notes[i] = graph_.names.fresh(graph_.ir, graph_.names[name]);
    }
  }
  constexpr void open(number node, std::size_t index, number note, numbers /*done*/) {
    walk_.bind(graph_.name(node, index), note == none ? 0 : note + 1);
  }
  constexpr number leave(number node, numbers operands, numbers notes) {
    return images_.rebuilt(node, operands, notes, [&](number name) {
      return walk_.meaning(name) != 0 ? walk_.meaning(name) - 1 : none;
    });
  }

 private:
  term_graph<Ir> graph_;
  number root_;
  scoped_walk<Ir> walk_;
  images<Ir> images_;
  number_array<0> taken_;
};

}  // namespace detail::lexical

/// Each free name once, in the order in which they are first used.
template <class Node, binder_ir Ir = ir_traits<Node>>
constexpr std::vector<name_t<Ir>> free_variables(const Node& root, const Ir& ir = {}) {
  using namespace detail::lexical;
  term_graph<Ir> graph(ir);
  name_maps maps;
  std::vector<name_t<Ir>> found;
  free_maps<Ir>(graph, maps).for_each(graph.add(detail::borrow(ir, root)), [&](number name) {
    found.emplace_back(graph.names[name]);
  });
  return found;
}

/// The number of free occurrences of the name. One in a shared node counts once for each path to
/// it, up to the largest `std::size_t`.
template <class Node, binder_ir Ir = ir_traits<Node>>
constexpr std::size_t count_uses(const Node& root, detail::lexical::key_t<Ir> name,
                                 const Ir& ir = {}) {
  using namespace detail::lexical;
  const auto is_sought = [&](detail::lexical::key_t<Ir> bound) { return bound == name; };
  const auto add_up = [&](view_t<Ir> view, std::span<std::size_t> operands) -> std::size_t {
    const role what = role_of(ir, view);
    std::size_t sum = own_uses(ir, view, what, name);
    for (std::size_t i = 0; i < operands.size(); ++i) {
      if (operands[i] == 0 || (binds(what) && binds_any(ir, view, i, operands.size(), is_sought)))
        continue;
      sum = operands[i] > most_uses - sum ? most_uses : sum + operands[i];
    }
    return sum;
  };
  return graft::fold_up<std::size_t>(root, add_up, ir);
}

/// Each free name with its `count_uses`, in the order of `free_variables`.
template <class Node, binder_ir Ir = ir_traits<Node>>
constexpr std::vector<std::pair<name_t<Ir>, std::size_t>> count_all_uses(const Node& root,
                                                                         const Ir& ir = {}) {
  using namespace detail::lexical;
  term_graph<Ir> graph(ir);
  const number top = graph.add(detail::borrow(ir, root));
  name_maps maps(most_uses);
  free_maps<Ir> free(graph, maps);
  std::vector<std::pair<name_t<Ir>, std::size_t>> found;
  free.for_each(top, [&](number name) {
    found.emplace_back(name_t<Ir>(graph.names[name]), maps.find(free.of(top), name));
  });
  return found;
}

/// Renames binders so that no two bind one name, and none binds a name that is free in the term.
/// The first binder of a name keeps it. A shared node that holds a binder is copied for each use.
template <class Node, renaming_ir Ir = ir_traits<Node>>
constexpr Node make_names_unique(const Node& root, const Ir& ir = {}) {
  using namespace detail::lexical;
  return or_input(ir, root, unique_naming<Ir>(ir, detail::borrow(ir, root)).run());
}

}  // namespace graft
