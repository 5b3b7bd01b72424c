// Builds the nodes that a pass over a graph makes. An image is the number of an entry, for a node
// that stays as it is, or a higher number for a new one. The graph must have all its entries.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include <graft/bind/detail/term_graph.hpp>

namespace graft::detail::lexical {

template <class Ir>
class images {
 public:
  using node = node_t<Ir>;

  constexpr explicit images(const term_graph<Ir>& graph)
      : graph_(graph), ir_(graph.ir), first_(graph.size()), built_(graph.ir) {}

  constexpr view_t<Ir> view(number image) const {
    return image < first_ ? graph_[image].node : built_[image - first_];
  }
  constexpr node handle(number image) const { return own(ir_, view(image)); }

  // Nothing if the image is the node itself.
  constexpr std::optional<node> outcome(number root, number image) const {
    if (image == root) return std::nullopt;
    return handle(image);
  }

  constexpr number hold(node made) {
    built_.push_owned(std::move(made));
    return first_ + static_cast<number>(built_.size() - 1);
  }

  // As `rebuilt`, where `new_name(name)` gives another for a name that the node uses, or `none`.
  template <class NewName>
  constexpr number rebuilt(number entry, numbers operands, numbers names, const NewName& new_name) {
    if (graph_[entry].what == role::variable) {
      if (const number name = new_name(graph_.name(entry)); name != none)
        return hold(ir_.rename_variable(graph_[entry].node, name_t<Ir>(graph_.names[name])));
    } else if (graph_.is_referrer(entry)) {
      stack<number, 4> used;
      for (number i = 0; i < graph_[entry].name_count; ++i)
        used.push(new_name(graph_.name(entry, i)));
      return rebuilt(entry, operands, {used.data(), used.size()});
    }
    return rebuilt(entry, operands, names);
  }

  // `names` has the new name, or `none`, for each name of the node.
  constexpr number rebuilt(number entry, numbers operands, numbers names = {}) {
    const number origin = graph_[entry].origin;
    const view_t<Ir> old = graph_[entry].node;
    const auto stays = [&](std::size_t index) {
      return origin != none && operands[index] == graph_.operand(origin, index);
    };
    bool renames = false;
    for (const number name : names) renames |= name != none;
    bool changed = renames || origin == none;
    for (std::size_t i = 0; i < operands.size() && !changed; ++i) changed = !stays(i);
    if (!changed) return origin;

    const auto make = [&](std::size_t index) {
      return stays(index) ? own(ir_, operand(ir_, old, index)) : handle(operands[index]);
    };
    return hold(with_operands<node>(operands.size(), make, [&](std::span<node> made) -> node {
      return renames ? rename(old, names, made) : node(ir_.rebuild(old, made));
    }));
  }

 private:
  constexpr node rename(view_t<Ir> old, numbers names, std::span<node> operands) {
    spelled_.clear();
    for (std::size_t i = 0; i < names.size(); ++i) {
      spelled_.emplace_back(names[i] != none ? graph_.names[names[i]]
                                             : own_name(ir_, old, role_of(ir_, old), i));
    }
    return with_own_names(ir_, old, std::span<const name_t<Ir>>(spelled_), operands);
  }

  const term_graph<Ir>& graph_;
  const Ir& ir_;
  number first_;
  node_stack<Ir> built_;  // lets go of users before their operands, so no destructor goes deep
  std::vector<name_t<Ir>> spelled_;
};

template <class Node, class Ir>
constexpr Node or_input(const Ir& ir, const Node& input, std::optional<node_t<Ir>>&& output) {
  return output ? to_sort<Node>(ir, *std::move(output)) : input;
}

}  // namespace graft::detail::lexical
