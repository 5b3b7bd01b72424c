// A test IR: a `std::variant` of structs that Boost.Hana reflects.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include <boost/hana/define_struct.hpp>

#include <graft/adapt/variant.hpp>

#include "support/test_ops.hpp"

namespace support::variants {

struct Node;
using Expr = std::shared_ptr<const Node>;

struct Number {
  BOOST_HANA_DEFINE_STRUCT(Number, (std::int64_t, value));
};
struct Name {
  BOOST_HANA_DEFINE_STRUCT(Name, (std::string, text));
};
template <char Sign>
struct Binary {
  BOOST_HANA_DEFINE_STRUCT(Binary, (Expr, left), (Expr, right));
};
struct Select {
  BOOST_HANA_DEFINE_STRUCT(Select, (Expr, condition), (Expr, then), (Expr, otherwise));
};
struct Call {
  BOOST_HANA_DEFINE_STRUCT(Call, (std::string, callee), (std::optional<Expr>, receiver),
                           (std::vector<Expr>, arguments));
};

struct Node : std::variant<Number, Name, Binary<'+'>, Binary<'-'>, Binary<'*'>, Binary<'/'>,
                           Binary<'m'>, Binary<'M'>, Binary<'<'>, Binary<'g'>, Select, Call> {
  using variant::variant;
};

}  // namespace support::variants

template <>
struct graft::ir_traits<support::variants::Expr>
    : variant_traits<support::variants::Expr, ops::constant, ops::variable, ops::add, ops::sub,
                     ops::mul, ops::div, ops::min, ops::max, ops::lt, support::gcd, ops::select,
                     support::call> {
  using arithmetic = integer_arithmetic<std::int64_t, division::euclidean>;
  static constexpr bool pure = true;
};
