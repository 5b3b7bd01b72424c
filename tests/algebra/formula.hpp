// Random formulas with their text and their value. They share no code with the example.
#pragma once

#include <array>
#include <cstddef>
#include <stdexcept>
#include <string>
#include <vector>

#include "algebra/field.hpp"
#include "support/random.hpp"

namespace algebra_tests {

template <class Number>
using point = std::array<Number, 3>;  // x, y and z

enum class form { number, name, add, sub, mul, neg, power, div, sin, cos, exp, log, diff };

struct formula {
  form kind;
  int number;  // a value, an exponent, or the index of a variable
  std::vector<formula> parts;
};

inline constexpr int most_derivatives = 2;  // inside one another

// A polynomial has only the forms up to `power`, and no negative exponent.
inline formula random_formula(support::random& dice, int depth, bool is_polynomial,
                              int derivatives = most_derivatives) {
  if (depth == 0 || dice.one_in(12)) {
    return dice.one_in(4) ? formula{form::number, dice.between(0, 3), {}}
                          : formula{form::name, dice.between(0, 2), {}};
  }
  const form last = is_polynomial || dice.one_in(2) ? form::power : form::log;
  formula made{static_cast<form>(dice.between(static_cast<int>(form::add), static_cast<int>(last))),
               dice.between(0, 2),
               {}};
  if (!is_polynomial && derivatives > 0 && dice.one_in(5)) {
    made.kind = form::diff;
    --derivatives;
  }
  if (made.kind == form::power) made.number = dice.between(is_polynomial ? 0 : -2, 3);
  const bool is_binary = made.kind <= form::mul || made.kind == form::div;
  for (int i = 0; i < (is_binary ? 2 : 1); ++i)
    made.parts.push_back(random_formula(dice, depth - 1, is_polynomial, derivatives));
  return made;
}

// With no more parentheses than precedence asks for. `level` is 0 in a sum, 1 in a product, 2 for a
// divisor and 3 for a base.
inline std::string text_of(const formula& own, int level = 0) {
  const auto part = [&](std::size_t index, int inner) { return text_of(own.parts[index], inner); };
  const auto at = [&](int binds, const std::string& text) {
    return binds < level ? '(' + text + ')' : text;
  };
  const auto name = [&] { return std::string(1, static_cast<char>('x' + own.number)); };
  // clang-format off
  switch (own.kind) {
    case form::number: return std::to_string(own.number);
    case form::name: return name();
    case form::add: return at(0, part(0, 0) + " + " + part(1, 0));
    case form::sub: return at(0, part(0, 0) + " - " + part(1, 1));
    case form::mul: return at(1, part(0, 1) + '*' + part(1, 1));
    case form::div: return at(1, part(0, 1) + '/' + part(1, 2));
    case form::neg: return at(2, '-' + part(0, 2));
    case form::power: return at(2, part(0, 3) + '^' + std::to_string(own.number));
    case form::sin: return "sin(" + part(0, 0) + ')';
    case form::cos: return "cos(" + part(0, 0) + ')';
    case form::exp: return "exp(" + part(0, 0) + ')';
    case form::log: return "log(" + part(0, 0) + ')';
    default: return "diff(" + part(0, 0) + ", " + name() + ')';
  }
  // clang-format on
}

// Throws `std::domain_error` on a division by zero.
template <int Derivatives = most_derivatives, class Number>
Number value_of(const formula& own, const point<Number>& at) {
  const auto part = [&](std::size_t index) { return value_of<Derivatives>(own.parts[index], at); };
  const auto variable = static_cast<std::size_t>(own.number);
  // clang-format off
  switch (own.kind) {
    case form::number: return Number(own.number);
    case form::name: return at[variable];
    case form::add: return part(0) + part(1);
    case form::sub: return part(0) + Number(-1) * part(1);
    case form::mul: return part(0) * part(1);
    case form::div: return part(0) * inverse(part(1));
    case form::neg: return Number(-1) * part(0);
    case form::power: return to_the(part(0), own.number);
    case form::sin: return sin(part(0));
    case form::cos: return cos(part(0));
    case form::exp: return exp(part(0));
    case form::log: return log(part(0));
    default: break;
  }
  // clang-format on
  if constexpr (Derivatives == 0) {
    throw std::logic_error("too many derivatives");
  } else {
    point<dual<Number>> moving;
    for (std::size_t i = 0; i < at.size(); ++i) moving[i] = {at[i], Number(i == variable ? 1 : 0)};
    return value_of<Derivatives - 1>(own.parts[0], moving).slope;
  }
}

}  // namespace algebra_tests
