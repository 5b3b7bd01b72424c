// Roots with more variants, or more places, than one index holds; and the comparisons of an index.
#include <string>

#include <graft/match/first_rule.hpp>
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
  static_assert(index::plan.row_count < graft::detail::rows_in_index,
                "it runs out of places before it runs out of bits");
  TestType make;
  for (unsigned order = 0; order < 256; ++order) {
    INFO(spine(order, "p"));
    REQUIRE(graft::to_string(graft::apply<rules>(make(spine(order, "p"))).value()) == "q");
    REQUIRE(graft::to_string(graft::apply<rules>(make(spine(order, "q"))).value()) == "p");
    REQUIRE_FALSE(graft::apply<rules>(make(spine(order, "r"))));
  }
}

// The first rule fills an index, and declines in the end unless its constant is 7.
constexpr auto sums = comm(comm(comm(comm(comm(comm(x * y) + 1) + 2) + 3) + 4) + c0);
constexpr auto repeats =
    graft::rules(rule<"seven">(sums, y).when(c0 == 7), rule<"both">((x * y) + (x * y), 1),
                 rule<"first">((x * y) + (x * z), 2), rule<"constants">((x - c0) + (y - c0), 3),
                 rule<"mixed">((x / c0) + (x / c0), 4), rule<"twice">(x + x, 5),
                 rule<"constant">(x + c0, 6))
        .optimised_for(graft::optimise::size);

TEMPLATE_TEST_CASE("a comparison that fails leaves the rows without it", "", support::class_maker,
                   support::variant_maker) {
  TestType make;
  const auto winner = [&](const char* text) {
    const auto subject = make(text);
    const graft::rule_info* found = graft::first_rule<repeats>(subject);
    return found == nullptr ? "none" : std::string(found->name);
  };
  CHECK(winner("(+ (* p q) (* p q))") == "both");
  CHECK(winner("(+ (* p q) (* p r))") == "first");
  CHECK(winner("(+ (* p q) (* p 1))") == "first");
  CHECK(winner("(+ (* p q) (* r q))") == "none");
  CHECK(winner("(+ (- p 1) (- q 1))") == "constants");
  CHECK(winner("(+ (- p 1) (- q 2))") == "none");
  CHECK(winner("(+ (/ p 2) (/ p 2))") == "mixed");
  CHECK(winner("(+ (/ p 2) (/ q 2))") == "none");
  CHECK(winner("(+ (/ p 2) (/ p 3))") == "none");
  CHECK(winner("(+ (- p q) (- p q))") == "twice");
  CHECK(winner("(+ p q)") == "none");
  CHECK(winner("(+ (+ (+ (+ (+ (* p q) 1) 2) 3) 4) 7)") == "seven");
  CHECK(winner("(+ (+ (+ (+ (+ (* p q) 1) 2) 3) 4) 8)") == "constant");
}

}  // namespace index_test
