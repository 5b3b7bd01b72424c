#include <cstddef>
#include <optional>
#include <span>
#include <string>

#include <graft/ir/print.hpp>
#include <graft/ir/walk.hpp>

#include "support/catch.hpp"
#include "support/makers.hpp"

namespace walk_test {

using namespace support;

TEMPLATE_TEST_CASE("generic traversals", "", class_maker, variant_maker, arena_maker) {
  using traits = typename TestType::traits;
  using view = typename TestType::view;
  using node = typename TestType::node;
  TestType make;
  const node term = make("(+ (* p q) (- r s))");

  SECTION("walk goes left to right, and can skip or stop") {
    std::string seen;
    const auto visit = [&](view at) {
      const std::string text = graft::to_string(graft::detail::own(traits{}, at));
      seen += text + ";";
      if (text == "(* p q)") return graft::walk_step::skip_operands;
      return text == "r" ? graft::walk_step::stop : graft::walk_step::descend;
    };
    CHECK_FALSE(graft::walk(term, visit));
    CHECK(seen == "(+ (* p q) (- r s));(* p q);(- r s);r;");
  }

  SECTION("fold_up gives operands' results in order") {
    const auto leaves = [](view at, std::span<std::string> operands) {
      std::string all(traits::label(at));
      for (const std::string& operand : operands) all += operand;
      return all;
    };
    CHECK(graft::fold_up<std::string>(term, leaves) == "pqrs");
  }

  SECTION("a shared node is seen once") {
    node tower = make("p");
    for (int level = 0; level < 60; ++level) tower = make.apply("*", {tower, tower});
    int visits = 0;
    CHECK(graft::walk(tower, [&](view /*at*/) { ++visits; }));
    CHECK(visits == 61);
    const auto count = [&](view /*at*/, std::span<std::size_t> operands) {
      --visits;
      return operands.empty() ? 1 : operands[0] + operands[1];
    };
    CHECK(graft::fold_up<std::size_t>(tower, count) == std::size_t{1} << 60U);
    CHECK(visits == 0);
  }

  SECTION("map_operands copies only on a change") {
    CHECK(make.same(graft::map_operands(term, [](const node& operand) { return operand; }), term));
    const node mapped = graft::map_operands(term, [&](const node& operand) {
      return graft::to_string(operand) == "(* p q)" ? std::optional(make("1")) : std::nullopt;
    });
    CHECK(graft::to_string(mapped) == "(+ 1 (- r s))");
    CHECK(make.same(make.operand(mapped, 1), make.operand(term, 1)));
  }
}

}  // namespace walk_test
