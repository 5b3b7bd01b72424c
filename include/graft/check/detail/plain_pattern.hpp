// Questions about one variant of a rule that all the checks ask, and its text for people.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include <graft/check/detail/message.hpp>
#include <graft/detail/lower/rule.hpp>
#include <graft/ir/ops.hpp>
#include <graft/ir/print.hpp>

namespace graft::detail::check {

using resolved::equality;
using resolved::none;
using resolved::operand_at;
using resolved::part;
using resolved::part_kind;
using resolved::position;
using resolved::slot;
using resolved::slot_role;
using resolved::variant;

constexpr bool is_wildcard(const position& here) { return here.op->id == 0 && !here.open_ended(); }
constexpr bool is_constant_at(const position& here) { return here.op->id == ops::constant.id; }

// Of the chain at the position. One that has no operator there also matches a lone term.
constexpr int least_operands(const position& chain) { return chain.op->id == 0 ? 1 : 2; }

constexpr bool is_selection(const part& own) {
  return own.kind == part_kind::operation && own.name->id == ops::select.id;
}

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
    for (int i = 0; i < pattern.all_equalities; ++i) {
      const equality& same = pattern.equalities[i];
      if (same.how == sameness::by_value && !by_value) continue;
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
    for (const resolved::list_item& item : pattern_.items_at(outer)) {
      if (item.rest == none && holds(item.position, at)) return true;
    }
    return outer == at;
  }

  constexpr bool replace(int at, int by) {
    const position& here = pattern_.positions[at];
    const bool says_less = is_wildcard(here) || (is_constant_at(here) && !here.has_literal &&
                                                 is_constant_at(pattern_.positions[by]));
    // A term that would have to hold itself never matches.
    if (!says_less || holds(by, at)) return false;
    next_[at] = by + 1;
    return true;
  }

  const variant& pattern_;
  int next_[max_positions]{};  // one more than the position; 0 for none
};

// The name of a capture at the position, the rule's own before those of named patterns.
constexpr std::string_view capture_name(const resolved::rule& rule, const variant& pattern,
                                        int at) {
  std::string_view name = "_";
  for (slot_mask left = pattern.positions[at].slot_set; left != 0; left &= left - 1) {
    const slot& bound = rule.slot_table[first_slot(left)];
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
constexpr void append_index(Out& out, int index) {
  append_digits(out += '[', static_cast<std::uint64_t>(index));
  out += ']';
}

template <class Out>
constexpr void append_pattern(Out& out, const resolved::rule& rule, const variant& pattern,
                              int at = 0) {
  const position& here = pattern.positions[at];
  if (here.has_literal) return append_scalar(out, here.literal());
  if (is_wildcard(here) || is_constant_at(here)) {
    out += capture_name(rule, pattern, at);
    if ((here.slot_set & rule.rests) != 0) append_index(out, here.first);  // in an unrolled variant
    return;
  }
  const bool any_order = here.open_ended() && pattern.lists[here.list].any_order;
  const symbol& op = here.open_ended() ? *pattern.lists[here.list].op : *here.op;
  if (op.arity != 0) out += '(';
  if (any_order) out += "any_order ";
  out += op.name;
  for (int i = 0; i < here.arity; ++i) append_pattern(out += ' ', rule, pattern, here.first + i);
  for (const resolved::list_item& item : pattern.items_at(at)) {
    if (item.rest == none) append_pattern(out += ' ', rule, pattern, item.position);
    if (item.rest != none) (out += ' ') += rule.slot_table[item.rest].name->name;
  }
  if (op.arity != 0) out += ')';
}

constexpr std::string_view word_for(const part& own) {
  switch (own.kind) {
    case part_kind::named:
      return "as";
    case part_kind::fold:
      return "fold";
    case part_kind::proof:
      return "provable";
    case part_kind::must_simplify:
      return "must_simplify";
    case part_kind::copy:
      return "like";
    case part_kind::map:
      return "map";
    case part_kind::length:
      return "length";
    case part_kind::all_fit:
      return "all";
    case part_kind::any_fits:
      return "any";
    case part_kind::type_of:
    case part_kind::constant_type:
      return "type_of";
    case part_kind::root_type:
      return "root_type";
    case part_kind::with_type:
      return "with_type";
    case part_kind::define_local:
    case part_kind::define_type:
    case part_kind::define_node:
      return "with";
    case part_kind::capture:  // that of a pattern's wide number or string has no name
      return own.name->id == 0 ? "_" : own.name->name;
    default:
      return own.name->id == 0 ? "lambda" : own.name->name;
  }
}

// Whether the part is written with a capture before its operands.
constexpr bool names_a_capture(const part& own) {
  return own.kind == part_kind::named || own.kind == part_kind::copy ||
         own.kind == part_kind::map ||
         (own.kind >= part_kind::define_local && own.kind <= part_kind::constant_type &&
          own.kind != part_kind::op_value);
}

// The part of a guard or a result at `at`.
template <class Out>
constexpr void append_part(Out& out, const resolved::rule& rule, int list_step, int at) {
  const part* const parts = rule.parts(list_step);
  const part& own = parts[at];
  if (own.kind == part_kind::literal) return append_scalar(out, own.literal);
  if (own.kind == part_kind::type_literal) return append_type(out, own.literal.type);
  const bool bracketed = own.operand_count != 0 || names_a_capture(own);
  if (bracketed) out += '(';
  out += word_for(own);
  if (names_a_capture(own))
    (out += ' ') +=
        rule.slot_table[own.slot].name->id == 0 ? "_" : rule.slot_table[own.slot].name->name;
  if (own.kind == part_kind::map) (out += ' ') += rule.slot_table[own.element].name->name;
  for (int child = at + 1; child < at + own.size; child += parts[child].size)
    append_part(out += ' ', rule, list_step, child);
  if (bracketed) out += ')';
}

}  // namespace graft::detail::check
