// Reads guards, results and users' meanings into a formula.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>
#include <utility>

#include <graft/check/detail/chain_laws.hpp>
#include <graft/check/detail/field_meanings.hpp>
#include <graft/check/detail/given_meanings.hpp>
#include <graft/check/is_constant.hpp>
#include <graft/ir/detail/config.hpp>

namespace graft::detail::check {

inline constexpr std::string_view field_remark = "a field of a payload";

// `Reader` derives from this, and reads the patterns that stand in guards.
template <class Reader>
class interpreter : public given_meanings<interpreter<Reader>> {
  using base = given_meanings<interpreter>;
  friend base;
  friend Reader;

  constexpr interpreter(const resolved::rule& rule, const variant& pattern,
                        const semantic_settings& settings)
      : base(settings), rule_(rule), pattern_(pattern), fields_(this->gates, settings) {}

 public:
  using base::approximate;
  using base::gates;
  using base::ill_typed;
  using base::inexpressible;

  static constexpr int max_chains = 16;
  stack<chain_use, 2> chains;  // whose laws the formula rests on

 protected:
  using base::any_answer;
  using base::anything;
  using base::apply;
  using base::ask;
  using base::declines_;
  using base::elements_;
  using base::is_known_to_be;
  using base::loose_;
  using base::max_operands;
  using base::ready_;
  using base::scope_;
  using base::settings_;
  using base::unknown_flag;
  using typename base::frame;

  constexpr frame whole_rule() {
    return {rule_.parts(pattern_.list_step), slots_, root_type_, false};
  }

  constexpr outcome condition(const frame& in, int at) {
    if (in.parts[at].kind == part_kind::call) return call(in, at, bool_type(), true);
    return value(in, at, bool_type());
  }

  // A part that is computed while rewriting. `hint` is the type of a sibling, or boolean for a
  // condition.
  constexpr outcome value(const frame& in, int at, std::optional<scalar_type> hint) {
    const part& own = in.parts[at];
    if (inexpressible.any()) return {};
    switch (own.kind) {
      case part_kind::capture:
      case part_kind::local:
      case part_kind::local_node:
        return in.slot_values[own.slot];
      case part_kind::literal:
        return number(own.literal, hint);
      case part_kind::length:
        return number(scalar::of(in.slot_values[own.slot].length), hint);
      case part_kind::all_fit:
      case part_kind::any_fits:
        return static_cast<Reader&>(*this).fit(in, own);
      case part_kind::payload:
        return field(in, own);
      case part_kind::operation:
        return computation(in, at, hint);
      case part_kind::call:
        return call(in, at, hint, false);
      case part_kind::proof:
        return proof(in, at + 1);
      case part_kind::fold:
        return value(in, at + 1, hint);
      case part_kind::with_type: {
        const scalar_type stated = named_type(in, at + 1);
        return expect_type(value(in, operand_at(in.parts, at, 1), stated), stated);
      }
      default:
        return inexpressible.note("this use of ", word_for(own)), outcome{};
    }
  }

  // A part that is built, and computed when the program runs.
  constexpr outcome term(const frame& in, int at) {
    const part& own = in.parts[at];
    if (inexpressible.any()) return {};
    switch (own.kind) {
      case part_kind::capture:
      case part_kind::shared:
      case part_kind::element:
      case part_kind::local_node:
        return in.slot_values[own.slot];
      case part_kind::length:  // in a meaning
        return literal_constant(scalar::of(in.slot_values[own.slot].length), type_of(in, at));
      case part_kind::local:
        return as_constant(in.slot_values[own.slot], type_of(in, at));
      case part_kind::literal:
        return literal_constant(own.literal, type_of(in, at));
      case part_kind::fold: {
        const scalar_type type = type_of(in, at);
        const auto hint = type.is_integer() ? std::nullopt : std::optional{type};
        return as_constant(value(in, at + 1, hint), type);
      }
      case part_kind::operation:
        if (compares_types(in, at)) return type_comparison(in, at);  // in a meaning
        if (compares_length(in, at)) return computation(in, at, bool_type());
        return operation(in, at, *own.name);
      case part_kind::copy:
        return copy(in, at);
      case part_kind::named:
        return slots_[own.slot] = term(in, at + 1);
      case part_kind::must_simplify:
        return term(in, at + 1);
      case part_kind::with_type:
        return expect_type(term(in, operand_at(in.parts, at, 1)), named_type(in, at + 1));
      case part_kind::call:
        return inexpressible.note("a computed result"), outcome{};
      default:
        return inexpressible.note("this use of ", word_for(own)), outcome{};
    }
  }

