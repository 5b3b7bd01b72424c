// Worlds on the hostile IR, for the tests that hold each algorithm against the model.
#pragma once

#include <algorithm>
#include <cstddef>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "bind/model.hpp"
#include "support/catch.hpp"
#include "support/hostile_ir.hpp"

namespace bind_tests {

namespace hostile = support::hostile;
namespace with = hostile::with;

template <hostile::layers Layers>
using hostile_traits = hostile::traits<Layers | with::binders | with::effects>;

// Most equal subterms are one node, but not all. The world's terms must go before it does.
template <class Traits>
class hostile_world {
 public:
  using term = hostile::Expr;
  using traits = Traits;
  static constexpr form last = form::let_in_turn;
  static constexpr bool has_odd_sums = true;

  hostile_world() = default;
  hostile_world(const hostile_world&) = delete;
  hostile_world& operator=(const hostile_world&) = delete;
  ~hostile_world() {
    made_.clear();
    CHECK(hostile::heap().live_nodes() == live_before_);
  }

  static std::string name(const std::string& letters) { return letters; }
  static std::string spelling(const std::string& name) { return name; }

  static term make(form kind, const std::vector<std::string>& names, std::vector<term> operands,
                   int value = 0) {
    hostile::Head head{kinds[static_cast<std::size_t>(kind)], graft::int_type(), value};
    if (kind == form::variable) head.label = names[0];
    if (is_binder(kind)) head.names = names;
    return hostile::make_node(std::move(head), operands);
  }

  term make(const model& from) {
    const auto earlier = made_.find(text(from));
    if (earlier != made_.end() && ++reuses_ % 4 != 0) return earlier->second;
    std::vector<term> operands;
    operands.reserve(from.operands.size());
    for (const model& operand : from.operands) operands.push_back(make(operand));
    return made_[text(from)] = make(from.kind, from.names, std::move(operands), from.value);
  }

  static model read(const term& from) {
    const hostile::Node& node = hostile::content(from);
    const auto* listed = std::find(std::begin(kinds), std::end(kinds), node.kind);
    model found{listed != std::end(kinds) ? static_cast<form>(listed - kinds) : form::let,
                node.names,
                {},
                static_cast<int>(node.bits)};
    if (found.kind == form::variable) found.names = {node.label};
    for (const term& operand : node.operands) found.operands.push_back(read(operand));
    return found;
  }

  traits ir;

 private:
  // By `form`. A let of several names has a kind of its own, which `make_node` picks.
  static constexpr std::size_t kinds[] = {
      hostile::kind_of<graft::ops::constant>, hostile::kind_of<graft::ops::variable>,
      hostile::kind_of<graft::ops::add>,      hostile::kind_of<graft::ops::select>,
      hostile::kind_of<graft::ops::let>,      hostile::kind_of<hostile::letrec>,
      hostile::kind_of<graft::ops::lambda>,   hostile::kind_of<hostile::loop>,
      hostile::kind_of<support::call>,        hostile::kind_of<hostile::let_in_turn>,
      hostile::kind_of<hostile::print>,       hostile::kind_of<hostile::load>};

  std::size_t live_before_ = hostile::heap().live_nodes();
  std::map<std::string, term> made_;
  int reuses_ = 0;
};

// A view with the names in itself, as in an IR whose handles hold atoms by value.
struct naming_view : hostile::Held {
  naming_view() = default;
  explicit naming_view(const hostile::Expr& from)
      : Held{from}, label(from->label), names(from->names) {}
  naming_view(const naming_view&) = default;
  naming_view& operator=(const naming_view&) = default;
  ~naming_view() {
    std::fill(label.begin(), label.end(), '#');
    for (std::string& name : names) std::fill(name.begin(), name.end(), '#');
  }

  std::string label;
  std::vector<std::string> names;
};

struct naming_view_traits : hostile_traits<with::views | with::wrappers> {
  using view = naming_view;

  static view borrow(const node& handle) { return view(handle); }
  static view operand(const view& n, std::size_t index) {
    return view(hostile::content(n.node).operands.at(index));
  }
  static const name& variable_name(const view& n) { return n.label; }
  static const name& bound_name(const view& n, std::size_t index) { return n.names.at(index); }
};

using wrapper_world = hostile_world<hostile_traits<with::identity | with::wrappers>>;
using naming_view_world = hostile_world<naming_view_traits>;

}  // namespace bind_tests
