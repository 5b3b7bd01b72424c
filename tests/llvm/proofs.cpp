#include <graft/check/z3.hpp>

#include "llvm_pass/meanings.hpp"
#include "llvm_pass/rules.hpp"
#include "support/catch.hpp"

namespace llvm_proofs {

using namespace graft::dsl;
using namespace graft::placeholders;
using namespace graft::llvm_ops;

TEST_CASE("every rule of the plugin is proved at 1, 8 and 32 bits") {
  const graft::check_report report = graft::verify<llvm_pass::peepholes>(llvm_pass::meanings);
  INFO(report.text());
  REQUIRE(report.all_proved());
  REQUIRE(report.verdicts.size() == llvm_pass::peepholes.size());
  STATIC_REQUIRE(llvm_pass::peepholes.size() >= 68);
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
  const graft::check_report report = graft::verify<wrong_rules>(llvm_pass::meanings);
  INFO(report.text());
  REQUIRE(report.count(graft::rule_status::refuted) == wrong_rules.size());
}

}  // namespace llvm_proofs
