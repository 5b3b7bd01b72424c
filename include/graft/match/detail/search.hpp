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

template <const auto& Rules, std::uint64_t Root, class Ir, class Context, class Subject,
          class Handler>
GRAFT_INLINE constexpr bool search_root([[maybe_unused]] environment<Ir, Context>& shared,
                                        [[maybe_unused]] Subject& root,
                                        [[maybe_unused]] Handler& on_match) {
  if constexpr (folding_of<Rules, Root> != folding::none) {
    return search_folded<Rules, Root>(shared, root, on_match);
  } else if constexpr (has_rules_for<Rules, Root>) {
    using first_half = sifted<Rules, Ir, Context>;
    typename first_half::registers registers;
    return first_half(shared.ir, root, registers)(shared, root, on_match);
  } else {
    return false;
  }
}

// Roots with an index differ only in their tables, so the first of them stands for all.
template <const auto& Rules, class Roots = count_up<all_rows<Rules>.root_count>>
struct root_foldings;
template <const auto& Rules, int... Each>
struct root_foldings<Rules, std::integer_sequence<int, Each...>> {
  static constexpr folding of[sizeof...(Each) + 1] = {
      folding_of<Rules, all_rows<Rules>.roots[Each]>..., folding::none};
  static constexpr int first_indexed = [] {
    int at = 0;
    while (of[at] != folding::none) ++at;
    return at;
  }();
  static constexpr bool any_folded = most_of({int{of[Each] != folding::none}...}) != 0;
};

// The root whose code searches a kind of the IR.
template <const auto& Rules, class Ir, std::size_t Entry,
          std::uint64_t Root = root_of_kind<Rules, Ir, Entry>>
inline constexpr std::uint64_t code_for_kind =
    has_rules_for<Rules, Root> && folding_of<Rules, Root> == folding::none
        ? all_rows<Rules>.roots[root_foldings<Rules>::first_indexed]
        : Root;

template <const auto& Rules, std::uint64_t Root, class Ir, class Context, class Handler>
constexpr bool search_apart(environment<Ir, Context>& shared, subject<Ir>& root,
                            Handler& on_match) {
  return search_root<Rules, Root>(shared, root, on_match);
}

// One function for each entry of the IR's table.
template <const auto& Rules, class Ir, class Context, class Handler>
inline constexpr auto root_searches = []<std::size_t... Entry>(std::index_sequence<Entry...>) {
  using search = bool (*)(environment<Ir, Context>&, subject<Ir>&, Handler&);
  return table<search, table_of<Ir>::size>{
      {&search_apart<Rules, code_for_kind<Rules, Ir, Entry>, Ir, Context, Handler>...}};
}(std::make_index_sequence<table_of<Ir>::size + 1>{});

template <const auto& Rules>
struct search_by_table {
  template <class Ir, class Context, class Handler>
  GRAFT_INLINE constexpr bool operator()(environment<Ir, Context>& shared, subject<Ir>& root,
                                         Handler& on_match) const {
    return root_searches<Rules, Ir, Context, Handler>.at[root.op.kind](shared, root, on_match);
  }
};

// For an existing root, whose kind this finds and fills in.
template <const auto& Rules>
struct search_by_switch {
  template <class Ir, class Context, class Handler>
  GRAFT_INLINE constexpr bool operator()(environment<Ir, Context>& shared, subject<Ir>& root,
                                         Handler& on_match) const {
    bool has_own = false;
    const bool found = with_kind_index(
        shared.ir, root.origin, [&]<class Entry>(Entry /*entry*/) GRAFT_INLINE_LAMBDA {
          constexpr std::uint64_t op = root_of_kind<Rules, Ir, Entry::value>;
          if (!has_count(shared.ir, root.origin, table_of<Ir>::arities[Entry::value])) return false;
          root.op.kind = Entry::value;
          if constexpr (op != any_root)
            return has_own = true, search_root<Rules, op>(shared, root, on_match);
          return false;
        });
    return has_own ? found : search_root<Rules, any_root>(shared, root, on_match);
  }
};

// A set with no more variants than this is compiled into its caller, as a hand-written `switch`
// would be. A larger one would make that function slow to optimise.
inline constexpr int most_inlined_rows = 48;

template <class Result, class Ir, class Search, class Use>
GRAFT_NOINLINE constexpr Result use_search(const Search& search, view_t<Ir> node, std::size_t kind,
                                           Use use) {
  subject<Ir> root = existing_root<Ir>(std::move(node), kind);
  return use(search, root);
}

// Searches an existing node: gives `use(search, root)`, which is to call `search(shared, root,
// on_match)`. Where nothing can match it may give `Result{}` instead, and spare that its setup.
template <const auto& Rules, class Context, class Result, class Ir, class Use>
GRAFT_INLINE constexpr Result search_node(const Ir& ir, const view_t<Ir>& node, const Use& use) {
  if constexpr (!root_foldings<Rules>::any_folded) {
    using first_half = sifted<Rules, Ir, Context>;
    typename first_half::registers registers;
    const std::size_t kind = operator_index(ir, node);
    first_half search(ir, existing_root<Ir>(node, kind), registers);
    if (!search.any()) return Result{};
    return use_search<Result, Ir>(first_half(search), node, kind, use);
  } else if constexpr (layout_of<Rules>.variant_count > most_inlined_rows) {
    subject<Ir> root = existing_root<Ir>(node, operator_index(ir, node));
    return use(search_by_table<Rules>{}, root);
  } else {
    subject<Ir> root = existing_root<Ir>(node, table_of<Ir>::size);
    return use(search_by_switch<Rules>{}, root);
  }
}

}  // namespace graft::detail
