// Rules for conditions: a branch that only gives a truth value, a test that an enclosing branch has
// decided, and a loop that never starts. They need only the build layer.
//
//   inline constexpr auto book = block::standard_rules + block::condition_rules;
#pragma once

#include <cstddef>
#include <optional>
#include <utility>
#include <vector>

#include <graft/block/detail/loop_rules.hpp>
#include <graft/block/rule_book.hpp>

namespace graft::block {
namespace detail {

// A result that is true in one of two branches and false in the other is that branch's test.
struct boolean_result {
  template <class Ir>
  bool operator()(const statement_t<Ir>& match, const symbol_table<Ir>& symbols,
                  builder<Ir>& out) const {
    const Ir& ir = symbols.traits();
    if (ir.blocks(match).size() != 2) return false;
    std::vector<bool> keep(ir.pattern(match).size(), true);
    for (std::size_t i = 0; i < keep.size(); ++i) {
      const std::optional<bool> first = truth(symbols, match, 0, i);
      if (!first || truth(symbols, match, 1, i) != !*first) continue;
      const std::size_t branch = *first ? 0 : 1;
      if (!condition_builder<Ir>::can_test(symbols, match, branch)) continue;
      failed_cases<Ir> earlier;
      const auto taken = condition_builder<Ir>(symbols, out).runs(match, branch, earlier);
      std::vector<name_t<Ir>> certificates;
      for (const auto& block : ir.blocks(match)) {
        add_missing(certificates, detail::result_certificates(ir, block, i));
      }
      out.bind(ir.pattern(match)[i], taken.value_or(out.constant(true)), std::move(certificates));
      keep[i] = false;
    }
    if (all_set(keep)) return false;
    out.append(keep_results(ir, match, parts_of(match, ir), keep));
    return true;
  }

  // A branch may also yield the condition, whose value it knows.
  template <class Ir>
  static std::optional<bool> truth(const symbol_table<Ir>& symbols, const statement_t<Ir>& match,
                                   std::size_t branch, std::size_t position) {
    const Ir& ir = symbols.traits();
    const block_t<Ir> block = ir.blocks(match)[branch];
    if (position >= ir.results(block).size() || !is_outside(symbols, block, position)) return {};
    const atom_t<Ir> result = ir.results(block)[position];
    if (symbols.type_of(result) != bool_type()) return std::nullopt;
    if (const std::optional<scalar> value = constant_of(ir, result)) return value->bits != 0;
    if (ir.operands(match).size() != 1 || !same_atom(ir, result, ir.operands(match)[0])) return {};
    const std::optional<scalar> wanted = detail::case_value(ir, match, 0, 0);
    return wanted ? std::optional((wanted->bits != 0) == (branch == 0)) : std::nullopt;
  }
};

struct decided_case {
  template <class Ir>
  bool operator()(const statement_t<Ir>& match, const symbol_table<Ir>& symbols,
                  builder<Ir>& out) const {
    const Ir& ir = symbols.traits();
    const auto equal = [&](const atom_t<Ir>& scrutinee, scalar wanted) {
      return symbols.known_equal(scrutinee, wanted);
    };
    const std::vector<bool> keep =
        possible_branches(ir, match, [&](std::size_t i) { return chance_of(ir, match, i, equal); });
    if (all_set(keep) || keep == possible_branches(ir, match)) return false;
    keep_branches(out, match, keep);
    return true;
  }
};

// Gives a test its known outcome, or else its known operands.
struct decided_test {
  template <class Ir>
  bool operator()(const statement_t<Ir>& test, const symbol_table<Ir>& symbols,
                  builder<Ir>& out) const {
    const Ir& ir = symbols.traits();
    const std::optional<std::size_t> tested = detail::condition(ir, test);
    if (const std::optional<bool> outcome = symbol_access::facts_of(symbols).outcome_of(test)) {
      const binding_t<Ir> bound = ir.pattern(test)[0];
      out.bind(bound, ir.make_constant({*outcome ? 1 : 0, *ir.type_of(bound)}));
      return true;
    }
    std::optional<statement_parts<Ir>> parts;
    const auto& operands = ir.operands(test);
    for (std::size_t i = 0; i < operands.size(); ++i) {
      if ((tested && i != *tested) || !ir.name_of(operands[i])) continue;
      const std::optional<scalar> value = symbols.known_value(operands[i]);
      if (!value) continue;
      if (!parts) parts = parts_of(test, ir);
      parts->operands[i] = ir.make_constant(*value);
    }
    if (!parts) return false;
    out.append(ir.rebuild(test, *std::move(parts)));
    return true;
  }
};

struct false_while {
  template <class Ir>
  bool operator()(const statement_t<Ir>& loop, const symbol_table<Ir>& symbols,
                  builder<Ir>& out) const {
    const Ir& ir = symbols.traits();
    if (chance_of_entry(ir, loop) != chance::never) return false;
    out.bind_all(to_vector<binding_t<Ir>>(ir.pattern(loop)), initial_values(ir, loop));
    return true;
  }
};

}  // namespace detail

inline constexpr auto condition_rules =
    book(top_down<"boolean-result", ops::match>(detail::boolean_result{}),
         top_down<"decided-case", ops::match>(detail::decided_case{}),
         top_down<"decided-test", ops::logical_not, ops::logical_and, ops::logical_or, ops::eq,
                  ops::ne, ops::lt, ops::le, ops::gt, ops::ge, ops::assertion, ops::while_loop>(
             detail::decided_test{}),
         top_down<"false-while", ops::while_loop>(detail::false_while{}));

}  // namespace graft::block
