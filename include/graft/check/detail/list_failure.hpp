// Says why the search of a variant's lists finds no match, from the furthest step that it reaches.
#pragma once

#include <string>

#include <graft/check/detail/plain_pattern.hpp>
#include <graft/match/detail/list_program.hpp>

namespace graft::detail::check {

inline std::string list_failure(const resolved::rule& rule, const variant& pattern,
                                const list_program& program, int furthest) {
  // A test belongs to the operand that was taken last.
  while (program.steps[furthest].code <= list_code::guard && furthest != 0) --furthest;
  const list_step& step = program.steps[furthest];
  const list_shape& shape = program.lists[step.list];
  std::string list;
  append_pattern(list, rule, pattern, pattern.lists[step.list].position);
  std::string out;
  switch (step.code) {
    case list_code::open:
      out = list + (shape.has_rest ? " needs at least " : " needs exactly ");
      append_digits(out, static_cast<std::size_t>(shape.skipped + shape.patterns));
      return out + (shape.skipped + shape.patterns == 1 ? " operand" : " operands");
    case list_code::pick:
    case list_code::seek:
    case list_code::take:
      append_pattern(out = "no operand is left for ", rule, pattern, step.position);
      return out + " that fits it and the captures before it";
    case list_code::close:
      return "operands are left over after " + list;
    case list_code::keep_order:
      return "operands with effects stand in another order than " + list + " is written in";
    default:
      return "no run of operands is left for " +
             std::string(rule.slot_table[step.slot].name->name) +
             "; a repeated one must be equal, and have no effects";
  }
}

}  // namespace graft::detail::check
