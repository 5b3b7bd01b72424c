#include "algebra/terms.hpp"

#include <algorithm>

#include "algebra/order.hpp"

namespace algebra {

std::string_view function_name(term call) {
  if (call.is(sine)) return "sin";
  if (call.is(cosine)) return "cos";
  if (call.is(exponential)) return "exp";
  return call.is(logarithm) ? "log" : "";
}

term store::number(rational value) {
  const auto [entry, is_new] = constants_.try_emplace(value);
  if (is_new) {
    entry->second = nodes_.constant(values_.size());
    values_.push_back(value);
    if (!value.is_number() && !failure_) failure_ = value;
  }
  return entry->second;
}

term store::sum_of(std::vector<term> summands) {
  std::ranges::sort(summands, [&](term a, term b) { return compare_summands(*this, a, b) < 0; });
  return nodes_.make(sum, graft::int_type(), summands);
}

term store::product_of(std::vector<term> factors) {
  std::ranges::sort(factors, [&](term a, term b) { return compare_factors(*this, a, b) < 0; });
  return nodes_.make(product, graft::int_type(), factors);
}

}  // namespace algebra
