// Chooses the cheapest node of each class, and builds the term that the choices spell.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include <graft/search/detail/term_egraph.hpp>
#include <graft/search/detail/wide_size.hpp>
#include <graft/search/extraction_costs.hpp>

namespace graft::detail::eqsat {

// By leader, a node of its class. No class depends on itself.
using choices = std::vector<id>;

template <class Ir, class Function>
class pricer {
 public:
  using cost = cost_t<Function, Ir>;

  constexpr pricer(term_egraph<Ir>& graph, const Function& function)
      : graph_(graph), function_(function) {}

  // `operand_cost` is given each written operand.
  template <class OperandCost>
  constexpr cost of(id node, const OperandCost& operand_cost) {
    const extent covers = graph_.head_of(node).covers;
    if (covers == extent::binder) return fold_view<cost>(graph_.ir(), graph_.model(node), *this);
    operands_.truncate(0);
    for (const id operand : graph_.written(node)) operands_.push(operand_cost(operand));
    if (covers == extent::hidden) {
      while (operands_.size() < arity(graph_.ir(), graph_.model(node))) operands_.push(cost{});
    }
    return (*this)(graph_.model(node), {operands_.data(), operands_.size()});
  }

  constexpr cost operator()(const view_t<Ir>& node, std::span<const cost> operands) const {
    return function_(node, operands);
  }

