// Plugs the array IR into the library, with every optional hook.
#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

#include <graft/block/dependencies.hpp>

#include "blocks/elements.hpp"
#include "blocks/ir.hpp"
#include "blocks/printer.hpp"
#include "blocks/shapes.hpp"

namespace blocks {

namespace block = graft::block;
namespace ops = graft::block::ops;

inline constexpr graft::op<"map", graft::variadic> map_op;

struct Traits {
  Names* names;

  using name = Name;
  using atom = Atom;
  using binding = Binding;
  using statement = Statement;
  using block = Block;
  using arithmetic = graft::scalar_arithmetic<graft::division::truncating>;
  template <auto Op, Kind Value>
  using is = graft::kind<Op, Value>;
  using kinds = graft::kinds<
      is<ops::add, Kind::add>, is<ops::sub, Kind::sub>, is<ops::mul, Kind::mul>,
      is<ops::div, Kind::div>, is<ops::mod, Kind::mod>, is<ops::lt, Kind::lt>,
      is<ops::le, Kind::le>, is<ops::gt, Kind::gt>, is<ops::ge, Kind::ge>, is<ops::eq, Kind::eq>,
      is<ops::ne, Kind::ne>, is<ops::logical_and, Kind::logical_and>,
      is<ops::logical_or, Kind::logical_or>, is<ops::neg, Kind::neg>,
      is<ops::logical_not, Kind::logical_not>, is<ops::min, Kind::min>, is<ops::max, Kind::max>,
      is<ops::total_div, Kind::total_div>, is<ops::total_mod, Kind::total_mod>,
      is<ops::assertion, Kind::assertion>, is<ops::alloc, Kind::alloc>, is<ops::copy, Kind::copy>,
      is<ops::accumulate, Kind::accumulate>, is<ops::atom, Kind::atom>, is<ops::match, Kind::match>,
      is<ops::counted_loop, Kind::counted_loop>, is<ops::while_loop, Kind::while_loop>,
      is<ops::index, Kind::index>, is<ops::iota, Kind::iota>, is<ops::replicate, Kind::replicate>,
      is<ops::array_literal, Kind::literal>, is<ops::slice, Kind::slice>, is<map_op, Kind::map>>;

  // Reading.

  static Kind kind(const Statement& node) { return node->kind; }
  static const auto& pattern(const Statement& node) { return node->pattern; }
  static const auto& operands(const Statement& node) { return node->operands; }
  static const auto& blocks(const Statement& node) { return node->blocks; }
  static const auto& certificates(const Statement& node) { return node->certificates; }
  static const auto& parameters(const Block& node) { return node->parameters; }
  static const auto& statements(const Block& node) { return node->statements; }
  static const auto& results(const Block& node) { return node->results; }
  static const auto& result_certificates(const Block& node, std::size_t position) {
    return node->result_certificates[position];
  }
  static Name bound_name(const Binding& bound) { return bound.name; }
  static std::optional<Name> name_of(const Atom& value) { return value.name; }
  static graft::scalar value_of(const Atom& constant) { return constant.value; }
  static std::vector<Atom> annotation(const Binding& bound) {
    std::vector<Atom> atoms;
    for_each_atom(bound.type, [&](const Atom& part) { atoms.push_back(part); });
    return atoms;
  }
  static std::optional<graft::scalar_type> type_of(const Binding& bound) {
    if (!bound.type.is_scalar()) return std::nullopt;
    return bound.type.sort == Sort::boolean ? graft::bool_type() : graft::int_type();
  }
  static std::optional<graft::scalar> case_value(const Statement& match, std::size_t branch,
                                                 std::size_t scrutinee) {
    return match->cases[branch][scrutinee];
  }
  static graft::block::match_sort sort_of(const Statement& match) { return match->sort; }
  static std::size_t condition(const Statement& loop) { return loop->condition; }
  const std::string& name_text(Name bound) const { return (*names)[bound]; }
  std::string text(const Statement& node) const { return print_line(*node, *names); }

  // What operations do. Hooks that take a table or a builder are templates so that they wait for
  // the traits to be complete.

