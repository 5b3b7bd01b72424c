// The e-graph as numbers: nodes, classes, and the repair of congruence. It knows no IR.
//
// A node is a *head*, which stands for an operator with its payload and type, and operands. Those
// are kept twice. As *written* they are older nodes, so each node spells one finite term. As
// *classes* they are the leaders that those had at the last repair.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include <graft/ir/detail/mix.hpp>
#include <graft/ir/detail/table.hpp>
#include <graft/search/detail/proof_forest.hpp>

namespace graft::detail::eqsat {

// Counts rounds, from 1.
using stamp = std::uint32_t;

class congruence {
 public:
  constexpr explicit congruence(bool explains) : explains_(explains) {}

  constexpr bool explains() const { return explains_; }
  constexpr const proof_forest& proofs() const { return proofs_; }

  // All that were ever made. A node that turns out to repeat another is no longer *live*.
  constexpr id size() const { return static_cast<id>(leaders_.size()); }
  constexpr std::size_t live_count() const { return live_; }
  constexpr std::size_t class_count() const { return size() - merges_; }
  constexpr std::size_t merges() const { return merges_; }

  constexpr bool is_live(id node) const { return nodes_[node].changed != 0; }
  constexpr id head(id node) const { return nodes_[node].head; }
  constexpr std::span<const id> written(id node) const { return slice(written_, node); }
  constexpr std::span<const id> classes(id node) const { return slice(classes_, node); }
  // Of the term that it spells, by the weights given to `add`. It stops growing at `no_id`.
  constexpr id term_size(id node) const { return nodes_[node].term_size; }
  // The node of the class that spells its smallest term.
  constexpr id smallest(id node) { return leads_[find(node)].smallest; }
  // The nodes of the class and their users, those that are no longer live included.
  constexpr id weight(id leader) const { return leads_[leader].weight; }

  GRAFT_INLINE constexpr id find(id node) {
    id* const leaders = leaders_.data();
    id leader = leaders[node];
    if (leaders[leader] == leader) [[likely]]
      return leader;
    for (; leaders[leader] != leader; leader = leaders[leader])
      leaders[leader] = leaders[leaders[leader]];
    return leaders[node] = leader;
  }

  constexpr stamp now() const { return now_; }
  constexpr void start_round() { ++now_; }
  // When the node was made, or got another class or other operands.
  constexpr stamp changed(id node) const { return nodes_[node].changed; }
  // When a guard could last have changed its mind about the class.
  constexpr stamp improved(id leader) const { return leads_[leader].improved; }
  constexpr void note_improved(id leader) { leads_[leader].improved = now_; }

  // A node with that head and equal operands, or `no_id`. Between repairs it may miss one.
  GRAFT_INLINE constexpr id lookup(id head, std::span<const id> operands) {
    return slot_for(key_of(head, operands), operands).node;
  }

  // For a node that `lookup` has not found. It gets a class of its own.
  constexpr id add(id head, std::span<const id> operands, id weight) {
    const id node = append(head, operands, weight);
    nodes_[node].changed = now_;
    ++live_;
    for (const id operand : classes(node)) ++leads_[operand].weight;
    enter(node);
    return node;
  }

  // A node that spells exactly these operands, which are equal to those of `model`.
  constexpr id respell(id model, std::span<const id> operands) {
    bool same = true;
    id weight = term_size(model);
    for (std::size_t i = 0; i < operands.size(); ++i) {
      same = same && operands[i] == written(model)[i];
      weight -= least(weight - 1, term_size(written(model)[i]));
    }
    if (same) return model;
    const id node = append(head(model), operands, weight);
    leaders_[node] = find(model);
    ++merges_;
    if (explains_) proofs_.connect(node, model, {});
    return node;
  }

