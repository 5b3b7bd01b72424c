// Substitution in one pass over the IR itself, for the usual case in which no binder is in the way.
// It gives up at the first sign that one might be. An untouched node costs no handle.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <utility>

#include <graft/bind/detail/targets.hpp>

namespace graft::detail::lexical {

// Whether the binder hides the target in one of its `count` operands.
template <class Ir, class Target>
GRAFT_NOINLINE constexpr answer hidden_in(const Ir& ir, Target& target, view_t<Ir> binder,
                                          std::size_t index, std::size_t count) {
  // Asking about each name for each operand would be quadratic in a wide binder.
  constexpr std::size_t widest_binder = 16;
  if (count > widest_binder) return answer::unsure;
  answer found = answer::no;
  binds_any(ir, binder, index, count,
            [&](key_t<Ir> name) { return (found = target.hidden_by(name)) != answer::no; });
  return found;
}

template <class Ir, class Target, bool KeepsSharing>
class quick_substitution {
 public:
  using node = node_t<Ir>;
  using view = view_t<Ir>;

  constexpr quick_substitution(const Ir& ir, Target& target)
      : ir_(ir), target_(target), changes_(ir) {}

  // False if it gave up.
  GRAFT_INLINE constexpr bool run(view root) {
    // The root is treated as the one operand of a frame that is never left.
    frame top{root, 1, 1, 0, false, false};
    for (view child = root;; child = operand(ir_, top.node, top.next++)) {
      if (!visit(top, child)) return false;
      while (true) {
        if (top.binds && !skip_hidden(top)) return false;
        if (top.next != top.arity) break;
        if (frames_.empty()) return true;
        if (!leave(top)) return false;
      }
    }
  }

  constexpr bool changed() const { return changes_.size() != 0; }
  constexpr node take_result() { return changes_.take(0); }

 private:
  struct frame {
    view node;
    std::uint32_t next;
    std::uint32_t arity;
    std::uint32_t first_change;
    bool binds;
    bool shared;
  };
  struct image {
    view node;
    bool changed;
  };

  GRAFT_INLINE constexpr bool visit(frame& top, view child) {
    const role what = role_of(ir_, child);
    if (const answer found = target_.match(child, what); found != answer::no) {
      if (found == answer::yes && !same_node(ir_, child, target_.replacement()))
        replace(top, target_.replacement());
      return found == answer::yes;
    }
    if (what == role::variable) return true;
    const auto count = static_cast<std::uint32_t>(arity(ir_, child));
    if (count == 0 || !target_.may_be_in(child)) return true;
    const bool shared = KeepsSharing && !frames_.empty() && may_be_shared(ir_, child);
    // No operand is entered where the target is hidden, so an image holds in every scope.
    if (const image* known = shared ? images_.find(ir_, child) : nullptr) {
      if (known->changed) replace(top, known->node);
      return true;
    }
    frames_.push(top);
    top = {child, 0, count, static_cast<std::uint32_t>(positions_.size()), binds(what), shared};
    return true;
  }

  GRAFT_INLINE constexpr void replace(const frame& top, view replacement) {
    changes_.push_borrowed(replacement);
    positions_.push(top.next - 1);
  }

  GRAFT_INLINE constexpr bool skip_hidden(frame& top) {
    for (; top.next < top.arity; ++top.next) {
      const answer found = hidden_in(ir_, target_, top.node, top.next, top.arity);
      if (found != answer::yes) return found == answer::no;
    }
    return true;
  }

  GRAFT_INLINE constexpr bool leave(frame& top) {
    const bool changed = positions_.size() != top.first_change;
    if (changed) {
      if (top.binds && may_capture(top.node, top.arity, top.first_change)) return false;
      rebuild(top.node, top.arity, top.first_change);
    }
    if (KeepsSharing && top.shared) {
      if (changed) changes_.pin_top();
      images_.insert(ir_, top.node, {changed ? changes_.top() : top.node, changed});
    }
    top = frames_.pop();
    if (changed) positions_.push(top.next - 1);
    return true;
  }

  GRAFT_NOINLINE constexpr bool may_capture(view binder, std::size_t count, std::size_t first) {
    const auto brought = [&](key_t<Ir> name) { return target_.may_bring(name); };
    for (std::size_t i = first; i < positions_.size(); ++i) {
      if (binds_any(ir_, binder, positions_[i], count, brought)) return true;
    }
    return false;
  }

  GRAFT_NOINLINE constexpr void rebuild(view old, std::size_t count, std::size_t first) {
    std::size_t change = first;
    const auto make = [&](std::size_t index) GRAFT_INLINE_LAMBDA {
      const bool replaced = change < positions_.size() && positions_[change] == index;
      return replaced ? changes_.take(change++) : own(ir_, operand(ir_, old, index));
    };
    node made = with_operands<node>(
        count, make, [&](std::span<node> operands) -> node { return ir_.rebuild(old, operands); });
    changes_.truncate(first);
    positions_.truncate(first);
    changes_.push_owned(std::move(made));
  }

  const Ir& ir_;
  Target& target_;
  stack<frame> frames_;
  node_stack<Ir> changes_;          // the new operands of the open frames
  stack<std::uint32_t> positions_;  // which operand each of them is
  node_map<Ir, image> images_;
};

}  // namespace graft::detail::lexical
