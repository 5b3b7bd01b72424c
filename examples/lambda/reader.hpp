// Groups the lines of the input into terms. A term is one line, unless it has a `let`.
#pragma once

#include <cstddef>
#include <deque>
#include <iterator>
#include <optional>
#include <string>
#include <vector>

#include "lambda/tokens.hpp"
#include "support/input.hpp"

namespace lambda {

inline constexpr std::size_t line_limit = std::size_t{64} << 20U;

struct source_line {
  std::string text;
  std::size_t number;
  bool too_long;
};

class reader {
 public:
  explicit reader(support::input& input) : input_(input) {}

  // The lines of the next term; nothing at the end of the input.
  std::optional<std::vector<source_line>> next_term() {
    extent seen;
    std::size_t count = 0;
    bool ended = false;
    while (!ended && (count < waiting_.size() || read_line())) {
      seen.add(waiting_[count++].text);
      ended = !seen.goes_on() || unfinished_ == most_unfinished;
    }
    if (count == 0) return std::nullopt;
    // A `let` that never ends is an error in its own line, and must not swallow the terms after it.
    if (!ended && count > 1) {
      ++unfinished_;
      count = 1;
    }
    const auto end = waiting_.begin() + static_cast<std::ptrdiff_t>(count);
    std::vector<source_line> lines(std::move_iterator(waiting_.begin()), std::move_iterator(end));
    waiting_.erase(waiting_.begin(), end);
    return lines;
  }

 private:
  // Each one reads the rest of the input again. After so many, every line stands alone.
  static constexpr int most_unfinished = 100;

  class extent {
   public:
    void add(std::string_view line) {
      tokens source(line);
      for (token next = source.next(); next.kind != symbol::end; next = source.next()) {
        last_ = next.kind;
        has_let_ = has_let_ || last_ == symbol::let;
        lets_ += last_ == symbol::let ? 1 : last_ == symbol::in ? -1 : 0;
        brackets_ += last_ == symbol::open ? 1 : last_ == symbol::close ? -1 : 0;
      }
    }
    bool goes_on() const {
      return has_let_ &&
             (lets_ > 0 || brackets_ > 0 || last_ == symbol::in || last_ == symbol::dot);
    }

   private:
    bool has_let_ = false;
    std::ptrdiff_t lets_ = 0;
    std::ptrdiff_t brackets_ = 0;
    symbol last_ = symbol::end;
  };

  bool read_line() {
    while (const std::optional<support::line> line = input_.next_line(line_limit)) {
      if (!line->too_long && tokens(line->text).next().kind == symbol::end) continue;
      waiting_.push_back({std::string(line->text), line->number, line->too_long});
      return true;
    }
    return false;
  }

  support::input& input_;
  std::deque<source_line> waiting_;
  int unfinished_ = 0;
};

}  // namespace lambda
