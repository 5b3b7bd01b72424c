// Finds rules that can never fire, without comparing all pairs. A variant that has no condition is
// filed under its deepest test, and only a variant with that same test is compared with it.
#pragma once

#include <concepts>
#include <cstdint>
#include <initializer_list>

#include <graft/detail/lower/effects.hpp>
#include <graft/detail/lower/scopes.hpp>
#include <graft/ir/family.hpp>

namespace graft::detail {

// Stands for the IR where none is known. It may have effects and binders, and refuse constants.
struct any_ir {};

namespace resolved {

// Whether every subject that `special` matches is one that `general` matches.
class generality {
 public:
  constexpr generality(const variant& general, const variant& special)
      : general_(general), special_(special) {}

  constexpr bool holds() {
    for (int at = 0; at < general_.position_count; ++at) {
      const position& wanted = general_.positions[at];
      if (at != 0) image_[at] = special_.positions[image_[wanted.parent]].first + wanted.index;
      if (wanted.op->id != 0 && !covers(wanted, image_of(at))) return false;
    }
    for (int i = 0; i < general_.equality_count; ++i) {
      const equality& same = general_.equalities[i];
      // Equal operators and operands are not enough: types and payloads could still differ.
      if (leader(image_[same.first], same.how) != leader(image_[same.second], same.how))
        return false;
    }
    return true;
  }

  // Whether `special` lets the node at this position of `general` have effects.
  constexpr bool allows_effects(int at) const {
    const position& given = image_of(at);
    if (given.op->id == ops::constant.id || is_unnamed(given, image_[at])) return false;
    for (int i = 0; i < special_.all_equalities; ++i) {
      const equality& same = special_.equalities[i];
      if (same.first == image_[at] || same.second == image_[at]) return false;
    }
    return true;
  }

 private:
  constexpr const position& image_of(int at) const { return special_.positions[image_[at]]; }

  static constexpr bool covers(const position& wanted, const position& given) {
    if (wanted.op->id != given.op->id) return false;
    if (wanted.open_ended()) return given.arity >= wanted.arity;
    if (wanted.arity != given.arity || given.open_ended()) return false;
    return !wanted.has_literal || (given.has_literal && wanted.literal() == given.literal());
  }

  constexpr int leader(int at, sameness how) const {
    for (int i = special_.equality_count; i-- > 0;) {
      const equality& same = special_.equalities[i];
      if (same.second == at && (same.how == how || same.how == sameness::exact)) at = same.first;
    }
    return at;
  }

