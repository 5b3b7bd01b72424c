// Random formulas keep their value, and come out expanded and collected.
#include "algebra/normaliser.hpp"

#include <cstddef>
#include <cstdint>
#include <map>
#include <set>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <variant>

#include <graft/ir/walk.hpp>

#include "algebra/formula.hpp"
#include "algebra/parser.hpp"
#include "algebra/printer.hpp"
#include "support/catch.hpp"

namespace algebra_tests {

using namespace algebra;
namespace ops = graft::ops;

normal_form normal(store& terms, const std::string& text) {
  return normalise(terms, std::get<term>(parse(terms, text)), 1'000'000);
}

// In a store of its own, so that the result cannot depend on what was made before.
std::string normal_text(const std::string& text) {
  store terms;
  const normal_form result = normal(terms, text);
  REQUIRE(result.why == fault::none);
  return to_text(terms, result.node, SIZE_MAX).value();
}

residue evaluate(const store& terms, term root, const point<residue>& at) {
  return graft::fold_up<residue>(root, [&](term own, std::span<residue> parts) {
    if (own.is(ops::variable)) return at[static_cast<std::size_t>(own.name()[0] - 'x')];
    if (own.is(ops::constant))
      return residue(terms.value(own).numerator) * inverse(residue(terms.value(own).denominator));
    if (own.is(power)) return to_the(parts[0], terms.value(own.operand(1)).numerator);
    if (own.is(sine)) return sin(parts[0]);
    if (own.is(cosine)) return cos(parts[0]);
    if (own.is(exponential)) return exp(parts[0]);
    if (own.is(logarithm)) return log(parts[0]);
    residue total(own.is(sum) ? 0 : 1);
    for (const residue part : parts) total = own.is(sum) ? total + part : total * part;
    return total;
  });
}

// The exponent of each base of a summand. Its number is left out, and the order does not count.
std::map<std::uint32_t, std::int64_t> exponents(const store& terms, term summand) {
  std::map<std::uint32_t, std::int64_t> all;
  for (std::size_t i = 0; i < (summand.is(product) ? summand.arity() : 1); ++i) {
    const term factor = summand.is(product) ? summand.operand(i) : summand;
    if (factor.is(power)) {
      all[factor.operand(0).id()] += terms.value(factor.operand(1)).numerator;
    } else if (!factor.is(ops::constant)) {
      ++all[factor.id()];
    }
  }
  return all;
}

bool is_collected(const store& terms, term own) {
  if (own.is(power)) {
    const term base = own.operand(0);
    const std::int64_t exponent = terms.value(own.operand(1)).numerator;
    if (base.is(ops::constant) || base.is(product) || base.is(power)) return false;
    return exponent < 0 || (exponent > 1 && !base.is(sum));
  }
  if (!own.is(sum) && !own.is(product)) return !own.is(diff);
  std::set<std::map<std::uint32_t, std::int64_t>> summands;
  std::size_t numbers = 0;
  for (std::size_t i = 0; i < own.arity(); ++i) {
    const term operand = own.operand(i);
    if (operand.is(sum) || (own.is(product) && operand.is(product))) return false;
    summands.insert(exponents(terms, operand));
    if (!operand.is(ops::constant)) continue;
    const rational number = terms.value(operand);
    if (++numbers > 1 || number == rational{0} || (own.is(product) && number == rational{1}))
      return false;
  }
  const std::size_t distinct =
      own.is(sum) ? summands.size() : exponents(terms, own).size() + numbers;
  return own.arity() > 1 && distinct == own.arity();
}

bool is_collected_throughout(const store& terms, term root) {
  return graft::walk(root, [&](term own) {
    return is_collected(terms, own) ? graft::walk_step::descend : graft::walk_step::stop;
  });
}

TEST_CASE("the test of being collected refuses what is not") {
  for (const char* text : {"x*y + 2*y*x", "x + x", "x*x^2", "2*x*3", "x*(y + 1)", "(x + 1)^2",
                           "sin(x + 0)", "1*x", "x^1", "diff(x, x)", "x + 1 + 2"}) {
    store terms;
    CAPTURE(text);
    CHECK_FALSE(is_collected_throughout(terms, std::get<term>(parse(terms, text))));
  }
}

TEST_CASE("random formulas keep their value, are collected, and print as they read") {
  int sums_compared = 0;
  int derivatives_compared = 0;
  for (std::uint64_t seed = 0; seed < 1000; ++seed) {
    support::random dice(seed);
    const formula input = random_formula(dice, 4, false);
    const std::string text = text_of(input);
    CAPTURE(seed, text);
    point<residue> at;
    for (residue& coordinate : at) coordinate = residue(dice.between(1, 2'000'000'000));
    residue expected;
    try {
      expected = value_of(input, at);
    } catch (const std::domain_error&) {
      continue;
    }
    store terms;
    const normal_form result = normal(terms, text);
    REQUIRE(result.why == fault::none);
    const std::string printed = to_text(terms, result.node, SIZE_MAX).value();
    CAPTURE(printed);
    REQUIRE(is_collected_throughout(terms, result.node));
    REQUIRE((evaluate(terms, result.node, at) == expected));
    REQUIRE(normal_text(printed) == printed);
    sums_compared += result.node.is(sum) ? 1 : 0;
    derivatives_compared += input.kind == form::diff && expected != residue(0) ? 1 : 0;
  }
  CHECK(sums_compared > 150);
  CHECK(derivatives_compared > 30);
}

TEST_CASE("equal polynomials print alike, however they are written") {
  for (std::uint64_t seed = 0; seed < 60; ++seed) {
    support::random dice(seed);
    const auto random_text = [&] { return text_of(random_formula(dice, 3, true), 3); };
    const std::string p = random_text();
    const std::string q = random_text();
    const std::string r = random_text();
    CAPTURE(p, q, r);
    const auto normal_of = [&](std::string_view shape) {
      std::string text;
      for (const char at : shape)
        text += at == 'P' ? p : at == 'Q' ? q : at == 'R' ? r : std::string{at};
      return normal_text(text);
    };
    REQUIRE(normal_of("P*(Q + R)") == normal_of("R*P + Q*P"));
    REQUIRE(normal_of("(P + Q)*(P - Q) + R") == normal_of("R - Q^2 + P^2"));
    REQUIRE(normal_of("diff(P*Q, x)") == normal_of("Q*diff(P, x) + diff(Q, x)*P"));
  }
}

TEST_CASE("sums that are long enough to be edited in place keep their value") {
  const point<residue> at{residue(12345), residue(-777), residue(31337)};
  for (std::uint64_t seed = 0; seed < 6; ++seed) {
    support::random dice(seed);
    formula input{form::number, 0, {}};
    for (int i = 0; i < 100; ++i)
      input = {form::add, 0, {std::move(input), random_formula(dice, 3, true)}};
    store terms;
    const normal_form result = normal(terms, text_of(input));
    CAPTURE(seed);
    REQUIRE(result.why == fault::none);
    REQUIRE(result.node.arity() > 16);
    REQUIRE(is_collected_throughout(terms, result.node));
    REQUIRE((evaluate(terms, result.node, at) == value_of(input, at)));
  }
}

TEST_CASE("fractions are exact up to 64 bits, and fail beyond") {
  constexpr rational largest{INT64_MAX};
  CHECK((rational{1, 6} + rational{1, 3} == rational{1, 2}));
  CHECK((rational{1, 6} + rational{-1, 6} == rational{0}));
  CHECK((rational{INT64_MAX, 2} + rational{INT64_MAX, 2} == largest));
  CHECK((largest * rational{2, INT64_MAX} == rational{2}));
  CHECK((largest + rational{1} == too_large));
  CHECK((-largest + rational{-1} == too_large));
  CHECK((rational{1, INT64_MAX} * rational{1, 2} == too_large));
  CHECK((raise(rational{2}, rational{62}) == rational{std::int64_t{1} << 62U}));
  CHECK((raise(rational{2}, rational{63}) == too_large));
  CHECK((raise(rational{-2, 3}, rational{-3}) == rational{-27, 8}));
  CHECK((raise(rational{-1}, largest) == rational{-1}));
  CHECK((raise(rational{0}, rational{-2}) == undefined));
}

}  // namespace algebra_tests
