#include <string>

#include <graft/ir/visit.hpp>

#include "support/catch.hpp"
#include "support/makers.hpp"
#include "support/tree_ir.hpp"

namespace visit_test {

using namespace support;

template <class Number, class Name, class Node>
std::string describe(const Node& node) {
  return graft::visit(
      node, [](const Number& number) { return "number " + std::to_string(number.value); },
      [](const Name& name) { return "name " + name.text; },
      [](graft::tag<graft::ops::add> /*op*/, auto /*view*/) { return std::string("a sum"); },
      [](auto op, auto /*view*/) { return "other " + std::string(op.name); });
}

template <class Number, class Name, class Maker>
void check_visits(Maker make) {
  CHECK(describe<Number, Name>(make("7")) == "number 7");
  CHECK(describe<Number, Name>(make("p")) == "name p");
  CHECK(describe<Number, Name>(make("(+ p 7)")) == "a sum");
  CHECK(describe<Number, Name>(make("(min p 7)")) == "other min");
}

TEST_CASE("a visitor takes classes or tags") {
  check_visits<classes::Number, classes::Name>(class_maker{});
  check_visits<variants::Number, variants::Name>(variant_maker{});
}

TEST_CASE("kinds are told apart by payload") {
  const auto name = [](auto op, const tree::Node* /*node*/) { return op.name; };
  CHECK(graft::visit(tree::parse("(call.hypot p q)"), name) == "hypot");
  CHECK(graft::visit(tree::parse("(call.g p q)"), name) == "call");
}

struct sums_only : classes::traits {
  using kinds = graft::kinds<graft::kind<graft::ops::add, classes::Kind::add>>;
};

TEST_CASE("a kind that the traits leave out goes to the handler for any tag") {
  const auto name = [](auto op, auto /*view*/) { return op.name; };
  CHECK(graft::visit_with(sums_only{}, class_maker{}("(* p q)"), name) == "unlisted");
}

}  // namespace visit_test
