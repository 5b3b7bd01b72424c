#include "algebra/parser.hpp"

#include <algorithm>
#include <optional>
#include <utility>
#include <vector>

#include "algebra/tokens.hpp"
#include "support/output.hpp"

namespace algebra {
namespace {

// `digits` has at most one point.
rational decimal_value(std::string_view digits) {
  const std::size_t point = std::min(digits.find('.'), digits.size());
  rational whole;
  for (const char digit : digits.substr(0, point))
    whole = whole * rational{10} + rational{digit - '0'};
  rational fraction;
  for (std::size_t i = digits.size(); i-- > point + 1;)
    fraction = (fraction + rational{digits[i] - '0'}) * rational{1, 10};
  return whole + fraction;
}

// A function that fails sets the error and gives nothing.
class parser {
 public:
  parser(store& terms, std::string_view line) : terms_(terms), tokens_(line) { advance(); }

  std::variant<term, parse_error> whole_line() {
    const std::optional<term> parsed = summands();
    if (parsed && next_.kind == symbol::end) return *parsed;
    if (parsed && next_.kind == symbol::close) return parse_error{next_.column, "unmatched ')'"};
    if (parsed) expected("an operator");
    return error_;
  }

 private:
  std::optional<term> summands() {
    std::vector<term> all;
    do {
      const std::optional<term> summand = factors();
      if (!summand) return std::nullopt;
      all.push_back(*summand);
    } while (next_.kind == symbol::plus || next_.kind == symbol::minus);  // read as a sign
    return all.size() == 1 ? all.front() : terms_.sum_of(std::move(all));
  }

  std::optional<term> factors() {
    std::vector<term> all;
    bool is_negative = false;
    for (bool divides = false;; divides = advance().kind == symbol::over) {
      is_negative = is_negative != signs();
      const std::optional<term> factor = raised();
      if (!factor) return std::nullopt;
      all.push_back(divides ? terms_.make(power, *factor, minus_one()) : *factor);
      if (next_.kind != symbol::times && next_.kind != symbol::over) break;
    }
    if (is_negative) all.push_back(minus_one());
    return all.size() == 1 ? all.front() : terms_.product_of(std::move(all));
  }

  // Reads any number of them. True if they come to a minus.
  bool signs() {
    bool is_negative = false;
    while (next_.kind == symbol::plus || next_.kind == symbol::minus)
      is_negative = is_negative != (advance().kind == symbol::minus);
    return is_negative;
  }

  std::optional<term> raised() {
    const std::optional<term> base = atom();
    if (!base || !accept(symbol::caret)) return base;
    const token first = next_;
    const bool is_bracketed = accept(symbol::open);
    const bool is_negative = signs();
    constexpr std::string_view integers_only = "an exponent must be written as an integer";
    if (next_.kind != symbol::number) return fail(first, integers_only);
    const std::optional<rational> exponent = number();
    if (!exponent) return std::nullopt;
    if (is_bracketed && next_.kind == symbol::end) return unclosed(first);
    if (exponent->denominator != 1 || (is_bracketed && !accept(symbol::close)))
      return fail(first, integers_only);
    if (next_.kind == symbol::caret) return fail(next_, "a power of a power needs parentheses");
    return terms_.make(power, *base, terms_.number(is_negative ? -*exponent : *exponent));
  }

  std::optional<term> atom() {
    if (next_.kind == symbol::number) {
      const std::optional<rational> value = number();
      return value ? std::optional(terms_.number(*value)) : std::nullopt;
    }
    if (next_.kind == symbol::open) return argument();
    if (next_.kind != symbol::name) return expected("a number, a name or '('");
    const token name = advance();
    if (is_function(name.text)) return call(name);
    if (next_.kind != symbol::open) return terms_.variable(name.text);
    return fail(name, "unknown function " + support::quoted(name.text) +
                          "; there are sin, cos, exp, log and diff, and a product needs '*'");
  }

  std::optional<rational> number() {
    const token word = advance();
    if (word.text.find_first_not_of("0123456789.") != std::string_view::npos ||
        word.text.find('.') != word.text.rfind('.') || word.text == ".") {
      return fail(word, support::quoted(word.text) +
                            " is not a number like 12 or 0.5; a product needs '*'");
    }
    const rational value = decimal_value(word.text);
    if (value.is_number()) return value;
    return fail(word, support::quoted(word.text) + " does not fit a fraction of 64-bit integers");
  }

  static bool is_function(std::string_view name) {
    return name == "sin" || name == "cos" || name == "exp" || name == "log" || name == "diff";
  }

  std::optional<term> call(const token& name) {
    if (next_.kind != symbol::open) return expected("'(' after " + support::quoted(name.text));
    if (name.text == "diff") return derivative();
    const std::optional<term> inside = argument();
    if (!inside) return std::nullopt;
    if (name.text == "sin") return terms_.make(sine, *inside);
    if (name.text == "cos") return terms_.make(cosine, *inside);
    if (name.text == "exp") return terms_.make(exponential, *inside);
    return terms_.make(logarithm, *inside);
  }

  std::optional<term> derivative() {
    const token open = next_;
    const std::optional<term> inside = nested();
    if (!inside) return std::nullopt;
    if (!accept(symbol::comma)) return expected("',' and a variable, as in diff(x^2, x)");
    if (next_.kind != symbol::name || is_function(next_.text)) return expected("a variable");
    const term variable = terms_.variable(advance().text);
    if (accept(symbol::close)) return terms_.make(diff, *inside, variable);
    return next_.kind == symbol::end ? unclosed(open) : expected("')'");
  }

  std::optional<term> argument() {
    const token open = next_;
    const std::optional<term> inside = nested();
    if (!inside || accept(symbol::close)) return inside;
    return next_.kind == symbol::end ? unclosed(open) : expected("an operator or ')'");
  }

  // A '(' and the expression after it.
  std::optional<term> nested() {
    if (depth_ == max_nesting)
      return fail(next_, "nested deeper than the limit of " + std::to_string(max_nesting));
    advance();
    ++depth_;
    const std::optional<term> inside = summands();
    --depth_;
    return inside;
  }

  term minus_one() { return terms_.number(rational{-1}); }

  token advance() { return std::exchange(next_, tokens_.next()); }
  bool accept(symbol kind) {
    if (next_.kind != kind) return false;
    advance();
    return true;
  }

  std::nullopt_t fail(const token& at, std::string_view cause) {
    error_ = {at.column, std::string(cause)};
    return std::nullopt;
  }
  std::nullopt_t unclosed(const token& open) { return fail(open, "this '(' is never closed"); }
  std::nullopt_t expected(const std::string& wanted) {
    const bool is_end = next_.kind == symbol::end;
    return fail(next_, "expected " + wanted + ", not " +
                           (is_end ? "the end of the line" : support::quoted(next_.text)));
  }

  store& terms_;
  tokens tokens_;
  token next_{};
  std::size_t depth_ = 0;
  parse_error error_{};
};

}  // namespace

bool is_blank(std::string_view line) { return tokens(line).next().kind == symbol::end; }

std::variant<term, parse_error> parse(store& terms, std::string_view line) {
  return parser(terms, line).whole_line();
}

}  // namespace algebra
