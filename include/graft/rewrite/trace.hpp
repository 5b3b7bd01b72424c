// An observer that records each rewrite: the rule, its source line, and the term before and after.
//
//   graft::trace steps;  // or `steps(stderr)`, to print them as they happen
//   graft::rewrite<algebra>(expr, graft::observed_by(steps));
#pragma once

#include <cstddef>
#include <cstdio>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <graft/ir/detail/config.hpp>
#include <graft/rewrite/observer.hpp>

namespace graft {

namespace detail {

template <class = on_demand>
class basic_trace {
 public:
  struct entry {
    rule_info rule;
    std::string before;
    std::string after;

    /// `add-zero (rules.hpp:12): (+ p 0) -> p`
    std::string text() const {
      const std::string_view path = rule.file;
      std::string line(rule.name);
      line.append(" (").append(path.substr(path.find_last_of("/\\") + 1)) += ':';
      detail::append_digits(line, rule.line);
      return line.append("): ").append(before).append(" -> ").append(after);
    }
  };

  basic_trace() = default;
  /// Writes a line for each rewrite at once, and keeps none.
  explicit basic_trace(std::FILE* out) : out_(out) {}

  void on_rewrite(const rule_info& rule, const auto& before, const auto& after) {
    entry added{rule, before.text(), after.text()};
    if (out_ == nullptr) return entries_.push_back(std::move(added));
    const std::string line = added.text() + '\n';
    // In parentheses, because GCC's plugin headers make a macro of the name.
    (std::fwrite)(line.data(), 1, line.size(), out_);
  }

  const std::vector<entry>& entries() const { return entries_; }

  /// A line for each entry.
  std::string text() const {
    std::string lines;
    for (const entry& step : entries_) lines.append(step.text()) += '\n';
    return lines;
  }

 private:
  std::FILE* out_ = nullptr;
  std::vector<entry> entries_;
};

}  // namespace detail

using trace = detail::basic_trace<>;

}  // namespace graft
