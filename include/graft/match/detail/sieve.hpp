// The decision tree in the form that the drivers run: up to 64 variants of one root, one bit each.
//
// Patterns are laid over each other. Each place that any of them reaches is read once, and a table
// maps the operator found there to the variants that remain. So no test is made twice, a variant
// that ignores a place is not copied, and the code grows with the places and not with the rules.
#pragma once

#include <cstdint>

#include <graft/match/detail/rows.hpp>

namespace graft::detail {

using row_mask = std::uint64_t;

inline constexpr int sieve_width = 64;
inline constexpr int max_columns = 255;

// What the layout depends on of the IR.
struct sieve_needs {
  bool by_operator;  // an operand can be read only if its parent's operator is known
  bool ordered;      // that holds for commutative parents
  bool effects;
  bool by_identity;  // equal nodes are the same node, so a glance decides
};

// A place in the subject. Columns that no subject has together may share a register.
struct sieve_column {
  int holder;       // the register
  int first_op;     // these three start lists, and 0 ends one
  int first_test;   //
  int first_group;  //
  int op_count;
  row_mask naming;   // the variants that name an operator here
  row_mask opening;  // those that go on to its operands
};

struct sieve_op {
  int index;  // in `sieve::ops`
  int next;
  row_mask rows;
};

enum class test_kind : std::uint8_t {
  arity,    // it has `value` operands, or more if `detail`
  literal,  // it equals the literal with the bits `value` and the type code `detail`
  alike,    // it may equal the register `value`, as far as a glance can tell
};

struct sieve_test {
  test_kind what;
  int detail;
  std::int64_t value;
  int next;
  row_mask rows;
};

// The operands of one column, for the variants whose operators there are read in the same way.
struct sieve_group {
  std::uint64_t op;  // 0 if it serves every operator of its arity
  int arity;
  bool variadic;  // so that a subject may be in other groups of the column too
  int parent;
  int first_column;
  int next;
  row_mask rows;
};

// Each also asks that the node has no effects.
enum class check_kind : std::uint8_t { none, pure, equal, equal_by_value };

// A test of two registers that is made only when a variant that needs it is up next.
struct sieve_check {
  row_mask spared;  // the variants that remain if it fails
  check_kind what;
  std::uint8_t first;
  std::uint8_t second;
  std::uint16_t next;  // once packed, the variant's next check; the one at 0 is `none`
};

struct sieve {
  row rows[sieve_width];
  int count;
  std::uint8_t holders[sieve_width][max_positions];  // the register of each position
  std::uint64_t checks_of[sieve_width];
  std::uint64_t ops[sieve_width * max_positions];
  int op_count;
  sieve_column columns[max_columns];
  int column_count;
  // Element 0 of these three is unused.
  sieve_op named[sieve_width * max_positions];
  sieve_test tests[sieve_width * max_positions];
  sieve_group groups[max_columns + sieve_width * max_positions];
  sieve_check checks[max_checks];
  int check_count;
  bool any_by_value;
};

class sieve_writer {
 public:
  constexpr sieve_writer(sieve& out, sieve_needs needs) : out_(out), needs_(needs) {
    out_.column_count = 1;
  }

  // False if the variant might not fit. The first always does.
  constexpr bool add(const row& added) {
    const variant& pattern = *added.pattern;
    const int places = pattern.position_count;
    if (out_.count == sieve_width || register_count_ + places - 1 > max_registers ||
        out_.column_count + places > max_columns ||
        instruction_count_ + program_size(added) > max_instructions ||
        (out_.count != 0 &&
         out_.check_count + pattern.equality_count + pattern.unnamed_count > max_checks)) {
      return false;
    }
    instruction_count_ += program_size(added);
    const int index = out_.count++;
    out_.rows[index] = added;
    bit_ = row_mask{1} << index;
    std::uint8_t* const holders = out_.holders[index];
    std::uint64_t checks = 0;
    for (int at = 0; at < places; ++at) {
      const position& here = pattern.positions[at];
      const int column = column_of_[at];
      const auto holder = holders[at] = static_cast<std::uint8_t>(out_.columns[column].holder);
      if (here.op->id != 0) place(added, here, column);
      if (needs_.effects && is_unnamed(here, at)) checks |= check(holder, holder, false);
    }
    for (int i = 0; i < pattern.equality_count; ++i) {
      const equality& same = pattern.equalities[i];
      const bool early = !same.by_value && is_read_before(pattern, same.first, same.second);
      if (early) test(column_of_[same.second], test_kind::alike, 0, holders[same.first]);
      if (early && needs_.by_identity && !needs_.effects) continue;
      checks |= check(holders[same.first], holders[same.second], same.by_value);
    }
    out_.checks_of[index] = checks;
    return true;
  }

