// An observer that counts how often each rule fires, and so finds those that never do.
//
//   graft::rule_counts counts(algebra);
//   graft::rewrite<algebra>(expr, graft::observed_by(counts));
#pragma once

#include <concepts>
#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include <graft/ir/detail/config.hpp>
#include <graft/rewrite/observer.hpp>

namespace graft {
namespace detail {

template <class Set>
concept lists_rules = requires(const Set& rules) {
  { rules[rules.size()] } -> std::convertible_to<rule_info>;
};

template <class = on_demand>
class basic_rule_counts {
 public:
  struct entry {
    rule_info rule;
    std::size_t count;
  };

  /// Takes rule sets, and whatever else lists its rules in the same way.
  template <class... Sets>
    requires(detail::lists_rules<Sets> && ...)
  explicit basic_rule_counts(const Sets&... sets) {
    (add(sets), ...);
  }

  void on_rewrite(const rule_info& rule) { ++entry_for(rule).count; }

  std::size_t count(std::string_view name) const {
    const std::size_t at = place_of(name);
    return is_at(at, name) ? entries_[by_name_[at]].count : 0;
  }

  /// In source order.
  const std::vector<entry>& entries() const { return entries_; }

  std::vector<rule_info> never_fired() const {
    std::vector<rule_info> idle;
    for (const entry& counted : entries_) {
      if (counted.count == 0) idle.push_back(counted.rule);
    }
    return idle;
  }

  /// A line for each rule that fired, one for each that did not, and `F of N rules fired`.
  std::string text() const {
    std::string lines;
    for (const entry& counted : entries_) {
      if (counted.count == 0) continue;
      detail::append_digits(lines, counted.count);
      lines.append("\t").append(counted.rule.name) += '\n';
    }
    const std::vector<rule_info> idle = never_fired();
    for (const rule_info& rule : idle) lines.append("never\t").append(rule.name) += '\n';
    detail::append_digits(lines, entries_.size() - idle.size());
    detail::append_digits(lines.append(" of "), entries_.size());
    return lines.append(" rules fired\n");
  }

 private:
  template <class Set>
  void add(const Set& rules) {
    for (std::size_t i = 0; i < rules.size(); ++i) entry_for(rules[i]);
  }

  std::size_t place_of(std::string_view name) const {
    std::size_t low = 0;
    for (std::size_t high = by_name_.size(); low < high;) {
      const std::size_t middle = low + (high - low) / 2;
      if (entries_[by_name_[middle]].rule.name < name) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low;
  }

  bool is_at(std::size_t at, std::string_view name) const {
    return at < by_name_.size() && entries_[by_name_[at]].rule.name == name;
  }

  entry& entry_for(const rule_info& rule) {
    const std::size_t at = place_of(rule.name);
    if (is_at(at, rule.name)) return entries_[by_name_[at]];
    entries_.push_back({rule, 0});
    by_name_.insert(by_name_.begin() + static_cast<std::ptrdiff_t>(at), entries_.size() - 1);
    return entries_.back();
  }

  std::vector<entry> entries_;
  std::vector<std::size_t> by_name_;
};

}  // namespace detail

/// Rules are known by name. One that fires and is in none of the given sets is counted too.
using rule_counts = detail::basic_rule_counts<>;

}  // namespace graft