  // Gives the leader that has lost its place, or `no_id` if the two were equal.
  constexpr id merge(id from, id to, reason why) {
    id loser = find(from);
    id winner = find(to);
    if (loser == winner) return no_id;
    // Users of the loser are repaired and matched again, so it is the lighter, or else the newer.
    if (std::pair(leads_[loser].weight, winner) > std::pair(leads_[winner].weight, loser)) {
      std::swap(loser, winner);
      std::swap(from, to);
      why.backward = !why.backward;
    }
    if (explains_) proofs_.connect(from, to, why);
    leaders_[loser] = winner;
    lead& kept = leads_[winner];
    kept.weight += leads_[loser].weight;
    if (term_size(leads_[loser].smallest) < term_size(kept.smallest)) {
      kept.smallest = leads_[loser].smallest;
      kept.improved = now_;
    }
    ++merges_;
    needs_repair_ = true;
    return loser;
  }

  // Merges nodes that have become alike, until there are none. It takes time n log n.
  constexpr void repair() {
    if (!needs_repair_) return;
    std::vector<id> pending;
    for (id node = size(); node-- > 0;) {
      if (is_stale(node)) pending.push_back(node);
    }
    // Made when first needed. The leaders of that moment that are now in one class form a ring.
    groups<id> users;
    std::vector<id> ring;
    while (!pending.empty()) {
      const id node = pending.back();
      pending.pop_back();
      const id twin = is_stale(node) ? reenter(node) : no_id;
      if (twin == no_id || find(node) == find(twin)) continue;
      if (ring.empty()) {
        users = find_users();
        for (id own = 0; own < size(); ++own) ring.push_back(own);
      }
      const id loser = merge(node, twin, {});
      for (id part = ring[loser];; part = ring[part]) {
        for (const id user : users[part]) pending.push_back(user);
        if (part == loser) break;
      }
      std::swap(ring[loser], ring[find(loser)]);
    }
    for (id node = 0; node < size(); ++node) {
      if (is_live(node) && std::exchange(nodes_[node].leader, find(node)) != find(node))
        nodes_[node].changed = now_;
    }
    needs_repair_ = false;
  }

  // By leader, the live nodes that have it as an operand, once for each time that they do.
  constexpr groups<id> find_users() {
    return {size(), [&](const auto& put) {
              for (id node = 0; node < size(); ++node) {
                if (!is_live(node)) continue;
                for (const id operand : classes(node)) put(find(operand), node);
              }
            }};
  }

  // By leader, its live nodes, oldest first.
  constexpr groups<id> find_members() {
    return {size(), [&](const auto& put) {
              for (id node = 0; node < size(); ++node) {
                if (is_live(node)) put(find(node), node);
              }
            }};
  }

 private:
  struct enode {
    id head;
    id first_operand;
    id term_size;
    id leader;      // at the last repair
    stamp changed;  // 0 unless it is live
  };
  // Read only for leaders.
  struct lead {
    id weight;
    id smallest;
    stamp improved;
  };
  // Up to two operands are compared without a look at the node. An entry that a merge has made
  // stale has an operand that leads no class, so no key finds it.
  struct key {
    id first = 0;
    id others = 0;  // the second operand, or a hash of all from there on
    id head = no_id;

    friend constexpr bool operator==(const key&, const key&) = default;
  };
  struct entry {
    key own;
    id node = no_id;
  };

  static constexpr std::size_t smallest_table = 16;

  constexpr std::span<const id> slice(const std::vector<id>& all, id node) const {
    const std::size_t first = nodes_[node].first_operand;
    const std::size_t end = node + 1 < size() ? nodes_[node + 1].first_operand : all.size();
    return {all.data() + first, end - first};
  }

  constexpr id append(id head, std::span<const id> operands, id weight) {
    const id node = size();
    const auto first = static_cast<id>(written_.size());
    std::uint64_t total = weight;
    for (const id operand : operands) {
      total += term_size(operand);
      written_.push_back(operand);
      classes_.push_back(find(operand));
    }
    nodes_.push_back({head, first, static_cast<id>(least<std::uint64_t>(total, no_id)), node, 0});
    leads_.push_back({1, node, 0});
    leaders_.push_back(node);
    if (explains_) proofs_.add_node(head, written(node));
    return node;
  }

