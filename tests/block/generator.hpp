// Writes seeded random programs that pass the checker. They may fail when run, but always end.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "support/random.hpp"

namespace block_tests {

class Generator {
  using Text = std::string;
  using Texts = std::vector<Text>;

 public:
  enum Features { scalars, arrays, memory };

  Generator(std::uint64_t seed, Features features) : random_(seed), features_(features) {}

  Text program() {
    Scope scope{{"n", "x", "y", "z"}, {"p", "q"}, {"xs", "ys"}};
    out_ = "def main(x, y, z, n, p: bool, q: bool";
    out_ += features_ == scalars ? ") {\n" : ", xs: i64[n], ys: i64[n]) {\n";
    Texts results;
    if (features_ == memory) map(scope, true);
    for (; results.size() < 2; results.push_back(scope.integers.back())) statements(scope, 2);
    if (features_ != scalars) results.push_back(scope.arrays.back());
    yield(scope, results);
    return out_;
  }

  // For the parameters above. Arrays have `length` elements.
  Texts arguments(int length) {
    Texts made = {number(), number(), number(), std::to_string(length), truth(), truth(), "[", "["};
    for (Text* array : {&made[6], &made[7]}) {
      for (int i = 0; i < length; ++i) *array += (i == 0 ? "" : ",") + number();
      *array += ']';
    }
    return made;
  }

 private:
  // Every array here has length `n`, and is never consumed.
  struct Scope {
    Texts integers, booleans, arrays, certificates{};
    int depth = 0;

    Scope nested(const Texts& more = {}) const {
      Scope inner = *this;
      inner.integers.insert(inner.integers.end(), more.begin(), more.end());
      ++inner.depth;
      return inner;
    }
  };
  struct Placed {
    Text memory, array;
  };

  // Braces fix the order in which the pieces draw their random numbers.
  void write(const Texts& pieces) {
    for (const Text& piece : pieces) out_ += piece;
    out_ += '\n';
  }
  Text fresh() { return 'v' + std::to_string(names_++); }
  Text let(const Texts& pieces, const Text& annotation = "") {
    Text name = fresh();
    out_ += name + annotation + " = ";
    write(pieces);
    return name;
  }
  Text number() { return std::to_string(random_.between(-1, 3)); }
  Text truth() { return random_.one_in(2) ? "true" : "false"; }
  Text any_of(const Texts& choices) { return random_.pick(choices); }
  Text recent(const Texts& names) { return random_.one_in(2) ? names.back() : any_of(names); }
  Text integer(const Scope& in) { return random_.one_in(5) ? number() : recent(in.integers); }
  Text outer_integer(const Scope& in) { return in.integers[random_.below(4)]; }
  Text boolean(const Scope& in) { return random_.one_in(10) ? truth() : recent(in.booleans); }
  Text certificate(const Scope& in, std::size_t rarity = 3) {
    return !in.certificates.empty() && random_.one_in(rarity) ? '#' + recent(in.certificates) + ' '
                                                              : "";
  }
  Text trips() { return any_of({"n", "n", "x", "y", "0", "1", "2"}); }

  void yield(const Scope& in, const Texts& results) {
    Text line = "yield ";
    for (const Text& result : results) line += certificate(in, 6) + result + ", ";
    write({line.substr(0, line.size() - 2), " }"});
  }

  void statements(Scope& in, int most) {
    for (int count = random_.between(1, most); count > 0; --count) {
      const Text previous = in.integers.back();
      out_ += certificate(in);
      statement(in);
      if (in.integers.back() != previous && random_.one_in(2)) {
        in.integers.push_back(let({in.integers.back(), " + ", previous}));
      }
    }
  }

