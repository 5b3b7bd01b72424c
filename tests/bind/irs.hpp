// The two IRs of these tests. Each has a `world` that makes its terms from models and reads them.
#pragma once

#include <cstddef>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <graft/bind/bind.hpp>

#include "bind/model.hpp"

namespace bind_tests {

namespace ops = graft::ops;

inline constexpr graft::op<"let", graft::variadic> let;
inline constexpr graft::op<"letrec", graft::variadic> letrec;
inline constexpr graft::op<"let*", graft::variadic> let_in_turn;
inline constexpr graft::op<"for", 2, graft::lazy> loop;
inline constexpr graft::op<"call", 2> call;
inline constexpr graft::op<"tick", 1> tick;
inline constexpr graft::op<"load", 1> load;
inline constexpr graft::op<"store", 2> store;

// Hash-consed, pure and typed, with names as text and scopes from the table alone.
struct arena_world {
  using arena = graft::arena<let, letrec, ops::lambda, loop, call>;
  using term = arena::term;
  static constexpr form last = form::call;

  // A binder's label lists its names, with commas between.
  struct traits
      : graft::arena_binders<term, graft::let_binder<let>, graft::recursive_let_binder<letrec>,
                             graft::binder<ops::lambda>, graft::binder<loop, 1>> {
    static std::size_t bound_count(term view) {
      return 1 + static_cast<std::size_t>(std::count(view.name().begin(), view.name().end(), ','));
    }
    static std::string_view bound_name(term view, std::size_t index) {
      std::string_view rest = view.name();
      for (; index > 0; --index) rest.remove_prefix(rest.find(',') + 1);
      return rest.substr(0, rest.find(','));
    }
    static term rename_binder(term old, std::span<const std::string> to, std::span<term> operands) {
      const std::string label = joined(to);
      return arena_binders::rename_binder(old, {&label, 1}, operands);
    }
  };

  static std::string joined(std::span<const std::string> names) {
    std::string label;
    for (const std::string& name : names) label += (label.empty() ? "" : ",") + name;
    return label;
  }

  static std::string name(const std::string& letters) { return letters; }
  static std::string spelling(const std::string& name) { return name; }

  term make(form kind, const std::vector<std::string>& names, const std::vector<term>& operands) {
    const auto as = [&](auto op) {
      return terms.make(op, graft::int_type(), operands, joined(names));
    };
    switch (kind) {
      case form::variable:
        return terms.variable(names[0]);
      case form::add:
        return as(ops::add);
      case form::select:
        return as(ops::select);
      case form::let:
        return as(let);
      case form::letrec:
        return as(letrec);
      case form::lambda:
        return as(ops::lambda);
      case form::loop:
        return as(loop);
      default:
        return as(call);
    }
  }

  term make(const model& from) {
    if (from.kind == form::constant) return terms.constant(from.value);
    std::vector<term> operands;
    operands.reserve(from.operands.size());
    for (const model& operand : from.operands) operands.push_back(make(operand));
    return make(from.kind, from.names, operands);
  }

  static model read(term from) {
    const bool is[] = {from.is(ops::constant), from.is(ops::variable), from.is(ops::add),
                       from.is(ops::select),   from.is(let),           from.is(letrec),
                       from.is(ops::lambda),   from.is(loop),          true};
    model found{static_cast<form>(std::find(std::begin(is), std::end(is), true) - is)};
    if (found.kind == form::constant) found.value = static_cast<int>(from.value().bits);
    for (std::size_t i = 0; !from.name().empty() && i < traits::bound_count(from); ++i)
      found.names.emplace_back(traits::bound_name(from, i));
    for (std::size_t i = 0; i < from.arity(); ++i) found.operands.push_back(read(from.operand(i)));
    return found;
  }

  arena terms;
  traits ir;
};

struct cell;
using handle = std::shared_ptr<const cell>;
struct cell {
  form kind;
  std::vector<int> names;
  std::vector<handle> operands;
  int payload = 0;
};

// A second sort, whose handle is not the common one.
struct statement {
  handle held;
};

// Reference counts, ids for names, effects, and a hook for scopes.
template <bool HasIdentity>
struct cell_traits {
  using node = handle;
  using view = const handle*;
  template <auto Op, form Kind>
  using is = graft::kind<Op, Kind>;
  using kinds =
      graft::kinds<is<ops::constant, form::constant>, is<ops::variable, form::variable>,
                   is<ops::add, form::add>, is<ops::select, form::select>, is<let, form::let>,
                   is<letrec, form::letrec>, is<ops::lambda, form::lambda>, is<loop, form::loop>,
                   is<call, form::call>, is<let_in_turn, form::let_in_turn>, is<tick, form::tick>,
                   is<load, form::load>, is<ops::div, form::divide>, is<store, form::store>,
                   is<ops::eq, form::equal>>;

  static handle make(cell contents) { return std::make_shared<const cell>(std::move(contents)); }
  static bool holds(view at, form sought) {
    const auto look = [&](view inner) {
      return kind(inner) == sought ? graft::walk_step::stop : graft::walk_step::descend;
    };
    return !graft::walk(*at, look, cell_traits<true>{});
  }

