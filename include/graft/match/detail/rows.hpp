// The variants of a set in source order, sorted by the operator at their root.
#pragma once

#include <cstddef>
#include <cstdint>

#include <graft/detail/lower/nests.hpp>
#include <graft/ir/binders.hpp>
#include <graft/ir/detail/table.hpp>

namespace graft::detail {

struct row {
  int rule;
  int number;  // among the rule's variants
  const resolved::rule* owner;
  const resolved::variant* pattern;
};

// The id of a root's operator. A pattern that is a wildcard has this one.
inline constexpr std::uint64_t any_root = 0;

template <int Count>
struct row_list {
  row rows[Count + 1];
  std::uint64_t root_of[Count + 1];
  std::uint64_t roots[Count + 1];  // the distinct ones
  int root_count;
  int part_count;  // of the guards and results of all rows

  // A hash table of one more than each root's place. Scanning `roots` for each row would pass
  // clang's limit on steps at several hundred roots.
  int buckets[2 * Count + 1];

  constexpr std::size_t slot_of(std::uint64_t id) const {
    auto at = static_cast<std::size_t>(id % (2 * Count + 1));
    while (buckets[at] != 0 && roots[buckets[at] - 1] != id) at = (at + 1) % (2 * Count + 1);
    return at;
  }
  constexpr bool has_root(std::uint64_t id) const { return buckets[slot_of(id)] != 0; }
};

template <int Count>
constexpr row_list<Count> list_rows(const resolved::rule* const* rules, int rule_count) {
  row_list<Count> list{};
  int count = 0;
  for (int rule = 0; rule < rule_count; ++rule) {
    for (int number = 0; number < rules[rule]->variant_count; ++number, ++count) {
      const resolved::variant* pattern = &rules[rule]->variants[number];
      const std::uint64_t root = list.root_of[count] = pattern->positions[0].op->id;
      list.part_count += rules[rule]->part_count;
      list.rows[count] = {rule, number, rules[rule], pattern};
      if ((count == 0 || root != list.root_of[count - 1]) && !list.has_root(root)) {
        list.roots[list.root_count++] = root;
        list.buckets[list.slot_of(root)] = list.root_count;
      }
    }
  }
  return list;
}

template <const auto& Rules>
inline constexpr auto all_rows =
    list_rows<layout_of<Rules>.variant_count>(resolved_set<Rules>::rules, Rules.rule_count);

// How much of a root's rules is folded into code. The rest runs from tables.
enum class folding : std::uint8_t {
  none,     // an index finds the candidates
  pattern,  // the tests and guards are branches
  all,      // so are the results
};

// What `optimise::automatic` does. Up to this many variants, branches beat an index.
inline constexpr int most_folded_rows = 32;
// What a set may have for its patterns to be folded, and its results too. Build time goes by the
// variants, and by the parts of their guards and results. These keep it within about half a minute.
struct set_size {
  int rows;
  int parts;

  constexpr bool exceeds(set_size limit) const { return rows > limit.rows || parts > limit.parts; }
};
inline constexpr set_size most_for_folded_patterns{400, 2500};
inline constexpr set_size most_for_folded_results{200, 1000};

constexpr folding automatic_folding(int root_rows, set_size set) {
  if (root_rows > most_folded_rows || set.exceeds(most_for_folded_patterns)) return folding::none;
  return set.exceeds(most_for_folded_results) ? folding::pattern : folding::all;
}

template <int Capacity>
struct root_rows {
  row rows[Capacity + 1];
  int count;
  folding folded;
};

// If its rules disagree on what to optimise for, speed wins.
template <int Capacity>
constexpr root_rows<Capacity> select_rows(const row_list<Capacity>& all, const rule_entry* entries,
                                          std::uint64_t id) {
  root_rows<Capacity> found{};
  int count = 0;
  bool for_speed = false;
  bool for_size = false;
  const std::uint64_t* const root_of = all.root_of;
  for (int i = 0; i < Capacity; ++i) {
    if (root_of[i] != id && root_of[i] != any_root) continue;
    const optimise goal = entries[(found.rows[count++] = all.rows[i]).rule].goal;
    if (goal == optimise::speed) for_speed = true;
    if (goal == optimise::size) for_size = true;
  }
  found.count = count;
  found.folded = for_speed  ? folding::all
                 : for_size ? folding::none
                            : automatic_folding(count, {Capacity, all.part_count});
  return found;
}

// The variants that can match a root with the operator `Root`.
template <const auto& Rules, std::uint64_t Root>
inline constexpr auto rows_for = select_rows(all_rows<Rules>, Rules.entries, Root);

template <const auto& Rules, std::uint64_t Root>
inline constexpr bool has_rules_for = all_rows<Rules>.has_root(Root);

// A root without rules has an index that finds nothing.
template <const auto& Rules, std::uint64_t Root>
inline constexpr folding folding_of = folding::none;
template <const auto& Rules, std::uint64_t Root>
  requires has_rules_for<Rules, Root>
inline constexpr folding folding_of<Rules, Root> = rows_for<Rules, Root>.folded;

// The operator whose rows serve a kind of the IR: its own, or else `any_root`.
template <const auto& Rules, class Ir, std::size_t Entry>
inline constexpr std::uint64_t root_of_kind =
    all_rows<Rules>.has_root(table_of<Ir>::ids[Entry]) ? table_of<Ir>::ids[Entry] : any_root;

// Where a slot gets its node. One that the variant does not bind may have any.
constexpr int position_for(const resolved::variant& pattern, int slot) {
  return (pattern.bound >> slot & 1U) != 0 ? pattern.slot_position[slot] : 0;
}

template <class Ir>
constexpr bool is_binder_op([[maybe_unused]] std::uint64_t op) {
  if constexpr (binder_ir<Ir>)
    return lexical::binds(lexical::scoping_of_op(typename Ir::binders{}, op).what);
  return false;
}

// Whether the variant needs its root as a node: to capture it, or to ask for its names or effects.
template <class Ir>
constexpr bool needs_root(const resolved::variant& pattern) {
  const resolved::position& root = pattern.positions[0];
  return root.slot_set != 0 || root.op->id == any_root || root.op->id == ops::constant.id ||
         is_binder_op<Ir>(root.op->id);
}

// What the rows of a root do with its own operands.
struct list_rows_summary {
  bool any;  // has a list pattern for them
  int chains;
  std::size_t fixed_operands;  // the most that one reaches at a fixed place
};

constexpr list_rows_summary summarise_lists(const row* rows, int count) {
  list_rows_summary found{};
  for (int i = 0; i < count; ++i) {
    const resolved::position& root = rows[i].pattern->positions[0];
    found.any = found.any || root.open_ended();
    found.chains += has_root_chain(*rows[i].pattern) ? 1 : 0;
    found.fixed_operands = most(found.fixed_operands, static_cast<std::size_t>(root.arity));
  }
  return found;
}

// The row that is number `index` of those with a chain at their root.
constexpr int chain_row(const row* rows, int index) {
  int at = 0;
  while (!has_root_chain(*rows[at].pattern) || index-- != 0) ++at;
  return at;
}

template <const auto& Rules, std::uint64_t Root>
inline constexpr list_rows_summary list_rows_of{};
template <const auto& Rules, std::uint64_t Root>
  requires(layout_of<Rules>.has_lists && has_rules_for<Rules, Root>)
inline constexpr list_rows_summary list_rows_of<Rules, Root> =
    summarise_lists(rows_for<Rules, Root>.rows, rows_for<Rules, Root>.count);

}  // namespace graft::detail
