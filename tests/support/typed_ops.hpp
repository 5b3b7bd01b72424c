// The operators of the two typed test IRs, and what they compute.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <stdexcept>
#include <string_view>
#include <vector>

#include <graft/ir/detail/config.hpp>
#include <graft/ir/traits.hpp>

#include "support/parse.hpp"
#include "support/test_ops.hpp"

namespace support {

// Sparse on purpose: the dense case is covered by the other IRs.
GRAFT_SILENCE_GCC("-Wshadow")  // it takes these scoped names to hide the tags
enum class Op : int {
  constant = 1000,
  variable,
  tick,
  add = 2000,
  sub,
  mul,
  div,
  neg,
  min,
  max,
  fma,
  shl,
  bit_and,
  bit_or,
  lt,
  le,
  gt,
  ge,
  eq,
  logical_and,
  logical_or,
  logical_not,
  select,
  convert,
  call,
  seq,
  once,
  copy,
  widen,
  f,
  same,
  list
};
GRAFT_END_SILENCE

template <auto IsHypot>
using typed_kinds = graft::kinds<
    graft::kind<graft::ops::constant, Op::constant>,
    graft::kind<graft::ops::variable, Op::variable>, graft::kind<tick, Op::tick>,
    graft::kind<graft::ops::add, Op::add>, graft::kind<graft::ops::sub, Op::sub>,
    graft::kind<graft::ops::mul, Op::mul>, graft::kind<graft::ops::div, Op::div>,
    graft::kind<graft::ops::neg, Op::neg>, graft::kind<graft::ops::min, Op::min>,
    graft::kind<graft::ops::max, Op::max>, graft::kind<graft::ops::fma, Op::fma>,
    graft::kind<graft::ops::shl, Op::shl>, graft::kind<graft::ops::bit_and, Op::bit_and>,
    graft::kind<graft::ops::bit_or, Op::bit_or>, graft::kind<graft::ops::lt, Op::lt>,
    graft::kind<graft::ops::le, Op::le>, graft::kind<graft::ops::gt, Op::gt>,
    graft::kind<graft::ops::ge, Op::ge>, graft::kind<graft::ops::eq, Op::eq>,
    graft::kind<graft::ops::logical_and, Op::logical_and>,
    graft::kind<graft::ops::logical_or, Op::logical_or>,
    graft::kind<graft::ops::logical_not, Op::logical_not>,
    graft::kind<graft::ops::select, Op::select>, graft::kind<graft::ops::convert, Op::convert>,
    graft::kind_if<hypot, Op::call, IsHypot>, graft::kind<call, Op::call>,
    graft::kind<seq, Op::seq>, graft::kind<saved, Op::once>, graft::kind<copy, Op::copy>,
    graft::kind<widen, Op::widen>, graft::kind<f, Op::f>, graft::kind<same, Op::same>,
    graft::kind<list, Op::list>>;

// What a node is, apart from its operands.
struct typed_head {
  Op op;
  graft::scalar_type type;
  std::int64_t bits = 0;
  std::string name{};
  int line = 0;
  bool opaque = false;

  bool same_payload(const typed_head& other) const {
    return bits == other.bits && name == other.name;
  }
};

// Integers default to 32 bits. `tick1` is an effect, and `(call.g ...)` calls `g`.
inline typed_head read_typed_head(const head& own, std::span<const graft::scalar_type> operands) {
  typed_head made{Op::variable, own.type.value_or(graft::int_type(32)), 0, own.text, own.line,
                  own.opaque};
  if (own.number) {
    const graft::scalar_type type = own.number->type.is_integer() ? made.type : own.number->type;
    return {Op::constant, type, own.number->bits, "", own.line, own.opaque};
  }
  if (own.text.starts_with("tick")) made.op = Op::tick;
  if (!own.applied) return made;
  if (own.text.starts_with("call.")) {
    made.op = Op::call;
    made.name = own.text.substr(5);
    return made;
  }
  using table = graft::detail::kind_table<typed_kinds<nullptr>>;
  const std::size_t kind = kind_named<typed_kinds<nullptr>>(own.text);
  const graft::detail::symbol& op = *table::symbols[kind];
  made.op = static_cast<Op>(table::values[kind]);
  made.name.clear();
  if (!own.type && !operands.empty()) {
    made.type = op.has(graft::comparison) ? graft::bool_type()
                                          : operands[op.has(graft::conditional) ? 1 : 0];
  }
  return made;
}

struct outcome {
  std::int64_t value = 0;
  std::vector<std::string> effects;

  friend bool operator==(const outcome&, const outcome&) = default;
};

// Integer arithmetic wraps at the width of the type.
inline std::int64_t wrap(std::uint64_t bits, graft::scalar_type type) {
  const unsigned spare = 64U - type.bits;
  return type.is_signed() ? static_cast<std::int64_t>(bits << spare) >> spare
                          : static_cast<std::int64_t>(bits << spare >> spare);
}

// One node, given the values of all its operands. `seed` picks the values of variables.
inline std::int64_t compute(const typed_head& own, std::span<const std::int64_t> in,
                            std::uint64_t seed, outcome& state) {
  const auto bits = [&](std::size_t index) { return static_cast<std::uint64_t>(in[index]); };
  const auto wrapped = [&](std::uint64_t value) { return wrap(value, own.type); };
  switch (own.op) {
    case Op::constant:
      return own.bits;
    case Op::variable:
      return wrapped(graft::detail::mix_hash(seed, graft::detail::hash_text(own.name)) % 9 - 4);
    case Op::tick:
      state.effects.push_back(own.name);
      return wrapped(state.effects.size());
    case Op::add:
      return wrapped(bits(0) + bits(1));
    case Op::sub:
      return wrapped(bits(0) - bits(1));
    case Op::mul:
      return wrapped(bits(0) * bits(1));
    case Op::neg:
      return wrapped(0 - bits(0));
    case Op::min:
      return std::min(in[0], in[1]);
    case Op::max:
      return std::max(in[0], in[1]);
    case Op::fma:
      return wrapped(bits(0) * bits(1) + bits(2));
    case Op::shl:
      return wrapped(bits(0) << (bits(1) & 31U));
    case Op::bit_and:
    case Op::logical_and:
      return wrapped(bits(0) & bits(1));
    case Op::bit_or:
    case Op::logical_or:
      return wrapped(bits(0) | bits(1));
    case Op::lt:
      return in[0] < in[1] ? 1 : 0;
    case Op::le:
      return in[0] <= in[1] ? 1 : 0;
    case Op::gt:
      return in[0] > in[1] ? 1 : 0;
    case Op::ge:
      return in[0] >= in[1] ? 1 : 0;
    case Op::eq:
      return in[0] == in[1] ? 1 : 0;
    case Op::logical_not:
      return 1 - in[0];
    case Op::select:
      return in[0] != 0 ? in[1] : in[2];
    case Op::convert:
    case Op::copy:
    case Op::once:
    case Op::widen:
      return wrapped(bits(0));
    case Op::seq:
      return in[1];
    default:
      throw std::invalid_argument("the interpreter does not know this operator");
  }
}

}  // namespace support
