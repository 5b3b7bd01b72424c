// Finds rules that can never fire, without comparing all pairs. A variant that cannot decline is
// filed under its deepest test, and only a variant with that same test is compared with it.
#pragma once

#include <concepts>
#include <cstdint>
#include <initializer_list>
#include <type_traits>

#include <graft/match/detail/scope_plan.hpp>

namespace graft::detail {

// Whether every subject that `special` matches is one that `general` matches.
class generality {
 public:
  constexpr generality(const lowered_rule& general_rule, const variant& general,
                       const lowered_rule& special_rule, const variant& special)
      : general_nodes_(general_rule.nodes),
        special_nodes_(special_rule.nodes),
        general_(general),
        special_(special) {}

  constexpr bool holds() {
    for (int at = 0; at < general_.position_count; ++at) {
      const position& wanted = general_.positions[at];
      const int image = image_[at] =
          at == 0 ? 0 : special_.positions[image_[wanted.parent]].first + wanted.index;
      if (wanted.op->id != 0 && !covers(wanted, special_.positions[image])) return false;
    }
    for (int i = 0; i < general_.equality_count; ++i) {
      const equality& same = general_.equalities[i];
      if (!forced_equal(image_[same.first], image_[same.second], same.by_value)) return false;
    }
    return true;
  }

 private:
  constexpr bool covers(const position& wanted, const position& given) const {
    if (wanted.op->id != given.op->id) return false;
    if (wanted.open_ended) return given.arity >= wanted.arity;
    if (wanted.arity != given.arity || given.open_ended) return false;
    return wanted.literal < 0 ||
           (given.literal >= 0 &&
            same_literal(general_nodes_[wanted.literal], special_nodes_[given.literal]));
  }

  constexpr int leader(int at, bool by_value) const {
    for (int i = special_.equality_count; i-- > 0;) {
      const equality& same = special_.equalities[i];
      if (same.second == at && (by_value || !same.by_value)) at = same.first;
    }
    return at;
  }

  // Equal operators and operands are not enough: types and payloads could still differ.
  constexpr bool forced_equal(int first, int second, bool by_value) const {
    return leader(first, by_value) == leader(second, by_value);
  }

  const syntax* general_nodes_;
  const syntax* special_nodes_;
  const variant& general_;
  const variant& special_;
  int image_[max_positions]{};
};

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

// A `like` declines if the node that it copies cannot take its operands.
constexpr bool may_misfit(const lowered_rule& rule, const variant& pattern) {
  for (int at = rule.nodes[0].size; rule.survey.rebuilds && at < rule.size; ++at) {
    if (rule.nodes[at].what == form::like && op_copied_by(rule, pattern, at).id == 0) return true;
  }
  return false;
}

constexpr bool cannot_decline(const lowered_rule& rule, const variant& pattern) {
  return !rule.survey.conditional && pattern.guard_count == 0 && pattern.single_uses == 0 &&
         !may_misfit(rule, pattern);
}

// Stands for the IR where none is known.
struct any_ir {};

constexpr bool is_arithmetic(std::uint64_t id) {
  using namespace ops;
  for (const std::uint64_t ready :
       {constant.id,    variable.id,   add.id,         sub.id,         mul.id,     ops::div.id,
        mod.id,         neg.id,        ops::abs.id,    min.id,         max.id,     ops::fma.id,
        lt.id,          le.id,         gt.id,          ge.id,          eq.id,      ne.id,
        logical_and.id, logical_or.id, logical_not.id, ops::select.id, bit_and.id, bit_or.id,
        bit_xor.id,     bit_not.id,    shl.id,         shr.id,         convert.id}) {
    if (id == ready) return true;
  }
  return false;
}

// A rule that moves a capture across a binder declines where a name would be captured.
template <class Ir>
constexpr bool may_capture(const lowered_rule& rule, int variant) {
  if constexpr (std::same_as<Ir, any_ir>) {
    const auto& pattern = rule.variants[variant].pattern;
    for (int at = 0; at < pattern.position_count; ++at) {
      const std::uint64_t id = pattern.positions[at].op->id;
      if (id != 0 && !is_arithmetic(id)) return true;
    }
    return false;
  } else if constexpr (std::is_void_v<Ir>) {
    return false;
  } else {
    return lexical::plan_scopes<Ir>(rule, variant).check_count != 0;
  }
}

// Chains come out earliest first.
template <int Capacity>
constexpr shadow_index<Capacity> index_shadows(const lowered_rule* const* rules, int rule_count) {
  shadow_index<Capacity> index{};
  int count = 0;
  for (int rule = rule_count; rule-- > 0;) {
    for (int variant = 0; variant < rules[rule]->variant_count; ++variant) {
      const auto& pattern = rules[rule]->variants[variant].pattern;
      if (!cannot_decline(*rules[rule], pattern)) continue;
      const digest& summary = rules[rule]->variants[variant].summary;
      int& bucket = index.buckets[summary.deepest % index.bucket_count];
      index.candidates[++count] = {rule, variant, bucket, summary.deepest, summary.bits};
      bucket = count;
    }
  }
  return index;
}

// An earlier rule of the same list that always takes this variant's subjects, or -1.
// `Ir` is void if it is known to have no binders.
template <class Ir, int Capacity>
constexpr int shadow_of(const shadow_index<Capacity>& index, const lowered_rule* const* rules,
                        const rule_entry* entries, int rule, const lowered_variant& shadowed) {
  const digest& summary = shadowed.summary;
  for (int i = 0; i <= summary.count; ++i) {
    const std::uint64_t feature = summary.features[i];  // the last is 0, for a wildcard root
    for (int at = index.buckets[feature % index.bucket_count]; at != 0;) {
      const shadow_candidate& earlier = index.candidates[at];
      if (earlier.rule >= rule) break;
      at = earlier.next;
      if ((earlier.features & ~summary.bits) != 0 || earlier.feature != feature ||
          entries[earlier.rule].list != entries[rule].list) {
        continue;
      }
      const lowered_rule& general = *rules[earlier.rule];
      if (may_capture<Ir>(general, earlier.variant)) continue;
      if (generality(general, general.variants[earlier.variant].pattern, *rules[rule],
                     shadowed.pattern)
              .holds()) {
        return earlier.rule;
      }
    }
  }
  return -1;
}

template <const auto& Rules>
inline constexpr auto shadows =
    index_shadows<lowered_set<Rules>::variant_count>(lowered_set<Rules>::rules, Rules.rule_count);

}  // namespace graft::detail
