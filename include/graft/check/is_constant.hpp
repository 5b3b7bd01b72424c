// The query `is_constant(x)`. The termination proof understands `!is_constant(x)` in a guard.
//
//   rule<"constant-last">(c0 + x, x + c0).when(!is_constant(x))
#pragma once

#include <graft/ir/detail/read.hpp>
#include <graft/pattern/query.hpp>

namespace graft {
namespace detail {

struct constant_query {
  static constexpr bool names_no_capture = true;

  template <class Bindings, class View>
  constexpr bool operator()(const Bindings& bindings, const View& view) const {
    return detail::is_constant(bindings.traits(), view);
  }
};

}  // namespace detail

namespace dsl {

/// Whether a wildcard has matched a constant.
inline constexpr auto is_constant = query<"is_constant">(detail::constant_query{});

}  // namespace dsl
}  // namespace graft
