// Holds an owned tree while rules change it, with all that they build, and can take changes back.
//
// Every node is in one *place*: a slot of its parent, or a place of this editor's. Nothing is freed
// before the next `sweep`, so a pointer to a place stays good until then, though its node may be
// moved out.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>

#include <graft/ir/detail/flat_map.hpp>
#include <graft/ir/detail/hashed_stack.hpp>
#include <graft/ir/detail/place_stack.hpp>
#include <graft/ir/detail/subtree.hpp>

namespace graft::detail {

// The locations of nodes that rules are rewriting, read before those are taken apart.
template <class Ir>
class saved_locations {
 public:
  constexpr std::size_t size() const { return saved_.size(); }
  constexpr void truncate(std::size_t count) {
    while (size() > count) saved_.pop();
  }

  constexpr void save(const Ir& ir, view_t<Ir> place) {
    if (find(place) == nullptr) saved_.push(hash_of(place), {place, ir.location_of(place)});
  }
  constexpr location_t<Ir> of(const Ir& ir, view_t<Ir> place) {
    const entry* const found = find(place);
    return found != nullptr ? found->location : ir.location_of(place);
  }

 private:
  struct entry {
    view_t<Ir> place;
    location_t<Ir> location;
  };

  static constexpr std::uint32_t hash_of(view_t<Ir> place) {
    return static_cast<std::uint32_t>(key_hash{}(place));
  }
  constexpr const entry* find(view_t<Ir> place) {
    return saved_.find(hash_of(place), [&](const entry& own) { return own.place == place; });
  }

  hashed_stack<entry> saved_;
};

template <class Ir>
  requires(!has_locations<Ir>)
class saved_locations<Ir> {
 public:
  GRAFT_INLINE static constexpr std::size_t size() { return 0; }
  GRAFT_INLINE static constexpr void truncate(std::size_t /*count*/) {}
};

template <class Ir>
class tree_editor {
 public:
  using node = node_t<Ir>;
  using place = view_t<Ir>;

  struct mark {
    std::size_t moves;
    std::size_t places;
    std::size_t locations;
  };

  constexpr tree_editor(const Ir& ir, node&& given) : tree(ir, std::move(given)) {}
  constexpr ~tree_editor() { sweep(); }

  // Gives a new node a place. `make()` gives the node, or an optional one; null stands for none.
  template <class Make>
  GRAFT_INLINE constexpr place hold(const Make& make) {
    places_.make_room();
    if constexpr (is_optional<decltype(make())> && !is_optional<node>) {
      auto made = make();
      return made ? places_.push(*std::move(made)) : nullptr;
    } else {
      return places_.push(make());
    }
  }

  // Moves the node at `by` to `slot`. It may be a part of what is there now. With `sweeps`, this is
  // the end of all the rules that were under way.
  GRAFT_INLINE constexpr void replace(place slot, place by, bool sweeps) {
    if constexpr (refreshes<Ir>) ++replacements;
    if (sweeps) {
      const held_tree<Ir> old(tree.ir, std::exchange(slot_of(slot), vacate(tree.ir, by)));
      sweep();
    } else if (slot != by) {
      const place old = hold([&] { return vacate(tree.ir, slot); });
      slot_of(slot) = vacate(tree.ir, by);
      if (in_trial()) note_move(slot, old), note_move(by, slot);
    }
  }

  // Frees all that is not in the tree. No rule may be under way.
  GRAFT_INLINE constexpr void sweep() { free_since({}); }

  // While a trial is open, each move is noted.
  GRAFT_INLINE constexpr bool in_trial() const { return open_trials_ != 0; }
  constexpr void open_trial() { ++open_trials_; }
  constexpr void close_trial() {
    if (--open_trials_ == 0) forget_moves();
  }
  GRAFT_NOINLINE constexpr void note_move(place from, place to) { moves_.push({from, to}); }
  constexpr void forget_moves() { moves_.truncate(0); }

  constexpr mark here() const { return {moves_.size(), places_.size(), locations.size()}; }
  constexpr void roll_back(const mark& to) {
    while (moves_.size() > to.moves) {
      const move last = moves_.pop();
      slot_of(last.from) = vacate(tree.ir, last.to);
    }
    free_since(to);
  }

  held_tree<Ir> tree;
  [[no_unique_address]] saved_locations<Ir> locations;
  std::size_t replacements = 0;  // counted only for `refresh`
  place verbatim = nullptr;      // the newest node, if it has just the operands that it was given
  std::uint64_t takeable = 0;    // a bit for each capture that a lambda may now move
  bool has_taken = false;

 private:
  struct move {
    place from;
    place to;
  };

  GRAFT_INLINE constexpr void free_since(const mark& start) {
    while (places_.size() > start.places)
      places_.pop([&](place held) GRAFT_INLINE_LAMBDA { make_shallow(tree.ir, held); });
    locations.truncate(start.locations);
  }

  place_stack<node> places_;
  stack<move> moves_;
  std::size_t open_trials_ = 0;
};

}  // namespace graft::detail
