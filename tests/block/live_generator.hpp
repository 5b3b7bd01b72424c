// Writes seeded random programs with effects, in which all that can fail is live: its value goes
// into a checksum that each block yields. So no simplification may change whether a run fails.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "support/random.hpp"

namespace block_tests {

class LiveGenerator {
  using Text = std::string;
  using Texts = std::vector<Text>;

 public:
  // A `flat` program has no calls and no updates, and its widths always hold.
  enum Dialect { flat, full };

  LiveGenerator(std::uint64_t seed, Dialect dialect) : random_(seed), dialect_(dialect) {}

  Text program() {
    if (dialect_ == full) {
      out_ =
          "def pure(a) { b = 12 / a; yield b }\n"
          "def reader(a) { b = load(a); yield b }\n"
          "def writer(a) { b = reader(0); store(0, a); print(b); yield b }\n";
    }
    has_effects_ = !random_.one_in(4);
    out_ += "def main(x, y, n, big, p: bool, q: bool, xs: i64[n], ys: i64[n]) {\n";
    Scope scope{{"x", "y", "n"}, {"p", "q"}, {"xs", "ys"}, "x"};
    while (budget_ > 0) statements(scope);
    write({"yield ", scope.sum, " }"});
    return out_;
  }

  // `big` is too many trips for any run, unless the arguments are `patient`.
  Texts arguments(int length, bool patient) {
    Texts made = {number(),
                  number(),
                  std::to_string(length),
                  patient ? "2" : "1000000000000",
                  truth(),
                  truth(),
                  "[",
                  "["};
    for (Text* array : {&made[6], &made[7]}) {
      for (int i = 0; i < length; ++i) *array += (i == 0 ? "" : ",") + number();
      *array += ']';
    }
    return made;
  }

 private:
  // Every array here has length `n`, and is never consumed.
  struct Scope {
    Texts integers, booleans, arrays;
    Text sum;
    Texts repeatable{};  // expressions that give an integer
    int depth = 0;

    Scope nested(const Texts& more = {}) const {
      Scope inner = *this;
      inner.integers.insert(inner.integers.end(), more.begin(), more.end());
      ++inner.depth;
      return inner;
    }
  };

  // Braces fix the order in which the pieces draw their random numbers.
  static Text join(const Texts& pieces) {
    Text text;
    for (const Text& piece : pieces) text += piece;
    return text;
  }
  void write(const Texts& pieces) { out_ += join(pieces) + '\n'; }
  Text fresh() { return 'v' + std::to_string(names_++); }
  Text let(const Texts& pieces, const Text& certificate = "", const Text& annotation = "") {
    Text name = fresh();
    write({certificate.empty() ? "" : '#' + certificate + ' ', name, annotation, " = ",
           join(pieces)});
    return name;
  }
  Text any_of(const Texts& choices) { return random_.pick(choices); }
  Text number() { return any_of({"-1", "0", "1", "1", "1", "2", "2", "3"}); }
  Text truth() { return random_.one_in(2) ? "true" : "false"; }
  // Mostly a parameter, so that much is invariant.
  Text integer(const Scope& in) {
    if (random_.one_in(6)) return number();
    return random_.one_in(2) ? in.integers[random_.below(3)] : any_of(in.integers);
  }
  Text index(const Scope& in) { return random_.one_in(2) ? any_of({"0", "1"}) : integer(in); }
  Text boolean(const Scope& in) { return random_.one_in(12) ? truth() : any_of(in.booleans); }

  void keep(Scope& in, const Text& value) {
    in.integers.push_back(value);
    in.sum = let({in.sum, " + ", value});
  }
  void compute(Scope& in, const Texts& pieces) {
    in.repeatable.push_back(join(pieces));
    keep(in, let(pieces));
  }
  Text total(const Text& width, const Text& array, const Text& certificate = "") {
    const Texts v = {fresh(), fresh(), fresh()};
    return let({"reduce(", width, ", ", array, ", 0, \\(", v[0], ", ", v[1], ") { ", v[2], " = ",
                v[0], " + ", v[1], "; yield ", v[2], " })"},
               certificate);
  }

