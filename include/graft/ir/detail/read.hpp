// Reading a node through traits, with the default of every optional hook filled in.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>
#include <type_traits>
#include <utility>

#include <graft/ir/detail/switch_on.hpp>
#include <graft/ir/traits.hpp>

namespace graft::detail {

template <class T>
inline constexpr bool is_optional = false;
template <class T>
inline constexpr bool is_optional<std::optional<T>> = true;

template <class T>
struct optional_content : std::type_identity<T> {};
template <class T>
struct optional_content<std::optional<T>> : std::type_identity<T> {};
template <class T>
using without_optional = typename optional_content<std::remove_cvref_t<T>>::type;

template <class Ir>
concept hash_consed_ir = identity_ir<Ir> && requires { requires Ir::hash_consed; };

// Such an IR may still have one constant in several nodes, as where constants are instructions.
template <class Ir>
concept duplicates_constants = requires { requires Ir::duplicates_constants; };

template <class Ir>
concept looks_through = requires(const Ir& ir, view_t<Ir> view) {
  { ir.look_through(view) } -> std::same_as<std::optional<view_t<Ir>>>;
};

template <class Ir>
concept orders_operands = requires(const Ir& ir, view_t<Ir> view) { ir.goes_before(view, view); };

template <class Ir, class Node>
GRAFT_INLINE constexpr view_t<Ir> borrow(const Ir& ir, const Node& node) {
  if constexpr (has_one_owner<Ir> && std::same_as<const Node*, view_t<Ir>>) {
    return GRAFT_ADDRESS_OF(node);
  } else if constexpr (requires { ir.borrow(node); }) {
    return ir.borrow(node);
  } else {
    return node;
  }
}

// Defined in subtree.hpp.
template <class Ir>
constexpr node_t<Ir> clone_view(const Ir& ir, view_t<Ir> root);

template <class Ir>
GRAFT_INLINE constexpr node_t<Ir> own(const Ir& ir, view_t<Ir> view) {
  if constexpr (owns_tree<Ir>) {
    return clone_view(ir, view);
  } else if constexpr (requires { ir.own(view); }) {
    return ir.own(view);
  } else {
    return view;
  }
}

// From the handle that all sorts share back to the caller's.
template <class Node, class Ir>
GRAFT_INLINE constexpr Node to_sort(const Ir& ir, node_t<Ir>&& node) {
  if constexpr (requires { ir.to_sort(std::type_identity<Node>{}, std::move(node)); }) {
    return ir.to_sort(std::type_identity<Node>{}, std::move(node));
  } else {
    return static_cast<Node>(std::move(node));
  }
}

template <class Ir>
GRAFT_INLINE constexpr std::uint32_t kind_value(const Ir& ir, view_t<Ir> view) {
  return static_cast<std::uint32_t>(ir.kind(view));
}

// An index into a table over small kind values, whose last element stands for all the rest.
template <class Ir>
GRAFT_INLINE constexpr std::size_t clamped_kind_value(const Ir& ir, view_t<Ir> view) {
  constexpr std::size_t limit = table_of<Ir>::value_limit;
  const std::size_t value = kind_value(ir, view);
  if constexpr (requires { requires Ir::kind_count <= limit; }) return value;
  return value < limit ? value : limit;
}

// A table with room for every byte needs no test of the range.
template <class Ir>
concept has_byte_kinds = !requires { Ir::kind_count; } && requires(const Ir& ir, view_t<Ir> view) {
  requires sizeof(ir.kind(view)) == 1;
};

// Tries the entries with one value in order, starting at `Index`.
template <class Ir, std::size_t Index, class Function>
GRAFT_INLINE constexpr decltype(auto) refine_kind(view_t<Ir> view, const Function& function) {
  using table = table_of<Ir>;
  if constexpr (table::refined[Index]) {
    if (table::template at<Index>::test(view)) return function(index_constant<Index>{});
    return refine_kind<Ir, table::index_of_value(table::values[Index], Index + 1)>(view, function);
  } else {
    return function(index_constant<Index>{});
  }
}

// Calls `function` with the index of the node's entry in the kinds table, as a constant.
template <class Ir, class Function>
GRAFT_INLINE constexpr decltype(auto) with_kind_index(const Ir& ir, view_t<Ir> view,
                                                      const Function& function) {
  using table = table_of<Ir>;
  return switch_on<typename table::labels>(
      kind_value(ir, view),
      [&](auto label) GRAFT_INLINE_LAMBDA -> decltype(auto) {
        return refine_kind<Ir, table::index_of_value(table::labels::at(label))>(view, function);
      },
      [&]() GRAFT_INLINE_LAMBDA -> decltype(auto) {
        return function(index_constant<table::size>{});
      });
}

// The same with the entry itself, or `unlisted_kind`.
template <class Ir, class Function>
GRAFT_INLINE constexpr decltype(auto) with_kind(const Ir& ir, view_t<Ir> view,
                                                const Function& function) {
  return with_kind_index(ir, view, [&](auto index) GRAFT_INLINE_LAMBDA -> decltype(auto) {
    return function(typename table_of<Ir>::template at<decltype(index)::value>{});
  });
}

template <class Ir>
GRAFT_NOINLINE constexpr std::size_t tested_kind_index(const Ir& ir, view_t<Ir> view) {
  // Code that is never reached names this too, and a large `switch` is slow to compile.
  if constexpr (table_of<Ir>::dense && !table_of<Ir>::by_value.any_test) {
    return table_of<Ir>::by_value.entries[clamped_kind_value(ir, view)];
  } else {
    return with_kind_index(ir, view, [](auto index) -> std::size_t { return index; });
  }
}

template <class Ir>
GRAFT_INLINE constexpr std::size_t kind_index(const Ir& ir, view_t<Ir> view) {
  using table = table_of<Ir>;
  if constexpr (table::dense) {
    const std::size_t index = table::by_value.entries[clamped_kind_value(ir, view)];
    if constexpr (table::by_value.any_test) {
      if (index == table::needs_test) return tested_kind_index(ir, view);
    }
    return index;
  } else {
    return tested_kind_index(ir, view);
  }
}

// The quickest index for a table over kinds: the kind's value where those are small, and else its
// entry. Unlike an entry, a value may be one that several entries share.
template <class Ir>
inline constexpr std::size_t last_kind_key = !table_of<Ir>::dense ? table_of<Ir>::size
                                             : has_byte_kinds<Ir> ? 255
                                                                  : table_of<Ir>::value_limit;

template <class Ir>
GRAFT_INLINE constexpr std::size_t kind_key(const Ir& ir, const view_t<Ir>& view) {
  if constexpr (!table_of<Ir>::dense) {
    return kind_index(ir, view);
  } else if constexpr (has_byte_kinds<Ir>) {
    return static_cast<std::uint8_t>(ir.kind(view));
  } else {
    return clamped_kind_value(ir, view);
  }
}

// The greatest kind value among the entries of an operator, from `entry` on.
template <class Table>
constexpr std::uint32_t greatest_value_from(std::size_t entry) {
  std::uint32_t found = 0;
  for (; entry != Table::size; entry = Table::next_entry[entry])
    found = found < Table::values[entry] ? Table::values[entry] : found;
  return found;
}

template <class Table>
constexpr bool has_test_from(std::size_t entry) {
  while (entry != Table::size && !Table::refined[entry]) entry = Table::next_entry[entry];
  return entry != Table::size;
}

// The traits can test for one kind more quickly than they find which kind a node has.
template <class Ir>
concept tests_kinds = requires(const Ir& ir, view_t<Ir> view) {
  ir.is_kind(typename table_of<Ir>::template at<0>{}, view);
};

// Whether the node has the operator. `ValueKnown` says that its kind value has been seen to fit.
template <std::uint64_t Id, bool ValueKnown = false, std::size_t From = 0, class Ir>
GRAFT_INLINE constexpr bool has_op(const Ir& ir, view_t<Ir> view) {
  using table = table_of<Ir>;
  constexpr std::size_t index = table::index_of(Id, From);
  if constexpr (index == table::size) {
    return false;
  } else if constexpr (tests_kinds<Ir>) {
    return ir.is_kind(typename table::template at<index>{}, view) ||
           has_op<Id, false, index + 1>(ir, view);
  } else if constexpr (constexpr std::size_t first = table::index_of_value(table::values[index]);
                       table::refined[first]) {
    if (kind_value(ir, view) == table::values[index] &&
        refine_kind<Ir, first>(view, [](auto found) { return found == index; }))
      return true;
    // The tests keep the compiler from merging the other entries into a range by itself.
    constexpr std::uint32_t greatest = greatest_value_from<table>(table::next_entry[index]);
    return (From != 0 || kind_value(ir, view) <= greatest) &&
           has_op<Id, false, index + 1>(ir, view);
  } else if constexpr (table::index_of(Id, index + 1) == table::size) {
    return ValueKnown || kind_value(ir, view) == table::values[index];
  } else {
    // As above, where a later entry has a test.
    constexpr bool is_bounded = From == 0 && has_test_from<table>(index);
    constexpr std::uint32_t greatest = greatest_value_from<table>(index);
    return kind_value(ir, view) == table::values[index] ||
           ((!is_bounded || kind_value(ir, view) <= greatest) &&
            has_op<Id, ValueKnown, index + 1>(ir, view));
  }
}

template <class Ir>
GRAFT_INLINE constexpr bool is_constant(const Ir& ir, view_t<Ir> view) {
  return has_op<ops::constant.id>(ir, view);
}

template <class Ir>
constexpr const symbol& symbol_of(const Ir& ir, const view_t<Ir>& view) {
  return *table_of<Ir>::symbols[kind_index(ir, view)];
}

// For traits that have the hook.
template <class Ir>
constexpr decltype(auto) label(const Ir& ir, const view_t<Ir>& view) {
  if constexpr (std::is_convertible_v<decltype(ir.label(view)), std::string_view>) {
    return ir.label(view);
  } else {
    static_assert(sizeof(Ir) == 0,
                  "graft: the traits' `label(view)` must give a string or a std::string_view");
    return std::string_view();
  }
}

template <class Ir>
GRAFT_INLINE constexpr std::size_t arity(const Ir& ir, view_t<Ir> view) {
  if constexpr (requires { ir.arity(view); }) {
    return static_cast<std::size_t>(ir.arity(view));
  } else {
    static_assert(
        [] {
          for (const int count : table_of<Ir>::arities) {
            if (count == variadic) return false;
          }
          return true;
        }(),
        "graft: an IR with a variadic kind needs `arity(view)` in its traits");
    return static_cast<std::size_t>(table_of<Ir>::arities[kind_index(ir, view)]);
  }
}

// Whether a node may have another number of operands than its tag says, as a sum of three has.
template <class Ir>
concept counts_may_differ = requires(const Ir& ir, view_t<Ir> view) { ir.arity(view); } &&
                            !requires { requires Ir::exact_arities; };

// Patterns know a node by its operator only if it has that operator's number of operands.
template <class Ir>
GRAFT_INLINE constexpr bool has_count([[maybe_unused]] const Ir& ir,
                                      [[maybe_unused]] view_t<Ir> view,
                                      [[maybe_unused]] int wanted) {
  if constexpr (counts_may_differ<Ir>)
    return wanted == variadic || arity(ir, view) == static_cast<std::size_t>(wanted);
  return true;
}

// The node's entry in the kinds table as patterns see it: unlisted, if its count is wrong.
template <class Ir>
GRAFT_INLINE constexpr std::size_t operator_index(const Ir& ir, view_t<Ir> view) {
  const std::size_t index = kind_index(ir, view);
  return has_count(ir, view, table_of<Ir>::arities[index]) ? index : table_of<Ir>::size;
}

// Negative unless the node's kind value alone settles its operator and its arity.
template <class Ir>
GRAFT_INLINE constexpr int arity_by_value([[maybe_unused]] const Ir& ir,
                                          [[maybe_unused]] view_t<Ir> view) {
  if constexpr (table_of<Ir>::dense && !counts_may_differ<Ir>)
    return table_of<Ir>::by_value.arities[clamped_kind_value(ir, view)];
  return -1;
}

// An operand of a node whose kind is known.
template <class Ir, class Kind>
GRAFT_INLINE constexpr view_t<Ir> operand(const Ir& ir, Kind kind, view_t<Ir> view,
                                          std::size_t index) {
  if constexpr (Kind::op.arity == 0) {
    return view;  // never reached: a leaf has no operand to ask for
  } else if constexpr (std::same_as<Kind, unlisted_kind>) {
    if constexpr (has_plain_operand<Ir>) return ir.operand(view, index);
    return view;
  } else if constexpr (has_operand_for<Ir, Kind>) {
    return ir.operand(kind, view, index);
  } else {
    return ir.operand(view, index);
  }
}

template <class Ir>
GRAFT_INLINE constexpr view_t<Ir> operand(const Ir& ir, view_t<Ir> view, std::size_t index) {
  if constexpr (has_plain_operand<Ir>) {
    return ir.operand(view, index);
  } else {
    return with_kind(ir, view,
                     [&](auto kind) GRAFT_INLINE_LAMBDA { return operand(ir, kind, view, index); });
  }
}

template <class Ir>
GRAFT_INLINE constexpr auto identity(const Ir& ir, view_t<Ir> view) {
  if constexpr (has_identity_hook<Ir>) {
    return ir.identity(view);
  } else if constexpr (identity_ir<Ir>) {
    return view;
  } else {
    return 0;  // lets memo tables be declared; they stay empty
  }
}

template <class Ir>
using identity_t = decltype(identity(std::declval<const Ir&>(), std::declval<view_t<Ir>>()));

// False where the IR cannot tell.
template <class Ir>
GRAFT_INLINE constexpr bool same_node(const Ir& ir, view_t<Ir> first, view_t<Ir> second) {
  if constexpr (has_one_owner<Ir>) {
    return first == second;
  } else {
    return identity_ir<Ir> && identity(ir, first) == identity(ir, second);
  }
}

// Whether a traversal could meet the node again, and so should remember it.
template <class Ir>
GRAFT_INLINE constexpr bool may_be_shared(const Ir& ir, view_t<Ir> view) {
  if constexpr (identity_ir<Ir> && requires { ir.is_shared(view); }) {
    return ir.is_shared(view);
  } else {
    return identity_ir<Ir>;
  }
}

template <class Ir>
GRAFT_INLINE constexpr type_t<Ir> type_of(const Ir& ir, view_t<Ir> view) {
  if constexpr (typed_ir<Ir>) {
    return ir.type_of(view);
  } else {
    static_assert(std::same_as<type_t<Ir>, no_type>,
                  "graft: traits with a `type` need `type_of(view)` and == on types");
    return {};
  }
}

template <class Ir>
GRAFT_INLINE constexpr bool has_effects(const Ir& ir, view_t<Ir> view) {
  if constexpr (effectful_ir<Ir>) {
    return ir.has_effects(view);
  } else {
    return false;
  }
}

}  // namespace graft::detail
