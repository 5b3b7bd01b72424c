// The steps that match a pattern. Each kind is defined once, in `run_step`: given a constant it
// folds into straight-line code, and given a row of a table its code is shared.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <optional>

#include <graft/detail/build/subject.hpp>
#include <graft/detail/lower/rule.hpp>

namespace graft::detail {

enum class step_kind : std::uint8_t {
  load,            // reads operand `number` of the node in `other`, whose operator is `op`
  is,              // its operator is `op`
  count,           // it has `number` operands, or more if `open_ended`
  literal,         // it is that constant
  equal,           // it equals the node in `other`, and has no effects
  equal_by_value,  // the same, but constants may differ in type
  pure,            // it has no effects
};

constexpr bool compares(step_kind kind) {
  return kind == step_kind::equal || kind == step_kind::equal_by_value;
}

// Each is about the node in register `at`. Register 0 is the root's.
struct match_step {
  step_kind kind;
  std::uint8_t at;
  std::uint8_t other;
  std::uint8_t number;
  bool open_ended;
  scalar_code literal_code;
  std::uint64_t op;  // its id, or 0 where it may be one of several
  std::int64_t literal_bits;

  friend constexpr bool operator==(const match_step&, const match_step&) = default;
};

// A step that is known when compiling, with the members of `match_step` as constants.
template <match_step Step>
struct fixed_match_step {
  static constexpr std::size_t at = Step.at;
  static constexpr std::size_t other = Step.other;
  static constexpr std::size_t number = Step.number;
  static constexpr bool open_ended = Step.open_ended;
  static constexpr scalar_code literal_code = Step.literal_code;
  static constexpr std::uint64_t op = Step.op;
  static constexpr std::int64_t literal_bits = Step.literal_bits;
};

template <class Ir>
struct match_register {
  stored<view_t<Ir>> node;
  static constexpr bool open = true;
};
template <looks_through Ir>
struct match_register<Ir> {
  stored<view_t<Ir>> node;
  bool open;  // the IR lets patterns see its definition
};

template <class Ir>
GRAFT_INLINE constexpr match_register<Ir> follow([[maybe_unused]] const Ir& ir,
                                                 view_t<Ir> operand) {
  if constexpr (looks_through<Ir>) {
    std::optional<view_t<Ir>> definition = ir.look_through(operand);
    return {definition.value_or(operand), definition.has_value()};
  } else {
    return {std::move(operand)};
  }
}

// An operand of an `op` as patterns see it. `read(index)` gives it as the node holds it.
template <class Ir, class Read>
GRAFT_INLINE constexpr match_register<Ir> seen_operand(const Ir& ir,
                                                       [[maybe_unused]] const symbol& op,
                                                       std::size_t index, const Read& read) {
  if constexpr (orders_operands<Ir>) {
    const auto left = static_cast<std::size_t>(op.first_swapped());
    const auto right = static_cast<std::size_t>(op.second_swapped());
    if (op.commutes() && op.arity > 0 && (index == left || index == right)) {
      match_register<Ir> first = follow(ir, read(left));
      match_register<Ir> second = follow(ir, read(right));
      // Exchanging operands that have effects would reorder those.
      const bool exchange = ir.goes_before(loaded(second.node), loaded(first.node)) &&
                            !has_effects(ir, first.node) && !has_effects(ir, second.node);
      if (exchange == (index == left)) first = second;
      return first;
    }
  }
  return follow(ir, read(index));
}

// The first entry that the IR has for the step's operator, where that is known when compiling.
template <class Ir, class Step>
inline constexpr std::size_t some_entry = table_of<Ir>::size;
template <class Ir, match_step Step>
inline constexpr std::size_t some_entry<Ir, fixed_match_step<Step>> =
    table_of<Ir>::index_of(Step.op);

template <class Ir, class Step, class Subject>
GRAFT_INLINE constexpr void load(const Ir& ir, const Step& step, const Subject& root,
                                 match_register<Ir>* registers) {
  using table = table_of<Ir>;
  // An operator with several entries leaves the kind open.
  constexpr std::size_t entry =
      table::next_entry[some_entry<Ir, Step>] == table::size ? some_entry<Ir, Step> : table::size;
  const auto read = [&](std::size_t index) GRAFT_INLINE_LAMBDA -> view_t<Ir> {
    if constexpr (entry == table::size) {
      return step.other == 0 ? root.operand(ir, index)
                             : operand(ir, registers[step.other].node, index);
    } else {
      const typename table::template at<entry> kind;
      return step.other == 0 ? root.operand(ir, index, kind)
                             : operand(ir, kind, registers[step.other].node, index);
    }
  };
  std::size_t kind = some_entry<Ir, Step>;
  if (orders_operands<Ir> && kind == table::size)
    kind = step.other == 0 ? root.op.kind : kind_index(ir, registers[step.other].node);
  registers[step.at] = seen_operand(ir, *table::symbols[kind], step.number, read);
}

template <class Ir>
GRAFT_INLINE constexpr bool is_operator(const Ir& ir, const view_t<Ir>& node,
                                        const match_step& step) {
  return table_of<Ir>::ids[operator_index(ir, node)] == step.op;
}
template <class Ir, match_step Step>
GRAFT_INLINE constexpr bool is_operator(const Ir& ir, const view_t<Ir>& node,
                                        fixed_match_step<Step> /*step*/) {
  constexpr int count = table_of<Ir>::arities[table_of<Ir>::find(Step.op)];
  return has_op<Step.op>(ir, node) && has_count(ir, node, count);
}

template <class Ir>
constexpr bool equal_by_value(const Ir& ir, view_t<Ir> first, view_t<Ir> second) {
  if constexpr (constant_ir<Ir>) {
    if (is_constant(ir, first) && is_constant(ir, second)) {
      const value_t<Ir> left = ir.value_of(first);
      const value_t<Ir> right = ir.value_of(second);
      if constexpr (std::same_as<value_t<Ir>, scalar>) {
        // As numbers the two zeros compare equal, but they are different values.
        if (left.type.is_float()) return right.type.is_float() && left.bits == right.bits;
      }
      return arithmetic_t<Ir>::compare(ops::eq, left, right).value_or(false);
    }
  }
  return equal_views(ir, first, second);
}

// False if the subject fails the step.
template <step_kind Kind, class Step, class Ir, class Subject>
GRAFT_INLINE constexpr bool run_step(const Step& step, const Ir& ir,
                                     [[maybe_unused]] const Subject& root,
                                     match_register<Ir>* registers) {
  [[maybe_unused]] const stored<view_t<Ir>>& node = registers[step.at].node;
  if constexpr (Kind == step_kind::load) {
    load(ir, step, root, registers);
    return true;
  } else if constexpr (Kind == step_kind::is) {
    return registers[step.at].open && is_operator(ir, node, step);
  } else if constexpr (Kind == step_kind::count) {
    const std::size_t count = step.at == 0 ? root.count(ir) : arity(ir, node);
    return count == step.number || (step.open_ended && count > step.number);
  } else if constexpr (Kind == step_kind::literal && constant_ir<Ir>) {
    return arithmetic_t<Ir>::is(ir.value_of(loaded(node)),
                                literal_of(static_cast<int>(step.literal_code), step.literal_bits));
  } else if constexpr (Kind == step_kind::equal) {
    return equal_views(ir, registers[step.other].node, node) && !has_effects(ir, node);
  } else if constexpr (Kind == step_kind::equal_by_value) {
    return equal_by_value(ir, registers[step.other].node, node) && !has_effects(ir, node);
  } else {
    return !has_effects(ir, node);
  }
}

template <match_step Step, class Ir, class Subject>
GRAFT_INLINE constexpr bool run_folded_step(const Ir& ir, const Subject& root,
                                            match_register<Ir>* registers) {
  return run_step<Step.kind>(fixed_match_step<Step>{}, ir, root, registers);
}

template <class Ir>
GRAFT_INLINE constexpr bool run_table_step(const match_step& step, const Ir& ir,
                                           const subject<Ir>& root, match_register<Ir>* registers) {
  using enum step_kind;
  if (step.kind == load) return run_step<load>(step, ir, root, registers);
  if (step.kind == is) return run_step<is>(step, ir, root, registers);
  if (step.kind == count) return run_step<count>(step, ir, root, registers);
  if (step.kind == literal) return run_step<literal>(step, ir, root, registers);
  if (step.kind == equal) return run_step<equal>(step, ir, root, registers);
  if (step.kind == pure) return run_step<pure>(step, ir, root, registers);
  return run_step<equal_by_value>(step, ir, root, registers);
}

// Writing steps. `registers` has the register of each position, and each returns the new end.

constexpr match_step load_step(int at, int parent, int index, std::uint64_t op) {
  return {step_kind::load,
          static_cast<std::uint8_t>(at),
          static_cast<std::uint8_t>(parent),
          static_cast<std::uint8_t>(index),
          false,
          {},
          op,
          0};
}

constexpr match_step operator_step(const resolved::position& here, std::uint8_t at) {
  return {step_kind::is, at, 0, 0, false, {}, here.op->id, 0};
}

constexpr match_step count_step(const resolved::position& here, std::uint8_t at) {
  return {step_kind::count,  at, 0, static_cast<std::uint8_t>(here.arity),
          here.open_ended(), {}, 0, 0};
}

// What a variant asks of the positions from `first` to `end`, besides operators and their counts.
// Cheap tests go first.
constexpr match_step* write_checks(const resolved::variant& pattern, int first, int end,
                                   const std::uint8_t* registers, bool with_effects,
                                   match_step* out) {
  for (int at = first; at < end; ++at) {
    const resolved::position& here = pattern.positions[at];
    if (here.has_literal) {
      const scalar value = here.literal();
      *out++ = {step_kind::literal, registers[at], 0, 0, false, value.type.code, 0, value.bits};
    } else if (with_effects && is_unnamed(here, at)) {
      *out++ = {step_kind::pure, registers[at], 0, 0, false, {}, 0, 0};
    }
  }
  for (int i = 0; i < pattern.all_equalities; ++i) {
    const resolved::equality& same = pattern.equalities[i];
    if (same.second < first || same.second >= end || same.how == sameness::renamed) continue;
    *out++ = {same.how == sameness::by_value ? step_kind::equal_by_value : step_kind::equal,
              registers[same.second],
              registers[same.first],
              0,
              false,
              {},
              0,
              0};
  }
  return out;
}

// The most that a variant has: four for each position, and its equalities.
inline constexpr int max_variant_steps = 5 * max_positions;

}  // namespace graft::detail
