// The value that a pattern, a guard or a result is, and the operators that build one.
// It holds no node of any IR, so it can be a constant and never dangles.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <type_traits>

#include <graft/ir/ops.hpp>
#include <graft/pattern/detail/function.hpp>
#include <graft/pattern/detail/syntax.hpp>

namespace graft::detail {

template <std::size_t Size>
struct field_value;

template <std::size_t Size>
struct expression {
  static constexpr std::size_t size = Size;

  syntax nodes[Size];

  /// On a pattern: it matches only if the guard holds. On an arm of `choose`: its condition.
  template <class Guard>
  constexpr auto when(const Guard& guard) const;

  /// On an arm of `choose`: a local that only this arm has.
  template <class Local, class Value>
  constexpr auto with(const Local& local, const Value& value) const;

  /// In a pattern, reads a field of the node's payload. In a result, gives it to the new node.
  template <std::size_t More>
  constexpr auto operator[](const field_value<More>& given) const;
};

// What `field(value)` gives.
template <std::size_t Size>
struct field_value {
  const symbol* field;
  expression<Size> value;

  // `node[a(1), b(2)]` would lose `a`. Write `node[a(1)][b(2)]`.
  template <std::size_t Other>
  void operator,(const field_value<Other>& each_field_needs_its_own_brackets) const = delete;
};

template <class T>
concept is_expression = requires {
  std::size_t{T::size};  // under -fms-extensions, `T::size` alone accepts a member function
  &T::nodes;
};

// Rules are constants, so a lambda can capture nothing that it could not simply name.
template <class T>
concept stateless_function =
    std::is_empty_v<T> && std::default_initializable<T> && !op_tag<T> && !requires { T::symbol; };

template <class T>
concept number = std::is_arithmetic_v<T> || std::is_enum_v<T>;

template <number T>
constexpr scalar scalar_for(T value) {
  if constexpr (std::is_enum_v<T>) {
    return scalar::of(static_cast<std::underlying_type_t<T>>(value));
  } else {
    return scalar::of(value);
  }
}

template <class T>
inline constexpr bool is_operator_list = false;
template <class T>
concept operator_list = is_operator_list<std::remove_cv_t<T>>;

// What can stand in a pattern, guard or result. A tag that is not called stands for its operator
// with no operands; if it takes some, the rule's checks say so by name.
template <class T>
concept part = is_expression<T> || number<T> || std::same_as<T, scalar_type> ||
               stateless_function<T> || op_tag<T> || operator_list<T>;

template <class First, class Second>
concept operator_parts =
    (is_expression<First> && (is_expression<Second> || number<Second> ||
                              std::same_as<Second, scalar_type> || op_tag<Second>)) ||
    ((number<First> || op_tag<First>) && is_expression<Second>);

template <class T>
inline constexpr std::size_t nodes_in = 1;
template <is_expression T>
inline constexpr std::size_t nodes_in<T> = T::size;

template <class T>
constexpr syntax leaf_for(const T& leaf) {
  if constexpr (number<T>) {
    const scalar value = scalar_for(leaf);
    return {form::literal, static_cast<std::uint8_t>(value.type.code), 0, 1, value.bits,
            &no_symbol};
  } else if constexpr (std::same_as<T, scalar_type>) {
    return {form::type_literal, static_cast<std::uint8_t>(leaf.code), 0, 1, leaf.bits, &no_symbol};
  } else if constexpr (op_tag<T>) {
    static_assert(T::arity != variadic,
                  "graft: call a variadic operator: op() has no operands, and op(xs) has any");
    return {form::op, 0, 0, 1, 0, T::symbol};
  } else if constexpr (operator_list<T>) {
    return {form::op_value, 0, 0, 1, 0, T::symbol};
  } else {
    return {form::function, 0, 0, 1, 0, &function_symbol<"", T>::value};
  }
}

template <class T>
constexpr syntax* write_part(syntax* out, const T& source) {
  if constexpr (is_expression<T>) {
    for (const syntax& node : source.nodes) *out++ = node;
  } else {
    *out++ = leaf_for(source);
  }
  return out;
}

constexpr std::size_t sum_of(std::initializer_list<std::size_t> counts) {
  std::size_t sum = 0;
  for (const std::size_t count : counts) sum += count;
  return sum;
}

// A node over the given parts.
template <part... Parts>
constexpr auto combine(form what, const symbol* name, std::int64_t value, const Parts&... parts) {
  expression<(1 + ... + nodes_in<Parts>)> whole{};
  whole.nodes[0] = {what, 0, sizeof...(Parts), whole.size, value, name};
  [[maybe_unused]] syntax* out = whole.nodes + 1;
  ((out = write_part(out, parts)), ...);
  return whole;
}

template <part... Parts>
constexpr auto wrap(form what, const Parts&... parts) {
  return combine(what, &no_symbol, 0, parts...);
}

template <text Name, class Function, part... Arguments>
constexpr auto call_of(const Arguments&... arguments) {
  return combine(form::function, &function_symbol<Name, Function>::value, 0, arguments...);
}

// For words of the rule language that other folders define, and which need not know the forms.

template <part... Arguments>
constexpr auto call_to(const symbol* function, const Arguments&... arguments) {
  return combine(form::function, function, 0, arguments...);
}

template <part Pattern>
constexpr auto tested_by(const symbol* predicate, const Pattern& pattern) {
  return combine(form::tested, predicate, 0, pattern);
}

template <part Capture>
constexpr auto repetition_of(const Capture& capture, sameness how) {
  return combine(form::repetition, &no_symbol, static_cast<int>(how), capture);
}

template <class Op>
struct call_syntax {
  template <part... Parts>
  static constexpr auto make(const Parts&... parts) {
    return combine(form::op, Op::symbol, 0, parts...);
  }
};

template <std::size_t Size>
template <class Guard>
constexpr auto expression<Size>::when(const Guard& guard) const {
  return detail::wrap(form::guarded, *this, guard);
}

// A number is an expression too.
template <part Part>
constexpr auto as_expression(const Part& part) {
  expression<nodes_in<Part>> whole{};
  write_part(whole.nodes, part);
  return whole;
}

template <std::size_t Size>
template <class Local, class Value>
constexpr auto expression<Size>::with(const Local& local, const Value& value) const {
  return detail::wrap(form::with_local, *this, local, value);
}

template <std::size_t Size>
template <std::size_t More>
constexpr auto expression<Size>::operator[](const field_value<More>& given) const {
  return detail::combine(form::payload, given.field, 0, *this, given.value);
}

// These stand beside `expression`, so that argument-dependent lookup finds them.
#define GRAFT_BINARY_OPERATOR(spelling, name)                                  \
  template <class First, class Second>                                         \
    requires operator_parts<First, Second>                                     \
  constexpr auto operator spelling(const First& first, const Second& second) { \
    return detail::combine(form::op, ops::name.symbol, 0, first, second);      \
  }
#define GRAFT_UNARY_OPERATOR(spelling, name)                        \
  template <is_expression Operand>                                  \
  constexpr auto operator spelling(const Operand& operand) {        \
    return detail::combine(form::op, ops::name.symbol, 0, operand); \
  }

GRAFT_BINARY_OPERATOR(+, add)
GRAFT_BINARY_OPERATOR(-, sub)
GRAFT_BINARY_OPERATOR(*, mul)
GRAFT_BINARY_OPERATOR(/, div)
GRAFT_BINARY_OPERATOR(%, mod)
GRAFT_BINARY_OPERATOR(<, lt)
GRAFT_BINARY_OPERATOR(<=, le)
GRAFT_BINARY_OPERATOR(>, gt)
GRAFT_BINARY_OPERATOR(>=, ge)
GRAFT_BINARY_OPERATOR(==, eq)
GRAFT_BINARY_OPERATOR(!=, ne)
GRAFT_BINARY_OPERATOR(&&, logical_and)
GRAFT_BINARY_OPERATOR(||, logical_or)
GRAFT_BINARY_OPERATOR(&, bit_and)
GRAFT_BINARY_OPERATOR(|, bit_or)
GRAFT_BINARY_OPERATOR(^, bit_xor)
GRAFT_BINARY_OPERATOR(<<, shl)
GRAFT_BINARY_OPERATOR(>>, shr)
GRAFT_UNARY_OPERATOR(-, neg)
GRAFT_UNARY_OPERATOR(!, logical_not)
GRAFT_UNARY_OPERATOR(~, bit_not)

#undef GRAFT_UNARY_OPERATOR
#undef GRAFT_BINARY_OPERATOR

}  // namespace graft::detail
