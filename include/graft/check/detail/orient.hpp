// Decides whether one variant of a rule makes every term that it matches smaller.
//
// This is a weighted path order: a path order in which each comparison first looks at weights.
// Weights that add up give the Knuth-Bendix order, and no weights the lexicographic path order.
// It is well-founded and closed under contexts because no node weighs less than an operand.
#pragma once

#include <cstdint>

#include <graft/check/detail/plain_pattern.hpp>
#include <graft/check/detail/same_function.hpp>
#include <graft/check/is_constant.hpp>
#include <graft/check/reduction_order.hpp>
#include <graft/ir/detail/config.hpp>
#include <graft/ir/detail/stack.hpp>

namespace graft::detail::check {

// Lowest first. Constants drift outwards and to the right, and comparisons towards `<` and `==`.
inline constexpr std::uint64_t ready_precedence[] = {
    ops::variable.id, ops::bit_or.id, ops::bit_xor.id,    ops::bit_and.id,     ops::add.id,
    ops::sub.id,      ops::neg.id,    ops::bit_not.id,    ops::shl.id,         ops::shr.id,
    ops::mul.id,      ops::div.id,    ops::mod.id,        ops::max.id,         ops::min.id,
    ops::abs.id,      ops::select.id, ops::logical_or.id, ops::logical_and.id, ops::logical_not.id,
    ops::lt.id,       ops::eq.id,     ops::ne.id,         ops::le.id,          ops::gt.id,
    ops::ge.id,       ops::fma.id,    ops::convert.id};

// With the last six, the proof cannot tell what a rewrite really does.
enum class orientation : std::uint8_t {
  smaller,
  not_smaller,
  computed,         // by a lambda, or by `like` of an open operator
  copies_new_part,  // `like` of a part of the result
  searches_lists,
  looked_through,
  sequenced,
  evaluated_once,
};

template <class = on_demand>
class basic_orienter {
 public:
  constexpr basic_orienter(const resolved::rule& rule, const variant& pattern,
                           const order_settings& order)
      : rule_(rule),
        parts_(rule.parts(pattern.list_step)),
        pattern_(pattern),
        order_(order),
        same_(pattern, true) {
    for (int i = 0; i < rule.clause_count; ++i) learn(rule.clauses[i], true);
    for (int i = 0; i < pattern.guard_count; ++i) learn(pattern.guards[i], true);
    left_ = read_pattern(0);
  }

  constexpr orientation orient(const resolved::arm& chosen) {
    if (order_.hooks.look_through && !order_.trusts_look_through)
      return orientation::looked_through;
    if (!has_only_last_rests(pattern_)) return orientation::searches_lists;
    const std::uint64_t known_before = never_constant_;
    for (int i = 0; i < chosen.clause_count; ++i)
      learn(rule_.clauses[chosen.first_clause + i], true);
    found_ = orientation::smaller;
    used_ = repeated_ = 0;
    const int right = read_result(chosen.result);
    if (order_.hooks.sequence && drops_an_effect()) found_ = orientation::sequenced;
    if (order_.hooks.evaluate_once && repeats_an_effect()) found_ = orientation::evaluated_once;
    if (found_ == orientation::smaller && compare(left_, right) != relation::greater)
      found_ = orientation::not_smaller;
    never_constant_ = known_before;
    return found_;
  }

 private:
  enum class shape : std::uint8_t { constant, wildcard, rest, operation };
  enum class relation : std::uint8_t { unknown, at_least, greater };

  struct term {
    shape what;
    int index;  // a wildcard's or a rest's position, or the first of the operands
    int arity;
    const symbol* op;
    int weight;
    bool by_heaviest;
  };

  // Records the wildcards that cannot be constants if the condition has the value `holds`.
  constexpr void learn(int at, bool holds) {
    const part& own = parts_[at];
    if (own.kind == part_kind::call) {
      if (!holds && same_function(own.name, dsl::is_constant.symbol) && own.operand_count == 1 &&
          parts_[at + 1].kind == part_kind::capture) {
        never_constant_ |= std::uint64_t{1} << same_.of(position_of(parts_[at + 1]));
      }
    } else if (own.kind == part_kind::operation && own.name->id == ops::logical_not.id) {
      learn(at + 1, !holds);
    } else if (own.kind == part_kind::operation &&
               own.name->id == (holds ? ops::logical_and.id : ops::logical_or.id)) {
      learn(at + 1, holds);
      learn(operand_at(parts_, at, 1), holds);
    }
  }

