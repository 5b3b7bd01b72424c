// All that graft is told about the IR.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include <graft/graph/traits.hpp>

#include "graph/world.hpp"

namespace cps {

inline bool is_foldable(node literal) {
  return is_base(literal->type, base::int32) || literal->type->kind == kind::index_type;
}

}  // namespace cps

template <>
struct graft::ir_traits<cps::node> {
  using node = cps::node;
  using world = cps::world;
  using kinds =
      graft::kinds<graft::kind<graph::ops::tuple_type, cps::kind::tuple_type>,
                   graft::kind<graph::ops::array_type, cps::kind::array_type>,
                   graft::kind<graph::ops::function_type, cps::kind::function_type>,
                   graft::kind<graph::ops::function, cps::kind::function>,
                   graft::kind<ops::variable, cps::kind::variable>,
                   graft::kind_if<ops::constant, cps::kind::literal, cps::is_foldable>,
                   graft::kind<graph::ops::tuple, cps::kind::tuple>,
                   graft::kind<graph::ops::projection, cps::kind::projection>,
                   graft::kind<graph::ops::call, cps::kind::call>,
                   graft::kind<ops::add, cps::kind::add>, graft::kind<ops::sub, cps::kind::sub>,
                   graft::kind<ops::mul, cps::kind::mul>, graft::kind<ops::eq, cps::kind::equal>,
                   graft::kind<ops::lt, cps::kind::less>>;

  // Mutable graphs.
  static cps::kind kind(node any) { return any->kind; }
  static std::size_t arity(node any) { return any->operands.size(); }
  static node operand(node any, std::size_t index) { return any->operands[index]; }
  static node type_of(node any) { return any->type; }
  static bool is_mutable(node any) { return any->is_mutable; }
  static node binder_of(node variable) { return variable->binder; }
  static node variable_of(world& in, node binder) { return in.variable(binder); }
  static node rebuild(world& in, node old, node type, std::span<const node> operands) {
    return in.make(old->kind, type, operands, old->payload);
  }
  static node make_stub(world& in, node old, node type, std::size_t arity) {
    node stub = in.stub(old->kind, type, arity);
    for (std::size_t i = 0; old->parameter_names && i < old->parameter_names->size(); ++i) {
      in.set_parameter_name(stub, i, cps::parameter_name(old, i));
    }
    return stub;
  }
  static void set_operand(world& /*in*/, node stub, std::size_t index, node operand) {
    stub->operands[index] = operand;
  }
  static std::string_view debug_name(node any) { return any->name; }
  static void set_debug_name(world& in, node any, std::string_view name) { in.set_name(any, name); }

  // Roots.
  static const std::vector<node>& roots(const world& in) { return in.roots; }
  static void add_root(world& in, node root) { in.roots.push_back(root); }
  static const std::vector<node>& builtins(const world& in) { return in.builtins; }
  static void add_builtin(world& in, node builtin) { in.builtins.push_back(builtin); }

  // Memory.
  static bool is_memory(node type) { return cps::is_base(type, cps::base::memory); }
  static bool is_continuation(node type) { return cps::is_continuation(type); }
  static bool is_primitive(node any) { return any->kind == cps::kind::primitive; }
  static bool is_fresh(node primitive) { return primitive->payload == int(cps::primitive::fresh); }
  static std::optional<std::size_t> literal_index(node any) { return cps::literal_index(any); }
  static node memory_type(world& in) { return in.type(cps::base::memory); }
  static node make_tuple(world& in, std::span<const node> parts) {
    return in.make(cps::kind::tuple, nullptr, parts);
  }
  static node make_tuple_type(world& in, std::span<const node> parts) {
    return in.make(cps::kind::tuple_type, nullptr, parts);
  }
  static node make_projection(world& in, node whole, std::size_t index) {
    return in.project(whole, index);
  }
  static std::string_view parameter_name(node binder, std::size_t index) {
    return cps::parameter_name(binder, index);
  }
  static void set_parameter_name(world& in, node binder, std::size_t index, std::string_view name) {
    in.set_parameter_name(binder, index, name);
  }

  // Pattern rules.
  using type = node;
  static constexpr bool hash_consed = true;
  static bool has_effects(node any) { return any->has_calls; }
  static bool same_payload(node first, node second) {
    return first->is_mutable ? first == second : first->payload == second->payload;
  }
  static std::string_view label(node any) { return any->name; }
  static std::int32_t value_of(node literal) { return std::int32_t(literal->payload); }
  static node boolean_type(node compared) { return (*compared->home)->boolean_type(); }
  static node make_constant(std::int32_t value, site<node, type> where) {
    return (*where.origin->home)->literal(where.type, value);
  }
  static node build(cps::kind what, std::span<node> operands, site<node, type> where) {
    return (*where.origin->home)->make(what, where.type, operands);
  }
  static node rebuild(node old, std::span<node> operands) {
    return rebuild(**old->home, old, old->type, operands);
  }
};
