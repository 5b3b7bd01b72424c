// Walks the tree of one root with templates, which leaves plain branches behind.
#pragma once

#include <cstdint>
#include <type_traits>
#include <utility>

#include <graft/match/detail/list_search.hpp>
#include <graft/match/detail/tree.hpp>

namespace graft::detail {

// A root with more variants has several trees, one after another. That keeps each within the terms
// that clang allows a fold, and the steps that it allows an evaluation.
inline constexpr int rows_in_tree = 128;

template <const auto& Rules, std::uint64_t Root, int First, bool WithEffects>
inline constexpr auto tree_for =
    merge_rows<(rows_for<Rules, Root>.count - First < rows_in_tree
                    ? rows_for<Rules, Root>.count - First
                    : rows_in_tree)>(rows_for<Rules, Root>.rows + First, WithEffects);

template <int... Register, class Ir, class Context>
GRAFT_INLINE constexpr void bind_slots([[maybe_unused]] const match_register<Ir>* registers,
                                       match_state<Ir, Context>& match) {
  [[maybe_unused]] stored<view_t<Ir>>* slot = match.nodes;
  ((*slot++ = registers[Register].node), ...);
}

template <int First, class Handler, class Match, int... Arm>
GRAFT_INLINE constexpr bool yield_arm(int arm, Handler& on_match, Match& match,
                                      std::integer_sequence<int, Arm...> /*arms*/) {
  return ((arm == Arm && on_match(std::integral_constant<int, First + Arm>{}, match)) || ...);
}

// Gives true once the search is over.
template <const auto& Rules, std::uint64_t Root, int First, class Ir, int Node,
          const auto& Tree = tree_for<Rules, Root, First, effectful_ir<Ir>>,
          class Tests = count_up<Tree.nodes[Node].tests>,
          class Children = count_up<Tree.nodes[Node].child_count>>
struct folded_node;

template <const auto& Rules, std::uint64_t Root, int First, class Ir, int Node, const auto& Tree,
          int... Test, int... Child>
struct folded_node<Rules, Root, First, Ir, Node, Tree, std::integer_sequence<int, Test...>,
                   std::integer_sequence<int, Child...>> {
  static constexpr tree_node node = Tree.nodes[Node];

  template <class Context, class Subject, class Handler>
  GRAFT_INLINE static constexpr bool search(environment<Ir, Context>& shared, Subject& root,
                                            match_register<Ir>* registers, Handler& on_match) {
    if (!(run_folded_step<Tree.steps[node.first_step + Test]>(shared.ir, root, registers) && ...))
      return false;
    if constexpr (node.row == resolved::none) {
      return (folded_node<Rules, Root, First, Ir, Tree.child(Node, Child)>::search(
                  shared, root, registers, on_match) ||
              ...);
    } else {
      constexpr int rule = rows_for<Rules, Root>.rows[First + node.row].rule;
      constexpr int number = rows_for<Rules, Root>.rows[First + node.row].number;
      return accept<rule, number>(shared, root, registers, on_match, count_up<node.checks>{},
                                  count_up<resolved_rule<Rules, rule>.matched_slots>{});
    }
  }

  template <int Rule, int Variant, class Context, class Subject, class Handler, int... Check,
            int... Slot>
  GRAFT_INLINE static constexpr bool accept(environment<Ir, Context>& shared, Subject& root,
                                            match_register<Ir>* registers, Handler& on_match,
                                            std::integer_sequence<int, Check...> /*checks*/,
                                            std::integer_sequence<int, Slot...> /*slots*/) {
    if constexpr (needs_root<Ir>(resolved_rule<Rules, Rule>.variants[Variant])) {
      if (!root.exists()) return root.wanted = true;
    }
    if (!(run_folded_step<Tree.steps[node.first_step + node.tests + Check]>(shared.ir, root,
                                                                            registers) &&
          ...))
      return false;
    if constexpr (searches_lists(resolved_rule<Rules, Rule>,
                                 resolved_rule<Rules, Rule>.variants[Variant])) {
      return yield_from<Ir, Context>(&search_lists<list_variant<Rules, Rule, Variant, Ir, Context>,
                                                   own_registers, Ir, Context>,
                                     shared, root, registers, on_match);
    } else {
      match_state<Ir, Context> match(shared, root.origin, root.type(shared.ir));
      bind_slots<position_for(resolved_rule<Rules, Rule>.variants[Variant], Slot)...>(registers,
                                                                                      match);
      using decision = decision_of<Rules, Rule, Variant, Ir>;
      constexpr int action =
          layout_of<Rules>.first_action[Rule] + arm_action(resolved_rule<Rules, Rule>, Variant, 0);
      const int arm = decision::template choose<false>(match, registers);
      if constexpr (folding_of<Rules, Root> == folding::all) {
        return yield_arm<action>(arm, on_match, match, count_up<decision::arm_count>{});
      } else {
        return arm != resolved::none && on_match(action + arm, match);
      }
    }
  }
};

template <const auto& Rules, std::uint64_t Root, int First = 0, class Ir, class Context,
          class Subject, class Handler>
GRAFT_INLINE constexpr bool search_folded(environment<Ir, Context>& shared, Subject& root,
                                          Handler& on_match) {
  constexpr int count = tree_for<Rules, Root, First, effectful_ir<Ir>>.registers;
  match_register<Ir> registers[static_cast<std::size_t>(count)];
  registers[0].node = root.origin;
  if (folded_node<Rules, Root, First, Ir, 0>::search(shared, root, registers, on_match))
    return true;
  if constexpr (First + rows_in_tree < rows_for<Rules, Root>.count)
    return search_folded<Rules, Root, First + rows_in_tree>(shared, root, on_match);
  return false;
}

}  // namespace graft::detail
