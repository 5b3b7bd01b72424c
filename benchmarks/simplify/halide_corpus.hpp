// Reads benchmarks/bounds.tsv as Halide expressions over 32-bit integers. The file is trusted to be
// well-formed and shallow.
#pragma once

#include <Halide.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <iostream>
#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace halide_corpus {

[[noreturn]] inline void give_up(const std::string& cause) {
  std::cerr << cause << '\n';
  std::exit(EXIT_FAILURE);
}

// Builds each node as written: Halide's operators would fold some of them.
class reader {
 public:
  explicit reader(std::string_view text) : text_(text) {}

  Halide::Expr expression() {
    const std::string first = token();
    if (first != "(") return leaf(first);
    Halide::Expr node = operation(token());
    if (token() != ")") give_up("the corpus lacks a ')'");
    return node;
  }

 private:
  std::string token() {
    text_.remove_prefix(std::min(text_.find_first_not_of(' '), text_.size()));
    if (text_.empty()) give_up("a line of the corpus ends early");
    std::string word(text_.substr(0, std::max<std::size_t>(text_.find_first_of(" ()\t\r"), 1)));
    text_.remove_prefix(word.size());
    return word;
  }

  Halide::Expr leaf(const std::string& word) const {
    namespace ir = Halide::Internal;
    if (word == "true" || word == "false") return ir::make_bool(word == "true");
    if (word[0] == '-' || (word[0] >= '0' && word[0] <= '9')) return std::stoi(word);
    const auto binding = std::find_if(scope_.rbegin(), scope_.rend(),
                                      [&](const auto& bound) { return bound.first == word; });
    return ir::Variable::make(binding != scope_.rend() ? binding->second : Halide::Int(32), word);
  }

  Halide::Expr let() {
    const std::string name = token();
    const Halide::Expr value = expression();
    scope_.emplace_back(name, value.type());
    const Halide::Expr body = expression();
    scope_.pop_back();
    return Halide::Internal::Let::make(name, value, body);
  }

  Halide::Expr operation(const std::string& name) {
    namespace ir = Halide::Internal;
    static const std::map<std::string, Halide::Expr (*)(Halide::Expr, Halide::Expr)> binary{
        {"+", ir::Add::make}, {"-", ir::Sub::make},   {"*", ir::Mul::make},   {"/", ir::Div::make},
        {"%", ir::Mod::make}, {"min", ir::Min::make}, {"max", ir::Max::make}, {"<", ir::LT::make},
        {"<=", ir::LE::make}, {">", ir::GT::make},    {">=", ir::GE::make},   {"==", ir::EQ::make},
        {"!=", ir::NE::make}, {"&&", ir::And::make},  {"||", ir::Or::make}};
    if (name == "let") return let();
    const Halide::Expr first = expression();
    if (name == "!") return ir::Not::make(first);
    const Halide::Expr second = expression();
    if (name == "select") return ir::Select::make(first, second, expression());
    const auto found = binary.find(name);
    if (found == binary.end()) give_up("the corpus has an unknown operator: " + name);
    return found->second(first, second);
  }

  std::string_view text_;
  std::vector<std::pair<std::string, Halide::Type>> scope_;
};

// The first column of each line.
inline std::vector<Halide::Expr> load(const std::string& path) {
  std::ifstream file(path);
  if (!file) give_up("cannot read " + path);
  std::vector<Halide::Expr> expressions;
  for (std::string line; std::getline(file, line);) {
    expressions.push_back(reader(line).expression());
  }
  return expressions;
}

}  // namespace halide_corpus
