// The type of each new node of a result, from where lowering has said that it comes.
#pragma once

#include <cstddef>

#include <graft/build/match_state.hpp>
#include <graft/ir/detail/stack.hpp>

namespace graft::detail {

// That of the whole root if `number` is 0, and otherwise that of one result, counted from 1.
template <class Ir, class Context>
GRAFT_INLINE constexpr type_t<Ir> root_type_at(const match_state<Ir, Context>& match,
                                               [[maybe_unused]] std::size_t number) {
  if constexpr (requires(const Ir& ir) { ir.type_at(match.type, number); }) {
    if (number != 0) return match.ir().type_at(match.type, number - 1);
  }
  return match.type;
}

// For a source that is no sibling. Unless the IR has a say in types, no step has one that is.
template <class Ir, class Context>
GRAFT_INLINE constexpr type_t<Ir> linked_type(
    [[maybe_unused]] const match_state<Ir, Context>& match, [[maybe_unused]] step_type source) {
  if constexpr (typed_ir<Ir>) {
    const type_t<Ir> found =
        source.from == resolved::type_source::capture ? type_of_capture(match, source.index)
        : source.from == resolved::type_source::root  ? root_type_at(match, source.index)
                                                      : match.types[source.index];
    return source.boolean ? comparison_type(match.ir(), found, match.boolean) : found;
  } else {
    return {};
  }
}

// A spliced rest counts as one operand, with the type of its siblings.
template <class Ir, class Context>
constexpr type_t<Ir> overridden_type(const match_state<Ir, Context>& match, const build_step* steps,
                                     int at) {
  using type = type_t<Ir>;
  const build_step& step = steps[at];
  type usual{};
  if (step.type.from == resolved::type_source::sibling) {
    usual = overridden_type(match, steps, step.type.index);
    if (step.type.boolean) usual = comparison_type(match.ir(), usual, match.boolean);
  } else {
    usual = linked_type(match, step.type);
  }
  if (!step.inferred) return usual;
  return switch_on<dense_labels<table_of<Ir>::size>>(
      step.item,
      [&](auto index) -> type {
        using kind = typename table_of<Ir>::template at<decltype(index)::value>;
        if constexpr (overrides_type<Ir, kind>) {
          stack<type, 4> operands;
          for (int i = 0; i < step.count; ++i)
            operands.push(overridden_type(match, steps, source_of_cell(steps, at, step.cell + i)));
          return result_type<kind>(match.ir(), {operands.data(), operands.size()}, usual);
        }
        return usual;
      },
      [&]() -> type { return usual; });
}

}  // namespace graft::detail
