// What the example programs write: results, located errors, and their exit status.
#pragma once

#include <cerrno>
#include <cstddef>
#include <cstdio>
#include <cstring>
#include <string>
#include <string_view>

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

// The user's text for a message: in quotes, cut short, and with unprintable bytes as `\xNN`.
inline std::string quoted(std::string_view text) {
  constexpr std::size_t longest = 40;
  constexpr std::string_view digits = "0123456789ABCDEF";
  std::string out = "'";
  for (const char letter : text.substr(0, longest)) {
    const auto byte = static_cast<unsigned char>(letter);
    if (byte >= ' ' && byte <= '~') {
      out += letter;
    } else {
      out += {'\\', 'x', digits[byte / 16], digits[byte % 16]};
    }
  }
  return out + (text.size() > longest ? "...'" : "'");
}

// The exit status for `main`: `status`, unless some of standard output was lost.
inline int finish_output(std::string_view program, int status) {
  if (std::fflush(stdout) == 0 && std::ferror(stdout) == 0) return status;
  report(std::string(program) + ": cannot write the output: " + std::strerror(errno));
  return exit_failure;
}

}  // namespace support
