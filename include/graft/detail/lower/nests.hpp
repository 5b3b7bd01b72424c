// The operators whose nests a set's chain patterns read from the top, and what that asks of
// results.
//
// The engine tries a chain pattern only at the top of a nest. So when another rule takes an inner
// node out of its nest, that node has still to be tried.
#pragma once

#include <cstdint>

#include <graft/detail/lower/lower.hpp>

namespace graft::detail {

constexpr bool has_root_chain(const resolved::variant& pattern) {
  return pattern.positions[0].open_ended() &&
         is_chain(*pattern.lists[pattern.positions[0].list].op);
}

namespace resolved {

constexpr bool has_rest_operand(const part* parts, int at) {
  for (int i = 0; i < parts[at].operand_count; ++i) {
    if (parts[operand_at(parts, at, i)].kind == part_kind::rest) return true;
  }
  return false;
}

// Whether the variant matches each nest that has a part which it matches.
constexpr bool matches_supersets(const rule& owner, const variant& pattern) {
  const auto items = pattern.items_at(0);
  if (items.begin() == items.end() || items.end()[-1].rest == none ||
      (!pattern.lists[pattern.positions[0].list].any_order && items.begin()->rest == none))
    return false;
  for (int i = 0; i < pattern.item_count; ++i) {
    if (pattern.items[i].repeats) return false;
  }
  for (int at = 0; at < owner.part_count; ++at) {
    const part& own = owner.all_parts[at];
    const bool takes_rest = own.kind == part_kind::call && has_rest_operand(owner.all_parts, at);
    if (takes_rest || (own.kind >= part_kind::length && own.kind <= part_kind::any_fits) ||
        (own.kind == part_kind::call && own.name->id == 0))
      return false;
  }
  return true;
}

struct nest {
  std::uint64_t op;
  bool top_speaks_for_all;  // once no chain pattern applies at the top, none does further in
};

struct nest_list {
  const nest* first;
  int count;

  // `count` if the operator has no nests.
  constexpr int find(std::uint64_t op) const {
    int at = 0;
    while (at < count && first[at].op != op) ++at;
    return at;
  }
  constexpr bool has(std::uint64_t op) const { return find(op) != count; }

  // The captures that may be inner nodes to which a chain pattern applies.
  constexpr slot_mask untried_captures(const rule& owner) const {
    slot_mask found = 0;
    for (int number = 0; count != 0 && number < owner.variant_count; ++number) {
      const variant& pattern = owner.variants[number];
      for (int at = 1; at < pattern.all_positions; ++at) {
        if (may_be_untried(pattern, at)) found |= pattern.positions[at].slot_set;
      }
    }
    return found;
  }

  // Whether the rule can fire at an inner node.
  constexpr bool may_fire_inside(const rule& owner) const {
    for (int number = 0; count != 0 && number < owner.variant_count; ++number) {
      const variant& pattern = owner.variants[number];
      if (has(pattern.positions[0].op->id) && !has_root_chain(pattern)) return true;
    }
    return false;
  }

 private:
  constexpr bool may_be_untried(const variant& pattern, int at) const {
    const position& here = pattern.positions[at];
    const position& parent = pattern.positions[here.parent];
    const std::uint64_t op = parent.op->id;
    if (!has(op) || parent.open_ended() || (here.op->id != 0 && here.op->id != op)) return false;
    for (at = here.parent; at != 0 && pattern.positions[at].op->id == op;)
      at = pattern.positions[at].parent;
    return pattern.positions[at].op->id == op || !first[find(op)].top_speaks_for_all;
  }
};

template <int Capacity>
struct stored_nests {
  nest all[Capacity + 1];
  int count;

  constexpr nest_list list() const { return {all, count}; }
};

template <int Capacity>
constexpr stored_nests<Capacity> find_nests(const rule* const* rules, int rule_count) {
  stored_nests<Capacity> found{};
  for (int i = 0; Capacity != 0 && i < rule_count; ++i) {
    for (int number = 0; rules[i]->has_lists && number < rules[i]->variant_count; ++number) {
      const variant& pattern = rules[i]->variants[number];
      if (!has_root_chain(pattern)) continue;
      const int at = found.list().find(pattern.positions[0].op->id);
      if (at == found.count) found.all[found.count++] = {pattern.positions[0].op->id, true};
      if (!matches_supersets(*rules[i], pattern)) found.all[at].top_speaks_for_all = false;
    }
  }
  return found;
}

}  // namespace resolved

template <const auto& Rules>
inline constexpr auto nests_of =
    resolved::find_nests<layout_of<Rules>.has_lists ? layout_of<Rules>.variant_count : 0>(
        resolved_set<Rules>::rules, Rules.rule_count);

}  // namespace graft::detail