  void statements(Scope& in) {
    for (int count = random_.between(1, 3); count > 0; --count) {
      if (in.depth < 4 && budget_ > 0 && random_.one_in(2)) {
        --budget_;
        compound(in);
      } else if (has_effects_ && random_.one_in(3)) {
        effect(in);
      } else {
        random_.one_in(3) ? array_statement(in) : scalar_statement(in);
      }
    }
  }

  void effect(Scope& in) {
    switch (random_.below(dialect_ == full ? 6 : 4)) {
      case 0:
        return write({"print(", integer(in), ")"});
      case 1:
        return write({"store(", any_of({"0", "x"}), ", ", any_of({in.sum, integer(in)}), ")"});
      case 2:
      case 3:
        return compute(in, {"load(", any_of({"0", "x"}), ")"});
      default:
        return compute(in, {any_of({"pure(", "reader(", "writer("}), integer(in), ")"});
    }
  }

  void scalar_statement(Scope& in) {
    switch (random_.below(7)) {
      case 0:
        return in.booleans.push_back(
            let({integer(in), any_of({" < ", " == ", " != "}), index(in)}));
      case 1:
        return in.booleans.push_back(
            random_.one_in(2) ? let({"!", boolean(in)})
                              : let({boolean(in), any_of({" && ", " || "}), boolean(in)}));
      case 2:
        return compute(in, {integer(in), any_of({" / ", " % "}), integer(in)});
      case 3: {
        const Text divisor = integer(in);
        const Text test =
            let({any_of({divisor, divisor, "y"}), any_of({" != 0", " > 0", " >= 0"})});
        const Text certificate = let({"assert(", test, ")"});
        return keep(in, let({any_of({"10", "x"}), " / ", divisor}, certificate));
      }
      case 4:
        if (!in.repeatable.empty()) return keep(in, let({any_of(in.repeatable)}));
        [[fallthrough]];
      default:
        return compute(in, {integer(in), any_of({" + ", " - ", " * "}), integer(in)});
    }
  }

  Text new_array(const Scope& in) {
    switch (random_.below(dialect_ == full ? 8 : 5)) {
      case 0:
        return let({"iota(", any_of({"n", "3", integer(in)}), ")"});
      case 1:
        return let({"replicate(", any_of({"n", "3", integer(in)}), ", ", integer(in), ")"});
      case 2:
        return let({"[", integer(in), ", ", integer(in), "]"});
      case 3:
        return let({"copy ", any_of(in.arrays)});
      case 4:
        return let({"slice(", any_of({let({"iota(4)"}), "xs"}), ", ", index(in), ", 2)"});
      case 5:
        return let({"[", any_of({"200", integer(in)}), ", 1]"}, "", ": i8[]");
      default: {
        const Text rows = let({"replicate(2, ", any_of(in.arrays), ")"});
        return random_.one_in(2) ? let({"flatten(", rows, ")"}) : let({rows, "[", index(in), "]"});
      }
    }
  }

  void array_statement(Scope& in) {
    switch (random_.below(dialect_ == full ? 7 : 5)) {
      case 0:
        return compute(in, {any_of(in.arrays), "[", index(in), "]"});
      case 1:
        return in.arrays.push_back(
            let({any_of({"iota(n)", "copy xs", join({"replicate(n, ", integer(in), ")"})})}));
      case 5:
        return claim(in);
      case 6:
        return update(in);
      default:
        return keep(in, let({new_array(in), "[", index(in), "]"}));
    }
  }

  // A width or shape that holds only under a certificate or a test.
  void claim(Scope& in) {
    const Text width = any_of({"x", "y"});
    const Text holds = let({width, " == n"});
    const auto use = [&](const Text& certificate) {
      if (random_.one_in(2)) return total(width, any_of(in.arrays), certificate);
      return total(width, let({"flatten(xs)"}, certificate, ": i64[" + width + "]"));
    };
    if (random_.one_in(3)) return keep(in, use(let({"assert(", holds, ")"})));
    const Text chosen = let({"if ", holds, " {"});
    write({"yield ", use(""), " } else { yield 0 }"});
    keep(in, chosen);
  }

  // Two equal arrays and a copy, of which one is then consumed.
  void update(Scope& in) {
    const Texts made = {let({"iota(3)"}), let({"iota(3)"})};
    const Text copied = let({"copy ", made[1]});
    const std::size_t victim = random_.below(2);
    keep(in, total("3", let({"update(", made[victim], ", 1, ", integer(in), ")"})));
    keep(in, total("3", made[1 - victim]));
    keep(in, let({copied, "[1]"}));
  }

