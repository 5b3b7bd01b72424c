// The guards `xs.all(pattern)` and `xs.any(pattern)`: the one search, on each operand of a rest.
#pragma once

#include <cstddef>
#include <cstdint>

#include <graft/match/detail/folded_search.hpp>
#include <graft/match/detail/validate.hpp>

namespace graft::detail::ast {

struct stop_at_first {
  constexpr bool operator()(int /*action*/, const auto& /*match*/) { return found = true; }

  bool found = false;
};

// `all` is settled by an operand that does not match, and `any` by one that does.
template <const auto& Rules, bool Decisive, int Rest, slot_mask Shared>
struct fits {
  template <class Match>
  static constexpr truth run(Match& match) {
    using ir = ir_of<Match>;
    if constexpr (validated<Rules, ir, typename Match::context_type, false>()) {
      cell_array<ir, 1 + std::popcount(Shared)> operands{};
      std::size_t count = 1;
      for (slot_mask left = Shared; left != 0; left &= left - 1)
        operands[count++].lend(match.nodes[first_slot(left)]);
      subject<ir> root{
          match.origin, match.type, root_state::fresh, {table_of<ir>::size, count}, operands.at};
      for (const view_t<ir> operand : match.lists->rest(Rest)) {
        operands[0].lend(operand);
        stop_at_first on_match;
        const bool is_over = search_folded<Rules, fit_root.id>(*match.shared, root, on_match);
        if (is_over != on_match.found || !match.shared->charge(*match.shared, 1))
          return truth::unknown;
        if (on_match.found == Decisive) return truth_of(Decisive);
      }
    }
    return truth_of(!Decisive);
  }
};

}  // namespace graft::detail::ast
