// Common subexpressions: a statement that repeats one in scope takes that one's results.
// It needs the hook `same_operation(first, second)`.
//
//   inline constexpr auto book = block::standard_rules + block::cse_rules;
#pragma once

#include <cstddef>
#include <vector>

#include <graft/block/builder.hpp>
#include <graft/block/detail/equivalence.hpp>
#include <graft/block/detail/layers.hpp>
#include <graft/block/rule_book.hpp>

namespace graft::block {
namespace detail {

// The copies keep the later statement's certificates, so its users still depend on those.
struct common_subexpression {
  template <class Ir>
  bool operator()(const statement_t<Ir>& later, const symbol_table<Ir>& symbols,
                  builder<Ir>& out) const {
    if constexpr (compares_operations<Ir>()) {
      const Ir& ir = symbols.traits();
      if (is<ops::atom>(ir, later) || is_empty(ir.pattern(later)) || !is_repeatable(ir, later)) {
        return false;
      }
      history<Ir>& before = symbol_access::history_of(symbols);
      const statement_hash<Ir> hash(symbols);
      const statement_t<Ir>* earlier =
          before.find(hash(later), hash, [&](const statement_t<Ir>& other, std::size_t position) {
            return equivalence<Ir>(ir).holds(other, later) && can_share(symbols, other) &&
                   can_share(symbols, later) &&
                   (block::effect_of(later, ir) == effect::none ||
                    !before.written_since(ir, position));
          });
      if (earlier == nullptr) return false;
      std::vector<block_result<Ir>> values;
      for (const auto& binding : ir.pattern(*earlier)) values.push_back({out.atom_of(binding)});
      out.bind_all(to_vector<binding_t<Ir>>(ir.pattern(later)), values);
    }
    return true;
  }

  // Each allocation is another block, and filling a block again undoes what was put there since.
  template <class Ir>
  static bool is_repeatable(const Ir& ir, const statement_t<Ir>& statement) {
    for (const auto& binding : ir.pattern(statement)) {
      if (detail::is_memory(ir, binding) || memory_of(ir, binding)) return false;
    }
    return !is<ops::alloc>(ir, statement) && own_effect(ir, statement) != effect::writes;
  }

  template <class Ir>
  static bool can_share(const symbol_table<Ir>& symbols, const statement_t<Ir>& statement) {
    const Ir& ir = symbols.traits();
    for (const auto& binding : ir.pattern(statement)) {
      if (!ir.type_of(binding) && !symbols.is_stable(ir.make_atom(ir.bound_name(binding)))) {
        return false;
      }
    }
    return holds_throughout(ir, statement,
                            [&](const statement_t<Ir>& part) { return is_repeatable(ir, part); });
  }
};

}  // namespace detail

inline constexpr auto cse_rules = top_down<"common-subexpression">(detail::common_subexpression{});

}  // namespace graft::block
