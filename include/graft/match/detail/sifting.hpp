// The search that the drivers run: one function for each kind of root, which tries its sieves and
// records a match in the attempt.
#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>

#include <graft/match/detail/families.hpp>
#include <graft/match/detail/sieve_code.hpp>

namespace graft::detail {

template <const auto& Rules, std::uint64_t Root, int Arity>
inline constexpr auto families_of =
    plan_families<rows_for<Rules, Root>.count>(rows_for<Rules, Root>.rows, Arity);

template <const auto& Rules, std::uint64_t Root, int Arity, int Index>
struct family {
  static constexpr auto selected =
      select_family(rows_for<Rules, Root>.rows, families_of<Rules, Root, Arity>, Index);
};

// Tries the rows of a family from `Start` on.
template <const auto& Rules, class Kind, class Family, int Start, class At>
GRAFT_INLINE constexpr bool sift(At& at) {
  using own = sieve_for<typename At::traits, Family, Start>;
  const row_mask live = sieve_code<own, Kind, At>::run(at);
  const bool found =
      live != 0 && try_candidates<own::plan.any_by_value>(at, live, tables_for<Rules, At, own>);
  if constexpr (Start + own::plan.count < Family::selected.count) {
    return found || sift<Rules, Kind, Family, Start + own::plan.count>(at);
  } else {
    return found;
  }
}

// By class of the operand that picks the family.
template <int Size, class Plan>
constexpr table<std::uint16_t, Size> list_families(const Plan& plan) {
  table<std::uint16_t, Size> families{};
  for (int i = 0; i < Size; ++i) {
    families.at[i] = static_cast<std::uint16_t>(
        i < first_op_class ? plan.count - 1 : plan.family_of[i - first_op_class]);
  }
  return families;
}

template <const auto& Plan, class Ir>
inline constexpr auto family_classes = classify_ops<Ir, std::uint16_t>(Plan.ops, Plan.op_count);
template <const auto& Plan>
inline constexpr auto family_list = list_families<first_op_class + Plan.op_count>(Plan);

// The rules for roots of one kind. `Root` is its operator, or 0 if no pattern names that.
template <const auto& Rules, std::uint64_t Root, class Kind, class At>
GRAFT_NOINLINE constexpr bool search_root(At& at) {
  using ir = typename At::traits;
  if constexpr (Kind::op.arity <= 0) at.had_rules = true;
  if constexpr (rows_for<Rules, Root>.needs_root || root_binds<ir, Kind>) {
    if (!at.real) {
      at.found = -1;
      return true;
    }
    at.registers[0] = at.self;
  }
  constexpr int arity = Root == 0 ? 0 : Kind::op.arity;
  constexpr int count = families_of<Rules, Root, arity>.count;
  if constexpr (count == 1) {
    return sift<Rules, Kind, family<Rules, Root, arity, 0>, 0>(at);
  } else {
    operand_register<ir> picker =
        root_operand<Kind, families_of<Rules, Root, arity>.operand>(at, at.real);
    const std::size_t key =
        picker.open ? class_of<family_classes<families_of<Rules, Root, arity>, ir>, true>(
                          at.ir, picker.node)
                    : 0;
    return switch_on<dense_labels<count>>(
        family_list<families_of<Rules, Root, arity>>.at[key],
        [&]<class Index>(Index /*index*/) GRAFT_INLINE_LAMBDA {
          return sift<Rules, Kind, family<Rules, Root, arity, Index::value>, 0>(at);
        },
        []() GRAFT_INLINE_LAMBDA -> bool { __builtin_unreachable(); });
  }
}

template <class At>
using root_search = bool (*)(At&);

template <class At>
constexpr bool find_nothing(At& /*at*/) {
  return false;
}

template <const auto& Rules, class At, std::size_t Index>
consteval root_search<At> search_for_kind() {
  using table = table_of<typename At::traits>;
  constexpr std::uint64_t op = root_of_kind<Rules, table, Index>;
  if constexpr (all_rows<Rules>.has_root(op)) {
    return &search_root<Rules, op, typename table::template at<op != 0 ? Index : table::size>, At>;
  } else {
    return &find_nothing<At>;
  }
}

// By index in the IR's table of kinds.
template <const auto& Rules, class At>
inline constexpr auto root_searches = []<std::size_t... Index>(std::index_sequence<Index...>) {
  return table<root_search<At>, sizeof...(Index)>{{search_for_kind<Rules, At, Index>()...}};
}(std::make_index_sequence<table_of<typename At::traits>::size + 1>{});

template <const auto& Rules, class At>
constexpr bool search_tested_kind(At& at) {
  return root_searches<Rules, At>.at[tested_kind_index(at.ir, at.self)](at);
}

// The same by kind value, which saves a step where the root exists.
template <const auto& Rules, class At>
inline constexpr auto value_searches = [] {
  using kinds = table_of<typename At::traits>;
  table<root_search<At>, last_value_key<typename At::traits> + 1> searches{};
  for (std::size_t value = 0; value <= last_value_key<typename At::traits>; ++value) {
    const std::size_t entry =
        value < kinds::value_limit ? kinds::by_value.entries[value] : kinds::size;
    if (entry != kinds::needs_test) {
      searches.at[value] = root_searches<Rules, At>.at[entry];
    } else if constexpr (kinds::by_value.any_test) {
      searches.at[value] = &search_tested_kind<Rules, At>;
    }
  }
  return searches;
}();

template <const auto& Rules, class At>
GRAFT_INLINE constexpr bool search_by_value(At& at) {
  if constexpr (table_of<typename At::traits>::dense) {
    return value_searches<Rules, At>.at[value_key(at.ir, at.self)](at);
  } else {
    return search_tested_kind<Rules>(at);
  }
}

}  // namespace graft::detail
