// Rules that are made at run time, from terms in prefix notation with one letter for each node.
//
//   + - * / % m(in) ~ n(eg) a(bs) l(eft shift) r(ight shift)   operators
//   M  comm(min(...))    x y  wildcards    c  a constant    0 1 2  literals    F  fold(1 - c)
#pragma once

#include <cstddef>
#include <iterator>
#include <string>
#include <string_view>
#include <vector>

#include <graft/check/detail/rule_table.hpp>

#include "check/algebra.hpp"
#include "support/random.hpp"

namespace check_tests {

inline int arity_of(char letter) {
  if (std::string_view("+-*/%mMlr").find(letter) != std::string_view::npos) return 2;
  return letter == '~' || letter == 'n' || letter == 'a' ? 1 : 0;
}

// Where the subterm that starts at `at` ends.
inline std::size_t end_of(std::string_view term, std::size_t at) {
  for (int open = 1; open > 0; ++at) open += arity_of(term[at]) - 1;
  return at;
}

inline std::string random_term(support::random& dice, std::string_view operators,
                               std::string_view leaves, int operator_count) {
  if (operator_count == 0) return {dice.pick(leaves)};
  std::string term{dice.pick(operators)};
  const int first =
      arity_of(term[0]) == 1 ? operator_count - 1 : dice.between(0, operator_count - 1);
  term += random_term(dice, operators, leaves, first);
  if (arity_of(term[0]) == 2)
    term += random_term(dice, operators, leaves, operator_count - 1 - first);
  return term;
}

struct written_rule {
  std::string pattern;
  std::string result;
  bool x_is_no_constant = false;
};

class written_set {
 public:
  explicit written_set(const std::vector<written_rule>& rules) {
    for (const written_rule& one : rules) {
      const auto first = static_cast<int>(nodes_.size());
      write(one.pattern);
      write(one.result);
      // The clause follows a pattern and a result of one node each.
      static constexpr auto guarded = rule<"">(x, x).when(!is_constant(x));
      if (one.x_is_no_constant)
        nodes_.insert(nodes_.end(), guarded.nodes + 2, std::end(guarded.nodes));
      const int size = static_cast<int>(nodes_.size()) - first;
      entries_.push_back({{"generated", "", 0}, 0, first, size, 0, graft::optimise::automatic});
    }
  }

  graft::detail::check::rule_table table() const {
    return {entries_.data(), nodes_.data(), static_cast<int>(entries_.size())};
  }

 private:
  template <class Expression>
  void append(const Expression& part) {
    for (const graft::detail::syntax& node : part.nodes) nodes_.push_back(node);
  }

  void write(std::string_view term) {
    if (term[0] == 'x') return append(x);
    if (term[0] == 'y') return append(y);
    if (term[0] == 'c') return append(c0);
    if (term[0] == 'F') return append(fold(1 - c0));
    if (arity_of(term[0]) == 0) return nodes_.push_back(graft::detail::leaf_for(term[0] - '0'));
    static constexpr graft::detail::syntax heads[] = {
        (x + y).nodes[0],  (x - y).nodes[0],  (x * y).nodes[0],   (x / y).nodes[0],
        (x % y).nodes[0],  (~x).nodes[0],     (-x).nodes[0],      abs(x).nodes[0],
        (x << y).nodes[0], (x >> y).nodes[0], min(x, y).nodes[0], comm(min(x, y)).nodes[0]};
    const std::size_t head = nodes_.size();
    nodes_.push_back(heads[std::string_view("+-*/%~nalrmM").find(term[0])]);
    if (term[0] == 'M') {
      write('m' + std::string(term.substr(1)));
    } else {
      write(term.substr(1));
      if (arity_of(term[0]) == 2) write(term.substr(end_of(term, 1)));
    }
    nodes_[head].size = static_cast<std::uint16_t>(nodes_.size() - head);
  }

  std::vector<graft::detail::rule_entry> entries_;
  std::vector<graft::detail::syntax> nodes_;
};

// A rule whose result uses only what its pattern binds.
inline written_rule random_rule(support::random& dice, std::string_view operators, int size) {
  written_rule made{random_term(dice, operators, "xxyc01", dice.between(1, size)), {}};
  std::string leaves = "01";
  for (const char letter : made.pattern) {
    if (letter == 'x' || letter == 'y') leaves.append(2, letter);
    if (letter == 'c') leaves += "cF";
  }
  made.result = random_term(dice, operators, leaves, dice.between(0, size));
  for (char& letter : made.result) letter = letter == 'M' ? 'm' : letter;
  return made;
}

}  // namespace check_tests
