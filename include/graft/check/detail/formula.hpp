// A formula over unknowns, made of total operations. The solver and the exhaustive test both read
// this, so that a rule's meaning is worked out in one place.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include <graft/ir/detail/config.hpp>
#include <graft/ir/detail/stack.hpp>
#include <graft/ir/scalar.hpp>
#include <graft/ir/wide_number.hpp>

namespace graft::detail::check {

// Bit-vectors wrap. A divisor of 0 or a shift out of range gives a value that must not matter.
enum class gate : std::uint8_t {
  literal,
  unknown,  // `value` ranks it: a search sets low ranks first
  negation,
  both,
  either,
  choice,
  same,         // the very same value
  float_equal,  // as IEEE has it
  less,
  at_most,
  add,
  subtract,
  multiply,
  quotient,  // Euclidean for unbounded integers, else truncating
  remainder,
  overflows,  // the gate in `value`, on these inputs
  bit_and,
  bit_or,
  bit_xor,
  shift_left,
  shift_right,
  resize,
  float_negate,
  float_abs,
  float_min,
  float_max,
  float_fma,
  // The parts of the SMT-LIB meaning number `value`. Its operands are in `formula::arguments`.
  written_value,
  written_defined,
  written_poison,
  written_alternative,
};

// The index of a gate. Inputs come before their users.
using wire = int;

struct formula_node {
  gate what;
  scalar_type type;
  wire inputs[3];  // for a written meaning: its first argument, their count, and its value
  std::int64_t value;
  std::string_view name;  // of an unknown to show, or of a written meaning's operator
};

enum unknown_rank : std::uint8_t { flag_rank, constant_rank, wildcard_rank, answer_rank };

template <class = on_demand>
class basic_formula {
 public:
  static constexpr wire no = 0;
  static constexpr wire yes = 1;

  constexpr basic_formula() {
    nodes_.push({gate::literal, bool_type(), {}, 0, {}});
    nodes_.push({gate::literal, bool_type(), {}, 1, {}});
  }

  constexpr int size() const { return static_cast<int>(nodes_.size()); }
  constexpr const formula_node& operator[](wire at) const { return nodes_.data()[at]; }
  constexpr scalar_type type_of(wire at) const { return nodes_.data()[at].type; }

  // Whether the two are written alike.
  constexpr bool same_gate(wire first, wire second) const {
    if (first == second) return true;
    const formula_node& one = (*this)[first];
    const formula_node& other = (*this)[second];
    bool same = one.what == other.what && one.type == other.type && one.value == other.value &&
                one.what != gate::unknown && one.what < gate::written_value;
    for (int i = 0; same && i < 3; ++i) same = same_gate(one.inputs[i], other.inputs[i]);
    return same;
  }

  constexpr wire add(const formula_node& node) {
    nodes_.push(node);
    return size() - 1;
  }
  constexpr wire literal(scalar value) {
    if (value.type.is_boolean()) return value.bits != 0 ? yes : no;
    return add({gate::literal, value.type, {}, value.bits, {}});
  }
  // An unbounded integer, as arithmetic on groups of its digits.
  constexpr wire wide_literal(const wide_number& written, scalar_type type) {
    constexpr std::size_t group = 15;  // hexadecimal digits that a signed 64-bit number holds
    has_wide_literal = true;
    wire whole = literal({0, type});
    for (std::size_t at = 0; at < written.digits.size(); at += group) {
      std::int64_t scale = 1;
      std::int64_t part = 0;
      for (const char digit : written.digits.substr(at, group)) {
        scale *= written.base;
        part = part * written.base + digit_value(digit);
      }
      const wire shifted = compute(gate::multiply, whole, literal({scale, type}));
      whole = compute(gate::add, shifted, literal({written.negative ? -part : part, type}));
    }
    return whole;
  }
  constexpr wire wide_literal(scalar unsigned_value) {
    has_wide_literal = true;
    return resize(literal(unsigned_value), int_type());
  }
  constexpr wire unknown(scalar_type type, unknown_rank rank, std::string_view name = {}) {
    return add({gate::unknown, type, {}, rank, name});
  }
  // The result has the type of the first input.
  constexpr wire compute(gate what, wire first, wire second = no, wire third = no) {
    return add({what, type_of(first), {first, second, third}, 0, {}});
  }
  constexpr wire test(gate what, wire first, wire second) {
    if (what == gate::same && first == second) return yes;
    return add({what, bool_type(), {first, second, no}, 0, {}});
  }
  constexpr wire overflows(gate what, wire first, wire second) {
    return add({gate::overflows, bool_type(), {first, second, no}, static_cast<int>(what), {}});
  }
  constexpr wire resize(wire from, scalar_type type) {
    return type_of(from) == type ? from : add({gate::resize, type, {from, no, no}, 0, {}});
  }

  constexpr wire negation(wire of) {
    if (of <= yes) return yes - of;
    return (*this)[of].what == gate::negation ? (*this)[of].inputs[0] : compute(gate::negation, of);
  }
  constexpr wire both(wire first, wire second) {
    if (first == no || second == no) return no;
    if (first == yes || first == second) return second;
    return second == yes ? first : compute(gate::both, first, second);
  }
  constexpr wire either(wire first, wire second) {
    if (first == yes || second == yes) return yes;
    if (first == no || first == second) return second;
    return second == no ? first : compute(gate::either, first, second);
  }
  constexpr wire choice(wire condition, wire then, wire otherwise) {
    if (condition == yes || then == otherwise) return then;
    if (condition == no) return otherwise;
    return add({gate::choice, type_of(then), {condition, then, otherwise}, 0, {}});
  }

  // Conjunctions are taken apart, so that a search can give up on a partial assignment.
  constexpr void assume(wire condition) {
    const formula_node node = (*this)[condition];
    if (node.what == gate::both) {
      assume(node.inputs[0]);
      assume(node.inputs[1]);
    } else if (node.what == gate::negation && (*this)[node.inputs[0]].what == gate::either) {
      for (int i = 0; i < 2; ++i) assume(negation((*this)[node.inputs[0]].inputs[i]));
    } else if (condition != yes) {
      assumptions.push(condition);
      contradictory = contradictory || condition == no;
    }
  }

  stack<wire> assumptions;
  stack<wire> arguments;  // each value is followed by whether it is poison
  bool contradictory = false;
  bool has_wide_literal = false;

 private:
  stack<formula_node> nodes_;
};
using formula = basic_formula<>;

}  // namespace graft::detail::check