  void statement(Scope& in) {
    if (random_.below(4) > static_cast<std::size_t>(in.depth) && budget_-- > 0) return compound(in);
    if (features_ != scalars && random_.one_in(3)) return array_statement(in);
    const Text left = random_.one_in(2) ? outer_integer(in) : integer(in);
    const Text right = random_.one_in(2) ? outer_integer(in) : integer(in);
    switch (random_.below(8)) {
      case 0:
        return in.booleans.push_back(let({left, any_of({" < ", " == ", " != "}), right}));
      case 1:
        return in.integers.push_back(let({left}));
      case 2:
        return in.integers.push_back(let({left, any_of({" / ", " % "}), right}));
      case 3:
        if (features_ == scalars) break;
        return in.certificates.push_back(let({"assert(", let({left, " != -1"}), ")"}));
      default:
        break;
    }
    in.integers.push_back(let({left, any_of({" + ", " + ", " - ", " * "}), right}));
  }

  void compound(Scope& in) {
    switch (random_.below(features_ == scalars ? 5 : features_ == arrays ? 9 : 11)) {
      case 0:
      case 1:
        return match(in);
      case 2:
      case 3:
        return counted_loop(in);
      case 4:
        return while_loop(in);
      case 5:
        return map(in, false);
      case 6:
        return fold(in);
      case 7:
        return in.arrays.push_back(owned(in.nested()));
      case 8:
        return accumulate(in);
      default:
        return use_memory(in);
    }
  }

  // Sensitive to each element, and to their order.
  void digest(Scope& in, const Text& array, const Text& length = "n") {
    const Texts v = {fresh(), fresh(), fresh(), fresh()};
    in.integers.push_back(let({"reduce(", length, ", ",  array, ", 1, \\(", v[0],     ", ",
                               v[1],      ") { ", v[2],  " = ", v[0],       " * 3; ", v[3],
                               " = ",     v[2],   " + ", v[1],  "; yield ", v[3],     " })"}));
  }

  void array_statement(Scope& in) {
    switch (random_.below(5)) {
      case 0:
        return in.integers.push_back(
            let({recent(in.arrays), "[", any_of({"0", outer_integer(in)}), "]"}));
      case 1:
        return digest(in, let({"[", outer_integer(in), ", ", integer(in), "]"}), "2");
      case 2:
        return in.arrays.push_back(
            let({any_of({"flatten(", "copy("}), recent(in.arrays), ")"}, ": i64[n]"));
      case 3: {
        const Text size = let({outer_integer(in), any_of({" + 1", " % 3", " / y"})});
        return digest(in, let({"iota(", size, ")"}, ": i64[" + size + "]"), size);
      }
      default:
        return digest(in, recent(in.arrays));
    }
  }

  void match(Scope& in) {
    const Texts bound = {fresh(), fresh(), features_ == scalars ? "" : fresh()};
    const bool plain = random_.one_in(2);
    write({"(", bound[0], ", ", bound[1], bound[2].empty() ? "" : ", " + bound[2] + ": i64[n]",
           ") = ", plain ? "if" : "match", random_.one_in(6) ? "<equivalent> " : " ",
           plain ? "" : integer(in) + ", ", boolean(in)});
    const Text shared = integer(in);
    for (int cases = plain ? 1 : random_.between(1, 2); cases >= 0; --cases) {
      if (cases == 0) out_ += "else";
      if (cases != 0 && !plain)
        write({"case ", any_of({"_", number(), number()}), ", ", any_of({"_", truth()})});
      out_ += " {\n";
      Scope inner = in.nested();
      statements(inner, 2);
      Texts results = {random_.one_in(2) ? shared : integer(inner), inner.integers.back()};
      if (!bound[2].empty()) results.push_back(recent(inner.arrays));
      yield(inner, results);
    }
    in.integers.insert(in.integers.end(), {bound[0], bound[1]});
    if (!bound[2].empty()) in.arrays.push_back(bound[2]);
  }

