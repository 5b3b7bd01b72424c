// The loop of a program that answers each item of its input, and goes on after a bad one.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdio>
#include <optional>
#include <string>
#include <string_view>

#include "support/input.hpp"
#include "support/output.hpp"

namespace support {

// Why an item has no answer.
struct refusal {
  std::size_t line;
  std::size_t column;
  std::string cause;
  int status = exit_failure;
};

// `next()` gives an optional item from `source`. `answer(item)` prints its answer, or gives an
// optional refusal, for which this prints `?`. Gives the exit status: the greatest of the
// refusals', or `unreadable` if reading fails.
template <class Next, class Answer>
int answer_each(const input& source, Next next, Answer answer, int unreadable = exit_failure) {
  int status = 0;
  while (const auto item = next()) {
    if (const std::optional<refusal> refused = answer(*item)) {
      report(source.name(), refused->line, refused->column, refused->cause);
      write_line("?");
      status = std::max(status, refused->status);
    }
    if (std::ferror(stdout) != 0) return exit_failure;
  }
  if (source.error().empty()) return status;
  report(source.error());
  return unreadable;
}

struct line_format {
  std::size_t mebibytes;  // the limit on a line
  bool (*is_blank)(std::string_view);
  int bad_input = exit_failure;  // the status after a line that is too long, or a failed read
};

// The same where an item is a line that is not blank.
template <class Answer>
int answer_lines(input& source, const line_format& format, Answer answer) {
  const auto answer_line = [&](const line& next) -> std::optional<refusal> {
    if (!next.too_long) return format.is_blank(next.text) ? std::nullopt : answer(next);
    const std::string limit = std::to_string(format.mebibytes) + " MiB";
    return refusal{next.number, 1, "the line is longer than the limit of " + limit,
                   format.bad_input};
  };
  return answer_each(
      source, [&] { return source.next_line(format.mebibytes << 20U); }, answer_line,
      format.bad_input);
}

}  // namespace support
