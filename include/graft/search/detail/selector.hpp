// One run of `graft::lower`: labels the term, and then runs the results of the cheapest cover. A
// label keeps only the number of its tile, so the node is searched again for that tile's captures.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include <graft/ir/print.hpp>
#include <graft/search/detail/cover.hpp>
#include <graft/search/detail/tile_results.hpp>
#include <graft/search/lowering_result.hpp>

namespace graft::detail {

// The node and the operators of its operands. The whole term could be vast.
template <class Ir>
std::string outline_of(const Ir& ir, const numbered_term<Ir>& term, node_number node) {
  constexpr std::size_t most_operands = 8;  // enough to know a call by, on one line
  std::string text;
  append_head(text, ir, term[node].view);
  if (term[node].arity == 0) return text;
  for (std::size_t i = 0; i < term[node].arity && i < most_operands; ++i) {
    const auto& operand = term[term.operand(node, i)];
    text += operand.arity == 0 ? " " : " (";
    append_head(text, ir, operand.view);
    if (operand.arity != 0) text += " ...)";
  }
  return '(' + text + (term[node].arity > most_operands ? " ...)" : ")");
}

template <const auto& Tiles, class Ir, class Context, class Target>
class selector {
  using value = lowered_value<Tiles>;
  using match_type = match_state<Ir, Context>;
  using built = built_results<Tiles, Ir, Context, Target>;
  static constexpr std::span<const class_info> classes = classes_of<Tiles>::all;

 public:
  selector(const Ir& ir, Context* context, const Target& target, const view_t<Ir>& root)
      : shared_(ir, context, tries_),
        target_(target),
        cover_(shared_.ir, root, tile_plans<Tiles>::all, classes) {}

  template <int Goal>
  lowering_result<std::variant_alternative_t<Goal, value>, view_t<Ir>> run() {
    for (const node_number node : cover_.term.bottom_up()) label(node);
    constexpr node_number root = numbered_term<Ir>::root;
    const std::size_t goal = cover_.label_for(root, Goal);
    if (!cover_.label(goal).exists()) {
      blame(root, Goal);
    } else if (reduce(root, goal)) {
      return {std::get<Goal>(std::move(values_.back())), cost_, std::nullopt};
    }
    return {std::nullopt, cost_, std::move(error_)};
  }

 private:
  // A handler without its type, so that the search is compiled once.
  struct any_handler {
    bool operator()(int action, match_type& match) const { return call(handler, action, match); }

    bool (*call)(const void*, int, match_type&);
    const void* handler;
  };

  template <class Handler>
  bool search(node_number node, const Handler& on_match) {
    return search_with(node, {[](const void* own, int action, match_type& match) -> bool {
                                return (*static_cast<const Handler*>(own))(action, match);
                              },
                              &on_match});
  }
  GRAFT_NOINLINE bool search_with(node_number node, any_handler on_match) {
    return search_node<Tiles, Context, bool>(
        shared_.ir, cover_.term[node].view, [&](const auto& search_of, subject<Ir>& root) {
          return search_of(static_cast<environment<Ir, Context>&>(shared_), root, on_match);
        });
  }

  static constexpr const auto& functions_for(int action) {
    return functions_of_tiles<Tiles, Ir, Context>.at[action];
  }

  // Nothing if the tile cannot be used here.
  std::optional<std::uint32_t> cost_of(node_number node, int action,
                                       const match_type& match) const {
    const tile_plan& plan = cover_.plan_of(action);
    if (!cover_.fits(node, plan)) return std::nullopt;
    if constexpr (is_target<Target>) {
      if (plan.is_built && !built::keeps_effects(action, match)) return std::nullopt;
    }
    return functions_for(action).cost(match);
  }

  void label(node_number node) {
    cover_.begin(node);
    search(node, [&](int action, const match_type& match) {
      if (const auto cost = cost_of(node, action, match)) cover_.offer(node, action, *cost);
      return false;
    });
    cover_.finish(node);
  }

  // Running results. Each task leaves the value of its label on top of `values_`.

  enum class stage : std::uint8_t { start, run, keep };
  struct task {
    std::size_t label;
    node_number node;
    stage next;
  };

  bool reduce(node_number root, std::size_t goal) {
    tasks_.push_back({goal, root, stage::start});
    while (!tasks_.empty()) {
      const task own = tasks_.back();
      tasks_.pop_back();
      if (own.next == stage::start) start(own);
      if (own.next == stage::run && !run_tile(own)) return false;
      if (own.next == stage::keep) {
        kept_.push_back(copy_of(values_.back()));
        kept_at_[own.label] = kept_.size();
      }
    }
    return true;
  }

  void start(const task& own) {
    if (cover_.is_reused(own.node, own.label)) {
      kept_at_.resize(cover_.label_count());
      if (kept_at_[own.label] != 0)
        return values_.push_back(copy_of(kept_[kept_at_[own.label] - 1]));
      tasks_.push_back({own.label, own.node, stage::keep});
    }
    const int action = cover_.label(own.label).action;
    if (action == cover_label::from_inner_row)
      return tasks_.push_back({cover_.inner_label(own.label), own.node, stage::start});
    tasks_.push_back({own.label, own.node, stage::run});
    const auto first = static_cast<std::ptrdiff_t>(tasks_.size());
    cover_.for_each_operand(
        own.node, cover_.plan_of(action), [&](const tile_step& step, node_number operand) {
          tasks_.push_back({cover_.operand_label(own.label, step, operand), operand, stage::start});
          return true;
        });
    std::reverse(tasks_.begin() + first, tasks_.end());
  }

