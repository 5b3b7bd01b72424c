// Packs a sieve into the arrays that remain at run time, for one IR.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>

#include <graft/match/detail/candidates.hpp>
#include <graft/match/detail/op_classes.hpp>

namespace graft::detail {

enum class column_test : std::uint8_t {
  none,
  compare,  // one kind value is asked for
  table,
  exact_table,  // some operator needs a test beyond the kind value
};

// Where everything goes. Its sizes become those of the arrays.
struct sieve_layout {
  column_test tests[max_columns];
  int mask_rows[max_columns];
  int mask_row_count;
  int in_table[max_columns];  // an `alike` test whose failure the column's table takes for granted
  int programs[sieve_width];  // variants with equal programs share them
  int instruction_count;
  int holder_count;
  int later_check_count;
  int deciding[sieve_width];  // the variants that need a function
  bool elaborate[sieve_width];
  int deciding_count;
};

constexpr int captures_in(const variant& pattern) {
  return pattern.bound == 0 ? 0 : max_slots - __builtin_clz(pattern.bound);
}

template <class Table>
constexpr column_test test_for(const sieve& plan, const sieve_column& column) {
  if (column.op_count == 0) return column_test::none;
  bool single = column.op_count == 1;
  for (int at = column.first_op; at != 0; at = plan.named[at].next) {
    const std::uint64_t id = plan.ops[plan.named[at].index];
    single = single && Table::next_entry[Table::find(id)] == Table::size;
    if (op_needs_kind_test<Table>(id))
      return single ? column_test::compare : column_test::exact_table;
  }
  return single ? column_test::compare : column_test::table;
}

constexpr bool same_program(const row& first, const row& second, int size) {
  const instruction* left = programs_of(first);
  const instruction* right = programs_of(second);
  for (int i = 0; i < size; ++i) {
    instruction own = left[i];
    if (own.code == opcode::build && right[i].code == opcode::build) {
      if (op_built_by(*first.owner, own).id != op_built_by(*second.owner, right[i]).id)
        return false;
      own.data = right[i].data;
    }
    // The last points past the programs of the variant.
    if (own != right[i] && i + 1 != size) return false;
  }
  return true;
}

constexpr void place_programs(const sieve& plan, sieve_layout& layout) {
  struct known {
    std::uint64_t hash;
    int row;
    int size;
  };
  constexpr std::uint64_t buckets = 4 * sieve_width + 1;
  known placed[buckets]{};
  for (int i = 0; i < plan.count; ++i) {
    const row& one = plan.rows[i];
    const instruction* const code = programs_of(one);
    const int size = program_size(one);
    std::uint64_t hash = 0;
    for (int at = 0; at + 1 < size; ++at)
      hash = hash * 31 + (code[at].code == opcode::build ? op_built_by(*one.owner, code[at]).id
                                                         : code[at].data);
    known& found = placed[hash % buckets];
    if (found.size == size && found.hash == hash && same_program(plan.rows[found.row], one, size)) {
      layout.programs[i] = layout.programs[found.row];
    } else {
      found = {hash, i, size};
      layout.programs[i] = layout.instruction_count;
      layout.instruction_count += size;
    }
  }
}

template <class Ir>
constexpr sieve_layout lay_out(const sieve& plan) {
  sieve_layout layout{};
  for (int i = 0; i < plan.column_count; ++i) {
    layout.tests[i] = test_for<table_of<Ir>>(plan, plan.columns[i]);
    if (layout.tests[i] < column_test::table) continue;
    layout.mask_rows[i] = layout.mask_row_count++;
    for (int at = plan.columns[i].first_test; at != 0; at = plan.tests[at].next) {
      const sieve_test& test = plan.tests[at];
      if (test.what == test_kind::alike && (test.rows & plan.columns[i].naming) == 0)
        layout.in_table[i] = at;
    }
  }
  place_programs(plan, layout);
  for (int i = 0; i < plan.count; ++i) {
    layout.holder_count += 1 + captures_in(*plan.rows[i].pattern);
    if (plan.checks_of[i] != 0)
      layout.later_check_count += __builtin_popcountll(plan.checks_of[i]) - 1;
    layout.elaborate[i] = is_elaborate<Ir>(plan.rows[i]);
    if (layout.elaborate[i] || has_decision(*plan.rows[i].owner, *plan.rows[i].pattern))
      layout.deciding[layout.deciding_count++] = i;
  }
  return layout;
}

constexpr row_mask all_rows_of(const sieve& plan) {
  return ~row_mask{0} >> (sieve_width - plan.count);
}

// One object, so that the code needs one address.
template <class Classes, class Mask, int Rows, int Count>
struct column_tables : Classes {
  Mask masks[Rows == 0 ? 1 : Rows]
            [Count];  // for each column with a table and each class, the variants that remain
};

template <class Ir, class Mask, int Rows, int Classes>
constexpr auto pack_columns(const sieve& plan, const sieve_layout& layout) {
  using number = std::conditional_t<(Classes <= 256), std::uint8_t, std::uint16_t>;
  column_tables<op_classes<Ir, number>, Mask, Rows, Classes> tables{
      classify_ops<Ir, number>(plan.ops, plan.op_count), {}};
  for (int i = 0; i < plan.column_count; ++i) {
    if (layout.tests[i] < column_test::table) continue;
    Mask* const own = tables.masks[layout.mask_rows[i]];
    const auto indifferent = static_cast<Mask>(
        all_rows_of(plan) & ~(plan.columns[i].naming | plan.tests[layout.in_table[i]].rows));
    for (int at = 0; at < Classes; ++at) own[at] = indifferent;
    for (int at = plan.columns[i].first_op; at != 0; at = plan.named[at].next)
      own[first_op_class + plan.named[at].index] |= static_cast<Mask>(plan.named[at].rows);
  }
  return tables;
}

template <class At, int Count, int Checks, int Holders, int Instructions>
struct packed_candidates {
  candidate<At> candidates[Count];
  sieve_check checks[Checks + 1];
  instruction programs[Instructions];
  std::uint8_t holders[Holders];
};

template <class Packed, class At>
constexpr Packed pack_candidates(const sieve& plan, const sieve_layout& layout,
                                 const decider<At>* deciders) {
  Packed packed{};
  int holder = 0;
  int linked = 0;
  std::uint16_t later_checks = 0;
  for (int i = 0; i < plan.count; ++i) {
    const row& one = plan.rows[i];
    const instruction* const code = programs_of(one);
    if (layout.programs[i] == linked) {
      link_program<typename At::traits>(*one.owner, code, program_size(one),
                                        packed.programs + linked);
      linked += program_size(one);
    }
    const int result = result_root(*one.owner, one.number, 0) -
                       program_entry(*one.owner, one.pattern->list_step, 0);
    packed.candidates[i] = {{},
                            &decide<ast::no_decision, At>,
                            ordinal(one.rule, one.number),
                            static_cast<std::uint16_t>(layout.programs[i] + result),
                            static_cast<std::uint16_t>(holder)};
    sieve_check* check = &packed.candidates[i].check;
    for (std::uint64_t left = plan.checks_of[i]; left != 0;) {
      *check = plan.checks[lowest_bit(left)];
      left &= left - 1;
      if (left != 0) check = packed.checks + (check->next = ++later_checks);
    }
    const int captures = captures_in(*one.pattern);
    packed.holders[holder++] = static_cast<std::uint8_t>(captures);
    for (int slot = 0; slot < captures; ++slot)
      packed.holders[holder++] = plan.holders[i][one.pattern->slot_position[slot]];
  }
  for (int i = 0; i < layout.deciding_count; ++i)
    packed.candidates[layout.deciding[i]].decide = deciders[i];
  return packed;
}

template <const auto& Rules, class At, class Sieve, int Row>
consteval decider<At> decider_for() {
  constexpr int rule = Sieve::plan.rows[Row].rule;
  constexpr int variant = Sieve::plan.rows[Row].number;
  if constexpr (Sieve::layout.elaborate[Row]) {
    return &decide_elaborately<Rules, rule, variant, elaboration_of<Sieve, Row>, At>;
  } else {
    return &decide<decltype(decision_of<Rules, rule, variant>()), At>;
  }
}

// The sieve for the rows of `Family` from `Start` on.
template <class Ir, class Family, int Start>
struct sieve_for {
  static constexpr sieve plan = make_sieve(
      Family::selected.rows + Start, Family::selected.count - Start,
      {!has_plain_operand<Ir>, orders_operands<Ir>, effectful_ir<Ir>, hash_consed_ir<Ir>});
  static constexpr sieve_layout layout = lay_out<Ir>(plan);

