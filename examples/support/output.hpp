// What the example programs write: results, located errors, and their exit status.
#pragma once

#include <cerrno>
#include <cstddef>
#include <cstdio>
#include <cstring>
#include <string>
#include <string_view>

#include "support/utf8.hpp"

namespace support {

inline constexpr int exit_failure = 1;  // bad input, or a failed read or write
inline constexpr int exit_usage = 2;    // a bad command line

// A failure sticks to the stream, where `finish_output` finds it.
inline void write(std::string_view text, std::FILE* stream = stdout) {
  if (!text.empty()) static_cast<void>(std::fwrite(text.data(), 1, text.size(), stream));
}

inline void write_line(std::string_view text, std::FILE* stream = stdout) {
  write(text, stream);
  static_cast<void>(std::fputc('\n', stream));
}

inline void report(std::string_view message) { write(std::string(message) + '\n', stderr); }

// `file:line:column: cause` on standard error. Lines and columns count from 1.
inline void report(std::string_view file, std::size_t line, std::size_t column,
                   std::string_view cause) {
  report(std::string(file) + ':' + std::to_string(line) + ':' + std::to_string(column) + ": " +
         std::string(cause));
}

// `value` in hexadecimal, with at least so many digits.
inline std::string hexadecimal(char32_t value, int digits) {
  char text[sizeof "FFFFFFFF"];
  static_cast<void>(std::snprintf(text, sizeof text, "%0*X", digits, static_cast<unsigned>(value)));
  return text;
}

// The user's text for a message: in quotes, and cut short. A character that would not show is
// escaped, and so is a byte that is not UTF-8. A lone character beyond ASCII also gets its number,
// since it may look just like the one that was meant, as a minus sign looks like a hyphen.
inline std::string quoted(std::string_view text) {
  constexpr std::size_t longest = 40;  // characters
  std::string shown;
  std::string note;
  for (std::size_t count = 0; !text.empty() && count < longest; ++count) {
    const auto [bytes, code_point] = first_character(text);
    text.remove_prefix(bytes.size());
    if (code_point && is_visible(*code_point)) {
      shown += bytes;
      if (bytes.size() > 1 && count == 0 && text.empty())
        note = " (U+" + hexadecimal(*code_point, 4) + ')';
    } else if (bytes.size() > 1) {
      shown += "\\u" + hexadecimal(*code_point, 4);
    } else {
      shown += "\\x" + hexadecimal(static_cast<unsigned char>(bytes.front()), 2);
      if (!code_point) note = " (invalid UTF-8)";
    }
  }
  return '\'' + shown + (text.empty() ? "'" : "...'") + note;
}

// The exit status for `main`: `status`, unless some of standard output was lost.
inline int finish_output(std::string_view program, int status) {
  if (std::fflush(stdout) == 0 && std::ferror(stdout) == 0) return status;
  report(std::string(program) + ": cannot write the output: " + std::strerror(errno));
  return exit_failure;
}

}  // namespace support
