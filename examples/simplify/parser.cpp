#include "simplify/parser.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <span>
#include <system_error>

#include "support/output.hpp"

namespace simplify {

struct parser::operator_syntax {
  std::string_view name;
  // A letter for each operand: integer, boolean, any, or the same as the one before.
  std::string_view operands;
  bool binds;
  term (*make)(arena& terms, const term* operands, term name);
};

namespace {

namespace ops = graft::ops;

constexpr term no_term(nullptr);

template <auto Op>
[[gnu::flatten]] term make_node(arena& terms, const term* first, term name) {
  const std::span<const term, Op.arity> operands(first, Op.arity);
  const bool compares = Op.symbol->has(graft::comparison);
  return terms.make(Op, compares ? graft::bool_type() : operands.back().type(), operands,
                    Op == let ? name.name() : std::string_view{});
}

template <auto Op>
constexpr parser::operator_syntax syntax_of(std::string_view operands) {
  return {Op.name, operands, Op == let, &make_node<Op>};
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

// Each operator has a slot of its own, so one comparison finds it.
constexpr std::size_t slot_count = 64;

constexpr std::size_t slot_of(std::string_view name) {
  return (static_cast<std::size_t>(name.front()) * 1 + static_cast<std::size_t>(name.back()) +
          name.size() * 6) %
         slot_count;
}

constexpr auto operator_slots = [] {
  std::array<parser::operator_syntax, slot_count> slots{};
  for (const parser::operator_syntax& op : operator_table) slots[slot_of(op.name)] = op;
  return slots;
}();
static_assert(std::all_of(operator_table.begin(), operator_table.end(), [](const auto& op) {
  return operator_slots[slot_of(op.name)].name == op.name;
}));

const parser::operator_syntax* find_operator(std::string_view name) {
  const parser::operator_syntax& op = operator_slots[slot_of(name)];
  // Not `==`, whose call to `memcmp` costs more than these few letters.
  const auto [own, given] = std::mismatch(op.name.begin(), op.name.end(), name.begin(), name.end());
  return own == op.name.end() && given == name.end() ? &op : nullptr;
}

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
inline bool is_truth_value(std::string_view word) { return word == "true" || word == "false"; }

std::string operand_count_of(const parser::operator_syntax& op) {
  if (op.binds) return "'let' takes a name, a value and a body";
  const std::size_t count = op.operands.size();
  return support::quoted(op.name) + " takes " + std::to_string(count) +
         (count == 1 ? " operand" : " operands");
}

}  // namespace

bool is_blank(std::string_view line) {
  const std::size_t first = line.find_first_not_of(" \t");
  return first == std::string_view::npos || line[first] == ';';
}

class parser::cursor {
 public:
  struct word {
    std::string_view letters;
    bool is_name;
  };

  explicit cursor(std::string_view text) : at_(text.data()), end_(at_ + text.size()) {}

  const char* here() const { return at_; }
  // The end of the line reads as a `;`.
  char peek() const { return at_ != end_ ? *at_ : ';'; }
  bool at_end() const { return peek() == ';' || peek() == '\t'; }

  void advance() { ++at_; }
  void skip_spaces() {
    while (peek() == ' ') ++at_;
  }

  std::string_view next_letters() {
    const char* const start = at_;
    while (class_of(peek()) != letter_class::separator) ++at_;
    return {start, at_};
  }

  word next_word() {
    const char* const start = at_;
    while (class_of(peek()) == letter_class::name) ++at_;
    const bool is_plain = next_letters().empty();
    const std::string_view letters(start, at_);
    return {letters, is_plain && at_ != start && !is_digit(*start) && !is_truth_value(letters)};
  }

