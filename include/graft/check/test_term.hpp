// Terms for compile-time rule tests. They are written like patterns, over opaque leaves, and are
// built in an arena that has every operator of the rules and the terms.
#pragma once

#include <cstddef>
#include <utility>

#include <graft/detail/lower/term.hpp>
#include <graft/ir/arena.hpp>
#include <graft/ir/detail/read.hpp>
#include <graft/ir/detail/requirements.hpp>
#include <graft/pattern/rule.hpp>

namespace graft {

/// A variable in a test term: `inline constexpr auto flag = graft::test_leaf<"flag">(bool_type())`.
template <text Name>
constexpr auto test_leaf(scalar_type type = int_type()) {
  return dsl::with_type(type, wildcard<Name>{});
}

namespace placeholders {

/// Integer test leaves.
inline constexpr auto a = test_leaf<"a">();
inline constexpr auto b = test_leaf<"b">();
inline constexpr auto c = test_leaf<"c">();
inline constexpr auto d = test_leaf<"d">();

}  // namespace placeholders

namespace detail {

// Not constexpr: reaching it stops the compiler, which then prints its name.
inline void a_compile_time_test_has_at_most_4096_operators() {}

// The operators that an arena does not have by itself.
struct own_operators {
  static constexpr std::size_t capacity = max_kinds - ready_operators;

  const symbol* symbols[capacity];
  std::size_t count;
  std::uint64_t seen[2 * capacity + 1];  // their ids, as a hash table

  constexpr void add(const symbol* op) {
    using ready = kind_table<arena_kinds<>>;
    if (ready::find(op->id) != ready::size) return;
    auto at = static_cast<std::size_t>(op->id % (2 * capacity + 1));
    for (; seen[at] != 0; at = (at + 1) % (2 * capacity + 1)) {
      if (seen[at] == op->id) return;
    }
    if (count == capacity) a_compile_time_test_has_at_most_4096_operators();
    seen[at] = op->id;
    symbols[count++] = op;
  }

  constexpr void add(const syntax* nodes, std::size_t size) {
    resolved::for_each_operator(nodes, size, [this](const symbol* op) { add(op); });
  }
};

template <const auto& Rules>
inline constexpr own_operators operators_of_rules = [] {
  own_operators found{};
  found.add(Rules.nodes, static_cast<std::size_t>(Rules.node_count));
  return found;
}();

template <const auto& Rules, auto... Terms>
inline constexpr own_operators operators_of = [] {
  own_operators found = operators_of_rules<Rules>;
  (found.add(as_expression(Terms).nodes, as_expression(Terms).size), ...);
  return found;
}();

template <const own_operators& Found, std::size_t... Index>
arena<op_of<Found.symbols[Index]>{}...> arena_with(std::index_sequence<Index...>);

template <const auto& Rules, auto... Terms>
using test_arena = decltype(arena_with<operators_of<Rules, Terms...>>(
    std::make_index_sequence<operators_of<Rules, Terms...>.count>{}));

template <auto Term>
inline constexpr bool term_has_fields =
    resolved::has_fields(as_expression(Term).nodes, as_expression(Term).size);

template <const auto& Rules>
inline constexpr bool rules_have_fields =
    resolved::has_fields(Rules.nodes, static_cast<std::size_t>(Rules.node_count));

template <const auto& Rules, auto... Terms>
inline constexpr bool test_has_fields = (rules_have_fields<Rules> || ... || term_has_fields<Terms>);

}  // namespace detail
}  // namespace graft
