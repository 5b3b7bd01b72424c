// What the ready-made operators mean under each semantics, as gates of a formula.
#pragma once

#include <cstdint>
#include <optional>

#include <graft/check/detail/formula.hpp>
#include <graft/check/detail/typing.hpp>
#include <graft/check/semantics.hpp>
#include <graft/ir/detail/config.hpp>

namespace graft::detail::check {

// Guards and folds are computed while rewriting, and terms when the program runs.
enum class stage : std::uint8_t { guard, term };

// Where a number in a guard has its type from.
enum class number_kind : std::uint8_t {
  typed,    // from the pattern, or from arithmetic
  written,  // from its sibling, as a literal has
  loose,    // from a query: see loose_numbers.hpp
};

struct outcome {
  wire value = formula::no;
  wire fails = formula::no;  // in a term it traps; in a guard it is unknown
  wire poison = formula::no;
  int node = none;  // the position, if a query would be given the node and not just its value
  number_kind kind = number_kind::typed;
  scalar_type home{};          // of a loose number: its type, if the query returns a constant
  wire foreign = formula::no;  // it is a float or beyond 64 signed bits, and `value` says nothing
  int first = 0;               // of a rest: where its operands are kept
  int length = 0;
};

template <class = on_demand>
class basic_ready_meanings {
 public:
  constexpr basic_ready_meanings(formula& gates, const semantic_settings& settings)
      : gates_(gates), settings_(settings) {}

  // Nothing if the operator has no meaning here. Operands other than a condition share a type,
  // except in a guard's comparison or shift and in a conversion.
  constexpr std::optional<outcome> apply(const symbol& op, const outcome* operands, int count,
                                         scalar_type type, stage when) {
    if (op.id == ops::select.id) return selection(operands, when);
    if (op.id == ops::logical_and.id || op.id == ops::logical_or.id)
      return connective(op.id == ops::logical_and.id, operands[0], operands[1], when);
    if (op.arity == variadic || count == 0 || count > 3) return std::nullopt;
    outcome result = strict(operands, count);
    wire inputs[3]{};
    for (int i = 0; i < count; ++i) inputs[i] = operands[i].value;
    fails_ = formula::no;
    when_ = when;
    const std::optional<wire> value = evaluate(op, inputs, type);
    if (!value) return std::nullopt;
    if ((op.id == ops::div.id || op.id == ops::mod.id) && !type.is_float())
      fail(operands[1].poison);
    result.value = *value;
    result.fails = gates_.either(result.fails, fails_);
    return result;
  }

  // What an operator inherits from operands that it always needs.
  constexpr outcome strict(const outcome* operands, int count) {
    outcome result;
    for (int i = 0; i < count; ++i) {
      result.fails = gates_.either(result.fails, operands[i].fails);
      result.poison = gates_.either(result.poison, operands[i].poison);
    }
    return result;
  }

  // Whether two numbers are equal, whatever their types.
  constexpr wire equal_values(wire first, wire second) {
    const scalar_type one = gates_.type_of(first);
    const scalar_type other = gates_.type_of(second);
    if (one.is_float() != other.is_float()) return formula::no;
    if (!one.is_float()) return relate(gate::same, first, second);
    return gates_.test(gate::same, gates_.resize(first, float_type()),
                       gates_.resize(second, float_type()));
  }

  constexpr bool is_unbounded() const { return settings_.numbers == number_model::unbounded; }

 private:
  constexpr void fail(wire condition) { fails_ = gates_.either(fails_, condition); }
  constexpr wire number(std::int64_t value, wire like) {
    return gates_.literal(*literal_in(scalar::of(value), gates_.type_of(like)));
  }
  constexpr wire is_negative(wire value) {
    if (!gates_.type_of(value).is_signed()) return formula::no;
    return gates_.test(gate::less, value, number(0, value));
  }
  constexpr bool checks_overflow() const {
    return when_ == stage::guard ? !is_unbounded() && !settings_.wrapping_folds
                                 : settings_.numbers == number_model::trapping;
  }

