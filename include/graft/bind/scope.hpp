// An environment for your own visitors and guards, and a traversal that keeps one up to date.
//
//   graft::scoped_map<std::string, Interval> bounds;
//   const auto inside = bounds.bind(loop.name, range);  // until `inside` goes out of scope
//   if (const Interval* known = bounds.find("i")) ...
#pragma once

#include <concepts>
#include <cstddef>
#include <type_traits>
#include <utility>
#include <vector>

#include <graft/ir/detail/name_table.hpp>

namespace graft {

/// Maps names to values; an inner binding hides an outer one until it ends. Each operation takes
/// constant time. It keeps copies of the names.
template <std::equality_comparable Name, std::move_constructible Value>
class scoped_map {
 public:
  /// Ends its binding, and any later ones that are left, when it is destroyed.
  class [[nodiscard]] guard {
   public:
    guard(const guard&) = delete;
    guard& operator=(const guard&) = delete;
    constexpr ~guard() { map_.truncate(size_); }

   private:
    friend scoped_map;
    constexpr guard(scoped_map& map, std::size_t size) : map_(map), size_(size) {}

    scoped_map& map_;
    std::size_t size_;
  };

  constexpr guard bind(name_view<Name> name, Value value) {
    push(name, std::move(value));
    return {*this, size() - 1};
  }

  /// For a traversal with a stack of its own: binds until `truncate` goes below the present size.
  constexpr void push(name_view<Name> name, Value value) {
    number id = names_.find(name);
    if (id == none) id = names_.adopt(Name(name));
    number& innermost = innermost_[id];
    bindings_.push_back({id, innermost, std::move(value)});
    innermost = static_cast<number>(size() - 1);
  }
  constexpr void truncate(std::size_t count) {
    for (; size() > count; bindings_.pop_back())
      innermost_[bindings_.back().name] = bindings_.back().hidden;
  }

  /// The innermost value, or null. The pointer lasts until the next binding starts or ends.
  constexpr const Value* find(name_view<Name> name) const {
    const number at = position(name);
    return at == none ? nullptr : &bindings_[at].value;
  }
  constexpr Value* find(name_view<Name> name) {
    const number at = position(name);
    return at == none ? nullptr : &bindings_[at].value;
  }
  constexpr bool contains(name_view<Name> name) const { return position(name) != none; }

  /// The number of bindings, hidden ones included.
  constexpr std::size_t size() const { return bindings_.size(); }

 private:
  using number = detail::lexical::number;
  static constexpr number none = detail::lexical::none;

  struct binding {
    number name;
    number hidden;
    Value value;
  };

  constexpr number position(name_view<Name> name) const {
    return innermost_.get(names_.find(name));
  }

  detail::lexical::name_table<Name> names_;
  detail::lexical::number_array<none> innermost_;
  std::vector<binding> bindings_;
};

/// Where a name is bound: by name number `index` of `binder`.
template <class View>
struct binding_site {
  View binder;
  std::size_t index;
};

/// What `walk_scoped` gives its function.
template <class Ir>
using binder_scope = scoped_map<name_t<Ir>, binding_site<view_t<Ir>>>;

/// Like `walk`, but calls `function(view, scope)`. It visits a shared node once for each path to
/// it, since the scope may differ.
template <class Node, class Function, binder_ir Ir = ir_traits<Node>>
  requires std::invocable<Function&, view_t<Ir>, const binder_scope<Ir>&>
constexpr bool walk_scoped(const Node& root, Function function, const Ir& ir = {}) {
  using namespace detail::lexical;
  struct frame {
    view_t<Ir> view;
    std::size_t next;
    std::size_t arity;
    std::size_t bindings;
  };
  binder_scope<Ir> scope;
  detail::stack<frame> frames;
  const auto enter = [&](view_t<Ir> view) {
    walk_step step = walk_step::descend;
    if constexpr (std::is_void_v<decltype(function(view, std::as_const(scope)))>) {
      function(view, std::as_const(scope));
    } else {
      step = function(view, std::as_const(scope));
    }
    if (step == walk_step::descend) frames.push({view, 0, detail::arity(ir, view), scope.size()});
    return step != walk_step::stop;
  };
  bool going = enter(detail::borrow(ir, root));
  while (going && !frames.empty()) {
    frame& top = frames.top();
    scope.truncate(top.bindings);
    if (top.next == top.arity) {
      frames.drop();
      continue;
    }
    const std::size_t names = binds(role_of(ir, top.view)) ? bound_count(ir, top.view) : 0;
    for (std::size_t i = 0; i < names; ++i) {
      if (binds_in(ir, top.view, i, top.next, top.arity))
        scope.push(bound_name(ir, top.view, i), {top.view, i});
    }
    going = enter(detail::operand(ir, top.view, top.next++));
  }
  return going;
}

}  // namespace graft
