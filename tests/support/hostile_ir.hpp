// A test IR that does all that the traits allow and a careless algorithm does not expect. Its
// traits are a template over the optional layers:
//
//   using traits = hostile::traits<with::identity | with::wrappers | with::rollback>;
//   const hostile::Expr term = hostile::parse("(let.a (+ p 1 q) (* a (print a)))");
//   const hostile::Expr simpler = graft::rewrite<rules>(term, traits{}).node;
//
// Any node may have any number of operands. Constructors empty the span that they are given.
// `heap().live_nodes()` finds leaks.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include <graft/bind/arena_binders.hpp>

#include "support/hostile_heap.hpp"
#include "support/typed_ops.hpp"

namespace support::hostile {

namespace ops = graft::ops;

using layers = unsigned;

namespace with {

// Without these two, a view is an owning handle, and `operand` returns one by value.
inline constexpr layers views = 1U << 0U;         // a type of their own
inline constexpr layers handle_views = 1U << 1U;  // pointers to handles
// `operand` makes a new node on each call, with its own address and its own copy of the names.
// With `views`, the view owns that node.
inline constexpr layers wrappers = 1U << 2U;
inline constexpr layers identity = 1U << 3U;
inline constexpr layers is_shared = 1U << 4U;
inline constexpr layers dense_id = 1U << 5U;
inline constexpr layers types = 1U << 6U;
inline constexpr layers effects = 1U << 7U;  // without it the traits say `pure`
inline constexpr layers sequence = 1U << 8U;
inline constexpr layers evaluate_once = 1U << 9U;
inline constexpr layers unshare = 1U << 10U;
inline constexpr layers use_count = 1U << 11U;  // counts every live user, and one more for `^`
inline constexpr layers rollback = 1U << 12U;
inline constexpr layers refusing = 1U << 13U;     // see `is_refused` and `largest_constant`
inline constexpr layers normalising = 1U << 14U;  // see `make_normal`; `rebuild` does it too
inline constexpr layers builds_verbatim = 1U << 15U;
inline constexpr layers binders = 1U << 16U;

}  // namespace with

inline constexpr graft::op<"print", 1> print;              // logs its operand, and gives it
inline constexpr graft::op<"load", 1> load;                // depends on how many effects have run
inline constexpr graft::op<"lets", graft::variadic> lets;  // `ops::let` with other than one name
inline constexpr graft::op<"let*", graft::variadic> let_in_turn;
inline constexpr graft::op<"letrec", graft::variadic> letrec;
inline constexpr graft::op<"for", 2, graft::lazy> loop;

// A kind's value is its place in the list.
template <class Places, auto... Ops>
struct numbered;
template <std::size_t... Places, auto... Ops>
struct numbered<std::index_sequence<Places...>, Ops...> {
  using type = graft::kinds<graft::kind<Ops, Places>...>;
};
template <auto... Ops>
using numbered_kinds = typename numbered<std::make_index_sequence<sizeof...(Ops)>, Ops...>::type;

using all_kinds =
    numbered_kinds<ops::constant, ops::variable, tick, print, load, ops::add, ops::sub, ops::mul,
                   ops::div, ops::mod, ops::neg, ops::min, ops::max, ops::lt, ops::le, ops::gt,
                   ops::ge, ops::eq, ops::logical_and, ops::logical_or, ops::logical_not,
                   ops::select, ops::convert, succ, f, list, call, seq, saved, ops::let, lets,
                   let_in_turn, letrec, ops::lambda, loop>;
using table = graft::detail::kind_table<all_kinds>;

template <auto Op>
inline constexpr std::size_t kind_of = table::index_of(Op.id);

// The node itself, for a wrapper too.
inline const Node& content(Borrowed node) {
  const Borrowed inner = node->wrapped.get();
  return *(inner.address != nullptr ? inner : node).operator->();
}
inline const Node& content(const Expr& node) { return content(node.get()); }

inline bool is_constant(const Expr& node) { return node->kind == kind_of<ops::constant>; }

// Booleans do not wrap, so that traits without types can count with them.
inline std::int64_t wrapped(std::uint64_t bits, graft::scalar_type type) {
  return type.is_integer() ? wrap(bits, type) : static_cast<std::int64_t>(bits);
}

inline Expr make_node(Head head, std::span<Expr> operands, std::size_t outside_users = 0) {
  head.effects = head.kind == kind_of<tick> || head.kind == kind_of<print>;
  if (head.kind == kind_of<ops::let> || head.kind == kind_of<lets>)
    head.kind = head.names.size() == 1 ? kind_of<ops::let> : kind_of<lets>;
  if (!head.names.empty()) head.label.clear();
  for (const std::string& name : head.names) head.label += (head.label.empty() ? "" : ".") + name;
  return heap().make(
      std::move(head),
      {std::make_move_iterator(operands.begin()), std::make_move_iterator(operands.end())},
      outside_users);
}

// Each case keeps the value, and gives something else than was asked for: an old node for `-(-x)`,
// a leaf for a sum or product of constants, other operands for `c + x` and `c * x`, and another
// operator for `x > y`.
inline Expr make_normal(Head head, std::span<Expr> operands) {
  if (head.kind == kind_of<ops::neg> && operands.size() == 1) {
    const Node& inner = content(operands[0]);
    if (inner.kind == head.kind && inner.operands.size() == 1) return inner.operands[0];
  }
  if (operands.size() != 2) return make_node(std::move(head), operands);
  const bool is_sum = head.kind == kind_of<ops::add>;
  if ((is_sum || head.kind == kind_of<ops::mul>) && is_constant(operands[0])) {
    if (is_constant(operands[1])) {
      const auto first = static_cast<std::uint64_t>(operands[0]->bits);
      const auto second = static_cast<std::uint64_t>(operands[1]->bits);
      head.kind = kind_of<ops::constant>;
      head.bits = wrapped(is_sum ? first + second : first * second, head.type);
      return make_node(std::move(head), {});
    }
    std::swap(operands[0], operands[1]);
  } else if (head.kind == kind_of<ops::gt> && !operands[0]->effects && !operands[1]->effects) {
    head.kind = kind_of<ops::lt>;
    std::swap(operands[0], operands[1]);
  }
  return make_node(std::move(head), operands);
}

// Refusing traits make no `max`, no product without a constant factor, and no constant beyond this
// magnitude, which is small enough for folds of the tests' constants to pass it.
inline constexpr std::int64_t largest_constant = 15;

inline bool is_refused(std::size_t kind, std::span<const Expr> operands) {
  return kind == kind_of<ops::max> ||
         (kind == kind_of<ops::mul> && std::none_of(operands.begin(), operands.end(), is_constant));
}

inline bool holds(const Node& node, std::size_t kind) {
  return node.kind == kind ||
         std::any_of(node.operands.begin(), node.operands.end(),
                     [&](const Expr& operand) { return holds(content(operand), kind); });
}

inline bool is_in_scope(const Node& binder, std::size_t name, std::size_t operand) {
  if (binder.kind == kind_of<let_in_turn>) return operand > name;
  return binder.kind == kind_of<letrec> || operand + 1 == binder.operands.size();
}

// A view that keeps its node alive, and is not the handle.
struct Held {
  Expr node;
};

inline Borrowed borrowed(Borrowed view) { return view; }
inline Borrowed borrowed(const Expr& view) { return view.get(); }
inline Borrowed borrowed(const Expr* view) { return view->get(); }
inline Borrowed borrowed(const Held& view) { return view.node.get(); }

template <layers Layers>
using view_for =
    std::conditional_t<(Layers & with::views) != 0,
                       std::conditional_t<(Layers & with::wrappers) != 0, Held, Borrowed>,
                       std::conditional_t<(Layers & with::handle_views) != 0, const Expr*, Expr>>;

struct no_binder_layer {};

template <class View>
struct binder_layer {
  using name = std::string;
  using binders =
      graft::binders<graft::let_binder<ops::let>, graft::let_binder<lets>,
                     graft::let_binder<let_in_turn>, graft::recursive_let_binder<letrec>,
                     graft::binder<ops::lambda, -1>, graft::binder<loop, -1>>;

