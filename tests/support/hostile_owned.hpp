// The hostile IR as an owned tree, in either form of owned_forms.hpp:
//
//   using traits = hostile::owned_traits<owned::by_pointer, with::types>;
//   auto result = graft::rewrite<rules>(traits::parse("(+ p 0)"), traits{});
//   const hostile::Expr shared = traits::to_shared(result.node);
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <graft/pattern/field.hpp>

#include "support/hostile_ir.hpp"
#include "support/owned_forms.hpp"

namespace support::hostile {

// The `bits` of an operator.
inline constexpr graft::field<"mark", std::int64_t> mark;

// While `left` is not negative it counts the calls of hooks, and the call that finds it 0 throws.
struct fuse {
  struct blown {};
  static inline long left = -1;

  static void tick() {
    if (left < 0) return;
    if (left-- == 0) throw blown{};
  }
};

template <class Form>
struct owned_binders : Form {
  using typename Form::node, typename Form::view;
  using name = std::string;
  using binders = binder_layer<Expr>::binders;

  static const name& variable_name(view n) { return Form::head(n).label; }
  static std::size_t bound_count(view n) { return Form::head(n).names.size(); }
  static const name& bound_name(view n, std::size_t index) { return Form::head(n).names.at(index); }
  static bool binds_in(view n, std::size_t index, std::size_t operand) {
    if (Form::head(n).kind == kind_of<let_in_turn>) return operand > index;
    return Form::head(n).kind == kind_of<letrec> || operand + 1 == Form::arity(n);
  }
  static node rename_variable(view old, const name& to) {
    fuse::tick();
    Head head = Form::head(old);
    head.label = to;
    return Form::make(std::move(head), {});
  }
  static node rename_binder(view old, std::span<const name> to, std::span<node> operands) {
    fuse::tick();
    Head head = Form::head(old);
    head.names.assign(to.begin(), to.end());
    head.label.clear();
    for (const name& own : to) head.label += (head.label.empty() ? "" : ".") + own;
    return Form::make(std::move(head), operands);
  }
};

template <template <class> class Form, layers Layers = 0>
struct owned_traits
    : std::conditional_t<(Layers & with::binders) != 0, owned_binders<Form<Head>>, Form<Head>> {
  template <layers Wanted>
  static constexpr bool has = (Layers & Wanted) == Wanted;

  using form = Form<Head>;
  // The traits of the shared form that should give the same results.
  using shared = traits<Layers | with::unshare | with::identity>;
  using node = typename form::node;
  using view = typename form::view;
  using kinds = all_kinds;
  using type = typename shared::type;
  using arithmetic = typename shared::arithmetic;
  using value = typename arithmetic::value;
  using place = graft::owned_site<int, type>;
  using built = std::conditional_t<has<with::refusing>, std::optional<node>, node>;

  static constexpr bool pure = !has<with::effects>;
  static constexpr bool builds_verbatim = !has<with::normalising>;

  static std::size_t kind(view n) { return form::head(n).kind; }
  static bool same_payload(view first, view second) {
    fuse::tick();
    return form::head(first).bits == form::head(second).bits &&
           form::head(first).label == form::head(second).label;
  }
  static std::string_view label(view n) { return form::head(n).label; }
  static int location_of(view n) { return owned::whole_head<form>(n).line; }
  static std::int64_t payload(graft::field_tag<mark> /*field*/, view n) {
    return form::head(n).bits;
  }
  static value value_of(view n) {
    fuse::tick();
    if constexpr (has<with::types>) {
      return {form::head(n).bits, form::head(n).type};
    } else {
      return form::head(n).bits;
    }
  }
  static type type_of(view n)
    requires has<with::types>
  {
    return owned::whole_head<form>(n).type;
  }
  static bool has_effects(view n)
    requires has<with::effects>
  {
    return owned::whole_head<form>(n).effects;
  }
  static void refresh(node& n)
    requires has<with::effects>
  {
    Head& head = form::head(&n);
    head.effects = head.kind == kind_of<tick> || head.kind == kind_of<print>;
    for (std::size_t i = 0; i < form::arity(&n); ++i)
      head.effects = head.effects || form::head(form::operand(&n, i)).effects;
  }

  static node clone(view n) {
    ++owned::counts().clones;
    std::vector<node> operands;
    operands.reserve(form::arity(n));
    for (std::size_t i = 0; i < form::arity(n); ++i) operands.push_back(clone(form::operand(n, i)));
    return make(form::head(n), operands);
  }
  template <class Payload = graft::payload<>>
  static node rebuild(view old, std::span<node> operands, const Payload& fields = Payload()) {
    Head head = form::head(old);
    head.bits = fields.value_or(mark, head.bits);
    return construct(std::move(head), operands);
  }
  template <class Payload = graft::payload<>>
  static built build(std::size_t own_kind, std::span<node> operands, const place& where,
                     const Payload& fields = Payload()) {
    if constexpr (has<with::refusing>) {
      if (own_kind == kind_of<ops::max> ||
          (own_kind == kind_of<ops::mul> && !is_number(&operands[0]) && !is_number(&operands[1])))
        return std::nullopt;
    }
    Head head = head_at(own_kind, where);
    head.bits = fields.value_or(mark, 0);
    return construct(std::move(head), operands);
  }
  static built make_constant(const value& number, const place& where) {
    const Expr origin = make_node({}, {});
    const std::optional<Expr> model = shared::make_constant(number, {origin, where.type});
    if constexpr (has<with::refusing>) {
      if (!model) return std::nullopt;
    }
    Head head = content(model.value());
    head.line = where.location;
    return make(std::move(head), {});
  }
  static node sequence(node effect, node then, const place& where)
    requires has<with::sequence>
  {
    node operands[] = {std::move(effect), std::move(then)};
    return make(head_at(kind_of<seq>, where), operands);
  }
  static node evaluate_once(node repeated, const place& where)
    requires has<with::evaluate_once>
  {
    return make(head_at(kind_of<saved>, where), {&repeated, 1});
  }

  // For the tests.

  static node make(Head head, std::span<node> operands) {
    fuse::tick();
    node made = form::make(std::move(head), operands);
    if constexpr (has<with::effects>) refresh(made);
    return made;
  }
  static node from_shared(const Expr& term) {
    std::vector<node> operands;
    for (const Expr& operand : content(term).operands) operands.push_back(from_shared(operand));
    return make(content(term), operands);
  }
  static Expr to_shared(const node& tree) {
    std::vector<Expr> operands;
    operands.reserve(form::arity(&tree));
    for (std::size_t i = 0; i < form::arity(&tree); ++i)
      operands.push_back(to_shared(*form::operand(&tree, i)));
    return make_node(form::head(&tree), operands);
  }
  static node parse(std::string_view text) { return from_shared(hostile::parse(text)); }

 private:
  static bool is_number(view n) { return kind(n) == kind_of<ops::constant>; }

  static Head head_at(std::size_t own_kind, const place& where) {
    Head head{own_kind};
    if constexpr (has<with::types>) head.type = where.type;
    head.line = where.location;
    return head;
  }

  // The normalising constructor frees all that it is given.
  static node construct(Head head, std::span<node> operands) {
    if (!has<with::normalising>) return make(std::move(head), operands);
    std::vector<Expr> given;
    for (node& operand : operands) given.push_back(to_shared(node(std::move(operand))));
    return from_shared(make_normal(std::move(head), given));
  }
};

}  // namespace support::hostile
