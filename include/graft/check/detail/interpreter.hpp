// Reads guards, results and users' meanings into a formula, with the types that the matcher and
// the machine would give their parts.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include <graft/check/detail/ready_meanings.hpp>
#include <graft/check/is_constant.hpp>

namespace graft::detail::check {

// Two strings to be read one after the other; empty for no remark.
struct remark {
  std::string_view words;
  std::string_view subject;

  constexpr bool any() const { return !words.empty(); }
  constexpr void note(std::string_view new_words, std::string_view new_subject = {}) {
    if (!any()) *this = {new_words, new_subject};
  }
};

class interpreter {
 public:
  constexpr interpreter(const lowered_rule& rule, const variant& pattern,
                        const semantic_settings& settings)
      : rule_(rule), pattern_(pattern), settings_(settings), ready_(gates, settings) {}

  formula gates;
  remark inexpressible;
  remark approximate;  // Something may be anything here, so a counterexample may be spurious.
  bool ill_typed = false;

 protected:
  static constexpr int max_operands = 16;

  // The rule itself, or else the meaning with the call at `head`.
  struct frame {
    const syntax* nodes;
    const syntax* head = nullptr;
    const outcome* arguments = nullptr;
    outcome answer{};
  };

  constexpr wire is_known_to_be(bool holds, const outcome& condition) {
    if (!gates.type_of(condition.value).is_boolean()) inexpressible.note("a number as a condition");
    if (inexpressible.any()) return formula::no;
    return gates.both(gates.negation(condition.fails),
                      holds ? condition.value : gates.negation(condition.value));
  }

  constexpr outcome condition(const frame& in, int at) {
    return read(in, at, bool_type(), stage::guard);
  }

  // In a guard, `expected` is only the type of a sibling, or boolean for a condition.
  constexpr outcome read(const frame& in, int at, std::optional<scalar_type> expected, stage when) {
    const syntax& node = in.nodes[at];
    if (inexpressible.any()) return {};
    switch (node.what) {
      case form::capture:
        return when == stage::term && is_local(in, at) ? as_constant(captured(in, at), *expected)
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
        return slots_[rule_.survey.index[at + 1]] = read(in, at + 2, expected, when);
      case form::like:
        if (in.head != nullptr) break;
        return rebuilt(in, at);
      default:
        break;
    }
    return inexpressible.note("this use of ", word_for(node)), outcome{};
  }

  constexpr outcome apply(const symbol& op, const outcome* operands, int count, scalar_type type,
                          stage when) {
    if (inexpressible.any()) return {};
    if (!agree(op, operands, count, type, when)) {
      if (when == stage::guard) approximate.note("mixed types in ", op.name);
      ill_typed = ill_typed || when == stage::term;
      return anything(type, when == stage::guard ? unknown_flag() : formula::yes);
    }
    const int given = settings_.find(op.id);
    if (given >= 0 && !is_open(given)) return apply_given(given, op, operands, count, type, when);
    if (const auto result = ready_.apply(op, operands, count, type, when)) return *result;
    return inexpressible.note("no meaning for ", op.name), outcome{};
  }

  // A named query or a lambda, in a guard. `hint` is as for `read`.
  constexpr outcome ask(const symbol& query, const outcome* arguments, int count,
                        std::optional<scalar_type> hint) {
    scalar_type type = hint.value_or(settings_.types[0]);
    if (count != 0 && !type.is_boolean() && !gates.type_of(arguments[0].value).is_boolean())
      type = gates.type_of(arguments[0].value);
    if (const outcome* earlier = recall(query, arguments, count, type)) return *earlier;
    const int given = query.id == 0 ? -1 : settings_.find(query.id);
    const meaning_kind kind = given < 0 ? meaning_kind::flag : settings_.meanings[given].kind;
    if (kind != meaning_kind::definition && kind != meaning_kind::smt) {
      const outcome answer{gates.unknown(type, answer_rank, query.name), unknown_flag()};
      if (query.id != 0) remember(query, arguments, count, answer);
      if (kind == meaning_kind::guarantee) {
        assume_guarantee(given, arguments, count, answer);
      } else {
        approximate.note("no meaning for ", query.id == 0 ? "a lambda" : query.name);
      }
      return answer;
    }
    if (is_open(given)) return inexpressible.note("a circular meaning for ", query.name), outcome{};
    outcome values[max_operands]{};
    for (int i = 0; i < count; ++i) values[i].value = arguments[i].value;
    const outcome exact = apply_given(given, query, values, count, type, stage::guard);
    // Of an argument that has no value, the query may say anything.
    const outcome spoilt = ready_.strict(arguments, count);
    const wire free = gates.either(spoilt.fails, spoilt.poison);
    if (free == formula::no) return exact;
    const outcome any = anything(gates.type_of(exact.value), formula::no);
    return {gates.choice(free, any.value, exact.value),
            gates.both(gates.negation(free), exact.fails)};
  }

  // The three gates of a meaning in SMT-LIB.
  constexpr outcome written(int given, const symbol& op, const outcome* operands, int count,
                            scalar_type type) {
    const wire first = static_cast<wire>(gates.arguments.size());
    for (int i = 0; i < count; ++i) {
      gates.arguments.push(operands[i].value);
      gates.arguments.push(operands[i].poison);
    }
    const wire gives_truth = op.has(comparison) ? 1 : 0;
    const wire value =
        gates.add({gate::written_value, type, {first, count, gives_truth}, given, op.name});
    const wire defined =
        gates.add({gate::written_defined, bool_type(), {first, count, value}, given, op.name});
    const wire poison =
        gates.add({gate::written_poison, bool_type(), {first, count, value}, given, op.name});
    return {value, gates.negation(defined), poison};
  }

