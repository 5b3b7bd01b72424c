// Finds the parts that a result writes twice, with the same types, so that they are built once.
#pragma once

#include <graft/detail/lower/rule.hpp>
#include <graft/ir/detail/build.hpp>

namespace graft::detail {

// Goes past the siblings whose type the IR cannot override.
template <class Ir>
constexpr resolved::type_source followed(const resolved::part* parts, resolved::type_source type) {
  while (type.from == resolved::type_source::sibling &&
         !(overrides_some_type<Ir> && parts[type.index].inferred)) {
    const resolved::type_source next = parts[type.index].type;
    type = {next.from, next.index, next.boolean || type.boolean, has_lanes<Ir> && next.root_lanes};
  }
  return type;
}

template <class Ir>
constexpr bool same_type(const resolved::part* parts, resolved::type_source left,
                         resolved::type_source right, int first, int second) {
  if (left.from == resolved::type_source::sibling && right.from == resolved::type_source::sibling &&
      left.index >= first && left.index < first + parts[first].size &&
      left.index - first == right.index - second) {
    return left.boolean == right.boolean;
  }
  left = followed<Ir>(parts, left);
  right = followed<Ir>(parts, right);
  return left.from == right.from && left.index == right.index && left.boolean == right.boolean &&
         left.root_lanes == right.root_lanes;
}

// A lambda may give another node each time.
template <class Ir>
constexpr bool same_part(const resolved::part* parts, int first, int second) {
  const int size = parts[first].size;
  if (parts[second].size != size) return false;
  for (int i = 0; i < size; ++i) {
    const resolved::part& left = parts[first + i];
    const resolved::part& right = parts[second + i];
    if (left.kind != right.kind || left.name->id != right.name->id || left.slot != right.slot ||
        left.operand_count != right.operand_count || left.literal != right.literal ||
        left.kind == resolved::part_kind::call || left.kind == resolved::part_kind::named ||
        left.has_fields || right.has_fields || left.kind == resolved::part_kind::all_fit ||
        left.kind == resolved::part_kind::any_fits ||
        (typed_ir<Ir> && !same_type<Ir>(parts, left.type, right.type, first, second))) {
      return false;
    }
  }
  return true;
}

// Whether a later part of the result at `result` is the same as the one at `at`.
template <class Ir>
constexpr bool is_repeated(const resolved::part* parts, int result, int at) {
  const int size = parts[at].size;
  for (int later = at + size, end = result + parts[result].size; later + size <= end; ++later) {
    if (parts[later].size == size && same_part<Ir>(parts, at, later)) return true;
  }
  return false;
}

}  // namespace graft::detail
