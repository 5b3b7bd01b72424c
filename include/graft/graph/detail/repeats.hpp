// Finds where an effect could be reached a second time while its home is active: at a join, round a
// loop, or in a callback. The functions there need another copy once the effect has happened.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include <graft/graph/detail/flow.hpp>

namespace graft::graph::detail {

// Effects that the same functions lead to form a group, with a number. This group is for those that
// a continuation may reach after it was passed on as a value.
inline constexpr std::uint32_t callback_group = 0;

struct scheduled_effect {
  std::uint32_t node;
  std::uint32_t group = none;  // `none` if it cannot be reached twice
};

struct scheduled_function {
  std::uint32_t anchor = none;  // the innermost function that it needs for a parameter or an effect
  std::uint32_t level = 0;      // how many anchors lie above it
  // Those that it performs, unless they have happened on the way here. Producers come first.
  std::vector<scheduled_effect> effects;
  std::vector<std::uint32_t> groups;  // that it leads to, and a path to it may have performed
  bool leads_to_callback_group = false;
  std::uint32_t callback_effects = 0;  // how many of that group have it as their home
};

template <class Ir>
class repeats {
 public:
  repeats(const flow<Ir>& control, std::vector<scheduled_function>& functions)
      : flow_(control), functions_(functions) {}

  // The effect that `user` was last given belongs to `home`, which encloses `user`.
  void note_use(std::uint32_t user, std::uint32_t home) {
    uses_.push_back({user, static_cast<std::uint32_t>(functions_[user].effects.size() - 1)});
    homes_.add(home);
    homes_.end_list();
  }

  void assign_groups() {
    if (uses_.empty()) return;
    marks_.resize(functions_.size());
    const adjacency by_home = homes_.reversed(static_cast<std::uint32_t>(functions_.size()));
    for (home_ = 1; home_ < functions_.size(); ++home_) {
      if (by_home[home_].empty()) continue;
      const std::vector<std::vector<use>> effects = by_effect(by_home[home_]);
      group_callback_effects(effects);
      group_other_effects(effects);
    }
  }

  std::vector<std::uint32_t> group_homes{whole_world};

 private:
  struct use {
    std::uint32_t user;
    std::uint32_t position;  // among its effects
  };
  // Of a function. The last three fields are those of Tarjan's search for components.
  struct mark {
    std::uint32_t flood = 0;         // the last to reach it
    std::uint32_t home = none;       // for which the fields below hold
    std::uint32_t component = none;  // each comes after those that lead to it
    std::uint32_t order = 0;
    std::uint32_t lowest = 0;
  };
  struct component {
    bool is_cycle;
    std::uint32_t group = none;  // of the effects that only this component uses
  };

  scheduled_effect& effect_of(use one) { return functions_[one.user].effects[one.position]; }

  std::vector<std::vector<use>> by_effect(std::span<const std::uint32_t> numbers) {
    numbering<std::uint32_t> nodes;
    std::vector<std::vector<use>> effects;
    for (const std::uint32_t number : numbers) {
      const std::uint32_t position = nodes.add(effect_of(uses_[number]).node);
      if (position == effects.size()) effects.emplace_back();
      effects[position].push_back(uses_[number]);
    }
    return effects;
  }

  // Goes back from the users, short of the home, to each function that `enter` accepts.
  template <class Enter>
  void flood_back(std::span<const use> uses, const Enter& enter) {
    ++flood_;
    const auto enter_once = [&](std::uint32_t at) {
      return at != home_ && std::exchange(marks_[at].flood, flood_) != flood_ && enter(at);
    };
    stack<std::uint32_t> work;
    for (const use one : uses) {
      if (enter_once(one.user)) work.push(one.user);
    }
    flood(flow_.mentioned_by, work, enter_once);
  }