  static bool is_safe(const Statement& node) {
    for (const Binding& bound : node->pattern) {
      if (node->makes_arrays() && bound.type.place) return false;  // the block may be too small
    }
    switch (node->kind) {
      case Kind::iota:
      case Kind::replicate:
        return !node->operands[0].name && node->operands[0].value.bits >= 0 &&
               node->operands[0].value.bits <= small_array;
      case Kind::index:
      case Kind::slice:
      case Kind::update:
      case Kind::call:
        return false;
      default:
        return true;
    }
  }
  static bool shapes_hold(const Statement& node, const auto& symbols) {
    return Shapes(symbols).hold(*node);
  }
  static graft::block::effect effect_of(const Statement& node) { return node->effect(); }
  static bool is_cheap(const Statement& node) {
    return node->kind == Kind::literal || (!node->makes_arrays() && node->kind != Kind::call);
  }
  static bool is_literal_or_view(const Statement& node) {
    return node->kind == Kind::literal || node->kind == Kind::flatten || node->kind == Kind::slice;
  }
  static bool consumes(const Statement& node, std::size_t operand) {
    return node->consumes(operand);
  }
  static bool aliases(const Statement& node, std::size_t /*result*/, std::size_t operand) {
    const bool is_view =
        node->kind == Kind::index || node->kind == Kind::slice || node->kind == Kind::flatten;
    return is_view ? operand == 0 : node->consumes(operand);
  }
  static bool is_kernel(const Statement& node) { return node->is_kernel(); }
  // A histogram skips indices that are out of range, so its operator may never run.
  static std::optional<Atom> width(const Statement& kernel) {
    if (kernel->kind == Kind::histogram) return std::nullopt;
    return kernel->operands[0];
  }

  static bool same_operation(const Statement& first, const Statement& second) {
    return first->callee == second->callee && first->has_operator == second->has_operator &&
           first->attributes == second->attributes && same_forms(first->pattern, second->pattern) &&
           std::equal(first->blocks.begin(), first->blocks.end(), second->blocks.begin(),
                      [](const Block& one, const Block& other) {
                        return same_forms(one->parameters, other->parameters);
                      });
  }

  // Arrays.

  static std::optional<Atom> length_of(const Atom& array, const auto& symbols) {
    return Shapes(symbols).dimension(array, 0);
  }
  static graft::scalar_type element_type(const Binding& array) {
    if (array.type.element == Element::boolean) return graft::bool_type();
    return graft::int_type(8 * static_cast<unsigned>(bytes_of(array.type.element)));
  }
  template <class Ir>
  static std::optional<graft::block::block_result<Ir>> element_at(
      const Statement& node, std::size_t result, std::span<const Atom> indices,
      const graft::block::symbol_table<Ir>& symbols, graft::block::builder<Ir>& out) {
    if (node->kind == Kind::flatten) return flattened_element(*node, indices[0], symbols, out);
    if (node->kind != Kind::map || indices.size() != 1) return std::nullopt;
    return mapped_element(node, result, indices[0], symbols, out);
  }
  static std::optional<graft::block::operation_uses<Traits>> uses_of(const Statement& node) {
    if (!node->is_kernel()) return std::nullopt;
    graft::block::operation_uses<Traits> uses{.sizes = {0}};
    if (node->kind != Kind::map) return uses;
    for (std::size_t i = 1; i < node->operands.size(); ++i) uses.inputs.push_back({i, i - 1});
    for (std::size_t i = 0; i < node->pattern.size(); ++i) uses.outputs.push_back({i, i});
    return uses;
  }
  static std::optional<Block> simplify_block(const Statement& node, std::size_t /*position*/,
                                             const auto& symbols, auto& out) {
    if (node->kind != Kind::map) return std::nullopt;
    return with_known_elements(*node, symbols, out);
  }

  // Dependencies.

  using Sets = std::vector<graft::block::name_set<Name>>;

  // A template only so that it waits for the traits to be complete.
  template <class Analysis>
  static std::optional<Sets> operation_dependencies(const Statement& node, Analysis& deps) {
    if (!node->is_kernel()) return std::nullopt;
    const Atom& count = node->operands[0];
    const std::span<const Atom> inputs = std::span(node->operands).subspan(1);
    if (node->kind == Kind::map) return deps.lambda(node->blocks[0], deps.arrays(count, inputs));
    const std::size_t folds = node->fold_count();
    if (node->kind != Kind::histogram) {
      return deps.reduction(node->blocks[0], inputs.last(folds),
                            deps.arrays(count, inputs.first(folds)));
    }
    Sets values = deps.arrays(count, inputs.subspan(1 + folds, folds));
    for (std::size_t i = 0; i < folds; ++i) values[i] |= deps.of_atom(inputs[1 + i]);
    return deps.histogram(node->blocks[0], inputs.last(folds), deps.arrays(count, inputs.first(1)),
                          std::move(values));
  }

