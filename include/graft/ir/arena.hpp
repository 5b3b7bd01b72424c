// A ready-made IR: immutable, typed, hash-consed terms that also work in constant evaluation.
//
//   graft::arena<> arena;  // the ready-made operators; list your own between the brackets
//   graft::term<> sum = arena.make(graft::ops::add, arena.variable("p"), arena.constant(1));
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>

#include <graft/ir/detail/term_store.hpp>
#include <graft/ir/traits.hpp>

namespace graft {
namespace detail {

template <class Indices, auto... Ops>
struct numbered_kinds;
template <std::size_t... Index, auto... Ops>
struct numbered_kinds<std::index_sequence<Index...>, Ops...> {
  static_assert(sizeof...(Ops) <= 256, "graft: an arena has at most 256 operators");
  using type = kinds<kind<Ops, static_cast<std::uint8_t>(Index)>...>;
};

template <auto... Ops>
using kinds_in_order =
    typename numbered_kinds<std::make_index_sequence<sizeof...(Ops)>, Ops...>::type;

template <auto... Own>
using arena_kinds =
    kinds_in_order<ops::constant, ops::variable, ops::add, ops::sub, ops::mul, ops::div, ops::mod,
                   ops::neg, ops::abs, ops::min, ops::max, ops::fma, ops::lt, ops::le, ops::gt,
                   ops::ge, ops::eq, ops::ne, ops::logical_and, ops::logical_or, ops::logical_not,
                   ops::select, ops::bit_and, ops::bit_or, ops::bit_xor, ops::bit_not, ops::shl,
                   ops::shr, ops::convert, Own...>;

template <class Op, auto... Own>
concept arena_op = op_tag<Op> && kind_table<arena_kinds<Own...>>::index_of(Op::id) <
                                     kind_table<arena_kinds<Own...>>::size;

template <class Kinds, class Op>
inline constexpr auto arena_kind = static_cast<std::uint8_t>(kind_table<Kinds>::index_of(Op::id));

template <class Op, std::size_t Count>
concept takes_operands = Op::arity == variadic || Op::arity == static_cast<int>(Count);

[[noreturn]] GRAFT_COLD inline void refuse_operand_count(std::string_view name, int arity,
                                                         std::size_t count) {
  const std::string message = "graft: `" + std::string(name) + "` takes " + std::to_string(arity) +
                              (arity == 1 ? " operand" : " operands") + ", but was given " +
                              std::to_string(count);
#if defined(__cpp_exceptions)
  throw std::invalid_argument(message);
#else
  std::fprintf(stderr, "%s\n", message.c_str());
  std::abort();
#endif
}

}  // namespace detail

/// A node in an arena, valid until that is cleared or destroyed. Within one arena, equal terms are
/// the same node, so `==` is structural equality.
template <op_tag auto... Own>
class term {
 public:
  term() = default;
  constexpr explicit term(detail::term_ref node) : node_(node) {}

  template <detail::arena_op<Own...> Op>
  constexpr bool is(Op /*op*/) const {
    return node_.head().kind == detail::arena_kind<detail::arena_kinds<Own...>, Op>;
  }
  constexpr std::size_t arity() const { return node_.head().arity; }
  constexpr term operand(std::size_t index) const { return term(node_.operand(index)); }
  constexpr scalar_type type() const { return node_.head().type; }
  /// Of a constant.
  constexpr scalar value() const { return {node_.payload(), node_.head().type}; }
  /// Of a variable or a named node; empty for the rest.
  constexpr std::string_view name() const {
    return is(ops::constant) ? std::string_view{} : node_.store().name(node_.payload());
  }
  /// Nodes are numbered from 0 as they are made, so this can index a side table.
  constexpr std::uint32_t id() const { return node_.notes().id; }

  friend constexpr bool operator==(term, term) = default;

 private:
  template <op_tag auto...>
  friend class arena;
  friend struct ir_traits<term>;
  friend detail::term_store;

  detail::term_ref node_;
};

/// Owns terms, and frees them all at once whatever their depth. One thread uses it at a time.
/// Operands must come from the same arena.
template <op_tag auto... Own>
class arena {
 public:
  using term = graft::term<Own...>;

  constexpr term constant(scalar value) { return leaf(ops::constant, value.type, value.bits); }
  template <class Number>
    requires std::is_arithmetic_v<Number>
  constexpr term constant(Number value) {
    return constant(scalar::of(value));
  }

  constexpr term variable(std::string_view name, scalar_type type = int_type()) {
    return leaf(ops::variable, type, store_.intern(name));
  }

