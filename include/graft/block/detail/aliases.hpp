// Carries flags from the names that a statement binds back to the names that they may alias.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include <graft/block/detail/read.hpp>

namespace graft::block::detail {

using use_flags = unsigned;

namespace use {
inline constexpr use_flags direct = 1;
inline constexpr use_flags consumed = 2;
inline constexpr use_flags in_result = 4;
inline constexpr use_flags size = 8;
inline constexpr use_flags spreading = consumed | in_result | size;
}  // namespace use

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

// `Table` has `flags(name)` and `add(name, flags)`.
template <class Ir, class Table>
class alias_flow {
 public:
  alias_flow(const Ir& ir, Table& table) : ir_(ir), table_(table) {}

  // Names bound within the statement get flags too, on the way to those outside it.
  void run(const statement_t<Ir>& statement) {
    step(statement);
    while (!pending_.empty()) {
      auto& [block, remaining] = pending_.back();
      if (remaining == 0) {
        pending_.pop_back();
      } else {
        const statement_t<Ir> inner = ir_.statements(block)[--remaining];
        step(inner);
      }
    }
  }

  // The flags that each result of a match's or loop's blocks takes from the pattern.
  std::vector<use_flags> result_flags(const statement_t<Ir>& statement) const {
    std::vector<use_flags> flags;
    for (const auto& binding : ir_.pattern(statement)) flags.push_back(flags_of(binding));
    if (!is_loop(ir_, statement)) return flags;
    // From trip to trip, arrays can change places among the parameters that are not consumed.
    const auto mingles = [&](std::size_t i) {
      return !ir_.type_of(ir_.pattern(statement)[i]) && !detail::consumes(ir_, statement, i);
    };
    use_flags shared = 0;
    for (std::size_t i = 0; i < flags.size(); ++i) shared |= mingles(i) ? flags[i] : 0;
    for (std::size_t i = 0; i < flags.size(); ++i) flags[i] |= mingles(i) ? shared : 0;
    return flags;
  }

 private:
  use_flags flags_of(const binding_t<Ir>& binding) const {
    return table_.flags(ir_.bound_name(binding)) & use::spreading;
  }

  void add(const atom_t<Ir>& atom, use_flags flags) {
    const std::optional<name_t<Ir>> name = ir_.name_of(atom);
    if (name && flags != 0) table_.add(*name, flags);
  }

  template <class Atoms>
  void add_each(const Atoms& atoms, const std::vector<use_flags>& flags) {
    for (std::size_t i = 0; i < atoms.size() && i < flags.size(); ++i) add(atoms[i], flags[i]);
  }

  void step(const statement_t<Ir>& statement) {
    const auto& pattern = ir_.pattern(statement);
    const auto& operands = ir_.operands(statement);
    const bool forwards = is<ops::match, ops::counted_loop, ops::while_loop>(ir_, statement);
    for (std::size_t i = 0; i < pattern.size(); ++i) {
      const use_flags flags = flags_of(pattern[i]);
      // An array cannot leave a block without its memory.
      if ((flags & use::in_result) != 0) {
        if (const auto memory = memory_of(ir_, pattern[i])) table_.add(*memory, use::in_result);
      }
      for (std::size_t j = 0; !forwards && flags != 0 && j < operands.size(); ++j) {
        if (may_alias(ir_, statement, i, j)) add(operands[j], flags);
      }
    }
    const std::vector<use_flags> flags =
        forwards ? result_flags(statement) : std::vector<use_flags>{};
    if (is_loop(ir_, statement)) add_each(operands, flags);
    for (const auto& block : ir_.blocks(statement)) {
      add_each(ir_.results(block), flags);
      pending_.emplace_back(block, ir_.statements(block).size());
    }
  }

  const Ir& ir_;
  Table& table_;
  std::vector<std::pair<block_t<Ir>, std::size_t>> pending_;
};

}  // namespace graft::block::detail
