// The code of graft-lower computes what its input does, and no cover costs less.
#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "lower/selection.hpp"
#include "simplify/parser.hpp"
#include "simplify/reference.hpp"
#include "support/catch.hpp"

namespace lower_example_test {

namespace ops = graft::ops;
using simplify::term;

std::uint64_t cycles_of(const lower::program& code) {
  std::uint64_t sum = 0;
  for (const lower::instruction& own : code.code) sum += lower::cycles(own.op);
  return sum;
}

bool is_legal(const lower::instruction& own) {
  using enum lower::opcode;
  if (own.op == arg || own.op == li) return own.b.is_immediate;
  if (own.op >= mul) return !own.b.is_immediate && own.b.value == 0;
  return own.b.is_immediate ? own.b.value >= -2048 && own.b.value < 2048
                            : own.b.value >= 0 && own.b.value < 64;
}

// False if a value on the way is too large for the machine, which would wrap.
bool fits_machine(term node, const reference::environment& names) {
  const reference::value own = reference::evaluate(node, names);
  if (!own || *own < INT64_MIN || *own > INT64_MAX) return false;
  reference::environment inner = names;
  for (std::size_t i = 0; i < node.arity(); ++i) {
    if (!fits_machine(node.operand(i), inner)) return false;
    if (node.is(simplify::let)) inner[node.name()] = reference::evaluate(node.operand(0), names);
  }
  return true;
}

// False if it could not be checked.
bool computes_the_same(term parsed, const lower::selection& chosen,
                       const reference::environment& names) {
  REQUIRE(chosen.error.empty());
  REQUIRE(chosen.cost == cycles_of(chosen.code));
  REQUIRE(std::ranges::all_of(chosen.code.code, is_legal));
  if (!fits_machine(parsed, names)) return false;
  std::vector<std::int64_t> inputs;
  inputs.reserve(chosen.code.inputs.size());
  for (const std::string& name : chosen.code.inputs)
    inputs.push_back(static_cast<std::int64_t>(*names.at(name)));
  REQUIRE(lower::run(chosen.code, inputs) ==
          static_cast<std::int64_t>(*reference::evaluate(parsed, names)));
  return true;
}

TEST_CASE("the machine's code computes the expression") {
  reference::generator draw(3, {.lets = true, .huge_constants = true});
  int checked = 0;
  for (int round = 0; round < 300; ++round) {
    const std::string text = round % 2 == 0 ? draw.integer(4) : draw.boolean(4);
    INFO(text);
    simplify::arena terms;
    const term parsed = simplify::parser(terms).parse(text).value();
    checked += computes_the_same(parsed, lower::select_instructions(parsed), draw.values()) ? 1 : 0;
  }
  CHECK(checked > 200);
}

// Tries every instruction at every node, and remembers nothing.

bool is_power(term node, std::int64_t offset = 0) {
  return node.is(ops::constant) && node.value().bits + offset > 0 &&
         std::has_single_bit(static_cast<std::uint64_t>(node.value().bits + offset));
}
bool is_small(term node) {
  return node.is(ops::constant) && node.value().bits >= -2048 && node.value().bits <= 2047;
}

int in_register(term node);

int as_operand(term node) {
  int best = is_small(node) ? 0 : in_register(node);
  for (std::size_t side = 0; side < 2 && node.is(ops::mul); ++side) {
    if (is_power(node.operand(side))) best = std::min(best, in_register(node.operand(1 - side)));
  }
  return best;
}

// With `first` as the register operand. `swapped` says that it stands second.
int with_register(term node, term first, term second, bool swapped) {
  const int own = in_register(first);
  if (node.is(ops::mul)) {
    const bool shifts = is_power(second) || is_power(second, 1) || is_power(second, -1);
    return own + (shifts ? 1 : 3 + in_register(second));
  }
  if (node.is(ops::div) || node.is(ops::mod)) {
    const bool masks =
        !swapped && is_power(second) && (node.is(ops::div) || second.value().bits <= 2048);
    return own + (masks ? 1 : 20 + in_register(second));
  }
  const int plain = own + 1 + as_operand(second);
  if (!second.is(ops::mul) || !(node.is(ops::add) || (node.is(ops::sub) && !swapped))) return plain;
  return std::min(plain, own + 3 + in_register(second.operand(0)) + in_register(second.operand(1)));
}

int in_register(term node) {
  if (node.arity() == 0) return node.is(ops::variable) ? 0 : is_small(node) ? 1 : 2;
  if (node.arity() == 2)
    return std::min(with_register(node, node.operand(0), node.operand(1), false),
                    with_register(node, node.operand(1), node.operand(0), true));
  int sum = 1;
  for (std::size_t i = 0; i < node.arity(); ++i) sum += in_register(node.operand(i));
  return sum;
}

// No leaf is written twice, so nothing is shared.
struct tree_writer {
  std::string integer(int depth) {
    if (depth == 0 || random.one_in(6)) return leaf();
    static const char* const binary[] = {"+", "+", "-", "-", "*", "*", "*", "/", "%", "min", "max"};
    if (!random.one_in(8)) return pair(random.pick(binary), depth);
    const std::string condition = boolean(depth - 1);
    return pair("select " + condition, depth);
  }
  std::string boolean(int depth) {
    static const char* const relations[] = {"<", "<=", ">", ">=", "==", "!="};
    if (depth == 0 || !random.one_in(3)) return pair(random.pick(relations), std::max(depth, 1));
    const std::string first = boolean(depth - 1);
    if (random.one_in(3)) return "(! " + first + ')';
    const std::string second = boolean(depth - 1);
    return (random.one_in(2) ? "(&& " : "(|| ") + first + ' ' + second + ')';
  }
  std::string pair(const std::string& op, int depth) {
    const std::string first = integer(depth - 1);
    return '(' + op + ' ' + first + ' ' + integer(depth - 1) + ')';
  }
  std::string leaf() {
    if (constants.empty() || random.one_in(2)) return 'p' + std::to_string(names++);
    std::swap(constants[random.below(constants.size())], constants.back());
    const int drawn = constants.back();
    constants.pop_back();
    return std::to_string(drawn);
  }

  support::random& random;
  std::vector<int> constants{0,  1,  2,  3,    4,    7,    8,     9,    11,
                             16, -1, -8, 2047, 2048, 4096, -2048, -2049};
  int names = 0;
};

TEST_CASE("the machine's code costs what brute force finds") {
  support::random random(11);
  for (int round = 0; round < 600; ++round) {
    tree_writer writer{random};
    const std::string text = round % 4 == 0 ? writer.boolean(2) : writer.integer(3);
    INFO(text);
    simplify::arena terms;
    const term parsed = simplify::parser(terms).parse(text).value();
    const lower::selection chosen = lower::select_instructions(parsed);
    REQUIRE(chosen.cost == static_cast<std::uint64_t>(in_register(parsed)));
    reference::environment names;
    for (const std::string& name : chosen.code.inputs) names[name] = random.between(-99, 99);
    computes_the_same(parsed, chosen, names);
  }
}

TEST_CASE("an operator that the machine lacks is an error value") {
  simplify::arena terms;
  const term size = terms.make(ops::abs, terms.variable("p"));
  CHECK(lower::select_instructions(terms.make(ops::add, size, terms.constant(1))).error ==
        "no tile gives register for (abs p)");
}

}  // namespace lower_example_test
