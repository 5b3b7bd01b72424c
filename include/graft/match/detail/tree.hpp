// The shape of the decision tree, one node at a time.
//
// A node holds the variants that agree down to some depth, and groups them by their operator tests
// at the next. Groups are tried in order. A variant joins an earlier group only across groups that
// cannot match the same subject, so the winner is the one that source order gives.
#pragma once

#include <cstdint>

#include <graft/match/detail/lower.hpp>

namespace graft::detail {

struct row {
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
  row rows[Capacity + 1];
  group groups[Capacity + 1];
  int group_count;
};

// `group_of` is scratch space for `count` numbers. Returns the number of groups.
constexpr int split_rows(const row* rows, int count, int depth, row* sorted, group* groups,
                         int* group_of) {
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
constexpr tree_node<Count> split(const row* rows, int depth) {
  tree_node<Count> node{};
  int group_of[Count + 1]{};
  node.group_count = split_rows(rows, Count, depth, node.rows, node.groups, group_of);
  return node;
}

template <int Capacity>
struct root_rows {
  row rows[Capacity + 1];
  int count;
  bool needs_root;
};

// The variants that can match a root with the operator `id`; with 0, those for any root.
template <int Capacity>
constexpr root_rows<Capacity> rows_for(const row* all, std::uint64_t id) {
  root_rows<Capacity> found{};
  int count = 0;
  for (const row* candidate = all; candidate != all + Capacity; ++candidate) {
    if (candidate->code->root != id && candidate->code->root != 0) continue;
    found.rows[count++] = *candidate;
    found.needs_root |= candidate->code->needs_root;
  }
  found.count = count;
  return found;
}

template <int Count>
struct row_list {
  row rows[Count + 1];
  std::uint64_t roots[Count + 1];  // the distinct ones
  int root_count;

  constexpr bool has_root(std::uint64_t id) const {
    for (int i = 0; i < root_count; ++i) {
      if (roots[i] == id) return true;
    }
    return false;
  }
};

template <int Count>
constexpr row_list<Count> list_rows(const lowered_rule* const* rules, int rule_count) {
  row_list<Count> list{};
  int count = 0;
  std::uint64_t last_root = ~std::uint64_t{0};
  for (int rule = 0; rule < rule_count; ++rule) {
    for (int variant = 0; variant < rules[rule]->variant_count; ++variant) {
      const step_list* code = &rules[rule]->variants[variant].code;
      list.rows[count++] = {rule, variant, code};
      if (code->root != last_root && !list.has_root(code->root))
        list.roots[list.root_count++] = code->root;
      last_root = code->root;
    }
  }
  return list;
}

template <const auto& Rules>
inline constexpr auto all_rows =
    list_rows<lowered_set<Rules>::variant_count>(lowered_set<Rules>::rules, Rules.rule_count);

// Each node is a constant evaluation of its own, which keeps them all within compilers' limits.
template <const auto& Rules, std::uint64_t Root>
struct tree_root {
  static constexpr auto selected =
      rows_for<lowered_set<Rules>::variant_count>(all_rows<Rules>.rows, Root);
  static constexpr int depth = 0;
  static constexpr auto node = split<selected.count>(selected.rows, depth);
};

template <class Parent, int Group>
struct tree_branch {
  static constexpr int depth = Parent::depth + 1;
  static constexpr auto node = split<Parent::node.groups[Group].count>(
      Parent::node.rows + Parent::node.groups[Group].first, depth);
};

}  // namespace graft::detail
