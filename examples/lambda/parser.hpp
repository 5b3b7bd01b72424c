// Parses a lambda term of any depth. `let a = e; b = f in body` is `(\a.(\b.body) f) e`.
#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "lambda/reader.hpp"
#include "lambda/term.hpp"
#include "support/answers.hpp"
#include "support/output.hpp"

namespace lambda {

class parser {
 public:
  // There must be a line.
  parser(std::span<const source_line> lines, symbols& names)
      : lines_(lines), tokens_(lines.front().text), names_(names) {}

  // Null on an error.
  term parse() {
    for (const source_line& line : lines_) {
      if (!line.too_long) continue;
      error_ = {line.number, 1, "the line is longer than the limit of 64 MiB"};
      return {};
    }
    open_.push_back({context::whole});
    for (advance(); token_.kind != symbol::end;) {
      if (!step()) return {};
    }
    return end_of(context::whole) ? std::move(open_.back().so_far) : term();
  }

  const support::refusal& error() const { return error_; }

 private:
  enum class context { whole, brackets, let_value, let_body, abstraction };

  struct part {
    context kind;
    name bound = 0;
    term value{};  // of a let
    term so_far{};
  };

  void advance() {
    token_ = tokens_.next();
    while (token_.kind == symbol::end && line_ + 1 < lines_.size()) {
      tokens_ = tokens(lines_[++line_].text);
      token_ = tokens_.next();
    }
  }

  bool expected(std::string_view what) {
    const std::string found =
        token_.kind == symbol::end ? "the end of the line" : support::quoted(token_.text);
    error_ = {lines_[line_].number, token_.column,
              "expected " + std::string(what) + ", not " + found};
    return false;
  }

  bool step() {
    switch (token_.kind) {
      case symbol::name:
        add(term::variable(names_.intern(token_.text)));
        break;
      case symbol::open:
        open_.push_back({context::brackets});
        break;
      case symbol::close:
        if (!end_of(context::brackets)) return false;
        add(pop().so_far);
        break;
      case symbol::lambda:
        advance();
        return start_binder(context::abstraction, symbol::dot, "'.'");
      case symbol::let:
        advance();
        return start_binder(context::let_value, symbol::equals, "'='");
      case symbol::semicolon:
      case symbol::in:
        return end_binding();
      default:
        return expected("a name, '\\', '(' or 'let'");
    }
    advance();
    return true;
  }

  bool start_binder(context kind, symbol separator, std::string_view shown) {
    if (token_.kind != symbol::name) return expected("a name");
    open_.push_back({kind, names_.intern(token_.text)});
    advance();
    if (token_.kind != separator) return expected(shown);
    advance();
    return true;
  }

  bool end_binding() {
    if (!end_of(context::let_value)) return false;
    part& let = open_.back();
    let.kind = context::let_body;
    let.value = std::exchange(let.so_far, term());
    if (token_.kind == symbol::semicolon) {
      advance();
      if (token_.kind != symbol::in) return start_binder(context::let_value, symbol::equals, "'='");
    }
    advance();
    return true;
  }

  // Ends the bodies that are open, which reach as far as they can, and must arrive at `kind`.
  bool end_of(context kind) {
    if (!open_.back().so_far) return expected("a term");
    while (open_.back().kind == context::abstraction || open_.back().kind == context::let_body) {
      part ended = pop();
      term function = term::abstraction(ended.bound, std::move(ended.so_far));
      add(ended.value ? term::application(std::move(function), std::move(ended.value))
                      : std::move(function));
    }
    const context found = open_.back().kind;
    if (found == kind) return true;
    if (found == context::whole) return expected("the end of the line");
    return expected(found == context::brackets ? "')'" : "';' or 'in'");
  }

  part pop() {
    part ended = std::move(open_.back());
    open_.pop_back();
    return ended;
  }

  void add(term next) {
    term& so_far = open_.back().so_far;
    so_far = so_far ? term::application(std::move(so_far), std::move(next)) : std::move(next);
  }

  std::span<const source_line> lines_;
  std::size_t line_ = 0;
  tokens tokens_;
  token token_{};
  symbols& names_;
  std::vector<part> open_;
  support::refusal error_{};
};

}  // namespace lambda
