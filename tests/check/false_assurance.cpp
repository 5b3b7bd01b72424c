// Rules that are wrong when they run, in ways that a proof could overlook. Each is run to show that
// it is wrong, and stands beside a like one that is right and must stay proved.
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

#include <graft/check/exhaustive.hpp>
#include <graft/check/termination.hpp>
#include <graft/check/z3.hpp>
#include <graft/ir/arena.hpp>
#include <graft/rewrite/drivers.hpp>

#include "check/algebra.hpp"
#include "support/catch.hpp"

namespace check_tests::false_assurance {

using graft::rule_status;
using support::f;
using arena = graft::arena<f, support::seq>;
using term = arena::term;

constexpr graft::scalar_type byte = graft::int_type(8);
inline constexpr auto bytes = graft::wrapping_bit_vectors(byte);

inline constexpr auto cost = graft::query<"cost">([](term) { return 1000; });
inline constexpr auto most = graft::query<"most">([](term) { return 127; });
inline constexpr auto loosely = graft::query<"loosely">([](term) { return 1000; });
inline constexpr auto hundred = graft::query<"hundred">([](term) { return 100; });
inline constexpr auto chance = graft::query<"chance">([](term) { return 0.5; });
inline constexpr auto half = graft::query<"half">([](term) { return graft::scalar::of(0.5); });
inline constexpr auto digest = graft::query<"digest">([](term) { return ~std::uint64_t{0}; });
inline constexpr auto size_of = graft::query<"size_of">([](graft::scalar_type) { return 1000; });
inline constexpr auto is_leaf =
    graft::query<"is_leaf">([](term node) { return node.arity() == 0; });
inline constexpr auto namesake = graft::query<"is_leaf">([](term) { return false; });
inline constexpr auto not_float = graft::query<"is_float">([](graft::scalar_type) { return true; });
inline constexpr auto x_is_leaf =
    graft::query<"x_is_leaf">([](const auto& m) { return m[x].arity() == 0; });
inline constexpr auto is_node =
    graft::query<"is_node">([]<class Given>(const Given&) { return std::is_same_v<Given, term>; });
inline constexpr auto zeros = graft::query<"zeros">([](term) { return 0; });

inline constexpr auto leaf = pattern(outputs(x), x.when(x_is_leaf()));
inline constexpr auto inner = pattern(outputs(x), x.when(!x_is_leaf()));

template <graft::text Name, class Guard>
constexpr auto drops_product(const Guard& guard) {
  return rule<Name>(x * c0, 0).when(c0 == 0 || guard);
}

inline constexpr auto wrong = graft::rules(
    drops_product<"range">(cost(x) > 200), drops_product<"range-on-the-right">(200 < cost(x)),
    drops_product<"sum">(hundred(x) + hundred(x) > 127),
    drops_product<"guaranteed-range">(loosely(x) > 200),
    drops_product<"guaranteed-sum">(most(x) + most(x) > 127),
    drops_product<"fraction">(chance(x) > 0.0 && chance(x) < 1.0),
    drops_product<"float-constant">(half(x) > 0 && half(x) < 1),
    drops_product<"unsigned">(digest(x) > INT64_MAX),
    drops_product<"neither-truth">(cost(x) != true && cost(x) != false),
    drops_product<"of-a-type">(size_of(type_of(x)) > 200),
    drops_product<"namesake">(is_leaf(x) && !namesake(x)),
    drops_product<"ready-namesake">(not_float(type_of(x))),
    rule<"local">(x* c0, 0).with(c1, cost(x)).when(c0 == 0 || c1 > 200),
    rule<"node-or-value">(either(x * 0, (x * where(c0, is_node)).when(!is_node(c0))), 0),
    rule<"scope">(either(y + 0, leaf(y) + inner(z)), y),
    rule<"alias">(as(z, !!x), choose(arm(is_leaf(z) || !is_leaf(x), x), false)));

inline constexpr auto right =
    graft::rules(drops_product<"asked-twice">(is_leaf(x) && !is_leaf(x)),
                 rule<"one-node">(as(z, x) * c0, 0).when(c0 == 0 || (is_leaf(x) && !is_leaf(z))),
                 rule<"equal">(x + c0, x + fold(cost(x))).when(cost(x) == c0),
                 rule<"shift">(x* c0, x << c1).with(c1, cost(x)).when((1 << c1) == c0),
                 rule<"bounded">(min(x, c0), x).when(loosely(x) <= c0),
                 rule<"no-overflow">(x < x + 1, true).when(most(x) + 1 <= 127),
                 rule<"known-bits">(x& c0, 0).when((c0 & ~zeros(x)) == 0));

inline constexpr auto meanings = bytes.guarantee(most(x), x <= answer)
                                     .guarantee(loosely(x), x <= answer)
                                     .guarantee(zeros(x), (x & answer) == 0)
                                     .define(hundred(x), 100);

// A first rule hides the others, so each runs in a set of its own.
template <std::size_t Index>
inline constexpr auto only = [] {
  auto one = wrong;
  one.entries[0] = one.entries[Index];
  one.rule_count = 1;
  return one;
}();

template <std::size_t... Index>
void check_each_goes_wrong(std::index_sequence<Index...> /*rules*/) {
  arena terms;
  const term p = terms.variable("p", byte);
  const term product = terms.make(ops::mul, p, terms.constant(graft::scalar{3, byte}));
  const term sum = terms.make(ops::add, p, product);
  const term denied = terms.make(ops::logical_not, terms.variable("q", graft::bool_type()));
  const term twice_denied = terms.make(ops::logical_not, denied);
  const auto check = [&](std::string_view name, const auto& apply) {
    CAPTURE(name);
    const term subject = name == "scope" ? sum : name == "alias" ? twice_denied : product;
    const std::optional<term> result = apply(subject);
    REQUIRE(result);
    CHECK(graft::to_string(*result) == (name == "scope" ? "p" : name == "alias" ? "false" : "0"));
  };
  (check(wrong[Index].name, [](term subject) { return graft::apply<only<Index>>(subject); }), ...);
}

TEST_CASE("a query may give any number, and tell apart whatever it can see") {
  check_each_goes_wrong(std::make_index_sequence<wrong.size()>{});
  const graft::check_report proofs = graft::verify<wrong>(meanings);
  INFO(proofs.text());
  CHECK(proofs.count(rule_status::refuted) == 3);  // those whose queries have a meaning
  CHECK(proofs.count(rule_status::not_expressible) == wrong.size() - 3);

  // The answers that a guarantee allows are tried within the range, like any other value.
  const graft::check_report tests = graft::test_exhaustively<wrong>(meanings, -1, 1);
  INFO(tests.text());
  CHECK(tests.count(rule_status::passed) == 2);
  for (const char* name : {"guaranteed-range", "guaranteed-sum"})
    CHECK(tests.find(name)->status == rule_status::passed);
}

TEST_CASE("what holds whatever a query answers is still proved") {
  CHECK(graft::verify<right>(meanings).text() == "7 proved, 0 refuted, 0 unknown\n");
  const graft::check_report mixed = graft::verify<right>(meanings.also(graft::uint_type(8)));
  CHECK(mixed.text() == "7 proved, 0 refuted, 0 unknown\n");
}

static_assert(graft::sound_between<right, "asked-twice", -1, 1, meanings>);
static_assert(
    !graft::detail::check::exhaustive_finding<wrong, "namesake", -1, 1, meanings>.view().empty());

template <const auto& Rules, class... Options>
bool ends(term subject, const Options&... options) {
  return graft::rewrite<Rules>(subject, graft::max_steps(100), options...).reason ==
         graft::stop_reason::done;
}

template <const auto& Rules, class Traits>
graft::rule_verdict verdict_for(const graft::reduction_order& order = graft::knuth_bendix_order()) {
  return graft::check_termination<Rules>(order.for_traits<Traits>()).verdicts.at(0);
}

struct leaves_first : graft::ir_traits<term> {
  static bool goes_before(term first, term second) {
    return first.arity() == 0 && second.arity() != 0;
  }
};

inline constexpr auto to_the_left = graft::rules(rule<"left">(x + (y + z), (x + y) + z));
inline constexpr auto despite_order = graft::rules(
    rule<"zero">(x + 0, x), rule<"in-a-product">((x > y) * z, z*(y < x)),
    rule<"ordered">((x - y) - z, x - (y - z)), rule<"addend">(fma(x, y, z > w), fma(y, x, w < z)));
inline constexpr auto leaves_first_order = graft::knuth_bendix_order().for_traits<leaves_first>();
static_assert(graft::terminates<to_the_left>);
static_assert(graft::terminates<despite_order, leaves_first_order>);

TEST_CASE("a proof that is given goes_before holds for either order of operands") {
  arena terms;
  const term p = terms.variable("p");
  const term sum = terms.make(ops::add, p, terms.make(ops::add, p, p));
  CHECK(ends<to_the_left>(sum));
  CHECK_FALSE(ends<to_the_left>(sum, leaves_first{}));
  CHECK(verdict_for<to_the_left, graft::ir_traits<term>>().status == rule_status::proved);
  CHECK(
      verdict_for<to_the_left, leaves_first>().detail ==
      "(+ (+ x y) z) may not be smaller than (+ x (+ y z)), as goes_before may exchange operands");
  CHECK(graft::detail::check::unoriented_in<to_the_left, leaves_first_order>.view() == "left");
}

// Shows `-p` as `0 - p`.
struct sees_differences : graft::ir_traits<term> {
  arena* terms;
  std::optional<term> look_through(term operand) const {
    if (!operand.is(ops::neg)) return operand;
    return terms->make(ops::sub, terms->constant(0), operand.operand(0));
  }
};

inline constexpr auto negates = graft::rules(rule<"negate">(abs(0 - x), abs(-x)));
static_assert(graft::terminates<negates>);

TEST_CASE("a proof that is given look_through needs the user's word for it") {
  arena terms;
  const term subject = terms.make(ops::abs, terms.make(ops::neg, terms.variable("p")));
  CHECK_FALSE(ends<negates>(subject, sees_differences{{}, &terms}));
  CHECK(verdict_for<negates, sees_differences>().status == rule_status::not_expressible);
  CHECK(verdict_for<negates, sees_differences>(graft::knuth_bendix_order().trust_look_through())
            .status == rule_status::proved);
}

// Every variable has an effect.
struct keeps_effects : graft::ir_traits<term> {
  static constexpr bool pure = false;
  arena* terms;
  static bool has_effects(term node) { return !node.is(ops::constant); }
  term sequence(term effect, term value, const graft::site<term, type>& /*where*/) const {
    return terms->make(support::seq, effect, value);
  }
  term evaluate_once(term node, const graft::site<term, type>& /*where*/) const {
    return terms->make(ops::abs, node);
  }
};

inline constexpr auto drops = graft::rules(rule<"second">(support::seq(x, y), y));
inline constexpr auto repeats = graft::rules(rule<"square">(f(x, 2), x* x));
inline constexpr auto moves = graft::rules(rule<"zero">(x + 0, x), rule<"self">(x - x, 0));
static_assert(graft::terminates<drops>);

TEST_CASE("a proof that is given the effects hooks allows for the nodes that they add") {
  arena terms;
  const term subject = terms.make(support::seq, terms.variable("p"), terms.constant(1));
  CHECK_FALSE(ends<drops>(subject, keeps_effects{{}, &terms}));
  CHECK(verdict_for<drops, keeps_effects>().detail.ends_with("in a sequence"));
  CHECK(graft::check_termination<repeats>(graft::path_order()).all_proved());
  CHECK(verdict_for<repeats, keeps_effects>(graft::path_order()).detail.ends_with("evaluate_once"));
  CHECK(graft::check_termination<moves>(graft::path_order().for_traits<keeps_effects>())
            .all_proved());
}

// The sum has become an `f` by the time that it is copied.
inline constexpr auto copies = graft::rules(
    rule<"copy">(f(-x, y), as(z, f(x, y) + 0) * like(z, -x, y)), rule<"zero">(x + 0, x));
inline constexpr auto copies_a_value = graft::rules(
    rule<"copy">((x - y) + (x + y), as(z, (x - y) + 0) + like(z, x, y)), rule<"zero">(x + 0, x));

TEST_CASE("nothing is assumed of the operator of a part that a result names and copies") {
  arena terms;
  const term p = terms.variable("p");
  const term q = terms.variable("q");
  CHECK_FALSE(ends<copies>(terms.make(f, terms.make(ops::neg, p), q)));
  CHECK(graft::check_termination<copies>(graft::path_order()).text() ==
        "copy: not expressible: like() copies a part of its result, whose operator other rules "
        "may change\n1 proved, 0 refuted, 0 unknown, 1 not expressible\n");

  const term sum = terms.make(ops::add, terms.make(ops::sub, p, q), terms.make(ops::add, p, q));
  CHECK(graft::to_string(graft::rewrite<copies_a_value>(sum).node) == "(+ (- p q) (- p q))");
  CHECK(graft::verify<copies_a_value>(bytes).verdicts.at(0).status == rule_status::not_expressible);
  CHECK(graft::test_exhaustively<copies_a_value>(bytes, -1, 1).verdicts.at(0).status ==
        rule_status::not_expressible);
}

inline constexpr auto never_constant = graft::query<"is_constant">([](term) { return false; });
inline constexpr auto swaps = graft::rules(rule<"swap">(c0 + x, x + c0).when(!never_constant(x)));

TEST_CASE("the termination proof trusts only the ready is_constant") {
  arena terms;
  CHECK_FALSE(ends<swaps>(terms.make(ops::add, terms.constant(1), terms.constant(2))));
  CHECK(graft::check_termination<swaps>().verdicts.at(0).status == rule_status::unknown);
}

}  // namespace check_tests::false_assurance