 private:
  // Whether every subject that gets as far as `later` has `earlier` in its register.
  static constexpr bool is_read_before(const variant& pattern, int earlier, int later) {
    if (earlier == 0 || later < earlier) return false;
    const int parent = pattern.positions[earlier].parent;
    while (later > parent) later = pattern.positions[later].parent;
    return later == parent;
  }

  constexpr void place(const row& added, const position& here, int column) {
    if (column != 0) name(out_.columns[column], here.op->id);
    if (here.op->arity < 0) test(column, test_kind::arity, here.open_ended, here.arity);
    if (here.literal >= 0) {
      const syntax& literal = added.owner->nodes[here.literal];
      test(column, test_kind::literal, literal.detail, literal.value);
    }
    if (here.arity == 0) return;
    const int first = operands(column, *here.op, here.arity);
    for (int i = 0; i < here.arity; ++i) column_of_[here.first + i] = first + i;
  }

  constexpr void name(sieve_column& column, std::uint64_t id) {
    column.naming |= bit_;
    int at = column.first_op;
    while (at != 0 && out_.ops[out_.named[at].index] != id) at = out_.named[at].next;
    if (at == 0) {
      int index = 0;
      while (index < out_.op_count && out_.ops[index] != id) ++index;
      if (index == out_.op_count) out_.ops[out_.op_count++] = id;
      out_.named[at = ++named_count_] = {index, column.first_op, 0};
      column.first_op = at;
      ++column.op_count;
    }
    out_.named[at].rows |= bit_;
  }

  constexpr void test(int column, test_kind what, int detail, std::int64_t value) {
    int& first = out_.columns[column].first_test;
    int at = first;
    while (at != 0 && (out_.tests[at].what != what || out_.tests[at].detail != detail ||
                       out_.tests[at].value != value)) {
      at = out_.tests[at].next;
    }
    if (at == 0) {
      out_.tests[at = ++test_count_] = {what, detail, value, first, 0};
      first = at;
    }
    out_.tests[at].rows |= bit_;
  }

  // Returns the column of the first.
  constexpr int operands(int column, const symbol& op, int arity) {
    const bool alone =
        needs_.by_operator || column == 0 || op.arity < 0 || (needs_.ordered && op.commutes());
    const std::uint64_t key = alone ? op.id : 0;
    out_.columns[column].opening |= bit_;
    int* link = &out_.columns[column].first_group;
    while (*link != 0 && (out_.groups[*link].op != key || out_.groups[*link].arity != arity))
      link = &out_.groups[*link].next;
    int at = *link;
    if (at == 0) {
      at = *link = ++group_count_;
      out_.groups[at] = {key, arity, op.arity < 0, column, out_.column_count, 0, 0};
      std::uint8_t* const holders = operand_holders_[out_.columns[column].holder];
      for (int i = 0; i < arity; ++i) {
        if (holders[i] == 0) holders[i] = static_cast<std::uint8_t>(register_count_++);
        out_.columns[out_.column_count++] = {holders[i], 0, 0, 0, 0, 0, 0};
      }
    }
    out_.groups[at].rows |= bit_;
    return out_.groups[at].first_column;
  }

  constexpr std::uint64_t check(std::uint8_t first, std::uint8_t second, bool by_value) {
    if (second < first) return check(second, first, by_value);
    std::uint8_t& known = check_at_[by_value ? 1 : 0][first][second];
    if (known == 0) {
      const check_kind what = first == second ? check_kind::pure
                              : by_value      ? check_kind::equal_by_value
                                              : check_kind::equal;
      out_.checks[out_.check_count++] = {~row_mask{0}, what, first, second, 0};
      known = static_cast<std::uint8_t>(out_.check_count);
      out_.any_by_value |= by_value;
    }
    out_.checks[known - 1].spared &= ~bit_;
    return std::uint64_t{1} << (known - 1);
  }

  sieve& out_;
  sieve_needs needs_;
  row_mask bit_ = 0;
  int register_count_ = 1;
  int instruction_count_ = 0;
  int named_count_ = 0;
  int test_count_ = 0;
  int group_count_ = 0;
  int column_of_[max_positions]{};
  std::uint8_t operand_holders_[max_registers][max_positions]{};
  std::uint8_t check_at_[2][max_registers][max_registers]{};  // one more than the check
};

// Takes as many of the rows as fit. Like a lowered rule, it must never reach an object file.
constexpr sieve make_sieve(const row* rows, int count, sieve_needs needs) {
  sieve made{};
  sieve_writer writer(made, needs);
  while (made.count < count && writer.add(rows[made.count])) {
  }
  return made;
}

}  // namespace graft::detail
