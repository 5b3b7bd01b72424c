// Runs a pass over binders on an owned tree. The pass only reads the tree, through traits that note
// what it would build; then those edits are made in place.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include <graft/ir/binders.hpp>
#include <graft/ir/detail/subtree.hpp>

namespace graft::detail::lexical {

template <class Ir>
class tree_edits {
 public:
  using place = view_t<Ir>;

  constexpr explicit tree_edits(const Ir& ir) : ir_(ir) {}

  constexpr std::size_t size() const { return edits_.size(); }
  constexpr void truncate(std::size_t count) {
    while (size() > count) edits_.pop_back();
  }

  constexpr void replace(place at, place by) {
    if (at != by) edits_.push_back({change::replace, at, by, {}});
  }
  constexpr void replace_operands(place old, std::span<const place> operands) {
    for (std::size_t i = 0; i < operands.size(); ++i) replace(operand(ir_, old, i), operands[i]);
    if constexpr (refreshes<Ir>) edits_.push_back({change::refresh, old, nullptr, {}});
  }
  constexpr void rename(place at, std::span<const name_t<Ir>> names) {
    edits_.push_back({change::rename, at, nullptr, {names.begin(), names.end()}});
  }

  // `spare` is a replacement that one edit may move, or null.
  constexpr void make(place spare) {
    // A replacement may be a part of the tree, so all are copied before anything changes.
    held_trees<Ir> values(ir_);
    const edit* mover = nullptr;
    for (const edit& own : edits_) {
      if (own.what != change::replace) continue;
      if (own.by == spare && mover == nullptr) {
        mover = &own;
      } else {
        values.push(clone_view(ir_, own.by));
      }
    }
    std::size_t next = 0;
    for (const edit& own : edits_) {
      if (own.what == change::replace) {
        put(own.at, &own == mover ? vacate(ir_, spare) : values.take(next++));
      } else if (own.what == change::rename) {
        put(own.at, renamed(own));
      } else if constexpr (refreshes<Ir>) {
        ir_.refresh(slot_of(own.at));
      }
    }
  }

 private:
  enum class change : std::uint8_t { replace, rename, refresh };
  struct edit {
    change what;
    place at;
    place by;
    std::vector<name_t<Ir>> names;
  };

  constexpr void put(place at, node_t<Ir>&& node) const {
    const held_tree<Ir> old(ir_, std::exchange(slot_of(at), std::move(node)));
  }

  constexpr node_t<Ir> renamed(const edit& own) const {
    // All are found before any is moved, since a node may not count its null operands.
    std::vector<place> places(arity(ir_, own.at));
    for (std::size_t i = 0; i < places.size(); ++i) places[i] = operand(ir_, own.at, i);
    return with_operands<node_t<Ir>>(
        places.size(), [&](std::size_t index) { return vacate(ir_, places[index]); },
        [&](std::span<node_t<Ir>> operands) -> node_t<Ir> {
          return with_own_names(ir_, own.at, std::span<const name_t<Ir>>(own.names), operands);
        });
  }

  const Ir& ir_;
  std::vector<edit> edits_;  // operands come before their users
};

// A node is its place, and stays that whatever is done to it.
template <class Traits>
struct noting_edits : Traits {
  using graft_user_traits = Traits;
  using node = view_t<Traits>;

  constexpr node rebuild(node old, std::span<node> operands) const {
    return edits->replace_operands(old, operands), old;
  }
  constexpr node rename_variable(node old, const name_t<Traits>& to) const {
    return edits->rename(old, {&to, 1}), old;
  }
  constexpr node rename_binder(node old, std::span<const name_t<Traits>> to,
                               std::span<node> operands) const {
    return edits->replace_operands(old, operands), edits->rename(old, to), old;
  }

  constexpr node rename_references(node old, std::span<const name_t<Traits>> to,
                                   std::span<node> operands) const {
    return rename_binder(old, to, operands);
  }

  constexpr std::size_t checkpoint() const { return edits->size(); }
  constexpr void rollback(std::size_t to) const { edits->truncate(to); }

  tree_edits<Traits>* edits;
};

// `pass(traits, root)` gives the place of the new root. `spare` is as for `tree_edits::make`.
template <class Ir, class Pass>
constexpr node_t<Ir> edit_tree(const Ir& ir, node_t<Ir>& tree, const Pass& pass,
                               view_t<Ir> spare = nullptr) {
  // The caller may have given a part of the tree, even its root, so it stays where it is for now.
  struct freed_on_throw {
    constexpr ~freed_on_throw() { const held_tree<Ir> left(ir, vacate(ir, root)); }
    const Ir& ir;
    view_t<Ir> root;
  } const given{ir, borrow(ir, tree)};
  tree_edits<Ir> edits(ir);
  edits.replace(given.root, pass(noting_edits<Ir>{ir, &edits}, given.root));
  edits.make(spare);
  return vacate(ir, given.root);
}

}  // namespace graft::detail::lexical
