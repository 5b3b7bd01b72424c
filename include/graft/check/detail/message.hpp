// Carries a computed string into a compiler's message, as template arguments.
#pragma once

#include <cstddef>
#include <string_view>
#include <utility>

#include <graft/ir/text.hpp>

namespace graft::detail::check {

// A string for constant evaluation, where clang cannot use libstdc++ 12's. A long one is cut short.
class message {
 public:
  static constexpr std::size_t capacity = 360;

  constexpr message() = default;
  constexpr explicit message(std::string_view whole) { *this += whole; }

  constexpr message& operator+=(char letter) {
    if (size_ < capacity) {
      letters_[size_++] = letter;
    } else {
      letters_[size_ - 1] = letters_[size_ - 2] = letters_[size_ - 3] = '.';
    }
    return *this;
  }
  constexpr message& operator+=(std::string_view more) {
    for (const char letter : more) *this += letter;
    return *this;
  }

  constexpr std::size_t size() const { return size_; }
  constexpr char& operator[](std::size_t index) { return letters_[index]; }
  constexpr char back() const { return letters_[size_ - 1]; }
  constexpr void pop_back() { --size_; }
  constexpr std::string_view view() const { return {letters_, size_}; }

 private:
  char letters_[capacity + 1]{};
  std::size_t size_ = 0;
};

// Clang cuts the end off a longer string.
#if defined(__clang__)
inline constexpr std::size_t piece_size = 36;
#else
inline constexpr std::size_t piece_size = message::capacity;
#endif

template <const message& Message, std::size_t Piece>
constexpr auto piece_of() {
  constexpr std::string_view piece = Message.view().substr(Piece * piece_size, piece_size);
  return text_of<piece.size()>(piece);
}

// Names a test's rules and options. Compilers report an error once for each type, so two failing
// tests must not have the same one.
template <auto... Subjects>
struct test_on;

template <template <class, text...> class Error, class Test, const message& Message,
          std::size_t... Piece>
Error<Test, piece_of<Message, Piece>()...> with_pieces(std::index_sequence<Piece...>);

// `Error` is to fail unless it is given no text. Take its size in the public variable's own
// initialiser: compilers spell out a test's terms once more for every template in between.
template <template <class, text...> class Error, class Test, const message& Message>
using showing = decltype(with_pieces<Error, Test, Message>(
    std::make_index_sequence<(Message.size() + piece_size - 1) / piece_size>{}));

}  // namespace graft::detail::check