  void counted_loop(Scope& in) {
    const Texts v = {fresh(), fresh(), fresh(), fresh(), fresh(), fresh(), fresh(), integer(in)};
    const bool carries_array = features_ != scalars && random_.one_in(3);
    write({"(", v[0], ", ", v[1], carries_array ? ", " + v[5] : "", ") = loop(", v[2], " = ", v[7],
           ", ", v[3], " = ", integer(in),
           carries_array ? ", " + v[6] + " = " + recent(in.arrays) : "", ") for ", v[4], " < ",
           trips(), " {"});
    Scope inner = in.nested({v[2], v[4], v[3]});
    statements(inner, 3);
    Texts results = {any_of({v[2], v[7], integer(inner)}), inner.integers.back(),
                     recent(inner.arrays)};
    if (carries_array) digest(inner, v[6]);
    results[1] = let({results[1], " + ", carries_array ? inner.integers.back() : v[3]});
    if (!carries_array) results.pop_back();
    yield(inner, results);
    in.integers.insert(in.integers.end(), {v[0], v[1]});
    if (carries_array) in.arrays.push_back(v[5]);
  }

  void while_loop(Scope& in) {
    const Texts v = {fresh(), fresh(), fresh(), fresh(), fresh(), fresh()};
    write({"(", v[0], ", ", v[1], ", ", v[2], ") = loop(", v[3], " = ", integer(in), ", ", v[4],
           " = ", boolean(in), ", ", v[5], " = 0) while ", v[4], " {"});
    Scope inner = in.nested({v[5], v[3]});
    statements(inner, 2);
    const Text count = let({v[5], " + 1"});
    yield(inner, {inner.integers.back(), let({count, " < 2"}), count});
    in.integers.insert(in.integers.end(), {v[2], v[0]});
  }

  void map(Scope& in, bool with_memory) {
    const Texts v = {fresh(), fresh(), fresh(), fresh()};
    write({"(", v[0], ": i64[n], ", v[1], ": i64[n]) = map(n, ", recent(in.arrays), ", ",
           any_of(in.arrays), ", \\(", v[2], ", ", v[3], ") {"});
    Scope inner = in.nested({v[2], v[3]});
    if (with_memory) inner.booleans.push_back(let({v[2], " < ", integer(inner)}));
    statements(inner, 2);
    if (with_memory) use_memory(inner);
    yield(inner, {integer(inner), inner.integers.back()});
    out_ += ")\n";
    in.arrays.insert(in.arrays.end(), {v[0], v[1]});
    if (with_memory) digest(in, v[1]);
  }

  void combiner(const Scope& in) {
    const Texts v = {fresh(), fresh()};
    write({"\\(", v[0], ", ", v[1], ") {"});
    Scope inner = in.nested(v);
    statements(inner, 2);
    yield(inner, {let({inner.integers.back(), " + ", any_of(v)})});
  }

  void fold(Scope& in) {
    const std::size_t kind = random_.below(3);
    const Text head = kind == 0   ? "reduce(n, "
                      : kind == 1 ? "scan(n, "
                                  : "histogram(n, xs, " + let({"copy ", recent(in.arrays)}) + ", ";
    const Text bound = let({head, recent(in.arrays), ", ", integer(in), ", "});
    combiner(in);
    out_ += ")\n";
    (kind == 0 ? in.integers : in.arrays).push_back(bound);
  }

  Text owned(const Scope& in) {
    const Text array = let({any_of({"iota(n)", "copy " + recent(in.arrays)})}, ": i64[n]");
    return updated(in, random_.one_in(3) ? let({"flatten(", array, ")"}) : array);
  }

