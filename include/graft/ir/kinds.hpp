// The table in which traits say which kind of node is which operator.
//
//   using kinds = graft::kinds<graft::kind<graft::ops::add, Kind::add, AddNode>, ...>;
#pragma once

#include <cstddef>
#include <cstdint>

#include <boost/mp11/algorithm.hpp>

#include <graft/ir/ops.hpp>

namespace graft {

/// Nodes whose `kind()` is `Value` are the operator `Op`. Visitors get them as `Class`, if given.
/// Hooks receive this type, which converts to `Value`: they can take either.
template <op_tag auto Op, auto Value, class Class = void>
struct kind {
  using type = Class;
  static constexpr tag<Op> op{};
  static constexpr auto value = Value;
  constexpr operator decltype(Value)() const { return Value; }
};

/// The same, for only those nodes that `Test(view)` accepts: calls to one intrinsic, say.
/// Of several entries with one value, the first that accepts a node has it.
template <op_tag auto Op, auto Value, auto Test, class Class = void>
struct kind_if : kind<Op, Value, Class> {
  static constexpr auto test = Test;
};

/// The entries are not constrained: that would be a fold, which clang limits to 256 terms.
template <class... Kinds>
struct kinds {};

namespace detail {

// Stands for every kind that the table leaves out.
struct unlisted_kind {
  using type = void;
  static constexpr graft::op<"unlisted", variadic> op{};
};

template <class Kind>
concept kind_entry = requires {
  Kind::op;
  Kind::value;
};

template <class Kind>
concept refined_kind = requires { Kind::test; };

constexpr std::uint64_t limit_of(const std::uint32_t* values, std::size_t count) {
  std::uint64_t limit = 0;
  for (std::size_t i = 0; i < count; ++i) limit = values[i] < limit ? limit : values[i] + 1ULL;
  return limit;
}

// Each array has a last element for `unlisted_kind`.
template <class Kinds>
struct kind_table;

template <class... Kinds>
struct kind_table<kinds<Kinds...>> {
  static constexpr std::size_t size = sizeof...(Kinds);
  static constexpr std::uint32_t values[size + 1] = {static_cast<std::uint32_t>(Kinds::value)...,
                                                     0};
  static constexpr std::uint64_t ids[size + 1] = {Kinds::op.id..., 0};
  static constexpr int arities[size + 1] = {Kinds::op.arity..., 0};
  static constexpr bool refined[size + 1] = {refined_kind<Kinds>..., false};
  static constexpr const symbol* symbols[size + 1] = {Kinds::op.symbol...,
                                                      unlisted_kind::op.symbol};

  template <std::size_t Index>
  using at = boost::mp11::mp_at_c<boost::mp11::mp_list<Kinds..., unlisted_kind>, Index>;

  // `size` if the table lacks the operator.
  static constexpr std::size_t index_of(std::uint64_t id, std::size_t from = 0) {
    while (from < size && ids[from] != id) ++from;
    return from;
  }
  static constexpr std::size_t index_of_value(std::uint32_t value, std::size_t from = 0) {
    while (from < size && values[from] != value) ++from;
    return from;
  }

  // The same by hashing, for code that asks once for each node of each rule.
  static constexpr std::size_t find(std::uint64_t id) {
    std::size_t at = id % (4 * size + 1);
    while (by_id.entries[at] != 0 && ids[by_id.entries[at] - 1] != id)
      at = (at + 1) % (4 * size + 1);
    return by_id.entries[at] == 0 ? size : by_id.entries[at] - 1;
  }
  struct id_index {
    std::size_t entries[4 * size + 1];  // one more than the entry; 0 is free
  };
  static constexpr id_index index_ids() {
    id_index index{};
    for (std::size_t i = 0; i < size; ++i) {
      std::size_t at = ids[i] % (4 * size + 1);
      while (index.entries[at] != 0) at = (at + 1) % (4 * size + 1);
      index.entries[at] = i + 1;
    }
    return index;
  }
  static constexpr id_index by_id = index_ids();

  // The next entry with the same operator, or `size`.
  struct entry_links {
    std::size_t of[size + 1];
    constexpr std::size_t operator[](std::size_t entry) const { return of[entry]; }
  };
  static constexpr entry_links link_entries() {
    entry_links next{};
    for (std::size_t i = 0; i < size; ++i) next.of[i] = index_of(ids[i], i + 1);
    return next;
  }
  static constexpr entry_links next_entry = link_entries();

  // Values from here on are unlisted.
  static constexpr std::uint64_t value_limit = limit_of(values, size);
  static constexpr bool dense = value_limit <= 256;

  struct distinct_values {
    std::uint32_t values[size + 1];
    std::size_t count;
  };
  static constexpr distinct_values find_distinct() {
    distinct_values found{};
    for (std::size_t i = 0; i < size; ++i) {
      if (index_of_value(values[i]) == i) found.values[found.count++] = values[i];
    }
    return found;
  }
  static constexpr distinct_values distinct = find_distinct();
  struct labels {
    static constexpr std::size_t count = distinct.count;
    static constexpr std::uint32_t at(std::size_t index) { return distinct.values[index]; }
  };

  // From a small value straight to its entry, unless that takes a test.
  static constexpr std::uint16_t needs_test = 0xffff;
  struct value_index {
    std::uint16_t entries[dense ? value_limit + 1 : 1];
    std::int16_t arities[dense ? value_limit + 1 : 1];  // negative unless the value settles it
    bool any_test;
  };
  static constexpr value_index index_values() {
    value_index index{};
    for (auto& entry : index.entries) entry = size;
    for (auto& arity : index.arities) arity = -1;
    for (std::size_t i = size; dense && i-- > 0;) {
      index.arities[values[i]] = static_cast<std::int16_t>(refined[i] ? -1 : arities[i]);
      index.entries[values[i]] = refined[i] ? needs_test : static_cast<std::uint16_t>(i);
      index.any_test = index.any_test || refined[i];
    }
    return index;
  }
  static constexpr value_index by_value = index_values();
};

}  // namespace detail
}  // namespace graft
