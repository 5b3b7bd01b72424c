// The drivers: apply one rule at the root, or rewrite to a normal form.
//
//   std::optional<Expr> once = graft::apply<algebra>(expr);
//   Expr simple = graft::rewrite<algebra>(expr).node;
//
// Each takes a rule set or a search function, and then the options of match/options.hpp. An owned
// tree is given with `std::move`, and comes back in `.node`.
#pragma once

#include <concepts>
#include <optional>
#include <utility>

// First, so that a compiler has few includes to list before it reports a mistake in a rule.
#include <graft/detail/lower/mistake.hpp>

#include <graft/match/search.hpp>
#include <graft/rewrite/detail/run_rules.hpp>

namespace graft {
namespace detail {

template <class Node, class Settings, class Ir = typename Settings::traits>
GRAFT_INLINE constexpr rewrite_result<Node> conclude(run_state<Settings>& state, const Node& input,
                                                     std::optional<node_t<Ir>>&& output) {
  state.news.finish();
  return {output ? to_sort<Node>(state.given.ir, *std::move(output)) : input,
          state.spending.reason(), state.spending.steps(), state.spending.last_rules()};
}

template <const auto& Rules, reach Extent, class Node, class Settings>
GRAFT_INLINE constexpr rewrite_result<Node> drive(const Settings& given, const Node& root) {
  using ir = typename Settings::traits;
  if constexpr (assuming_ir<ir> && !binder_ir<ir>) {
    static_assert(!assumption_rules<typename ir::assumptions>::has_binders,
                  "graft: `bound_in` needs the traits' binders layer");
  }
  run_state<Settings> state(given, needs_of<Rules>.sees_spare_nodes);
  return conclude(state, root, run_rules<Rules, Extent>(state, borrow(given.ir, root)));
}

template <const auto& Rules, std::size_t Entry = unknown_entry, class Ir, class Context,
          class Observer>
GRAFT_INLINE constexpr outcome<Ir> apply_once(const settings<Ir, Context, Observer>& given,
                                              const view_t<Ir>& root) {
  announcer<Ir, Context, Observer> news(given, true);
  std::conditional_t<needs_of<Rules>.nests || needs_of<Rules>.lists, progress, single_step>
      spending(given.limits);
  outcome<Ir> out = given.limits.steps == 0
                        ? outcome<Ir>{}
                        : apply_first<Rules, Entry>(given, spending, news, root);
  news.finish();
  return out;
}

template <const auto& Rules, class Node, class... Options>
GRAFT_INLINE constexpr std::optional<Node> apply_with(const Node& root, const Options&... options) {
  using settings = settings_for<Node, Options...>;
  settings given(options...);  // g++ 12 would keep a const one in memory
  auto out = apply_once<Rules>(given, borrow(given.ir, root));
  if (!out.has_node()) return std::nullopt;
  if constexpr (std::same_as<Node, node_t<typename settings::traits>>) {
    return out.take();
  } else {
    return to_sort<Node>(given.ir, out.take());
  }
}

// What a driver gives where it has reported a mistake, so that there is no second error.
template <class Settings, class Node>
constexpr rewrite_result<Node> after_error([[maybe_unused]] const Node& root) {
  if constexpr (owns_tree<typename Settings::traits> || !std::copy_constructible<Node>) {
    GRAFT_UNREACHABLE();
  } else {
    return {root, {}, {}, {}};
  }
}

// An rvalue that is the root of an owned tree.
template <class Node, class... Options>
concept given_tree = std::same_as<Node, std::remove_cvref_t<Node>> &&
                     owned_ir<typename settings_for<Node, Options...>::traits>;

// Gives `drive(settings, root)` the traits and the root with which the engine runs on an owned
// tree.
template <class Ir, class Context, class Observer, class Drive>
constexpr rewrite_result<node_t<Ir>> drive_owned(const settings<Ir, Context, Observer>& given,
                                                 node_t<Ir>&& tree, const Drive& drive) {
  tree_editor<Ir> editor(given.ir, std::move(tree));
  const auto done = drive(given.with_traits(in_place<Ir>(given.ir, editor)), editor.tree.view());
  return {editor.tree.take(), done.reason, done.steps, done.last_rules};
}

template <const auto& Rules, reach Extent>
struct rules_driver {
  template <class Settings, class Place>
  constexpr rewrite_result<Place> operator()(const Settings& given, Place root) const {
    if constexpr (validated<Rules, typename Settings::traits, typename Settings::context_type>())
      return drive<Rules, Extent>(given, root);
    return {};
  }
};

template <class... Options>
concept observed = (is_observer<Options>::value || ...);

}  // namespace detail

/// The result of the first rule that applies at the root, as that rule writes it; or nothing.
template <const auto& Rules, class Node, class... Options>
  requires detail::set_or_search<decltype(Rules)>
[[nodiscard]] GRAFT_INLINE constexpr std::optional<Node> apply(const Node& root,
                                                               const Options&... options) {
  using settings = detail::settings_for<Node, Options...>;
  if constexpr (detail::validated<Rules, typename settings::traits,
                                  typename settings::context_type>())
    return detail::apply_with<Rules>(root, options...);
  return std::nullopt;
}

/// Rewrites innermost first, left to right, until no rule applies anywhere or the budget is spent.
/// An untouched subterm comes back as the same handle, and a shared one stays shared.
template <const auto& Rules, class Node, class... Options>
  requires detail::set_or_search<decltype(Rules)>
[[nodiscard]] constexpr rewrite_result<Node> rewrite(const Node& root, const Options&... options) {
  using settings = detail::settings_for<Node, Options...>;
  if constexpr (detail::validated<Rules, typename settings::traits,
                                  typename settings::context_type>()) {
    return detail::drive<Rules, detail::reach::whole>(settings(options...), root);
  } else {
    return detail::after_error<settings>(root);
  }
}

/// Like `rewrite`, but takes the root's operands as they are: only the root and the nodes that
/// rules make are rewritten. This is the driver for one instruction of an SSA form.
template <const auto& Rules, class Node, class... Options>
  requires detail::set_or_search<decltype(Rules)>
constexpr rewrite_result<Node> rewrite_root(const Node& root, const Options&... options) {
  using settings = detail::settings_for<Node, Options...>;
  if constexpr (detail::validated<Rules, typename settings::traits,
                                  typename settings::context_type>()) {
    return detail::drive<Rules, detail::reach::root>(settings(options...), root);
  } else {
    return detail::after_error<settings>(root);
  }
}

// The drivers for owned trees. Captures are moved, an operand is replaced in its slot, and an
// untouched node keeps its address. If a hook throws, the tree is freed.

/// `steps` is 0 if no rule has applied, and the tree is then as it was.
template <const auto& Rules, class Node, class... Options>
  requires detail::set_or_search<decltype(Rules)> && detail::given_tree<Node, Options...>
[[nodiscard]] constexpr auto apply(Node&& tree, const Options&... options) {
  return detail::drive_owned(detail::settings_for<Node, Options...>(options...),
                             std::forward<Node>(tree),
                             detail::rules_driver<Rules, detail::reach::once>{});
}

template <const auto& Rules, class Node, class... Options>
  requires detail::set_or_search<decltype(Rules)> && detail::given_tree<Node, Options...>
[[nodiscard]] constexpr auto rewrite(Node&& tree, const Options&... options) {
  return detail::drive_owned(detail::settings_for<Node, Options...>(options...),
                             std::forward<Node>(tree),
                             detail::rules_driver<Rules, detail::reach::whole>{});
}

template <const auto& Rules, class Node, class... Options>
  requires detail::set_or_search<decltype(Rules)> && detail::given_tree<Node, Options...>
[[nodiscard]] constexpr auto rewrite_root(Node&& tree, const Options&... options) {
  return detail::drive_owned(detail::settings_for<Node, Options...>(options...),
                             std::forward<Node>(tree),
                             detail::rules_driver<Rules, detail::reach::root>{});
}

// With an observer, a caller may want nothing but to watch: these are the same without `nodiscard`.
// They repeat the bodies, since a shared helper would add a level to every report of a mistake.

template <const auto& Rules, class Node, class... Options>
  requires detail::set_or_search<decltype(Rules)> && detail::observed<Options...>
GRAFT_INLINE constexpr std::optional<Node> apply(const Node& root, const Options&... options) {
  using settings = detail::settings_for<Node, Options...>;
  if constexpr (detail::validated<Rules, typename settings::traits,
                                  typename settings::context_type>())
    return detail::apply_with<Rules>(root, options...);
  return std::nullopt;
}

template <const auto& Rules, class Node, class... Options>
  requires detail::set_or_search<decltype(Rules)> && detail::observed<Options...>
constexpr rewrite_result<Node> rewrite(const Node& root, const Options&... options) {
  using settings = detail::settings_for<Node, Options...>;
  if constexpr (detail::validated<Rules, typename settings::traits,
                                  typename settings::context_type>()) {
    return detail::drive<Rules, detail::reach::whole>(settings(options...), root);
  } else {
    return detail::after_error<settings>(root);
  }
}

}  // namespace graft
