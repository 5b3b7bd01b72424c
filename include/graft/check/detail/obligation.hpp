// What must hold for one case of a rule to be sound: one variant, one typing and one arm.
//
// The formula's assumptions say that the rule applies and that the matched term does not trap.
// The case is sound if `wrong` is then never true.
#pragma once

#include <cstdint>
#include <string_view>
#include <utility>

#include <graft/check/detail/interpreter.hpp>
#include <graft/ir/detail/config.hpp>

namespace graft::detail::check {

struct rule_case {
  int variant = 0;
  int typing = 0;
  int arm = 0;
};

// The case after this one. Past the last, its variant is the rule's count of them.
constexpr rule_case next_case(const resolved::rule& rule, const semantic_settings& settings,
                              rule_case now) {
  if (now.arm + 1 < rule.arm_count) return {now.variant, now.typing, now.arm + 1};
  const pattern_typing typing(rule.variants[now.variant]);
  if (now.typing + 1 < typing.count(settings.type_count)) return {now.variant, now.typing + 1, 0};
  return {now.variant + 1, 0, 0};
}

template <class = on_demand>
class basic_obligation : public interpreter {
 public:
  constexpr basic_obligation(const resolved::rule& rule, const semantic_settings& settings,
                             rule_case which)
      : interpreter(rule, rule.variants[which.variant], settings),
        typing_(pattern_),
        same_(pattern_, false),
        which_(which) {
    if (pattern_.list_count != 0) inexpressible.note("a rest capture");
    if (rule.field_count != 0) inexpressible.note("a field of a payload");
    if (typing_.count(settings.type_count) > pattern_typing::max_typings)
      inexpressible.note("too many combinations of types");
    if (inexpressible.any()) return;
    read_pattern();
    read_guards();
    // A case that cannot apply needs no meaning for its result.
    if (!gates.contradictory) read_result();
  }

  outcome before;
  outcome after;
  wire wrong = formula::no;

