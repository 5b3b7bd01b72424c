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
  capture,        // value: its capture_kind
  anything,       //
  literal,        // value: its bits; arity 0, and the type's code in `detail`
  commute,        // operator; value: 1 if forced
  optional,       // unary operator; value: the group
  single_use,     // pattern
  by_value,       // capture
  named,          // capture, then a pattern or a part of a result
  alternatives,   // patterns...
  guarded,        // a pattern or an arm of a choice, then its guard
  tested,         // pattern; its name leads to the predicate
  instance,       // a named pattern's body, then each parameter and its argument
  function,       // arguments...; its name leads to the lambda
  fold,           // constant expression
  provable,       // condition
  must_simplify,  // result
  choice,         // arms...
  like,           // capture, operands...
  type_of,        // capture
  root_type,      //
  type_literal,   // value: the width; the code in `detail`
  with_type,      // type, result
  guard,          // a rule's clause: condition
  local,          // a rule's clause: constant capture, value
};

enum class capture_kind : std::uint8_t { any, constant, rest };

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

template <text Name, capture_kind Kind>
inline constexpr symbol capture_symbol{
    Name.view(), mix(hash_text(Name.view()), 1000 + static_cast<std::uint64_t>(Kind))};

}  // namespace graft::detail
