// The pre-pass of memory threading: what is known of each node that the roots reach.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include <graft/graph/detail/memory_types.hpp>
#include <graft/graph/detail/scopes.hpp>

namespace graft::graph::detail {

template <class Ir>
bool is_fresh(const Ir& ir, node_t<Ir> callee) {
  if constexpr (requires { ir.is_fresh(callee); }) {
    return ir.is_primitive(callee) && ir.is_fresh(callee);
  } else {
    return false;
  }
}

// An effect is a call that returns, and takes or gives a token. A block is a continuation that gets
// threaded. Any other function is a routine: it runs to its end within the body that calls it.
struct node_facts {
  bool function : 1;
  bool block : 1;
  bool has_memory : 1;  // of a function: its body is threaded
  bool effect : 1;
  bool primitive_stage : 1;      // a primitive other than `fresh`, or a call of such a stage
  bool pinned : 1;               // a pinned function reaches it
  bool open : 1;                 // it has a free variable
  bool reaches_function : 1;     // it is one, or names one
  bool reaches_effect : 1;       // without entering a function
  bool captures_effect : 1;      // it reaches one, and not through that effect's home
  bool names_block : 1;          // it is an open one, or names such
  bool names_local : 1;          // the same, or for a routine that captures an effect
  bool immovable : 1;            // no effect may be hoisted from or into a body that evaluates it
  bool real_token : 1;           // it has a token that comes from a parameter
  bool must_chain : 1;           // of an effect: a routine that captures it may not keep it
  bool has_continuation : 1;     // of a type: it is one, or is made of one
  bool only_called : 1;          // of a function: it is the callee wherever it is named
  bool named_once : 1;           // of a function
  bool uses_all_parameters : 1;  // of a function: its variable is used other than by position
};

template <class Ir>
class survey {
 public:
  using node = node_t<Ir>;

  survey(const Ir& ir, std::span<const node> roots)
      : memory(ir),
        graph(ir, roots, [&](node at, const auto& add) { list_edges(ir, at, add); }),
        facts(graph.size()),
        home(graph.size(), whole_world),
        ir_(ir) {
    const adjacency users = graph.edges().reversed();
    classify(users);
    mark_pinned();
    mark_scopes(users);
    mark_captured_effects(users);
    classify_functions(users);
    mark_immovable(users);
    mark_shared();
    mark_overtaken();
  }

  bool is_root(node any) const { return graph.index_of(any) < graph.root_count(); }
  // From a function's number in `graph` to its number among the functions.
  std::uint32_t number_of(std::uint32_t index) const { return functions.find(index); }
  const node_facts& function_facts(std::uint32_t number) const { return facts[functions[number]]; }
  // The operands of a function. Its type belongs to the code that names it.
  std::span<const std::uint32_t> body_of(std::uint32_t number) const {
    return graph.edges()[functions[number]].subspan(1);
  }
  // What is evaluated with a node, in that order. For a function, that is its type alone.
  std::span<const std::uint32_t> parts_of(std::uint32_t index) const {
    return facts[index].function ? graph.edges()[index].first(1) : graph.edges()[index];
  }

  bool has_continuation(node type) const {
    if (type == node{}) return false;
    const std::uint32_t index = graph.index_of(type);
    return index != none && facts[index].has_continuation;
  }

  memory_finder<Ir> memory;
  snapshot<Ir> graph;
  std::vector<node_facts> facts;
  numbering<std::uint32_t> functions;
  // Of each node: the innermost function whose parameter it uses. A node has one value, and an
  // effect happens once, for each time that its home is entered.
  std::vector<std::uint32_t> home;
  node stray_variable{};  // one that is used outside its binder

 private:
  // The type first, then the operands in the order in which they are evaluated.
  template <class Add>
  void list_edges(const Ir& ir, node at, const Add& add) {
    const bool primitive = ir.is_primitive(at);
    const node only = selected_component(ir, at);
    const bool is_tuple = is<ops::tuple>(ir, at);
    if (!primitive && !is_tuple && !goes_backwards(ir, at)) return for_each_edge(ir, at, add);
    if (ir.type_of(at) != node{}) add(ir.type_of(at));
    if (only != node{}) return add(only);
    if (is_tuple) {
      for (const rank now : ranks) {
        for (std::size_t i = 0, count = ir.arity(at); i < count; ++i) {
          if (memory.rank_of(ir.operand(at, i)) == now) add(ir.operand(at, i));
        }
      }
    } else if (!primitive) {
      add(ir.operand(at, 1));
      add(ir.operand(at, 0));
    }
  }