  // Consumes the array, on some paths at least.
  Text updated(const Scope& in, const Text& array) {
    Scope inner = in.nested();
    const std::size_t how = in.depth > 3 ? 0 : random_.below(3);
    if (how == 0) {
      const Text old = let({array, "[0]"});
      return let({"update(", array, ", 0, ", let({old, " + ", integer(in)}), ")"});
    }
    if (how == 1) {
      Text bound = let({"if ", boolean(in), " {"});
      yield(inner, {updated(inner, array)});
      write({"else { yield ", array, " }"});
      return bound;
    }
    const Texts v = {fresh(), fresh()};
    Text bound = let({"loop(*", v[0], " = ", array, ") for ", v[1], " < ", trips(), " {"});
    inner.integers.push_back(v[1]);
    statements(inner, 1);
    const Text next = updated(inner, v[0]);
    yield(inner, {random_.one_in(4) ? let({"copy ", recent(inner.arrays)}) : next});
    return bound;
  }

  void accumulate(Scope& in) {
    const Text bound = let({"accumulate(", let({"copy ", recent(in.arrays)}), "[n]"});
    if (random_.one_in(2)) {
      write({" with ", integer(in)});
      combiner(in);
    }
    const Text accumulator = fresh();
    write({", \\(", fresh(), ", ", accumulator, ") {"});
    Scope inner = in.nested();
    statements(inner, 2);
    yield(inner,
          {let({"update(", accumulator, ", ", integer(inner), ", ", inner.integers.back(), ")"})});
    out_ += ")\n";
    in.arrays.push_back(bound);
  }

  // With a `base`, arrays lie one element into a block of that many.
  static Text annotation(const Text& block, const Text& base) {
    return ": i64[n]@" + block + (base.empty() ? "" : '[' + base + "]+1");
  }

  Placed allocated(Scope& in, const Text& base) {
    const Text size = random_.one_in(3) ? "64" : let({"8 * ", base.empty() ? "n" : base});
    out_ += certificate(in, 1);
    const Text block = let({"alloc ", size});
    const Text value = any_of({"replicate(n, " + integer(in) + ")", "copy " + recent(in.arrays)});
    return {block, let({value}, annotation(block, base))};
  }

  Placed placed(Scope& in, const Text& base, int levels) {
    if (levels == 0) return allocated(in, base);
    const bool loops = random_.one_in(4);
    const Placed outer = allocated(in, base);
    Placed bound{fresh(), fresh()};
    const Text pattern = bound.memory + ", " + bound.array + annotation(bound.memory, base);
    Scope inner = in.nested();
    if (loops) {
      const Texts v = {fresh(), fresh(), fresh(), fresh(), fresh()};
      write({"(",
             pattern,
             ", ",
             v[0],
             ") = loop(",
             v[1],
             " = ",
             outer.memory,
             ", ",
             v[2],
             annotation(v[1], base),
             " = ",
             outer.array,
             ", ",
             v[3],
             " = 0) for ",
             v[4],
             " < ",
             trips(),
             " {"});
      inner.integers.push_back(v[4]);
      const Placed next = placed(inner, base, levels - 1);
      digest(inner, v[2]);
      yield(inner, {next.memory, next.array, let({v[3], " + ", inner.integers.back()})});
      in.integers.push_back(v[0]);
      return bound;
    }
    write({"(", pattern, ") = if ", boolean(in), " {"});
    for (const char* after : {"else {", ""}) {
      const Placed own = random_.one_in(2) ? outer : placed(inner, base, levels - 1);
      yield(inner, {own.memory, own.array});
      write({after});
      inner = in.nested();
    }
    return bound;
  }

  void use_memory(Scope& in) {
    const Text base = random_.one_in(3) ? let({"n + 2"}) : "";
    const Placed made = placed(in, base, random_.one_in(4) ? 2 : 1);
    const Text before = in.integers.back();
    in.arrays.push_back(random_.one_in(4) ? updated(in.nested(), made.array) : made.array);
    digest(in, in.arrays.back());
    in.integers.push_back(let({in.integers.back(), " + ", before}));
  }

  support::random random_;
  Features features_;
  Text out_;
  int names_ = 0;
  int budget_ = 3;  // of compound statements
};

}  // namespace block_tests