  constexpr outcome selection(const outcome* operands, stage when) {
    const outcome& condition = operands[0];
    const auto chosen = [&](wire outcome::* part) {
      return gates_.choice(condition.value, operands[1].*part, operands[2].*part);
    };
    outcome result = strict(operands, 3);
    if (when == stage::guard || !settings_.eager)
      result.fails = gates_.either(condition.fails, chosen(&outcome::fails));
    result.value = chosen(&outcome::value);
    result.poison = gates_.either(condition.poison, chosen(&outcome::poison));
    return result;
  }

  constexpr outcome connective(bool is_and, outcome first, outcome second, stage when) {
    const wire value =
        is_and ? gates_.both(first.value, second.value) : gates_.either(first.value, second.value);
    if (when == stage::term) {
      const outcome fixed{is_and ? formula::no : formula::yes};
      const outcome arms[] = {first, is_and ? second : fixed, is_and ? fixed : second};
      const outcome lazily = selection(arms, when);
      return {value, lazily.fails, lazily.poison};
    }
    const wire unknown = gates_.either(first.fails, second.fails);
    if (unknown == formula::no) return {value};
    const auto decides = [&](outcome operand) {
      return gates_.both(gates_.negation(operand.fails),
                         is_and ? gates_.negation(operand.value) : operand.value);
    };
    const wire first_decides = decides(first);
    const wire decided = gates_.either(first_decides, decides(second));
    return {value, gates_.both(unknown, gates_.negation(decided))};
  }

  // `same`, `less` or `at_most`, on the integers that the two stand for.
  constexpr wire relate(gate what, wire first, wire second) {
    const scalar_type one = gates_.type_of(first);
    const scalar_type other = gates_.type_of(second);
    if (one == other && (what == gate::same || !one.is_boolean()))
      return gates_.test(what, first, second);
    const unsigned bits = one.bits < other.bits ? other.bits : one.bits;
    const bool is_signed = is_unbounded() || (one.is_signed() && other.is_signed());
    const scalar_type common = is_signed ? int_type(is_unbounded() ? 64 : bits) : uint_type(bits);
    const wire left = gates_.resize(first, common);
    const wire related = gates_.test(what, left, gates_.resize(second, common));
    if (is_signed) return related;
    const wire below = is_negative(first);
    const wire above = is_negative(second);
    return gates_.choice(below, what == gate::same ? formula::no : formula::yes,
                         gates_.both(gates_.negation(above), related));
  }

  constexpr std::optional<wire> compare(std::uint64_t id, wire first, wire second) {
    const bool floats = gates_.type_of(first).is_float();
    if (floats != gates_.type_of(second).is_float()) return fail(formula::yes), formula::no;
    if (floats && gates_.type_of(first) != gates_.type_of(second)) {
      first = gates_.resize(first, float_type());
      second = gates_.resize(second, float_type());
    }
    if (id == ops::eq.id || id == ops::ne.id) {
      const wire equal = relate(floats ? gate::float_equal : gate::same, first, second);
      return id == ops::eq.id ? equal : gates_.negation(equal);
    }
    // Only among bit-vectors are booleans numbers.
    if (when_ == stage::term && gates_.type_of(first).is_boolean() && !settings_.has_vectors())
      fail(formula::yes);
    if (id == ops::lt.id) return relate(gate::less, first, second);
    if (id == ops::le.id) return relate(gate::at_most, first, second);
    if (id == ops::gt.id) return relate(gate::less, second, first);
    if (id == ops::ge.id) return relate(gate::at_most, second, first);
    return std::nullopt;
  }

