// Making nodes through traits, with the default of every optional hook filled in.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <type_traits>
#include <utility>
#include <vector>

#include <graft/ir/detail/read.hpp>
#include <graft/ir/detail/stack.hpp>

namespace graft::detail {

// The traits whose hooks a user has written, and whose nodes that user's lambdas see.
template <class Ir>
using derived_from_traits = typename Ir::graft_user_traits;
template <class Ir>
using hooks_t = boost::mp11::mp_eval_or<Ir, derived_from_traits, Ir>;

template <class Ir>
GRAFT_INLINE constexpr const hooks_t<Ir>& hooks(const Ir& ir) {
  return ir;  // NOLINT(bugprone-return-const-ref-from-parameter): no temporary is passed
}

// What those hooks are told of a new node.
template <class Ir>
GRAFT_INLINE constexpr site_t<hooks_t<Ir>> hook_site([[maybe_unused]] const Ir& ir,
                                                     const view_t<Ir>& origin,
                                                     const type_t<Ir>& type) {
  if constexpr (!has_one_owner<Ir>) {
    return {origin, type};
  } else if constexpr (!has_locations<Ir>) {
    return {{}, type};
  } else if constexpr (moves_nodes<Ir>) {
    return {ir.editor->locations.of(hooks(ir), origin), type};
  } else {
    return {ir.location_of(origin), type};
  }
}

// A node for a user's function, which may do anything with it; and one that such a function gave.
template <class Ir>
GRAFT_INLINE constexpr decltype(auto) to_hook([[maybe_unused]] const Ir& ir, node_t<Ir>& node) {
  if constexpr (moves_nodes<Ir>) {
    return clone_view(hooks(ir), node);
  } else {
    return std::move(node);
  }
}
template <class Ir, class Given>
GRAFT_INLINE constexpr node_t<Ir> from_hook([[maybe_unused]] const Ir& ir, Given&& given) {
  if constexpr (moves_nodes<Ir>) {
    return ir.adopt(node_t<hooks_t<Ir>>(std::forward<Given>(given)));
  } else {
    return node_t<Ir>(std::forward<Given>(given));
  }
}

// A cast would also make a pointer of a number.
template <class Given, class Node>
concept casts_to = !(std::is_arithmetic_v<Given> && std::is_pointer_v<Node>) &&
                   requires { Node(std::declval<Given>()); };

// What a hook or a lambda that builds may return: a node, or an optional one.
template <class Given, class Ir>
concept gives_node =
    std::is_same_v<Given, node_t<Ir>> || casts_to<without_optional<Given>, node_t<Ir>>;

template <class Ir, class Kind>
concept builds_kind =
    !op_among<tag<Kind::op>, ops::constant, ops::variable, unlisted_kind::op> &&
    requires(const Ir& ir, std::span<node_t<Ir>> operands, const site_t<Ir>& where) {
      { ir.build(Kind{}, operands, where) } -> gives_node<Ir>;
    };

template <class Ir, class Kind>
concept may_refuse_kind = builds_kind<Ir, Kind> &&
                          is_optional<decltype(std::declval<const Ir&>().build(
                              Kind{}, std::span<node_t<Ir>>{}, std::declval<const site_t<Ir>&>()))>;

template <class Ir, class Kinds = typename Ir::kinds>
struct build_table;
template <class Ir, class... Kinds>
struct build_table<Ir, kinds<Kinds...>> {
  static constexpr bool builds[sizeof...(Kinds) + 1] = {builds_kind<Ir, Kinds>..., false};
  static constexpr bool refuses[sizeof...(Kinds) + 1] = {may_refuse_kind<Ir, Kinds>..., false};
  static constexpr bool may_refuse =
      boost::mp11::mp_any<boost::mp11::mp_bool<may_refuse_kind<Ir, Kinds>>...>::value;
};

template <class Ir>
concept makes_constants =
    constant_ir<Ir> && requires(const Ir& ir, const value_t<Ir>& value, const site_t<Ir>& where) {
      { ir.make_constant(value, where) } -> gives_node<Ir>;
    };

template <class Ir>
concept may_refuse_constants =
    makes_constants<Ir> &&
    is_optional<decltype(std::declval<const Ir&>().make_constant(
        std::declval<const value_t<Ir>&>(), std::declval<const site_t<Ir>&>()))>;

template <class Ir>
concept states_verbatim = requires {
  { Ir::builds_verbatim } -> std::same_as<const bool&>;
};

// The kinds for which the IR's constructors return just what they are asked for.
template <class Ir, class Kinds = typename Ir::kinds>
struct verbatim_table {
  static constexpr bool all = Ir::builds_verbatim;
  static constexpr bool has(std::size_t /*kind*/) { return all; }
};

template <class Ir, class Kind>
constexpr bool builds_verbatim() {
  if constexpr (requires { Ir::builds_verbatim(Kind{}); }) return Ir::builds_verbatim(Kind{});
  return false;
}

// Here the hook is a function of the kind, or absent.
template <class Ir, class... Kinds>
  requires(!states_verbatim<Ir>)
struct verbatim_table<Ir, kinds<Kinds...>> {
  static constexpr bool all = false;
  static constexpr bool of[sizeof...(Kinds) + 1] = {builds_verbatim<Ir, Kinds>()...,
                                                    builds_verbatim<Ir, unlisted_kind>()};
  static constexpr bool has(std::size_t kind) { return of[kind]; }
};

template <class Ir>
concept sequences_effects = requires(const Ir& ir, node_t<Ir> node, const site_t<Ir>& where) {
  ir.sequence(std::move(node), std::move(node), where);
};

template <class Ir>
concept evaluates_once = requires(const Ir& ir, node_t<Ir> node, const site_t<Ir>& where) {
  ir.evaluate_once(std::move(node), where);
};

template <class Ir>
concept forbids_sharing = requires(const Ir& ir, view_t<Ir> view) { ir.unshare(view); };

template <class Ir>
concept keeps_root_type = typed_ir<Ir> && requires { requires Ir::keeps_root_type; };

template <class Ir>
concept has_lanes =
    requires(const Ir& ir, const type_t<Ir>& type) { ir.with_lanes_of(type, type); };

template <class Ir>
concept checks_operands =
    requires(const Ir& ir, view_t<Ir> view, std::span<const view_t<Ir>> given) {
      ir.accepts_operands(view, given);
    };

template <class Ir>
concept judges_results = requires(const Ir& ir, view_t<Ir> view) { ir.can_replace(view, view); };

// A node, which is optional if the IR may refuse some kind.
template <class Ir>
using built_t =
    std::conditional_t<build_table<Ir>::may_refuse, std::optional<node_t<Ir>>, node_t<Ir>>;

template <class Ir>
using build_function = built_t<Ir> (*)(const Ir&, node_t<Ir>*, std::size_t, const site_t<Ir>&);

template <class Ir, class Kind>
constexpr built_t<Ir> build_entry(const Ir& ir, node_t<Ir>* operands, std::size_t count,
                                  const site_t<Ir>& where) {
  return ir.build(Kind{}, std::span<node_t<Ir>>(operands, count), where);
}

template <class Ir, class Kind>
inline constexpr build_function<Ir> builder_of = nullptr;
template <class Ir, class Kind>
  requires builds_kind<Ir, Kind>
inline constexpr build_function<Ir> builder_of<Ir, Kind> = &build_entry<Ir, Kind>;

template <class Ir, class Kinds = typename Ir::kinds>
struct builders;
template <class Ir, class... Kinds>
struct builders<Ir, kinds<Kinds...>> {
  static constexpr build_function<Ir> of[sizeof...(Kinds) + 1] = {builder_of<Ir, Kinds>...,
                                                                  nullptr};
};

template <class Ir>
using kind_value_t = std::remove_const_t<decltype(table_of<Ir>::template at<0>::value)>;

// The traits have one `build`, which takes the kind's value. That needs no function for each kind.
template <class Ir>
concept builds_by_value = requires(const Ir& ir, kind_value_t<Ir> value,
                                   std::span<node_t<Ir>> operands, const site_t<Ir>& where) {
  &Ir::build;
  ir.build(value, operands, where);
};

// Builds the kind at `index` in the table, which must be one that the IR builds.
template <class Ir>
GRAFT_INLINE constexpr built_t<Ir> build(const Ir& ir, std::size_t index,
                                         std::span<node_t<Ir>> operands, const site_t<Ir>& where) {
  if constexpr (builds_by_value<Ir>) {
    return ir.build(static_cast<kind_value_t<Ir>>(table_of<Ir>::values[index]), operands, where);
  } else {
    return builders<Ir>::of[index](ir, operands.data(), operands.size(), where);
  }
}

// Whether `rebuild` can give the node this many operands.
template <class Ir>
constexpr bool can_rebuild(const Ir& ir, view_t<Ir> view, std::size_t count) {
  const std::size_t kind = kind_index(ir, view);
  if (count == arity(ir, view)) return true;
  if (table_of<Ir>::arities[kind] != variadic) return false;
  if constexpr (requires { ir.takes_operands(view, count); }) return ir.takes_operands(view, count);
  return true;
}

template <class Node, class Use>
GRAFT_NOINLINE constexpr auto use_apart(const Use& use, std::span<Node> operands) {
  return use(operands);
}

template <class Node, class Make, class Use>
GRAFT_NOINLINE constexpr auto with_other_operands(std::size_t count, Make make, Use use) {
  if (count == 1) {
    Node operands[] = {make(0)};
    return use_apart<Node>(use, operands);
  }
  if (count == 3) {
    Node operands[] = {make(0), make(1), make(2)};
    return use_apart<Node>(use, operands);
  }
  if constexpr (std::is_trivially_copyable_v<Node> && std::is_default_constructible_v<Node>) {
    stack<Node, 64> operands;  // as the node stack has, which spares compiling a vector
    for (std::size_t i = 0; i < count; ++i) operands.push(make(i));
    return use_apart<Node>(use, {operands.data(), count});
  } else {
    std::vector<Node> operands;
    operands.reserve(count);
    for (std::size_t i = 0; i < count; ++i) operands.push_back(make(i));
    return use_apart<Node>(use, operands);
  }
}

// From the last to the first, as for an array, but with no loop.
template <std::size_t Count, class T>
GRAFT_INLINE constexpr void destroy_each([[maybe_unused]] T* elements) {
  if constexpr (Count != 0) {
    elements[Count - 1].~T();
    destroy_each<Count - 1>(elements);
  }
}

// The handles that `make(index)` gives, in order.
template <class Node, std::size_t... Index>
struct operand_array {
  GRAFT_INLINE constexpr explicit operand_array(const auto& make) : at{make(Index)...} {}
  operand_array(const operand_array&) = delete;
  operand_array& operator=(const operand_array&) = delete;
  GRAFT_INLINE constexpr ~operand_array() { destroy_each<sizeof...(Index)>(at); }

