// Carries out a plan for lets in two passes.
//
// The first works on the graph alone, and calls each binder that stays by an alias: its name and
// the number of binders of that name around it. A value only moves inwards, under higher numbers,
// so nothing is captured. The second builds the nodes, and spells each alias as its name unless
// that would capture.
#pragma once

#include <cstddef>
#include <optional>
#include <span>

#include <graft/bind/detail/images.hpp>
#include <graft/bind/detail/let_plan.hpp>
#include <graft/bind/detail/scoped_walk.hpp>

namespace graft::detail::lexical {

// A free name is its own alias. The others are numbered after the names.
class aliases {
 public:
  constexpr explicit aliases(number name_count) : name_count_(name_count), next_(name_count) {}

  constexpr number name_of(number alias) const {
    return alias < name_count_ ? alias : names_.get(alias - name_count_);
  }
  constexpr number inside(number alias) {
    if (inner_.get(alias) == none) {
      const number name = name_of(alias);
      names_[next_ - name_count_] = name;
      inner_[alias] = next_++;
    }
    return inner_.get(alias);
  }

  number_array<0> used;  // by alias: whether some variable has it

 private:
  number name_count_;
  number next_;
  number_array<none> names_;
  number_array<none> inner_;
};

// A meaning is twice an alias, or one more than twice the entry of an inlined value. The aside of a
// name is its innermost alias.
template <class Ir>
class inlining_pass : public plain_pass {
 public:
  // Such an IR shares equal results by itself.
  static constexpr std::size_t small_size = hash_consed_ir<Ir> ? 64 : 0;

  constexpr inlining_pass(term_graph<Ir>& graph, const let_plan<Ir>& plan, aliases& names,
                          node_stack<Ir>& shortened)
      : graph_(graph), plan_(plan), aliases_(names), shortened_(shortened), walk_(graph) {}

  constexpr number run(number root) { return walk_.run(root, *this); }

  constexpr void open(number node, std::size_t index, number& note, numbers done) {
    const number name = graph_.name(node, index);
    if (is_removed(node, index)) {
      // What a recursive let loses is unused, but for other values that it loses.
      return walk_.bind(name, graph_[node].what == role::let ? 2 * done[index] + 1 : 0);
    }
    if (note == none) note = aliases_.inside(walk_.aside(name) != 0 ? walk_.aside(name) : name);
    walk_.bind(name, 2 * note);
    walk_.set_aside(name, note);
  }

  constexpr number leave(number node, numbers operands, numbers notes) {
    const role what = graph_[node].what;
    if (what == role::variable) return variable(node);
    if (graph_.is_referrer(node)) return referrer(node, operands);
    if (binds(what))
      return plan_.removes_all(node) ? operands.back() : binder(node, operands, notes);
    for (std::size_t i = 0; i < operands.size(); ++i) {
      if (operands[i] != graph_.operand(node, i))
        return graph_.derive(graph_[node].node, node, what, operands, {});
    }
    return node;
  }

 private:
  constexpr bool is_removed(number node, std::size_t index) const {
    return graph_[node].what >= role::let && index < graph_[node].name_count &&
           plan_.removes(node, index);
  }

  constexpr number variable(number node) {
    const number meaning = walk_.meaning(graph_.name(node));
    if (meaning % 2 != 0) return meaning / 2;
    const number alias = meaning == 0 ? graph_.name(node) : meaning / 2;
    aliases_.used[alias] = 1;
    if (meaning == 0) return node;
    return graph_.derive(graph_[node].node, node, role::variable, {}, {&alias, 1});
  }

  constexpr number referrer(number node, numbers operands) {
    stack<number, 4> used;
    for (number i = 0; i < graph_[node].name_count; ++i) {
      const number meaning = walk_.meaning(graph_.name(node, i));
      // Only a value that is dropped can refer to a let that is inlined.
      used.push(meaning == 0 || meaning % 2 != 0 ? graph_.name(node, i) : meaning / 2);
      aliases_.used[used.top()] = 1;
    }
    return graph_.derive(graph_[node].node, node, role::referrer, operands,
                         {used.data(), used.size()});
  }

