// Dispatch among many groups at once. For each position that they test, a table maps the kind found
// there to the groups that still can match. Only groups in every mask are entered, in order. This
// has the effect of nested switches without copying the groups that ignore a position.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <type_traits>

#include <graft/ir/detail/read.hpp>
#include <graft/match/detail/tree.hpp>

namespace graft::detail {

// With fewer groups, comparing kinds one group after another is as quick.
inline constexpr int least_sieved_groups = 5;
// In a small inlined set, the optimiser merges those comparisons into switches by itself.
inline constexpr int least_sieved_inline = 10;

struct sieve_column {
  int position;
  step load;              // `is` where the position is loaded already
  std::uint64_t testing;  // the groups that test it
};

struct sieve_test {
  int column;
  std::uint64_t op;
  std::uint64_t groups;
};

struct sieve {
  sieve_column columns[max_positions];
  int column_count;
  sieve_test tests[max_run * max_positions];
  int test_count;
  std::uint64_t positions;
};

constexpr sieve make_sieve(const row* rows, const group* groups, int count, int depth) {
  sieve made{};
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
inline constexpr sieve sieve_of =
    make_sieve(Node::node.rows, Node::node.groups + First, Count, Node::depth);

template <int Count>
using sieve_mask = std::conditional_t<
    (Count <= 8), std::uint8_t,
    std::conditional_t<(Count <= 16), std::uint16_t,
                       std::conditional_t<(Count <= 32), std::uint32_t, std::uint64_t>>>;

// Tables are indexed by kind value where those are small, and else by entry. So too where many of a
// column's tests are for kinds that share a value, as comparisons may: each group would be entered.
template <class Table>
constexpr bool sifts_by_value(const sieve& made, int column) {
  int refined = 0;
  for (int i = 0; Table::by_value.any_test && i < made.test_count; ++i) {
    const sieve_test& test = made.tests[i];
    if (test.column != column || test.op == ops::constant.id) continue;
    refined += Table::refined[Table::find(test.op)] ? 1 : 0;
  }
  return Table::dense && refined < least_sieved_groups;
}

// A table with room for every byte needs no test of the range.
template <class Ir>
concept has_byte_kinds = !requires { Ir::kind_count; } && requires(const Ir& ir, view_t<Ir> view) {
  { ir.kind(view) } -> std::same_as<std::uint8_t>;
};

// The last key is for nodes that are no listed kind.
template <class Ir, bool ByValue>
inline constexpr std::size_t last_sieve_key = !ByValue             ? table_of<Ir>::size
                                              : has_byte_kinds<Ir> ? 256
                                                                   : table_of<Ir>::value_limit;

template <bool ByValue, class Ir>
GRAFT_INLINE constexpr std::size_t sieve_key(const Ir& ir, view_t<Ir> view) {
  if constexpr (!ByValue) {
    return kind_index(ir, view);
  } else if constexpr (has_byte_kinds<Ir>) {
    return kind_value(ir, view);
  } else {
    return clamped_kind_value(ir, view);
  }
}

template <class Mask, std::size_t Size>
struct sieve_masks {
  Mask of[Size];
};

template <class Ir, int Count, bool ByValue>
constexpr auto make_masks(const sieve& made, int column) {
  using table = table_of<Ir>;
  using mask = sieve_mask<Count>;
  sieve_masks<mask, last_sieve_key<Ir, ByValue> + 1> masks{};
  const std::uint64_t indifferent =
      ~made.columns[column].testing & ~std::uint64_t{0} >> (64 - Count);
  for (mask& groups : masks.of) groups = static_cast<mask>(indifferent);
  for (int i = 0; i < made.test_count; ++i) {
    const sieve_test& test = made.tests[i];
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
    make_masks<Ir, Count, ByValue>(sieve_of<Node, First, Count>, Column);

}  // namespace graft::detail
