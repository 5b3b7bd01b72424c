// graft-blocks: simplifies, analyses and runs programs in a small array language.
#include <algorithm>
#include <cstddef>
#include <cstdio>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <graft/block/dependencies.hpp>

#include "blocks/checker.hpp"
#include "blocks/interpreter.hpp"
#include "blocks/lexer.hpp"
#include "blocks/parser.hpp"
#include "blocks/simplifier.hpp"
#include "blocks/traits.hpp"
#include "support/arguments.hpp"
#include "support/input.hpp"

namespace blocks::command {
namespace {

constexpr std::string_view usage = R"(usage: graft-blocks [OPTION]... [FILE] [NAME=VALUE]...
Prints the simplified program. With no FILE, or with -, it reads standard input.

  --memory         add the memory rules
  --max-steps N    stop after N rules and hoists
  --trace          write each rule and hoist to standard error
  --deps           print what each name depends on
  --dot            draw the dependencies, in Graphviz DOT
  --run            interpret a function; give each parameter as n=3, c=true or xs=[1,2,3]
  --function NAME  the function to run; by default main, or the only one
  --run-steps N    let the run take N steps (default: 20000000)
  --count-steps    write how many steps the run took to standard error
  --simplify       simplify before --deps, --dot or --run; the first three options imply it

Blocks may nest 256 deep, and a file may have 256 MiB.
)";
static_assert(block::max_nesting == 256, "the usage text states the limit");
static_assert(default_run_steps == 20'000'000, "the usage text states the limit");
constexpr std::size_t max_input_bytes = std::size_t{1} << 28U;

struct Options {
  bool memory;
  bool trace;
  std::optional<std::size_t> steps;
  bool deps;
  bool dot;
  bool run;
  bool simplify;
  std::optional<std::string_view> function;
  std::optional<std::size_t> run_steps;
  bool count_steps;
  std::vector<std::string_view> assignments{};
};

int misuse(const std::string& cause) {
  support::report("graft-blocks: " + cause + "; see --help");
  return support::exit_usage;
}

int report(const std::string& file, const Problem& problem) {
  support::report(file, problem.where.line, problem.where.column, problem.cause);
  return support::exit_failure;
}

std::optional<block::input_error> simplify(Program& program, const Options& options) {
  const Simplified result =
      blocks::simplify(program, options.memory ? Book::memory : Book::plain,
                       options.steps ? graft::max_steps(*options.steps) : graft::budget{},
                       options.trace ? stderr : nullptr);
  if (result.reason == graft::stop_reason::budget) {
    std::string note = "graft-blocks: stopped after " + std::to_string(result.steps) + " steps";
    const char* separator = "; the last were ";
    for (const std::string_view rule : result.last_rules) {
      note.append(std::exchange(separator, ", ")).append(rule);
    }
    support::report(note);
  }
  return result.error;
}

// Names and titles hold only letters, digits and `_`, so DOT needs no escapes.
class DependencyReport {
 public:
  DependencyReport(Program& program, bool dot)
      : program_(program),
        spelled_(spell_names(program)),
        deps_(Traits{&program.names}),
        dot_(dot) {}

  std::optional<block::input_error> write() {
    for (const Statement& constant : program_.constants) deps_.add(constant);
    std::vector<std::size_t> ends = {deps_.size()};
    for (const Block& function : program_.functions) {
      deps_.forget_writes();
      deps_.add_block(function);
      ends.push_back(deps_.size());
    }
    if (deps_.error()) return deps_.error();
    if (dot_) support::write_line("digraph dependencies {");
    const std::vector<Name> names = deps_.names();
    std::size_t next = 0;
    for (; next < ends[0]; ++next) entry(names[next]);
    for (std::size_t i = 0; i < program_.functions.size(); ++i) {
      open_function(i);
      for (; next < ends[i + 1]; ++next) entry(names[next]);
      close_function(i);
    }
    if (dot_) support::write_line("}");
    return std::nullopt;
  }

 private:
  using Set = block::name_set<Name>;

  static std::string id(Name name) { return 'n' + std::to_string(index_of(name)); }

  void item(const std::string& node, const std::string& label, const char* shape,
            const Set& direct) const {
    std::string text;
    if (dot_) {
      text = "  " + node + " [label=\"" + label + "\", shape=" + shape + "];";
      for (const Name source : direct) text += "\n  " + id(source) + " -> " + node + ';';
    } else {
      for (const Name source : deps_.of(direct)) {
        text.append(text.empty() ? "" : ", ") += spelled_[index_of(source)];
      }
      text = indent_ + label + ": {" + text + '}';
    }
    support::write_line(text);
  }

  void entry(Name name) const {
    item(id(name), spelled_[index_of(name)], "ellipse", deps_.direct_needs(name));
  }

  void open_function(std::size_t position) {
    const std::string& title = program_.function_names[position];
    indent_ = "  ";
    if (!dot_) return support::write_line("def " + title);
    support::write_line("  subgraph cluster_" + title + " {\n  label=\"" + title + "\";");
    for (const Binding& parameter : program_.functions[position]->parameters) {
      item(id(parameter.name), spelled_[index_of(parameter.name)], "box", {});
    }
  }

