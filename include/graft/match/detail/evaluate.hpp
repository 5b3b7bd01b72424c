// Guards and folds as types, so that equal ones share their code across rules.
//
// Conditions have three values. A fold that overflows, or a query without an answer, is unknown:
// neither it nor its negation holds, though `unknown || true` does.
//
// Local structs are not const, here and in the matcher: g++ 12 keeps const ones in memory.
#pragma once

#include <concepts>
#include <cstdint>
#include <optional>
#include <type_traits>
#include <utility>

#include <graft/detail/build/bindings.hpp>

namespace graft::detail {

enum class truth : std::uint8_t { no, yes, unknown };

constexpr truth truth_of(bool holds) { return holds ? truth::yes : truth::no; }
constexpr truth truth_of(const std::optional<bool>& holds) {
  return holds ? truth_of(*holds) : truth::unknown;
}

// The kinds of thing that an expression gives. `get` is empty where it is unknown.
template <class Value>
struct valued {
  std::optional<Value> get;
};
struct untyped {  // a number that takes its type from a sibling
  std::optional<scalar> get;
};
template <class Type>
struct typed {
  std::optional<Type> get;
};
template <class View>
struct viewed {
  std::optional<View> get;
};

template <class T>
struct opaque {  // any other C++ value: a field's, an operator, or a literal that is no number
  std::optional<T> get;
};

template <class Given>
inline constexpr bool is_opaque = false;
template <class T>
inline constexpr bool is_opaque<opaque<T>> = true;

// Whether only the IR's arithmetic can compute with it.
template <class Given, class Ir>
concept needs_arithmetic =
    std::same_as<Given, valued<value_t<Ir>>> || std::same_as<Given, opaque<wide_number>>;

// Whether it is a machine number, whatever the IR's constants are.
template <class Given>
inline constexpr bool is_numeric = std::same_as<Given, truth> || std::same_as<Given, untyped>;
template <class T>
inline constexpr bool is_numeric<opaque<T>> = number<T> || std::same_as<T, scalar>;
template <class T>
inline constexpr bool is_numeric<valued<T>> = number<T> || std::same_as<T, scalar>;

template <class Given>
GRAFT_INLINE constexpr std::optional<scalar> as_number(const Given& given) {
  if constexpr (std::same_as<Given, truth>) {
    return given == truth::unknown ? std::nullopt : std::optional(scalar::of(given == truth::yes));
  } else if constexpr (std::same_as<decltype(given.get), std::optional<scalar>>) {
    return given.get;
  } else {
    return given.get ? std::optional(scalar_for(*given.get)) : std::nullopt;
  }
}

template <class Ir, class T>
constexpr std::optional<value_t<Ir>> opaque_as_value(const opaque<T>& given) {
  if (!given.get) return std::nullopt;
  if constexpr (is_numeric<opaque<T>>) {
    return arithmetic_t<Ir>::from_literal(*as_number(given));
  } else if constexpr (std::same_as<T, value_t<Ir>>) {
    return given.get;
  } else if constexpr (std::same_as<T, wide_number>) {
    static_assert(
        requires { arithmetic_t<Ir>::from_literal(*given.get); },
        "graft: a fraction or a number beyond 64 bits needs `from_literal(wide_number)` in the "
        "arithmetic");
    return arithmetic_t<Ir>::from_literal(*given.get);
  } else {
    static_assert(
        requires { arithmetic_t<Ir>::from_literal(*given.get); },
        "graft: a lambda in a guard or fold returns bool, a number, a value or a type; any other "
        "literal needs `from_literal` in the arithmetic");
    return arithmetic_t<Ir>::from_literal(*given.get);
  }
}

template <class Ir, class Given>
GRAFT_INLINE constexpr std::optional<value_t<Ir>> as_value(const Given& given) {
  if constexpr (std::same_as<Given, truth>) {
    if (given == truth::unknown) return std::nullopt;
    return arithmetic_t<Ir>::from_literal(scalar::of(given == truth::yes));
  } else if constexpr (std::same_as<Given, untyped>) {
    if (!given.get) return std::nullopt;
    return arithmetic_t<Ir>::from_literal(*given.get);
  } else if constexpr (is_opaque<Given>) {
    return opaque_as_value<Ir>(given);
  } else {
    static_assert(std::same_as<Given, valued<value_t<Ir>>>,
                  "graft: a type stands where a constant is needed");
    return given.get;
  }
}

template <class Ir, class Given, class Sibling>
GRAFT_INLINE constexpr std::optional<value_t<Ir>> as_value(const Given& given,
                                                           const Sibling& sibling) {
  if constexpr ((std::same_as<Given, untyped> || (is_opaque<Given> && is_numeric<Given>)) &&
                std::same_as<Sibling, valued<value_t<Ir>>>) {
    if (!given.get || !sibling.get) return std::nullopt;
    return arithmetic_t<Ir>::from_literal(*as_number(given), *sibling.get);
  } else {
    return as_value<Ir>(given);
  }
}

template <class Ir, class Given>
GRAFT_INLINE constexpr truth as_truth(const Given& given) {
  if constexpr (std::same_as<Given, truth>) {
    return given;
  } else if constexpr (std::same_as<Given, untyped> || (is_opaque<Given> && is_numeric<Given>)) {
    return given.get ? truth_of(as_number(given)->bits != 0) : truth::unknown;
  } else {
    auto value = as_value<Ir>(given);
    if (value && arithmetic_t<Ir>::is(*value, scalar::of(true))) return truth::yes;
    return value && arithmetic_t<Ir>::is(*value, scalar::of(false)) ? truth::no : truth::unknown;
  }
}

// What `a * b` is for many big numbers: an object that refers to its operands, and has no value of
// its own until it is converted.
template <class T, class Ir>
concept expression_template = std::is_class_v<value_t<Ir>> && !std::is_default_constructible_v<T> &&
                              !std::same_as<T, value_t<Ir>> && !std::same_as<T, view_t<Ir>> &&
                              !std::same_as<T, node_t<Ir>> && std::convertible_to<T, value_t<Ir>>;

// Sorts what a user's function returned.
template <class Ir, class Given>
GRAFT_INLINE constexpr auto classify(std::optional<Given>& given) {
  if constexpr (std::same_as<Given, bool>) {
    return truth_of(given);
  } else if constexpr (std::same_as<Given, value_t<Ir>>) {
    return valued<Given>{given};
  } else if constexpr (std::is_arithmetic_v<Given>) {
    return given ? untyped{scalar::of(*given)} : untyped{};
  } else if constexpr (std::same_as<Given, type_t<Ir>>) {
    return typed<Given>{given};
  } else if constexpr (std::same_as<Given, view_t<Ir>>) {
    return viewed<Given>{given};
  } else {
    return opaque<Given>{std::move(given)};
  }
}

// What a user's function is given for an argument.
template <class Ir, class Given>
GRAFT_INLINE constexpr auto argument_of(const Given& given) {
  if constexpr (std::same_as<Given, truth>) {
    return given == truth::unknown ? std::nullopt : std::optional<bool>(given == truth::yes);
  } else if constexpr (std::same_as<Given, untyped> || std::same_as<Given, opaque<wide_number>>) {
    return as_value<Ir>(given);
  } else {
    return given.get;
  }
}

// Calls `use` with what each of `make` gives. Plain arguments would be evaluated in any order.
template <class Use>
GRAFT_INLINE constexpr auto in_order(const Use& use) {
  return use();
}
template <class Use, class Make, class... More>
GRAFT_INLINE constexpr auto in_order(const Use& use, const Make& make, const More&... more) {
  auto first = make();
  return in_order([&](const auto&... others) GRAFT_INLINE_LAMBDA { return use(first, others...); },
                  more...);
}

namespace ast {

template <class Match>
using ir_of = typename Match::traits;

template <int Slot>
struct node {
  template <class Match>
  GRAFT_INLINE static constexpr auto run(const Match& match) {
    return viewed<view_t<ir_of<Match>>>{loaded(match.nodes[Slot])};
  }
};

template <int Slot>
struct constant {
  template <class Match>
  GRAFT_INLINE static constexpr auto run(const Match& match) {
    return valued<value_t<ir_of<Match>>>{match.ir().value_of(loaded(match.nodes[Slot]))};
  }
};

template <int Index>
struct local {
  template <class Match>
  GRAFT_INLINE static constexpr auto run(const Match& match) {
    return valued<value_t<ir_of<Match>>>{loaded(match.constants[Index])};
  }
};

template <scalar_code Code, std::int64_t Bits>
struct literal {
  template <class Match>
  GRAFT_INLINE static constexpr auto run(const Match& /*match*/) {
    constexpr scalar value = literal_of(static_cast<int>(Code), Bits);
    if constexpr (value.type.is_boolean()) {
      return truth_of(Bits != 0);
    } else {
      return untyped{value};
    }
  }
};

template <int Index>
struct local_type {
  template <class Match>
  GRAFT_INLINE static constexpr auto run(const Match& match) {
    return typed<type_t<ir_of<Match>>>{match.types[Index]};
  }
};

template <class Field, int Slot>
struct field_of {
  template <class Match>
  GRAFT_INLINE static constexpr auto run(const Match& match) {
    return opaque<typename Field::type>{read_field<Field>(match.ir(), match.nodes[Slot])};
  }
};

template <class Op>
struct op_value {
  template <class Match>
  GRAFT_INLINE static constexpr auto run(const Match& /*match*/) {
    return opaque<Op>{Op{}};
  }
};

template <int Slot>
struct rest {
  template <class Match>
  static constexpr auto run(const Match& match) {
    return opaque<operand_range<ir_of<Match>>>{match.lists->rest(Slot)};
  }
};

template <int Slot>
struct length {
  template <class Match>
  static constexpr auto run(const Match& match) {
    return untyped{scalar::of(match.lists->rest(Slot).size())};
  }
};

// Defined with the search.
template <const auto& Rules, bool Decisive, int Rest, slot_mask Shared>
struct fits;

struct root_type {
  template <class Match>
  GRAFT_INLINE static constexpr auto run(const Match& match) {
    return typed<type_t<ir_of<Match>>>{match.type};
  }
};

template <int Slot>
struct type_of {
  template <class Match>
  GRAFT_INLINE static constexpr auto run(const Match& match) {
    return typed<type_t<ir_of<Match>>>{match.ir().type_of(loaded(match.nodes[Slot]))};
  }
};

template <int Slot>
struct constant_type {
  template <class Match>
  GRAFT_INLINE static constexpr auto run(const Match& match) {
    using ir = ir_of<Match>;
    using value = value_t<ir>;
    if constexpr (typed_ir<ir>) {
      return type_of<Slot>::run(match);
    } else if constexpr (std::same_as<value, scalar>) {
      return typed<scalar_type>{match.ir().value_of(loaded(match.nodes[Slot])).type};
    } else if constexpr (std::integral<value>) {
      constexpr unsigned bits = 8 * sizeof(value);
      return typed<scalar_type>{std::signed_integral<value> ? int_type(bits) : uint_type(bits)};
    } else {
      static_assert(
          requires(const value& constant) { arithmetic_t<ir>::describe(constant); },
          "graft: a class of constants needs the types layer, or `describe(value)` in the "
          "arithmetic");
      return typed<scalar_type>{
          arithmetic_t<ir>::describe(match.ir().value_of(loaded(match.nodes[Slot])))};
    }
  }
};

template <scalar_code Code, std::uint8_t Bits>
struct type_literal {
  template <class Match>
  GRAFT_INLINE static constexpr auto run(const Match& match) {
    constexpr scalar_type type{Code, Bits};
    if constexpr (std::same_as<type_t<ir_of<Match>>, scalar_type> || !typed_ir<ir_of<Match>>) {
      return typed<scalar_type>{type};
    } else {
      static_assert(
          requires { match.ir().type_from(type); },
          "graft: a rule that names a scalar_type needs `type_from(scalar_type)` in the traits");
      return typed<type_t<ir_of<Match>>>{match.ir().type_from(type)};
    }
  }
};

// `&&` stops at `truth::no`, and `||` at `truth::yes`.
template <truth Decisive, class First, class Second>
struct connective {
  template <class Match>
  GRAFT_INLINE static constexpr truth run(Match& match) {
    const truth first = as_truth<ir_of<Match>>(First::run(match));
    if (first == Decisive) return Decisive;
    const truth second = as_truth<ir_of<Match>>(Second::run(match));
    return second == Decisive || first != truth::unknown ? second : truth::unknown;
  }
};

template <class Operand>
struct negation {
  template <class Match>
  GRAFT_INLINE static constexpr truth run(Match& match) {
    const truth operand = as_truth<ir_of<Match>>(Operand::run(match));
    return operand == truth::unknown ? operand : truth_of(operand == truth::no);
  }
};

template <class Condition, class Then, class Otherwise>
struct selection {
  template <class Match>
  GRAFT_INLINE static constexpr auto run(Match& match) {
    using ir = ir_of<Match>;
    using first = decltype(Then::run(match));
    const truth condition = as_truth<ir>(Condition::run(match));
    if constexpr (std::same_as<first, decltype(Otherwise::run(match))> &&
                  !std::same_as<first, truth>) {
      if (condition == truth::unknown) return first{};
      return condition == truth::yes ? Then::run(match) : Otherwise::run(match);
    } else {
      using result = valued<value_t<ir>>;
      if (condition == truth::unknown) return result{};
      return result{condition == truth::yes ? as_value<ir>(Then::run(match))
                                            : as_value<ir>(Otherwise::run(match))};
    }
  }
};

// Fields are no constants of the IR: numbers among them are computed in 64 bits, and anything else
// is compared with its own operators.
template <class Op, class First, class Second>
GRAFT_INLINE constexpr auto apply_to_foreign(const First& first, const Second& second) {
  if constexpr (is_numeric<First> && is_numeric<Second>) {
    const std::optional<scalar> left = as_number(first);
    const std::optional<scalar> right = as_number(second);
    if constexpr (relation<Op>) {
      return left && right ? truth_of(scalar_arithmetic<>::compare(Op{}, *left, *right))
                           : truth::unknown;
    } else {
      return opaque<scalar>{left && right ? scalar_arithmetic<>::apply(Op{}, *left, *right)
                                          : std::nullopt};
    }
  } else {
    static_assert(
        op_among<Op, ops::eq, ops::ne> && requires { *first.get == *second.get; },
        "graft: a value that is no number is compared with == and != only, and with its like");
    if (!first.get || !second.get) return truth::unknown;
    return truth_of((*first.get == *second.get) == (Op{} == ops::eq));
  }
}

template <class Op, class First, class Second>
struct binary {
  template <class Match>
  GRAFT_INLINE static constexpr auto run(Match& match) {
    using ir = ir_of<Match>;
    auto first = First::run(match);
    auto second = Second::run(match);
    using left_kind = decltype(first);
    using right_kind = decltype(second);
    constexpr bool is_foreign = (is_opaque<left_kind> || is_opaque<right_kind>) &&
                                !needs_arithmetic<left_kind, ir> &&
                                !needs_arithmetic<right_kind, ir>;
    if constexpr (is_foreign) {
      return apply_to_foreign<Op>(first, second);
    } else if constexpr (std::same_as<left_kind, typed<type_t<ir>>> ||
                         std::same_as<left_kind, typed<scalar_type>>) {
      static_assert(op_among<Op, ops::eq, ops::ne>,
                    "graft: types are compared with == and != only");
      if (!first.get || !second.get) return truth::unknown;
      return truth_of((*first.get == *second.get) == (Op{} == ops::eq));
    } else if constexpr (relation<Op> && std::same_as<left_kind, untyped> &&
                         std::same_as<decltype(second), untyped>) {
      if (!first.get || !second.get) return truth::unknown;
      return truth_of(scalar_arithmetic<>::compare(Op{}, *first.get, *second.get));
    } else {
      auto left = as_value<ir>(first, second);
      auto right = as_value<ir>(second, first);
      if constexpr (relation<Op>) {
        return left && right ? truth_of(arithmetic_t<ir>::compare(Op{}, *left, *right))
                             : truth::unknown;
      } else {
        static_assert(
            requires { arithmetic_t<ir>::apply(Op{}, *left, *right); },
            "graft: the IR's arithmetic cannot fold this operator");
        using result = valued<value_t<ir>>;
        return left && right ? result{arithmetic_t<ir>::apply(Op{}, *left, *right)} : result{};
      }
    }
  }
};

// The whole of a fold or a local. A comparison there need not be one truth value: of two vectors it
// is a vector.
template <class Value>
struct folded : Value {};

template <relation Op, class First, class Second>
struct folded<binary<Op, First, Second>> {
  template <class Match>
  GRAFT_INLINE static constexpr auto run(Match& match) {
    using ir = ir_of<Match>;
    if constexpr (requires(const value_t<ir>& value) {
                    arithmetic_t<ir>::fold_comparison(Op{}, value, value);
                    requires needs_arithmetic<decltype(First::run(match)), ir> ||
                                 needs_arithmetic<decltype(Second::run(match)), ir>;
                  }) {
      auto first = First::run(match);
      auto second = Second::run(match);
      auto left = as_value<ir>(first, second);
      auto right = as_value<ir>(second, first);
      using result = valued<value_t<ir>>;
      return left && right ? result{arithmetic_t<ir>::fold_comparison(Op{}, *left, *right)}
                           : result{};
    } else {
      return binary<Op, First, Second>::run(match);
    }
  }
};

template <class Op, class... Operands>
struct operation {
  template <class Match>
  GRAFT_INLINE static constexpr auto run(Match& match) {
    using ir = ir_of<Match>;
    using result = valued<value_t<ir>>;
    const auto apply = [](const auto&... operands) GRAFT_INLINE_LAMBDA {
      static_assert(
          requires { arithmetic_t<ir>::apply(Op{}, *operands...); },
          "graft: the IR's arithmetic cannot fold this operator");
      return (operands && ...) ? result{arithmetic_t<ir>::apply(Op{}, *operands...)} : result{};
    };
    return in_order(apply,
                    [&]() GRAFT_INLINE_LAMBDA { return as_value<ir>(Operands::run(match)); }...);
  }
};

// Stands for an optional that is never empty. g++ would copy a real one through memory.
template <class T>
struct certain {
  GRAFT_INLINE constexpr explicit operator bool() const { return true; }
  GRAFT_INLINE constexpr const T& operator*() const { return value; }

