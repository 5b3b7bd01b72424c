// An index over the variants of a root that has many. It tests their operators all at once.
//
// Each variant is one bit. Each *place* in the subject, a path of operands from the root, is read
// once, and a table maps the operator there to the variants that can still match. Any other test of
// one place is made once too, for all the variants that have it. Two places are compared only when
// a variant that needs that has its turn. So the code grows with the places, and not with the
// rules.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <utility>

#include <graft/ir/detail/config.hpp>
#include <graft/match/detail/decision_plan.hpp>
#include <graft/match/detail/rows.hpp>
#include <graft/match/detail/steps.hpp>

namespace graft::detail {

// A bit for each row.
using row_set = std::uint64_t;

GRAFT_INLINE constexpr std::size_t first_row(row_set rows) {
  if (rows == 0) GRAFT_UNREACHABLE();  // spares `countr_zero` its test
  return static_cast<unsigned>(std::countr_zero(rows));
}

// A root that needs more has several indices, one after another.
inline constexpr int rows_in_index = 64;
inline constexpr int places_in_index = 128;     // they are on the stack during a search
inline constexpr int operators_in_index = 254;  // with two classes that are no operator, a byte

// A place has the register of its own number. 0 is the root, and ends the lists here.
struct place {
  int parent;
  int operand;
  int first_child;
  int next_sibling;
  std::uint64_t parent_op;  // 0 if the variants that reach here name several
  bool optional;            // the parent may be variadic, and have no such operand
  int first_test;           // one more than its index
  int table;                // one more than its row of masks; 0 if no variant names an operator
  row_set needed_by;
  row_set tested_by;
};

struct shared_test {
  match_step step;
  row_set rows;  // that have it
  int next;      // of its place: one more than its index
};

// A step of the kind `equal` or `equal_by_value`. Each row has a list of them, whose head is at the
// row's own number. `at` is 0 there if the list is empty.
struct comparison_step {
  row_set spared;  // the rows that do not have it
  std::uint8_t at;
  std::uint8_t other;
  bool by_value;
  std::uint32_t next;  // 0 at the end
};

// A variant that has passed the index.
struct candidate {
  std::int32_t action;       // of its first arm
  std::uint16_t first_slot;  // in the list of registers
  std::uint8_t decider;      // 0 for none
  std::uint8_t slot_count : 6;
  bool has_lists : 1;  // `decider` then counts among the searches of lists
  bool needs_root : 1;
};

// Sparse, and only compiled with. `Tests` and `Classes` are at least how many it will have.
template <int Tests, int Classes>
struct index_plan {
  struct decider {
    int rule;
    int variant;
    int row;
  };

  int row_count;
  row_set all;
  place places[places_in_index];
  int place_count;
  std::uint64_t ops[Classes];  // by class. Class 0 is for any other operator.
  int class_count;
  row_set naming[places_in_index][Classes];  // by table and class
  int table_count;
  std::uint8_t registers[rows_in_index][max_positions];  // by row and position
  candidate candidates[rows_in_index];
  shared_test tests[Tests];
  int test_count;
  comparison_step comparisons[Tests];
  int comparison_count;
  bool any_by_value;  // among the heads
  std::uint8_t slot_list[rows_in_index * max_slots];
  int slot_list_size;
  decider deciders[rows_in_index];
  int decider_count;
  decider searches[rows_in_index];  // of lists
  int search_count;
};

// A mirror image that the IR lacks can be named too.
template <class Ir, int Tests>
using plan_for =
    index_plan<Tests, least<std::size_t>(2 * table_of<Ir>::size, operators_in_index) + 1>;

// Whether the step waits for its row's turn. One that reads the root cannot: that may be no node.
constexpr bool is_put_off(const match_step& step) {
  return (step.kind == step_kind::equal || step.kind == step_kind::equal_by_value) &&
         step.other != 0;
}

template <class Ir, int Tests>
class index_writer {
 public:
  constexpr index_writer(plan_for<Ir, Tests>& out, const int* first_action)
      : out_(out), first_action_(first_action) {
    out.place_count = out.class_count = 1;
  }

  // False if the row might not fit.
  constexpr bool add(const row& own) {
    const resolved::variant& pattern = *own.pattern;
    if (out_.row_count == rows_in_index ||
        out_.class_count + pattern.position_count > operators_in_index ||
        (out_.place_count + pattern.position_count > places_in_index && !has_room_for(pattern)))
      return false;
    bit_ = row_set{1} << out_.row_count;
    out_.all |= bit_;
    std::uint8_t* const registers = out_.registers[out_.row_count];
    for (int at = 1; at < pattern.position_count; ++at) {
      const resolved::position& here = pattern.positions[at];
      registers[at] = reach(registers[here.parent], here, *pattern.positions[here.parent].op);
    }
    add_tests(pattern, registers);
    const bool has_lists = searches_lists(*own.owner, pattern);
    if (has_lists) out_.searches[out_.search_count++] = {own.rule, own.number, out_.row_count};
    out_.candidates[out_.row_count] = {
        first_action_[own.rule] + own.number * own.owner->arm_count,
        static_cast<std::uint16_t>(out_.slot_list_size),
        has_lists ? static_cast<std::uint8_t>(out_.search_count) : decider_for(own),
        static_cast<std::uint8_t>(own.owner->matched_slots & 63),  // the field has 6 bits
        has_lists,
        needs_root<Ir>(pattern)};
    for (int slot = 0; slot < own.owner->matched_slots; ++slot)
      out_.slot_list[out_.slot_list_size++] = registers[position_for(pattern, slot)];
    ++out_.row_count;
    return true;
  }

