// The new functions of memory threading, and how they nest. Bodies are made outside in, so the
// copies in scope always form one chain.
//
// A function that is named after an effect which it needs gets a copy inside the performer, where
// the effect's value is at hand. That one rule copies a join, peels the first trip off a loop, and
// gives a callback a second version for its later calls.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include <graft/graph/detail/schedule.hpp>

namespace graft::graph::detail {

// A function as a value.
struct closure {
  std::uint32_t function;
  std::uint32_t outer;  // the copy that it has of its anchor
  // The deepest copy that it refers to: that one, or one that has performed an effect which it
  // needs.
  std::uint32_t deepest;
};

// A list of the parameters of a copy whose values are known closures.
enum class known_arguments : std::uint32_t {
  empty = 0,
  never_called = none,  // no list: the copy only stands for a known argument
};

template <class Ir>
class nesting {
 public:
  using node = node_t<Ir>;

  // Copy 0 stands for the world. The copies that `outer` leads to are a copy's ancestors: they bind
  // its free variables. The chain in scope holds them, and may hold other copies between them.
  struct copy {
    node stub{};
    std::uint32_t original = whole_world;
    std::uint32_t outer = 0;
    known_arguments arguments = known_arguments::empty;
    std::uint32_t depth = 0;     // in the chain
    std::uint32_t shortcut = 0;  // a farther ancestor, for searches in logarithmic time
    // The nearest ancestor, or itself, with known arguments or with effects of the callback group.
    std::uint32_t watched = 0;
    std::uint32_t wrapping = 0;  // how deeply the known arguments of it and its ancestors nest
    bool in_scope = false;
    std::uint32_t first_waiting = none;  // inner copies that have no body yet
    std::uint32_t last_waiting = none;
    std::uint32_t next_waiting = none;
  };

  explicit nesting(const schedule& plan) : plan_(plan), copies_(1), arguments_(1), chain_{{0, 0}} {
    copies_[0].in_scope = true;
  }

  std::uint32_t depth() const { return static_cast<std::uint32_t>(chain_.size() - 1); }
  std::size_t size() const { return copies_.size(); }
  const copy& operator[](std::uint32_t number) const { return copies_[number]; }
  std::uint32_t at_depth(std::uint32_t depth) const { return chain_[depth].copy; }
  std::uint32_t current() const { return chain_.back().copy; }

  // The copy of a function that the current copy sees: itself or an ancestor. Else `none`.
  std::uint32_t find(std::uint32_t original) const { return find(original, current()); }
  // The same for the home of a node. Each top-level function is a home to closed nodes.
  std::uint32_t find_home(std::uint32_t home) const {
    return ancestor(current(), home == whole_world ? 1 : plan_.functions[home].level);
  }

  // The value of a function that the current copy names. Nothing if it is out of scope.
  std::optional<closure> close(std::uint32_t function) const {
    const std::uint32_t anchor = plan_.functions[function].anchor;
    const std::uint32_t outer = anchor == none ? none : find(anchor);
    if (outer == none) return std::nullopt;
    std::uint32_t depth = copies_[outer].depth;
    for (const std::uint32_t group : plan_.functions[function].groups) {
      const progress done = progress_of(group, find(plan_.group_homes[group], outer));
      if (done.depth > depth) depth = done.depth;
    }
    return closure{function, outer, at_depth(depth)};
  }

  known_arguments with(known_arguments rest, std::uint32_t position, closure value) {
    const std::uint32_t list =
        lists_.add({{{number(rest), position}, {value.function, value.outer}}, value.deepest});
    if (list + 1 == arguments_.size()) arguments_.push_back({rest, position, value});
    return known_arguments{list + 1};
  }
  std::optional<closure> known_argument(std::uint32_t owner, std::size_t position) const {
    std::optional<closure> found;
    for_each(copies_[owner].arguments, [&](const argument& one) {
      if (one.position == position) found = one.value;
    });
    return found;
  }

  // Whether a call of the closure could lead to an effect of the callback group that is yet to
  // come. A value made now would then be out of date once that has happened.
  bool may_go_stale(closure value) const {
    bool found = false;
    for_each_callback_home(value, known_arguments::empty, [&](std::uint32_t home) {
      const scheduled_function& own = plan_.functions[copies_[home].original];
      found = found || progress_of(callback_group, home).effects < own.callback_effects;
    });
    return found;
  }

  // The depth below which the copy of a closure must nest: that of all that it refers to, and of
  // each copy on this path that has since performed an effect which it would otherwise repeat.
  std::uint32_t depth_for(closure value, known_arguments arguments) const {
    if (arguments == known_arguments::never_called) return copies_[value.outer].depth;
    std::uint32_t depth = copies_[value.deepest].depth;
    const auto need = [&](std::uint32_t least) { depth = least > depth ? least : depth; };
    for_each(arguments, [&](const argument& one) { need(copies_[one.value.deepest].depth); });
    for_each_callback_home(value, arguments, [&](std::uint32_t home) {
      need(progress_of(callback_group, home).depth);
    });
    return depth;
  }

  node stub_at(std::uint32_t depth, closure value, known_arguments arguments) const {
    const std::uint32_t found = keys_.find(key(depth, value, arguments));
    return found == none ? node{} : copies_[found + 1].stub;
  }

