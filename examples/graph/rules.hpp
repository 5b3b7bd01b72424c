// The rules behind --simplify. They hold in 32-bit arithmetic that wraps round.
#pragma once

#include <graft/pattern/dsl.hpp>
#include <graft/pattern/rule.hpp>

namespace cps {

inline constexpr auto algebra = [] {
  using namespace graft::dsl;
  using namespace graft::placeholders;
  return graft::rules(
      rule<"fold-add">(c0 + c1, fold(c0 + c1)), rule<"fold-sub">(c0 - c1, fold(c0 - c1)),
      rule<"fold-mul">(c0 * c1, fold(c0 * c1)), rule<"fold-equal">(c0 == c1, fold(c0 == c1)),
      rule<"fold-less">(c0 < c1, fold(c0 < c1)), rule<"add-zero">(comm(x + 0), x),
      rule<"sub-zero">(x - 0, x), rule<"sub-self">(x - x, 0), rule<"mul-one">(comm(x * 1), x),
      rule<"mul-zero">(comm(x * 0), 0),
      rule<"gather-add">(comm(comm(x + c0) + c1), x + fold(c0 + c1)),
      rule<"equal-self">(x == x, true));
}();

}  // namespace cps
