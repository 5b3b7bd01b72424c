// The mistakes that a rule can have, and how one becomes a short compile error. The compiler prints
// the template's arguments, which name the rule and the culprit, and then the sentence.
#pragma once

#include <string_view>

#include <graft/ir/detail/config.hpp>
#include <graft/ir/text.hpp>

namespace graft::detail {

enum class mistake {
  none,
  unbound_capture,
  operand_count,
  not_constant,
  lists_do_not_fit,
  list_not_in_pattern,
  not_commutative,
  not_unary,
  misplaced,
  misplaced_rest,
  test_leaf,
  not_a_list,
  uses_element,
  rebound_capture,
  conflicting_patterns,
  too_large,
  result_is_pattern,
  duplicate_name,
  never_fires,
  unknown_name,
  needs_clone,
  needs_rebuild,
  not_for_egraphs,
  not_callable,
  returns_nothing,
  returns_no_node,
  returns_no_value,
  // From here on, the IR lacks something.
  missing_operator,
  cannot_build,
  missing_constants,
  missing_make_constant,
  missing_types,
  missing_boolean_type,
  missing_uses,
  // The driver does not fit. As for those above, once is enough to say so.
  needs_lowering,
};

struct fault {
  mistake what;
  std::string_view subject;
};

// Reported by taking its address. It is no class and not constexpr, because clang would follow an
// error in either with more errors in everything that depends on it.
template <text Rule, text Culprit, mistake Mistake>
void error_in_rule() {
  using enum mistake;

  // clang-format off
  static_assert(Mistake != unbound_capture, "graft: the rule uses a capture that its pattern does not always bind");
  static_assert(Mistake != operand_count, "graft: the rule gives an operator the wrong number of operands");
  static_assert(Mistake != not_constant, "graft: a fold or guard computes with a capture that is not a constant");
  static_assert(Mistake != lists_do_not_fit, "graft: the rule's operator lists do not fit: lengths must divide the longest, and entries take the same operands");
  static_assert(Mistake != list_not_in_pattern, "graft: the rule's operator lists do not fit: the pattern has no list of this group");
  static_assert(Mistake != not_commutative, "graft: comm() is given an operator that is not commutative; force_comm() swaps anyway");
  static_assert(Mistake != not_unary, "graft: maybe() needs an operator with one operand");
  static_assert(Mistake != misplaced, "graft: a part of the rule is in the wrong place");
  static_assert(Mistake != misplaced_rest, "graft: a rest capture stands only among the operands of a variadic operator, or of a chain that graft::associative declares");
  static_assert(Mistake != test_leaf, "graft: the pattern has a test leaf: a, b, c and d are the variables of test terms, and a pattern's wildcards are x, y, z, w, u and v");
  static_assert(Mistake != not_a_list, "graft: any_order() needs a variadic operator, or a chain that graft::associative declares, with at most one rest capture");
  static_assert(Mistake != uses_element, "graft: a fold, a stated type or a field is computed once for a whole result, so it cannot use the element of a map");
  static_assert(Mistake != rebound_capture, "graft: a local, a shared part or the element of a map has the name of another capture");
  static_assert(Mistake != conflicting_patterns, "graft: the rule asks one node to match two different patterns");
  static_assert(Mistake != too_large, "graft: the rule is too large");
  static_assert(Mistake != result_is_pattern, "graft: the rule's result is equal to its pattern");
  static_assert(Mistake != duplicate_name, "graft: two rules have the same name");
  static_assert(Mistake != never_fires, "graft: the first rule can never fire: the second comes earlier, cannot decline, and is at least as general");
  static_assert(Mistake != unknown_name, "graft: without() names a rule that is not in the set");
  static_assert(Mistake != needs_clone, "graft: the rule uses part of an owned tree twice, or gives it to a function, and the traits lack `clone(view)` or `rebuild(view, operands)`");
  static_assert(Mistake != needs_rebuild, "graft: the rule has a like(), and the traits of the owned tree lack `rebuild(view, operands)`");
  static_assert(Mistake != not_for_egraphs, "graft: the rule uses something that has no meaning in an e-graph: leave it out with graft::without");
  static_assert(Mistake != not_callable, "graft: a function in the rule has an error above, or does not take its arguments");
  static_assert(Mistake != returns_nothing, "graft: a function in the rule returns nothing: it lacks a `return`");
  static_assert(Mistake != returns_no_node, "graft: a function in the rule's result must return a node or an optional one, such as m[x], m.make(op, ...) or m.constant(value); for a number, write fold(...) around it");
  static_assert(Mistake != returns_no_value, "graft: a function in the rule's guard or fold must return bool, a number, a constant's value or an optional of one");
  static_assert(Mistake != missing_operator, "graft: the rule uses an operator that the IR lacks: add it to `kinds` in the traits");
  static_assert(Mistake != cannot_build, "graft: the rule builds an operator, and the traits lack the build layer for it: `build(kind, operands, site)`, static or const, which gives a node or an optional one; the site of an owned tree is an `owned_site`");
  static_assert(Mistake != missing_constants, "graft: the rule uses constants, and the traits lack the constants layer: `value_of(view)` and a kind for ops::constant");
  static_assert(Mistake != missing_make_constant, "graft: the rule makes a constant, and the traits lack `make_constant(value, site)` of the constants layer, which gives a node or an optional one");
  static_assert(Mistake != missing_types, "graft: the rule uses types, and the traits lack the types layer: `type` and `type_of(view)`");
  static_assert(Mistake != missing_boolean_type, "graft: the rule builds a comparison, and the traits lack `boolean_type(type)` of the types layer");
  static_assert(Mistake != missing_uses, "graft: the rule counts a node's users, and the traits lack the uses layer: `use_count(view)`");
  static_assert(Mistake != needs_lowering, "graft: the rule is a tile, which only graft::lower can run");
  // clang-format on
}

struct finding {
  std::string_view rule;
  fault problem;
};

// One compile reports this many rules. A mistake in the traits can show in every rule of a set,
// and more would bury the first.
inline constexpr int max_findings = 16;

struct findings {
  finding at[max_findings];
  int count;

  // What the traits lack is said once.
  constexpr void add(const finding& found) {
    for (int i = 0; found.problem.what >= mistake::missing_operator && i < count; ++i) {
      if (at[i].problem.what == found.problem.what &&
          at[i].problem.subject == found.problem.subject)
        return;
    }
    if (count < max_findings) at[count++] = found;
  }
};

}  // namespace graft::detail

// Macros, so that they add no line to the compiler's list of instantiations.
#define GRAFT_REPORT(found)                                                                  \
  static_cast<void>(                                                                         \
      &::graft::detail::error_in_rule<                                                       \
          ::graft::detail::text_of<(found).rule.size()>((found).rule),                       \
          ::graft::detail::text_of<(found).problem.subject.size()>((found).problem.subject), \
          (found).problem.what>)
#define GRAFT_REPORT_AT(index) \
  if constexpr ((index) < all.count) GRAFT_REPORT(all.at[index]);
#define GRAFT_REPORT_ALL(found)                        \
  {                                                    \
    constexpr ::graft::detail::findings all = (found); \
    GRAFT_REPEAT_16(GRAFT_REPORT_AT, 0)                \
  }
