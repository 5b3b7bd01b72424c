// What the annotations and definitions in scope say about the shapes of arrays. The interpreter
// tests widths and annotations, so a statement may fail unless they follow from that.
#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>
#include <span>
#include <unordered_map>
#include <vector>

#include "blocks/ir.hpp"

namespace blocks {

// `Symbols` is the library's symbol table.
template <class Symbols>
class Shapes {
 public:
  explicit Shapes(const Symbols& symbols) : symbols_(symbols) {}

  std::optional<Atom> dimension(const Atom& array, std::size_t axis, int depth = reach) const {
    const Binding* bound = array.name ? symbols_.binding(*array.name) : nullptr;
    if (bound == nullptr || axis >= bound->type.dimensions.size()) return std::nullopt;
    if (bound->type.dimensions[axis]) return bound->type.dimensions[axis];
    const Statement* definition = depth > 0 ? symbols_.definition(bound->name) : nullptr;
    return definition != nullptr ? computed(**definition, axis, depth - 1) : std::nullopt;
  }

  bool hold(const StatementNode& node) const {
    if (node.kind == Kind::dummy) return true;
    if (node.kind == Kind::match) {
      return std::all_of(node.blocks.begin(), node.blocks.end(),
                         [&](const Block& branch) { return fit(node.pattern, branch->results); });
    }
    if (node.is_loop()) {
      const BlockNode& body = *node.blocks[0];
      const auto carried = std::span(body.parameters).first(node.pattern.size());
      return fit(carried, node.operands) && fit(carried, body.results) &&
             fit(node.pattern, node.operands) && fit(node.pattern, body.results);
    }
    for (const Binding& bound : node.pattern) {
      if (bound.type.place && !node.makes_arrays()) return false;
      if (!has_shape(bound, [&](std::size_t axis) { return computed(node, axis, reach); }))
        return false;
    }
    return node.blocks.empty() || (widths_hold(node) && blocks_fit(node));
  }

 private:
  // Definitions are followed this deep, so a long chain of updates costs no more than a short one.
  static constexpr int reach = 8;

  static bool same(const std::optional<Atom>& first, const std::optional<Atom>& second) {
    return first && second && first->name == second->name &&
           (first->name || first->value == second->value);
  }

  // Of each array that the operation gives.
  std::optional<Atom> computed(const StatementNode& node, std::size_t axis, int depth) const {
    const std::vector<Atom>& in = node.operands;
    switch (node.kind) {
      case Kind::literal:
        return Atom{std::nullopt, graft::scalar::of(std::ssize(in))};
      case Kind::iota:
      case Kind::map:
      case Kind::scan:
        return axis == 0 ? std::optional(in[0]) : std::nullopt;
      case Kind::replicate:
        return axis == 0 ? in[0] : dimension(in[1], axis - 1, depth);
      case Kind::slice:
        return axis == 0 ? in[2] : dimension(in[0], axis, depth);
      case Kind::index:
        return dimension(in[0], axis + in.size() - 1, depth);
      case Kind::flatten:
        return rank(in[0]) == 1 ? dimension(in[0], 0, depth) : std::nullopt;
      case Kind::histogram:
        return node.pattern.size() == 1 ? dimension(in[2], axis, depth) : std::nullopt;
      case Kind::accumulate:
        return node.has_operator.size() == 1 ? std::optional(in[0]) : std::nullopt;
      case Kind::atom:
      case Kind::copy:
      case Kind::update:
        return dimension(in[0], axis, depth);
      default:
        return std::nullopt;
    }
  }

  // Nothing for a name that is not in scope.
  std::optional<std::size_t> rank(const Atom& value) const {
    if (!value.name) return 0;
    const Binding* bound = symbols_.binding(*value.name);
    return bound != nullptr ? std::optional(bound->type.dimensions.size()) : std::nullopt;
  }

  template <class Actual>
  static bool has_shape(const Binding& bound, const Actual& actual) {
    const auto& claimed = bound.type.dimensions;
    for (std::size_t axis = 0; axis < claimed.size(); ++axis) {
      if (claimed[axis] && !same(claimed[axis], actual(axis))) return false;
    }
    return true;
  }

  bool lies_at(const Atom& array, const Place& claimed) const {
    const Binding* bound = symbols_.binding(*array.name);
    if (bound == nullptr || !bound->type.place) return false;
    const Place& actual = *bound->type.place;
    return actual.memory == claimed.memory &&
           ((!actual.offset && !claimed.offset) || same(actual.offset, claimed.offset)) &&
           std::equal(actual.base.begin(), actual.base.end(), claimed.base.begin(),
                      claimed.base.end(), same);
  }

  // Whether the names can take these values. A sibling in an annotation stands for its value.
  bool fit(std::span<const Binding> bindings, const std::vector<Atom>& values) const {
    if (values.size() < bindings.size()) return false;
    std::unordered_map<Name, Atom> siblings;
    for (std::size_t i = 0; i < bindings.size(); ++i) {
      if (!bindings[i].type.has_elements()) continue;
      for (std::size_t j = siblings.size(); j < bindings.size(); ++j) {
        siblings.emplace(bindings[j].name, values[j]);
      }
      Binding bound = bindings[i];
      for_each_atom(bound.type, [&](Atom& part) {
        const auto sibling = part.name ? siblings.find(*part.name) : siblings.end();
        if (sibling != siblings.end()) part = sibling->second;
      });
      if (!has_shape(bound, [&](std::size_t axis) { return dimension(values[i], axis); }) ||
          (bound.type.place && !lies_at(values[i], *bound.type.place))) {
        return false;
      }
    }
    return true;
  }

  bool widths_hold(const StatementNode& node) const {
    const std::vector<Atom>& in = node.operands;
    const std::size_t accumulated = node.has_operator.size();
    for (std::size_t i = 0; i < accumulated; ++i) {
      if (!same(in[i], dimension(in[accumulated + i], 0))) return false;
    }
    for (std::size_t i = 1; node.is_kernel() && i < in.size(); ++i) {
      if (rank(in[i]) != 0 && !node.consumes(i) && !same(in[0], dimension(in[i], 0))) return false;
    }
    return true;
  }

  // A map's rows must also have one shape, which nothing in its body may decide.
  bool blocks_fit(const StatementNode& node) const {
    const BlockNode& body = *node.blocks.back();
    for (std::size_t i = 0; i < body.parameters.size(); ++i) {
      const auto actual = [&](std::size_t axis) -> std::optional<Atom> {
        if (node.kind == Kind::map) return dimension(node.operands[i + 1], axis + 1);
        return node.operands[i - node.has_operator.size()];
      };
      if (body.parameters[i].type.place || !has_shape(body.parameters[i], actual)) return false;
    }
    for (std::size_t i = 0; node.kind == Kind::map && i < body.results.size(); ++i) {
      for (std::size_t axis = 0; axis + 1 < node.pattern[i].type.dimensions.size(); ++axis) {
        const std::optional<Atom> size = dimension(body.results[i], axis);
        if (!size || (size->name && binds(body, *size->name))) return false;
      }
    }
    return true;
  }

  static bool binds(const BlockNode& block, Name name) {
    const auto has_name = [&](const std::vector<Binding>& bindings) {
      return std::any_of(bindings.begin(), bindings.end(),
                         [&](const Binding& bound) { return bound.name == name; });
    };
    return has_name(block.parameters) ||
           std::any_of(block.statements.begin(), block.statements.end(),
                       [&](const Statement& inner) { return has_name(inner->pattern); });
  }

  const Symbols& symbols_;
};

}  // namespace blocks
