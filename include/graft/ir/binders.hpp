// The binders layer: which nodes bind names, and in which operands. docs/reference/binders.md has
// every hook.
//
//   using name = std::string;
//   using binders = graft::binders<graft::let_binder<let>, graft::binder<loop, 2>>;
//   static const std::string& variable_name(view);  // of a kind tagged `ops::variable`
//   static const std::string& bound_name(view, std::size_t index);
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <type_traits>

#include <graft/ir/walk.hpp>

namespace graft {
namespace detail::lexical {

// No kind is a `referrer`: that is a plain node which turns out to have references.
enum class role : std::uint8_t { plain, referrer, variable, binder, let, recursive_let };

constexpr bool binds(role of) { return of >= role::binder; }

// What one kind of node has to do with names.
struct scoping {
  role what = role::plain;
  bool everywhere = false;
  std::uint32_t from_first = 0;  // a bit for each operand in scope
  std::uint32_t from_last = 0;

  constexpr bool covers(std::size_t operand, std::size_t count) const {
    const std::size_t back = count - 1 - operand;
    return everywhere || (operand < 32 && (from_first >> operand & 1U) != 0) ||
           (back < 32 && (from_last >> back & 1U) != 0);
  }
};

template <auto Op, role What, int... Operands>
struct binder_entry {
  static_assert(((-32 <= Operands && Operands < 32 &&
                  (Op.arity == variadic || (-Op.arity <= Operands && Operands < Op.arity))) &&
                 ...),
                "graft: a binder lists an operand that its operator does not have");
  static constexpr tag<Op> op{};
  static constexpr scoping scope{What, sizeof...(Operands) == 0,
                                 (0U | ... | (Operands < 0 ? 0U : 1U << (Operands & 31))),
                                 (0U | ... | (Operands < 0 ? 1U << (~Operands & 31) : 0U))};
};

template <class T>
concept listed_binder = std::same_as<decltype(T::scope), const scoping>;

}  // namespace detail::lexical

/// `Op` binds its names in the listed operands, or in all if none is listed. -1 is the last.
template <op_tag auto Op, int... Operands>
struct binder : detail::lexical::binder_entry<Op, detail::lexical::role::binder, Operands...> {};

/// `Op` has one value for each name, and then the body, in which it binds them.
template <op_tag auto Op>
struct let_binder : detail::lexical::binder_entry<Op, detail::lexical::role::let, -1> {};

/// The same, with the names bound in the values too.
template <op_tag auto Op>
struct recursive_let_binder
    : detail::lexical::binder_entry<Op, detail::lexical::role::recursive_let> {};

/// The table of the operators that bind names.
template <detail::lexical::listed_binder... Binders>
struct binders {};

/// An owned name: a string, or an id that has `==` and converts to an integer or is a pointer.
template <class Ir>
using name_t = typename Ir::name;

/// A borrowed name: `std::string_view` for a string, and otherwise the id itself.
template <class Name>
using name_view =
    std::conditional_t<std::convertible_to<const Name&, std::string_view>, std::string_view, Name>;

/// Binders: `name`, `binders`, `variable_name` and `bound_name`.
template <class Ir>
concept binder_ir = readable_ir<Ir> && requires(const Ir& ir, view_t<Ir> view) {
  typename Ir::binders;
  { ir.variable_name(view) } -> std::convertible_to<name_view<name_t<Ir>>>;
  { ir.bound_name(view, std::size_t{}) } -> std::convertible_to<name_view<name_t<Ir>>>;
};

/// Renaming: `rename_variable` and `rename_binder`, which keep all of a node but its names.
template <class Ir>
concept renaming_ir = binder_ir<Ir> && (buildable_ir<Ir> || owned_ir<Ir>) &&
                      requires(const Ir& ir, view_t<Ir> view, std::span<const name_t<Ir>> names,
                               std::span<node_t<Ir>> operands) {
                        { ir.rename_variable(view, names[0]) } -> std::convertible_to<node_t<Ir>>;
                        {
                          ir.rename_binder(view, names, operands)
                        } -> std::convertible_to<node_t<Ir>>;
                      };

namespace detail::lexical {

template <class Ir>
using key_t = name_view<name_t<Ir>>;

template <class... Binders>
constexpr scoping scoping_of_op(binders<Binders...> /*listed*/, std::uint64_t id) {
  scoping found{id == ops::variable.id ? role::variable : role::plain};
  ((found = Binders::op.id == id ? Binders::scope : found), ...);
  return found;
}

template <class Ir, class Binders = typename Ir::binders>
struct scoping_table;
template <class Ir, class... Binders>
struct scoping_table<Ir, binders<Binders...>> {
  using table = table_of<Ir>;
  static_assert(((table::index_of(Binders::op.id) != table::size) && ...),
                "graft: `binders` names an operator that `kinds` lacks");

