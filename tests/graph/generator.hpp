// Seeded random programs with branches, joins, loops, callbacks, routines and failures.
//
// In an `ordered` program each effect takes the token of the one before it. In the others, effects
// take any token or a placeholder. An effect is defined in one place and may be used in any number
// of the functions below, so it may be needed first in a branch, a loop or a callback, or never.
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
    if (random_.one_in(4)) add_root("second");
  }

  const std::string& text() const { return text_; }
  // A root takes one boolean for each of its branches, a count of trips, and a number.
  static constexpr int max_branches = 3;
  const std::vector<int>& branch_counts() const { return branch_counts_; }
  // Whether a function that returns may capture an effect, which threading may have to refuse.
  bool routine_captures() const { return routine_captures_; }
  // Whether a pinned function uses an effect of its own, which then stays off the chain.
  bool pins_effect() const { return pins_effect_; }

 private:
  struct join {
    std::string name;
    bool takes_memory;
  };
  // What the code being written may refer to.
  struct scope {
    std::vector<std::string> tokens;  // the last is the newest
    std::vector<std::string> values;
    std::vector<join> joins;  // the last is the usual way out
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
    scope at{{own("m")}, {own("x")}, {{own("ret"), true}}};
    if (!ordered_) {
      if (names_ == 0) define("shared = print(⊥, ", fresh(""), ")");
      at.tokens.insert(at.tokens.begin(), {"⊥", "⊤", "shared"});
    }
    const std::string code = body(at);
    std::string flags;
    for (int i = 0; i < branches_; ++i) flags += joined(flag(i), ": Bool, ");
    define("export ", name, "(", own("m"), ": M, ", own("p"), ": Ptr, ", flags, own("n"), ": I32, ",
           own("x"), ": I32, ", own("ret"), ": cn(M, I32)) = ", code);
    branch_counts_.push_back(branches_);
  }
  std::string own(const char* parameter) const { return joined(root_, "_", parameter); }
  std::string flag(int index) const { return own("c") + std::to_string(index); }

  std::string token(const scope& at) {
    return ordered_ || random_.one_in(3) ? at.tokens.back() : random_.pick(at.tokens);
  }
  std::string value(const scope& at) {
    const std::string& first = random_.pick(at.values);
    if (random_.one_in(2)) return first;
    const char* const operations[] = {" + ", " * 0 + ", " * 1 - "};
    const char* const operation = random_.pick(operations);
    return joined(first, operation, random_.pick(at.values));
  }
  // The constant tells the output of one effect from that of another.
  std::string data(const scope& at) {
    const std::string constant = fresh("");
    return random_.one_in(2) ? constant : joined(value(at), " + ", constant);
  }

  void add_effect(scope& at) {
    const std::string name = fresh("E");
    const std::string memory = token(at);
    const std::string number = data(at);
    const std::size_t choice = random_.below(12);
    if (choice < 4) {
      define(name, " = ", choice < 2 ? "print(" : "store(", memory, ", ",
             choice < 2 ? "" : own("p") + ", ", number, ")");
      at.tokens.push_back(name);
      return;
    }
    if (choice == 4) {
      define(name, " = ", pinned_call(at, number));
      at.values.push_back(name);
      return;
    }
    if (choice == 5) {
      define(name, " = ", routine(at), "(", memory, ", ", number, ")");
    } else if (choice < 9) {
      define(name, " = load(print(", memory, ", ", number, "), ", own("p"), ")");
    } else {
      define(name, " = load(", memory, ", ", own("p"), ")");
    }
    at.tokens.push_back(name + ".0");
    at.values.push_back(name + ".1");
  }

  std::string pinned_call(const scope& at, const std::string& number) {
    const std::string step = fresh("pinned");
    std::string captured = own("x");
    if (!ordered_ && random_.one_in(2)) {
      captured = joined("load(print(", own("m"), ", ", fresh(""), "), ", own("p"), ").1");
      pins_effect_ = true;
    } else if (!ordered_) {
      captured = value(at);
      routine_captures_ = pins_effect_ = true;
    }
    define(step, "(y: I32, k: cn(I32)) = k(y + ", captured, ")");
    return joined("iterate(2)(", step, ", ", number, ")");
  }

  std::string routine(const scope& at) {
    const std::string name = fresh("routine");
    const std::string memory = ordered_ ? "n" : "⊥";
    if (random_.one_in(8)) {
      define(name, "(n: M, y: I32) -> (M, I32)");  // a call of it fails
    } else if (ordered_ || random_.one_in(2)) {
      define(name, "(n: M, y: I32) -> (M, I32) = (print(", memory, ", y), y)");
    } else {
      routine_captures_ = true;
      const std::string captured = value(at);
      const std::string own_effect = joined("load(print(n, y), ", own("p"), ").1");
      define(name, "(n: M, y: I32) -> (M, I32) = (n, ",
             random_.one_in(4) ? joined(own_effect, " + ", captured)
                               : joined(captured, " + ", own_effect),
             ")");
    }
    return name;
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
    constexpr std::size_t leave = 14;
    const std::size_t choice =
        ++functions_ > 7 ? leave : random_.below(functions_ < 3 ? leave : leave + 8);
    if (choice < 5 && branches_ < max_branches) return branch(at, choice < 3);
    if (choice == 5 || choice == 6) return loop(at);
    if (choice == 7) {
      const bool takes_memory = random_.one_in(2);
      return jump(at, {continuation(at, takes_memory, true), takes_memory});
    }
    if (choice == 8) return call(at);
    if (choice == 9 || choice == 10) return call_with_callback(at);
    if (choice == 11) return call_twice(at);
    if (choice == 12) return tangle(at);
    if (choice == 13 && !ordered_) return pass_two_tokens(at);
    if (random_.one_in(60)) return spin();
    return jump(at, random_.one_in(4) ? random_.pick(at.joins) : at.joins.back());
  }

  std::string branch(scope at, bool joins) {
    std::string condition = flag(branches_++);
    if (!ordered_ && random_.one_in(3)) {
      condition = joined("(true, ", value(at), " < 9)[", condition, "]");
    }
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

  std::string loop(scope at) {
    const std::string head = fresh("loop");
    const std::string counter = head + "_i";
    const bool takes_memory = ordered_ || random_.one_in(2);
    const std::string entry = takes_memory ? token(at) + ", " : "";
    if (takes_memory) at.tokens.push_back(head + "_m");
    at.values.push_back(counter);
    std::string limit = random_.one_in(3) ? "2" : own("n");
    if (!ordered_ && random_.one_in(3)) limit += joined(" + 0 * (", value(at), ")");
    const std::string done = continuation(at, false, false);
    define(head, "_next(m: M, x: I32) = ", head, "(", takes_memory ? "m, " : "", counter, " + 1)");
    at.joins.push_back({head + "_next", true});
    const std::string step = continuation(at, false, false);
    define(head, "(", takes_memory ? head + "_m: M, " : "", counter, ": I32) = (", done, ", ", step,
           ")[", counter, " < ", limit, "]()");
    return joined(head, "(", entry, "0)");
  }

  // Functions that jump among themselves until their fuel is gone, so a loop may have two entries.
  std::string tangle(const scope& at) {
    const std::vector<std::string> states{fresh("state"), fresh("state"), fresh("state")};
    const std::string exit = continuation(at, true, true);
    const auto choice = [&](const std::string& fuel) {
      const std::string& first = random_.pick(states);
      return joined("(", first, ", ", random_.pick(states), ")[", fuel, " < 2]");
    };
    for (const std::string& state : states) {
      scope inside = at;
      inside.tokens.push_back(state + "_m");
      if (random_.one_in(2)) add_effect(inside);
      const std::string fuel = state + "_fuel";
      const std::string next = choice(fuel);
      const std::string memory = token(inside);
      define(state, "(", state, "_m: M, ", fuel, ": I32) = (", exit, ", ", next, ")[0 < ", fuel,
             "](", memory, ", ", fuel, " - 1 + 0 * (", value(inside), "))");
    }
    const std::string first = choice(own("n"));
    return joined(first, "(", token(at), ", ", own("n"), ")");
  }

  std::string pass_two_tokens(scope at) {
    const std::string name = fresh("pair");
    const std::string first = token(at);
    const std::string number = value(at);
    const std::string second = token(at);
    at.tokens.insert(at.tokens.end(), {name + "_a", name + "_b"});
    define(name, "(", name, "_a: M, x: I32, ", name, "_b: M) = ", body(at));
    return joined(name, "(", first, ", ", number, ", ", second, ")");
  }

  std::string spin() {
    const std::string name = fresh("spin");
    define(name, "(m: M) = ", name, "(m)");
    return joined(name, "(", own("m"), ")");
  }

  // Through `fresh`, or a top-level function that takes a return continuation.
  std::string call(const scope& at) {
    if (!ordered_ && random_.one_in(2)) {
      return joined("fresh(0, ", continuation(at, true, false), ")");
    }
    const std::string callee = fresh("callee");
    define(callee, "(n: M, y: I32, k: cn(M, I32)) = k(print(", ordered_ ? "n" : "⊥", ", y), y)");
    const std::string memory = token(at);
    const std::string number = data(at);
    return joined(callee, "(", memory, ", ", number, ", ", continuation(at, true, true), ")");
  }

  // A local function that takes a return continuation.
  std::string callback(scope at) {
    const std::string name = fresh("callback");
    at.tokens.push_back(name + "_m");
    at.values.push_back(name + "_x");
    at.joins.push_back({name + "_k", true});
    define(name, "(", name, "_m: M, ", name, "_x: I32, ", name, "_k: cn(M, I32)) = ", body(at));
    return name;
  }

  // A top-level function calls the callback `n` times, in a loop or by calling itself.
  std::string call_with_callback(const scope& at) {
    const std::string times = fresh("times");
    const auto local = [&](const char* name) { return joined(times, "_", name); };
    const std::string memory = local("m");
    const std::string before =
        random_.one_in(2) ? memory
                          : joined("print(", ordered_ ? memory : "⊥", ", ", fresh(""), ")");
    const std::string head = joined("(", memory, ": M, ", local("n"), ": I32");
    const std::string callbacks =
        joined(", ", local("f"), ": cn(M, I32, cn(M, I32)), ", local("k"), ": cn(M, I32)) = ");
    const std::string test =
        joined("(", local("done"), ", ", local("call"), ")[0 < ", local("n"), "]()");
    if (random_.one_in(2)) {
      define(times, head, callbacks, test);
      define(local("next"), "(m: M, x: I32) = ", times, "(m, ", local("n"), " - 1, ", local("f"),
             ", ", local("k"), ")");
    } else {
      define(times, "(m: M, n: I32", callbacks, local("loop"), "(m, n)");
      define(local("loop"), head, ") = ", test);
      define(local("next"), "(m: M, x: I32) = ", local("loop"), "(m, ", local("n"), " - 1)");
    }
    define(local("call"), "() = ", local("f"), "(", before, ", ", local("n"), ", ", local("next"),
           ")");
    define(local("done"), "() = ", local("k"), "(", memory, ", 0)");
    const std::string given = token(at);
    const std::string function = callback(at);
    return joined(times, "(", given, ", ", own("n"), ", ", function, ", ",
                  continuation(at, true, true), ")");
  }

  std::string call_twice(const scope& at) {
    const std::string function = callback(at);
    const std::string between = fresh("between");
    define(between, "(m: M, x: I32) = ", function, "(m, x, ", continuation(at, true, true), ")");
    const std::string memory = token(at);
    return joined(function, "(", memory, ", ", value(at), ", ", between, ")");
  }

  support::random random_;
  bool ordered_;
  std::string text_;
  std::string root_;
  std::vector<int> branch_counts_;
  bool routine_captures_ = false;
  bool pins_effect_ = false;
  int names_ = 0;
  int branches_ = 0;
  int functions_ = 0;
};

}  // namespace programs
