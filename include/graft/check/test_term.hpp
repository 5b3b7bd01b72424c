// Terms for compile-time rule tests. They are written like patterns, over opaque leaves, and are
// built in an arena that has every operator of the rules and the terms.
#pragma once

#include <cstddef>
#include <optional>
#include <utility>
#include <vector>

#include <graft/ir/arena.hpp>
#include <graft/ir/detail/read.hpp>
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

// A number is a term too.
template <part Term>
constexpr auto as_expression(const Term& term) {
  typename part_shape<Term>::type whole{};
  write_part(whole.nodes, term);
  return whole;
}

// The operators that an arena does not have by itself.
struct own_operators {
  const symbol* symbols[256];
  std::size_t count;

  constexpr void add(const symbol* op) {
    using ready = kind_table<arena_kinds<>>;
    if (op->id == no_op.id || ready::find(op->id) != ready::size) return;
    for (std::size_t i = 0; i < count; ++i) {
      if (symbols[i]->id == op->id) return;
    }
    symbols[count++] = op;
  }

  constexpr void add(const syntax* nodes, std::size_t size) {
    for (const syntax* node = nodes; node != nodes + size; ++node) {
      if (node->what == form::op) add(node->name);
      for (int i = 0; node->what == form::op_list && i < node->name->entry_count; ++i)
        add(node->name->entries[i]);
    }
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

// Not constexpr: reaching one stops the compiler, which then prints its name.
inline void a_test_term_holds_only_operators_numbers_and_leaves() {}
inline void a_test_term_has_an_operator_with_the_wrong_number_of_operands() {}
inline void a_number_in_a_test_term_does_not_fit_its_type() {}

template <class Arena>
class test_term_builder {
  using term = typename Arena::term;

 public:
  constexpr test_term_builder(Arena& arena, const syntax* nodes) : arena_(arena), nodes_(nodes) {}

  constexpr term build(int at, std::optional<scalar_type> stated = {}) const {
    const syntax& node = nodes_[at];
    if (node.what == form::with_type) return build(at + 2, type_literal_of(nodes_[at + 1]));
    if (node.what == form::capture)
      return arena_.variable(node.name->name, stated.value_or(int_type()));
    if (node.what == form::op) return operation(at, stated);
    if (node.what != form::literal) a_test_term_holds_only_operators_numbers_and_leaves();
    const std::optional<scalar> value = literal_of(node).to(stated.value_or(literal_of(node).type));
    if (!value) a_number_in_a_test_term_does_not_fit_its_type();
    return arena_.constant(*value);
  }

 private:
  // Numbers take the type of their first sibling that is not one, as in a result.
  constexpr term operation(int at, std::optional<scalar_type> stated) const {
    const symbol& op = *nodes_[at].name;
    const int arity = nodes_[at].arity;
    if (op.arity != variadic && op.arity != arity)
      a_test_term_has_an_operator_with_the_wrong_number_of_operands();
    const int first = op.has(conditional) ? 1 : 0;
    std::vector<term> operands;  // with libstdc++ 12, clang cannot evaluate the sizing constructor
    while (std::cmp_less(operands.size(), arity)) operands.emplace_back();
    std::optional<scalar_type> sibling;
    for (const bool numbers : {false, true}) {
      for (int i = 0; i < arity; ++i) {
        const int child = operand_at(nodes_, at, i);
        if ((nodes_[child].what == form::literal) != numbers) continue;
        const bool adapts = numbers && i >= first && !literal_of(nodes_[child]).type.is_boolean();
        const term made = operands[static_cast<std::size_t>(i)] =
            build(child, adapts ? sibling : std::nullopt);
        if (i >= first && !sibling) sibling = made.type();
      }
    }
    const scalar_type type =
        stated.value_or(op.has(comparison) ? bool_type() : sibling.value_or(int_type()));
    const auto kind = static_cast<std::uint8_t>(table_of<ir_traits<term>>::find(op.id));
    return ir_traits<term>::build(kind, operands, {arena_.constant(0), type});
  }

  Arena& arena_;
  const syntax* nodes_;
};

template <class Arena, part Term>
constexpr typename Arena::term build_test_term(Arena& arena, const Term& term) {
  const auto whole = as_expression(term);
  return test_term_builder<Arena>(arena, whole.nodes).build(0);
}

}  // namespace detail
}  // namespace graft