  // A node of a term, or a chain, which is bracketed from the left.
  constexpr outcome node(const symbol& op, const outcome* operands, int count, scalar_type type,
                         bool in_meaning) {
    if (!is_chain(op)) return apply(op, operands, count, type, stage::term);
    if (op.has(comparison | conditional | conversion))
      return inexpressible.note("a chain whose operands may differ in type: ", op.name), outcome{};
    // A meaning is a definition, and claims nothing.
    if (!in_meaning && count != 1) note_chain({&op, type});
    if (count == 0) return identity(as_chain(op), type, in_meaning);
    outcome pair[] = {operands[0], {}};
    for (int i = 1; i < count; ++i) {
      pair[1] = operands[i];
      pair[0] = apply(node_op(op), pair, 2, type, stage::term);
    }
    return pair[0];
  }

  constexpr scalar_type named_type(const frame& in, int at) {
    const part& own = in.parts[at];
    if (own.kind == part_kind::type_of || own.kind == part_kind::constant_type)
      return gates.type_of(in.slot_values[own.slot].value);
    if (own.kind == part_kind::type_literal) return own.literal.type;
    if (own.kind == part_kind::local_type) return local_types_[own.stated];
    if (is_selection(own)) {
      const outcome test = condition(in, at + 1);
      if (test.fails == formula::no && test.value <= formula::yes)
        return named_type(in, operand_at(in.parts, at, test.value == formula::yes ? 1 : 2));
    }
    if (own.kind != part_kind::root_type) inexpressible.note("a computed type");
    return root_type_;
  }

  // Before the query or the predicate is asked.
  constexpr void enter_scope(const frame& in, const part& function) {
    if (in.is_meaning) return;
    scope_ = {in.fit, function.scope, 0};
    for (slot_mask left = in.fit == 0 ? function.visible : 0; left != 0; left &= left - 1) {
      const slot& seen = rule_.slot_table[first_slot(left)];
      if (seen.scope != function.scope) scope_.arm_locals |= bit(first_slot(left));
    }
  }

  const resolved::rule& rule_;
  const variant& pattern_;
  field_meanings fields_;
  outcome slots_[max_slots]{};
  scalar_type local_types_[max_types]{};
  scalar_type root_type_{};

 private:
  constexpr outcome field(const frame& in, const part& own) {
    const int given = settings_.find(own.name->id);
    if (in.is_meaning || in.fit != 0 || !settings_.is_field(given))
      return inexpressible.note(field_remark), outcome{};
    return {fields_.matched(given, pattern_.slot_position[own.slot])};
  }

  // The rule declines if the value is unknown, or does not fit the field.
  constexpr wire field_value(const frame& in, int at, int given) {
    const scalar_type type = fields_.type_of(given);
    const outcome computed = type.is_boolean() ? condition(in, at) : value(in, at, type);
    if (gates.type_of(computed.value) != type)
      inexpressible.note("a field's value of another type");
    if (inexpressible.any()) return formula::no;
    declines_ = gates.either(declines_, computed.fails);
    declines_ = gates.either(declines_, gates.negation(fields_.holds(given, computed.value)));
    return computed.value;
  }

  // A `like` has its model's fields, but for those that the rule gives it.
  constexpr void give_fields(const frame& in, int at, const field_meanings::node& made) {
    const part& own = in.parts[at];
    for (int given = 0; given < settings_.meaning_count && !inexpressible.any(); ++given) {
      if (!settings_.is_field(given)) continue;
      std::optional<wire> value;
      for (int i = 0; i < rule_.field_count; ++i) {
        const resolved::given_field& one = rule_.fields[i];
        if (one.node != at || one.field->id != settings_.meanings[given].id) continue;
        if (value) inexpressible.note("a field that is given twice");
        value = field_value(in, one.value, given);
      }
      if (!value && own.kind == part_kind::copy)
        value = fields_.matched(given, pattern_.slot_position[own.slot]);
      if (value && !inexpressible.any())
        fields_.apply(given, *value, made, field_meanings::role::built);
    }
  }

  constexpr void note_chain(const chain_use& used) {
    for (std::size_t i = 0; i < chains.size(); ++i) {
      if (chains[i].claims_the_same(used)) return;
    }
    if (chains.size() == max_chains) return inexpressible.note("too many chains");
    chains.push(used);
  }