  // A continuation value that was made before an effect does not know of it. Control can get back
  // to such a value only through a parameter of a function inside the effect's home.
  void group_callback_effects(const std::vector<std::vector<use>>& effects) {
    std::vector<use> exposed;
    std::uint32_t count = 0;
    for (const std::vector<use>& uses : effects) {
      bool returns = false;
      for (const use one : uses) {
        const std::uint32_t holder = flow_.functions[one.user].higher_order;
        returns = returns || flow_.functions[holder].level > flow_.functions[home_].level;
      }
      if (!returns) continue;
      ++count;
      for (const use one : uses) exposed.push_back(one);
    }
    bool escapes = false;
    flood_back(exposed, [&](std::uint32_t at) {
      escapes = escapes || flow_.functions[at].escapes;
      return true;
    });
    if (!escapes) return;
    flood_back(exposed,
               [&](std::uint32_t at) { return functions_[at].leads_to_callback_group = true; });
    for (const use one : exposed) effect_of(one).group = callback_group;
    functions_[home_].callback_effects = count;
  }

  void group_other_effects(const std::vector<std::vector<use>>& effects) {
    std::vector<std::uint32_t> previous_components;
    std::uint32_t previous_group = none;
    for (const std::vector<use>& uses : effects) {
      if (effect_of(uses[0]).group == callback_group) continue;
      std::vector<std::uint32_t> used_in;
      std::uint32_t earliest = none;
      for (const use one : uses) {
        const std::uint32_t own = component_of(one.user);
        if (used_in.empty() || used_in.back() != own) used_in.push_back(own);
        if (own < earliest) earliest = own;
      }
      std::uint32_t group = none;
      if (used_in.size() == 1) {
        component& only = components_[earliest];
        if (only.is_cycle && only.group == none) only.group = add_group(uses, earliest);
        group = only.group;
      } else {
        // The effects of a chain mostly have the same users.
        if (used_in != previous_components) previous_group = add_group(uses, earliest);
        previous_components = std::move(used_in);
        group = previous_group;
      }
      for (const use one : uses) effect_of(one).group = group;
    }
  }

  // No user leads to a function whose component is before the earliest of theirs.
  std::uint32_t add_group(std::span<const use> uses, std::uint32_t earliest) {
    const auto group = static_cast<std::uint32_t>(group_homes.size());
    group_homes.push_back(home_);
    flood_back(uses, [&](std::uint32_t at) {
      if (marks_[at].component < earliest) return false;
      functions_[at].groups.push_back(group);
      return true;
    });
    return group;
  }

  // The strongly connected component, when the home is left out. The search goes against the edges.
  std::uint32_t component_of(std::uint32_t start) {
    struct visit {
      std::uint32_t function;
      std::uint32_t edges_seen;
    };
    stack<visit> path;
    stack<std::uint32_t> unassigned;
    const auto enter = [&](std::uint32_t at) {
      const auto order = static_cast<std::uint32_t>(unassigned.size());
      marks_[at] = {marks_[at].flood, home_, none, order, order};
      unassigned.push(at);
      path.push({at, 0});
    };
    if (marks_[start].home != home_) enter(start);
    while (!path.empty()) {
      const auto [at, edges_seen] = path.top();
      mark& own = marks_[at];
      if (edges_seen == flow_.mentioned_by[at].size()) {
        path.drop();
        if (own.lowest == own.order) add_component(unassigned, own.order);
        continue;
      }
      const std::uint32_t from = flow_.mentioned_by[at][edges_seen];
      const mark& other = marks_[from];
      if (from != home_ && other.home != home_) {
        enter(from);
        continue;
      }
      if (from != home_ && other.component == none && other.lowest < own.lowest) {
        own.lowest = other.lowest;
      }
      ++path.top().edges_seen;
    }
    return marks_[start].component;
  }

  void add_component(stack<std::uint32_t>& unassigned, std::uint32_t first) {
    const bool is_cycle = unassigned.size() - first > 1 || names_itself(unassigned.top());
    while (unassigned.size() > first) {
      marks_[unassigned.pop()].component = static_cast<std::uint32_t>(components_.size());
    }
    components_.push_back({is_cycle});
  }

  bool names_itself(std::uint32_t function) const {
    for (const std::uint32_t from : flow_.mentioned_by[function]) {
      if (from == function) return true;
    }
    return false;
  }

  const flow<Ir>& flow_;
  std::vector<scheduled_function>& functions_;
  std::vector<use> uses_;
  adjacency homes_;  // one for each use
  std::vector<mark> marks_;
  std::vector<component> components_;
  std::uint32_t home_ = whole_world;
  std::uint32_t flood_ = 0;
};

}  // namespace graft::graph::detail
