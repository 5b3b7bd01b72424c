// The quick pass for the tree form. Near the root it recurses, which keeps operands in registers;
// a subterm that is deep or wide goes to the pass with an explicit stack.
#pragma once

#include <cstddef>
#include <span>
#include <utility>

#include <graft/bind/detail/quick_substitution.hpp>

namespace graft::detail::lexical {

template <class Ir, class Target>
class tree_substitution {
 public:
  using node = node_t<Ir>;
  using view = view_t<Ir>;

  constexpr tree_substitution(const Ir& ir, Target& target) : ir_(ir), target_(target) {}

  // False if it gave up.
  constexpr bool run(view root) {
    result_ = visit(root, deepest);
    return !gave_up_;
  }

  constexpr bool changed() const { return changed_; }
  constexpr node take_result() { return std::move(result_); }

 private:
  static constexpr int deepest = 64;
  static constexpr std::size_t widest = 4;

  // Each of these sets `changed_`, and gives an empty handle for a node that stays. Giving up is
  // rare, so it is not passed back: it only stops the binders and large subterms that follow.

  GRAFT_INLINE constexpr node visit(view at, int levels) {
    const role what = role_of(ir_, at);
    if (const answer found = target_.match(at, what); found != answer::no) {
      if (found == answer::unsure) return give_up();
      if (same_node(ir_, at, target_.replacement())) return keep();
      changed_ = true;
      return own(ir_, target_.replacement());
    }
    if (what == role::variable) return keep();
    const std::size_t count = arity(ir_, at);
    if (count == 0 || !target_.may_be_in(at)) return keep();
    if (count == 2 && what == role::plain && levels != 0) return visit_pair(at, levels - 1);
    if (count <= widest && levels != 0) return visit_few(at, levels - 1);
    return visit_large(at);
  }

  GRAFT_NOINLINE constexpr node visit_pair(view at, int levels) {
    const view first = operand(ir_, at, 0);
    const view second = operand(ir_, at, 1);
    node first_image = visit(first, levels);
    const bool first_changed = changed_;
    node second_image = visit(second, levels);
    if (!first_changed && !changed_) return node{};
    node operands[] = {first_changed ? std::move(first_image) : own(ir_, first),
                       changed_ ? std::move(second_image) : own(ir_, second)};
    changed_ = true;
    return ir_.rebuild(at, std::span<node>(operands));
  }

  GRAFT_NOINLINE constexpr node visit_few(view at, int levels) {
    const std::size_t count = arity(ir_, at);
    const bool is_binder = binds(role_of(ir_, at));
    const auto brought = [&](key_t<Ir> name) { return target_.may_bring(name); };
    node operands[widest]{};
    unsigned changes = 0;
    for (std::size_t i = 0; i < count && !gave_up_; ++i) {
      const answer hidden = is_binder ? hidden_in(ir_, target_, at, i, count) : answer::no;
      if (hidden == answer::unsure) return give_up();
      if (hidden == answer::yes) continue;
      operands[i] = visit(operand(ir_, at, i), levels);
      if (changed_ && is_binder && binds_any(ir_, at, i, count, brought)) return give_up();
      changes |= changed_ ? 1U << i : 0U;
    }
    if (changes == 0) return keep();
    for (std::size_t i = 0; i < count; ++i) {
      if ((changes >> i & 1U) == 0) operands[i] = own(ir_, operand(ir_, at, i));
    }
    changed_ = true;
    return ir_.rebuild(at, std::span<node>(operands, count));
  }

  GRAFT_NOINLINE constexpr node visit_large(view at) {
    quick_substitution<Ir, Target, false> pass(ir_, target_);
    if (gave_up_ || !pass.run(at)) return give_up();
    changed_ = pass.changed();
    return changed_ ? pass.take_result() : node{};
  }

  GRAFT_INLINE constexpr node keep() {
    changed_ = false;
    return node{};
  }
  constexpr node give_up() {
    gave_up_ = true;
    return keep();
  }

  const Ir& ir_;
  Target& target_;
  node result_{};
  bool changed_ = false;
  bool gave_up_ = false;
};

}  // namespace graft::detail::lexical
