// Seeded random programs with branches, joins, loops, calls, pinned functions and shared effects.
//
// In an `ordered` program each effect takes the token of the one before it. In the others, effects
// take any token or a placeholder, and one effect node may be used in many functions. What those
// print or store never depends on what they load, so each path has a fixed set of effects.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "support/random.hpp"

namespace programs {

template <class... Parts>
std::string joined(const Parts&... parts) {
  std::string all;
  (all.append(parts), ...);
  return all;
}

class generator {
 public:
  generator(std::uint64_t seed, bool ordered) : random_(seed), ordered_(ordered) {
    add_root("first");
    if (random_.one_in(3)) add_root("second");
  }

  const std::string& text() const { return text_; }
  // A root takes one boolean for each of its branches, and then a number.
  static constexpr int max_branches = 3;
  const std::vector<int>& branch_counts() const { return branch_counts_; }

 private:
  struct join {
    std::string name;
    bool takes_memory;
  };
  // What the code being written may refer to.
  struct scope {
    std::vector<std::string> tokens;  // the last is the newest
    std::vector<std::string> values;
    std::vector<join> joins;
  };

  template <class... Parts>
  void define(const Parts&... parts) {
    text_.append(joined(parts..., ";\n"));
  }
  std::string fresh(const char* stem) { return stem + std::to_string(++names_); }

  void add_root(const std::string& name) {
    root_ = name;
    branches_ = 0;
    functions_ = 0;
    scope at{{own("m")}, {own("x")}, {}};
    if (!ordered_) {
      if (names_ == 0) define("shared = print(⊥, 0)");
      at.tokens.insert(at.tokens.end(), {"⊥", "⊤", "shared"});
    }
    const std::string code = body(at);
    std::string flags;
    for (int i = 0; i < branches_; ++i) flags += joined(flag(i), ": Bool, ");
    define("export ", name, "(", own("m"), ": M, ", own("p"), ": Ptr, ", flags, own("x"), ": I32, ",
           own("ret"), ": cn(M, I32)) = ", code);
    branch_counts_.push_back(branches_);
  }
  std::string own(const char* parameter) const { return joined(root_, "_", parameter); }
  std::string flag(int index) const { return own("c") + std::to_string(index); }

  std::string token(const scope& at) {
    return ordered_ ? at.tokens.back() : random_.pick(at.tokens);
  }
  std::string value(const scope& at) {
    const std::string& first = random_.pick(at.values);
    return random_.one_in(2) ? first : joined(first, " + ", random_.pick(at.values));
  }
  std::string data(const scope& at) {
    const std::string used = value(at);
    return ordered_ ? used : joined("(", used, ") * 0 + ", fresh(""));
  }

  void add_effect(scope& at) {
    const std::string name = fresh("E");
    const std::string memory = token(at);
    const std::string number = data(at);
    const std::size_t choice = random_.below(6);
    if (choice < 2) {
      define(name, " = ", choice == 0 ? "print(" : "store(", memory, ", ",
             choice == 0 ? "" : own("p") + ", ", number, ")");
      at.tokens.push_back(name);
      return;
    }
    if (choice == 2) {
      const std::string step = fresh("pinned");
      define(step, "(y: I32, k: cn(I32)) = k(y + ", own("x"), ")");
      define(name, " = iterate(2)(", step, ", ", number, ")");
      at.values.push_back(name);
      return;
    }
    if (choice == 3) {
      const std::string callee = fresh("direct");
      define(callee, "(n: M, y: I32) -> (M, I32) = (print(", ordered_ ? "n" : "⊥", ", y), y)");
      define(name, " = ", callee, "(", memory, ", ", number, ")");
    } else {
      define(name, " = load(", memory, ", ", own("p"), ")");
    }
    at.tokens.push_back(name + ".0");
    at.values.push_back(name + ".1");
  }

  // The inner function of a call that passes it a token, a number, both or neither.
  std::string continuation(scope at, bool takes_memory, bool takes_number) {
    const std::string name = fresh("k");
    std::string parameters;
    if (takes_memory) parameters = at.tokens.emplace_back(name + "_m") + ": M";
    if (takes_number) {
      parameters += joined(takes_memory ? ", " : "", at.values.emplace_back(name + "_x"), ": I32");
    }
    define(name, "(", parameters, ") = ", body(at));
    return name;
  }

  std::string jump(const scope& at, const join& target) {
    const std::string memory = target.takes_memory ? token(at) + ", " : "";
    return joined(target.name, "(", memory, value(at), ")");
  }

  std::string body(scope at) {
    for (auto i = random_.below(3); i-- > 0;) add_effect(at);
    const std::size_t choice = ++functions_ > 7 ? 9 : random_.below(functions_ < 3 ? 8 : 12);
    if (choice < 5 && branches_ < max_branches) return branch(at, choice < 3);
    if (choice == 5) return loop(at);
    if (choice == 6) {
      const bool takes_memory = random_.one_in(2);
      return jump(at, {continuation(at, takes_memory, true), takes_memory});
    }
    if (choice == 7) return call(at);
    if (!at.joins.empty() && !random_.one_in(4)) return jump(at, random_.pick(at.joins));
    return jump(at, {own("ret"), true});
  }

  std::string branch(scope at, bool joins) {
    const std::string condition = flag(branches_++);
    if (joins) {
      const bool takes_memory = ordered_ || random_.one_in(2);
      const std::string name = continuation(at, takes_memory, true);
      at.joins.push_back({name, takes_memory});
    }
    const bool takes_memory = random_.one_in(4);
    const std::string otherwise = continuation(at, takes_memory, false);
    const std::string then = continuation(at, takes_memory, false);
    return joined("(", otherwise, ", ", then, ")[", condition, "](", takes_memory ? token(at) : "",
                  ")");
  }

  // The effect of a loop depends on its counter, so that it happens on each trip in any reading.
  std::string loop(scope at) {
    const std::string head = fresh("loop");
    const std::string counter = head + "_i";
    const std::string entry = ordered_ ? token(at) + ", " : "";
    if (ordered_) at.tokens.push_back(head + "_m");
    const std::string memory = ordered_ ? head + "_m" : "⊥";
    const std::string effect = joined("load(print(", memory, ", ", counter, "), ", own("p"), ")");
    define(head, "_step() = ", head, "(", ordered_ ? effect + ".0, " : "", counter, " + 1 + 0 * ",
           effect, ".1)");
    at.values.push_back(counter);
    define(head, "(", ordered_ ? memory + ": M, " : "", counter, ": I32) = (",
           continuation(at, false, false), ", ", head, "_step)[", counter, " < 2]()");
    return joined(head, "(", entry, "0)");
  }

  // Through `fresh`, or a top-level function that takes a return continuation.
  std::string call(const scope& at) {
    if (!ordered_ && random_.one_in(2))
      return joined("fresh(0, ", continuation(at, true, false), ")");
    const std::string callee = fresh("callee");
    define(callee, "(n: M, y: I32, k: cn(M, I32)) = k(print(", ordered_ ? "n" : "⊥", ", y), y)");
    const std::string memory = token(at);
    const std::string number = data(at);
    return joined(callee, "(", memory, ", ", number, ", ", continuation(at, true, true), ")");
  }

  support::random random_;
  bool ordered_;
  std::string text_;
  std::string root_;
  std::vector<int> branch_counts_;
  int names_ = 0;
  int branches_ = 0;
  int functions_ = 0;
};

}  // namespace programs
