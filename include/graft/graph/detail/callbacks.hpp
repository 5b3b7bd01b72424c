// Follows continuation values that would go stale: those made before an effect that they need, and
// perhaps called after it. The function that such a value is passed to gets a copy that knows it,
// and names the version that is right at each use. What is actually passed is never called.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include <graft/graph/detail/nesting.hpp>

namespace graft::graph::detail {

template <class Ir>
class callbacks {
 public:
  using node = node_t<Ir>;

  callbacks(const Ir& ir, const survey<Ir>& surveyed, const schedule& plan, nesting<Ir>& copies)
      : ir_(ir), survey_(surveyed), copies_(copies) {
    for (const scheduled_function& own : plan.functions) any_ = any_ || own.callback_effects != 0;
  }

  // Looks at the jump of the current copy. Gives a function that it cannot follow, if there is one.
  std::optional<closure> begin_body(node owner) {
    passed_.clear();
    targets_.clear();
    arguments_ = known_arguments::empty;
    if (!any_ || owner == node{}) return std::nullopt;
    if (!survey_.facts[survey_.graph.index_of(owner)].block) return std::nullopt;
    const jump<node> last = jump_of(ir_, owner);
    call_ = last.call;
    const std::vector<node> values = parts_of(last.argument);
    for (const std::vector<node>* nodes : {&last.targets, &values}) {
      for (const node one : *nodes) {
        if (const std::optional<closure> lost = stale_inside(one)) return lost;
      }
    }
    std::optional<closure> stale;
    for (const node value : values) {
      const std::optional<closure> known = closure_of(value);
      if (!known || !copies_.may_go_stale(*known)) continue;
      if (is_left_to_caller(value, *known, last.targets)) continue;
      stale = known;
      passed_.insert(key_of(ir_, value), true);
    }
    if (!stale) return std::nullopt;
    for (const node target : last.targets) {
      if (!can_know_arguments(target, values.size())) return stale;
      targets_.insert(key_of(ir_, target), true);
    }
    for (std::uint32_t position = 0; position < values.size(); ++position) {
      // One that does not go stale may yet be called with one that does.
      if (const std::optional<closure> known = closure_of(values[position])) {
        arguments_ = copies_.with(arguments_, position, *known);
      }
    }
    return std::nullopt;
  }

  // Whether the jump of this body passes known arguments. Its images then depend on their place.
  bool following() const { return arguments_ != known_arguments::empty; }
  // The callee of `call` comes next, after its argument.
  void begin_callee(node call) {
    if (following() && call == call_) passed_.clear();
  }

  // For the copy that stands for `value` at this place in the body.
  known_arguments arguments_for(node value) const {
    if (passed_.size() != 0) {
      return is_passed(value) ? known_arguments::never_called : known_arguments::empty;
    }
    return targets_.find(key_of(ir_, value)) != nullptr ? arguments_ : known_arguments::empty;
  }

  // The value of a parameter, if the copy that binds it knows one.
  std::optional<closure> known_parameter(node value) const {
    if (!any_) return std::nullopt;
    std::optional<std::size_t> position = 0;
    if (is<ops::projection>(ir_, value)) {
      position = ir_.literal_index(ir_.operand(value, 1));
      value = ir_.operand(value, 0);
    } else if (!is_continuation_type(ir_, ir_.type_of(value))) {
      return std::nullopt;
    }
    if (!position || !is<ops::variable>(ir_, value)) return std::nullopt;
    const std::uint32_t binder = survey_.number_of(survey_.graph.index_of(ir_.binder_of(value)));
    const std::uint32_t owner = binder == none ? none : copies_.find(binder);
    return owner == none ? std::nullopt : copies_.known_argument(owner, *position);
  }

 private:
  bool is_passed(node value) const { return passed_.find(key_of(ir_, value)) != nullptr; }

  std::vector<node> parts_of(node argument) const {
    if (argument == node{}) return {};
    if (!is<ops::tuple>(ir_, argument)) return {argument};
    std::vector<node> parts(ir_.arity(argument));
    for (std::size_t i = 0; i < parts.size(); ++i) parts[i] = ir_.operand(argument, i);
    return parts;
  }

  std::optional<closure> closure_of(node value) const {
    const std::uint32_t index = survey_.graph.index_of(value);
    if (survey_.facts[index].block) return copies_.close(survey_.number_of(index));
    return known_parameter(value);
  }

  node function_of(closure value) const { return survey_.graph[survey_.functions[value.function]]; }

  // A continuation that would go stale inside a tuple, a selection or a call.
  std::optional<closure> stale_inside(node value) const {
    if (closure_of(value)) return std::nullopt;
    std::optional<closure> found;
    search_from(ir_, value, [&](node part) {
      const std::uint32_t index = survey_.graph.index_of(part);
      if (index == none || !survey_.facts[index].open) return false;
      if (!survey_.has_continuation(ir_.type_of(part))) return false;
      const std::optional<closure> known = closure_of(part);
      if (known && copies_.may_go_stale(*known)) found = known;
      return !known;
    });
    return found;
  }

  // External code cannot be copied. The schedule has put first what it could call twice, provided
  // that the function is passed by its name.
  bool is_left_to_caller(node value, closure known, const std::vector<node>& targets) const {
    for (const node target : targets) {
      const std::optional<closure> callee = closure_of(target);
      if (!is_external(ir_, survey_, callee ? function_of(*callee) : target)) return false;
    }
    return value == function_of(known) ||
           !survey_.has_continuation(domain_of(ir_, function_of(known)));
  }

  bool can_know_arguments(node target, std::size_t count) const {
    const std::optional<closure> callee = closure_of(target);
    if (!callee || survey_.function_facts(callee->function).uses_all_parameters) return false;
    const node function = function_of(*callee);
    return is_filled(ir_, function) && parameter_count(ir_, domain_of(ir_, function)) == count;
  }

  const Ir& ir_;
  const survey<Ir>& survey_;
  nesting<Ir>& copies_;
  bool any_ = false;  // of the callback group
  // Of the jump of the current body.
  node call_{};
  known_arguments arguments_ = known_arguments::empty;
  node_map<Ir, bool> passed_;  // the values that would go stale, until the argument is made
  node_map<Ir, bool> targets_;
};

}  // namespace graft::graph::detail