  bool is_effect(node call) {
    if (is_continuation_type(ir_, ir_.type_of(ir_.operand(call, 0)))) return false;
    return memory.holds_memory(ir_.type_of(call)) || memory.has_token(ir_.operand(call, 1));
  }

  void classify(const adjacency& users) {
    stack<std::uint32_t> named;
    stack<std::uint32_t> effects;
    stack<std::uint32_t> stages;
    stack<std::uint32_t> continuations;
    stack<std::uint32_t> tokens;
    functions.add(none);  // for the world
    for (std::uint32_t index = 0; index < graph.size(); ++index) {
      const node at = graph[index];
      node_facts& own = facts[index];
      if (ir_.is_primitive(at)) {
        own.primitive_stage = !is_fresh(ir_, at);
        if (own.primitive_stage) stages.push(index);
      } else if (is<ops::call>(ir_, at)) {
        own.effect = own.reaches_effect = is_effect(at);
        if (own.effect) effects.push(index);
      } else if (is<ops::function>(ir_, at) && ir_.is_mutable(at)) {
        own.function = own.reaches_function = true;
        functions.add(index);
        named.push(index);
      } else if (is_continuation_type(ir_, at)) {
        own.has_continuation = true;
        continuations.push(index);
      } else if (is<ops::variable>(ir_, at)) {
        variables_.push_back(index);
        own.real_token = memory.holds_memory(ir_.type_of(at));
        if (own.real_token) tokens.push(index);
      }
    }
    flood(users, named, [&](std::uint32_t user) {
      return !facts[user].reaches_function && (facts[user].reaches_function = true);
    });
    flood(users, effects, [&](std::uint32_t user) {
      node_facts& own = facts[user];
      return !own.reaches_effect && !own.function && (own.reaches_effect = true);
    });
    flood(users, tokens, [&](std::uint32_t user) {
      node_facts& own = facts[user];
      if (own.real_token || own.function) return false;
      const bool passes_on = memory.has_token(graph[user]);
      own.real_token = passes_on || own.effect;
      return passes_on;
    });
    flood(users, continuations, [&](std::uint32_t user) {
      // A value inside a type, such as a length, does not pass on what its own type is made of.
      const node at = graph[user];
      if (facts[user].function || is<ops::variable>(ir_, at) || ir_.is_primitive(at)) return false;
      return !facts[user].has_continuation && (facts[user].has_continuation = true);
    });
    while (!stages.empty()) {
      const std::uint32_t stage = stages.pop();
      for (const std::uint32_t user : users[stage]) {
        if (facts[user].primitive_stage || !calls(user, stage)) continue;
        facts[user].primitive_stage = true;
        stages.push(user);
      }
    }
  }

