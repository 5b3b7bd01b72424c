// Decides whether one variant of a rule makes every term that it matches smaller. This reads its
// pattern and its results as terms, and term_order.hpp compares them.
#pragma once

#include <cstdint>
#include <utility>

#include <graft/check/detail/same_function.hpp>
#include <graft/check/detail/term_order.hpp>
#include <graft/check/is_constant.hpp>
#include <graft/ir/detail/config.hpp>

namespace graft::detail::check {

// With the last five, the proof cannot tell what a rewrite really does.
enum class orientation : std::uint8_t {
  smaller,
  not_smaller,
  computed,         // by a lambda, or by `like` of an open operator
  copies_new_part,  // `like` of a part of the result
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
        same_(pattern, true),
        terms_(order) {
    for (int i = 0; i < rule.clause_count; ++i) learn(rule.clauses[i], true);
    for (int i = 0; i < pattern.guard_count; ++i) learn(pattern.guards[i], true);
    for (int i = 0; i < pattern.list_count; ++i) learn_length(pattern.lists[i]);
    left_ = read_pattern(0);
  }

  constexpr orientation orient(const resolved::arm& chosen) {
    if (order_.hooks.look_through && !order_.trusts_look_through)
      return orientation::looked_through;
    const std::uint64_t known_before = terms_.never_constant;
    for (int i = 0; i < chosen.clause_count; ++i)
      learn(rule_.clauses[chosen.first_clause + i], true);
    found_ = orientation::smaller;
    for (int choices = 0, count = 1; choices < count && found_ == orientation::smaller; ++choices) {
      orient_result(chosen.result, choices);
      if (count < 1 << choices_made_) count = 1 << choices_made_;
    }
    terms_.never_constant = known_before;
    return found_;
  }

 private:
  static constexpr int max_node_choices = 6;

  // `choices` has a bit for each `select` of a local node that is come to.
  constexpr void orient_result(int result, int choices) {
    used_ = repeated_ = 0;
    choices_ = choices;
    choices_made_ = 0;
    const int right = read_result(result);
    if (order_.hooks.sequence && drops_an_effect()) found_ = orientation::sequenced;
    if (order_.hooks.evaluate_once && repeats_an_effect()) found_ = orientation::evaluated_once;
    if (found_ == orientation::smaller &&
        term_order(terms_, order_).compare(terms_[left_], terms_[right]) != relation::greater)
      found_ = orientation::not_smaller;
  }

  // Records the wildcards that cannot be constants if the condition has the value `holds`.
  constexpr void learn(int at, bool holds) {
    const part& own = parts_[at];
    if (own.kind == part_kind::call) {
      if (!holds && same_function(own.name, dsl::is_constant.symbol) && own.operand_count == 1 &&
          parts_[at + 1].kind == part_kind::capture) {
        terms_.never_constant |= std::uint64_t{1} << same_.of(position_of(parts_[at + 1]));
      }
    } else if (own.kind == part_kind::operation && own.name->id == ops::logical_not.id) {
      learn(at + 1, !holds);
    } else if (own.kind == part_kind::operation &&
               own.name->id == (holds ? ops::logical_and.id : ops::logical_or.id)) {
      learn(at + 1, holds);
      learn(operand_at(parts_, at, 1), holds);
    }
  }

  // A chain's only rest makes up the operands that its nest must have.
  constexpr void learn_length(const resolved::list_pattern& list) {
    int lacking = is_chain(*list.op) ? least_operands(pattern_.positions[list.position]) : 0;
    int rest = none;
    for (const resolved::list_item& item : pattern_.items_at(list.position)) {
      if (item.rest != none && rest != none) return;
      if (item.rest != none) rest = item.rest;
      if (item.rest == none) --lacking;
    }
    if (rest != none && terms_.least_length[rest] < lacking) terms_.least_length[rest] = lacking;
  }

  constexpr int position_of(const part& use) const { return pattern_.slot_position[use.slot]; }

  constexpr int constant() { return terms_.add({term_shape::constant}); }
  constexpr int element(int rest, int name) {
    return terms_.add({.what = term_shape::element, .rest = rest, .element = name});
  }
  constexpr int splice(int rest, int name, int each) {
    const int made =
        terms_.add({.what = term_shape::splice, .arity = 1, .rest = rest, .element = name});
    terms_.set_operand(made, 0, each);
    return made;
  }
  constexpr int whole_rest(int rest) { return splice(rest, rest, element(rest, rest)); }

  constexpr int read_pattern(int at) {
    const position& here = pattern_.positions[at = same_.of(at)];
    if (is_constant_at(here)) return constant();
    // A map may use a capture any number of times, even none.
    const std::uint64_t own = std::uint64_t{1} << at;
    repeated_ |= open_maps_ == 0 ? used_ & own : own;
    used_ |= open_maps_ == 0 ? own : 0;
    if (is_wildcard(here)) return terms_.add({term_shape::wildcard, at});
    const int made = terms_.add(matched_node(at));
    int next = 0;
    for (; next < here.arity; ++next)
      terms_.set_operand(made, next, read_pattern(here.first + next));
    for (const resolved::list_item& item : pattern_.items_at(at)) {
      terms_.set_operand(made, next++,
                         item.rest == none ? read_pattern(item.position) : whole_rest(item.rest));
    }
    return made;
  }

  constexpr order_term matched_node(int at) const {
    const position& here = pattern_.positions[at];
    order_term node{term_shape::operation, at, 0, here.arity, here.op};
    if (!here.open_ended()) return node;
    const resolved::list_pattern& list = pattern_.lists[here.list];
    node.arity += list.item_count;
    node.any_order = list.any_order && list.item_count > 1;
    if (!is_chain(*list.op)) return node;
    node.what = term_shape::chain;
    node.op = &node_op(*list.op);
    node.fewest = least_operands(here);
    return node;
  }

