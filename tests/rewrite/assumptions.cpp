// Assumptions: their scopes, what they cost, and that they never change a value.
#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include <graft/check/assumptions.hpp>
#include <graft/check/exhaustive.hpp>
#include <graft/check/why_not.hpp>
#include <graft/ir/print.hpp>
#include <graft/rewrite/drivers.hpp>
#include <graft/rewrite/facts.hpp>

#include "support/catch.hpp"
#include "support/hostile_interpreter.hpp"
#include "support/random.hpp"
#include "support/small_stack.hpp"

namespace assumptions_test {

using namespace graft::dsl;
using namespace graft::placeholders;
namespace hostile = support::hostile;
namespace with = hostile::with;
namespace ops = graft::ops;
using hostile::loop;
using support::succ;

// The tests' numbers are small, so these ends can be added.
struct range {
  static constexpr std::int64_t far = 1'000'000'000;
  std::int64_t low = -far;
  std::int64_t high = far;
};

inline std::int64_t number_in(std::int64_t value) { return value; }
inline std::int64_t number_in(graft::scalar value) { return value.bits; }

std::size_t facts_computed = 0;
std::size_t guards_run = 0;

template <class Ir>
struct ranges {
  using fact = range;
  using view = graft::view_t<Ir>;

  template <auto Op>
  static bool is(const view& term) {
    return graft::detail::has_op<Op.id>(Ir{}, term);
  }

  range operator()(const view& term, std::span<const range> in) const {
    ++facts_computed;
    if (is<ops::constant>(term)) {
      const std::int64_t value = number_in(Ir{}.value_of(term));
      return {value, value};
    }
    if (is<ops::min>(term))
      return {std::min(in[0].low, in[1].low), std::min(in[0].high, in[1].high)};
    if (is<ops::select>(term))
      return {std::min(in[1].low, in[2].low), std::max(in[1].high, in[2].high)};
    if (is<ops::let>(term)) return in[1];
    if (!is<succ>(term)) return {};
    return {in[0].low == -range::far ? in[0].low : in[0].low + 1,
            std::min(in[0].high + 1, range::far)};
  }

  static range meet(range one, range other) {
    return {std::max(one.low, other.low), std::min(one.high, other.high)};
  }

  void assume(const view& condition, bool holds, auto& known) const {
    if (!is<ops::lt>(condition)) return;
    const view smaller = Ir{}.operand(condition, holds ? 0 : 1);
    const view larger = Ir{}.operand(condition, holds ? 1 : 0);
    const std::int64_t step = holds ? 1 : 0;
    const range below = known.of(smaller);
    const range above = known.of(larger);
    if (above.high != range::far)
      known.learn(smaller, meet(below, {-range::far, above.high - step}));
    if (below.low != -range::far) known.learn(larger, meet(above, {below.low + step, range::far}));
  }

  void enter(const view& binder, std::span<const view> earlier, auto& known) const {
    const range given = known.of(earlier[0]);
    known.learn_name(Ir{}.bound_name(binder, 0),
                     is<ops::let>(binder) ? given : range{0, given.high});
  }
};

struct order_word {
  static constexpr bool names_no_capture = true;

