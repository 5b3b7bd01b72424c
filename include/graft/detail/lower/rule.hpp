// A resolved rule: what a rule means, with nothing of its spelling left. The matcher, the builder
// and every check read this one form, so what is proved is what runs.
//
// The pattern has become plain variants. The guards and results have become parts, in which each
// capture has its slot, each list its operator and each new node its type.
#pragma once

#include <cstdint>

#include <graft/detail/lower/limits.hpp>
#include <graft/detail/lower/mistake.hpp>
#include <graft/pattern/detail/syntax.hpp>

namespace graft::detail::resolved {

// Stands where there is no index.
inline constexpr int none = -1;

enum class slot_role : std::uint8_t {
  matched,  // bound by the pattern
  local,    // a constant, a type or a node from `.with`
  shared,   // a part of a result that `as` names
  element,  // each operand in turn, in a map
};

// The place of one capture.
struct slot {
  const symbol* name;  // `no_symbol` for a node that only a predicate or a use count looks at
  int scope;           // tells the captures of a named pattern from the rule's own, which have 0
  capture_kind kind;
  slot_role role;
  int written_at;  // sorts captures as the rule's text has them
  int kept_at;     // of a local: its place among the constants, the types or the nodes of a match
  int definition;  // of a shared part or a local node: the part that it stands for
  const symbol* field;  // a payload capture is that field of the node in its slot
};

// A node of the subject that a variant reaches. Positions are numbered level by level from the
// root, so variants that agree down to a level number the next one alike. Those that are
// *floating*, which only a search of a list can find, come after all the others, in the order of
// that search.
struct position {
  const symbol* op;  // `no_symbol` for any node
  int parent;
  int index;  // among its parent's operands
  int first;  // the position of its first operand
  int arity;  // the operands that have a fixed place
  int list;   // the list pattern that takes its other operands, or `none`
  slot_mask slot_set;
  const syntax* written_literal;  // read it through `literal()`
  bool has_literal;

  constexpr scalar literal() const { return literal_of(*written_literal); }
  constexpr bool open_ended() const { return list != none; }
  // Whether the pattern asks nothing of the node's operands.
  constexpr bool is_whole() const { return op->arity == 0 && list == none; }
};

// A rest capture or an operand pattern, in a list pattern. Of `rest` and `position`, one is `none`.
struct list_item {
  int rest;
  int position;
  bool repeats;  // the rest is bound by an earlier item

  friend constexpr bool operator==(const list_item&, const list_item&) = default;
};

// The operands of a variadic node from its first rest capture on, or all those of `any_order` or of
// a chain. Inside a pattern, a chain with one operand pattern also matches a lone term, so its
// position has no operator. The rest of an `any_order` is its last item.
struct list_pattern {
  const symbol* op;  // as written: a variadic operator or a chain
  int position;
  bool any_order;
  int first_item;
  int item_count;
};

// Whether the node is matched without a name, and so is dropped: it must have no effects.
constexpr bool is_unnamed(const position& here, int at) {
  return here.slot_set == 0 && !here.has_literal && here.is_whole() &&
         (at != 0 || here.op->id == 0);
}

// Two positions that hold one capture. The first has the lower number.
struct equality {
  int first;
  int second;
  sameness how;

  friend constexpr bool operator==(const equality&, const equality&) = default;
};

// A hash of each operator or literal test with the path to it, to find similar patterns quickly.
struct digest {
  std::uint64_t features[2 * max_positions + 1];  // ends with 0
  int count;
  std::uint64_t deepest;
  std::uint64_t bits;  // one for each feature
};

// One plain pattern: no commutation, optional operator, alternative or operator list is left in it.
struct variant {
  position positions[max_positions];
  int position_count;  // not counting those that float
  int all_positions;
  equality equalities[max_positions];
  int equality_count;  // likewise
  int all_equalities;
  list_pattern lists[max_list_patterns];
  int list_count;
  list_item items[max_list_items];
  int item_count;
  int slot_position[max_slots];  // of each bound slot; for a rest capture, its first list's
  slot_mask bound;
  slot_mask single_uses;
  int guards[max_positions];  // the parts that the pattern itself requires, in the order tried
  int guard_count;
  bool compares_names;  // an equality is `renamed`, which is left to the decision
  int list_step;        // which combination of list entries it has
  digest summary;
  std::uint64_t hash;  // to find two that are the same

  struct item_range {
    const list_item* first;
    const list_item* last;
    constexpr const list_item* begin() const { return first; }
    constexpr const list_item* end() const { return last; }
  };
  // Those of the position's list pattern, if it has one.
  constexpr item_range items_at(int at) const {
    if (!positions[at].open_ended()) return {items, items};
    const list_pattern& own = lists[positions[at].list];
    return {items + own.first_item, items + own.first_item + own.item_count};
  }
};

// Operands are listed after each name.
enum class part_kind : std::uint8_t {
  capture,        // a matched node
  rest,           // the operands that a rest capture took
  map,            // result: made for each operand of the rest in `slot`
  element,        // the operand that a map has reached
  local,          // the value of a local
  local_type,     //
  local_node,     //
  shared,         // another use of a part that `as` has named
  literal,        //
  operation,      // operands...
  copy,           // operands...: `like` of the node in `slot`
  call,           // arguments...: a lambda or a query
  fold,           // value
  named,          // result: kept in `slot` for later uses
  with_type,      // type, result
  must_simplify,  // result
  proof,          // result: the condition of a `provable`
  predicate,      // `where` on the node in `slot`
  define_local,   // value
  define_type,    // type
  define_node,    // node
  payload,        // the field `name` of the node in `slot`
  op_value,       // the operator `name`, as an argument
  length,         // of the rest in `slot`
  all_fit,        // each operand of the rest in `slot` matches the pattern at `written_at`
  any_fits,       // some operand does
  type_of,        // of the node in `slot`
  constant_type,  // the same of a constant, whose value tells if the IR has no types
  root_type,      //
  type_literal,   //
};

// Where a part of a result gets its type.
struct type_source {
  enum origin : std::uint8_t { root, capture, stated, sibling };

