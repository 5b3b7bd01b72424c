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
    changed_ = visit(root);
    return !gave_up_;
  }

  constexpr bool changed() const { return changed_; }
  GRAFT_INLINE constexpr node take_result() { return std::move(result_); }

 private:
  static constexpr int deepest = 64;
  static constexpr std::size_t widest = 4;

  // Each of these says whether the node changes, and if so leaves its image in `result_`. So no
  // handle is made or destroyed for a node that stays. Giving up is rare, so it is not passed back:
  // it only stops the binders and large subterms that follow.

  GRAFT_INLINE constexpr bool visit(view at) {
    const bool is_variable = has_op<ops::variable.id>(ir_, at);
    const answer found = target_.match(at, is_variable ? role::variable : role::plain);
    if (found != answer::no) return found == answer::yes ? replace(at) : give_up();
    if (is_variable) return false;
    const std::size_t count = arity(ir_, at);
    if (count == 0 || !target_.may_be_in(at)) return false;
    if (count != 2 || binds(role_of(ir_, at))) return visit_few(at);
    return visit_pair(at, operand(ir_, at, 0), operand(ir_, at, 1));
  }

  GRAFT_INLINE constexpr bool replace(view at) {
    if (same_node(ir_, at, target_.replacement())) return false;
    result_ = own(ir_, target_.replacement());
    return true;
  }

  // The caller reads the operands, because it has just looked at the node's kind.
  GRAFT_NOINLINE constexpr bool visit_pair(view at, view first, view second) {
    if (--levels_left_ < 0) [[unlikely]] {
      levels_left_ = 0;
      return visit_large(at);
    }
    if (visit(first)) {
      node operands[] = {take_result(), visit(second) ? take_result() : own(ir_, second)};
      result_ = ir_.rebuild(at, std::span<node>(operands));
    } else if (visit(second)) {
      node operands[] = {own(ir_, first), take_result()};
      result_ = ir_.rebuild(at, std::span<node>(operands));
    } else {
      ++levels_left_;
      return false;
    }
    ++levels_left_;
    return true;
  }

  GRAFT_NOINLINE constexpr bool visit_few(view at) {
    const std::size_t count = arity(ir_, at);
    if (count > widest || levels_left_ == 0) return visit_large(at);
    const bool is_binder = binds(role_of(ir_, at));
    const auto brought = [&](key_t<Ir> name) { return target_.may_bring(name); };
    node operands[widest]{};
    unsigned changes = 0;
    for (std::size_t i = 0; i < count && !gave_up_; ++i) {
      const answer hidden = is_binder ? hidden_in(ir_, target_, at, i, count) : answer::no;
      if (hidden == answer::unsure) return give_up();
      if (hidden == answer::yes) continue;
      --levels_left_;
      const bool changed = visit(operand(ir_, at, i));
      ++levels_left_;
      if (!changed) continue;
      if (is_binder && binds_any(ir_, at, i, count, brought)) return give_up();
      operands[i] = take_result();
      changes |= 1U << i;
    }
    if (changes == 0) return false;
    for (std::size_t i = 0; i < count; ++i) {
      if ((changes >> i & 1U) == 0) operands[i] = own(ir_, operand(ir_, at, i));
    }
    result_ = ir_.rebuild(at, std::span<node>(operands, count));
    return true;
  }

  GRAFT_NOINLINE constexpr bool visit_large(view at) {
    quick_substitution<Ir, Target, false> pass(ir_, target_);
    if (gave_up_ || !pass.run(at)) return give_up();
    if (!pass.changed()) return false;
    result_ = pass.take_result();
    return true;
  }

  constexpr bool give_up() {
    gave_up_ = true;
    return false;
  }

  const Ir& ir_;
  Target& target_;
  node result_{};
  int levels_left_ = deepest;
  bool changed_ = false;
  bool gave_up_ = false;
};

}  // namespace graft::detail::lexical
