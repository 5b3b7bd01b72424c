#include "simplify/parser.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <span>
#include <system_error>

#include "support/output.hpp"

namespace simplify {

namespace {

namespace ops = graft::ops;
using arena_traits = graft::ir_traits<term>;

constexpr term no_term(nullptr);

// A short word is *packed* into one number, so that it is compared and hashed in one step. That has
// a 1, and then a byte for each letter.
constexpr std::size_t longest_packed = 7;
constexpr std::uint64_t packed_empty = 1;

constexpr std::uint64_t packed_with(std::uint64_t word, char letter) {
  return word << 8U | static_cast<unsigned char>(letter);
}

// The factor is one that gives each operator a slot of its own.
constexpr std::size_t slot_of(std::uint64_t word) {
  constexpr std::uint64_t factor = 0x5b6e6e307d4beddU;
  return word * factor >> (64U - parser::slot_bits);
}

// Sets of types, for what an operator takes next.
constexpr std::uint8_t an_integer = 1;
constexpr std::uint8_t a_boolean = 2;
constexpr std::uint8_t either_type = an_integer | a_boolean;

}  // namespace

struct parser::operator_syntax {
  std::string_view name;
  std::uint64_t packed = packed_empty;
  // By the number of operands so far, and by whether the last of those is a boolean.
  std::array<std::array<std::uint8_t, 2>, 4> takes{};
  std::uint8_t arity = 0;
  std::uint8_t kind = 0;
  bool binds = false;
  bool compares = false;
};

namespace {

// `operands` has a letter for each: integer, boolean, any, or the same as the one before.
template <auto Op>
constexpr parser::operator_syntax syntax_of(std::string_view operands) {
  parser::operator_syntax syntax{.name = Op.name,
                                 .arity = Op.arity,
                                 .binds = Op == let,
                                 .compares = Op.symbol->has(graft::comparison)};
  for (const char letter : Op.name) syntax.packed = packed_with(syntax.packed, letter);
  for (std::size_t i = 0; i < operands.size(); ++i) {
    const char wanted = operands[i];
    syntax.takes[i].fill(wanted == 'i' ? an_integer : wanted == 'b' ? a_boolean : either_type);
    if (wanted == 's') syntax.takes[i] = {an_integer, a_boolean};
  }
  arena terms;
  std::array<term, Op.arity> any{};
  any.fill(terms.constant(0));
  syntax.kind = arena_traits::kind(terms.make(Op, graft::int_type(), any));
  return syntax;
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

constexpr auto operator_slots = [] {
  std::array<parser::operator_syntax, parser::slot_count> slots{};
  for (const parser::operator_syntax& op : operator_table) slots[slot_of(op.packed)] = op;
  return slots;
}();
static_assert(std::all_of(operator_table.begin(), operator_table.end(), [](const auto& op) {
  return operator_slots[slot_of(op.packed)].name == op.name;
}));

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

inline bool is_name(std::string_view word) {
  const auto fits = [](char letter) { return class_of(letter) == letter_class::name; };
  return !word.empty() && !is_digit(word.front()) && std::ranges::all_of(word, fits) &&
         !is_truth_value(word);
}

std::string operand_count_of(const parser::operator_syntax& op) {
  if (op.binds) return "'let' takes a name, a value and a body";
  return support::quoted(op.name) + " takes " + std::to_string(op.arity) +
         (op.arity == 1 ? " operand" : " operands");
}

}  // namespace

bool is_blank(std::string_view line) {
  const std::size_t first = line.find_first_not_of(" \t");
  return first == std::string_view::npos || line[first] == ';';
}

struct parser::word {
  std::string_view letters;
  std::uint64_t packed;  // 0 if there are too many letters
};

class parser::cursor {
 public:
  // A `;` must follow the text.
  explicit cursor(const char* text) : at_(text) {}

  const char* here() const { return at_; }
  char peek() const { return *at_; }
  bool at_end() const { return peek() == ';' || peek() == '\t'; }

  void advance() { ++at_; }
  void skip_spaces() {
    while (peek() == ' ') ++at_;
  }

  word next_word() {
    const char* const start = at_;
    std::uint64_t packed = packed_empty;
    for (; class_of(peek()) != letter_class::separator; ++at_) packed = packed_with(packed, peek());
    const std::string_view letters(start, at_);
    return {letters, letters.size() <= longest_packed ? packed : 0};
  }

