// A test IR: a class hierarchy behind a reference-counted handle.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include <graft/ir/traits.hpp>

#include "support/test_ops.hpp"

namespace support::classes {

// What this thread has done, for the tests of overhead and leaks.
struct counters {
  long made = 0;
  long freed = 0;
  long references_taken = 0;
};
inline thread_local counters counted;

enum class Kind : std::uint8_t {
  number,
  name,
  succ,
  fact,
  add,
  sub,
  mul,
  div,
  mod,
  min,
  max,
  less,
  either,
  gcd,
  f,
  select
};

struct Node {
  explicit Node(Kind own_kind) : kind(own_kind) { ++counted.made; }
  Node(const Node&) = delete;
  Node& operator=(const Node&) = delete;
  virtual ~Node() { ++counted.freed; }

  const Kind kind;
  mutable std::atomic<int> references{0};
  mutable const Node* next_to_free = nullptr;
};

class Expr {
 public:
  Expr() = default;
  explicit Expr(const Node* node) : node_(node) {
    if (node_ == nullptr) return;
    ++node_->references;
    ++counted.references_taken;
  }
  Expr(const Expr& other) : Expr(other.node_) {}
  Expr(Expr&& other) noexcept : node_(std::exchange(other.node_, nullptr)) {}
  Expr& operator=(Expr other) noexcept {
    std::swap(node_, other.node_);
    return *this;
  }
  ~Expr() {
    if (node_ != nullptr && --node_->references == 0) destroy(node_);
  }

  const Node* get() const { return node_; }

 private:
  // Through a list, so that freeing a deep term needs no stack.
  static void destroy(const Node* node) {
    static thread_local const Node* pending = nullptr;
    static thread_local bool freeing = false;
    node->next_to_free = std::exchange(pending, node);
    if (std::exchange(freeing, true)) return;
    while (pending != nullptr) delete std::exchange(pending, pending->next_to_free);
    freeing = false;
  }

  const Node* node_ = nullptr;
};

struct Number : Node {
  explicit Number(std::int64_t own) : Node(Kind::number), value(own) {}
  std::int64_t value;
};
struct Name : Node {
  explicit Name(std::string own) : Node(Kind::name), text(std::move(own)) {}
  std::string text;
};
struct Unary : Node {
  Unary(Kind own, std::span<Expr> all) : Node(own), first(std::move(all[0])) {}
  Expr first;
};
struct Binary : Unary {
  Binary(Kind own, std::span<Expr> all) : Unary(own, all), second(std::move(all[1])) {}
  Expr second;
};
struct Select : Binary {
  Select(Kind own, std::span<Expr> all) : Binary(own, all), third(std::move(all[2])) {}
  Expr third;
};

inline Expr number(std::int64_t value) { return Expr(new Number(value)); }
inline Expr name(std::string text) { return Expr(new Name(std::move(text))); }
inline Expr operation(Kind kind, std::span<Expr> operands) {
  if (operands.size() == 1) return Expr(new Unary(kind, operands));
  return Expr(operands.size() == 2 ? new Binary(kind, operands) : new Select(kind, operands));
}

namespace ops = graft::ops;

struct traits {
  using node = Expr;
  using view = const Node*;
  using kinds =
      graft::kinds<graft::kind<ops::constant, Kind::number, Number>,
                   graft::kind<ops::variable, Kind::name, Name>, graft::kind<succ, Kind::succ>,
                   graft::kind<fact, Kind::fact>, graft::kind<ops::add, Kind::add>,
                   graft::kind<ops::sub, Kind::sub>, graft::kind<ops::mul, Kind::mul>,
                   graft::kind<ops::div, Kind::div>, graft::kind<ops::mod, Kind::mod>,
                   graft::kind<ops::min, Kind::min>, graft::kind<ops::max, Kind::max>,
                   graft::kind<ops::lt, Kind::less>, graft::kind<ops::logical_or, Kind::either>,
                   graft::kind<gcd, Kind::gcd>, graft::kind<f, Kind::f>,
                   graft::kind<ops::select, Kind::select, Select>>;
  using arithmetic = graft::integer_arithmetic<std::int64_t, graft::division::euclidean>;
  static constexpr bool pure = true;

  static view borrow(const Expr& handle) { return handle.get(); }
  static Expr own(view n) { return Expr(n); }
  static Kind kind(view n) { return n->kind; }
  static bool is_shared(view n) { return n->references > 1; }
  static view operand(view n, std::size_t index) {
    if (index == 0) return static_cast<const Unary*>(n)->first.get();
    if (index == 1) return static_cast<const Binary*>(n)->second.get();
    return static_cast<const Select*>(n)->third.get();
  }
  static std::int64_t value_of(view n) { return static_cast<const Number*>(n)->value; }
  static std::string_view label(view n) {
    return n->kind == Kind::name ? static_cast<const Name*>(n)->text : std::string_view();
  }
  static bool same_payload(view a, view b) {
    return a->kind == Kind::number ? value_of(a) == value_of(b) : label(a) == label(b);
  }
  static Expr build(Kind k, std::span<Expr> all, graft::site<view>) { return operation(k, all); }
  static Expr rebuild(view old, std::span<Expr> all) { return operation(old->kind, all); }
  static Expr make_constant(std::int64_t value, graft::site<view>) { return number(value); }
};

}  // namespace support::classes

template <>
struct graft::ir_traits<support::classes::Expr> : support::classes::traits {};
