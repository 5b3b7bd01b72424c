// Turns a path in the proof forest into rewrites of a whole term. An edge of a rule is one step. An
// edge of congruence stands for the paths between its operands, which are older.
#pragma once

#include <cstddef>
#include <span>
#include <utility>
#include <vector>

#include <graft/search/detail/term_egraph.hpp>
#include <graft/search/equality_proof.hpp>

namespace graft::detail::eqsat {

struct open_path {
  std::vector<proof_edge> edges;
  std::size_t next = 0;
  std::size_t operands_begun = 0;  // of the next edge
};

// The step of the innermost path's next edge. In each path around it, operands before the open one
// have been rewritten and those after it have not.
template <class Ir>
constexpr equality_step<node_t<Ir>> step_at(term_egraph<Ir>& graph,
                                            std::span<const open_path> paths) {
  const proof_edge& own = paths.back().edges[paths.back().next];
  equality_step<node_t<Ir>> step{own.why.rule, own.why.backward,
                                 std::vector<std::size_t>(paths.size() - 1, 0),
                                 operand_copy(graph.ir(), graph.term(own.to))};
  for (std::size_t level = paths.size() - 1; level-- > 0;) {
    const proof_edge& around = paths[level].edges[paths[level].next];
    const std::size_t open = step.path[level] = paths[level].operands_begun - 1;
    std::vector<node_t<Ir>> operands;
    for (std::size_t i = 0; i < graph.written(around.from).size(); ++i) {
      const id operand = graph.written(i < open ? around.to : around.from)[i];
      operands.push_back(i == open ? std::move(step.term)
                                   : operand_copy(graph.ir(), graph.term(operand)));
    }
    step.term = graph.assemble(around.from, operands);
  }
  return step;
}

template <class Ir>
constexpr equality_proof<node_t<Ir>> explain(term_egraph<Ir>& graph, id from, id to,
                                             std::size_t most_work) {
  equality_proof<node_t<Ir>> found;
  found.equal = graph.find(from) == graph.find(to);
  if (!found.equal) return found;
  std::size_t work = 0;
  std::vector<open_path> paths;
  paths.push_back({graph.proofs().path(from, to, work)});
  while (!paths.empty()) {
    open_path& top = paths.back();
    if (top.next == top.edges.size()) {
      paths.pop_back();
      continue;
    }
    if (++work > most_work) {
      found.complete = false;
      break;
    }
    const proof_edge edge = top.edges[top.next];
    if (edge.why.rule != nullptr) {
      found.steps.push_back(step_at<Ir>(graph, paths));
      work += paths.size();
    } else if (const std::size_t i = top.operands_begun++; i < graph.written(edge.from).size()) {
      paths.push_back(
          {graph.proofs().path(graph.written(edge.from)[i], graph.written(edge.to)[i], work)});
      continue;
    }
    ++top.next;
    top.operands_begun = 0;
  }
  return found;
}

}  // namespace graft::detail::eqsat
