// The peer of graft-simplify: prints the processor time that Halide's simplifier takes on a corpus,
// and how many of its results are `true` or `false`.
#include <algorithm>
#include <cstdio>
#include <ctime>
#include <vector>

#include "measured.hpp"
#include "simplify/halide_corpus.hpp"

// Results are kept, so that freeing them is not counted against Halide.
MEASURED void measured_simplify(const std::vector<Halide::Expr>& inputs,
                                std::vector<Halide::Expr>& results) {
  for (const Halide::Expr& input : inputs) results.push_back(Halide::Internal::simplify(input));
}

int main(int argc, char** argv) {
  if (argc != 2) halide_corpus::give_up("usage: halide_simplify CORPUS");
  const std::vector<Halide::Expr> inputs = halide_corpus::load(argv[1]);
  std::vector<Halide::Expr> results;
  results.reserve(inputs.size());
  const std::clock_t start = std::clock();
  measured_simplify(inputs, results);
  const double milliseconds = 1000.0 * static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
  const auto decided = std::ranges::count_if(results, [](const Halide::Expr& result) {
    return result.type().is_bool() && Halide::Internal::is_const(result);
  });
  std::printf("%zu expressions, %td decided, %.3f ms simplifying\n", results.size(), decided,
              milliseconds);
}
