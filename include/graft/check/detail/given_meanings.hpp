// Applies operators and queries in a formula, with the meanings that the user gives them or else
// the ready ones.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

#include <graft/check/detail/ready_meanings.hpp>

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

// `Reader` derives from this, and reads the meanings that are written in the rule language.
template <class Reader>
class given_meanings {
  friend Reader;
  constexpr explicit given_meanings(const semantic_settings& settings)
      : settings_(settings), ready_(gates, settings) {}

 public:
  formula gates;
  remark inexpressible;
  remark approximate;  // Something may be anything here, so a counterexample may be spurious.
  bool ill_typed = false;

 protected:
  static constexpr int max_operands = 16;

  // The parts of the rule or of a meaning, and what they refer to.
  struct frame {
    const part* parts;
    const outcome* slots;
    scalar_type root;
    bool is_meaning;
  };

  constexpr wire is_known_to_be(bool holds, const outcome& condition) {
    if (!gates.type_of(condition.value).is_boolean()) inexpressible.note("a number as a condition");
    if (inexpressible.any()) return formula::no;
    return gates.both(gates.negation(condition.fails),
                      holds ? condition.value : gates.negation(condition.value));
  }

  constexpr outcome apply(const symbol& op, const outcome* operands, int count, scalar_type type,
                          stage when) {
    if (inexpressible.any()) return {};
    if (!agree(op, operands, count, type, when)) {
      if (when == stage::guard) return unexplained("mixed types in ", op, type);
      ill_typed = true;
      return anything(type, formula::yes);
    }
    const int given = settings_.find(op.id);
    if (given >= 0 && !is_open(given)) return apply_given(given, op, operands, count, type, when);
    if (const auto result = ready_.apply(op, operands, count, type, when)) return *result;
    if (when == stage::term) return inexpressible.note("no meaning for ", op.name), outcome{};
    return unexplained("no meaning for ", op, type);
  }

  // A named query or a lambda, in a guard. `hint` is as for the reader's `value`.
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
        assume_guarantee(given, query, arguments, count, answer);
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

  constexpr outcome anything(scalar_type type, wire fails) {
    return {gates.unknown(type, answer_rank), fails};
  }

  const semantic_settings& settings_;
  ready_meanings ready_;
  wire declines_ = formula::no;  // a constant in the result cannot be made

 private:
  constexpr Reader& reader() { return static_cast<Reader&>(*this); }

  struct asked {
    std::uint64_t id;
    int first;  // in `gates.arguments`
    int count;
    outcome answer;
  };

  // The rule may be sound whatever this part of a guard gives, even outside its operands' type.
  constexpr outcome unexplained(std::string_view why, const symbol& op, scalar_type type) {
    approximate.note(why, op.name);
    if (!op.has(comparison) && !type.is_float() && type != uint_type()) type = int_type();
    return anything(type, unknown_flag());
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

  constexpr const syntax* written_call(int given) const {
    return settings_.nodes + settings_.meanings[given].head;
  }

  constexpr bool suits(const resolved::meaning& body, const symbol& subject, int count) {
    if (body.parameter_count != count)
      inexpressible.note("no meaning for this many operands of ", subject.name);
    if (body.problem.what == mistake::unbound_capture)
      inexpressible.note("a meaning with the unbound capture ", body.problem.subject);
    if (body.problem.what != mistake::none)
      inexpressible.note("this use of ", body.problem.subject);
    return !inexpressible.any();
  }

  // Nothing is assumed where the guarantee is itself unknown, or an argument has no value.
  constexpr void assume_guarantee(int given, const symbol& query, const outcome* arguments,
                                  int count, const outcome& answer) {
    const resolved::meaning body(written_call(given), *placeholders::answer.symbol);
    if (body.domain != none) inexpressible.note("a guarantee with .when() for ", query.name);
    if (!suits(body, query, count) || is_open(given)) return;
    outcome slots[resolved::max_parameters + 1]{};
    for (int i = 0; i < count; ++i) slots[i].value = arguments[i].value;
    slots[count].value = answer.value;
    open_.push(given);
    const frame in{body.parts(), slots, bool_type(), true};
    const wire broken = is_known_to_be(false, reader().condition(in, body.value));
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
    } else {
      result = defined(given, op, operands, count, type, when);
      if (op.id == op_id(op.name, op.arity) && gates.type_of(result.value) != type)
        inexpressible.note("a meaning of the wrong type for ", op.name);
    }
    result.fails = gates.either(result.fails, inherited.fails);
    result.poison = gates.either(result.poison, inherited.poison);
    return when == stage::term ? result
                               : outcome{result.value, gates.either(result.fails, result.poison)};
  }

  constexpr outcome defined(int given, const symbol& op, const outcome* operands, int count,
                            scalar_type type, stage when) {
    const resolved::meaning body(written_call(given), no_symbol);
    if (!suits(body, op, count)) return {};
    const auto read = [&](int at, scalar_type expected) {
      const frame in{body.parts(), operands, expected, true};
      return when == stage::term ? reader().term(in, at) : reader().value(in, at, expected);
    };
    const wire declined_before = declines_;
    declines_ = formula::no;
    open_.push(given);
    outcome result = read(body.value, type);
    if (body.domain != none) {
      const outcome domain = read(body.domain, bool_type());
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
