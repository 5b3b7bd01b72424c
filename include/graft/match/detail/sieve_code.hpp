// Walks one finished sieve with templates, which leaves the code that narrows its mask.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>

#include <graft/match/detail/sieve_tables.hpp>

namespace graft::detail {

// What is known of a group's parent once one of its variants is still live.
struct known_parent {
  std::uint64_t op;  // 0 if it may be one of several
  std::uint32_t least_value;
  std::uint32_t greatest_value;
};

template <class Table>
constexpr known_parent parent_of(const sieve& plan, const sieve_group& group) {
  known_parent known{group.op, ~std::uint32_t{0}, 0};
  int ops = 0;
  for (int at = plan.columns[group.parent].first_op; group.op == 0 && at != 0;
       at = plan.named[at].next) {
    if ((plan.named[at].rows & group.rows) == 0) continue;
    const std::uint64_t id = plan.ops[plan.named[at].index];
    known.op = ops++ == 0 ? id : 0;
    for (std::size_t entry = Table::find(id); entry != Table::size;
         entry = Table::next_entry[entry]) {
      const std::uint32_t value = Table::values[entry];
      if (value < known.least_value) known.least_value = value;
      if (value > known.greatest_value) known.greatest_value = value;
    }
  }
  return known;
}

template <std::uint64_t Op, std::uint32_t Least, std::uint32_t Greatest, class Ir, int... Index>
GRAFT_INLINE constexpr void read_operands(const Ir& ir, view_t<Ir> parent,
                                          operand_register<Ir>* out,
                                          std::integer_sequence<int, Index...> /*operands*/) {
  if constexpr (Op != 0) {
    ((out[Index] = operand_of<Op, Index>(ir, parent)), ...);
  } else {
    // This lets the optimiser drop the cases of the hook that cannot occur.
    if (kind_value(ir, parent) - Least > Greatest - Least) __builtin_unreachable();
    ((out[Index] = follow(ir, ir.operand(parent, Index))), ...);
  }
}

// Keeps the optimiser from holding what it has read in so many registers that it must save some.
GRAFT_INLINE constexpr void forget_loads() {
#if defined(__OPTIMIZE__)
  if (!std::is_constant_evaluated()) __asm__ volatile("" ::: "memory");
#endif
}

template <class Sieve, class Kind, class At>
class sieve_code {
  using ir = typename At::traits;
  using mask = typename Sieve::mask;
  using held = operand_register<ir>;

 public:
  // The variants whose operators, arities and literals all fit.
  GRAFT_INLINE static constexpr mask run(At& at) {
    // A table that is always read clears the spare bits.
    constexpr bool cleared = Kind::op.arity > 0 && Sieve::layout.tests[1] >= column_test::table;
    constexpr auto all = static_cast<mask>(cleared ? ~row_mask{0} : all_rows_of(Sieve::plan));
    mask live = all;
    if constexpr (constexpr int test = Sieve::plan.columns[0].first_test; test != 0)
      run_tests<test, 0>(at, live);
    descend<0>(at, live);
    return live;
  }

 private:
  // Asked before the call, so that an unoptimised build emits no empty function.
  template <int Column>
  static constexpr bool opens = Sieve::plan.columns[Column].first_group != 0;

  template <int Column>
  GRAFT_INLINE static constexpr void descend([[maybe_unused]] At& at, [[maybe_unused]] mask& live) {
    constexpr sieve_column column = Sieve::plan.columns[Column];
    if constexpr (column.first_group != 0) {
      if constexpr (Column != 0) forget_loads();
      constexpr bool certain = Column == 0 && Kind::op.arity > 0;
      if (certain || (live & static_cast<mask>(column.opening)) != 0)
        open<column.first_group, true>(at, live,
                                       count_up<Sieve::plan.groups[column.first_group].arity>{});
    }
  }

