// The one search. It yields each match of a set at a root, in source order:
//
//   bool on_match(auto action, match_state& match);  // true ends the search, false goes on
//
// `action` is the number of the action in the set: a constant where the root's steps are folded
// into code, and an `int` where they are run from a table.
#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>

#include <graft/match/detail/folded_search.hpp>
#include <graft/match/detail/indexed_search.hpp>

namespace graft::detail {

template <const auto& Rules, std::uint64_t Root>
inline constexpr bool has_rules_for = all_rows<Rules>.has_root(Root);

template <const auto& Rules, std::uint64_t Root, class Ir, class Context, class Subject, class Handler>
GRAFT_INLINE constexpr bool search_root([[maybe_unused]] environment<Ir, Context>& shared, [[maybe_unused]] Subject& root,
                                        [[maybe_unused]] Handler& on_match) {
  if constexpr (!has_rules_for<Rules, Root>) {
    return false;
  } else if constexpr (rows_for<Rules, Root>.folded) {
    return search_folded<Rules, Root>(shared, root, on_match);
  } else {
    return search_indexed<Rules, Root>(shared, root, on_match);
  }
}

template <const auto& Rules, std::uint64_t Root, class Ir, class Context, class Handler>
constexpr bool search_apart(environment<Ir, Context>& shared, subject<Ir>& root, Handler& on_match) {
  return search_root<Rules, Root>(shared, root, on_match);
}

// One function for each entry of the IR's table. Kinds with the same rows have the same.
template <const auto& Rules, class Ir, class Context, class Handler>
inline constexpr auto root_searches = []<std::size_t... Entry>(std::index_sequence<Entry...>) {
  using search = bool (*)(environment<Ir, Context>&, subject<Ir>&, Handler&);
  return table<search, table_of<Ir>::size>{{&search_apart<Rules, root_of_kind<Rules, Ir, Entry>, Ir, Context, Handler>...}};
}(std::make_index_sequence<table_of<Ir>::size + 1>{});

template <const auto& Rules, class Ir, class Context, class Handler>
GRAFT_INLINE constexpr bool search_subject(environment<Ir, Context>& shared, subject<Ir>& root, Handler& on_match) {
  return root_searches<Rules, Ir, Context, Handler>.at[root.op.kind](shared, root, on_match);
}

// A set with no more variants than this is compiled into its caller, as a hand-written `switch`
// would be. A larger one would make that function slow to optimise.
inline constexpr int most_inlined_rows = 48;

// Searches an existing node. `handler_for(subject)` gives the handler.
template <const auto& Rules, class Ir, class Context, class MakeHandler>
GRAFT_INLINE constexpr bool search_node(environment<Ir, Context>& shared, const view_t<Ir>& node, const MakeHandler& handler_for) {
  using table = table_of<Ir>;
  subject<Ir> root = existing_root<Ir>(node, table::size);
  auto on_match = handler_for(root);
  if constexpr (layout_of<Rules>.variant_count > most_inlined_rows) {
    root.op.kind = operator_index(shared.ir, node);
    return search_subject<Rules>(shared, root, on_match);
  } else {
    bool fits = false;
    const bool found = with_kind_index(shared.ir, node, [&]<class Entry>(Entry /*entry*/) GRAFT_INLINE_LAMBDA {
      constexpr std::uint64_t op = root_of_kind<Rules, Ir, Entry::value>;
      if (!has_count(shared.ir, node, table::arities[Entry::value])) return false;
      root.op.kind = Entry::value;
      if constexpr (op != any_root) return fits = true, search_root<Rules, op>(shared, root, on_match);
      return false;
    });
    return fits ? found : search_root<Rules, any_root>(shared, root, on_match);
  }
}

}  // namespace graft::detail
