// The index of one root on one IR, as the tables that remain of it at run time.
#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>

#include <graft/match/detail/index.hpp>
#include <graft/match/detail/list_search.hpp>

namespace graft::detail {

// Whether the kind's value alone cannot tell that a node has the operator.
template <class Ir>
constexpr bool takes_test(std::uint64_t op) {
  using kinds = table_of<Ir>;
  for (std::size_t entry = kinds::index_of(op); entry != kinds::size;
       entry = kinds::next_entry[entry]) {
    if (kinds::by_value.entries[kinds::values[entry]] == kinds::needs_test) return true;
  }
  return false;
}

struct kind_range {
  std::uint32_t least;
  std::uint32_t greatest;
};

// The index of a root's rows from `First` on, and the tables that remain of it at run time.
template <const auto& Rules, std::uint64_t Root, int First, class Ir>
struct root_index {
  using kinds = table_of<Ir>;

  static constexpr auto plan = plan_index<Ir, room_for_tests(rows_for<Rules, Root>.rows + First,
                                                             rows_for<Rules, Root>.count - First)>(
      rows_for<Rules, Root>.rows + First, rows_for<Rules, Root>.count - First,
      layout_of<Rules>.first_action);

  static constexpr int end = First + plan.row_count;
  static constexpr bool is_last = end == rows_for<Rules, Root>.count;
  using next = root_index<Rules, Root, end, Ir>;

  // The last class is for a kind value that several entries share. Its masks are those of class 0.
  static constexpr std::uint8_t unsure_class = plan.class_count;
  static constexpr int class_count = plan.class_count + 1;

  static constexpr auto class_by_entry = [] {
    table<std::uint8_t, kinds::size> all{};
    for (int i = 1; i < unsure_class; ++i) {
      for (std::size_t entry = kinds::index_of(plan.ops[i]); entry != kinds::size;
           entry = kinds::next_entry[entry])
        all.at[entry] = static_cast<std::uint8_t>(i);
    }
    return all;
  }();

  // For each place with a table, the rows that each class leaves.
  static constexpr table<row_set, plan.table_count * class_count> list_masks() {
    table<row_set, plan.table_count * class_count> all{};
    for (int number = 1; number < plan.place_count; ++number) {
      const place& own = plan.places[number];
      for (int i = 0; own.table != 0 && i < class_count; ++i) {
        all.at[(own.table - 1) * class_count + i] =
            (plan.all & ~own.tested_by) | (i == unsure_class ? 0 : plan.naming[own.table - 1][i]);
      }
    }
    return all;
  }

  // What `sift` reads, together so that one address serves for all.
  struct sieve {
    table<comparison_step, plan.comparison_count> comparisons;
    table<row_set, plan.table_count * class_count> masks;
    table<std::uint8_t, last_kind_key<Ir>> class_by_key;
  };
  static constexpr sieve data{first_of<comparison_step, plan.comparison_count>(plan.comparisons),
                              list_masks(), by_kind_key<Ir>(class_by_entry, unsure_class)};

  // The first class after `last` that takes a test, or else 0.
  static constexpr int tested_class_after(int last) {
    for (int i = last + 1; kinds::by_value.any_test && i < unsure_class; ++i) {
      if (takes_test<Ir>(plan.ops[i])) return i;
    }
    return 0;
  }

  static constexpr bool names_tested_class(int table) {
    int at = tested_class_after(0);
    while (at != 0 && plan.naming[table - 1][at] == 0) at = tested_class_after(at);
    return at != 0;
  }

  static constexpr int sibling(int number, int distance) {
    for (; distance != 0; --distance) number = plan.places[number].next_sibling;
    return number;
  }

  // How many siblings are read with the place, itself included. Rows that need the same places have
  // an operator with all those operands.
  static constexpr int group_size(int first) {
    int size = 1;
    for (int at = plan.places[first].next_sibling;
         at != 0 && !plan.places[at].optional &&
         plan.places[at].needed_by == plan.places[first].needed_by;
         at = plan.places[at].next_sibling)
      ++size;
    return size;
  }

  // The kind values that the parent of a place can have while a row needs that place.
  static constexpr kind_range parent_kinds(const place& own) {
    kind_range found{~std::uint32_t{0}, 0};
    for (int i = 1; i < unsure_class; ++i) {
      if ((plan.naming[plan.places[own.parent].table - 1][i] & own.needed_by) == 0) continue;
      for (std::size_t entry = kinds::find(plan.ops[i]); entry != kinds::size;
           entry = kinds::next_entry[entry])
        found = {least(found.least, kinds::values[entry]),
                 most(found.greatest, kinds::values[entry])};
    }
    return found;
  }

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

  template <class Context>
  static constexpr auto searches = []<int... Each>(std::integer_sequence<int, Each...>) {
    return table<list_searcher<Ir, Context>, sizeof...(Each)>{{&search_lists<
        list_variant<Rules, plan.searches[Each].rule, plan.searches[Each].variant, Ir, Context>,
        registers_of<plan.searches[Each].row>, Ir, Context>...}};
  }(count_up<plan.search_count>{});
};

}  // namespace graft::detail
