// An index over the variants of a root that has many. It tests their operators all at once.
//
// Each variant is one bit. Each *place* in the subject, a path of operands from the root, is read
// once, and a table maps the operator there to the variants that can still match. Any other test
// is made once too, for all the variants that have it. So the code grows with the places and the
// distinct tests, and not with the rules.
#pragma once

#include <cstdint>
#include <utility>

#include <graft/ir/detail/config.hpp>
#include <graft/match/detail/decision_plan.hpp>
#include <graft/match/detail/rows.hpp>
#include <graft/match/detail/steps.hpp>

namespace graft::detail {

// A root that needs more has several indices, one after another.
inline constexpr int rows_in_index = 127;       // two registers, less a bit to say that more follow
inline constexpr int places_in_index = 128;     // they are on the stack during a search
inline constexpr int operators_in_index = 254;  // with two classes that are no operator, a byte

template <int Words>
struct row_set {
  GRAFT_INLINE constexpr void operator&=(const row_set& other) {
    for (int i = 0; i < Words; ++i) words[i] &= other.words[i];
  }
  GRAFT_INLINE constexpr bool meets(const row_set& other) const {
    std::uint64_t common = 0;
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
  int first_test;           // one more than its index
  int table;                // one more than its row of masks; 0 if no variant names an operator
  row_set<Words> needed_by;
  row_set<Words> tested_by;
};

// A variant that has passed the index.
struct candidate {
  std::int32_t action;       // of its first arm
  std::uint16_t first_slot;  // in the list of registers
  std::uint8_t decider;      // 0 for none
  std::uint8_t slot_count : 7;
  bool needs_root : 1;
};

template <int Words>
struct shared_test {
  match_step step;
  row_set<Words> rows;  // that have it
  int next;             // of its place: one more than its index
};

// Sparse, and only compiled with. `Tests` and `Classes` are at least how many it will have.
template <int Words, int Tests, int Classes>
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
  std::uint64_t ops[Classes];  // by class. Class 0 is for any other operator.
  int class_count;
  row_set<Words> naming[places_in_index][Classes];  // by table and class
  int table_count;
  std::uint8_t registers[64 * Words][max_positions];  // by row and position
  candidate candidates[64 * Words];
  shared_test<Words> tests[Tests];
  int test_count;
  std::uint8_t slot_list[64 * Words * max_slots];
  int slot_list_size;
  decider deciders[64 * Words];
  int decider_count;
};

// A mirror image that the IR lacks can be named too.
template <class Ir, int Words, int Tests>
using plan_for = index_plan<Words, Tests,
                            (table_of<Ir>::size < operators_in_index / 2 ? 2 * table_of<Ir>::size
                                                                         : operators_in_index) +
                                1>;

template <class Ir, int Words, int Tests>
class index_writer {
 public:
  constexpr index_writer(plan_for<Ir, Words, Tests>& out, const int* first_action)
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
    word_ = out_.row_count / 64;
    bit_ = std::uint64_t{1} << out_.row_count % 64;
    out_.all.words[word_] |= bit_;
    std::uint8_t* const registers = out_.registers[out_.row_count];
    for (int at = 1; at < pattern.position_count; ++at) {
      const resolved::position& here = pattern.positions[at];
      registers[at] = reach(registers[here.parent], here, *pattern.positions[here.parent].op);
    }
    add_tests(pattern, registers);
    out_.candidates[out_.row_count] = {
        first_action_[own.rule] + own.number * own.owner->arm_count,
        static_cast<std::uint16_t>(out_.slot_list_size), decider_for(own),
        static_cast<std::uint8_t>(own.owner->matched_slots), needs_root<Ir>(pattern)};
    for (int slot = 0; slot < own.owner->matched_slots; ++slot)
      out_.slot_list[out_.slot_list_size++] = registers[position_for(pattern, slot)];
    ++out_.row_count;
    return true;
  }

  // Gives each test to the later of its places to be read. It is then skipped with that place.
  constexpr void finish() {
    int turn[places_in_index]{};
    number_places(out_.places[0].first_child, 0, turn);
    for (int i = out_.test_count; i-- > 0;) {
      const match_step& step = out_.tests[i].step;
      place<Words>& owner = out_.places[turn[step.other] > turn[step.at] ? step.other : step.at];
      out_.tests[i].next = std::exchange(owner.first_test, i + 1);
    }
  }

 private:
  // In the order of `narrow`: a place, its later siblings, and then its operands.
  constexpr int number_places(int at, int last, int* turn) const {
    if (at == 0) return last;
    turn[at] = ++last;
    return number_places(out_.places[at].first_child,
                         number_places(out_.places[at].next_sibling, last, turn), turn);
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
      out_.places[number] = {parent, here.index, 0, 0, parent_op.id, false, 0, 0, {}, {}};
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
      if (pattern.positions[at].op->arity == variadic)
        *end++ = count_step(pattern.positions[at], registers[at]);
    }
    end = write_checks(pattern, registers, effectful_ir<Ir>, end);
    for (match_step* step = steps; step != end; ++step) {
      if (step->kind == step_kind::equal && step->other > step->at)
        std::swap(step->at, step->other);
      // Most steps differ in these two.
      const int key = step->at * 256 + step->other;
      int found = 0;
      while (found < out_.test_count && (keys_[found] != key || out_.tests[found].step != *step))
        ++found;
      if (found == out_.test_count) {
        keys_[found] = key;
        out_.tests[out_.test_count++].step = *step;
      }
      out_.tests[found].rows.words[word_] |= bit_;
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

  plan_for<Ir, Words, Tests>& out_;
  const int* first_action_;
  int word_ = 0;  // with `bit_`, the row being added
  std::uint64_t bit_ = 0;
  int keys_[Tests]{};
};

constexpr int words_for(int rows) { return rows <= 64 ? 1 : 2; }

// A position has at most two tests. The sizes are few, so that few writers are compiled.
constexpr int room_for_tests(const row* rows, int count) {
  int tests = 0;
  for (int i = 0; i < count && i < rows_in_index; ++i)
    tests += 2 * rows[i].pattern->position_count + rows[i].pattern->equality_count;
  return tests <= 4096 ? 4096 : rows_in_index * 3 * max_positions;
}

// Takes as many of the rows as fit.
template <class Ir, int Words, int Tests>
constexpr plan_for<Ir, Words, Tests> plan_index(const row* rows, int count,
                                                const int* first_action) {
  plan_for<Ir, Words, Tests> plan{};
  index_writer<Ir, Words, Tests> writer(plan, first_action);
  for (int i = 0; i < count && writer.add(rows[i]);) ++i;
  writer.finish();
  return plan;
}

}  // namespace graft::detail
