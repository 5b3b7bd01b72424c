// A stack of maps from nodes to images. One table and an undo log stand in for the stack, so a
// look-up costs the same at any depth.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include <graft/graph/detail/numbering.hpp>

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
        memo_.images_[memo_.undo_.back().entry] = memo_.undo_.back().image;
      }
      --memo_.depth_;
    }

   private:
    scoped_memo& memo_;
    std::size_t mark_;
  };

  Node read(const Key& key) {
    const std::uint32_t entry = keys_.find(key);
    if (entry == none) return Node{};
    if (images_[entry] != Node{}) was_read_[entry] = true;
    return images_[entry];
  }

  // True also for a key that the memo lacks: its image may have been handed out some other way.
  bool was_read(const Key& key) const {
    const std::uint32_t entry = keys_.find(key);
    return entry == none || was_read_[entry];
  }

  void write(const Key& key, Node image) {
    // Room first, so that no key is left without an entry if an allocation throws.
    if (images_.size() == keys_.size()) images_.emplace_back();
    if (was_read_.size() == keys_.size()) was_read_.push_back(false);
    const std::uint32_t entry = keys_.add(key);
    if (depth_ != 0) undo_.push_back({entry, images_[entry]});
    images_[entry] = image;
  }

 private:
  struct overwritten {
    std::uint32_t entry;
    Node image;
  };

  numbering<Key> keys_;
  std::vector<Node> images_;
  std::vector<bool> was_read_;
  std::vector<overwritten> undo_;
  std::size_t depth_ = 0;
};

}  // namespace graft::graph::detail