  T value;
};

template <class Argument, class Match>
GRAFT_INLINE constexpr auto run_argument(Argument /*argument*/, Match& match) {
  return argument_of<ir_of<Match>>(Argument::run(match));
}
template <int Slot, class Match>
GRAFT_INLINE constexpr auto run_argument(node<Slot> /*argument*/, Match& match) {
  return certain<view_t<ir_of<Match>>>{loaded(match.nodes[Slot])};
}

template <class Function, class Scope, class... Arguments>
struct call {
  template <class Match>
  static constexpr bool reads_only_arguments =
      names_no_capture<Function> ||
      std::invocable<const Function&, decltype(*argument_of<ir_of<Match>>(
                                          Arguments::run(std::declval<Match&>())))...>;

  template <class Match>
  GRAFT_INLINE static constexpr auto run(Match& match) {
    using ir = ir_of<Match>;
    const auto apply = [&](const auto&... arguments) GRAFT_INLINE_LAMBDA {
      using written =
          decltype(call_user<Function, Scope>(as_captured(match, match.type), *arguments...));
      static_assert(!expression_template<written, ir>,
                    "graft: a lambda returns an expression template, which may outlive its "
                    "operands: state its return type");
      // So that the mistake gives no second error.
      using returned = std::conditional_t<expression_template<written, ir>, value_t<ir>, written>;
      std::conditional_t<is_optional<returned>, returned, std::optional<returned>> result;
      if ((arguments && ...))
        result = call_user<Function, Scope>(as_captured(match, match.type), *arguments...);
      return classify<ir>(result);
    };
    return in_order(apply,
                    [&]() GRAFT_INLINE_LAMBDA { return run_argument(Arguments{}, match); }...);
  }
};

}  // namespace ast
}  // namespace graft::detail
