// Names the IR in which `graft::lower` builds the results that are expressions.
//
//   graft::lower<tiles>(expr, reg, graft::into(MachineTraits{}))
#pragma once

#include <utility>

#include <graft/ir/detail/build.hpp>

namespace graft {
namespace detail {

template <class Traits, class Place>
struct target_option {
  // A type of their own, so that the builder translates captures even if both IRs are the same.
  struct traits : Traits {};

  traits ir;
  Place place;
};

// For tiles whose results are all lambdas.
struct no_target {};

template <class T>
inline constexpr bool is_target = false;
template <class Traits, class Place>
inline constexpr bool is_target<target_option<Traits, Place>> = true;

template <class Traits>
concept target_ir = readable_ir<Traits> && !has_one_owner<Traits> && !forbids_sharing<Traits>;

}  // namespace detail

/// `place` is given the site that a new node would have in the source IR, and gives its site in
/// this one. The IR must allow shared nodes.
template <detail::target_ir Traits, std::move_constructible Place>
constexpr detail::target_option<Traits, Place> into(const Traits& traits, Place place) {
  return {{traits}, std::move(place)};
}

/// For an IR whose constructors ignore their site: it has no origin, and the default type.
template <detail::target_ir Traits>
constexpr auto into(const Traits& traits) {
  return into(traits, [](const auto& /*source*/) { return site_t<Traits>{}; });
}

}  // namespace graft