  // Names the case and the values. `value_of(wire)` gives a `scalar`.
  template <class Out, class Values>
  constexpr void append_counterexample(Out& out, const Values& value_of) const {
    append_pattern(out, rule_, pattern_);
    const char* separator = " at ";
    for (wire at = 0; at < gates.size(); ++at) {
      const formula_node& node = gates[at];
      if (node.what != gate::unknown || node.name.empty()) continue;
      ((out += separator) += node.name) += " = ";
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
    append_scalar(out += " is ", value_of(before.value));
    if (value_of(before.poison).bits != 0) out += " (poison)";
    out += ", but the result ";
    if (ill_typed) {
      out += "is ill-typed";
    } else if (value_of(after.fails).bits != 0) {
      out += "traps";
    } else if (value_of(after.poison).bits != 0) {
      out += "is poison";
    } else {
      append_scalar(out += "is ", value_of(after.value));
    }
  }

 private:
  constexpr scalar_type type_at(int at) const {
    return typing_.type_at(at, which_.typing, settings_.types, settings_.type_count);
  }

  constexpr outcome subterm(int at) {
    at = same_.of(at);
    if ((done_ >> at & 1U) == 0) positions_[at] = new_subterm(at);
    done_ |= std::uint64_t{1} << at;
    return positions_[at];
  }

  constexpr outcome new_subterm(int at) {
    const position& here = pattern_.positions[at];
    const scalar_type type = type_at(at);
    if (here.has_literal) {
      const auto held = literal_in(here.literal(), type);
      if (!held) gates.assume(formula::no);
      return {gates.literal(held.value_or(scalar{0, type}))};
    }
    const std::string_view name = capture_name(rule_, pattern_, at);
    if (is_constant_at(here)) return {gates.unknown(type, constant_rank, name)};
    if (is_wildcard(here) || here.op->id == ops::variable.id) {
      const wire value = gates.unknown(type, wildcard_rank, name);
      return {value, formula::no, settings_.has_poison ? unknown_flag() : formula::no};
    }
    if (here.arity > max_operands)
      return inexpressible.note("too many operands of ", here.op->name), outcome{};
    outcome operands[max_operands]{};
    for (int i = 0; i < here.arity; ++i) operands[i] = subterm(here.first + i);
    outcome result = apply(*here.op, operands, here.arity, type, stage::term);
    if (result.fails == formula::yes && here.arity != 0 && typing_.must_be_boolean(here.first) &&
        !here.op->has(conditional) && ready_.strict(operands, here.arity).fails != formula::yes) {
      inexpressible.note("booleans as operands of ", here.op->name);
    }
    for (int i = 0; i < pattern_.guard_count; ++i) {
      const part& guard = whole_rule().parts[pattern_.guards[i]];
      const int flag = flag_of(guard);
      if (flag < 0 || pattern_.slot_position[guard.slot] != at) continue;
      const wire poison = written(flag, *here.op, operands, here.arity, type).poison;
      result.poison = gates.either(result.poison, poison);
    }
    return result;
  }

  // The meaning of a pattern's predicate if that is a flag, or -1.
  constexpr int flag_of(const part& guard) const {
    const int given = guard.kind == part_kind::predicate ? settings_.find(guard.name->id) : -1;
    return given >= 0 && settings_.meanings[given].kind == meaning_kind::flag ? given : -1;
  }

  constexpr void read_pattern() {
    root_type_ = type_at(0);
    before = subterm(0);
    gates.assume(gates.negation(before.fails));
    for (int i = 0; i < pattern_.equality_count && !inexpressible.any(); ++i) {
      const wire first = subterm(pattern_.equalities[i].first).value;
      const outcome second = subterm(pattern_.equalities[i].second);
      if (first == second.value) continue;
      if (pattern_.equalities[i].how != sameness::by_value)
        approximate.note("two patterns for one capture");
      gates.assume(ready_.equal_values(first, second.value));
    }
    for (slot_mask left = pattern_.bound; left != 0; left &= left - 1) {
      const int bound = first_slot(left);
      slots_[bound] = subterm(pattern_.slot_position[bound]);
      const bool is_node = rule_.slots[bound].kind == capture_kind::any;
      slots_[bound].node = is_node ? pattern_.slot_position[bound] : none;
    }
  }

  constexpr void read_guards() {
    for (int i = 0; i < pattern_.guard_count && !inexpressible.any(); ++i)
      read_clause(pattern_.guards[i]);
    for (int i = 0; i < rule_.clause_count && !gates.contradictory; ++i)
      read_clause(rule_.clauses[i]);
    for (int i = 0; i <= which_.arm && !gates.contradictory; ++i) {
      const resolved::arm& own = rule_.arms[i];
      if (own.clause_count > 1) inexpressible.note("several clauses in an arm");
      const outcome chosen = own.clause_count == 0
                                 ? outcome{formula::yes}
                                 : condition(whole_rule(), rule_.clauses[own.first_clause]);
      gates.assume(is_known_to_be(i == which_.arm, chosen));
    }
  }

  constexpr void read_clause(int at) {
    const frame in = whole_rule();
    const part& own = in.parts[at];
    if (own.kind == part_kind::define_local) {
      outcome& local = slots_[own.slot] = value(in, at + 1, std::nullopt);
      gates.assume(gates.negation(std::exchange(local.fails, formula::no)));
      if (local.kind == number_kind::written) local.kind = number_kind::typed;
    } else if (own.kind != part_kind::predicate) {
      gates.assume(is_known_to_be(true, condition(in, at)));
    } else if (flag_of(own) < 0) {
      scope_ = own.scope;
      gates.assume(is_known_to_be(true, ask(*own.name, &slots_[own.slot], 1, bool_type(), true)));
    }
  }

  constexpr void read_result() {
    after = term(whole_rule(), rule_.arms[which_.arm].result);
    if (inexpressible.any()) return;
    gates.assume(gates.negation(declines_));
    ill_typed = ill_typed || gates.type_of(after.value) != root_type_;
    if (ill_typed) {
      wrong = formula::yes;
      return;
    }
    const wire differs = gates.negation(gates.test(gate::same, before.value, after.value));
    const wire spoils = gates.either(after.poison, differs);
    wrong = gates.either(after.fails, gates.both(gates.negation(before.poison), spoils));
  }

  pattern_typing typing_;
  stand_ins same_;
  rule_case which_;
  outcome positions_[max_positions]{};
  std::uint64_t done_ = 0;
};
using obligation = basic_obligation<>;

inline constexpr std::string_view never_applies = "it never applies under these semantics";

}  // namespace graft::detail::check
