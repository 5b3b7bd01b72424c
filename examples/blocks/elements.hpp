// What the IR knows of the elements of `flatten` and `map`: the bodies of the hooks `element_at`
// and `simplify_block`.
#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <unordered_map>
#include <utility>
#include <vector>

#include <graft/block/index_rules.hpp>

#include "blocks/ir.hpp"
#include "blocks/shapes.hpp"

namespace blocks {

// Whether the array holds every scalar that is put in it unchanged.
inline bool is_lossless(const Type& array) { return array.element >= Element::i64; }

// The new index fails just where the old one did.
template <class Ir>
std::optional<graft::block::block_result<Ir>> flattened_element(
    const StatementNode& flatten, const Atom& index, const graft::block::symbol_table<Ir>& symbols,
    graft::block::builder<Ir>& out) {
  namespace ops = graft::block::ops;
  const Atom& array = flatten.operands[0];
  const Binding* bound = symbols.binding(*array.name);
  if (bound == nullptr) return std::nullopt;
  std::vector<Atom> operands = {array, index};
  for (std::size_t axis = bound->type.dimensions.size() - 1; axis > 0; --axis) {
    const std::optional<Atom> length = Shapes(symbols).dimension(array, axis);
    if (!length) return std::nullopt;
    const Atom rest = out.compute(ops::div, graft::int_type(), {operands[1], *length}, "i");
    operands[1] = out.compute(ops::mod, graft::int_type(), {operands[1], *length}, "i");
    operands.insert(operands.begin() + 1, rest);
  }
  const bool is_boolean = bound->type.element == Element::boolean;
  return {{out.compute(ops::index, is_boolean ? graft::bool_type() : graft::int_type(), operands)}};
}

// Computes one element again, if that is a few scalar operations that cannot fail.
template <class Ir>
std::optional<graft::block::block_result<Ir>> mapped_element(
    const Statement& map, std::size_t result, const Atom& index,
    const graft::block::symbol_table<Ir>& symbols, graft::block::builder<Ir>& out) {
  constexpr std::size_t longest_body = 8;  // about what a bounds check and a cache miss cost
  const BlockNode& body = *map->blocks[0];
  if (body.statements.size() > longest_body || !is_lossless(map->pattern[result].type) ||
      !body.result_certificates[result].empty()) {
    return std::nullopt;
  }
  for (const Statement& inner : body.statements) {
    if (inner->kind > Kind::total_mod || !inner->certificates.empty()) return std::nullopt;
  }
  if (!graft::block::is_safe(map, symbols)) return std::nullopt;
  auto certificates = graft::block::emit_bounds_check(index, map->operands[0], symbols, out);
  if (!certificates) return std::nullopt;

  std::unordered_map<Name, Atom> renamed;
  const auto emit_renamed = [&](StatementNode made) {
    const Name old = made.pattern[0].name;
    made.pattern = out.fresh_like(made.pattern);
    renamed.emplace(old, out.atom_of(made.pattern[0]));
    out.emit(std::make_shared<StatementNode>(std::move(made)));
  };
  const auto rename = [&](const Atom& value) {
    return value.name && renamed.contains(*value.name) ? renamed.at(*value.name) : value;
  };
  for (std::size_t i = 0; i < body.parameters.size(); ++i) {
    const Atom& input = map->operands[i + 1];
    if (!body.parameters[i].type.is_scalar() || !symbols.is_stable(input)) return std::nullopt;
    // The library bounds the chain of first inputs. Any other could double the work at each link.
    const Statement* source = i > 0 ? symbols.definition(*input.name) : nullptr;
    if (source != nullptr && (*source)->kind != Kind::iota && (*source)->kind != Kind::literal) {
      return std::nullopt;
    }
    emit_renamed({Kind::index, {body.parameters[i]}, {input, index}});
  }
  for (const Statement& inner : body.statements) {
    StatementNode made = *inner;
    for (Atom& operand : made.operands) operand = rename(operand);
    emit_renamed(std::move(made));
  }
  return {{rename(body.results[result]), *std::move(certificates)}};
}

// The map's body without its uses of a parameter whose array is a `replicate`, or an earlier input.
template <class Ir>
std::optional<Block> with_known_elements(const StatementNode& map,
                                         const graft::block::symbol_table<Ir>& symbols,
                                         graft::block::builder<Ir>& out) {
  const BlockNode& body = *map.blocks[0];
  std::unordered_map<Name, Atom> first_parameter;
  std::vector<std::pair<std::size_t, Atom>> known;
  for (std::size_t i = 0; i < body.parameters.size(); ++i) {
    if (!body.parameters[i].type.is_scalar())
      return std::nullopt;  // its annotation may need another
    const Name input = *map.operands[i + 1].name;
    const auto [first, is_new] = first_parameter.emplace(input, out.atom_of(body.parameters[i]));
    const Statement* source = symbols.definition(input);
    if (source != nullptr && (*source)->kind == Kind::replicate &&
        (*source)->certificates.empty() && is_lossless((*source)->pattern[0].type)) {
      known.emplace_back(i, (*source)->operands[1]);
    } else if (!is_new) {
      known.emplace_back(i, first->second);
    }
  }
  if (known.empty()) return std::nullopt;

  BlockNode open = body;
  open.parameters.clear();
  const auto used =
      graft::block::free_variables_of_block(std::make_shared<BlockNode>(open), symbols.traits());
  BlockNode made = body;
  made.statements.clear();
  for (const auto& [i, value] : known) {
    if (!used.contains(body.parameters[i].name)) continue;
    made.statements.push_back(
        std::make_shared<StatementNode>(StatementNode{Kind::atom, {body.parameters[i]}, {value}}));
    made.parameters[i] = out.fresh_like({body.parameters[i]})[0];
  }
  if (made.statements.empty()) return std::nullopt;
  made.statements.insert(made.statements.end(), body.statements.begin(), body.statements.end());
  return std::make_shared<BlockNode>(std::move(made));
}

}  // namespace blocks
