// Reads into a formula what is known once a pattern has matched and its clauses have run.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <utility>

#include <graft/check/detail/heap_rule.hpp>
#include <graft/check/detail/interpreter.hpp>
#include <graft/check/detail/unrolling.hpp>
#include <graft/ir/detail/config.hpp>

namespace graft::detail::check {

template <class Unused = on_demand>
class basic_match_reader : public interpreter<basic_match_reader<Unused>> {
  using base = interpreter<basic_match_reader>;
  friend base;

 public:
  using base::approximate;
  using base::gates;
  using base::inexpressible;

  // The variant has no list patterns.
  constexpr basic_match_reader(const resolved::rule& rule, const variant& pattern,
                               const semantic_settings& settings)
      : base(rule, pattern, settings) {}

 protected:
  using base::elements_;
  using base::pattern_;
  using base::ready_;
  using base::rule_;
  using base::settings_;
  using base::slots_;
  using base::whole_rule;
  using typename base::frame;

  constexpr outcome wildcard(scalar_type type, std::string_view name) {
    const wire value = gates.unknown(type, wildcard_rank, name);
    return {value, formula::no, settings_.has_poison ? this->unknown_flag() : formula::no};
  }

  // Gives the matched term, under one of the pattern's typings.
  constexpr outcome read_pattern(const pattern_typing& typing, int number) {
    reading own{rule_, pattern_, typing, true};
    for (int at = 0; at < pattern_.position_count; ++at)
      own.types[at] = typing.type_at(at, number, settings_.types, settings_.type_count);
    this->root_type_ = own.types[0];
    const outcome root = subterm(own, 0);
    gates.assume(gates.negation(root.fails));
    bind(own, slots_);
    gates.assume(own.matches);
    return root;
  }

  // Assumes that the rule comes to this arm.
  constexpr void read_clauses(int chosen) {
    for (int i = 0; i < pattern_.guard_count && !inexpressible.any(); ++i)
      gates.assume(clause(whole_rule(), pattern_.guards[i]).holds);
    for (int i = 0; i < rule_.clause_count && !gates.contradictory; ++i)
      gates.assume(clause(whole_rule(), rule_.clauses[i]).holds);
    for (int i = 0; i <= chosen && !gates.contradictory; ++i) {
      const answer found = arm_clauses(rule_.arms[i]);
      gates.assume(i == chosen ? found.holds : found.is_false);
    }
  }

 private:
  // A pattern that is being read: the rule's own, or that of an `all` or an `any`.
  struct reading {
    const resolved::rule& rule;
    const variant& pattern;
    const pattern_typing& typing;
    bool is_shown;  // a counterexample names its captures
    stand_ins same{pattern, false};
    scalar_type types[max_positions]{};
    outcome terms[max_positions]{};
    std::uint64_t done = 0;
    wire matches = formula::yes;

    constexpr void settle(int at, const outcome& term) {
      terms[at] = term;
      done |= std::uint64_t{1} << at;
    }
    constexpr bool is_settled(int at) const { return (done >> at & 1U) != 0; }
  };

  // Where neither is true the clause is unknown, and no later arm has its turn.
  struct answer {
    wire holds;
    wire is_false;
  };

  // Patterns.

  constexpr outcome subterm(reading& own, int at) {
    at = own.same.of(at);
    if (!own.is_settled(at)) own.settle(at, new_subterm(own, at));
    return own.terms[at];
  }

