// Searches a root through its index, and takes each candidate that is left from a table.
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

// The variants that have passed an index, for all sizes of one.
using survivors = row_set<2>;
inline constexpr std::uint64_t more_follow = std::uint64_t{1} << (rows_in_index - 64);

// `operands` is as in a subject, but null if that exists. Two registers are quicker than a subject.
template <class Ir>
using sifter = survivors (*)(const Ir&, view_t<Ir> origin, cell<Ir>* operands, std::size_t count,
                             match_register<Ir>*);

// What remains of an index at run time.
template <class Ir, class Context>
struct index_tables {
  sifter<Ir> sift;
  const candidate* candidates;
  const std::uint8_t* slot_list;
  const decider<Ir, Context>* deciders;
  const index_tables* next;
};

template <class T, int Size>
constexpr table<T, Size> first_of(const T* all) {
  table<T, Size> first{};
  for (int i = 0; i < Size; ++i) first.at[i] = all[i];
  return first;
}

// Stands for a kind value that several entries share.
inline constexpr std::uint8_t unsure_class = operators_in_index + 1;

// The index of a root's rows from `First` on, and the tables that remain of it at run time.
template <const auto& Rules, std::uint64_t Root, int First, class Ir>
struct root_index {
  static constexpr int words = words_for(rows_for<Rules, Root>.count - First);
  using rows = row_set<words>;

  static constexpr auto plan = plan_index<Ir, words,
                                          room_for_tests(rows_for<Rules, Root>.rows + First,
                                                         rows_for<Rules, Root>.count - First)>(
      rows_for<Rules, Root>.rows + First, rows_for<Rules, Root>.count - First,
      layout_of<Rules>.first_action);
  static constexpr int class_count = plan.class_count;

  static constexpr int end = First + plan.row_count;
  static constexpr bool is_last = end == rows_for<Rules, Root>.count;

  static constexpr auto class_by_entry = [] {
    using kinds = table_of<Ir>;
    table<std::uint8_t, kinds::size> all{};
    for (int i = 1; i < class_count; ++i) {
      for (std::size_t entry = kinds::index_of(plan.ops[i]); entry != kinds::size;
           entry = kinds::next_entry[entry])
        all.at[entry] = static_cast<std::uint8_t>(i);
    }
    return all;
  }();
  static constexpr auto class_by_key = by_kind_key<Ir>(class_by_entry, unsure_class);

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

  static constexpr auto candidates = first_of<candidate, plan.row_count>(plan.candidates);
  static constexpr auto slot_list = first_of<std::uint8_t, plan.slot_list_size>(plan.slot_list);

  template <int Row>
  struct registers_of {
    static constexpr std::uint8_t of(int position) { return plan.registers[Row][position]; }
  };

  // The indices are no template argument of it: symbols would grow with the set.
  template <class Context>
  static constexpr auto deciders = []<int... Each>(std::integer_sequence<int, Each...>) {
    return table<decider<Ir, Context>, sizeof...(Each)>{{&decide<
        typename decision_reader<Rules, plan.deciders[Each].rule, plan.deciders[Each].variant, Ir,
                                 registers_of<plan.deciders[Each].row>>::type,
        Ir, Context>...}};
  }(count_up<plan.decider_count>{});
};

template <class Index, class Ir>
GRAFT_INLINE constexpr std::size_t class_of(const Ir& ir, const view_t<Ir>& node) {
  if constexpr (counts_may_differ<Ir>) {
    return Index::class_by_entry.at[operator_index(ir, node)];
  } else {
    const std::size_t found = Index::class_by_key.at[kind_key(ir, node)];
    if (table_of<Ir>::by_value.any_test && found == unsure_class) [[unlikely]]
      return Index::class_by_entry.at[tested_kind_index(ir, node)];
    return found;
  }
}

