// The leftmost-outermost strategy, or normal order: no operand is rewritten that a rule further out
// would have dropped.
//
//   graft::run(graft::strategies::outermost(graft::strategies::once<beta>), term);
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include <graft/rewrite/strategies.hpp>

namespace graft {
namespace detail {

// Keeps the path from the root to the node in hand, and rebuilds only as much of it as rules see.
template <class Run, class Inner>
class outermost_pass {
  using ir_type = typename Run::traits;
  using node = node_t<ir_type>;
  using view = typename Run::view;

 public:
  constexpr outermost_pass(const Run& run, const Inner& inner, std::size_t depth)
      : run_(run), inner_(inner), ir_(run.ir()), depth_(depth) {}

  constexpr typename Run::outcome over(view root) {
    path_.push_back({own(ir_, root)});
    while (true) {
      step& top = path_.back();
      const view at = borrow(ir_, top.current);
      const bool finished = top.next == arity(ir_, at) || run_.state.spending.exhausted();
      if (finished && !top.operands.empty()) {
        rebuild_wide(top);
        look_back();
      } else if (!top.tried && (top.next == 0 || finished)) {
        if (attempt_at(path_.size() - 1)) look_back();
      } else if (!finished) {
        enter(operand(ir_, at, top.next++));
      } else if (path_.size() > 1) {
        leave();
      } else {
        return top.changed ? typename Run::outcome(std::move(top.current)) : std::nullopt;
      }
    }
  }

 private:
  struct step {
    node current;
    std::optional<node> shared{};  // the node that it was, if that may be met again
    std::size_t next = 0;
    bool tried = false;
    bool changed = false;
    bool ahead = false;            // the step before it still has an older form of it
    std::vector<node> operands{};  // of a wide node, once one has changed that it does not show
  };

  // Rebuilding a node costs all its operands, so a wide one is not rebuilt for each that changes.
  // No pattern is this wide without a rest capture, and then looks only at the first few operands.
  static constexpr std::size_t widest_kept_current = max_positions;
  static constexpr std::size_t leading_operands = 4;

  // Whether the step shows a change in the operand being visited only once all are done.
  constexpr bool defers(const step& parent) const {
    return parent.next > leading_operands &&
           arity(ir_, borrow(ir_, parent.current)) > widest_kept_current;
  }

  constexpr void rebuild_wide(step& wide) {
    const std::vector<node> given = std::exchange(wide.operands, {});
    std::vector<node> operands = given;
    const view old = borrow(ir_, wide.current);
    const std::size_t kind = kind_index(ir_, old);
    node made = ir_.rebuild(old, std::span<node>(operands));
    const view fresh = borrow(ir_, made);
    // A constructor that normalises may have made new work anywhere in the node.
    bool verbatim = kind_index(ir_, fresh) == kind && arity(ir_, fresh) == given.size();
    for (std::size_t i = 0; verbatim && i < given.size(); ++i)
      verbatim = seem_equal(ir_, operand(ir_, fresh, i), borrow(ir_, given[i]));
    if (!verbatim) wide.next = 0;
    replace(wide, std::move(made));
  }

  constexpr void enter(view child) {
    if (const outcome<ir_type>* known = normal_forms_.find(ir_, child)) {
      if (!known->has_node()) return;
      const node& image = node_in<ir_type>(known->held);
      path_.push_back({image, {}, arity(ir_, borrow(ir_, image)), true, true, true});
      return look_back();
    }
    const bool shared = arity(ir_, child) != 0 && may_be_shared(ir_, child);
    path_.push_back({own(ir_, child)});
    if (shared) path_.back().shared = path_.back().current;
  }

  constexpr void leave() {
    pass_up(path_.size() - 1);
    if (step& top = path_.back(); top.shared) {
      normal_forms_.insert(
          ir_, borrow(ir_, *top.shared),
          {std::move(top.current), top.changed ? status::built : status::unchanged});
    }
    path_.pop_back();
  }

  // If the strategy applies, the path ends at its result.
  constexpr bool attempt_at(std::size_t index) {
    path_[index].tried = true;
    auto result = run_(inner_, borrow(ir_, path_[index].current));
    if (!result) return false;
    while (path_.size() > index + 1) path_.pop_back();
    replace(path_.back(), *std::move(result));
    path_.back().next = 0;
    return true;
  }

  static constexpr void replace(step& at, node&& by) {
    at.current = std::move(by);
    at.tried = false;
    at.changed = at.ahead = true;
  }

  // A change at the end of the path may have made a match a little further out.
  constexpr void look_back() {
    for (bool again = true; again;) {
      const std::size_t last = path_.size() - 1;
      std::size_t first = last;
      while (first != 0 && last - first < depth_ && !defers(path_[first - 1])) --first;
      for (std::size_t index = last; index > first; --index) {
        if (!pass_up(index)) {
          while (path_.size() > index) path_.pop_back();
        }
      }
      again = false;
      for (std::size_t index = first; !again && index + 1 < path_.size(); ++index)
        again = attempt_at(index);
    }
  }

  // False if the IR made something else of the node before it, which is then started over.
  constexpr bool pass_up(std::size_t index) {
    step& child = path_[index];
    if (!std::exchange(child.ahead, false)) return true;
    step& parent = path_[index - 1];
    const view old = borrow(ir_, parent.current);
    const std::size_t place = parent.next - 1;
    if (defers(parent)) {
      for (std::size_t i = parent.operands.size(); i < arity(ir_, old); ++i)
        parent.operands.push_back(own(ir_, operand(ir_, old, i)));
      parent.operands[place] = child.current;
      return true;
    }
    node made = with_operands<node>(
        arity(ir_, old),
        [&](std::size_t i) { return i == place ? child.current : own(ir_, operand(ir_, old, i)); },
        [&](std::span<node> operands) -> node { return ir_.rebuild(old, operands); });
    const view fresh = borrow(ir_, made);
    const bool verbatim =
        verbatim_table<ir_type>::has(kind_index(ir_, old)) ||
        (kind_value(ir_, fresh) == kind_value(ir_, old) && arity(ir_, fresh) == arity(ir_, old) &&
         equal_views(ir_, operand(ir_, fresh, place), borrow(ir_, child.current)));
    replace(parent, std::move(made));
    if (!verbatim) parent.next = 0;
    return verbatim;
  }

  const Run& run_;
  const Inner& inner_;
  const ir_type& ir_;
  std::size_t depth_;
  std::vector<step> path_;
  normal_form_memo<ir_type> normal_forms_;
};

template <class Inner>
struct outermost_strategy : strategy_base {
  Inner inner;
  std::size_t depth;

  template <class Run>
  constexpr typename Run::outcome apply(const Run& run, typename Run::view root) const {
    return outermost_pass<Run, Inner>(run, inner, depth).over(root);
  }
};

}  // namespace detail

namespace strategies {

/// The strategy at the leftmost outermost node where it applies, until there is none. `depth` is
/// how far below a node the strategy looks: 1 for `f(g(x), y)`. A match that depends on a change
/// further down is still found, but only once the node's operands are done. So is one that depends
/// on a change past the fourth operand of a node that has more than 64.
template <strategy Inner>
constexpr auto outermost(Inner inner, std::size_t depth = 1) {
  return detail::outermost_strategy<Inner>{{}, std::move(inner), depth};
}

}  // namespace strategies
}  // namespace graft