  constexpr outcome new_subterm(reading& own, int at) {
    const position& here = own.pattern.positions[at];
    const scalar_type type = own.types[at];
    if (here.has_literal) {
      if (this->is_wide_in(here.literal(), type)) return {gates.wide_literal(here.literal())};
      const auto held = literal_in(here.literal(), type);
      if (!held) own.matches = formula::no;
      return {gates.literal(held.value_or(scalar{0, type}))};
    }
    const std::string_view name = own.is_shown ? capture_name(own.rule, own.pattern, at) : "";
    if (is_constant_at(here)) return {gates.unknown(type, constant_rank, name)};
    if (is_wildcard(here) || here.op->id == ops::variable.id) return wildcard(type, name);
    if (here.arity > base::max_operands)
      return inexpressible.note("too many operands of ", here.op->name), outcome{};
    outcome operands[base::max_operands]{};
    for (int i = 0; i < here.arity; ++i) operands[i] = subterm(own, here.first + i);
    outcome result = this->node(*here.op, operands, here.arity, type, false);
    if (result.fails == formula::yes && here.arity != 0 && own.typing.must_be_boolean(here.first) &&
        here.op->arity != variadic && !here.op->has(conditional) &&
        ready_.strict(operands, here.arity).fails != formula::yes) {
      inexpressible.note("booleans as operands of ", here.op->name);
    }
    for (int i = 0; i < own.pattern.guard_count; ++i) {
      const part& guard = own.rule.parts(own.pattern.list_step)[own.pattern.guards[i]];
      const int flag = flag_of(guard);
      if (flag < 0 || own.pattern.slot_position[guard.slot] != at) continue;
      if (is_chain(*here.op)) inexpressible.note("a flag on a chain of ", here.op->name);
      const wire poison = this->written(flag, *here.op, operands, here.arity, type).poison;
      result.poison = gates.either(result.poison, poison);
    }
    if (own.is_shown && !is_chain(*here.op))
      match_fields(at, {*here.op, operands, here.arity, result});
    return result;
  }

  // A field that the rule does not read only matters if the result can have the node, or a copy.
  constexpr void match_fields(int at, const field_meanings::node& matched) {
    using role = field_meanings::role;
    for (int given = 0; given < settings_.meaning_count && !inexpressible.any(); ++given) {
      if (!settings_.is_field(given)) continue;
      const bool is_kept = is_captured(at);
      if (!is_kept && !is_read(at, settings_.meanings[given].id)) continue;
      this->fields_.apply(given, this->fields_.matched(given, at), matched,
                          at == 0   ? role::root
                          : is_kept ? role::reused
                                    : role::dropped);
    }
  }

  constexpr bool is_read(int at, std::uint64_t field) const {
    const part* parts = rule_.parts(pattern_.list_step);
    for (const part* own = parts; own != parts + rule_.part_count; ++own) {
      if (own->kind == part_kind::payload && own->name->id == field &&
          pattern_.slot_position[own->slot] == at)
        return true;
    }
    return false;
  }

  // Whether the node has a name, or lies within one that has and is not the root.
  constexpr bool is_captured(int at) const {
    const position& here = pattern_.positions[at];
    for (slot_mask left = here.slot_set; left != 0; left &= left - 1) {
      const resolved::slot& own = rule_.slot_table[first_slot(left)];
      if (own.kind == capture_kind::any && own.name->id != 0) return true;
    }
    for (int i = 0; i < pattern_.equality_count; ++i) {
      if (pattern_.equalities[i].first == at || pattern_.equalities[i].second == at) return true;
    }
    return at != 0 && here.parent != 0 && is_captured(here.parent);
  }

  // The meaning of a pattern's predicate if that is a flag, or -1.
  constexpr int flag_of(const part& guard) const {
    const int given = guard.kind == part_kind::predicate ? settings_.find(guard.name->id) : -1;
    return given >= 0 && settings_.meanings[given].kind == meaning_kind::flag ? given : -1;
  }

