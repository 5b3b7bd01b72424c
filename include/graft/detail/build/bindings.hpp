// What a lambda in a rule is given: the captures by name, the user's context, and means to build.
//
//   rule<"small">(x + c0, x).when([](const auto& m) { return m.value(c0) < m.context().limit; })
#pragma once

#include <array>
#include <bit>
#include <concepts>
#include <cstddef>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include <graft/detail/build/match_state.hpp>
#include <graft/detail/lower/lower.hpp>
#include <graft/ir/detail/refuse.hpp>
#include <graft/ir/family.hpp>

namespace graft {
namespace detail {

// A name that a lambda can use: a capture, a local, or a group of operator lists.
struct visible_name {
  std::uint64_t id;
  int index;      // the slot, the constant, the type, or the list entry that the group has reached
  bool is_local;  // and no node
  const symbol* field;  // of a payload capture
};

// The names that one lambda can see. `Owner` is the rule or the query, for error messages.
template <text Owner, visible_name... Names>
struct scope {
  static constexpr visible_name find(std::uint64_t id) {
    visible_name found{0, resolved::none, false, &no_symbol};
    ((found = Names.id == id ? Names : found), ...);
    return found;
  }

  // The operator that a list stands for.
  static constexpr const symbol& entry_of(const symbol& list) {
    const visible_name group = find(list.id);
    const symbol& entry = *list.entries[group.id != 0 ? group.index % list.entry_count : 0];
    return is_follower(entry) ? entry_of(followed_by(entry)) : node_op(entry);
  }

  template <class Capture>
  static constexpr finding unbound{Owner.view(), {mistake::unbound_capture, Capture::symbol->name}};

  // Any slot will do for a capture that is not bound, which is reported.
  template <class Capture>
  static constexpr visible_name of() {
    if constexpr (find(Capture::symbol->id).id == 0) {
      GRAFT_REPORT(unbound<Capture>);
      return {0, 0, false, &no_symbol};
    }
    return find(Capture::symbol->id);
  }
};

template <visible_name Name>
constexpr int node_slot() {
  static_assert(!Name.is_local, "graft: a local has a value, and no node");
  return Name.index;
}

// Name number `index` of those that the function at `at` sees.
constexpr visible_name name_seen_by(const resolved::rule& rule, int at, int index) {
  slot_mask left = rule.all_parts[at].visible;
  for (; left != 0 && index != 0; --index) left &= left - 1;
  if (left == 0)
    return {rule.lists[index].id, rule.lists[index].entry_at(at / rule.part_count), false,
            &no_symbol};
  const resolved::slot& own = rule.slot_table[first_slot(left)];
  const bool is_local = own.role == resolved::slot_role::local && own.kind != capture_kind::any;
  return {own.name->id, is_local ? own.kept_at : first_slot(left), is_local, own.field};
}

// A query that many rules use is known by its own name, so that those rules can share its code.
constexpr std::string_view owner_of(const resolved::part& function, const rule_entry& rule) {
  return function.name->id != 0 ? function.name->name : rule.info.name;
}

template <const auto& Rules, int Rule, int At,
          class Names = count_up<std::popcount(resolved_rule<Rules, Rule>.all_parts[At].visible) +
                                 resolved_rule<Rules, Rule>.list_count>>
struct scope_of_part;
template <const auto& Rules, int Rule, int At, int... Name>
struct scope_of_part<Rules, Rule, At, std::integer_sequence<int, Name...>> {
  static constexpr std::string_view owner =
      owner_of(resolved_rule<Rules, Rule>.all_parts[At], Rules.entries[Rule]);
  using type =
      scope<text_of<owner.size()>(owner), name_seen_by(resolved_rule<Rules, Rule>, At, Name)...>;
};

// The library's own queries take the bindings only for the traits or the context, and say so.
template <class Function>
concept names_no_capture = Function::names_no_capture;

struct without_names {
  using type = scope<"query">;
};

// The scope of the function that is part `At` of a rule, counting through all list steps.
template <const auto& Rules, int Rule, int At, class Function>
using scope_for = typename std::conditional_t<names_no_capture<Function>, without_names,
                                              scope_of_part<Rules, Rule, At>>::type;

template <class Field, class Ir>
GRAFT_INLINE constexpr typename Field::type read_field(const Ir& ir, const view_t<Ir>& node) {
  static_assert(
      requires { ir.payload(Field{}, node); },
      "graft: the rule reads a field, and the traits lack `payload(field, view)` for it");
  return ir.payload(Field{}, node);
}

template <class Ir>
using scopes_pointer = std::conditional_t<assuming_ir<Ir>, scope_tree<Ir>*, no_context>;

template <class Ir>
GRAFT_INLINE constexpr scopes_pointer<Ir> pointer_to(
    [[maybe_unused]] const run_scopes<Ir>& scopes) {
  if constexpr (assuming_ir<Ir>) return scopes.tree;
  return {};
}

// Its name is the error message. After a `static_assert`, the compiler would go on to complain of
// each member that the lambda reads from the context.
template <class Context>
inline constexpr bool was_passed_to_the_driver_in_with_context =
    !std::is_same_v<Context, no_context>;

// Stands in for what a member of the bindings would give, so that there is no second error.
template <class Result, class Given>
Result error_no_capture() {
  constexpr bool is_capture = any_capture<Given>;  // or the compiler would explain the concept
  static_assert(is_capture,
                "graft: the bindings take a capture, such as x or c0: does a local variable hide "
                "it, or is it a test leaf?");
  static_assert(!is_capture,
                "graft: only a constant wildcard, such as c0, has a value: read any other capture "
                "with m[x] or m.view(x)");
  refuse_argument("");
}

// Lets the library's queries see what is assumed.
struct scopes_reader {
  template <class Bindings>
  GRAFT_INLINE static constexpr auto of(const Bindings& bindings) {
    return bindings.match_.scopes;
  }
};

// A match as a lambda sees it.
template <class Ir, class Context>
struct captured {
  const Ir* ir;
  Context* context;
  const stored<view_t<Ir>>* captures;
  list_state<Ir>* const* lists;  // not read unless the rule has rests
  const stored_constant<value_t<Ir>>* constants;
  const type_t<Ir>* types;
  site<stored<view_t<Ir>>, type_t<Ir>> where;
  [[no_unique_address]] type_t<Ir> boolean;  // as in `match_state`
  [[no_unique_address]] scopes_pointer<Ir> scopes;
};

template <class Ir, class Context>
GRAFT_INLINE constexpr captured<Ir, Context> as_captured(const match_state<Ir, Context>& match,
                                                         const type_t<Ir>& expected) {
  return {&match.shared->ir,
          match.shared->context,
          match.nodes,
          &match.lists,
          match.constants,
          match.types,
          {match.origin, expected},
          match.boolean,
          pointer_to(match.shared->scopes)};
}

}  // namespace detail

/// Valid only during the call. Naming a capture that the rule does not bind is a compile error.
template <class Ir, class Context, class Scope>
class bindings {
  using hooks = detail::hooks_t<Ir>;

