#include <map>
#include <set>
#include <string>
#include <vector>

#include <graft/check/termination.hpp>

#include "check/written_rules.hpp"
#include "support/catch.hpp"

namespace check_tests::termination {

using graft::rule_status;
using support::list;

static_assert(graft::terminates<algebra>);

constexpr graft::op_list<"extremum", ops::min, ops::max> extremum;

constexpr auto oriented = graft::rules(
    rule<"outwards">(comm((x + c0) + y), (x + y) + c0).when(!(is_constant(y) || c0 == 0)),
    rule<"scale">((x + c0) * c1, x* c1 + fold(c0 * c1)), rule<"mirror">(x > y, y < x),
    rule<"lift">(extremum(x + c0, c1), extremum(x, c2) + c0).with(c2, c1 - c0),
    rule<"arms">(x % c0, choose(arm(c0 == 1, 0), (x & fold(c0 - 1)).when(c0 == 2))),
    rule<"whole">(as(z, x / y) - z, like(z, x, y)), rule<"signs">(abs(maybe(-x)) * 1, abs(x)),
    rule<"flatten">(list(list(xs), ys), list(xs, ys)), rule<"drop">(list(0, xs), list(xs)));
static_assert(graft::terminates<oriented>);

constexpr auto doubtful = graft::rules(
    rule<"swap">(c0 + x, x + c0), rule<"either-way">(c0* x, x* c0).when(!is_constant(x) || c0 > 0),
    rule<"commuted">(comm(min(x + y, z)), min(z + y, x)), rule<"repeat">(-(-(-x)), x - x),
    rule<"count">(x << c0, x << fold(c0 + 1)), rule<"rotate">(list(x, xs), list(xs, x)),
    rule<"twice">(list(list(xs)), list(xs, xs)), rule<"shared">(~~~~x, as(y, ~x) ^ y),
    rule<"second-arm">(x % c0, choose(x.when(c0 > 0), (x % c0 % c0).when(c0 < 0))),
    rule<"computed">(x / y, [](const auto& m) { return m[x]; }));

TEST_CASE("termination names the rules that it cannot orient") {
  const graft::check_report report = graft::check_termination<doubtful>();
  CHECK(report.count(rule_status::unknown) == doubtful.size() - 1);
  CHECK(report.find("computed")->status == rule_status::not_expressible);
  CHECK(report.find("swap")->detail == "(+ x c0) may not be smaller than (+ c0 x)");
  CHECK(graft::detail::check::unoriented_in<doubtful, graft::detail::check::default_order>.view() ==
        "swap, either-way, commuted, repeat, count, rotate, twice, shared, second-arm, computed");
}

constexpr auto computes = graft::rules(rule<"computed">(x / y, [](const auto& m) { return m[x]; }));
constexpr auto on_trust = graft::knuth_bendix_order().vouch_for("computed", "it gives an operand");
static_assert(graft::terminates<computes, on_trust>);

TEST_CASE("a rule that is vouched for has passed, and is not proved") {
  const graft::check_report report = graft::check_termination<computes>(on_trust);
  CHECK(report.all_passed());
  CHECK_FALSE(report.all_proved());
  CHECK(report.verdicts[0].detail == "it gives an operand");
  CHECK(graft::check_termination<algebra>(on_trust).error == "vouch_for names no rule: computed");
}

constexpr auto expands = graft::rules(
    rule<"distribute">(x * (y + z), x* y + x * z), rule<"negate">(x <= y, !(y < x)),
    rule<"split">(min(x, y) < z, x < z || y < z), rule<"right">((x + y) + z, x + (y + z)));

TEST_CASE("each setting of an order orients its own kind of rule") {
  const auto proved = [](const graft::reduction_order& order) {
    std::string names;
    for (const graft::rule_verdict& verdict : graft::check_termination<expands>(order).verdicts) {
      if (verdict.status == rule_status::proved) names.append(verdict.rule.name) += ' ';
    }
    return names;
  };
  constexpr auto usual = graft::knuth_bendix_order();
  CHECK(proved(usual).empty());
  CHECK(proved(usual.weight(ops::le, 2)) == "negate ");
  CHECK(proved(usual.weight(ops::le, 2).precedence(ops::logical_not, ops::le)).empty());
  CHECK(proved(usual.by_heaviest_operand(ops::logical_or)) == "split ");
  CHECK(proved(usual.left_to_right(ops::add)) == "right ");
  CHECK(proved(graft::path_order().left_to_right(ops::add)) == "distribute negate split right ");
}

// A slow rewriter that follows every rule at every position, and looks for a term that comes back.
class loop_search {
 public:
  explicit loop_search(const std::vector<written_rule>& rules) : rules_(rules) {}

  bool loops_from(const std::string& term) {
    for (const std::string& earlier : path_) {
      if (term.find(earlier) != std::string::npos) return true;
    }
    if (term.size() > 13 || seen_.size() > 40 || !seen_.insert(term).second) return false;
    path_.push_back(term);
    for (std::size_t at = 0; at < term.size(); ++at) {
      for (const std::string& result : results(term.substr(at, end_of(term, at) - at))) {
        if (loops_from(term.substr(0, at) + result + term.substr(end_of(term, at)))) return true;
      }
    }
    path_.pop_back();
    return false;
  }