  static const name& variable_name(const View& n) { return borrowed(n)->label; }
  static std::size_t bound_count(const View& n) { return borrowed(n)->names.size(); }
  static const name& bound_name(const View& n, std::size_t index) {
    return borrowed(n)->names.at(index);
  }
  static bool binds_in(const View& n, std::size_t index, std::size_t operand) {
    return is_in_scope(content(borrowed(n)), index, operand);
  }
  static bool reads_state(const View& n) { return holds(content(borrowed(n)), kind_of<load>); }
  static bool repeats(const View& n, std::size_t operand) {
    return borrowed(n)->kind == kind_of<loop> && operand == 1;
  }

  static Expr rename_variable(const View& old, const name& to) {
    Head head = content(borrowed(old));
    head.label = to;
    return make_node(std::move(head), {});
  }
  static Expr rename_binder(const View& old, std::span<const name> to, std::span<Expr> operands) {
    Head head = content(borrowed(old));
    head.names.assign(to.begin(), to.end());
    return make_node(std::move(head), operands);
  }
  static Expr without_binding(const View& old, std::size_t index) {
    Head head = content(borrowed(old));
    std::vector<Expr> operands = content(borrowed(old)).operands;
    head.names.erase(head.names.begin() + static_cast<std::ptrdiff_t>(index));
    head.label.clear();
    operands.erase(operands.begin() + static_cast<std::ptrdiff_t>(index));
    return make_node(std::move(head), operands);
  }
  static Expr make_variable(const name& called, const View& value) {
    return make_node({kind_of<ops::variable>, borrowed(value)->type, 0, called}, {});
  }
  static Expr make_let(const name& called, Expr value, Expr body) {
    Head head{kind_of<ops::let>, body->type, 0, "", {called}};
    Expr operands[] = {std::move(value), std::move(body)};
    return make_node(std::move(head), operands);
  }
};

template <layers Layers>
struct traits : std::conditional_t<(Layers & with::binders) != 0, binder_layer<view_for<Layers>>,
                                   no_binder_layer> {
  template <layers Wanted>
  static constexpr bool has = (Layers & Wanted) == Wanted;

  static_assert(!has < with::handle_views | with::views > &&!has < with::handle_views |
                    with::wrappers >,
                "a pointer to a handle is the only view, and cannot own a wrapper");
  static_assert(!has < with::normalising | with::builds_verbatim >, "that hint would be untrue");

  using node = Expr;
  using view = view_for<Layers>;
  using kinds = all_kinds;
  using type = std::conditional_t<has<with::types>, graft::scalar_type, graft::no_type>;
  using place = graft::site<view, type>;
  using arithmetic =
      std::conditional_t<has<with::types>, graft::scalar_arithmetic<graft::division::euclidean>,
                         graft::integer_arithmetic<std::int64_t, graft::division::euclidean>>;
  using value = typename arithmetic::value;
  using built = std::conditional_t<has<with::refusing>, std::optional<Expr>, Expr>;

  static constexpr bool pure = !has<with::effects>;
  static constexpr bool builds_verbatim = has<with::builds_verbatim>;

  static view borrow(const Expr& handle)
    requires(!std::is_same_v<view, Expr>)
  {
    return view_of(handle);
  }
  static Expr own(const view& n)
    requires(!std::is_same_v<view, Expr>)
  {
    static_cast<void>(read(n));
    return Expr(borrowed(n));
  }

  static std::size_t kind(const view& n) { return read(n).kind; }
  static std::size_t arity(const view& n) { return read(n).operands.size(); }
  static view operand(const view& n, std::size_t index) {
    const Expr& stored = read(n).operands.at(index);
    if constexpr (has<with::wrappers>) {
      return view_of(heap().wrap(stored));
    } else {
      return view_of(stored);
    }
  }
  static bool same_payload(const view& first, const view& second) {
    return read(first).bits == read(second).bits && read(first).label == read(second).label;
  }
  static std::string_view label(const view& n) { return borrowed(n)->label; }
  static value value_of(const view& n) {
    if constexpr (has<with::types>) {
      return {read(n).bits, read(n).type};
    } else {
      return read(n).bits;
    }
  }

  static const Node* identity(const view& n)
    requires has<with::identity>
  {
    return borrowed(n).operator->();
  }
  static bool is_shared(const view& n)
    requires has<with::is_shared>
  {
    return read(n).references > 1;
  }
  static std::size_t dense_id(const view& n)
    requires has<with::dense_id>
  {
    return read(n).serial;
  }
  static type type_of(const view& n)
    requires has<with::types>
  {
    return read(n).type;
  }
  static bool has_effects(const view& n)
    requires has<with::effects>
  {
    return read(n).effects;
  }
  static std::size_t use_count(const view& n)
    requires has<with::use_count>
  {
    return read(n).users;
  }

  static Expr rebuild(const view& old, std::span<Expr> operands) {
    return construct(read(old), operands);
  }
  static built build(std::size_t own_kind, std::span<Expr> operands, const place& where) {
    if constexpr (has<with::refusing>) {
      if (is_refused(own_kind, operands)) return std::nullopt;
    }
    return construct(head_at(own_kind, where), operands);
  }
  static built make_constant(const value& number, const place& where) {
    Head head = head_at(kind_of<ops::constant>, where);
    if constexpr (has<with::types>) {
      head.bits = wrapped(static_cast<std::uint64_t>(number.bits), head.type);
      if constexpr (has<with::refusing>) {
        if (head.bits != number.bits) return std::nullopt;
      }
    } else {
      head.bits = number;
    }
    if constexpr (has<with::refusing>) {
      if (head.bits < -largest_constant || head.bits > largest_constant) return std::nullopt;
    }
    return make_node(std::move(head), {});
  }

  static Expr sequence(Expr effect, Expr then, const place& where)
    requires has<with::sequence>
  {
    Expr operands[] = {std::move(effect), std::move(then)};
    return make_node(head_at(kind_of<seq>, where), operands);
  }
  static Expr evaluate_once(Expr repeated, const place& where)
    requires has<with::evaluate_once>
  {
    return make_node(head_at(kind_of<saved>, where), {&repeated, 1});
  }
  static Expr unshare(const view& n)
    requires has<with::unshare>
  {
    return deep_copy(Expr(borrowed(n)));
  }

  static std::uint64_t checkpoint()
    requires has<with::rollback>
  {
    return heap().nodes_made();
  }
  static void rollback(std::uint64_t point)
    requires has<with::rollback>
  {
    heap().rollback(point);
  }

 private:
  static const Node& read(const view& n) { return content(borrowed(n)); }

  static view view_of(const Expr& handle) {
    if constexpr (std::is_same_v<view, Borrowed>) {
      return handle.get();
    } else if constexpr (std::is_pointer_v<view>) {
      return &handle;
    } else {
      return view{handle};
    }
  }

  // Reads the origin, and so finds one that has been freed.
  static Head head_at(std::size_t own_kind, const place& where) {
    Head head{own_kind};
    if constexpr (has<with::types>) head.type = where.type;
    head.line = read(where.origin).line;
    return head;
  }

  static Expr construct(const Head& head, std::span<Expr> operands) {
    return has<with::normalising> ? make_normal(head, operands) : make_node(head, operands);
  }

  // All uses of a `once` are one evaluation, so that alone stays shared.
  static Expr deep_copy(const Expr& original) {
    if (original->kind == kind_of<saved>) return original;
    std::vector<Expr> operands = content(original).operands;
    for (Expr& operand : operands) operand = deep_copy(operand);
    return make_node(content(original), operands);
  }
};

// Makes what the text says, without normalising or refusing. Integers default to 64 bits. `tick1`
// is an effect, `(call.g ...)` calls `g`, and `(let.a.b 1 2 body)` binds two names.
struct maker {
  using node = Expr;

