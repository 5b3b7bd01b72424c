#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include <graft/adapt/variant.hpp>
#include <graft/ir/equal.hpp>
#include <graft/ir/print.hpp>

#include "support/catch.hpp"
#include "support/variant_ir.hpp"

namespace variant_test {

using namespace support::variants;

Expr number(int value) { return std::make_shared<Node>(Number{value}); }
Expr call(const char* callee, std::optional<Expr> receiver, std::vector<Expr> arguments) {
  return std::make_shared<Node>(Call{callee, std::move(receiver), std::move(arguments)});
}

TEST_CASE("operands come from fixed, optional and vector members") {
  CHECK(graft::to_string(call("g", number(1), {number(2), number(3)})) == "(call g 1 2 3)");
  CHECK(graft::to_string(call("g", std::nullopt, {number(2)})) == "(call g 2)");
}

TEST_CASE("payload and the members that hold operands are compared") {
  const Expr method = call("g", number(1), {number(2)});
  CHECK(graft::equal(method, call("g", number(1), {number(2)})));
  CHECK_FALSE(graft::equal(method, call("h", number(1), {number(2)})));
  CHECK_FALSE(graft::equal(method, call("g", std::nullopt, {number(1), number(2)})));
}

TEST_CASE("rebuilding keeps the payload and the shape") {
  const auto next = [](const Expr& operand) {
    return number(static_cast<int>(std::get<Number>(*operand).value) + 1);
  };
  CHECK(graft::equal(graft::map_operands(call("g", number(1), {number(2)}), next),
                     call("g", number(2), {number(3)})));
  CHECK(graft::equal(graft::map_operands(call("g", std::nullopt, {number(2)}), next),
                     call("g", std::nullopt, {number(3)})));
}

TEST_CASE("an operand count that the members cannot hold is refused") {
  using traits = graft::ir_traits<Expr>;
  const Expr method = call("g", number(1), {number(2)});
  CHECK(traits::takes_operands(&method, 1));
  CHECK(traits::takes_operands(&method, 5));
  CHECK_FALSE(traits::takes_operands(&method, 0));
  std::vector<Expr> one{number(1)};
  CHECK_FALSE(
      traits::build(graft::kind<support::list, 0, Select>{}, one, graft::site<traits::view>{}));
}

TEST_CASE("the last flexible member takes up a new operand count") {
  const Expr old = call("g", number(1), {number(2)});
  std::vector<Expr> operands{number(4), number(5), number(6)};
  CHECK(graft::equal(graft::ir_traits<Expr>::rebuild(&old, operands),
                     call("g", number(4), {number(5), number(6)})));
}

}  // namespace variant_test
