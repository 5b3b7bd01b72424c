// What a lambda in a rule is given: the captures by name, the user's context, and means to build.
//
//   rule<"small">(x + c0, x).when([](const auto& m) { return m.value(c0) < m.context().limit; })
#pragma once

#include <array>
#include <concepts>
#include <cstddef>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include <graft/ir/detail/build.hpp>
#include <graft/ir/detail/stack.hpp>
#include <graft/lower/mistake.hpp>
#include <graft/match/attempt.hpp>

namespace graft {
namespace detail {

// The names that one lambda can see: those of its named pattern or rule that are bound.
template <const auto& Rules, int Rule, int ListStep, int Owner, slot_mask Bound>
struct scope {
  static constexpr const rule_survey& survey = lowered<Rules, Rule>.survey;

  static constexpr int find(std::uint64_t id) {
    for (int i = 0; i < survey.slot_count; ++i) {
      const slot& candidate = survey.slots[i];
      const bool set = candidate.role == slot_role::local || (Bound & bit(i)) != 0;
      if (candidate.name->id == id && candidate.scope == Owner && set) return i;
    }
    return -1;
  }

  template <class Capture>
  static constexpr finding unbound{Rules.entries[Rule].info.name,
                                   {mistake::unbound_capture, Capture::symbol->name}};

  // Any slot will do for a capture that is not bound, which is reported.
  template <class Capture>
  static constexpr int slot_of() {
    if constexpr (find(Capture::symbol->id) < 0) {
      GRAFT_REPORT(unbound<Capture>);
      return 0;
    }
    return find(Capture::symbol->id);
  }

  // Where a local's value is kept, or -1 for a matched capture.
  static constexpr int local_at(int index) {
    return survey.slots[index].role == slot_role::local ? survey.slots[index].link : -1;
  }

  static constexpr std::uint64_t entry_of(const symbol& list) {
    for (int i = 0; i < survey.choice_count; ++i) {
      const choice& made = survey.choices[i];
      if (made.kind == choice_kind::list && made.group == list.id) {
        return list.entries[ListStep / made.stride % made.count % list.entry_count]->id;
      }
    }
    return 0;
  }
};

}  // namespace detail

/// Valid only during the call. Naming a capture that the rule does not bind is a compile error.
template <class Ir, class Context, class Scope>
class bindings {
 public:
  using node = node_t<Ir>;

  constexpr explicit bindings(const detail::captured<Ir, Context>& match) : match_(match) {}

  /// The captured node, as an owning handle.
  template <detail::node_capture Capture>
  constexpr node operator[](const Capture& /*capture*/) const {
    return detail::own(traits(), match_.captures[node_slot<Scope::template slot_of<Capture>()>()]);
  }

  template <detail::rest_capture Capture>
  constexpr std::vector<node> operator[](const Capture& /*rest*/) const {
    constexpr int slot = Scope::template slot_of<Capture>();
    const view_t<Ir> parent = match_.captures[slot];
    std::vector<node> operands;
    for (std::size_t i = match_.rest_from[slot]; i < detail::arity(traits(), parent); ++i) {
      operands.push_back(detail::own(traits(), detail::operand(traits(), parent, i)));
    }
    return operands;
  }

  /// The captured node, borrowed.
  template <detail::node_capture Capture>
  constexpr view_t<Ir> view(const Capture& /*capture*/) const {
    return match_.captures[node_slot<Scope::template slot_of<Capture>()>()];
  }

  /// The value of a captured constant or a local.
  template <detail::constant_capture Capture>
  constexpr value_t<Ir> value(const Capture& /*capture*/) const {
    constexpr int slot = Scope::template slot_of<Capture>();
    if constexpr (constexpr int local = Scope::local_at(slot); local >= 0) {
      return match_.constants[local];
    } else {
      return traits().value_of(match_.captures[slot]);
    }
  }

  template <detail::node_capture Capture>
  constexpr type_t<Ir> type(const Capture& capture) const {
    return detail::type_of(traits(), view(capture));
  }

