// Rules that find an array's element without the array: `iota(n)[i]` is `i`, if `i` is in range.
// They need `ops::index` in `kinds`, and use what the IR has of the other array tags.
//
//   inline constexpr auto book = block::standard_rules + block::index_rules;
#pragma once

#include <optional>
#include <vector>

#include <graft/block/detail/element_access.hpp>
#include <graft/block/rule_book.hpp>

namespace graft::block {

/// For the hook `element_at`: asserts `0 <= index < length`, unless that is evident. It gives the
/// certificates for the element, or nothing if the IR lacks the statements to assert this.
template <buildable_block_ir Ir>
std::optional<std::vector<name_t<Ir>>> emit_bounds_check(const atom_t<Ir>& index,
                                                         const atom_t<Ir>& length,
                                                         const symbol_table<Ir>& symbols,
                                                         builder<Ir>& out) {
  detail::bounds_check<Ir> check(symbols, out);
  check.require_in_range(index, length);
  return check.finish({});
}

inline constexpr auto index_rules = book(
    top_down<"index-iota", ops::index>(detail::index_through<detail::array_source::iota>{}),
    top_down<"index-replicate", ops::index>(
        detail::index_through<detail::array_source::replicate>{}),
    top_down<"index-literal", ops::index>(detail::index_through<detail::array_source::literal>{}),
    top_down<"index-view", ops::index>(detail::index_through<detail::array_source::view>{}),
    top_down<"index-copy", ops::index>(detail::index_through<detail::array_source::copy>{}),
    top_down<"index-operation", ops::index>(
        detail::index_through<detail::array_source::operation>{}));

}  // namespace graft::block
