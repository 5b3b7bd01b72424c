// Reads guards, results and users' meanings into a formula, with the types that the matcher and
// the machine would give their parts.
#pragma once

#include <cstdint>
#include <optional>
#include <utility>

#include <graft/check/detail/given_meanings.hpp>
#include <graft/check/is_constant.hpp>
#include <graft/ir/detail/config.hpp>

namespace graft::detail::check {

template <class Unused = on_demand>
class basic_interpreter : public given_meanings<basic_interpreter<Unused>> {
  using base = given_meanings<basic_interpreter>;
  friend base;

 public:
  using base::approximate;
  using base::gates;
  using base::ill_typed;
  using base::inexpressible;

  constexpr basic_interpreter(const lowered_rule& rule, const variant& pattern,
                              const semantic_settings& settings)
      : base(settings), rule_(rule), pattern_(pattern) {}

 protected:
  using base::anything;
  using base::apply;
  using base::ask;
  using base::declines_;
  using base::is_known_to_be;
  using base::max_operands;
  using base::ready_;
  using base::settings_;
  using base::unknown_flag;
  using typename base::frame;

  constexpr outcome condition(const frame& in, int at) {
    return read(in, at, bool_type(), stage::guard);
  }

  // In a guard, `expected` is only the type of a sibling, or boolean for a condition.
  constexpr outcome read(const frame& in, int at, std::optional<scalar_type> expected, stage when) {
    const syntax& node = in.nodes[at];
    if (inexpressible.any()) return {};
    switch (node.what) {
      case form::capture:
        if (has_role(in, at, slot_role::shared_part)) return shared_part(in, at, expected);
        return when == stage::term && has_role(in, at, slot_role::local)
                   ? as_constant(captured(in, at), *expected)
                   : captured(in, at);
      case form::literal:
        return number(literal_of(node), expected, when);
      case form::op:
      case form::op_list:
        if (node.what == form::op_list && in.head != nullptr) break;
        return operation(in, *op_at(in.nodes, rule_.survey, at, pattern_.list_step), at + 1,
                         node.arity, expected, when);
      case form::fold:
        if (when == stage::guard) return read(in, at + 1, expected, when);
        return as_constant(read(in, at + 1, hint_for_fold(*expected), stage::guard), *expected);
      case form::function:
        if (when == stage::guard) return call(in, at, expected);
        return inexpressible.note("a computed result"), outcome{};
      case form::provable:
        return proof(in, at + 1);
      case form::must_simplify:
        return read(in, at + 1, expected, when);
      case form::with_type: {
        const scalar_type stated = type_at(in, at + 1);
        const outcome part = read(in, operand_at(in.nodes, at, 1), stated, when);
        if (gates.type_of(part.value) != stated)
          inexpressible.note("a stated type that is not that of the operands");
        return part;
      }
      case form::named:
        if (in.head != nullptr) break;
        return shared_part(in, at + 1, expected);
      case form::like:
        if (in.head != nullptr) break;
        return rebuilt(in, at);
      default:
        break;
    }
    return inexpressible.note("this use of ", word_for(node)), outcome{};
  }

  const lowered_rule& rule_;
  const variant& pattern_;
  outcome slots_[max_slots]{};
  scalar_type root_type_{};

 private:
  constexpr bool has_role(const frame& in, int at, slot_role role) const {
    return in.head == nullptr && rule_.survey.slots[rule_.survey.index[at]].role == role;
  }

  // Typed operands are read first, so a use of a shared part may come before its definition.
  constexpr outcome shared_part(const frame& in, int at, std::optional<scalar_type> expected) {
    const int index = rule_.survey.index[at];
    if ((shared_parts_ & bit(index)) == 0)
      slots_[index] = read(in, rule_.survey.slots[index].link, expected, stage::term);
    shared_parts_ |= bit(index);
    return slots_[index];
  }

  constexpr outcome captured(const frame& in, int at) {
    const symbol& name = *in.nodes[at].name;
    if (in.head == nullptr) return slots_[rule_.survey.index[at]];
    for (int i = 0; i < in.head->arity; ++i) {
      if (in.head[i + 1].name->id == name.id) return in.arguments[i];
    }
    if (name.id == placeholders::answer.symbol->id && in.answer.value != formula::no)
      return in.answer;
    return inexpressible.note("a meaning with the unbound capture ", name.name), outcome{};
  }

