#include <string>

#include <graft/rewrite/drivers.hpp>

#include "match/parts/parts.hpp"
#include "support/catch.hpp"
#include "support/makers.hpp"

namespace search_test {

using namespace graft::dsl;
using namespace graft::placeholders;

template <const auto& Rules>
std::string normal(const char* text) {
  return graft::to_string(graft::rewrite<Rules>(support::class_maker{}(text)).node);
}

TEST_CASE("rules compiled elsewhere run through a plain function") {
  CHECK(normal<parts::second>("(* (- p p) 1)") == "(f 0 1)");
  CHECK(graft::apply<parts::first>(support::class_maker{}("(* p 1)")));
}

TEST_CASE("parts keep their order, and see each other's rules") {
  CHECK(normal<parts::both>("(+ (* p 1) (* q 2))") == "(+ p (f q 2))");
  CHECK(normal<parts::both>("(- (+ p q) q)") == "(+ 0 p)");
}

TEST_CASE("after a rule declines, the search goes on across parts") {
  CHECK(normal<parts::both>("(- (+ p q) (* r s))") == "(min r s)");
}

// With no IR in sight, `let` may be a binder, and then the first rule can decline.
constexpr graft::op<"let", 2> let;
constexpr auto scoped =
    graft::rules(rule<"drop">(let(x, y), y), rule<"narrower">(let(x, y + 0), let(x, y)));
static_assert(graft::well_formed<scoped>);

}  // namespace search_test
