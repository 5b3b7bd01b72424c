#include "lower/machine.hpp"

#include <algorithm>
#include <cstddef>
#include <iterator>
#include <string_view>

namespace lower {
namespace {

constexpr std::string_view mnemonics[] = {"arg", "li", "mov", "add", "sub", "rsb",  "min",  "max",
                                          "and", "or", "xor", "asr", "lt",  "le",   "gt",   "ge",
                                          "eq",  "ne", "mul", "div", "mod", "madd", "msub", "sel"};
static_assert(std::size(mnemonics) == static_cast<std::size_t>(opcode::sel) + 1);

std::string text_of(reg own) { return 'r' + std::to_string(own.number); }

std::string text_of(const operand& own) {
  if (own.is_immediate) return '#' + std::to_string(own.value);
  return text_of(own.source) + (own.value == 0 ? "" : " << " + std::to_string(own.value));
}

std::uint64_t bits_of(std::int64_t value) { return static_cast<std::uint64_t>(value); }
std::int64_t signed_of(std::uint64_t bits) { return static_cast<std::int64_t>(bits); }

// Dividing the least integer by -1 would trap.
std::int64_t quotient(std::int64_t a, std::int64_t b) {
  if (b == 0 || b == -1) return signed_of(bits_of(a) * bits_of(b));
  if (a % b >= 0) return a / b;
  return b > 0 ? a / b - 1 : a / b + 1;
}

std::int64_t compute(opcode op, std::int64_t a, std::int64_t b, std::int64_t c) {
  switch (op) {
    case opcode::add:
      return signed_of(bits_of(a) + bits_of(b));
    case opcode::sub:
      return signed_of(bits_of(a) - bits_of(b));
    case opcode::rsb:
      return signed_of(bits_of(b) - bits_of(a));
    case opcode::min:
      return std::min(a, b);
    case opcode::max:
      return std::max(a, b);
    case opcode::bit_and:
      return a & b;
    case opcode::bit_or:
      return a | b;
    case opcode::bit_xor:
      return a ^ b;
    case opcode::asr:
      return a >> b;
    case opcode::lt:
      return a < b;
    case opcode::le:
      return a <= b;
    case opcode::gt:
      return a > b;
    case opcode::ge:
      return a >= b;
    case opcode::eq:
      return a == b;
    case opcode::ne:
      return a != b;
    case opcode::mul:
      return signed_of(bits_of(a) * bits_of(b));
    case opcode::div:
      return quotient(a, b);
    case opcode::mod:
      return b == 0 ? 0 : compute(opcode::msub, quotient(a, b), b, a);
    case opcode::madd:
      return signed_of(bits_of(c) + bits_of(a) * bits_of(b));
    case opcode::msub:
      return signed_of(bits_of(c) - bits_of(a) * bits_of(b));
    case opcode::sel:
      return a != 0 ? b : c;
    default:
      return b;
  }
}

}  // namespace

reg program::emit(const instruction& next) {
  code.push_back(next);
  return {static_cast<std::uint32_t>(code.size() - 1)};
}

std::string listing(const program& given) {
  std::string text;
  for (std::uint32_t number = 0; number < given.code.size(); ++number) {
    const auto& [op, a, b, c] = given.code[number];
    text += "  " + text_of(reg{number}) + " = ";
    (text += mnemonics[static_cast<std::size_t>(op)]) += ' ';
    if (op >= opcode::add) text += text_of(a) + ", ";
    text += op == opcode::arg ? given.inputs[static_cast<std::size_t>(b.value)] : text_of(b);
    if (op >= opcode::madd) text += ", " + text_of(c);
    text += '\n';
  }
  return text + "  ret " + text_of(given.result) + '\n';
}

std::int64_t run(const program& given, std::span<const std::int64_t> inputs) {
  std::vector<std::int64_t> registers(given.code.size());
  for (std::size_t number = 0; number < given.code.size(); ++number) {
    const auto& [op, a, b, c] = given.code[number];
    const std::int64_t second =
        b.is_immediate ? b.value : signed_of(bits_of(registers[b.source.number]) << b.value);
    registers[number] = op == opcode::arg
                            ? inputs[static_cast<std::size_t>(second)]
                            : compute(op, registers[a.number], second, registers[c.number]);
  }
  return registers[given.result.number];
}

}  // namespace lower
