// usage: halide_bench CORPUS WORK SIDE
// SIDE is `ours` or `theirs`, to run the work once inside `measured`; or `compare`, to check that
// the results agree and print the size of the work and each side's best time.
#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <ctime>
#include <iostream>
#include <string>
#include <vector>

#include <graft/adapt/halide.hpp>
#include <graft/bind/bind.hpp>

#include "halide/sides.hpp"
#include "measured.hpp"
#include "simplify/halide_corpus.hpp"

namespace {

using Halide::Expr;
namespace hi = Halide::Internal;
using side = Expr (*)(const Expr&);

struct work {
  std::vector<Expr> inputs;
  side ours;
  side theirs;
  bool counts_nodes = true;
};

std::vector<Expr> operators_in(const std::vector<Expr>& corpus, bool failing_only) {
  std::vector<Expr> found;
  for (const Expr& root : corpus) {
    graft::walk(root, [&](const hi::IRNode* node) {
      if (graft::halide_traits::arity(node) == 0 || node->node_type == hi::IRNodeType::Let) return;
      const Expr own(static_cast<const hi::BaseExprNode*>(node));
      if (!failing_only || !theirs::apply(own).defined()) found.push_back(own);
    });
  }
  return found;
}

Expr variable(const std::string& name) { return hi::Variable::make(Halide::Int(32), name); }

// A tree of about that many nodes, in which one leaf in eight is `v0`.
Expr tree_of(std::size_t nodes, std::uint64_t& seed) {
  const std::uint64_t pick = (seed = seed * 6364136223846793005ULL + 1442695040888963407ULL) >> 40U;
  if (nodes < 3)
    return pick % 4 == 3 ? Expr(static_cast<int>(pick % 100))
                         : variable("v" + std::to_string(pick / 4 % 6));
  Expr left = tree_of((nodes - 1) / 2 | 1U, seed);
  Expr right = tree_of(nodes - 1 - ((nodes - 1) / 2 | 1U), seed);
  const auto make =
      std::array{hi::Add::make, hi::Sub::make, hi::Mul::make, hi::Min::make}[pick % 4];
  return make(std::move(left), std::move(right));
}

Expr chained_lets(int count) {
  Expr body = variable("t" + std::to_string(count));
  for (int i = count; i > 0; --i)
    body = hi::Let::make("t" + std::to_string(i),
                         hi::Add::make(variable("t" + std::to_string(i - 1)), i), body);
  return body;
}

const Expr& replacement() {
  static const Expr value = hi::Add::make(variable("w"), 1);
  return value;
}

work work_named(const std::string& name, const std::string& corpus) {
  if (name == "attempts" || name == "failures") {
    return {operators_in(halide_corpus::load(corpus), name == "failures"), ours::apply,
            theirs::apply, false};
  }
  if (name == "normal") return {halide_corpus::load(corpus), ours::normalise, theirs::normalise};
  if (name == "lets") {
    return {{chained_lets(2000)},
            [](const Expr& e) { return graft::inline_lets(e); },
            [](const Expr& e) { return hi::substitute_in_all_lets(e); }};
  }
  std::uint64_t seed = 1;
  const Expr tree = tree_of(std::stoul(name.substr(name.find('-') + 1)), seed);
  replacement();
  if (name.starts_with("tree-")) {
    return {
        {tree},
        [](const Expr& e) { return graft::substitute(e, "v0", replacement(), graft::tree_form); },
        [](const Expr& e) { return hi::substitute("v0", replacement(), e); }};
  }
  return {{tree},
          [](const Expr& e) { return graft::substitute(e, "v0", replacement()); },
          [](const Expr& e) { return hi::graph_substitute("v0", replacement(), e); }};
}

}  // namespace

// Results are kept, so that freeing them is not counted.
MEASURED void measured(const std::vector<Expr>& inputs, side run, std::vector<Expr>& results) {
  Expr* result = results.data();
  // Over undefined expressions, which need no destructor.
  for (const Expr& input : inputs) new (result++) Expr(run(input));
}

int main(int argc, char** argv) {
  if (argc != 4) halide_corpus::give_up("usage: halide_bench CORPUS WORK SIDE");
  const work chosen = work_named(argv[2], argv[1]);
  const std::string mode = argv[3];
  std::vector<Expr> results[2];
  double best[] = {1e9, 1e9};
  for (int round = 0; round < (mode != "compare"          ? 1
                               : chosen.inputs.size() > 1 ? 40
                                                          : 2);
       ++round) {
    for (const int which : {0, 1}) {
      if (mode == (which == 0 ? "theirs" : "ours")) continue;
      results[which].assign(chosen.inputs.size(), Expr());
      const std::clock_t start = std::clock();
      measured(chosen.inputs, which == 0 ? chosen.ours : chosen.theirs, results[which]);
      best[which] =
          std::min(best[which], static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC);
    }
  }
  if (mode != "compare") return 0;
  std::size_t size = 0;
  for (std::size_t i = 0; i < chosen.inputs.size(); ++i) {
    const Expr& first = results[0][i];
    const Expr& second = results[1][i];
    if (first.defined() != second.defined() ||
        (first.defined() && !hi::graph_equal(first, second))) {
      std::cerr << chosen.inputs[i] << " became " << first << " and " << second << '\n';
      return 1;
    }
    graft::walk(chosen.inputs[i], [&](const hi::IRNode* /*node*/) {
      ++size;
      return chosen.counts_nodes ? graft::walk_step::descend : graft::walk_step::stop;
    });
  }
  std::cout << size << ' ' << best[0] << ' ' << best[1] << '\n';
}
