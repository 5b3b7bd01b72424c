// Nodes and views without a default constructor, in each family of algorithms. One IR is the
// hostile one, with a view of its own; the other is the arena, whose handles are plain values.
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include <graft/bind/bind.hpp>
#include <graft/check/dot.hpp>
#include <graft/check/random_test.hpp>
#include <graft/check/traits.hpp>
#include <graft/check/why_not.hpp>
#include <graft/ir/visit.hpp>
#include <graft/match/first_rule.hpp>
#include <graft/match/match.hpp>
#include <graft/rewrite/facts.hpp>
#include <graft/rewrite/outermost.hpp>
#include <graft/rewrite/trace.hpp>
#include <graft/rewrite/worklist.hpp>

#include "rewrite/hostile_terms.hpp"
#include "support/bare_ir.hpp"
#include "support/hostile_in_place.hpp"
#include "support/hostile_interpreter.hpp"
#include "support/small_stack.hpp"

namespace hostile_test::bare_handles {

using support::bare;
using support::list;

using hostile_base = hostile::traits<with::views | with::identity | with::types | with::binders |
                                     with::use_count | with::effects | with::sequence |
                                     with::evaluate_once | with::unshare | with::refusing>;
using hostile_ir = support::bare_traits<hostile_base>;
using arena = graft::arena<ops::let>;
using arena_ir =
    support::bare_traits<graft::arena_binders<arena::term, graft::let_binder<ops::let>>>;

static_assert(!std::is_default_constructible_v<hostile_ir::node> &&
              !std::is_default_constructible_v<hostile_ir::view> &&
              !std::is_default_constructible_v<arena_ir::node>);
static_assert(std::is_same_v<graft::detail::stored<Expr>, Expr>, "other IRs pay nothing");

hostile_ir::node make(const std::string& text) { return bare(hostile::parse(text)); }

inline constexpr graft::associative<ops::add, 0> plus;
// Deducing `auto` would show a stand-in for the view.
inline constexpr auto is_name = graft::query<"is_name">([](const auto& m, const auto& n) {
  return std::is_class_v<decltype(n.inner)> && m.traits().arity(n) == 0 &&
         !m.traits().label(n).empty();
});

inline constexpr auto words =
    graft::rules(
        rule<"fold">(c0 * c1, fold(c0* c1)), rule<"mul-zero">(x * 0, 0),
        rule<"double">(x * 2, x + x), rule<"cancel">(any_order(plus(x, -x, xs)), plus(xs)),
        rule<"negate">(-(x - y), [](const auto& m) { return m.make(ops::sub, m[y], m[x]); }),
        rule<"trial">((x + y) - z, must_simplify(x - z) + y), rule<"sub-self">(x - x, 0),
        rule<"tie">(min(x, y), x).when(provable(x - y == 0) && is_name(x)),
        rule<"reflexive">(x == x, true),
        rule<"map">(-list(xs), list(xs.map(y, -y))).when(xs.any(c0)),
        rule<"dead-let">(as(z, ops::let(_, y)), y).when(not_free(z, y)))
        .optimised_for(graft::optimise::size);

// One copy of the rules' code serves all the drivers.
bool search(graft::attempt<hostile_ir>& at) { return graft::search<words>(at); }

TEST_CASE("drivers and strategies need no default handle") {
  using namespace graft::strategies;
  using traits = hostile_ir;
  const traits ir{};
  const auto text = [&](const traits::node& node) { return graft::to_string(node, ir); };

  const std::pair<const char*, const char*> cases[] = {
      {"(* (* 2 3) 2)", "12"},
      {"(+ (+ p q) (+ r (neg q)))", "(+ p r)"},
      {"(neg (- p q))", "(- q p)"},
      {"(- (+ p q) p)", "(+ 0 q)"},
      {"(- (+ p q) r)", "(- (+ p q) r)"},
      {"(min p p)", "p"},
      {"(neg (list 1 (- p q)))", "(list (neg 1) (- q p))"},
      {"(let.a 1 (let.b 2 (* b 2)))", "(let b 2 (+ b b))"}};
  for (const auto& [before, after] : cases) {
    CHECK(text(graft::rewrite<search>(make(before), ir).node) == after);
  }

  const auto term = make("(neg (- (* p 2) (* q 0)))");
  CHECK(text(graft::rewrite_root<search>(term, ir).node) == "(- (* q 0) (* p 2))");
  CHECK(text(graft::apply<search>(term, ir).value()) == "(- (* q 0) (* p 2))");
  const auto step = once<search>;
  CHECK(
      text(graft::run(sequence(top_down(step), bottom_up(step), outermost(step)), term, ir).node) ==
      "(- 0 (+ p p))");

  const auto sum = make("(list p 7 q)");
  const auto found = graft::match<list(xs, c0, y)>(sum, ir);
  REQUIRE(found);
  CHECK(found.value(c0).bits == 7);
  CHECK(text(found[y]) + text(found[xs].at(0)) == "qp");
}

TEST_CASE("rules on bare handles keep the meaning, and leak nothing") {
  std::size_t steps = 0;
  for_random_terms<hostile_ir>([&](const Expr& term) {
    const auto result = graft::rewrite<search>(bare(term), hostile_ir{});
    for (const std::uint64_t seed : {1U, 2U})
      REQUIRE(hostile::evaluate(result.node.inner, seed) == hostile::evaluate(term, seed));
    steps += result.steps;
  });
  CHECK(steps > 100);
}

TEST_CASE("bare handles wait on the heap when the term is deep") {
  const std::size_t live = hostile::heap().live_nodes();
  support::on_small_stack([] {
    constexpr std::size_t depth = 3000;
    Expr term = hostile::parse("p");
    for (std::size_t i = 0; i < depth; ++i) {
      Expr difference[] = {hostile::parse("q"), term};
      term = hostile::make_node({hostile::kind_of<ops::sub>}, difference);
      term = hostile::make_node({hostile::kind_of<ops::neg>}, {&term, 1});
    }
    const auto result = graft::rewrite<search>(bare(term), hostile_ir{});
    CHECK(result.steps == depth);
    CHECK(graft::to_string(result.node, hostile_ir{}).size() == 6 * depth + 1);
  });
  CHECK(hostile::heap().live_nodes() == live);
}

template <class Ir>
struct size_analysis {
  using fact = std::size_t;
  fact operator()(const typename Ir::view& /*node*/, std::span<const fact> operands) const {
    fact size = 1;
    for (const fact operand : operands) size += operand;
    return size;
  }
};

TEST_CASE("generic and binder algorithms need no default handle") {
  using traits = hostile_ir;
  using node = traits::node;
  const traits ir{};
  const auto text = [&](const node& term) { return graft::to_string(term, ir); };
  const node term = make("(let.a (* p q) (+ a p))");

  CHECK(graft::equal(term, make("(let.a (* p q) (+ a p))"), ir));
  CHECK(graft::hash(term, ir) != graft::hash(make("(let.a (* p q) (+ a q))"), ir));
  CHECK(graft::facts<size_analysis<traits>, traits>().of(term) == 7);
  CHECK(graft::visit_with(ir, term, [](auto op, const auto&) { return op.name; }) == "let");
  const auto last_leaf = [&](const auto& view, std::span<node> operands) {
    return operands.empty() ? ir.own(view) : operands.back();
  };
  CHECK(text(graft::fold_up<node>(term, last_leaf, ir)) == "p");
  CHECK(
      text(graft::map_operands(term, [&](const node&) { return make("1"); }, ir)) == "(let a 1 1)");

  const node captured = graft::substitute(term, "p", make("a"), ir);
  CHECK(graft::alpha_equal(captured, make("(let.b (* a q) (+ b a))"), ir));
  const std::vector values{std::pair(std::string("q"), make("2"))};
  CHECK(text(graft::substitute_all(term, values, ir)) == "(let a (* p 2) (+ a p))");
  CHECK(text(graft::substitute_subterm(term, make("(* p q)"), make("3"), ir)) ==
        "(let a 3 (+ a p))");
  CHECK(text(graft::inline_lets(term, ir)) == "(+ (* p q) p)");
  CHECK(text(graft::simplify_lets(term, ir)) == "(+ (* p q) p)");
  CHECK(graft::alpha_equal(graft::introduce_lets(make("(+ (* p q) (* p q))"), ir),
                           make("(let.a (* p q) (+ a a))"), ir));
  CHECK(graft::alpha_hash(graft::make_names_unique(term, ir), ir) == graft::alpha_hash(term, ir));
  CHECK(graft::free_variables(term, ir) == std::vector<std::string>{"p", "q"});
  CHECK(graft::count_uses(term, "p", ir) == 2);
  std::size_t in_scope = 0;
  graft::walk_scoped(term, [&](const auto&, const auto& scope) { in_scope += scope.size(); }, ir);
  CHECK(in_scope == 3);
}

inline constexpr auto flawed =
    graft::rules(rule<"add-zero">(x + 0, x), rule<"wrong">(x - c0, x).when(c0 > 1));

struct model {
  static hostile_ir::node variable(std::size_t index, graft::scalar_type /*type*/) {
    return bare(hostile::parse("v" + std::to_string(index)));
  }
  static auto evaluate(const hostile_ir::node& term, std::span<const graft::scalar> values) {
    return std::optional(hostile::evaluate(term.inner, static_cast<std::uint64_t>(values[0].bits)));
  }
};

TEST_CASE("the checks need no default handle") {
  const hostile_ir ir{};
  const auto term = make("(- (let.a p (* a 2)) 1)");
  CHECK(graft::first_rule<flawed>(term, ir) == nullptr);
  CHECK(graft::why_not<flawed>("wrong", term, ir).what == graft::obstacle::guard);
  CHECK(graft::to_dot(term, ir).find("let a") != std::string::npos);
  CHECK(graft::check_traits({term}, ir).passed());
  model own;
  const graft::check_report report = graft::random_test<flawed>(own, {.firings = 4}, ir);
  CHECK(report.find("add-zero")->status == graft::rule_status::passed);
  CHECK(report.find("wrong")->status == graft::rule_status::refuted);
}

TEST_CASE("a handle may be a plain value, which observers are shown") {
  arena terms;
  const arena_ir ir{};
  const auto p = terms.variable("p");
  const bare term(terms.make(ops::mul, terms.make(ops::add, p, terms.constant(0)), p));
  graft::trace trace;
  const auto result = graft::rewrite<flawed>(term, ir, graft::observed_by(trace));
  CHECK(result.node.inner == terms.make(ops::mul, p, p));
  CHECK(trace.entries().at(0).before == "(+ p 0)");
}

TEST_CASE("the worklist needs no default handle") {
  using base = hostile::in_place_traits<with::binders>;
  hostile::function body(hostile::parse("(* (+ p 0) (+ q 0))"));
  const support::bare_in_place_traits<base> ir{{base{{}, &body}}};
  std::vector<bare<Expr>> instructions;
  for (const Expr& instruction : body.since(0)) instructions.emplace_back(instruction);
  CHECK(graft::rewrite_in_place<flawed>(instructions, ir).steps == 2);
  CHECK(shown<base>(body.result()) == "(* p q)");
}

// Past the stack's own buffer, and with elements that are pushed over popped ones.
constexpr bool stack_keeps_order() {
  graft::detail::stack<bare<int>, 2> numbers;
  for (int i = 0; i < 40; ++i) {
    numbers.push(bare(-1));
    numbers.drop();
    numbers.push(bare(i));
  }
  while (!numbers.empty() && std::cmp_equal(numbers.top().inner + 1, numbers.size()))
    numbers.drop();
  return numbers.empty();
}
static_assert(stack_keeps_order());

}  // namespace hostile_test::bare_handles
