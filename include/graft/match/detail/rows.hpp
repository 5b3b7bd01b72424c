// The variants of a whole set in source order, and those of them that can match one root.
#pragma once

#include <cstdint>

#include <graft/match/detail/lower.hpp>

namespace graft::detail {

struct row {
  int rule;
  int number;  // among the rule's variants
  const lowered_rule* owner;
  const variant* pattern;
};

// The programs of a variant's arms, which follow each other.
constexpr const instruction* programs_of(const row& one) {
  return one.owner->programs.code + program_entry(*one.owner, one.pattern->list_step, 0);
}

constexpr int program_size(const row& one) {
  const lowered_rule& rule = *one.owner;
  const int step = one.pattern->list_step;
  const bool last = step + 1 == rule.survey.list_steps && rule.survey.proof_count == 0;
  return (last ? rule.programs.size : program_entry(rule, step, rule.survey.arm_count)) -
         program_entry(rule, step, 0);
}

template <int Count>
struct row_list {
  row rows[Count + 1];
  std::uint64_t root_of[Count + 1];  // the id of its operator, or 0 for any node
  std::uint64_t roots[Count + 1];    // the distinct ones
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
    for (int number = 0; number < rules[rule]->variant_count; ++number) {
      const variant* pattern = &rules[rule]->variants[number].pattern;
      const std::uint64_t root = list.root_of[count] = pattern->positions[0].op->id;
      list.rows[count++] = {rule, number, rules[rule], pattern};
      if (root != last_root && !list.has_root(root)) list.roots[list.root_count++] = root;
      last_root = root;
    }
  }
  return list;
}

template <const auto& Rules>
inline constexpr auto all_rows =
    list_rows<lowered_set<Rules>::variant_count>(lowered_set<Rules>::rules, Rules.rule_count);

template <int Capacity>
struct root_rows {
  row rows[Capacity + 1];
  int count;
  bool needs_root;  // the root must exist as a node: it is captured, or a leaf
};

template <int Capacity>
constexpr root_rows<Capacity> select_rows(const row_list<Capacity>& all, std::uint64_t id) {
  root_rows<Capacity> found{};
  int count = 0;
  const std::uint64_t* const root_of = all.root_of;
  for (int i = 0; i < Capacity; ++i) {
    if (root_of[i] != id && root_of[i] != 0) continue;
    const row& taken = found.rows[count++] = all.rows[i];
    const position& root = taken.pattern->positions[0];
    if (root.op->arity == 0 || root.slots != 0 || root.open_ended || taken.owner->may_repeat_root)
      found.needs_root = true;
  }
  found.count = count;
  return found;
}

// The variants that can match a root with the operator `Root`; with 0, those for any root.
template <const auto& Rules, std::uint64_t Root>
inline constexpr auto rows_for = select_rows(all_rows<Rules>, Root);

// The operator whose rows serve the kind at `Index` in the IR's table: its own, or else 0.
template <const auto& Rules, class Table, std::size_t Index>
inline constexpr std::uint64_t root_of_kind =
    all_rows<Rules>.has_root(Table::ids[Index]) ? Table::ids[Index] : 0;

}  // namespace graft::detail
