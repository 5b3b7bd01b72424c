// One round of simplification is three passes: down with the symbol table, up with the usage table,
// and hoisting. Each visits a statement once, however deep it lies; only nesting is recursion.
#pragma once

#include <cstddef>
#include <vector>

#include <graft/block/detail/ascent.hpp>
#include <graft/block/detail/descent.hpp>
#include <graft/block/detail/hoist.hpp>

namespace graft::block::detail {

template <class Ir>
class engine {
 public:
  engine(symbol_table<Ir>& symbols, policy<Ir>& rules)
      : symbols_(symbols), rules_(rules), down_(symbols, rules) {}

  // Grows with all that may let another rule apply. A round that leaves it alone is the last.
  std::size_t changes() const {
    return rules_.spending.steps() + down_.propagations() + nested_edits_;
  }

  void simplify_function(block_t<Ir>& function) {
    down_.run_on_function(function);
    ascent<Ir> up(symbols_, rules_, symbols_.traits().statements(function));
    up.run_on_function(function);
    if (up.edited_nested_code()) ++nested_edits_;
    if (!rules_.spending.exhausted()) hoister<Ir>(symbols_, rules_).run_on_function(function);
  }

  // `kept` are the names that code after the list uses, in these ways.
  void simplify_list(std::vector<statement_t<Ir>>& list, const std::vector<name_t<Ir>>& kept,
                     use_flags uses) {
    down_.run_on_list(list);
    ascent<Ir> up(symbols_, rules_, list);
    up.run_on_list(list, kept, uses);
    if (up.edited_nested_code()) ++nested_edits_;
    if (!rules_.spending.exhausted()) hoister<Ir>(symbols_, rules_).run_on_list(list);
  }

 private:
  symbol_table<Ir>& symbols_;
  policy<Ir>& rules_;
  descent<Ir> down_;
  std::size_t nested_edits_ = 0;
};

}  // namespace graft::block::detail
