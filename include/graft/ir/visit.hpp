// Calls the handler for a node's kind. A kind that no handler takes is a compile error.
//
//   graft::visit(expr, [](const Add& add) { ... },
//                      [](graft::tag<graft::ops::mul>, const Node* node) { ... },
//                      [](auto op, const Node* node) { ... });
#pragma once

#include <concepts>
#include <cstdlib>
#include <type_traits>
#include <utility>

#include <boost/hana/functional/overload.hpp>

#include <graft/ir/detail/read.hpp>

namespace graft {
namespace detail {

template <class Ir, class Kind>
constexpr decltype(auto) downcast(const Ir& ir, Kind kind, view_t<Ir> view) {
  if constexpr (requires { ir.downcast(kind, view); }) {
    return ir.downcast(kind, view);
  } else {
    return static_cast<const typename Kind::type&>(*view);
  }
}

template <class Handlers, class Kind>
concept handles_class = !std::is_void_v<typename Kind::type> &&
                        std::invocable<const Handlers&, const typename Kind::type&>;

template <class Handlers, class Kind, class Ir>
concept handles_tag = std::invocable<const Handlers&, tag<Kind::op>, view_t<Ir>>;

template <text Operator>
void unhandled_kind() {
  static_assert(Operator.view().empty(), "graft: the visitor has no handler for this kind");
}

template <class Handlers, class Ir>
struct handled_by {
  template <class Kind>
  using fn = boost::mp11::mp_bool<handles_class<Handlers, Kind> || handles_tag<Handlers, Kind, Ir>>;
};

template <class Ir, class Kind, class Handlers>
constexpr decltype(auto) call_handler(const Ir& ir, Kind kind, view_t<Ir> view,
                                      const Handlers& handlers) {
  if constexpr (handles_class<Handlers, Kind>) {
    return handlers(downcast(ir, kind, view));
  } else {
    return handlers(tag<Kind::op>{}, view);
  }
}

// Not in the lambda that calls it: there g++ 12 finds no handler for any kind.
template <class Result, class Ir, class Kind, class Handlers>
constexpr Result call_or_abort([[maybe_unused]] const Ir& ir, [[maybe_unused]] Kind kind,
                               [[maybe_unused]] view_t<Ir> view,
                               [[maybe_unused]] const Handlers& handlers) {
  if constexpr (handles_class<Handlers, Kind> || handles_tag<Handlers, Kind, Ir>) {
    return call_handler(ir, kind, view, handlers);
  } else {
    (std::abort)();
  }
}

}  // namespace detail

/// A handler takes the kind's class, or its tag and a view; the class is preferred. The result has
/// the type that the first kind's handler gives. A node of a kind that the traits do not list goes
/// to a handler for any tag, and without one ends the program.
template <readable_ir Ir, class Node, class... Handlers>
constexpr decltype(auto) visit_with(const Ir& ir, const Node& node, Handlers... handlers) {
  const auto all = boost::hana::overload(std::move(handlers)...);
  const view_t<Ir> view = detail::borrow(ir, node);
  using handled = detail::handled_by<decltype(all), Ir>;
  using listed = boost::mp11::mp_rename<typename Ir::kinds, boost::mp11::mp_list>;
  using missed = boost::mp11::mp_remove_if_q<listed, handled>;
  if constexpr (!boost::mp11::mp_empty<missed>::value) {
    constexpr std::string_view name = boost::mp11::mp_front<missed>::op.name;
    static_cast<void>(&detail::unhandled_kind<detail::text_of<name.size()>(name)>);
  }
  using first = boost::mp11::mp_front<boost::mp11::mp_copy_if_q<listed, handled>>;
  using result = decltype(detail::call_handler(ir, first{}, view, all));
  return detail::with_kind(ir, view, [&](auto kind) -> result {
    return detail::call_or_abort<result>(ir, kind, view, all);
  });
}

template <class Node, class... Handlers>
  requires readable_ir<ir_traits<Node>>
constexpr decltype(auto) visit(const Node& node, Handlers... handlers) {
  return graft::visit_with(ir_traits<Node>{}, node, std::move(handlers)...);
}

}  // namespace graft