 public:
  using node = node_t<hooks>;

  constexpr explicit bindings(const detail::captured<Ir, Context>& match) : match_(match) {}

  /// The captured node, as an owning handle. In an owned tree, that is a clone.
  template <detail::node_capture Capture>
  constexpr node operator[](const Capture& /*capture*/) const {
    return detail::own(traits(),
                       match_.captures[detail::node_slot<Scope::template of<Capture>()>()]);
  }

  /// The same, but an owned tree's node is moved if the lambda is the whole result and nothing can
  /// take the rewrite back. So the lambda must then neither decline, nor read the capture again.
  template <detail::node_capture Capture>
  constexpr node take(const Capture& capture) const {
    if constexpr (detail::moves_nodes<Ir>) {
      if ((match_.ir->editor->takeable >> detail::node_slot<Scope::template of<Capture>()>() &
           1U) != 0) {
        match_.ir->editor->has_taken = true;
        return detail::vacate(traits(), view(capture));
      }
    }
    if constexpr (!detail::has_one_owner<Ir> || detail::clones<hooks>) {
      return (*this)[capture];
    } else {
      detail::refuse_argument("graft: `take` cannot move here, and the traits cannot clone");
    }
  }

  /// A copy of the operands of a rest, to keep or to change.
  template <detail::rest_capture Capture>
  constexpr std::vector<node> operator[](const Capture& rest) const {
    std::vector<node> operands;
    for (const view_t<Ir> operand : view(rest)) operands.push_back(detail::own(traits(), operand));
    return operands;
  }

  /// The value of the field that a payload wildcard has matched.
  template <detail::payload_capture Capture>
  constexpr auto operator[](const Capture& /*capture*/) const {
    constexpr detail::visible_name name = Scope::template of<Capture>();
    return detail::read_field<detail::function_type<name.field>>(traits(),
                                                                 match_.captures[name.index]);
  }

  /// The operands of a rest, borrowed: a forward range of views with `size`, `empty` and `front`.
  template <detail::rest_capture Capture>
  constexpr auto view(const Capture& /*rest*/) const {
    return (*match_.lists)->rest(detail::node_slot<Scope::template of<Capture>()>());
  }

  /// The captured node, borrowed.
  template <detail::node_capture Capture>
  constexpr view_t<Ir> view(const Capture& /*capture*/) const {
    return match_.captures[detail::node_slot<Scope::template of<Capture>()>()];
  }

