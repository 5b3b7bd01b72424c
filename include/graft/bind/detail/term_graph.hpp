// An index of terms, in which nodes and names are small numbers and operands come before their
// users. Side tables are then arrays, whether or not the IR has identity. It borrows the nodes.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include <graft/ir/detail/name_table.hpp>

namespace graft::detail::lexical {

using numbers = std::span<const number>;

template <class Ir>
class term_graph {
 public:
  using view = view_t<Ir>;

  struct entry {
    view node;
    number links;  // where its operands start; its names follow them
    number arity;
    number name_count;  // a variable has one
    number origin;      // the entry that `node` is, if this one has other operands or names
    role what;
    std::uint8_t users;  // counts no further than 2
    std::uint8_t size;   // as a tree; counts no further than 255
    bool has_binder;
  };

  constexpr explicit term_graph(const Ir& traits) : ir(traits) {}

  constexpr number size() const { return static_cast<number>(entries_.size()); }
  constexpr const entry& operator[](number node) const { return entries_[node]; }

  constexpr number operand(number node, std::size_t index) const {
    return links_[entries_[node].links + index];
  }
  constexpr number name(number node, std::size_t index = 0) const {
    return operand(node, entries_[node].arity + index);
  }
  constexpr bool binds_in(number node, std::size_t name, std::size_t operand) const {
    return lexical::binds_in(ir, entries_[node].node, name, operand, entries_[node].arity);
  }

  constexpr bool is_referrer(number node) const {
    return has_references<Ir> && entries_[node].what == role::referrer;
  }

  // A shared node gets one entry, unless it is a leaf.
  constexpr number add(view root) {
    struct frame {
      view node;
      number next;
      number arity;
    };
    stack<frame> frames;
    stack<number> done;
    const auto enter = [&](view node) GRAFT_INLINE_LAMBDA {
      const auto count = static_cast<number>(arity(ir, node));
      const number* known = count != 0 ? seen_.find(ir, node) : nullptr;
      if (count != 0 && known == nullptr) return frames.push({node, 0, count});
      done.push(known != nullptr ? *known : read(node, {}));
    };
    for (enter(root); !frames.empty();) {
      frame& top = frames.top();
      if (top.next < top.arity) {
        enter(detail::operand(ir, top.node, top.next++));
        continue;
      }
      const std::size_t base = done.size() - top.arity;
      const number added = read(top.node, {done.data() + base, top.arity});
      if (may_be_shared(ir, top.node)) seen_.insert(ir, top.node, added);
      done.truncate(base);
      done.push(added);
      frames.drop();
    }
    return done.top();
  }

  // An entry for a node that is yet to be built: `like`, with other operands and names.
  constexpr number derive(view like, number origin, role what, numbers operands, numbers ids) {
    const number added = append(like, origin, what, operands, ids.size());
    for (const number id : ids) links_.push(id);
    return added;
  }

  constexpr void redirect(number node, std::size_t index, number target) {
    links_[entries_[node].links + index] = target;
    entries_[target].users = 2;
  }

  const Ir& ir;
  name_table<name_t<Ir>> names;

 private:
  constexpr number read(view node, numbers operands) {
    const role what = role_of(ir, node);
    const std::size_t count = own_name_count(ir, node, what);
    const bool refers = has_references<Ir> && what == role::plain && count != 0;
    const number added = append(node, size(), refers ? role::referrer : what, operands, count);
    for (std::size_t i = 0; i < count; ++i)
      links_.push(intern_read<Ir>(names, own_name(ir, node, what, i)));
    return added;
  }

  GRAFT_INLINE constexpr number append(view node, number origin, role what, numbers operands,
                                       std::size_t name_count) {
    const auto first = static_cast<number>(links_.size());
    std::size_t tree_size = 1;
    bool has_binder = binds(what);
    for (const number operand : operands) {
      entry& used = entries_[operand];
      used.users = used.users == 0 ? 1 : 2;
      tree_size += used.size;
      has_binder |= used.has_binder;
      links_.push(operand);
    }
    entries_.push({node, first, static_cast<number>(operands.size()),
                   static_cast<number>(name_count), origin, what, 0,
                   static_cast<std::uint8_t>(tree_size < 255 ? tree_size : 255), has_binder});
    return size() - 1;
  }

  stack<entry, 128> entries_;
  stack<number, 256> links_;
  node_map<Ir, number> seen_;
};

}  // namespace graft::detail::lexical
