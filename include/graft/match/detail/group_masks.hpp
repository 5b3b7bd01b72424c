// Dispatch among many groups at once. For each position that they test, a table maps the kind found
// there to the groups that still can match. Only groups in every mask are entered, in order. This
// has the effect of nested switches without copying the groups that ignore a position.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <type_traits>

#include <graft/match/detail/op_classes.hpp>
#include <graft/match/detail/tree.hpp>

namespace graft::detail {

// With fewer groups, the optimiser merges their comparisons into switches by itself.
inline constexpr int least_masked_groups = 10;
inline constexpr int least_refined_tests = 5;

struct mask_column {
  int position;
  step load;              // `is` where the position is loaded already
  std::uint64_t testing;  // the groups that test it
};

struct mask_test {
  int column;
  std::uint64_t op;
  std::uint64_t groups;
};

struct mask_plan {
  mask_column columns[max_positions];
  int column_count;
  mask_test tests[max_run * max_positions];
  int test_count;
  std::uint64_t positions;
};

constexpr mask_plan plan_masks(const tree_row* rows, const group* groups, int count, int depth) {
  mask_plan made{};
  int column_of[max_positions]{};
  for (int at = 0; at < count; ++at) {
    if (groups[at].finished) continue;
    const step_list& code = *rows[groups[at].first].code;
    const level& tests = code.levels[depth];
    for (int i = tests.begin; i < tests.end; ++i) {
      if (code_of(code.steps[i].word) != step_code::is) continue;
      const int position = position_of(code.steps[i].word);
      if ((made.positions >> position & 1U) == 0) {
        made.positions |= std::uint64_t{1} << position;
        const bool loads = i > tests.begin && code_of(code.steps[i - 1].word) == step_code::load;
        made.columns[column_of[position] = made.column_count++] = {
            position, code.steps[loads ? i - 1 : i], 0};
      }
      made.columns[column_of[position]].testing |= std::uint64_t{1} << at;
      made.tests[made.test_count++] = {column_of[position], code.steps[i].data,
                                       std::uint64_t{1} << at};
    }
  }
  return made;
}

template <class Node, int First, int Count>
inline constexpr mask_plan mask_plan_of =
    plan_masks(Node::node.rows, Node::node.groups + First, Count, Node::depth);

template <int Count>
using group_mask = std::conditional_t<
    (Count <= 8), std::uint8_t,
    std::conditional_t<(Count <= 16), std::uint16_t,
                       std::conditional_t<(Count <= 32), std::uint32_t, std::uint64_t>>>;

// Tables are indexed by kind value where those are small, and else by entry. So too where many of a
// column's tests are for kinds that share a value, as comparisons may: each group would be entered.
template <class Table>
constexpr bool masks_by_value(const mask_plan& made, int column) {
  int refined = 0;
  for (int i = 0; Table::by_value.any_test && i < made.test_count; ++i) {
    const mask_test& test = made.tests[i];
    if (test.column != column || test.op == ops::constant.id) continue;
    refined += Table::refined[Table::find(test.op)] ? 1 : 0;
  }
  return Table::dense && refined < least_refined_tests;
}

// The last key is for nodes that are no listed kind.
template <class Ir, bool ByValue>
inline constexpr std::size_t last_mask_key = ByValue ? last_value_key<Ir> : table_of<Ir>::size;

template <bool ByValue, class Ir>
GRAFT_INLINE constexpr std::size_t mask_key(const Ir& ir, view_t<Ir> view) {
  if constexpr (ByValue) {
    return value_key(ir, view);
  } else {
    return kind_index(ir, view);
  }
}

template <class Mask, std::size_t Size>
struct group_masks {
  Mask of[Size];
};

template <class Ir, int Count, bool ByValue>
constexpr auto make_masks(const mask_plan& made, int column) {
  using table = table_of<Ir>;
  using mask = group_mask<Count>;
  group_masks<mask, last_mask_key<Ir, ByValue> + 1> masks{};
  const std::uint64_t indifferent =
      ~made.columns[column].testing & ~std::uint64_t{0} >> (64 - Count);
  for (mask& groups : masks.of) groups = static_cast<mask>(indifferent);
  for (int i = 0; i < made.test_count; ++i) {
    const mask_test& test = made.tests[i];
    if (test.column != column) continue;
    for (std::size_t entry = table::find(test.op); entry != table::size;
         entry = table::index_of(test.op, entry + 1)) {
      masks.of[ByValue ? table::values[entry] : entry] |= static_cast<mask>(test.groups);
    }
  }
  return masks;
}

template <class Ir, class Node, int First, int Count, int Column, bool ByValue>
inline constexpr auto masks_of =
    make_masks<Ir, Count, ByValue>(mask_plan_of<Node, First, Count>, Column);

}  // namespace graft::detail
