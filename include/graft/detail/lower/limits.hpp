// How large one rule may be. docs/rules.md states these limits for users.
//
// A resolved rule is plain arrays of these sizes. That costs nothing at compile time, where only
// the elements that are written are stored.
#pragma once

#include <bit>
#include <cstdint>
#include <utility>

namespace graft::detail {

inline constexpr int max_rule_nodes = 512;
inline constexpr int max_slots = 32;      // one bit each in a `slot_mask`
inline constexpr int max_positions = 64;  // one bit each in 64
inline constexpr int max_choices = 32;    // one bit each in 32
inline constexpr int max_constants = 16;
inline constexpr int max_types = 8;
inline constexpr int max_arms = 16;
inline constexpr int max_proofs = 16;
inline constexpr int max_list_patterns = 16;
inline constexpr int max_list_items = max_positions + max_slots;
inline constexpr int max_given_fields = 32;
inline constexpr int max_splices = 3;  // of one rest in one `like`: a scope check has two bits
inline constexpr int max_result_nodes = 255;  // a build step counts them in a byte
// These keep one rule within the million steps that clang gives a constant evaluation. The variants
// of a rule with many are worked out a block at a time.
inline constexpr int max_variants = 2048;
inline constexpr int variants_in_block = 128;
inline constexpr int max_parts = 4096;

using slot_mask = std::uint32_t;
constexpr slot_mask bit(int slot) { return slot_mask{1} << slot; }
constexpr int first_slot(slot_mask slot_set) { return std::countr_zero(slot_set); }

template <int Count>
using count_up = std::make_integer_sequence<int, Count>;

}  // namespace graft::detail
