// Applies one match to the e-graph: runs its decision, builds its result, and merges that with the
// root.
//
// Guards and lambdas are written for the user's IR, so they are shown real terms: for a wildcard,
// the smallest of its class. That makes each merge an instance of its rule, and so as sound as the
// rule is.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include <graft/match/detail/given_fields.hpp>
#include <graft/search/detail/egraph_target.hpp>
#include <graft/search/detail/rule_facts.hpp>
#include <graft/search/detail/variant_rows.hpp>

namespace graft::detail::eqsat {

template <class Ir, class Context, class Facts>
class applier {
 public:
  using traits = rule_traits<Ir, Facts>;
  using row = variant_row<traits, Context>;
  using matched_place = match_register<index_traits<Ir>>;

  constexpr applier(term_egraph<Ir>& graph, Facts& facts, Context* context,
                    const action<traits, Context>* actions)
      : graph_(graph),
        facts_(facts),
        shared_(traits(graph.ir(), facts), context),
        actions_(actions) {}

  // For the matches that follow.
  constexpr void set_root(const member_index<Ir>& index, const member& root) {
    index_ = {&index};
    root_ = root.node;
    origin_ = graph_.origin(root_);
    type_ = graph_.head_at(root.head).type;
  }

  GRAFT_NOINLINE constexpr void apply(const row& variant, const matched_place* matched) {
    match_state<traits, Context> match(shared_, graph_.term_at(origin_), type_);
    if (variant.needs == sight::terms) return decide_on_terms(variant, matched, match);
    show_heads(variant, matched);
    decide(variant, matched, match);
  }

  // For a variant with nothing to decide, whose result is a constant of the program.
  template <class Action>
  GRAFT_INLINE constexpr void apply_folded(const row& variant, Action result,
                                           const matched_place* matched) {
    match_state<traits, Context> match(shared_, graph_.term_at(origin_), type_);
    if constexpr (typed_ir<Ir>) {
      GRAFT_UNROLL
      for (int slot = 0; slot < variant.slot_count; ++slot)
        match.nodes[slot] = graph_.model_at(member_at(matched[variant.slot_positions[slot]]).head);
    }
    const id made = build_in_graph(variant, result, matched, match, spelling::any);
    if (!is_news(made, matched)) return;
    if (graph_.explains()) return apply(variant, matched);
    graph_.merge(root_, made, {});
  }

 private:
  using state = match_state<traits, Context>;
  using position_set = std::uint64_t;

  static constexpr position_set only(int position) { return position_set{1} << position; }
  constexpr const member& member_at(const matched_place& own) const {
    return index_.index->at(own.node);
  }

  constexpr void show_heads(const row& variant, const matched_place* matched) {
    for (int at = 0; at < variant.position_count; ++at)
      shown_[at].node = graph_.model_at(member_at(matched[at]).head);
  }

  constexpr void decide(const row& variant, const matched_place* matched, state& match) {
    for (int slot = 0; slot < variant.slot_count; ++slot)
      match.nodes[slot] = shown_[variant.slot_positions[slot]].node;
    const int arm = variant.choose_arm != nullptr ? variant.choose_arm(match, shown_) : 0;
    if (arm != resolved::none) fire(variant, arm, matched, match);
  }

  GRAFT_NOINLINE constexpr void decide_on_terms(const row& variant, const matched_place* matched,
                                                state& match) {
    show_heads(variant, matched);
    facts_.captures.clear();
    position_set started = 0;
    position_set done = 0;
    for (int slot = 0; slot < variant.slot_count; ++slot) {
      const int at = variant.slot_positions[slot];
      if (!show_term(variant, matched, at, started, done)) return;
      facts_.captures.push_back({loaded(shown_[at].node), matched[at].node.leader});
    }
    if (variant.builds_term) match.origin = graph_.term(root_);
    if (variant.local_nodes == 0) return decide(variant, matched, match);
    list_state<traits> locals(variant.local_nodes);
    match.lists = &locals;
    decide(variant, matched, match);
  }

  // Makes the term at a position: the pattern from there down, with a term for each wildcard. False
  // if a constructor makes something else of it. In a cycle, a capture can be part of itself.
  constexpr bool show_term(const row& variant, const matched_place* matched, int at,
                           position_set& started, position_set& done) {
    if ((started & only(at)) != 0) return (done & only(at)) != 0;
    started |= only(at);
    const position_row& here = variant.positions[at];
    if (here.same_as != at) {
      if (!show_term(variant, matched, here.same_as, started, done)) return false;
      shown_[at].node = shown_[here.same_as].node;
    } else if (here.arity == 0) {
      shown_[at].node = graph_.term(leaf_at(here, matched[at]));
    } else {
      std::vector<node_t<Ir>> operands;
      for (int next = here.first; next < here.first + here.arity; ++next) {
        if (!show_term(variant, matched, next, started, done)) return false;
        operands.push_back(operand_copy(graph_.ir(), loaded(shown_[next].node)));
      }
      const id node = member_at(matched[at]).node;
      shown_[at].node = borrow(graph_.ir(), built_[at].emplace(graph_.assemble(node, operands)));
      if (!same_head(graph_.ir(), loaded(shown_[at].node), graph_.model(node))) return false;
    }
    done |= only(at);
    return true;
  }