  /// The value of a captured constant or a local.
  template <detail::constant_capture Capture>
  constexpr value_t<Ir> value(const Capture& /*capture*/) const {
    if constexpr (constexpr detail::visible_name name = Scope::template of<Capture>();
                  name.is_local) {
      return detail::loaded(match_.constants[name.index]);
    } else {
      return traits().value_of(detail::loaded(match_.captures[name.index]));
    }
  }

  template <detail::node_capture Capture>
  constexpr type_t<Ir> type(const Capture& capture) const {
    return detail::type_of(traits(), view(capture));
  }

  template <detail::type_capture Local>
  constexpr type_t<Ir> type(const Local& /*local*/) const {
    constexpr detail::visible_name name = Scope::template of<Local>();
    return match_.types[name.index];
  }

  /// In a guard, the root's type. In a result, the type that is expected of it.
  constexpr type_t<Ir> type() const { return match_.where.type; }
  /// The node being rewritten, as it was before its operands were: the source of locations.
  constexpr view_t<Ir> origin() const {
    static_assert(!detail::moves_nodes<Ir>,
                  "graft: in an owned tree, the node being rewritten may be in pieces: capture the "
                  "root, or ask for `location()`");
    return match_.where.origin;
  }
  /// In an owned tree, what `location_of` says of that node.
  constexpr auto location() const
    requires detail::has_locations<Ir>
  {
    return site_for(type()).location;
  }

  /// Whether the operator list stands for `op` in this match.
  template <class List, op_tag Op>
  static constexpr bool is(const List& /*list*/, Op /*op*/) {
    static_assert(Scope::find(List::symbol->id).id != 0,
                  "graft: the rule's pattern has no operator list of this group");
    return std::bool_constant < Scope::entry_of(*List::symbol).id == Op::id > ::value;
  }

  constexpr const hooks& traits() const { return *match_.ir; }

  /// What was passed to the driver in `graft::with_context`.
  constexpr Context& context() const
    requires detail::was_passed_to_the_driver_in_with_context<Context>
  {
    return *match_.context;
  }

  /// A new node at the root's location, typed as in a written result. Optional if `build` is, or
  /// for a family.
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
    return traits().make_constant(value, site_for(of_type));
  }
  /// Where values are `scalar`s, a plain number serves too. So `m.constant(0)` suits the arena, on
  /// which rules are tested, as well as an IR whose constants are integers.
  template <detail::number Number>
    requires std::same_as<value_t<Ir>, scalar>
  constexpr auto constant(Number value) const {
    return constant(detail::scalar_for(value));
  }

  // Only to report an argument that is no fit capture.
  template <class Other>
    requires(!detail::any_capture<Other>)
  node operator[](const Other& /*other*/) const {
    return detail::error_no_capture<node, Other>();
  }
  template <class Other>
    requires(!detail::any_capture<Other>)
  view_t<Ir> view(const Other& /*other*/) const {
    return detail::error_no_capture<view_t<Ir>, Other>();
  }
  template <class Other>
    requires(!detail::constant_capture<Other>)
  value_t<Ir> value(const Other& /*other*/) const {
    return detail::error_no_capture<value_t<Ir>, Other>();
  }

 private:
  friend detail::scopes_reader;

  constexpr site_t<hooks> site_for(const type_t<Ir>& made) const {
    return detail::hook_site(*match_.ir, detail::loaded(match_.where.origin), made);
  }

  template <class Op>
  constexpr auto make_from(Op /*op*/, std::span<node> operands) const {
    using table = detail::table_of<Ir>;
    using kind = typename table::template at<table::index_of(Op::id)>;
    static_assert(detail::builds_kind<hooks, kind>, "graft: the traits cannot build this operator");
    site_t<hooks> where = site_for(type());
    constexpr std::size_t typed_like = Op::symbol->has(conditional) ? 1 : 0;
    if (typed_ir<Ir> && operands.size() > typed_like && !Op::symbol->has(conversion)) {
      detail::stack<type_t<Ir>, 4> types;
      for (const node& operand : operands)
        types.push(detail::type_of(traits(), detail::borrow(traits(), operand)));
      where.type = types[typed_like];
      if (Op::symbol->has(comparison))
        where.type = detail::comparison_type(traits(), where.type, match_.boolean);
      where.type = detail::result_type<kind>(traits(), {types.data(), types.size()}, where.type);
    }
    if constexpr (detail::family_member<kind>) {
      const std::size_t member = detail::choose_member(
          traits(), table::index_of(Op::id), where.type, operands.size(),
          [&](std::size_t index) { return detail::borrow(traits(), operands[index]); });
      if (member == table::size) return std::optional<node>();
      return std::optional<node>(detail::build(traits(), member, operands, where));
    } else {
      return traits().build(kind{}, operands, where);
    }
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