  // Without one, a rule declines and a meaning is undefined.
  constexpr outcome identity(const chain_symbol& chain, scalar_type type, bool in_meaning) {
    if (chain.has_identity) return literal_constant(chain.identity, type);
    if (!in_meaning) declines_ = formula::yes;
    return {gates.literal({0, type}), formula::yes};
  }

  // The type that lowering has given a part of a result.
  constexpr scalar_type type_of(const frame& in, int at) {
    const resolved::type_source source = in.parts[at].type;
    if (source.boolean) return bool_type();
    switch (source.from) {
      case resolved::type_source::capture:
        return gates.type_of(in.slot_values[source.index].value);
      case resolved::type_source::sibling:
        return type_of(in, source.index);
      case resolved::type_source::stated:
        // The `with_type` encloses the part, and so comes before it.
        while (in.parts[at].kind != part_kind::with_type || in.parts[at].stated != source.index)
          --at;
        return named_type(in, at + 1);
      case resolved::type_source::root:
        break;
    }
    return in.root;
  }

  static constexpr bool names_a_type(const part& own) {
    return own.kind == part_kind::type_of || own.kind == part_kind::constant_type ||
           own.kind == part_kind::local_type || own.kind == part_kind::root_type ||
           own.kind == part_kind::type_literal;
  }

  static constexpr bool compares_types(const frame& in, int at) {
    const std::uint64_t id = in.parts[at].name->id;
    return (id == ops::eq.id || id == ops::ne.id) && names_a_type(in.parts[at + 1]);
  }

  // In a meaning, a length is compared as in a guard: it need not fit the type of the operands.
  static constexpr bool compares_length(const frame& in, int at) {
    return in.parts[at].name->has(comparison) && in.parts[at].operand_count == 2 &&
           in.parts[at + 1].kind == part_kind::length &&
           in.parts[at + 2].kind == part_kind::literal;
  }

  constexpr outcome type_comparison(const frame& in, int at) {
    const bool same = named_type(in, at + 1) == named_type(in, at + 2);
    return {gates.literal(scalar::of(same == (in.parts[at].name->id == ops::eq.id)))};
  }

  constexpr outcome expect_type(const outcome& found, scalar_type stated) {
    if (gates.type_of(found.value) != stated)
      inexpressible.note("a stated type that is not that of the operands");
    return found;
  }

  constexpr outcome number(scalar literal, std::optional<scalar_type> hint) {
    if (hint && is_wide_in(literal, *hint)) return {gates.wide_literal(literal)};
    std::optional<scalar> held;
    if (hint && !literal.type.is_boolean())
      held = settings_.wrapping_folds ? literal_in(literal, *hint) : literal.to(*hint);
    outcome made{gates.literal(held.value_or(literal))};
    if (!literal.type.is_boolean()) made.kind = number_kind::written;
    return made;
  }

  // Only an unbounded integer can hold one.
  constexpr outcome wide_literal(const wide_number& written, std::optional<scalar_type> hint) {
    const scalar_type type = hint.value_or(int_type());
    if (!ready_.is_unbounded() || !type.is_integer() || !written.denominator.empty())
      return inexpressible.note("the fraction or wide number ", written.text), outcome{};
    return {gates.wide_literal(written, type)};
  }

  // From 2^63 on, a literal is unsigned. An unbounded integer holds it all the same.
  constexpr bool is_wide_in(scalar literal, scalar_type type) const {
    return ready_.is_unbounded() && type == int_type() && literal.type.is_unsigned() &&
           literal.bits < 0;
  }

  constexpr outcome literal_constant(scalar literal, scalar_type type) {
    if (is_wide_in(literal, type)) return {gates.wide_literal(literal)};
    const std::optional<scalar> held =
        literal.type.is_boolean() ? literal.to(type) : literal_in(literal, type);
    if (held) return {gates.literal(*held)};
    if (!settings_.wrapping_folds) declines_ = formula::yes;
    return as_constant({gates.literal(literal)}, type);
  }

  // The node that a computed constant becomes.
  constexpr outcome as_constant(const outcome& computed, scalar_type type) {
    declines_ = gates.either(declines_, computed.fails);
    if (computed.foreign != formula::no) {
      if (loose_numbers::holds_foreign(type) || settings_.wrapping_folds)
        return anything(type, formula::no);
      declines_ = gates.either(declines_, computed.foreign);
    }
    const scalar_type own = gates.type_of(computed.value);
    if (own == type) return {computed.value};
    if (own.is_float() != type.is_float()) {
      approximate.note("a constant that changes between integer and float");
      return anything(type, formula::no);
    }
    const wire held = gates.resize(computed.value, type);
    if (!type.is_float() && !settings_.wrapping_folds) {
      declines_ =
          gates.either(declines_, gates.negation(ready_.equal_values(held, computed.value)));
    }
    return {held};
  }

