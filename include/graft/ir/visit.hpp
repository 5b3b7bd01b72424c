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
struct unhandled_kind {
  static_assert(Operator.view().empty(), "graft: the visitor has no handler for this kind");
};

template <class Ir, class Kind, class Handlers>
constexpr decltype(auto) call_handler(const Ir& ir, Kind kind, view_t<Ir> view,
                                      const Handlers& handlers) {
  if constexpr (handles_class<Handlers, Kind>) {
    return handlers(downcast(ir, kind, view));
  } else if constexpr (handles_tag<Handlers, Kind, Ir>) {
    return handlers(tag<Kind::op>{}, view);
  } else {
    return unhandled_kind<text_of<Kind::op.name.size()>(Kind::op.name)>{};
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
  using first_kind = typename detail::table_of<Ir>::template at<0>;
  using result = decltype(detail::call_handler(ir, first_kind{}, view, all));
  return detail::with_kind(ir, view, [&]<class Kind>(Kind kind) -> result {
    if constexpr (std::same_as<Kind, unlisted_kind> &&
                  !detail::handles_tag<decltype(all), Kind, Ir>) {
      std::abort();
    } else if constexpr (detail::handles_class<decltype(all), Kind> ||
                         detail::handles_tag<decltype(all), Kind, Ir>) {
      return detail::call_handler(ir, kind, view, all);
    } else {
      static_cast<void>(detail::call_handler(ir, kind, view, all));
      std::abort();
    }
  });
}

template <class Node, class... Handlers>
  requires readable_ir<ir_traits<Node>>
constexpr decltype(auto) visit(const Node& node, Handlers... handlers) {
  return graft::visit_with(ir_traits<Node>{}, node, std::move(handlers)...);
}

}  // namespace graft