  constexpr wire unknown_flag() { return gates.unknown(bool_type(), flag_rank); }

  const lowered_rule& rule_;
  const variant& pattern_;
  const semantic_settings& settings_;
  ready_meanings ready_;
  outcome slots_[max_slots]{};
  scalar_type root_type_{};
  wire declines_ = formula::no;  // a constant in the result cannot be made

 private:
  struct asked {
    std::uint64_t id;
    int first;  // in `gates.arguments`
    int count;
    outcome answer;
  };

  constexpr outcome anything(scalar_type type, wire fails) {
    return {gates.unknown(type, answer_rank), fails};
  }

  constexpr bool is_local(const frame& in, int at) const {
    return in.head == nullptr &&
           rule_.survey.slots[rule_.survey.index[at]].role == slot_role::local;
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
    if (node.what == form::capture) return !is_local(in, at);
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

  constexpr bool agree(const symbol& op, const outcome* operands, int count, scalar_type type,
                       stage when) const {
    const bool may_mix = op.has(comparison) || op.id == ops::shl.id || op.id == ops::shr.id;
    if (op.has(conversion) || (when == stage::guard && may_mix && settings_.find(op.id) < 0))
      return true;
    for (int i = 0; i < count; ++i) {
      const bool is_condition = is_logical(op) || (i == 0 && op.has(conditional));
      const scalar_type usual = op.has(comparison) ? gates.type_of(operands[0].value) : type;
      if (gates.type_of(operands[i].value) != (is_condition ? bool_type() : usual)) return false;
    }
    return true;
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
      if (ready_.is_unbounded()) inexpressible.note("the width of an unbounded integer");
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

  constexpr const outcome* recall(const symbol& query, const outcome* arguments, int count,
                                  scalar_type type) const {
    for (const asked* old = asked_.data(); old != asked_.data() + asked_.size(); ++old) {
      bool same =
          old->id == query.id && old->count == count && gates.type_of(old->answer.value) == type;
      for (int i = 0; same && i < count; ++i)
        same = gates.same_gate(gates.arguments.data()[old->first + i], arguments[i].value);
      if (same) return &old->answer;
    }
    return nullptr;
  }

  constexpr void remember(const symbol& query, const outcome* arguments, int count,
                          const outcome& answer) {
    asked_.push({query.id, static_cast<int>(gates.arguments.size()), count, answer});
    for (int i = 0; i < count; ++i) gates.arguments.push(arguments[i].value);
  }

  // Inside its own meaning, an operator has the ready one.
  constexpr bool is_open(int given) const {
    for (std::size_t i = 0; i < open_.size(); ++i) {
      if (open_[i] == given) return true;
    }
    return false;
  }

  constexpr std::optional<frame> frame_for(int given, const outcome* arguments, int count) {
    const syntax* head = settings_.nodes + settings_.meanings[given].head;
    if (head->arity == count) return frame{head + head->size, head, arguments};
    inexpressible.note("no meaning for this many operands of ", head->name->name);
    return std::nullopt;
  }

  // Nothing is assumed where the guarantee is itself unknown, or an argument has no value.
  constexpr void assume_guarantee(int given, const outcome* arguments, int count,
                                  const outcome& answer) {
    outcome values[max_operands]{};
    for (int i = 0; i < count; ++i) values[i].value = arguments[i].value;
    std::optional<frame> in = frame_for(given, values, count);
    if (!in || is_open(given)) return;
    in->answer = {answer.value};
    open_.push(given);
    const wire broken = is_known_to_be(false, condition(*in, 0));
    open_.drop();
    const outcome spoilt = ready_.strict(arguments, count);
    const wire excused = gates.either(answer.fails, gates.either(spoilt.fails, spoilt.poison));
    gates.assume(gates.either(excused, gates.negation(broken)));
  }

  constexpr outcome apply_given(int given, const symbol& op, const outcome* operands, int count,
                                scalar_type type, stage when) {
    const bool is_lazy = op.has(lazy) && when == stage::term;
    const outcome inherited = ready_.strict(operands, is_lazy && count > 0 ? 1 : count);
    outcome result;
    if (settings_.meanings[given].kind == meaning_kind::smt) {
      result = written(given, op, operands, count, type);
      if (is_lazy && ready_.strict(operands, count).fails != inherited.fails && !settings_.eager)
        inexpressible.note("a trap in a lazy operand of ", op.name);
      if (settings_.eager)
        result.fails = gates.either(result.fails, ready_.strict(operands, count).fails);
    } else if (const std::optional<frame> in = frame_for(given, operands, count)) {
      result = defined(given, *in, type, when);
      if (op.id == op_id(op.name, op.arity) && gates.type_of(result.value) != type)
        inexpressible.note("a meaning of the wrong type for ", op.name);
    }
    result.fails = gates.either(result.fails, inherited.fails);
    result.poison = gates.either(result.poison, inherited.poison);
    return when == stage::term ? result
                               : outcome{result.value, gates.either(result.fails, result.poison)};
  }

  constexpr outcome defined(int given, const frame& in, scalar_type type, stage when) {
    const bool partial = in.nodes[0].what == form::guarded;
    const wire declined_before = declines_;
    declines_ = formula::no;
    open_.push(given);
    outcome result = read(in, partial ? 1 : 0, type, when);
    if (partial) {
      const outcome domain = read(in, operand_at(in.nodes, 0, 1), bool_type(), when);
      result.fails = gates.either(result.fails, gates.negation(is_known_to_be(true, domain)));
    }
    open_.drop();
    if (declines_ != formula::no) inexpressible.note("a meaning whose constants may not fit");
    declines_ = declined_before;
    return result;
  }

  stack<asked, 4> asked_;
  stack<int, 4> open_;
};

}  // namespace graft::detail::check
