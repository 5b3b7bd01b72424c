// Which function performs which effects. An effect happens where its value is first needed, so a
// function is given those of its body that no enclosing function has performed.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include <graft/graph/detail/captures.hpp>
#include <graft/graph/detail/hoisting.hpp>
#include <graft/graph/detail/repeats.hpp>

namespace graft::graph::detail {

// Effects are named by their numbers in the survey.
template <class = graft::detail::on_demand>
struct basic_schedule {
  // What a function performs before it calls a routine.
  std::span<const std::uint32_t> ahead_of(std::uint32_t caller, std::uint32_t routine) const {
    const std::vector<std::uint32_t>* found = ahead.find({caller, routine});
    if (found == nullptr) return {};
    return {found->data(), found->size()};
  }

  std::vector<scheduled_function> functions;
  std::vector<std::uint32_t> group_homes;
  flat_map<std::pair<std::uint32_t, std::uint32_t>, std::vector<std::uint32_t>> ahead;
  std::uint32_t refused = none;  // a routine whose captured effect has no right place
};
using schedule = basic_schedule<>;

// Whether a jump goes to code that is not in the graph: a declaration, or a parameter of a root.
template <class Ir>
bool is_external(const Ir& ir, const survey<Ir>& surveyed, node_t<Ir> target) {
  if (is<ops::function>(ir, target)) return !is_filled(ir, target);
  while (is<ops::projection>(ir, target)) target = ir.operand(target, 0);
  return is<ops::variable>(ir, target) && surveyed.is_root(ir.binder_of(target));
}

template <class Ir>
class scheduler {
 public:
  using node = node_t<Ir>;

  scheduler(const Ir& ir, survey<Ir>& surveyed, const flow<Ir>& control, schedule& plan)
      : ir_(ir),
        survey_(surveyed),
        flow_(control),
        plan_(plan),
        evaluated_(surveyed, control),
        hoisting_(surveyed, control, evaluated_),
        captures_(surveyed, control, evaluated_),
        repeats_(control, plan.functions) {}

  // False if it must be done again: an effect may be performed ahead in one place, having been left
  // to its routine in another. The survey now says that such an effect must be on the chain.
  bool run() {
    plan_.functions.assign(flow_.functions.size(), {});
    plan_.ahead.clear();
    for (const std::uint32_t own : flow_.outside_in()) {
      if (flow_.tree.parent(own) == whole_world) top_level_ = own;
      evaluated_.begin(own);
      evaluate(survey_.body_of(own));
      if (survey_.function_facts(own).block) evaluate_for_callbacks(own);
      for (std::uint32_t next = hoisting_.next(); next != none; next = hoisting_.next()) {
        evaluate({&next, 1});
      }
    }
    if (left_any_ && chained_more_) return false;
    const std::vector<std::uint32_t> anchors = evaluated_.find_anchors();
    for (const std::uint32_t own : flow_.outside_in()) {
      plan_.functions[own].anchor = anchors[own];
      plan_.functions[own].level = plan_.functions[anchors[own]].level + 1;
    }
    repeats_.assign_groups();
    plan_.group_homes = std::move(repeats_.group_homes);
    return true;
  }

 private:
  struct visit {
    std::uint32_t node;
    std::uint32_t user;  // `none` once its parts are evaluated
  };

  void evaluate(std::span<const std::uint32_t> nodes) {
    for (add(nodes, survey_.functions[evaluated_.current()]); !work_.empty();) {
      const auto [at, user] = work_.pop();
      const node_facts& facts = survey_.facts[at];
      if (user == none) {
        facts.effect ? note_effect(at) : evaluated_.add_pure(at);
      } else if (facts.function) {
        add(survey_.parts_of(at), at);
        if (!facts.block) name_routine(at, user);
      } else if (evaluated_.has(at)) {
        evaluated_.use(at);
      } else {
        evaluated_.add(at);
        work_.push({at, none});
        add(survey_.parts_of(at), at);
      }
    }
  }

  void add(std::span<const std::uint32_t> nodes, std::uint32_t user) {
    for (std::size_t i = nodes.size(); i-- > 0;) {
      if (survey_.facts[nodes[i]].captures_effect) work_.push({nodes[i], user});
    }
  }

  void note_effect(std::uint32_t effect) {
    const std::uint32_t own = evaluated_.current();
    plan_.functions[own].effects.push_back({effect});
    const std::uint32_t home =
        survey_.home[effect] == whole_world ? top_level_ : survey_.home[effect];
    if (home != own) repeats_.note_use(own, home);
  }

  void name_routine(std::uint32_t routine, std::uint32_t user) {
    if (!survey_.function_facts(evaluated_.current()).has_memory) return;
    const routine_captures captured = captures_.of_routine(routine, user);
    if (!captured.must_go_ahead) {
      left_any_ = left_any_ || !captured.effects.empty();
      return;
    }
    const std::uint32_t number = survey_.number_of(routine);
    if (!captured.can_go_ahead) plan_.refused = number;
    if (!plan_.ahead.insert({evaluated_.current(), number}, captured.effects)) return;
    mark_chained(captured.effects);
    add(captured.effects, routine);
  }

  void mark_chained(std::span<const std::uint32_t> effects) {
    for (const std::uint32_t effect : effects) {
      chained_more_ = chained_more_ || !survey_.facts[effect].must_chain;
      survey_.facts[effect].must_chain = true;
    }
  }

  // A callback that takes a continuation can return to external code, and be called again.
  void evaluate_for_callbacks(std::uint32_t own) {
    const jump<node> last = jump_of(ir_, survey_.graph[survey_.functions[own]]);
    if (last.argument == node{}) return;
    for (const node target : last.targets) {
      if (!is_external(ir_, survey_, target)) return;
    }
    const std::uint32_t argument = survey_.graph.index_of(last.argument);
    const bool several = is<ops::tuple>(ir_, last.argument);
    for (const std::uint32_t part :
         several ? survey_.parts_of(argument) : std::span(&argument, 1)) {
      if (!survey_.facts[part].block) continue;
      if (!survey_.has_continuation(domain_of(ir_, survey_.graph[part]))) continue;
      const std::vector<std::uint32_t> effects = captures_.of_callback(part);
      mark_chained(effects);
      evaluate(effects);
    }
  }

  const Ir& ir_;
  survey<Ir>& survey_;
  const flow<Ir>& flow_;
  schedule& plan_;
  evaluated_nodes<Ir> evaluated_;
  hoisting<Ir> hoisting_;
  captures<Ir> captures_;
  repeats<Ir> repeats_;
  std::uint32_t top_level_ = whole_world;
  stack<visit> work_;
  bool left_any_ = false;  // of the captured effects, to a routine
  bool chained_more_ = false;
};

template <class Ir>
void make_schedule(const Ir& ir, survey<Ir>& surveyed, schedule& plan) {
  const flow<Ir> control(ir, surveyed);
  while (!scheduler<Ir>(ir, surveyed, control, plan).run()) plan.refused = none;
}

}  // namespace graft::graph::detail
