#include "simplify/parser.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <span>
#include <system_error>
#include <utility>

#include "support/output.hpp"

namespace simplify {

struct parser::operator_syntax {
  std::string_view name;
  // A letter for each operand: integer, boolean, any, or the same as the one before.
  std::string_view operands;
  term (*make)(arena& terms, std::span<const term> operands, std::string_view name);
};

namespace {

namespace ops = graft::ops;

template <auto Op>
term make_node(arena& terms, std::span<const term> operands, std::string_view name) {
  const bool compares = Op.symbol->has(graft::comparison);
  return terms.make(Op, compares ? graft::bool_type() : operands.back().type(), operands, name);
}

template <auto Op>
constexpr parser::operator_syntax syntax_of(std::string_view operands) {
  return {Op.name, operands, &make_node<Op>};
}

constexpr std::array operator_table{
    syntax_of<ops::add>("ii"),        syntax_of<ops::sub>("ii"),
    syntax_of<ops::mul>("ii"),        syntax_of<let>("aa"),
    syntax_of<ops::min>("ii"),        syntax_of<ops::div>("ii"),
    syntax_of<ops::max>("ii"),        syntax_of<ops::mod>("ii"),
    syntax_of<ops::select>("bas"),    syntax_of<ops::lt>("ii"),
    syntax_of<ops::le>("ii"),         syntax_of<ops::gt>("ii"),
    syntax_of<ops::ge>("ii"),         syntax_of<ops::eq>("as"),
    syntax_of<ops::ne>("as"),         syntax_of<ops::logical_and>("bb"),
    syntax_of<ops::logical_or>("bb"), syntax_of<ops::logical_not>("b")};

enum class letter_class : std::uint8_t { other, name, separator };

constexpr std::array<letter_class, 256> letter_classes = [] {
  std::array<letter_class, 256> classes{};
  for (const char letter :
       std::string_view("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.$")) {
    classes[static_cast<unsigned char>(letter)] = letter_class::name;
  }
  for (const char letter : std::string_view(" \t();")) {
    classes[static_cast<unsigned char>(letter)] = letter_class::separator;
  }
  return classes;
}();

letter_class class_of(char letter) { return letter_classes[static_cast<unsigned char>(letter)]; }
bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }
bool is_truth_value(std::string_view word) { return word == "true" || word == "false"; }

bool is_name(std::string_view word) {
  return !word.empty() && !is_digit(word.front()) && !is_truth_value(word) &&
         std::all_of(word.begin(), word.end(),
                     [](char letter) { return class_of(letter) == letter_class::name; });
}

std::string operand_count_of(const parser::operator_syntax& op) {
  if (op.name == let.name) return "'let' takes a name, a value and a body";
  const std::size_t count = op.operands.size();
  return support::quoted(op.name) + " takes " + std::to_string(count) +
         (count == 1 ? " operand" : " operands");
}

}  // namespace

bool is_blank(std::string_view line) {
  const std::size_t first = line.find_first_not_of(" \t");
  return first == std::string_view::npos || line[first] == ';';
}

std::optional<term> parser::parse(std::string_view line) {
  text_ = line;
  at_ = std::min(line.find_first_not_of(" \t"), line.size());
  frames_.clear();
  operands_.clear();
  boolean_names_.clear();
  do {
    if (!step()) return std::nullopt;
    skip_spaces();
  } while (!frames_.empty());
  if (at_end()) return operands_.back();
  fail(at_, text_[at_] == ')' ? "this ')' closes nothing" : "more text after the expression");
  return std::nullopt;
}

bool parser::step() {
  if (at_end()) {
    if (frames_.empty()) return fail(at_, "expected an expression");
    const bool tab = at_ < text_.size() && text_[at_] == '\t';
    return fail(at_, "missing ')' for the '(' at column " +
                         std::to_string(frames_.back().start + 1) +
                         (tab ? "; a tab ends the expression" : ""));
  }
  if (text_[at_] == '(') return open();
  return text_[at_] == ')' ? close() : atom();
}

