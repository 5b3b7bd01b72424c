// What a driver returns: the term, and why rewriting stopped.
#pragma once

#include <cstddef>
#include <limits>
#include <string_view>

#include <graft/match/options.hpp>

namespace graft {

enum class stop_reason {
  done,    ///< The driver did all that it was asked to.
  budget,  ///< Another rule would have applied. The term is valid, but not finished.
};

/// The names of the last few rules that fired, oldest first. They show which rules loop.
class recent_rules {
 public:
  static constexpr std::size_t capacity = 8;

  constexpr const std::string_view* begin() const { return names_; }
  constexpr const std::string_view* end() const { return names_ + size_; }
  constexpr std::size_t size() const { return size_; }
  constexpr bool empty() const { return size_ == 0; }
  constexpr std::string_view operator[](std::size_t index) const { return names_[index]; }
  constexpr bool contains(std::string_view name) const {
    for (const std::string_view own : *this) {
      if (own == name) return true;
    }
    return false;
  }

 private:
  friend struct detail::progress;
  std::string_view names_[capacity]{};
  std::size_t size_ = 0;
};

template <class Node>
struct rewrite_result {
  Node node;
  stop_reason reason;
  std::size_t steps;  ///< rules applied
  recent_rules last_rules;
};

namespace detail {

// A budget being spent. Every part of one run shares it.
struct progress {
  constexpr explicit progress(const budget& limits)
      : remaining(limits.steps), steps_per_node(limits.steps_per_node) {}

  constexpr void earn_for_node() { earn_for_nodes(1); }
  constexpr void earn_for_nodes(std::size_t count) {
    std::size_t earned = 0;
    if (__builtin_mul_overflow(count, steps_per_node, &earned) ||
        __builtin_add_overflow(remaining, earned, &remaining)) {
      remaining = std::numeric_limits<std::size_t>::max();
    }
  }

  // False, for good, once the budget is spent. `rule` must outlive the progress.
  constexpr bool spend(const rule_info& rule) {
    if (exhausted || remaining == 0) {
      exhausted = true;
      return false;
    }
    --remaining;
    recent[spent++ % ring_size] = &rule;
    return true;
  }

  // For a rule that declined after `spend`. `mark` is what `spent` was before that.
  constexpr void refund(std::size_t mark) {
    ++remaining;
    if (spent == mark + 1) --spent;
  }

  constexpr stop_reason reason() const {
    return exhausted ? stop_reason::budget : stop_reason::done;
  }

  constexpr recent_rules last_rules() const {
    recent_rules last;
    for (std::size_t i = spent < recent_rules::capacity ? 0 : spent - recent_rules::capacity;
         i < spent; ++i) {
      last.names_[last.size_++] = recent[i % ring_size]->name;
    }
    return last;
  }

  std::size_t remaining;
  std::size_t steps_per_node;
  std::size_t steps = 0;  // rewrites that stand
  std::size_t spent = 0;  // also those inside a result that then declined
  int proof_depth = 0;
  bool exhausted = false;
  // Larger than what is shown, so that a refund loses no name.
  static constexpr std::size_t ring_size = 2 * recent_rules::capacity;
  const rule_info* recent[ring_size];
};

}  // namespace detail
}  // namespace graft