 private:
  const char* at_;
  const char* end_;
};

[[gnu::flatten]] std::optional<term> parser::parse(std::string_view line) {
  text_ = line;
  frames_.clear();
  boolean_names_.clear();
  cursor rest(line.substr(std::min(line.find_first_not_of(" \t"), line.size())));
  for (;; rest.skip_spaces()) {
    const char* start = rest.here();
    term made = no_term;
    if (rest.peek() == '(') {
      if (open(rest)) continue;
    } else if (rest.peek() == ')') {
      if (!frames_.empty()) start = frames_.back().start;
      made = close(rest);
    } else if (rest.at_end()) {
      fail_at_end(start);
    } else {
      made = atom(rest);
    }
    if (made == no_term) return std::nullopt;
    if (!frames_.empty()) {
      if (accept(made, start)) continue;
      return std::nullopt;
    }
    rest.skip_spaces();
    if (rest.at_end()) return made;
    rest.peek() == ')' ? fail_to_close(rest.here())
                       : fail(rest.here(), "more text after the expression");
    return std::nullopt;
  }
}

inline bool parser::open(cursor& rest) {
  const char* const start = rest.here();
  rest.advance();
  rest.skip_spaces();
  const std::string_view name = rest.next_letters();
  if (name.empty()) return fail(rest.here(), "expected an operator after '('");
  const operator_syntax* op = find_operator(name);
  if (op == nullptr) return fail_word(name, "is not an operator");
  frame& opened = frames_.emplace_back();
  opened.op = op;
  opened.start = start;
  if (op->binds) {
    rest.skip_spaces();
    const cursor::word bound = rest.next_word();
    if (!bound.is_name)
      return fail(rest.here() - bound.letters.size(), "expected a name after 'let'");
    opened.name = terms_.variable(bound.letters);
    opened.hides_a_boolean = is_boolean(opened.name);
  }
  return true;
}

inline term parser::close(cursor& rest) {
  if (frames_.empty() || frames_.back().count < frames_.back().op->operands.size()) {
    fail_to_close(rest.here());
    return no_term;
  }
  rest.advance();
  const frame& closed = frames_.back();
  if (closed.op->binds) set_boolean(closed.name, closed.hides_a_boolean);
  const term made = closed.op->make(terms_, closed.operands.data(), closed.name);
  frames_.pop_back();
  return made;
}

inline term parser::atom(cursor& rest) {
  const auto [letters, is_name] = rest.next_word();
  if (is_name) {
    const term name = terms_.variable(letters);
    return is_boolean(name) ? terms_.variable(letters, graft::bool_type()) : name;
  }
  if (is_truth_value(letters)) return terms_.constant(letters == "true");
  std::int64_t value = 0;
  const char* const begin = letters.data();
  const char* const end = begin + letters.size();
  const auto [stop, problem] = std::from_chars(begin, end, value);
  if (stop == end && problem == std::errc{}) return terms_.constant(value);
  fail_word(letters, stop != end ? "is not a name or an integer" : "does not fit in 64 bits");
  return no_term;
}

inline bool parser::accept(term operand, const char* start) {
  frame& parent = frames_.back();
  const std::size_t index = parent.count;
  if (index == parent.op->operands.size()) return fail_operand(operand, start);
  const char wanted = parent.op->operands[index];
  const bool boolean = operand.type().is_boolean();
  if (wanted != 'a' &&
      boolean != (wanted == 's' ? parent.operands[index - 1].type().is_boolean() : wanted == 'b')) {
    return fail_operand(operand, start);
  }
  if (parent.op->binds && index == 0) set_boolean(parent.name, boolean);
  parent.operands[parent.count++] = operand;
  return true;
}

inline bool parser::is_boolean(term name) const {
  return name.id() < boolean_names_.size() && boolean_names_[name.id()] != 0;
}

void parser::set_boolean(term name, bool boolean) {
  if (boolean == is_boolean(name)) return;
  if (name.id() >= boolean_names_.size()) boolean_names_.resize(std::size_t{name.id()} + 1);
  boolean_names_[name.id()] = boolean ? 1 : 0;
}

std::size_t parser::column_of(const char* at) const {
  return static_cast<std::size_t>(at - text_.data()) + 1;
}

bool parser::fail(const char* at, std::string_view cause) {
  error_ = {column_of(at), std::string(cause)};
  return false;
}

bool parser::fail_word(std::string_view letters, std::string_view complaint) {
  return fail(&letters.front(), support::quoted(letters) + ' ' + std::string(complaint));
}

bool parser::fail_at_end(const char* at) {
  if (frames_.empty()) return fail(at, "expected an expression");
  const bool tab = column_of(at) <= text_.size() && *at == '\t';
  return fail(at, "missing ')' for the '(' at column " +
                      std::to_string(column_of(frames_.back().start)) +
                      (tab ? "; a tab ends the expression" : ""));
}

bool parser::fail_to_close(const char* at) {
  if (frames_.empty()) return fail(at, "this ')' closes nothing");
  return fail(at, "too few operands: " + operand_count_of(*frames_.back().op));
}

bool parser::fail_operand(term operand, const char* start) {
  const operator_syntax& op = *frames_.back().op;
  if (frames_.back().count == op.operands.size()) {
    return fail(start, "too many operands: " + operand_count_of(op));
  }
  return fail(start, support::quoted(op.name) + (operand.type().is_boolean()
                                                     ? " needs an integer here, not a boolean"
                                                     : " needs a boolean here, not an integer"));
}

}  // namespace simplify
