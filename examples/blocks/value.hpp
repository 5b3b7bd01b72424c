// The interpreter's values. Arrays are windows on bytes, so that aliases, updates in place and
// memory blocks that are too small all show.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "blocks/ir.hpp"

namespace blocks {

// No array is larger, so a program cannot exhaust the machine in one step.
inline constexpr std::int64_t max_array_bytes = std::int64_t{1} << 28;

struct Storage {
  std::int64_t size = 0;
  std::vector<unsigned char> bytes{};  // grows when written; the rest is zero
};

struct Value {
  Sort sort = Sort::integer;
  std::int64_t number = 0;
  Element element = Element::i64;
  std::shared_ptr<Storage> storage{};
  std::int64_t offset = 0;  // in elements
  std::vector<std::int64_t> shape{};
  const BlockNode* combine = nullptr;  // the operator of an accumulator
  bool is_dummy = false;               // has no storage, and fits any annotation

  std::int64_t count() const;
  // By row-major position. A scalar is its own only element.
  std::int64_t load(std::int64_t position) const;
  void store(std::int64_t position, std::int64_t stored) const;
  // A scalar, or a view.
  Value row(std::int64_t index) const;
  void store_row(std::int64_t index, const Value& stored) const;
};

// Nothing if a factor is negative, or the product overflows.
std::optional<std::int64_t> product(std::span<const std::int64_t> factors, std::int64_t start = 1);

// `3`, `true`, `[[1, 2], [3, 4]]`.
std::string show(const Value& value);

// The reverse, for a value of this type. A memory block is written as its size.
std::optional<Value> read_value(std::string_view text, const Type& type);

}  // namespace blocks
