// What the engine asks of a rule book, a budget and an observer. It is an interface so that the
// engine is compiled once for each IR, not once for each combination of those.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include <graft/block/rule_book.hpp>
#include <graft/block/usage.hpp>
#include <graft/rewrite/detail/progress.hpp>

namespace graft::block::detail {

template <class Ir>
class policy {
 public:
  using statement = statement_t<Ir>;
  using replacement = std::optional<std::vector<statement>>;

  policy(const symbol_table<Ir>& table, const budget& limits, bool is_whole_program)
      : symbols(table), spending(limits), whole_program(is_whole_program) {}
  policy(const policy&) = delete;
  policy& operator=(const policy&) = delete;

  virtual replacement top_down(const statement& subject) = 0;
  virtual replacement bottom_up(const statement& subject) = 0;
  virtual bool objects(boundary crossed, const statement& subject) = 0;
  virtual void announce(const rule_info& rule, const statement& before,
                        std::span<const statement> after) = 0;

  // False if the budget has no step left for the rule.
  bool spend(const rule_info& rule) { return spending.spend(rule); }

  // Whether a block may lie inside so many others. The input was checked, so only rules can have
  // nested one too deep, and that ends the run.
  bool may_nest(std::size_t depth) {
    if (depth < max_nesting) return true;
    met_nesting_limit = true;
    spending.stop();
    return false;
  }

  const symbol_table<Ir>& symbols;
  usage_table<Ir> usage;
  graft::detail::progress spending;
  bool whole_program;
  bool met_nesting_limit = false;

 protected:
  ~policy() = default;
};

}  // namespace graft::block::detail
