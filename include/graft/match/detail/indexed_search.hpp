// Searches a root through its index, and takes each candidate that is left from a table.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>

#include <graft/match/detail/root_index.hpp>

namespace graft::detail {

// Traits without state take up no register.
template <class Ir>
using passed = std::conditional_t<std::is_empty_v<Ir>, Ir, const Ir&>;

template <class Ir, class Context>
struct index_tables;

// The rows that an index has left. The first of them matches; the others have not had their
// comparisons. If there are none, no later index of the root has any either.
template <class Ir, class Context>
struct survivors {
  row_set live;
  const index_tables<Ir, Context>* index;
};

// `operands` is as in a subject, but null if that exists. Two registers are quicker than a subject.
template <class Ir, class Context>
using sifter = survivors<Ir, Context> (*)(passed<Ir>, view_t<Ir> origin, cell<Ir>* operands,
                                          std::size_t count, match_register<Ir>*);

// What remains of an index at run time.
template <class Ir, class Context>
struct index_tables {
  const comparison_step* comparisons;
  const candidate* candidates;
  const std::uint8_t* slot_list;
  const decider<Ir, Context>* deciders;
  const list_searcher<Ir, Context>* searches;
  sifter<Ir, Context> sift_next;  // for the root's later rows
};

// The class of a node whose kind value leaves that open. The tests are those of the index's
// operators only, and in line: a call would make `sift` save registers for every subject.
template <class Index, int Class, class Ir>
GRAFT_INLINE constexpr std::size_t tested_class([[maybe_unused]] const Ir& ir,
                                                [[maybe_unused]] const view_t<Ir>& node) {
  if constexpr (Class == 0) {
    return 0;
  } else {
    if (has_op<Index::plan.ops[Class]>(ir, node)) return Class;
    return tested_class<Index, Index::tested_class_after(Class)>(ir, node);
  }
}

// Without `Tests`, the answer may be `unsure_class`.
template <class Index, bool Tests, class Ir>
GRAFT_INLINE constexpr std::size_t class_of(const Ir& ir, const match_register<Ir>& read,
                                            const typename Index::sieve& data) {
  if (!read.open) return 0;
  if constexpr (counts_may_differ<Ir>) {
    return Index::class_by_entry.at[operator_index(ir, read.node)];
  } else {
    const std::size_t found = data.class_by_key.at[kind_key(ir, read.node)];
    if (Tests && found == Index::unsure_class) [[unlikely]] {
      forget_loads();
      return tested_class<Index, Index::tested_class_after(0)>(ir, read.node);
    }
    return found;
  }
}

// The rows that a place's operator leaves.
template <class Index, int Table, class Ir>
GRAFT_INLINE constexpr row_set fitting_rows([[maybe_unused]] const Ir& ir,
                                            [[maybe_unused]] const match_register<Ir>& read,
                                            [[maybe_unused]] const typename Index::sieve& data) {
  if constexpr (Table == 0) {
    return ~row_set{0};
  } else {
    return data.masks.at[(Table - 1) * Index::class_count +
                         class_of<Index, Index::names_tested_class(Table)>(ir, read, data)];
  }
}

template <class Index, int Test, class Ir>
GRAFT_INLINE constexpr void run_tests([[maybe_unused]] const Ir& ir,
                                      [[maybe_unused]] const subject<Ir>& root,
                                      [[maybe_unused]] match_register<Ir>* registers,
                                      [[maybe_unused]] row_set& live) {
  if constexpr (Test != 0) {
    constexpr shared_test own = Index::plan.tests[Test - 1];
    if constexpr (is_put_off(own.step)) {
      // Only a glance: `compare_first` does the rest.
      if (!may_be_equal(ir, registers[own.step.other].node, registers[own.step.at].node))
        live &= ~own.rows;
    } else {
      // A variant that tests its root is tried again once that is built.
      constexpr bool reads_root = own.step.kind == step_kind::equal ||
                                  own.step.kind == step_kind::equal_by_value ||
                                  (own.step.kind != step_kind::count && own.step.at == 0);
      if ((live & own.rows) != 0 && (!reads_root || root.exists()) &&
          !run_folded_step<own.step>(ir, root, registers))
        live &= ~own.rows;
    }
    run_tests<Index, own.next>(ir, root, registers, live);
  }
}

// Place 0 ends a list.
template <class Index, int First,
          class Members = count_up<First == 0 ? 0 : Index::group_size(First)>>
struct place_group {
  GRAFT_INLINE static constexpr void narrow(const auto&... /*unused*/) {}
};

// Reads the siblings that come with `First`, what lies below them, and then the later siblings.
template <class Index, int First, int... Each>
  requires(First != 0)
struct place_group<Index, First, std::integer_sequence<int, Each...>> {
  static constexpr int numbers[sizeof...(Each)] = {Index::sibling(First, Each)...};
  static constexpr place own[sizeof...(Each)] = {Index::plan.places[numbers[Each]]...};

