// All that graft asks of a compiler beyond standard C++: attributes, builtins and pragmas. Each has
// a standard form for other compilers, which GRAFT_STANDARD_FORMS selects for testing.
#pragma once

#include <graft/ir/detail/host_macros.hpp>

#include <concepts>
#include <cstdint>
#include <type_traits>

#if (defined(__GNUC__) || defined(__clang__)) && !defined(GRAFT_STANDARD_FORMS)
#define GRAFT_HAS_BUILTINS 1
#else
#define GRAFT_HAS_BUILTINS 0
#include <cstdlib>
#include <limits>
#include <memory>
#endif

// The matcher is many tiny functions that must vanish when optimising; at -O0 forcing that would
// only cost build time and stack.
#if GRAFT_HAS_BUILTINS && defined(__OPTIMIZE__)
#define GRAFT_INLINE [[gnu::always_inline]] inline
#define GRAFT_INLINE_LAMBDA __attribute__((always_inline))
// For a loop over operands, whose count is often a constant, and then seldom above three.
#define GRAFT_UNROLL _Pragma("GCC unroll 3")
#else
#define GRAFT_INLINE inline
#define GRAFT_INLINE_LAMBDA
#define GRAFT_UNROLL
#endif

#if GRAFT_HAS_BUILTINS
#define GRAFT_NOINLINE [[gnu::noinline]]
#define GRAFT_COLD [[gnu::noinline, gnu::cold]]
#define GRAFT_PURE [[gnu::pure]]
#define GRAFT_FLATTEN [[gnu::flatten]]
#define GRAFT_UNREACHABLE() __builtin_unreachable()
// `std::addressof` would need <memory>, which is slow to compile.
#define GRAFT_ADDRESS_OF(object) __builtin_addressof(object)
// False if constant evaluation would fail on the expression, where the compiler can tell.
#define GRAFT_CAN_EVALUATE(expression) __builtin_constant_p(expression)
#define GRAFT_STACK_ADDRESS() reinterpret_cast<std::uintptr_t>(__builtin_frame_address(0))
#else
#define GRAFT_NOINLINE
#define GRAFT_COLD
#define GRAFT_PURE
#define GRAFT_FLATTEN
#define GRAFT_UNREACHABLE() (std::abort)()
#define GRAFT_ADDRESS_OF(object) std::addressof(object)
#define GRAFT_CAN_EVALUATE(expression) true
#define GRAFT_STACK_ADDRESS() ::graft::detail::address_of_temporary(0)
#endif

// Brackets for code on which g++ alone gives a needless warning, named as in "-Wshadow".
#if GRAFT_HAS_BUILTINS && !defined(__clang__)
#define GRAFT_PRAGMA(words) _Pragma(#words)
#define GRAFT_SILENCE_GCC(warning) \
  GRAFT_PRAGMA(GCC diagnostic push) GRAFT_PRAGMA(GCC diagnostic ignored warning)
#define GRAFT_END_SILENCE GRAFT_PRAGMA(GCC diagnostic pop)
#else
#define GRAFT_SILENCE_GCC(warning)
#define GRAFT_END_SILENCE
#endif

// Brackets for the headers that define coroutines. g++ 12 warns of the frame of a coroutine
// template whenever one of its arguments is a lambda or from an unnamed namespace, as hooks often
// are.
#define GRAFT_BEGIN_COROUTINES GRAFT_SILENCE_GCC("-Wsubobject-linkage")
#define GRAFT_END_COROUTINES GRAFT_END_SILENCE

namespace graft::detail {

// The only argument of a template that needs none. Its code and its containers are then compiled
// only where it is used, and not in every file that includes it.
using on_demand = void;

// The three `_overflows` say whether the exact result does not fit; `result` gets its low bits.
// `in_register` and `forget_loads` only steer the optimiser. It would compute a table's address
// anew for each use, and hold what it has read in so many registers that it must save some.
#if GRAFT_HAS_BUILTINS

template <std::integral T>
GRAFT_INLINE constexpr bool add_overflows(T first, T second, T& result) {
  return __builtin_add_overflow(first, second, &result);
}
template <std::integral T>
GRAFT_INLINE constexpr bool sub_overflows(T first, T second, T& result) {
  return __builtin_sub_overflow(first, second, &result);
}
template <std::integral T>
GRAFT_INLINE constexpr bool mul_overflows(T first, T second, T& result) {
  return __builtin_mul_overflow(first, second, &result);
}

template <class T>
GRAFT_INLINE constexpr const T& in_register(const T& table) {
  const T* address = &table;
  if (!std::is_constant_evaluated()) __asm__("" : "+r"(address));
  return *address;
}
GRAFT_INLINE constexpr void forget_loads() {
  if (!std::is_constant_evaluated()) __asm__ volatile("" ::: "memory");
}

#else

// Arithmetic in this type wraps. A narrower one would be promoted to `int`, which overflows.
template <class T>
using wrapping_bits = std::common_type_t<std::make_unsigned_t<T>, unsigned>;

template <std::integral T>
constexpr bool add_overflows(T first, T second, T& result) {
  using bits = wrapping_bits<T>;
  result = static_cast<T>(static_cast<bits>(first) + static_cast<bits>(second));
  return second > 0 ? result < first : result > first;
}
template <std::integral T>
constexpr bool sub_overflows(T first, T second, T& result) {
  using bits = wrapping_bits<T>;
  result = static_cast<T>(static_cast<bits>(first) - static_cast<bits>(second));
  return second > 0 ? result > first : result < first;
}
template <std::integral T>
constexpr bool mul_overflows(T first, T second, T& result) {
  using bits = wrapping_bits<T>;
  result = static_cast<T>(static_cast<bits>(first) * static_cast<bits>(second));
  if constexpr (std::is_signed_v<T>) {
    if (first == -1) return second == std::numeric_limits<T>::min();  // dividing could overflow
  }
  return first != 0 && result / first != second;
}

template <class T>
constexpr const T& in_register(const T& table) {
  return table;  // NOLINT(bugprone-return-const-ref-from-parameter): no temporary is passed
}
constexpr void forget_loads() {}

inline std::uintptr_t address_of_temporary(const int& temporary) {
  return reinterpret_cast<std::uintptr_t>(&temporary);
}

#endif

}  // namespace graft::detail

// `macro(n)` for a run of numbers, to write the cases of a `switch`.
#define GRAFT_REPEAT_4(macro, n) macro(n) macro((n) + 1) macro((n) + 2) macro((n) + 3)
#define GRAFT_REPEAT_16(macro, n) \
  GRAFT_REPEAT_4(macro, n)        \
  GRAFT_REPEAT_4(macro, (n) + 4) GRAFT_REPEAT_4(macro, (n) + 8) GRAFT_REPEAT_4(macro, (n) + 12)
#define GRAFT_REPEAT_64(macro) \
  GRAFT_REPEAT_16(macro, 0)    \
  GRAFT_REPEAT_16(macro, 16) GRAFT_REPEAT_16(macro, 32) GRAFT_REPEAT_16(macro, 48)
