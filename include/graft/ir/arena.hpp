// A ready-made IR: immutable, typed, hash-consed terms that also work in constant evaluation.
//
//   graft::arena<> arena;  // the ready-made operators; list your own between the brackets
//   graft::term<> sum = arena.make(graft::ops::add, arena.variable("p"), arena.constant(1));
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include <graft/ir/detail/config.hpp>
#include <graft/ir/detail/refuse.hpp>
#include <graft/ir/detail/term_store.hpp>
#include <graft/ir/traits.hpp>

namespace graft {
namespace detail {

template <std::size_t Count>
using arena_kind_value = std::conditional_t<Count <= 256, std::uint8_t, std::uint16_t>;

template <class Indices, auto... Ops>
struct numbered_kinds;
template <std::size_t... Index, auto... Ops>
struct numbered_kinds<std::index_sequence<Index...>, Ops...> {
  static_assert(sizeof...(Ops) < UINT16_MAX, "graft: an arena's operators must fit in 16 bits");
  using value = arena_kind_value<sizeof...(Ops)>;
  using type = kinds<kind<Ops, static_cast<value>(Index)>...>;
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

inline constexpr std::size_t ready_operators = boost::mp11::mp_size<arena_kinds<>>::value;

template <class Op, auto... Own>
concept arena_op = op_tag<Op> && kind_table<arena_kinds<Own...>>::index_of(Op::id) <
                                     kind_table<arena_kinds<Own...>>::size;

template <class Kinds, class Op>
inline constexpr std::size_t arena_kind = kind_table<Kinds>::index_of(Op::id);

template <class Op, std::size_t Count>
concept takes_operands = Op::arity == variadic || Op::arity == static_cast<int>(Count);

[[noreturn]] GRAFT_COLD inline void refuse_operand_count(std::string_view name, int arity,
                                                         std::size_t count) {
  const std::string message = "graft: `" + std::string(name) + "` takes " + std::to_string(arity) +
                              (arity == 1 ? " operand" : " operands") + ", but was given " +
                              std::to_string(count);
  refuse_argument(message.c_str());
}

}  // namespace detail

/// A node in an arena, valid until that is cleared or destroyed. Within one arena, equal terms are
/// the same node, so `==` is structural equality.
// `Own` are operator tags. To constrain them would be a fold, which clang limits to 256 terms.
template <auto... Own>
class term {
 public:
  term() = default;
  /// No node.
  constexpr explicit term(std::nullptr_t /*none*/) : node_(nullptr) {}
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
  template <auto...>
  friend class arena;
  friend struct ir_traits<term>;
  friend detail::term_store;

  detail::term_ref node_;
};

/// Owns terms, and frees them all at once whatever their depth. One thread uses it at a time.
/// Operands must come from the same arena.
template <auto... Own>
class arena {
 public:
  using term = graft::term<Own...>;

  constexpr term constant(scalar value) {
    return term(store_.intern<term>(detail::arena_kind<kinds, tag<ops::constant>>, value.type,
                                    value.bits, {}));
  }
  template <class Number>
    requires std::is_arithmetic_v<Number>
  constexpr term constant(Number value) {
    return constant(scalar::of(value));
  }

  constexpr term variable(std::string_view name, scalar_type type = int_type()) {
    return term(store_.intern_named(detail::arena_kind<kinds, tag<ops::variable>>, type, name));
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
    return term(store_.intern(detail::arena_kind<kinds, Op>, type, store_.intern(name), operands));
  }

  /// The number of distinct terms.
  constexpr std::size_t size() const { return store_.size(); }
  /// Forgets every term, and keeps the memory.
  constexpr void clear() { store_.clear(); }

 private:
  using kinds = detail::arena_kinds<Own...>;

  detail::term_store store_;
};

/// Division is Euclidean. For another convention, derive from this and name another `arithmetic`.
template <auto... Own>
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

  static constexpr detail::arena_kind_value<kind_count> kind(node view) {
    return static_cast<detail::arena_kind_value<kind_count>>(view.node_.head().kind);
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
  static constexpr node build(detail::arena_kind_value<kind_count> kind, std::span<node> operands,
                              site<node, type> where) {
    return intern(where.origin, kind, where.type, 0, operands);
  }
  static constexpr std::optional<node> make_constant(scalar value, site<node, type> where) {
    std::optional<scalar> held = value.to(where.type);
    if (!held) return std::nullopt;
    return intern(where.origin, detail::arena_kind<kinds, tag<ops::constant>>, held->type,
                  held->bits, {});
  }

 private:
  static constexpr node intern(node neighbour, std::size_t kind, scalar_type type,
                               std::int64_t payload, std::span<node> operands) {
    return node(neighbour.node_.store().template intern<node>(kind, type, payload, operands));
  }
};

namespace detail {

// The symbols of a driver spell out its traits, and so all of an arena's operators, which takes g++
// quadratic time for each. So drivers know the traits of a large arena by a hash. A friend function
// leads from the hash back to the type.

GRAFT_SILENCE_GCC("-Wnon-template-friend")
template <std::uint64_t Hash>
struct arena_key {
  friend constexpr auto traits_of(arena_key);
};
GRAFT_END_SILENCE

template <std::uint64_t Hash>
struct large_arena_traits : decltype(traits_of(arena_key<Hash>{})){};

constexpr std::uint64_t hash_operators(std::initializer_list<const symbol*> operators) {
  std::uint64_t hash = 0;
  for (const symbol* op : operators)
    hash = mix_hash(mix_hash(mix_hash(hash, op->id), static_cast<std::uint64_t>(op->properties)),
                    op->mirror->id);
  return hash;
}

template <auto... Own>
  requires(sizeof(arena_kind_value<ready_operators + sizeof...(Own)>) > 1)
struct default_traits<term<Own...>> {
  static constexpr std::uint64_t hash = hash_operators({Own.symbol...});
  friend constexpr auto traits_of(arena_key<hash> /*key*/) { return ir_traits<term<Own...>>{}; }
  using type = large_arena_traits<hash>;
};

}  // namespace detail
}  // namespace graft
