// Walks the finished decision tree with templates, which leaves plain branches behind.
//
// `Mode` says what is searched and what becomes of a match:
//   rules             the rule set
//   inlined           all code goes into the caller; the root is real
//   may_resume(rule)  a match of the rule may decline later, and the search go on after it
//   accept<Rule, Variant>(at, arm)  takes a match, or declines it
//   conclude(at, found)  finishes a search that is not inlined
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <utility>

#include <graft/match/detail/decide.hpp>
#include <graft/match/detail/run_step.hpp>
#include <graft/match/detail/scoping.hpp>
#include <graft/match/detail/sieve.hpp>

namespace graft::detail {

// The steps that one group runs: its level's tests or, for a single variant, all that remain.
struct group_steps {
  row first;
  bool single;
  int begin;
  int end;
  int sieved_end;

  constexpr std::uint32_t word(int index) const {
    const std::uint32_t written = first.code->steps[begin + index].word;
    if (begin + index >= sieved_end || code_of(written) == step_code::arity) return written;
    return code_of(written) == step_code::load
               ? step_word(step_code::nothing, 0)
               : step_word(step_code::is_sieved, position_of(written));
  }
};

constexpr group_steps steps_of(const row* rows, const group& own, int depth, bool sieved) {
  const row& first = rows[own.first];
  const step_list& code = *first.code;
  const int begin = depth == 0 ? 0 : code.levels[depth - 1].end;
  const int level_end = own.finished ? begin : code.levels[depth].end;
  return {first, own.count == 1, begin, own.count == 1 ? code.step_count : level_end,
          sieved ? level_end : 0};
}

template <class Node, int Group, bool Sieved>
inline constexpr group_steps group_at =
    steps_of(Node::node.rows, Node::node.groups[Group], Node::depth, Sieved);

template <class Mode, class Node,
          class Runs = count_up<(Node::node.group_count + max_run - 1) / max_run>>
struct node_code;

template <class Mode, class Node, int Group, bool Sieved,
          class Steps =
              count_up<group_at<Node, Group, Sieved>.end - group_at<Node, Group, Sieved>.begin>>
struct group_code;

template <class Mode, class Node, int Group, bool Sieved, int... Step>
struct group_code<Mode, Node, Group, Sieved, std::integer_sequence<int, Step...>> {
  template <class At, class Registers>
  GRAFT_INLINE static constexpr bool run(At& at, [[maybe_unused]] Registers& regs) {
    constexpr const group_steps& own = group_at<Node, Group, Sieved>;
    if (!(run_step<own.word(Step), own.first.code->steps[own.begin + Step].data>(at, regs) &&
          ...)) {
      return false;
    }
    if constexpr (!own.single) {
      return node_code<Mode, tree_branch<Node, Group>>::run(at, regs);
    } else {
      constexpr int rule = own.first.rule;
      constexpr int variant = own.first.variant;
      constexpr const lowered_rule& source = lowered<Mode::rules, rule>;
      if constexpr (Mode::may_resume(source)) {
        if (at.resume > ordinal(rule, variant)) return false;
      }
      int arm = 0;
      if constexpr (needs_decision(source, source.variants[variant].pattern)) {
        if constexpr (Mode::inlined) {
          arm = decision_of<Mode::rules, rule, variant>::inlined(at);
        } else {
          arm = decision_of<Mode::rules, rule, variant>::shared(at);
        }
        if (arm < 0) return false;
      }
      if constexpr (crosses_binders<Mode::rules, rule, variant, typename At::traits>) {
        if (!scopes_allow<Mode::rules, rule, variant>(at, regs, arm)) return false;
      }
      return Mode::template accept<rule, variant>(at, arm);
    }
  }
};

// The numbers of the set bits, as a sequence.
template <std::uint64_t Bits, int... Found>
constexpr auto bits_in() {
  if constexpr (Bits == 0) {
    return std::integer_sequence<int, Found...>{};
  } else {
    return bits_in<Bits&(Bits - 1), Found..., std::countr_zero(Bits)>();
  }
}

// Up to 64 consecutive groups of a node.
template <class Mode, class Node, int First>
struct run_code {
  static constexpr int count =
      Node::node.group_count - First < max_run ? Node::node.group_count - First : max_run;
  static constexpr bool sieved = count >= least_sieved_groups && Node::depth > 0;

  template <class At, class Ir>
  GRAFT_INLINE static constexpr bool run(At& at, registers<Ir>& regs) {
    if constexpr (!sieved) {
      return in_turn(at, regs, count_up<count>{});
    } else if constexpr (Mode::inlined || (Node::depth == 1 && Node::node.group_count <= max_run)) {
      return sift(at, regs, count_up<sieve_of<Node, First, count>.column_count>{});
    } else {
      // A function of its own: optimisers take more than linear time on large ones.
      return leave(at, regs, bits_in<loaded() & ~std::uint64_t{1}>());
    }
  }

 private:
  // Every row here has passed the same steps, so any one can tell.
  static constexpr std::uint64_t loaded() {
    return Node::node.rows[0].code->levels[Node::depth - 1].loaded;
  }