  template <class Bindings, class View>
  bool operator()(const Bindings& m, const View& smaller, const View& larger) const {
    ++guards_run;
    const range below = m.context().of(m, smaller);
    const range above = m.context().of(m, larger);
    return below.high != range::far && above.low != -range::far && below.high < above.low;
  }
};
inline constexpr auto is_below = graft::query<"is_below">(order_word{});

inline constexpr auto rules =
    graft::rules(rule<"min-first">(min(x, y), x).when(is_below(x, y)),
                 rule<"less">(x < y, true).when(is_below(x, y)),
                 rule<"proof">(max(x, y), y).when(provable(x < y)),
                 // These two read, and build, under a binder that their root holds.
                 rule<"under-let">(as(w, ops::let(x, y - as(z, 1))), like(w, x, min(y, 0) + -1))
                     .when(is_below(y, z)),
                 rule<"through-let">(-as(w, ops::let(x, -y)), like(w, x, min(y, max(y, 2)))),
                 rule<"lambda">(x * 1, [](const auto& m) { return m.make(ops::max, m[x], m[x]); }))
        .optimised_for(graft::optimise::size);

using table = graft::usual_assumptions<graft::bound_in<ops::let>>;
using term = graft::term<ops::let, succ, loop, support::tick>;
struct arena_traits
    : graft::arena_binders<term, graft::let_binder<ops::let>, graft::binder<loop, 1>> {
  using assumptions = graft::usual_assumptions<graft::bound_in<ops::let>, graft::bound_in<loop, 1>>;
};
struct hostile_traits : hostile::traits<with::identity | with::wrappers | with::views |
                                        with::binders | with::effects> {
  using assumptions = table;
};

template <class Ir>
auto simplify(const graft::node_t<Ir>& root, std::span<const graft::node_t<Ir>> given = {}) {
  graft::facts<ranges<Ir>, Ir> known;
  return graft::rewrite<rules>(root, Ir{}, graft::with_context(known), graft::assuming(given));
}

std::string simplified(const char* text, std::vector<const char*> given = {}) {
  std::vector<hostile::Expr> conditions(given.size());
  std::transform(given.begin(), given.end(), conditions.begin(), hostile::parse);
  return graft::to_string(simplify<hostile_traits>(hostile::parse(text), conditions).node,
                          hostile_traits{});
}

TEST_CASE("a condition holds in the operands that it guards, and ends with them") {
  CHECK(simplified("(+ (select (< p 4) (min p 9) (min p 9)) (min p 9))") ==
        "(+ (select (< p 4) p (min p 9)) (min p 9))");
  CHECK(simplified("(select (< p 4) (min 3 p) (min 3 p))") == "(select (< p 4) (min 3 p) 3)");
  CHECK(simplified("(&& (&& (< p 4) (< q p)) (< q 3))") == "(&& (&& (< p 4) (< q p)) 1)");
  CHECK(simplified("(|| (! (< p 4)) (< (succ p) 5))") == "(|| (! (< p 4)) 1)");
  CHECK(simplified("(|| (< p 4) (< p 5))") == "(|| (< p 4) (< p 5))");
  CHECK(simplified("(&& (< p 4) (< p 4))") == "(&& (< p 4) 1)");
  CHECK(simplified("(select (< (+ p q) 4) (max (+ p q) 9) 0)") == "(select (< (+ p q) 4) 9 0)");
  CHECK(simplified("(select (< (print p) 4) (min (print p) 9) 0)") ==
        "(select (< (print p) 4) (min (print p) 9) 0)");
  CHECK(simplified("(+ (min p 9) (min q 9))", {"(< p 4)", "(< q p)"}) == "(+ p q)");
}

struct choosy_traits : hostile_traits {
  bool worth_assuming(const graft::view_t<hostile_traits>& condition) const {
    return ranges<hostile_traits>::is<ops::lt>(condition);
  }
};

TEST_CASE("the traits can pass over a condition") {
  const char* const text = "(+ (select (< p 4) (min p 9) 0) (select (! (< p 4)) 0 (min p 9)))";
  CHECK(simplified(text) == "(+ (select (< p 4) p 0) (select (! (< p 4)) 0 p))");
  CHECK(graft::to_string(simplify<choosy_traits>(hostile::parse(text)).node, hostile_traits{}) ==
        "(+ (select (< p 4) p 0) (select (! (< p 4)) 0 (min p 9)))");
}

TEST_CASE("a rebound name drops what was assumed of it, and nothing else") {
  CHECK(simplified("(let.p r (+ (min p 9) (min q 9)))", {"(< p 4)", "(< q 4)"}) ==
        "(let p r (+ (min p 9) q))");
  CHECK(simplified("(let.p (min p 9) (min q 9))", {"(< p 4)", "(< q p)"}) == "(let p p (min q 9))");
  CHECK(simplified("(let.p (min q 2) (+ (min p 9) (let.p r (min p 9))))") ==
        "(let p (min q 2) (+ p (let p r (min p 9))))");
  CHECK(simplified("(let.p r (- p 1))", {"(< p 0)"}) == "(let p r (- p 1))");
  CHECK(simplified("(min (let.p r p) 9)", {"(< p 0)"}) == "(min (let p r p) 9)");
}

std::string random_text(support::random& random, int depth, bool is_condition = false) {
  static const char* const names[] = {"p", "q"};
  static const char* const leaves[] = {"p", "p", "q", "q", "0", "2", "-1"};
  const auto number = [&] { return " " + random_text(random, depth - 1); };
  const auto condition = [&] { return " " + random_text(random, depth - 1, true); };
  const auto pair = [](const char* op, const auto& first, const auto& second) {
    const std::string earlier = first();
    return op + earlier + second() + ")";
  };
  if (is_condition) {
    if (depth > 1 && random.one_in(3))
      return pair(random.one_in(2) ? "(&&" : "(||", condition, condition);
    if (depth > 1 && random.one_in(6)) return "(!" + condition() + ")";
    const auto leaf = [&] { return std::string(" ") + random.pick(leaves); };
    return pair("(<", leaf, leaf);
  }
  if (depth <= 0 || random.one_in(8)) return random.pick(leaves);
  const std::string binder = std::string("(let.") + random.pick(names);
  switch (random.between(0, 9)) {
    case 0:
      return pair(binder.c_str(), number, number);
    case 1:
      return "(neg " + pair(binder.c_str(), number, [&] { return " (neg" + number() + ")"; }) + ")";
    case 2:
      return pair(binder.c_str(), number, [&] { return " (-" + number() + " 1)"; });
    case 3:
      return random.one_in(2) ? "(succ" + number() + ")" : "(*" + number() + " 1)";
    case 4:
    case 5:
    case 6:
      return pair(random.one_in(3) ? "(max" : "(min", number, number);
    default: {
      const std::string start = "(select" + condition();
      return pair(start.c_str(), number, number);
    }
  }
}

// The arena shares all that it can, and the hostile IR nothing.
term to_arena(graft::arena<ops::let, succ, loop, support::tick>& arena, const hostile::Expr& tree) {
  const hostile::Node& own = hostile::content(tree);
  if (own.kind == hostile::kind_of<ops::constant>) return arena.constant(own.bits);
  if (own.kind == hostile::kind_of<ops::variable>) return arena.variable(own.label);
  std::vector<term> operands;
  operands.reserve(own.operands.size());
  for (const hostile::Expr& operand : own.operands) operands.push_back(to_arena(arena, operand));
  std::optional<term> made;
  const auto make_if = [&](auto... op) {
    ((own.kind == hostile::table::index_of(op.id)
          ? made = arena.make(
                op, op.symbol->has(graft::comparison) ? graft::bool_type() : operands.back().type(),
                operands, own.label)
          : made),
     ...);
  };
  make_if(ops::let, succ, ops::min, ops::max, ops::neg, ops::sub, ops::mul, ops::lt, ops::select,
          ops::logical_and, ops::logical_or, ops::logical_not);
  return made.value();
}

std::string with_numbers_for_truth(std::string text) {
  for (std::size_t at = 0; (at = text.find("true", at)) != std::string::npos;)
    text.replace(at, 4, "1");
  return text;
}

TEST_CASE("assumptions never change a value, and sharing changes no result") {
  support::random random(11);
  std::size_t steps_assuming = 0;
  std::size_t steps_without = 0;
  for (int round = 0; round < 500; ++round) {
    const std::string text = random_text(random, 4);
    INFO(text);
    const hostile::Expr tree = hostile::parse(text);
    const auto result = simplify<hostile_traits>(tree);
    REQUIRE(result.reason == graft::stop_reason::done);
    for (std::uint64_t seed = 0; seed < 12; ++seed)
      REQUIRE(hostile::evaluate(result.node, seed) == hostile::evaluate(tree, seed));

    graft::arena<ops::let, succ, loop, support::tick> arena;
    const term shared = to_arena(arena, tree);
    // Where the captures in a lambda's node are visited again, they are in other scopes.
    if (text.find('*') == std::string::npos)
      REQUIRE(with_numbers_for_truth(graft::to_string(simplify<arena_traits>(shared).node)) ==
              graft::to_string(result.node, hostile_traits{}));
    steps_assuming += result.steps;
    std::string blind = text;
    for (std::size_t at = 0; (at = blind.find("(select", at)) != std::string::npos;)
      blind.replace(at, 7, "(list");
    steps_without += simplify<hostile_traits>(hostile::parse(blind)).steps;
  }
  CHECK(steps_assuming > steps_without + 50);
  CHECK(hostile::heap().live_nodes() == 0);
}

struct builder {
  graft::arena<ops::let, succ, loop, support::tick> arena;