  const variant& general_;
  const variant& special_;
  int image_[max_positions]{};
};

// Whether the variant can decline on every IR. A preparation counts, as a fold can overflow.
constexpr bool has_condition(const rule& owner, const variant& pattern) {
  if (has_decision(owner, pattern) || owner.computes || owner.must_simplify) return true;
  // Of list patterns, only a last rest capture takes whatever is there.
  for (int i = 0; i < pattern.list_count; ++i) {
    const list_pattern& list = pattern.lists[i];
    const list_item& first = pattern.items[list.first_item];
    if (list.item_count != 1 || first.rest == none || first.repeats || is_chain(*list.op))
      return true;
  }
  for (int at = 0; owner.copies && at < owner.part_count; ++at) {
    const part& own = owner.all_parts[at];
    if (own.kind == part_kind::copy && op_copied_by(owner, pattern, own).id == 0) return true;
  }
  return false;
}

// Whether the operator could bind names, on some IR. None of the ready-made ones does.
constexpr bool may_bind(std::uint64_t id) {
  using namespace ops;
  for (const std::uint64_t ready :
       {constant.id,    variable.id,   add.id,         sub.id,         mul.id,     ops::div.id,
        mod.id,         neg.id,        ops::abs.id,    min.id,         max.id,     ops::fma.id,
        lt.id,          le.id,         gt.id,          ge.id,          eq.id,      ne.id,
        logical_and.id, logical_or.id, logical_not.id, ops::select.id, bit_and.id, bit_or.id,
        bit_xor.id,     bit_not.id,    shl.id,         shr.id,         convert.id}) {
    if (id == ready) return false;
  }
  return id != 0;
}

// Whether an operand's effects can make the general variant decline a subject of the special one.
template <class Ir>
constexpr bool effects_may_decline(const rule& owner, const variant& pattern,
                                   const generality& subjects) {
  for (int at = 0; at < pattern.position_count; ++at) {
    if (is_unnamed(pattern.positions[at], at) && subjects.allows_effects(at)) return true;
  }
  const effect_plan plan = effect_planner(owner, pattern).run(owner.arms[0].result);
  int rank = 0;
  for (int i = 0; i < plan.count; ++i) {
    const effect_unit& unit = plan.units[i];
    if (!unit.is_rest && !subjects.allows_effects(pattern.slot_position[unit.slot])) continue;
    const bool repaired = (unit.effects == treatment::dropped && sequences_effects<Ir>) ||
                          (unit.effects == treatment::repeated && evaluates_once<Ir>);
    if ((unit.effects != treatment::kept && !repaired) || unit.rank < rank) return true;
    rank = unit.rank;
  }
  return false;
}

template <class Ir>
constexpr bool may_be_refused(const part& made) {
  if (made.kind == part_kind::operation && is_chain(*made.name)) return true;
  if constexpr (std::same_as<Ir, any_ir>) {
    return made.kind == part_kind::literal;
  } else if (made.kind == part_kind::operation) {
    const std::size_t kind = table_of<Ir>::find(made.name->id);
    return build_table<Ir>::refuses[kind] || family_table<Ir>::has[kind];
  } else if constexpr (constant_ir<Ir>) {
    return made.kind == part_kind::literal &&
           (may_refuse_constants<Ir> || !arithmetic_t<Ir>::from_literal(made.literal));
  } else {
    return false;
  }
}

// Whether a variant with no condition can still decline, on this IR.
template <class Ir>
constexpr bool may_decline(const rule& owner, const variant& pattern, const generality& subjects) {
  constexpr bool unknown = std::same_as<Ir, any_ir>;
  const part* const parts = owner.parts(pattern.list_step);
  const int result = owner.arms[0].result;
  for (int at = result; at < result + parts[result].size; ++at) {
    if (may_be_refused<Ir>(parts[at])) return true;
  }
  for (int at = 0; unknown && at < pattern.position_count; ++at) {
    if (may_bind(pattern.positions[at].op->id)) return true;
  }
  if constexpr (unknown || effectful_ir<Ir>) {
    if (effects_may_decline<Ir>(owner, pattern, subjects)) return true;
  }
  return keeps_root_type<Ir> || judges_results<Ir> ||
         lexical::plan_scopes<Ir>(owner, pattern).check_count != 0;
}

struct shadow_candidate {
  int rule;
  int variant;
  int next;  // in its bucket; 0 ends the chain
  std::uint64_t feature;
  std::uint64_t features;  // one bit for each
};

template <int Capacity>
struct shadow_index {
  static constexpr std::uint64_t bucket_count = 2 * Capacity + 1;
  int buckets[bucket_count];
  shadow_candidate candidates[Capacity + 1];
};

// Chains come out earliest first.
template <int Capacity>
constexpr shadow_index<Capacity> index_shadows(const rule* const* rules, int rule_count) {
  shadow_index<Capacity> index{};
  int count = 0;
  for (int number = rule_count; number-- > 0;) {
    const rule& owner = *rules[number];
    for (int at = 0; owner.problem.what == mistake::none && at < owner.variant_count; ++at) {
      if (has_condition(owner, owner.variants[at])) continue;
      const digest& summary = owner.variants[at].summary;
      int& bucket = index.buckets[summary.deepest % index.bucket_count];
      index.candidates[++count] = {number, at, bucket, summary.deepest, summary.bits};
      bucket = count;
    }
  }
  return index;
}

// An earlier rule of the same list that always takes this variant's subjects, or `none`.
template <class Ir, int Capacity>
constexpr int shadow_of(const shadow_index<Capacity>& index, const rule* const* rules,
                        const rule_entry* entries, int number, const variant& shadowed) {
  const digest& summary = shadowed.summary;
  for (int i = 0; i <= summary.count; ++i) {
    const std::uint64_t feature = summary.features[i];  // the last is 0, for a wildcard root
    for (int at = index.buckets[feature % index.bucket_count]; at != 0;) {
      const shadow_candidate& earlier = index.candidates[at];
      if (earlier.rule >= number) break;
      at = earlier.next;
      if ((earlier.features & ~summary.bits) != 0 || earlier.feature != feature ||
          entries[earlier.rule].list != entries[number].list) {
        continue;
      }
      const variant& general = rules[earlier.rule]->variants[earlier.variant];
      generality subjects(general, shadowed);
      if (subjects.holds() && !may_decline<Ir>(*rules[earlier.rule], general, subjects))
        return earlier.rule;
    }
  }
  return none;
}

}  // namespace resolved

template <const auto& Rules>
inline constexpr auto shadows = resolved::index_shadows<layout_of<Rules>.variant_count>(
    resolved_set<Rules>::rules, Rules.rule_count);

}  // namespace graft::detail
