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

#include <graft/match/detail/fit_search.hpp>
#include <graft/match/detail/folded_search.hpp>
#include <graft/match/detail/given_fields.hpp>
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
    using indices = set_indices<Rules, Ir, Context>;
    typename indices::registers registers;
    return try_survivors<layout_of<Rules>.has_lists>(
        shared, root, registers,
        indices::by_entry.at[root.op.kind](shared.ir, root.origin, operands_to_sift(root),
                                           root.op.count, registers),
        on_match);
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

template <const auto& Rules, std::uint64_t Root>
struct search_of_root {
  template <class Ir, class Context, class Handler>
  GRAFT_INLINE constexpr bool operator()(environment<Ir, Context>& shared, subject<Ir>& root,
                                         Handler& on_match) const {
    return search_root<Rules, Root>(shared, root, on_match);
  }
};

// For a root that has been sifted.
template <class Ir, class Context, bool HasLists>
struct search_of_survivors {
  static constexpr bool calls_handler_once = !HasLists;

  template <class Handler>
  GRAFT_INLINE constexpr bool operator()(environment<Ir, Context>& shared, subject<Ir>& root,
                                         Handler& on_match) const {
    return try_survivors<HasLists>(shared, root, registers, left, on_match);
  }

  match_register<Ir>* registers;
  survivors<Ir, Context> left;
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

template <class Result, bool HasLists, class Ir, class Context, class Use>
GRAFT_NOINLINE constexpr Result use_survivors(passed<Ir> ir, view_t<Ir> node,
                                              match_register<Ir>* registers,
                                              survivors<Ir, Context> left, Use use) {
  if (left.live == 0) GRAFT_UNREACHABLE();
  subject<Ir> root = existing_root<Ir>(node, operator_index(ir, node));
  return use(search_of_survivors<Ir, Context, HasLists>{registers, left}, root);
}

template <const auto& Rules, std::uint64_t Root, class Result, class Ir, class Use>
constexpr Result use_root(passed<Ir> ir, view_t<Ir> node, Use use) {
  subject<Ir> root = existing_root<Ir>(node, operator_index(ir, node));
  return use(search_of_root<Rules, Root>{}, root);
}

// One function for each entry of the IR's table.
template <const auto& Rules, class Result, class Ir, class Use>
inline constexpr auto root_uses = []<std::size_t... Entry>(std::index_sequence<Entry...>) {
  return table<Result (*)(passed<Ir>, view_t<Ir>, Use), table_of<Ir>::size>{
      {&use_root<Rules, code_for_kind<Rules, Ir, Entry>, Result, Ir, Use>...}};
}(std::make_index_sequence<table_of<Ir>::size + 1>{});

// Calls the function that `ByEntry` has for the node's operator. Going by the kind's value saves a
// step, and leaves any test of the node to a function of its own.
template <const auto& ByEntry, class Function = std::remove_cvref_t<decltype(ByEntry.at[0])>>
struct by_operator;
template <const auto& ByEntry, class Result, class Traits, class View, class... Arguments>
struct by_operator<ByEntry, Result (*)(Traits, View, Arguments...)> {
  using Ir = std::remove_cvref_t<Traits>;

  static constexpr Result call_tested(Traits ir, View node, Arguments... arguments) {
    return with_kind_index(ir, node, [&](auto entry) GRAFT_INLINE_LAMBDA {
      return ByEntry.at[entry];
    })(ir, node, arguments...);
  }
  static constexpr auto by_key = by_kind_key<Ir>(ByEntry, &call_tested);

  GRAFT_INLINE static constexpr Result call(const Ir& ir, View node, Arguments... arguments) {
    if constexpr (counts_may_differ<Ir>) {
      return ByEntry.at[operator_index(ir, node)](ir, node, arguments...);
    } else {
      return by_key.at[kind_key(ir, node)](ir, node, arguments...);
    }
  }
};

// Searches an existing node: gives `use(search, root)`, which is to call `search(shared, root,
// on_match)`. Where nothing can match it may give `Result{}` instead, and spare that its setup.
template <const auto& Rules, class Context, class Result, class Ir, class Use>
GRAFT_INLINE constexpr Result search_node(const Ir& ir, const view_t<Ir>& node, const Use& use) {
  // A copy, so that the options which hold the traits can stay out of memory.
  [[maybe_unused]] spilled<Ir> traits = ir;
  if constexpr (!root_foldings<Rules>::any_folded) {
    using indices = set_indices<Rules, Ir, Context>;
    typename indices::registers registers;
    survivors<Ir, Context> left =
        by_operator<indices::by_entry>::call(traits, node, nullptr, 0, registers);
    if (left.live == 0) return Result{};
    return use_survivors<Result, layout_of<Rules>.has_lists, Ir>(traits, node, registers, left,
                                                                 use);
  } else if constexpr (layout_of<Rules>.variant_count > most_inlined_rows) {
    return by_operator<root_uses<Rules, Result, Ir, Use>>::call(traits, node, use);
  } else {
    subject<Ir> root = existing_root<Ir>(node, table_of<Ir>::size);
    return use(search_by_switch<Rules>{}, root);
  }
}

}  // namespace graft::detail
