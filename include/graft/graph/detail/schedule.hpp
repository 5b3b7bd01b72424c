// Which function performs which effects: placement, applied to a surveyed world.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include <graft/graph/detail/survey.hpp>
#include <graft/graph/placement.hpp>

namespace graft::graph::detail {

// Effects are named by their numbers in the survey.
struct scheduled_function {
  std::uint32_t index;  // in the survey
  std::uint32_t enclosing = none;
  std::vector<std::uint32_t> effects{};    // those that it performs, producers first
  std::vector<std::uint32_t> contested{};  // it needs them, and only some paths to it have them
};

template <class Ir>
class schedule {
 public:
  using node = node_t<Ir>;

  schedule(const Ir& ir, survey<Ir>& surveyed)
      : ir_(ir), survey_(surveyed), graph_(surveyed.graph), visitor_(graph_.size(), none) {
    for (std::uint32_t index = 0; index < graph_.size(); ++index) {
      if (!survey_.facts[index].function) continue;
      numbers_.insert(index, static_cast<std::uint32_t>(functions.size()));
      functions.push_back({index});
    }
    effect_placement places(list_control_flow());
    visitor_.assign(graph_.size(), none);
    for (const std::uint32_t own : places.outside_in()) {
      functions[own].enclosing = places.enclosing(own);
      if (functions[own].enclosing == none) place_effects(places);
      if (carries_memory(own)) collect_effects(places, own);
    }
    place_effects(places);
  }

  // From a function's number in the survey to its position in `functions`.
  std::uint32_t number_of(std::uint32_t index) const { return *numbers_.find(index); }

  std::vector<scheduled_function> functions;

 private:
  // Calls `leave` on what the function's body reaches without entering another body, producers
  // first. Only nodes that `enter` accepts count.
  template <class Enter, class Leave>
  void walk_body(std::uint32_t own, const Enter& enter, const Leave& leave) {
    // A function's first edge is its type, which belongs to the code that names it.
    path_.push({functions[own].index, 1});
    while (!path_.empty()) {
      const auto [at, position] = path_.top();
      const std::span<const std::uint32_t> edges = graph_.edges()[at];
      const bool foreign = path_.size() > 1 && survey_.facts[at].function;
      if (position < (foreign ? 1 : edges.size())) {
        ++path_.top().position;
        if (enter(edges[position])) path_.push({edges[position], 0});
      } else {
        path_.drop();
        if (!path_.empty()) leave(at);
      }
    }
  }

  std::vector<control_flow> list_control_flow() {
    std::vector<control_flow> flow(functions.size());
    for (std::uint32_t own = 0; own < functions.size(); ++own) {
      flow[own].top_level = !survey_.facts[functions[own].index].open;
      walk_body(
          own,
          [&](std::uint32_t at) {
            const node_facts& facts = survey_.facts[at];
            return facts.reaches_function && facts.open && std::exchange(visitor_[at], own) != own;
          },
          [&](std::uint32_t at) {
            if (survey_.facts[at].function) flow[own].mentions.push_back(number_of(at));
          });
      if (!list_jumps(graph_[functions[own].index], flow[own].jumps)) flow[own].jumps.clear();
    }
    return flow;
  }