  constexpr bool has_room_for(int operands, const symbol& op) {
    if (operands > max_operands) inexpressible.note("too many operands of ", op.name);
    return !inexpressible.any();
  }

  // An operator in a guard or a fold. Numbers and answers take the type of a sibling.
  constexpr outcome computation(const frame& in, int at, std::optional<scalar_type> hint) {
    const symbol& op = *in.parts[at].name;
    const int count = in.parts[at].operand_count;
    if (!has_room_for(count, op)) return {};
    if (compares_types(in, at)) return type_comparison(in, at);
    const int first = op.has(conditional) ? 1 : 0;
    outcome operands[max_operands]{};
    std::optional<scalar_type> sibling;
    for (const bool adapting : {false, true}) {
      for (int i = 0, child = at + 1; i < count; ++i, child += in.parts[child].size) {
        const part_kind kind = in.parts[child].kind;
        const bool is_written = kind == part_kind::literal || kind == part_kind::length;
        if (adapting != (is_written || kind == part_kind::call)) continue;
        const bool is_condition = i < first || is_logical(op);
        operands[i] = is_condition ? condition(in, child) : value(in, child, sibling);
        // Numbers are not narrowed to each other.
        if (!is_condition && !sibling && !is_written) sibling = gates.type_of(operands[i].value);
      }
    }
    scalar_type type = hint.value_or(root_type_);
    if (op.has(comparison)) {
      type = bool_type();
    } else if (first < count && !op.has(conversion)) {
      type = gates.type_of(operands[first].value);
    }
    if (vanishes(op, operands, count, type) && operands[0].kind != number_kind::loose)
      return operands[0];
    outcome result = apply(op, operands, count, type, stage::guard);
    if (op.id == ops::select.id && result.kind == number_kind::typed &&
        operands[1].kind == number_kind::written && operands[2].kind == number_kind::written) {
      result.kind = number_kind::written;
    }
    return result;
  }

  constexpr bool vanishes(const symbol& op, const outcome* operands, int count,
                          scalar_type type) const {
    return op.has(conversion) && count == 1 && gates.type_of(operands[0].value) == type;
  }

  // A new node, or a copy of one that has the operator.
  constexpr outcome operation(const frame& in, int at, const symbol& op) {
    const part& own = in.parts[at];
    outcome operands[max_operands]{};
    int count = 0;
    for (int child = at + 1; child < at + own.size; child += in.parts[child].size) {
      const bool splices = op.arity == variadic && is_spliced(in.parts[child]);
      const int length = splices ? in.slot_values[in.parts[child].slot].length : 1;
      if (!has_room_for(count + length, op)) return {};
      for (int i = 0; i < length; ++i)
        operands[count++] = splices ? spliced(in, child, i) : term(in, child);
    }
    const scalar_type type = type_of(in, at);
    if (own.kind == part_kind::operation) {
      if (vanishes(op, operands, count, type)) return operands[0];
      // A meaning says nothing of a node that has been told to have another type.
      const int first = op.has(conditional) ? 1 : 0;
      if (!own.inferred && !op.has(conversion) && first < count)
        expect_type(op.has(comparison) ? outcome{} : operands[first], type);
    }
    outcome result = node(op, operands, count, type, in.is_meaning);
    if (!in.is_meaning && (own.has_fields || own.kind == part_kind::copy))
      give_fields(in, at, {op, operands, count, result});
    return result;
  }

  // One of the operands that a rest or a map gives.
  constexpr outcome spliced(const frame& in, int at, int index) {
    const part& own = in.parts[at];
    const outcome element = elements_.data()[in.slot_values[own.slot].first + index];
    if (own.kind == part_kind::rest) return element;
    in.slot_values[own.element] = element;
    return term(in, at + 1);
  }

