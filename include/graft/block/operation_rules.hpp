// Rules for an IR's own operations with blocks, such as a map. They act on what the hooks
// `uses_of(statement)` and `simplify_block(statement, position, symbols, out)` say.
//
//   inline constexpr auto book = block::standard_rules + block::operation_rules;
#pragma once

#include <cstddef>
#include <optional>
#include <utility>
#include <vector>

#include <graft/block/detail/branch_rules.hpp>
#include <graft/block/properties.hpp>
#include <graft/block/rule_book.hpp>

namespace graft::block {
namespace detail {

template <class Ir>
block_t<Ir> last_block(const Ir& ir, const statement_t<Ir>& operation) {
  return ir.blocks(operation)[ir.blocks(operation).size() - 1];
}

// Whether the operation would pass its test of each input's shape, so that none needs that test.
template <class Ir>
bool inputs_fit(const symbol_table<Ir>& symbols, const statement_t<Ir>& operation) {
  return is_safe_itself(symbols.traits(), operation) && shapes_hold(symbols, operation);
}

template <class Ir, class Output>
statement_t<Ir> without_outputs(const Ir& ir, const statement_t<Ir>& operation,
                                const std::vector<Output>& dropped) {
  statement_parts<Ir> parts = parts_of(operation, ir);
  block_parts<Ir> body = parts_of_block(parts.blocks.back(), ir);
  std::vector<bool> names(parts.pattern.size(), true);
  std::vector<bool> results(body.results.size(), true);
  for (const auto& output : dropped) names[output.name] = results[output.result] = false;
  keep_only(parts.pattern, names);
  keep_only(body.results, results);
  parts.blocks.back() = ir.make_block(std::move(body));
  return ir.rebuild(operation, std::move(parts));
}

struct operation_block {
  template <class Ir>
  bool operator()(const statement_t<Ir>& operation, const symbol_table<Ir>& symbols,
                  [[maybe_unused]] builder<Ir>& out) const {
    const Ir& ir = symbols.traits();
    if (forwards_results(ir, operation)) return false;
    if constexpr (requires { ir.simplify_block(operation, std::size_t{}, symbols, out); }) {
      for (std::size_t i = 0; i < ir.blocks(operation).size(); ++i) {
        std::optional<block_t<Ir>> simpler = ir.simplify_block(operation, i, symbols, out);
        if (!simpler) continue;
        statement_parts<Ir> parts = parts_of(operation, ir);
        parts.blocks[i] = *std::move(simpler);
        out.append(ir.rebuild(operation, std::move(parts)));
        return true;
      }
    }
    return false;
  }
};

// The output becomes a copy of the input, and no alias, since either may be consumed.
struct identity_output {
  template <class Ir>
  bool operator()(const statement_t<Ir>& operation, const symbol_table<Ir>& symbols,
                  [[maybe_unused]] builder<Ir>& out) const {
    if constexpr (lists<Ir, ops::copy>) {
      const Ir& ir = symbols.traits();
      const auto uses = detail::uses_of(ir, operation);
      if (!uses || uses->outputs.empty()) return false;
      const block_t<Ir> body = last_block(ir, operation);
      graft::detail::flat_map<name_t<Ir>, std::size_t> operands;
      for (const auto& input : uses->inputs) {
        // With no rows, an array of arrays takes its inner shape from elsewhere.
        const binding_t<Ir> parameter = ir.parameters(body)[input.parameter];
        if (ir.type_of(parameter)) operands.insert(ir.bound_name(parameter), input.operand);
      }
      name_marks<name_t<Ir>> siblings;
      siblings.add_bound(ir, ir.pattern(operation));
      decltype(uses->outputs) dropped;
      for (const auto& output : uses->outputs) {
        const std::optional<name_t<Ir>> yielded = ir.name_of(ir.results(body)[output.result]);
        const std::size_t* operand = yielded ? operands.find(*yielded) : nullptr;
        const binding_t<Ir> bound = ir.pattern(operation)[output.name];
        if (operand == nullptr || memory_of(ir, bound) || mentions_any(ir, bound, siblings) ||
            !is_empty(detail::result_certificates(ir, body, output.result))) {
          continue;
        }
        out.append(ops::copy, {.pattern = {bound}, .operands = {ir.operands(operation)[*operand]}});
        dropped.push_back(output);
      }
      if (dropped.empty() || !inputs_fit(symbols, operation)) return false;
      out.append(without_outputs(ir, operation, dropped));
    }
    return lists<Ir, ops::copy>;
  }
};

struct unused_output {
  template <class Ir>
  bool operator()(const statement_t<Ir>& operation, const symbol_table<Ir>& symbols,
                  const usage_table<Ir>& usage, builder<Ir>& out) const {
    const Ir& ir = symbols.traits();
    const auto uses = detail::uses_of(ir, operation);
    if (!uses) return false;
    const std::vector<bool> used = used_results(ir, operation, usage);
    decltype(uses->outputs) dropped;
    for (const auto& output : uses->outputs) {
      if (!used[output.name]) dropped.push_back(output);
    }
    if (!dropped.empty()) out.append(without_outputs(ir, operation, dropped));
    return !dropped.empty();
  }
};

// It deletes the block's dead code itself, so that a chain of operations is done in one round.
struct unused_input {
  template <class Ir>
  bool operator()(const statement_t<Ir>& operation, const symbol_table<Ir>& symbols,
                  const usage_table<Ir>& /*usage*/, builder<Ir>& out) const {
    const Ir& ir = symbols.traits();
    const auto uses = detail::uses_of(ir, operation);
    if (!uses || uses->inputs.size() < 2) return false;
    const block_t<Ir> block = last_block(ir, operation);
    // Going into the nested blocks of each operation in a nest is quadratic, and is seldom needed.
    if (liveness_of(ir, block, *uses, false).unused.empty()) return false;
    const auto found = liveness_of(ir, block, *uses, true);
    if (found.unused.empty() || !inputs_fit(symbols, operation)) return false;

    statement_parts<Ir> parts = parts_of(operation, ir);
    block_parts<Ir> body = parts_of_block(block, ir);
    std::vector<bool> operands(parts.operands.size(), true);
    std::vector<bool> parameters(body.parameters.size(), true);
    for (const auto& input : found.unused)
      operands[input.operand] = parameters[input.parameter] = false;
    keep_only(parts.operands, operands);
    keep_only(body.parameters, parameters);
    keep_only(body.statements, found.statements);
    parts.blocks.back() = ir.make_block(std::move(body));
    out.append(ir.rebuild(operation, std::move(parts)));
    return true;
  }

