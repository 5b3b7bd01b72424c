#include <graft/check/z3.hpp>

#include "llvm_pass/meanings.hpp"
#include "llvm_pass/rules.hpp"
#include "support/catch.hpp"

namespace llvm_proofs {

using namespace graft::dsl;
using namespace graft::placeholders;
using namespace graft::llvm_dsl;
using llvm_pass::f;
using llvm_pass::g;
using llvm_pass::p;

template <const auto& Rules>
void require_all(graft::rule_status wanted, const graft::semantics& meanings) {
  const graft::check_report report = graft::verify<Rules>(meanings);
  INFO(report.text());
  CHECK(report.count(wanted) == Rules.size());
}

namespace plugin = llvm_pass;
using enum graft::rule_status;

inline constexpr auto integer_rules =
    graft::rules(plugin::constant_rules, plugin::sum_rules, plugin::product_rules,
                 plugin::shift_rules, plugin::bit_rules, plugin::comparison_rules,
                 plugin::select_rules, plugin::cast_rules, plugin::tracking_rules);
inline constexpr auto on_any_select =
    graft::without<"select-bit", "select-equal", "select-winner", "select-loser",
                   "select-magnitude", "magnitude-of-negation">(plugin::select_rules);

static_assert(integer_rules.size() + plugin::overflow_rules.size() + plugin::real_rules.size() +
                  plugin::real_cast_rules.size() ==
              plugin::peepholes.size());

TEST_CASE("the plugin's integer rules are proved at 1, 8 and 32 bits") {
  require_all<integer_rules>(proved, plugin::meanings);
}

TEST_CASE("those that keep the flags of a product are proved at 1, 2 and 5 bits") {
  require_all<plugin::overflow_rules>(proved, plugin::smt::meanings_at(graft::int_type(5))
                                                  .also(graft::int_type(2))
                                                  .also(graft::bool_type()));
}

TEST_CASE("the plugin's floating-point rules are proved") {
  require_all<plugin::real_rules>(proved, plugin::real_meanings);
  require_all<on_any_select>(proved, plugin::real_meanings);
  require_all<plugin::real_cast_rules>(
      proved, plugin::real_meanings.also(graft::float_type(64)).also(graft::int_type(8)));
}

inline constexpr auto wrong_rules = graft::rules(
    rule<"needs-nsw">(x + y < x + z, y < z),
    rule<"has-the-other-flag">(where(x << y, has_nuw) >> y, x), rule<"needs-exact">(x / 4, x >> 2),
    rule<"spreads-poison">(select(x, y, false), x& y),
    rule<"shifts-too-far">(lshr(lshr(x, c0), c1), lshr(x, fold(c0 + c1))),
    rule<"adds-a-trap">(0 - x, x / -1),
    rule<"divides-early">(select(x == 0, 0, 1), select(x == 0, 0, udiv(x, x))),
    rule<"wrong-at-one-bit">(x < 1, x <= 0), rule<"wrong-at-32-bits">(ule(x, 255), true),
    rule<"wrong-extension">(zext(sext(x)), sext(x)));

TEST_CASE("the same meanings refute rules that ignore flags, poison, traps or a width") {
  require_all<wrong_rules>(refuted, plugin::meanings);
}

// clang-format off
inline constexpr auto wrong_fields = graft::rules(
    rule<"invents-nsw">(x - (0 - y), (x + y)[nsw(true)]),
    rule<"keeps-one-of-two">(((x + c0) + c1)[nuw(f)], (x + fold(c0 + c1))[nuw(f)]),
    rule<"constant-overflows">(((x + c0)[nsw(g)] + c1)[nsw(f)], (x + fold(c0 + c1))[nsw(f && g)]),
    rule<"wrong-flag-in-set">((x - c0)[flags(f)], (x + fold(-c0))[flags(f)]),
    rule<"like-keeps-flags">(as(z, (x + c0) + c1), like(z, x, fold(c0 + c1))),
    rule<"reuses-flags">(select(y == 0, as(z, x + 1), x + 1), z),
    rule<"invents-exact">(udiv(x, 2), lshr(x, 1)[exact(true)]),
    rule<"invents-disjoint">((x ^ y) | (x & y), (x | y)[disjoint(true)]),
    rule<"invents-nneg">(zext(x & x), zext(x)[nneg(true)]),
    rule<"invents-poison-arg">(abs(0 - x), abs(x)[poison_arg(true)]),
    rule<"swaps-for-inverse">(icmp(x, y)[predicate(p)] ^ true, icmp(x, y)[predicate(swapped(p))]),
    rule<"unknown-is-not-false">(x < 0, true).when(!known_non_negative(x)),
    rule<"ones-for-zeros">(x & c0, x).when((c0 | known_ones(x)) == -1));

inline constexpr auto wrong_reals = graft::rules(
    rule<"needs-nsz">(fp::add(x, 0.0), x),
    rule<"needs-nnan">(fp::sub(x, x)[nsz(true)], 0.0),
    rule<"invents-ninf">(fp::sub(-0.0, x), fp::neg(x)[ninf(true)]),
    rule<"invents-nsz">(fp::sub(-0.0, x), fp::neg(x)[nsz(true)]),
    rule<"invents-reassoc">(fp::abs(fp::neg(x))[contract(true)], fp::abs(x)[reassoc(true)]),
    rule<"forgets-nan">(fp::cmp(x, x)[predicate(graft::llvm_predicate::oeq)], true),
    rule<"any-predicate">(fp::cmp(x, y), false));
// clang-format on

TEST_CASE("and rules that give a result the wrong flags or predicate") {
  require_all<wrong_fields>(refuted, plugin::meanings);
  require_all<wrong_reals>(refuted, plugin::real_meanings);
}

}  // namespace llvm_proofs
