// What must hold for one case of a rule to be sound: one variant, one layout of its lists, one
// typing and one arm; or else one law of a chain that the rule uses.
//
// The formula's assumptions say that the rule applies and that the matched term does not trap.
// The case is sound if `wrong` is then never true.
#pragma once

#include <cstdint>
#include <string_view>

#include <graft/check/detail/match_reader.hpp>
#include <graft/ir/detail/config.hpp>

namespace graft::detail::check {

struct rule_case {
  int variant = 0;
  list_layout layout{};
  int typing = 0;
  int arm = 0;
  chain_law law = chain_law::none;
  chain_use chain{};  // of the law

  constexpr bool is_law() const { return law != chain_law::none; }
};

template <class = on_demand>
class basic_obligation : unrolling, public match_reader {
 public:
  constexpr basic_obligation(const resolved::rule& rule, const semantic_settings& settings,
                             const rule_case& which)
      : unrolling(rule.variants[which.variant], which.layout),
        match_reader(rule, plain(), settings),
        which_(which) {
    if (which.is_law()) {
      read_law();
    } else {
      read_rule();
    }
  }

  outcome before;
  outcome after;
  wire wrong = formula::no;
  int typing_count = 1;  // of this variant and layout

  template <class Out>
  constexpr void append_subject(Out& out) const {
    if (which_.is_law()) return append_law(out, *which_.chain.op, which_.law, false);
    append_pattern(out, rule_, pattern_);
  }

  // Names the case and the values. `value_of(wire)` gives a `scalar`.
  template <class Out, class Values>
  constexpr void append_counterexample(Out& out, const Values& value_of) const {
    if (which_.is_law()) append_denial(out, *which_.chain.op, which_.law), out += ": ";
    append_subject(out);
    append_unknowns(out, value_of);
    append_scalar(out += " is ", value_of(before.value));
    if (value_of(before.poison).bits != 0) out += " (poison)";
    out += which_.is_law() ? ", but " : ", but the result";
    if (which_.is_law()) append_law(out, *which_.chain.op, which_.law, true);
    if (ill_typed) {
      out += " is ill-typed";
    } else if (value_of(after.fails).bits != 0) {
      out += " traps";
    } else if (value_of(after.poison).bits != 0) {
      out += " is poison";
    } else {
      append_scalar(out += " is ", value_of(after.value));
    }
  }

 private:
  template <class Out, class Values>
  constexpr void append_unknowns(Out& out, const Values& value_of) const {
    const char* separator = " at ";
    for (wire at = 0; at < gates.size(); ++at) {
      const formula_node& node = gates[at];
      if (node.what != gate::unknown || node.name.empty()) continue;
      (out += separator) += node.name;
      if (const int index = index_in_rest(at); index != none) append_index(out, index);
      out += " = ";
      separator = ", ";
      // The flag after a wildcard says that it is poison, and after an answer that there is none.
      const bool flagged =
          node.value == answer_rank || (node.value == wildcard_rank && settings_.has_poison);
      if (flagged && value_of(at + 1).bits != 0) {
        out += node.value == answer_rank ? "unknown" : "poison";
      } else {
        append_scalar(out, value_of(at));
      }
      if (settings_.type_count > 1 && !ready_.is_unbounded() && !node.type.is_boolean())
        append_type(out += ':', node.type);
    }
  }

  constexpr int index_in_rest(wire unknown) const {
    for (slot_mask left = rule_.rests; left != 0; left &= left - 1) {
      const outcome& run = slots_[first_slot(left)];
      for (int i = 0; i < run.length; ++i) {
        if (elements_.data()[run.first + i].value == unknown) return i;
      }
    }
    return none;
  }

  // The lists that are defined by `&&` or `||`, and so hold booleans.
  constexpr std::uint64_t logical_lists() const {
    std::uint64_t found = 0;
    for (int at = 0; at < pattern_.position_count; ++at) {
      const symbol& op = *pattern_.positions[at].op;
      if (op.arity == variadic && is_defined_as_logical(op)) found |= std::uint64_t{1} << at;
    }
    return found;
  }

  constexpr void read_rule() {
    for (int i = 0; i < rule_.field_count; ++i) {
      if (!settings_.is_field(settings_.find(rule_.fields[i].field->id)))
        inexpressible.note(field_remark);
    }
    if (is_too_large) inexpressible.note("a pattern of more than 64 nodes, with its rests");
    if (has_too_many_orders(rule_.variants[which_.variant], which_.layout))
      inexpressible.note("too many orders of operands");
    if (!is_matched) gates.assume(formula::no);
    if (inexpressible.any() || !is_matched) return;
    const pattern_typing typing(pattern_, logical_lists());
    typing_count = typing.count(settings_.type_count);
    if (typing_count > pattern_typing::max_typings)
      return inexpressible.note("too many combinations of types");
    before = read_pattern(typing, which_.typing);
    read_clauses(which_.arm);
    // A case that cannot apply needs no meaning for its result.
    if (gates.contradictory) return;
    after = term(whole_rule(), rule_.arms[which_.arm].result);
    compare_sides();
  }

  constexpr void read_law() {
    root_type_ = which_.chain.type;
    outcome named[3]{};
    constexpr std::string_view names[] = {"x", "y", "z"};
    for (int i = 0; i < (is_about_identity(which_.law) ? 1 : 3); ++i)
      named[i] = wildcard(root_type_, names[i]);
    std::string_view side = side_of(which_.law, false);
    before = read_side(side, named);
    gates.assume(gates.negation(before.fails));
    after = read_side(side = side_of(which_.law, true), named);
    compare_sides();
  }

  constexpr outcome read_side(std::string_view& side, const outcome* named) {
    const char head = side.front();
    side.remove_prefix(1);
    if (head != 'e' && head != 'o') return named[head - 'x'];
    outcome operands[2]{};
    const int count = head == 'e' ? 0 : 2;
    for (int i = 0; i < count; ++i) operands[i] = read_side(side, named);
    return node(*which_.chain.op, operands, count, root_type_, false);
  }

  constexpr void compare_sides() {
    if (inexpressible.any()) return;
    gates.assume(gates.negation(declines_));
    ill_typed = ill_typed || gates.type_of(after.value) != root_type_;
    if (ill_typed) {
      wrong = formula::yes;
      return;
    }
    const wire same = gates.test(gate::same, before.value, after.value);
    const wire differs = gates.negation(gates.either(same, fields_.root_allows(after.value)));
    const wire spoils = gates.either(after.poison, differs);
    wrong = gates.either(after.fails, gates.both(gates.negation(before.poison), spoils));
  }

  rule_case which_;
};
using obligation = basic_obligation<>;

}  // namespace graft::detail::check
