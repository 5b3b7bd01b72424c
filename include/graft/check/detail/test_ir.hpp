// The traits that a compile-time test runs with: the arena's or the user's, with a layer for what
// an arena cannot hold if the test needs it.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <type_traits>
#include <utility>

#include <graft/check/detail/test_values.hpp>
#include <graft/ir/arena.hpp>
#include <graft/ir/detail/build.hpp>
#include <graft/pattern/field.hpp>

namespace graft::detail::check {

template <class Term>
constexpr Term named_node(Term neighbour, std::size_t kind, scalar_type type, std::string_view name,
                          std::span<const Term> operands) {
  term_store& store = ir_traits<Term>::identity(neighbour).store();
  return Term(store.intern(kind, type, store.intern(name), operands));
}

struct table_link {
  test_values* values = nullptr;
};
constexpr test_values& values_of(const table_link& link) { return *link.values; }

template <class Base>
struct with_table : Base, table_link {};

struct own_constants {};

// For an arithmetic whose values are no scalars.
template <class Base>
struct with_own_constants : Base, own_constants {
  using node = typename Base::node;
  using own_value = value_t<Base>;

  constexpr own_value value_of(node view) const {
    return values_of(*this).template get<own_value>(static_cast<std::size_t>(view.value().bits));
  }
  constexpr node make_constant(const own_value& value, site<node, scalar_type> where) const {
    const std::size_t index = values_of(*this).intern(test_values::constants, value);
    return node(ir_traits<node>::identity(where.origin)
                    .store()
                    .template intern<node>(table_of<Base>::index_of(ops::constant.id), where.type,
                                           static_cast<std::int64_t>(index), {}));
  }
};

template <class Base>
struct with_fields : Base {
  using node = typename Base::node;
  using Base::build;
  using Base::rebuild;

  template <class Field>
  constexpr typename Field::type payload(Field field, node view) const {
    if constexpr (requires(const Base& given) { given.payload(field, view); }) {
      return Base::payload(field, view);
    } else {
      return values_of(*this).template field_in<Field>(view.name());
    }
  }

  template <class... Fields>
  constexpr node build(kind_value_t<Base> kind, std::span<node> operands,
                       site<node, scalar_type> where,
                       const graft::payload<Fields...>& given) const {
    return named_node<node>(where.origin, kind, where.type, name_with({}, given).view(), operands);
  }
  template <class... Fields>
  constexpr node rebuild(node old, std::span<node> operands,
                         const graft::payload<Fields...>& given) const {
    return named_node<node>(old, ir_traits<node>::kind(old), old.type(),
                            name_with(old.name(), given).view(), operands);
  }

 private:
  template <class... Fields>
  constexpr message name_with(std::string_view old, const graft::payload<Fields...>& given) const {
    test_values& table = values_of(*this);
    message name(old);
    ((name = table.with_field(name.view(), table.intern_field<Fields>(given[Fields{}]))), ...);
    return name;
  }
};

// The traits name another arithmetic, and leave it to the test to store its values.
template <class Ir>
concept needs_own_constants =
    !std::same_as<value_t<Ir>, scalar> && requires(const Ir& ir, typename Ir::node view) {
      { ir.value_of(view) } -> std::same_as<scalar>;
    };

template <class Ir>
concept has_own_constants = std::derived_from<Ir, own_constants>;

template <class Ir>
concept has_table = std::derived_from<Ir, table_link>;

template <class Given, bool HasFields>
constexpr auto test_ir_for() {
  if constexpr (needs_own_constants<Given>) {
    using valued = with_own_constants<with_table<Given>>;
    return std::conditional<HasFields, with_fields<valued>, valued>{};
  } else {
    return std::conditional<HasFields, with_fields<with_table<Given>>, Given>{};
  }
}

template <class Given, bool HasFields>
using test_ir = typename decltype(test_ir_for<Given, HasFields>())::type;

// As `append_head`, for a test's traits.
template <class Ir>
constexpr void append_test_head(message& out, [[maybe_unused]] const Ir& ir,
                                typename Ir::node term) {
  if constexpr (has_own_constants<Ir>) {
    if (term.is(ops::constant)) {
      const value_t<Ir> value = ir.value_of(term);
      // The arithmetic can say only whether a value is a given number.
      for (int tried = -64; !number<value_t<Ir>> && tried <= 64; ++tried) {
        if (arithmetic_t<Ir>::is(value, scalar::of(tried)))
          return append_scalar(out, scalar::of(tried));
      }
      return append_value(out, value, static_cast<std::size_t>(term.value().bits));
    }
  }
  append_head(out, ir_traits<typename Ir::node>{}, term);
}

}  // namespace graft::detail::check
