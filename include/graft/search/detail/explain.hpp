// Turns a path in the proof forest into rewrites of a whole term. An edge of a rule is one step. An
// edge of congruence stands for the paths between its operands, which are older.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include <graft/ir/detail/flat_map.hpp>
#include <graft/search/detail/term_egraph.hpp>
#include <graft/search/equality_proof.hpp>

namespace graft::detail::eqsat {

struct open_path {
  std::vector<proof_edge> edges;
  std::size_t next = 0;
  std::size_t operands_begun = 0;  // of the next edge
};

// The steps so far. One that comes back to an earlier term takes the detour away.
template <class Ir>
class rewrite_chain {
 public:
  using step = equality_step<node_t<Ir>>;

  constexpr rewrite_chain(term_egraph<Ir>& graph, id start)
      : ir_(graph.ir()), start_(graph.term(start)) {
    lengths_.insert(graph.proofs().hash(start), 0);
  }

  constexpr void add(step next, std::uint64_t hash) {
    // A constructor that simplifies can undo a step, whatever the hashes say.
    if (reaches(steps_.size(), next.term)) return;
    lengths_.insert(hash, steps_.size() + 1);
    std::size_t& length = *lengths_.find(hash);
    if (length < steps_.size() && reaches(length, next.term)) {
      while (steps_.size() > length) steps_.pop_back();
    } else {
      steps_.push_back(std::move(next));
      length = steps_.size();
    }
  }

  constexpr std::vector<step> take() { return std::move(steps_); }

 private:
  constexpr bool reaches(std::size_t length, const node_t<Ir>& term) const {
    return equal_views(ir_, length == 0 ? start_ : borrow(ir_, steps_[length - 1].term),
                       borrow(ir_, term));
  }

  const Ir& ir_;
  view_t<Ir> start_;
  std::vector<step> steps_;
  flat_map<std::uint64_t, std::size_t> lengths_;  // by hash: the chain's, when last at that term
};

// Adds the step of the innermost path's next edge. In each path around it, operands before the open
// one have been rewritten and those after it have not.
template <class Ir>
constexpr void add_step(term_egraph<Ir>& graph, std::span<const open_path> paths,
                        rewrite_chain<Ir>& chain) {
  const proof_edge& own = paths.back().edges[paths.back().next];
  equality_step<node_t<Ir>> step{own.why.rule, own.why.backward,
                                 std::vector<std::size_t>(paths.size() - 1, 0),
                                 operand_copy(graph.ir(), graph.term(own.to))};
  std::uint64_t hash = graph.proofs().hash(own.to);
  for (std::size_t level = paths.size() - 1; level-- > 0;) {
    const proof_edge& around = paths[level].edges[paths[level].next];
    const std::size_t open = step.path[level] = paths[level].operands_begun - 1;
    const std::uint64_t open_hash = std::exchange(hash, graph.head(around.from));
    std::vector<node_t<Ir>> operands;
    for (std::size_t i = 0; i < graph.written(around.from).size(); ++i) {
      const id operand = graph.written(i < open ? around.to : around.from)[i];
      hash = with_operand(hash, i == open ? open_hash : graph.proofs().hash(operand));
      operands.push_back(i == open ? std::move(step.term)
                                   : operand_copy(graph.ir(), graph.term(operand)));
    }
    step.term = graph.assemble(around.from, operands);
  }
  chain.add(std::move(step), hash);
}

template <class Ir>
constexpr equality_proof<node_t<Ir>> explain(term_egraph<Ir>& graph, id from, id to,
                                             std::size_t most_work) {
  equality_proof<node_t<Ir>> found;
  found.equal = graph.find(from) == graph.find(to);
  if (!found.equal) return found;
  std::size_t work = 0;
  rewrite_chain<Ir> chain(graph, from);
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
      add_step<Ir>(graph, paths, chain);
      work += paths.size();
    } else if (const std::size_t i = top.operands_begun++; i < graph.written(edge.from).size()) {
      paths.push_back(
          {graph.proofs().path(graph.written(edge.from)[i], graph.written(edge.to)[i], work)});
      continue;
    }
    ++top.next;
    top.operands_begun = 0;
  }
  found.steps = chain.take();
  return found;
}

}  // namespace graft::detail::eqsat