  constexpr scalar_type type_at(const frame& in, int at) {
    const syntax& node = in.nodes[at];
    if (node.what == form::type_of) return gates.type_of(captured(in, at + 1).value);
    if (node.what == form::root_type) return root_type_;
    if (node.what == form::type_literal) return type_literal_of(node);
    return inexpressible.note("a computed type"), root_type_;
  }
  static constexpr bool is_type(const syntax& node) {
    return node.what == form::type_of || node.what == form::root_type ||
           node.what == form::type_literal;
  }

  constexpr outcome number(scalar literal, std::optional<scalar_type> expected, stage when) {
    std::optional<scalar> held;
    if (expected && when == stage::term) {
      held = literal.type.is_boolean() ? literal.to(*expected) : literal_in(literal, *expected);
      if (!held && !settings_.wrapping_folds) declines_ = formula::yes;
      if (!held) return as_constant({gates.literal(literal)}, *expected);
    } else if (expected && !literal.type.is_boolean()) {
      held = settings_.wrapping_folds ? literal_in(literal, *expected) : literal.to(*expected);
    }
    return {gates.literal(held.value_or(literal))};
  }

  static constexpr std::optional<scalar_type> hint_for_fold(scalar_type expected) {
    return expected.is_integer() ? std::nullopt : std::optional{expected};
  }

