// Lowers the term of a compile-time test, which is written like a pattern, to typed nodes. It also
// lists the operators that such a test's arena needs.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

#include <graft/ir/ops.hpp>
#include <graft/pattern/rule.hpp>

namespace graft::detail::resolved {

constexpr bool has_fields(const syntax* nodes, std::size_t size) {
  for (const syntax* node = nodes; node != nodes + size; ++node) {
    if (node->what == form::payload) return true;
  }
  return false;
}

constexpr bool has_other_literals(const syntax* nodes, std::size_t size) {
  for (const syntax* node = nodes; node != nodes + size; ++node) {
    if (node->what == form::other_literal) return true;
  }
  return false;
}

// Calls `visit(const symbol*)` for each operator that is written, alone or in a list.
template <class Visit>
constexpr void for_each_operator(const syntax* nodes, std::size_t size, const Visit& visit) {
  for (const syntax* node = nodes; node != nodes + size; ++node) {
    if (node->what == form::op || node->what == form::op_list)
      for_each_entry(*node->name, [&](const symbol& op) { visit(&node_op(op)); });
  }
}

enum class term_kind : std::uint8_t {
  leaf,
  number,
  literal,  // one that is no number: `name` leads to a function that gives it
  operation,
  field,  // a node, and then a number or a literal: the value of its field `name`
};

struct term_part {
  term_kind kind;
  const symbol* name;  // of a leaf or an operator
  int operand_count;
  int size;      // of the subtree
  scalar value;  // only a number has more than the type
};

// Not constexpr: reaching one stops the compiler, which then prints its name.
inline void a_test_term_holds_only_operators_numbers_and_leaves() {}
inline void a_test_term_has_an_operator_with_the_wrong_number_of_operands() {}
inline void a_test_term_is_written_with_the_binary_operator_and_not_its_chain() {}
inline void a_test_term_gives_a_field_only_a_number_or_a_literal() {}
inline void a_number_in_a_test_term_does_not_fit_its_type() {}

// A term has no root to give it a type, so its types come from its leaves.
class term_lowering {
 public:
  // `out` has room for a part for each node, and gets them in prefix order.
  constexpr term_lowering(const syntax* nodes, term_part* out) : nodes_(nodes), out_(out) {}

  constexpr void run() { add(0, std::nullopt); }

 private:
  constexpr void add(int at, std::optional<scalar_type> stated) {
    const syntax& node = nodes_[at];
    if (node.what == form::with_type) return add(at + 2, type_literal_of(nodes_[at + 1]));
    if (node.what == form::op) return add_operation(at, stated);
    if (node.what == form::payload) return add_field(at, stated);
    term_part& made = out_[count_++];
    made = {term_kind::leaf, node.name, 0, 1, {0, stated.value_or(int_type())}};
    if (node.what == form::capture) return;
    if (node.what == form::other_literal) return void(made.kind = term_kind::literal);
    if (node.what != form::literal) a_test_term_holds_only_operators_numbers_and_leaves();
    made.kind = term_kind::number;
    made.value = literal_of(node);
    if (stated) convert(made.value, *stated);
  }

  constexpr void add_field(int at, std::optional<scalar_type> stated) {
    const int own = count_++;
    add(at + 1, stated);
    const int value = operand_at(nodes_, at, 1);
    if (!is_bare(value)) a_test_term_gives_a_field_only_a_number_or_a_literal();
    add(value, std::nullopt);
    out_[own] = {term_kind::field, nodes_[at].name, 2, count_ - own, out_[own + 1].value};
  }

  constexpr bool is_bare(int at) const {
    return nodes_[at].what == form::literal || nodes_[at].what == form::other_literal;
  }

  static constexpr void convert(scalar& number, scalar_type type) {
    if (!number.to(type)) a_number_in_a_test_term_does_not_fit_its_type();
    number = *number.to(type);
  }

  // Bare numbers take the type of their first sibling that is not one, or else of the first number.
  constexpr void add_operation(int at, std::optional<scalar_type> stated) {
    const symbol& op = *nodes_[at].name;
    const int arity = nodes_[at].arity;
    if (is_chain(op)) a_test_term_is_written_with_the_binary_operator_and_not_its_chain();
    if (op.arity != variadic && op.arity != arity)
      a_test_term_has_an_operator_with_the_wrong_number_of_operands();
    const int own = count_++;
    for (int i = 0; i < arity; ++i) add(operand_at(nodes_, at, i), std::nullopt);
    std::optional<scalar_type> sibling;
    for (const bool numbers : {false, true}) {
      for (int i = 0, child = own + 1; i < arity; ++i, child += out_[child].size) {
        const bool is_number = is_bare(operand_at(nodes_, at, i));
        if (is_number != numbers || (i == 0 && op.has(conditional))) continue;
        scalar& value = out_[child].value;
        if (!sibling) sibling = std::optional(value.type);
        if (is_number && !value.type.is_boolean()) convert(value, *sibling);
      }
    }
    const scalar_type type =
        stated.value_or(op.has(comparison) ? bool_type() : sibling.value_or(int_type()));
    out_[own] = {term_kind::operation, &op, arity, count_ - own, {0, type}};
  }

  const syntax* nodes_;
  term_part* out_;
  int count_ = 0;
};

}  // namespace graft::detail::resolved