  static auto accumulator_inputs(const Statement& scope) {
    std::vector<graft::block::accumulator_input<Traits>> inputs;
    const std::size_t count = scope->has_operator.size();
    for (std::size_t i = 0, operators = 0; i < count; ++i) {
      inputs.push_back({{scope->operands[i]}, {scope->operands[count + i]}});
      if (!scope->has_operator[i]) continue;
      inputs.back().combine = scope->blocks[operators];
      inputs.back().neutrals = {scope->operands[2 * count + operators++]};
    }
    return inputs;
  }

  // Memory.

  static bool is_memory(const Binding& bound) { return bound.type.sort == Sort::memory; }
  static std::optional<graft::block::placement<Traits>> placement_of(const Binding& bound) {
    const Type& type = bound.type;
    if (!type.place) return std::nullopt;
    graft::block::placement<Traits> placed{type.place->memory, bytes_of(type.element)};
    for (const auto& dimension : type.dimensions) placed.dimensions.push_back(*dimension);
    placed.base = type.place->base.empty() ? placed.dimensions : type.place->base;
    if (type.place->offset) placed.layout = {*type.place->offset};
    return placed;
  }

  // Building.

  Name fresh_name(std::string_view hint) const { return names->add(std::string(hint)); }
  std::size_t checkpoint() const { return names->texts.size(); }
  void rollback(std::size_t count) const { names->texts.resize(count); }

  static Atom make_atom(Name bound) { return {bound}; }
  static Atom make_constant(graft::scalar value) { return {std::nullopt, value}; }
  static Binding make_binding(Name bound, graft::scalar_type type) {
    return {bound, {type.is_boolean() ? Sort::boolean : Sort::integer}};
  }
  static Binding rebind(Binding bound, Name renamed, const std::vector<Atom>& atoms) {
    bound.name = renamed;
    std::size_t next = 0;
    for_each_atom(bound.type, [&](Atom& part) { part = atoms[next++]; });
    return bound;
  }
  static Statement build(Kind made, graft::block::statement_parts<Traits> parts) {
    return assemble({made}, std::move(parts));
  }
  static Statement rebuild(const Statement& old, graft::block::statement_parts<Traits> parts) {
    return assemble({.kind = old->kind,
                     .attributes = old->attributes,
                     .has_operator = old->has_operator,
                     .where = old->where,
                     .callee = old->callee},
                    std::move(parts));
  }
  static Statement make_dummy(const Binding& bound) {
    return std::make_shared<StatementNode>(StatementNode{Kind::dummy, {bound}});
  }
  static Statement inherit_attributes(const Statement& made, const Statement& replaced) {
    if (replaced->attributes.empty() && made->where.line != 0) return made;
    StatementNode heir = *made;
    if (heir.where.line == 0) heir.where = replaced->where;
    for (const std::string& attribute : replaced->attributes) {
      std::erase(heir.attributes, attribute);
      heir.attributes.push_back(attribute);
    }
    return std::make_shared<StatementNode>(std::move(heir));
  }
  static Block make_block(graft::block::block_parts<Traits> parts) {
    BlockNode made{std::move(parts.parameters), std::move(parts.statements)};
    for (auto& [value, proofs] : parts.results) {
      made.results.push_back(value);
      made.result_certificates.push_back(std::move(proofs));
    }
    return std::make_shared<BlockNode>(std::move(made));
  }

 private:
  // Larger ones may not fit in memory.
  static constexpr std::int64_t small_array = 4096;

  // The library compares the atoms in two annotations, and this the rest.
  static bool same_forms(const std::vector<Binding>& first, const std::vector<Binding>& second) {
    const auto form = [](const Type& type) {
      std::vector<bool> sized;
      sized.reserve(type.dimensions.size());
      for (const auto& dimension : type.dimensions) sized.push_back(dimension.has_value());
      return std::tuple(type.sort, type.element, sized, type.space, type.place.has_value(),
                        type.place && type.place->offset);
    };
    return std::equal(first.begin(), first.end(), second.begin(), second.end(),
                      [&](const Binding& one, const Binding& other) {
                        return form(one.type) == form(other.type);
                      });
  }

  static Statement assemble(StatementNode node, graft::block::statement_parts<Traits> parts) {
    node.pattern = std::move(parts.pattern);
    node.operands = std::move(parts.operands);
    node.blocks = std::move(parts.blocks);
    node.certificates = std::move(parts.certificates);
    node.cases = std::move(parts.cases);
    node.sort = parts.sort;
    node.condition = parts.condition;
    return std::make_shared<StatementNode>(std::move(node));
  }
};

}  // namespace blocks