  constexpr int position_of(const part& use) const { return pattern_.slot_position[use.slot]; }

  constexpr int leaf(shape what, int index = 0) {
    terms_.push({what, index, 0, nullptr, 0, false});
    return static_cast<int>(terms_.size()) - 1;
  }

  // Its operands are filled in afterwards.
  constexpr int operation(const symbol* op, int arity) {
    const order_entry entry = order_.entry_of(op->id);
    // Even without operands it outweighs a constant.
    const int weight = entry.weight + (op->arity <= 0 ? 1 : 0);
    terms_.push({shape::operation, static_cast<int>(operands_.size()), arity, op, weight,
                 entry.by_heaviest});
    for (int i = 0; i < arity; ++i) operands_.push(0);
    return static_cast<int>(terms_.size()) - 1;
  }

  constexpr const term& term_at(int index) const { return terms_.data()[index]; }
  constexpr int& operand_of(const term& parent, int which) {
    return operands_.data()[parent.index + which];
  }

  constexpr int read_pattern(int at) {
    const position& here = pattern_.positions[at = same_.of(at)];
    if (is_constant_at(here)) return leaf(shape::constant);
    repeated_ |= used_ & std::uint64_t{1} << at;
    used_ |= std::uint64_t{1} << at;
    if (is_wildcard(here)) return leaf(shape::wildcard, at);
    const int made = operation(here.op, here.arity + (here.open_ended() ? 1 : 0));
    for (int i = 0; i < term_at(made).arity; ++i) {
      const int child = i < here.arity ? read_pattern(here.first + i) : leaf(shape::rest, at);
      operand_of(term_at(made), i) = child;
    }
    return made;
  }

  // A conversion that vanishes and a part that must simplify only end up smaller than this.
  constexpr int read_result(int at) {
    const part& own = parts_[at];
    switch (own.kind) {
      case part_kind::capture:
        return read_pattern(position_of(own));
      case part_kind::rest:
        return leaf(shape::rest, position_of(own));
      case part_kind::shared:
        return read_result(rule_.slots[own.slot].definition);
      case part_kind::local:
      case part_kind::literal:
      case part_kind::fold:
        return leaf(shape::constant);
      case part_kind::named:
      case part_kind::with_type:
      case part_kind::must_simplify:
        return read_result(operand_at(parts_, at, own.operand_count - 1));
      case part_kind::operation:
        if (is_chain(*own.name)) return give_up(orientation::searches_lists);
        return read_operands(own.name, at);
      case part_kind::copy:
        // Other rules rewrite a part before it is copied, and may leave it with any operator.
        if (rule_.slots[own.slot].role != slot_role::matched)
          return give_up(orientation::copies_new_part);
        if (const symbol* op = copied_op(own); op->id != 0) return read_operands(op, at);
        [[fallthrough]];
      default:
        return give_up(orientation::computed);
    }
  }

  constexpr int give_up(orientation why) {
    found_ = why;
    return leaf(shape::constant);
  }

  // The positions in a repeated capture, which never have effects.
  constexpr bool is_pure(int at) const {
    for (int i = 0; i < pattern_.equality_count; ++i) {
      const equality& same = pattern_.equalities[i];
      if (is_inside(pattern_, at, same.first) || is_inside(pattern_, at, same.second)) return true;
    }
    return false;
  }

  constexpr bool drops_an_effect() const {
    for (int at = 0; at < pattern_.position_count; ++at) {
      const position& here = pattern_.positions[at];
      if (is_wildcard(here) && here.slots != 0 && (used_ >> at & 1U) == 0 && !is_pure(at))
        return true;
    }
    return false;
  }

  constexpr bool repeats_an_effect() const {
    for (int at = 0; at < pattern_.position_count; ++at) {
      if ((repeated_ >> at & 1U) != 0 && !is_pure(at)) return true;
    }
    return false;
  }

  // `no_symbol` if the pattern leaves it open.
  constexpr const symbol* copied_op(const part& copy) const {
    const position& model = pattern_.positions[same_.of(position_of(copy))];
    const bool fits = model.op->arity == variadic || model.op->arity == copy.operand_count;
    if (model.op->arity != variadic && rule_.rests != 0) return &no_symbol;
    return fits && !is_constant_at(model) ? model.op : &no_symbol;
  }

