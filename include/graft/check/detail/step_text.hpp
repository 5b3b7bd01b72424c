// The matcher's steps in words, for the view of the decision tree.
#pragma once

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include <graft/check/detail/plain_pattern.hpp>
#include <graft/match/detail/steps.hpp>

namespace graft::detail::check {

// Whether an operand pattern of a list stands there.
inline bool is_item(const variant& pattern, int at) {
  return at != 0 &&
         pattern.positions[at].index >= pattern.positions[pattern.positions[at].parent].arity;
}

inline std::string path_to(const variant& pattern, int at) {
  if (at == 0) return "root";
  const position& here = pattern.positions[at];
  if (is_item(pattern, at)) {
    std::string path = "#";
    std::uint64_t number = 0;
    for (int earlier = at; earlier > 0; --earlier) number += is_item(pattern, earlier) ? 1 : 0;
    append_digits(path, number);
    return path;
  }
  std::string path = here.parent == 0 ? "@" : path_to(pattern, here.parent) + '.';
  append_digits(path, static_cast<std::uint64_t>(here.index));
  return path;
}

// Empty for a step that tests nothing.
inline std::string test_of(const variant& pattern, const match_step& step) {
  const position& here = pattern.positions[step.at];
  std::string test = path_to(pattern, step.at);
  switch (step.kind) {
    case step_kind::load:
      return {};
    case step_kind::is:
      return test.append(" is ").append(here.op->name);
    case step_kind::count:
      if (step.open_ended && step.number == 0) return {};
      append_digits(test += step.open_ended ? " has at least " : " has ", step.number);
      return test += " operands";
    case step_kind::literal:
      append_scalar(test += " = ", here.literal());
      return test;
    case step_kind::pure:
      return test += " has no effects";
    default:
      return test + " = " + path_to(pattern, step.other);
  }
}

// A line for each item of a variant's lists, in the order of the search, with that item's tests.
class list_step_writer {
 public:
  list_step_writer(const resolved::rule& rule, const variant& pattern)
      : rule_(rule), pattern_(pattern) {}

  std::vector<std::string> run() {
    add_lists(0);
    return std::move(lines_);
  }

 private:
  // Those at the position, and at the fixed places below it.
  void add_lists(int at) {
    const position& here = pattern_.positions[at];
    for (int i = 0; i < here.arity; ++i) add_lists(here.first + i);
    if (!here.open_ended()) return;
    const resolved::list_pattern& list = pattern_.lists[here.list];
    const std::string path = path_to(pattern_, at);
    if (is_chain(*list.op))
      lines_.push_back("flatten the " + std::string(list.op->name) + " at " + path);
    const auto items = pattern_.items_at(at);
    bool is_closed = false;
    for (const resolved::list_item& item : items) {
      is_closed = item.rest != none && &item + 1 == items.end();
      if (item.rest == none) {
        add_operand(item.position,
                    (list.any_order ? " = any operand of " : " = the next of ") + path);
        continue;
      }
      const char* run = list.any_order ? "the others of "
                        : is_closed    ? "the rest of "
                                       : "any run of ";
      if (item.repeats && !is_closed) run = "the next of ";
      lines_.push_back(std::string(rule_.slot_table[item.rest].name->name) +
                       (item.repeats ? " again = " : " = ") + run + path);
    }
    if (!is_closed) lines_.push_back("nothing is left of " + path);
  }

  void add_operand(int at, const std::string& source) {
    std::string line = path_to(pattern_, at) + source;
    append_tests(line, at);
    lines_.push_back(std::move(line));
    add_lists(at);
  }

  void append_tests(std::string& line, int at) const {
    const position& here = pattern_.positions[at];
    const auto append = [&](step_kind kind, int other) {
      match_step step{};
      step.kind = kind;
      step.at = static_cast<std::uint8_t>(at);
      step.other = static_cast<std::uint8_t>(other);
      step.number = static_cast<std::uint8_t>(here.arity);
      step.open_ended = here.open_ended();
      if (const std::string test = test_of(pattern_, step); !test.empty()) (line += ", ") += test;
    };
    if (here.op->id != 0) append(step_kind::is, 0);
    if (here.op->arity == variadic) append(step_kind::count, 0);
    if (here.has_literal) append(step_kind::literal, 0);
    for (int i = 0; i < pattern_.all_equalities; ++i) {
      const equality& same = pattern_.equalities[i];
      if (same.second == at && same.how != sameness::renamed) append(step_kind::equal, same.first);
    }
    for (int i = 0; i < here.arity; ++i) append_tests(line, here.first + i);
  }

  const resolved::rule& rule_;
  const variant& pattern_;
  std::vector<std::string> lines_;
};

}  // namespace graft::detail::check
