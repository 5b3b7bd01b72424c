// Reads any term as a coefficient times factors, and any factor as a power.
#pragma once

#include <cstddef>

#include "algebra/terms.hpp"

namespace algebra {

class monomial {
 public:
  monomial(const store& terms, term whole) : whole_(whole) {
    if (whole.is(product)) end_ = whole.arity();
    if (end_ != 0 && factor(0).is(graft::ops::constant)) {
      coefficient_ = terms.value(factor(0));
      first_ = 1;
    }
  }

  rational coefficient() const { return coefficient_; }
  std::size_t size() const { return end_ - first_; }
  term factor(std::size_t index) const {
    return whole_.is(product) ? whole_.operand(first_ + index) : whole_;
  }

 private:
  term whole_;
  rational coefficient_{1};
  std::size_t first_ = 0;
  std::size_t end_ = 1;
};

inline term base_of(term factor) { return factor.is(power) ? factor.operand(0) : factor; }

inline rational exponent_of(const store& terms, term factor) {
  return factor.is(power) ? terms.value(factor.operand(1)) : rational{1};
}

}  // namespace algebra
