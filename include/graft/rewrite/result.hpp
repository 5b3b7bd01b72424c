// What a driver returns: the term, and why rewriting stopped.
#pragma once

#include <cstddef>
#include <string_view>

#include <graft/match/options.hpp>

namespace graft {
namespace detail {
struct progress;
}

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

}  // namespace graft
