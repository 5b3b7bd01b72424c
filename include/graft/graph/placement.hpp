// Decides in which functions an effect is performed when several of them use its one node.
// It works on numbers alone, so it serves any IR and any notion of an effect.
//
// An effect goes to the innermost function that encloses its uses if every path from there performs
// it. If not, the same holds for each branch, so that no path gains an effect.
// It knows of no order among effects, so it is for those that may pass each other.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include <graft/graph/detail/dominators.hpp>
#include <graft/ir/detail/config.hpp>

namespace graft::graph {

/// One function, as placement sees it. Functions are named by their positions in a list.
struct control_flow {
  /// No function encloses it, and it shares no effect with another such function.
  bool top_level = false;
  /// Every function that it names.
  std::vector<std::uint32_t> mentions;
  /// Those of them of which it is sure to enter one next. Empty if that is not known.
  std::vector<std::uint32_t> jumps;
};

namespace detail {

template <class = graft::detail::on_demand>
class basic_placement {
 public:
  static constexpr std::uint32_t none = detail::none;

  /// Where one effect goes.
  struct sites {
    /// These perform it, unless it was performed on the way there. None encloses another.
    std::vector<std::uint32_t> performers;
    /// These need it, and some paths to them may have performed it while others have not.
    std::vector<std::uint32_t> joins;
  };

  explicit basic_placement(std::span<const control_flow> functions) : marks_(functions.size() + 1) {
    // Vertex 0 leads to the top level, and function i is vertex i + 1.
    detail::adjacency mentions;
    for (std::uint32_t i = 0; i < functions.size(); ++i) {
      if (functions[i].top_level) mentions.add(i + 1);
    }
    mentions.end_list();
    jumps_.end_list();
    for (const control_flow& own : functions) {
      for (const std::uint32_t to : own.mentions) mentions.add(to + 1);
      for (const std::uint32_t to : own.jumps) jumps_.add(to + 1);
      mentions.end_list();
      jumps_.end_list();
    }
    mentioned_by_ = mentions.reversed();
    entered_from_ = jumps_.reversed();
    tree_ = detail::dominator_tree(mentions, mentioned_by_);
  }

  /// The nearest function on every path to this one; `none` at the top level.
  std::uint32_t enclosing(std::uint32_t inner) const {
    const std::uint32_t parent = tree_.parent(inner + 1);
    return parent == none ? none : parent - 1;
  }
  /// Whether every path to `inner` goes through `outer`, or they are the same.
  bool encloses(std::uint32_t outer, std::uint32_t inner) const {
    return tree_.dominates(outer + 1, inner + 1);
  }
  /// The reachable functions, each directly followed by those that it encloses.
  std::vector<std::uint32_t> outside_in() const {
    std::vector<std::uint32_t> order(tree_.preorder().begin() + 1, tree_.preorder().end());
    for (std::uint32_t& vertex : order) --vertex;
    return order;
  }

  /// `users` lie within one top-level function, and come in the order of `outside_in`.
  sites place(std::span<const std::uint32_t> users) {
    sites found;
    if (users.empty()) return found;
    ++question_;
    const std::uint32_t home = tree_.common_dominator(users.front() + 1, users.back() + 1);
    if (home != users.front() + 1) mark_certain(users, home);
    if (home == users.front() + 1 || marks_[home].certain == question_) {
      found.performers.push_back(home - 1);
      return found;
    }
    for (const std::uint32_t user : users) {
      std::vector<std::uint32_t>& chosen = found.performers;
      if (!chosen.empty() && encloses(chosen.back(), user)) continue;
      std::uint32_t site = user + 1;
      // Uses meet where the paths to two neighbours part.
      for (std::size_t i = chosen.size(); i-- > 0;) {
        const std::uint32_t fork = tree_.common_dominator(chosen[i] + 1, site);
        if (marks_[fork].certain != question_) break;
        site = fork;
        chosen.pop_back();
      }
      chosen.push_back(site - 1);
    }
    find_joins(found, home);
    return found;
  }

 private:
  // Each field holds the number of the question for which it is true.
  struct mark {
    std::uint32_t certain = 0;  // every path from here performs the effect
    std::uint32_t needed = 0;   // some path does
    std::uint32_t counted = 0;
    std::uint32_t certain_jumps = 0;  // a count, valid if `counted`
  };

  // The least fixpoint: a loop that may never reach a use does not count as performing the effect.
  void mark_certain(std::span<const std::uint32_t> users, std::uint32_t home) {
    detail::stack<std::uint32_t> work;
    for (const std::uint32_t user : users) {
      marks_[user + 1].certain = question_;
      work.push(user + 1);
    }
    detail::flood(entered_from_, work, [&](std::uint32_t from) {
      mark& own = marks_[from];
      if (own.counted != question_) own.certain_jumps = 0;
      own.counted = question_;
      if (own.certain == question_ || ++own.certain_jumps < jumps_[from].size()) return false;
      own.certain = question_;
      return from != home;
    });
  }

  void find_joins(sites& found, std::uint32_t home) {
    const auto enter = [&](std::uint32_t vertex) {
      if (vertex == home || marks_[vertex].needed == question_) return false;
      marks_[vertex].needed = question_;
      if (mentioned_by_[vertex].size() > 1) found.joins.push_back(vertex - 1);
      return true;
    };
    detail::stack<std::uint32_t> work;
    for (const std::uint32_t performer : found.performers) {
      if (enter(performer + 1)) work.push(performer + 1);
    }
    detail::flood(mentioned_by_, work, enter);
  }

  detail::adjacency jumps_;
  detail::adjacency mentioned_by_;
  detail::adjacency entered_from_;
  detail::dominator_tree tree_;
  std::vector<mark> marks_;
  std::uint32_t question_ = 0;
};

}  // namespace detail

using effect_placement = detail::basic_placement<>;

}  // namespace graft::graph