  // A conversion that vanishes and a part that must simplify only end up smaller than this.
  constexpr int read_result(int at) {
    const part& own = parts_[at];
    switch (own.kind) {
      case part_kind::capture:
        return read_pattern(position_of(own));
      case part_kind::rest:
        return whole_rest(own.slot);
      case part_kind::map:
        return read_map(at);
      case part_kind::element:
        return element(mapped_rest_[own.slot], own.slot);
      case part_kind::shared:
        return read_result(rule_.slot_table[own.slot].definition);
      case part_kind::local_node:
        return read_local(rule_.slot_table[own.slot].definition);
      case part_kind::local:
      case part_kind::literal:
      case part_kind::fold:
        return constant();
      case part_kind::named:
      case part_kind::with_type:
      case part_kind::must_simplify:
        return read_result(operand_at(parts_, at, own.operand_count - 1));
      case part_kind::operation:
        return is_chain(*own.name) ? read_chain(at) : read_operands(own.name, at);
      case part_kind::copy:
        // Other rules rewrite a part before it is copied, and may leave it with any operator.
        if (rule_.slot_table[own.slot].role == slot_role::shared)
          return give_up(orientation::copies_new_part);
        if (const symbol* op = copied_op(at); op->id != 0) return read_operands(op, at);
        [[fallthrough]];
      default:
        return give_up(orientation::computed);
    }
  }

  constexpr int read_map(int at) {
    const part& own = parts_[at];
    mapped_rest_[own.element] = own.slot;
    ++open_maps_;
    const int each = read_result(at + 1);
    --open_maps_;
    return splice(own.slot, own.element, each);
  }

  constexpr int read_local(int at) {
    const part& own = parts_[at];
    if (own.kind == part_kind::capture || own.kind == part_kind::local_node) return read_result(at);
    if (!is_selection(own) || choices_made_ == max_node_choices)
      return give_up(orientation::computed);
    return read_local(operand_at(parts_, at, 1 + (choices_ >> choices_made_++ & 1)));
  }

  constexpr bool has_splice(int at) const {
    for (int i = 0; i < parts_[at].operand_count; ++i) {
      if (is_spliced(parts_[operand_at(parts_, at, i)])) return true;
    }
    return false;
  }

  // Without a rest, its nodes are known one by one.
  constexpr int read_chain(int at) {
    const chain_symbol& chain = as_chain(*parts_[at].name);
    const int count = parts_[at].operand_count;
    if (has_splice(at)) {
      return fill(terms_.add({.what = term_shape::chain,
                              .arity = count,
                              .op = chain.link,
                              .has_identity = chain.has_identity}),
                  at);
    }
    int so_far = count == 0 ? constant() : read_result(at + 1);
    for (int i = 1; i < count; ++i) {
      const int made = terms_.add({term_shape::operation, none, 0, 2, chain.link});
      terms_.set_operand(made, 0, std::exchange(so_far, made));
      terms_.set_operand(made, 1, read_result(operand_at(parts_, at, i)));
    }
    return so_far;
  }

  constexpr int give_up(orientation why) {
    found_ = why;
    return constant();
  }

  // The positions in a repeated capture, which never have effects.
  constexpr bool is_pure(int at) const {
    for (int i = 0; i < pattern_.all_equalities; ++i) {
      const equality& same = pattern_.equalities[i];
      if (is_inside(pattern_, at, same.first) || is_inside(pattern_, at, same.second)) return true;
    }
    return false;
  }

  constexpr bool drops_an_effect() const {
    for (int at = 0; at < pattern_.all_positions; ++at) {
      const position& here = pattern_.positions[at];
      if (is_wildcard(here) && here.slot_set != 0 && (used_ >> at & 1U) == 0 && !is_pure(at))
        return true;
    }
    return false;
  }

  constexpr bool repeats_an_effect() const {
    for (int at = 0; at < pattern_.all_positions; ++at) {
      if ((repeated_ >> at & 1U) != 0 && !is_pure(at)) return true;
    }
    return false;
  }

  // Of the `like` at `at`. `no_symbol` if the pattern leaves it open.
  constexpr const symbol* copied_op(int at) const {
    const part& copy = parts_[at];
    if (rule_.slot_table[copy.slot].role != slot_role::matched) return &no_symbol;
    const position& model = pattern_.positions[same_.of(position_of(copy))];
    const bool fits =
        model.op->arity == variadic || (model.op->arity == copy.operand_count && !has_splice(at));
    return fits && !is_constant_at(model) ? model.op : &no_symbol;
  }

  constexpr int read_operands(const symbol* op, int at) {
    return fill(terms_.add({term_shape::operation, none, 0, parts_[at].operand_count, op}), at);
  }

  // Gives the term the operands of the part at `at`.
  constexpr int fill(int made, int at) {
    for (int i = 0, child = at + 1; i < parts_[at].operand_count; ++i, child += parts_[child].size)
      terms_.set_operand(made, i, read_result(child));
    return made;
  }

  const resolved::rule& rule_;
  const part* parts_;
  const variant& pattern_;
  const order_settings& order_;
  stand_ins same_;
  order_terms terms_;
  int left_ = 0;

  // Of the result that is being read.
  orientation found_ = orientation::smaller;
  std::uint64_t used_ = 0;        // by position
  std::uint64_t repeated_ = 0;    // by position
  int mapped_rest_[max_slots]{};  // of each element
  int open_maps_ = 0;
  int choices_ = 0;
  int choices_made_ = 0;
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
