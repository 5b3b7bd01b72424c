// The drivers for statement lists: rules, copy propagation, dead code removal and hoisting, again
// and again until nothing changes or the budget is spent.
//
//   Block simpler = graft::block::simplify<book>(function, traits).node;
//
// Each takes a rule book, and then the options of match/options.hpp. A rule or a hoist is one step
// of the budget, and each statement of the input earns `steps_per_node`.
#pragma once

#include <cstddef>
#include <optional>
#include <utility>
#include <vector>

#include <graft/block/detail/dispatch.hpp>
#include <graft/block/detail/engine.hpp>
#include <graft/block/detail/layers.hpp>

namespace graft::block {

template <class Statement, class Block>
struct program {
  std::vector<Statement> constants;  ///< in scope in every function
  std::vector<Block> functions;
};

template <class Node>
struct simplify_result : rewrite_result<Node> {
  /// Set if blocks nest too deep. If the input's do, it comes back unchanged.
  std::optional<input_error> error;
};

namespace detail {

template <class Ir>
using program_of = program<statement_t<Ir>, block_t<Ir>>;

// Earns the budget for the input. False if that is nested too deep.
template <class Ir>
bool admit(const Ir& ir, const program_of<Ir>& input, graft::detail::progress& spending) {
  bool shallow = true;
  const auto visit = [&](const block_t<Ir>& block, std::size_t depth) {
    shallow = shallow && depth <= max_nesting;
    for (std::size_t i = 0; i < ir.statements(block).size(); ++i) spending.earn_for_node();
  };
  for_each_block(ir, input.functions, visit);
  for (const statement_t<Ir>& statement : input.constants) {
    spending.earn_for_node();
    for_each_block(ir, ir.blocks(statement), visit);
  }
  return shallow;
}

template <class Ir>
void simplify_constants(const Ir& ir, engine<Ir>& rounds, program_of<Ir>& whole) {
  if (whole.constants.empty()) return;
  std::vector<name_t<Ir>> used;
  for (const block_t<Ir>& function : whole.functions) {
    for (const name_t<Ir> name : free_variables_of_block(function, ir)) used.push_back(name);
  }
  rounds.simplify_list(whole.constants, used, use::direct);
}

template <class Ir>
void program_round(symbol_table<Ir>& symbols, engine<Ir>& rounds, program_of<Ir>& whole) {
  simplify_constants(symbols.traits(), rounds, whole);
  {
    const symbol_scope<Ir> scope(symbols);
    for (const statement_t<Ir>& constant : whole.constants) symbols.define(constant);
    for (block_t<Ir>& function : whole.functions) rounds.simplify_function(function);
  }
  simplify_constants(symbols.traits(), rounds, whole);
}

// A list in a given scope goes in as a program that has only constants.
template <class Ir>
std::optional<input_error> to_fixpoint(symbol_table<Ir>& symbols, policy<Ir>& rules,
                                       program_of<Ir>& subject) {
  const Ir& ir = symbols.traits();
  if (!admit(ir, subject, rules.spending)) return too_deep();
  std::vector<name_t<Ir>> bound;
  for (const statement_t<Ir>& statement : subject.constants) {
    for (const auto& binding : ir.pattern(statement)) bound.push_back(ir.bound_name(binding));
  }
  engine<Ir> rounds(symbols, rules);
  std::size_t before = 0;
  do {
    before = rounds.changes();
    if (rules.whole_program) {
      program_round(symbols, rounds, subject);
    } else {
      rounds.simplify_list(subject.constants, bound, use::direct | use::consumed);
    }
  } while (rounds.changes() != before);
  return rules.met_nesting_limit ? std::optional(too_deep()) : std::nullopt;
}

template <const auto& Book, class Settings, class Ir>
simplify_result<program_of<Ir>> drive(const Settings& given, symbol_table<Ir>& symbols,
                                      program_of<Ir> subject, bool whole_program) {
  book_policy<Book, Settings> rules(symbols, given, whole_program);
  std::optional<input_error> error = to_fixpoint<Ir>(symbols, rules, subject);
  const graft::detail::progress& spent = rules.spending;
  return {{std::move(subject), spent.reason(), spent.steps(), spent.last_rules()},
          std::move(error)};
}

template <class Node, class Whole>
simplify_result<Node> narrowed(Node& part, simplify_result<Whole>& whole) {
  return {{std::move(part), whole.reason, whole.steps, whole.last_rules}, std::move(whole.error)};
}

}  // namespace detail

/// A whole program. Its constants are simplified before and after its functions, and those that
/// no function uses go. The default traits are `ir_traits<Block>`.
template <const auto& Book, class Statement, class Block, class... Options>
  requires any_rule_book<decltype(Book)>
simplify_result<program<Statement, Block>> simplify_program(program<Statement, Block> whole,
                                                            const Options&... options) {
  using settings = graft::detail::settings_for<Block, Options...>;
  if constexpr (detail::has_build_layer<typename settings::traits>()) {
    const settings given(options...);
    symbol_table<typename settings::traits> symbols(given.ir);
    return detail::drive<Book>(given, symbols, std::move(whole), true);
  } else {
    return {};
  }
}

/// A program of one function, which is a block with parameters.
template <const auto& Book, class Block, class... Options>
  requires any_rule_book<decltype(Book)>
simplify_result<Block> simplify(const Block& function, const Options&... options) {
  using ir = typename graft::detail::settings_for<Block, Options...>::traits;
  if constexpr (detail::has_build_layer<ir>()) {
    auto whole = block::simplify_program<Book>(detail::program_of<ir>{{}, {function}}, options...);
    return detail::narrowed(whole.node.functions[0], whole);
  } else {
    return {{function, {}, {}, {}}, {}};
  }
}

/// Statements in a given scope, whose traits they use. Every name that they bind counts as used
/// and consumed. The table is left as it was.
template <const auto& Book, class Ir, class... Options>
  requires any_rule_book<decltype(Book)>
simplify_result<std::vector<statement_t<Ir>>> simplify_statements(
    std::vector<statement_t<Ir>> statements, symbol_table<Ir>& scope, const Options&... options) {
  const graft::detail::settings_for<block_t<Ir>, Ir, Options...> given(scope.traits(), options...);
  auto whole = detail::drive<Book>(given, scope, {std::move(statements), {}}, false);
  return detail::narrowed(whole.node.constants, whole);
}

}  // namespace graft::block
