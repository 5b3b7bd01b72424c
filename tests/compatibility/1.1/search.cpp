// Choosing by cost: e-graphs, every match, and lowering.
#undef NDEBUG
#include <cassert>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <graft/graft.hpp>
#include <graft/search/every_match.hpp>
#include <graft/search/lowering.hpp>
#include <graft/search/saturate.hpp>

namespace ops = graft::ops;
using namespace graft::dsl;
using namespace graft::placeholders;
using Term = graft::term<>;

inline constexpr auto ring =
    graft::rules(rule<"turn">(x * y, y* x), both_ways<"spread">(x*(y + z), x* y + x * z));

inline constexpr graft::result_class<"stack", std::string> stack;
inline constexpr auto postfix =
    graft::rules(tile<"load">(stack, ops::variable, costs<1>,
                              [](const auto& m) { return std::string(m.origin().name()); }),
                 tile<"times">(stack, stack(x) * stack(y), costs<4>,
                               [](const auto& m) { return m[x] + ' ' + m[y] + " mul"; }),
                 tile<"square">(stack, stack(x) * stack(x), costs<2>,
                                [](const auto& m) { return m[x] + " square"; }));

int products(Term node, std::span<const int> operands) {
  return operands.empty() ? 0 : operands[0] + operands[1] + (node.is(ops::mul) ? 1 : 0);
}

int main() {
  graft::arena<> arena;
  const Term k = arena.variable("k");
  const Term m = arena.variable("m");
  const Term n = arena.variable("n");
  const auto times = [&](Term left, Term right) { return arena.make(ops::mul, left, right); };
  const Term spread = arena.make(ops::add, times(k, m), times(n, k));
  const Term factored = times(k, arena.make(ops::add, m, n));

  const auto best =
      graft::saturate<ring>(spread, products, graft::saturation_budget{.nodes = 100, .rounds = 10});
  assert(best.cost == 1 && best.node.is(ops::mul));
  assert(best.reason == graft::saturation_stop::saturated);
  assert(graft::prove_equal<ring>(spread, factored) && !graft::prove_equal<ring>(spread, k));

  std::vector<std::string_view> names;
  graft::for_each_match<ring>(factored, [&](const graft::rule_info& found, Term /*result*/) {
    names.push_back(found.name);
  });
  assert((names == std::vector<std::string_view>{"turn", "spread"}));

  const auto code = graft::lower<postfix>(times(times(k, k), n), stack);
  assert(code.value == "k square n mul" && code.cost == 8);
  const auto uncovered = graft::lower<postfix>(factored, stack);
  assert(!uncovered && uncovered.error->node == factored.operand(1));
}
