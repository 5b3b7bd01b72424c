// A stack of maps from nodes to images. One table and an undo log stand in for the stack, so a
// look-up costs the same at any depth.
#pragma once

#include <cstddef>
#include <utility>
#include <vector>

#include <graft/graph/detail/read.hpp>

namespace graft::graph::detail {

template <class Key, class Node>
class scoped_memo {
 public:
  class [[nodiscard]] scope {
   public:
    explicit scope(scoped_memo& memo) : memo_(memo), mark_(memo.undo_.size()) { ++memo.depth_; }
    scope(const scope&) = delete;
    scope& operator=(const scope&) = delete;
    ~scope() {
      for (; memo_.undo_.size() > mark_; memo_.undo_.pop_back()) {
        memo_.entries_.find(memo_.undo_.back().first)->image = memo_.undo_.back().second;
      }
      --memo_.depth_;
    }

   private:
    scoped_memo& memo_;
    std::size_t mark_;
  };

  Node read(const Key& key) {
    entry* found = entries_.find(key);
    if (found == nullptr) return Node{};
    found->was_read = found->was_read || found->image != Node{};
    return found->image;
  }

  // True also for a key that the memo lacks: its image may have been handed out some other way.
  bool was_read(const Key& key) const {
    const entry* found = entries_.find(key);
    return found == nullptr || found->was_read;
  }

  void write(const Key& key, Node image) {
    entry* found = entries_.find(key);
    if (depth_ != 0) undo_.emplace_back(key, found == nullptr ? Node{} : found->image);
    if (found == nullptr) {
      entries_.insert(key, {image, false});
    } else {
      found->image = image;
    }
  }

 private:
  struct entry {
    Node image;
    bool was_read;
  };

  flat_map<Key, entry> entries_;
  std::vector<std::pair<Key, Node>> undo_;
  std::size_t depth_ = 0;
};

}  // namespace graft::graph::detail
