// The type of each new node of a result, from where lowering has said that it comes.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <utility>

#include <graft/detail/build/cell.hpp>
#include <graft/detail/build/match_state.hpp>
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
    type_t<Ir> found =
        source.from == resolved::type_source::capture ? type_of_capture(match, source.index)
        : source.from == resolved::type_source::root  ? root_type_at(match, source.index)
                                                      : match.types[source.index];
    if (!source.root_lanes && !source.boolean) [[likely]]
      return found;
    if constexpr (has_lanes<Ir>) {
      if (source.root_lanes) found = match.ir().with_lanes_of(found, match.type);
    }
    return source.boolean ? comparison_type(match.ir(), found, match.boolean) : found;
  } else {
    return {};
  }
}

// For traits that work out a new node's type from its operands, once those are there.
template <class Ir, class Kinds = typename Ir::kinds>
struct new_types;
template <class Ir, class... Kinds>
struct new_types<Ir, kinds<Kinds...>> {
  // False if the operands do not fit. `type` comes in as the expected one.
  template <class Kind>
  static constexpr bool find([[maybe_unused]] const Ir& ir,
                             [[maybe_unused]] const cell<Ir>* operands,
                             [[maybe_unused]] std::size_t count, [[maybe_unused]] type_t<Ir>& type,
                             [[maybe_unused]] const type_t<Ir>& root) {
    if constexpr (types_new_kind<Ir, Kind>) {
      const auto view_at = [&](std::size_t index) { return loaded(operands[index].view); };
      const auto ask = [&](std::span<view_t<Ir>> views) GRAFT_INLINE_LAMBDA {
        const std::optional<type_t<Ir>> found = ir.type_of_new(Kind{}, views, type, root);
        if (found) type = *found;
        return found.has_value();
      };
      if constexpr (Kind::op.arity == variadic) {
        return with_operands<view_t<Ir>>(count, view_at, ask);
      } else {
        return with_operands<view_t<Ir>>(view_at, ask, std::make_index_sequence<Kind::op.arity>{});
      }
    }
    return true;
  }

  static constexpr bool (*by_kind[])(const Ir&, const cell<Ir>*, std::size_t, type_t<Ir>&,
                                     const type_t<Ir>&) = {&find<Kinds>...};
};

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