template <class Index, int Test, class Ir>
GRAFT_INLINE constexpr void run_tests(const Ir& ir, const subject<Ir>& root,
                                      match_register<Ir>* registers, typename Index::rows& live) {
  constexpr auto own = Index::plan.tests[Test - 1];
  // A variant that tests its root is tried again once that is built.
  constexpr bool reads_root =
      own.step.kind != step_kind::count &&
      (own.step.at == 0 || (own.step.kind >= step_kind::equal && own.step.kind != step_kind::pure &&
                            own.step.other == 0));
  if (live.meets(own.rows) && (!reads_root || root.exists()) &&
      !run_folded_step<own.step>(ir, root, registers))
    live &= ~own.rows;
  if constexpr (own.next != 0) run_tests<Index, own.next>(ir, root, registers, live);
}

// Reads the place and its later siblings, and then what lies below them. `Sure` says that a row
// which needs the place has just been seen to be live.
template <class Index, int Place, bool Sure, class Ir>
GRAFT_INLINE constexpr void narrow(const Ir& ir, const subject<Ir>& root,
                                   match_register<Ir>* registers, typename Index::rows& live) {
  constexpr auto own = Index::plan.places[Place];
  if (!Sure && !live.meets(own.needed_by)) return;
  if constexpr (own.optional) {
    if (own.operand >= (own.parent == 0 ? root.count(ir) : arity(ir, registers[own.parent].node)))
      return live &= ~own.needed_by;
  }
  run_folded_step<load_step(Place, own.parent, own.operand, own.parent_op)>(ir, root, registers);
  if constexpr (own.table != 0) {
    const match_register<Ir>& read = registers[Place];
    live &= Index::masks.at[(own.table - 1) * Index::class_count +
                            (read.open ? class_of<Index>(ir, read.node) : 0)];
  }
  if constexpr (own.next_sibling != 0) {
    // Rows that need the same places have an operator with all those operands.
    constexpr bool alike = Index::plan.places[own.next_sibling].needed_by == own.needed_by;
    narrow<Index, own.next_sibling, alike>(ir, root, registers, live);
  }
  if constexpr (own.first_child != 0)
    narrow<Index, own.first_child, false>(ir, root, registers, live);
  if constexpr (own.first_test != 0) run_tests<Index, own.first_test>(ir, root, registers, live);
}

// The rows whose patterns match. Every driver shares this code.
template <class Index, class Ir>
constexpr survivors sift([[maybe_unused]] const Ir& ir, view_t<Ir> origin, cell<Ir>* operands,
                         std::size_t count, match_register<Ir>* registers) {
  // Only the operands are read here, so a root that does not exist may as well be fresh.
  [[maybe_unused]] const subject<Ir> root{
      origin,
      {},
      operands == nullptr ? root_state::existing : root_state::fresh,
      {0, count},
      operands};
  constexpr typename Index::rows all = Index::plan.all;
  constexpr auto top = Index::plan.places[0];
  typename Index::rows live = all;
  registers[0].node = origin;
  if constexpr (top.first_child != 0)
    narrow<Index, top.first_child, true>(ir, root, registers, live);
  if constexpr (top.first_test != 0) run_tests<Index, top.first_test>(ir, root, registers, live);
  return {live.words[0], (Index::words == 1 ? 0 : live.words[Index::words - 1]) |
                             (Index::is_last ? 0 : more_follow)};
}

template <class Ir>
constexpr survivors sift_nothing(const Ir& /*ir*/, view_t<Ir> /*origin*/, cell<Ir>* /*operands*/,
                                 std::size_t /*count*/, match_register<Ir>* /*registers*/) {
  return {};
}

// The first is for a root with no index, or the end of its indices.
template <const auto& Rules, std::uint64_t Root, int First, class Ir, class Context,
          bool Exists = folding_of<Rules, Root> == folding::none && has_rules_for<Rules, Root>>
struct indices_from {
  static constexpr index_tables<Ir, Context> tables{&sift_nothing<Ir>, nullptr, nullptr, nullptr,
                                                    nullptr};
  static constexpr int places = 1;
};
template <const auto& Rules, std::uint64_t Root, int First, class Ir, class Context>
struct indices_from<Rules, Root, First, Ir, Context, true> {
  using index = root_index<Rules, Root, First, Ir>;
  using later = indices_from<Rules, Root, index::end, Ir, Context, !index::is_last>;

