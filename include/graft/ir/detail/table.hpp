// Constant arrays that are computed when compiling, and the smaller and the larger of numbers.
#pragma once

#include <cstddef>
#include <initializer_list>

#include <graft/ir/detail/read.hpp>

namespace graft::detail {

// <algorithm> has these, but takes as long to compile as all of the matcher.
template <class T>
GRAFT_INLINE constexpr T least(T first, T second) {
  return second < first ? second : first;
}
template <class T>
GRAFT_INLINE constexpr T most(T first, T second) {
  return first < second ? second : first;
}
constexpr int most_of(std::initializer_list<int> counts) {
  int found = 0;
  for (const int count : counts) found = most(found, count);
  return found;
}

// A constant array. It has room for one more, so that it is never empty.
template <class T, int Size>
struct table {
  T at[Size + 1];
};

template <class T, int Size>
constexpr table<T, Size> first_of(const T* all) {
  table<T, Size> first{};
  for (int i = 0; i < Size; ++i) first.at[i] = all[i];
  return first;
}

// `by_entry` has an element for each entry of the IR's table. The result has one for each
// `kind_key`, and `tested` where several entries share that.
template <class Ir, class T, int Size>
constexpr table<T, last_kind_key<Ir>> by_kind_key(const table<T, Size>& by_entry, T tested) {
  using kinds = table_of<Ir>;
  // A large set asks this for each root, and a large table makes the loop slow.
  if constexpr (kinds::in_order && last_kind_key<Ir> == Size) return by_entry;
  table<T, last_kind_key<Ir>> keyed{};
  for (std::size_t key = 0; key <= last_kind_key<Ir>; ++key) {
    const std::size_t entry = !kinds::dense              ? key
                              : key < kinds::value_limit ? kinds::by_value.entries[key]
                                                         : kinds::size;
    keyed.at[key] = entry == kinds::needs_test ? tested : by_entry.at[entry];
  }
  return keyed;
}

}  // namespace graft::detail
