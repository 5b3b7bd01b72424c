// A test IR: a class hierarchy with virtual functions, whose nodes own their operands.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include <graft/ir/ops.hpp>
#include <graft/ir/traits.hpp>

namespace support::hierarchy {

enum class Kind : std::uint8_t { number, name, neg, add, sub, mul };

struct Expr;
using Ptr = std::unique_ptr<Expr>;

struct Expr {
  virtual ~Expr() = default;
  virtual Kind kind() const = 0;
  virtual Ptr* child(std::size_t /*index*/) { return nullptr; }
};

struct Number final : Expr {
  explicit Number(std::int64_t given) : value(given) {}
  Kind kind() const override { return Kind::number; }
  std::int64_t value;
};

struct Name final : Expr {
  explicit Name(char given) : letter(given) {}
  Kind kind() const override { return Kind::name; }
  char letter;
};

struct Neg final : Expr {
  explicit Neg(Ptr given) : operand(std::move(given)) {}
  Kind kind() const override { return Kind::neg; }
  Ptr* child(std::size_t /*index*/) override { return &operand; }
  Ptr operand;
};

struct Binary final : Expr {
  Binary(Kind own, Ptr first, Ptr second)
      : op(own), left(std::move(first)), right(std::move(second)) {}
  Kind kind() const override { return op; }
  Ptr* child(std::size_t index) override { return index == 0 ? &left : &right; }
  Kind op;
  Ptr left;
  Ptr right;
};

// They cannot clone.
struct traits {
  using node = Ptr;
  using view = const Ptr*;
  using kinds =
      graft::kinds<graft::kind<graft::ops::constant, Kind::number>,
                   graft::kind<graft::ops::variable, Kind::name>,
                   graft::kind<graft::ops::neg, Kind::neg>, graft::kind<graft::ops::add, Kind::add>,
                   graft::kind<graft::ops::sub, Kind::sub>,
                   graft::kind<graft::ops::mul, Kind::mul>>;
  static constexpr bool owns_operands = true;
  static constexpr bool pure = true;

  static Kind kind(view e) { return (*e)->kind(); }
  static view operand(view e, std::size_t index) { return (*e)->child(index); }
  static std::int64_t value_of(view e) { return static_cast<const Number&>(**e).value; }
  static std::string_view label(view e) {
    return kind(e) == Kind::name ? std::string_view(&static_cast<const Name&>(**e).letter, 1) : "";
  }
  static bool same_payload(view one, view other) {
    return kind(one) == Kind::number ? value_of(one) == value_of(other)
                                     : label(one) == label(other);
  }
  static Ptr make_constant(std::int64_t value, const auto& /*site*/) {
    return std::make_unique<Number>(value);
  }
  static Ptr build(Kind own, std::span<Ptr> operands, const auto& /*site*/) {
    if (own == Kind::neg) return std::make_unique<Neg>(std::move(operands[0]));
    return std::make_unique<Binary>(own, std::move(operands[0]), std::move(operands[1]));
  }
};

inline Ptr number(std::int64_t value) { return std::make_unique<Number>(value); }
inline Ptr name(char letter) { return std::make_unique<Name>(letter); }
inline Ptr neg(Ptr operand) { return std::make_unique<Neg>(std::move(operand)); }
inline Ptr binary(Kind op, Ptr left, Ptr right) {
  return std::make_unique<Binary>(op, std::move(left), std::move(right));
}

}  // namespace support::hierarchy

template <>
struct graft::ir_traits<support::hierarchy::Ptr> : support::hierarchy::traits {};
