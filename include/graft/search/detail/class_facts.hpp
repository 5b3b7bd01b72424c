// An analysis of terms as one of classes: a class's fact is the `meet` of those of its nodes.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include <graft/rewrite/facts.hpp>
#include <graft/search/detail/term_egraph.hpp>
#include <graft/search/eclass_analysis.hpp>

namespace graft::detail::eqsat {

template <class Analysis, class Ir>
class class_facts {
 public:
  using fact = typename Analysis::fact;

  constexpr explicit class_facts(const Analysis& analysis) : analysis_(&analysis) {}

  // For a leader at the last update.
  constexpr const fact& of(id leader) const { return *known_[leader]; }

  // After a repair, catches up with what has been added and merged. Gives the work that it took.
  constexpr std::size_t update(term_egraph<Ir>& graph) {
    const auto old_size = static_cast<id>(known_.size());
    known_.resize(graph.size(), std::nullopt);
    changes_.assign(graph.size(), 0);
    work_ = 0;
    for (id old = 0; old < old_size; ++old) {
      if (known_[old] && graph.find(old) != old)
        learn(graph, graph.find(old), *std::exchange(known_[old], std::nullopt));
    }
    // Written operands are older than their user, so their classes have facts by its turn.
    for (id node = 0; node < graph.size(); ++node) {
      if (graph.changed(node) == graph.now() || (node >= old_size && graph.is_live(node)) ||
          !known_[graph.find(node)])
        visit(graph, node);
    }
    if (improved_.empty()) return work_;
    const groups<id> users = graph.find_users();
    for (std::size_t next = 0; next < improved_.size(); ++next) {
      for (const id user : users[improved_[next]]) visit(graph, user);
    }
    improved_.clear();
    return work_;
  }

 private:
  // Around a cycle, bounds can tighten for ever. Every fact on the way is true, so one update
  // passes on only this many changes of a class.
  static constexpr std::uint8_t most_changes = 8;

  constexpr void visit(term_egraph<Ir>& graph, id node) {
    ++work_;
    const view_t<Ir> term = graph.term(node);
    // Operands in the graph are not the term's if it is opaque, or a constructor has changed it.
    if (graph.head_of(node).covers != extent::node ||
        !same_head(graph.ir(), term, graph.model(node)))
      return learn(graph, graph.find(node), of_term(graph.ir(), term));
    operands_.truncate(0);
    for (const id operand : graph.written(node)) operands_.push(of(graph.find(operand)));
    learn(graph, graph.find(node),
          (*analysis_)(term, std::span<const fact>(operands_.data(), operands_.size())));
  }

  constexpr fact of_term(const Ir& ir, const view_t<Ir>& term) {
    const auto analyse = [&](const view_t<Ir>& part, std::span<const fact> operands) -> fact {
      ++work_;
      return (*analysis_)(part, operands);
    };
    return fold_view<fact>(ir, term, analyse);
  }

  constexpr void learn(term_egraph<Ir>& graph, id leader, fact found) {
    std::optional<fact>& known = known_[leader];
    if (known) {
      found = analysis_->meet(*known, found);
      if (found == *known) return;
      graph.note_improved(leader);
      if (changes_[leader] < most_changes) {
        ++changes_[leader];
        improved_.push_back(leader);
      }
    }
    known = std::move(found);
  }

  const Analysis* analysis_;
  std::vector<std::optional<fact>> known_;  // by leader
  std::vector<std::uint8_t> changes_;
  std::vector<id> improved_;
  stack<fact, 4> operands_;
  std::size_t work_ = 0;
};

}  // namespace graft::detail::eqsat
