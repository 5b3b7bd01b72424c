// Fields, literals that are no numbers, families, locals, classes of constants, operators as
// values, `no_other_use` and `up_to_renaming`.
#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <graft/bind/words.hpp>
#include <graft/check/assertions.hpp>
#include <graft/match/match.hpp>
#include <graft/rewrite/drivers.hpp>

#include "support/catch.hpp"
#include "support/hostile_ir.hpp"
#include "support/makers.hpp"

namespace words_test {

using namespace graft::dsl;
using namespace graft::placeholders;
using namespace support;
namespace ops = graft::ops;
namespace with = hostile::with;

// An IR whose constants are strings, and whose nodes have a predicate and a line.

enum class Kind { text, name, compare, join, call, root32, root64 };
enum class Predicate : unsigned char { none, less, greater };

struct Node;
using Expr = std::shared_ptr<const Node>;
struct Node {
  Kind kind;
  std::vector<Expr> operands{};
  std::string text{};
  graft::scalar_type type = graft::int_type();
  Predicate predicate = Predicate::none;
  unsigned char line = 0;
};

inline constexpr graft::op<"compare", 2, graft::comparison> compare;
inline constexpr graft::op<"join", 2> join;
inline constexpr graft::op<"root", 1> root;
inline constexpr graft::field<"predicate", Predicate> predicate;
inline constexpr graft::field<"line", unsigned char> line;
inline constexpr graft::field<"callee", std::string> callee;
inline constexpr graft::payload_wildcard<"p"> p;
inline constexpr graft::payload_wildcard<"n"> n;

struct text_arithmetic {
  using value = std::string;

  static std::optional<value> from_literal(std::string_view text) { return value(text); }
  static std::optional<value> from_literal(graft::scalar /*number*/) { return std::nullopt; }
  static bool is(const value& /*text*/, graft::scalar /*number*/) { return false; }
  static std::optional<bool> compare(auto op, const value& one, const value& other) {
    return (one == other) == (op == ops::eq);
  }
  static std::optional<value> apply(graft::tag<ops::add> /*op*/, const value& one,
                                    const value& other) {
    return one + other;
  }
};

struct traits {
  using node = Expr;
  using type = graft::scalar_type;
  using site = graft::site<Expr, type>;
  using arithmetic = text_arithmetic;
  static constexpr auto is_wide = [](type of) { return of == graft::float_type(64); };
  using kinds =
      graft::kinds<graft::kind<ops::constant, Kind::text>, graft::kind<ops::variable, Kind::name>,
                   graft::kind<compare, Kind::compare>, graft::kind<join, Kind::join>,
                   graft::kind<call, Kind::call>,
                   graft::for_type<graft::float_type(32), graft::kind<root, Kind::root32>>,
                   graft::for_type<is_wide, graft::kind<root, Kind::root64>>>;
  static constexpr bool pure = true;

  static Kind kind(const Expr& e) { return e->kind; }
  static std::size_t arity(const Expr& e) { return e->operands.size(); }
  static Expr operand(const Expr& e, std::size_t index) { return e->operands[index]; }
  static bool same_payload(const Expr& one, const Expr& other) {
    return one->text == other->text && one->predicate == other->predicate;
  }
  static type type_of(const Expr& e) { return e->type; }
  static std::string value_of(const Expr& e) { return e->text; }
  static Predicate payload(graft::field_tag<predicate> /*field*/, const Expr& e) {
    return e->predicate;
  }
  static unsigned char payload(graft::field_tag<line> /*field*/, const Expr& e) { return e->line; }
  static std::string payload(graft::field_tag<callee> /*field*/, const Expr& e) { return e->text; }

