// The rule books of graft-blocks.
#pragma once

#include <graft/block/all_rules.hpp>
#include <graft/pattern/rule.hpp>

namespace blocks {

// Integers wrap around, and a fold that would overflow or divide by zero declines.
inline constexpr auto algebra = [] {
  using namespace graft::dsl;
  using namespace graft::placeholders;
  namespace ops = graft::block::ops;
  constexpr graft::op_list<"fold", ops::add, ops::sub, ops::mul, ops::div, ops::mod, ops::min,
                           ops::max>
      arithmetic;
  constexpr graft::op_list<"test", ops::lt, ops::le, ops::gt, ops::ge, ops::eq, ops::ne> test;
  return graft::rules(
      rule<"fold">(arithmetic(c0, c1), fold(arithmetic(c0, c1))),
      rule<"fold-test">(test(c0, c1), fold(test(c0, c1))), rule<"fold-neg">(-c0, fold(-c0)),
      rule<"fold-not">(!c0, fold(!c0)), rule<"add-zero">(comm(x + 0), x),
      rule<"sub-zero">(x - 0, x), rule<"sub-self">(x - x, 0), rule<"mul-one">(comm(x * 1), x),
      rule<"mul-zero">(comm(x * 0), 0), rule<"gather">((x + c0) + c1, x + fold(c0 + c1)),
      rule<"not-not">(!!x, x), rule<"and-true">(comm(x && true), x),
      rule<"and-false">(comm(x && false), false), rule<"or-true">(comm(x || true), true),
      rule<"or-false">(comm(x || false), x), rule<"assert-true">(ops::assertion(true), true));
}();

inline constexpr auto memory_book =
    graft::block::standard_rules + graft::block::patterns<algebra> + graft::block::memory_rules;

// Two blockers stay: without them, iterations would come to share an allocation.
inline constexpr auto plain_book =
    graft::block::without<"unexistentialise", "decertify", "branch-memory">(memory_book);

// graft-blocks adds these to either book.
inline constexpr auto array_rules = graft::block::condition_rules + graft::block::cse_rules +
                                    graft::block::index_rules + graft::block::operation_rules;
inline constexpr auto full_book = plain_book + array_rules;
inline constexpr auto full_memory_book = memory_book + array_rules;

}  // namespace blocks
