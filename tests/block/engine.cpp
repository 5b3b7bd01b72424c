#include <map>
#include <stdexcept>

#include <graft/rewrite/trace.hpp>

#include "block/programs.hpp"

namespace block_tests::engine_tests {

TEST_CASE("copies propagate with their certificates, and dead code goes") {
  check_becomes("c = assert(p); #c a = x; z = a + 1; w = z * 2; yield z",
                "c = assert(p); #c z = x + 1; yield z");
  check_becomes("c = assert(p); #c a = x; yield a", "c = assert(p); yield #c x");
  check_becomes("c = assert(p); e = c; #e z = x + 1; yield z",
                "c = assert(p); #c z = x + 1; yield z");
  check_becomes("c = assert(p); a = xs[j]; yield x", "yield x");
  check_becomes("c = assert(true); #c z = xs[j]; yield z", "z = xs[j]; yield z");
}

TEST_CASE("copies and constants propagate into annotations") {
  check_becomes("k = 3; zs: i64[k] = iota(k); yield zs", "zs: i64[3] = iota(3); yield zs");
  check_becomes(R"(c = assert(p); #c k = n
                   r = loop(a: i64[k] = xs) for i < j { b = copy a; yield b } yield r)",
                R"(c = assert(p)
                   #c r = loop(a: i64[n] = xs) for i < j { b = copy a; yield b } yield r)");
}

TEST_CASE("patterns look through names, and inherit the certificates that they pass") {
  check_becomes("a = x + 1; b = a + 2; c = b + -3; yield c", "yield x");
  check_becomes("c = assert(p); #c a = x + 1; #[hot] b = a + 2; yield b",
                "c = assert(p); #[hot] #c b = x + 3; yield b");
  check_becomes("c = assert(p); #c a = x + y; b = a + 0; d = b * b; yield d",
                "c = assert(p); #c a = x + y; d = a * a; yield d");
  check_stays("a = x + y; b = y + x; d = a - b; e = 1 / 0; yield d, e");
}

TEST_CASE("constants are simplified before and after the functions, and nothing leaves those") {
  check_program(R"(const a = 2 + 3 const b = iota(a) const c = iota(4)
                   def f(x) { r = if false { y = b[x]; yield y } else { yield a } yield r }
                   def g(x) { k = c[1]; yield k })",
                "const c = iota(4) def f(x) { yield 5 } def g(x) { k = c[1]; yield k }");
}

TEST_CASE("an untouched function comes back as the same handle") {
  Program program = read(in_function("r = loop(a = x) for i < n { b = a * i; yield b } yield r"));
  const Block before = program.functions[0];
  graft::rule_counts counts;
  CHECK(simplify<plain_book>(program, counts).steps == 0);
  CHECK(program.functions[0] == before);
}

// What rules saw of the statements marked `#[probe]`.
struct Probe {
  const Program* program;
  std::map<std::string, std::string> seen;
};

inline bool marked(const Statement& statement, const std::string& attribute) {
  return statement->attributes == std::vector{attribute};
}

inline constexpr auto probing = block::book(
    block::top_down<"symbols">(
        [](const Statement& statement, const auto& symbols, auto&, Probe& probe) {
          if (!marked(statement, "probe")) return false;
          const Names& names = probe.program->names;
          const Name operand = *statement->operands[0].name;
          std::string& seen = probe.seen[names[statement->pattern[0].name]];
          seen = std::to_string(symbols.loop_depth());
          if (symbols.memory_mode()) seen += " kernel";
          if (symbols.available_outside_loop(operand)) seen += " outside";
          if (symbols.definition(operand) != nullptr) seen += " defined";
          seen += ' ' + describe(symbols.binding(operand)->type);
          for (const Name alias : symbols.aliases(operand)) seen += ' ' + names[alias];
          return false;
        }),
    block::bottom_up<"usage", ops::neg>(
        [](const Statement&, const auto&, const auto& usage, auto&, Probe& probe) {
          for (std::size_t i = 0; i < probe.program->names.written; ++i) {
            const auto name = static_cast<Name>(i);
            probe.seen[probe.program->names[name]] =
                std::string(usage.is_used(name) ? "d" : "") + (usage.is_consumed(name) ? "c" : "") +
                (usage.is_in_result(name) ? "r" : "") + (usage.is_size(name) ? "s" : "");
          }
          return false;
        }));

