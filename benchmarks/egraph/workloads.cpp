// Saturates one of two workloads on the arena, and extracts the smallest term. rows.py gives egglog
// the same rules and terms.
//
//   egraph_workloads sums|products N    prints the number of nodes, and the best term's size
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <string_view>

#include <graft/ir/arena.hpp>
#include <graft/search/egraph.hpp>

namespace {

using namespace graft::dsl;
using namespace graft::placeholders;
namespace ops = graft::ops;
using term = graft::term<>;

constexpr auto sums = graft::rules(rule<"add-commute">(x + y, y + x),
                                   rule<"add-associate">((x + y) + z, x + (y + z)));

constexpr auto products =
    sums + graft::rules(rule<"mul-commute">(x * y, y* x), rule<"add-fold">(c0 + c1, fold(c0 + c1)),
                        rule<"mul-fold">(c0* c1, fold(c0* c1)),
                        rule<"distribute">((x + y) * c0, x* c0 + y * c0),
                        rule<"factor">(x* c0 + y * c0, (x + y) * c0),
                        rule<"scale">(x* c0* c1, x* fold(c0* c1)),
                        rule<"divide">(x* c0 / c1, x* fold(c0 / c1)).when(c1 > 0 && c0 % c1 == 0));

// `v0 + v1 + ...`
term sum_of_names(graft::arena<>& terms, int count) {
  term sum = terms.variable("v0");
  for (int i = 1; i < count; ++i)
    sum = terms.make(ops::add, sum, terms.variable("v" + std::to_string(i)));
  return sum;
}

// `(v0 + v1 + ... + 1 + 2) * 12 / 4`
term scaled_sum(graft::arena<>& terms, int count) {
  term sum = sum_of_names(terms, count);
  for (const int offset : {1, 2}) sum = terms.make(ops::add, sum, terms.constant(offset));
  return terms.make(ops::div, terms.make(ops::mul, sum, terms.constant(12)), terms.constant(4));
}

template <const auto& Rules>
int measure(term input) {
  graft::egraph<graft::ir_traits<term>> graph;
  const graft::eclass root = graph.add(input);
  // The default limits would end these runs early. Rules are held back as they are by default.
  graph.saturate<Rules>(
      graft::saturation_budget{.nodes = SIZE_MAX, .rounds = SIZE_MAX, .work = SIZE_MAX});
  const std::size_t size = graph.extract(root).cost;
  std::printf("%zu %zu\n", graph.node_count(), size);
  return 0;
}

}  // namespace

int main(int argc, char** argv) {
  const std::string_view workload = argc == 3 ? argv[1] : "";
  const int count = argc == 3 ? std::atoi(argv[2]) : 0;
  graft::arena<> terms;
  if (count > 0 && workload == "sums") return measure<sums>(sum_of_names(terms, count));
  if (count > 0 && workload == "products") return measure<products>(scaled_sum(terms, count));
  static_cast<void>(std::fputs("usage: egraph_workloads sums|products N\n", stderr));
  return 2;
}
