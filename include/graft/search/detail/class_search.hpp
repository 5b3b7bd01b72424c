// Walks a root's merged tree on an e-graph. The tree and its steps are those of every other search.
// What differs is that a test of an operator is a choice among the members of a class that have it.
//
// A match is reported only if one of its nodes has changed since its root was last searched.
#pragma once

#include <cstdint>
#include <utility>

#include <graft/match/detail/folded_search.hpp>
#include <graft/search/detail/member_index.hpp>

namespace graft::detail::eqsat {

// Whether there is a choice in the subtree of `node`, from the step `first` on.
constexpr bool chooses(const tree_node* nodes, const match_step* steps, int node, int first) {
  const tree_node& last = nodes[node + nodes[node].size - 1];
  for (int at = first; at < last.first_step + last.tests; ++at) {
    if (steps[at].kind == step_kind::is) return true;
  }
  return false;
}

// `Run` has `index()`, `since()`, `may_run(rule)`, `spend()` and `on_match`.
// Each function gives true once the search is over. `newest` is the latest change among the nodes
// chosen so far.
template <const auto& Rules, std::uint64_t Root, int First, int Node,
          const auto& Tree = tree_for<Rules, Root, First, false>,
          class Children = count_up<Tree.nodes[Node].child_count>>
struct class_search;

template <const auto& Rules, std::uint64_t Root, int First, int Node, const auto& Tree,
          int... Child>
struct class_search<Rules, Root, First, Node, Tree, std::integer_sequence<int, Child...>> {
  static constexpr tree_node node = Tree.nodes[Node];
  static constexpr bool has_row = node.row != resolved::none;
  static constexpr int rule = has_row ? rows_for<Rules, Root>.rows[First + node.row].rule : 0;
  static constexpr int variant = has_row ? rows_for<Rules, Root>.rows[First + node.row].number : 0;

  template <int At, class Run, class Ir>
  GRAFT_INLINE static constexpr bool from(Run& run, const subject<index_traits<Ir>>& root,
                                          match_register<index_traits<Ir>>* registers,
                                          stamp newest) {
    if constexpr (At == node.tests + node.checks && has_row) {
      return newest > run.since() && run.may_run(rule) &&
             run.template on_match<rule, variant, folding_of<Rules, Root>>(registers);
    } else if constexpr (At == node.tests + node.checks) {
      return (class_search<Rules, Root, First, Tree.child(Node, Child)>::template from<0>(
                  run, root, registers, newest) ||
              ...);
    } else if constexpr (Tree.steps[node.first_step + At].kind == step_kind::is) {
      return choose<At>(run, root, registers, newest);
    } else {
      return run_folded_step<Tree.steps[node.first_step + At]>(index_traits<Ir>{&run.index()}, root,
                                                               registers) &&
             from<At + 1>(run, root, registers, newest);
    }
  }

  template <int At, class Run, class Ir>
  static constexpr bool choose(Run& run, const subject<index_traits<Ir>>& root,
                               match_register<index_traits<Ir>>* registers, stamp newest) {
    constexpr id key = operator_key<Ir>(Tree.steps[node.first_step + At].op);
    constexpr int at = Tree.steps[node.first_step + At].at;
    constexpr bool is_last = !chooses(Tree.nodes, Tree.steps, Node, node.first_step + At + 1);
    const member_index<Ir>& index = run.index();
    place& own = registers[at].node;
    const id end = index.end(own.leader);
    for (own.member = index.first_with(own.leader, key);
         own.member != end && index[own.member].key == key; ++own.member) {
      const stamp newer = most(newest, index[own.member].changed);
      // The members that follow are older still.
      if (is_last && newer <= run.since()) break;
      if (has_row && !run.may_run(rule)) break;
      if (!run.spend() || from<At + 1>(run, root, registers, newer)) return true;
    }
    own.member = no_id;
    return false;
  }
};

template <const auto& Rules, std::uint64_t Root, class Run, class Ir, int First = 0>
constexpr bool search_member(Run& run, place own) {
  if constexpr (has_rules_for<Rules, Root>) {
    constexpr int count = tree_for<Rules, Root, First, false>.registers;
    match_register<index_traits<Ir>> registers[static_cast<std::size_t>(count)];
    registers[0].node = own;
    const subject<index_traits<Ir>> root = existing_root<index_traits<Ir>>(own, 0);
    if (class_search<Rules, Root, First, 0>::template from<0>(run, root, registers,
                                                              run.index()[own.member].changed))
      return true;
    if constexpr (First + rows_in_tree < rows_for<Rules, Root>.count)
      return search_member<Rules, Root, Run, Ir, First + rows_in_tree>(run, own);
  }
  return false;
}

// One search for each entry of the IR's table.
template <const auto& Rules, class Run, class Ir>
inline constexpr auto member_searches = []<std::size_t... Entry>(std::index_sequence<Entry...>) {
  return table<bool (*)(Run&, place), table_of<Ir>::size>{
      {&search_member<Rules, root_of_kind<Rules, Ir, Entry>, Run, Ir>...}};
}(std::make_index_sequence<table_of<Ir>::size + 1>{});

}  // namespace graft::detail::eqsat
