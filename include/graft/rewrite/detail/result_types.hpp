// The type of each new node in a result, found before its operands are built.
#pragma once

#include <cstddef>
#include <span>

#include <graft/ir/detail/build.hpp>
#include <graft/ir/detail/stack.hpp>
#include <graft/match/detail/program.hpp>

namespace graft::detail {

template <class Ir, class Kinds = typename Ir::kinds>
inline constexpr bool overrides_some_type = false;
template <class Ir, class... Kinds>
inline constexpr bool overrides_some_type<Ir, kinds<Kinds...>> =
    boost::mp11::mp_any<boost::mp11::mp_bool<overrides_type<Ir, Kinds>>...>::value;

template <class Ir>
struct result_types {
  using type = type_t<Ir>;

  const Ir& ir;
  const type& root;
  const view_t<Ir>* captures;
  const type* stated;

  constexpr type of(const instruction* at) const {
    type found = at->source == type_source::root     ? root
                 : at->source == type_source::slot   ? type_of(ir, captures[at->link])
                 : at->source == type_source::stated ? stated[at->link]
                                                     : of(at + at->link);
    if ((at->flags & flag::boolean) != 0) found = boolean_type(ir, found);
    if constexpr (overrides_some_type<Ir>) {
      if ((at->flags & flag::inferred) != 0) return overridden(at, found);
    }
    return found;
  }

 private:
  // A spliced rest counts as one operand, with the type of its siblings.
  constexpr type overridden(const instruction* at, const type& usual) const {
    return switch_on<dense_labels<table_of<Ir>::size>>(
        at->index,
        [&](auto index) -> type {
          using kind = typename table_of<Ir>::template at<decltype(index)::value>;
          if constexpr (overrides_type<Ir, kind>) {
            stack<type, 4> operands;
            for (int i = 0; i < at->arity; ++i) operands.extend();
            const instruction* end = at;
            for (std::size_t i = at->arity; i-- > 0; end -= end[-1].length)
              operands[i] = of(end - 1);
            return result_type<kind>(ir, {operands.data(), operands.size()}, usual);
          }
          return usual;
        },
        [&]() -> type { return usual; });
  }
};

}  // namespace graft::detail