 private:
  const char* at_;
};

// An operand and a `)` are each looked for where one is due, which makes the branches predictable.
std::optional<term> parser::parse(std::string_view line) {
  text_.assign(line).push_back(';');
  frames_.clear();
  boolean_names_.clear();
  recent_words_.fill(packed_empty);
  cursor rest(text_.data() + text_.find_first_not_of(" \t"));
  for (;; rest.skip_spaces()) {
    if (rest.peek() == '(') {
      if (open(rest)) continue;
      return std::nullopt;
    }
    const char* start = rest.here();
    if (class_of(rest.peek()) == letter_class::separator) {
      rest.at_end() ? fail_at_end(start) : fail_to_close(start);
      return std::nullopt;
    }
    term made = atom(rest.next_word());
    if (made == no_term) return std::nullopt;
    for (;; made = close(rest)) {
      if (frames_.empty()) return finish(rest, made);
      if (!accept(made, start)) return std::nullopt;
      if (frames_.back().count != frames_.back().op->arity) break;
      rest.skip_spaces();
      if (rest.peek() != ')') break;
      start = frames_.back().start;
    }
  }
}

std::optional<term> parser::finish(cursor rest, term whole) {
  rest.skip_spaces();
  if (rest.at_end()) return whole;
  rest.peek() == ')' ? fail_to_close(rest.here())
                     : fail(rest.here(), "more text after the expression");
  return std::nullopt;
}

[[gnu::always_inline]] inline bool parser::open(cursor& rest) {
  const char* const start = rest.here();
  rest.advance();
  rest.skip_spaces();
  const word name = rest.next_word();
  if (name.letters.empty()) return fail(rest.here(), "expected an operator after '('");
  const operator_syntax& op = operator_slots[slot_of(name.packed)];
  if (op.packed != name.packed) return fail_word(name.letters, "is not an operator");
  frame& opened = frames_.emplace_back(&op, start);
  if (op.binds) {
    rest.skip_spaces();
    const word bound = rest.next_word();
    if (!is_name(bound.letters))
      return fail(rest.here() - bound.letters.size(), "expected a name after 'let'");
    opened.name = remember(bound, terms_.variable(bound.letters));
    opened.hides_a_boolean = is_boolean(opened.name);
  }
  return true;
}

[[gnu::always_inline]] inline term parser::close(cursor& rest) {
  rest.advance();
  frame& closed = frames_.back();
  const std::span operands(closed.operands.data(), closed.count);
  const graft::scalar_type type = closed.op->compares ? graft::bool_type() : operands.back().type();
  if (closed.op->binds) set_boolean(closed.name, closed.hides_a_boolean);
  const term made = closed.op->binds
                        ? terms_.make(let, type, operands, closed.name.name())
                        : arena_traits::build(closed.op->kind, operands, {operands[0], type});
  frames_.pop_back();
  return made;
}

[[gnu::always_inline]] inline term parser::atom(word read) {
  const std::size_t slot = slot_of(read.packed);
  const bool is_recent = recent_words_[slot] == read.packed;
  const term leaf = is_recent ? recent_leaves_[slot] : remember(read, new_leaf(read.letters));
  if (boolean_names_.empty() || leaf == no_term || !is_boolean(leaf)) return leaf;
  return terms_.variable(read.letters, graft::bool_type());
}

inline term parser::remember(word read, term leaf) {
  if (read.packed == 0) return leaf;
  recent_words_[slot_of(read.packed)] = read.packed;
  return recent_leaves_[slot_of(read.packed)] = leaf;
}

term parser::new_leaf(std::string_view letters) {
  if (is_name(letters)) return terms_.variable(letters);
  if (is_truth_value(letters)) return terms_.constant(letters == "true");
  std::int64_t value = 0;
  const char* const begin = letters.data();
  const char* const end = begin + letters.size();
  const auto [stop, problem] = std::from_chars(begin, end, value);
  if (stop == end && problem == std::errc{}) return terms_.constant(value);
  fail_word(letters, stop != end ? "is not a name or an integer" : "does not fit in 64 bits");
  return no_term;
}

[[gnu::always_inline]] inline bool parser::accept(term operand, const char* start) {
  frame& parent = frames_.back();
  const bool boolean = operand.type().is_boolean();
  const std::uint8_t wanted = parent.op->takes[parent.count][parent.last_is_boolean ? 1 : 0];
  if ((wanted & (boolean ? a_boolean : an_integer)) == 0) return fail_operand(operand, start);
  // Until some name is a boolean, an integer changes nothing.
  if ((boolean || !boolean_names_.empty()) && parent.op->binds && parent.count == 0)
    set_boolean(parent.name, boolean);
  parent.last_is_boolean = boolean;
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
  return fail(at, "missing ')' for the '(' at column " +
                      std::to_string(column_of(frames_.back().start)) +
                      (*at == '\t' ? "; a tab ends the expression" : ""));
}

bool parser::fail_to_close(const char* at) {
  if (frames_.empty()) return fail(at, "this ')' closes nothing");
  return fail(at, "too few operands: " + operand_count_of(*frames_.back().op));
}

bool parser::fail_operand(term operand, const char* start) {
  const operator_syntax& op = *frames_.back().op;
  if (frames_.back().count == op.arity) {
    return fail(start, "too many operands: " + operand_count_of(op));
  }
  return fail(start, support::quoted(op.name) + (operand.type().is_boolean()
                                                     ? " needs an integer here, not a boolean"
                                                     : " needs a boolean here, not an integer"));
}

}  // namespace simplify
