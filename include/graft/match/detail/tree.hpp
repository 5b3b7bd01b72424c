// The shape of the decision tree, one node at a time.
//
// A node holds the variants that agree down to some depth, and groups them by their operator tests
// at the next. Groups are tried in order. A variant joins an earlier group only across groups that
// cannot match the same subject, so the winner is the one that source order gives.
#pragma once

#include <cstdint>

#include <graft/match/detail/rows.hpp>
#include <graft/match/detail/steps.hpp>

namespace graft::detail {

struct tree_row {
  int rule;
  int variant;
  const step_list* code;
};

struct group {
  int first;  // row
  int count;
  bool finished;  // one variant, with no operator left to test
};

// A run of groups is dispatched through one 64-bit mask.
inline constexpr int max_run = 64;

template <int Capacity>
struct tree_node {
  tree_row rows[Capacity + 1];
  group groups[Capacity + 1];
  int group_count;
};

// `group_of` is scratch space for `count` numbers. Returns the number of groups.
constexpr int split_rows(const tree_row* rows, int count, int depth, tree_row* sorted,
                         group* groups, int* group_of) {
  struct summary {
    const step_list* code;
    std::uint64_t hash;
    std::uint64_t digests;
    std::uint64_t tested;
  };
  summary run[max_run]{};
  int group_count = 0;
  for (int i = 0; i < count; ++i) {
    const step_list& code = *rows[i].code;
    const bool finished = depth >= code.level_count;
    const level tests = finished ? level{} : code.levels[depth];
    int joined = -1;
    const int run_start = (group_count - 1) / max_run * max_run;
    for (int at = group_count - 1; !finished && at >= run_start; --at) {
      const summary& other = run[at - run_start];
      if (((other.digests ^ tests.digests) & other.tested & tests.tested) != 0) continue;
      if (other.hash == tests.hash && !groups[at].finished &&
          other.code->levels[depth].end == tests.end &&
          same_steps(*other.code, code, tests.begin, tests.end)) {
        joined = at;
      }
      break;
    }
    if (joined < 0) {
      run[group_count % max_run] = {&code, tests.hash, tests.digests, tests.tested};
      groups[joined = group_count++] = {0, 0, finished};
    }
    group_of[i] = joined;
    ++groups[joined].count;
  }
  for (int at = 0, first = 0; at < group_count; ++at) groups[at].first = first += groups[at].count;
  for (int i = count; i-- > 0;) sorted[--groups[group_of[i]].first] = rows[i];
  return group_count;
}

template <int Count>
constexpr tree_node<Count> split(const tree_row* rows, int depth) {
  tree_node<Count> node{};
  int group_of[Count + 1]{};
  node.group_count = split_rows(rows, Count, depth, node.rows, node.groups, group_of);
  return node;
}

template <const auto& Rules, int Rule, int Variant>
inline constexpr step_list steps_of_variant =
    steps_for(lowered<Rules, Rule>, lowered<Rules, Rule>.variants[Variant].pattern);

// Each node is a constant evaluation of its own, which keeps them all within compilers' limits.
template <const auto& Rules, std::uint64_t Root, class Rows = count_up<rows_for<Rules, Root>.count>>
struct tree_root;
template <const auto& Rules, std::uint64_t Root, int... Row>
struct tree_root<Rules, Root, std::integer_sequence<int, Row...>> {
  static constexpr const row* selected = rows_for<Rules, Root>.rows;
  static constexpr tree_row rows[sizeof...(Row) + 1] = {
      {selected[Row].rule, selected[Row].number,
       &steps_of_variant<Rules, selected[Row].rule, selected[Row].number>}...};
  static constexpr int depth = 0;
  static constexpr auto node = split<sizeof...(Row)>(rows, depth);
};

template <class Parent, int Group>
struct tree_branch {
  static constexpr int depth = Parent::depth + 1;
  static constexpr auto node = split<Parent::node.groups[Group].count>(
      Parent::node.rows + Parent::node.groups[Group].first, depth);
};

}  // namespace graft::detail
