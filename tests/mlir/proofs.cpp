#include <graft/check/z3.hpp>

#include "mlir/meanings.hpp"
#include "mlir/rules.hpp"
#include "support/catch.hpp"

namespace mlir_proofs {

using namespace graft::dsl;
using namespace graft::placeholders;
using namespace graft::mlir_ops;

TEST_CASE("every peephole of the MLIR example is proved at 1, 8 and 32 bits") {
  const graft::check_report report = graft::verify<mlir_example::peepholes>(mlir_example::meanings);
  INFO(report.text());
  REQUIRE(report.all_proved());
  REQUIRE(report.verdicts.size() == mlir_example::peepholes.size());
  STATIC_REQUIRE(mlir_example::peepholes.size() >= 25);
}

// clang-format off
inline constexpr auto wrong_rules = graft::rules(
    rule<"needs-nsw">(x + y < x + z, y < z),
    rule<"has-the-other-flag">(shrui(where(x << y, has_nsw), y), x),
    rule<"spreads-poison">(select(x, y, false), x & y),
    rule<"shifts-too-far">(shrui(shrui(x, c0), c1), shrui(x, fold(c0 + c1))),
    rule<"adds-a-trap">(x & 0, remui(x, x)),
    rule<"wrong-at-one-bit">(x < 1, x <= 0),
    rule<"wrong-extension">(extui(extsi(x)), extsi(x)));
// clang-format on

TEST_CASE("arith's meanings refute rules that ignore flags, poison, traps or a width") {
  const graft::check_report report = graft::verify<wrong_rules>(mlir_example::meanings);
  INFO(report.text());
  REQUIRE(report.count(graft::rule_status::refuted) == wrong_rules.size());
}

}  // namespace mlir_proofs
