// The cheapest cover, by dynamic programming from the leaves up. Each node gets a *row* of labels:
// for each class, the tile that gives it at the least cost. A *chain tile* asks for its own root in
// another class; a row is *closed* once none of those makes a label cheaper.
//
// Work that must be done just once, or just here, cannot be left to a user of a folded class. So a
// node that is shared or has effects gets two rows. The inner one is as usual. The outer one, which
// users see, starts from the other classes of the inner one: for a shared node, from only one.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include <graft/search/detail/numbered_term.hpp>
#include <graft/search/detail/tile_plans.hpp>

namespace graft::detail {

struct cover_label {
  static constexpr std::uint64_t infinite = UINT64_MAX;
  static constexpr int from_inner_row = -2;

  constexpr bool exists() const { return total != infinite; }

  // With its operands'. Costs and counts of operands have 32 bits, and a shared node adds only its
  // chain tiles to a user, so this is far from overflow.
  std::uint64_t total = infinite;
  std::uint32_t own = 0;
  int action = resolved::none;
};

template <class Ir>
class cover {
 public:
  cover(const Ir& ir, const view_t<Ir>& root, std::span<const tile_plan> plans,
        std::span<const class_info> classes)
      : term(ir, root), ir_(ir), plans_(plans), classes_(classes), rows_(term.size()) {
    labels_.reserve(term.size() * classes.size());
  }

  bool effects_in(node_number node) const { return has_effects(ir_, term[node].view); }
  // No tile reaches into such a node. A leaf without effects is no work to share.
  bool is_cut(node_number node) const {
    return term[node].is_shared && (term[node].arity != 0 || effects_in(node));
  }

  // Labelling a node: `begin`, then `offer` for each match that `fits`, then `finish`.

  void begin(node_number node) {
    rows_[node] = add_row();
    chains_.clear();
  }

  // Whether the tile would lower each shared node once, and keep effects in their order.
  bool fits(node_number node, const tile_plan& plan) const {
    if (!term[node].is_open && !plan.is_chain() && !plan.steps.empty()) return false;
    bool has_delayed = false;  // a covered node has effects, which wait for the tile's result
    return walk(node, plan, [&](const tile_step& step, node_number at) {
      if (step.what == tile_step::enter) return !is_cut(at);
      if (!effects_in(at)) return true;
      if (step.what == tile_step::leave) return has_delayed = true;
      if (step.asked == resolved::none || has_delayed) return false;
      return !step.is_lazy || plan.is_built || kind_of(step.asked) == class_kind::code;
    });
  }

  void offer(node_number node, int action, std::uint32_t cost) {
    const tile_plan& plan = plan_of(action);
    if (plan.is_chain()) return chains_.push_back({0, cost, action});
    std::uint64_t total = cost;
    const bool is_complete =
        for_each_operand(node, plan, [&](const tile_step& step, node_number at) {
          const cover_label& operand = labels_[label_for(at, step.asked)];
          total += operand.total;
          return operand.exists();
        });
    cover_label& best = labels_[label_for(node, plan.given)];
    if (is_complete && total < best.total) best = {total, cost, action};
  }

  void finish(node_number node) {
    close(rows_[node]);
    if (!is_cut(node) && !effects_in(node)) return;
    const std::size_t inner = rows_[node];
    const std::size_t outer = rows_[node] = add_row();
    if (is_cut(node)) return hold_only(best_home(inner, outer), outer);
    for (std::size_t i = 0; i < classes_.size(); ++i) {
      if (labels_[inner + i].exists() && classes_[i].kind != class_kind::folded)
        labels_[outer + i] = {labels_[inner + i].total, 0, cover_label::from_inner_row};
    }
    close(outer);
  }

  // Reading the result. Labels are known by their numbers.

