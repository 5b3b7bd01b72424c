// A register machine with immediates, shifted operands and multiply-add, and its interpreter.
// There are as many 64-bit registers as a program needs, and each is written once.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace lower {

struct reg {
  std::uint32_t number = 0;
};

// An immediate has 12 bits with its sign.
inline constexpr std::int64_t least_immediate = -2048;
inline constexpr std::int64_t most_immediate = 2047;

// An immediate, or a register shifted left.
struct operand {
  static operand immediate(std::int64_t value) { return {true, {}, value}; }
  static operand shifted(reg source, std::int64_t places = 0) { return {false, source, places}; }

  bool is_immediate = false;
  reg source;
  std::int64_t value = 0;  // or the shift
};

// In these comments `a` and `c` are registers and `b` is an operand. Comparisons give 0 or 1.
enum class opcode : std::uint8_t {
  arg,  // input number b
  li,   // b, an immediate of any size
  mov,  // b
  add,
  sub,
  rsb,  // b - a
  min,
  max,
  bit_and,
  bit_or,
  bit_xor,
  asr,  // a >> b, with its sign
  lt,
  le,
  gt,
  ge,
  eq,
  ne,
  // From here on, b is a plain register.
  mul,
  div,   // Euclidean, and 0 if b is
  mod,   // likewise
  madd,  // c + a * b
  msub,  // c - a * b
  sel,   // a ? b : c
};

struct instruction {
  opcode op;
  reg a;
  operand b;
  reg c;
};

// Instruction number n writes register n.
struct program {
  reg emit(const instruction& next);

  std::vector<std::string> inputs;
  std::vector<instruction> code;
  reg result;
};

constexpr std::uint32_t cycles(opcode op) {
  using enum opcode;
  if (op == arg) return 0;
  if (op == li) return 2;
  if (op == mul || op == madd || op == msub) return 3;
  return op == div || op == mod ? 20 : 1;
}

// One line for each instruction, and then `ret`.
std::string listing(const program& given);

// `inputs` has a value for each of the program's. Arithmetic wraps.
std::int64_t run(const program& given, std::span<const std::int64_t> inputs);

}  // namespace lower