  /// In a guard, the root's type. In a result, the type that is expected of it.
  constexpr type_t<Ir> type() const { return match_.where.type; }
  /// The node being rewritten, as it was before its operands were: the source of locations.
  constexpr view_t<Ir> origin() const { return match_.where.origin; }

  /// Whether the operator list stands for `op` in this match.
  template <class List, op_tag Op>
  static constexpr bool is(const List& /*list*/, Op /*op*/) {
    constexpr std::uint64_t entry = Scope::entry_of(*List::symbol);
    static_assert(entry != 0, "graft: the rule's pattern has no operator list of this group");
    return entry == Op::id;
  }

  constexpr const Ir& traits() const { return *match_.ir; }

  /// What was passed to the driver in `graft::with_context`.
  constexpr Context& context() const {
    static_assert(!std::same_as<Context, detail::no_context>,
                  "graft: the rule asks for a context: pass graft::with_context(...)");
    return *match_.context;
  }

  /// A new node at the root's location, typed as in a written result. Optional if `build` is.
  template <op_tag Op, std::convertible_to<node>... Nodes>
  constexpr auto make(Op op, Nodes&&... operands) const {
    static_assert(Op::arity == variadic || Op::arity == sizeof...(Nodes),
                  "graft: the operator is given the wrong number of operands");
    std::array<node, sizeof...(Nodes)> all{node(std::forward<Nodes>(operands))...};
    return make_from(op, all);
  }

  /// The same for a variadic operator, with as many operands as the vector has.
  template <op_tag Op>
    requires(Op::arity == variadic)
  constexpr auto make(Op op, std::vector<node> operands) const {
    return make_from(op, operands);
  }

  /// A new constant, of the expected type unless one is given. Optional if `make_constant` is.
  constexpr auto constant(const value_t<Ir>& value) const { return constant(value, type()); }
  constexpr auto constant(const value_t<Ir>& value, const type_t<Ir>& of_type) const {
    return traits().make_constant(value, site_t<Ir>{origin(), of_type});
  }

 private:
  template <class Op>
  constexpr auto make_from(Op /*op*/, std::span<node> operands) const {
    using table = detail::table_of<Ir>;
    using kind = typename table::template at<table::index_of(Op::id)>;
    static_assert(detail::builds_kind<Ir, kind>, "graft: the traits cannot build this operator");
    site_t<Ir> where = match_.where;
    constexpr std::size_t typed_like = Op::symbol->has(conditional) ? 1 : 0;
    if (typed_ir<Ir> && operands.size() > typed_like && !Op::symbol->has(conversion)) {
      detail::stack<type_t<Ir>, 4> types;
      for (const node& operand : operands)
        types.push(detail::type_of(traits(), detail::borrow(traits(), operand)));
      where.type = types[typed_like];
      if (Op::symbol->has(comparison)) where.type = detail::boolean_type(traits(), where.type);
      where.type = detail::result_type<kind>(traits(), {types.data(), types.size()}, where.type);
    }
    return traits().build(kind{}, operands, where);
  }

  template <int Slot>
  static constexpr int node_slot() {
    static_assert(Scope::local_at(Slot) < 0, "graft: a local has a value, and no node");
    return Slot;
  }

  detail::captured<Ir, Context> match_;
};

namespace detail {

// A user's function may take the bindings before its arguments, or only the arguments.
template <class Function, class Scope, class Ir, class Context, class... Arguments>
GRAFT_INLINE constexpr auto call_user(const captured<Ir, Context>& match,
                                      Arguments&&... arguments) {
  if constexpr (std::invocable<const Function&, Arguments...>) {
    return Function{}(std::forward<Arguments>(arguments)...);
  } else {
    const bindings<Ir, Context, Scope> named(match);
    static_assert(std::invocable<const Function&, decltype((named)), Arguments...>,
                  "graft: a rule's function does not take its arguments: views for wildcards and "
                  "values for constants, which in a compile-time test are the arena's");
    return Function{}(named, std::forward<Arguments>(arguments)...);
  }
}

}  // namespace detail
}  // namespace graft
