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

// Finds the entries that have a key. Comparing all pairs would take too many steps in a large
// table.
template <class Key, std::size_t Size>
struct key_index {
  constexpr explicit key_index(const Key* given) : keys(given) {
    for (std::size_t entry = Size; entry-- > 0;) {
      next[entry] = first(keys[entry]);
      buckets[slot_of(keys[entry])] = entry + 1;
    }
  }

  // The first entry from `from` on, or `Size`.
  constexpr std::size_t first(Key key, std::size_t from = 0) const {
    const std::size_t filled = buckets[slot_of(key)];
    std::size_t entry = filled == 0 ? Size : filled - 1;
    while (entry < from && entry != Size) entry = next[entry];
    return entry;
  }

  constexpr std::size_t slot_of(Key key) const {
    auto at = static_cast<std::size_t>(key % slot_count);
    while (buckets[at] != 0 && keys[buckets[at] - 1] != key) at = (at + 1) % slot_count;
    return at;
  }

  static constexpr std::size_t slot_count = 2 * Size + 1;

  const Key* keys;
  std::size_t buckets[slot_count]{};  // one more than the first entry with a key; 0 is free
  std::size_t next[Size + 1]{};       // the next entry with the same key, or `Size`
};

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

  static constexpr key_index<std::uint64_t, size> id_index{ids};
  static constexpr key_index<std::uint32_t, size> value_keys{values};

  // `size` if the table lacks the operator.
  static constexpr std::size_t index_of(std::uint64_t id, std::size_t from = 0) {
    return id_index.first(id, from);
  }
  static constexpr std::size_t index_of_value(std::uint32_t value, std::size_t from = 0) {
    return value_keys.first(value, from);
  }
  static constexpr std::size_t find(std::uint64_t id) { return index_of(id); }
  // The next entry with the same operator, or `size`.
  static constexpr const std::size_t* next_entry = id_index.next;

  // Values from here on are unlisted.
  static constexpr std::uint64_t value_limit = limit_of(values, size);
  // Whether a table over the values is small: they fit a byte, or leave few gaps.
  static constexpr bool dense = value_limit <= 256 || value_limit <= 2 * size;

  // Whether each value is the number of its entry.
  static constexpr bool in_order = [] {
    for (std::size_t i = 0; i < size; ++i) {
      if (values[i] != i || refined[i]) return false;
    }
    return true;
  }();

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