  origin from;
  int index;        // the slot, the stated type or the part that `from` speaks of
  bool boolean;     // not that type itself, but the type of a comparison of it
  bool root_lanes;  // with as many lanes as the root, if the IR has vectors
};

// A node of a guard or a result. Parts lie in prefix order. Each kind sets only its own fields.
struct part {
  part_kind kind;
  int operand_count;
  int size;            // of the subtree
  const symbol* name;  // of an operator, a function or a capture; else `no_symbol`
  int slot;
  int constant;       // where a match keeps the value of a local or a fold
  int stated;         // where it keeps the type of a local or a `with_type`
  int element;        // the slot in which a map puts each operand
  int written_at;     // the syntax of a pattern that stands in a guard
  int proof;          // the number of a `provable` in its rule
  int scope;          // the named pattern whose captures a function sees, as in `slot::scope`
  slot_mask visible;  // those captures, as far as they are always bound; those that a fit names
  scalar literal;     // a type literal has only the type
  type_source type;   // in a result
  bool inferred;      // the IR's `result_type` may override that type
  bool has_fields;    // the rule gives this operation or copy some of its payload
  bool is_literal;    // the call stands for a `graft::literal`
};

// Whether the part reads the node or the rest in its slot, which the pattern has to bind.
constexpr bool reads_match(part_kind kind) {
  using enum part_kind;
  return kind == capture || kind == rest || kind == map || kind == payload || kind == length ||
         kind == all_fit || kind == any_fits || kind == type_of || kind == constant_type;
}
// Whether it stands for any number of operands.
constexpr bool is_spliced(const part& own) {
  return own.kind == part_kind::rest || own.kind == part_kind::map;
}

// The index of operand `which` of the part at `at`.
constexpr int operand_at(const part* parts, int at, int which) {
  for (++at; which > 0; --which) at += parts[at].size;
  return at;
}

struct arm {
  int first_clause;  // its own guards and locals, among the rule's
  int clause_count;
  int result;
  int new_nodes;  // as written, for `single_use`
};

// The parts of `value` lie outside any result.
struct given_field {
  int node;
  const symbol* field;
  int value;
};

// A fold or a stated type. It may decline, so it is computed before `result` starts to be built.
struct preparation {
  int part;
  int result;
};

// The operator lists of one name, which advance in step.
struct list_group {
  std::uint64_t id;
  int count;
  int stride;

  constexpr int entry_at(int list_step) const { return list_step / stride % count; }
};

// Tens of kilobytes in size, though sparse at compile time, so no run-time code refers to one that
// the compiler has made. The checks lower rules again, on the heap.
struct rule {
  fault problem;          // with one, nothing else here is complete
  const syntax* written;  // from which detail/lower/fit.hpp takes the patterns of `all` and `any`
  slot slot_table[max_slots];
  int slot_count;
  int matched_slots;  // those of the pattern come first
  variant* variants;
  int variant_count;
  slot_mask always_bound;
  slot_mask rests;

  // Each combination of list entries has its own copy of the parts, with its operators and types.
  // The indices of parts, here and in the variants, count from the start of a copy.
  part* all_parts;
  int part_count;
  int list_steps;
  list_group lists[max_choices];
  int list_count;

  int clauses[max_rule_nodes];  // guards, split at each `&&`, and locals, in the order tried
  int clause_count;             // not counting those of arms, which follow
  int all_clauses;
  arm arms[max_arms];
  int arm_count;
  int proofs[max_proofs];  // the condition of each `provable`
  int proof_count;
  preparation preparations[max_constants + max_types];
  int preparation_count;
  given_field fields[max_given_fields];
  int field_count;
  int constant_count;
  int type_count;
  int local_node_count;

  // What the rule needs of an IR.
  const symbol* matched_ops[max_rule_nodes];  // operators and lists, as the pattern writes them
  int matched_op_count;
  bool reads_constants;
  bool makes_constants;
  bool reads_types;
  bool counts_uses;
  bool calls_functions;
  bool computes;       // a lambda builds part of a result, or gives it a field or a local node
  bool has_lists;      // a variant has a list pattern
  bool copies;         // a result has a `like`
  bool must_simplify;  // a result has one
  bool conditional;    // a clause, an arm's guard or a preparation can make it decline

  constexpr int first_part(int list_step) const { return list_step * part_count; }
  constexpr const part* parts(int list_step) const { return &all_parts[first_part(list_step)]; }
};

// Whether anything is left to decide once the variant's pattern has matched.
constexpr bool has_decision(const rule& owner, const variant& pattern) {
  return owner.conditional || pattern.guard_count != 0 || pattern.single_uses != 0 ||
         pattern.compares_names;
}

// Whether matches of the variant need a `list_state`, and so come from the search of lists.
constexpr bool searches_lists(const rule& owner, const variant& pattern) {
  return pattern.list_count != 0 || owner.local_node_count != 0;
}

// The operator that a `like` copies, where the pattern fixes it and its arity. Else `no_symbol`.
constexpr const symbol& op_copied_by(const rule& owner, const variant& pattern, const part& copy) {
  if ((pattern.bound & bit(copy.slot)) == 0 || owner.has_lists) return no_symbol;
  const symbol& op = *pattern.positions[pattern.slot_position[copy.slot]].op;
  return op.arity == variadic ? no_symbol : op;
}

}  // namespace graft::detail::resolved
