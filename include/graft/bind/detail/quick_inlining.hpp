// Inlines the lets of a small term in one pass over the IR itself. It gives up at a binder that
// would stay, so nothing can be captured, and at anything large, so it can recurse and search.
#pragma once

#include <cstddef>
#include <cstdint>

#include <graft/bind/detail/let_plan.hpp>

namespace graft::detail::lexical {

template <class Ir>
class quick_inlining {
 public:
  using node = node_t<Ir>;
  using view = view_t<Ir>;
  enum class outcome : std::uint8_t { same, changed, gave_up };

  constexpr explicit quick_inlining(const Ir& ir) : ir_(ir), images_(ir) {}

  constexpr outcome run(view root) { return visit(root, 0); }
  constexpr node take_result() { return images_.take(0); }

 private:
  static constexpr int deepest = 96;

  struct binding {
    key_t<Ir> name;
    std::size_t image;
  };

  // Pushes the node's image.
  GRAFT_INLINE constexpr outcome visit(view at, int depth) {
    const role what = role_of(ir_, at);
    if (what == role::variable && !bindings_.empty()) {
      const key_t<Ir> name = variable_name(ir_, at);
      for (std::size_t i = bindings_.size(); i-- > 0;) {
        if (same_name(bindings_[i].name, name)) return share(bindings_[i].image);
      }
    }
    if (what == role::plain && !bindings_.empty() && reference_count(ir_, at) != 0) {
      for (std::size_t i = 0; i < bindings_.size(); ++i) {
        if (own_uses(ir_, at, what, bindings_[i].name) != 0) return outcome::gave_up;
      }
    }
    const std::size_t count = arity(ir_, at);
    if (count == 0) {
      images_.push_borrowed(at);
      return outcome::same;
    }
    // Only hash-consing would keep a node shared that is visited twice.
    const bool unshares = !hash_consed_ir<Ir> && depth != 0 && may_be_shared(ir_, at);
    if (depth == deepest || --fuel_ == 0 || unshares) return outcome::gave_up;
    if (!binds(what)) return visit_operands(at, count, depth + 1);
    return what == role::let && count == 2 ? visit_let(at, depth + 1) : outcome::gave_up;
  }

  constexpr outcome share(std::size_t image) {
    images_.push_borrowed(images_[image]);
    return outcome::changed;
  }

  GRAFT_NOINLINE constexpr outcome visit_operands(view at, std::size_t count, int depth) {
    outcome found = outcome::same;
    for (std::size_t i = 0; i < count; ++i) {
      const outcome below = visit(operand(ir_, at, i), depth);
      if (below == outcome::gave_up) return below;
      if (below == outcome::changed) found = below;
    }
    const std::size_t base = images_.size() - count;
    if (found == outcome::changed) {
      rebuild_on(images_, ir_, at, base);
    } else {
      images_.truncate(base);
      images_.push_borrowed(at);
    }
    return found;
  }

  GRAFT_NOINLINE constexpr outcome visit_let(view at, int depth) {
    const view value = operand(ir_, at, 0);
    if (!binds_in(ir_, at, 0, 1, 2) || !is_movable(ir_, value) ||
        visit(value, depth) == outcome::gave_up) {
      return outcome::gave_up;
    }
    images_.pin_top();  // its uses borrow it
    const std::size_t base = images_.size() - 1;
    bindings_.push({bound_name(ir_, at, 0), base});
    if (visit(operand(ir_, at, 1), depth) == outcome::gave_up) return outcome::gave_up;
    bindings_.drop();
    images_.collapse(base, 1);
    return outcome::changed;
  }

  const Ir& ir_;
  node_stack<Ir> images_;
  stack<binding, 16> bindings_;
  int fuel_ = 4096;
};

}  // namespace graft::detail::lexical
