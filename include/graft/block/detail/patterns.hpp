// Shows statements to ordinary pattern rules as terms. A name is a leaf until a pattern looks
// through it. What a rule builds is only a draft, and gets names once the rule has applied.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include <graft/block/builder.hpp>
#include <graft/block/symbols.hpp>
#include <graft/rewrite/drivers.hpp>

namespace graft::block::detail {

template <class Ir>
struct term {
  atom_t<Ir> atom{};
  const statement_t<Ir>* definition = nullptr;  // of a name that is seen through
  std::size_t draft = 0;                        // one more than its index, for a new node
};

template <class Ir>
struct draft_node {
  std::size_t kind;
  scalar_type type;
  std::vector<term<Ir>> operands;
  const statement_t<Ir>* origin;  // whose payload it keeps, if any
};

template <class Ir>
struct term_state {
  const symbol_table<Ir>& symbols;
  const statement_t<Ir>& root;
  std::vector<draft_node<Ir>> drafts{};
  std::vector<const statement_t<Ir>*> certified{};  // statements that were looked into
};

// The IR's kinds numbered by position, and then the two sorts of leaf.
template <class Kinds, class Indices>
struct term_kinds;
template <class... Kinds, std::size_t... Index>
struct term_kinds<kinds<Kinds...>, std::index_sequence<Index...>> {
  using type = kinds<kind<Kinds::op, Index>..., kind<ops::constant, sizeof...(Kinds)>,
                     kind<ops::variable, sizeof...(Kinds) + 1>>;
};

template <class Ir>
using declared_arithmetic = typename Ir::arithmetic;

// Whether the statement computes one scalar, and writes nothing.
template <class Ir>
bool is_expression(const Ir& ir, const statement_t<Ir>& statement) {
  const std::size_t kind = detail::kind_index(ir, statement);
  return kind != kind_table<Ir>::size && ir.pattern(statement).size() == 1 &&
         !has_blocks(ir, statement) && binds_only_scalars(ir, statement) &&
         own_effect(ir, statement) != effect::writes;
}

template <class Ir>
struct term_traits {
  static constexpr std::size_t constant_kind = kind_table<Ir>::size;
  static constexpr std::size_t variable_kind = constant_kind + 1;

  using node = term<Ir>;
  using type = scalar_type;
  using kinds =
      typename term_kinds<typename Ir::kinds, std::make_index_sequence<constant_kind>>::type;
  using arithmetic = boost::mp11::mp_eval_or<scalar_arithmetic<>, declared_arithmetic, Ir>;
  using where = site<node, type>;
  // A statement that a rule passes over still runs, if anything needs it.
  static constexpr bool pure = true;
  static constexpr bool builds_verbatim = true;

  term_state<Ir>* state;

  const Ir& ir() const { return state->symbols.traits(); }
  const draft_node<Ir>& draft(const node& made) const { return state->drafts[made.draft - 1]; }

  std::size_t kind(const node& view) const {
    if (view.draft != 0) return draft(view).kind;
    if (view.definition != nullptr) return detail::kind_index(ir(), *view.definition);
    return ir().name_of(view.atom) ? variable_kind : constant_kind;
  }
  std::size_t arity(const node& view) const {
    if (view.draft != 0) return draft(view).operands.size();
    return view.definition != nullptr ? ir().operands(*view.definition).size() : 0;
  }
  node operand(const node& view, std::size_t index) const {
    if (view.draft != 0) return draft(view).operands[index];
    if (view.definition != &state->root && !is_empty(certificates(ir(), *view.definition))) {
      add_missing(state->certified, std::span(&view.definition, 1));
    }
    return {ir().operands(*view.definition)[index]};
  }
  bool same_payload(const node& first, const node& second) const {
    if (first.draft != 0 || second.draft != 0) return payload(first) == payload(second);
    return same_atom(ir(), first.atom, second.atom);
  }
  scalar value_of(const node& constant) const { return ir().value_of(constant.atom); }
  type type_of(const node& view) const {
    if (view.draft != 0) return draft(view).type;
    if (view.definition != nullptr) return *ir().type_of(ir().pattern(*view.definition)[0]);
    // No number has this type, so no guard mistakes an array for one.
    return state->symbols.type_of(view.atom).value_or(type{scalar_code::boolean, 0});
  }

