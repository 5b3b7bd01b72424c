// Collects like terms, by the rules of collect.maude. The file has a line for each term: its
// coefficient and the exponents of x, y and z. Prints the processor time of the rewrite in seconds,
// and then the result in the same form.
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <ctime>
#include <fstream>
#include <iostream>
#include <vector>

#include <graft/ir/arena.hpp>
#include <graft/rewrite/drivers.hpp>

namespace collect {

using namespace graft::dsl;
using namespace graft::placeholders;

inline constexpr graft::op<"sum", graft::variadic> sum;
inline constexpr graft::op<"times", 2> times;
inline constexpr graft::op<"powers", 3> powers;
using term = graft::term<sum, times, powers>;

inline constexpr auto rules =
    graft::rules(rule<"collect">(any_order(sum(times(x, c0), times(x, c1), xs)),
                                 sum(times(x, fold(c0 + c1)), xs)),
                 rule<"drop-zero">(any_order(sum(times(x, 0), xs)), sum(xs)));

term read(graft::arena<sum, times, powers>& arena, std::istream& input) {
  std::vector<term> summands;
  for (std::int64_t coefficient = 0, i = 0, j = 0, k = 0; input >> coefficient >> i >> j >> k;) {
    const term monomial =
        arena.make(powers, arena.constant(i), arena.constant(j), arena.constant(k));
    summands.push_back(arena.make(times, monomial, arena.constant(coefficient)));
  }
  return arena.make(sum, graft::int_type(), summands);
}

void print(term polynomial) {
  for (std::size_t i = 0; i < polynomial.arity(); ++i) {
    const term summand = polynomial.operand(i);
    std::cout << summand.operand(1).value().bits;
    for (std::size_t k = 0; k < 3; ++k)
      std::cout << ' ' << summand.operand(0).operand(k).value().bits;
    std::cout << '\n';
  }
}

}  // namespace collect

int main(int argc, char** argv) {
  std::ifstream input(argc == 2 ? argv[1] : "");
  if (!input) {
    std::fputs("usage: list_collect FILE\n", stderr);
    return 2;
  }
  graft::arena<collect::sum, collect::times, collect::powers> arena;
  const collect::term polynomial = collect::read(arena, input);
  const std::clock_t start = std::clock();
  const auto result = graft::rewrite<collect::rules>(polynomial);
  std::cout << static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC << '\n';
  collect::print(result.node);
  return result.reason == graft::stop_reason::done ? 0 : 1;
}
