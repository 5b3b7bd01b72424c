#include "graph/syntax.hpp"

#include <algorithm>
#include <utility>

#include "graph/world.hpp"
#include "support/output.hpp"

namespace cps {
namespace {

bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }
bool is_letter(char letter) {
  return (letter >= 'a' && letter <= 'z') || (letter >= 'A' && letter <= 'Z') || letter == '_';
}
bool continues_character(char byte) { return (static_cast<unsigned char>(byte) & 0xC0U) == 0x80; }

class lexer {
 public:
  explicit lexer(std::string_view text) : rest_(text) { advance(); }

  // Empty at the end of the text.
  std::string_view token() const { return token_; }
  location where() const { return start_; }

  void advance() {
    const bool after_dot = token_ == ".";
    for (;;) {
      take(rest_.find_first_not_of(" \t\r\n"));
      if (!rest_.starts_with("//")) break;
      take(rest_.find('\n'));
    }
    start_ = next_;
    token_ = take(rest_.empty() ? 0 : token_length(after_dot));
  }

 private:
  std::size_t token_length(bool after_dot) const {
    if (rest_.starts_with("==") || rest_.starts_with("->")) return 2;
    const auto at = [&](std::size_t index) { return index < rest_.size() ? rest_[index] : ' '; };
    const bool word = is_letter(at(0)) || is_digit(at(0));
    // `L.0.1` has two indices, and no fraction.
    const bool fraction = is_digit(at(0)) && !after_dot;
    std::size_t length = 1;
    while (word ? is_letter(at(length)) || is_digit(at(length)) ||
                      (fraction && at(length) == '.' && is_digit(at(length + 1)))
                : continues_character(at(length))) {
      ++length;
    }
    return length;
  }

  std::string_view take(std::size_t length) {
    const std::string_view taken = rest_.substr(0, length);
    rest_.remove_prefix(taken.size());
    for (const char byte : taken) {
      if (byte == '\n') {
        next_ = {next_.line + 1, 1};
      } else if (!continues_character(byte)) {
        ++next_.column;
      }
    }
    return taken;
  }

  std::string_view rest_;
  std::string_view token_;
  location start_;
  location next_;
};

// After an error nothing more is accepted, so every loop ends.
class reader {
 public:
  reader(std::string_view text, syntax_tree& tree) : lexer_(text), tree_(tree) {}

  void read_all() {
    while (!tree_.error && !lexer_.token().empty()) tree_.definitions.push_back(read_definition());
  }

 private:
  // Longer programs name their values; this bounds only what one expression puts on the stack.
  static constexpr std::size_t max_nesting = 200;

  void fail(std::string cause) {
    if (!tree_.error) tree_.error = {lexer_.where(), std::move(cause)};
  }
  void expected(const std::string& what) {
    const std::string_view found = lexer_.token();
    fail("expected " + what + ", found " +
         (found.empty() ? "the end of the file" : support::quoted(found)));
  }
  bool sees(std::string_view token) const { return !tree_.error && lexer_.token() == token; }
  bool sees_first(bool (*test)(char)) const {
    return !tree_.error && !lexer_.token().empty() && test(lexer_.token()[0]);
  }
  std::string_view next() {
    const std::string_view token = lexer_.token();
    lexer_.advance();
    return token;
  }
  bool accept(std::string_view token) { return sees(token) && !next().empty(); }
  void expect(std::string_view token) {
    if (!accept(token)) expected(support::quoted(token));
  }
  std::string_view read_name() {
    if (!sees_first(is_letter) || is_reserved(lexer_.token())) expected("a name");
    return next();
  }

  void fail_too_deep() {
    fail("more than " + std::to_string(max_nesting) + " levels deep; give a part of it a name");
  }
  syntax* add(form shape, location where, std::string_view text,
              std::vector<const syntax*> parts = {}) {
    syntax& made = tree_.nodes.emplace_back(syntax{shape, where, text, std::move(parts)});
    for (const syntax* part : made.parts) made.height = std::max(made.height, part->height + 1);
    if (made.height > max_nesting) fail_too_deep();
    return &made;
  }
  syntax* nested(syntax* (reader::*read)()) {
    if (++depth_ > max_nesting) fail_too_deep();
    syntax* const inner = tree_.error ? add(form::list, {}, {}) : (this->*read)();
    --depth_;
    return inner;
  }

