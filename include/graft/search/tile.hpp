// Tiles: the rules with which `graft::lower` covers a term. Each gives a class of result at a cost,
// and its captures may ask for classes in turn.
//
//   inline constexpr graft::result_class<"reg", Register> reg;
//   tile<"add">(reg, reg(x) + reg(y), costs<1>, [](const auto& m) { return add(m[x], m[y]); })
//
// A tile is an ordinary rule. What it has besides is kept in *marks*: guards that always hold, and
// whose symbols lead back to their types.
#pragma once

#include <concepts>
#include <cstdint>
#include <source_location>
#include <string_view>
#include <type_traits>

#include <graft/pattern/rule.hpp>

namespace graft {

/// When the work that a class's value stands for is done.
enum class class_kind : std::uint8_t {
  computed,  ///< As the tile's lambda runs: a register that it has emitted code for.
  folded,    ///< By each tile that uses the value: an address, a shifted operand, a condition.
  code,      ///< Wherever its user puts it, if at all: a list of instructions, a function.
};

namespace detail {

inline constexpr op_property class_property{1U << 28U};

struct class_mark {
  static constexpr bool names_no_capture = true;
  constexpr bool operator()(const auto& /*capture*/) const { return true; }
};

// `Make` is void if the rule's result is built in another IR.
template <class Class, class Cost, class Make>
struct tile_mark {
  using given = Class;
  using cost = Cost;
  using make = Make;
  constexpr bool operator()() const { return true; }
};

template <std::uint32_t Cost>
struct fixed_cost {
  constexpr std::uint32_t operator()() const { return Cost; }
};

// The result of a rule whose mark has a lambda in its place.
inline constexpr op<"the value of a lambda", 0> made_by_lambda;
// Names a result that is built, so that it may be spelt like its pattern.
inline constexpr wildcard<"the tile's result"> tile_result;

}  // namespace detail

/// What a term can be lowered to, such as a register or an immediate; in a tree grammar, a
/// nonterminal. It is known by its name. `Value` is what its tiles give.
template <text Name, std::move_constructible Value, class_kind Kind = class_kind::computed>
struct result_class {
  using value = Value;
  static constexpr std::string_view name = Name.view();
  static constexpr class_kind kind = Kind;

  /// In a pattern: the capture is lowered to this class. Its cost adds to the tile's.
  template <detail::node_capture Capture>
  constexpr auto operator()(const Capture& capture) const {
    return detail::tested_by(&mark::value, capture);
  }

  /// As a guard: so is each operand of the rest.
  template <detail::rest_capture Capture>
  constexpr auto all(const Capture& rest) const {
    return detail::call_to(&mark::value, rest);
  }

 private:
  using mark = detail::function_symbol<Name, detail::class_mark, detail::class_property>;
};

namespace detail {

template <class T>
inline constexpr bool is_result_class = false;
template <text Name, class Value, class_kind Kind>
inline constexpr bool is_result_class<result_class<Name, Value, Kind>> = true;

template <class T>
concept any_result_class = is_result_class<T>;

}  // namespace detail

namespace dsl {

/// A cost that is the same for every match.
template <std::uint32_t Cost>
inline constexpr detail::fixed_cost<Cost> costs{};

/// Where `pattern` matches, the term can be lowered to `Class`. The cost is `costs<N>`, or a lambda
/// of the bindings. The result is a lambda, which gives the class's value, or an expression, which
/// is built in another IR.
template <text Name, detail::any_result_class Class, detail::part Pattern,
          detail::stateless_function Cost, detail::part Result>
constexpr auto tile(Class /*given*/, const Pattern& pattern, Cost /*cost*/,
                    [[maybe_unused]] const Result& result,
                    std::source_location where = std::source_location::current()) {
  using namespace detail;
  constexpr bool is_lambda = stateless_function<Result>;
  using mark = tile_mark<Class, Cost, std::conditional_t<is_lambda, Result, void>>;
  // It guards the result and not the rule, so that it sees the locals of any later `.with`.
  const auto marked = call_to(&function_symbol<"", mark, tile_property>::value);
  if constexpr (is_lambda) {
    return rule<Name>(pattern, arm(marked, made_by_lambda), where);
  } else {
    return rule<Name>(pattern, arm(marked, as(tile_result, result)), where);
  }
}

}  // namespace dsl
}  // namespace graft
