// Walks the finished decision tree with templates, which leaves plain branches behind.
//
// All of it goes into the caller, which suits one pattern or a small set. `Mode::rules` is the set,
// and `Mode::accept<Rule, Variant>(at, arm)` takes or declines a match.
#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>

#include <graft/match/detail/decide.hpp>
#include <graft/match/detail/group_masks.hpp>
#include <graft/match/detail/run_step.hpp>
#include <graft/match/detail/scoping.hpp>

namespace graft::detail {

// The steps that one group runs: its level's tests or, for a single variant, all that remain.
struct group_steps {
  const step* steps;
  int count;
  int masked;  // how many of them a mask has seen to
  int rule;    // or -1 for a group of several variants
  int variant;

  constexpr std::uint32_t word(int index) const {
    const std::uint32_t written = steps[index].word;
    if (index >= masked || code_of(written) == step_code::arity) return written;
    return code_of(written) == step_code::load
               ? step_word(step_code::nothing, 0)
               : step_word(step_code::is_masked, position_of(written));
  }
};

constexpr group_steps steps_of(const tree_row* rows, const group& own, int depth, bool masked) {
  const tree_row& first = rows[own.first];
  const step_list& code = *first.code;
  const int begin = depth == 0 ? 0 : code.levels[depth - 1].end;
  const int tests = own.finished ? 0 : code.levels[depth].end - begin;
  if (own.count > 1) return {code.steps + begin, tests, masked ? tests : 0, -1, 0};
  return {code.steps + begin, code.step_count - begin, masked ? tests : 0, first.rule,
          first.variant};
}

template <class Node, int Group, bool Masked>
inline constexpr group_steps group_at =
    steps_of(Node::node.rows, Node::node.groups[Group], Node::depth, Masked);

template <class Mode, class Node, int First, int Count = Node::node.group_count - First,
          class Groups = count_up<(Count < max_run ? Count : max_run)>,
          bool Masked = (Count >= least_masked_groups && Node::depth > 0)>
struct run_code;

template <class Mode, class Node, int Group, bool Masked,
          class Steps = count_up<group_at<Node, Group, Masked>.count>>
struct group_code;

template <class Mode, class Node, int Group, bool Masked, int... Step>
struct group_code<Mode, Node, Group, Masked, std::integer_sequence<int, Step...>> {
  static constexpr const group_steps& own = group_at<Node, Group, Masked>;

  template <class At, class Ir>
  GRAFT_INLINE static constexpr bool run(At& at, [[maybe_unused]] registers<Ir>& regs) {
    if (!(run_step<own.word(Step), own.steps[Step].data>(at, regs) && ...)) return false;
    if constexpr (own.rule < 0) {
      return run_code<Mode, tree_branch<Node, Group>, 0>::run(at, regs);
    } else {
      constexpr int rule = own.rule;
      constexpr int variant = own.variant;
      at.arm = decltype(decision_of<Mode::rules, rule, variant>())::template choose<false>(at);
      if (at.arm < 0) return false;
      if constexpr (crosses_binders<Mode::rules, rule, variant, Ir>) {
        if (!scopes_allow<Mode::rules, rule, variant>(at, regs, at.arm)) return false;
      }
      return Mode::template accept<rule, variant>(at, at.arm);
    }
  }
};

// The groups of a node from `First` on. Here they are few, and tried in turn.
template <class Mode, class Node, int First, int Count, int... Group>
struct run_code<Mode, Node, First, Count, std::integer_sequence<int, Group...>, false> {
  template <class At, class Ir>
  GRAFT_INLINE static constexpr bool run([[maybe_unused]] At& at,
                                         [[maybe_unused]] registers<Ir>& regs) {
    if ((group_code<Mode, Node, First + Group, false>::run(at, regs) || ...)) return true;
    if constexpr (Count > max_run) return run_code<Mode, Node, First + max_run>::run(at, regs);
    return false;
  }
};

// Here masks pick among the next 64.
template <class Mode, class Node, int First, int Count, class Groups>
struct run_code<Mode, Node, First, Count, Groups, true> {
  template <class At, class Ir>
  GRAFT_INLINE static constexpr bool run(At& at, registers<Ir>& regs) {
    if (sift(at, regs)) return true;
    if constexpr (Count > max_run) return run_code<Mode, Node, First + max_run>::run(at, regs);
    return false;
  }

 private:
  static constexpr int count = Groups::size();

  template <int Column, class At, class Ir>
  GRAFT_INLINE static constexpr std::uint64_t candidates(At& at, registers<Ir>& regs) {
    constexpr mask_column column = mask_plan_of<Node, First, count>.columns[Column];
    if constexpr (code_of(column.load.word) == step_code::load) {
      run_step<column.load.word, column.load.data>(at, regs);
    }
    const operand_register<Ir>& operand = regs.at[column.position];
    constexpr bool by_value =
        masks_by_value<table_of<Ir>>(mask_plan_of<Node, First, count>, Column);
    const std::size_t key =
        operand.open ? mask_key<by_value>(at.ir, operand.node) : last_mask_key<Ir, by_value>;
    const std::uint64_t groups = masks_of<Ir, Node, First, count, Column, by_value>.of[key];
    if constexpr (Column == 0) {
      return groups;
    } else {
      return groups & candidates<Column - 1>(at, regs);
    }
  }

  template <class At, class Ir>
  GRAFT_INLINE static constexpr bool sift(At& at, registers<Ir>& regs) {
    std::uint64_t groups = ~std::uint64_t{0} >> (64 - count);
    if constexpr (constexpr int columns = mask_plan_of<Node, First, count>.column_count;
                  columns != 0) {
      groups = candidates<columns - 1>(at, regs);
    }
    // Written out, not through `switch_on`: each layer of inlining copies all the code below it.
#define GRAFT_CASE(n)                                                            \
  case n:                                                                        \
    if constexpr ((n) < count) {                                                 \
      if (group_code<Mode, Node, First + (n), true>::run(at, regs)) return true; \
      continue;                                                                  \
    }                                                                            \
    [[fallthrough]];
    for (; groups != 0; groups &= groups - 1) {
      switch (__builtin_ctzll(groups)) {
        GRAFT_REPEAT_64(GRAFT_CASE)
        default:
          __builtin_unreachable();
      }
    }
#undef GRAFT_CASE
    return false;
  }
};

template <class Mode, std::uint64_t Root, class Kind, class At, int... Index>
GRAFT_INLINE constexpr bool walk_root(At& at, std::integer_sequence<int, Index...> /*operands*/) {
  registers<typename At::traits> regs;
  ((regs.at[Index + 1] = root_operand<Kind, Index>(at, true)), ...);
  return run_code<Mode, tree_root<Mode::rules, Root>, 0>::run(at, regs);
}

// Tries the rules on an existing node.
template <class Mode, class At>
GRAFT_INLINE constexpr bool search_node(At& at, view_t<typename At::traits> root) {
  using table = table_of<typename At::traits>;
  at.aim_at(root);
  return with_kind_index(at.ir, root, [&]<class Index>(Index /*index*/) GRAFT_INLINE_LAMBDA {
    constexpr std::uint64_t op = root_of_kind<Mode::rules, table, Index::value>;
    if constexpr (!all_rows<Mode::rules>.has_root(op)) {
      return false;
    } else {
      constexpr int operands =
          op != 0 && table::arities[Index::value] > 0 ? table::arities[Index::value] : 0;
      return walk_root<Mode, op, typename table::template at<Index::value>>(at,
                                                                            count_up<operands>{});
    }
  });
}

}  // namespace graft::detail
