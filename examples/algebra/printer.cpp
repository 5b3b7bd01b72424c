#include "algebra/printer.hpp"

#include <utility>

#include "algebra/parts.hpp"

namespace algebra {
namespace {

class printer {
 public:
  printer(const store& terms, std::size_t limit) : terms_(terms), limit_(limit) {}

  std::optional<std::string> text_of(term whole) {
    expression(whole);
    return is_full() ? std::nullopt : std::optional(std::move(text_));
  }

 private:
  bool is_full() const { return text_.size() > limit_; }

  void expression(term whole) {
    const std::size_t count = whole.is(sum) ? whole.arity() : 1;
    for (std::size_t i = 0; i < count && !is_full(); ++i) {
      const monomial summand(terms_, whole.is(sum) ? whole.operand(i) : whole);
      const bool is_negative = summand.coefficient().numerator < 0;
      if (i != 0) text_ += is_negative ? " - " : " + ";
      if (i == 0 && is_negative) text_ += '-';
      factors(is_negative ? -summand.coefficient() : summand.coefficient(), summand);
    }
  }

  // As in `3*x/2/y`.
  void factors(rational size, const monomial& summand) {
    const std::size_t start = text_.size();
    if (size.numerator != 1) text_ += std::to_string(size.numerator);
    for (std::size_t i = 0; i < summand.size(); ++i) {
      if (is_divisor(summand.factor(i))) continue;
      if (text_.size() != start) text_ += '*';
      raised(base_of(summand.factor(i)), exponent_of(terms_, summand.factor(i)));
    }
    if (text_.size() == start) text_ += '1';
    if (size.denominator != 1) text_ += '/' + std::to_string(size.denominator);
    for (std::size_t i = 0; i < summand.size(); ++i) {
      if (!is_divisor(summand.factor(i))) continue;
      text_ += '/';
      raised(base_of(summand.factor(i)), -exponent_of(terms_, summand.factor(i)));
    }
  }

  // `(x + 1)^-2` is not written `1/(x + 1)^2`, whose divisor would be expanded when it is read.
  bool is_divisor(term factor) const {
    const rational exponent = exponent_of(terms_, factor);
    return base_of(factor).is(sum) ? exponent == rational{-1} : exponent.numerator < 0;
  }

  void raised(term base, rational exponent) {
    if (base.is(graft::ops::variable)) {
      text_ += base.name();
    } else {
      text_.append(function_name(base)).push_back('(');
      expression(base.is(sum) ? base : base.operand(0));
      text_ += ')';
    }
    if (exponent != rational{1}) text_ += '^' + std::to_string(exponent.numerator);
  }

  const store& terms_;
  std::size_t limit_;
  std::string text_;
};

}  // namespace

std::optional<std::string> to_text(const store& terms, term normal, std::size_t limit) {
  return printer(terms, limit).text_of(normal);
}

}  // namespace algebra
