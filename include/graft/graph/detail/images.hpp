// The memo of memory threading. An image is filed under the innermost copy that it depends on, and
// lasts as long as that is in scope. So an effect never reaches a sibling or another root, yet pure
// code is rewritten once. Each copy of a node's home has an image of its own.
#pragma once

#include <cstdint>
#include <vector>

#include <graft/graph/detail/nesting.hpp>

namespace graft::graph::detail {

// What an image depends on.
struct dependence {
  std::uint32_t depth = 0;  // of the innermost copy
  bool local = false;       // it names a block, of which an inner function may need another copy

  void add(dependence other) {
    if (other.depth > depth) depth = other.depth;
    local = local || other.local;
  }
};

template <class Ir>
class images {
 public:
  using node = node_t<Ir>;

  images(const survey<Ir>& surveyed, const nesting<Ir>& copies)
      : survey_(surveyed), copies_(copies) {}

  // No node if there is no image that the current copy may use.
  node recall(std::uint32_t index, dependence& needs) const {
    if (newest_.empty()) return {};
    for (std::uint32_t at = newest_[index]; at != none; at = entries_[at].older) {
      const entry& found = entries_[at];
      const auto& owner = copies_[found.owner];
      if (!owner.in_scope || (found.local && found.owner != copies_.current())) continue;
      if (owner.depth != 0 && found.home != home_of(index)) continue;
      needs.add({owner.depth, found.local});
      return found.image;
    }
    return {};
  }

  void remember(std::uint32_t index, node image, dependence needs) {
    if (newest_.empty()) newest_.assign(survey_.graph.size(), none);
    const std::uint32_t home = home_of(index);
    std::uint32_t at = newest_[index];
    while (at != none && is_needed(entries_[at], home)) at = entries_[at].older;
    if (at == none) {
      entries_.push_back({.older = newest_[index]});
      at = newest_[index] = static_cast<std::uint32_t>(entries_.size() - 1);
    }
    const std::uint32_t owner = needs.local ? copies_.current() : copies_.at_depth(needs.depth);
    entries_[at] = {image, owner, home, entries_[at].older, needs.local};
  }

 private:
  struct entry {
    node image{};
    std::uint32_t owner = 0;
    std::uint32_t home = 0;
    std::uint32_t older = none;  // of the same node
    bool local = false;
  };

  std::uint32_t home_of(std::uint32_t index) const {
    return copies_.find_home(survey_.home[index]);
  }

  // Whether it must outlast a new image for this copy of the home. A local one is never asked for
  // once another copy is current.
  bool is_needed(const entry& held, std::uint32_t home) const {
    return copies_[held.owner].in_scope && !held.local && held.home != home;
  }

  const survey<Ir>& survey_;
  const nesting<Ir>& copies_;
  std::vector<std::uint32_t> newest_;  // by node
  std::vector<entry> entries_;
};

}  // namespace graft::graph::detail
