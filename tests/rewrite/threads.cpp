// Two threads run one rule set, on one shared input and on arenas of their own.
#include <cstddef>
#include <string>
#include <thread>
#include <vector>

#include <graft/ir/print.hpp>
#include <graft/rewrite/drivers.hpp>

#include "support/algebra.hpp"
#include "support/makers.hpp"

int main() {
  support::random rng(1);
  std::vector<std::string> texts;
  std::vector<support::classes::Expr> shared;
  for (int i = 0; i < 500; ++i) {
    texts.push_back(support::random_term(rng, 5));
    shared.push_back(support::class_maker{}(texts.back()));
  }
  const auto work = [&](std::string& out) {
    support::arena_maker make;
    for (std::size_t i = 0; i < texts.size(); ++i) {
      graft::print(out, graft::rewrite<support::algebra>(shared[i]).node);
      graft::print(out, graft::rewrite<support::algebra>(make(texts[i])).node);
    }
  };
  std::string results[3];
  std::thread other([&] { work(results[1]); });
  work(results[2]);
  other.join();
  work(results[0]);  // last, or it would hide a race in anything that is set up on first use
  return results[0] == results[1] && results[0] == results[2] ? 0 : 1;
}