  // Reads and tests the operands of a group and what lies below them, or else tries the next group.
  // `Needed` says that this group or a later one is live.
  template <int Group, bool Needed, int... Index>
  GRAFT_INLINE static constexpr void open(At& at, mask& live,
                                          std::integer_sequence<int, Index...> indices) {
    constexpr sieve_group group = Sieve::plan.groups[Group];
    if ((Needed && group.next == 0) || (live & static_cast<mask>(group.rows)) != 0) {
      held operands[sizeof...(Index)];
      if constexpr (group.parent != 0) {
        constexpr known_parent known = parent_of<table_of<ir>>(Sieve::plan, group);
        constexpr int parent = Sieve::plan.columns[group.parent].holder;
        read_operands<known.op, known.least_value, known.greatest_value>(
            at.ir, at.registers[parent], operands, indices);
      } else if (at.real) {
        ((operands[Index] = root_operand<Kind, Index>(at, true)), ...);
      } else {
        ((operands[Index] = root_operand<Kind, Index>(at, false)), ...);
      }
      (test<group.first_column + Index>(at, live, operands[Index]), ...);
      ((opens<group.first_column + Index> ? descend<group.first_column + Index>(at, live) : void()),
       ...);
      if (!group.variadic) return;
    }
    if constexpr (group.next != 0)
      open<group.next, Needed && !group.variadic>(at, live,
                                                  count_up<Sieve::plan.groups[group.next].arity>{});
  }

  template <int Column>
  GRAFT_INLINE static constexpr void test(At& at, [[maybe_unused]] mask& live, held operand) {
    constexpr sieve_column column = Sieve::plan.columns[Column];
    constexpr column_test how = Sieve::layout.tests[Column];
    at.registers[column.holder] = operand.node;
    if constexpr (how == column_test::compare) {
      constexpr std::uint64_t op = Sieve::plan.ops[Sieve::plan.named[column.first_op].index];
      if (!operand.open || !has_op<op>(at.ir, operand.node))
        live &= static_cast<mask>(~column.naming);
    } else if constexpr (how != column_test::none) {
      constexpr int own = Sieve::layout.mask_rows[Column];
      constexpr bool exact = how == column_test::exact_table;
      mask fitting =
          Sieve::tables
              .masks[own][operand.open ? class_of<Sieve::tables, exact>(at.ir, operand.node) : 0];
      if constexpr (constexpr int test = Sieve::layout.in_table[Column]; test != 0) {
        constexpr sieve_test alike = Sieve::plan.tests[test];
        if (may_be_equal(at.ir, at.registers[alike.value], operand.node)) {
          fitting |= static_cast<mask>(alike.rows);
          forget_loads();  // which also keeps this a branch
        }
      }
      live &= fitting;
    }
    if constexpr (column.first_test != 0) run_tests<column.first_test, Column>(at, live);
  }

  template <int Test, int Column>
  GRAFT_INLINE static constexpr void run_tests([[maybe_unused]] At& at,
                                               [[maybe_unused]] mask& live) {
    [[maybe_unused]] constexpr int holder = Sieve::plan.columns[Column].holder;
    constexpr sieve_test own = Sieve::plan.tests[Test];
    [[maybe_unused]] constexpr auto rows = static_cast<mask>(own.rows);
    if constexpr (Test == Sieve::layout.in_table[Column]) {
      // The column's table has seen to it.
    } else if constexpr (own.what == test_kind::alike) {
      if (!may_be_equal(at.ir, at.registers[own.value], at.registers[holder])) live &= ~rows;
    } else if ((live & rows) != 0) {
      if constexpr (own.what == test_kind::arity) {
        constexpr auto wanted = static_cast<std::size_t>(own.value);
        const std::size_t count = holder != 0 ? arity(at.ir, at.registers[holder])
                                  : at.real   ? arity(at.ir, at.self)
                                              : at.operand_count;
        if (count != wanted && (own.detail == 0 || count < wanted)) live &= ~rows;
      } else {
        constexpr scalar literal = literal_of(own.detail, own.value);
        if (!arithmetic_t<ir>::is(at.ir.value_of(at.registers[holder]), literal)) live &= ~rows;
      }
    }
    if constexpr (own.next != 0) run_tests<own.next, Column>(at, live);
  }
};

}  // namespace graft::detail
