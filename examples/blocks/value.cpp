#include "blocks/value.hpp"

#include <cstddef>

#include "blocks/tokens.hpp"

namespace blocks {

std::optional<std::int64_t> product(std::span<const std::int64_t> factors, std::int64_t start) {
  for (const std::int64_t factor : factors) {
    if (factor < 0 || __builtin_mul_overflow(start, factor, &start)) return std::nullopt;
  }
  return start;
}

std::int64_t Value::count() const { return product(shape).value_or(0); }

std::int64_t Value::load(std::int64_t position) const {
  if (shape.empty()) return number;
  const auto width = static_cast<std::size_t>(bytes_of(element));
  const std::size_t first = static_cast<std::size_t>(offset + position) * width;
  std::uint64_t bits = 0;
  for (std::size_t i = 0; i < width && first + i < storage->bytes.size(); ++i) {
    bits |= std::uint64_t{storage->bytes[first + i]} << (8 * i);
  }
  if (element == Element::boolean) return bits != 0 ? 1 : 0;
  const std::size_t spare = 64 - 8 * width;
  return static_cast<std::int64_t>(bits << spare) >> spare;
}

void Value::store(std::int64_t position, std::int64_t stored) const {
  const auto width = static_cast<std::size_t>(bytes_of(element));
  const std::size_t first = static_cast<std::size_t>(offset + position) * width;
  if (storage->bytes.size() < first + width) storage->bytes.resize(first + width);
  for (std::size_t i = 0; i < width; ++i) {
    storage->bytes[first + i] = static_cast<unsigned char>(stored >> (8 * i));
  }
}

Value Value::row(std::int64_t index) const {
  if (shape.size() == 1) {
    return {element == Element::boolean ? Sort::boolean : Sort::integer, load(index)};
  }
  Value view = *this;
  view.shape.erase(view.shape.begin());
  view.offset += index * view.count();
  return view;
}

void Value::store_row(std::int64_t index, const Value& stored) const {
  const std::int64_t length = stored.count();
  for (std::int64_t i = 0; i < length; ++i) store(index * length + i, stored.load(i));
}

std::string show(const Value& value) {
  if (value.sort == Sort::integer) return std::to_string(value.number);
  if (value.sort == Sort::boolean) return value.number != 0 ? "true" : "false";
  if (value.is_dummy) return "dummy";
  if (value.sort == Sort::memory) return "mem";
  if (value.sort == Sort::token) return "token";
  std::string text = "[";
  for (std::int64_t i = 0; i < value.shape[0]; ++i) {
    text += (i == 0 ? "" : ", ") + show(value.row(i));
  }
  return text + ']';
}

namespace {

// A dimension is -1 until a list at that depth has been read.
void read_elements(Tokens& in, Value& array, std::size_t depth, std::int64_t& count) {
  if (depth == array.shape.size()) {
    const graft::scalar read = in.constant();
    array.store(count, read.bits);
    const bool wrong_sort = read.type.is_boolean() != (array.element == Element::boolean);
    if (wrong_sort || array.load(count++) != read.bits) in.fail({}, "the element does not fit");
    return;
  }
  std::int64_t length = 0;
  in.expect("[");
  in.list_until("]", [&] {
    if (!in.at_end()) read_elements(in, array, depth + 1, count);
    ++length;
  });
  if (array.shape[depth] >= 0 && array.shape[depth] != length) in.fail({}, "the rows differ");
  array.shape[depth] = length;
}

}  // namespace

std::optional<Value> read_value(std::string_view text, const Type& type) {
  Tokens in(text);
  Value value{type.sort, 0, type.element};
  if (type.has_elements()) {
    value.storage = std::make_shared<Storage>();
    value.shape.assign(type.dimensions.size(), -1);
    std::int64_t count = 0;
    read_elements(in, value, 0, count);
    for (std::int64_t& length : value.shape) length = length < 0 ? 0 : length;
    value.storage->size = count * bytes_of(type.element);
  } else {
    const graft::scalar read = in.constant();
    if (read.type.is_boolean() != (type.sort == Sort::boolean)) return std::nullopt;
    value.number = read.bits;
    if (type.sort == Sort::memory) value.storage = std::make_shared<Storage>(Storage{read.bits});
  }
  return in.at_end() && !in.problem() ? std::optional(value) : std::nullopt;
}

}  // namespace blocks