  // Gives how many values the tile's operands have on top of `values_`.
  std::size_t find_operands(node_number node, const tile_plan& plan, lowered_captures<value>& out) {
    std::size_t count = 0;
    std::size_t offsets[max_slots];
    cover_.for_each_operand(node, plan, [&](const tile_step& step, node_number /*operand*/) {
      for (slot_mask left = step.slot_set & ~out.slot_set; left != 0; left &= left - 1)
        offsets[first_slot(left)] = count;
      out.slot_set |= step.slot_set;
      ++count;
      return true;
    });
    for (slot_mask left = out.slot_set; left != 0; left &= left - 1)
      out.first[first_slot(left)] = &values_[values_.size() - count + offsets[first_slot(left)]];
    return count;
  }

  bool run_tile(const task& own) {
    const cover_label& chosen = cover_.label(own.label);
    const tile_plan& plan = cover_.plan_of(chosen.action);
    lowered_captures<value> lowered;
    const std::size_t operands = find_operands(own.node, plan, lowered);
    std::optional<value> made;
    const bool matched = search(own.node, [&](int action, match_type& match) {
      if (action != chosen.action) return false;
      if (!plan.is_built) {
        made.emplace(functions_for(action).result(match, lowered));
      } else if constexpr (is_target<Target>) {
        if (auto node = built::build(target_, action, plan.given, match, lowered))
          made.emplace(*std::move(node));
      }
      return true;
    });
    if (!made) {
      fail(matched ? lowering_failure::refused : lowering_failure::unmatched, own.node, plan.given,
           plan.rule);
      return false;
    }
    for (std::size_t i = 0; i < operands; ++i) values_.pop_back();
    values_.push_back(*std::move(made));
    cost_ += chosen.own;
    return true;
  }

  // Errors.

  struct request {
    node_number node;
    int wanted;
  };

  // An operand with no cover at all that keeps a tile from the node. The smallest such tile is the
  // nearest to a general one, so its request says best what is missing; at a tie, one for the class
  // that the node is wanted in.
  std::optional<request> uncovered_operand(const request& user) {
    std::optional<request> found;
    std::pair<std::size_t, bool> least_rank{SIZE_MAX, true};
    const bool any_class = !cover_.has_any_label(user.node);
    search(user.node, [&](int action, const match_type& match) {
      const tile_plan& plan = cover_.plan_of(action);
      if (plan.is_chain() || (!any_class && plan.given != user.wanted) ||
          !cost_of(user.node, action, match))
        return false;
      cover_.for_each_operand(user.node, plan, [&](const tile_step& step, node_number operand) {
        if (cover_.has_any_label(operand)) return true;
        const std::pair rank{plan.steps.size(), step.asked != user.wanted};
        if (rank < least_rank) {
          found = {operand, step.asked};
          least_rank = rank;
        }
        return false;
      });
      return false;
    });
    return found;
  }

  GRAFT_COLD void blame(node_number root, int goal) {
    request culprit{root, goal};
    while (const std::optional<request> deeper = uncovered_operand(culprit)) culprit = *deeper;
    fail(lowering_failure::uncovered, culprit.node, culprit.wanted, nullptr);
  }

  GRAFT_COLD void fail(lowering_failure cause, node_number node, int wanted,
                       const rule_info* tile) {
    const std::string_view name = classes[static_cast<std::size_t>(wanted)].name;
    std::string text(tile == nullptr ? "no tile gives " : "the tile ");
    if (tile == nullptr) {
      text.append(name).append(" for ");
    } else {
      text.append(tile->name)
          .append(cause == lowering_failure::refused ? " has a result that is refused for "
                                                     : " no longer matches ");
    }
    text += outline_of(shared_.ir, cover_.term, node);
    // Either may be why a tile that matches is of no use.
    if (tile == nullptr && cover_.is_cut(node)) {
      text += ", which is shared";
    } else if (tile == nullptr && cover_.effects_in(node)) {
      text += ", which has effects";
    }
    error_.emplace(
        lowering_error<view_t<Ir>>{cause, cover_.term[node].view, name, tile, std::move(text)});
  }

  // A tile's rest stands last, so there is no search of lists to bound.
  try_limit tries_{SIZE_MAX};
  metered_environment<Ir, Context, try_limit, layout_of<Tiles>.has_lists> shared_;
  const Target& target_;
  cover<Ir> cover_;
  std::vector<task> tasks_;
  std::vector<value> values_;
  std::vector<value> kept_;           // of shared nodes
  std::vector<std::size_t> kept_at_;  // by label: one more than its place in `kept_`
  std::uint64_t cost_ = 0;
  std::optional<lowering_error<view_t<Ir>>> error_;
};

}  // namespace graft::detail
