// Inlines the lets of a small term in one pass over the IR itself. It gives up at a binder that
// would stay, so nothing can be captured, and at anything large, so it can recurse and search.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <type_traits>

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

  // The usual count of operands, for which the loop is unrolled.
  using two = std::integral_constant<std::size_t, 2>;

  // More than the lets that are open at once in most terms.
  static constexpr std::size_t bucket_count = 64;

  // Bindings are numbered from 1. There are no more than `deepest`, so a byte holds that.
  struct binding {
    key_t<Ir> name;
    std::size_t image;
    std::uint8_t older;  // in its bucket, or 0
  };

  // Reads only three letters: a poor hash costs no more than a search of all bindings.
  GRAFT_INLINE static constexpr std::size_t bucket_of(const key_t<Ir>& name) {
    if constexpr (std::same_as<key_t<Ir>, std::string_view>) {
      if (name.empty()) return 0;
      const auto letter = [&](std::size_t at) -> std::size_t {
        return static_cast<unsigned char>(name[at]);
      };
      return (letter(0) * 8 + letter(name.size() / 2) * 2 + letter(name.size() - 1)) % bucket_count;
    } else {
      return hash_name(name) % bucket_count;
    }
  }

  // Names that are interned are equal without a look at their letters.
  GRAFT_INLINE static constexpr bool is_named(const binding& own, const key_t<Ir>& name) {
    if constexpr (std::same_as<key_t<Ir>, std::string_view>) {
      if (!std::is_constant_evaluated() && own.name.data() == name.data())
        return own.name.size() == name.size();
    }
    return same_name(own.name, name);
  }

  // Pushes the node's image.
  GRAFT_INLINE constexpr outcome visit(view at, int depth) {
    const role what = role_of(ir_, at);
    if (what == role::variable && !bindings_.empty()) {
      const key_t<Ir> name = variable_name(ir_, at);
      for (std::size_t i = newest_[bucket_of(name)]; i != 0; i = bindings_[i - 1].older) {
        if (is_named(bindings_[i - 1], name)) return share(bindings_[i - 1].image);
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
    if (!binds(what) && count == 2) return visit_operands(at, two{}, depth + 1);
    if (!binds(what)) return visit_operands(at, count, depth + 1);
    return what == role::let && count == 2 ? visit_let(at, depth + 1) : outcome::gave_up;
  }

  constexpr outcome share(std::size_t image) {
    images_.push_borrowed(images_[image]);
    return outcome::changed;
  }

  GRAFT_NOINLINE constexpr outcome visit_operands(view at, auto given, int depth) {
    const std::size_t count = given;
    outcome found = outcome::same;
    GRAFT_UNROLL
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
    const key_t<Ir> name = bound_name(ir_, at, 0);
    std::uint8_t& newest = newest_[bucket_of(name)];
    bindings_.push({name, base, newest});
    newest = static_cast<std::uint8_t>(bindings_.size());
    if (visit(operand(ir_, at, 1), depth) == outcome::gave_up) return outcome::gave_up;
    newest = bindings_.top().older;
    bindings_.drop();
    images_.collapse(base, 1);
    return outcome::changed;
  }

  const Ir& ir_;
  node_stack<Ir> images_;
  stack<binding, 16> bindings_;
  std::uint8_t newest_[bucket_count]{};
  int fuel_ = 4096;
};

}  // namespace graft::detail::lexical