  definition read_definition() {
    definition read;
    read.exported = accept("export");
    read.where = lexer_.where();
    read.name = read_name();
    if (read.exported || sees("(")) {
      read.parameters = read_list(&reader::read_parameter);
      if (accept("->") || accept("→")) read.result = nested(&reader::read_type);
      if (accept("=")) read.body = read_expression();
    } else {
      expect("=");
      read.body = read_expression();
    }
    expect(";");
    return read;
  }

  syntax* read_list(syntax* (reader::*read)()) {
    const location where = lexer_.where();
    std::vector<const syntax*> parts;
    expect("(");
    if (!sees(")")) {
      do {
        parts.push_back(nested(read));
      } while (accept(","));
    }
    if (!accept(")")) expected("',' or ')'");
    return add(form::list, where, {}, std::move(parts));
  }

  syntax* read_parameter() {
    const std::string_view label = read_name();
    expect(":");
    syntax* const type = read_type();
    type->label = label;
    return type;
  }

  syntax* read_component() {
    lexer ahead = lexer_;
    ahead.advance();
    return ahead.token() == ":" ? read_parameter() : read_type();
  }

  syntax* read_type() {
    const location where = lexer_.where();
    syntax* const domain = read_simple_type();
    if (!accept("->") && !accept("→")) return domain;
    return add(form::function_type, where, {}, {domain, nested(&reader::read_type)});
  }

  syntax* read_simple_type() {
    const location where = lexer_.where();
    if (sees("(")) return read_list(&reader::read_component);
    if (accept("cn")) {
      return add(form::continuation_type, where, {}, {read_list(&reader::read_component)});
    }
    if (accept("Idx")) return add(form::index_type, where, {}, {nested(&reader::read_postfix)});
    if (accept("[")) {
      const syntax* length = nested(&reader::read_expression);
      expect("]");
      return add(form::array_type, where, {}, {length, nested(&reader::read_simple_type)});
    }
    if (!sees_first(is_letter)) expected("a type");
    return add(form::name, where, next());
  }

  syntax* read_expression() { return read_binary(0); }

  syntax* read_binary(int level) {
    if (level == 3) return read_postfix();
    syntax* left = read_binary(level + 1);
    while (level == 0 ? sees("==") || sees("<") : level == 1 ? sees("+") || sees("-") : sees("*")) {
      const location where = lexer_.where();
      const std::string_view sign = next();
      left = add(form::binary, where, sign, {left, read_binary(level + 1)});
    }
    return left;
  }

  syntax* read_postfix() {
    for (syntax* value = read_atom();;) {
      const location where = lexer_.where();
      if (sees("(")) {
        value = add(form::call, value->where, {}, {value, read_list(&reader::read_expression)});
      } else if (accept(".")) {
        if (!sees_first(is_digit)) expected("an index");
        value = add(form::projection, where, next(), {value});
      } else if (accept("[")) {
        value = add(form::selection, where, {}, {value, nested(&reader::read_expression)});
        expect("]");
      } else {
        return value;
      }
    }
  }

  syntax* read_atom() {
    const location where = lexer_.where();
    if (sees("(")) return read_list(&reader::read_expression);
    if (accept("⊥") || accept("bot")) return add(form::placeholder, where, "bot");
    if (accept("⊤") || accept("top")) return add(form::placeholder, where, "top");
    if (accept("true")) return add(form::number, where, "1_2");
    if (accept("false")) return add(form::number, where, "0_2");
    if (accept("params")) {
      if (!accept("(")) return add(form::parameters, where, {});
      const std::string_view owner = read_name();
      expect(")");
      return add(form::parameters, where, owner);
    }
    const std::string_view sign = lexer_.token();
    if (accept("-")) {
      const std::string_view digits = lexer_.token();
      if (!sees_first(is_digit) || digits.data() != sign.data() + 1) {
        expected("a number directly after '-'");
      }
      const std::size_t length = 1 + next().size();
      return add(form::number, where, {&sign.front(), length});
    }
    if (sees_first(is_digit)) return add(form::number, where, next());
    if (!sees_first(is_letter)) expected("a value");
    return add(form::name, where, next());
  }

  lexer lexer_;
  syntax_tree& tree_;
  std::size_t depth_ = 0;
};

}  // namespace

bool is_reserved(std::string_view word) {
  constexpr std::string_view keywords[] = {"export", "params", "true", "false", "bot", "top"};
  return std::ranges::count(keywords, word) + std::ranges::count(primitive_names, word) != 0;
}

syntax_tree read_syntax(std::string_view text) {
  syntax_tree tree;
  reader(text, tree).read_all();
  return tree;
}

}  // namespace cps
