// The two sides of a rule as the termination proof sees them, and how their weights compare.
#pragma once

#include <cstdint>
#include <utility>

#include <graft/check/detail/plain_pattern.hpp>
#include <graft/check/reduction_order.hpp>
#include <graft/ir/detail/config.hpp>
#include <graft/ir/detail/stack.hpp>

namespace graft::detail::check {

enum class term_shape : std::uint8_t {
  constant,
  wildcard,
  splice,   // its one operand, once for each operand of a rest
  element,  // that operand of the rest
  operation,
  chain,  // a nest of `op`: in any bracketing if it was matched, and else from the left
};

// What holds of two terms, whatever their captures are.
enum class relation : std::uint8_t { unknown, at_least, greater };

struct order_term {
  term_shape what;
  int matched_at = none;  // its position, if it is a part of the matched term
  int first = 0;          // of its operands
  int arity = 0;
  const symbol* op = nullptr;
  int weight = 0;
  bool by_heaviest = false;
  bool any_order = false;     // its operands may stand otherwise
  bool has_identity = false;  // a chain without operands is a constant
  int fewest = 0;             // operands of a chain, whatever its rests hold
  int rest = none;            // the slot that a splice or an element goes through
  int element = none;         // tells the elements of two maps apart

  constexpr bool is_splice() const { return what == term_shape::splice; }
  constexpr bool has_root() const { return what >= term_shape::operation; }
};

template <class = on_demand>
class basic_order_terms {
 public:
  constexpr explicit basic_order_terms(const order_settings& order) : order_(order) {}

  // Its operands are filled in afterwards.
  constexpr int add(order_term made) {
    made.first = static_cast<int>(operands_.size());
    for (int i = 0; i < made.arity; ++i) operands_.push(0);
    if (made.has_root()) {
      const order_entry entry = order_.entry_of(made.op->id);
      // Even without operands it outweighs a constant.
      made.weight = entry.weight + (made.op->arity <= 0 ? 1 : 0);
      made.by_heaviest = entry.by_heaviest;
    }
    terms_.push(made);
    return static_cast<int>(terms_.size()) - 1;
  }
  constexpr void set_operand(int parent, int which, int operand) {
    operands_.data()[(*this)[parent].first + which] = operand;
  }

  constexpr const order_term& operator[](int index) const { return terms_.data()[index]; }
  constexpr const order_term& operand(const order_term& parent, int which) const {
    return terms_.data()[operands_.data()[parent.first + which]];
  }

  constexpr int fewest_operands(const order_term& list) const {
    int count = 0;
    for (int i = 0; i < list.arity; ++i)
      count += operand(list, i).is_splice() ? least_length[operand(list, i).rest] : 1;
    return count < list.fewest ? list.fewest : count;
  }
  constexpr bool may_be_identity(const order_term& own) const {
    return own.has_identity && fewest_operands(own) == 0;
  }
  constexpr bool is_never_constant(const order_term& wildcard) const {
    return (never_constant >> wildcard.matched_at & 1U) != 0;
  }

  // Whichever operands are heaviest on the right, some choice on the left must be as heavy.
  constexpr relation compare_weights(const order_term& left, const order_term& right) const {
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
        weigh(left, 1, guess, sum, nullptr);
        guess = theirs;
        weigh(right, -1, guess, sum, nullptr);
        if (sum.negatives == 0 && sum.number >= 0)
          best = sum.number > 0 ? relation::greater : relation::at_least;
      }
      if (best < worst) worst = best;
    }
    return worst;
  }

  // What is known of the match.
  std::uint64_t never_constant = 0;  // by position
  int least_length[max_slots]{};     // of each rest

 private:
  static constexpr int max_guesses = 64;

  // One weight less another: a number, plus so many times each of the unknowns, none of which is
  // negative. Each is the excess of something over the least that it can be.
  struct balance {
    int number;
    int wildcard_weights[max_positions];
    int lengths[max_slots];
    int element_weights[max_slots];  // of all in the rest
    int negatives;

    constexpr void add(int& factor, int more) {
      negatives += (factor + more < 0 ? 1 : 0) - (factor < 0 ? 1 : 0);
      factor += more;
    }
  };

  // How many ways there are to guess each heaviest operand, and each chain that is empty. Capped:
  // too many are not tried.
  constexpr int guesses(const order_term& whole) const {
    if (whole.is_splice()) return 1;
    int count = whole.what != term_shape::chain ? (whole.by_heaviest ? whole.arity : 1)
                : may_be_identity(whole)        ? 2
                                                : 1;
    for (int i = 0; i < whole.arity && count <= max_guesses; ++i)
      count *= guesses(operand(whole, i));
    return count <= max_guesses ? count : max_guesses + 1;
  }

  // Adds the number once, or once for each operand that the splice gives.
  constexpr void add_number(int number, balance& sum, const order_term* splice) const {
    if (splice != nullptr) sum.add(sum.lengths[splice->rest], number);
    sum.number += splice == nullptr ? number : number * least_length[splice->rest];
  }

  // On the left, with `sign` 1, this may fall short of the weight, and on the right exceed it.
  constexpr void weigh(const order_term& own, int sign, int& guess, balance& sum,
                       const order_term* splice) const {
    if (splice != nullptr &&
        (own.what == term_shape::wildcard || own.is_splice() ||
         (own.what == term_shape::element && own.element != splice->element))) {
      ++sum.negatives;  // a product of two unknowns, which only a map makes and nothing outweighs
    } else if (own.what == term_shape::constant) {
      add_number(sign, sum, splice);
    } else if (own.what == term_shape::wildcard) {
      sum.number += is_never_constant(own) && !order_.has_zero_weight ? 2 * sign : sign;
      sum.add(sum.wildcard_weights[own.matched_at], sign);
    } else if (own.what == term_shape::element) {
      add_number(sign, sum, splice);
      sum.add(sum.element_weights[own.rest], sign);
    } else if (own.is_splice()) {
      weigh(operand(own, 0), sign, guess, sum, &own);
    } else if (own.what == term_shape::chain) {
      weigh_chain(own, sign, guess, sum, splice);
    } else if (own.by_heaviest && splice == nullptr) {  // in a map, no one guess fits all elements
      sum.number += sign * own.weight;
      const int heaviest = guess % own.arity;
      weigh(operand(own, heaviest), sign, guess /= own.arity, sum, nullptr);
    } else {
      add_number(sign * own.weight, sum, splice);
      for (int i = 0; i < own.arity; ++i) weigh(operand(own, i), sign, guess, sum, splice);
    }
  }

  // In any bracketing, a nest has one node fewer than operands.
  constexpr void weigh_chain(const order_term& own, int sign, int& guess, balance& sum,
                             const order_term* splice) const {
    const bool is_empty =
        splice == nullptr && may_be_identity(own) && std::exchange(guess, guess / 2) % 2 != 0;
    if (is_empty || (own.by_heaviest && sign > 0)) return add_number(sign, sum, splice);
    add_number(-sign * own.weight, sum, splice);
    for (int i = 0; i < own.arity; ++i) {
      const order_term& item = operand(own, i);
      add_number(sign * own.weight, sum, item.is_splice() ? &item : splice);
      weigh(item, sign, guess, sum, splice);
    }
  }

  const order_settings& order_;
  stack<order_term> terms_;
  stack<int> operands_;
};
using order_terms = basic_order_terms<>;

}  // namespace graft::detail::check
