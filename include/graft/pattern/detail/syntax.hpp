// The flat form in which patterns, guards and results are written down: nodes in prefix order.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include <graft/ir/op.hpp>
#include <graft/ir/scalar.hpp>

namespace graft::detail {

// Operands are listed after each name.
enum class form : std::uint8_t {
  op,             // operands...
  op_list,        // operands...
  op_value,       // an operator or a list that is not called, in a guard
  capture,        // value: its capture_kind
  anything,       // value: 1 if it may have effects
  literal,        // value: its bits; arity 0, and the type's code in `detail`
  commute,        // operator; value: 1 if forced
  any_order,      // variadic operator
  optional,       // unary operator; value: the group
  single_use,     // pattern
  repetition,     // capture; value: its sameness
  named,          // capture, then a pattern or a part of a result
  alternatives,   // patterns...
  guarded,        // a pattern or an arm of a choice, then its guard
  with_local,     // an arm of a choice, a capture, its value
  tested,         // pattern; its name leads to the predicate; value: 1 if that counts uses
  payload,        // a pattern or a new node, then a value; its name leads to the field
  instance,       // a named pattern's body, then each parameter and its argument
  function,       // arguments...; its name leads to the lambda
  other_literal,  // its name leads to a function that gives it
  fold,           // constant expression
  length,         // rest capture
  all_fit,        // rest capture, pattern
  any_fits,       // rest capture, pattern
  map,            // rest capture, capture, result
  provable,       // condition
  must_simplify,  // result
  choice,         // arms...
  like,           // capture, operands...
  type_of,        // capture; value: 1 if a constant's value may tell, where the IR has no types
  root_type,      //
  type_literal,   // value: the width; the code in `detail`
  with_type,      // type, result
  guard,          // a rule's clause: condition
  local,          // a rule's clause: capture, value
};

enum class capture_kind : std::uint8_t { any, constant, rest, type, payload };

// What the occurrences of a repeated capture may differ in.
enum class sameness : std::uint8_t {
  exact,
  by_value,  // the types of constants
  renamed,   // the names that they bind
};

struct syntax {
  form what;
  std::uint8_t detail;
  std::uint16_t arity;
  std::uint16_t size;  // of the subtree
  std::int64_t value;
  const symbol* name;
};

constexpr scalar literal_of(int type_code, std::int64_t bits) {
  const auto code = static_cast<scalar_code>(type_code);
  return {bits, code == scalar_code::boolean ? bool_type() : scalar_type{code, 64}};
}

constexpr scalar literal_of(const syntax& node) { return literal_of(node.detail, node.value); }

constexpr scalar_type type_literal_of(const syntax& node) {
  return {static_cast<scalar_code>(node.detail), static_cast<std::uint8_t>(node.value)};
}

// The index of operand `which` of the node at `at`.
constexpr int operand_at(const syntax* nodes, int at, int which) {
  for (++at; which > 0; --which) at += nodes[at].size;
  return at;
}

// Marks the two kinds of symbol that stand for another. No tag has these properties.
inline constexpr op_property chain_property{1U << 30U};
inline constexpr op_property follower_property{1U << 31U};

// A nest of one binary operator, seen as a variadic one.
struct chain_symbol : symbol {
  const symbol* link;
  bool has_identity;
  scalar identity;
};

constexpr bool is_chain(const symbol& op) { return op.has(chain_property); }
constexpr const chain_symbol& as_chain(const symbol& op) {
  return static_cast<const chain_symbol&>(op);
}
// The operator of the nodes that the symbol matches and builds.
constexpr const symbol& node_op(const symbol& op) { return is_chain(op) ? *as_chain(op).link : op; }

// An entry of an operator list that is whichever operator another list has reached.
struct follower_symbol : symbol {
  const symbol* followed;
};

constexpr bool is_follower(const symbol& entry) { return entry.has(follower_property); }
constexpr const symbol& followed_by(const symbol& entry) {
  return *static_cast<const follower_symbol&>(entry).followed;
}

template <text Name, capture_kind Kind>
inline constexpr symbol capture_symbol{
    Name.view(), mix_hash(hash_text(Name.view()), 1000 + static_cast<std::uint64_t>(Kind))};

}  // namespace graft::detail
