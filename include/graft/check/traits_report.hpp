// What `check_traits` finds.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace graft {

struct traits_finding {
  std::string_view hook;  ///< the member of the traits to look at
  std::string text;       ///< what is wrong, with a node that shows it
};

struct traits_report {
  /// One for each fault and kind of node, in the order in which they were found.
  std::vector<traits_finding> findings;
  /// The operators in `kinds` that no sample has. Little or nothing was checked of them.
  std::vector<std::string_view> unsampled;
  std::size_t nodes = 0;  ///< how many were checked

  /// False without samples too.
  bool passed() const { return nodes != 0 && findings.empty(); }

  /// A line for each finding, one for the unsampled operators, and then `N nodes, F faults`.
  std::string text() const {
    std::string lines;
    for (const traits_finding& finding : findings)
      lines.append(finding.hook).append(": ").append(finding.text) += '\n';
    if (!unsampled.empty()) {
      lines += "no sample has:";
      for (const std::string_view name : unsampled) (lines += ' ') += name;
      lines += '\n';
    }
    return lines + std::to_string(nodes) + (nodes == 1 ? " node, " : " nodes, ") +
           std::to_string(findings.size()) + (findings.size() == 1 ? " fault\n" : " faults\n");
  }
};

}  // namespace graft