  constexpr number binder(number node, numbers operands, numbers notes) {
    stack<number, 8> kept_operands;
    stack<number, 8> kept_names;
    for (std::size_t i = 0; i < operands.size(); ++i) {
      if (!is_removed(node, i)) kept_operands.push(operands[i]);
    }
    for (std::size_t i = 0; i < notes.size(); ++i) {
      if (!is_removed(node, i)) kept_names.push(notes[i] != none ? notes[i] : graph_.name(node, i));
    }
    view_t<Ir> like = graph_[node].node;
    if constexpr (drops_bindings<Ir>) {
      const std::size_t held = shortened_.size();
      for (std::size_t i = notes.size(); i-- > 0;) {
        if (!is_removed(node, i)) continue;
        shortened_.push_owned(graph_.ir.without_binding(like, i));
        shortened_.collapse(held, 1);
        like = shortened_.top();
      }
    }
    return graph_.derive(like, kept_names.size() == notes.size() ? node : none, graph_[node].what,
                         {kept_operands.data(), kept_operands.size()},
                         {kept_names.data(), kept_names.size()});
  }

  term_graph<Ir>& graph_;
  const let_plan<Ir>& plan_;
  aliases& aliases_;
  node_stack<Ir>& shortened_;
  scoped_walk<Ir> walk_;
};

// An alias means 1 where it has a fresh name. The aside of a name is the innermost alias that is
// spelled so: no other can be free there, or this one would have been renamed.
template <class Ir>
class spelling_pass : public plain_pass {
 public:
  constexpr spelling_pass(term_graph<Ir>& graph, const aliases& names)
      : graph_(graph), aliases_(names), walk_(graph), images_(graph) {}

  constexpr std::optional<node_t<Ir>> run(number input, number inlined) {
    return images_.outcome(input, walk_.run(inlined, *this));
  }

  constexpr number known(number node) const { return graph_[node].origin == node ? node : none; }

  constexpr void open(number node, std::size_t index, number& note, numbers /*done*/) {
    const number alias = graph_.name(node, index);
    const number name = aliases_.name_of(alias);
    const number rival = walk_.aside(name) != 0 ? walk_.aside(name) : name;
    if (note == none && rival != alias && is_free_in_scope(rival, node, index)) {
      if (fresh_.get(alias) == none)
        fresh_[alias] = graph_.names.fresh(graph_.ir, graph_.names[name]);
      note = fresh_.get(alias);
    }
    walk_.bind(alias, note != none ? 1 : 0);
    if (note == none) walk_.set_aside(name, alias);
  }

  constexpr number leave(number node, numbers operands, numbers notes) {
    return images_.rebuilt(node, operands, notes, [&](number alias) {
      return walk_.meaning(alias) != 0 ? fresh_.get(alias) : none;
    });
  }

 private:
  constexpr bool is_free_in_scope(number alias, number node, std::size_t index) {
    if (aliases_.used.get(alias) == 0 || walk_.meaning(alias) != 0) return false;
    for (std::size_t i = 0; i < graph_[node].arity; ++i) {
      if (graph_.binds_in(node, index, i) &&
          walk_.maps.find(walk_.free.of(graph_.operand(node, i)), alias) != 0) {
        return true;
      }
    }
    return false;
  }

  term_graph<Ir>& graph_;
  const aliases& aliases_;
  scoped_walk<Ir> walk_;
  images<Ir> images_;
  number_array<none> fresh_;  // by alias
};

// `decide(plan)` fills in the plan, and says whether it removes anything.
template <class Ir, class Decide>
constexpr std::optional<node_t<Ir>> remove_lets(const Ir& ir, view_t<Ir> view,
                                                const Decide& decide) {
  static_assert(pure_ir<Ir> || effectful_ir<Ir>,
                "graft: moving a let's value needs `has_effects` or `pure` in the traits");
  term_graph<Ir> graph(ir);
  const number root = graph.add(view);
  let_plan<Ir> plan(graph);
  if (!graph[root].has_binder || !decide(plan)) return std::nullopt;
  aliases names(graph.names.size());
  node_stack<Ir> shortened(ir);
  const number inlined = inlining_pass<Ir>(graph, plan, names, shortened).run(root);
  return spelling_pass<Ir>(graph, names).run(root, inlined);
}

}  // namespace graft::detail::lexical