  template <class Input>
  struct liveness {
    std::vector<bool> statements;
    std::vector<Input> unused{};
  };

  // Unless it is `thorough` it ignores nested blocks, and so may find too little live.
  template <class Ir, class Uses>
  static auto liveness_of(const Ir& ir, const block_t<Ir>& block, const Uses& uses, bool thorough) {
    name_marks<name_t<Ir>> live;
    const auto mark = [&](name_t<Ir> name) { live.add(name); };
    for_each_annotated_name(ir, ir.parameters(block), mark);
    for (std::size_t i = 0; i < ir.results(block).size(); ++i) {
      for_each_result_mention(ir, block, i, mark);
    }
    liveness<typename Uses::input> found{std::vector<bool>(ir.statements(block).size())};
    for (std::size_t i = found.statements.size(); i-- > 0;) {
      const statement_t<Ir> next = ir.statements(block)[i];
      bool used = false;
      for (const auto& binding : ir.pattern(next))
        used = used || live.contains(ir.bound_name(binding));
      if (!used && !detail::writes(ir, next)) continue;
      found.statements[i] = true;
      thorough ? for_each_mention(ir, next, mark) : for_each_own_mention(ir, next, mark);
    }
    for (const auto& input : uses.inputs) {
      if (!live.contains(ir.bound_name(ir.parameters(block)[input.parameter])))
        found.unused.push_back(input);
    }
    // One stays: an IR may have no form of the operation without inputs.
    if (found.unused.size() == uses.inputs.size()) found.unused.pop_back();
    return found;
  }
};

}  // namespace detail

inline constexpr auto operation_rules = book(top_down<"operation-block">(detail::operation_block{}),
                                             top_down<"identity-output">(detail::identity_output{}),
                                             bottom_up<"unused-output">(detail::unused_output{}),
                                             bottom_up<"unused-input">(detail::unused_input{}));

}  // namespace graft::block