  term name(const std::string& text) { return arena.variable(text); }
  term less(term left, std::int64_t limit) {
    return arena.make(ops::lt, left, arena.constant(limit));
  }
  term clamp(term left, std::int64_t limit) {
    return arena.make(ops::min, left, arena.constant(limit));
  }
  term choose(term condition, term then, term otherwise) {
    return arena.make(ops::select, condition, then, otherwise);
  }
};

TEST_CASE("a loop's range holds in its body; apply and why_not take assumptions too") {
  builder make;
  const term body = make.clamp(make.name("i"), 9);
  const term parts[] = {make.clamp(make.name("n"), 5), body};
  CHECK(graft::to_string(
            simplify<arena_traits>(make.arena.make(loop, graft::int_type(), parts, "i")).node) ==
        "(for i (min n 5) i)");

  graft::facts<ranges<arena_traits>, arena_traits> known;
  const term small = make.less(make.name("i"), 3);
  CHECK(graft::apply<rules>(body, arena_traits{}, graft::with_context(known),
                            graft::assuming(small)) == make.name("i"));
  CHECK(!graft::apply<rules>(body, arena_traits{}, graft::with_context(known)));
  CHECK(graft::why_not<rules>("min-first", body, arena_traits{}, graft::with_context(known),
                              graft::assuming(small))
            .what == graft::obstacle::none);
}

TEST_CASE("a term that no assumption touches is visited once, under a chain of any depth") {
  support::on_small_stack([] {
    builder make;
    term untouched = make.name("w");
    for (int i = 0; i < 200; ++i)
      untouched = make.arena.make(ops::min, untouched, make.name("w" + std::to_string(i)));
    constexpr std::size_t depth = 5000;
    term chain = untouched;
    for (std::size_t i = 0; i < depth; ++i) {
      const term own = make.name("c" + std::to_string(i));
      chain = make.choose(make.less(own, 4), make.arena.make(ops::add, make.clamp(own, 9), chain),
                          untouched);
    }
    guards_run = 0;
    CHECK(simplify<arena_traits>(chain).steps == depth);
    CHECK(guards_run == 200 + 2 * depth);
  });
}

TEST_CASE("an assumption touches the variables that earlier ones have tied to its own") {
  builder make;
  const term clamped = make.clamp(make.name("p"), 9);
  const auto visits_after = [&](const char* tied) {
    const term inner = make.choose(make.less(make.name("q"), 5), clamped, make.name("r"));
    const term tie = make.arena.make(ops::lt, make.name("p"), make.name(tied));
    guards_run = 0;
    static_cast<void>(simplify<arena_traits>(
        make.choose(tie, make.arena.make(ops::add, clamped, inner), make.name("r"))));
    return guards_run;
  };
  CHECK(visits_after("q") == visits_after("s") + 1);
}

TEST_CASE("a chain of conditions on one variable takes linear work") {
  const auto work_for = [](std::int64_t depth) {
    builder make;
    const term p = make.name("p");
    term chain = p;
    for (std::int64_t i = 0; i < depth; ++i)
      chain = make.choose(make.less(p, i), make.arena.make(ops::min, chain, make.name("q")),
                          make.clamp(p, i + 5));
    facts_computed = 0;
    CHECK(std::cmp_greater_equal(simplify<arena_traits>(chain).steps, depth - 1));
    return facts_computed;
  };
  CHECK(work_for(2000) < 12 * work_for(200));
}

TEST_CASE("a shared term with exponentially many scopes is done in bounded work") {
  builder make;
  const term p = make.name("p");
  term both = make.clamp(p, 9);
  for (int i = 0; i < 60; ++i)
    both = make.choose(make.arena.make(ops::lt, p, make.name("c" + std::to_string(i))), both,
                       make.arena.make(succ, both));
  guards_run = 0;
  CHECK(simplify<arena_traits>(both).reason == graft::stop_reason::done);
  CHECK(guards_run < 100'000);
}

inline constexpr auto usual_claims = graft::claims_of<table>();
inline constexpr auto wrong_claims =
    graft::claims_of<graft::assumptions<graft::true_in<ops::logical_or, 0, 1>,
                                        graft::true_in<ops::select, 0, -1>>>();
inline constexpr auto integers = graft::unbounded_integers().also(graft::bool_type());

TEST_CASE("the checks refute a wrong table of assumptions") {
  const graft::check_report right = graft::test_exhaustively<usual_claims>(integers, -2, 2);
  INFO(right.text());
  CHECK(right.count(graft::rule_status::passed) == 4);
  CHECK(
      graft::test_exhaustively<wrong_claims>(integers, -2, 2).count(graft::rule_status::refuted) ==
      2);
}

}  // namespace assumptions_test
