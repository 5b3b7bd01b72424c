// Visits what a statement holds and mentions, at any depth and in no promised order.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <graft/block/detail/read.hpp>

namespace graft::block::detail {

// Calls `visit(block, depth)` on the blocks and on all within them. The given ones have depth 1.
template <class Ir, class Blocks, class Visit>
void for_each_block(const Ir& ir, const Blocks& outermost, const Visit& visit) {
  std::vector<std::pair<block_t<Ir>, std::size_t>> pending;
  pending.reserve(outermost.size());
  for (const auto& block : outermost) pending.emplace_back(block, 1);
  while (!pending.empty()) {
    const auto [block, depth] = std::move(pending.back());
    pending.pop_back();
    visit(block, depth);
    for (const auto& statement : ir.statements(block)) {
      for (const auto& inner : ir.blocks(statement)) pending.emplace_back(inner, depth + 1);
    }
  }
}

// Whether the test holds of the statement and of all within it. It stops at the first that fails.
template <class Ir, class Test>
bool holds_throughout(const Ir& ir, const statement_t<Ir>& statement, const Test& test) {
  if (!test(statement)) return false;
  for (auto pending = to_vector<block_t<Ir>>(ir.blocks(statement)); !pending.empty();) {
    const block_t<Ir> block = std::move(pending.back());
    pending.pop_back();
    for (const auto& inner : ir.statements(block)) {
      if (!test(inner)) return false;
      for (const auto& nested : ir.blocks(inner)) pending.push_back(nested);
    }
  }
  return true;
}

// Calls `visit` on each parameter of the block, and on each name that its own statements bind.
template <class Ir, class Visit>
void for_each_binding(const Ir& ir, const block_t<Ir>& block, const Visit& visit) {
  for (const auto& parameter : ir.parameters(block)) visit(parameter);
  for (const auto& statement : ir.statements(block)) {
    for (const auto& binding : ir.pattern(statement)) visit(binding);
  }
}

template <class Ir, class Atoms, class Visit>
void for_each_name(const Ir& ir, const Atoms& atoms, const Visit& visit) {
  for (const auto& atom : atoms) {
    if (const std::optional<name_t<Ir>> name = ir.name_of(atom)) visit(*name);
  }
}

template <class Ir, class Bindings, class Visit>
void for_each_annotated_name(const Ir& ir, const Bindings& bindings, const Visit& visit) {
  for (const auto& binding : bindings) for_each_name(ir, detail::annotation(ir, binding), visit);
}

// Operands, certificates and annotations, without the nested blocks.
template <class Ir, class Visit>
void for_each_own_mention(const Ir& ir, const statement_t<Ir>& statement, const Visit& visit) {
  for_each_name(ir, ir.operands(statement), visit);
  for (const name_t<Ir> name : detail::certificates(ir, statement)) visit(name);
  for_each_annotated_name(ir, ir.pattern(statement), visit);
}

template <class Ir, class Visit>
void for_each_result_mention(const Ir& ir, const block_t<Ir>& block, std::size_t position,
                             const Visit& visit) {
  if (const std::optional<name_t<Ir>> name = ir.name_of(ir.results(block)[position])) visit(*name);
  for (const name_t<Ir> name : detail::result_certificates(ir, block, position)) visit(name);
}

template <class Ir, class Blocks, class Visit>
void for_each_mention_within(const Ir& ir, const Blocks& blocks, const Visit& visit) {
  for_each_block(ir, blocks, [&](const block_t<Ir>& block, std::size_t /*depth*/) {
    for_each_annotated_name(ir, ir.parameters(block), visit);
    for (const auto& statement : ir.statements(block)) for_each_own_mention(ir, statement, visit);
    for (std::size_t i = 0; i < ir.results(block).size(); ++i) {
      for_each_result_mention(ir, block, i, visit);
    }
  });
}

// Names are unique, so a name from outside is free in the statement if it is mentioned at all.
template <class Ir, class Visit>
void for_each_mention(const Ir& ir, const statement_t<Ir>& statement, const Visit& visit) {
  for_each_own_mention(ir, statement, visit);
  for_each_mention_within(ir, ir.blocks(statement), visit);
}

inline input_error too_deep() {
  return {"blocks are nested more than " + std::to_string(max_nesting) + " deep"};
}

}  // namespace graft::block::detail
