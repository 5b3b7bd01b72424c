// Operator tags. Rules speak of tags, and traits say which of an IR's nodes is which tag.
//
//   inline constexpr graft::op<"gcd", 2, graft::commutative> gcd;
#pragma once

#include <cstdint>
#include <string_view>
#include <type_traits>

#include <graft/ir/detail/mix.hpp>
#include <graft/ir/text.hpp>

namespace graft {

/// What rules may assume of an operator. Combine properties with `|`.
enum class op_property : std::uint32_t { none = 0 };

constexpr op_property operator|(op_property first, op_property second) {
  return op_property{static_cast<std::uint32_t>(first) | static_cast<std::uint32_t>(second)};
}

/// Operands `first` and `second`, both below 16, can change places.
constexpr op_property swaps(unsigned first, unsigned second) {
  return op_property{first | second << 4U};
}
/// The first two operands can change places.
inline constexpr op_property commutative = swaps(0, 1);
/// The result is boolean, whatever the operands are.
inline constexpr op_property comparison{1U << 8U};
/// The first operand is a condition; the result has the type of the second.
inline constexpr op_property conditional{1U << 9U};
/// The operator changes its operand's type, and vanishes from a result where it would not.
inline constexpr op_property conversion{1U << 10U};
/// Operands after the first are not always evaluated.
inline constexpr op_property lazy{1U << 11U};
/// The operands stand for the results of the root, in order, and each is expected to have the type
/// of its result.
inline constexpr op_property multiple_results{1U << 12U};

/// The arity of an operator that takes any number of operands.
inline constexpr int variadic = -1;

namespace detail {

// What a flat pattern knows of an operator, a capture or an operator list. Symbols are told apart
// by id, never by address: with sanitizers on, g++ cannot compare addresses in constant evaluation.
struct symbol {
  std::string_view name;
  std::uint64_t id = 0;
  int arity = 0;
  op_property properties = op_property::none;
  std::string_view mirror_name{};
  const symbol* mirror = nullptr;
  const symbol* const* entries = nullptr;  // of an operator list
  int entry_count = 0;

  constexpr bool has(op_property property) const {
    return (static_cast<std::uint32_t>(properties) & static_cast<std::uint32_t>(property)) != 0;
  }
  constexpr bool commutes() const { return has(swaps(15, 15)); }
  constexpr int first_swapped() const { return static_cast<int>(properties) & 15; }
  constexpr int second_swapped() const { return static_cast<int>(properties) >> 4 & 15; }
};

inline constexpr symbol no_symbol{};

constexpr std::uint64_t op_id(std::string_view name, int arity) {
  return mix_hash(hash_text(name), static_cast<std::uint64_t>(arity));
}

template <text Name, int Arity, op_property Properties, text Mirror>
inline constexpr symbol mirror_symbol{Name.view(), op_id(Name.view(), Arity), Arity, Properties,
                                      Mirror.view()};

template <text Name, int Arity, op_property Properties, text Mirror>
inline constexpr symbol op_symbol{Name.view(),   op_id(Name.view(), Arity),
                                  Arity,         Properties,
                                  Mirror.view(), &mirror_symbol<Mirror, Arity, Properties, Name>};

// Defined with the rule language, which this folder does not include.
template <class Op>
struct call_syntax;

}  // namespace detail

/// An operator tag, known by its name and arity. `Mirror` names the operator that gives the same
/// value with the operands exchanged, as `>` does for `<`.
template <text Name, int Arity, op_property Properties = op_property::none, text Mirror = "">
struct op {
  static constexpr std::string_view name = Name.view();
  static constexpr int arity = Arity;
  static constexpr std::uint64_t id = detail::op_id(name, Arity);
  static constexpr const detail::symbol* symbol =
      &detail::op_symbol<Name, Arity, Properties, Mirror>;

  /// The operator applied to patterns, in a rule.
  template <class... Operands>
  constexpr auto operator()(const Operands&... operands) const {
    return detail::call_syntax<op>::make(operands...);
  }
};

namespace detail {

template <class T>
inline constexpr bool is_op = false;
template <text Name, int Arity, op_property Properties, text Mirror>
inline constexpr bool is_op<op<Name, Arity, Properties, Mirror>> = true;

template <const symbol* Symbol>
using op_of = op<text_of<Symbol->name.size()>(Symbol->name), Symbol->arity, Symbol->properties,
                 text_of<Symbol->mirror_name.size()>(Symbol->mirror_name)>;

}  // namespace detail

template <class T>
concept op_tag = detail::is_op<std::remove_cv_t<T>>;

/// The type of a tag, for overloads: `void handle(graft::tag<graft::ops::add>)`.
template <op_tag auto Op>
using tag = std::remove_cv_t<decltype(Op)>;

template <op_tag First, op_tag Second>
constexpr bool operator==(First /*first*/, Second /*second*/) {
  return First::id == Second::id;
}

}  // namespace graft
