// Strategies say where and how often rules apply, and compose.
//
//   using namespace graft::strategies;
//   auto result = graft::run(sequence(top_down(once<expand>), normal_form<algebra>), expr);
//
// A strategy either changes a term or does not apply. A function from a node to an optional node is
// a strategy too; so is, on an owned tree, one that changes a `node&` and says whether it has. One
// budget covers the whole run.
#pragma once

#include <concepts>
#include <cstddef>
#include <optional>
#include <type_traits>
#include <utility>

#include <graft/ir/detail/node_stack.hpp>
#include <graft/ir/walk.hpp>
#include <graft/rewrite/drivers.hpp>

namespace graft {
namespace detail {

struct strategy_base {};

// What strategies share during one `run`.
template <class Settings>
struct strategy_run {
  using traits = typename Settings::traits;
  using context_type = typename Settings::context_type;
  using view = view_t<traits>;
  using outcome = std::optional<node_t<traits>>;

  run_state<Settings>& state;

  template <class Strategy>
  constexpr outcome operator()(const Strategy& strategy, view root) const {
    if (state.spending.exhausted()) return std::nullopt;
    if constexpr (std::derived_from<Strategy, strategy_base>) {
      return strategy.apply(*this, root);
    } else {
      return call(strategy, root);
    }
  }

  constexpr view borrow(const node_t<traits>& node) const { return detail::borrow(ir(), node); }
  constexpr const traits& ir() const { return state.given.ir; }

 private:
  static constexpr rule_info function_info{"(function)", "", 0};

  template <class Function>
  constexpr outcome call(const Function& function, view root) const {
    outcome result = function(own(ir(), root));
    if (!result || same_node(ir(), root, borrow(*result)) || !state.spending.spend(function_info))
      return std::nullopt;
    return result;
  }

  // A change that is made in place cannot be taken back, so the budget is asked first.
  template <class Function>
    requires moves_nodes<traits>
  constexpr outcome call(const Function& function, view root) const {
    auto& tree = slot_of(root);
    if constexpr (std::same_as<decltype(function(tree)), bool>) {
      if (!state.spending.can_spend() || !function(tree)) return std::nullopt;
      state.spending.spend(function_info);
    } else {
      std::optional<node_t<hooks_t<traits>>> result = function(std::as_const(tree));
      if (!result) return std::nullopt;
      const view made = ir().adopt(*std::move(result));
      if (!state.spending.spend(function_info)) return std::nullopt;
      ir().editor->replace(root, made, true);
    }
    return root;
  }
};

template <const auto& Rules, reach Extent>
struct rules_strategy : strategy_base {
  template <class Run>
  constexpr typename Run::outcome apply(const Run& run, typename Run::view root) const {
    if constexpr (validated<Rules, typename Run::traits, typename Run::context_type>())
      return run_rules<Rules, Extent>(run.state, root);
    return std::nullopt;
  }
};

template <class First, class Second>
struct sequence_strategy : strategy_base {
  First first;
  Second second;

  template <class Run>
  constexpr typename Run::outcome apply(const Run& run, typename Run::view root) const {
    auto earlier = run(first, root);
    auto later = run(second, earlier ? run.borrow(*earlier) : root);
    return later ? std::move(later) : std::move(earlier);
  }
};

template <class First, class Second>
struct choice_strategy : strategy_base {
  First first;
  Second second;

  template <class Run>
  constexpr typename Run::outcome apply(const Run& run, typename Run::view root) const {
    auto result = run(first, root);
    return result ? std::move(result) : run(second, root);
  }
};

template <class Inner>
struct repeat_strategy : strategy_base {
  Inner inner;

  template <class Run>
  constexpr typename Run::outcome apply(const Run& run, typename Run::view root) const {
    typename Run::outcome result = run(inner, root);
    while (result) {
      auto next = run(inner, run.borrow(*result));
      if (!next) break;
      result = std::move(next);
    }
    return result;
  }
};

// One pass over a term that applies a strategy at each node: before its operands, or after them.
template <bool Before, class Run, class Inner>
class pass {
  using ir_type = typename Run::traits;
  using view = typename Run::view;

 public:
  constexpr pass(const Run& run, const Inner& inner)
      : run_(run), inner_(inner), ir_(run.ir()), nodes_(ir_) {}

  constexpr typename Run::outcome over(view root) {
    bool changed = enter(root);
    while (!visits_.empty()) {
      visit& top = visits_.top();
      if (top.next == top.arity) {
        changed = leave();
      } else {
        changed = enter(operand(ir_, top.current, top.next++));
      }
      if (changed && !visits_.empty()) visits_.top().operands_changed = true;
    }
    if (!changed) return std::nullopt;
    return nodes_.take(0);
  }

 private:
  struct visit {
    view original;
    view current;
    std::size_t next;
    std::size_t arity;
    bool replaced;
    bool operands_changed;
  };
  struct image {
    view node;
    bool changed;
  };

  // True if the node's image is known already, and differs from it.
  constexpr bool enter(view node) {
    if (const image* known = images_.find(ir_, node)) {
      nodes_.push_borrowed(known->node);
      return known->changed;
    }
    visit entered{node, node, 0, 0, false, false};
    if constexpr (Before) {
      if (auto result = run_(inner_, node)) {
        // Its operands are visited and remembered, so it must outlast the pass.
        nodes_.push_owned(*std::move(result));
        nodes_.pin_top();
        entered.current = nodes_.top();
        entered.replaced = true;
        nodes_.truncate(nodes_.size() - 1);
      }
    }
    entered.arity = arity(ir_, entered.current);
    visits_.push(entered);
    return false;
  }