  std::optional<node> look_through(const node& view) const {
    const std::optional<name_t<Ir>> name = view.draft != 0 ? std::nullopt : ir().name_of(view.atom);
    if (!name || view.definition != nullptr) return view;
    const statement_t<Ir>* definition = state->symbols.definition(*name);
    if (definition == nullptr || !is_expression(ir(), *definition)) return view;
    // What the definition read may have been written, or consumed, since.
    if (own_effect(ir(), *definition) != effect::none) return view;
    for (const auto& operand : ir().operands(*definition)) {
      if (!state->symbols.type_of(operand)) return view;
    }
    return node{view.atom, definition};
  }

  std::optional<node> make_constant(const scalar& value, const where& site) const {
    const std::optional<scalar> held = value.to(site.type);
    return held ? std::optional(node{ir().make_constant(*held)}) : std::nullopt;
  }
  node build(std::size_t kind, std::span<node> operands, const where& site) const {
    return add({kind, site.type, to_vector<node>(operands), nullptr});
  }
  node rebuild(const node& view, std::span<node> operands) const {
    return add({kind(view), type_of(view), to_vector<node>(operands), payload(view)});
  }
  std::size_t checkpoint() const { return state->drafts.size(); }
  void rollback(std::size_t count) const {
    while (state->drafts.size() > count) state->drafts.pop_back();
  }

 private:
  const statement_t<Ir>* payload(const node& view) const {
    return view.draft != 0 ? draft(view).origin : view.definition;
  }
  node add(draft_node<Ir> made) const {
    state->drafts.push_back(std::move(made));
    return {{}, nullptr, state->drafts.size()};
  }
};

// Emits the drafts that `result` reaches, and binds the root's name to it.
template <class Ir>
void emit_term(const term_state<Ir>& state, const term<Ir>& result, builder<Ir>& out) {
  const Ir& ir = out.traits();
  const binding_t<Ir> target = ir.pattern(state.root)[0];
  std::vector<bool> reached(result.draft + 1);
  name_marks<name_t<Ir>> still_mentioned;
  const auto reach = [&](const term<Ir>& part) {
    reached[part.draft] = true;
    if (part.draft != 0 || state.certified.empty()) return;
    if (const std::optional<name_t<Ir>> name = ir.name_of(part.atom)) still_mentioned.add(*name);
  };
  reach(result);
  for (std::size_t i = result.draft; i > 0; --i) {
    if (!reached[i]) continue;
    for (const term<Ir>& operand : state.drafts[i - 1].operands) reach(operand);
  }

  std::vector<atom_t<Ir>> atoms(result.draft + 1);
  for (std::size_t i = 1; i <= result.draft; ++i) {
    if (!reached[i]) continue;
    const draft_node<Ir>& made = state.drafts[i - 1];
    statement_parts<Ir> parts{.pattern = {i == result.draft ? target : out.fresh(made.type)}};
    for (const term<Ir>& operand : made.operands) {
      parts.operands.push_back(operand.draft != 0 ? atoms[operand.draft] : operand.atom);
    }
    if (made.origin != nullptr) add_missing(parts.certificates, certificates(ir, *made.origin));
    atoms[i] = out.atom_of(parts.pattern[0]);
    out.append(made.origin != nullptr ? ir.rebuild(*made.origin, std::move(parts))
                                      : build_kind(ir, made.kind, std::move(parts)));
  }
  if (result.draft == 0) out.bind(target, result.atom);

  for (const statement_t<Ir>* passed : state.certified) {
    if (still_mentioned.contains(ir.bound_name(ir.pattern(*passed)[0]))) continue;
    out.certify(certificates(ir, *passed));
  }
}

// The rule at the root is the last to be announced.
struct last_rule {
  const rule_info* rule = nullptr;
  void on_rewrite(const rule_info& fired) { rule = &fired; }
};

// The rule that applied, if any.
template <const auto& Rules, class Ir, class Context>
const rule_info* apply_patterns(const statement_t<Ir>& statement, const symbol_table<Ir>& symbols,
                                builder<Ir>& out, Context* context, std::size_t proof_steps) {
  const Ir& ir = symbols.traits();
  if (!is_expression(ir, statement)) return nullptr;
  term_state<Ir> state{symbols, statement};
  const term<Ir> root{out.atom_of(ir.pattern(statement)[0]), &statement};
  last_rule fired;
  const std::optional<term<Ir>> result =
      graft::apply<Rules>(root, term_traits<Ir>{&state}, budget{.proof_steps = proof_steps},
                          graft::detail::context_option<Context>{context}, observed_by(fired));
  // A result that is the root itself would bind the name to itself.
  if (!result || result->definition == &statement) return nullptr;
  emit_term(state, *result, out);
  return fired.rule;
}

}  // namespace graft::block::detail
