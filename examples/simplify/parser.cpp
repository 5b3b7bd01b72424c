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
  term (*make)(arena& terms, std::span<const term> operands, std::string_view name);
};

namespace {

namespace ops = graft::ops;

constexpr term no_term(nullptr);

template <auto Op>
term make_node(arena& terms, std::span<const term> operands, std::string_view name) {
  const bool compares = Op.symbol->has(graft::comparison);
  return terms.make(Op, compares ? graft::bool_type() : operands.back().type(), operands, name);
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
  text_[at_] == ')' ? fail_to_close() : fail(at_, "more text after the expression");
  return std::nullopt;
}

inline bool parser::step() {
  if (at_end()) return fail_at_end();
  if (text_[at_] == '(') return open();
  const std::size_t start = text_[at_] == ')' && !frames_.empty() ? frames_.back().start : at_;
  const term made = text_[at_] == ')' ? close() : atom();
  return made != no_term && accept(made, start);
}

inline bool parser::open() {
  const std::size_t start = at_++;
  skip_spaces();
  const std::string_view name = next_word().letters;
  if (name.empty()) return fail(at_, "expected an operator after '('");
  const operator_syntax* op = find_operator(name);
  if (op == nullptr) return fail_word(name, "is not an operator");
  frame& opened = frames_.emplace_back();
  opened.op = op;
  opened.start = start;
  opened.first_operand = operands_.size();
  if (op->binds) {
    skip_spaces();
    const word bound = next_word();
    if (!bound.is_name) return fail(at_ - bound.letters.size(), "expected a name after 'let'");
    opened.name = terms_.variable(bound.letters);
    opened.hides_a_boolean = is_boolean(opened.name);
  }
  return true;
}

inline term parser::close() {
  if (frames_.empty() ||
      operands_.size() - frames_.back().first_operand < frames_.back().op->operands.size()) {
    fail_to_close();
    return no_term;
  }
  ++at_;
  const frame& closed = frames_.back();
  if (closed.op->binds) set_boolean(closed.name, closed.hides_a_boolean);
  const term made = closed.op->make(terms_, std::span(operands_).subspan(closed.first_operand),
                                    closed.op->binds ? closed.name.name() : std::string_view{});
  operands_.resize(closed.first_operand);
  frames_.pop_back();
  return made;
}

inline term parser::atom() {
  const auto [letters, is_name] = next_word();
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

inline bool parser::accept(term operand, std::size_t start) {
  if (!frames_.empty()) {
    const frame& parent = frames_.back();
    const std::size_t index = operands_.size() - parent.first_operand;
    if (index == parent.op->operands.size()) return fail_operand(operand, start);
    const char wanted = parent.op->operands[index];
    const bool boolean = operand.type().is_boolean();
    if (wanted != 'a' &&
        boolean != (wanted == 's' ? operands_.back().type().is_boolean() : wanted == 'b')) {
      return fail_operand(operand, start);
    }
    if (parent.op->binds && index == 0) set_boolean(parent.name, boolean);
  }
  operands_.push_back(operand);
  return true;
}

inline parser::word parser::next_word() {
  const std::size_t start = at_;
  std::size_t end = start;
  while (end < text_.size() && class_of(text_[end]) == letter_class::name) ++end;
  const std::size_t name_end = end;
  while (end < text_.size() && class_of(text_[end]) != letter_class::separator) ++end;
  at_ = end;
  const std::string_view letters(text_.data() + start, end - start);
  return {letters,
          end == name_end && end != start && !is_digit(letters[0]) && !is_truth_value(letters)};
}

inline void parser::skip_spaces() {
  while (at_ < text_.size() && text_[at_] == ' ') ++at_;
}

inline bool parser::at_end() const {
  return at_ == text_.size() || text_[at_] == '\t' || text_[at_] == ';';
}

inline bool parser::is_boolean(term name) const {
  return name.id() < boolean_names_.size() && boolean_names_[name.id()] != 0;
}

void parser::set_boolean(term name, bool boolean) {
  if (boolean == is_boolean(name)) return;
  if (name.id() >= boolean_names_.size()) boolean_names_.resize(std::size_t{name.id()} + 1);
  boolean_names_[name.id()] = boolean ? 1 : 0;
}

bool parser::fail(std::size_t offset, std::string_view cause) {
  error_ = {offset + 1, std::string(cause)};
  return false;
}

// The word has just been read.
bool parser::fail_word(std::string_view letters, std::string_view complaint) {
  return fail(at_ - letters.size(), support::quoted(letters) + ' ' + std::string(complaint));
}

bool parser::fail_at_end() {
  if (frames_.empty()) return fail(at_, "expected an expression");
  const bool tab = at_ < text_.size() && text_[at_] == '\t';
  return fail(at_, "missing ')' for the '(' at column " + std::to_string(frames_.back().start + 1) +
                       (tab ? "; a tab ends the expression" : ""));
}

bool parser::fail_to_close() {
  if (frames_.empty()) return fail(at_, "this ')' closes nothing");
  return fail(at_, "too few operands: " + operand_count_of(*frames_.back().op));
}

bool parser::fail_operand(term operand, std::size_t start) {
  const operator_syntax& op = *frames_.back().op;
  if (operands_.size() - frames_.back().first_operand == op.operands.size()) {
    return fail(start, "too many operands: " + operand_count_of(op));
  }
  return fail(start, support::quoted(op.name) + (operand.type().is_boolean()
                                                     ? " needs an integer here, not a boolean"
                                                     : " needs a boolean here, not an integer"));
}

}  // namespace simplify
