// Checks the termination proof on thousands of list rules, which are made at run time: in each
// instance of a rule that it accepts, the result is less by a plain order on terms.
//
// A term's letter is one of
//   S  a list      P  a chain of +      A, Q  those under any_order      + - n(eg)  operators
//   x y  wildcards      X Y  rests      M  a map over its first operand      e  its element
//   0  a constant       v  a variable
#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <graft/check/termination.hpp>

#include "check/algebra.hpp"
#include "support/catch.hpp"
#include "support/random.hpp"

namespace check_tests::list_order {

using graft::detail::syntax;
using support::list;

struct tree {
  char letter;
  std::vector<tree> operands{};

  bool is(std::string_view letters) const { return letters.find(letter) != std::string_view::npos; }
  std::string text() const {
    std::string out{letter};
    for (const tree& operand : operands) (out += ' ') += operand.text();
    return operands.empty() ? out : '(' + out + ')';
  }
};

constexpr graft::associative<ops::add, 0> plus;

void write(const tree& term, std::vector<syntax>& nodes) {
  static constexpr syntax heads[] = {list(x).nodes[0],
                                     plus(x).nodes[0],
                                     any_order(list(x)).nodes[0],
                                     any_order(plus(x)).nodes[0],
                                     (x + y).nodes[0],
                                     (x - y).nodes[0],
                                     (-x).nodes[0],
                                     x.nodes[0],
                                     y.nodes[0],
                                     xs.nodes[0],
                                     ys.nodes[0],
                                     xs.map(z, z).nodes[0],
                                     z.nodes[0],
                                     (x + 0).nodes[2]};
  const std::size_t own = nodes.size();
  nodes.push_back(heads[std::string_view("SPAQ+-nxyXYMe0").find(term.letter)]);
  if (term.is("AQ")) {
    write({term.letter == 'A' ? 'S' : 'P', term.operands}, nodes);
  } else if (term.is("M")) {
    for (const tree& operand : {term.operands[0], tree{'e'}, term.operands[1]})
      write(operand, nodes);
  } else {
    for (const tree& operand : term.operands) write(operand, nodes);
    nodes[own].arity = static_cast<std::uint16_t>(term.operands.size());
  }
  nodes[own].size = static_cast<std::uint16_t>(nodes.size() - own);
}

tree random_term(support::random& dice, std::string_view operators, std::string_view leaves,
                 int depth) {
  if (depth == 0) return {dice.pick(leaves)};
  tree made{dice.pick(operators)};
  const int count = made.is("SPAQ") ? dice.between(1, 3) : made.is("n") ? 1 : 2;
  for (int i = 0; i < count; ++i) {
    const bool is_rest = made.is("SPAQ") && leaves.front() != 'v' && dice.one_in(2);
    made.operands.push_back(is_rest
                                ? tree{dice.one_in(3) ? 'Y' : 'X'}
                                : random_term(dice, operators, leaves, dice.between(0, depth - 1)));
  }
  return made;
}

// A result that is close to the pattern is the hardest to judge.
tree changed(support::random& dice, tree term) {
  if (term.is("XY")) {
    if (dice.one_in(3))
      return {'M', {term, random_term(dice, "n-+P", "eeex0", dice.between(0, 1))}};
    return term;
  }
  if (dice.one_in(8)) return random_term(dice, "SP+-n", "xy0", dice.between(0, 1));
  if (term.is("SPAQ")) term.letter = term.is("SA") != dice.one_in(8) ? 'S' : 'P';
  if (term.operands.empty()) return term;
  const auto some = [&] {
    return term.operands.begin() + dice.between(0, static_cast<int>(term.operands.size()) - 1);
  };
  if (const tree inner = *some(); !inner.is("XY") && dice.one_in(6)) return changed(dice, inner);
  if (dice.one_in(4)) std::iter_swap(some(), term.operands.begin());
  if (term.is("SP") && dice.one_in(8)) term.operands.push_back(tree(*some()));
  if (term.is("SP") && dice.one_in(3)) term.operands.erase(some());
  for (tree& operand : term.operands) operand = changed(dice, operand);
  return term;
}

struct instantiation {
  support::random& dice;
  std::map<char, std::vector<tree>> bound{};
  bool is_matched = true;

  // As many terms as the part stands for. A matched chain has any bracketing.
  std::vector<tree> of(const tree& term, bool is_pattern, bool is_root = false) {
    if (term.is("xyXYe")) return capture(term);
    std::vector<tree> all;
    if (term.is("M")) {
      for (const tree& element : capture(term.operands[0])) {
        bound['e'] = {element};
        all.push_back(of(term.operands[1], false)[0]);
      }
      return all;
    }
    for (const tree& operand : term.operands) {
      if (term.is("AQ") && !operand.is("XY")) continue;
      const std::vector<tree> made = of(operand, is_pattern);
      all.insert(all.end(), made.begin(), made.end());
    }
    for (const tree& operand : term.operands) {
      if (term.is("AQ") && !operand.is("XY"))
        all.insert(all.begin() + dice.between(0, static_cast<int>(all.size())),
                   of(operand, true)[0]);
    }
    if (!term.is("PQ")) return {{term.is("A") ? 'S' : term.letter, all}};
    const auto patterns =
        std::ranges::count_if(term.operands, [](const tree& one) { return !one.is("XY"); });
    if (is_pattern && all.size() < (patterns == 1 && !is_root ? 1U : 2U)) is_matched = false;
    while (all.size() > 1) {
      const auto left =
          all.begin() + (is_pattern ? dice.between(0, static_cast<int>(all.size()) - 2) : 0);
      *left = {'+', {left[0], left[1]}};
      all.erase(left + 1);
    }
    return all.empty() ? std::vector<tree>{{'0'}} : all;
  }