  union {
    Node at[sizeof...(Index)];
  };
};

// Calls `use` with a span of the `count` handles that `make(index)` gives, in order.
template <class Node, class Make, class Use>
GRAFT_INLINE constexpr auto with_operands(std::size_t count, const Make& make, const Use& use) {
  if (count != 2) return with_other_operands<Node>(count, make, use);
  operand_array<Node, 0, 1> operands(make);
  return use(std::span<Node>(operands.at));
}

// The same for a count that is known when compiling.
template <class Node, class Make, class Use, std::size_t... Index>
GRAFT_INLINE constexpr auto with_operands([[maybe_unused]] const Make& make, const Use& use,
                                          std::index_sequence<Index...> /*indices*/) {
  if constexpr (sizeof...(Index) == 0) {
    return use(std::span<Node>());
  } else {
    operand_array<Node, Index...> operands(make);
    return use(std::span<Node>(operands.at));
  }
}

template <class Ir>
concept has_boolean_type =
    std::same_as<type_t<Ir>, no_type> || std::same_as<type_t<Ir>, scalar_type> ||
    requires(const Ir& ir, const type_t<Ir>& type) { ir.boolean_type(type); };

// Whether a new comparison takes its type from one that the rule has matched. Traits that have
// `boolean_type` say that themselves; without it, comparisons may well be `int`, as in C.
template <class Ir>
concept borrows_boolean_type = std::same_as<type_t<Ir>, scalar_type> &&
                               !requires(const Ir& ir, scalar_type type) { ir.boolean_type(type); };

// The type of a comparison between operands of type `compared`.
template <class Ir>
constexpr type_t<Ir> boolean_type(const Ir& ir, const type_t<Ir>& compared) {
  if constexpr (requires { ir.boolean_type(compared); }) {
    return ir.boolean_type(compared);
  } else if constexpr (std::same_as<type_t<Ir>, scalar_type>) {
    return bool_type();
  } else {
    return compared;  // rules that need more are refused at compile time
  }
}

template <class Ir, class Kind>
concept overrides_type =
    requires(const Ir& ir, std::span<const type_t<Ir>> operands, const type_t<Ir>& usual) {
      ir.result_type(Kind{}, operands, usual);
    };

template <class Ir, class Kinds = typename Ir::kinds>
inline constexpr bool overrides_some_type = false;
template <class Ir, class... Kinds>
inline constexpr bool overrides_some_type<Ir, kinds<Kinds...>> =
    boost::mp11::mp_any<boost::mp11::mp_bool<overrides_type<Ir, Kinds>>...>::value;

template <class Ir, class Kind>
concept types_new_kind =
    requires(const Ir& ir, std::span<const view_t<Ir>> operands, const type_t<Ir>& expected) {
      ir.type_of_new(Kind{}, operands, expected, expected);
    };

template <class Ir, class Kinds = typename Ir::kinds>
inline constexpr bool types_new_nodes = false;
template <class Ir, class... Kinds>
inline constexpr bool types_new_nodes<Ir, kinds<Kinds...>> =
    boost::mp11::mp_any<boost::mp11::mp_bool<types_new_kind<Ir, Kinds>>...>::value;

template <class Kind, class Ir>
constexpr type_t<Ir> result_type(const Ir& ir, std::span<const type_t<Ir>> operands,
                                 const type_t<Ir>& usual) {
  if constexpr (overrides_type<Ir, Kind>) return ir.result_type(Kind{}, operands, usual);
  return usual;
}

// IRs where a node exists once it is built, as an instruction does, can take new nodes back.
template <class Ir>
concept transactional_ir = requires(const Ir& ir) { ir.rollback(ir.checkpoint()); };

template <class Ir>
constexpr auto checkpoint(const Ir& ir) {
  if constexpr (transactional_ir<Ir>) {
    return ir.checkpoint();
  } else {
    return no_type{};
  }
}

template <class Ir>
using checkpoint_t = decltype(checkpoint(std::declval<const Ir&>()));

template <class Ir>
constexpr void rollback(const Ir& ir, const checkpoint_t<Ir>& point) {
  if constexpr (transactional_ir<Ir>) ir.rollback(point);
}

// On an owned tree, a rollback undoes only the moves that are made between these two calls.
template <class Ir>
GRAFT_INLINE constexpr void start_noting_moves([[maybe_unused]] const Ir& ir) {
  if constexpr (requires {
                  requires moves_nodes<Ir>;
                  ir.editor;
                })
    ir.editor->open_trial();
}
template <class Ir>
GRAFT_INLINE constexpr void stop_noting_moves([[maybe_unused]] const Ir& ir) {
  if constexpr (requires {
                  requires moves_nodes<Ir>;
                  ir.editor;
                })
    ir.editor->close_trial();
}

// Takes back what is built while it lives, however its scope ends, unless that is kept.
template <class Ir>
struct transaction {
  constexpr explicit transaction(const Ir& traits, bool undoes_moves = true)
      : ir(traits), start(checkpoint(traits)), notes_moves(undoes_moves) {
    if (notes_moves) start_noting_moves(ir);
  }
  transaction(const transaction&) = delete;
  transaction& operator=(const transaction&) = delete;
  constexpr ~transaction() {
    if (!kept) rollback(ir, start);
    if (notes_moves) stop_noting_moves(ir);
  }

  const Ir& ir;
  checkpoint_t<Ir> start;
  bool notes_moves;
  bool kept = false;
};

}  // namespace graft::detail