  // Other rules rewrite a part that the result has named, so its operator is open too.
  constexpr outcome copy(const frame& in, int at) {
    const part& own = in.parts[at];
    const symbol& op = rule_.slot_table[own.slot].role == slot_role::matched
                           ? *pattern_.positions[pattern_.slot_position[own.slot]].op
                           : no_symbol;
    if (op.id == 0 || is_chain(op) || (op.arity != own.operand_count && op.arity != variadic))
      return inexpressible.note("like() of a node whose operator is open"), outcome{};
    if (settings_.has_poison && !settings_.has_fields())
      inexpressible.note("like(), which keeps flags that may give poison");
    return operation(in, at, op);
  }

  // If the rules, being sound, rewrite the condition to true, it is true wherever it has a value.
  constexpr outcome proof(const frame& in, int at) {
    if (in.is_meaning) return inexpressible.note("this use of provable"), outcome{};
    const wire declined_before = declines_;
    const bool ill_typed_before = ill_typed;
    declines_ = formula::no;
    const outcome claim = term(in, at);
    const outcome proved{unknown_flag(), declines_};
    gates.assume(gates.either(gates.either(gates.negation(proved.value), claim.poison),
                              gates.negation(is_known_to_be(false, claim))));
    declines_ = declined_before;
    ill_typed = ill_typed_before;
    return proved;
  }

  constexpr scalar_type usual_type(const outcome& number) const {
    return number.kind == number_kind::loose ? number.home : gates.type_of(number.value);
  }

  constexpr outcome call(const frame& in, int at, std::optional<scalar_type> hint,
                         bool is_condition) {
    const part& own = in.parts[at];
    const int count = own.operand_count;
    if (own.name->has(wide_property)) return wide_literal(wide_number(own.name->name), hint);
    if (own.is_literal) return inexpressible.note("a literal that is no number"), outcome{};
    if (count == 1 && names_a_type(in.parts[at + 1]))
      return about_type(*own.name, named_type(in, at + 1), hint, is_condition);
    if (same_function(own.name, dsl::is_constant.symbol) && hint == bool_type() &&
        settings_.find(own.name->id) < 0) {
      return {unknown_flag()};
    }
    if (count > max_operands) return inexpressible.note("too many arguments"), outcome{};
    outcome arguments[max_operands]{};
    wire unknown = formula::no;
    bool are_values = true;
    for (int i = 0, child = at + 1; i < count; ++i, child += in.parts[child].size) {
      const part_kind kind = in.parts[child].kind;
      if (kind == part_kind::rest || kind == part_kind::op_value) {
        are_values = false;
        arguments[i] = token_for(in, in.parts[child]);
        continue;
      }
      const auto sibling = i == 0 ? std::nullopt : std::optional{usual_type(arguments[0])};
      arguments[i] = value(in, child, sibling == bool_type() ? std::nullopt : sibling);
      // A node is passed as it is; only a computed argument can be unknown.
      if (kind != part_kind::capture && kind != part_kind::local_node)
        unknown = gates.either(unknown, arguments[i].fails);
    }
    if (inexpressible.any()) return {};
    enter_scope(in, own);
    outcome answer = are_values
                         ? ask(*own.name, arguments, count, hint, is_condition)
                         : this->ask_without_meaning(*own.name, arguments, count, is_condition);
    answer.fails = gates.either(answer.fails, unknown);
    return answer;
  }

  // Stands for a rest or an operator, only to tell one question from another.
  constexpr outcome token_for(const frame& in, const part& argument) {
    if (argument.kind == part_kind::rest) return in.slot_values[argument.slot];
    return {gates.literal(scalar::of(static_cast<std::int64_t>(argument.name->id)))};
  }

  constexpr outcome about_type(const symbol& query, scalar_type type,
                               std::optional<scalar_type> hint, bool is_condition) {
    if (same_function(&query, dsl::bits_of.symbol)) {
      if (settings_.unbounded_width && type == int_type())
        return number(scalar::of(*settings_.unbounded_width), hint);
      if (ready_.is_unbounded() && !type.is_boolean())
        inexpressible.note("the width of an unbounded integer");
      return number(scalar::of(type.bits), hint);
    }
    const std::pair<const symbol*, bool> answers[] = {{dsl::is_integer.symbol, type.is_integer()},
                                                      {dsl::is_signed.symbol, type.is_signed()},
                                                      {dsl::is_unsigned.symbol, type.is_unsigned()},
                                                      {dsl::is_float.symbol, type.is_float()},
                                                      {dsl::is_boolean.symbol, type.is_boolean()}};
    for (const auto& [ready, holds] : answers) {
      if (same_function(&query, ready)) return {gates.literal(scalar::of(holds))};
    }
    return any_answer(query, is_condition);
  }
};

}  // namespace graft::detail::check