  // The node that a computed constant becomes.
  constexpr outcome as_constant(const outcome& computed, scalar_type type) {
    declines_ = gates.either(declines_, computed.fails);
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

  // Whether the part has a type of its own, as opposed to taking a sibling's.
  constexpr bool is_typed(const frame& in, int at, stage when) const {
    const syntax& node = in.nodes[at];
    if (when == stage::guard) return node.what != form::literal && node.what != form::function;
    if (node.what == form::capture) return !has_role(in, at, slot_role::local);
    if (node.what == form::named || node.what == form::must_simplify)
      return is_typed(in, operand_at(in.nodes, at, node.arity - 1), when);
    if (node.what != form::op && (node.what != form::op_list || in.head != nullptr))
      return node.what == form::with_type || node.what == form::like;
    const symbol& op = *op_at(in.nodes, rule_.survey, at, pattern_.list_step);
    for (int i = op.has(conditional) ? 1 : 0; i < node.arity && !op.has(conversion); ++i) {
      if (is_typed(in, operand_at(in.nodes, at, i), when)) return true;
    }
    return op.has(comparison);
  }

  // A comparison of folds takes the type of a capture in them.
  constexpr scalar_type compared_type(const frame& in, int begin, int end) {
    for (int at = begin; at < end; ++at) {
      if (in.nodes[at].what != form::capture) continue;
      if (in.head != nullptr ||
          rule_.survey.slots[rule_.survey.index[at]].role == slot_role::matched)
        return gates.type_of(captured(in, at).value);
    }
    return root_type_;
  }

  constexpr outcome operation(const frame& in, const symbol& op, int first, int count,
                              std::optional<scalar_type> expected, stage when) {
    if (count > max_operands)
      return inexpressible.note("too many operands of ", op.name), outcome{};
    if (count == 2 && is_type(in.nodes[first]) && (op.id == ops::eq.id || op.id == ops::ne.id)) {
      const bool same = type_at(in, first) == type_at(in, first + in.nodes[first].size);
      return {gates.literal(scalar::of(same == (op.id == ops::eq.id)))};
    }
    outcome operands[max_operands]{};
    std::optional<scalar_type> shared;
    if (is_logical(op)) shared = bool_type();
    const int end = operand_at(in.nodes, first - 1, count);
    for (const bool typed : {true, false}) {
      if (!typed && !shared && when == stage::term)
        shared = op.has(comparison) ? compared_type(in, first, end) : expected;
      for (int i = 0, at = first; i < count; ++i, at += in.nodes[at].size) {
        if (is_typed(in, at, when) != typed) continue;
        const bool is_condition = i == 0 && op.has(conditional);
        const std::optional<scalar_type> usual = when == stage::term ? expected : std::nullopt;
        operands[i] = read(in, at, is_condition ? bool_type() : shared ? shared : usual, when);
        // Numbers in a guard are not narrowed to each other.
        if (!is_condition && !shared && (typed || in.nodes[at].what != form::literal))
          shared = gates.type_of(operands[i].value);
      }
    }
    scalar_type type = expected.value_or(root_type_);
    if (op.has(comparison)) {
      type = bool_type();
    } else if (const int like = op.has(conditional) ? 1 : 0; like < count && !op.has(conversion)) {
      type = gates.type_of(operands[like].value);
    }
    if (op.has(conversion) && count == 1 && gates.type_of(operands[0].value) == type)
      return operands[0];
    return apply(op, operands, count, type, when);
  }

  constexpr outcome rebuilt(const frame& in, int at) {
    const int model = rule_.survey.index[at + 1];
    const symbol& op = *pattern_.positions[pattern_.slot_position[model]].op;
    const int count = in.nodes[at].arity - 1;
    if (rule_.survey.slots[model].role != slot_role::matched || op.id == 0 ||
        (op.arity != count && op.arity != variadic)) {
      return inexpressible.note("like() of a node whose operator is open"), outcome{};
    }
    if (settings_.has_poison) inexpressible.note("like(), which keeps flags that may give poison");
    return operation(in, op, at + 2, count, gates.type_of(slots_[model].value), stage::term);
  }

  // If the rules, being sound, rewrite the condition to true, it is true wherever it has a value.
  constexpr outcome proof(const frame& in, int at) {
    const wire declined_before = declines_;
    const bool ill_typed_before = ill_typed;
    declines_ = formula::no;
    const outcome claim = read(in, at, bool_type(), stage::term);
    const outcome proved{unknown_flag(), declines_};
    gates.assume(gates.either(gates.either(gates.negation(proved.value), claim.poison),
                              gates.negation(is_known_to_be(false, claim))));
    declines_ = declined_before;
    ill_typed = ill_typed_before;
    return proved;
  }

  constexpr outcome call(const frame& in, int at, std::optional<scalar_type> hint) {
    const syntax& node = in.nodes[at];
    if (node.arity == 1 && is_type(in.nodes[at + 1]))
      return about_type(*node.name, type_at(in, at + 1), hint);
    if (node.name->id == dsl::is_constant.symbol->id && hint == bool_type() &&
        settings_.find(node.name->id) < 0) {
      return {unknown_flag()};
    }
    if (node.arity > max_operands) return inexpressible.note("too many arguments"), outcome{};
    outcome arguments[max_operands]{};
    wire unknown = formula::no;
    for (int i = 0, child = at + 1; i < node.arity; ++i, child += in.nodes[child].size) {
      const auto sibling = i == 0 ? std::nullopt : std::optional{gates.type_of(arguments[0].value)};
      arguments[i] = read(in, child, sibling == bool_type() ? std::nullopt : sibling, stage::guard);
      // A node is passed as it is; only a computed argument can be unknown.
      if (in.nodes[child].what != form::capture)
        unknown = gates.either(unknown, arguments[i].fails);
    }
    if (inexpressible.any()) return {};
    const outcome answer = ask(*node.name, arguments, node.arity, hint);
    return {answer.value, gates.either(answer.fails, unknown)};
  }

  constexpr outcome about_type(const symbol& query, scalar_type type,
                               std::optional<scalar_type> hint) {
    if (query.id == dsl::bits_of.symbol->id) {
      if (settings_.unbounded_width && type == int_type())
        return number(scalar::of(*settings_.unbounded_width), hint, stage::guard);
      if (ready_.is_unbounded() && !type.is_boolean())
        inexpressible.note("the width of an unbounded integer");
      return number(scalar::of(type.bits), hint, stage::guard);
    }
    const std::pair<std::uint64_t, bool> answers[] = {
        {dsl::is_integer.symbol->id, type.is_integer()},
        {dsl::is_signed.symbol->id, type.is_signed()},
        {dsl::is_unsigned.symbol->id, type.is_unsigned()},
        {dsl::is_float.symbol->id, type.is_float()},
        {dsl::is_boolean.symbol->id, type.is_boolean()}};
    for (const auto& [id, holds] : answers) {
      if (id == query.id) return {gates.literal(scalar::of(holds))};
    }
    approximate.note("no meaning for ", query.name);
    return anything(hint.value_or(settings_.types[0]), unknown_flag());
  }

  slot_mask shared_parts_ = 0;  // those that have been read
};
using interpreter = basic_interpreter<>;

}  // namespace graft::detail::check
