// Rules on an e-graph: exact counts, limits, facts, and explanations that are replayed.
#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include <graft/ir/print.hpp>
#include <graft/match/search.hpp>
#include <graft/search/saturate.hpp>

#include "support/catch.hpp"
#include "support/makers.hpp"
#include "support/random.hpp"
#include "support/small_stack.hpp"

namespace saturation_test {

using namespace graft::dsl;
using namespace graft::placeholders;
using namespace support;
using graft::saturation_stop;
namespace detail = graft::detail;
namespace ops = graft::ops;

inline constexpr auto sums =
    graft::rules(rule<"commute">(x + y, y + x), both_ways<"associate">((x + y) + z, x + (y + z)));

static_assert(graft::provably_equal<sums, (a + b) + c, (c + b) + a>);
static_assert(!graft::provably_equal<sums, a + b, a + c>);

inline constexpr graft::op<"splat", 1> splat;
inline constexpr graft::field<"lanes", int> lanes;
inline constexpr graft::payload_wildcard<"n"> n;
inline constexpr auto rare_features =
    graft::rules(rule<"splats">(splat(x)[lanes(n)] + splat(y)[lanes(n)], splat(x + y)[lanes(n)]),
                 rule<"pick">(select(c0, x, y), z).with(z, select(c0, x, y)));

static_assert(graft::provably_equal<rare_features, splat(a)[lanes(4)] + splat(b)[lanes(4)],
                                    splat(a + b)[lanes(4)]>);
static_assert(!graft::provably_equal<rare_features, splat(a)[lanes(4)] + splat(b)[lanes(8)],
                                     splat(a + b)[lanes(4)]>);
static_assert(graft::provably_equal<rare_features, select(false, a, b), b>);

std::string sum_of_names(int count) {
  std::string text = "v0";
  for (int i = 1; i < count; ++i)
    text.insert(0, "(+ ").append(" v").append(std::to_string(i)) += ")";
  return text;
}

template <class Maker>
void check_counts(int count, std::size_t growth) {
  CAPTURE(count, growth);
  Maker make;
  graft::egraph<typename Maker::traits> graph;
  graph.add(make(sum_of_names(count)));
  graft::saturation_budget limits = graft::unlimited_saturation;
  limits.growth = growth;
  const graft::saturation_report report = graph.template saturate<sums>(limits);
  std::size_t threes = 1;
  for (int i = 0; i < count; ++i) threes *= 3;
  const std::size_t twos = std::size_t{1} << count;
  CHECK(report.reason == saturation_stop::saturated);
  CHECK(graph.class_count() == twos - 1);
  CHECK(graph.node_count() - static_cast<std::size_t>(count) == threes - 2 * twos + 1);
  // A new run knows nothing as old, so it finds each match once. All rounds took little more.
  const graft::saturation_report again = graph.template saturate<sums>(limits);
  CHECK((again.rounds == 1 && again.nodes == 0));
  CHECK(report.matches <= 2 * again.matches);
}

TEMPLATE_TEST_CASE("a sum saturates at the exact counts", "", arena_maker, class_maker) {
  for (int count = 1; count <= 6; ++count) {
    check_counts<TestType>(count, 0);
    check_counts<TestType>(count, SIZE_MAX);
  }
}
TEST_CASE("so does a long sum", "[long]") { check_counts<arena_maker>(9, 1000); }

inline constexpr graft::op_list<"sign", ops::add, ops::sub> sign;
inline constexpr graft::op_list<"foldable", ops::add, ops::sub, ops::mul> foldable;

inline constexpr auto algebra = graft::rules(
    sums, rule<"fold">(foldable(c0, c1), fold(foldable(c0, c1))), rule<"add-zero">(comm(x + 0), x),
    rule<"sub-self">(x - x, 0),
    rule<"scale">(x* c0, choose(arm(c0 == 0, 0), x.when(c0 == 1), (x + x).when(c0 == 2))),
    rule<"cancel">(x* c0 / c0, x).when(c0 != 0),
    rule<"distribute">(sign(x, y) * c0, sign(x* c0, y* c0)),
    rule<"own-sum">(max(as(z, x + c0), x), z).when(c0 >= 0), rule<"twice">(min(as(z, x - y), z), z),
    rule<"swap">(as(z, max(x, y)), like(z, y, x)),
    rule<"successor">(succ(x), [](const auto& m) {
      return m.make(ops::add, m[x], *std::optional(m.constant(m.value(c0))));
    }).with(c0, 1));

std::string random_term(support::random& dice, int depth) {
  if (depth == 0 || dice.one_in(6))
    return dice.pick(std::vector<std::string>{"p", "p", "q", "0", "1", "2"});
  const std::string op =
      dice.pick(std::vector<std::string>{"+", "+", "-", "*", "/", "min", "max", "succ"});
  const std::string first = "(" + op + " " + random_term(dice, depth - 1);
  if (op == "succ") return first + ")";
  return first + " " + random_term(dice, op == "*" || op == "/" ? 0 : depth - 1) + ")";
}

template <class Node>
std::int64_t value_of(const Node& term, std::int64_t p, std::int64_t q) {
  using traits = graft::ir_traits<Node>;
  return graft::fold_up<std::int64_t>(
      term, [&](auto node, std::span<std::int64_t> in) -> std::int64_t {
        std::string head;
        detail::append_head(head, traits{}, node);
        if (in.empty()) return head == "p" ? p : head == "q" ? q : std::stoll(head);
        if (head == "succ") return in[0] + 1;
        if (head == "/") return in[1] == 0 ? 0 : in[0] / in[1];
        if (head == "min" || head == "max")
          return (in[0] < in[1]) == (head == "min") ? in[0] : in[1];
        return head == "+" ? in[0] + in[1] : head == "-" ? in[0] - in[1] : in[0] * in[1];
      });
}

// Whether the ordinary matcher, at the root of `from`, has the named rule give `to`.
template <class Node>
bool rewrites(std::string_view name, const Node& from, const Node& to) {
  using ir = graft::ir_traits<Node>;
  using context = detail::no_context;
  const ir traits{};
  return detail::search_node<algebra, context, bool>(
      traits, detail::borrow(traits, from), [&](const auto& search, detail::subject<ir>& root) {
        auto on_match = [&](int number, detail::match_state<ir, context>& match) {
          const auto& action = detail::actions_of<algebra, ir, context>.at[number];
          detail::outcome<ir> out{};
          match.root = &root;
          return action.rule->name == name &&
                 detail::run_steps(detail::plain_target<ir>{&traits}, action, match, out) ==
                     detail::flow::done &&
                 graft::equal(out.take(), to);
        };
        detail::environment<ir, context> shared(traits, nullptr);
        return search(shared, root, on_match);
      });
}

template <class Maker, class Node>
bool is_one_rewrite(Node before, const graft::equality_step<Node>& step) {
  using traits = typename Maker::traits;
  Node after = step.term;
  for (const std::size_t index : step.path) {
    const auto old_view = detail::borrow(traits{}, before);
    if (!detail::same_head(traits{}, old_view, detail::borrow(traits{}, after))) return false;
    for (std::size_t i = 0; i < detail::arity(traits{}, old_view); ++i) {
      if (i != index && !graft::equal(Maker::operand(before, i), Maker::operand(after, i)))
        return false;
    }
    before = Maker::operand(before, index);
    after = Maker::operand(after, index);
  }
  return step.backward ? rewrites(step.rule->name, after, before)
                       : rewrites(step.rule->name, before, after);
}

TEMPLATE_TEST_CASE("results keep their value, and their explanations replay", "", arena_maker,
                   class_maker) {
  const graft::saturation_budget limits{.nodes = 300, .growth = 20};
  std::vector<std::string_view> used;
  int saturated = 0;
  for (std::uint64_t seed = 0; seed < 120; ++seed) {
    support::random dice(seed);
    TestType make;
    const std::string text = seed == 0   ? "(max p (succ p))"
                             : seed == 1 ? "(min (- p q) (- (/ (* p 3) 3) q))"
                             : seed == 2 ? "(+ (* (+ 1 p) 3) -3)"
                                         : random_term(dice, 3);
    CAPTURE(text);
    const auto input = make(text);
    graft::egraph<typename TestType::traits> graph(graft::with_explanations{});
    const graft::eclass root = graph.add(input);
    const graft::saturation_report report = graph.template saturate<algebra>(limits);
    const auto best = graph.extract(root);
    for (const std::int64_t p : {-7, 0, 3})
      REQUIRE(value_of(best.node, p, 5) == value_of(input, p, 5));

    const auto proof = graph.explain(root, graph.add(best.node));
    REQUIRE((proof.equal && proof.complete));
    auto term = input;
    std::set<std::string> passed{graft::to_string(input)};
    for (const auto& step : proof.steps) {
      CAPTURE(graft::to_string(term), step.rule->name, step.backward, graft::to_string(step.term));
      REQUIRE(is_one_rewrite<TestType>(term, step));
      REQUIRE(passed.insert(graft::to_string(step.term)).second);
      term = step.term;
      used.push_back(step.rule->name);
    }
    REQUIRE(graft::equal(term, best.node));

    // Matching only what is new has missed nothing.
    if (report.reason != saturation_stop::saturated) continue;
    ++saturated;
    const std::size_t classes = graph.class_count();
    REQUIRE(graph.template saturate<algebra>(limits).nodes == 0);
    REQUIRE(graph.class_count() == classes);
  }
  CHECK(saturated > 30);
  for (std::size_t i = 0; i < algebra.size(); ++i) {
    CAPTURE(algebra[i].name);
    CHECK(std::ranges::count(used, algebra[i].name) != 0);
  }
}

TEST_CASE("one call finds what the first match would lose") {
  class_maker make;
  const auto best = graft::saturate<algebra>(make("(f (/ (* p 2) 2) (fact q))"));
  CHECK(graft::to_string(best.node) == "(f p (fact q))");
  CHECK(best.cost == 4);
  CHECK(best.reason == saturation_stop::saturated);
}

TEST_CASE("the cost may be left out before any option") {
  class_maker make;
  const classes::Expr input = make("(+ p 0)");
  const graft::saturation_budget none{.rounds = 0};
  CHECK(graft::saturate<algebra>(input, none).cost == 3);
  CHECK(graft::saturate<algebra>(input, class_maker::traits{}).cost == 1);
  CHECK(graft::saturate<algebra>(input, class_maker::traits{}, none).cost == 3);
}

TEST_CASE("what is not improved comes back as the same handle, and nothing leaks") {
  const long live = classes::counted.made - classes::counted.freed;
  {
    class_maker make;
    const classes::Expr input = make("(f (+ p 0) (+ (fact q) r))");
    const classes::Expr best = graft::saturate<algebra>(input).node;
    CHECK(make.same(make.operand(best, 1), make.operand(input, 1)));
    CHECK(make.same(graft::saturate<algebra>(best).node, best));
  }
  CHECK(classes::counted.made - classes::counted.freed == live);
}

TEST_CASE("a proof stops when the terms meet, or says why they did not") {
  arena_maker make;
  const auto proof = graft::prove_equal<algebra>(make("(fact (+ p 0))"), make("(fact p)"));
  REQUIRE((proof && proof.reason == saturation_stop::proved && proof.steps.size() == 1));
  CHECK(proof.steps[0].rule->name == "add-zero");
  CHECK(proof.steps[0].path == std::vector<std::size_t>{0});
  CHECK(graft::prove_equal<algebra>(make("p"), make("p")).rounds == 0);
  const auto none = graft::prove_equal<algebra>(make("(+ p q)"), make("(+ p r)"));
  CHECK((!none && none.reason == saturation_stop::saturated && none.steps.empty()));
}

TEST_CASE("a chain passes no term twice, and so has no empty step") {
  std::size_t longest = 0;
  for (std::uint64_t seed = 0; seed < 20; ++seed) {
    support::random dice(seed);
    arena_maker make;
    std::vector<std::string> names{"p", "p", "p", "q", "r"};
    const auto shuffled_sum = [&] {
      std::vector<std::string> parts = names;
      while (parts.size() > 1) {
        std::swap(parts[dice.below(parts.size())], parts.back());
        const std::string last = parts.back();
        parts.pop_back();
        parts[dice.below(parts.size())].insert(0, "(+ ").append(" ").append(last) += ")";
      }
      return make(parts[0]);
    };
    auto term = shuffled_sum();
    const auto goal = shuffled_sum();
    CAPTURE(graft::to_string(term), graft::to_string(goal));
    graft::egraph<arena_maker::traits> graph(graft::with_explanations{});
    const graft::eclass from = graph.add(term);
    graph.saturate<sums>(graft::saturation_budget{});
    std::set<std::string> passed{graft::to_string(term)};
    for (const auto& step : graph.explain(from, graph.add(goal)).steps) {
      REQUIRE(passed.insert(graft::to_string(step.term)).second);
      REQUIRE(is_one_rewrite<arena_maker>(std::exchange(term, step.term), step));
    }
    REQUIRE(term == goal);
    longest = std::max(longest, passed.size());
  }
  CHECK(longest > 5);
}

TEST_CASE("an explanation that is exponentially long is cut short") {
  arena_maker make;
  auto first = make("(+ p 0)");
  auto second = make("p");
  for (int i = 0; i < 60; ++i) {
    first = make.arena.make(f, first, first);
    second = make.arena.make(f, second, second);
  }
  const auto proof =
      graft::prove_equal<algebra>(first, second, graft::saturation_budget{.work = 5000});
  CHECK((proof.equal && !proof.complete));
  CHECK(graft::saturate<algebra>(first).node == second);
}

TEST_CASE("each limit holds inside a round, and the result is still good") {
  const auto run = [](auto make, const graft::saturation_budget& limits) {
    const auto input = make("(+ (+ 0 " + sum_of_names(14) + ") 0)");
    const auto best = graft::saturate<algebra>(input, graft::term_size{}, limits);
    CHECK(best.cost <= 31);
    return std::pair(graft::saturation_report(best), graft::to_string(best.node));
  };
  for (const std::size_t limit : {0U, 1U, 7U, 100U, 1000U}) {
    CAPTURE(limit);
    const auto [by_nodes, text] = run(arena_maker{}, {.nodes = limit});
    CHECK(by_nodes.reason == saturation_stop::node_limit);
    CHECK((limit <= by_nodes.nodes && by_nodes.nodes <= limit + 1));  // a result has two
    const auto [on_classes, same_text] = run(class_maker{}, {.nodes = limit});
    CHECK((on_classes.matches == by_nodes.matches && same_text == text));
    const graft::saturation_report by_work = run(arena_maker{}, {.work = limit}).first;
    CHECK(by_work.reason == saturation_stop::work_limit);
    CHECK(by_work.work <= limit + 5);
  }
  const graft::saturation_report by_rounds = run(arena_maker{}, {.rounds = 2}).first;
  CHECK((by_rounds.reason == saturation_stop::round_limit && by_rounds.rounds == 2));
}

TEST_CASE("a rule that explodes is held back, so that the others get their rounds") {
  arena_maker make;
  const auto input = make(sum_of_names(20));
  const auto rounds_within = [&](std::size_t growth) {
    const graft::saturation_budget limits{.nodes = 20'000, .growth = growth};
    return graft::saturate<sums>(input, graft::term_size{}, limits).rounds;
  };
  CHECK(rounds_within(0) > rounds_within(SIZE_MAX));
}

inline constexpr auto ring = graft::rules(
    rule<"commute">(x + y, y + x), rule<"associate">((x + y) + z, x + (y + z)),
    rule<"mul-commute">(x* y, y* x), both_ways<"distribute">((x + y) * z, x* z + y * z));

TEST_CASE("holding rules back makes fewer repeats on the way to the same e-graph") {
  arena_maker make;
  const auto input = make("(* (+ p q) " + sum_of_names(4) + ")");
  const auto made_and_kept = [&](std::size_t growth) {
    graft::egraph<arena_maker::traits> graph;
    graph.add(input);
    const auto report = graph.saturate<ring>(graft::saturation_budget{.growth = growth});
    REQUIRE(report.reason == saturation_stop::saturated);
    return std::pair(report.nodes, graph.node_count());
  };
  const auto [made, kept] = made_and_kept(0);
  const auto [made_freely, kept_freely] = made_and_kept(SIZE_MAX);
  CHECK(kept == kept_freely);
  CHECK(made < made_freely);
  CHECK(2 * made < 3 * kept);
}

// As for payload that has no hash: all nodes of an operator must be told apart one by one.
struct unhashed : class_maker::traits {
  static std::uint64_t hash_payload(view /*node*/) { return 0; }
  bool same_payload(view first, view second) const {
    ++*comparisons;
    return class_maker::traits::same_payload(first, second);
  }
  std::size_t* comparisons = nullptr;
};
inline constexpr auto counting = graft::rules(rule<"next">(succ(c0), succ(fold(c0 + 1))));

TEST_CASE("comparing payloads counts as work") {
  std::size_t comparisons = 0;
  graft::egraph graph(unhashed{{}, &comparisons});
  for (int i = 0; i < 200; ++i) graph.add(class_maker{}("(succ " + std::to_string(i) + ")"));
  comparisons = 0;
  const graft::saturation_budget limits{.rounds = SIZE_MAX, .work = 2000};
  CHECK(graph.saturate<counting>(limits).reason == saturation_stop::work_limit);
  CHECK(comparisons > limits.work / 2);
  CHECK(comparisons < 2 * limits.work);
}

// The least value that a term can have, if any.
struct lower_bound {
  using fact = std::optional<std::int64_t>;

  fact operator()(const classes::Node* node, std::span<const fact> operands) const {
    if (node->kind == classes::Kind::number) return classes::traits::value_of(node);
    if (node->kind == classes::Kind::max) return std::max(operands[0], operands[1]);
    if (node->kind == classes::Kind::succ && operands[0]) return *operands[0] + 1;
    return std::nullopt;
  }
};
struct class_bound : lower_bound {
  static fact meet(fact first, fact second) { return std::max(first, second); }
};

template <class Analysis>
inline constexpr auto bounded =
    graft::rules(rule<"reveal">(gcd(x, y), max(fact(x), max(fact(y), 1))),
                 rule<"decided">(min(x, c0), c0)
                     .when(graft::fact_query<"least", Analysis>(
                               [](lower_bound::fact low) { return low; })(x) >= c0));

TEST_CASE("with `meet`, a guard reads what is known of any term of a class") {
  class_maker make;
  // The bound comes from a larger term, a round later, and from two levels down.
  const classes::Expr input = make("(min (succ (succ (gcd p q))) 3)");
  graft::facts<class_bound, class_maker::traits> of_classes;
  const auto best = graft::saturate<bounded<class_bound>>(input, graft::term_size{},
                                                          graft::with_context(of_classes));
  CHECK(graft::to_string(best.node) == "3");

  graft::facts<lower_bound, class_maker::traits> of_terms;
  const auto simplified = [&](const classes::Expr& term) {
    return graft::saturate<bounded<lower_bound>>(term, graft::term_size{},
                                                 graft::with_context(of_terms))
        .node;
  };
  CHECK(make.same(simplified(input), input));
  CHECK(graft::to_string(simplified(make("(min (max p 4) 3)"))) == "3");
}

TEST_CASE("an analysis ends on a cycle that improves it for ever") {
  class_maker make;
  graft::egraph<class_maker::traits> graph;
  const graft::eclass root = graph.add(make("(max p 0)"));
  CHECK(graph.fact_of(root, class_bound{}) == 0);
  graph.merge(root, graph.add(make("(succ (max p 0))")));
  CHECK(graph.fact_of(root, class_bound{}) > 0);
}

TEST_CASE("facts rise through a deep term") {
  on_small_stack([] {
    constexpr int depth = 20'000;
    class_maker make;
    classes::Expr term = make("(gcd p q)");
    for (int i = 0; i < depth; ++i) term = classes::operation(classes::Kind::succ, {&term, 1});
    term = make.apply("min", {term, classes::number(depth)});
    graft::facts<class_bound, class_maker::traits> known;
    CHECK(
        graft::saturate<bounded<class_bound>>(term, graft::term_size{}, graft::with_context(known))
            .cost == 1);
  });
}

}  // namespace saturation_test
