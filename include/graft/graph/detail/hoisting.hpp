// Finds effects that a block can perform before it jumps, because every path from it begins with
// them. That saves a copy of them in each branch, or the peeling of a loop. It changes no order.
//
// To evaluate a node is first to evaluate its first operand that has an effect still to come. These
// operands form the node's spine, and two nodes begin alike up to where their spines meet.
#pragma once

#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include <graft/graph/detail/evaluated.hpp>

namespace graft::graph::detail {

template <class Ir>
class hoisting {
 public:
  hoisting(const survey<Ir>& surveyed, const flow<Ir>& control, evaluated_nodes<Ir>& evaluated)
      : survey_(surveyed), flow_(control), evaluated_(evaluated) {}

  // A node for the current function to evaluate next, or `none`.
  std::uint32_t next() {
    const std::uint32_t own = evaluated_.current();
    const std::span<const std::uint32_t> targets = flow_.jumps[own];
    if (targets.empty() || is_immovable(own)) return none;
    if (targets.size() == 1 && !flow_.functions[targets[0]].loop_header) return none;
    if (leads_.empty()) {
      leads_.resize(flow_.functions.size());
      pending_effect_.assign(survey_.graph.size(), none);
      last_meeting_.assign(survey_.graph.size(), 0);
    }
    const lead common = lead_of_targets(own);
    if (common.node == none) return none;
    return enclosing_both(common.site, common.before_loop) == own ? common.node : none;
  }

 private:
  // What every path from a function evaluates before any other effect.
  struct lead {
    std::uint32_t node = none;  // `none` if the paths differ
    std::uint32_t site = none;  // the function that encloses its uses
    // Every path gets here with no effect on the way, so the search for the next lead starts here.
    std::uint32_t source = none;
    std::uint32_t before_loop = none;  // what encloses the loops that begin on that way, if any do
  };
  struct visit {
    std::uint32_t function;
    std::uint32_t targets_seen;
    lead common;
    lead last;  // its lead before this one, if that came from farther on
  };
  struct known_lead {
    bool is_known = false;
    lead value;
  };

  lead lead_of_targets(std::uint32_t own) {
    stack<visit> path;
    path.push({own, 0, {}, {}});
    for (;;) {
      visit& top = path.top();
      const std::span<const std::uint32_t> targets =
          top.last.node != none ? std::span(&top.last.source, 1) : flow_.jumps[top.function];
      const bool differ = top.targets_seen != 0 && top.common.node == none;
      if (differ || top.targets_seen == targets.size()) {
        visit finished = path.pop();
        if (path.empty()) return finished.common;
        finished.common.before_loop =
            enclosing_both(finished.common.before_loop, finished.last.before_loop);
        set_lead(finished.function, finished.common);
        continue;
      }
      const std::uint32_t target = targets[top.targets_seen];
      // A path that leaves the enclosed functions has no effect that belongs here.
      const bool enclosed = target != own && flow_.tree.dominates(own, target);
      if (enclosed && !has_lead(target)) {
        // It has none while it is searched, so a cycle without effects has none.
        const lead last = std::exchange(leads_[target], {true, {}}).value;
        if (is_immovable(target)) continue;
        if (const std::uint32_t first = first_pending(survey_.body_of(target)); first != none) {
          set_lead(target, {first, target, target});
        } else {
          path.push({target, 0, {}, last.source != target ? last : lead{}});
        }
        continue;
      }
      const lead found = enclosed ? leads_[target].value : lead{};
      top.common = top.targets_seen++ == 0 ? found : meet(top.common, found, top.function);
    }
  }

  bool has_lead(std::uint32_t function) {
    const known_lead& known = leads_[function];
    return known.is_known && (known.value.node == none || is_pending(known.value.node));
  }

  // Gives the function's lead as its callers see it: they do not have its parameters.
  void set_lead(std::uint32_t function, lead found) {
    const std::uint32_t outer = flow_.tree.parent(function);
    while (found.node != none && !flow_.tree.dominates(survey_.home[found.node], outer)) {
      found.node = down_spine(found.node);
    }
    if (flow_.functions[function].loop_header) {
      found.before_loop = enclosing_both(found.before_loop, outer);
    }
    leads_[function] = {true, found};
  }

  std::uint32_t enclosing_both(std::uint32_t first, std::uint32_t second) const {
    if (first == none || second == none) return first == none ? second : first;
    return flow_.tree.common_dominator(first, second);
  }

  // Goes down both spines in turn, so the cost is that of what the two do not share.
  lead meet(lead first, lead second, std::uint32_t function) {
    if (first.node == none || second.node == none) return {};
    ++meeting_;
    std::uint32_t ends[] = {first.node, second.node};
    while (ends[0] != none || ends[1] != none) {
      for (std::uint32_t& at : ends) {
        if (at == none) continue;
        if (last_meeting_[at] == meeting_) {
          return {at, enclosing_both(first.site, second.site),
                  first.source == second.source ? first.source : function,
                  enclosing_both(first.before_loop, second.before_loop)};
        }
        last_meeting_[at] = meeting_;
        at = down_spine(at);
      }
    }
    return {};
  }

  bool is_immovable(std::uint32_t function) const {
    for (const std::uint32_t part : survey_.body_of(function)) {
      if (survey_.facts[part].immovable) return true;
    }
    return false;
  }

  std::uint32_t down_spine(std::uint32_t index) { return first_pending(survey_.parts_of(index)); }

  std::uint32_t first_pending(std::span<const std::uint32_t> nodes) {
    for (const std::uint32_t index : nodes) {
      if (is_pending(index)) return index;
    }
    return none;
  }

  // Whether it has an effect still to come. Both answers are kept for the nodes on the way.
  bool is_pending(std::uint32_t index) {
    struct place {
      std::uint32_t node;
      std::uint32_t parts_seen;
    };
    stack<place> path;
    for (std::uint32_t at = index;;) {
      if (survey_.facts[at].reaches_effect && !evaluated_.has(at)) {
        const std::uint32_t effect = survey_.facts[at].effect ? at : pending_effect_[at];
        if (effect != none && !evaluated_.has(effect)) {
          while (!path.empty()) pending_effect_[path.pop().node] = effect;
          return true;
        }
        path.push({at, 0});
      }
      while (!path.empty() && path.top().parts_seen == survey_.parts_of(path.top().node).size()) {
        evaluated_.add_pure(path.pop().node);
      }
      if (path.empty()) return false;
      at = survey_.parts_of(path.top().node)[path.top().parts_seen++];
    }
  }

  const survey<Ir>& survey_;
  const flow<Ir>& flow_;
  evaluated_nodes<Ir>& evaluated_;
  std::vector<known_lead> leads_;              // by function
  std::vector<std::uint32_t> pending_effect_;  // by node: one below it that was still to come
  std::vector<std::uint32_t> last_meeting_;    // by node
  std::uint32_t meeting_ = 0;
};

}  // namespace graft::graph::detail
