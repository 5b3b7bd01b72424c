#include "z3/simplifier.hpp"

#include <cstddef>
#include <utility>

#include <graft/rewrite/drivers.hpp>

#include "z3/rules.hpp"
#include "z3/traits.hpp"

namespace smt {
namespace {

struct recorder {
  void on_rewrite(const graft::rule_info& info) { fired.push_back(info.name); }

  std::vector<std::string_view> fired;
};

// Each test is a call into Z3, so straight-line code would gain nothing.
constexpr auto compact_rules = rules.optimised_for(graft::optimise::size);

}  // namespace

simplified simplify(const z3::expr& term) {
  recorder record;
  const auto result = graft::rewrite<compact_rules>(term, graft::observed_by(record));
  return {result.node, std::move(record.fired), result.reason == graft::stop_reason::done};
}

std::vector<std::string_view> rule_names() {
  std::vector<std::string_view> names(rules.size());
  for (std::size_t i = 0; i < names.size(); ++i) names[i] = rules[i].name;
  return names;
}

bool proved_equal(const z3::expr& first, const z3::expr& second) {
  if (!z3::eq(first.get_sort(), second.get_sort())) return false;
  z3::solver solver(first.ctx(), z3::solver::simple());
  // Unlike a time limit, this gives the same answer on every machine.
  solver.set("rlimit", 5'000'000U);
  solver.add(first != second);
  return solver.check() == z3::unsat;
}

}  // namespace smt