  // Fails unless the body is a call of a local continuation, or of a choice among such.
  bool list_jumps(node owner, std::vector<std::uint32_t>& jumps) const {
    if (!is_continuation_type(ir_, ir_.type_of(owner)) || ir_.arity(owner) == 0) return false;
    const node body = ir_.operand(owner, ir_.arity(owner) - 1);
    if (body == node{} || !is<ops::call>(ir_, body)) return false;
    std::vector<node> choices{ir_.operand(body, 0)};
    if (const node argument = ir_.operand(body, 1); is_fresh(ir_, choices[0])) {
      if (!is<ops::tuple>(ir_, argument) || ir_.arity(argument) != 2) return false;
      choices[0] = ir_.operand(argument, 1);
    }
    node_map<Ir, bool> seen;
    while (!choices.empty()) {
      const node choice = choices.back();
      choices.pop_back();
      if (const node only = selected_component(ir_, choice); only != node{}) {
        choices.push_back(only);
      } else if (is<ops::projection>(ir_, choice) && is<ops::tuple>(ir_, ir_.operand(choice, 0))) {
        if (!seen.insert(key_of(ir_, choice), true)) continue;
        const node table = ir_.operand(choice, 0);
        for (std::size_t i = 0; i < ir_.arity(table); ++i) choices.push_back(ir_.operand(table, i));
      } else {
        const std::uint32_t index = graph_.index_of(choice);
        if (!survey_.facts[index].function || !survey_.facts[index].open) return false;
        jumps.push_back(number_of(index));
      }
    }
    return true;
  }

  bool carries_memory(std::uint32_t own) {
    if (survey_.facts[functions[own].index].pinned) return false;
    const node type = ir_.type_of(graph_[functions[own].index]);
    if (is_continuation_type(ir_, type)) return true;
    const node domain = ir_.operand(type, 0);
    return survey_.memory.holds_memory(domain) ||
           (parameter_count(ir_, domain) != 0 &&
            survey_.memory.holds_memory(parameter_type(ir_, domain, 0)));
  }

  // What an enclosing function uses is performed already, and is not looked at again.
  void collect_effects(const effect_placement& places, std::uint32_t own) {
    walk_body(
        own,
        [&](std::uint32_t at) {
          const node_facts& facts = survey_.facts[at];
          if (!facts.reaches_effect && !(facts.reaches_function && facts.open)) return false;
          if (visitor_[at] != none && places.encloses(visitor_[at], own)) return false;
          visitor_[at] = own;
          return true;
        },
        [&](std::uint32_t at) {
          if (survey_.facts[at].effect) note_use(at, own);
        });
  }

  void note_use(std::uint32_t effect, std::uint32_t user) {
    if (last_use_.empty()) last_use_.assign(graph_.size(), none);
    if (last_use_[effect] == none) effects_.push(effect);
    uses_.push({user, std::exchange(last_use_[effect], static_cast<std::uint32_t>(uses_.size()))});
  }

  // For the effects of the top-level function that has just been walked.
  void place_effects(effect_placement& places) {
    std::vector<std::uint32_t> users;
    std::vector<std::uint32_t> previous_users;
    effect_placement::sites sites;
    for (std::size_t i = 0; i < effects_.size(); ++i) {
      const std::uint32_t effect = effects_[i];
      const std::uint32_t last = std::exchange(last_use_[effect], none);
      if (uses_[last].previous == none) {
        functions[uses_[last].user].effects.push_back(effect);
        continue;
      }
      users.clear();
      for (auto at = last; at != none; at = uses_[at].previous) users.push_back(uses_[at].user);
      // The effects of a chain mostly have the same users, and the first then speaks for all.
      if (users != previous_users) {
        previous_users = users;
        sites = places.place(std::vector<std::uint32_t>(users.rbegin(), users.rend()));
        for (const std::uint32_t join : sites.joins) functions[join].contested.push_back(effect);
      }
      for (const std::uint32_t own : sites.performers) functions[own].effects.push_back(effect);
    }
    effects_.truncate(0);
    uses_.truncate(0);
  }

  struct step {
    std::uint32_t at;
    std::uint32_t position;
  };
  struct use {
    std::uint32_t user;
    std::uint32_t previous;  // of the same effect
  };

  const Ir& ir_;
  survey<Ir>& survey_;
  const snapshot<Ir>& graph_;
  flat_map<std::uint32_t, std::uint32_t> numbers_;
  std::vector<std::uint32_t> visitor_;  // of each node: the last function whose walk met it
  std::vector<std::uint32_t> last_use_;
  stack<step> path_;
  stack<std::uint32_t> effects_;
  stack<use> uses_;
};

}  // namespace graft::graph::detail
