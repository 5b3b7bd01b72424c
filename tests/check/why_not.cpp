#include <optional>
#include <span>
#include <string>
#include <vector>

#include <graft/bind/arena_binders.hpp>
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
  CHECK(
      why("undo", "(- (+ p q) r)").ends_with("(must_simplify (- x z)) does not rewrite to a leaf"));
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
    rule<"call">(support::call(0, xs), support::call(xs)), rule<"drop">(x & 0, 0),
    rule<"repeat">(x << 1, x + x), rule<"reorder">(x > y, y < x), rule<"eager">(x&& y, x& y),
    rule<"drop-rest">(support::call(1, xs), 1),
    rule<"computed">(-x, [](const auto& m) { return m.origin()->shared_from_this(); }),
    rule<"wide">(x | 1, x + 300),
    rule<"folded">(min(x, c0), x + with_type(graft::int_type(8), fold(c0))),
    rule<"copy">(max(x, y), like(x, y)));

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
  CHECK(why("call", "(call)").ends_with("(call) is not of the form (call 0 xs)"));
  CHECK(why("call", "(call 0 p q)").ends_with("for xs = [p q], and it applies"));
}

TEST_CASE("why_not names the effect that makes a result decline") {
  const auto why = [](const char* name, const char* text) {
    const graft::explanation found = graft::why_not<special>(name, support::tree::parse(text));
    CHECK(found.what == obstacle::effects);
    return found.text.substr(found.text.find(", but ") + 6);
  };
  CHECK(why("drop", "(& (tick) 0)") ==
        "x has effects, and the result drops it: the traits have no `sequence`");
  CHECK(why("repeat", "(<< (tick) 1)") ==
        "x has effects, and the result repeats it: the traits have no `evaluate_once`");
  CHECK(why("reorder", "(> (tick) (tick))") == "x and y have effects, and would change order");
  CHECK(why("eager", "(&& (< p q) (< p (tick)))") ==
        "y has effects, and the result may change whether or how often it is evaluated");
  CHECK(why("drop-rest", "(call 1 p (tick))") ==
        "xs has effects, and a rest capture cannot be dropped or repeated then");
  CHECK(why("computed", "(neg (tick))") ==
        "x has effects, and a lambda in the result can reach it");
}

TEST_CASE("why_not names the part of a result that declines") {
  const auto why = [](const char* name, const char* text) {
    const graft::explanation found = graft::why_not<special>(name, support::tree::parse(text));
    CHECK(found.what == obstacle::result);
    return found.text.substr(found.text.find(", but ") + 6);
  };
  CHECK(why("computed", "(neg p)") ==
        "the result's lambda gives nothing, or the term that it was given");
  CHECK(why("wide", "(| p:i8 1:i8)") == "the IR refuses the constant 300");
  CHECK(why("folded", "(min p 300)") == "`make_constant` refuses a computed constant");
  CHECK(why("copy", "(max (+ p q) r)") ==
        "like() gives x a number of operands that it does not take");
}

using let_term = graft::term<ops::let>;

struct scoped_traits : graft::arena_binders<let_term, graft::let_binder<ops::let>> {
  static std::optional<let_term> build(auto kind, std::span<let_term> operands, const auto& where) {
    if (kind.op == ops::shl) return std::nullopt;
    return ir_traits::build(kind, operands, where);
  }
};

constexpr auto moving = graft::rules(
    rule<"float">(as(z, ops::let(x, y)) + w, like(z, x, y + w)), rule<"unused">(ops::let(x, y), y),
    rule<"same">(ops::let(x, y) - y, 0), rule<"shift">(x * 2, -(x << 1)));

TEST_CASE("why_not names the binder or the hook that makes a result decline") {
  graft::arena<ops::let> terms;
  const let_term n = terms.variable("n");
  const let_term let = terms.make(ops::let, n.type(), std::vector{terms.constant(1), n}, "n");
  const auto why = [&](const char* name, let_term root, obstacle expected) {
    const graft::explanation found = graft::why_not<moving>(name, root, scoped_traits{});
    CHECK(found.what == expected);
    return found.text;
  };
  CHECK(why("float", terms.make(ops::add, let, n), obstacle::scope)
            .ends_with("the name n in w would be bound by (let n 1 n)"));
  CHECK(why("float", terms.make(ops::add, let, terms.variable("m")), obstacle::none)
            .ends_with("it applies"));
  CHECK(why("unused", let, obstacle::scope)
            .ends_with("the name n in y would leave the scope of (let n 1 n)"));
  CHECK(why("same", terms.make(ops::sub, let, n), obstacle::scope)
            .ends_with("a name in y means different things where it is repeated"));
  CHECK(why("shift", terms.make(ops::mul, n, terms.constant(2)), obstacle::result)
            .ends_with("`build` refuses (<< x 1)"));
}

}  // namespace check_tests::why_not
