#include <string>

#include <graft/check/why_not.hpp>

#include "check/algebra.hpp"
#include "support/catch.hpp"
#include "support/makers.hpp"
#include "support/tree_ir.hpp"

namespace check_tests::why_not {

using graft::obstacle;

TEMPLATE_TEST_CASE("why_not gives the test that fails", "", support::arena_maker,
                   support::class_maker) {
  TestType term;
  const auto why = [&](const char* name, const char* text) {
    return graft::why_not<algebra>(name, term(text)).text;
  };
  CHECK(why("add-zero", "(* p 0)") == "(+ x 0) does not match: (* p 0) is not of the form (+ x 0)");
  CHECK(why("add-zero", "(+ p 1)") == "(+ x 0) does not match: 1 is not 0");
  CHECK(why("gather", "(+ (+ p q) 1)") == "(+ (+ x c0) c1) does not match: q is not a constant");
  CHECK(why("absorb", "(min (max p q) r)") ==
        "(min (max x y) x) does not match: x is both r and p");
  CHECK(
      why("cancel", "(/ (* p 3) 2)") ==
      "(/ (* x c0) c1) matches for x = p, c0 = 3, c1 = 2, but the guard (== (% c0 c1) 0) is false");
  CHECK(why("cancel", "(/ (* p 3) -3)").ends_with("the guard (> c1 0) is false"));
  CHECK(why("gather", "(+ (+ p 9223372036854775807) 1)")
            .ends_with("(fold (+ c0 c1)) overflows or is unknown"));
  CHECK(why("gather", "(+ (+ p 1) 0)").ends_with("but add-zero comes first"));
  CHECK(why("undo", "(- (+ p q) r)").find("its result declines") != std::string::npos);
  CHECK(why("absorb", "(min (max q p) p)").ends_with("for x = p, y = q, and it applies"));
  CHECK(why("absorbs", "p") == "no rule is named absorbs");
}

TEST_CASE("why_not agrees with the matcher on many small terms") {
  support::class_maker term;
  const char* parts[] = {"p", "0", "2", "(+ p 2)", "(* p 4)", "(max q p)"};
  for (const char* op : {"+", "-", "/", "min"}) {
    for (std::size_t pair = 0; pair < 36; ++pair) {
      const auto root = term.apply(op, {term(parts[pair / 6]), term(parts[pair % 6])});
      const std::string_view fired = graft::detail::check::fire<algebra>(root).rule;
      const std::string_view asked = fired.empty() ? algebra[pair % algebra.size()].name : fired;
      CAPTURE(graft::to_string(root), asked);
      CHECK((graft::why_not<algebra>(asked, root).what == obstacle::none) == !fired.empty());
    }
  }
}

TEST_CASE("why_not_within finds the nearest miss, and shows only the top of a deep term") {
  support::class_maker term;
  auto deep = term("(/ (* p 3) 2)");
  for (int i = 0; i < 2'000; ++i) deep = term.apply("/", {deep, term("q")});
  CHECK(graft::why_not<algebra>("cancel", deep).text.size() < 120);
  const graft::explanation nearest = graft::why_not_within<algebra>("cancel", deep);
  CHECK(nearest.what == obstacle::guard);
  CHECK(nearest.text.find("c0 = 3, c1 = 2") != std::string::npos);
}

constexpr auto is_named = graft::query<"is_named">([](auto view) { return !view->name.empty(); });

constexpr auto special = graft::rules(
    rule<"self">(x - x, 0), rule<"named">(where(x, is_named) * 1, x),
    rule<"once">(single_use(x + y) * c0, x* c0 + y * c0),
    rule<"arms">(x / c0, choose(arm(c0 == 1, 0), x.when(c0 / c1 > 9))).with(c1, c0 - 2),
    rule<"call">(support::call(0, xs), support::call(xs)));

TEST_CASE("why_not covers effects, predicates, uses, arms and operand counts") {
  const auto why = [](const char* name, const char* text) {
    return graft::why_not<special>(name, support::tree::parse(text)).text;
  };
  CHECK(why("self", "(- (tick) (tick))").ends_with("has effects"));
  CHECK(why("named", "(* 2 1)").ends_with("the predicate is_named is false"));
  CHECK(why("once", "(* ^(+ p q) 2)").ends_with("a single_use node has other users"));
  CHECK(why("arms", "(/ p 3)").ends_with("the guard of every arm is false"));
  CHECK(why("arms", "(/ p 2)").ends_with("the guard (> (/ c0 c1) 9) overflows or is unknown"));
  CHECK(why("arms", "(/ p -9223372036854775807)")
            .ends_with("(with c1 (- c0 2)) overflows or is unknown"));
  CHECK(why("call", "(call)").ends_with("is not of the form (call 0 xs)"));
}

}  // namespace check_tests::why_not
