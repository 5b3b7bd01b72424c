// Searches a root through its index, and runs the remaining steps of each candidate from a table.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>

#include <graft/match/detail/index.hpp>

namespace graft::detail {

// Gives the arm, or `none`.
template <class Ir, class Context>
using decider = int (*)(match_state<Ir, Context>&, const match_register<Ir>*);

template <class Decision, class Ir, class Context>
constexpr int decide(match_state<Ir, Context>& match, const match_register<Ir>* registers) {
  return Decision::template choose<true>(match, registers);
}

template <class Ir, class Context, int Words>
struct candidate_tables {
  const candidate* candidates;
  const shared_test<Words>* tests;
  const std::uint16_t* test_list;
  const std::uint8_t* slot_list;
  const decider<Ir, Context>* deciders;
};

template <class T, int Size>
constexpr table<T, Size> first_of(const T* all) {
  table<T, Size> first{};
  for (int i = 0; i < Size; ++i) first.at[i] = all[i];
  return first;
}

// The index of a root's rows from `First` on, and the tables that remain of it at run time.
template <const auto& Rules, std::uint64_t Root, int First, class Ir>
struct root_index {
  static constexpr int words = words_for(rows_for<Rules, Root>.count - First);
  using rows = row_set<words>;

  static constexpr index_plan<words> plan = plan_index<Ir, words>(
      rows_for<Rules, Root>.rows + First, rows_for<Rules, Root>.count - First, layout_of<Rules>.first_action);
  static constexpr int class_count = plan.class_count;

  // By entry of the IR's table.
  static constexpr auto classes = [] {
    using kinds = table_of<Ir>;
    table<std::uint8_t, kinds::size> all{};
    for (int i = 1; i < class_count; ++i) {
      for (std::size_t entry = kinds::index_of(plan.ops[i]); entry != kinds::size; entry = kinds::next_entry[entry])
        all.at[entry] = static_cast<std::uint8_t>(i);
    }
    return all;
  }();

  // For each place with a table, the rows that each class leaves.
  static constexpr auto masks = [] {
    table<rows, plan.table_count * class_count> all{};
    for (int number = 1; number < plan.place_count; ++number) {
      const place<words>& own = plan.places[number];
      for (int i = 0; own.table != 0 && i < class_count; ++i) {
        rows& left = all.at[(own.table - 1) * class_count + i];
        for (int word = 0; word < words; ++word)
          left.words[word] = ~own.tested_by.words[word] | plan.naming[own.table - 1][i].words[word];
      }
    }
    return all;
  }();

  static constexpr auto tests = [] {
    table<shared_test<words>, plan.test_count> all{};
    for (int i = 0; i < plan.test_count; ++i) all.at[i] = {plan.tests[i].step, ~plan.tests[i].spared};
    return all;
  }();
  static constexpr auto candidates = first_of<candidate, plan.row_count>(plan.candidates);
  static constexpr auto test_list = first_of<std::uint16_t, plan.test_list_size>(plan.test_list);
  static constexpr auto slot_list = first_of<std::uint8_t, plan.slot_list_size>(plan.slot_list);

  template <int Row>
  struct registers_of {
    static constexpr std::uint8_t of(int position) { return plan.registers[Row][position]; }
  };

  // The indices are no template argument of it: symbols would grow with the set.
  template <class Context>
  static constexpr auto deciders = []<int... Each>(std::integer_sequence<int, Each...>) {
    return table<decider<Ir, Context>, sizeof...(Each)>{
        {&decide<typename decision_reader<Rules, plan.deciders[Each].rule, plan.deciders[Each].variant, Ir,
                                          registers_of<plan.deciders[Each].row>>::type, Ir, Context>...}};
  }(count_up<plan.decider_count>{});