  /// A comparison is boolean, a select has its arms' type, and the rest have their first operand's.
  template <detail::arena_op<Own...> Op, std::same_as<term>... Terms>
    requires detail::takes_operands<Op, sizeof...(Terms)>
  constexpr term make(Op op, Terms... operands) {
    const term all[] = {operands..., term{}};
    constexpr std::size_t typed_like = Op::symbol->has(conditional) ? 1 : 0;
    scalar_type type = Op::symbol->has(comparison) ? bool_type() : int_type();
    if (!Op::symbol->has(comparison) && typed_like < sizeof...(Terms))
      type = all[typed_like].type();
    return make(op, type, std::span(all, sizeof...(Terms)));
  }

  /// The general form, with a stated type and a name: a callee, say, or the variable of a `let`.
  /// A count of operands that the operator does not take throws `std::invalid_argument`; without
  /// exceptions it prints the message and aborts.
  template <detail::arena_op<Own...> Op>
  constexpr term make(Op /*op*/, scalar_type type, std::span<const term> operands,
                      std::string_view name = {}) {
    if (Op::arity != variadic && operands.size() != static_cast<std::size_t>(Op::arity))
      detail::refuse_operand_count(Op::symbol->name, Op::arity, operands.size());
    return term(store_.intern(detail::arena_kind<detail::arena_kinds<Own...>, Op>, type,
                              store_.intern(name), operands));
  }

  /// The number of distinct terms.
  constexpr std::size_t size() const { return store_.size(); }
  /// Forgets every term, and keeps the memory.
  constexpr void clear() { store_.clear(); }

 private:
  template <class Op>
  constexpr term leaf(Op /*op*/, scalar_type type, std::int64_t payload) {
    return term(store_.intern<term>(detail::arena_kind<detail::arena_kinds<Own...>, Op>, type,
                                    payload, {}));
  }

  detail::term_store store_;
};

/// Division is Euclidean. For another convention, derive from this and name another `arithmetic`.
template <op_tag auto... Own>
struct ir_traits<term<Own...>> {
  using node = term<Own...>;
  using type = scalar_type;
  using kinds = detail::arena_kinds<Own...>;
  using arithmetic = scalar_arithmetic<division::euclidean>;
  static constexpr std::size_t kind_count = detail::kind_table<kinds>::size;
  static constexpr bool pure = true;
  static constexpr bool hash_consed = true;
  static constexpr bool builds_verbatim = true;
  static constexpr bool exact_arities = true;

  static constexpr std::uint8_t kind(node view) {
    return static_cast<std::uint8_t>(view.node_.head().kind);
  }
  static constexpr std::size_t arity(node view) { return view.arity(); }
  static constexpr node operand(node view, std::size_t index) { return view.operand(index); }
  static constexpr detail::term_ref identity(node view) { return view.node_; }
  static constexpr std::size_t dense_id(node view) { return view.id(); }
  /// Counts up to 2, over all terms in the arena, whether or not they are still wanted.
  static constexpr std::size_t use_count(node view) { return view.node_.notes().parents; }
  static constexpr bool is_shared(node view) { return view.node_.notes().parents != 1; }
  static constexpr scalar_type type_of(node view) { return view.type(); }
  static constexpr scalar value_of(node view) { return view.value(); }
  static constexpr std::string_view label(node view) { return view.name(); }

  static constexpr bool same_payload(node first, node second) {
    return first.is(ops::constant) || &first.node_.store() == &second.node_.store()
               ? first.node_.payload() == second.node_.payload()
               : first.name() == second.name();
  }

  static constexpr node rebuild(node old, std::span<node> operands) {
    return intern(old, kind(old), old.type(), old.node_.payload(), operands);
  }
  static constexpr node build(std::uint8_t kind, std::span<node> operands, site<node, type> where) {
    return intern(where.origin, kind, where.type, 0, operands);
  }
  static constexpr std::optional<node> make_constant(scalar value, site<node, type> where) {
    std::optional<scalar> held = value.to(where.type);
    if (!held) return std::nullopt;
    return intern(where.origin, detail::arena_kind<kinds, tag<ops::constant>>, held->type,
                  held->bits, {});
  }

 private:
  static constexpr node intern(node neighbour, std::uint8_t kind, scalar_type type,
                               std::int64_t payload, std::span<node> operands) {
    return node(neighbour.node_.store().template intern<node>(kind, type, payload, operands));
  }
};

}  // namespace graft
