#include <boost/hana/define_struct.hpp>

#include <graft/rewrite/facts.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <utility>
#include <variant>
#include <vector>

#include <graft/adapt/variant.hpp>
#include <graft/ir/arena.hpp>
#include <graft/rewrite/drivers.hpp>

#include "support/catch.hpp"
#include "support/random.hpp"
#include "support/small_stack.hpp"

namespace facts_tests {

namespace ops = graft::ops;

struct Node;
using Expr = std::shared_ptr<const Node>;
struct Number {
  BOOST_HANA_DEFINE_STRUCT(Number, (std::int64_t, value));
};
struct Name {
  BOOST_HANA_DEFINE_STRUCT(Name, (std::string, name));
};
struct Sum {
  BOOST_HANA_DEFINE_STRUCT(Sum, (Expr, left), (Expr, right));
};
struct Least {
  BOOST_HANA_DEFINE_STRUCT(Least, (Expr, left), (Expr, right));
};
struct Node : std::variant<Number, Name, Sum, Least> {
  using variant::variant;
};

struct counted_terms {
  using node = Expr;
  struct traits : graft::variant_traits<Expr, ops::constant, ops::variable, ops::add, ops::min> {
    static constexpr bool pure = true;
  };

  static std::optional<std::int64_t> constant_in(const Expr* view) {
    const Number* number = std::get_if<Number>(view->get());
    return number != nullptr ? std::optional(number->value) : std::nullopt;
  }
  static bool is_sum(const Expr* view) { return std::holds_alternative<Sum>(**view); }

  Expr number(std::int64_t value) { return std::make_shared<Node>(Number{value}); }
  Expr name() { return std::make_shared<Node>(Name{"p"}); }
  Expr sum(const Expr& left, const Expr& right) { return std::make_shared<Node>(Sum{left, right}); }
  Expr least(const Expr& left, const Expr& right) {
    return std::make_shared<Node>(Least{left, right});
  }
};

struct arena_terms {
  using node = graft::term<>;
  using traits = graft::ir_traits<node>;

  static std::optional<std::int64_t> constant_in(node view) {
    return view.is(ops::constant) ? std::optional(view.value().bits) : std::nullopt;
  }
  static bool is_sum(node view) { return view.is(ops::add); }

  node number(std::int64_t value) { return arena.constant(value); }
  node name() { return arena.variable("p"); }
  node sum(node left, node right) { return arena.make(ops::add, left, right); }
  node least(node left, node right) { return arena.make(ops::min, left, right); }

  graft::arena<> arena;
};

using ceiling_fact = std::optional<std::int64_t>;

ceiling_fact combine(bool sum, ceiling_fact left, ceiling_fact right) {
  if (left && right) return sum ? *left + *right : std::min(*left, *right);
  if (sum) return std::nullopt;
  return left ? left : right;
}

// The most that a term can be.
struct ceiling {
  using fact = ceiling_fact;
  std::size_t* calls = nullptr;

