// Numbers the few operators that some code tells apart, so that its tables need no row for each
// kind of the IR.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>

#include <graft/ir/detail/read.hpp>

namespace graft::detail {

// A table with room for every byte needs no test of the range.
template <class Ir>
concept has_byte_kinds = !requires { Ir::kind_count; } && requires(const Ir& ir, view_t<Ir> view) {
  { ir.kind(view) } -> std::same_as<std::uint8_t>;
};

// Of a table over kind values. It stands for the values that no listed kind has.
template <class Ir>
inline constexpr std::size_t last_value_key = !table_of<Ir>::dense ? 0
                                              : has_byte_kinds<Ir> ? 256
                                                                   : table_of<Ir>::value_limit;

template <class Ir>
GRAFT_INLINE constexpr std::size_t value_key(const Ir& ir, view_t<Ir> view) {
  if constexpr (has_byte_kinds<Ir>) {
    return kind_value(ir, view);
  } else {
    return clamped_kind_value(ir, view);
  }
}

// Class 0 is for every other operator. Class 1 stands in for a node whose kind value does not say
// whether it is one of the operators, and those follow.
inline constexpr int unsure_class = 1;
inline constexpr int first_op_class = 2;

template <class Ir, class Class>
struct op_classes {
  Class by_entry[table_of<Ir>::size + 1];
  Class by_value[last_value_key<Ir> + 1];
};

template <class Table>
constexpr bool needs_kind_test(std::size_t entry) {
  return !Table::dense || Table::by_value.entries[Table::values[entry]] == Table::needs_test;
}

template <class Table>
constexpr bool op_needs_kind_test(std::uint64_t id) {
  for (std::size_t entry = Table::find(id); entry != Table::size;
       entry = Table::next_entry[entry]) {
    if (needs_kind_test<Table>(entry)) return true;
  }
  return false;
}

template <class Ir, class Class>
constexpr op_classes<Ir, Class> classify_ops(const std::uint64_t* ops, int count) {
  using table = table_of<Ir>;
  op_classes<Ir, Class> classes{};
  for (int i = 0; i < count; ++i) {
    const auto own = static_cast<Class>(first_op_class + i);
    for (std::size_t entry = table::find(ops[i]); entry != table::size;
         entry = table::next_entry[entry]) {
      classes.by_entry[entry] = own;
      if (table::dense)
        classes.by_value[table::values[entry]] = needs_kind_test<table>(entry) ? unsure_class : own;
    }
  }
  return classes;
}

// The tests that tell unsure nodes apart.
struct kind_tests {
  std::size_t first;  // entry
  int count;
};

template <class Ir, class Class>
constexpr kind_tests tests_for(const op_classes<Ir, Class>& classes) {
  using table = table_of<Ir>;
  kind_tests tests{table::size, 0};
  for (std::size_t entry = table::size; entry-- > 0;) {
    if (table::refined[entry] && classes.by_value[table::values[entry]] == unsure_class)
      tests = {entry, tests.count + 1};
  }
  return tests;
}

template <const auto& Classes>
inline constexpr kind_tests kind_tests_of = tests_for(Classes);

// `Exact` is false where the caller takes an unsure node for one of no class.
template <const auto& Classes, bool Exact, class Ir>
GRAFT_INLINE constexpr std::size_t class_of(const Ir& ir, view_t<Ir> view) {
  using table = table_of<Ir>;
  if constexpr (!table::dense) {
    return Classes.by_entry[tested_kind_index(ir, view)];
  } else if constexpr (constexpr kind_tests tests = kind_tests_of<Classes>;
                       !Exact || tests.count == 0) {
    return Classes.by_value[value_key(ir, view)];
  } else {
    const std::size_t found = Classes.by_value[value_key(ir, view)];
    if (found != unsure_class) [[likely]]
      return found;
    // The first test is made here. If it is the only one, the caller needs no stack frame.
    constexpr std::uint32_t value = table::values[tests.first];
    if ((tests.count == 1 || kind_value(ir, view) == value) &&
        table::template at<tests.first>::test(view))
      return Classes.by_entry[tests.first];
    if constexpr (tests.count == 1) {
      constexpr std::size_t next = table::index_of_value(value, tests.first + 1);
      return Classes.by_entry[next];
    } else {
      return Classes.by_entry[tested_kind_index(ir, view)];
    }
  }
}

}  // namespace graft::detail
