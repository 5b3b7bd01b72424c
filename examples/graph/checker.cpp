#include "graph/checker.hpp"

#include <set>
#include <unordered_set>
#include <utility>

#include <graft/graph/free_variables.hpp>

#include "graph/printer.hpp"
#include "graph/traits.hpp"
#include "support/output.hpp"

namespace cps {
namespace {

// Equality up to the names of the variables of dependent types.
bool same_type(node first, node second) {
  if (first == second) return true;
  std::set<std::pair<node, node>> assumed;
  std::vector<std::pair<node, node>> work{{first, second}};
  while (!work.empty()) {
    const auto [left, right] = work.back();
    work.pop_back();
    if (left == right || !assumed.emplace(left, right).second) continue;
    if (left->kind != right->kind || left->kind == kind::function) return false;
    if (left->kind == kind::variable) {
      if (!assumed.contains({left->binder, right->binder})) return false;
      continue;
    }
    if (left->payload != right->payload || left->operands.size() != right->operands.size()) {
      return false;
    }
    for (std::size_t i = 0; i < left->operands.size(); ++i) {
      work.emplace_back(left->operands[i], right->operands[i]);
    }
  }
  return true;
}

// A tuple fits a dependent type if each component fits, given the ones before it.
bool fits(world& in, node value, node type) {
  if (value->type == type) return true;
  std::set<std::pair<node, node>> seen;
  std::vector<std::pair<node, node>> work{{value, type}};
  while (!work.empty()) {
    const auto [given, wanted] = work.back();
    work.pop_back();
    if (!seen.emplace(given, wanted).second || same_type(given->type, wanted)) continue;
    const std::optional<std::size_t> count = component_count(wanted);
    if (!count || count != component_count(given->type)) return false;
    for (std::size_t i = 0; i < *count; ++i) {
      work.emplace_back(in.project(given, i), in.component_type(wanted, given, i));
    }
  }
  return true;
}

problem mismatch(world& in, const char* role, node value, node type) {
  if (fits(in, value, type)) return std::nullopt;
  if (is_base(type, base::never)) return "a continuation must end by calling a continuation";
  return std::string(role) + " has type " + describe(value->type) + ", not " + describe(type);
}

problem wrongly_typed(node checked, node type) {
  if (same_type(checked->type, type)) return std::nullopt;
  return "a node of type " + describe(type) + " claims the type " + describe(checked->type);
}

problem call_problem(world& in, node checked) {
  node signature = checked->operands[0]->type;
  if (signature->kind != kind::function_type) return "the callee is no function";
  if (auto found = mismatch(in, "the argument", checked->operands[1], signature->operands[0])) {
    return found;
  }
  return wrongly_typed(checked, signature->operands[1]);
}

problem projection_problem(world& in, node checked) {
  node whole = checked->operands[0];
  const std::optional<std::size_t> index = literal_index(checked->operands[1]);
  if (!index) {
    if (auto found = selection_problem(in, whole, checked->operands[1])) return found;
  } else if (*index >= component_count(whole->type).value_or(0)) {
    return "an index is out of range";
  }
  return wrongly_typed(checked, in.component_type(whole->type, whole, index.value_or(0)));
}

}  // namespace

problem selection_problem(world& in, node whole, node index) {
  node type = whole->type;
  node length = type->kind == kind::array_type ? type->operands[0] : nullptr;
  if (type->kind == kind::tuple_type && !type->operands.empty()) {
    length = in.natural(type->operands.size());
    for (node part : type->operands) {
      if (!same_type(part, type->operands[0])) length = nullptr;
    }
  }
  if (length == nullptr) return "a value of type " + describe(type) + " is no array";
  return mismatch(in, "the index", index, in.index_type(length));
}

problem node_problem(world& in, node checked) {
  switch (checked->kind) {
    case kind::index_type:
    case kind::array_type:
      return mismatch(in, "the length", checked->operands[0], in.type(base::natural));
    case kind::literal:
      if (checked->type->kind != kind::index_type) return std::nullopt;
      if (literal_index(checked) < literal_index(checked->type->operands[0])) return std::nullopt;
      return std::to_string(checked->payload) + " is no " + describe(checked->type);
    case kind::function:
      if (checked->operands[0] == nullptr) return std::nullopt;
      return mismatch(in, "the body", checked->operands[0], checked->type->operands[1]);
    case kind::call:
      return call_problem(in, checked);
    case kind::projection:
      return projection_problem(in, checked);
    default:
      break;
  }
  if (checked->kind < kind::add) return std::nullopt;
  for (node operand : checked->operands) {
    if (auto found = mismatch(in, "an operand", operand, in.type(base::int32))) return found;
  }
  return wrongly_typed(checked,
                       checked->kind >= kind::equal ? in.boolean_type() : in.type(base::int32));
}

problem scope_problem(node root) {
  const std::vector<node> open = graft::graph::free_variables(root);
  if (open.empty()) return std::nullopt;
  return support::quoted(root->name) + " uses a parameter of " +
         support::quoted(open[0]->binder->name) + " without being inside it";
}

std::vector<node> reachable(const world& in) {
  std::vector<node> found;
  std::unordered_set<node> seen{nullptr};
  const auto add = [&](node next) {
    if (seen.insert(next).second) found.push_back(next);
  };
  for (node root : in.roots) add(root);
  for (std::size_t i = 0; i < found.size(); ++i) {
    add(found[i]->type);
    add(found[i]->binder);
    for (node operand : found[i]->operands) add(operand);
  }
  return found;
}

problem world_problem(world& in) {
  for (node checked : reachable(in)) {
    if (!in.owns(checked)) return "an edge leads into another world";
    if (auto found = node_problem(in, checked)) return found;
  }
  for (node root : in.roots) {
    if (auto found = scope_problem(root)) return found;
  }
  return std::nullopt;
}

}  // namespace cps