  constexpr int read_operands(const symbol* op, int at) {
    const int count = parts_[at].operand_count;
    const int made = operation(op, count);
    for (int i = 0, child = at + 1; i < count; ++i, child += parts_[child].size) {
      const int read = read_result(child);
      operand_of(term_at(made), i) = read;
    }
    return made;
  }

  constexpr bool is_never_constant(int at) const { return (never_constant_ >> at & 1U) != 0; }

  // One weight less another: a number, plus so many times the excess of each unknown weight.
  struct balance {
    int number;
    int excess[2 * max_positions];
    int negatives;
  };

  // How many ways there are to guess each heaviest operand. Capped: too many are not tried.
  constexpr int guesses(const term& whole) {
    int count = whole.by_heaviest ? whole.arity : 1;
    for (int i = 0; i < whole.arity && count <= max_guesses; ++i)
      count *= guesses(term_at(operand_of(whole, i)));
    return count <= max_guesses ? count : max_guesses + 1;
  }

  constexpr void weigh(const term& own, int sign, int& guess, balance& sum) {
    if (own.what == shape::constant) {
      sum.number += sign;
    } else if (own.what != shape::operation) {
      const bool is_rest = own.what == shape::rest;
      if (!is_rest)
        sum.number += is_never_constant(own.index) && !order_.has_zero_weight ? 2 * sign : sign;
      int& excess = sum.excess[2 * own.index + (is_rest ? 1 : 0)];
      sum.negatives += (excess + sign < 0 ? 1 : 0) - (excess < 0 ? 1 : 0);
      excess += sign;
    } else if (own.by_heaviest) {
      sum.number += sign * own.weight;
      const int heaviest = guess % own.arity;
      weigh(term_at(operand_of(own, heaviest)), sign, guess /= own.arity, sum);
    } else {
      sum.number += sign * own.weight;
      for (int i = 0; i < own.arity; ++i) weigh(term_at(operand_of(own, i)), sign, guess, sum);
    }
  }

  // Whichever operands are heaviest on the right, some choice on the left must be as heavy.
  constexpr relation compare_weights(const term& left, const term& right) {
    if (!order_.weighs) return relation::at_least;
    const int left_guesses = guesses(left);
    const int right_guesses = guesses(right);
    if (right_guesses > max_guesses) return relation::unknown;
    relation worst = relation::greater;
    for (int theirs = 0; theirs < right_guesses && worst != relation::unknown; ++theirs) {
      relation best = relation::unknown;
      for (int ours = 0; ours < left_guesses && best != relation::greater; ++ours) {
        balance sum{};
        int guess = ours;
        weigh(left, 1, guess, sum);
        guess = theirs;
        weigh(right, -1, guess, sum);
        if (sum.negatives == 0 && sum.number >= 0)
          best = sum.number > 0 ? relation::greater : relation::at_least;
      }
      if (best < worst) worst = best;
    }
    return worst;
  }

  // The user's precedence, then own operators by name, then the ready ones.
  constexpr bool outranks(const symbol& first, const symbol& second) const {
    const auto rank = [&](const symbol& op) {
      int ready = 0;
      for (const std::uint64_t id : ready_precedence) {
        if (id == op.id) break;
        ++ready;
      }
      const int given = order_.entry_of(op.id).rank;
      return given != 0 ? 1000 + given : ready;
    };
    if (const int difference = rank(first) - rank(second); difference != 0) return difference > 0;
    return first.name != second.name ? first.name > second.name : first.arity > second.arity;
  }

  // Of two nodes with one operator, the one with more operands comes later in the order.
  constexpr relation compare_operands(const term& left, const term& right) {
    const term* rest = left.arity == 0 ? nullptr : &term_at(operand_of(left, left.arity - 1));
    if (rest != nullptr && rest->what != shape::rest) rest = nullptr;
    int surplus = left.arity - right.arity;
    bool aligned = rest == nullptr;
    for (int i = 0; i < right.arity; ++i) {
      const term& spliced = term_at(operand_of(right, i));
      if (spliced.what != shape::rest) continue;
      if (rest == nullptr || rest->index != spliced.index) return relation::unknown;
      rest = nullptr;
      aligned = i + 1 == right.arity;
    }
    if (rest != nullptr) --surplus;
    if (surplus > 0) return relation::greater;
    if (surplus < 0 || !aligned) return relation::unknown;

    const int given = order_.entry_of(left.op->id).direction;
    const bool backwards =
        given != 0 ? given < 0 : left.op->commutes() || left.op->has(conditional);
    for (int i = 0; i < left.arity; ++i) {
      const int which = backwards ? left.arity - 1 - i : i;
      const relation found = is_exchanged(*left.op, which)
                                 ? compare_unordered(left, right)
                                 : compare(operand_of(left, which), operand_of(right, which));
      if (found != relation::at_least) return found;
    }
    return relation::at_least;
  }