  constexpr void bind(reading& own, outcome* slot_values) {
    const variant& pattern = own.pattern;
    for (int i = 0; i < pattern.equality_count && !inexpressible.any(); ++i) {
      const wire first = subterm(own, pattern.equalities[i].first).value;
      const outcome second = subterm(own, pattern.equalities[i].second);
      if (first == second.value) continue;
      if (pattern.equalities[i].how != sameness::by_value)
        approximate.note("two patterns for one capture");
      own.matches = gates.both(own.matches, ready_.equal_values(first, second.value));
    }
    for (slot_mask left = pattern.bound; left != 0; left &= left - 1) {
      const int bound = first_slot(left);
      const capture_kind kind = own.rule.slot_table[bound].kind;
      if (kind == capture_kind::rest) {
        slot_values[bound] = rest(own, bound);
      } else {
        slot_values[bound] = subterm(own, pattern.slot_position[bound]);
        slot_values[bound].node = kind == capture_kind::any ? pattern.slot_position[bound] : none;
      }
    }
  }

  constexpr outcome rest(reading& own, int slot) {
    outcome operands[base::max_operands]{};
    int count = 0;
    for (; count < base::max_operands; ++count) {
      const int at = element_at(own.pattern, slot, count);
      if (at == none) break;
      operands[count] = subterm(own, at);
    }
    outcome run = this->run_of(operands, count);
    run.value = subterm(own, own.pattern.slot_position[slot]).value;  // the list, for its type
    run.node = unmatched_node(slot);
    return run;
  }

  // Tells a rest or a local from the nodes at positions, as a query can.
  static constexpr int unmatched_node(int slot) { return max_positions + slot; }

  // Clauses.

  constexpr answer arm_clauses(const resolved::arm& own) {
    answer all{formula::yes, formula::no};
    for (int i = 0; i < own.clause_count && all.holds != formula::no; ++i) {
      const answer next = clause(whole_rule(), rule_.clauses[own.first_clause + i]);
      all.is_false = gates.either(all.is_false, gates.both(all.holds, next.is_false));
      all.holds = gates.both(all.holds, next.holds);
    }
    return all;
  }

  constexpr answer clause(const frame& in, int at) {
    const part& own = in.parts[at];
    wire unknown = formula::no;
    switch (own.kind) {
      case part_kind::define_local: {
        outcome& local = in.slot_values[own.slot] = this->value(in, at + 1, std::nullopt);
        unknown = std::exchange(local.fails, formula::no);
        if (local.kind == number_kind::written) local.kind = number_kind::typed;
        break;
      }
      case part_kind::define_type:
        this->local_types_[own.stated] = this->named_type(in, at + 1);
        break;
      case part_kind::define_node:
        in.slot_values[own.slot] = local_node(in, at + 1, own.slot, unknown);
        break;
      case part_kind::predicate:
        // Any node may have one user, and a flag is part of its node's meaning.
        if (flag_of(own) >= 0 || same_function(own.name, no_other_use_symbol)) break;
        this->enter_scope(in, own);
        return answer_of(this->ask(*own.name, &in.slot_values[own.slot], 1, bool_type(), true));
      default:
        return answer_of(this->condition(in, at));
    }
    return {gates.negation(unknown), formula::no};
  }

  static constexpr const symbol* no_other_use_symbol =
      &function_symbol<"no_other_use", has_no_other_user>::value;

  constexpr answer answer_of(const outcome& condition) {
    const wire holds = this->is_known_to_be(true, condition);
    return {holds, this->is_known_to_be(false, condition)};
  }

  // A capture, or a choice among captures that is made while rewriting.
  constexpr outcome local_node(const frame& in, int at, int slot, wire& unknown) {
    const part& own = in.parts[at];
    if (own.kind == part_kind::capture || own.kind == part_kind::local_node)
      return in.slot_values[own.slot];
    if (!is_selection(own)) return inexpressible.note("a computed node"), outcome{};
    const answer test = answer_of(this->condition(in, at + 1));
    wire open[2]{};
    const outcome first = local_node(in, operand_at(in.parts, at, 1), slot, open[0]);
    const outcome second = local_node(in, operand_at(in.parts, at, 2), slot, open[1]);
    if (gates.type_of(first.value) != gates.type_of(second.value))
      inexpressible.note("a local node that has two types");
    const wire otherwise = gates.choice(test.is_false, open[1], formula::yes);
    unknown = gates.choice(test.holds, open[0], otherwise);
    return {gates.choice(test.holds, first.value, second.value),
            gates.choice(test.holds, first.fails, second.fails),
            gates.choice(test.holds, first.poison, second.poison), unmatched_node(slot)};
  }

