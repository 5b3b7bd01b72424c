// The words of the rule language that speak of names. `f` below is a captured binder.
//
//   rule<"beta">(call(as(f, lambda(x)), y), substituted(x, f, y))
//   rule<"eta">(as(f, lambda(call(x, y))), x).when(refers_to(y, f) && not_free(f, x))
#pragma once

#include <cstddef>
#include <optional>
#include <type_traits>

#include <graft/bind/alpha.hpp>
#include <graft/bind/substitute.hpp>
#include <graft/detail/lower/scopes.hpp>
#include <graft/pattern/query.hpp>

namespace graft {
namespace detail::lexical {

template <class T>
concept rule_bindings = requires(const T& match) { match.traits(); };

// A variable has one name, a binder has those that it binds, and other nodes have none.
template <class Ir>
constexpr std::size_t name_count(const Ir& ir, view_t<Ir> view) {
  static_assert(binder_ir<Ir>, "graft: the rule speaks of names, but the traits lack binders");
  const role what = role_of(ir, view);
  return binds(what) ? bound_count(ir, view) : what == role::variable ? 1 : 0;
}

template <class Ir>
constexpr key_t<Ir> name_at(const Ir& ir, const view_t<Ir>& view, std::size_t index) {
  return binds(role_of(ir, view)) ? bound_name(ir, view, index) : variable_name(ir, view);
}

struct not_free_word {
  static constexpr bool names_no_capture = true;

  template <rule_bindings Bindings, class View>
  constexpr bool operator()(const Bindings& match, const View& named, const View& term) const {
    const auto& ir = match.traits();
    for (std::size_t i = 0; i < name_count(ir, named); ++i) {
      if (is_free(ir, term, name_at(ir, named, i))) return false;
    }
    return true;
  }
};

struct refers_to_word {
  static constexpr bool names_no_capture = true;

  template <rule_bindings Bindings, class View>
  constexpr bool operator()(const Bindings& match, const View& variable, const View& named) const {
    const auto& ir = match.traits();
    if (role_of(ir, variable) != role::variable) return false;
    for (std::size_t i = 0; i < name_count(ir, named); ++i) {
      if (name_at(ir, named, i) == variable_name(ir, variable)) return true;
    }
    return false;
  }
};

struct substitution_word {
  static constexpr bool names_no_capture = true;

  template <rule_bindings Bindings, class Node, class... Values>
  constexpr std::optional<Node> operator()(const Bindings& match, Node body, const Node& binder,
                                           const Values&... values) const {
    const auto& ir = match.traits();
    using traits = std::remove_cvref_t<decltype(ir)>;
    static_assert(renaming_ir<traits>, "graft: `substituted` needs traits that can rename");
    const view_t<traits> named = borrow(ir, binder);
    if (name_count(ir, named) != sizeof...(Values)) return std::nullopt;
    // A reference would be left without its binder.
    for (std::size_t i = 0; has_references<traits> && i < sizeof...(Values); ++i) {
      if (is_free_below(ir, borrow(ir, body), name_at(ir, named, i), uses_sought::references))
        return std::nullopt;
    }
    if constexpr (owned_ir<traits>) {
      return edit_tree(ir, body, [&](const auto& noting, view_t<traits> root) {
        return replace(noting, root, named, values...);
      });
    } else {
      return replace(ir, body, named, values...);
    }
  }

 private:
  template <class Ir, class... Values>
  static constexpr node_t<Ir> replace(const Ir& ir, const node_t<Ir>& body, view_t<Ir> named,
                                      const Values&... values) {
    if constexpr (sizeof...(Values) == 1) {
      return graft::substitute(body, name_at(ir, named, 0), values..., ir);
    } else {
      const view_t<Ir> views[] = {borrow(ir, values)..., named};
      return substitute_found<true>(ir, body, [&](key_t<Ir> name) -> std::optional<view_t<Ir>> {
        // Of two equal names, the later one binds.
        for (std::size_t i = sizeof...(Values); i-- > 0;) {
          if (name_at(ir, named, i) == name) return views[i];
        }
        return std::nullopt;
      });
    }
  }
};

// The matcher declares this, and calls it only for a rule with `up_to_renaming`.
template <class Ir>
constexpr bool equal_but_for_names(const Ir& ir, const view_t<Ir>& first,
                                   const view_t<Ir>& second) {
  constexpr bool compares = renaming_ir<hooks_t<Ir>> || compares_apart_from_names<Ir>;
  if constexpr (compares && has_one_owner<Ir>) {
    return graft::alpha_equal(*first, *second, hooks(ir));
  } else if constexpr (compares) {
    return graft::alpha_equal(own(ir, first), own(ir, second), ir);
  } else {
    static_assert(!binder_ir<Ir>, "graft: `up_to_renaming` needs the hooks of `alpha_equal`");
    return equal_views(ir, first, second);
  }
}

}  // namespace detail::lexical

namespace dsl {

/// A repeated capture whose terms may differ in the names that they bind. The plain occurrence is
/// the one bound.
template <detail::node_capture Capture>
constexpr auto up_to_renaming(const Capture& capture) {
  return detail::repetition_of(capture, detail::sameness::renamed);
}

/// A guard, `not_free(f, x)`: no name of the binder or variable `f` is free in `x`.
inline constexpr auto not_free = query<"not_free">(detail::lexical::not_free_word{});

/// A guard, `refers_to(x, f)`: `x` is a variable with a name of the binder or variable `f`.
inline constexpr auto refers_to = query<"refers_to">(detail::lexical::refers_to_word{});

/// A result: `body` with the values in place of the names of a captured binder or variable. The
/// rule declines unless there is one value for each name, and only variables use those names.
template <detail::part Body, detail::node_capture Binder, detail::part... Values>
constexpr auto substituted(const Body& body, const Binder& binder, const Values&... values) {
  return detail::call_of<detail::lexical::substitution_name, detail::lexical::substitution_word>(
      body, binder, values...);
}

}  // namespace dsl
}  // namespace graft