  // Whether `goes_before` may show this operand to a pattern in another's place.
  constexpr bool is_exchanged(const symbol& op, int which) const {
    return order_.hooks.goes_before && op.commutes() && op.arity > 0 &&
           (which == op.first_swapped() || which == op.second_swapped());
  }

  // The two operands that commute, as multisets, so that exchanging them changes no term's place
  // in the order.
  constexpr relation compare_unordered(const term& left, const term& right) {
    const int places[] = {left.op->first_swapped(), left.op->second_swapped()};
    relation each[2][2]{};
    for (const int i : {0, 1}) {
      for (const int j : {0, 1})
        each[i][j] = compare(operand_of(left, places[i]), operand_of(right, places[j]));
      if (each[i][0] == relation::greater && each[i][1] == relation::greater)
        return relation::greater;
    }
    relation best = relation::unknown;
    for (const int j : {0, 1}) {
      const relation first = each[0][j];
      const relation second = each[1][1 - j];
      if (first == relation::unknown || second == relation::unknown) continue;
      if (first == relation::greater || second == relation::greater) return relation::greater;
      best = relation::at_least;
    }
    return best;
  }

  // A rest stands for each of its operands.
  constexpr relation compare(int left_index, int right_index) {
    const term& left = term_at(left_index);
    const term& right = term_at(right_index);
    if (right.what == shape::constant && left.what != shape::rest) {
      const bool larger = left.what == shape::operation ||
                          (left.what == shape::wildcard && is_never_constant(left.index));
      return larger ? relation::greater : relation::at_least;
    }
    if (left.what != shape::operation) {
      return left.what == right.what && left.index == right.index ? relation::at_least
                                                                  : relation::unknown;
    }
    if (right.what == shape::operation) {
      const relation weights = compare_weights(left, right);
      if (weights != relation::at_least) return weights;
    }
    for (int i = 0; i < left.arity; ++i) {
      if (compare(operand_of(left, i), right_index) != relation::unknown) return relation::greater;
    }
    if (right.what != shape::operation) return relation::unknown;
    relation roots = relation::unknown;
    if (left.op->id == right.op->id) {
      roots = compare_operands(left, right);
    } else if (outranks(*left.op, *right.op)) {
      roots = relation::greater;
    }
    for (int i = 0; roots == relation::greater && i < right.arity; ++i) {
      if (compare(left_index, operand_of(right, i)) != relation::greater) return relation::unknown;
    }
    return roots;
  }

  static constexpr int max_guesses = 64;

  const resolved::rule& rule_;
  const part* parts_;
  const variant& pattern_;
  const order_settings& order_;
  stand_ins same_;
  stack<term> terms_;
  stack<int> operands_;
  std::uint64_t never_constant_ = 0;  // by position
  int left_ = 0;

  // Of the result that is being read.
  orientation found_ = orientation::smaller;
  std::uint64_t used_ = 0;      // by position
  std::uint64_t repeated_ = 0;  // by position
};
using orienter = basic_orienter<>;

struct unoriented {
  orientation found = orientation::smaller;
  int variant = 0;
  int arm = 0;
};

// The first of the variants from `begin` to `end` that is not seen to make terms smaller.
template <class = on_demand>
constexpr unoriented orient_variants(const resolved::rule& rule, const order_settings& order,
                                     int begin, int end) {
  for (int at = begin; at < end && at < rule.variant_count; ++at) {
    orienter variant_order(rule, rule.variants[at], order);
    for (int arm = 0; arm < rule.arm_count; ++arm) {
      const orientation found = variant_order.orient(rule.arms[arm]);
      if (found != orientation::smaller) return {found, at, arm};
    }
  }
  return {};
}

}  // namespace graft::detail::check
