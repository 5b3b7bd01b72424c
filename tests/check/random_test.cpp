#include <cstdint>
#include <optional>
#include <span>
#include <string>

#include <graft/check/random_test.hpp>

#include "check/algebra.hpp"
#include "support/catch.hpp"
#include "support/makers.hpp"

namespace check_tests::random_test {

using graft::rule_status;

// Variable `i` is the letter 'p' + i.
template <class Maker>
struct model {
  using node = typename Maker::node;
  Maker maker;

  node variable(std::size_t index, graft::scalar_type type) {
    support::head leaf;
    leaf.text = {static_cast<char>('p' + index)};
    leaf.type = type;
    return maker.variable(leaf);
  }

  static std::optional<std::int64_t> evaluate(const node& term,
                                              std::span<const graft::scalar> values) {
    struct reader {
      using node = std::optional<std::int64_t>;
      std::span<const graft::scalar> values;

      node make(const support::head& own, const std::vector<node>& operands) const {
        using exact = graft::integer_arithmetic<std::int64_t, graft::division::euclidean>;
        if (own.number) return own.number->bits;
        if (!own.applied) return values[static_cast<std::size_t>(own.text[0] - 'p')].bits;
        if (!operands[0] || !operands[1]) return std::nullopt;
        node value;
        const auto compute = [&](auto... op) {
          ((value = own.text == op.name ? exact::apply(op, *operands[0], *operands[1]) : value),
           ...);
        };
        compute(ops::add, ops::sub, ops::mul, ops::div, ops::mod, ops::min, ops::max);
        return value;
      }
    } own{values};
    return support::parse(own, graft::to_string(term));
  }
};

constexpr auto flawed = graft::rules(
    rule<"double">(x + x, [](const auto& m) { return m.make(ops::add, m[x], m[x]); }),
    rule<"swap">(x - y, [](const auto& m) { return m.make(ops::sub, m[y], m[x]); }),
    rule<"large">(max(x, c0), x).when([](const auto& m) { return m.value(c0) > m.context(); }),
    rule<"rare">(x* c0 + c1, x * 17 + c1).when(c0 == 17 && c1 == -c0 * 2 + 17 && c1 > 0),
    rule<"tied">((x + c0) * c1, x * 17 - 289).when(c1 == 17 && c0 + c1 == 0));

graft::random_options quick() {
  return {.firings = 4, .attempts = 300, .evaluations = 4, .extremes = false};
}

TEMPLATE_TEST_CASE("random terms make every rule fire", "", support::arena_maker,
                   support::class_maker) {
  model<TestType> own;
  CHECK(graft::random_test<algebra>(own, quick()).text() ==
        "7 passed, 0 proved, 0 refuted, 0 unknown\n");
}

TEST_CASE("a random test runs lambdas, shrinks failures, and tells of rules that never fire") {
  model<support::class_maker> own;
  std::int64_t limit = 20;
  graft::random_options sampling = quick();
  sampling.seed = GENERATE(1U, 2U, 3U);
  sampling.attempts = 1500;
  const auto report = graft::random_test<flawed>(own, sampling, graft::with_context(limit));
  INFO(report.text());
  CHECK(report.find("double")->status == rule_status::unknown);
  CHECK(report.find("rare")->status == rule_status::unknown);
  CHECK(report.find("tied")->status == rule_status::passed);
  CHECK(report.find("large")->detail == "(max p 21) -> p at p = 0");
  const std::string& swap = report.find("swap")->detail;
  CHECK((swap.starts_with("(- p q) -> (- q p) at") || swap.starts_with("(- q p) -> (- p q) at")));
  CHECK(report.text() ==
        graft::random_test<flawed>(own, sampling, graft::with_context(limit)).text());
}

TEST_CASE("a random test refuses options that leave it nothing to make") {
  model<support::class_maker> own;
  CHECK_FALSE(graft::random_test<algebra>(own, {.variables = 0}).error.empty());
}

}  // namespace check_tests::random_test
