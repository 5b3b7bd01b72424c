// Where the variables of a snapshot are free, in time that does not grow with their number.
// `variable_of` gives each binder's variable, or `none`.
#pragma once

#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include <graft/graph/detail/snapshot.hpp>

namespace graft::graph::detail {

// Functions are numbered from 1, each after those that enclose it. Number 0 stands for the world.
inline constexpr std::uint32_t whole_world = 0;

// Whether each node has a free variable. Outer binders go first. An inner variable then stops at
// marked nodes: whatever lies between them and its binder is marked too.
template <class Adjacency>
auto find_open(const Adjacency& users, std::span<const std::uint32_t> variable_of) {
  std::vector<char> open(users.size(), 0);
  stack<std::uint32_t> work;
  for (std::uint32_t binder = 0; binder < users.size(); ++binder) {
    const auto enter = [&](std::uint32_t at) {
      return at != binder && std::exchange(open[at], 1) == 0;
    };
    if (variable_of[binder] == none || !enter(variable_of[binder])) continue;
    work.push(variable_of[binder]);
    flood(users, work, enter);
  }
  return open;
}

// Sets the home of each node that uses a parameter: the innermost such function. Inner functions go
// first, and an outer variable leaps from a node that has a home to that home, by union and find.
// Gives a variable that is used outside its function, or `none`.
template <class Numbering>
std::uint32_t find_homes(const adjacency& users, std::span<const std::uint32_t> variable_of,
                         const Numbering& functions, std::span<std::uint32_t> home) {
  std::uint32_t stray = none;
  std::vector<std::uint32_t> leap(home.size(), none);
  stack<std::uint32_t> work;
  for (std::uint32_t own = functions.size(); --own != whole_world;) {
    const std::uint32_t binder = functions[own];
    if (variable_of[binder] == none) continue;
    const auto enter = [&](std::uint32_t at) {
      for (; leap[at] != none; at = leap[at]) {
        if (leap[leap[at]] != none) leap[at] = leap[leap[at]];
      }
      // A node that comes before the binder can be reached without it.
      if (at < binder) stray = variable_of[binder];
      if (at <= binder) return;
      leap[at] = binder;
      home[at] = own;
      work.push(at);
    };
    for (enter(variable_of[binder]); !work.empty();) {
      for (const std::uint32_t user : users[work.pop()]) enter(user);
    }
  }
  return stray;
}

}  // namespace graft::graph::detail