  constexpr id leaf_at(const position_row& here, const matched_place& own) {
    return here.is_chosen ? member_at(own).node : graph_.smallest(own.node.leader);
  }

  // The same as a node that spells it, or `no_id`.
  constexpr id spell(const row& variant, const matched_place* matched, int at, matched_place* spelt,
                     position_set& started) {
    id& node = spelt[at].node.leader;
    if ((started & only(at)) != 0) return node;
    started |= only(at);
    node = no_id;
    const position_row& here = variant.positions[at];
    if (here.same_as != at) return node = spell(variant, matched, here.same_as, spelt, started);
    if (here.arity == 0) return node = leaf_at(here, matched[at]);
    stack<id, 4> operands;
    for (int next = here.first; next < here.first + here.arity; ++next) {
      operands.push(spell(variant, matched, next, spelt, started));
      if (operands.top() == no_id) return no_id;
    }
    return node = graph_.respell(member_at(matched[at]).node, {operands.data(), operands.size()});
  }

  template <class Action>
  GRAFT_INLINE constexpr id build_in_graph(const row& variant, const Action& result,
                                           const matched_place* matched, state& match,
                                           spelling how) {
    outcome<index_traits<Ir>> out{};
    const egraph_target<Ir> target{{&index_}, &graph_, matched, variant.slot_positions,
                                   origin_,   how};
    return run_steps(target, result, match, out) == flow::done ? out.held.leader : no_id;
  }

  GRAFT_NOINLINE constexpr id build_as_term(const row& variant,
                                            const action<traits, Context>& result,
                                            const matched_place* matched, state& match,
                                            spelling how) {
    const subject<traits> root = existing_root<traits>(match.origin, graph_.head_of(root_).entry);
    match.root = &root;
    outcome<traits> out{};
    const flow went = run_steps(plain_target<traits>{&shared_.ir}, result, match, out);
    match.root = nullptr;
    if (went != flow::done) return no_id;
    std::vector<known_term<Ir>> captures;
    captures.reserve(static_cast<std::size_t>(variant.slot_count));
    for (int slot = 0; slot < variant.slot_count; ++slot)
      captures.push_back(
          {loaded(match.nodes[slot]), matched[variant.slot_positions[slot]].node.leader});
    return graph_.add_result(out.take(), captures, how);
  }

  constexpr id build(const row& variant, const action<traits, Context>& result,
                     const matched_place* matched, state& match, spelling how) {
    return variant.builds_term ? build_as_term(variant, result, matched, match, how)
                               : build_in_graph(variant, result, matched, match, how);
  }

  // A result of another type is dropped: the users of the class count on its type.
  GRAFT_INLINE constexpr bool is_news(id made, const matched_place* matched) {
    return made != no_id && graph_.find(made) != graph_.find(matched[0].node.leader) &&
           graph_.head_of(made).type == type_;
  }

  constexpr void fire(const row& variant, int arm, const matched_place* matched, state& match) {
    const action<traits, Context>& result = actions_[variant.first_action + arm];
    const id made = build(variant, result, matched, match, spelling::any);
    if (!is_news(made, matched)) return;
    if (graph_.explains()) return merge_with_proof(variant, result, matched, match);
    graph_.merge(root_, made, {});
  }

  // A step of a proof goes from exactly the pattern to exactly the result. Only the few matches
  // that merge something are spelt out so.
  GRAFT_NOINLINE constexpr void merge_with_proof(const row& variant,
                                                 const action<traits, Context>& result,
                                                 const matched_place* matched, state& match) {
    matched_place spelt[max_positions];
    position_set started = 0;
    const id from = spell(variant, matched, 0, spelt, started);
    const id to = from != no_id ? build(variant, result, spelt, match, spelling::exact) : no_id;
    if (to != no_id) graph_.merge(from, to, {result.rule});
  }

  term_egraph<Ir>& graph_;
  Facts& facts_;
  environment<traits, Context> shared_;
  const action<traits, Context>* actions_;
  index_traits<Ir> index_{};
  id root_ = 0;
  id origin_ = 0;
  [[no_unique_address]] type_t<Ir> type_{};
  std::optional<node_t<Ir>> built_[max_positions];
  match_register<traits> shown_[max_positions]{};
};

}  // namespace graft::detail::eqsat