  template <class Ir>
  GRAFT_INLINE static constexpr void narrow(const Ir& ir, const subject<Ir>& root,
                                            match_register<Ir>* registers,
                                            const typename Index::sieve& data, row_set& live) {
    constexpr place first = own[0];
    // The root's first operand is read before any row can have failed.
    if ((first.parent != 0 || first.operand != 0) && (live & first.needed_by) == 0) return;
    if constexpr (first.optional) {
      if (first.operand >=
          (first.parent == 0 ? root.count(ir) : arity(ir, registers[first.parent].node))) {
        live &= ~first.needed_by;
        return;
      }
    }
    if constexpr (first.parent_op == 0) {
      // This lets the optimiser drop the cases of the IR's `operand` that cannot occur.
      constexpr kind_range possible = Index::parent_kinds(first);
      if (kind_value(ir, registers[first.parent].node) - possible.least >
          possible.greatest - possible.least)
        GRAFT_UNREACHABLE();
    }
    (run_folded_step<load_step(numbers[Each], first.parent, first.operand + Each, first.parent_op)>(
         ir, root, registers),
     ...);
    ((live &= fitting_rows<Index, own[Each].table>(
          ir, registers[index_constant<numbers[Each]>::value], data)),
     ...);
    (run_tests<Index, own[Each].first_test>(ir, root, registers, live), ...);
    (place_group<Index, own[Each].first_child>::narrow(ir, root, registers, data, live), ...);
    place_group<Index, Index::sibling(First, sizeof...(Each))>::narrow(ir, root, registers, data,
                                                                       live);
  }
};

// These steps never read the root.
template <class Ir>
GRAFT_INLINE constexpr bool passes_comparison(const comparison_step& step, const Ir& ir,
                                              match_register<Ir>* registers) {
  if (step.by_value) [[unlikely]]
    return run_step<step_kind::equal_by_value>(step, ir, nullptr, registers);
  return run_step<step_kind::equal>(step, ir, nullptr, registers);
}

// Drops rows until the first has passed all its comparisons, and goes on to later indices if need
// be. `operands` and `count` are as for a sifter.
template <class Ir, class Context>
GRAFT_NOINLINE constexpr survivors<Ir, Context> compare_first(passed<Ir> ir,
                                                              survivors<Ir, Context> left,
                                                              cell<Ir>* operands, std::size_t count,
                                                              match_register<Ir>* registers) {
  const index_tables<Ir, Context>& index = *left.index;
  const comparison_step* const comparisons = index.comparisons;
  for (row_set live = left.live; live != 0;) {
    const comparison_step* step = comparisons + first_row(live);
    if (step->at == 0) return {live, &index};
    for (; passes_comparison<Ir>(*step, ir, registers); step = comparisons + step->next) {
      if (step->next == 0) return {live, &index};
    }
    live &= step->spared;
  }
  return index.sift_next(ir, registers[0].node, operands, count, registers);
}

template <class Ir, class Context>
constexpr survivors<Ir, Context> sift_nothing(passed<Ir> /*ir*/, view_t<Ir> /*origin*/,
                                              cell<Ir>* /*operands*/, std::size_t /*count*/,
                                              match_register<Ir>* /*registers*/) {
  return {};
}

template <class Index, class Ir, class Context>
constexpr survivors<Ir, Context> sift(passed<Ir> ir, view_t<Ir> origin, cell<Ir>* operands,
                                      std::size_t count, match_register<Ir>* registers);

template <class Index, class Ir, class Context>
inline constexpr sifter<Ir, Context> sifter_after = &sift<typename Index::next, Ir, Context>;
template <class Index, class Ir, class Context>
  requires(Index::is_last)
inline constexpr sifter<Ir, Context> sifter_after<Index, Ir, Context> = &sift_nothing<Ir, Context>;

template <class Index, class Ir, class Context>
inline constexpr const list_searcher<Ir, Context>* searches_of = nullptr;
template <class Index, class Ir, class Context>
  requires(Index::plan.search_count != 0)
inline constexpr const list_searcher<Ir, Context>* searches_of<Index, Ir, Context> =
    Index::template searches<Context>.at;

template <class Index, class Ir, class Context>
inline constexpr index_tables<Ir, Context> tables_of_index{Index::data.comparisons.at,
                                                           Index::candidates.at,
                                                           Index::slot_list.at,
                                                           Index::template deciders<Context>.at,
                                                           searches_of<Index, Ir, Context>,
                                                           sifter_after<Index, Ir, Context>};

// The first half of a search, which needs no handler. Most subjects get no further. Every driver
// shares this code.
template <class Index, class Ir, class Context>
GRAFT_NOINLINE constexpr survivors<Ir, Context> sift(passed<Ir> ir, view_t<Ir> origin,
                                                     cell<Ir>* operands, std::size_t count,
                                                     match_register<Ir>* registers) {
  // Only the operands are read here, so a root that does not exist may as well be fresh.
  [[maybe_unused]] const subject<Ir> root{
      origin,
      {},
      operands == nullptr ? root_state::existing : root_state::fresh,
      {0, count},
      operands};
  constexpr place top = Index::plan.places[0];
  constexpr row_set all = Index::plan.all;
  const typename Index::sieve& data = in_register(Index::data);
  row_set live = all;
  registers[0].node = origin;
  place_group<Index, top.first_child>::narrow(ir, root, registers, data, live);
  run_tests<Index, top.first_test>(ir, root, registers, live);
  // Many comparisons fail at a glance. The rest make calls, so they are left to another function.
  while (live != 0) {
    const comparison_step& head = data.comparisons.at[first_row(live)];
    const survivors<Ir, Context> left{live, &tables_of_index<Index, Ir, Context>};
    if (head.at == 0) return left;
    if (may_be_equal(ir, registers[head.other].node, registers[head.at].node) ||
        (Index::plan.any_by_value && head.by_value))
      return compare_first<Ir>(ir, left, Index::is_last ? nullptr : operands,
                               Index::is_last ? 0 : count, registers);
    live &= head.spared;
  }
  if constexpr (!Index::is_last)
    return sift<typename Index::next, Ir, Context>(ir, registers[0].node, operands, count,
                                                   registers);
  return {};
}

template <class Index>
constexpr int places_from() {
  if constexpr (Index::is_last) {
    return Index::plan.place_count;
  } else {
    return most(Index::plan.place_count, places_from<typename Index::next>());
  }
}

template <const auto& Rules, std::uint64_t Root, class Ir, class Context>
struct root_indices {
  static constexpr sifter<Ir, Context> first = &sift_nothing<Ir, Context>;
  static constexpr int places = 1;
};
template <const auto& Rules, std::uint64_t Root, class Ir, class Context>
  requires(folding_of<Rules, Root> == folding::none && has_rules_for<Rules, Root>)
struct root_indices<Rules, Root, Ir, Context> {
  static constexpr sifter<Ir, Context> first = &sift<root_index<Rules, Root, 0, Ir>, Ir, Context>;
  static constexpr int places = places_from<root_index<Rules, Root, 0, Ir>>();
};

template <const auto& Rules, class Ir, class Context,
          class Entries = std::make_index_sequence<table_of<Ir>::size + 1>>
struct set_indices;
template <const auto& Rules, class Ir, class Context, std::size_t... Entry>
struct set_indices<Rules, Ir, Context, std::index_sequence<Entry...>> {
  static constexpr table<sifter<Ir, Context>, table_of<Ir>::size> by_entry{
      {root_indices<Rules, root_of_kind<Rules, Ir, Entry>, Ir, Context>::first...}};

