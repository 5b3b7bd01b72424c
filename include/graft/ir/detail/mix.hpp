// Hashing that gives the same answer at compile time, at run time and on every machine.
#pragma once

#include <cstdint>
#include <string_view>

namespace graft::detail {

// 2^64 over the golden ratio: multiplying by it spreads any change over the high bits.
inline constexpr std::uint64_t golden_ratio = 0x9e3779b97f4a7c15ULL;

constexpr std::uint64_t mix_hash(std::uint64_t seed, std::uint64_t value) {
  const std::uint64_t product = (seed ^ value ^ 0x632be59bd9b4e019ULL) * golden_ratio;
  return product ^ (product >> 29U);
}

// The hash of a sequence with one more value. The factor keeps the order: `mix_hash` alone treats
// its two arguments alike.
constexpr std::uint64_t extend_hash(std::uint64_t hash, std::uint64_t value) {
  return mix_hash(3 * hash, value);
}

constexpr std::uint64_t hash_text(std::string_view text) {
  std::uint64_t hash = 0xcbf29ce484222325ULL;
  for (const char letter : text) hash = (hash ^ static_cast<unsigned char>(letter)) * 0x100000001b3;
  return mix_hash(hash, text.size());
}

}  // namespace graft::detail
