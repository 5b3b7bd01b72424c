// Applies operators and queries in a formula, with the meanings that the user gives them or else
// the ready ones.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>
#include <utility>

#include <graft/check/detail/loose_numbers.hpp>
#include <graft/check/detail/ready_meanings.hpp>
#include <graft/check/detail/same_function.hpp>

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
      : settings_(settings), ready_(gates, settings), loose_(gates, ready_, settings) {}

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
    outcome* slot_values;
    scalar_type root;
    bool is_meaning;
    int fit = 0;  // tells apart the matches of an `all` or an `any`
  };

  // The captures and locals that a query can read, beside its arguments.
  struct query_scope {
    int fit;
    int pattern;
    slot_mask arm_locals;  // two arms may give one name different values

    friend constexpr bool operator==(const query_scope&, const query_scope&) = default;
  };

  // What a rest capture is bound to.
  constexpr outcome run_of(const outcome* operands, int count) {
    outcome run{.first = static_cast<int>(elements_.size()), .length = count};
    for (int i = 0; i < count; ++i) elements_.push(operands[i]);
    return run;
  }

  constexpr bool is_defined_as_logical(const symbol& op) const {
    const int given = settings_.find(op.id);
    if (given < 0 || settings_.meanings[given].kind != meaning_kind::definition) return false;
    const resolved::meaning body(written_call(given), no_symbol);
    return body.has_rest && is_logical(*body.parts()[body.value].name);
  }

  constexpr wire is_known_to_be(bool holds, const outcome& condition) {
    if (!gates.type_of(condition.value).is_boolean()) inexpressible.note("a number as a condition");
    if (inexpressible.any()) return formula::no;
    return gates.both(gates.negation(condition.fails),
                      holds ? condition.value : gates.negation(condition.value));
  }

  constexpr outcome apply(const symbol& op, const outcome* operands, int count, scalar_type type,
                          stage when) {
    if (inexpressible.any()) return {};
    for (int i = 0; i < count; ++i) {
      if (operands[i].kind == number_kind::loose)
        return apply_to_loose(op, operands, count, type, operands[i].home);
    }
    if (!agree(op, operands, count, type, when)) {
      if (when == stage::guard) return unexplained("mixed types in ", op);
      ill_typed = true;
      return anything(type, formula::yes);
    }
    const int given = settings_.find(op.id);
    if (given >= 0 && !is_open(given)) return apply_given(given, op, operands, count, type, when);
    if (const auto result = ready_.apply(op, operands, count, type, when)) return *result;
    if (when == stage::term) return inexpressible.note("no meaning for ", op.name), outcome{};
    return unexplained("no meaning for ", op);
  }

  // A named query or a lambda, in a guard. `hint` is as for the reader's `value`.
  constexpr outcome ask(const symbol& query, const outcome* arguments, int count,
                        std::optional<scalar_type> hint, bool is_condition) {
    const int given = query.id == 0 ? -1 : settings_.find(query.id);
    if (given < 0 || settings_.meanings[given].kind == meaning_kind::flag ||
        settings_.is_field(given))
      return ask_without_meaning(query, arguments, count, is_condition);
    // A meaning speaks of values. Of an argument that has none, the query may say anything.
    outcome values[max_operands]{};
    wire spoilt = formula::no;
    for (int i = 0; i < count; ++i) {
      const outcome& argument = arguments[i];
      spoilt = gates.either(spoilt, gates.either(argument.fails, argument.poison));
      values[i].value = argument.value;
      values[i].node = argument.node;
      if (argument.kind != number_kind::loose) continue;
      const auto [number, misfit] = loose_.narrow(argument, argument.home);
      values[i].value = number.value;
      spoilt = gates.either(spoilt, misfit);
    }
    scalar_type type = hint.value_or(settings_.types[0]);
    if (count != 0 && !type.is_boolean() && !gates.type_of(values[0].value).is_boolean())
      type = gates.type_of(values[0].value);
    if (settings_.meanings[given].kind != meaning_kind::guarantee)
      return ask_exactly(given, query, values, count, type, spoilt);
    if (const outcome* earlier = recall(query, arguments, count, type)) return *earlier;
    const bool is_loose = loose_.may_exceed(type);
    outcome answer = new_answer(query, is_loose ? loose_numbers::wide : type);
    if (is_loose) answer = loose_numbers::loose(answer.value, answer.fails, type, formula::no);
    remember(query, arguments, count, type, answer);
    assume_guarantee(given, query, values, count, answer, spoilt);
    return answer;
  }

  // Any answer of any type, or none.
  constexpr outcome any_answer(const symbol& query, bool is_condition) {
    approximate.note("no meaning for ", query.id == 0 ? "a lambda" : query.name);
    const wire fails = unknown_flag();
    return is_condition ? outcome{unknown_flag(), fails} : loose_.any_number(fails);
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
  loose_numbers loose_;
  wire declines_ = formula::no;  // a constant in the result cannot be made
  query_scope scope_{};          // of the query being asked
  stack<outcome, 4> elements_;   // of the rests

 private:
  constexpr Reader& reader() { return static_cast<Reader&>(*this); }

  struct asked {
    const symbol* query;
    query_scope scope;
    int first;  // in `asked_about_`
    int count;
    scalar_type type;
    outcome answer;
  };

  // The rule may be sound whatever this part of a guard gives, even outside its operands' type.
  constexpr outcome unexplained(std::string_view why, const symbol& op) {
    approximate.note(why, op.name);
    if (op.has(comparison) || is_logical(op)) return anything(bool_type(), unknown_flag());
    return loose_.any_number(unknown_flag());
  }

  // `home` is that of a loose operand.
  constexpr outcome apply_to_loose(const symbol& op, const outcome* operands, int count,
                                   scalar_type type, scalar_type home) {
    if (settings_.find(op.id) < 0 && !op.has(conversion)) {
      const std::optional<outcome> result = loose_.apply(op, operands, count);
      return result ? *result : unexplained("no meaning for ", op);
    }
    // The user's meaning is for operands of one type.
    const outcome* typed = loose_numbers::typed_operand(op, operands, count);
    const scalar_type common = typed != nullptr ? gates.type_of(typed->value) : home;
    outcome same[max_operands]{};
    wire misfit = formula::no;
    for (int i = 0; i < count; ++i) {
      same[i] = operands[i];
      if (same[i].kind == number_kind::typed) continue;
      if (same[i].foreign != formula::no || common.is_float() ||
          gates.type_of(same[i].value).is_float()) {
        return unexplained("mixed types in ", op);
      }
      const auto held = loose_.narrow(same[i], common);
      same[i] = held.number;
      misfit = gates.either(misfit, held.misfit);
    }
    const bool has_own_type = op.has(comparison) || op.has(conversion);
    return unless(misfit, apply(op, same, count, has_own_type ? type : common, stage::guard));
  }

  // Any value of the same type where `free` holds.
  constexpr outcome unless(wire free, outcome exact) {
    if (free == formula::no) return exact;
    const outcome any = anything(gates.type_of(exact.value), formula::no);
    exact.value = gates.choice(free, any.value, exact.value);
    exact.fails = gates.both(gates.negation(free), exact.fails);
    return exact;
  }

  // A counterexample shows the value, unless the flag right after it says that there is none.
  constexpr outcome new_answer(const symbol& query, scalar_type type) {
    const wire value = gates.unknown(type, answer_rank, query.name);
    return {value, unknown_flag()};
  }

  constexpr outcome ask_without_meaning(const symbol& query, const outcome* arguments, int count,
                                        bool is_condition) {
    const scalar_type type = is_condition ? bool_type() : loose_numbers::wide;
    if (const outcome* earlier = recall(query, arguments, count, type)) return *earlier;
    const outcome answer = any_answer(query, is_condition);
    if (query.id != 0) remember(query, arguments, count, type, answer);
    return answer;
  }

  // By a definition, or by a meaning in SMT-LIB.
  constexpr outcome ask_exactly(int given, const symbol& query, const outcome* values, int count,
                                scalar_type type, wire spoilt) {
    if (is_open(given)) return inexpressible.note("a circular meaning for ", query.name), outcome{};
    outcome exact = apply_given(given, query, values, count, type, stage::guard);
    if (const scalar_type own = gates.type_of(exact.value); loose_.may_exceed(own)) {
      exact = loose_numbers::loose(gates.resize(exact.value, loose_numbers::wide), exact.fails, own,
                                   formula::no);
    }
    return unless(spoilt, exact);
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

  // Two nodes may have one value, and a query can still tell them apart.
  constexpr bool same_argument(const outcome& first, const outcome& second) const {
    if (first.node != none || second.node != none) return first.node == second.node;
    return first.kind == second.kind && gates.same_gate(first.value, second.value);
  }

  // In one match, the same question has the same answer.
  constexpr const outcome* recall(const symbol& query, const outcome* arguments, int count,
                                  scalar_type type) const {
    for (const asked* old = asked_.data(); old != asked_.data() + asked_.size(); ++old) {
      bool same = same_function(old->query, &query) && old->scope == scope_ &&
                  old->count == count && old->type == type;
      for (int i = 0; same && i < count; ++i)
        same = same_argument(asked_about_.data()[old->first + i], arguments[i]);
      if (same) return &old->answer;
    }
    return nullptr;
  }

  constexpr void remember(const symbol& query, const outcome* arguments, int count,
                          scalar_type type, const outcome& answer) {
    asked_.push({&query, scope_, static_cast<int>(asked_about_.size()), count, type, answer});
    for (int i = 0; i < count; ++i) asked_about_.push(arguments[i]);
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
    if (body.has_rest ? count + 1 < body.parameter_count : count != body.parameter_count)
      inexpressible.note("no meaning for this many operands of ", subject.name);
    if (body.problem.what == mistake::unbound_capture)
      inexpressible.note("a meaning with the unbound capture ", body.problem.subject);
    if (body.problem.what != mistake::none)
      inexpressible.note("this use of ", body.problem.subject);
    return !inexpressible.any();
  }

  // Whether the slot is an operand of anything but a ready comparison, which alone may mix types.
  constexpr bool is_computed_with(const part* parts, int slot) const {
    for (int at = 0; at < parts[0].size; ++at) {
      if (parts[at].name->has(comparison) && settings_.find(parts[at].name->id) < 0) continue;
      for (int i = 0; i < parts[at].operand_count; ++i) {
        const part& operand = parts[operand_at(parts, at, i)];
        if (operand.kind == part_kind::capture && operand.slot == slot) return true;
      }
    }
    return false;
  }

  // Nothing is assumed where the guarantee is itself unknown, or an argument has no value. One that
  // computes with the answer, and does not just compare it, is about answers of the arguments'
  // type.
  constexpr void assume_guarantee(int given, const symbol& query, const outcome* values, int count,
                                  const outcome& answer, wire spoilt) {
    const resolved::meaning body(written_call(given), *placeholders::answer.symbol);
    if (body.domain != none) inexpressible.note("a guarantee with .when() for ", query.name);
    if (!suits(body, query, count) || is_open(given)) return;
    outcome slot_values[resolved::meaning_slots]{};
    for (int i = 0; i < count; ++i) slot_values[i] = values[i];
    slot_values[count] = answer;
    slot_values[count].fails = formula::no;
    open_.push(given);
    const frame in{body.parts(), slot_values, bool_type(), true};
    wire broken = is_known_to_be(false, reader().condition(in, body.value));
    if (answer.kind == number_kind::loose && is_computed_with(body.parts(), count))
      broken = gates.either(broken, loose_.narrow(answer, answer.home).misfit);
    open_.drop();
    gates.assume(gates.either(gates.either(answer.fails, spoilt), gates.negation(broken)));
  }

  constexpr outcome apply_given(int given, const symbol& op, const outcome* operands, int count,
                                scalar_type type, stage when) {
    const bool is_lazy = op.has(lazy) && when == stage::term;
    const outcome inherited = ready_.strict(operands, is_lazy && count > 0 ? 1 : count);
    outcome result;
    if (settings_.meanings[given].kind == meaning_kind::unspecified) {
      result = anything(type, formula::no);
    } else if (settings_.meanings[given].kind == meaning_kind::smt) {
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
    if (when == stage::term) return result;
    result.fails = gates.either(result.fails, std::exchange(result.poison, formula::no));
    result.node = none;
    // What a meaning gives is computed, even where it is written as a literal.
    if (result.kind == number_kind::written) result.kind = number_kind::typed;
    return result;
  }

  constexpr outcome defined(int given, const symbol& op, const outcome* operands, int count,
                            scalar_type type, stage when) {
    const resolved::meaning body(written_call(given), no_symbol);
    if (!suits(body, op, count)) return {};
    outcome slot_values[resolved::meaning_slots]{};
    const int fixed = body.parameter_count - (body.has_rest ? 1 : 0);
    for (int i = 0; i < fixed; ++i) slot_values[i] = operands[i];
    if (body.has_rest) slot_values[fixed] = run_of(operands + fixed, count - fixed);
    const auto read = [&](int at, scalar_type expected) {
      const frame in{body.parts(), slot_values, expected, true};
      if (when == stage::term) return reader().term(in, at);
      return expected.is_boolean() ? reader().condition(in, at) : reader().value(in, at, expected);
    };
    const wire declined_before = declines_;
    declines_ = formula::no;
    const bool ill_typed_before = ill_typed;
    open_.push(given);
    outcome result = read(body.value, type);
    if (body.domain != none) {
      const outcome domain = read(body.domain, bool_type());
      result.fails = gates.either(result.fails, gates.negation(is_known_to_be(true, domain)));
    }
    open_.drop();
    // To pass over such a case would leave the rule checked for the other lengths alone.
    if (body.has_rest && ill_typed != ill_typed_before)
      inexpressible.note("a meaning of the wrong type for ", op.name);
    if (declines_ != formula::no) inexpressible.note("a meaning whose constants may not fit");
    declines_ = declined_before;
    return result;
  }

  stack<asked, 4> asked_;
  stack<outcome, 4> asked_about_;
  stack<int, 4> open_;
};

}  // namespace graft::detail::check
