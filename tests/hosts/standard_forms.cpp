// What a compiler without GCC's builtins gets. Returns 0 if it does what the builtins do.
#define GRAFT_STANDARD_FORMS

#include <cstdint>
#include <vector>

#include "library.hpp"

static_assert(!GRAFT_HAS_BUILTINS);

namespace {

// Every value of a byte. Of a wider type, those beside each power of two and its negative.
template <class T>
std::vector<T> samples() {
  std::vector<T> values;
  for (int value = -128; value < 128; ++value) values.push_back(static_cast<T>(value));
  for (int power = 7; power < 64; ++power) {
    const std::uint64_t exact = std::uint64_t{1} << power;
    for (const std::uint64_t value : {exact - 1, exact, exact + 1}) {
      values.push_back(static_cast<T>(value));
      values.push_back(static_cast<T>(-value));
    }
  }
  return values;
}

template <class T>
bool overflows_as_builtins_do() {
  using namespace graft::detail;
  const std::vector<T> values = samples<T>();
  bool agrees = true;
  for (const T first : values) {
    for (const T second : values) {
      T ours{};
      T theirs{};
      const auto expect = [&](bool by_us, bool by_them) {
        agrees = agrees && by_us == by_them && ours == theirs;
      };
      expect(add_overflows(first, second, ours), __builtin_add_overflow(first, second, &theirs));
      expect(sub_overflows(first, second, ours), __builtin_sub_overflow(first, second, &theirs));
      expect(mul_overflows(first, second, ours), __builtin_mul_overflow(first, second, &theirs));
    }
  }
  return agrees;
}

// Recursion this deep overflows the stack, unless the engine can tell how much of it is used.
bool rewrites_a_deep_term() {
  constexpr int depth = 200'000;
  graft::arena<> arena;
  const auto start = arena.variable("p");
  auto sum = start;
  for (int i = 0; i < depth; ++i) sum = arena.make(graft::ops::add, sum, arena.constant(1));
  return graft::rewrite<hosted::algebra>(sum).node ==
         arena.make(graft::ops::add, start, arena.constant(depth));
}

template <class... Types>
bool all_overflow_as_builtins_do() {
  return (overflows_as_builtins_do<Types>() && ...);
}

}  // namespace

int main() {
  const bool agrees =
      all_overflow_as_builtins_do<std::int8_t, std::uint8_t, std::int16_t, std::uint16_t,
                                  std::int32_t, std::uint32_t, std::int64_t, std::uint64_t>();
  return agrees && rewrites_a_deep_term() ? 0 : 1;
}