  void close_function(std::size_t position) const {
    const BlockNode& function = *program_.functions[position];
    for (std::size_t i = 0; i < function.results.size(); ++i) {
      const std::string number = std::to_string(i + 1);
      item('r' + std::to_string(position) + '_' + number, "result " + number, "doubleoctagon",
           deps_.names_in(std::span(&function.results[i], 1)) |
               Set(function.result_certificates[i]));
    }
    if (dot_) support::write_line("  }");
  }

  const Program& program_;
  std::vector<std::string> spelled_;
  block::dependencies<Traits> deps_;
  bool dot_;
  std::string indent_;
};

int interpret(const std::string& file, const Program& program, const Options& options) {
  const std::vector<std::string>& titles = program.function_names;
  const std::string_view title = options.function.value_or(
      titles.size() == 1 ? std::string_view(titles[0]) : std::string_view("main"));
  const auto function =
      static_cast<std::size_t>(std::find(titles.begin(), titles.end(), title) - titles.begin());
  if (function == titles.size()) return misuse("there is no function " + support::quoted(title));

  std::vector<std::string_view> unused = options.assignments;
  std::vector<Value> arguments;
  for (const Binding& parameter : program.functions[function]->parameters) {
    const std::string prefix = program.names[parameter.name] + '=';
    const auto given = std::find_if(unused.begin(), unused.end(), [&](std::string_view word) {
      return word.starts_with(prefix);
    });
    if (given == unused.end()) return misuse("--run needs " + prefix + "VALUE");
    const std::optional<Value> value = read_value(given->substr(prefix.size()), parameter.type);
    if (!value) return misuse(support::quoted(*given) + " is no " + describe(parameter.type));
    arguments.push_back(*value);
    unused.erase(given);
  }
  if (!unused.empty()) return misuse("no parameter is left for " + support::quoted(unused[0]));

  Outcome outcome =
      run(program, function, arguments, {options.run_steps.value_or(default_run_steps), stdout});
  if (options.count_steps)
    support::report("graft-blocks: ran " + std::to_string(outcome.steps) + " steps");
  if (outcome.out_of_steps) outcome.failure->cause += "; --run-steps allows more";
  if (outcome.failure) return report(file, *outcome.failure);
  for (const Value& value : outcome.values) support::write_line(show(value));
  return 0;
}

int process(std::string_view path, const Options& options) {
  support::input input(path);
  const std::optional<std::string> text = input.whole(max_input_bytes);
  if (!text) {
    support::report(input.error());
    return support::exit_failure;
  }
  Program program;
  std::optional<Problem> problem = parse(*text, program);
  if (!problem) problem = check(program);
  if (problem) return report(input.name(), *problem);

  const bool inspects = options.deps || options.dot || options.run;
  std::optional<block::input_error> failure;
  if (!inspects || options.memory || options.simplify || options.trace || options.steps) {
    failure = simplify(program, options);
  }
  if (!failure && (options.deps || options.dot)) {
    failure = DependencyReport(program, options.dot).write();
  }
  if (failure) return report(input.name(), {{1, 1}, failure->message});
  if (options.run) return interpret(input.name(), program, options);
  if (!inspects) support::write(print(program));
  return 0;
}

// `n=3`, but not `--max-steps=3` or `dir/a=b`.
bool is_assignment(std::string_view word) {
  Lexer lexer(word);
  return lexer.next().what == Token::word && lexer.next().text == "=";
}

int start(std::vector<const char*> words) {
  std::vector<std::string_view> assignments;
  if (std::find(words.begin(), words.end(), std::string_view("--run")) != words.end()) {
    std::copy_if(words.begin() + 1, words.end(), std::back_inserter(assignments), is_assignment);
    words.erase(std::remove_if(words.begin() + 1, words.end(), is_assignment), words.end());
  }
  support::arguments given(static_cast<int>(words.size()), words.data());
  if (given.flag("--help") || given.flag("-h")) {
    support::write(usage);
    return 0;
  }
  const Options options{given.flag("--memory"),
                        given.flag("--trace"),
                        given.count("--max-steps"),
                        given.flag("--deps"),
                        given.flag("--dot"),
                        given.flag("--run"),
                        given.flag("--simplify"),
                        given.value("--function"),
                        given.count("--run-steps"),
                        given.flag("--count-steps"),
                        assignments};
  const std::string_view path = given.file();
  if (!given.error().empty()) return misuse(given.error());
  if (options.run && (options.deps || options.dot))
    return misuse("--run goes without --deps and --dot");
  if (options.function && !options.run) return misuse("--function goes with --run");
  if ((options.run_steps || options.count_steps) && !options.run) {
    return misuse("--run-steps and --count-steps go with --run");
  }
  return process(path, options);
}

}  // namespace
}  // namespace blocks::command

int main(int count, char** words) {
  return support::finish_output("graft-blocks", blocks::command::start({words, words + count}));
}
