// The effects that a function captures and has yet to perform. A routine, or a callback of code
// that is not in the graph, cannot be copied for its first call. If it might repeat such an effect,
// the body that names it performs the effect ahead.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include <graft/graph/detail/evaluated.hpp>

namespace graft::graph::detail {

struct routine_captures {
  std::vector<std::uint32_t> effects;  // the outermost, in the order of evaluation
  bool must_go_ahead = false;          // one would be repeated or out of order if it stayed
  bool can_go_ahead = true;            // they come first in a function that is sure to be called
};

template <class Ir>
class captures {
 public:
  captures(const survey<Ir>& surveyed, const flow<Ir>& control,
           const evaluated_nodes<Ir>& evaluated)
      : survey_(surveyed), flow_(control), evaluated_(evaluated) {}

  // `user` is the node of the current body that names the routine.
  routine_captures of_routine(std::uint32_t routine, std::uint32_t user) {
    routine_captures found;
    bool threaded = false;
    bool nested = false;
    bool after_own_effect = false;
    const auto leave = [&](std::uint32_t at) {
      after_own_effect = after_own_effect || survey_.facts[at].effect;
    };
    walk({&routine, 1}, leave, [&](std::uint32_t at) {
      const node_facts& facts = survey_.facts[at];
      if (facts.function) {
        threaded = threaded || facts.has_memory;
        nested = nested || at != routine;
        found.can_go_ahead = found.can_go_ahead && (facts.pinned || facts.only_called);
      }
      if (!is_captured(at)) return true;
      found.effects.push_back(at);
      found.can_go_ahead = found.can_go_ahead && !after_own_effect;
      return false;
    });
    // A routine that is not threaded leaves an effect on its old token, which is bound once.
    const node_facts& facts = survey_.facts[routine];
    const bool one_call = facts.only_called && facts.named_once && !nested;
    walk(found.effects, ignore, [&](std::uint32_t at) {
      if (!is_captured(at)) return true;
      const bool once = !threaded || (one_call && survey_.home[at] == survey_.home[user]);
      found.must_go_ahead = found.must_go_ahead || survey_.facts[at].must_chain || !once;
      return true;
    });
    return found;
  }

  // Those on real tokens, which happen once each time that the token is bound.
  std::vector<std::uint32_t> of_callback(std::uint32_t callback) {
    std::vector<std::uint32_t> found;
    walk({&callback, 1}, ignore, [&](std::uint32_t at) {
      if (!is_captured(at) || !survey_.facts[at].real_token) return true;
      found.push_back(at);
      return false;
    });
    return found;
  }

 private:
  struct visit {
    std::uint32_t node;
    bool leaving;
  };

  static void ignore(std::uint32_t /*index*/) {}

  bool is_captured(std::uint32_t index) const {
    return survey_.facts[index].effect &&
           flow_.tree.dominates(survey_.home[index], evaluated_.current());
  }

  // In the order of evaluation, through what is not evaluated yet and into inner functions.
  template <class Leave, class Enter>
  void walk(std::span<const std::uint32_t> nodes, const Leave& leave, const Enter& enter) const {
    flat_map<std::uint32_t, bool> seen;
    stack<visit> work;
    const auto add = [&](std::span<const std::uint32_t> parts) {
      for (std::size_t i = parts.size(); i-- > 0;) work.push({parts[i], false});
    };
    for (add(nodes); !work.empty();) {
      const auto [at, leaving] = work.pop();
      if (leaving) {
        leave(at);
      } else if (is_ahead(at) && seen.insert(at, true) && enter(at)) {
        work.push({at, true});
        add(survey_.graph.edges()[at]);
      }
    }
  }

  bool is_ahead(std::uint32_t index) const {
    const node_facts& facts = survey_.facts[index];
    if (!facts.captures_effect) return false;
    const node_facts& current = survey_.function_facts(evaluated_.current());
    // What a routine captures from outside was settled where it was named.
    const bool settled = !current.block && current.open && is_captured(index) &&
                         survey_.home[index] != evaluated_.current();
    if (!facts.function) return !settled && !evaluated_.has(index);
    return !flow_.tree.dominates(survey_.number_of(index), evaluated_.current());
  }

  const survey<Ir>& survey_;
  const flow<Ir>& flow_;
  const evaluated_nodes<Ir>& evaluated_;
};

}  // namespace graft::graph::detail
