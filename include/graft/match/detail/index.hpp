// An index over the variants of a root that has many. It tests their operators all at once.
//
// Each variant is one bit. Each *place* in the subject, a path of operands from the root, is read
// once, and a table maps the operator there to the variants that can still match. The code grows
// with the places and not with the rules: what else a variant asks is steps in a table.
#pragma once

#include <bit>
#include <cstdint>

#include <graft/ir/detail/config.hpp>
#include <graft/match/detail/decision_plan.hpp>
#include <graft/match/detail/rows.hpp>
#include <graft/match/detail/steps.hpp>

namespace graft::detail {

// A root that needs more has several indices, one after another.
inline constexpr int rows_in_index = 256;    // four registers
inline constexpr int places_in_index = 128;  // they are on the stack during a search
inline constexpr int operators_in_index = 255;  // with class 0, a byte

template <int Words>
struct row_set {
  GRAFT_INLINE constexpr void operator&=(const row_set& other) {
    GRAFT_UNROLL
    for (int i = 0; i < Words; ++i) words[i] &= other.words[i];
  }
  GRAFT_INLINE constexpr bool meets(const row_set& other) const {
    std::uint64_t common = 0;
    GRAFT_UNROLL
    for (int i = 0; i < Words; ++i) common |= words[i] & other.words[i];
    return common != 0;
  }
  constexpr row_set operator~() const {
    row_set others{};
    for (int i = 0; i < Words; ++i) others.words[i] = ~words[i];
    return others;
  }
  friend constexpr bool operator==(const row_set&, const row_set&) = default;

  std::uint64_t words[Words];
};

// A place has the register of its own number. 0 is the root, and ends the lists here.
template <int Words>
struct place {
  int parent;
  int operand;
  int first_child;
  int next_sibling;
  std::uint64_t parent_op;  // 0 if the variants that reach here name several
  bool optional;            // the parent may be variadic, and have no such operand
  int table;                // one more than its row of masks; 0 if no variant names an operator
  row_set<Words> needed_by;
  row_set<Words> tested_by;
};

// A variant that has passed the index.
struct candidate {
  std::int32_t action;        // of its first arm
  std::uint16_t first_test;   // in the list of tests
  std::uint16_t first_slot;   // in the list of registers
  std::uint16_t decider;      // 0 for none
  std::uint8_t test_count;
  std::uint8_t slot_count : 7;
  bool needs_root : 1;
};

// If the step fails, so do all the variants that have it.
template <int Words>
struct shared_test {
  match_step step;
  row_set<Words> spared;
};

// Sparse, and only compiled with.
template <int Words>
struct index_plan {
  struct decider {
    int rule;
    int variant;
    int row;
  };

  int row_count;
  row_set<Words> all;
  place<Words> places[places_in_index];
  int place_count;
  std::uint64_t ops[operators_in_index + 1];  // by class. Class 0 is for any other operator.
  int class_count;
  row_set<Words> naming[places_in_index][operators_in_index + 1];  // by table and class
  int table_count;
  std::uint8_t registers[rows_in_index][max_positions];  // by row and position
  candidate candidates[rows_in_index];
  shared_test<Words> tests[rows_in_index * 3 * max_positions];  // `spared` is still inverted
  int test_count;
  std::uint16_t test_list[rows_in_index * 3 * max_positions];
  int test_list_size;
  std::uint8_t slot_list[rows_in_index * max_slots];
  int slot_list_size;
  decider deciders[rows_in_index];
  int decider_count;
};

template <class Ir, int Words>
class index_writer {
 public:
  constexpr index_writer(index_plan<Words>& out, const int* first_action) : out_(out), first_action_(first_action) {
    out.place_count = out.class_count = 1;
  }

  // False if the row might not fit.
  constexpr bool add(const row& own) {
    const resolved::variant& pattern = *own.pattern;
    if (out_.row_count == 64 * Words || out_.class_count + pattern.position_count > operators_in_index ||
        (out_.place_count + pattern.position_count > places_in_index && !has_room_for(pattern)))
      return false;
    word_ = out_.row_count / 64;
    bit_ = std::uint64_t{1} << out_.row_count % 64;
    out_.all.words[word_] |= bit_;
    std::uint8_t* const registers = out_.registers[out_.row_count];
    for (int at = 1; at < pattern.position_count; ++at) {
      const resolved::position& here = pattern.positions[at];
      registers[at] = reach(registers[here.parent], here, *pattern.positions[here.parent].op);
    }
    const int first_test = out_.test_list_size;
    add_tests(pattern, registers);
    out_.candidates[out_.row_count] = {
        first_action_[own.rule] + own.number * own.owner->arm_count,
        static_cast<std::uint16_t>(first_test),
        static_cast<std::uint16_t>(out_.slot_list_size),
        decider_for(own),
        static_cast<std::uint8_t>(out_.test_list_size - first_test),
        static_cast<std::uint8_t>(own.owner->matched_slots),
        needs_root<Ir>(pattern)};
    for (int slot = 0; slot < own.owner->matched_slots; ++slot)
      out_.slot_list[out_.slot_list_size++] = registers[position_for(pattern, slot)];
    ++out_.row_count;
    return true;
  }

