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
struct schedule {
  // What a function performs before it calls a routine.
  std::span<const std::uint32_t> ahead_of(std::uint32_t caller, std::uint32_t routine) const {
    const std::vector<std::uint32_t>* found = ahead.find({caller, routine});
    return found == nullptr ? std::span<const std::uint32_t>{} : *found;
  }

  std::vector<scheduled_function> functions;
  std::vector<std::uint32_t> group_homes;
  flat_map<std::pair<std::uint32_t, std::uint32_t>, std::vector<std::uint32_t>> ahead;
  std::uint32_t refused = none;  // a routine whose captured effect has no right place
};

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

  scheduler(const Ir& ir, const survey<Ir>& surveyed, const flow<Ir>& control, schedule& plan)
      : ir_(ir),
        survey_(surveyed),
        flow_(control),
        plan_(plan),
        evaluated_(control.tree, surveyed.graph.size()),
        hoisting_(surveyed, control, evaluated_),
        captures_(surveyed, control, evaluated_),
        repeats_(control, plan.functions) {}

  void run() {
    plan_.functions.resize(flow_.functions.size());
    for (const std::uint32_t own : flow_.outside_in()) {
      if (flow_.tree.parent(own) == whole_world) top_level_ = own;
      evaluated_.begin(own);
      const jump<node> last = survey_.function_facts(own).block
                                  ? jump_of(ir_, survey_.graph[survey_.functions[own]])
                                  : jump<node>{};
      evaluate_body(last);
      evaluate_for_callbacks(last);
      for (std::uint32_t next = hoisting_.next(); next != none; next = hoisting_.next()) {
        evaluate({&next, 1});
      }
    }
    repeats_.assign_groups();
    plan_.group_homes = std::move(repeats_.group_homes);
  }

 private:
  struct visit {
    std::uint32_t node;
    std::uint32_t user;  // `none` once its parts are evaluated
  };
  struct named_routine {
    std::uint32_t node;
    routine_captures captured;
  };

  void evaluate_body(const jump<node>& last) {
    if (last.argument != node{}) {
      const std::uint32_t argument = survey_.graph.index_of(last.argument);
      evaluate({&argument, 1});
      in_selector_ = true;
    }
    evaluate(survey_.body_of(evaluated_.current()));
    in_selector_ = false;
    unchained_.clear();
  }

  void evaluate(std::span<const std::uint32_t> nodes) {
    for (add(nodes, survey_.functions[evaluated_.current()]); !work_.empty();) {
      const auto [at, user] = work_.pop();
      const node_facts& facts = survey_.facts[at];
      if (user == none) {
        note_effect(at);
      } else if (facts.function) {
        add(survey_.parts_of(at), at);
        if (!facts.block) name_routine(at, user);
      } else if (facts.effect && !unchained_.empty() && !evaluated_.has(at)) {
        // Its token goes into the argument of the jump, which would be evaluated before them.
        work_.push({at, user});
        for (; !unchained_.empty(); unchained_.pop_back()) perform_ahead(unchained_.back());
      } else if (!evaluated_.has(at)) {
        evaluated_.add(at);
        if (facts.effect) work_.push({at, none});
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
    named_routine named{routine, captures_.of_routine(routine, user)};
    if (named.captured.may_repeat) {
      perform_ahead(named);
    } else if (in_selector_ && !survey_.facts[routine].has_memory &&
               !named.captured.effects.empty()) {
      unchained_.push_back(std::move(named));
    }
  }

  void perform_ahead(const named_routine& named) {
    const std::uint32_t routine = survey_.number_of(named.node);
    if (!named.captured.can_go_ahead) plan_.refused = routine;
    if (plan_.ahead.insert({evaluated_.current(), routine}, named.captured.effects)) {
      add(named.captured.effects, named.node);
    }
  }

  // A callback that takes a continuation can return to external code, and be called again.
  void evaluate_for_callbacks(const jump<node>& last) {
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
      evaluate(captures_.of_callback(part));
    }
  }

  const Ir& ir_;
  const survey<Ir>& survey_;
  const flow<Ir>& flow_;
  schedule& plan_;
  evaluated_nodes evaluated_;
  hoisting<Ir> hoisting_;
  captures<Ir> captures_;
  repeats<Ir> repeats_;
  std::uint32_t top_level_ = whole_world;
  stack<visit> work_;
  bool in_selector_ = false;
  std::vector<named_routine> unchained_;  // of the selector: they keep effects off the chain
};

}  // namespace graft::graph::detail
