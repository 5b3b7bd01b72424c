// Prints a term as an S-expression, such as `(+ p (* q 2))`, at any depth.
#pragma once

#include <charconv>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <type_traits>

#include <graft/ir/detail/read.hpp>
#include <graft/ir/detail/stack.hpp>

namespace graft {
namespace detail {

// `Text` is a `std::string`, or a buffer like it: clang cannot use libstdc++ 12's at compile time.

template <class Text>
constexpr void append_digits(Text& out, std::uint64_t number) {
  char digits[20]{};
  std::size_t first = sizeof digits;
  do {
    digits[--first] = static_cast<char>('0' + number % 10);
    number /= 10;
  } while (number != 0);
  out += std::string_view(digits + first, sizeof digits - first);
}

// For compiler messages only: `std::to_chars` is not constexpr, so this keeps six decimals.
template <class Text>
constexpr void append_rough_float(Text& out, scalar number) {
  if (number.bits < 0) out += '-';
  double magnitude = number.bits < 0 ? -number.as_double() : number.as_double();
  std::uint64_t exponent = 0;
  for (; magnitude >= 1e12 && exponent <= 308; ++exponent) magnitude /= 10;
  if (!(magnitude < 1e12)) {
    out += exponent == 0 ? "nan" : "inf";
    return;
  }
  const auto millionths = (static_cast<std::uint64_t>(magnitude * 2e6) + 1) / 2;
  append_digits(out, millionths / 1000000);
  const std::size_t point = out.size();
  append_digits(out, millionths % 1000000 + 1000000);
  out[point] = '.';
  while (out.size() > point + 2 && out.back() == '0') out.pop_back();
  if (exponent == 0) return;
  out += 'e';
  append_digits(out, exponent);
}

template <class Text>
void append_float(Text& out, scalar number) {
  char digits[32];
  char* const limit = digits + sizeof digits;
  const char* end = number.type.bits < 64
                        ? std::to_chars(digits, limit, static_cast<float>(number.as_double())).ptr
                        : std::to_chars(digits, limit, number.as_double()).ptr;
  const std::string_view written(digits, static_cast<std::size_t>(end - digits));
  out += written;
  if (written.find_first_of(".en") == std::string_view::npos) out += ".0";
}

template <class Text>
constexpr void append_scalar(Text& out, scalar number) {
  const auto bits = static_cast<std::uint64_t>(number.bits);
  if (number.type.is_boolean()) {
    out += bits != 0 ? "true" : "false";
  } else if (number.type.is_integer()) {
    const bool negative = number.type.is_signed() && number.bits < 0;
    if (negative) out += '-';
    append_digits(out, negative ? 0 - bits : bits);
  } else if (std::is_constant_evaluated()) {
    append_rough_float(out, number);
  } else {
    append_float(out, number);
  }
}

// A constant's value, a leaf's label, or an operator's name and then its label.
template <class Text, class Ir>
constexpr void append_head(Text& out, const Ir& ir, view_t<Ir> view) {
  if constexpr (std::integral<value_t<Ir>>) {
    if (is_constant(ir, view)) return append_scalar(out, scalar::of(ir.value_of(view)));
  } else if constexpr (std::same_as<value_t<Ir>, scalar>) {
    if (is_constant(ir, view)) return append_scalar(out, ir.value_of(view));
  }
  const symbol& op = symbol_of(ir, view);
  if constexpr (requires { ir.label(view); }) {
    const auto& label = detail::label(ir, view);
    if (const std::string_view letters = label; !letters.empty()) {
      if (op.arity != 0 && op.id != unlisted_kind::op.id) (out += op.name) += ' ';
      out += letters;
      return;
    }
  }
  if constexpr (requires { arithmetic_t<Ir>::to_text(ir.value_of(view)); }) {
    if (is_constant(ir, view)) {
      out += arithmetic_t<Ir>::to_text(ir.value_of(view));
      return;
    }
  }
  out += op.name;
}

template <class Text, class Ir>
constexpr void append_term(Text& out, const Ir& ir, view_t<Ir> view) {
  struct frame {
    view_t<Ir> view;
    std::size_t next;
    std::size_t arity;
  };
  stack<frame> frames;
  while (true) {
    const std::size_t count = arity(ir, view);
    if (count != 0 || table_of<Ir>::arities[kind_index(ir, view)] != 0) {
      out += '(';
      frames.push({view, 0, count});
    }
    append_head(out, ir, view);
    for (; !frames.empty() && frames.top().next == frames.top().arity; frames.drop()) out += ')';
    if (frames.empty()) return;
    out += ' ';
    view = operand(ir, frames.top().view, frames.top().next++);
  }
}

}  // namespace detail

/// Appends the term to `out`. A shared node is written out at each use.
template <class Node, readable_ir Ir = ir_traits<Node>>
void print(std::string& out, const Node& root, const Ir& ir = {}) {
  detail::append_term(out, ir, detail::borrow(ir, root));
}

template <class Node, readable_ir Ir = ir_traits<Node>>
std::string to_string(const Node& root, const Ir& ir = {}) {
  std::string out;
  graft::print(out, root, ir);
  return out;
}

}  // namespace graft
