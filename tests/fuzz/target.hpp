// The fuzz targets, and what they share. A target takes the bytes of an input file, and aborts if
// the example program breaks a promise on them.
#pragma once

#include <cstddef>
#include <cstdio>
#include <cstdlib>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "support/input.hpp"
#include "support/output.hpp"

namespace fuzz {

// Each tells whether the example accepted all of the input.
bool blocks_target(std::string_view bytes);
bool graph_target(std::string_view bytes);
bool lambda_target(std::string_view bytes);
bool simplify_target(std::string_view bytes);

inline constexpr std::size_t size_limit = std::size_t{1} << 20U;

[[noreturn]] inline void fail(std::string_view promise, std::string_view evidence) {
  support::report("BROKEN: " + std::string(promise) + '\n' + std::string(evidence));
  std::abort();
}

inline void require(bool holds, std::string_view promise, std::string_view evidence = {}) {
  if (!holds) fail(promise, evidence);
}

inline void require_same_text(const std::string& printed, const std::string& again) {
  if (printed != again) fail("printed text reads back as itself", printed + "\nbecame\n" + again);
}

// The message is one line of text, and the column is in the line or just after it.
inline void require_error_in_line(std::string_view line, std::size_t column,
                                  std::string_view cause) {
  require(!cause.empty(), "an error has a cause");
  for (const char letter : cause) {
    require(static_cast<unsigned char>(letter) >= ' ', "an error has no control bytes", cause);
  }
  require(column >= 1 && column <= line.size() + 1, "an error's column is in its line", cause);
}

inline void require_error_in_text(std::string_view text, std::size_t line, std::size_t column,
                                  std::string_view cause) {
  require(line >= 1, "an error has a line", cause);
  for (; line > 1; --line) {
    const std::size_t end = text.find('\n');
    require(end != std::string_view::npos, "an error's line is in the text", cause);
    text.remove_prefix(end + 1);
  }
  require_error_in_line(text.substr(0, text.find('\n')), column, cause);
}

// The bytes as a file, so that they pass through the examples' own reader.
class memory_file {
 public:
  explicit memory_file(std::string_view bytes)
      : bytes_(bytes), stream_(fmemopen(bytes_.data(), bytes_.size(), "rb")) {
    require(stream_ != nullptr, "the input opens as a stream");
  }

  support::input& input() { return input_; }

  std::optional<std::string> whole() {
    std::optional<std::string> text = input_.whole(size_limit);
    require(text.has_value() == input_.error().empty(), "a file gives its text or an error");
    return text;
  }

 private:
  struct closer {
    void operator()(std::FILE* file) const { static_cast<void>(std::fclose(file)); }
  };

  std::string bytes_;
  std::unique_ptr<std::FILE, closer> stream_;
  support::input input_{stream_.get(), "input"};
};

}  // namespace fuzz