 private:
  term_egraph<Ir>& graph_;
  const Function& function_;
  stack<cost, 4> operands_;
};

// The nodes of the term that `root` spells, operands first.
constexpr std::vector<id> nodes_below(const congruence& graph, id root) {
  std::vector<char> is_part(root + 1, 0);
  std::vector<id> parts;
  is_part[root] = 1;
  for (id node = root + 1; node-- > 0;) {
    if (is_part[node] == 0) continue;
    parts.push_back(node);
    for (const id operand : graph.written(node)) is_part[operand] = 1;
  }
  std::reverse(parts.begin(), parts.end());
  return parts;
}

template <class Cost>
struct priced_choices {
  choices chosen;
  std::vector<Cost> costs;  // by leader
};

// Knuth's generalisation of Dijkstra's algorithm: classes are settled from the cheapest up, and a
// node is priced once, when its last operand is. Of two that cost the same, the older wins.
template <class Ir, class Function>
constexpr auto choose_cheapest(term_egraph<Ir>& graph, const Function& function) {
  using cost = cost_t<Function, Ir>;
  struct offer {
    cost price;
    id node;
  };
  const auto is_worse = [](const offer& first, const offer& second) {
    return second.price < first.price ||
           (!(first.price < second.price) && second.node < first.node);
  };
  priced_choices<cost> best{choices(graph.size(), no_id), std::vector<cost>(graph.size(), cost{})};
  pricer<Ir, Function> prices(graph, function);
  std::vector<offer> offers;
  std::vector<char> is_settled(graph.size(), 0);  // until then, `best` has a class's best offer
  const auto make_offer = [&](id node) {
    const id leader = graph.find(node);
    if (is_settled[leader] != 0) return;
    offer own{prices.of(node, [&](id operand) -> cost { return best.costs[graph.find(operand)]; }),
              node};
    if (best.chosen[leader] != no_id && is_worse(own, {best.costs[leader], best.chosen[leader]}))
      return;
    best.chosen[leader] = node;
    best.costs[leader] = own.price;
    offers.push_back(std::move(own));
    std::push_heap(offers.begin(), offers.end(), is_worse);
  };
  const groups<id> users = graph.find_users();
  std::vector<id> unsettled(graph.size(), 0);
  for (id node = 0; node < graph.size(); ++node) {
    unsettled[node] = static_cast<id>(graph.written(node).size());
    if (graph.is_live(node) && unsettled[node] == 0) make_offer(node);
  }
  while (!offers.empty()) {
    std::pop_heap(offers.begin(), offers.end(), is_worse);
    const id leader = graph.find(offers.back().node);
    offers.pop_back();
    if (std::exchange(is_settled[leader], 1) != 0) continue;
    for (const id user : users[leader]) {
      if (--unsettled[user] == 0) make_offer(user);
    }
  }
  return best;
}

// The classes that the choices reach from a leader, operands first.
constexpr std::vector<id> chosen_classes(congruence& graph, const choices& chosen, id root) {
  struct frame {
    id leader;
    std::size_t next;
  };
  std::vector<char> seen(graph.size(), 0);
  std::vector<id> order;
  std::vector<frame> frames{{root, 0}};
  while (!frames.empty()) {
    frame& top = frames.back();
    const std::span<const id> operands = graph.written(chosen[top.leader]);
    if (top.next == operands.size()) {
      order.push_back(top.leader);
      frames.pop_back();
    } else if (const id next = graph.find(operands[top.next++]); seen[next] == 0) {
      seen[next] = 1;
      frames.push_back({next, 0});
    }
  }
  return order;
}

// A subterm that was added and is chosen whole comes back as the same handle.
template <class Ir>
constexpr node_t<Ir> build_chosen(term_egraph<Ir>& graph, const choices& chosen, id root) {
  struct part {
    std::size_t uses = 0;
    std::optional<node_t<Ir>> built;  // none if the node's own term will do
  };
  const std::vector<id> order = chosen_classes(graph, chosen, root);
  std::vector<id> places(graph.size(), 0);
  std::vector<part> parts(order.size());
  for (std::size_t i = 0; i < order.size(); ++i) {
    places[order[i]] = static_cast<id>(i);
    for (const id operand : graph.written(chosen[order[i]]))
      ++parts[places[graph.find(operand)]].uses;
  }
  ++parts.back().uses;
  const auto take = [&](id leader) -> node_t<Ir> {
    part& own = parts[places[leader]];
    if (!own.built) return operand_copy(graph.ir(), graph.term(chosen[leader]));
    if (--own.uses == 0) return *std::move(own.built);
    return operand_copy(graph.ir(), borrow(graph.ir(), *own.built));
  };
  std::vector<node_t<Ir>> operands;
  for (const id leader : order) {
    const id node = chosen[leader];
    bool is_unchanged = graph.has_term(node);
    for (const id operand : graph.written(node)) {
      const id own = graph.find(operand);
      is_unchanged = is_unchanged && chosen[own] == operand && !parts[places[own]].built;
    }
    if (is_unchanged) continue;
    operands.clear();
    for (const id operand : graph.written(node)) operands.push_back(take(graph.find(operand)));
    parts[places[leader]].built.emplace(graph.assemble(node, operands));
  }
  return take(root);
}

// Whatever the cost does, the result is never dearer than the term that `root` spells.
template <class Ir, class Function>
constexpr extraction<node_t<Ir>, cost_t<Function, Ir>> extract(term_egraph<Ir>& graph, id root,
                                                               const Function& function) {
  using cost = cost_t<Function, Ir>;
  priced_choices<cost> best = choose_cheapest(graph, function);
  const id leader = graph.find(root);
  const cost lowest = best.costs[leader];
  pricer<Ir, Function> prices(graph, function);
  std::vector<cost>& given = best.costs;  // now by node
  for (const id node : nodes_below(graph, root))
    given[node] = prices.of(node, [&](id operand) -> cost { return given[operand]; });
  if (lowest < given[root]) return {build_chosen(graph, best.chosen, leader), lowest, true};
  return {own(graph.ir(), graph.term(root)), given[root], true};
}

// Sizes that `term_size` would stop counting still rank terms, though no longer exactly.
template <class Ir>
constexpr extraction<node_t<Ir>, std::size_t> extract(term_egraph<Ir>& graph, id root,
                                                      term_size /*cost*/) {
  extraction<node_t<Ir>, wide_size> best = extract(graph, root, wide_term_size{});
  const bool is_exact = best.cost.exponent == 0;
  return {std::move(best.node), is_exact ? best.cost.digits : SIZE_MAX, is_exact};
}

}  // namespace graft::detail::eqsat