  using mask = std::conditional_t<(plan.count <= 32), std::uint32_t, std::uint64_t>;
  static constexpr int class_count = first_op_class + plan.op_count;
  static constexpr auto tables =
      pack_columns<Ir, mask, layout.mask_row_count, class_count>(plan, layout);
};

template <const auto& Rules, class Ir>
constexpr const effect_plan* const* plans_for() {
  if constexpr (effectful_ir<Ir>) return plan_table<Rules>.at;
  return nullptr;
}

// The indices are no template argument of the arrays: their symbols would be long.
template <const auto& Rules, class At, class Sieve>
inline constexpr auto packed_for =
    []<int... Index>(std::integer_sequence<int, Index...>) consteval {
      constexpr decider<At> deciders[] = {
          decider_for<Rules, At, Sieve, Sieve::layout.deciding[Index]>()..., nullptr};
      using packed = packed_candidates<At, Sieve::plan.count, Sieve::layout.later_check_count,
                                       Sieve::layout.holder_count, Sieve::layout.instruction_count>;
      return pack_candidates<packed, At>(Sieve::plan, Sieve::layout, deciders);
    }(count_up<Sieve::layout.deciding_count>{});

template <const auto& Rules, class At, class Sieve>
inline constexpr candidate_tables<At> tables_for{packed_for<Rules, At, Sieve>.candidates,
                                                 packed_for<Rules, At, Sieve>.checks,
                                                 packed_for<Rules, At, Sieve>.holders,
                                                 packed_for<Rules, At, Sieve>.programs,
                                                 compiled_rules<Rules>.at,
                                                 plans_for<Rules, typename At::traits>()};

}  // namespace graft::detail
