// An e-graph as Graphviz DOT: a box for each class, labelled with its type, and an arrow from a
// node to each operand's box.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <string>
#include <vector>

#include <graft/check/detail/plain_pattern.hpp>
#include <graft/check/dot.hpp>
#include <graft/search/detail/term_egraph.hpp>

namespace graft::detail::eqsat {

// Traits give no text for a type of their own, so those are numbered in the order that they are
// met.
template <class Type>
void append_type_name(std::string& out, const Type& type, [[maybe_unused]] std::vector<Type>& met) {
  if constexpr (std::same_as<Type, scalar_type>) {
    check::append_type(out, type);
  } else {
    const auto index =
        static_cast<std::size_t>(std::find(met.begin(), met.end(), type) - met.begin());
    if (index == met.size()) met.push_back(type);
    append_digits(out += "type ", index + 1);
  }
}

template <class Ir>
std::string draw(term_egraph<Ir>& graph) {
  const groups<id> members = graph.find_members();
  std::string out = "digraph egraph {\n  compound=true;\n";
  [[maybe_unused]] std::vector<type_t<Ir>> types;
  for (id leader = 0; leader < graph.size(); ++leader) {
    if (members[leader].empty()) continue;
    out += "  subgraph cluster_" + std::to_string(leader) + " {\n    style=dashed;\n";
    if constexpr (typed_ir<Ir>) {
      append_type_name(out += "    label=\"", graph.head_of(leader).type, types);
      out += "\";\n";
    }
    for (const id node : members[leader]) {
      std::string label;
      append_head(label, graph.ir(), graph.model(node));
      if (graph.head_of(node).covers != extent::node) label += " ...";
      check::append_dot_node(out += "  ", node, label);
    }
    out += "  }\n";
  }
  for (const id node : members.all()) {
    std::size_t index = 0;
    for (const id operand : graph.classes(node)) {
      out += "  n" + std::to_string(node) + " -> n" + std::to_string(members[operand][0]) +
             " [taillabel=" + std::to_string(index++);
      // Graphviz cannot end an arrow at the box that it starts in.
      if (operand != graph.find(node)) out += ", lhead=cluster_" + std::to_string(operand);
      out += "];\n";
    }
  }
  return out += "}\n";
}

}  // namespace graft::detail::eqsat
