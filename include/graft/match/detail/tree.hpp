// Merges the variants of one root into a tree of steps.
//
// The variants that agree down to some depth are grouped by their operators at the next. A node's
// children are its choice points: they are tried in order, and when one fails or declines the
// search goes on with the next. A variant joins an earlier group only across groups that cannot
// match the same subject, so matches come in source order.
#pragma once

#include <cstdint>

#include <graft/match/detail/rows.hpp>
#include <graft/match/detail/steps.hpp>

namespace graft::detail {

// Nodes lie in prefix order. A position has the register of its own number.
struct tree_node {
  int first_step;
  int tests;   // steps on operators
  int checks;  // the steps after those, in a node with a row
  int size;    // of the subtree
  int child_count;
  int row;  // the variant that has matched here, or `none`
};

// What merging reads of a variant. It need not outlive its rule.
struct tree_row {
  const resolved::variant* pattern;
  int index;
};

class tree_writer {
 public:
  // `nodes` needs room for `max_positions` for each row, and `steps` for `max_variant_steps`.
  constexpr tree_writer(tree_node* nodes, match_step* steps, bool with_effects)
      : nodes_(nodes), first_step_(steps), next_step_(steps), with_effects_(with_effects) {}

  // `rows` is put in another order. `scratch` has room for as many. The first node is the root.
  constexpr void run(tree_row* rows, int count, const symbol& root, tree_row* scratch,
                     int* groups) {
    scratch_ = scratch;
    groups_ = groups;
    for (int i = 0; i < max_positions && count != 0; ++i)
      registers_[i] = static_cast<std::uint8_t>(i);
    // Every variant of a root with a fixed arity needs all its operands.
    loaded_operands_ = root.arity > 0 ? root.arity : 0;
    for (int i = 0; i < loaded_operands_; ++i) *next_step_++ = load_step(i + 1, 0, i, root.id);
    node_count_ = 1;
    nodes_[0] = {0, loaded_operands_, 0, 0, 0, resolved::none};
    split(0, rows, count, {0, 1});
  }

  constexpr int node_count() const { return node_count_; }

 private:
  // The positions at one depth.
  struct level {
    int begin;
    int end;
  };

  enum class relation : std::uint8_t { same, overlapping, disjoint };

  static constexpr bool has_tests(const resolved::variant& pattern, level at) {
    for (int i = at.begin; i < at.end; ++i) {
      if (pattern.positions[i].op->id != 0) return true;
    }
    return false;
  }

  static constexpr relation compare(const resolved::variant& first, const resolved::variant& second,
                                    level at) {
    relation found = relation::same;
    for (int i = at.begin; i < at.end; ++i) {
      const resolved::position& left = first.positions[i];
      const resolved::position& right = second.positions[i];
      if (left.op->id != right.op->id && left.op->id != 0 && right.op->id != 0)
        return relation::disjoint;
      if (left.op->id != right.op->id || left.arity != right.arity ||
          left.open_ended() != right.open_ended())
        found = relation::overlapping;
    }
    return found;
  }

  // Sorts the rows by group. A group is known by the index of its first row.
  constexpr void group(tree_row* rows, int count, level at) {
    for (int i = 0; i < count; ++i) {
      groups_[i] = i;
      for (int earlier = has_tests(*rows[i].pattern, at) ? i : 0; earlier-- > 0;) {
        if (groups_[earlier] != earlier) continue;
        const relation found = compare(*rows[earlier].pattern, *rows[i].pattern, at);
        if (found == relation::same) groups_[i] = earlier;
        if (found != relation::disjoint) break;
      }
    }
    int sorted = 0;
    for (int first = 0; first < count; ++first) {
      for (int i = first; groups_[first] == first && i < count; ++i) {
        if (groups_[i] == first) scratch_[sorted++] = rows[i];
      }
    }
    for (int i = 0; i < count; ++i) rows[i] = scratch_[i];
  }