  std::size_t label_count() const { return labels_.size(); }
  std::size_t label_for(node_number node, int wanted) const {
    return rows_[node] + static_cast<std::size_t>(wanted);
  }
  const cover_label& label(std::size_t number) const { return labels_[number]; }
  // For one that is `from_inner_row`.
  std::size_t inner_label(std::size_t number) const { return number - classes_.size(); }
  // The label that a tile's operand has: a chain tile's is in its own row.
  std::size_t operand_label(std::size_t user, const tile_step& step, node_number operand) const {
    if (step.parent != resolved::none) return label_for(operand, step.asked);
    return user - user % classes_.size() + static_cast<std::size_t>(step.asked);
  }
  // Whether other users may want the same value.
  bool is_reused(node_number node, std::size_t number) const {
    return term[node].is_shared && number >= rows_[node] &&
           classes_[number - rows_[node]].can_be_shared();
  }
  bool has_any_label(node_number node) const {
    return std::ranges::any_of(row_at(rows_[node]), &cover_label::exists);
  }
  const tile_plan& plan_of(int action) const { return plans_[static_cast<std::size_t>(action)]; }

  // Calls `visit(step, operand)` for each operand that the tile lowers, until it gives false.
  template <class Visit>
  bool for_each_operand(node_number node, const tile_plan& plan, const Visit& visit) const {
    return walk(node, plan, [&](const tile_step& step, node_number at) {
      return step.asked == resolved::none || visit(step, at);
    });
  }

  const numbered_term<Ir> term;

 private:
  template <class Visit>
  bool walk(node_number node, const tile_plan& plan, const Visit& visit) const {
    node_number covered[max_positions];
    covered[0] = node;
    for (const tile_step& step : plan.steps) {
      if (step.parent == resolved::none) return visit(step, node);
      const node_number parent = covered[step.parent];
      const auto first = static_cast<std::size_t>(step.index);
      const std::size_t end = step.what == tile_step::rest ? term[parent].arity : first + 1;
      for (std::size_t index = first; index < end; ++index) {
        const node_number at = term.operand(parent, index);
        if (step.what == tile_step::enter) covered[step.position] = at;
        if (!visit(step, at)) return false;
      }
    }
    return true;
  }

  class_kind kind_of(int number) const { return classes_[static_cast<std::size_t>(number)].kind; }

  std::size_t add_row() {
    for (std::size_t i = 0; i < classes_.size(); ++i) labels_.emplace_back();
    return labels_.size() - classes_.size();
  }
  std::span<const cover_label> row_at(std::size_t row) const {
    return std::span(labels_).subspan(row, classes_.size());
  }

  // No cost is negative and only a lower one replaces a label, so chains never form a cycle.
  void close(std::size_t row) {
    for (bool changed = true; changed;) {
      changed = false;
      for (const cover_label& chain : chains_) {
        const tile_plan& plan = plan_of(chain.action);
        const cover_label& from = labels_[row + static_cast<std::size_t>(plan.chain_from)];
        cover_label& to = labels_[row + static_cast<std::size_t>(plan.given)];
        if (!from.exists() || from.total + chain.own >= to.total) continue;
        to = {from.total + chain.own, chain.own, chain.action};
        changed = true;
      }
    }
  }

  // The node is paid for whatever its users choose, so it is free to them. `home` may be no class.
  void hold_only(std::size_t home, std::size_t outer) {
    for (std::size_t i = 0; i < classes_.size(); ++i)
      labels_[outer + i] =
          i == home ? cover_label{0, 0, cover_label::from_inner_row} : cover_label{};
    close(outer);
  }

  // The class to keep a shared node in: of those that lead to the most classes, the one with which
  // these cost least. It overwrites the outer row.
  std::size_t best_home(std::size_t inner, std::size_t outer) {
    std::size_t best = classes_.size();
    std::size_t most_reached = 0;
    std::uint64_t least_sum = 0;
    for (std::size_t home = 0; home < classes_.size(); ++home) {
      if (!labels_[inner + home].exists() || !classes_[home].can_be_shared()) continue;
      hold_only(home, outer);
      std::size_t reached = 0;
      std::uint64_t sum = 0;
      for (const cover_label& own : row_at(outer)) {
        if (!own.exists()) continue;
        ++reached;
        sum += labels_[inner + home].total + own.total;
      }
      if (reached < most_reached || (reached == most_reached && sum >= least_sum)) continue;
      best = home;
      most_reached = reached;
      least_sum = sum;
    }
    return best;
  }

  const Ir& ir_;
  std::span<const tile_plan> plans_;
  std::span<const class_info> classes_;
  std::vector<std::size_t> rows_;  // by node: the number of the first label that its users see
  std::vector<cover_label> labels_;
  std::vector<cover_label> chains_;  // the chain tiles that match the node being labelled
};

}  // namespace graft::detail
