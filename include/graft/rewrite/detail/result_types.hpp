// The type of each new node in a result, found before its operands are built.
#pragma once

#include <cstddef>
#include <span>

#include <graft/ir/detail/build.hpp>
#include <graft/ir/detail/stack.hpp>
#include <graft/match/detail/program.hpp>

namespace graft::detail {

template <class Ir>
struct result_types {
  using type = type_t<Ir>;

  const Ir& ir;
  const type& root;
  const view_t<Ir>* captures;
  const type* stated;

  GRAFT_INLINE constexpr type of(const instruction* at) const {
    if constexpr (overrides_some_type<Ir>) {
      return through_sources(at);
    } else {
      return finished(at, from_outside(at));  // linking has followed the sources already
    }
  }

 private:
  GRAFT_INLINE constexpr type from_outside(const instruction* at) const {
    if (at->source() == type_source::slot) return type_of(ir, captures[at->link]);
    return at->source() == type_source::root ? root : stated[at->link];
  }

  GRAFT_INLINE constexpr type finished(const instruction* at, type found) const {
    return (at->flags & flag::boolean) != 0 ? boolean_type(ir, found) : found;
  }

  constexpr type through_sources(const instruction* at) const {
    const type found =
        finished(at, at->source() == type_source::instruction ? through_sources(at + at->link)
                                                              : from_outside(at));
    return (at->flags & flag::inferred) != 0 ? overridden(at, found) : found;
  }

  // A spliced rest counts as one operand, with the type of its siblings.
  constexpr type overridden(const instruction* at, const type& usual) const {
    return switch_on<dense_labels<table_of<Ir>::size>>(
        at->data,
        [&](auto index) -> type {
          using kind = typename table_of<Ir>::template at<decltype(index)::value>;
          if constexpr (overrides_type<Ir, kind>) {
            stack<type, 4> operands;
            for (int i = 0; i < at->arity; ++i) operands.extend();
            const instruction* end = at;
            for (std::size_t i = at->arity; i-- > 0; end -= end[-1].length)
              operands[i] = through_sources(end - 1);
            return result_type<kind>(ir, {operands.data(), operands.size()}, usual);
          }
          return usual;
        },
        [&]() -> type { return usual; });
  }
};

}  // namespace graft::detail
