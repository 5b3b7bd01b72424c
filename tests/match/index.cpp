// A rule with more variants, and more places, than one index holds.
#include <string>

#include <graft/rewrite/drivers.hpp>

#include "support/catch.hpp"
#include "support/makers.hpp"

namespace index_test {

using namespace graft::dsl;
using namespace graft::placeholders;

constexpr auto inner = comm(comm(comm(comm(x * y) + 1) + 2) + 3);
constexpr auto rules =
    graft::rules(rule<"spine">(comm(comm(comm(comm(inner + 4) + 5) + 6) + x), y));

// Bit `i` of `order` swaps the operands at level `i`.
std::string spine(unsigned order, const std::string& last) {
  std::string text = "p";
  for (unsigned level = 0; level < 8; ++level) {
    std::string other = level == 0 ? "q" : level == 7 ? last : std::to_string(level);
    if ((order >> level & 1U) != 0) text.swap(other);
    text.insert(0, level == 0 ? "(* " : "(+ ").append(" ").append(other).append(")");
  }
  return text;
}

TEMPLATE_TEST_CASE("each of 256 variants is found", "", support::class_maker,
                   support::variant_maker) {
  using index = graft::detail::root_index<rules, graft::ops::add.id, 0, typename TestType::traits>;
  static_assert(index::plan.row_count < 256, "it runs out of places before it runs out of bits");
  TestType make;
  for (unsigned order = 0; order < 256; ++order) {
    INFO(spine(order, "p"));
    REQUIRE(graft::to_string(graft::apply<rules>(make(spine(order, "p"))).value()) == "q");
    REQUIRE(graft::to_string(graft::apply<rules>(make(spine(order, "q"))).value()) == "p");
    REQUIRE_FALSE(graft::apply<rules>(make(spine(order, "r"))));
  }
}

}  // namespace index_test
