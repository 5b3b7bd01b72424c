// How nodes travel while a result is built: in cells as operands, and in an outcome as an answer.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <type_traits>
#include <utility>

#include <graft/ir/detail/build.hpp>
#include <graft/ir/detail/construct.hpp>
#include <graft/ir/detail/stored.hpp>

namespace graft::detail {

template <class Ir>
concept has_own_view = !std::same_as<node_t<Ir>, view_t<Ir>>;

// One operand. Where a view is the handle, there is nothing else to own.
template <class Ir>
struct cell {
  GRAFT_INLINE constexpr void lend(view_t<Ir> borrowed) { view = std::move(borrowed); }
  GRAFT_INLINE constexpr void hold(const Ir& /*ir*/, node_t<Ir>&& node) { view = std::move(node); }
  GRAFT_INLINE constexpr node_t<Ir> take(const Ir& /*ir*/) { return std::move(loaded(view)); }

  stored<view_t<Ir>> view;
};

// Here it owns a new node and only borrows a capture, which then costs no reference count unless it
// is built into something. A cell never moves: its view may be a pointer to its handle.
template <has_own_view Ir>
struct cell<Ir> {
  GRAFT_INLINE constexpr cell() {}
  cell(const cell&) = delete;
  cell& operator=(const cell&) = delete;
  GRAFT_INLINE constexpr ~cell() { release(); }

  GRAFT_INLINE constexpr void lend(view_t<Ir> borrowed) {
    release();
    view = std::move(borrowed);
  }
  GRAFT_INLINE constexpr void hold(const Ir& ir, node_t<Ir>&& node) {
    release();
    std::construct_at(&handle_, std::move(node));
    owns_ = true;
    view = borrow(ir, handle_);
  }
  // The cell must not be read afterwards.
  GRAFT_INLINE constexpr node_t<Ir> take(const Ir& ir) {
    if (!owns_) return own(ir, view);
    node_t<Ir> taken = std::move(handle_);
    release();
    return taken;
  }

  stored<view_t<Ir>> view;

 private:
  GRAFT_INLINE constexpr void release() {
    if (!owns_) return;
    owns_ = false;
    std::destroy_at(&handle_);
  }

  bool owns_ = false;
  union {
    node_t<Ir> handle_;
  };
};

// A number of cells that is known when compiling.
template <class Ir, int Count>
struct cell_array {
  GRAFT_INLINE constexpr cell<Ir>& operator[](std::size_t index) { return at[index]; }
  GRAFT_INLINE constexpr const cell<Ir>& operator[](std::size_t index) const { return at[index]; }

  cell<Ir> at[Count == 0 ? 1 : Count];
};

// g++ would destroy an array in a loop, which also keeps it in memory.
template <has_own_view Ir, int Count>
  requires(Count > 1)
struct cell_array<Ir, Count> {
  GRAFT_INLINE constexpr cell_array() : at() {}
  cell_array(const cell_array&) = delete;
  cell_array& operator=(const cell_array&) = delete;
  GRAFT_INLINE constexpr ~cell_array() { destroy_each<Count>(at); }

  GRAFT_INLINE constexpr cell<Ir>& operator[](std::size_t index) { return at[index]; }
  GRAFT_INLINE constexpr const cell<Ir>& operator[](std::size_t index) const { return at[index]; }

  union {
    cell<Ir> at[Count];
  };
};

// Cells for a call that is seldom made: a copy where that is cheap, so that the originals can stay
// in registers.
template <class Cells>
using spilled = std::conditional_t<std::is_trivially_copyable_v<Cells>, Cells, const Cells&>;

// A number that is not. Few operators, and few results, need more than are kept in place.
template <class Ir>
class cell_buffer {
 public:
  GRAFT_INLINE constexpr explicit cell_buffer(std::size_t count)
      : cells_(count <= in_place ? few_.at : new cell<Ir>[count]), on_heap_(count > in_place) {}
  cell_buffer(const cell_buffer&) = delete;
  cell_buffer& operator=(const cell_buffer&) = delete;
  GRAFT_INLINE constexpr ~cell_buffer() {
    if (on_heap_) [[unlikely]]
      free(cells_);
  }

  GRAFT_INLINE constexpr cell<Ir>* data() const { return cells_; }

 private:
  static constexpr std::size_t in_place = 4;

  GRAFT_NOINLINE static constexpr void free(cell<Ir>* cells) { delete[] cells; }

  cell_array<Ir, in_place> few_;
  cell<Ir>* cells_;
  bool on_heap_;
};

// As wide as a register, so that an outcome with a pointer is returned in two.
enum class status : std::size_t {
  unchanged,  // no rule applied to an existing node, and there is no node here
  reused,     // the node is one that a rule captured
  built,      // the node is new
  declined,   // the rule gives way to the next, or the IR refused to build
  suspended,  // the native stack is full, and what is left to do has been put on the heap
};

template <class Ir>
struct outcome {
  using node = node_t<Ir>;

  GRAFT_INLINE constexpr bool has_node() const {
    return how == status::reused || how == status::built;
  }
  GRAFT_INLINE constexpr node&& take() {
    if constexpr (std::default_initializable<node>) {
      return std::move(held);
    } else {
      return *std::move(held);
    }
  }

  // `how` says whether there is one, so a handle with a null state needs no `optional`.
  std::conditional_t<std::default_initializable<node>, node, std::optional<node>> held;
  status how;
};

template <class Ir>
GRAFT_INLINE constexpr outcome<Ir> without_node(status how) {
  return {{}, how};
}

// The node in `outcome::held`.
template <class Ir>
GRAFT_INLINE constexpr const node_t<Ir>& node_in(const decltype(outcome<Ir>::held)& held) {
  if constexpr (std::default_initializable<node_t<Ir>>) {
    return held;  // NOLINT(bugprone-return-const-ref-from-parameter): no temporary is passed
  } else {
    return *held;
  }
}

// For what a hook gives, which may be optional.
template <class Ir, class Made>
GRAFT_INLINE constexpr outcome<Ir> newly_built(Made&& made) {
  if constexpr (is_optional<std::remove_cvref_t<Made>> && !is_optional<node_t<Ir>>) {
    if (!made) return without_node<Ir>(status::declined);
    return {node_t<Ir>(*std::forward<Made>(made)), status::built};
  } else {
    return {node_t<Ir>(std::forward<Made>(made)), status::built};
  }
}

}  // namespace graft::detail