  template <class View>
  fact operator()(View view, std::span<const fact> operands) const {
    using terms = std::conditional_t<std::is_pointer_v<View>, counted_terms, arena_terms>;
    if (calls != nullptr) ++*calls;
    if (terms::constant_in(view) == -13) throw std::runtime_error("unlucky");
    if (operands.empty()) return terms::constant_in(view);
    return combine(terms::is_sum(view), operands[0], operands[1]);
  }
};

struct is_leaf {
  using fact = bool;
  fact operator()(const auto& /*view*/, std::span<const fact> operands) const {
    return operands.empty();
  }
};

template <class Terms>
using ceilings = graft::facts<ceiling, typename Terms::traits>;

using namespace graft::dsl;
using namespace graft::placeholders;

inline constexpr auto at_most =
    graft::fact_query<"at_most", ceiling>([](ceiling_fact fact) { return fact; });
inline constexpr auto both_leaves = graft::fact_query<"both_leaves", is_leaf>(
    [](bool first, bool second) { return first && second; });
inline constexpr auto clamps =
    graft::rules(rule<"needless-clamp">(min(x, c0), x).when(!(at_most(x) > c0)),
                 rule<"repeated-leaf">(min(x, x), x).when(both_leaves(x, x)));

TEMPLATE_TEST_CASE("facts agree with a direct computation", "", counted_terms, arena_terms) {
  TestType terms;
  ceilings<TestType> known;
  support::random random(3);
  std::vector<std::pair<typename TestType::node, ceiling_fact>> made{{terms.name(), std::nullopt}};
  for (int i = 0; i < 8; ++i) made.emplace_back(terms.number(i), i);
  for (int i = 0; i < 500; ++i) {
    const auto [left, left_fact] = random.pick(made);
    const auto [right, right_fact] = random.pick(made);
    const bool sum = random.one_in(2);
    made.emplace_back(sum ? terms.sum(left, right) : terms.least(left, right),
                      combine(sum, left_fact, right_fact));
    const auto& [asked, expected] = random.pick(made);
    REQUIRE(known.of(asked) == expected);
  }
}

TEMPLATE_TEST_CASE("each node is analysed once", "", counted_terms, arena_terms) {
  TestType terms;
  std::size_t calls = 0;
  ceilings<TestType> known(ceiling{&calls});
  auto doubled = terms.number(1);
  for (int i = 0; i < 60; ++i) doubled = terms.sum(doubled, doubled);
  CHECK(known.of(doubled) == std::int64_t{1} << 60U);
  CHECK(calls == 61);
  CHECK(known.of(terms.least(doubled, doubled)) == std::int64_t{1} << 60U);
  CHECK(calls == 62);
  known.clear();
  known.of(doubled);
  CHECK(calls == 123);
}

TEMPLATE_TEST_CASE("facts need no stack, nor does freeing them", "", counted_terms, arena_terms) {
  support::on_small_stack([] {
    TestType terms;
    ceilings<TestType> known;
    const auto one = terms.number(1);
    auto chain = one;
    for (int i = 0; i < 100'000; ++i) chain = terms.sum(chain, one);
    CHECK(known.of(chain) == 100'001);
  });
}

TEMPLATE_TEST_CASE("guards read facts of two analyses", "", counted_terms, arena_terms) {
  using traits = typename TestType::traits;
  struct : ceilings<TestType>, graft::facts<is_leaf, traits> {
  } known;
  TestType terms;
  const auto steps = [&](const typename TestType::node& root) {
    return graft::rewrite<clamps>(root, traits{}, graft::with_context(known)).steps;
  };
  const auto open = terms.sum(terms.name(), terms.number(1));
  const auto small = terms.sum(terms.least(open, terms.number(4)), terms.number(1));
  CHECK(steps(terms.least(small, terms.number(5))) == 1);
  CHECK(steps(terms.least(small, terms.number(4))) == 0);
  // No guard rests on an unknown, negated or not.
  CHECK(steps(terms.least(open, terms.number(5))) == 0);
  CHECK(steps(terms.least(terms.name(), terms.name())) == 1);
  CHECK(steps(terms.least(open, open)) == 0);
}

TEST_CASE("a node that dies leaves no fact for the next one at its address") {
  counted_terms terms;
  ceilings<counted_terms> known;
  for (int i = 0; i < 100; ++i) REQUIRE(known.of(terms.number(i)) == i);
}

TEST_CASE("where a rollback can free nodes, no fact outlives its query") {
  struct rolling_back : counted_terms::traits {
    static int checkpoint() { return 0; }
    static void rollback(int /*point*/) {}
  };
  graft::facts<ceiling, rolling_back> known;
  const auto slot = std::make_shared<Node>(Number{1});
  CHECK(known.of(Expr(slot)) == 1);
  *slot = Number{2};
  CHECK(known.of(Expr(slot)) == 2);
}

TEST_CASE("the cache stays usable after an analysis throws") {
  counted_terms terms;
  ceilings<counted_terms> known;
  const Expr three = terms.sum(terms.number(1), terms.number(2));
  CHECK_THROWS(known.of(terms.sum(three, terms.number(-13))));
  CHECK(known.of(terms.sum(three, three)) == 6);
}

}  // namespace facts_tests
