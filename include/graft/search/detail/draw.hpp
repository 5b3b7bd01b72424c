// An e-graph as Graphviz DOT: a box for each class, and an arrow from a node to each operand's box.
#pragma once

#include <string>

#include <graft/check/dot.hpp>
#include <graft/search/detail/term_egraph.hpp>

namespace graft::detail::eqsat {

template <class Ir>
std::string draw(term_egraph<Ir>& graph) {
  const groups<id> members = graph.find_members();
  std::string out = "digraph egraph {\n  compound=true;\n";
  for (id leader = 0; leader < graph.size(); ++leader) {
    if (members[leader].empty()) continue;
    out += "  subgraph cluster_" + std::to_string(leader) + " {\n    style=dashed;\n";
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
