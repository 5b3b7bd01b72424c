// Which nodes are evaluated by the time that a function jumps, and on which of the functions that
// enclose it a function therefore relies. Functions take turns outside in.
#pragma once

#include <cstdint>
#include <vector>

#include <graft/graph/detail/flow.hpp>

namespace graft::graph::detail {

template <class Ir>
class evaluated_nodes {
 public:
  evaluated_nodes(const survey<Ir>& surveyed, const flow<Ir>& control)
      : survey_(surveyed), flow_(control), evaluator_(surveyed.graph.size(), none) {}

  void begin(std::uint32_t function) { current_ = function; }
  std::uint32_t current() const { return current_; }

  bool has(std::uint32_t index) const {
    return evaluator_[index] != none && flow_.tree.dominates(evaluator_[index], current_);
  }
  void add(std::uint32_t index) { evaluator_[index] = current_; }

  // A node that is no effect is as good as evaluated once its parts are, which may be farther out.
  void add_pure(std::uint32_t index) {
    std::uint32_t innermost = whole_world;
    for (const std::uint32_t part : survey_.parts_of(index)) {
      const node_facts& facts = survey_.facts[part];
      if (!facts.captures_effect || facts.block) continue;
      const std::uint32_t evaluator = has(part) ? evaluator_[part] : current_;
      rely_on(evaluator);
      if (flow_.tree.dominates(innermost, evaluator)) innermost = evaluator;
    }
    evaluator_[index] = innermost;
  }

  // The current function uses a node that it `has`.
  void use(std::uint32_t index) { rely_on(evaluator_[index]); }

  // For each function, the innermost one that it needs: for a parameter or for an effect, itself or
  // through those that it names. A copy of any function between the two can share its copy.
  std::vector<std::uint32_t> find_anchors() {
    const std::uint32_t count = survey_.functions.size();
    for (const std::uint32_t own : flow_.outside_in()) {
      begin(own);
      // A function inside a dependent type may be open without a home.
      const std::uint32_t home = survey_.home[survey_.functions[own]];
      rely_on(home != whole_world ? home : flow_.tree.parent(own));
    }
    const adjacency reliances = relies_on_.reversed(count);
    std::vector<std::uint32_t> anchors(count, whole_world);
    binder_search search(flow_.mentioned_by);
    for (std::uint32_t binder = count; --binder != whole_world;) {
      for (const std::uint32_t reliance : reliances[binder]) {
        search.spread(reliant_[reliance], binder, [&](std::uint32_t at) { anchors[at] = binder; });
      }
    }
    return anchors;
  }

 private:
  void rely_on(std::uint32_t function) {
    if (function == current_ || function == whole_world) return;
    reliant_.push_back(current_);
    relies_on_.add(function);
    relies_on_.end_list();
  }

  const survey<Ir>& survey_;
  const flow<Ir>& flow_;
  std::vector<std::uint32_t> evaluator_;  // of each node: the last function to evaluate it
  std::uint32_t current_ = whole_world;
  // By reliance: the function that relies, and the one on which it does.
  std::vector<std::uint32_t> reliant_;
  adjacency relies_on_;
};

}  // namespace graft::graph::detail
