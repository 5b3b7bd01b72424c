// The cover is the cheapest, on any IR and at any depth, or the error shows why there is none.
#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include <graft/search/lowering.hpp>

#include "support/catch.hpp"
#include "support/hostile_ir.hpp"
#include "support/makers.hpp"
#include "support/owned_tree_ir.hpp"
#include "support/random.hpp"
#include "support/small_stack.hpp"

namespace covers_test {

using namespace graft::dsl;
using namespace graft::placeholders;
using namespace support;
namespace ops = graft::ops;

// Each value counts the nodes that it covers. The costs are drawn anew for each term.
inline constexpr graft::result_class<"reg", std::size_t> reg;
inline constexpr graft::result_class<"imm", std::size_t> imm;
inline constexpr graft::result_class<"addr", std::size_t, graft::class_kind::folded> addr;

enum which { name, number, move, base, lea, add, offset, scaled, mul, madd, sub, tile_count };

struct prices {
  std::array<int, tile_count> of{};
  std::uint64_t paid = 0;
  std::size_t asked = 0;
  std::size_t ran = 0;
};

template <which Tile>
struct price {
  int operator()(const auto& m) const { return ++m.context().asked, m.context().of[Tile]; }
};
template <which Tile, std::size_t Nodes, class... Captures>
struct pay {
  std::size_t operator()(const auto& m) const {
    m.context().paid += static_cast<std::uint64_t>(m.context().of[Tile]);
    ++m.context().ran;
    return (Nodes + ... + m[Captures{}]);
  }
};
using X = graft::wildcard<"x">;
using Y = graft::wildcard<"y">;
using Z = graft::wildcard<"z">;

inline constexpr auto priced =
    graft::rules(
        tile<"name">(reg, ops::variable, price<name>{}, pay<name, 1>{}),
        tile<"number">(imm, c0, price<number>{}, pay<number, 1>{}),
        tile<"lea">(reg, addr(x), price<lea>{}, pay<lea, 0, X>{}),
        tile<"base">(addr, reg(x), price<base>{}, pay<base, 0, X>{}),
        tile<"move">(reg, imm(x), price<move>{}, pay<move, 0, X>{}),
        tile<"add">(reg, reg(x) + reg(y), price<add>{}, pay<add, 1, X, Y>{}),
        tile<"offset">(addr, comm(addr(x) + imm(y)), price<offset>{}, pay<offset, 1, X, Y>{}),
        tile<"scaled">(addr, reg(x) * c0, price<scaled>{}, pay<scaled, 2, X>{}).when(c0 % 2 == 0),
        tile<"mul">(reg, reg(x) * reg(y), price<mul>{}, pay<mul, 1, X, Y>{}),
        tile<"madd">(reg, comm(reg(x) * reg(y) + reg(z)), price<madd>{}, pay<madd, 2, X, Y, Z>{}),
        tile<"sub">(reg, addr(x) - reg(y), price<sub>{}, pay<sub, 1, X, Y>{}))
        .optimised_for(graft::optimise::size);

// No two leaves are equal, so it is a tree even in an arena.
struct sample {
  char op;  // or 'n' for a name and 'c' for a constant
  int number;
  std::vector<sample> operands;

  static sample draw(support::random& random, int depth, int& nodes) {
    sample made{
        "nc+++**-"[random.below(depth == 0 ? 2 : 8)], 2 * ++nodes + random.between(0, 1), {}};
    for (int i = 0; i < 2 && made.op != 'n' && made.op != 'c'; ++i)
      made.operands.push_back(draw(random, depth - 1, nodes));
    return made;
  }
  std::string text() const {
    if (operands.empty()) return (op == 'n' ? "p" : "") + std::to_string(number);
    return std::string{'(', op, ' '} + operands[0].text() + ' ' + operands[1].text() + ')';
  }
};

// Tries every derivation from the top, and remembers nothing.
struct brute_force {
  static constexpr int never = 1'000'000;
  const std::array<int, tile_count>& of;

  int as_imm(const sample& e) const { return e.op == 'c' ? of[number] : never; }
  int as_reg(const sample& e) const { return std::min(own_reg(e), of[lea] + own_addr(e)); }
  int as_addr(const sample& e) const { return std::min(own_addr(e), of[base] + own_reg(e)); }