inline std::map<std::string, std::string> probe(const std::string& body) {
  Program program = read(in_function(body));
  Probe found{&program, {}};
  block::simplify<probing>(program.functions[0], Traits{&program.names},
                           graft::with_context(found));
  return found.seen;
}

TEST_CASE("top-down rules see the symbol table") {
  auto seen = probe(R"(
      v = flatten(xs); u = if p { t = slice(v, 0, j); yield t } else { fresh = iota(n); yield fresh }
      #[probe] a = u[0]
      r = loop(s = a) for i < n {
        #[probe] b = x + s
        zs = map(n, xs, \(e) { #[probe] c = e + b; #[probe] d = b + c; yield d })
        #[probe] f = zs[0]
        yield f
      } yield r)");
  CHECK(seen["a"] == "0 defined i64[] xs v");
  CHECK(seen["b"] == "1 outside i64");
  CHECK(seen["c"] == "2 kernel i64");
  CHECK(seen["d"] == "2 kernel outside defined i64");
  CHECK(seen["f"] == "1 defined i64[]");
}

TEST_CASE("bottom-up rules see later uses, which spread to aliases") {
  auto seen = probe(R"(
      a = iota(n); b = flatten(a); v = flatten(ys); here = -y
      u = update(b, 0, here); zs: i64[j] = iota(x); e = u[0]; f = zs[e]; yield f, v)");
  CHECK(seen["here"] == "d");
  CHECK(seen["b"] == "dc");
  CHECK(seen["a"] == "c");
  CHECK(seen["v"] == "dr");
  CHECK(seen["ys"] == "r");
  CHECK(seen["j"] == "ds");
  CHECK(seen["y"].empty());
}

inline bool replace_by(const Statement& statement, block::builder<Traits>& out, int value) {
  out.bind(statement->pattern[0], out.constant(value));
  return true;
}

inline constexpr auto custom = block::book(
    block::top_down<"declines">([](const Statement& statement, const auto&, auto& out) {
      out.compute(ops::neg, graft::int_type(), {out.constant(1)});
      if (marked(statement, "throws")) throw std::runtime_error("hook");
      return false;
    }),
    block::top_down<"first", ops::min>([](const Statement& statement, const auto&, auto& out) {
      return replace_by(statement, out, 1);
    }),
    block::top_down<"second", ops::min, ops::max>(
        [](const Statement& statement, const auto&, auto& out) {
          return replace_by(statement, out, 2);
        }),
    block::bottom_up<"expand", ops::sub>(
        [](const Statement& statement, const auto&, const auto&, auto& out) {
          const Atom negated = out.compute(ops::neg, graft::int_type(), {statement->operands[1]});
          out.emit(ops::add, {statement->pattern, {statement->operands[0], negated}});
          return true;
        }),
    block::top_down<"swap", ops::mul>([](const Statement& statement, const auto&, auto& out) {
      out.emit(ops::mul, {statement->pattern, {statement->operands[1], statement->operands[0]}});
      return true;
    }),
    block::blocker<"pinned", block::boundary::loop>(
        [](const Statement& statement, const auto&, const auto&) {
          return marked(statement, "pin");
        }));

TEST_CASE("only the rules for a kind are tried, in order") {
  check_becomes<custom>("a = min(x, y); b = max(x, y); c = x + y; yield a, b, c",
                        "c = x + y; yield 1, 2, c");
  STATIC_REQUIRE(custom.size() == 5);
  STATIC_REQUIRE(block::without<"first">(custom)[1].name == "second");
  STATIC_REQUIRE(plain_book[block::standard_rules.size()].name == algebra[0].name);
}

TEST_CASE("replacements keep certificates and attributes") {
  check_becomes<custom>("c = assert(p); #[hot] #c a = x - y; yield a",
                        "c = assert(p); #[hot] #c t = -y; #[hot] #c a = x + t; yield a");
}

TEST_CASE("a blocker keeps a statement, and all that mentions it, in a loop") {
  check_stays<custom>("r = loop(a = 0) for i < n { #[pin] b = x + y; c = b + b; yield c } yield r");
}

TEST_CASE("a rule that declines or throws leaves no trace, even in the numbering of names") {
  Program program = read(in_function("a = x + y; b = a - x; yield b"));
  graft::rule_counts counts;
  simplify<custom>(program, counts);
  CHECK(program.names.texts.size() == program.names.written + 1);

  program = read(in_function("a = min(x, y); #[throws] b = a + x; yield b"));
  const std::string before = print(program);
  CHECK_THROWS_AS(simplify<custom>(program, counts), std::runtime_error);
  CHECK(print(program) == before);
  CHECK(program.names.texts.size() == program.names.written);
}

TEST_CASE("a rule that loops stops at the budget, with a valid program and its name") {
  Program program = read(in_function("a = x * y; dead = x + 1; yield a"));
  graft::rule_counts counts(custom);
  const auto result = simplify<custom>(program, counts, graft::max_steps(21));
  CHECK(counts.never_fired().size() == custom.size() - 1);
  CHECK(result.reason == graft::stop_reason::budget);
  CHECK(result.steps == 21);
  CHECK(counts.count("swap") == 21);
  CHECK(result.last_rules.contains("swap"));
  CHECK(canonical(program) == canonical(read(in_function("a = y * x; yield a"))));
}

TEST_CASE("a trace shows rules and hoists, before and after") {
  Program program =
      read(in_function("r = loop(a = 0) for i < 1 { b = x + 0; yield b } "
                       "s = loop(c = r) for k < n { d = x / y; e = c + d; yield e } yield s"));
  graft::trace steps;
  block::simplify<plain_book>(program.functions[0], Traits{&program.names},
                              graft::observed_by(steps));
  std::string lines;
  for (const auto& step : steps.entries()) {
    CHECK(step.rule.line > 0);
    lines += std::string(step.rule.name) + ": " + step.before + " -> " + step.after + '\n';
  }
  CHECK(lines ==
        "one-trip: r = loop(a = 0) for i < 1 { b = x + 0; yield b } -> a = 0; i = 0; b = x + 0; r "
        "= b\n"
        "add-zero: b = x + 0 -> b = x\n"
        "hoist-from-loop: d = x / y -> g'0 = 0 < n; d = if<guard> g'0 { d'1 = x / y; yield d'1 } "
        "else { yield 0 }\n");
}

// Each step puts the statement inside one more branch.
inline constexpr auto burying =
    block::top_down<"bury", ops::neg>([](const Statement& statement, const auto&, auto& out) {
      const Block taken = out.nest({}, [&] {
        return std::vector<block::block_result<Traits>>{
            {out.compute(ops::neg, graft::int_type(), statement->operands)}};
      });
      out.emit(ops::match,
               {.pattern = statement->pattern, .operands = statement->operands, .blocks = {taken}});
      return true;
    });

TEST_CASE("rules that nest blocks too deep end the run, with an error and a valid program") {
  Program program = read("def f(x) { a = x + x; b = -a; yield b }");
  graft::rule_counts counts;
  CHECK(simplify<burying>(program, counts).error);
  CHECK(outcome(program, {"2"}) == "-4");
}

TEST_CASE("a given scope may be inside a loop, in which anything may write") {
  Program program = read(in_function(
      "r = if p { a = x * y; b = load(x); c = a * j; d = b + c; yield d } else { yield 0 } yield"));
  block::symbol_table<Traits> scope(Traits{&program.names});
  for (const char* name : {"x", "y", "p"}) scope.declare({named(program, name)});
  scope.enter_loop();
  scope.declare({named(program, "j")});
  graft::rule_counts counts;
  const auto result = block::simplify_statements<memory_book>(program.functions[0]->statements,
                                                              scope, graft::observed_by(counts));
  CHECK(block::shown_statements<Traits>{scope.traits(), result.node}.text() ==
        "a = x * y; r = if p { b = load(x); c = a * j; d = b + c; yield d } else { yield 0 }");
  CHECK(scope.loop_depth() == 1);
}

TEST_CASE("statements in a given scope all count as used and consumed") {
  Program program = read(in_function("k = x + 1; a = k + 2; b = a; c = b * y; yield"));
  const BlockNode& function = *program.functions[0];
  block::symbol_table<Traits> scope(Traits{&program.names});
  for (const Binding& parameter : function.parameters) scope.declare(parameter);
  scope.define(function.statements[0]);
  graft::rule_counts counts;
  const auto result = block::simplify_statements<memory_book>(
      {function.statements.begin() + 1, function.statements.end()}, scope,
      graft::observed_by(counts));
  CHECK(block::shown_statements<Traits>{scope.traits(), result.node}.text() ==
        "a = x + 3; b = a; c = a * y");
  CHECK(scope.contains(named(program, "k")));
  CHECK_FALSE(scope.contains(named(program, "a")));
}

}  // namespace block_tests::engine_tests