  struct by_kind {
    role roles[table::size + 1];
    scoping scopes[table::size + 1];
  };
  static constexpr by_kind of = [] {
    by_kind all{};
    for (std::size_t i = 0; i <= table::size; ++i) {
      all.scopes[i] = scoping_of_op(binders<Binders...>{}, table::ids[i]);
      all.roles[i] = all.scopes[i].what;
    }
    return all;
  }();

  // From a small kind value straight to its role, if that never depends on an entry's test.
  static constexpr std::size_t values = table::value_limit < 256 ? 256 : table::value_limit;
  struct by_value {
    role roles[table::dense ? values : 1];
    bool usable;
  };
  static constexpr by_value direct = [] {
    by_value all{{}, table::dense};
    for (std::size_t i = 0; table::dense && i < table::size; ++i) {
      all.roles[table::values[i]] = of.roles[i];
      const bool first = table::index_of_value(table::values[i]) == i;
      all.usable &= of.roles[i] == role::plain || (first && !table::refined[i]);
      all.usable &= of.roles[i] == of.roles[table::index_of_value(table::values[i])];
    }
    return all;
  }();
};

template <class Ir>
GRAFT_INLINE constexpr role role_of(const Ir& ir, view_t<Ir> view) {
  if constexpr (scoping_table<Ir>::direct.usable) {
    const std::uint32_t value = kind_value(ir, view);
    if constexpr (requires { requires Ir::kind_count <= scoping_table<Ir>::values; }) {
      return scoping_table<Ir>::direct.roles[value];
    } else {
      return value < scoping_table<Ir>::values ? scoping_table<Ir>::direct.roles[value]
                                               : role::plain;
    }
  } else {
    return scoping_table<Ir>::of.roles[kind_index(ir, view)];
  }
}

template <class Ir, class Name>
GRAFT_INLINE constexpr key_t<Ir> as_key(Name&& name) {
  static_assert(!std::same_as<key_t<Ir>, std::string_view> || std::is_lvalue_reference_v<Name> ||
                    std::is_trivially_copyable_v<Name>,
                "graft: a name hook returns a string by value: return a reference or a view");
  return name;
}

// Generated names tend to share their beginnings, so the last letters are compared first.
template <class Key>
GRAFT_INLINE constexpr bool same_name(const Key& first, const Key& second) {
  if constexpr (std::same_as<Key, std::string_view>) {
    if (first.size() != second.size() || (!first.empty() && first.back() != second.back()))
      return false;
  }
  return first == second;
}

// A name may lie in the view itself, so it lasts only as long as the caller's view does.
template <class Ir>
GRAFT_INLINE constexpr key_t<Ir> variable_name(const Ir& ir, const view_t<Ir>& view) {
  return as_key<Ir>(ir.variable_name(view));
}

// A *reference* is a use of a name in a node's payload, as a load has of its buffer. It is renamed
// with its binder, but no term can be put in its place.
template <class Ir>
concept has_references = requires(const Ir& ir, view_t<Ir> view) { ir.reference_count(view); };

// These two are asked only of plain nodes.

template <class Ir>
GRAFT_INLINE constexpr std::size_t reference_count([[maybe_unused]] const Ir& ir,
                                                   [[maybe_unused]] const view_t<Ir>& view) {
  if constexpr (has_references<Ir>) return static_cast<std::size_t>(ir.reference_count(view));
  return 0;
}

template <class Ir>
GRAFT_INLINE constexpr key_t<Ir> referenced_name([[maybe_unused]] const Ir& ir,
                                                 [[maybe_unused]] const view_t<Ir>& view,
                                                 [[maybe_unused]] std::size_t index) {
  if constexpr (has_references<Ir>) return as_key<Ir>(ir.referenced_name(view, index));
  return {};
}

// Calls `use` with each name that the node itself uses, as a variable or as a reference.
template <class Ir, class Use>
GRAFT_INLINE constexpr void for_each_used_name(const Ir& ir, const view_t<Ir>& view, role what,
                                               const Use& use) {
  if (what == role::variable) return use(variable_name(ir, view));
  const std::size_t count = what == role::plain ? reference_count(ir, view) : 0;
  for (std::size_t i = 0; i < count; ++i) use(referenced_name(ir, view, i));
}

template <class Ir>
GRAFT_INLINE constexpr std::size_t own_uses(const Ir& ir, const view_t<Ir>& view, role what,
                                            const key_t<Ir>& name) {
  std::size_t count = 0;
  for_each_used_name(ir, view, what, [&](key_t<Ir> used) { count += used == name ? 1 : 0; });
  return count;
}

// These three are asked only of binders.

template <class Ir>
GRAFT_INLINE constexpr key_t<Ir> bound_name(const Ir& ir, const view_t<Ir>& view,
                                            std::size_t index) {
  return as_key<Ir>(ir.bound_name(view, index));
}

template <class Ir>
GRAFT_INLINE constexpr std::size_t bound_count(const Ir& ir, view_t<Ir> view) {
  if constexpr (requires { ir.bound_count(view); }) {
    return static_cast<std::size_t>(ir.bound_count(view));
  } else {
    return 1;
  }
}

// Whether the names of one binder can differ in scope.
template <class Ir>
concept scopes_by_name = requires(const Ir& ir, view_t<Ir> view, std::size_t index) {
  { ir.binds_in(view, index, index) } -> std::convertible_to<bool>;
};

// `count` is the number of operands.
template <class Ir>
GRAFT_INLINE constexpr bool binds_in(const Ir& ir, view_t<Ir> view, std::size_t name,
                                     std::size_t operand, std::size_t count) {
  if constexpr (scopes_by_name<Ir>) {
    return ir.binds_in(view, name, operand);
  } else {
    return scoping_table<Ir>::of.scopes[kind_index(ir, view)].covers(operand, count);
  }
}

// Whether the binder binds, in the operand, a name that `test` accepts.
template <class Ir, class Test>
GRAFT_INLINE constexpr bool binds_any(const Ir& ir, view_t<Ir> view, std::size_t operand,
                                      std::size_t count, const Test& test) {
  for (std::size_t name = 0, names = bound_count(ir, view); name < names; ++name) {
    if (binds_in(ir, view, name, operand, count) && test(bound_name(ir, view, name))) return true;
  }
  return false;
}

template <class Ir>
GRAFT_INLINE constexpr bool may_be_free(const Ir& ir, view_t<Ir> view, key_t<Ir> name) {
  if constexpr (requires { ir.may_be_free(view, name); }) {
    return ir.may_be_free(view, name);
  } else {
    return true;
  }
}

enum class uses_sought : std::uint8_t { all, references };

template <class Ir>
GRAFT_NOINLINE constexpr bool is_free_below(const Ir& ir, view_t<Ir> root, key_t<Ir> name,
                                            uses_sought sought = uses_sought::all) {
  stack<view_t<Ir>> pending;
  // The walk enters no scope of the name, so a node has one answer wherever it occurs.
  node_set<Ir> seen;
  int fuel = 32;  // a small term is quicker to walk as a tree
  const auto is_sought = [&](key_t<Ir> bound) { return bound == name; };
  for (pending.push(root); !pending.empty();) {
    const view_t<Ir> view = pending.pop();
    const role what = role_of(ir, view);
    if ((sought == uses_sought::all || what == role::plain) && own_uses(ir, view, what, name) != 0)
      return true;
    const std::size_t count = arity(ir, view);
    if (count == 0 || !may_be_free(ir, view, name)) continue;
    if (fuel > 0) {
      --fuel;
    } else if (may_be_shared(ir, view) && !seen.insert(ir, view)) {
      continue;
    }
    for (std::size_t i = count; i-- > 0;) {
      if (!binds(what) || !binds_any(ir, view, i, count, is_sought))
        pending.push(operand(ir, view, i));
    }
  }
  return false;
}

template <class Ir>
constexpr bool is_free(const Ir& ir, view_t<Ir> root, key_t<Ir> name) {
  const role what = role_of(ir, root);
  if (what == role::variable || arity(ir, root) == 0) return own_uses(ir, root, what, name) != 0;
  return may_be_free(ir, root, name) && is_free_below(ir, root, name);
}

// The names of any node: those that it binds, or else those that it uses.

template <class Ir>
GRAFT_INLINE constexpr std::size_t own_name_count(const Ir& ir, const view_t<Ir>& view, role what) {
  if (binds(what)) return bound_count(ir, view);
  return what == role::variable ? 1 : reference_count(ir, view);
}

template <class Ir>
GRAFT_INLINE constexpr key_t<Ir> own_name(const Ir& ir, const view_t<Ir>& view, role what,
                                          std::size_t index) {
  if (binds(what)) return bound_name(ir, view, index);
  return has_references<Ir> && what != role::variable ? referenced_name(ir, view, index)
                                                      : variable_name(ir, view);
}

template <class Ir>
constexpr node_t<Ir> with_own_names(const Ir& ir, const view_t<Ir>& old,
                                    std::span<const name_t<Ir>> names,
                                    std::span<node_t<Ir>> operands) {
  const role what = role_of(ir, old);
  if constexpr (has_references<Ir>) {
    static_assert(
        requires { ir.rename_references(old, names, operands); },
        "graft: traits with `reference_count` need `rename_references` to rename");
    if (what == role::plain) return ir.rename_references(old, names, operands);
  }
  if (what == role::variable) return ir.rename_variable(old, names[0]);
  return ir.rename_binder(old, names, operands);
}

}  // namespace detail::lexical

/// Whether the name has an occurrence in the term that no binder in the term binds.
template <class Node, binder_ir Ir = ir_traits<Node>>
constexpr bool occurs_free(const Node& root, detail::lexical::key_t<Ir> name, const Ir& ir = {}) {
  return detail::lexical::is_free(ir, detail::borrow(ir, root), name);
}

}  // namespace graft