  using registers = match_register<Ir>[static_cast<std::size_t>(
      most_of({root_indices<Rules, root_of_kind<Rules, Ir, Entry>, Ir, Context>::places...}))];
};

template <class Ir>
GRAFT_INLINE constexpr cell<Ir>* operands_to_sift(const subject<Ir>& root) {
  return root.exists() ? nullptr : root.operands;
}

// The second half of a search. Gives true once that is over.
template <bool HasLists, class Ir, class Context, class Handler>
GRAFT_INLINE constexpr bool try_survivors(environment<Ir, Context>& shared, subject<Ir>& root,
                                          match_register<Ir>* registers,
                                          survivors<Ir, Context> left, Handler& on_match) {
  while (left.live != 0) {
    const index_tables<Ir, Context>& index = *left.index;
    const candidate& own = index.candidates[first_row(left.live)];
    if (!root.exists() && own.needs_root) return root.wanted = true;
    if (HasLists && own.has_lists) {
      if constexpr (HasLists) {
        if (yield_from<Ir, Context>(index.searches[own.decider - 1], shared, root, registers,
                                    on_match))
          return true;
      }
    } else {
      match_state<Ir, Context> match(shared, root.origin, root.type(shared.ir));
      const std::uint8_t* const held_in = index.slot_list + own.first_slot;
      for (std::size_t slot = own.slot_count; slot != 0; --slot)
        match.nodes[slot - 1] = registers[held_in[slot - 1]].node;
      const int arm = own.decider == 0 ? 0 : index.deciders[own.decider - 1](match, registers);
      if (arm != resolved::none && on_match(own.action + arm, match)) return true;
    }
    left.live &= left.live - 1;
    left = compare_first<Ir>(shared.ir, left, operands_to_sift(root), root.op.count, registers);
  }
  return false;
}

}  // namespace graft::detail
