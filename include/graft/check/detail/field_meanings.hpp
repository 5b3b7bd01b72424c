// What the fields of a payload do to their nodes in a formula: flags that give poison, a predicate
// that decides a value, or a licence to give another.
#pragma once

#include <cstddef>
#include <cstdint>

#include <graft/check/detail/ready_meanings.hpp>
#include <graft/ir/detail/config.hpp>

namespace graft::detail::check {

template <class = on_demand>
class basic_field_meanings {
 public:
  // A node, with what it gives so far.
  struct node {
    const symbol& op;
    const outcome* operands;
    int count;
    outcome& result;
  };

  constexpr basic_field_meanings(formula& gates, const semantic_settings& settings)
      : gates_(gates), settings_(settings) {}

  constexpr scalar_type type_of(int given) const {
    return settings_.meanings[given].holds.is_boolean() ? bool_type() : int_type();
  }

  // The field of the node at a position: any value of its C++ type.
  constexpr wire matched(int given, int position) {
    for (std::size_t i = 0; i < matched_.size(); ++i) {
      if (matched_[i].given == given && matched_[i].position == position) return matched_[i].value;
    }
    const meaning& own = settings_.meanings[given];
    const wire any = gates_.unknown(own.holds, flag_rank, own.name);
    matched_.push({given, position, gates_.resize(any, type_of(given))});
    return matched_[matched_.size() - 1].value;
  }

  // Whether the field's C++ type holds the number.
  constexpr wire holds(int given, wire value) {
    const wire held = gates_.resize(value, settings_.meanings[given].holds);
    return gates_.test(gate::same, gates_.resize(held, type_of(given)), value);
  }

  // Where a node has an alternative, a rule may count on either at the root, which it replaces. It
  // must be ready for both in a node that its result has.
  enum class role : std::uint8_t { root, dropped, reused, built };

  constexpr void apply(int given, wire field, const node& own, role use) {
    const bool may_vary = use == role::reused || use == role::built;
    const wire other =
        may_vary ? gates_.unknown(gates_.type_of(own.result.value), flag_rank) : own.result.value;
    const int first = static_cast<int>(gates_.arguments.size());
    for (int i = 0; i < own.count; ++i) {
      gates_.arguments.push(own.operands[i].value);
      gates_.arguments.push(own.operands[i].poison);
    }
    for (const wire more : {field, own.result.value, other}) gates_.arguments.push(more);
    const wire value = gates_.add({gate::written_value,
                                   gates_.type_of(own.result.value),
                                   {first, own.count, own.op.has(comparison) ? 1 : 0},
                                   given,
                                   own.op.name});
    own.result.poison = gates_.either(own.result.poison, part(gate::written_poison, value));
    if (use != role::built) gates_.assume(part(gate::written_defined, value));
    if (use == role::root) at_root_.push(value);
    own.result.value =
        may_vary ? gates_.choice(part(gate::written_alternative, value), other, value) : value;
  }

  // Whether the matched root is free to give this value.
  constexpr wire root_allows(wire other) {
    wire allowed = formula::no;
    for (std::size_t i = 0; i < at_root_.size(); ++i) {
      formula_node asked = gates_[at_root_[i]];
      const int first = static_cast<int>(gates_.arguments.size());
      // The same operands, field and value, and then the one in question.
      for (int at = 0; at < 2 * asked.inputs[1] + 2; ++at)
        gates_.arguments.push(wire{gates_.arguments.data()[asked.inputs[0] + at]});
      gates_.arguments.push(other);
      asked.inputs[0] = first;
      allowed = gates_.either(allowed, part(gate::written_alternative, gates_.add(asked)));
    }
    return allowed;
  }

 private:
  struct matched_field {
    int given;
    int position;
    wire value;
  };

  // Another part of the meaning whose value is that gate.
  constexpr wire part(gate what, wire value) {
    const formula_node own = gates_[value];
    return gates_.add(
        {what, bool_type(), {own.inputs[0], own.inputs[1], value}, own.value, own.name});
  }

  formula& gates_;
  const semantic_settings& settings_;
  stack<matched_field, 1> matched_;
  stack<wire, 1> at_root_;
};
using field_meanings = basic_field_meanings<>;

}  // namespace graft::detail::check
