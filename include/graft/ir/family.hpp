// One tag for a family of kinds that differ by type, such as sqrtf, sqrt and sqrtl. A pattern
// matches any of them, and a result builds the one for its type.
//
//   using kinds = graft::kinds<
//       graft::for_type<graft::float_type(32), graft::kind<root, Kind::sqrtf>>,
//       graft::for_type<graft::float_type(64), graft::kind<root, Kind::sqrt>>>;
#pragma once

#include <concepts>
#include <cstddef>
#include <span>

#include <graft/ir/detail/build.hpp>

namespace graft {

/// The entry `Kind`, to be built only at some types. `Types` is one type, or a function that
/// accepts the new node's type; it may also take the types of the operands, as a span. Of the
/// entries with one tag, the first that fits is built. If none does, the rule declines.
template <auto Types, detail::kind_entry Kind>
struct for_type : Kind {
  static constexpr auto types = Types;
};

namespace detail {

template <class Kind>
concept family_member = requires { Kind::types; };

template <class Ir, class Kind>
constexpr bool is_built_at([[maybe_unused]] const Ir& ir, [[maybe_unused]] const type_t<Ir>& type,
                           [[maybe_unused]] std::span<const type_t<Ir>> operands) {
  if constexpr (!family_member<Kind>) {
    return true;
  } else if constexpr (requires { Kind::types(type, operands); }) {
    return Kind::types(type, operands);
  } else if constexpr (requires { Kind::types(type); }) {
    return Kind::types(type);
  } else if constexpr (requires { Kind::types == type; }) {
    return Kind::types == type;
  } else {
    return Kind::types == ir.describe(type);
  }
}

template <class Ir, class Kinds = typename Ir::kinds>
struct family_table;
template <class Ir, class... Kinds>
struct family_table<Ir, kinds<Kinds...>> {
  static constexpr bool has[sizeof...(Kinds) + 1] = {family_member<Kinds>..., false};
  static constexpr bool any = [] {
    bool found = false;
    for (const bool member : has) found = found || member;
    return found;
  }();
};

// The entry to build for the tag whose first entry is `first`, or the size of the table.
// `operand(index)` gives a view.
template <class Ir, class Operand>
constexpr std::size_t choose_member([[maybe_unused]] const Ir& ir, std::size_t first,
                                    [[maybe_unused]] const type_t<Ir>& type,
                                    [[maybe_unused]] std::size_t count,
                                    [[maybe_unused]] const Operand& operand) {
  using table = table_of<Ir>;
  if constexpr (family_table<Ir>::any) {
    if (!family_table<Ir>::has[first]) return first;
    stack<type_t<Ir>, 4> types;
    for (std::size_t i = 0; i < count; ++i) types.push(type_of(ir, operand(i)));
    const auto fits = [&](auto entry) {
      return is_built_at<Ir, typename table::template at<decltype(entry)::value>>(
          ir, type, {types.data(), count});
    };
    while (first != table::size &&
           !switch_on<dense_labels<table::size>>(first, fits, [] { return false; }))
      first = table::next_entry[first];
  }
  return first;
}

}  // namespace detail
}  // namespace graft