 private:
  constexpr int child_of(int parent, int operand) const {
    int child = out_.places[parent].first_child;
    for (; child != 0 && operand != 0; --operand) child = out_.places[child].next_sibling;
    return child;
  }

  constexpr bool has_room_for(const resolved::variant& pattern) const {
    int known[max_positions]{};
    int count = out_.place_count;
    for (int at = 1; at < pattern.position_count; ++at) {
      const resolved::position& here = pattern.positions[at];
      if (here.parent == 0 || known[here.parent] != 0) known[at] = child_of(known[here.parent], here.index);
      if (known[at] == 0) ++count;
    }
    return count <= places_in_index;
  }

  constexpr std::uint8_t reach(int parent, const resolved::position& here, const symbol& parent_op) {
    int number = child_of(parent, here.index);
    if (number == 0) {
      number = out_.place_count++;
      (here.index == 0 ? out_.places[parent].first_child : out_.places[child_of(parent, here.index - 1)].next_sibling) = number;
      out_.places[number] = {parent, here.index, 0, 0, parent_op.id, false, 0, {}, {}};
    }
    place<Words>& own = out_.places[number];
    if (own.parent_op != parent_op.id) own.parent_op = 0;
    if (parent_op.arity == variadic) own.optional = true;
    own.needed_by.words[word_] |= bit_;
    if (const std::uint64_t id = here.op->id; id != 0) {
      if (own.table == 0) own.table = ++out_.table_count;
      own.tested_by.words[word_] |= bit_;
      out_.naming[own.table - 1][class_of(id)].words[word_] |= bit_;
    }
    return static_cast<std::uint8_t>(number);
  }

  constexpr int class_of(std::uint64_t id) {
    const std::uint64_t* const ops = out_.ops;
    for (int i = 1, count = out_.class_count; i < count; ++i) {
      if (ops[i] == id) return i;
    }
    out_.ops[out_.class_count] = id;
    return out_.class_count++;
  }

  constexpr void add_tests(const resolved::variant& pattern, const std::uint8_t* registers) {
    match_step steps[max_variant_steps]{};
    match_step* end = steps;
    for (int at = 0; at < pattern.position_count; ++at) {
      if (pattern.positions[at].op->arity == variadic) *end++ = count_step(pattern.positions[at], registers[at]);
    }
    end = write_checks(pattern, registers, effectful_ir<Ir>, end);
    for (match_step* step = steps; step != end; ++step) {
      if (step->kind == step_kind::equal && step->other > step->at) std::swap(step->at, step->other);
      // Most steps differ in these two.
      const int key = step->at * 256 + step->other;
      int found = 0;
      while (found < out_.test_count && (keys_[found] != key || out_.tests[found].step != *step)) ++found;
      if (found == out_.test_count) {
        keys_[found] = key;
        out_.tests[out_.test_count++].step = *step;
      }
      out_.tests[found].spared.words[word_] |= bit_;
      out_.test_list[out_.test_list_size++] = static_cast<std::uint16_t>(found);
    }
  }

  constexpr std::uint16_t decider_for(const row& own) {
    const int variant = deciding_variant<Ir>(*own.owner, own.number);
    if (variant == resolved::none) return 0;
    int found = out_.decider_count;
    while (found != 0 && out_.deciders[found - 1].rule == own.rule && out_.deciders[found - 1].variant != variant) --found;
    if (found == 0 || out_.deciders[found - 1].rule != own.rule) {
      out_.deciders[out_.decider_count] = {own.rule, variant, out_.row_count};
      found = ++out_.decider_count;
    }
    return static_cast<std::uint16_t>(found);
  }

  index_plan<Words>& out_;
  const int* first_action_;
  int word_ = 0;  // with `bit_`, the row being added
  std::uint64_t bit_ = 0;
  int keys_[rows_in_index * 3 * max_positions]{};
};

constexpr int words_for(int rows) { return ((rows < rows_in_index ? rows : rows_in_index) + 63) / 64; }

// Takes as many of the rows as fit.
template <class Ir, int Words>
constexpr index_plan<Words> plan_index(const row* rows, int count, const int* first_action) {
  index_plan<Words> plan{};
  index_writer<Ir, Words> writer(plan, first_action);
  for (int i = 0; i < count && writer.add(rows[i]);) ++i;
  return plan;
}

}  // namespace graft::detail
