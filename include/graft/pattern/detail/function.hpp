// How a rule's flat nodes refer to a user's lambda, which is a type and not a value.
//
// A node points to a symbol, and `function_type` leads from that symbol back to the type. The
// alternative, a list of types beside the nodes, makes every lookup cost the length of the list.
#pragma once

#include <type_traits>

#include <graft/ir/op.hpp>

namespace graft::detail {

template <const symbol* Symbol>
struct function_key {
  // Defined by the one `function_symbol` that owns the symbol.
  template <class Unused>
  friend auto function_with(function_key, Unused);
};

// Of the function that gives a `wide_number`. The checks must not take it for a query.
inline constexpr op_property wide_property{1U << 29U};
// Of the guard that marks a rule as a tile, which drivers other than `lower` refuse.
inline constexpr op_property tile_property{1U << 27U};

// `Name` is a query's, and empty for a plain lambda.
template <text Name, class Function, op_property Properties = op_property::none>
struct function_symbol {
  static constexpr symbol value{Name.view(), Name.view().empty() ? 0 : hash_text(Name.view()), 0,
                                Properties};

  template <class Unused>
  friend auto function_with(function_key<&value>, Unused) {
    return std::type_identity<Function>{};
  }
};

template <const symbol* Symbol>
using function_type = typename decltype(function_with(function_key<Symbol>{}, 0))::type;

}  // namespace graft::detail
