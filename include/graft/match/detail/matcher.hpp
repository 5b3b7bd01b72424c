// Walks the finished decision tree with templates, which leaves plain branches behind.
//
// `Mode` says what is searched and what becomes of a match:
//   rules    the rule set
//   inlined  all code goes into the caller, the root is real, and `accept<Rule, Variant>(at, arm)`
//            takes or declines the match. Otherwise the match is left in the attempt.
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
  const step* steps;
  int count;
  int sieved;    // how many of them a sieve has seen to
  int bindings;  // these follow, where a shared function takes the captures as arguments
  int rule;      // or -1 for a group of several variants
  int variant;

  constexpr std::uint32_t word(int index) const {
    const std::uint32_t written = steps[index].word;
    if (index >= sieved || code_of(written) == step_code::arity) return written;
    return code_of(written) == step_code::load
               ? step_word(step_code::nothing, 0)
               : step_word(step_code::is_sieved, position_of(written));
  }
};

constexpr group_steps steps_of(const row* rows, const group& own, int depth, bool sieved,
                               bool inlined) {
  const row& first = rows[own.first];
  const step_list& code = *first.code;
  const int begin = depth == 0 ? 0 : code.levels[depth - 1].end;
  const int tests = own.finished ? 0 : code.levels[depth].end - begin;
  if (own.count > 1) return {code.steps + begin, tests, sieved ? tests : 0, 0, -1, 0};
  const int end = inlined ? code.step_count : code.first_binding;
  return {code.steps + begin,    end - begin, sieved ? tests : 0,
          code.step_count - end, first.rule,  first.variant};
}

template <class Mode, class Node, int Group, bool Sieved>
inline constexpr group_steps group_at =
    steps_of(Node::node.rows, Node::node.groups[Group], Node::depth, Sieved, Mode::inlined);

template <class Mode, class Node, int First, int Count = Node::node.group_count - First,
          class Groups = count_up<(Count < max_run ? Count : max_run)>,
          bool Sieved = (Count >= (Mode::inlined ? least_sieved_inline : least_sieved_groups) &&
                         Node::depth > 0)>
struct run_code;

// Stores a match and runs its guards. One copy serves all variants with the same captures and
// guards, and the tree's own functions store nothing, which keeps them quick to optimise.
// `id` holds the variant's ordinal, and above that the start of its programs.
template <class Decision, slot_mask Slots, class At, class... Views>
GRAFT_NOINLINE constexpr bool take_match(At& at, std::uint64_t id, Views... captures) {
  if (at.resume > static_cast<std::int32_t>(id)) return false;
  [[maybe_unused]] slot_mask slots = Slots;
  ((at.captures[__builtin_ctz(slots)] = captures, slots &= slots - 1), ...);
  at.found = static_cast<std::int32_t>(id);
  at.entry = static_cast<std::int32_t>(id >> 32U);
  at.arm = Decision::template choose<true>(at);
  return at.arm >= 0;
}

template <class Mode, class Node, int Group, bool Sieved,
          class Steps = count_up<group_at<Mode, Node, Group, Sieved>.count>,
          class Bindings = count_up<group_at<Mode, Node, Group, Sieved>.bindings>>
struct group_code;