  int own_reg(const sample& e) const {
    if (e.operands.empty()) return e.op == 'n' ? of[name] : of[move] + as_imm(e);
    if (e.op == '-') return of[sub] + as_addr(e.operands[0]) + as_reg(e.operands[1]);
    int best = of[e.op == '+' ? add : mul] + as_reg(e.operands[0]) + as_reg(e.operands[1]);
    for (std::size_t side = 0; side < 2 && e.op == '+'; ++side) {
      if (const sample& product = e.operands[side]; product.op == '*')
        best = std::min(best, of[madd] + as_reg(product.operands[0]) + as_reg(product.operands[1]) +
                                  as_reg(e.operands[1 - side]));
    }
    return best;
  }
  int own_addr(const sample& e) const {
    if (e.op == '*' && e.operands[1].op == 'c' && e.operands[1].number % 2 == 0)
      return of[scaled] + as_reg(e.operands[0]);
    int best = never;
    for (std::size_t side = 0; side < 2 && e.op == '+'; ++side)
      best = std::min(best, of[offset] + as_addr(e.operands[side]) + as_imm(e.operands[1 - side]));
    return best;
  }
};

template <class Make, class... Traits>
void agrees_with_brute_force(Make&& make, const Traits&... traits) {
  support::random random(20);
  for (int round = 0; round < 150; ++round) {
    int nodes = 0;
    const sample drawn = sample::draw(random, 4, nodes);
    prices given;
    for (int& cost : given.of) cost = random.between(0, 5);
    INFO(drawn.text());
    const auto term = make(drawn.text());
    const auto lowered = graft::lower<priced>(term, reg, graft::with_context(given), traits...);
    REQUIRE(lowered.value == static_cast<std::size_t>(nodes));
    REQUIRE(lowered.cost == static_cast<std::uint64_t>(brute_force{given.of}.as_reg(drawn)));
    REQUIRE(lowered.cost == given.paid);
  }
}

TEST_CASE("the cover of a tree is the cheapest") {
  agrees_with_brute_force(class_maker{});
  agrees_with_brute_force(arena_maker{});
  using owned = tree::owned_traits<owned::by_value>;
  agrees_with_brute_force(
      [](const std::string& text) { return owned::from_shared(tree::parse(text)); }, owned{});
  // Each operand that is read is a new node, which takes the address of a freed one.
  namespace with = hostile::with;
  agrees_with_brute_force(hostile::parse, hostile::traits < with::identity | with::wrappers > {});
}

classes::Expr joined(classes::Kind kind, const classes::Expr& left, const classes::Expr& right) {
  classes::Expr operands[] = {left, right};
  return classes::operation(kind, operands);
}

TEST_CASE("lowering does linear work, at any depth") {
  on_small_stack([] {
    constexpr std::size_t depth = 20'000;  // at even 32 bytes a level, past the stack
    classes::Expr good = classes::name("p");
    classes::Expr bad = class_maker{}("(/ p (+ q 1))");
    for (std::size_t i = 0; i < depth; ++i) {
      good = joined(classes::Kind::sub, good, classes::name("q"));
      bad = joined(classes::Kind::sub, classes::name("q"), bad);
    }
    prices given;
    CHECK(graft::lower<priced>(good, reg, graft::with_context(given)).value == 2 * depth + 1);
    // Three chain tiles and one other match each node.
    CHECK(given.asked == 4 * (2 * depth + 1));
    CHECK(graft::lower<priced>(bad, reg, graft::with_context(given)).error->message ==
          "no tile gives reg for (/ p (+ ...))");
  });
}

TEST_CASE("a shared node is lowered once, and no tile reaches into it") {
  prices given;
  given.of.fill(1);
  given.of[base] = given.of[name] = given.of[scaled] = 0;
  arena_maker make;
  const auto cost_of = [&](const char* text) {
    return graft::lower<priced>(make(text), reg, graft::with_context(given)).cost;
  };
  CHECK(cost_of("(- (+ (* p q) r) (+ (* p r) q))") == 3);
  CHECK(cost_of("(- (+ (* p q) r) (+ (* p q) q))") == 4);
  // A folded value would be computed by each user.
  CHECK(cost_of("(- (* p 2) (- (* q 2) r))") == 2);
  CHECK(cost_of("(- (* p 2) (- (* p 2) r))") == 3);
  // The constant is made and moved once.
  CHECK(cost_of("(* (* p 3) 3)") == 4);

  classes::Expr doubled = classes::name("p");
  for (int i = 0; i < 200; ++i) doubled = joined(classes::Kind::mul, doubled, doubled);
  given.ran = 0;
  CHECK(graft::lower<priced>(doubled, reg, graft::with_context(given)).cost == 200);
  CHECK(given.ran == 201);
}

TEST_CASE("an error shows the node that no tile covers") {
  prices given;
  const classes::Expr term = class_maker{}("(+ (* p 3) (* (min q 1) r))");
  const auto lowered = graft::lower<priced>(term, reg, graft::with_context(given));
  REQUIRE(!lowered);
  CHECK(lowered.error->cause == graft::lowering_failure::uncovered);
  CHECK(graft::to_string(classes::Expr(lowered.error->node)) == "(min q 1)");
  CHECK(lowered.error->wanted == "reg");
  CHECK(lowered.error->tile == nullptr);
  CHECK(given.ran == 0);

  const classes::Expr sum = class_maker{}("(+ p 1)");
  CHECK(graft::lower<priced>(sum, imm, graft::with_context(given)).error->message ==
        "no tile gives imm for (+ p 1)");
  arena_maker make;
  CHECK(graft::lower<priced>(make("(* (/ p q) (/ p q))"), reg, graft::with_context(given))
            .error->message == "no tile gives reg for (/ p q), which is shared");
  // A cost below 0 declines.
  given.of[number] = -1;
  CHECK(graft::lower<priced>(sum, reg, graft::with_context(given)).error->message ==
        "no tile gives reg for 1");
}

inline constexpr auto fickle = graft::rules(
    tile<"name">(reg, ops::variable, costs<0>, [](const auto& m) { return ++m.context().ran; }),
    tile<"succ">(reg, succ(reg(x)), costs<1>, [] { return 0U; }).when([](const auto& m) {
      return m.context().ran == 0;
    }));

TEST_CASE("a guard that changes its answer gives an error") {
  prices given;
  const classes::Expr term = class_maker{}("(succ p)");
  const auto lowered = graft::lower<fickle>(term, reg, graft::with_context(given));
  REQUIRE(!lowered);
  CHECK(lowered.error->cause == graft::lowering_failure::unmatched);
  CHECK(lowered.error->message == "the tile succ no longer matches (succ p)");
}

constexpr auto nothing = [] { return 0U; };
inline constexpr auto patchy = graft::rules(
    tile<"name">(reg, ops::variable, costs<0>, nothing), tile<"imm">(imm, c0, costs<0>, nothing),
    tile<"move">(reg, imm(x), costs<1>, nothing), tile<"base">(addr, reg(x), costs<0>, nothing),
    tile<"small-lea">(reg, addr(c0), costs<0>, nothing),
    tile<"add">(reg, reg(x) + addr(y), costs<1>, nothing),
    tile<"constant-operand">(reg, reg(x) - c0, costs<1>, nothing),
    tile<"guarded">(reg, reg(x) * reg(y), costs<1>, nothing).when([] { return true; }),
    tile<"narrow-class">(reg, reg(x) / imm(y), costs<1>, nothing),
    tile<"repeats">(reg, reg(x) % reg(x), costs<1>, nothing),
    tile<"dead-end">(addr, min(reg(x), reg(y)), costs<1>, nothing),
    tile<"nested">(reg, succ(fact(reg(x))), costs<1>, nothing),
    tile<"either">(reg, either(max(reg(x), reg(y)), gcd(reg(x), reg(y))), costs<1>, nothing));

TEST_CASE("the check lists the operators with no general tile") {
  using names = std::vector<std::string_view>;
  CHECK(graft::coverage_gaps<patchy, classes::traits>(reg) ==
        names{"succ", "fact", "-", "*", "/", "%", "min", "<", "||", "f", "select"});
  CHECK(graft::coverage_gaps<patchy, classes::traits>(reg, addr).size() == 10);
  STATIC_REQUIRE(graft::coverage_gaps<priced, classes::traits>(reg).size() == 11);
}

}  // namespace covers_test
