// The IR of tree_ir.hpp as an owned tree, in either form of owned_forms.hpp.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "support/owned_forms.hpp"
#include "support/tree_ir.hpp"

namespace support::tree {

struct owned_head : typed_head {
  bool has_other_user = false;
};

template <template <class> class Form>
struct owned_traits : Form<owned_head> {
  using form = Form<owned_head>;
  using typename form::node, typename form::view;
  using type = graft::scalar_type;
  using place = graft::owned_site<graft::no_type, type>;

  static bool is_hypot(view n) { return form::head(n).name == "hypot"; }
  using kinds = typed_kinds<is_hypot>;

  static Op kind(view n) { return form::head(n).op; }
  static bool same_payload(view first, view second) {
    return form::head(first).same_payload(form::head(second));
  }
  static std::string_view label(view n) {
    return is_hypot(n) ? std::string_view() : form::head(n).name;
  }
  static type type_of(view n) { return form::head(n).type; }
  static graft::scalar value_of(view n) { return {form::head(n).bits, type_of(n)}; }
  static std::size_t use_count(view n) { return form::head(n).has_other_user ? 2 : 1; }
  static bool has_effects(view n) {
    bool found = kind(n) == Op::tick;
    for (std::size_t i = 0; !found && i < form::arity(n); ++i)
      found = has_effects(form::operand(n, i));
    return found;
  }

  static node rebuild(view old, std::span<node> operands) {
    return form::make(form::head(old), operands);
  }
  template <class Kind>
  static node build(Kind /*kind*/, std::span<node> operands, const place& where) {
    return form::make({{Kind::value, where.type, 0, Kind::op == hypot ? "hypot" : "", 0}},
                      operands);
  }
  static std::optional<node> make_constant(graft::scalar value, const place& where) {
    const std::optional<graft::scalar> held = value.to(where.type);
    if (!held) return std::nullopt;
    return form::make({{Op::constant, held->type, held->bits, "", 0}}, {});
  }

  static node from_shared(const Expr& term) {
    std::vector<node> operands;
    operands.reserve(term->operands.size());
    for (const Expr& operand : term->operands) operands.push_back(from_shared(operand));
    return form::make({*term, term->has_other_user}, operands);
  }
  static Expr to_shared(view n) {
    std::vector<Expr> operands;
    operands.reserve(form::arity(n));
    for (std::size_t i = 0; i < form::arity(n); ++i)
      operands.push_back(to_shared(form::operand(n, i)));
    return make_node(form::head(n), operands);
  }
};

// For lambdas in rules that run on all three forms.
inline const Node& shared_form(const Node* view) { return *view; }
inline Node shared_form(owned::by_pointer<owned_head>::view view) {
  return *owned_traits<owned::by_pointer>::to_shared(view);
}
inline Node shared_form(owned::by_value<owned_head>::view view) {
  return *owned_traits<owned::by_value>::to_shared(view);
}

}  // namespace support::tree