  constexpr bool leave() {
    const visit top = visits_.pop();
    const std::size_t base = nodes_.size() - top.arity;
    bool changed = top.replaced || top.operands_changed;
    if (top.operands_changed) {
      rebuild_on(nodes_, ir_, top.current, base);
    } else {
      nodes_.truncate(base);
      nodes_.push_borrowed(top.current);
    }
    if constexpr (!Before) {
      if (auto result = run_(inner_, nodes_.top())) {
        nodes_.replace(base, *std::move(result));
        changed = true;
      }
    }
    // Going down, a rule may repeat a capture, which makes shared what was not.
    if (identity_ir<ir_type> && (Before || may_be_shared(ir_, top.original))) {
      nodes_.pin_top();
      images_.insert(ir_, top.original, {nodes_.top(), changed});
    }
    return changed;
  }

  const Run& run_;
  const Inner& inner_;
  const ir_type& ir_;
  node_stack<ir_type> nodes_;
  stack<visit> visits_;
  node_map<ir_type, image> images_;  // of nodes in the input, or in a result that is pinned
};

template <bool Before, class Inner>
struct pass_strategy : strategy_base {
  Inner inner;

  template <class Run>
  constexpr typename Run::outcome apply(const Run& run, typename Run::view root) const {
    return pass<Before, Run, Inner>(run, inner).over(root);
  }
};

template <template <class, class> class Pair, class First, class... Others>
constexpr auto chain(First first, Others... others) {
  if constexpr (sizeof...(Others) == 0) {
    return first;
  } else {
    auto rest = chain<Pair>(std::move(others)...);
    return Pair<First, decltype(rest)>{{}, std::move(first), std::move(rest)};
  }
}

template <class Strategy, class Settings, class Node>
constexpr rewrite_result<Node> run_strategy(const Strategy& strategy, const Settings& given,
                                            const Node& root) {
  run_state<Settings> state(given, true);
  // The input earns its share of the budget once, however many passes follow.
  graft::walk(root, [&](auto /*node*/) { state.spending.earn_for_node(); }, given.ir);
  state.spending.stop_earning();
  const strategy_run<Settings> running{state};
  return conclude(state, root, running(strategy, borrow(given.ir, root)));
}

}  // namespace detail

/// A strategy from `graft::strategies`, or a function that may be one.
template <class T>
concept strategy =
    std::copy_constructible<T> &&
    (std::is_class_v<T> || std::is_function_v<std::remove_pointer_t<T>>) && !any_rule_set<T>;

namespace strategies {

/// The first rule that applies at the root, as in `graft::apply`.
template <const auto& Rules>
  requires detail::set_or_search<decltype(Rules)>
inline constexpr detail::rules_strategy<Rules, detail::reach::once> once{};

/// As in `graft::rewrite`.
template <const auto& Rules>
  requires detail::set_or_search<decltype(Rules)>
inline constexpr detail::rules_strategy<Rules, detail::reach::whole> normal_form{};

/// Each strategy on the result of the one before, whether or not that applied.
template <strategy First, strategy... Others>
constexpr auto sequence(First first, Others... others) {
  return detail::chain<detail::sequence_strategy>(std::move(first), std::move(others)...);
}

/// The first strategy that applies.
template <strategy First, strategy... Others>
constexpr auto first_of(First first, Others... others) {
  return detail::chain<detail::choice_strategy>(std::move(first), std::move(others)...);
}

/// The strategy again and again, until it does not apply.
template <strategy Inner>
constexpr auto repeat(Inner inner) {
  return detail::repeat_strategy<Inner>{{}, std::move(inner)};
}

/// The strategy at each node, and then at the operands of its result.
template <strategy Inner>
constexpr auto top_down(Inner inner) {
  return detail::pass_strategy<true, Inner>{{}, std::move(inner)};
}

/// The strategy at each node, after its operands.
template <strategy Inner>
constexpr auto bottom_up(Inner inner) {
  return detail::pass_strategy<false, Inner>{{}, std::move(inner)};
}

}  // namespace strategies

/// Runs a strategy on a term, with the options of match/options.hpp.
template <strategy Strategy, class Node, class... Options>
constexpr rewrite_result<Node> run(const Strategy& strategy, const Node& root,
                                   const Options&... options) {
  using settings = detail::settings_for<Node, Options...>;
  static_assert(!detail::assumes<Options...>, "graft: `run` takes no assumptions");
  if constexpr (owned_ir<typename settings::traits>) {
    static_cast<void>(&detail::error_in_ownership<Node>);
    return detail::after_error<settings>(root);
  } else {
    static_cast<void>(
        &detail::error_in_traits<detail::lack_in<typename settings::traits, true, false>()>);
    return detail::run_strategy(strategy, settings(options...), root);
  }
}

/// The same on an owned tree, which comes back in `.node`.
template <strategy Strategy, class Node, class... Options>
  requires detail::given_tree<Node, Options...>
[[nodiscard]] constexpr auto run(const Strategy& strategy, Node&& tree, const Options&... options) {
  return detail::drive_owned(
      detail::settings_for<Node, Options...>(options...), std::forward<Node>(tree),
      [&](const auto& given, auto root) { return detail::run_strategy(strategy, given, root); });
}

}  // namespace graft