  std::vector<tree> capture(const tree& name) {
    const auto [entry, is_new] = bound.try_emplace(name.letter);
    for (int i = !is_new ? 0 : name.is("XY") ? dice.between(0, 3) : 1; i > 0; --i)
      entry->second.push_back(
          random_term(dice, "S+-n", "v00", dice.one_in(2) ? 0 : dice.between(1, 2)));
    return entry->second;
  }
};

// The weighted path order as the textbooks have it.
struct plain_order {
  struct setting {
    int weight = 2;
    int rank = 0;
    bool backwards = false;
    bool by_heaviest = false;
    bool as_multiset = false;
  };

  explicit plain_order(support::random& dice) : weighs(dice.one_in(2)) {
    order = weighs ? graft::knuth_bendix_order() : graft::path_order();
    const auto vary = [&](char letter, auto op) {
      const auto rank = static_cast<int>(settings.size());
      setting& own = settings[letter] = {dice.between(0, 2), rank, !dice.one_in(3),
                                         op.arity > 0 && dice.one_in(5), dice.one_in(3)};
      order = order.weight(op, static_cast<std::uint16_t>(own.weight)).precedence(op);
      order = own.backwards ? order.right_to_left(op) : order.left_to_right(op);
      if constexpr (op.arity > 0) order = own.by_heaviest ? order.by_heaviest_operand(op) : order;
      if (own.as_multiset) order = order.as_multiset(op);
      own.weight += op.arity > 0 ? 0 : 1;
    };
    for (std::string left = "S+-n"; !left.empty();) {
      const char next = dice.pick(left);
      std::erase(left, next);
      if (next == 'S') vary(next, list);
      if (next == '+') vary(next, ops::add);
      if (next == '-') vary(next, ops::sub);
      if (next == 'n') vary(next, ops::neg);
    }
  }

  int weight(const tree& term) const {
    const setting& own = settings.at(term.letter);
    int below = 0;
    for (const tree& operand : term.operands)
      below = own.by_heaviest ? std::max(below, weight(operand)) : below + weight(operand);
    return own.weight + below;
  }

  // The order is total, but for constants and the operands of a multiset.
  int compare(const tree& left, const tree& right) const {
    if (weighs && weight(left) != weight(right)) return weight(left) - weight(right);
    for (const tree& operand : left.operands) {
      if (compare(operand, right) >= 0) return 1;
    }
    for (const tree& operand : right.operands) {
      if (compare(left, operand) <= 0) return -1;
    }
    const setting& own = settings.at(left.letter);
    if (left.letter != right.letter) return own.rank - settings.at(right.letter).rank;
    std::vector<tree> sides[] = {left.operands, right.operands};
    const int surplus = static_cast<int>(sides[0].size()) - static_cast<int>(sides[1].size());
    if (surplus != 0 && !own.as_multiset) return surplus;
    for (std::vector<tree>& side : sides) {
      if (own.backwards) std::ranges::reverse(side);
      if (own.as_multiset)
        std::ranges::sort(
            side, [&](const tree& one, const tree& other) { return compare(one, other) > 0; });
    }
    for (std::size_t i = 0; i < std::min(sides[0].size(), sides[1].size()); ++i) {
      if (const int found = compare(sides[0][i], sides[1][i]); found != 0) return found;
    }
    return surplus;
  }

  bool weighs;
  graft::reduction_order order{};
  std::map<char, setting> settings{{'0', {1, -1}}, {'v', {2, 0}}};
};

TEST_CASE("each instance of a generated list rule that is proved to terminate gets smaller") {
  support::random dice(3);
  std::size_t accepted = 0;
  std::size_t comparisons = 0;
  std::size_t seen_to_grow = 0;
  for (int round = 0; round < 6000; ++round) {
    const plain_order plain(dice);
    const tree pattern = random_term(dice, "SPPAQ+n-", "xy0", 2);
    const tree result = changed(dice, pattern);
    std::vector<syntax> nodes;
    write(pattern, nodes);
    write(result, nodes);
    const graft::detail::check::heap_rule lowered(nodes.data(), static_cast<int>(nodes.size()));
    if (lowered.problem.what != graft::detail::mistake::none || lowered.rests == 0) continue;
    const bool is_proved = orient_variants(lowered, plain.order.settings, 0, 1).found ==
                           graft::detail::check::orientation::smaller;
    accepted += is_proved ? 1 : 0;
    for (int trial = 0; trial < (is_proved ? 8 : 1); ++trial) {
      instantiation captures{dice};
      const tree before = captures.of(pattern, true, true)[0];
      const tree after = captures.of(result, false)[0];
      if (!captures.is_matched) continue;
      const bool shrinks = plain.compare(before, after) > 0;
      if (is_proved && !shrinks)
        FAIL("round " << round << ": " << pattern.text() << " -> " << result.text() << " takes "
                      << before.text() << " to " << after.text());
      comparisons += is_proved ? 1 : 0;
      seen_to_grow += shrinks ? 0 : 1;
    }
  }
  CHECK(accepted >= 650);
  CHECK(comparisons >= 4000);
  CHECK(seen_to_grow >= 600);  // among the other rules, so this test can see a fault
}

}  // namespace check_tests::list_order
