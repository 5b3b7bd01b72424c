// Which names a bound name may share its value or its storage with.
#pragma once

#include <cstddef>
#include <optional>

#include <graft/block/detail/walk.hpp>
#include <graft/ir/detail/flat_map.hpp>

namespace graft::block::detail {

// Whether each result is what one of its blocks yields, or for a loop an initial value.
template <class Ir>
bool forwards_results(const Ir& ir, const statement_t<Ir>& statement) {
  return is<ops::match, ops::counted_loop, ops::while_loop>(ir, statement);
}

template <class Ir>
bool may_alias(const Ir& ir, const statement_t<Ir>& statement, std::size_t result,
               [[maybe_unused]] std::size_t operand) {
  if (is<ops::atom>(ir, statement)) return true;
  if (is<ops::copy, ops::alloc>(ir, statement) || ir.type_of(ir.pattern(statement)[result])) {
    return false;
  }
  if constexpr (requires { ir.aliases(statement, result, operand); }) {
    return ir.aliases(statement, result, operand);
  } else {
    return true;
  }
}

// From trip to trip, arrays can change places among the parameters that are not consumed. Each of
// those results names only the next, in a ring, so that following all of them takes linear time.
template <class Ir>
std::optional<name_t<Ir>> next_exchangeable(const Ir& ir, const statement_t<Ir>& loop,
                                            std::size_t result) {
  const auto& pattern = ir.pattern(loop);
  const auto exchangeable = [&](std::size_t i) {
    return !ir.type_of(pattern[i]) && !detail::consumes(ir, loop, i);
  };
  if (!exchangeable(result)) return std::nullopt;
  std::size_t next = (result + 1) % pattern.size();
  while (!exchangeable(next)) next = (next + 1) % pattern.size();
  return ir.bound_name(pattern[next]);
}

// Calls `visit` on the names that one result may directly be, or be a view of. Some may be bound
// within the statement.
template <class Ir, class Visit>
void for_each_source(const Ir& ir, const statement_t<Ir>& statement, std::size_t result,
                     const Visit& visit) {
  const auto visit_at = [&](const auto& atoms, std::size_t position) {
    if (position >= atoms.size()) return;
    if (const std::optional<name_t<Ir>> name = ir.name_of(atoms[position])) visit(*name);
  };
  const auto& operands = ir.operands(statement);
  if (!forwards_results(ir, statement)) {
    for (std::size_t i = 0; i < operands.size(); ++i) {
      if (may_alias(ir, statement, result, i)) visit_at(operands, i);
    }
    return;
  }
  for (const auto& block : ir.blocks(statement)) visit_at(ir.results(block), result);
  if (!is_loop(ir, statement)) return;
  visit_at(operands, result);
  if (const auto sibling = next_exchangeable(ir, statement, result)) visit(*sibling);
}

// Where the names that may have sources are bound, in nested blocks too.
template <class Ir>
class alias_index {
 public:
  struct definition {
    statement_t<Ir> statement;
    std::size_t result;
  };

  void add(const Ir& ir, const statement_t<Ir>& outermost) {
    holds_throughout(ir, outermost, [&](const statement_t<Ir>& statement) {
      const bool passes_scalars = is<ops::atom>(ir, statement) || forwards_results(ir, statement);
      const auto& pattern = ir.pattern(statement);
      for (std::size_t i = 0; i < pattern.size(); ++i) {
        if (!passes_scalars && ir.type_of(pattern[i])) continue;
        definitions_.insert(ir.bound_name(pattern[i]), definition{statement, i});
      }
      return true;
    });
  }

  // The pointer lasts until the next change.
  const definition* find(name_t<Ir> name) const {
    const std::optional<definition>* found = definitions_.find(name);
    return found != nullptr ? &**found : nullptr;
  }

 private:
  // A statement need not have a default value.
  graft::detail::flat_map<name_t<Ir>, std::optional<definition>> definitions_;
};

}  // namespace graft::block::detail
