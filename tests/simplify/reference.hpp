// A plain evaluator and a random generator for the terms of graft-simplify.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <limits>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "simplify/ir.hpp"
#include "support/random.hpp"

namespace reference {

namespace ops = graft::ops;
using simplify::term;

// Wider than the program's constants, so that a wrong answer near their limits shows.
__extension__ using wide = __int128;
// Nothing where a value is too large even for that.
using value = std::optional<wide>;
using environment = std::map<std::string_view, value>;

inline wide modulo(wide dividend, wide divisor) {
  if (divisor == 0) return 0;
  const wide size = divisor < 0 ? -divisor : divisor;
  return (dividend % size + size) % size;
}

inline bool is_small(wide number) {
  constexpr wide limit = wide{1} << 120U;
  return number > -limit && number < limit;
}

inline value product(wide first, wide second) {
  const auto rough = static_cast<double>(first) * static_cast<double>(second);
  return rough > -0x1p120 && rough < 0x1p120 ? value(first * second) : std::nullopt;
}

inline value operate(term node, wide first, wide second) {
  if (node.is(ops::add)) return first + second;
  if (node.is(ops::sub)) return first - second;
  if (node.is(ops::mul)) return product(first, second);
  if (node.is(ops::div)) return second == 0 ? 0 : (first - modulo(first, second)) / second;
  if (node.is(ops::mod)) return modulo(first, second);
  if (node.is(ops::min) || node.is(ops::logical_and)) return std::min(first, second);
  if (node.is(ops::max) || node.is(ops::logical_or)) return std::max(first, second);
  if (node.is(ops::lt)) return first < second;
  if (node.is(ops::le)) return first <= second;
  if (node.is(ops::gt)) return first > second;
  if (node.is(ops::ge)) return first >= second;
  return (first == second) == node.is(ops::eq);
}

inline value evaluate(term node, const environment& names) {
  if (node.is(ops::constant)) return node.value().bits;
  if (node.is(ops::variable)) return names.at(node.name());
  const value first = evaluate(node.operand(0), names);
  if (node.is(simplify::let)) {
    environment inner = names;
    inner[node.name()] = first;
    return evaluate(node.operand(1), inner);
  }
  if (!first) return std::nullopt;
  if (node.is(ops::logical_not)) return *first == 0;
  if (node.is(ops::select)) return evaluate(node.operand(*first != 0 ? 1 : 2), names);
  const value second = evaluate(node.operand(1), names);
  const value result = second ? operate(node, *first, *second) : std::nullopt;
  return result && is_small(*result) ? result : std::nullopt;
}

// Writes well-typed expressions over few names, so that subterms repeat and lets shadow.
class generator {
 public:
  struct features {
    bool lets = false;
    bool huge_constants = false;
  };

  generator(std::uint64_t seed, features wanted) : random_(seed), wanted_(wanted) {}

  std::string integer(int depth) {
    if (depth <= 0) return random_.one_in(3) ? constant() : random_.pick(names);
    if (wanted_.lets && random_.one_in(4)) {
      return join({"let", random_.pick(names), integer(depth - 1), integer(depth - 1)});
    }
    if (random_.one_in(12)) {
      return join({"select", boolean(depth - 1), integer(depth - 1), integer(depth - 2)});
    }
    constexpr std::array operators{"+", "+", "+", "-", "-", "*", "*", "/", "/", "%", "min", "max"};
    return join({random_.pick(operators), integer(depth - 1),
                 random_.one_in(2) ? constant() : integer(depth - random_.between(1, 2))});
  }

  std::string boolean(int depth) {
    if (depth <= 0) return random_.one_in(2) ? "true" : "false";
    if (wanted_.lets && random_.one_in(8)) {
      return join({"let", "p", boolean(depth - 1), join({"||", boolean(depth - 1), "p"})});
    }
    if (random_.one_in(8)) return join({"!", boolean(depth - 1)});
    if (random_.one_in(3)) {
      constexpr std::array connectives{"&&", "||", "&&", "||", "==", "!="};
      return join({random_.pick(connectives), boolean(depth - 1), boolean(depth - 1)});
    }
    constexpr std::array relations{"<", "<=", ">", ">=", "==", "!="};
    return join({random_.pick(relations), integer(depth - 1), integer(depth - 2)});
  }

  environment values() {
    environment chosen;
    const int reach = random_.one_in(2) ? 3 : 100;
    for (const char* name : names) chosen[name] = random_.between(-reach, reach);
    return chosen;
  }

 private:
  static constexpr std::array names{"a", "a", "b", "c"};

  // Braces fix the order in which the parts draw their random numbers.
  static std::string join(std::initializer_list<std::string> parts) {
    std::string text;
    for (const std::string& part : parts) (text += text.empty() ? '(' : ' ') += part;
    return text + ')';
  }

  std::string constant() {
    constexpr std::int64_t most = std::numeric_limits<std::int64_t>::max();
    constexpr std::array<std::int64_t, 7> huge{most,         most - 1,  -most,     -most - 1,
                                               most / 2 + 1, -most / 3, 1LL << 32U};
    if (wanted_.huge_constants && random_.one_in(3)) return std::to_string(random_.pick(huge));
    return std::to_string(random_.one_in(3) ? 1 << random_.between(1, 4) : random_.between(-4, 6));
  }

  support::random random_;
  features wanted_;
};

}  // namespace reference
