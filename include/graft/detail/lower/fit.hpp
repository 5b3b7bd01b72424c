// The pattern in `xs.all(pattern)` or `xs.any(pattern)`, as a rule of its own for the one matcher.
//
// Its root is made up. The operands of that are the pattern, and then the captures that it shares
// with the outer rule, which so become repeated captures.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>

#include <graft/detail/lower/lower.hpp>

namespace graft::detail {

inline constexpr op<"all or any", variadic> fit_root;

// The result of a rule that is only matched.
struct no_result {};

// `nodes` and `rule` are the outer rule's, and `out` has room for `fit_size`. Returns the end.
constexpr syntax* write_fit(const syntax* nodes, const resolved::rule& rule,
                            const resolved::part& fit, syntax* out) {
  const int shared = std::popcount(fit.visible);
  const int size = nodes[fit.written_at].size;
  *out++ = {form::op,
            0,
            static_cast<std::uint16_t>(1 + shared),
            static_cast<std::uint16_t>(1 + size + shared),
            0,
            fit_root.symbol};
  for (int at = fit.written_at; at < fit.written_at + size; ++at) {
    syntax& own = *out++ = nodes[at];
    if (own.what == form::anything) own.value = 1;  // a guard drops nothing
  }
  for (slot_mask left = fit.visible; left != 0; left &= left - 1)
    *out++ = nodes[rule.slot_table[first_slot(left)].written_at];
  return write_part(out, no_result{});
}

constexpr int fit_size(const syntax* nodes, const resolved::part& fit) {
  return 2 + nodes[fit.written_at].size + std::popcount(fit.visible);
}

// For the part `At` of a rule. It has that rule's name, for reports of mistakes.
template <const auto& Rules, int Rule, int At>
inline constexpr auto fit_rules = [] {
  constexpr rule_entry outer = Rules.entries[Rule];
  constexpr int size =
      fit_size(Rules.nodes + outer.first, resolved_rule<Rules, Rule>.all_parts[At]);
  rule_set<1, static_cast<std::size_t>(size)> set{
      {{outer.info, outer.id, 0, size, 0, optimise::speed}}, {}, 1, size, 1, {}};
  write_fit(Rules.nodes + outer.first, resolved_rule<Rules, Rule>,
            resolved_rule<Rules, Rule>.all_parts[At], set.nodes);
  return set;
}();

struct fit_site {
  int rule;
  int part;
};

// The set's `all` or `any` with that number. Past the last, its `rule` is `none`.
template <const auto& Rules>
constexpr fit_site find_fit(int number) {
  int seen = 0;
  for (int rule = 0; layout_of<Rules>.has_lists && rule < Rules.rule_count; ++rule) {
    const resolved::rule& own = *resolved_set<Rules>::rules[rule];
    for (int at = 0; own.has_lists && at < own.part_count; ++at) {
      const resolved::part_kind kind = own.all_parts[at].kind;
      if ((kind == resolved::part_kind::all_fit || kind == resolved::part_kind::any_fits) &&
          seen++ == number)
        return {rule, at};
    }
  }
  return {resolved::none, 0};
}

}  // namespace graft::detail
