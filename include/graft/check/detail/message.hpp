// Carries a computed string into a compiler's message, as template arguments.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <utility>

#include <graft/ir/scalar.hpp>
#include <graft/ir/text.hpp>

namespace graft::detail::check {

// A string for constant evaluation, where clang cannot use libstdc++ 12's. A long one is cut short.
struct message {
  static constexpr std::size_t capacity = 360;

  char letters[capacity]{};
  std::size_t size = 0;

  constexpr message() = default;
  constexpr explicit message(std::string_view whole) { *this += whole; }

  constexpr message& operator+=(char letter) {
    if (size < capacity) {
      letters[size++] = letter;
    } else {
      letters[size - 1] = letters[size - 2] = letters[size - 3] = '.';
    }
    return *this;
  }
  constexpr message& operator+=(std::string_view more) {
    for (const char letter : more) *this += letter;
    return *this;
  }
  constexpr std::string_view view() const { return {letters, size}; }
};

constexpr void append_digits(message& out, std::uint64_t number) {
  if (number >= 10) append_digits(out, number / 10);
  out += static_cast<char>('0' + number % 10);
}

// A float keeps six decimals.
constexpr void append_scalar(message& out, scalar number) {
  if (number.type.is_boolean()) {
    out += number.bits != 0 ? "true" : "false";
    return;
  }
  const bool negative = number.bits < 0 && !number.type.is_unsigned();
  if (negative) out += '-';
  const auto bits = static_cast<std::uint64_t>(number.bits);
  if (!number.type.is_float()) return append_digits(out, negative ? 0 - bits : bits);
  const double size = negative ? -number.as_double() : number.as_double();
  if (!(size < 1e12)) {
    out += "huge";
    return;
  }
  std::uint64_t millionths = (static_cast<std::uint64_t>(size * 2e6) + 1) / 2;
  append_digits(out, millionths / 1'000'000);
  out += '.';
  do {
    millionths = millionths % 1'000'000 * 10;
    append_digits(out, millionths / 1'000'000);
  } while (millionths % 1'000'000 != 0);
}

// Clang cuts the end off a longer string.
#if defined(__clang__)
inline constexpr std::size_t piece_size = 36;
#else
inline constexpr std::size_t piece_size = message::capacity;
#endif

template <const message& Message, std::size_t Piece>
constexpr auto piece_of() {
  constexpr std::string_view piece = Message.view().substr(Piece * piece_size, piece_size);
  auto whole = text_of<piece.size()>(piece);
  whole.letters[piece.size()] = 0;  // or clang prints numbers
  return whole;
}

template <template <text...> class Error, const message& Message, std::size_t... Piece>
Error<piece_of<Message, Piece>()...> with_pieces(std::index_sequence<Piece...>);

// `Error` is to fail unless it is given no text. Take its size in the public variable's own
// initialiser: compilers spell out a test's terms once more for every template in between.
template <template <text...> class Error, const message& Message>
using showing = decltype(with_pieces<Error, Message>(
    std::make_index_sequence<(Message.size + piece_size - 1) / piece_size>{}));

}  // namespace graft::detail::check
