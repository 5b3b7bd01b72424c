// A stack of nodes that owns only the new ones, so that untouched subterms cost no reference
// count. Owned handles never move: a view may be a pointer to its handle.
#pragma once

#include <cstddef>
#include <utility>

#include <graft/ir/detail/build.hpp>
#include <graft/ir/detail/construct.hpp>
#include <graft/ir/detail/stack.hpp>

namespace graft::detail {

template <class Node>
class handle_pool {
 public:
  struct cell {
    constexpr cell() {}
    constexpr ~cell() {}
    union {
      Node node;
    };
    cell* next;
  };

  constexpr handle_pool() : unused_(first_block_), limit_(first_block_ + first_size) {}
  handle_pool(const handle_pool&) = delete;
  handle_pool& operator=(const handle_pool&) = delete;
  constexpr ~handle_pool() {
    // Newest first: parents go before their operands, so no destructor recurses far.
    while (pinned_ != nullptr) std::destroy_at(&std::exchange(pinned_, pinned_->next)->node);
    while (!blocks_.empty()) delete[] blocks_.pop();
  }

  GRAFT_INLINE constexpr cell* hold(Node&& node) {
    if (free_ == nullptr && unused_ == limit_) [[unlikely]]
      grow();
    cell* held = free_ != nullptr ? std::exchange(free_, free_->next) : unused_++;
    std::construct_at(&held->node, std::move(node));
    return held;
  }
  GRAFT_INLINE constexpr void release(cell* held) {
    std::destroy_at(&held->node);
    held->next = std::exchange(free_, held);
  }
  // Keeps the handle for as long as the pool lives.
  constexpr void pin(cell* held) { held->next = std::exchange(pinned_, held); }

 private:
  static constexpr std::size_t first_size = 32;

  GRAFT_NOINLINE constexpr void grow() {
    const std::size_t size = first_size << (blocks_.size() < 10 ? blocks_.size() : 10);
    blocks_.push(nullptr);
    unused_ = blocks_.top() = new cell[size];
    limit_ = unused_ + size;
  }

  cell first_block_[first_size];
  cell* unused_;
  cell* limit_;
  cell* free_ = nullptr;
  cell* pinned_ = nullptr;
  stack<cell*, 4> blocks_;
};

// Where a view is the handle, there is nothing to own.
template <class Ir, bool Owning = !std::same_as<node_t<Ir>, view_t<Ir>>>
class node_stack {
 public:
  using node = node_t<Ir>;

  constexpr explicit node_stack(const Ir& /*ir*/) {}

  constexpr std::size_t size() const { return views_.size(); }
  constexpr const node* views(std::size_t from) const { return views_.data() + from; }
  constexpr node operator[](std::size_t index) const { return views_[index]; }
  constexpr node top() const { return views_.top(); }
  constexpr bool owns_from(std::size_t /*from*/) const { return false; }

  GRAFT_INLINE constexpr void push_borrowed(node view) { views_.push(std::move(view)); }
  GRAFT_INLINE constexpr void push_owned(node&& handle) { views_.push(std::move(handle)); }
  constexpr node take(std::size_t index) { return views_[index]; }
  constexpr void replace(std::size_t index, node&& handle) { views_[index] = std::move(handle); }
  constexpr void pin_top() {}
  constexpr void insert_under_top(node view) {
    views_.push(std::exchange(views_.top(), std::move(view)));
  }
  constexpr void truncate(std::size_t count) { views_.truncate(count); }
  GRAFT_INLINE constexpr void collapse(std::size_t base, std::size_t kept) {
    const std::size_t from = size() - kept;
    for (std::size_t i = 0; i < kept; ++i) views_[base + i] = views_[from + i];
    truncate(base + kept);
  }

 private:
  stack<node, 64> views_;
};

template <class Ir>
class node_stack<Ir, true> {
 public:
  using node = node_t<Ir>;
  using view = view_t<Ir>;

  constexpr explicit node_stack(const Ir& ir) : ir_(ir) {}
  node_stack(const node_stack&) = delete;
  node_stack& operator=(const node_stack&) = delete;
  constexpr ~node_stack() { release(0, owners_.size()); }

  constexpr std::size_t size() const { return views_.size(); }
  constexpr const view* views(std::size_t from) const { return views_.data() + from; }
  constexpr view operator[](std::size_t index) const { return views_[index]; }
  constexpr view top() const { return views_.top(); }

  constexpr bool owns_from(std::size_t from) const {
    for (const std::size_t end = size(); from < end; ++from) {
      if (owners_[from] != nullptr) return true;
    }
    return false;
  }

  // The caller vouches that the node outlives the entry.
  GRAFT_INLINE constexpr void push_borrowed(view borrowed) {
    views_.push(borrowed);
    owners_.push(nullptr);
  }
  constexpr void push_owned(node&& handle) {
    owners_.push(nullptr);
    owners_.top() = pool_.hold(std::move(handle));
    views_.push(borrow(ir_, owners_.top()->node));
  }

  // The entry's handle. The entry must not be read afterwards.
  GRAFT_INLINE constexpr node take(std::size_t index) {
    cell* owner = owners_[index];
    return owner != nullptr ? std::move(owner->node) : own(ir_, views_[index]);
  }

  constexpr void replace(std::size_t index, node&& handle) {
    cell* owner = pool_.hold(std::move(handle));
    release(index, index + 1);
    owners_[index] = owner;
    views_[index] = borrow(ir_, owner->node);
  }

  constexpr void insert_under_top(view borrowed) {
    views_.push(std::exchange(views_.top(), borrowed));
    owners_.push(nullptr);
    std::swap(owners_.top(), owners_[owners_.size() - 2]);
  }

  // Keeps the top node alive for as long as the stack lives.
  constexpr void pin_top() {
    if (owners_.top() != nullptr) pool_.pin(std::exchange(owners_.top(), nullptr));
  }

  GRAFT_INLINE constexpr void truncate(std::size_t count) {
    release(count, size());
    views_.truncate(count);
    owners_.truncate(count);
  }

  // Drops the entries from `base` on, except for the top `kept`.
  constexpr void collapse(std::size_t base, std::size_t kept) {
    const std::size_t from = size() - kept;
    release(base, from);
    for (std::size_t i = 0; i < kept; ++i) {
      views_[base + i] = views_[from + i];
      owners_[base + i] = owners_[from + i];
    }
    views_.truncate(base + kept);
    owners_.truncate(base + kept);
  }

 private:
  using cell = typename handle_pool<node>::cell;

  GRAFT_INLINE constexpr void release(std::size_t from, std::size_t to) {
    while (to-- > from) {
      if (owners_[to] != nullptr) pool_.release(owners_[to]);
    }
  }

  [[no_unique_address]] Ir ir_;
  handle_pool<node> pool_;
  stack<view, 64> views_;
  stack<cell*, 64> owners_;
};

// Replaces the entries from `base` on by `old` with those entries as its operands.
template <class Ir>
constexpr void rebuild_on(node_stack<Ir>& nodes, const Ir& ir, view_t<Ir> old, std::size_t base) {
  node_t<Ir> rebuilt = with_operands<node_t<Ir>>(
      nodes.size() - base, [&](std::size_t index) { return nodes.take(base + index); },
      [&](std::span<node_t<Ir>> operands) -> node_t<Ir> { return ir.rebuild(old, operands); });
  nodes.truncate(base);
  nodes.push_owned(std::move(rebuilt));
}

}  // namespace graft::detail
