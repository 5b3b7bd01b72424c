// Reads a value as a solver prints it.
#pragma once

#include <bit>
#include <charconv>
#include <cstdint>
#include <limits>
#include <optional>
#include <string_view>

#include <graft/ir/scalar.hpp>

namespace graft::detail::check {

// The digits of all `#b` and `#x` words, one after the other.
inline std::uint64_t bits_in_words(std::string_view words) {
  std::uint64_t bits = 0;
  unsigned width = 0;
  for (std::size_t at = 0; at < words.size(); ++at) {
    const char letter = words[at];
    if (letter == '#' && at + 1 < words.size()) {
      width = words[++at] == 'b' ? 1 : 4;
    } else if (letter == ' ' || letter == ')') {
      width = 0;
    } else if (width != 0) {
      bits =
          bits << width | static_cast<unsigned>(letter <= '9' ? letter - '0' : letter - 'a' + 10);
    }
  }
  return bits;
}

inline double float_in_words(std::string_view words, scalar_type type) {
  const auto has = [&](std::string_view word) { return words.find(word) != words.npos; };
  const double sign = has("-") ? -1.0 : 1.0;
  if (has("NaN")) return std::numeric_limits<double>::quiet_NaN();
  if (has("oo")) return sign * std::numeric_limits<double>::infinity();
  if (has("zero")) return sign * 0.0;
  const std::uint64_t bits = bits_in_words(words);
  return type.bits == 64 ? std::bit_cast<double>(bits)
                         : std::bit_cast<float>(static_cast<std::uint32_t>(bits));
}

// Nothing for an integer beyond 64 bits.
inline std::optional<scalar> read_smt_value(std::string_view words, scalar_type type) {
  if (type.is_boolean()) return scalar::of(words == "true");
  if (type.is_float()) return scalar{scalar::of(float_in_words(words, type)).bits, type};
  if (words.starts_with('#')) {
    const unsigned spare = type.is_signed() ? 64U - type.bits : 0;
    return scalar{static_cast<std::int64_t>(bits_in_words(words) << spare) >> spare, type};
  }
  const bool negative = words.starts_with("(- ");
  words.remove_prefix(negative ? 3 : 0);
  std::int64_t value = 0;
  if (std::from_chars(words.data(), words.data() + words.size(), value).ec != std::errc{})
    return std::nullopt;
  return scalar{negative ? -value : value, type};
}

}  // namespace graft::detail::check
