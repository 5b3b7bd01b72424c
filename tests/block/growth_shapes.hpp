// Programs of any size on which a simplifier easily takes quadratic time, or gives quadratic code.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace growth {

// `count` copies of the pattern, with `$` as the number of each from 1, and `^` as the one before.
inline std::string repeated(std::size_t count, std::string_view pattern, bool descending = false) {
  std::string text;
  for (std::size_t done = 0; done < count; ++done) {
    const std::size_t number = descending ? count - done : done + 1;
    for (const char letter : pattern) {
      if (letter == '$' || letter == '^') {
        text += std::to_string(letter == '$' ? number : number - 1);
      } else {
        text += letter;
      }
    }
  }
  return text;
}

// A function whose body is the five parts in order. Those that end in `s` are repeated.
struct Shape {
  std::string_view name;
  std::string_view start;
  std::string_view openings;
  std::string_view middle;    // `$` is the size here, and in the end
  std::string_view closings;  // from the last to the first
  std::string_view end;

  std::string text(std::size_t size) const {
    const auto sized = [&](std::string_view part) {
      std::string filled;
      for (const char letter : part)
        filled += letter == '$' ? std::to_string(size) : std::string(1, letter);
      return filled;
    };
    return "def main(x, k, n, c: bool, *xs: i64[n]) {\n" + std::string(start) +
           repeated(size, openings) + sized(middle) + repeated(size, closings, true) + sized(end) +
           "\n}\n";
  }
};

inline constexpr Shape shapes[] = {
    {"cases", "r = loop(s = 0) for i < n { v = match x ",
     "case $ { a$ = xs[k]; b$ = a$ + i; yield b$ }\n", "else { yield i }", "",
     " t = s + v; yield t } yield r"},
    {"nested-ifs", "r = loop(s = 0) for i < n {\n",
     "c$ = $ < x; v^ = if c$ { j$ = k + $; a$ = xs[j$]\n", "v$ = s + i\n",
     "b$ = a$ + v$; yield b$ } else { yield s }\n", "yield v0 } yield r"},
    {"nested-loops", "s0 = 0\n", "v^ = loop(s$ = s^) for i$ < n { j$ = k + $; a$ = xs[j$]\n",
     "v$ = s$ + i$\n", "b$ = a$ + v$; yield b$ }\n", "yield v0"},
    {"nested-whiles", "s0 = 0; t0 = x\n",
     "c$ = $ < x; (v^, d$, e$) = loop(s$ = s^, g$ = c$, t$ = t^) while g$ { j$ = k + $; a$ = "
     "xs[j$]\n",
     "v$ = s$ + t$\n", "b$ = a$ + v$; u$ = t$ + 1; h$ = u$ < n; yield b$, h$, u$ }\n", "yield v0"},
    // Each `if` becomes invariant only once the one before it has gone.
    {"chained-ifs", "v0 = 0\n", "v$ = if c { a$ = v^ * x; yield a$ } else { yield v^ }\n", "", "",
     "yield v$"},
    // Each `w` is dead only once the one after it has gone.
    {"chained-dead-results", "v0 = x; w0 = k\n",
     "(v$, w$) = if c { a$ = v^ * x; b$ = w^ * x; yield a$, b$ } else { yield v^, w^ }\n", "", "",
     "yield v$"},
    {"updates", "v0 = xs\n", "v$ = if c { a$ = update(v^, k, $); yield a$ } else { yield v^ }\n",
     "", "", "yield v$"},
};

// Each parameter yields the one before it. With `counting` the first varies, and so all do.
inline std::string parameters(std::size_t size, bool counting) {
  return "def main(x, k, n, c: bool, *xs: i64[n]) {\n(r0" + repeated(size, ", r$") +
         ") = loop(p0 = x" + repeated(size, ", p$ = x") + ") for i < n { yield " +
         (counting ? "i" : "p0") + repeated(size, ", p^") + " }\nyield r0" +
         repeated(size, ", r$") + "\n}\n";
}

// Empty for a name that no shape has.
inline std::string program(std::string_view name, std::size_t size) {
  if (name == "parameters" || name == "varying-parameters")
    return parameters(size, name != "parameters");
  for (const Shape& shape : shapes) {
    if (shape.name == name) return shape.text(size);
  }
  return {};
}

}  // namespace growth
