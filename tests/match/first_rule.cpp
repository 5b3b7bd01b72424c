#include <cstdint>

#include <graft/match/first_rule.hpp>
#include <graft/pattern/dsl.hpp>
#include <graft/pattern/rule.hpp>

#include "support/catch.hpp"
#include "support/loop_ir.hpp"

namespace first_rule_tests {

using namespace graft::dsl;
using namespace graft::placeholders;
using loop_ir::Id;
using loop_ir::Loop;
using loop_ir::Op;
using loop_ir::traits;

inline constexpr auto algebra =
    graft::rules(rule<"add-zero">(x + 0, x), rule<"times-zero">(x * 0, 0),
                 rule<"gather">((x + c0) + c1, x + fold(c0 + c1)));

TEST_CASE("first_rule names the rule that matches, and builds nothing") {
  Loop loop;
  const Id inner = loop.emit(Op::add, {loop.input(3), loop.constant(1)});
  const Id neutral = loop.emit(Op::add, {inner, loop.constant(0)});
  const Id offset = loop.emit(Op::add, {inner, loop.constant(2)});
  const Id overflow = loop.emit(Op::add, {inner, loop.constant(INT64_MAX)});
  const auto name_for = [&](Id id) {
    const graft::rule_info* found = graft::first_rule<algebra>(id, traits{&loop});
    return found == nullptr ? "none" : found->name;
  };
  REQUIRE(name_for(inner) == "none");
  REQUIRE(name_for(neutral) == "add-zero");
  REQUIRE(name_for(offset) == "gather");
  REQUIRE(name_for(overflow) == "none");
  REQUIRE(loop.body.size() == 4);
}

}  // namespace first_rule_tests
