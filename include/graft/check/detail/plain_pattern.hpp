// Questions about one variant of a rule that all the checks ask, and its text for people.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include <graft/check/detail/message.hpp>
#include <graft/ir/print.hpp>
#include <graft/match/detail/lower.hpp>

namespace graft::detail::check {

constexpr bool is_wildcard(const position& here) { return here.op->id == 0; }
constexpr bool is_constant_at(const position& here) { return here.op->id == ops::constant.id; }

constexpr bool is_inside(const variant& pattern, int at, int outer) {
  while (at > outer) at = pattern.positions[at].parent;
  return at == outer;
}

// Repeated captures make positions equal. This gives each wildcard or constant capture an equal
// position that stands for it: one about which the pattern says the most.
class stand_ins {
 public:
  // With `by_value`, constants that may differ in type count as equal too.
  constexpr stand_ins(const variant& pattern, bool by_value) : pattern_(pattern) {
    for (int i = 0; i < pattern.equality_count; ++i) {
      const equality& same = pattern.equalities[i];
      if (same.by_value && !by_value) continue;
      const int first = of(same.first);
      const int second = of(same.second);
      if (first != second && !replace(second, first)) replace(first, second);
    }
  }

  constexpr int of(int at) const {
    while (next_[at] != 0) at = next_[at] - 1;
    return at;
  }

 private:
  constexpr bool holds(int outer, int at) const {
    const position& here = pattern_.positions[outer = of(outer)];
    for (int i = 0; i < here.arity; ++i) {
      if (holds(here.first + i, at)) return true;
    }
    return outer == at;
  }

  constexpr bool replace(int at, int by) {
    const position& here = pattern_.positions[at];
    const bool says_less = is_wildcard(here) || (is_constant_at(here) && here.literal < 0 &&
                                                 is_constant_at(pattern_.positions[by]));
    // A term that would have to hold itself never matches.
    if (!says_less || holds(by, at)) return false;
    next_[at] = by + 1;
    return true;
  }

  const variant& pattern_;
  int next_[max_positions]{};  // one more than the position; 0 for none
};

// The slot of the rest capture among the position's operands.
constexpr int rest_slot(const lowered_rule& rule, const variant& pattern, int at) {
  slot_mask left = rule.survey.rests & pattern.bound;
  while (pattern.slot_position[__builtin_ctz(left)] != at) left &= left - 1;
  return __builtin_ctz(left);
}

// The name of a capture at the position, the rule's own before those of named patterns.
constexpr std::string_view capture_name(const lowered_rule& rule, const variant& pattern, int at) {
  std::string_view name = "_";
  for (slot_mask left = pattern.positions[at].slots; left != 0; left &= left - 1) {
    const slot& bound = rule.survey.slots[__builtin_ctz(left)];
    if (bound.name->id == 0) continue;
    name = bound.name->name;
    if (bound.scope == 0) break;
  }
  return name;
}

// `Out` is a `std::string` or a `message`.
template <class Out>
constexpr void append_type(Out& out, scalar_type type) {
  constexpr const char* names[] = {"int", "uint", "float", "bool"};
  out += names[static_cast<int>(type.code)];
  if (!type.is_boolean()) append_digits(out, type.bits);
}

template <class Out>
constexpr void append_pattern(Out& out, const lowered_rule& rule, const variant& pattern,
                              int at = 0) {
  const position& here = pattern.positions[at];
  if (here.literal >= 0) return append_scalar(out, literal_of(rule.nodes[here.literal]));
  if (is_wildcard(here) || is_constant_at(here)) {
    out += capture_name(rule, pattern, at);
    return;
  }
  if (here.op->arity != 0) out += '(';
  out += here.op->name;
  for (int i = 0; i < here.arity; ++i) append_pattern(out += ' ', rule, pattern, here.first + i);
  if (here.open_ended) {
    (out += ' ') += rule.survey.slots[rest_slot(rule, pattern, at)].name->name;
  }
  if (here.op->arity != 0) out += ')';
}

constexpr std::string_view word_for(const syntax& node) {
  switch (node.what) {
    case form::named:
      return "as";
    case form::fold:
      return "fold";
    case form::provable:
      return "provable";
    case form::must_simplify:
      return "must_simplify";
    case form::like:
      return "like";
    case form::type_of:
      return "type_of";
    case form::root_type:
      return "root_type";
    case form::with_type:
      return "with_type";
    case form::local:
      return "with";
    default:
      return node.name->id == 0 ? "lambda" : node.name->name;
  }
}

// A guard or a result.
constexpr void append_part(std::string& out, const lowered_rule& rule, int list_step, int at) {
  const syntax& node = rule.nodes[at];
  if (node.what == form::literal) return append_scalar(out, literal_of(node));
  if (node.what == form::type_literal) return append_type(out, type_literal_of(node));
  if (node.arity != 0) out += '(';
  out += node.what == form::op_list ? op_at(rule.nodes, rule.survey, at, list_step)->name
                                    : word_for(node);
  for (int child = at + 1; child < at + node.size; child += rule.nodes[child].size) {
    append_part(out += ' ', rule, list_step, child);
  }
  if (node.arity != 0) out += ')';
}

}  // namespace graft::detail::check