template <class Mode, class Node, int Group, bool Sieved, int... Step, int... Binding>
struct group_code<Mode, Node, Group, Sieved, std::integer_sequence<int, Step...>,
                  std::integer_sequence<int, Binding...>> {
  static constexpr const group_steps& own = group_at<Mode, Node, Group, Sieved>;

  template <class At, class Ir>
  GRAFT_INLINE static constexpr bool run(At& at, [[maybe_unused]] registers<Ir>& regs) {
    if (!(run_step<own.word(Step), own.steps[Step].data>(at, regs) && ...)) return false;
    if constexpr (own.rule < 0) {
      return run_code<Mode, tree_branch<Node, Group>, 0>::run(at, regs);
    } else {
      constexpr int rule = own.rule;
      constexpr int variant = own.variant;
      using decision = decltype(decision_of<Mode::rules, rule, variant>());
      if constexpr (Mode::inlined) {
        at.arm = decision::template choose<false>(at);
        if (at.arm < 0) return false;
      } else {
        constexpr std::uint64_t id = match_id(lowered<Mode::rules, rule>, rule, variant);
        if (!take_match<decision, lowered<Mode::rules, rule>.variants[variant].pattern.bound>(
                at, id, node_at<position_of(own.steps[own.count + Binding].word)>(at, regs)...)) {
          return false;
        }
      }
      if constexpr (crosses_binders<Mode::rules, rule, variant, Ir>) {
        if (!scopes_allow<Mode::rules, rule, variant>(at, regs, at.arm)) return false;
      }
      if constexpr (Mode::inlined) {
        return Mode::template accept<rule, variant>(at, at.arm);
      } else {
        return true;
      }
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

// Here a sieve picks among the next 64.
template <class Mode, class Node, int First, int Count, class Groups>
struct run_code<Mode, Node, First, Count, Groups, true> {
  template <class At, class Ir>
  GRAFT_INLINE static constexpr bool run(At& at, registers<Ir>& regs) {
    if constexpr (Mode::inlined) {
      if (sift(at, regs)) return true;
    } else {
      // A function of its own: optimisers take more than linear time on large ones. Every row here
      // has passed the same steps, so any one can tell which registers are live.
      constexpr std::uint64_t live = Node::node.rows[0].code->levels[Node::depth - 1].loaded;
      if (leave(at, regs, bits_in<live & ~std::uint64_t{1}>())) return true;
    }
    if constexpr (Count > max_run) return run_code<Mode, Node, First + max_run>::run(at, regs);
    return false;
  }

 private:
  static constexpr int count = Groups::size();

  template <class At, class Ir, int... Live>
  GRAFT_INLINE static constexpr bool leave(At& at, registers<Ir>& regs,
                                           std::integer_sequence<int, Live...> /*live*/) {
    return enter<Ir, Live...>(at, regs.at[Live]...);
  }

  template <class Ir, int... Live, class At, class... Register>
  GRAFT_NOINLINE static constexpr bool enter(At& at, Register... live) {
    registers<Ir> regs;
    ((regs.at[Live] = live), ...);
    return sift(at, regs);
  }

  template <int Column, class At, class Ir>
  GRAFT_INLINE static constexpr std::uint64_t candidates(At& at, registers<Ir>& regs) {
    constexpr sieve_column column = sieve_of<Node, First, count>.columns[Column];
    if constexpr (code_of(column.load.word) == step_code::load) {
      run_step<column.load.word, column.load.data>(at, regs);
    }
    const operand_register<Ir>& operand = regs.at[column.position];
    constexpr bool by_value = sifts_by_value<table_of<Ir>>(sieve_of<Node, First, count>, Column);
    const std::size_t key =
        operand.open ? sieve_key<by_value>(at.ir, operand.node) : last_sieve_key<Ir, by_value>;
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
    if constexpr (constexpr int columns = sieve_of<Node, First, count>.column_count; columns != 0) {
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
    return run_code<Mode, tree, 0>::run(at, regs);
  }

  template <class At>
  GRAFT_NOINLINE static constexpr bool shared(At& at) {
    return inlined(at);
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
      at.had_rules = true;
      return code::shared(at);
    }
  }
}

// For an inlined mode: tries the rules on an existing node.
template <class Mode, class At>
GRAFT_INLINE constexpr bool search_node(At& at, view_t<typename At::traits> root) {
  at.real = true;
  at.self = at.origin = root;
  return with_kind_index(at.ir, root, [&](auto index) GRAFT_INLINE_LAMBDA {
    return search_kind<Mode, decltype(index)::value>(at);
  });
}

}  // namespace graft::detail
