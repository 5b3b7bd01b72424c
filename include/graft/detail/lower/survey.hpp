// The notes that the passes of lowering share about a rule's syntax, until the rule is resolved.
#pragma once

#include <cstdint>
#include <string_view>

#include <graft/detail/lower/rule.hpp>
#include <graft/pattern/op_list.hpp>

namespace graft::detail::resolved {

// From the one that varies slowest among a rule's variants to the one that varies fastest.
enum class choice_kind : std::uint8_t { optional, alternative, commutation, list };

// One digit of a variant's number.
struct choice {
  choice_kind kind;
  std::uint64_t group;
  int count;
  int stride;
};

struct survey {
  const syntax* nodes;
  rule& out;
  choice choices[max_choices];
  int choice_count;
  int variant_count;
  slot_mask used;  // the matched captures that a clause or a result names

  // By node of the pattern.
  int slot_of[max_rule_nodes];
  int choice_of[max_rule_nodes];
  int guard_of[max_rule_nodes];  // the part for its `when`, `where`, field or literal, or `none`

  int argument_of[max_slots];  // the node that the output of a named pattern must match too, or 0

  constexpr void fail(mistake what, std::string_view subject = {}) {
    if (out.problem.what == mistake::none) out.problem = {what, subject};
  }

  // Takes the next of `limit` places.
  constexpr int reserve(int& count, int limit, std::string_view too_many) {
    if (count == limit) return fail(mistake::too_large, too_many), 0;
    return count++;
  }

  constexpr int find_slot(std::uint64_t id, int scope) const {
    const slot* const slot_table = out.slot_table;
    for (int i = 0, count = out.slot_count; i < count; ++i) {
      if (slot_table[i].name->id == id && slot_table[i].scope == scope) return i;
    }
    return none;
  }

  // For the capture at `at`, or without a name for any other node.
  constexpr int add_slot(int at, int scope, slot_role role) {
    if (out.slot_count == max_slots) return fail(mistake::too_large, "more than 32 captures"), 0;
    const bool named = nodes[at].what == form::capture;
    out.slot_table[out.slot_count] = {named ? nodes[at].name : &no_symbol,
                                      scope,
                                      named ? kind_at(at) : capture_kind::any,
                                      role,
                                      at,
                                      0,
                                      0,
                                      &no_symbol};
    return out.slot_count++;
  }

  constexpr int find_choice(choice_kind kind, std::uint64_t group) const {
    for (int i = 0; i < choice_count; ++i) {
      if (choices[i].kind == kind && choices[i].group == group) return i;
    }
    return none;
  }

  constexpr int add_choice(choice_kind kind, std::uint64_t group, int count) {
    if (const int found = find_choice(kind, group); found != none) return found;
    const int added = reserve(choice_count, max_choices, "more than 32 choices");
    choices[added] = {kind, group, count, 1};
    return added;
  }

  // Whether the node is an operator or a list, and each operator that it stands for passes.
  template <class Test>
  constexpr bool every_entry(int at, const Test& test) const {
    if (nodes[at].what == form::op) return test(*nodes[at].name);
    bool passes = nodes[at].what == form::op_list;
    if (passes) for_each_entry(*nodes[at].name, [&](const symbol& op) { passes &= test(op); });
    return passes;
  }

  // Only a list in the pattern can start a group.
  constexpr void check_list(int at, bool in_pattern) {
    const syntax& node = nodes[at];
    const auto fits = [&](const symbol& op) { return op.arity == node.arity || op.arity < 0; };
    if (!every_entry(at, fits)) {
      const bool none_fits = every_entry(at, [&](const symbol& op) { return !fits(op); });
      fail(none_fits ? mistake::operand_count : mistake::lists_do_not_fit, node.name->name);
    }
    choice_of[at] = add_list(*node.name, in_pattern);
  }

  constexpr int add_list(const symbol& list, bool in_pattern) {
    if (!in_pattern && find_choice(choice_kind::list, list.id) == none)
      return fail(mistake::list_not_in_pattern, list.name), 0;
    for (int i = 0; i < list.entry_count; ++i) {
      if (is_follower(*list.entries[i])) add_list(followed_by(*list.entries[i]), in_pattern);
    }
    const int group = add_choice(choice_kind::list, list.id, list.entry_count);
    if (list.entry_count > choices[group].count) choices[group].count = list.entry_count;
    return group;
  }

  constexpr capture_kind kind_at(int at) const {
    return static_cast<capture_kind>(nodes[at].value);
  }
  constexpr bool is_capture(int at, capture_kind kind) const {
    return nodes[at].what == form::capture && kind_at(at) == kind;
  }
  constexpr bool is_rest(int at) const { return is_capture(at, capture_kind::rest); }

  constexpr bool is_variadic(int at) const {
    return every_entry(at, [](const symbol& op) { return op.arity == variadic; });
  }

  // The operator that a list stands for, at one combination of list entries.
  constexpr const symbol* entry_of(const symbol& list, int list_step) const {
    const choice& group = choices[find_choice(choice_kind::list, list.id)];
    const symbol* entry = list.entries[list_step / group.stride % group.count % list.entry_count];
    return is_follower(*entry) ? entry_of(followed_by(*entry), list_step) : entry;
  }
};

}  // namespace graft::detail::resolved
