// The command line of an example program. Ask for each option, then for the file, then `error()`.
//
//   support::arguments arguments(argc, argv);
//   const bool stats = arguments.flag("--stats");
//   const std::optional<std::size_t> steps = arguments.count("--max-steps");
//   const std::string_view path = arguments.file();
//   if (!arguments.error().empty()) ...
#pragma once

#include <charconv>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <system_error>
#include <vector>

#include "support/output.hpp"

namespace support {

class arguments {
 public:
  arguments(int count, const char* const* words) {
    bool options_ended = false;
    for (int i = 1; i < count; ++i) {
      const std::string_view word = words[i];
      if (word == "--" && !options_ended) {
        options_ended = true;
      } else {
        (options_ended ? files_ : words_).push_back(word);
      }
    }
  }

  bool flag(std::string_view name) { return std::erase(words_, name) > 0; }

  // Each `--name VALUE` or `--name=VALUE`, in order.
  std::vector<std::string_view> values(std::string_view name) {
    std::vector<std::string_view> found;
    for (auto at = words_.begin(); at != words_.end();) {
      if (*at == name && at + 1 == words_.end()) {
        fail(std::string(name) + " needs a value");
        at = words_.erase(at);
      } else if (*at == name) {
        found.push_back(at[1]);
        at = words_.erase(at, at + 2);
      } else if (at->starts_with(std::string(name) + '=')) {
        found.push_back(at->substr(name.size() + 1));
        at = words_.erase(at);
      } else {
        ++at;
      }
    }
    return found;
  }

  // The last one given wins.
  std::optional<std::string_view> value(std::string_view name) {
    const std::vector<std::string_view> all = values(name);
    return all.empty() ? std::nullopt : std::optional(all.back());
  }

  std::optional<std::size_t> count(std::string_view name) {
    const std::optional<std::string_view> text = value(name);
    if (!text) return std::nullopt;
    std::size_t number = 0;
    const char* const begin = text->data();
    const char* const end = begin + text->size();
    const auto [stop, problem] = std::from_chars(begin, end, number);
    if (problem == std::errc{} && stop == end) return number;
    fail(std::string(name) + " needs a count from 0 to 2^64 - 1, not " + support::quoted(*text));
    return std::nullopt;
  }

  // The one word that no option took; "-" if there is none.
  std::string_view file() {
    for (const std::string_view word : words_) {
      if (word.size() > 1 && word.front() == '-') fail("unknown option " + support::quoted(word));
      files_.push_back(word);
    }
    words_.clear();
    if (files_.size() > 1) fail("give at most one file");
    return files_.empty() ? "-" : files_.front();
  }

  // The first mistake, or empty.
  const std::string& error() const { return error_; }

 private:
  void fail(const std::string& cause) {
    if (error_.empty()) error_ = cause;
  }

  std::vector<std::string_view> words_;
  std::vector<std::string_view> files_;
  std::string error_;
};

}  // namespace support
