// Turns a variant with list patterns into a plain one, for one length of each rest and one order of
// each `any_order`. The operands of a rest become wildcards, and a chain a variadic operator.
#pragma once

#include <cstdint>

#include <graft/check/detail/plain_pattern.hpp>
#include <graft/ir/detail/config.hpp>

namespace graft::detail::check {

struct list_layout {
  std::uint8_t lengths[max_slots]{};  // of each rest
  // Of each `any_order`: one digit for each operand pattern, which counts the places still free.
  std::uint64_t orders[max_list_patterns]{};
};

inline constexpr int max_orders = 1000;

constexpr int operand_count(const variant& pattern, int list, const list_layout& layout) {
  int count = 0;
  for (const resolved::list_item& item : pattern.items_at(pattern.lists[list].position))
    count += item.rest == none ? 1 : layout.lengths[item.rest];
  return count;
}

// In how many ways the list's operand patterns can stand. More than `max_orders` if too many.
constexpr int order_count(const variant& pattern, int list, const list_layout& layout) {
  if (!pattern.lists[list].any_order) return 1;
  int free = operand_count(pattern, list, layout);
  int count = 1;
  for (const resolved::list_item& item : pattern.items_at(pattern.lists[list].position)) {
    if (item.rest == none && count <= max_orders) count *= free--;
  }
  return count;
}

constexpr bool has_too_many_orders(const variant& pattern, const list_layout& layout) {
  int count = 1;
  for (int list = 0; list < pattern.list_count && count <= max_orders; ++list)
    count *= order_count(pattern, list, layout);
  return count > max_orders;
}

// Steps through the layouts in which the `rests` have at most `limit` operands in all. False after
// the last.
constexpr bool next_layout(const variant& pattern, slot_mask rests, int limit,
                           list_layout& layout) {
  for (int list = 0; list < pattern.list_count; ++list) {
    if (++layout.orders[list] < static_cast<std::uint64_t>(order_count(pattern, list, layout)))
      return true;
    layout.orders[list] = 0;
  }
  rests &= pattern.bound;
  for (slot_mask left = rests; left != 0; left &= left - 1)
    limit -= layout.lengths[first_slot(left)];
  for (; rests != 0; rests &= rests - 1) {
    std::uint8_t& length = layout.lengths[first_slot(rests)];
    if (limit > 0) return ++length, true;
    limit += length;
    length = 0;
  }
  return false;
}

// In an unrolled variant, an operand of a rest is bound to the rest's slot, and its `first` is its
// index in the rest. Of a repeated rest this finds the earliest. `none` past the last operand.
constexpr int element_at(const variant& plain, int rest, int index) {
  for (int at = 0; at < plain.position_count; ++at) {
    if (plain.positions[at].slot_set == bit(rest) && plain.positions[at].first == index) return at;
  }
  return none;
}

template <class = on_demand>
class basic_unrolling {
 public:
  constexpr basic_unrolling(const variant& pattern, const list_layout& layout) : written_(pattern) {
    if (pattern.list_count != 0) unroll(layout);
  }

  constexpr const variant& plain() const {
    return written_.list_count == 0 || is_too_large ? written_ : unrolled_;
  }

  bool is_too_large = false;
  bool is_matched = true;  // false if a chain would have too few operands

 private:
  constexpr void unroll(const list_layout& layout) {
    unrolled_ = written_;
    unrolled_.position_count = unrolled_.equality_count = 0;
    unrolled_.list_count = unrolled_.item_count = 0;
    add_copy(0, 0);
    for (int at = 0; at < unrolled_.position_count; ++at) {
      if (source_[at] != none) add_operands(at, layout);
    }
    for (int i = 0; i < written_.all_equalities; ++i) {
      const equality& same = written_.equalities[i];
      add_equality({image_[same.first], image_[same.second], same.how});
    }
    for (slot_mask left = written_.bound; left != 0; left &= left - 1)
      unrolled_.slot_position[first_slot(left)] = image_[written_.slot_position[first_slot(left)]];
    unrolled_.all_positions = unrolled_.position_count;
    unrolled_.all_equalities = unrolled_.equality_count;
  }

  constexpr void add_operands(int at, const list_layout& layout) {
    const position& model = written_.positions[source_[at]];
    position& here = unrolled_.positions[at];
    here.first = unrolled_.position_count;
    for (int i = 0; i < model.arity; ++i) add_copy(model.first + i, at);
    if (model.open_ended()) {
      const resolved::list_pattern& list = written_.lists[model.list];
      here.op = list.op;
      here.list = none;
      const int count = operand_count(written_, model.list, layout);
      if (is_chain(*list.op) && count < least_operands(model)) is_matched = false;
      if (list.any_order) {
        add_in_some_order(at, count, layout.orders[model.list]);
      } else {
        add_in_order(at, layout);
      }
    }
    here.arity = unrolled_.position_count - here.first;
  }

  constexpr void add_in_order(int at, const list_layout& layout) {
    for (const resolved::list_item& item : written_.items_at(source_[at])) {
      if (item.rest == none) add_copy(item.position, at);
      for (int i = 0; item.rest != none && i < layout.lengths[item.rest]; ++i)
        add_element(item.rest, i, at);
    }
  }

  constexpr void add_in_some_order(int at, int count, std::uint64_t order) {
    if (count > max_positions) return void(is_too_large = true);
    int taken_by[max_positions]{};  // an operand pattern, whose position is never 0
    int rest = none;
    auto free = static_cast<std::uint64_t>(count);
    for (const resolved::list_item& item : written_.items_at(source_[at])) {
      rest = item.rest;
      if (rest != none) break;
      int place = 0;
      for (std::uint64_t skip = order % free; taken_by[place] != 0 || skip-- != 0;) ++place;
      taken_by[place] = item.position;
      order /= free--;
    }
    for (int place = 0, index = 0; place < count; ++place) {
      if (taken_by[place] != 0) add_copy(taken_by[place], at);
      if (taken_by[place] == 0) add_element(rest, index++, at);
    }
  }

  constexpr void add_copy(int source, int parent) {
    image_[source] = add(written_.positions[source], source, parent);
  }

  constexpr void add_element(int rest, int index, int parent) {
    const int earlier = element_at(unrolled_, rest, index);
    const int own =
        add({&no_symbol, 0, 0, index, 0, none, bit(rest), nullptr, false}, none, parent);
    if (earlier != none) add_equality({earlier, own, sameness::exact});
  }

  constexpr int add(position made, int source, int parent) {
    const int at = unrolled_.position_count;
    if (at == max_positions) return is_too_large = true, 0;
    made.parent = parent;
    made.index = at == 0 ? 0 : at - unrolled_.positions[parent].first;
    unrolled_.positions[at] = made;
    source_[at] = source;
    return unrolled_.position_count++;
  }

  constexpr void add_equality(const equality& same) {
    if (unrolled_.equality_count == max_positions) return void(is_too_large = true);
    unrolled_.equalities[unrolled_.equality_count++] = same;
  }

  const variant& written_;
  variant unrolled_{};
  int source_[max_positions]{};  // of each new position: the written one, or `none` in a rest
  int image_[max_positions]{};   // the other way
};
using unrolling = basic_unrolling<>;

}  // namespace graft::detail::check