bool parser::open() {
  const std::size_t start = at_++;
  skip_spaces();
  const std::string_view name = word();
  if (name.empty()) return fail(at_, "expected an operator after '('");
  const auto op =
      std::find_if(operator_table.begin(), operator_table.end(), [&](const operator_syntax& known) {
        return known.name.front() == name.front() && known.name == name;
      });
  if (op == operator_table.end()) {
    return fail(at_ - name.size(), "unknown operator " + support::quoted(name));
  }
  frame opened{&*op, start, operands_.size(), term(nullptr), false};
  if (op->name == let.name) {
    skip_spaces();
    const std::string_view bound = word();
    if (!is_name(bound)) return fail(at_ - bound.size(), "expected a name after 'let'");
    opened.name = terms_.variable(bound);
    opened.hides_a_boolean = is_boolean(opened.name);
  }
  frames_.push_back(opened);
  return true;
}

bool parser::close() {
  if (frames_.empty()) return fail(at_, "this ')' closes nothing");
  const frame closed = frames_.back();
  const std::span<const term> operands = std::span(operands_).subspan(closed.first_operand);
  if (operands.size() < closed.op->operands.size()) {
    return fail(at_, "too few operands: " + operand_count_of(*closed.op));
  }
  ++at_;
  const bool binds = closed.name != term(nullptr);
  if (binds) set_boolean(closed.name, closed.hides_a_boolean);
  const term made = closed.op->make(terms_, operands, binds ? closed.name.name() : "");
  operands_.resize(closed.first_operand);
  frames_.pop_back();
  return accept(made, closed.start);
}

bool parser::atom() {
  const std::size_t start = at_;
  const std::string_view letters = word();
  if (is_name(letters)) {
    const term name = terms_.variable(letters);
    return accept(is_boolean(name) ? terms_.variable(letters, graft::bool_type()) : name, start);
  }
  if (is_truth_value(letters)) return accept(terms_.constant(letters == "true"), start);
  std::int64_t value = 0;
  const char* const end = letters.data() + letters.size();
  const auto [stop, problem] = std::from_chars(letters.data(), end, value);
  if (stop != end) return fail(start, support::quoted(letters) + " is not a name or an integer");
  if (problem != std::errc{}) {
    return fail(start, support::quoted(letters) + " does not fit in 64 bits");
  }
  return accept(terms_.constant(value), start);
}

bool parser::accept(term operand, std::size_t start) {
  if (!frames_.empty()) {
    const frame& parent = frames_.back();
    const std::size_t index = operands_.size() - parent.first_operand;
    if (index == parent.op->operands.size()) {
      return fail(start, "too many operands: " + operand_count_of(*parent.op));
    }
    const char wanted = parent.op->operands[index];
    const bool boolean = operand.type().is_boolean();
    if (wanted != 'a' &&
        boolean != (wanted == 's' ? operands_.back().type().is_boolean() : wanted == 'b')) {
      return fail(start, support::quoted(parent.op->name) +
                             (boolean ? " needs an integer here, not a boolean"
                                      : " needs a boolean here, not an integer"));
    }
    if (index == 0 && parent.name != term(nullptr)) set_boolean(parent.name, boolean);
  }
  operands_.push_back(operand);
  return true;
}

std::string_view parser::word() {
  const std::size_t start = at_;
  std::size_t end = start;
  while (end < text_.size() && class_of(text_[end]) != letter_class::separator) ++end;
  at_ = end;
  return text_.substr(start, end - start);
}

void parser::skip_spaces() {
  while (at_ < text_.size() && text_[at_] == ' ') ++at_;
}

bool parser::at_end() const {
  return at_ == text_.size() || text_[at_] == '\t' || text_[at_] == ';';
}

bool parser::is_boolean(term name) const {
  return name.id() < boolean_names_.size() && boolean_names_[name.id()] != 0;
}

void parser::set_boolean(term name, bool boolean) {
  if (boolean == is_boolean(name)) return;
  if (name.id() >= boolean_names_.size()) boolean_names_.resize(std::size_t{name.id()} + 1);
  boolean_names_[name.id()] = boolean ? 1 : 0;
}

bool parser::fail(std::size_t offset, std::string cause) {
  error_ = {offset + 1, std::move(cause)};
  return false;
}

}  // namespace simplify
