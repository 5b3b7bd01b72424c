// Wraps an IR so that its nodes and views have no default constructor.
//
// Every hook is a template that opens its argument. So it does not compile if graft passes a
// stand-in of its own, even one that converts.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <type_traits>
#include <utility>
#include <vector>

#include <graft/ir/binders.hpp>
#include <graft/ir/detail/build.hpp>

namespace support {

template <class T>
struct bare {
  constexpr explicit bare(T given) : inner(std::move(given)) {}

  T inner;
};

template <class Base>
struct bare_traits {
  using node = bare<graft::node_t<Base>>;
  using view = bare<graft::view_t<Base>>;
  using type = graft::type_t<Base>;
  using kinds = typename Base::kinds;
  using arithmetic = graft::arithmetic_t<Base>;
  using name = typename Base::name;
  using binders = typename Base::binders;
  using site = graft::site<view, type>;
  static constexpr bool pure = graft::pure_ir<Base>;

  Base base;

  constexpr view borrow(const auto& n) const { return view(graft::detail::borrow(base, n.inner)); }
  constexpr node own(const auto& n) const { return node(graft::detail::own(base, n.inner)); }
  constexpr view operand(const auto& n, std::size_t index) const {
    return view(base.operand(n.inner, index));
  }
  constexpr bool same_payload(const auto& first, const auto& second) const {
    return base.same_payload(first.inner, second.inner);
  }

#define FORWARD(hook)                                                                          \
  template <class Self = Base, class... More>                                                  \
  constexpr auto hook(const auto& n, const More&... more) const                                \
      -> decltype(std::declval<const Self&>().hook(std::declval<const graft::view_t<Base>&>(), \
                                                   more...)) {                                 \
    return base.hook(n.inner, more...);                                                        \
  }
  FORWARD(kind)
  FORWARD(arity)
  FORWARD(label)
  FORWARD(value_of)
  FORWARD(type_of)
  FORWARD(identity)
  FORWARD(use_count)
  FORWARD(has_effects)
  FORWARD(variable_name)
  FORWARD(bound_count)
  FORWARD(bound_name)
  FORWARD(binds_in)
  FORWARD(repeats)
  FORWARD(is_removable)
  FORWARD(erase)
#undef FORWARD

  constexpr node rebuild(const auto& old, std::span<node> operands) const {
    auto all = opened(operands);
    return node(base.rebuild(old.inner, all));
  }
  constexpr auto build(graft::detail::kind_value_t<Base> own_kind, std::span<node> operands,
                       const site& where) const {
    auto all = opened(operands);
    return closed(base.build(own_kind, all, {where.origin.inner, where.type}));
  }
  constexpr auto make_constant(const auto& value, const site& where) const {
    static_assert(std::is_same_v<decltype(value), const graft::value_t<Base>&>);
    return closed(base.make_constant(value, {where.origin.inner, where.type}));
  }

  constexpr node rename_variable(const auto& old, const name& to) const {
    return node(base.rename_variable(old.inner, to));
  }
  constexpr node rename_binder(const auto& old, std::span<const name> to,
                               std::span<node> operands) const {
    auto all = opened(operands);
    return node(base.rename_binder(old.inner, to, all));
  }
  constexpr node make_variable(const name& called, const auto& value) const {
    return node(base.make_variable(called, value.inner));
  }
  constexpr node make_let(const name& called, const auto& value, const auto& body) const {
    return node(base.make_let(called, value.inner, body.inner));
  }

  node unshare(const auto& n) const
    requires graft::detail::forbids_sharing<Base>
  {
    return node(base.unshare(n.inner));
  }
  node sequence(const auto& effect, const auto& then, const site& where) const
    requires graft::detail::sequences_effects<Base>
  {
    return node(base.sequence(effect.inner, then.inner, {where.origin.inner, where.type}));
  }
  node evaluate_once(const auto& n, const site& where) const
    requires graft::detail::evaluates_once<Base>
  {
    return node(base.evaluate_once(n.inner, {where.origin.inner, where.type}));
  }

 private:
  static constexpr std::vector<graft::node_t<Base>> opened(std::span<node> operands) {
    std::vector<graft::node_t<Base>> all;
    all.reserve(operands.size());
    for (node& operand : operands) all.push_back(std::move(operand.inner));
    return all;
  }
  static constexpr node closed(graft::node_t<Base> made) { return node(std::move(made)); }
  static constexpr std::optional<node> closed(std::optional<graft::node_t<Base>> made) {
    return made ? std::optional(node(*std::move(made))) : std::nullopt;
  }
};

// The same for an IR with the in-place layer.
template <class Base>
struct bare_in_place_traits : bare_traits<Base> {
  using view = typename bare_traits<Base>::view;

  auto checkpoint() const { return this->base.checkpoint(); }
  void rollback(const auto& point) const { this->base.rollback(point); }
  void for_each_user(const auto& n, const auto& callback) const {
    this->base.for_each_user(n.inner, [&](const auto& user) { callback(view(user)); });
  }
  void for_each_new(const auto& point, const auto& callback) const {
    this->base.for_each_new(point, [&](const auto& made) { callback(view(made)); });
  }
  void replace_uses(const auto& old, const auto& replacement) const {
    this->base.replace_uses(old.inner, replacement.inner);
  }
};

}  // namespace support