  template <class Payload = graft::payload<>>
  static Expr rebuild(const Expr& old, std::span<Expr> operands, const Payload& given = Payload()) {
    return std::make_shared<Node>(Node{old->kind,
                                       {operands.begin(), operands.end()},
                                       given.value_or(callee, old->text),
                                       old->type,
                                       given.value_or(predicate, old->predicate),
                                       given.value_or(line, old->line)});
  }
  template <class Payload = graft::payload<>>
  static Expr build(Kind own, std::span<Expr> operands, const site& where,
                    const Payload& given = Payload()) {
    return rebuild(std::make_shared<Node>(Node{own, {}, {}, where.type}), operands, given);
  }
  static Expr make_constant(const std::string& text, const site& where) {
    return std::make_shared<Node>(Node{Kind::text, {}, text, where.type});
  }
};

Expr make(Node node) { return std::make_shared<Node>(std::move(node)); }
Expr name(const char* text, graft::scalar_type type = graft::int_type()) {
  return make({Kind::name, {}, text, type});
}
Expr text(const char* own) { return make({Kind::text, {}, own}); }
Expr compared(Predicate how, const char* left, const char* right, unsigned char at = 0) {
  return make({Kind::compare, {name(left), name(right)}, {}, graft::bool_type(), how, at});
}

inline constexpr auto mirrored = graft::query<"mirrored">([](Predicate own) {
  return own == Predicate::none
             ? std::nullopt
             : std::optional(own == Predicate::less ? Predicate::greater : Predicate::less);
});

inline constexpr auto carried = graft::rules(
    rule<"greater">(compare(x, y)[predicate(Predicate::greater)][line(n)],
                    compare(y, x)[predicate(Predicate::less)][line(n + 1)]),
    rule<"same">(join(as(z, compare(x, y)[predicate(p)]), compare(y, x)[predicate(p)]),
                 like(z, x, x)[predicate(mirrored(p))]),
    rule<"lambda">(compare(x, x)[line(n)], x).when([](const auto& m) { return m[n] == 3; }),
    rule<"rename">(call(xs, c0, ys)[callee(graft::literal<"old">)], call(xs, ys)[callee(c0)]),
    rule<"empty">(join(x, graft::literal<"">), x),
    rule<"texts">(join(c0, c1), fold(c0 + graft::literal<" "> + c1))
        .when(c0 != graft::literal<"no">),
    rule<"greet">(join(x, call()), join(graft::literal<"hello">, x)),
    rule<"family">(join(root(x), y), root(y)),
    rule<"made">(join(x, root(_)), [](const auto& m) { return m.make(root, m[x]); }));

Expr rewritten(const Expr& term) { return graft::rewrite<carried>(term, traits{}).node; }

TEST_CASE("a rule reads fields, and gives them to new nodes") {
  const Expr turned = rewritten(compared(Predicate::greater, "a", "b", 7));
  CHECK(graft::equal(turned, compared(Predicate::less, "b", "a"), traits{}));
  CHECK(turned->line == 8);
  CHECK(rewritten(compared(Predicate::none, "a", "a", 3))->kind == Kind::name);
  CHECK(rewritten(compared(Predicate::none, "a", "a", 4))->kind == Kind::compare);

  const Expr renamed = rewritten(make({Kind::call, {name("a"), text("new"), name("b")}, "old"}));
  CHECK(graft::equal(renamed, make({Kind::call, {name("a"), name("b")}, "new"}), traits{}));

  const Expr less = compared(Predicate::less, "a", "b");
  CHECK(graft::match<compare(_, _)[predicate(p)]>(less, traits{})[p] == Predicate::less);
}

TEST_CASE("a repeated field is equal, and one that is unknown or does not fit declines") {
  const auto joined = [](Predicate first, Predicate second) {
    return graft::apply<carried>(
        make({Kind::join, {compared(first, "a", "b", 5), compared(second, "b", "a")}}), traits{});
  };
  const Expr copy = joined(Predicate::less, Predicate::less).value();
  CHECK((copy->predicate == Predicate::greater && copy->line == 5));
  CHECK(!joined(Predicate::less, Predicate::none));
  CHECK(!joined(Predicate::none, Predicate::none));
  CHECK(!graft::apply<carried>(compared(Predicate::greater, "a", "b", 255), traits{}));
}

TEST_CASE("strings are literals in patterns, guards, folds and results") {
  const auto joined = [](Expr first, Expr second) {
    return rewritten(make({Kind::join, {first, second}}));
  };
  CHECK(joined(name("a"), text(""))->text == "a");
  CHECK(joined(text("a"), text("b"))->text == "a b");
  CHECK(joined(text("no"), text("b"))->kind == Kind::join);
  CHECK(joined(text("you"), make({Kind::call}))->text == "hello you");
}

TEST_CASE("a family matches each member, and builds the one for the type") {
  const Kind matched = GENERATE(Kind::root32, Kind::root64);
  const auto [bits, expected] =
      GENERATE(table<unsigned, Kind>({{32, Kind::root32}, {64, Kind::root64}, {16, Kind::join}}));
  const Expr inner = make({matched, {name("a")}});
  const Expr other = name("b", graft::float_type(bits));
  CHECK(rewritten(make({Kind::join, {inner, other}}))->kind == expected);
  CHECK(rewritten(make({Kind::join, {other, inner}}))->kind == expected);
}

inline constexpr graft::type_local<"wide"> wide;
inline constexpr graft::op_list<"outer", ops::min, ops::max> outer;
inline constexpr graft::op_list<"inner", graft::current_of<outer>, ops::sub> inner;

inline constexpr auto doubled = graft::query<"doubled">([](graft::scalar_type type) {
  return type.bits < 64 ? std::optional(graft::int_type(2U * type.bits)) : std::nullopt;
});
inline constexpr auto negated = graft::query<"negated">([](const auto& m, const auto& node) {
  const bool is_negation = m.traits().arity(node) == 1;
  return is_negation ? std::optional(m.traits().operand(node, 0)) : std::nullopt;
});
inline constexpr auto is_min = graft::query<"is_min">([](auto op) { return op == ops::min; });

inline constexpr auto local_rules = graft::rules(
    rule<"widen">(succ(x), convert_to(wide, x))
        .with(wide, doubled(type_of(x)))
        .when([](const auto& m) { return m.type(wide).bits > 16; }),
    rule<"found">(x * 1, -z).with(z, negated(x)),
    rule<"new">(x * 2, f(z, z)).with(z, computed([](const auto& m) {
                                       return m.make(ops::mul, m[x],
                                                     m.constant(graft::scalar::of(1)));
                                     })),
    rule<"arms">(x / c0, choose((x - c1).with(c1, c0 * 2).when(c1 > 10).when(c1 < 20),
                                (z + c1).when(c0 < 0).with(z, negated(x)).with(c1, -c0), x)),
    rule<"classes">(f(c0.of(is_float), x.of(graft::int_type(8))), x),
    rule<"operators">(
        outer(inner(x, y), x),
        choose(x.when(outer == inner), (-y).when(is_min(outer)), y.when(inner != outer))),
    rule<"sole">(!no_other_use(x < y), y <= x), rule<"renamed">(x % up_to_renaming(x), 0));

using hostile_traits = hostile::traits<with::views | with::types | with::use_count | with::binders |
                                       with::rollback | with::effects>;

TEST_CASE("locals, classes, operators as values, and the two strict words") {
  const auto [written, expected] = GENERATE(table<const char*, const char*>({
      {"(succ p:i16)", "(convert:i32 p:i16)"},
      {"(succ p:i8)", ""},
      {"(succ p)", ""},
      {"(* (succ p) 1)", "(neg p)"},
      {"(* p 1)", ""},
      {"(* (succ tick1) 1)", ""},
      {"(* (succ p) 2)", "(f (neg p) (neg p))"},
      {"(* tick1 2)", ""},
      {"(/ p 6)", "(- p 12)"},
      {"(/ p 10)", "p"},
      {"(/ (neg p) -3)", "(+ p 3)"},
      {"(/ p -3)", ""},
      {"(f 1.5 p:i8)", "p:i8"},
      {"(f 1 p:i8)", ""},
      {"(f 1.5 p)", ""},
      {"(max (max p q) p)", "p"},
      {"(max (min p q) p)", ""},
      {"(min (- p q) p)", "(neg q)"},
      {"(max (- p q) p)", "q"},
      {"(! (< p q))", "(<= q p)"},
      {"(! ^(< p q))", ""},
      {"(% (lambda.a (+ a p)) (lambda.b (+ b p)))", "0"},
      {"(% (lambda.a (+ a p)) (lambda.p (+ p p)))", ""},
      {"(% (lambda.a tick1) (lambda.b tick1))", ""},
  }));
  INFO(written);
  {
    const hostile::Expr term = hostile::parse(written);
    const hostile::Expr result = graft::rewrite<local_rules>(term, hostile_traits{}).node;
    INFO(graft::to_string(result, hostile_traits{}));
    CHECK(graft::equal(result, *expected == 0 ? term : hostile::parse(expected), hostile_traits{}));
  }
  CHECK(hostile::heap().live_nodes() == 0);
}

TEST_CASE("a constant has a class on an IR without types") {
  const classes::Expr term = class_maker{}("(+ p 2)");
  CHECK(graft::match<x + c0.of(is_integer)>(term));
  CHECK(!graft::match<x + c0.of(is_float)>(term));
}

inline constexpr auto negation =
    pattern(outputs(x), -x, 0 - x, x * -1, (x / c0).when(c0 == -1), ~x + 1);
inline constexpr auto four_times = graft::rules(rule<"signs">(
    min(negation(x), negation(y)) < max(negation(z), negation(w)), min(z, w) < max(x, y)));
static_assert(graft::rewrites_to<four_times, (min(~a + 1, b / -1) < max(c * -1, ~d + 1)),
                                 (min(c, d) < max(a, b))>);

}  // namespace words_test