  static constexpr index_tables<Ir, Context> tables{
      &sift<index, Ir>, index::candidates.at, index::slot_list.at,
      index::template deciders<Context>.at, &later::tables};
  static constexpr int places = most(index::plan.place_count, later::places);
};

template <const auto& Rules, class Ir, class Context,
          class Entries = std::make_index_sequence<table_of<Ir>::size + 1>>
struct set_indices;
template <const auto& Rules, class Ir, class Context, std::size_t... Entry>
struct set_indices<Rules, Ir, Context, std::index_sequence<Entry...>> {
  static constexpr const index_tables<Ir, Context>* by_entry[table_of<Ir>::size + 1] = {
      &indices_from<Rules, root_of_kind<Rules, Ir, Entry>, 0, Ir, Context>::tables...};
  static constexpr int places =
      most_of({indices_from<Rules, root_of_kind<Rules, Ir, Entry>, 0, Ir, Context>::places...});
};

template <class Ir>
GRAFT_INLINE constexpr survivors sift_subject(sifter<Ir> sift, const Ir& ir,
                                              const subject<Ir>& root,
                                              match_register<Ir>* registers) {
  return sift(ir, root.origin, root.exists() ? nullptr : root.operands, root.op.count, registers);
}

// Gives true once the search is over.
template <class Ir, class Context, class Handler>
GRAFT_INLINE constexpr bool try_survivors(environment<Ir, Context>& shared, subject<Ir>& root,
                                          match_register<Ir>* registers, survivors live,
                                          const index_tables<Ir, Context>* index,
                                          Handler& on_match) {
  while (live.meets(live)) {
    const bool is_low = live.words[0] != 0;
    const int row = is_low ? std::countr_zero(live.words[0]) : 64 + std::countr_zero(live.words[1]);
    if (row == rows_in_index) [[unlikely]] {
      index = index->next;
      live = sift_subject(index->sift, shared.ir, root, registers);
      continue;
    }
    const candidate& own = index->candidates[row];
    if (own.needs_root && !root.exists()) return root.wanted = true;
    match_state<Ir, Context> match(shared, root.origin, root.type(shared.ir));
    const std::uint8_t* const slots = index->slot_list + own.first_slot;
    for (std::size_t slot = own.slot_count; slot != 0; --slot)
      match.nodes[slot - 1] = registers[slots[slot - 1]].node;
    const int arm = own.decider == 0 ? 0 : index->deciders[own.decider - 1](match, registers);
    if (arm != resolved::none && on_match(own.action + arm, match)) return true;
    live = is_low ? survivors{live.words[0] & (live.words[0] - 1), live.words[1]}
                  : survivors{0, live.words[1] & (live.words[1] - 1)};
  }
  return false;
}

// The first half of a search, which needs no handler. Most subjects get no further.
template <const auto& Rules, class Ir, class Context>
class sifted {
  using indices = set_indices<Rules, Ir, Context>;

 public:
  GRAFT_INLINE constexpr sifted(const Ir& ir, const subject<Ir>& root, match_register<Ir>* room)
      : index_(indices::by_entry[root.op.kind]),
        registers_(room),
        live_(sift_subject(index_->sift, ir, root, room)) {}

  using registers = match_register<Ir>[static_cast<std::size_t>(indices::places)];

  GRAFT_INLINE constexpr bool any() const { return live_.meets(live_); }

  template <class Handler>
  GRAFT_INLINE constexpr bool operator()(environment<Ir, Context>& shared, subject<Ir>& root,
                                         Handler& on_match) const {
    return try_survivors(shared, root, registers_, live_, index_, on_match);
  }

 private:
  const index_tables<Ir, Context>* index_;
  match_register<Ir>* registers_;
  survivors live_;
};

}  // namespace graft::detail
