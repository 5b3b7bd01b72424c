// Runs `x + -x` on one long sum, and checks what is left.
#include <cstddef>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <graft/ir/arena.hpp>
#include <graft/rewrite/drivers.hpp>

#include "measured.hpp"
#include "support/random.hpp"

namespace cancel {

using namespace graft::dsl;
using namespace graft::placeholders;
namespace ops = graft::ops;

inline constexpr graft::op<"sum", graft::variadic> sum;
inline constexpr graft::associative<ops::add, 0> plus;
using term = graft::term<sum>;

inline constexpr auto rules = graft::rules(rule<"list">(any_order(sum(x, -x, xs)), sum(xs)),
                                           rule<"chain">(any_order(plus(x, -x, xs)), plus(xs)));

MEASURED void measured_rewrite(term* root) { *root = graft::rewrite<rules>(*root).node; }

struct summand {
  term node;
  bool stays;
};

// Half are negated. If `cancels`, half of those have their opposite somewhere in the sum.
std::vector<summand> shuffled_summands(graft::arena<sum>& arena, std::size_t count, bool cancels) {
  std::vector<summand> all;
  all.reserve(count);
  for (std::size_t i = 0; i < count; ++i) {
    const bool is_paired = cancels && i % 4 < 2;
    const term name = arena.variable("v" + std::to_string(is_paired ? i - i % 2 : i));
    all.push_back({i % 2 == 0 ? name : arena.make(ops::neg, name), !is_paired});
  }
  support::random dice(1);
  for (std::size_t i = count; i > 1; --i) std::swap(all[i - 1], all[dice.below(i)]);
  return all;
}

term sum_of(graft::arena<sum>& arena, const std::vector<term>& operands, bool as_chain) {
  if (!as_chain) return arena.make(sum, graft::int_type(), operands);
  term chain = operands[0];
  for (std::size_t i = 1; i < operands.size(); ++i)
    chain = arena.make(ops::add, chain, operands[i]);
  return chain;
}

bool gives_what_stays(bool as_chain, bool cancels, std::size_t count) {
  graft::arena<sum> arena;
  std::vector<term> given;
  std::vector<term> left;
  for (const summand& next : shuffled_summands(arena, count, cancels)) {
    given.push_back(next.node);
    if (next.stays) left.push_back(next.node);
  }
  term root = sum_of(arena, given, as_chain);
  measured_rewrite(&root);
  return root == sum_of(arena, left, as_chain);
}

}  // namespace cancel

int main(int argc, char** argv) {
  const std::string_view shape = argc == 4 ? argv[1] : "";
  const std::string_view work = argc == 4 ? argv[2] : "";
  const std::size_t count = argc == 4 ? std::strtoul(argv[3], nullptr, 10) : 0;
  if ((shape != "list" && shape != "chain") || (work != "none" && work != "half") || count == 0 ||
      count % 4 != 0) {
    std::fputs("usage: list_cancel list|chain none|half MULTIPLE_OF_4\n", stderr);
    return 2;
  }
  if (cancel::gives_what_stays(shape == "chain", work == "half", count)) return 0;
  std::fputs("list_cancel: the wrong terms are left\n", stderr);
  return 1;
}
