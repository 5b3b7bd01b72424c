// The direct edges between names, in linear memory. A name that reads the state has edges to all
// that the earlier writes need; it holds those as a range of one shared list.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include <graft/block/detail/scoped_map.hpp>
#include <graft/block/names.hpp>

namespace graft::block::detail {

template <class Name>
class dependency_graph {
  struct range {
    std::size_t first = 0;
    std::size_t last = 0;
  };

 public:
  struct mark {
    std::size_t entries;
    std::size_t edges;
    range state;
  };

  // Entries are numbered as they are added.
  std::size_t size() const { return entries_.size(); }
  Name name_at(std::size_t position) const { return entries_.name_at(position); }
  bool has_entry(Name name, std::size_t from_position = 0) const {
    return entries_.find(name) != nullptr && entries_.position(name) >= from_position;
  }

  // Starts a new list of edges.
  void begin_edges() { first_edge_ = edges_.size(); }
  void add_edge(Name target) { edges_.push_back(target); }
  // Gives the name that list. Several names can share one.
  void bind(Name name, bool reads_state = false) {
    entries_.set(name, {{first_edge_, edges_.size()}, reads_state ? state_ : range{}});
  }

  void add_to_state(Name needed) {
    written_.push_back(needed);
    state_.last = written_.size();
  }
  void clear_state() { state_.first = state_.last; }
  std::vector<Name> state() const { return to_vector<Name>(slice(written_, state_)); }

  mark position() const { return {entries_.size(), edges_.size(), state_}; }
  void truncate(const mark& kept) {
    entries_.truncate(kept.entries);
    edges_.resize(kept.edges);
    state_ = kept.state;
    written_.resize(state_.last);
  }

  // Without those through the state.
  std::span<const Name> own_edges(Name name) const { return slice(edges_, entry_of(name).own); }
  std::vector<Name> all_edges(Name name) const {
    std::vector<Name> all = to_vector<Name>(own_edges(name));
    for (const Name needed : slice(written_, entry_of(name).state)) all.push_back(needed);
    return all;
  }

  // The names and all that they reach, through the entries from this position on.
  name_set<Name> closure(std::vector<Name> pending, std::size_t from_position = 0) const {
    name_marks<Name> seen;
    std::vector<Name> found;
    // The states of one function start at one place, so each extends the last that was followed.
    graft::detail::flat_map<std::size_t, std::size_t> followed_up_to;
    while (!pending.empty()) {
      const Name member = pending.back();
      pending.pop_back();
      if (!seen.add(member)) continue;
      found.push_back(member);
      if (entries_.position(member) < from_position) continue;
      const auto [own, read] = entry_of(member);
      for (const Name needed : slice(edges_, own)) pending.push_back(needed);
      if (read.first == read.last) continue;
      followed_up_to.insert(read.first, read.first);
      for (std::size_t& next = *followed_up_to.find(read.first); next < read.last; ++next) {
        pending.push_back(written_[next]);
      }
    }
    return name_set<Name>(found);
  }

 private:
  struct entry {
    range own;    // in `edges_`
    range state;  // in `written_`
  };

  static std::span<const Name> slice(const std::vector<Name>& all, range part) {
    return std::span(all).subspan(part.first, part.last - part.first);
  }
  entry entry_of(Name name) const {
    const entry* found = entries_.find(name);
    return found != nullptr ? *found : entry{};
  }

  scoped_map<Name, entry> entries_;
  std::vector<Name> edges_;
  std::size_t first_edge_ = 0;
  std::vector<Name> written_;  // what each write directly needs, in their order
  range state_;                // the part of that on which a read depends now
};

}  // namespace graft::block::detail
