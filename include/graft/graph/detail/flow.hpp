// The control flow of a surveyed world: which function names which, and which it jumps to.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include <graft/graph/detail/dominators.hpp>
#include <graft/graph/detail/survey.hpp>

namespace graft::graph::detail {

// The last call of a continuation.
template <class Node>
struct jump {
  Node call{};                  // no node if the function does not end in one
  std::vector<Node> targets{};  // the callee, or those among which a branch selects
  Node argument{};              // no node for `fresh`, which passes memory alone
};

template <class Ir>
jump<node_t<Ir>> jump_of(const Ir& ir, node_t<Ir> owner) {
  using node = node_t<Ir>;
  if (ir.arity(owner) == 0) return {};
  const node body = ir.operand(owner, ir.arity(owner) - 1);
  if (body == node{} || !is<ops::call>(ir, body)) return {};
  jump<node> found{body, {}, ir.operand(body, 1)};
  stack<node> choices;
  choices.push(ir.operand(body, 0));
  if (is_fresh(ir, choices.top()) && is<ops::tuple>(ir, found.argument) &&
      ir.arity(found.argument) == 2) {
    choices.top() = ir.operand(std::exchange(found.argument, node{}), 1);
  }
  node_map<Ir, bool> seen;
  while (!choices.empty()) {
    const node choice = choices.pop();
    if (const node only = selected_component(ir, choice); only != node{}) {
      choices.push(only);
    } else if (is<ops::projection>(ir, choice) && is<ops::tuple>(ir, ir.operand(choice, 0))) {
      if (!seen.insert(key_of(ir, choice), true)) continue;
      const node table = ir.operand(choice, 0);
      for (std::size_t i = 0; i < ir.arity(table); ++i) choices.push(ir.operand(table, i));
    } else {
      found.targets.push_back(choice);
    }
  }
  return found;
}

struct function_flow {
  std::uint32_t level = 0;  // how many enclose it, the world included
  // Of a block: the innermost that encloses it, or is it, and takes a continuation.
  std::uint32_t higher_order = whole_world;
  bool loop_header = false;  // a function that it encloses names it
  bool escapes = false;      // a block that is named other than as the target of a jump
};

// The world counts as naming the closed functions. A routine counts as named by its home, so that
// it is in scope wherever an effect that calls it is performed.
template <class Ir>
class flow {
 public:
  using node = node_t<Ir>;

  flow(const Ir& ir, const survey<Ir>& surveyed)
      : functions(surveyed.functions.size()), ir_(ir), survey_(surveyed) {
    adjacency homes;
    homes.end_list();
    for (std::uint32_t own = 1; own < functions.size(); ++own) {
      const node_facts& facts = survey_.function_facts(own);
      if (!facts.names_block) homes.add(survey_.home[survey_.functions[own]]);
      homes.end_list();
    }
    const adjacency residents = homes.reversed();
    adjacency mentions;
    for (std::uint32_t own = 0; own < functions.size(); ++own) {
      for (const std::uint32_t resident : residents[own]) mentions.add(resident);
      if (own != whole_world) list_edges(own, mentions);
      mentions.end_list();
      jumps.end_list();
    }
    mentioned_by = mentions.reversed();
    tree = dominator_tree(mentions, mentioned_by);
    for (const std::uint32_t own : outside_in()) describe(own);
  }

  // Each function is directly followed by those that it encloses.
  std::span<const std::uint32_t> outside_in() const {
    return std::span(tree.preorder()).subspan(1);
  }

  std::vector<function_flow> functions;
  adjacency jumps;  // the local blocks of which a block is sure to enter one next, if that is known
  adjacency mentioned_by;
  dominator_tree tree;

 private:
  void list_edges(std::uint32_t own, adjacency& mentions) {
    const node owner = survey_.graph[survey_.functions[own]];
    const jump<node> last = survey_.function_facts(own).block ? jump_of(ir_, owner) : jump<node>{};
    bool all_local = !last.targets.empty();
    for (const node target : last.targets) {
      const node_facts& facts = survey_.facts[survey_.graph.index_of(target)];
      all_local = all_local && facts.block && facts.open;
    }
    for (const node target : last.targets) {
      if (all_local) jumps.add(survey_.number_of(survey_.graph.index_of(target)));
    }
    for (const std::uint32_t named : named_in(survey_.body_of(own))) {
      mentions.add(named);
      if (!all_local) functions[named].escapes = true;
    }
    if (!all_local || last.argument == node{}) return;
    const std::uint32_t argument = survey_.graph.index_of(last.argument);
    for (const std::uint32_t named : named_in({&argument, 1})) functions[named].escapes = true;
  }

  // The local functions that these nodes name. The answer is kept for a node that an earlier search
  // has passed, since many bodies may share one long expression.
  std::vector<std::uint32_t> named_in(std::span<const std::uint32_t> nodes) {
    std::vector<std::uint32_t> found;
    std::vector<std::uint32_t> met_before;
    search(nodes, found, &met_before);
    for (const std::uint32_t shared : met_before) {
      if (answered_.find(shared) == none) {
        answers_.emplace_back();
        search({&shared, 1}, answers_.back(), nullptr);
        answered_.add(shared);
      }
      for (const std::uint32_t named : answers_[answered_.find(shared)]) found.push_back(named);
    }
    keep_distinct(found);
    return found;
  }

  void search(std::span<const std::uint32_t> nodes, std::vector<std::uint32_t>& found,
              std::vector<std::uint32_t>* met_before) {
    ++search_;
    stack<std::uint32_t> work;
    const auto add = [&](std::span<const std::uint32_t> parts) {
      for (std::size_t i = parts.size(); i-- > 0;) {
        if (survey_.facts[parts[i]].names_local) work.push(parts[i]);
      }
    };
    for (add(nodes); !work.empty();) {
      const std::uint32_t at = work.pop();
      const bool is_new = last_search_.insert(at, search_);
      if (!is_new && std::exchange(*last_search_.find(at), search_) == search_) continue;
      if (survey_.facts[at].function) {
        found.push_back(survey_.number_of(at));
      } else if (!is_new && met_before != nullptr) {
        met_before->push_back(at);
        continue;
      } else if (const std::uint32_t known = answered_.find(at); known != none) {
        for (const std::uint32_t named : answers_[known]) found.push_back(named);
        continue;
      }
      add(survey_.parts_of(at));
    }
    keep_distinct(found);
  }

  static void keep_distinct(std::vector<std::uint32_t>& numbers) {
    if (numbers.size() < 2) return;
    numbering<std::uint32_t> distinct;
    for (const std::uint32_t number : numbers) numbers[distinct.add(number)] = number;
    numbers.resize(distinct.size());
  }

  void describe(std::uint32_t own) {
    function_flow& described = functions[own];
    const function_flow& outer = functions[tree.parent(own)];
    described.level = outer.level + 1;
    const node domain = domain_of(ir_, survey_.graph[survey_.functions[own]]);
    const bool is_block = survey_.function_facts(own).block;
    if (is_block)
      described.higher_order = survey_.has_continuation(domain) ? own : outer.higher_order;
    described.escapes = described.escapes && is_block;
    for (const std::uint32_t from : mentioned_by[own]) {
      if (tree.dominates(own, from)) described.loop_header = true;
    }
  }

  const Ir& ir_;
  const survey<Ir>& survey_;
  std::uint32_t search_ = 0;
  flat_map<std::uint32_t, std::uint32_t> last_search_;  // by node
  numbering<std::uint32_t> answered_;
  std::vector<std::vector<std::uint32_t>> answers_;
};

}  // namespace graft::graph::detail