  constexpr std::optional<wire> evaluate(const symbol& op, wire* inputs, scalar_type type) {
    if (op.id == ops::logical_not.id) return gates_.negation(inputs[0]);
    if (op.has(comparison)) {
      return op.arity == 2 ? compare(op.id, inputs[0], inputs[1]) : std::nullopt;
    }
    if (op.id == ops::convert.id) {
      const scalar_type from = gates_.type_of(inputs[0]);
      if (from != type && (type.is_boolean() || type.is_float() != from.is_float()))
        return std::nullopt;
      return gates_.resize(inputs[0], type);
    }
    if (type.is_float()) return on_floats(op.id, inputs);
    if (!type.is_boolean()) return on_integers(op.id, inputs[0], inputs[1]);
    if (op.id == ops::bit_and.id) return gates_.both(inputs[0], inputs[1]);
    if (op.id == ops::bit_or.id) return gates_.either(inputs[0], inputs[1]);
    if (op.id == ops::bit_xor.id) return compare(ops::ne.id, inputs[0], inputs[1]);
    // Some IRs compute with truth values as with 0 and 1, and others decline.
    if (when_ == stage::guard && !settings_.wrapping_folds) return std::nullopt;
    if (!settings_.has_vectors()) return fail(formula::yes), formula::no;
    const wire first = gates_.resize(inputs[0], uint_type(1));
    const auto bit = on_integers(op.id, first, gates_.resize(inputs[1], uint_type(1)));
    return bit ? std::optional{gates_.resize(*bit, type)} : std::nullopt;
  }

  constexpr std::optional<wire> on_floats(std::uint64_t id, const wire* inputs) {
    if (id == ops::min.id || id == ops::max.id)
      return float_extreme(id == ops::min.id, inputs[0], inputs[1]);
    constexpr std::pair<std::uint64_t, gate> table[] = {
        {ops::add.id, gate::add},          {ops::sub.id, gate::subtract},
        {ops::mul.id, gate::multiply},     {ops::div.id, gate::quotient},
        {ops::neg.id, gate::float_negate}, {ops::abs.id, gate::float_abs},
        {ops::fma.id, gate::float_fma}};
    for (const auto& [op, what] : table) {
      if (op == id) return gates_.compute(what, inputs[0], inputs[1], inputs[2]);
    }
    return std::nullopt;
  }

  constexpr wire float_extreme(bool is_min, wire first, wire second) {
    const auto if_beyond = [&](wire one, wire other) {
      const wire wins = gates_.test(gate::less, is_min ? one : other, is_min ? other : one);
      return gates_.choice(wins, one, other);
    };
    if (settings_.nans == nan_policy::first) return if_beyond(second, first);
    if (settings_.nans == nan_policy::second) return if_beyond(first, second);
    // SMT-LIB's operator ignores NaN, and may give either zero.
    wire value = gates_.compute(is_min ? gate::float_min : gate::float_max, first, second);
    if (settings_.nans == nan_policy::ignore) return value;
    for (const int side : {0, 1}) {
      const wire operand = side == 0 ? first : second;
      const wire is_nan = gates_.negation(gates_.test(gate::float_equal, operand, operand));
      value = gates_.choice(gates_.both(is_nan, keeps_nan(is_min, side)), operand, value);
    }
    return value;
  }

  // An IR's policy may be unknown, but it is the same at each use of the operator.
  constexpr wire keeps_nan(bool is_min, int side) {
    if (settings_.nans == nan_policy::propagate) return formula::yes;
    constexpr const char* names[] = {"min keeps a first NaN", "min keeps a second NaN",
                                     "max keeps a first NaN", "max keeps a second NaN"};
    const int which = (is_min ? 0 : 2) + side;
    if (nan_choices_[which] == formula::no)
      nan_choices_[which] = gates_.unknown(bool_type(), flag_rank, names[which]);
    return nan_choices_[which];
  }

  constexpr wire checked(gate what, wire first, wire second) {
    if (checks_overflow()) fail(gates_.overflows(what, first, second));
    return gates_.compute(what, first, second);
  }