  void compound(Scope& in) {
    switch (random_.below(10)) {
      case 0:
      case 1:
      case 2:
        return match(in);
      case 3:
      case 4:
      case 5:
        return counted_loop(in);
      case 6:
        return while_loop(in);
      case 7:
        return in.depth > 1 ? costly(in) : light_map(in);
      default:
        return map(in);
    }
  }

  void match(Scope& in) {
    const Texts bound = {fresh(), fresh()};
    const bool plain = !random_.one_in(3);
    write({"(", bound[0], ", ", bound[1], ") = ", plain ? "if " : "match ",
           plain ? boolean(in) : any_of({"x", integer(in)})});
    for (int cases = plain ? 1 : random_.between(1, 3); cases >= 0; --cases) {
      write({cases == 0 ? "else" : plain ? "" : "case " + number(), " {"});
      Scope inner = in.nested();
      random_.one_in(8) ? costly(inner) : statements(inner);
      write({"yield ", inner.sum, ", ", random_.one_in(3) ? boolean(inner) : truth(), " }"});
    }
    in.sum = bound[0];
    in.booleans.push_back(bound[1]);
  }

  void costly(Scope& in) {
    const Texts v = {fresh(), fresh(), fresh()};
    keep(in, let({"loop(", v[0], " = 0) for ", v[1], " < big { ", v[2], " = ", v[0], " + ", v[1],
                  "; yield ", v[2], " }"}));
  }

  // Only an effect, if anything, needs the second parameter.
  void counted_loop(Scope& in) {
    const Texts v = {fresh(), fresh(), fresh(), fresh(), fresh()};
    write({"(", v[0], ", ", v[1], ") = loop(", v[2], " = ", in.sum, ", ", v[3], " = ", integer(in),
           ") for ", v[4], " < ", any_of({"n", "n", "x", "y", "0", "1", "2"}), " {"});
    Scope inner = in.nested({v[4]});
    inner.sum = v[2];
    if (has_effects_ && random_.one_in(4)) {
      write({"() = if ", let({v[3], " < 2"}), " { print(", v[4], "); yield } else { yield }"});
    }
    statements(inner);
    write({"yield ", inner.sum, ", ", let({v[3], " + 1"}), " }"});
    in.sum = v[0];
  }

  void while_loop(Scope& in) {
    const Texts v = {fresh(), fresh(), fresh(), fresh(), fresh(), fresh()};
    write({"(", v[0], ", ", v[1], ", ", v[2], ") = loop(", v[3], " = ", in.sum, ", ", v[4], " = ",
           any_of({"false", boolean(in), boolean(in)}), ", ", v[5], " = 0) while ", v[4], " {"});
    Scope inner = in.nested({v[5]});
    inner.sum = v[3];
    statements(inner);
    const Text count = let({v[5], " + 1"});
    write({"yield ", inner.sum, ", ", let({count, " < 2"}), ", ", count, " }"});
    in.sum = v[0];
  }

  void map(Scope& in) {
    const Texts v = {fresh(), fresh(), fresh(), fresh()};
    write({"(", v[0], ", ", v[1], ") = map(n, ", any_of(in.arrays), ", ", any_of(in.arrays),
           ", \\(", v[2], ", ", v[3], ") {"});
    Scope inner = in.nested({v[2], v[3]});
    inner.sum = v[2];
    statements(inner);
    write({"yield ", inner.sum, ", ", any_of({v[3], integer(inner)}), " })"});
    keep(in, total("n", v[0]));
    in.arrays.push_back(v[1]);
    if (random_.one_in(2)) keep(in, total("n", v[1]));
  }

  void light_map(Scope& in) {
    const Texts v = {fresh(), fresh()};
    const Text mapped = let({"map(n, ", any_of(in.arrays), ", \\(", v[0], ") { ", v[1], " = ", v[0],
                             " * ", integer(in), "; yield ", v[1], " })"});
    keep(in, let({mapped, "[", index(in), "]"}));
  }

  support::random random_;
  Dialect dialect_;
  Text out_;
  bool has_effects_ = false;
  int names_ = 0;
  int budget_ = 4;  // of compound statements
};

}  // namespace block_tests
