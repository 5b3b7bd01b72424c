// Where the variables of a snapshot are free, in time that does not grow with their number.
#pragma once

#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include <graft/graph/detail/snapshot.hpp>

namespace graft::graph::detail {

// Functions are numbered from 1, each after those that enclose it. Number 0 stands for the world.
inline constexpr std::uint32_t whole_world = 0;

// Whether each node has a free variable; `variable_of` gives each binder's, or `none`. Outer
// binders go first. An inner variable then stops at marked nodes: whatever lies between them and
// its binder is marked too.
template <class Adjacency>
std::vector<bool> find_open(const Adjacency& users, const std::vector<std::uint32_t>& variable_of) {
  std::vector<bool> open(users.size());
  stack<std::uint32_t> work;
  for (std::uint32_t binder = 0; binder < users.size(); ++binder) {
    const auto enter = [&](std::uint32_t at) {
      if (at == binder || open[at]) return false;
      open[at] = true;
      return true;
    };
    if (variable_of[binder] == none || !enter(variable_of[binder])) continue;
    work.push(variable_of[binder]);
    flood(users, work, enter);
  }
  return open;
}

// Finds the innermost binder of which each vertex uses something. Inner binders go first, and a use
// of an outer one leaps from a vertex that is taken to its binder, by union and find.
template <class = graft::detail::on_demand>
class basic_binder_search {
 public:
  explicit basic_binder_search(const adjacency& users) : users_(users), leap_(users.size(), none) {}

  // Calls `take` on what leads to `use` without passing `binder`, unless an inner binder has it.
  // False if that includes a vertex before the binder, which the binder cannot enclose.
  template <class Take>
  bool spread(std::uint32_t use, std::uint32_t binder, const Take& take) {
    bool enclosed = true;
    const auto enter = [&](std::uint32_t at) {
      for (; leap_[at] != none; at = leap_[at]) {
        if (leap_[leap_[at]] != none) leap_[at] = leap_[leap_[at]];
      }
      enclosed = enclosed && at >= binder;
      if (at <= binder) return;
      leap_[at] = binder;
      take(at);
      work_.push(at);
    };
    for (enter(use); !work_.empty();) {
      for (const std::uint32_t user : users_[work_.pop()]) enter(user);
    }
    return enclosed;
  }

 private:
  const adjacency& users_;
  std::vector<std::uint32_t> leap_;
  stack<std::uint32_t> work_;
};
using binder_search = basic_binder_search<>;

}  // namespace graft::graph::detail