  constexpr std::optional<wire> on_integers(std::uint64_t id, wire first, wire second) {
    if (id == ops::add.id) return checked(gate::add, first, second);
    if (id == ops::sub.id) return checked(gate::subtract, first, second);
    if (id == ops::mul.id) return checked(gate::multiply, first, second);
    if (id == ops::div.id || id == ops::mod.id) return divide(id == ops::div.id, first, second);
    if (id == ops::neg.id) return checked(gate::subtract, number(0, first), first);
    if (id == ops::abs.id) {
      if (!gates_.type_of(first).is_signed()) return first;
      const wire negated = checked(gate::subtract, number(0, first), first);
      return gates_.choice(is_negative(first), negated, first);
    }
    if (id == ops::min.id || id == ops::max.id) {
      const wire less = gates_.test(gate::less, first, second);
      return id == ops::min.id ? gates_.choice(less, first, second)
                               : gates_.choice(less, second, first);
    }
    if (id == ops::bit_not.id) return gates_.compute(gate::subtract, number(-1, first), first);
    if (id == ops::shl.id || id == ops::shr.id) return shift(id == ops::shl.id, first, second);
    if (id == ops::bit_and.id) return gates_.compute(gate::bit_and, first, second);
    if (id == ops::bit_or.id) return gates_.compute(gate::bit_or, first, second);
    if (id == ops::bit_xor.id) return gates_.compute(gate::bit_xor, first, second);
    return std::nullopt;
  }

  constexpr std::optional<wire> shift(bool left, wire value, wire count) {
    const scalar_type type = gates_.type_of(value);
    if (is_unbounded()) {
      const formula_node by = gates_[count];
      if (by.what != gate::literal || by.value < 0 || by.value > 62) return std::nullopt;
      return gates_.compute(left ? gate::multiply : gate::quotient, value,
                            number(std::int64_t{1} << by.value, value));
    }
    fail(is_negative(count));
    fail(relate(gate::at_most, gates_.literal({type.bits, uint_type(8)}), count));
    const wire by = gates_.resize(count, type);
    const wire shifted = gates_.compute(left ? gate::shift_left : gate::shift_right, value, by);
    if (left && checks_overflow()) {
      const wire back = gates_.compute(gate::shift_right, shifted, by);
      fail(gates_.negation(gates_.test(gate::same, back, value)));
    }
    return shifted;
  }

  constexpr wire divide(bool wants_quotient, wire dividend, wire divisor) {
    const bool euclidean = settings_.dividing == division::euclidean;
    const gate what = wants_quotient ? gate::quotient : gate::remainder;
    const wire zero = number(0, divisor);
    const wire by_zero = gates_.test(gate::same, divisor, zero);
    wire result = gates_.compute(what, dividend, divisor);
    if (!euclidean) fail(by_zero);
    if (is_unbounded() && !euclidean) {
      const wire mirrored =
          gates_.compute(what, gates_.compute(gate::subtract, zero, dividend), divisor);
      const wire negated = gates_.compute(gate::subtract, zero, mirrored);
      return gates_.choice(is_negative(dividend), negated, result);
    }
    if (!is_unbounded() && gates_.type_of(divisor).is_signed()) {
      if (!euclidean || (wants_quotient && checks_overflow()))
        fail(gates_.overflows(gate::quotient, dividend, divisor));
      if (euclidean) result = make_euclidean(wants_quotient, result, dividend, divisor);
    }
    return euclidean ? gates_.choice(by_zero, zero, result) : result;
  }

  // From a truncating quotient or remainder to the Euclidean one.
  constexpr wire make_euclidean(bool is_quotient, wire truncated, wire dividend, wire divisor) {
    const wire step = is_quotient ? number(-1, divisor) : divisor;
    const wire taken = gates_.compute(gate::subtract, truncated, step);
    const wire added = gates_.compute(gate::add, truncated, step);
    const wire moved = gates_.choice(is_negative(divisor), taken, added);
    return gates_.choice(is_negative(gates_.compute(gate::remainder, dividend, divisor)), moved,
                         truncated);
  }

  formula& gates_;
  const semantic_settings& settings_;
  wire fails_ = formula::no;
  stage when_ = stage::term;
  wire nan_choices_[4]{};  // for each operand of `min` and of `max`; `no` until first needed
};
using ready_meanings = basic_ready_meanings<>;

}  // namespace graft::detail::check