  template <class Context>
  static constexpr candidate_tables<Ir, Context, words> tables{candidates.at, tests.at, test_list.at, slot_list.at,
                                                               deciders<Context>.at};
};

// Reads the place and its later siblings, and then what lies below them. `Sure` says that a row
// which needs the place has just been seen to be live.
template <class Index, int Place, bool Sure, class Ir>
GRAFT_INLINE constexpr void narrow(const Ir& ir, const subject<Ir>& root, match_register<Ir>* registers,
                                   typename Index::rows& live) {
  constexpr auto own = Index::plan.places[Place];
  if (!Sure && !live.meets(own.needed_by)) return;
  if constexpr (own.optional) {
    if (own.operand >= (own.parent == 0 ? root.count(ir) : arity(ir, registers[own.parent].node)))
      return live &= ~own.needed_by;
  }
  run_folded_step<load_step(Place, own.parent, own.operand, own.parent_op)>(ir, root, registers);
  if constexpr (own.table != 0) {
    const match_register<Ir>& read = registers[Place];
    const std::size_t found = read.open ? Index::classes.at[operator_index(ir, read.node)] : 0;
    live &= Index::masks.at[(own.table - 1) * Index::class_count + found];
  }
  if constexpr (own.next_sibling != 0) {
    // Rows that need the same places have an operator with all those operands.
    constexpr bool alike = Index::plan.places[own.next_sibling].needed_by == own.needed_by;
    narrow<Index, own.next_sibling, alike>(ir, root, registers, live);
  }
  if constexpr (own.first_child != 0) narrow<Index, own.first_child, false>(ir, root, registers, live);
}

// The rows whose operators all fit. Every driver shares this code.
template <class Index, class Ir>
GRAFT_NOINLINE constexpr typename Index::rows sift([[maybe_unused]] const Ir& ir, const subject<Ir>& root, match_register<Ir>* registers) {
  constexpr typename Index::rows all = Index::plan.all;
  typename Index::rows live = all;
  registers[0].node = root.origin;
  if constexpr (constexpr int first = Index::plan.places[0].first_child; first != 0)
    narrow<Index, first, true>(ir, root, registers, live);
  return live;
}

template <class Ir, class Context, class Handler>
GRAFT_NOINLINE constexpr bool accept(environment<Ir, Context>& shared, const subject<Ir>& root, const match_register<Ir>* registers,
                                     const candidate& own, const std::uint8_t* slots, const decider<Ir, Context>* deciders,
                                     Handler& on_match) {
  match_state<Ir, Context> match(shared, root.origin, root.type(shared.ir));
  for (std::size_t slot = own.slot_count; slot-- > 0;) match.nodes[slot] = registers[slots[slot]].node;
  const int arm = own.decider == 0 ? 0 : deciders[own.decider - 1](match, registers);
  return arm != resolved::none && on_match(own.action + arm, match);
}

template <class Ir, class Context, int Words, class Handler>
GRAFT_NOINLINE constexpr bool try_candidates(environment<Ir, Context>& shared, subject<Ir>& root, match_register<Ir>* registers,
                                             row_set<Words>& live, const candidate_tables<Ir, Context, Words>& tables,
                                             Handler& on_match) {
  for (int word = 0; word < Words; ++word) {
    while (live.words[word] != 0) {
      const candidate& own = tables.candidates[64 * word + std::countr_zero(live.words[word])];
      if (own.needs_root && !root.exists()) return root.wanted = true;
      const std::uint16_t* test = tables.test_list + own.first_test;
      const std::uint16_t* const end = test + own.test_count;
      while (test != end && run_table_step(tables.tests[*test].step, shared.ir, root, registers)) ++test;
      if (test != end) {
        live &= tables.tests[*test].spared;
      } else if (accept(shared, root, registers, own, tables.slot_list + own.first_slot, tables.deciders, on_match)) {
        return true;
      } else {
        live.words[word] &= live.words[word] - 1;
      }
    }
  }
  return false;
}

// Gives true once the search is over.
template <const auto& Rules, std::uint64_t Root, int First = 0, class Ir, class Context, class Handler>
GRAFT_INLINE constexpr bool search_indexed(environment<Ir, Context>& shared, subject<Ir>& root, Handler& on_match) {
  using index = root_index<Rules, Root, First, Ir>;
  constexpr int places = index::plan.place_count;
  constexpr int end = First + index::plan.row_count;
  {
    match_register<Ir> registers[static_cast<std::size_t>(places)];
    typename index::rows live = sift<index>(shared.ir, root, registers);
    if (live.meets(live) && try_candidates(shared, root, registers, live, index::template tables<Context>, on_match))
      return true;
  }
  if constexpr (end < rows_for<Rules, Root>.count) return search_indexed<Rules, Root, end>(shared, root, on_match);
  return false;
}

}  // namespace graft::detail