  GRAFT_INLINE constexpr key key_of(id head, std::span<const id> operands) {
    key made{operands.empty() ? 0 : find(operands[0]), operands.size() < 2 ? 0 : find(operands[1]),
             head};
    for (std::size_t i = 2; i < operands.size(); ++i)
      made.others = static_cast<id>(mix_hash(made.others * golden_ratio, find(operands[i])));
    return made;
  }

  constexpr bool has_operands(id node, std::span<const id> operands) {
    for (std::size_t i = 1; i < operands.size(); ++i) {
      if (find(classes(node)[i]) != find(operands[i])) return false;
    }
    return is_live(node);
  }

  // The key's entry, or else the free one where it belongs.
  GRAFT_INLINE constexpr entry& slot_for(const key& wanted, std::span<const id> operands) {
    const std::uint64_t pair = std::uint64_t{wanted.first} << 32U | wanted.others;
    const std::uint64_t hash = mix_hash(pair, wanted.head * golden_ratio) * golden_ratio;
    entry* const table = table_.data();
    for (auto at = static_cast<std::size_t>(hash >> 32U);; ++at) {
      entry& found = table[at & mask_];
      if ((found.own == wanted && (operands.size() <= 2 || has_operands(found.node, operands))) ||
          found.node == no_id)
        return found;
    }
  }

  // Gives the entry of the node, or of one like it.
  constexpr entry& enter(id node) {
    // At most three quarters full, which keeps runs of probes short.
    if (4 * entries_ >= 3 * table_.size()) renew_table(node);
    const key own = key_of(head(node), classes(node));
    entry& found = slot_for(own, classes(node));
    if (found.node == no_id) {
      found = {own, node};
      ++entries_;
    }
    return found;
  }

  constexpr bool is_stale(id node) const {
    if (!is_live(node)) return false;
    for (const id operand : classes(node)) {
      if (leaders_[operand] != operand) return true;
    }
    return false;
  }

  // Drops the stale entries, and leaves room for half as many again as there are nodes.
  GRAFT_NOINLINE constexpr void renew_table(id left_out) {
    table_ = std::vector<entry>();  // first, so that there are never two
    table_.assign(std::bit_ceil(2 * live_ + smallest_table), entry{});
    mask_ = table_.size() - 1;
    entries_ = 0;
    for (id node = 0; node < size(); ++node) {
      if (node != left_out && is_live(node) && !is_stale(node)) enter(node);
    }
  }

  // Brings a node's operands up to date. If another is then the same, gives that one, and only the
  // one that has been unchanged for longer stays live: its matches have been tried.
  constexpr id reenter(id node) {
    id* operand = classes_.data() + nodes_[node].first_operand;
    for (std::size_t left = classes(node).size(); left != 0; --left, ++operand)
      *operand = find(*operand);
    nodes_[node].changed = now_;
    entry& found = enter(node);
    const id twin = found.node;
    if (twin == node) return no_id;
    if (changed(twin) == now_ && node < twin) found.node = node;
    nodes_[found.node == node ? twin : node].changed = 0;
    --live_;
    return twin;
  }

  std::vector<enode> nodes_;
  std::vector<id> leaders_;
  std::vector<lead> leads_;
  std::vector<id> written_;
  std::vector<id> classes_;
  std::vector<entry> table_ = std::vector<entry>(smallest_table, entry{});
  proof_forest proofs_;
  std::size_t mask_ = smallest_table - 1;
  std::size_t entries_ = 0;
  std::size_t live_ = 0;
  std::size_t merges_ = 0;
  stamp now_ = 1;
  bool explains_;
  bool needs_repair_ = false;
};

}  // namespace graft::detail::eqsat
