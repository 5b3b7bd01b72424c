// The bookkeeping of memory threading: the new functions, how they nest, and which images each may
// use. Bodies are made outside in, so the functions in scope always form one chain.
//
// An image is filed under the innermost function that it depends on, and lasts as long as that is
// in scope. So an effect never reaches a sibling or another root, yet pure code is rewritten once.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include <graft/graph/detail/schedule.hpp>

namespace graft::graph::detail {

// What an image depends on.
struct dependence {
  std::uint32_t depth = 0;  // of the innermost function
  bool local = false;       // it names a function of which an inner one may need another copy

  void add(dependence other) {
    if (other.depth > depth) depth = other.depth;
    local = local || other.local;
  }
};

template <class Node>
class nesting {
 public:
  // One copy of a function. Copy 0 stands for the world.
  struct copy {
    Node stub{};
    std::uint32_t original = none;  // its position in the schedule
    std::uint32_t depth = 0;
    bool in_scope = false;
    std::uint32_t first_waiting = none;  // inner copies that have no body yet
    std::uint32_t last_waiting = none;
    std::uint32_t next_waiting = none;
  };

  nesting(const std::vector<scheduled_function>& functions, std::size_t nodes)
      : functions_(functions),
        nodes_(nodes),
        copies_(1),
        chain_{0},
        in_scope_(functions.size(), none),
        performer_(nodes, none) {
    copies_[0].in_scope = true;
  }

  std::uint32_t depth() const { return depth_; }
  std::size_t size() const { return copies_.size(); }
  const copy& current() const { return copies_[current_]; }
  // The copy in scope of a function, if there is one.
  const copy* find(std::uint32_t original) const {
    return in_scope_[original] == none ? nullptr : &copies_[in_scope_[original]];
  }

  // The depth at which a function named here must nest: below the function that encloses it, and
  // below every function on this path that performs an effect which it would otherwise repeat.
  std::optional<std::uint32_t> depth_for(std::uint32_t original) const {
    if (const copy* again = find(original)) return again->depth - 1;
    const scheduled_function& own = functions_[original];
    if (own.enclosing != none && find(own.enclosing) == nullptr) return std::nullopt;
    dependence needs{own.enclosing == none ? 0 : find(own.enclosing)->depth};
    for (const std::uint32_t effect : own.contested) {
      if (is_claimed(effect)) needs.add({copies_[performer_[effect]].depth});
    }
    return needs.depth;
  }

  Node stub_at(std::uint32_t depth, std::uint32_t original) const {
    const Node* found = stubs_.find({chain_[depth], original});
    return found == nullptr ? Node{} : *found;
  }

  void add_stub(std::uint32_t depth, std::uint32_t original, Node stub) {
    const auto added = static_cast<std::uint32_t>(copies_.size());
    copies_.push_back({stub, original, depth + 1});
    stubs_.insert({chain_[depth], original}, stub);
    copy& outer = copies_[chain_[depth]];
    if (outer.first_waiting == none) {
      outer.first_waiting = added;
    } else {
      copies_[outer.last_waiting].next_waiting = added;
    }
    outer.last_waiting = added;
  }

  // Makes the next copy without a body current. False when there is none.
  bool enter_next() {
    while (copies_[current_].first_waiting == none) {
      if (depth_ == 0) return false;
      copies_[current_].in_scope = false;
      in_scope_[copies_[current_].original] = none;
      chain_.pop_back();
      current_ = chain_[--depth_];
    }
    std::uint32_t& waiting = copies_[current_].first_waiting;
    current_ = std::exchange(waiting, copies_[waiting].next_waiting);
    chain_.push_back(current_);
    ++depth_;
    copies_[current_].in_scope = true;
    in_scope_[current().original] = current_;
    for (const std::uint32_t effect : functions_[current().original].effects) {
      if (!is_claimed(effect)) performer_[effect] = current_;
    }
    return true;
  }

  // Whether the current function is the one on this path to perform the effect.
  bool performs(std::uint32_t effect) const { return performer_[effect] == current_; }

  // There is a memo for each mode, since one type can need an image in both.
  Node recall(bool preserve, std::uint32_t index, dependence& needs) const {
    const std::vector<entry>& memo = memos_[preserve ? 1 : 0];
    if (memo.empty()) return Node{};
    const entry& found = memo[index];
    if (found.image == Node{}) return Node{};
    const copy& owner = copies_[found.owner];
    if (!owner.in_scope || (found.local && found.owner != current_)) return Node{};
    needs.add({owner.depth, found.local});
    return found.image;
  }

  void remember(bool preserve, std::uint32_t index, Node image, dependence needs) {
    std::vector<entry>& memo = memos_[preserve ? 1 : 0];
    if (memo.empty()) memo.resize(nodes_);
    memo[index] = {image, needs.local ? current_ : chain_[needs.depth], needs.local};
  }

 private:
  struct entry {
    Node image;
    std::uint32_t owner;
    bool local;
  };

  bool is_claimed(std::uint32_t effect) const {
    return performer_[effect] != none && copies_[performer_[effect]].in_scope;
  }

  const std::vector<scheduled_function>& functions_;
  std::size_t nodes_;
  std::vector<copy> copies_;
  std::vector<std::uint32_t> chain_;
  std::uint32_t current_ = 0;
  std::uint32_t depth_ = 0;
  std::vector<std::uint32_t> in_scope_;   // by function
  std::vector<std::uint32_t> performer_;  // by effect
  flat_map<std::pair<std::uint32_t, std::uint32_t>, Node> stubs_;
  std::vector<entry> memos_[2];
};

// The effects of the current function that `callee` uses, other than those already `searched`.
template <class Ir>
std::vector<std::uint32_t> captured_effects(const survey<Ir>& surveyed, const schedule<Ir>& plan,
                                            const nesting<node_t<Ir>>& copies, std::uint32_t callee,
                                            flat_map<std::uint32_t, bool>& searched) {
  std::vector<std::uint32_t> found;
  const auto enter = [&](std::uint32_t at) {
    const node_facts& facts = surveyed.facts[at];
    if (!facts.reaches_effect && !(facts.reaches_function && facts.open)) return false;
    if (facts.function && copies.find(plan.number_of(at)) != nullptr) return false;
    if (!searched.insert(at, true)) return false;
    if (copies.performs(at)) found.push_back(at);
    return !copies.performs(at);
  };
  stack<std::uint32_t> work;
  if (enter(callee)) work.push(callee);
  flood(surveyed.graph.edges(), work, enter);
  return found;
}

}  // namespace graft::graph::detail