  constexpr void split(int parent, tree_row* rows, int count, level at) {
    group(rows, count, at);
    for (int first = 0, end = 1; first < count; first = end++) {
      const resolved::variant& pattern = *rows[first].pattern;
      while (end < count && has_tests(pattern, at) &&
             compare(pattern, *rows[end].pattern, at) == relation::same)
        ++end;
      const int own = node_count_++;
      ++nodes_[parent].child_count;
      const match_step* const start = next_step_;
      level below = write_tests(pattern, at);
      while (end == first + 1 && below.begin != below.end) below = write_tests(pattern, below);
      nodes_[own] = {static_cast<int>(start - first_step_),
                     static_cast<int>(next_step_ - start),
                     0,
                     1,
                     0,
                     resolved::none};
      if (end == first + 1) {
        finish(nodes_[own], rows[first]);
      } else {
        split(own, rows + first, end - first, below);
      }
    }
    nodes_[parent].size = node_count_ - parent;
  }

  constexpr void write_load(const resolved::variant& pattern, int at) {
    const resolved::position& here = pattern.positions[at];
    if (at > loaded_operands_)
      *next_step_++ = load_step(at, here.parent, here.index, pattern.positions[here.parent].op->id);
  }

  // Returns the next level. The dispatch on the root has tested its operator.
  constexpr level write_tests(const resolved::variant& pattern, level at) {
    level below{at.end, at.end};
    for (int i = at.begin; i < at.end; ++i) {
      const resolved::position& here = pattern.positions[i];
      if (here.op->id == 0) continue;
      below.end += here.arity;
      write_load(pattern, i);
      if (i != 0) *next_step_++ = operator_step(here, registers_[i]);
      if (here.op->arity == variadic) *next_step_++ = count_step(here, registers_[i]);
    }
    return below;
  }

  constexpr void finish(tree_node& leaf, const tree_row& own) {
    const match_step* const start = next_step_;
    for (int at = 1; at < own.pattern->position_count; ++at) {
      if (own.pattern->positions[at].op->id == 0) write_load(*own.pattern, at);
    }
    next_step_ = write_checks(*own.pattern, 0, own.pattern->position_count, registers_,
                              with_effects_, next_step_);
    leaf.checks = static_cast<int>(next_step_ - start);
    leaf.row = own.index;
  }

  tree_node* nodes_;
  const match_step* first_step_;
  match_step* next_step_;
  bool with_effects_;
  tree_row* scratch_ = nullptr;
  int* groups_ = nullptr;
  int node_count_ = 0;
  int loaded_operands_ = 0;
  std::uint8_t registers_[max_positions]{};
};

// The symbol of the root that these rows are for. Those that match any root do not tell.
constexpr const symbol& root_symbol(const row* rows, int count) {
  for (int i = 0; i < count; ++i) {
    if (const symbol& op = *rows[i].pattern->positions[0].op; op.id != any_root) return op;
  }
  return no_symbol;
}

// Sparse, and only compiled with.
template <int Rows>
struct tree {
  tree_node nodes[Rows * max_positions + 1];
  match_step steps[(Rows + 1) * max_variant_steps];
  int registers;

  constexpr int child(int parent, int which) const {
    int at = parent + 1;
    for (; which > 0; --which) at += nodes[at].size;
    return at;
  }
};

template <int Rows>
constexpr tree<Rows> merge_rows(const row* rows, bool with_effects) {
  tree<Rows> merged{};
  tree_row own[Rows + 1]{};
  tree_row scratch[Rows + 1]{};
  int groups[Rows + 1]{};
  merged.registers = 1 + most(root_symbol(rows, Rows).arity, 0);
  for (int i = 0; i < Rows; ++i) {
    own[i] = {rows[i].pattern, i};
    if (rows[i].pattern->position_count > merged.registers)
      merged.registers = rows[i].pattern->position_count;
  }
  tree_writer(merged.nodes, merged.steps, with_effects)
      .run(own, Rows, root_symbol(rows, Rows), scratch, groups);
  return merged;
}

}  // namespace graft::detail