  template <class At, class Ir, int... Group>
  GRAFT_INLINE static constexpr bool in_turn(At& at, registers<Ir>& regs,
                                             std::integer_sequence<int, Group...> /*groups*/) {
    return (group_code<Mode, Node, First + Group, false>::run(at, regs) || ...);
  }

  template <class At, class Ir, int... Live>
  GRAFT_INLINE static constexpr bool leave(At& at, registers<Ir>& regs,
                                           std::integer_sequence<int, Live...> /*live*/) {
    return enter<Ir, Live...>(at, regs.at[Live]...);
  }

  template <class Ir, int... Live, class At, class... Register>
  GRAFT_NOINLINE static constexpr bool enter(At& at, Register... live) {
    registers<Ir> regs;
    ((regs.at[Live] = live), ...);
    return sift(at, regs, count_up<sieve_of<Node, First, count>.column_count>{});
  }

  template <int Column, class At, class Ir>
  GRAFT_INLINE static constexpr std::uint64_t candidates(At& at, registers<Ir>& regs) {
    constexpr sieve_column column = sieve_of<Node, First, count>.columns[Column];
    if constexpr (code_of(column.load.word) == step_code::load)
      run_step<column.load.word, column.load.data>(at, regs);
    const operand_register<Ir>& operand = regs.at[column.position];
    return masks_of<Ir, Node, First, count, Column>.of[operand.open ? sieve_key(at.ir, operand.node)
                                                                    : last_sieve_key<table_of<Ir>>];
  }

  template <class At, class Ir, int... Column>
  GRAFT_INLINE static constexpr bool sift(At& at, registers<Ir>& regs,
                                          std::integer_sequence<int, Column...> /*columns*/) {
    std::uint64_t groups = ~std::uint64_t{0} >> (64 - count);
    ((groups &= candidates<Column>(at, regs)), ...);
    for (; groups != 0; groups &= groups - 1) {
      const bool found = switch_on<dense_labels<count>>(
          static_cast<std::uint32_t>(__builtin_ctzll(groups)),
          [&](auto group) GRAFT_INLINE_LAMBDA {
            return group_code<Mode, Node, First + static_cast<int>(decltype(group)::value),
                              true>::run(at, regs);
          },
          []() GRAFT_INLINE_LAMBDA -> bool { __builtin_unreachable(); });
      if (found) return true;
    }
    return false;
  }
};

template <class Mode, class Node, int... Run>
struct node_code<Mode, Node, std::integer_sequence<int, Run...>> {
  template <class At, class Ir>
  GRAFT_INLINE static constexpr bool run([[maybe_unused]] At& at,
                                         [[maybe_unused]] registers<Ir>& regs) {
    return (run_code<Mode, Node, Run * max_run>::run(at, regs) || ...);
  }
};

// The rules for roots of one kind. `Root` is its operator, or 0 if no pattern names that.
template <class Mode, std::uint64_t Root, class Kind>
struct root_code {
  using tree = tree_root<Mode::rules, Root>;

  template <class At>
  GRAFT_INLINE static constexpr bool inlined(At& at) {
    registers<typename At::traits> regs;
    constexpr bool needs_root = tree::selected.needs_root || root_binds<typename At::traits, Kind>;
    if constexpr (!Mode::inlined && needs_root) {
      if (!at.real) {
        at.found = -1;
        return true;
      }
    }
    if constexpr (Root != 0 && Kind::op.arity > 0) {
      if (Mode::inlined || needs_root || at.real) {
        load(at, regs, true, count_up<Kind::op.arity>{});
      } else {
        load(at, regs, false, count_up<Kind::op.arity>{});
      }
    }
    return node_code<Mode, tree>::run(at, regs);
  }

  template <class At>
  GRAFT_NOINLINE static constexpr bool shared(At& at) {
    return Mode::conclude(at, inlined(at));
  }

 private:
  template <class At, class Ir, int... Index>
  GRAFT_INLINE static constexpr void load(At& at, registers<Ir>& regs, bool real,
                                          std::integer_sequence<int, Index...> /*operands*/) {
    ((regs.at[Index + 1] = root_operand<Kind, Index>(at, real)), ...);
  }
};

// The search for a root of the kind at `Index` in the IR's table.
template <class Mode, std::size_t Index, class At>
GRAFT_INLINE constexpr bool search_kind([[maybe_unused]] At& at) {
  using table = table_of<typename At::traits>;
  constexpr bool named = Index != table::size && all_rows<Mode::rules>.has_root(table::ids[Index]);
  if constexpr (!named && !all_rows<Mode::rules>.has_root(0)) {
    return false;
  } else {
    using code = root_code<Mode, named ? table::ids[Index] : 0,
                           typename table::template at<named ? Index : table::size>>;
    if constexpr (Mode::inlined) {
      return code::inlined(at);
    } else {
      return code::shared(at);
    }
  }
}

// For an inlined mode: tries the rules on an existing node.
template <class Mode, class At>
GRAFT_INLINE constexpr bool search_node(At& at, view_t<typename At::traits> root) {
  at.real = true;
  at.self = at.origin = root;
  at.type = type_of(at.ir, root);
  return with_kind_index(at.ir, root, [&](auto index) GRAFT_INLINE_LAMBDA {
    return search_kind<Mode, decltype(index)::value>(at);
  });
}

}  // namespace graft::detail