  // `all` and `any`. An operand that matches has the pattern's value. One that does not may have
  // any, as matching goes by how a term is written.

  constexpr outcome fit(const frame& in, const part& own) {
    const lowered_fit inner(rule_, own);
    if (inner.rule.problem.what != mistake::none)
      return inexpressible.note("a mistake in the pattern of ", word_for(own)), outcome{};
    // As the operands of the inner pattern's root.
    outcome given[1 + max_slots]{};
    int count = 1;
    for (slot_mask left = own.visible; left != 0; left &= left - 1)
      given[count++] = in.slot_values[first_slot(left)];
    const bool wants_all = own.kind == part_kind::all_fit;
    wire found = wants_all ? formula::yes : formula::no;
    for (int i = 0; i < in.slot_values[own.slot].length && !inexpressible.any(); ++i) {
      given[0] = elements_.data()[in.slot_values[own.slot].first + i];
      const wire fits = this->unknown_flag();
      wire can_fit = formula::no;
      for (int at = 0; at < inner.rule.variant_count; ++at)
        can_fit = gates.either(can_fit, may_fit(inner.rule, inner.rule.variants[at], given));
      gates.assume(gates.either(gates.negation(fits), can_fit));
      found = wants_all ? gates.both(found, fits) : gates.either(found, fits);
    }
    return {found};
  }

  constexpr wire may_fit(const resolved::rule& inner, const variant& pattern,
                         const outcome* given) {
    if (pattern.list_count != 0) return approximate.note("a list in all or any"), formula::yes;
    const int count = pattern.positions[0].arity;
    scalar_type given_types[1 + max_slots]{};
    for (int i = 0; i < count; ++i) given_types[i] = gates.type_of(given[i].value);
    const pattern_typing typing(pattern);
    reading own{inner, pattern, typing, false};
    for (int at = 1; at < pattern.position_count; ++at) {
      const std::optional<scalar_type> type = typing.type_in_fit(at, given_types, count);
      if (!type && settings_.type_count > 1)
        return approximate.note("an open type in all or any"), formula::yes;
      own.types[at] = type.value_or(settings_.types[0]);
      if (at <= count && own.types[at] != given_types[at - 1]) return formula::no;
    }
    for (int i = 1; i < count; ++i) own.settle(own.same.of(1 + i), given[i]);
    // A bare capture is the operand itself, which spares the search an unknown.
    if (const int top = own.same.of(1); !own.is_settled(top) && is_capture(pattern.positions[top]))
      own.settle(top, is_constant_at(pattern.positions[top]) ? outcome{given[0].value} : given[0]);
    const outcome term = subterm(own, 1);
    outcome slot_values[max_slots]{};
    bind(own, slot_values);
    if (inexpressible.any()) return formula::no;
    wire holds = gates.both(own.matches, gates.negation(term.fails));
    holds = gates.both(holds, gates.test(gate::same, term.value, given[0].value));
    holds = gates.both(holds, gates.test(gate::same, term.poison, given[0].poison));
    const frame in{inner.parts(pattern.list_step), slot_values, this->root_type_, false, ++fits_};
    for (int i = 0; i < pattern.guard_count; ++i)
      holds = gates.both(holds, clause(in, pattern.guards[i]).holds);
    return holds;
  }

  static constexpr bool is_capture(const position& here) {
    return is_wildcard(here) || (is_constant_at(here) && !here.has_literal);
  }

  int fits_ = 0;
};
using match_reader = basic_match_reader<>;

}  // namespace graft::detail::check