  static view borrow(const handle& held) { return &held; }
  static view borrow(const statement& other) { return &other.held; }
  static handle own(view at) { return *at; }
  static statement to_sort(std::type_identity<statement> /*sort*/, handle held) {
    return {std::move(held)};
  }
  static const cell* identity(view at)
    requires HasIdentity
  {
    return at->get();
  }
  static bool is_shared(view at) { return at->use_count() > 1; }
  static form kind(view at) { return (*at)->kind; }
  static std::size_t arity(view at) { return (*at)->operands.size(); }
  static view operand(view at, std::size_t index) { return &(*at)->operands.at(index); }
  static int value_of(view at) { return (*at)->payload; }
  static bool same_payload(view first, view second) {
    return (*first)->names == (*second)->names && (*first)->payload == (*second)->payload;
  }
  static handle rebuild(view old, std::span<handle> operands) {
    return rename_binder(old, (*old)->names, operands);
  }
  static handle build(form kind, std::span<handle> operands, const auto& /*site*/) {
    return make({kind, {}, {operands.begin(), operands.end()}});
  }
  static handle make_constant(int value, const auto& /*site*/) {
    return make({form::constant, {}, {}, value});
  }
  static bool has_effects(view at) { return holds(at, form::tick) || holds(at, form::store); }
  static handle sequence(handle effect, handle then, const auto& /*site*/) {
    return make({form::call, {}, {std::move(effect), std::move(then)}});
  }

  using name = int;
  using binders = graft::binders<graft::let_binder<let>, graft::let_binder<let_in_turn>,
                                 graft::recursive_let_binder<letrec>, graft::binder<ops::lambda>,
                                 graft::binder<loop, -1>>;

  static int variable_name(view at) { return (*at)->names[0]; }
  static std::size_t bound_count(view at) { return (*at)->names.size(); }
  static int bound_name(view at, std::size_t index) { return (*at)->names.at(index); }
  static bool binds_in(view at, std::size_t name, std::size_t index) {
    return in_scope(kind(at), name, index, arity(at));
  }
  static handle rename_variable(view old, int to) { return rename_binder(old, {&to, 1}, {}); }
  static handle rename_binder(view old, std::span<const int> to, std::span<handle> operands) {
    return make(
        {kind(old), {to.begin(), to.end()}, {operands.begin(), operands.end()}, (*old)->payload});
  }
  static handle without_binding(view old, std::size_t index) {
    cell shorter = **old;
    shorter.names.erase(shorter.names.begin() + static_cast<std::ptrdiff_t>(index));
    shorter.operands.erase(shorter.operands.begin() + static_cast<std::ptrdiff_t>(index));
    return make(std::move(shorter));
  }
  static handle make_variable(int called, view /*value*/) {
    return make({form::variable, {called}, {}});
  }
  static handle make_let(int called, handle value, handle body) {
    return make({form::let, {called}, {std::move(value), std::move(body)}});
  }
  static bool reads_state(view at) { return holds(at, form::load); }
  static bool may_trap(view at) { return holds(at, form::divide); }
  static bool repeats(view at, std::size_t index) { return kind(at) == form::loop && index == 1; }
};

// Most equal subterms are one node, but not all.
template <bool HasIdentity>
struct basic_cell_world {
  using term = handle;
  using traits = cell_traits<HasIdentity>;
  static constexpr form last = form::let_in_turn;

  // `a` is 1, and `n_30` is 30.
  static int name(const std::string& letters) {
    return letters.size() == 1 ? letters[0] - 'a' + 1 : std::stoi(letters.substr(2));
  }
  static std::string spelling(int name) {
    return name <= 26 ? std::string{static_cast<char>('a' + name - 1)}
                      : "n_" + std::to_string(name);
  }

  static term make(form kind, const std::vector<std::string>& names, std::vector<term> operands,
                   int payload = 0) {
    cell made{kind, {}, std::move(operands), payload};
    for (const std::string& letters : names) made.names.push_back(name(letters));
    return traits::make(std::move(made));
  }

  term make(const model& from) {
    std::weak_ptr<const cell>& earlier = made[text(from)];
    if (!earlier.expired() && ++reuses % 4 != 0) return earlier.lock();
    std::vector<term> operands;
    operands.reserve(from.operands.size());
    for (const model& operand : from.operands) operands.push_back(make(operand));
    term fresh = make(from.kind, from.names, std::move(operands), from.value);
    earlier = fresh;
    return fresh;
  }

  static model read(const term& from) {
    model found{from->kind, {}, {}, from->payload};
    for (const int name : from->names) found.names.push_back(spelling(name));
    for (const term& operand : from->operands) found.operands.push_back(read(operand));
    return found;
  }

  std::map<std::string, std::weak_ptr<const cell>> made;
  int reuses = 0;
  traits ir;
};

using cell_world = basic_cell_world<true>;

// A world with shorthands.
template <class World>
struct playground : World {
  using term = typename World::term;

  term operator()(const std::string& source) { return this->make(parse(source)); }
  static std::string show(const term& shown) { return text(World::read(shown)); }
  static std::string nameless(const term& shown) { return de_bruijn{}(World::read(shown)); }

  std::size_t distinct_nodes(const term& root) const {
    std::size_t count = 0;
    graft::walk(root, [&](auto /*view*/) { ++count; }, this->ir);
    return count;
  }

  // `levels` times `t + t`.
  term doubled(term base, int levels) {
    for (; levels > 0; --levels) base = this->make(form::add, {}, {base, base});
    return base;
  }
};

inline std::string nameless(const std::string& source) { return de_bruijn{}(parse(source)); }

}  // namespace bind_tests
