// Guard arithmetic on the answers of queries, whose types the checks cannot know.
//
// A query may return a constant of any type, or a built-in number, which takes a sibling's type if
// it fits there. Checked arithmetic is exact or unknown in every type, so such a loose number is
// kept in 64 bits. That makes a guard known at least wherever it really is, with the same value,
// and knowing more can only make a rule apply more often.
#pragma once

#include <optional>

#include <graft/check/detail/ready_meanings.hpp>
#include <graft/ir/detail/config.hpp>

namespace graft::detail::check {

template <class = on_demand>
class basic_loose_numbers {
 public:
  constexpr basic_loose_numbers(formula& gates, ready_meanings& ready,
                                const semantic_settings& settings)
      : gates_(gates), ready_(ready), settings_(settings) {}

  // Whether an answer that has a meaning, and so is an integer, may yet be outside this type.
  constexpr bool may_exceed(scalar_type type) const {
    return type.is_integer() && type.bits < wide.bits && !settings_.wrapping_folds;
  }

  // `value` has the type `wide`.
  static constexpr outcome loose(wire value, wire fails, scalar_type home, wire foreign) {
    return {value, fails, formula::no, none, number_kind::loose, home, foreign};
  }

  // A number of which nothing at all is known.
  constexpr outcome any_number(wire fails) {
    const wire value = gates_.unknown(wide, answer_rank);
    return loose(value, fails, wide, gates_.unknown(bool_type(), flag_rank));
  }

  struct narrowed {
    outcome number;
    wire misfit;  // the type does not hold it
  };

  // For an integer that is loose or written.
  constexpr narrowed narrow(const outcome& number, scalar_type type) {
    const wire held = gates_.resize(number.value, type);
    const wire misfit = gates_.negation(ready_.equal_values(held, number.value));
    return {{held, number.fails}, gates_.either(misfit, number.foreign)};
  }

  // Whether the type may hold a foreign number.
  static constexpr bool holds_foreign(scalar_type type) {
    return type.is_float() || type == uint_type();
  }

  // The first operand whose type the others would take, or null.
  static constexpr const outcome* typed_operand(const symbol& op, const outcome* operands,
                                                int count) {
    for (int i = op.has(conditional) ? 1 : 0; i < (is_shift(op) ? 1 : count); ++i) {
      if (operands[i].kind == number_kind::typed) return operands + i;
    }
    return nullptr;
  }

  // A ready operator, on operands of which one is loose. Nothing if it may give anything.
  constexpr std::optional<outcome> apply(const symbol& op, const outcome* operands, int count) {
    if (settings_.wrapping_folds) return std::nullopt;
    for (int i = 0; i < count; ++i) {
      if (gates_.type_of(operands[i].value).is_float()) return std::nullopt;
    }
    if (op.id == ops::select.id) return select(operands);
    if (count > 2 || op.has(conditional) || is_logical(op)) return std::nullopt;
    const outcome* typed = typed_operand(op, operands, count);
    if (op.has(comparison)) return compare(op, operands, count, typed);
    if (typed != nullptr) return in_type(op, operands, gates_.type_of(typed->value));
    return among_loose(op, operands, count);
  }

  static constexpr scalar_type wide = int_type();

 private:
  static constexpr bool is_shift(const symbol& op) {
    return op.id == ops::shl.id || op.id == ops::shr.id;
  }

  constexpr wire any_foreign(const outcome* operands, int count) {
    return gates_.either(operands[0].foreign, operands[count - 1].foreign);
  }

  static constexpr scalar_type home_of(const outcome& first, const outcome& second) {
    return first.kind == number_kind::loose ? first.home : second.home;
  }

  constexpr std::optional<outcome> select(const outcome* operands) {
    outcome widened[] = {operands[0], operands[1], operands[2]};
    if (!gates_.type_of(operands[0].value).is_boolean()) return std::nullopt;
    for (outcome* arm : {widened + 1, widened + 2}) {
      if (holds_foreign(gates_.type_of(arm->value))) return std::nullopt;
      arm->value = gates_.resize(arm->value, wide);
    }
    const outcome chosen = *ready_.apply(*ops::select.symbol, widened, 3, wide, stage::guard);
    return loose(chosen.value, chosen.fails, home_of(operands[1], operands[2]),
                 gates_.choice(operands[0].value, operands[1].foreign, operands[2].foreign));
  }

  constexpr std::optional<outcome> compare(const symbol& op, const outcome* operands, int count,
                                           const outcome* typed) {
    std::optional<outcome> result = ready_.apply(op, operands, count, bool_type(), stage::guard);
    const wire foreign = any_foreign(operands, count);
    if (!result || foreign == formula::no) return result;
    // A foreign number equals no typed one. A literal would take its type, so that tells nothing.
    const bool apart = typed != nullptr && !holds_foreign(gates_.type_of(typed->value));
    const wire otherwise = apart && op.id == ops::eq.id   ? formula::no
                           : apart && op.id == ops::ne.id ? formula::yes
                                                          : gates_.unknown(bool_type(), flag_rank);
    result->value = gates_.choice(foreign, otherwise, result->value);
    return result;
  }

  // Of two operands. Where the loose one does not fit the other's type, the result is unknown.
  constexpr std::optional<outcome> in_type(const symbol& op, const outcome* operands,
                                           scalar_type type) {
    outcome same[] = {operands[0], operands[1]};
    outcome& number = same[same[0].kind == number_kind::loose ? 0 : 1];
    if (number.foreign != formula::no && holds_foreign(type)) return std::nullopt;
    const narrowed held = is_shift(op) ? narrowed{number, number.foreign} : narrow(number, type);
    number = {held.number.value, gates_.either(number.fails, held.misfit)};
    return ready_.apply(op, same, 2, type, stage::guard);
  }

  constexpr std::optional<outcome> among_loose(const symbol& op, const outcome* operands,
                                               int count) {
    for (int i = 0; i < (is_shift(op) ? 1 : count); ++i) {
      if (gates_.type_of(operands[i].value) != wide) return std::nullopt;
    }
    std::optional<outcome> exact = ready_.apply(op, operands, count, wide, stage::guard);
    if (!exact) return std::nullopt;
    const scalar_type home = home_of(operands[0], operands[count - 1]);
    const wire foreign = any_foreign(operands, count);
    // Only `~` gives another number in another type: in an unsigned one, the width shows.
    const bool inverts = op.id == ops::bit_not.id;
    if (foreign == formula::no) {
      if (inverts && home.is_unsigned()) {
        const wire in_home = gates_.resize(gates_.resize(exact->value, home), wide);
        exact->value = gates_.choice(gates_.unknown(bool_type(), flag_rank), in_home, exact->value);
      }
      return loose(exact->value, exact->fails, home, formula::no);
    }
    // What overflows here may not as a float or an unsigned number, and is foreign then.
    const outcome any = any_number(ready_.strict(operands, count).fails);
    if (inverts) return any;
    return loose(gates_.choice(foreign, any.value, exact->value), any.fails, home,
                 gates_.choice(foreign, any.foreign, exact->fails));
  }

  formula& gates_;
  ready_meanings& ready_;
  const semantic_settings& settings_;
};
using loose_numbers = basic_loose_numbers<>;

}  // namespace graft::detail::check
