// Plugs the plans into graft: how to read and build a node, and the scope of a column's name.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include <graft/ir/traits.hpp>

#include "query/plan.hpp"
#include "query/tags.hpp"

template <>
struct graft::ir_traits<query::Plan> {
  using Kind = query::Kind;
  using node = query::Plan;
  using view = const query::Node*;
  using kinds = graft::kinds<
      graft::kind<ops::variable, Kind::column>, graft::kind<ops::constant, Kind::number>,
      graft::kind<ops::add, Kind::add>, graft::kind<ops::lt, Kind::less>,
      graft::kind<query::tags::all, Kind::all>, graft::kind<query::tags::scan, Kind::scan>,
      graft::kind<query::tags::filter, Kind::filter>,
      graft::kind<query::tags::project, Kind::project>, graft::kind<query::tags::join, Kind::join>,
      graft::kind<query::tags::unite, Kind::unite>>;
  static constexpr bool pure = true;

  static view borrow(const node& handle) { return handle.get(); }
  static node own(view n) { return n->shared_from_this(); }
  static Kind kind(view n) { return n->kind; }
  static std::size_t arity(view n) { return n->operands.size(); }
  static view operand(view n, std::size_t index) { return n->operands[index].get(); }
  static std::int64_t value_of(view n) { return n->value; }
  static bool same_payload(view first, view second) {
    return first->name == second->name && first->value == second->value &&
           first->columns == second->columns;
  }
  // Prints as `(project [id total] orders id (+ price tax))`.
  static std::string label(view n) {
    if (n->kind != Kind::project) return n->name;
    std::string names;
    for (const std::string& column : n->columns) names += (names.empty() ? "" : " ") + column;
    return '[' + names + ']';
  }

  static node rebuild(view old, std::span<node> operands) {
    return query::make(old->kind, {operands.begin(), operands.end()}, old->columns);
  }
  // A binder that a result spells out would escape the check of names, and a scan needs a table.
  // A rule that tries does not compile: it must copy the node with `like`.
  template <class Entry>
    requires(Entry::value != Kind::project && Entry::value != Kind::join &&
             Entry::value != Kind::scan)
  static node build(Entry entry, std::span<node> operands, site<view> /*where*/) {
    return query::make(entry, {operands.begin(), operands.end()});
  }
  static node make_constant(std::int64_t value, site<view> /*where*/) {
    return query::number(value);
  }

  using name = std::string;
  using binders = query::tags::binders;
  static const name& variable_name(view n) { return n->name; }
  static std::size_t bound_count(view n) { return n->columns.size(); }
  static const name& bound_name(view n, std::size_t index) { return n->columns[index]; }
  // A join's condition reads the join's own columns. A projection's values read its input's.
  static bool binds_in(view n, std::size_t index, std::size_t operand) {
    if (n->kind == Kind::join && operand == 2) return false;
    return !query::passes_through(*n, index, operand);
  }
};
