// The operands that a list pattern searches, and the runs of them that rest captures take.
//
// A list borrows its operands from a node or from cells, unless it is *linked*. A chain is
// flattened into links, and so is a long list that rules are at work on: a rewrite then costs only
// the operands that it takes out and puts in.
#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>

#include <graft/detail/build/cell.hpp>
#include <graft/ir/detail/table.hpp>

namespace graft::detail {

// Where an operand is in its list: its index, unless the list is linked.
using list_place = std::uint32_t;

// Up to this length, a list is quicker to scan and to copy than to index and to edit.
inline constexpr std::size_t short_list = 16;

template <class Ir>
class operand_list {
 public:
  constexpr operand_list() {}
  constexpr ~operand_list() {
    // The newest first, as it may be built from older ones.
    while (!owners_.empty()) delete owners_.pop();
  }

  constexpr void borrow_from(const Ir& ir, const view_t<Ir>& node) {
    start(ir, source::node, arity(ir, node));
    node_ = node;
  }
  constexpr void borrow_from(const Ir& ir, const cell<Ir>* cells, std::size_t count) {
    start(ir, source::cells, count);
    cells_ = cells;
  }
  constexpr void start_links(const Ir& ir) {
    start(ir, source::links, 0);
    links_.truncate(0);
    links_.push({{}, 0, 0, UINT64_MAX});
  }

  constexpr std::size_t size() const { return size_; }
  constexpr bool is_linked() const { return source_ == source::links; }
  constexpr list_place first() const { return is_linked() ? links_[0].next : 0; }
  constexpr list_place end() const { return is_linked() ? 0 : static_cast<list_place>(size_); }
  constexpr list_place next(list_place at) const { return is_linked() ? links_[at].next : at + 1; }
  constexpr list_place previous(list_place at) const {
    return is_linked() ? links_[at].previous : at - 1;
  }
  constexpr bool comes_before(list_place one, list_place other) const {
    return is_linked() ? links_[one].rank < links_[other].rank : one < other;
  }
  constexpr view_t<Ir> operator[](list_place at) const {
    if (source_ == source::node) return operand(*ir_, node_, at);
    return is_linked() ? links_[at].view : cells_[at].view;
  }

  // The rest is for a linked list. Places are handed out in order, and never used again.

  constexpr list_place places_used() const { return static_cast<list_place>(links_.size()); }
  constexpr bool has(list_place at) const { return !is_linked() || links_[at].previous != erased; }
  // Changes whenever the places that were erased can no longer be compared with the others.
  constexpr std::size_t generation() const { return generation_; }

  // Borrows the operand. `more` is how many others are about to go between it and `before`.
  constexpr void insert(list_place before, const view_t<Ir>& operand, std::size_t more = 0) {
    if (rank_step(before, more) == 0) renumber(before, more);
    const list_place after = links_[before].previous;
    const std::uint64_t rank = rank_below(before, more) + rank_step(before, more);
    const list_place own = places_used();
    links_.push({operand, before, after, rank});
    links_[after].next = links_[before].previous = own;
    ++size_;
  }

  // Its `next` still leads on through the list.
  constexpr void erase(list_place at) {
    link& own = links_[at];
    links_[own.previous].next = own.next;
    links_[own.next].previous = std::exchange(own.previous, erased);
    --size_;
  }

  // Keeps the node for as long as the list lasts.
  constexpr view_t<Ir> keep(node_t<Ir>&& node) {
    if constexpr (has_own_view<Ir>) {
      cell<Ir>*& owner = owners_.extend() = nullptr;
      (owner = new cell<Ir>)->hold(*ir_, std::move(node));
      return owner->view;
    } else {
      return std::move(node);
    }
  }

 private:
  enum class source : std::uint8_t { node, cells, links };

  // The first stands for both ends. Ranks grow along the list, with gaps for what is put between.
  struct link {
    stored<view_t<Ir>> view;
    list_place next;
    list_place previous;
    std::uint64_t rank;
  };

  static constexpr list_place erased = UINT32_MAX;
  // With 2^32 places at most, neither end can run out of ranks.
  static constexpr std::uint64_t middle_rank = std::uint64_t{1} << 63U;
  static constexpr std::uint64_t rank_gap = std::uint64_t{1} << 30U;

  constexpr void start(const Ir& ir, source from, std::size_t count) {
    ir_ = &ir;
    source_ = from;
    size_ = count;
  }

  constexpr std::uint64_t rank_below(list_place before, std::size_t more) const {
    if (const list_place after = links_[before].previous; after != 0) return links_[after].rank;
    return before == 0 ? middle_rank : links_[before].rank - rank_gap * (more + 2);
  }
  constexpr std::uint64_t rank_step(list_place before, std::size_t more) const {
    if (before == 0) return rank_gap;
    return least(rank_gap, (links_[before].rank - rank_below(before, more)) / (more + 2));
  }
  constexpr void renumber(list_place before, std::size_t more) {
    std::uint64_t rank = middle_rank;
    for (list_place at = first(); at != 0; at = next(at))
      links_[at].rank = rank += rank_gap * (at == before ? more + 2 : 1);
    ++generation_;
  }

  const Ir* ir_;
  source source_;
  std::size_t size_;
  stored<view_t<Ir>> node_;
  const cell<Ir>* cells_;
  stack<cell<Ir>*, 1> owners_;
  stack<link, 8> links_;
  std::size_t generation_ = 0;
};

// The operands of a list from `first` up to `last`, less those that operand patterns have taken.
template <class Ir>
struct operand_range {
  class iterator {
   public:
    using value_type = view_t<Ir>;
    using difference_type = std::ptrdiff_t;

    constexpr iterator() = default;
    constexpr iterator(const operand_range& range, list_place at) : range_(range), at_(at) {
      skip_taken();
    }

    constexpr view_t<Ir> operator*() const { return (*range_.list)[at_]; }
    constexpr list_place place() const { return at_; }
    constexpr iterator& operator++() {
      at_ = range_.list->next(at_);
      skip_taken();
      return *this;
    }
    constexpr iterator operator++(int) {
      const iterator before = *this;
      return ++*this, before;
    }
    friend constexpr bool operator==(const iterator& one, const iterator& other) {
      return one.at_ == other.at_;
    }

   private:
    constexpr void skip_taken() {
      while (at_ != range_.last && range_.is_taken(at_)) at_ = range_.list->next(at_);
    }

    operand_range range_{};
    list_place at_ = 0;
  };

  constexpr iterator begin() const { return {*this, first}; }
  constexpr iterator end() const { return {*this, last}; }
  constexpr bool empty() const { return begin() == end(); }
  constexpr view_t<Ir> front() const { return *begin(); }
  constexpr std::size_t size() const {
    if (first == list->first() && last == list->end()) return list->size() - taken_count;
    if (!list->is_linked() && taken_count == 0) return last - first;
    std::size_t count = 0;
    for (iterator at = begin(); at.place() != last; ++at) ++count;
    return count;
  }

  constexpr bool is_taken(list_place at) const {
    for (std::size_t i = 0; i < taken_count; ++i) {
      if (taken[i] == at) return true;
    }
    return false;
  }

  const operand_list<Ir>* list;
  list_place first;
  list_place last;
  const list_place* taken;
  std::size_t taken_count;
};

}  // namespace graft::detail
