// Reads the text that an example program is given: a file or standard input, by lines or whole.
// A byte-order mark is dropped, lines may end in LF, CRLF or CR, and UTF-16 is refused.
#pragma once

#include <algorithm>
#include <cerrno>
#include <cstddef>
#include <cstdio>
#include <cstring>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

namespace support {

struct line {
  std::string_view text;  // without its end; valid until the next read
  std::size_t number;     // from 1
  bool too_long;          // `text` is then empty
};

// Check `error()` once reading has stopped. It also tells of a file that could not be opened.
class input {
 public:
  // "-" or an empty path is standard input.
  explicit input(std::string_view path) {
    if (path.empty() || path == "-") return;
    name_ = path;
    owned_.reset(std::fopen(name_.c_str(), "rb"));
    file_ = owned_.get();
    if (file_ == nullptr) fail(std::strerror(errno));
  }

  // The stream stays open, and is the caller's to close.
  input(std::FILE* stream, std::string_view name) : name_(name), file_(stream) {}

  const std::string& name() const { return name_; }
  // `file: cause`, or empty if all is well.
  const std::string& error() const { return error_; }

  // A line of more than `limit` bytes is skipped without being stored.
  std::optional<line> next_line(std::size_t limit) {
    if (after_return_ && available() && pending_.front() == '\n') pending_.remove_prefix(1);
    after_return_ = false;
    if (!available()) return std::nullopt;
    line_.clear();
    bool too_long = false;
    for (bool ended = false; !ended && available();) {
      std::string_view piece = pending_.substr(0, pending_.find('\n'));
      piece = piece.substr(0, piece.find('\r'));
      ended = piece.size() < pending_.size();
      after_return_ = ended && pending_[piece.size()] == '\r';
      pending_.remove_prefix(piece.size() + (ended ? 1 : 0));
      too_long = too_long || piece.size() > limit - line_.size();
      if (!too_long) line_ += piece;
    }
    if (!error_.empty()) return std::nullopt;
    return line{too_long ? std::string_view{} : line_, ++line_number_, too_long};
  }

  // Every line, each ended by one '\n'. Nothing on an error, or if that is over `limit` bytes.
  std::optional<std::string> whole(std::size_t limit) {
    std::string text;
    while (const std::optional<line> next = next_line(limit - text.size())) {
      if (next->too_long || next->text.size() == limit - text.size()) {
        fail("the input is larger than the limit of " + std::to_string(limit) + " bytes");
        break;
      }
      text.append(next->text).push_back('\n');
    }
    if (!error_.empty()) return std::nullopt;
    return text;
  }

 private:
  struct closer {
    void operator()(std::FILE* file) const { static_cast<void>(std::fclose(file)); }
  };

  void fail(const std::string& cause) {
    error_ = name_ + ": " + cause;
    pending_ = {};
  }

  bool available() {
    while (pending_.empty() && error_.empty() && std::feof(file_) == 0) refill();
    return !pending_.empty();
  }

  // Stops at a newline, so that someone who types a line gets its answer at once. `fgets` does not
  // say how much it read, and the text may hold NULs: its own NUL is the last one in the buffer.
  void refill() {
    std::fill_n(buffer_.begin(), dirty_, '\n');
    dirty_ = 0;
    if (std::fgets(buffer_.data(), static_cast<int>(buffer_.size()), file_) == nullptr) {
      if (std::ferror(file_) != 0) fail(std::strerror(errno));
      return;
    }
    std::size_t size = std::strlen(buffer_.c_str());
    if (size == 0 || buffer_[size - 1] != '\n') size = buffer_.rfind('\0');
    dirty_ = size + 1;
    pending_ = std::string_view(buffer_).substr(0, size);
    if (!started_) check_encoding();
    started_ = true;
  }

  void check_encoding() {
    if (pending_.starts_with("\xEF\xBB\xBF")) {
      pending_.remove_prefix(3);
    } else if (pending_.starts_with("\xFF\xFE") || pending_.starts_with("\xFE\xFF") ||
               pending_.substr(0, 2).find('\0') != std::string_view::npos) {
      fail("this is UTF-16, UTF-32 or not text; save it as UTF-8");
    }
  }

  std::string name_ = "<stdin>";
  std::string error_;
  std::unique_ptr<std::FILE, closer> owned_;
  std::FILE* file_ = stdin;
  std::string buffer_ = std::string(std::size_t{1} << 14U, '\n');
  std::size_t dirty_ = 0;     // how much of the buffer the last read wrote
  std::string_view pending_;  // read, and not yet given out
  std::string line_;
  std::size_t line_number_ = 0;
  bool started_ = false;
  bool after_return_ = false;
};

}  // namespace support