  constexpr void finish() {
    out_.comparison_count = out_.row_count;
    for (int i = out_.test_count; i-- > 0;) {
      shared_test& test = out_.tests[i];
      for (row_set left = is_put_off(test.step) ? test.rows : 0; left != 0; left &= left - 1)
        add_comparison(static_cast<int>(first_row(left)), test);
      if (!is_put_off(test.step) || is_worth_a_glance(test.step))
        test.next = std::exchange(out_.places[test.step.at].first_test, i + 1);
    }
  }

 private:
  // A rule such as `x - x` is left for every subject, and the root's operands are at hand.
  constexpr bool is_worth_a_glance(const match_step& step) const {
    return step.kind == step_kind::equal && out_.places[step.at].parent == 0 &&
           out_.places[step.other].parent == 0;
  }

  constexpr void add_comparison(int row, const shared_test& test) {
    comparison_step& head = out_.comparisons[row];
    const bool by_value = test.step.kind == step_kind::equal_by_value;
    const int number = head.at == 0 ? row : out_.comparison_count++;
    out_.comparisons[number] = {~test.rows, test.step.at, test.step.other, by_value, head.next};
    if (by_value && number == row) out_.any_by_value = true;
    if (number != row) head.next = static_cast<std::uint32_t>(number);
  }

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
      if (here.parent == 0 || known[here.parent] != 0)
        known[at] = child_of(known[here.parent], here.index);
      if (known[at] == 0) ++count;
    }
    return count <= places_in_index;
  }

  constexpr std::uint8_t reach(int parent, const resolved::position& here,
                               const symbol& parent_op) {
    int number = child_of(parent, here.index);
    if (number == 0) {
      number = out_.place_count++;
      (here.index == 0 ? out_.places[parent].first_child
                       : out_.places[child_of(parent, here.index - 1)].next_sibling) = number;
      out_.places[number] = {parent, here.index, 0, 0, parent_op.id, false, 0, 0, 0, 0};
    }
    place& own = out_.places[number];
    if (own.parent_op != parent_op.id) own.parent_op = 0;
    if (parent_op.arity == variadic) own.optional = true;
    own.needed_by |= bit_;
    if (const std::uint64_t id = here.op->id; id != 0) {
      if (own.table == 0) own.table = ++out_.table_count;
      own.tested_by |= bit_;
      out_.naming[own.table - 1][class_of(id)] |= bit_;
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
      if (pattern.positions[at].op->arity == variadic)
        *end++ = count_step(pattern.positions[at], registers[at]);
    }
    end = write_checks(pattern, 0, pattern.position_count, registers, effectful_ir<Ir>, end);
    for (match_step* step = steps; step != end; ++step) {
      if (step->other > step->at) std::swap(step->at, step->other);
      // Most steps differ in these two.
      const int key = step->at * 256 + step->other;
      int found = 0;
      while (found < out_.test_count && (keys_[found] != key || out_.tests[found].step != *step))
        ++found;
      if (found == out_.test_count) {
        keys_[found] = key;
        out_.tests[out_.test_count++].step = *step;
      }
      out_.tests[found].rows |= bit_;
    }
  }

  constexpr std::uint8_t decider_for(const row& own) {
    const int variant = deciding_variant<Ir>(*own.owner, own.number);
    if (variant == resolved::none) return 0;
    int found = out_.decider_count;
    while (found != 0 && out_.deciders[found - 1].rule == own.rule &&
           out_.deciders[found - 1].variant != variant)
      --found;
    if (found == 0 || out_.deciders[found - 1].rule != own.rule) {
      out_.deciders[out_.decider_count] = {own.rule, variant, out_.row_count};
      found = ++out_.decider_count;
    }
    return static_cast<std::uint8_t>(found);
  }

  plan_for<Ir, Tests>& out_;
  const int* first_action_;
  row_set bit_ = 0;  // of the row being added
  int keys_[Tests]{};
};

// A position has at most two tests. The sizes are few, so that few writers are compiled.
constexpr int room_for_tests(const row* rows, int count) {
  int tests = 0;
  for (int i = 0; i < count && i < rows_in_index; ++i)
    tests += 2 * rows[i].pattern->position_count + rows[i].pattern->equality_count;
  return tests <= 4096 ? 4096 : rows_in_index * 3 * max_positions;
}

// Takes as many of the rows as fit.
template <class Ir, int Tests>
constexpr plan_for<Ir, Tests> plan_index(const row* rows, int count, const int* first_action) {
  plan_for<Ir, Tests> plan{};
  index_writer<Ir, Tests> writer(plan, first_action);
  for (int i = 0; i < count && writer.add(rows[i]);) ++i;
  writer.finish();
  return plan;
}

}  // namespace graft::detail
