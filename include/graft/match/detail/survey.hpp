// What is known of a rule before it is lowered: its slots, choices, arms and mistakes.
#pragma once

#include <cstdint>
#include <string_view>

#include <graft/lower/limits.hpp>
#include <graft/lower/mistake.hpp>
#include <graft/pattern/op_list.hpp>

namespace graft::detail {

inline constexpr int max_checks = 64;
inline constexpr int max_registers = 96;

enum class slot_role : std::uint8_t { matched, local, shared_part };

struct slot {
  const symbol* name;  // `no_symbol` for a node that only a predicate or a use count looks at
  int scope;           // the named pattern that owns it, or 0 for the rule
  capture_kind kind;
  slot_role role;
  int link;  // the argument of a named pattern's output, a local's constant, or a shared part
};

enum class choice_kind : std::uint8_t { optional, alternative, commutation, list };

// One digit of a variant's number.
struct choice {
  choice_kind kind;
  std::uint64_t group;
  int count;
  int stride;
};

struct arm {
  int guard;  // a node, or 0 for none
  int result;
  int new_nodes;
};

// A fold or a stated type, which must be computed before the result `owner` is built.
struct duty {
  int node;
  int owner;
};

struct rule_survey {
  fault problem;
  // By node: a capture's slot, a choice's index, or where a fold, stated type or proof is kept.
  int index[max_rule_nodes];
  slot slots[max_slots];
  int slot_count;
  choice choices[max_choices];
  int choice_count;
  int variant_count;
  int list_steps;  // combinations of list entries
  arm arms[max_arms];
  int arm_count;
  int constant_count;
  int type_count;
  int proofs[max_arms];
  int proof_count;
  duty duties[max_constants + max_types];
  int duty_count;
  int clauses[max_rule_nodes];
  int clause_count;
  int matched_ops[max_rule_nodes];  // the operator nodes of the pattern
  int matched_op_count;
  slot_mask rests;
  slot_mask used;       // matched captures that the result or a clause names
  bool conditional;     // something besides its pattern can make it decline
  bool computes;        // a lambda builds part of its result
  bool needs_decision;  // it has guards, folds or stated types
  bool reads_constants;
  bool reads_types;
  bool counts_uses;
  bool makes_constants;
  bool rebuilds;
};

// The operator that the node stands for, at one combination of list entries.
constexpr const symbol* op_at(const syntax* nodes, const rule_survey& survey, int at, int step) {
  const symbol* name = nodes[at].name;
  if (nodes[at].what == form::op) return name;
  const choice& list = survey.choices[survey.index[at]];
  return name->entries[step / list.stride % list.count % name->entry_count];
}

}  // namespace graft::detail