  Expr operator()(std::string_view text) { return support::parse(*this, text); }

  static Expr make(const head& own, std::vector<Expr> operands) {
    Head made{kind_of<ops::variable>};
    made.line = own.line;
    if (own.number) {
      made = {kind_of<ops::constant>, own.number->type, own.number->bits, "", {}, own.line};
    } else if (!own.applied) {
      if (own.text.starts_with("tick")) made.kind = kind_of<tick>;
      made.label = own.text;
    } else {
      read_operator(own.text, made);
      made.type = usual_type(made.kind, operands);
    }
    if (own.type) made.type = *own.type;
    return make_node(std::move(made), operands, own.has_other_user ? 1 : 0);
  }

 private:
  static void read_operator(const std::string& text, Head& made) {
    std::size_t dot = text.find('.');
    made.kind = kind_named<all_kinds>(text.substr(0, dot));
    if (dot != std::string::npos) made.label = text.substr(dot + 1);
    // The binders end the table.
    while (made.kind >= kind_of<ops::let> && dot != std::string::npos) {
      const std::size_t first = dot + 1;
      dot = text.find('.', first);
      made.names.push_back(text.substr(first, dot - first));
    }
  }

  static graft::scalar_type usual_type(std::size_t kind, const std::vector<Expr>& operands) {
    if (table::symbols[kind]->has(graft::comparison)) return graft::bool_type();
    if (operands.empty()) return graft::int_type();
    const bool by_last =
        kind == kind_of<ops::select> || kind == kind_of<seq> || kind >= kind_of<ops::let>;
    return (by_last ? operands.back() : operands.front())->type;
  }
};

inline Expr parse(std::string_view text) { return maker{}(text); }

}  // namespace support::hostile