  using captures = std::map<char, std::string>;

  static std::string instance(std::string_view term, const captures& bound) {
    std::string out;
    for (const char letter : term) {
      if (letter == 'F') {
        out += bound.at('c') == "0" ? '1' : '0';
      } else {
        out +=
            bound.contains(letter) ? bound.at(letter) : std::string{letter == 'M' ? 'm' : letter};
      }
    }
    return out;
  }

 private:
  // Both are sequences of terms.
  static void match(const std::string& pattern, const std::string& term, captures bound,
                    std::vector<captures>& found) {
    if (pattern.empty()) return found.push_back(bound);
    const char head = pattern[0];
    if (head == 'x' || head == 'y' || head == 'c') {
      const std::string part = term.substr(0, end_of(term, 0));
      if (head == 'c' && part != "0" && part != "1") return;
      if (bound.emplace(head, part).first->second == part)
        match(pattern.substr(1), term.substr(part.size()), bound, found);
    } else if ((head == 'M' ? 'm' : head) == term[0]) {
      match(pattern.substr(1), term.substr(1), bound, found);
      if (head != 'M') return;
      const std::size_t middle = end_of(term, 1);
      const std::size_t end = end_of(term, middle);
      match(pattern.substr(1),
            term.substr(middle, end - middle) + term.substr(1, middle - 1) + term.substr(end),
            bound, found);
    }
  }

  std::vector<std::string> results(const std::string& term) const {
    std::vector<std::string> all;
    for (const written_rule& one : rules_) {
      if ((one.pattern[0] == 'M' ? 'm' : one.pattern[0]) != term[0]) continue;
      std::vector<captures> found;
      match(one.pattern, term, {}, found);
      for (captures& bound : found) {
        if (!one.x_is_no_constant || (bound['x'] != "0" && bound['x'] != "1"))
          all.push_back(instance(one.result, bound));
      }
    }
    return all;
  }

  const std::vector<written_rule>& rules_;
  std::vector<std::string> path_;
  std::set<std::string> seen_;
};

bool loops(const std::vector<written_rule>& rules, support::random& dice) {
  for (const written_rule& one : rules) {
    // A rule that repeats a wildcard loops when that holds a part of its own pattern.
    std::vector<std::string> fillers{"p", "0", "1", "np"};
    for (std::size_t at = 1; at < one.pattern.size(); ++at) {
      fillers.push_back(loop_search::instance(one.pattern.substr(at, end_of(one.pattern, at) - at),
                                              {{'x', "p"}, {'y', "p"}, {'c', "0"}}));
    }
    for (const std::string& filler : fillers) {
      const loop_search::captures bound{{'x', filler},
                                        {'y', dice.one_in(2) ? filler : dice.pick(fillers)},
                                        {'c', dice.one_in(2) ? "0" : "1"}};
      if (loop_search(rules).loops_from(loop_search::instance(one.pattern, bound))) return true;
    }
  }
  return false;
}

graft::reduction_order random_order(support::random& dice) {
  graft::reduction_order order = dice.one_in(4) ? graft::path_order() : graft::knuth_bendix_order();
  const auto vary = [&](auto op) {
    if (dice.one_in(3)) order = order.weight(op, static_cast<std::uint16_t>(dice.below(3)));
    if (dice.one_in(2)) order = order.precedence(op);
    if (dice.one_in(2)) order = dice.one_in(2) ? order.left_to_right(op) : order.right_to_left(op);
    if (dice.one_in(4)) order = order.by_heaviest_operand(op);
  };
  vary(ops::sub);
  vary(ops::neg);
  vary(ops::min);
  return order;
}

TEST_CASE("termination accepts no generated set that loops") {
  support::random dice(5);
  std::size_t accepted_count = 0;
  int looping_sets = 0;
  constexpr int rounds = 24;
  for (int round = 0; round < rounds; ++round) {
    std::vector<written_rule> all;
    while (all.size() < 60) {
      written_rule made = random_rule(dice, "--nmM", 2);
      made.x_is_no_constant = made.pattern.find('x') != std::string::npos && dice.one_in(2);
      // Rules that only collapse a term hide nothing; a rule's own reverse is the hardest case.
      if (made.result.size() + 1 < made.pattern.size()) continue;
      all.push_back(made);
      if (made.result.find('F') == std::string::npos)
        all.push_back(
            {made.result, loop_search::instance(made.pattern, {}), made.x_is_no_constant});
    }
    const graft::check_report report = graft::detail::check::check_termination(
        written_set(all).table(), random_order(dice).settings);
    std::vector<written_rule> accepted;
    std::vector<written_rule> well_formed;
    for (std::size_t i = 0; i < all.size(); ++i) {
      if (report.verdicts[i].status == rule_status::proved) accepted.push_back(all[i]);
      if (report.verdicts[i].status != rule_status::not_expressible) well_formed.push_back(all[i]);
    }
    CAPTURE(round);
    CHECK_FALSE(loops(accepted, dice));
    accepted_count += accepted.size();
    looping_sets += loops(well_formed, dice) ? 1 : 0;
  }
  CHECK(accepted_count > 200);
  CHECK(looping_sets == rounds);
}

}  // namespace check_tests::termination