  bool calls(std::uint32_t user, std::uint32_t callee) const {
    return is<ops::call>(ir_, graph[user]) && ir_.operand(graph[user], 0) == graph[callee];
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

  void mark_scopes(const adjacency& users) {
    std::vector<std::uint32_t> variable_of(graph.size(), none);
    for (const std::uint32_t variable : variables_) {
      const std::uint32_t binder = graph.index_of(ir_.binder_of(graph[variable]));
      if (binder == none) {
        stray_variable = graph[variable];
      } else {
        variable_of[binder] = variable;
        facts[binder].uses_all_parameters = is_used_whole(users, variable);
      }
    }
    const std::vector<bool> open = find_open(users, variable_of);
    for (std::uint32_t index = 0; index < graph.size(); ++index) facts[index].open = open[index];
    binder_search search(users);
    for (std::uint32_t own = functions.size(); --own != whole_world;) {
      const std::uint32_t variable = variable_of[functions[own]];
      if (variable == none) continue;
      if (!search.spread(variable, functions[own], [&](std::uint32_t at) { home[at] = own; })) {
        stray_variable = graph[variable];
      }
    }
  }

  bool is_used_whole(const adjacency& users, std::uint32_t variable) const {
    if (!component_count(ir_, ir_.type_of(graph[variable]))) return false;
    for (const std::uint32_t user : users[variable]) {
      const node at = graph[user];
      if (!is<ops::projection>(ir_, at) || !ir_.literal_index(ir_.operand(at, 1))) return true;
    }
    return false;
  }

  void classify_functions(const adjacency& users) {
    stack<std::uint32_t> blocks;
    stack<std::uint32_t> work;
    for (std::uint32_t number = 1; number < functions.size(); ++number) {
      const std::uint32_t index = functions[number];
      node_facts& own = facts[index];
      own.block = !own.pinned && is_continuation_type(ir_, ir_.type_of(graph[index]));
      own.has_memory = own.block || (!own.pinned && takes_memory(graph[index]));
      own.named_once = users[index].size() == 1;
      own.only_called = true;
      for (const std::uint32_t user : users[index]) {
        own.only_called = own.only_called && calls(user, index);
      }
      // A function inside a dependent type may be open without a home, and counts as a block.
      own.names_block = own.open && (own.block || home[index] == whole_world);
      own.names_local = own.names_block || own.captures_effect;
      if (own.names_local) work.push(index);
      if (own.names_block) blocks.push(index);
    }
    flood(users, work, [&](std::uint32_t user) {
      node_facts& own = facts[user];
      return !own.function && !own.names_local && (own.names_local = true);
    });
    flood(users, blocks, [&](std::uint32_t user) {
      node_facts& own = facts[user];
      return !own.function && !own.names_block && (own.names_block = true);
    });
  }

  bool takes_memory(node routine) {
    const node domain = domain_of(ir_, routine);
    return memory.holds_memory(domain) || (parameter_count(ir_, domain) != 0 &&
                                           memory.holds_memory(parameter_type(ir_, domain, 0)));
  }

  // Outer homes go first, as in `find_open`. A closed effect belongs to each closed function.
  void mark_captured_effects(const adjacency& users) {
    adjacency homes;
    for (std::uint32_t index = 0; index < graph.size(); ++index) {
      if (facts[index].effect) homes.add(home[index]);
      homes.end_list();
    }
    const adjacency effects = homes.reversed(functions.size());
    stack<std::uint32_t> work;
    for (std::uint32_t own = 0; own < functions.size(); ++own) {
      const auto enter = [&](std::uint32_t at) {
        node_facts& user = facts[at];
        if (user.captures_effect || at == functions[own]) return false;
        return (!user.function || user.open) && (user.captures_effect = true);
      };
      for (const std::uint32_t effect : effects[own]) {
        if (enter(effect)) work.push(effect);
        flood(users, work, enter);
      }
    }
  }

  // An effect may be hidden, with no token to keep its place: in a routine that is not threaded, or
  // in a call that gives none back. Or it may name a block that is not in scope farther out.
  void mark_immovable(const adjacency& users) {
    stack<std::uint32_t> work;
    const auto enter = [&](std::uint32_t at) {
      return !facts[at].has_memory && !facts[at].immovable && (facts[at].immovable = true);
    };
    for (std::uint32_t index = 0; index < graph.size(); ++index) {
      const node_facts& own = facts[index];
      bool found =
          own.effect && (own.names_block || !memory.holds_memory(ir_.type_of(graph[index])));
      if (own.function) {
        found = own.captures_effect;
        for (const std::uint32_t part : graph.edges()[index]) {
          found = found || facts[part].reaches_effect;
        }
      }
      if (found && enter(index)) work.push(index);
    }
    flood(users, work, enter);
  }

  // What two bodies reach. A node is entered by the first of them, and once more by the second.
  void mark_shared() {
    std::vector<std::uint32_t> first_user(graph.size(), none);
    stack<std::uint32_t> work;
    for (std::uint32_t own = 1; own < functions.size(); ++own) {
      const auto enter = [&](std::uint32_t at) {
        node_facts& part = facts[at];
        if (!part.captures_effect || part.function || part.must_chain) return false;
        if (first_user[at] == own) return false;
        part.must_chain = std::exchange(first_user[at], own) != none;
        return true;
      };
      work.push(functions[own]);
      flood(graph.edges(), work, enter);
    }
  }

  // Each token in an argument becomes the last one, so a token brings forward the effects of later
  // tokens and of the callee. An effect off the chain would lose its place among those.
  void mark_overtaken() {
    std::vector<bool> seen(graph.size());
    const auto enter = [&](std::uint32_t at) {
      if (!facts[at].captures_effect || facts[at].has_memory || seen[at]) return false;
      seen[at] = true;
      facts[at].must_chain = true;
      return true;
    };
    stack<std::uint32_t> work;
    for (std::uint32_t index = 0; index < graph.size(); ++index) {
      if (!facts[index].immovable || !facts[index].reaches_effect) continue;
      const bool is_tuple = is<ops::tuple>(ir_, graph[index]);
      bool after_token = false;
      for (const std::uint32_t part : graph.edges()[index]) {
        const bool token = is_tuple && memory.has_token(graph[part]);
        const bool late = token ? std::exchange(after_token, true) : calls(index, part);
        if (late && facts[part].reaches_effect && enter(part)) work.push(part);
      }
    }
    flood(graph.edges(), work, enter);
  }

  const Ir& ir_;
  std::vector<std::uint32_t> variables_;
};

}  // namespace graft::graph::detail