  const copy& add_stub(std::uint32_t depth, closure value, known_arguments arguments, node stub) {
    const std::uint32_t added = keys_.add(key(depth, value, arguments)) + 1;
    const copy& outer = copies_[value.outer];
    copy made{stub,          value.function, value.outer,
              arguments,     depth + 1,      shortcut_below(value.outer),
              outer.watched, outer.wrapping};
    if (plan_.functions[value.function].callback_effects != 0) made.watched = added;
    for_each(arguments, [&](const argument& one) {
      made.watched = added;
      const std::uint32_t wrapping = copies_[one.value.outer].wrapping + 1;
      if (wrapping > made.wrapping) made.wrapping = wrapping;
    });
    copies_.push_back(made);
    copy& around = copies_[at_depth(depth)];
    if (around.first_waiting == none) {
      around.first_waiting = added;
    } else {
      copies_[around.last_waiting].next_waiting = added;
    }
    around.last_waiting = added;
    return copies_.back();
  }

  // Makes the next copy without a body current. False when there is none.
  bool enter_next() {
    while (copies_[current()].first_waiting == none) {
      if (depth() == 0) return false;
      leave();
    }
    std::uint32_t& waiting = copies_[current()].first_waiting;
    chain_.push_back({std::exchange(waiting, copies_[waiting].next_waiting), undo_.size()});
    copies_[current()].in_scope = true;
    return true;
  }

  // The current copy is the one on this path to perform an effect of the group.
  void note_performance(std::uint32_t group, std::uint32_t home) {
    const group_in_home where{group, find_home(home)};
    progress_.insert(where, {});
    progress& own = *progress_.find(where);
    if (own.depth != depth()) undo_.push_back({where, own});
    own = {depth(), own.effects + 1};
  }

 private:
  using pair = std::pair<std::uint32_t, std::uint32_t>;
  using group_in_home = pair;  // the group, and a copy of its home

  struct argument {
    known_arguments rest;
    std::uint32_t position;
    closure value;
  };
  // Of a group on this path.
  struct progress {
    std::uint32_t depth = 0;  // of the last performer
    std::uint32_t effects = 0;
  };
  struct link {
    std::uint32_t copy;
    std::size_t undo_mark;
  };

  static std::uint32_t number(known_arguments list) { return static_cast<std::uint32_t>(list); }
  std::uint32_t level(std::uint32_t of) const {
    return plan_.functions[copies_[of].original].level;
  }

  std::pair<pair, pair> key(std::uint32_t depth, closure value, known_arguments arguments) const {
    return {{at_depth(depth), number(arguments)}, {value.function, value.outer}};
  }

  // Two shortcuts of one length in a row make one that spans both, as in a skew-binary list.
  std::uint32_t shortcut_below(std::uint32_t outer) const {
    const std::uint32_t nearer = copies_[outer].shortcut;
    const std::uint32_t farther = copies_[nearer].shortcut;
    return level(outer) - level(nearer) == level(nearer) - level(farther) ? farther : outer;
  }
  std::uint32_t ancestor(std::uint32_t at, std::uint32_t wanted_level) const {
    while (level(at) > wanted_level) {
      const copy& own = copies_[at];
      at = level(own.shortcut) >= wanted_level ? own.shortcut : own.outer;
    }
    return at;
  }
  std::uint32_t find(std::uint32_t original, std::uint32_t from) const {
    const std::uint32_t found = ancestor(from, plan_.functions[original].level);
    return copies_[found].original == original ? found : none;
  }

  progress progress_of(std::uint32_t group, std::uint32_t home) const {
    const progress* found = progress_.find({group, home});
    return found == nullptr ? progress{} : *found;
  }

  template <class Use>
  void for_each(known_arguments list, const Use& use) const {
    if (list == known_arguments::never_called) return;
    for (; list != known_arguments::empty; list = arguments_[number(list)].rest) {
      use(arguments_[number(list)]);
    }
  }

  // The copies whose effects of the callback group a call may reach, through known arguments too.
  template <class Use>
  void for_each_callback_home(closure value, known_arguments arguments, const Use& use) const {
    stack<closure> work;
    flat_map<std::uint32_t, bool> opened;
    const auto add = [&](const argument& one) { work.push(one.value); };
    work.push(value);
    for (for_each(arguments, add); !work.empty();) {
      const closure next = work.pop();
      for (std::uint32_t at = copies_[next.outer].watched; at != 0;
           at = copies_[copies_[at].outer].watched) {
        if (plan_.functions[next.function].leads_to_callback_group) use(at);
        if (opened.insert(at, true)) for_each(copies_[at].arguments, add);
      }
    }
  }

  void leave() {
    copies_[current()].in_scope = false;
    for (; undo_.size() > chain_.back().undo_mark; undo_.pop_back()) {
      *progress_.find(undo_.back().first) = undo_.back().second;
    }
    chain_.pop_back();
  }

  const schedule& plan_;
  std::vector<copy> copies_;
  numbering<std::pair<pair, pair>> keys_;  // of the copies but the world
  std::vector<argument> arguments_;        // by list; the first is for the empty one
  numbering<std::pair<std::pair<pair, pair>, std::uint32_t>> lists_;  // but the empty one
  std::vector<link> chain_;
  flat_map<group_in_home, progress> progress_;
  std::vector<std::pair<group_in_home, progress>> undo_;
};

}  // namespace graft::graph::detail
