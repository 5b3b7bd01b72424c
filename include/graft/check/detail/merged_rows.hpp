// The matcher's tree for one root, made at run time for the checks that show it or walk it.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include <graft/match/detail/tree.hpp>

namespace graft::detail::check {

struct merged_rows {
  merged_rows(std::vector<tree_row> rows, const symbol& root, bool with_effects)
      : nodes(rows.size() * max_positions + 1), steps((rows.size() + 1) * max_variant_steps) {
    std::vector<tree_row> scratch(rows.size());
    std::vector<int> groups(rows.size());
    tree_writer(nodes.data(), steps.data(), with_effects)
        .run(rows.data(), static_cast<int>(rows.size()), root, scratch.data(), groups.data());
  }

  std::span<const match_step> steps_of(const tree_node& node) const {
    return {steps.data() + node.first_step, static_cast<std::size_t>(node.tests + node.checks)};
  }

  std::vector<tree_node> nodes;
  std::vector<match_step> steps;
};

}  // namespace graft::detail::check
