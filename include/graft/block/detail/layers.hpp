// Says which hook the traits lack. Each function is the layer's concept, after an error that names
// what is missing; the classes that users name are constrained by these for the sake of that error.
#pragma once

#include <graft/block/traits.hpp>

namespace graft::block::detail {

// clang-format off
#define GRAFT_NEEDS(layer, hook, arguments) \
  static_assert(hook##_hook<Ir>, "graft: the " layer " layer for blocks needs `" #hook #arguments "`")

template <class Ir>
constexpr bool has_read_layer() {
  static_assert(has_block_types<Ir>, "graft: the read layer for blocks needs the types `name`, `atom`, `binding`, `statement`, `block` and `kinds`");
  if constexpr (has_block_types<Ir>) {
    static_assert(has_plain_names<Ir>, "graft: `name` must be an integer or an enum, and `atom` must be copyable and have a default value");
    GRAFT_NEEDS("read", kind, (statement));
    GRAFT_NEEDS("read", pattern, (statement));
    GRAFT_NEEDS("read", operands, (statement));
    GRAFT_NEEDS("read", blocks, (statement));
    GRAFT_NEEDS("read", parameters, (block));
    GRAFT_NEEDS("read", statements, (block));
    GRAFT_NEEDS("read", results, (block));
    GRAFT_NEEDS("read", bound_name, (binding));
    GRAFT_NEEDS("read", name_of, (atom));
  }
  return readable_block_ir<Ir>;
}

template <class Ir>
constexpr bool has_build_layer() {
  if constexpr (has_read_layer<Ir>()) {
    GRAFT_NEEDS("build", value_of, (atom));
    GRAFT_NEEDS("build", type_of, (binding));
    GRAFT_NEEDS("build", is_safe, (statement));
    GRAFT_NEEDS("build", make_atom, (name));
    GRAFT_NEEDS("build", make_constant, (scalar));
    GRAFT_NEEDS("build", make_binding, (name, scalar_type));
    GRAFT_NEEDS("build", rebind, (binding, name, atoms));
    GRAFT_NEEDS("build", build, (kind, parts));
    GRAFT_NEEDS("build", rebuild, (statement, parts));
    GRAFT_NEEDS("build", make_block, (parts));
    GRAFT_NEEDS("build", fresh_name, (hint));
    GRAFT_NEEDS("build", checkpoint, ());
    static_assert(!checkpoint_hook<Ir> || rollback_hook<Ir>, "graft: the build layer for blocks needs `rollback(point)`");
    static_assert(states_consumption<Ir>, "graft: the build layer for blocks needs `consumes(statement, operand)`, or `pure = true` if nothing is updated in place");
    static_assert(lists<Ir, ops::atom>, "graft: the build layer for blocks needs `ops::atom` in `kinds`");
    static_assert(!lists<Ir, ops::match> || case_value_hook<Ir>, "graft: `ops::match` needs `case_value(match, case, scrutinee)`");
    static_assert(!lists<Ir, ops::match> || sort_of_hook<Ir>, "graft: `ops::match` needs `sort_of(match)`");
    static_assert(!lists<Ir, ops::while_loop> || condition_hook<Ir>, "graft: `ops::while_loop` needs `condition(loop)`");
  }
  return buildable_block_ir<Ir>;
}

template <class Ir>
constexpr bool has_memory_layer() {
  GRAFT_NEEDS("memory", is_memory, (binding));
  GRAFT_NEEDS("memory", placement_of, (binding));
  static_assert(lists<Ir, ops::alloc>, "graft: the memory layer for blocks needs `ops::alloc` in `kinds`");
  static_assert(lists<Ir, ops::copy>, "graft: the memory layer for blocks needs `ops::copy` in `kinds`");
  static_assert(lists<Ir, ops::mul>, "graft: the memory layer for blocks needs `ops::mul` in `kinds`");
  return memory_block_ir<Ir>;
}

template <class Ir>
constexpr bool compares_operations() {
  static_assert(same_operation_hook<Ir>, "graft: `cse_rules` need `same_operation(first, second)`");
  return same_operation_hook<Ir>;
}

#undef GRAFT_NEEDS
// clang-format on

}  // namespace graft::block::detail
