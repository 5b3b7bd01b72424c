// The pre-pass of memory threading: what is known of each node that the roots reach.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include <graft/graph/detail/memory_types.hpp>

namespace graft::graph::detail {

template <class Ir>
bool is_fresh(const Ir& ir, node_t<Ir> callee) {
  if constexpr (requires { ir.is_fresh(callee); }) {
    return ir.is_primitive(callee) && ir.is_fresh(callee);
  } else {
    return false;
  }
}

struct node_facts {
  bool function : 1;
  bool effect : 1;            // a call whose result holds memory
  bool primitive_stage : 1;   // a primitive other than `fresh`, or a call of such a stage
  bool pinned : 1;            // a pinned function reaches it
  bool open : 1;              // it has a free variable
  bool reaches_function : 1;  // it is one, or names one
  bool reaches_effect : 1;    // without entering a function
  bool has_continuation : 1;  // of a type: it is one, or is made of one
};

template <class Ir>
class survey {
 public:
  using node = node_t<Ir>;

  survey(const Ir& ir, std::span<const node> roots)
      : memory(ir),
        graph(ir, roots, [&](node at, const auto& add) { list_edges(ir, at, add); }),
        facts(graph.size()),
        ir_(ir) {
    classify();
    mark_pinned();
    mark_open();
  }

  bool has_continuation(node type) const {
    if (type == node{}) return false;
    const std::uint32_t index = graph.index_of(type);
    return index != none && facts[index].has_continuation;
  }

  memory_finder<Ir> memory;
  snapshot<Ir> graph;
  std::vector<node_facts> facts;
  node unbound_variable{};  // one whose binder the roots do not reach

 private:
  // The type first, then the operands in the order in which they are threaded.
  template <class Add>
  void list_edges(const Ir& ir, node at, const Add& add) {
    const bool primitive = ir.is_primitive(at);
    const node only = selected_component(ir, at);
    const bool ranked = is<ops::tuple>(ir, at);
    if (!primitive && !ranked && !goes_backwards(ir, at)) return for_each_edge(ir, at, add);
    if (ir.type_of(at) != node{}) add(ir.type_of(at));
    if (only != node{}) return add(only);
    if (ranked) {
      for (int rank = 0; rank < 3; ++rank) {
        for (std::size_t i = 0, count = ir.arity(at); i < count; ++i) {
          if (memory.rank(ir.operand(at, i)) == rank) add(ir.operand(at, i));
        }
      }
    } else if (!primitive) {
      add(ir.operand(at, 1));
      add(ir.operand(at, 0));
    }
  }

  void classify() {
    stack<std::uint32_t> functions;
    stack<std::uint32_t> effects;
    stack<std::uint32_t> stages;
    stack<std::uint32_t> continuations;
    for (std::uint32_t index = 0; index < graph.size(); ++index) {
      const node at = graph[index];
      node_facts& own = facts[index];
      if (ir_.is_primitive(at)) {
        own.primitive_stage = !is_fresh(ir_, at);
        if (own.primitive_stage) stages.push(index);
      } else if (is<ops::call>(ir_, at)) {
        own.effect = own.reaches_effect = memory.holds_memory(ir_.type_of(at));
        if (own.effect) effects.push(index);
      } else if (is<ops::function>(ir_, at) && ir_.is_mutable(at)) {
        own.function = own.reaches_function = true;
        functions.push(index);
      } else if (is_continuation_type(ir_, at)) {
        own.has_continuation = true;
        continuations.push(index);
      } else if (is<ops::variable>(ir_, at)) {
        variables_.push_back(index);
      }
    }
    flood(graph.users(), functions, [&](std::uint32_t user) {
      return !facts[user].reaches_function && (facts[user].reaches_function = true);
    });
    flood(graph.users(), effects, [&](std::uint32_t user) {
      node_facts& own = facts[user];
      return !own.reaches_effect && !own.function && (own.reaches_effect = true);
    });
    flood(graph.users(), continuations, [&](std::uint32_t user) {
      // A value inside a type, such as a length, does not pass on what its own type is made of.
      const node at = graph[user];
      if (facts[user].function || is<ops::variable>(ir_, at) || ir_.is_primitive(at)) return false;
      return !facts[user].has_continuation && (facts[user].has_continuation = true);
    });
    while (!stages.empty()) follow_stage(stages.pop(), stages);
  }

  void follow_stage(std::uint32_t stage, stack<std::uint32_t>& stages) {
    for (const std::uint32_t user : graph.users()[stage]) {
      const node at = graph[user];
      if (facts[user].primitive_stage || !is<ops::call>(ir_, at)) continue;
      if (ir_.operand(at, 0) != graph[stage]) continue;
      facts[user].primitive_stage = true;
      stages.push(user);
    }
  }

  void mark_pinned() {
    stack<std::uint32_t> work;
    const auto pin = [&](std::uint32_t index) {
      return !facts[index].pinned && (facts[index].pinned = true);
    };
    for (std::uint32_t index = 0; index < graph.size(); ++index) {
      if (!facts[index].primitive_stage || !facts[index].reaches_function) continue;
      if (!is<ops::call>(ir_, graph[index])) continue;
      const std::uint32_t argument = graph.index_of(ir_.operand(graph[index], 1));
      if (facts[argument].function && pin(argument)) work.push(argument);
      if (!is<ops::tuple>(ir_, graph[argument])) continue;
      for (const std::uint32_t part : graph.edges()[argument]) {
        if (facts[part].function && pin(part)) work.push(part);
      }
    }
    flood(graph.edges(), work, pin);
  }

  // Outer binders go first. An inner variable then stops at marked nodes: whatever lies between
  // them and its binder is marked too.
  void mark_open() {
    std::vector<std::uint32_t> variable_of(graph.size(), none);
    for (const std::uint32_t variable : variables_) {
      const std::uint32_t binder = graph.index_of(ir_.binder_of(graph[variable]));
      if (binder == none) {
        unbound_variable = graph[variable];
      } else {
        variable_of[binder] = variable;
      }
    }
    stack<std::uint32_t> work;
    for (std::uint32_t binder = 0; binder < graph.size(); ++binder) {
      const auto enter = [&](std::uint32_t at) {
        return at != binder && !facts[at].open && (facts[at].open = true);
      };
      if (variable_of[binder] == none || !enter(variable_of[binder])) continue;
      work.push(variable_of[binder]);
      flood(graph.users(), work, enter);
    }
  }

  const Ir& ir_;
  std::vector<std::uint32_t> variables_;
};

}  // namespace graft::graph::detail
