// Reads the marks of a resolved tile: which nodes one variant covers, and which it leaves to other
// tiles. Also finds the mistakes that only a tile can have.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

#include <graft/detail/lower/rule.hpp>
#include <graft/search/tile.hpp>

namespace graft::detail {

struct class_info {
  std::string_view name;
  class_kind kind;
  bool is_copyable;

  // Whether several users can be given one value.
  constexpr bool can_be_shared() const { return is_copyable && kind != class_kind::folded; }
};

// The number of a class among those of a set, or `none`.
constexpr int class_number(std::span<const class_info> classes, std::string_view name) {
  for (std::size_t i = 0; i < classes.size(); ++i) {
    if (classes[i].name == name) return static_cast<int>(i);
  }
  return resolved::none;
}

// A variant's steps walk its pattern in the order in which the subject is evaluated.
struct tile_step {
  enum role : std::uint8_t {
    enter,    // a node that the tile covers, other than its root
    leave,    // the same node, after its operands
    operand,  // a node that it does not cover
    rest,     // the same for each operand from `index` on
  };

  role what;
  bool is_lazy;  // an operator of the pattern does not always evaluate the node
  int position;
  int parent;  // a position; `none` for the root, which only a chain tile has as its operand
  int index;   // among the parent's operands
  int asked;   // the class that an operand is lowered to, or `none`
  slot_mask slot_set;  // the captures that get its value
};

// The class that each capture is lowered to, or `none`.
struct slot_classes {
  int of[max_slots];
};

enum class tile_mistake : std::uint8_t {
  none,
  not_a_tile,
  class_named_twice,
  class_not_given,
  two_classes,
  class_on_operator,
  searches_list,
  proves,
  matches_binder,
  needs_target,
  not_plain_result,
  not_lowered,
  not_a_node,
  target_lacks_operator,
  target_lacks_constants,
};

struct tile_fault {
  tile_mistake what;
  std::string_view culprit;
};

// Reported by taking its address, as `error_in_rule` is.
template <text Tile, text Culprit, tile_mistake Mistake>
void error_in_tile() {
  using enum tile_mistake;

  // clang-format off
  static_assert(Mistake != not_a_tile, "graft: lowering takes only rules that are written with tile<\"name\">(...)");
  static_assert(Mistake != class_named_twice, "graft: two different classes of result have the same name");
  static_assert(Mistake != class_not_given, "graft: a class of result is asked for, and no tile of the set gives it");
  static_assert(Mistake != two_classes, "graft: the tile asks for one capture in two classes");
  static_assert(Mistake != class_on_operator, "graft: the tile asks for a node in a class, and also matches its operands");
  static_assert(Mistake != searches_list, "graft: a tile has a fixed shape: a rest capture stands last, and there is no chain or any_order()");
  static_assert(Mistake != proves, "graft: provable() rewrites a condition, which tiles cannot do");
  static_assert(Mistake != matches_binder, "graft: the tile matches a binder, and lowering knows no scopes: remove those first, as graft::inline_lets does");
  static_assert(Mistake != needs_target, "graft: the tile's result is an expression: pass graft::into(traits) after the class, to say which IR builds it");
  static_assert(Mistake != not_plain_result, "graft: a result in another IR has only operators, captures, constants and types: for more, make the whole result a lambda");
  static_assert(Mistake != not_lowered, "graft: the tile's result uses a capture that is no constant, and asks for no class");
  static_assert(Mistake != not_a_node, "graft: the tile's result is built in another IR, and the class's value is not a node of that IR");
  static_assert(Mistake != target_lacks_operator, "graft: the tile builds an operator that the traits given to graft::into lack, or cannot build");
  static_assert(Mistake != target_lacks_constants, "graft: the tile makes a constant, and the traits given to graft::into lack `make_constant`, or take other values");
  // clang-format on
}

// A position has at most two steps, and one for its rest.
constexpr int most_tile_steps(const resolved::variant& pattern) {
  return 2 * pattern.position_count + pattern.list_count;
}

template <int Room>
struct tile_shape {
  tile_step steps[Room];
  int step_count;
  slot_classes asked;
  int chain_from;   // the class that it asks of its own root, or `none`
  bool is_general;  // it matches every node with its root's operator
  tile_fault problem;
};

template <int Room>
class shape_reader {
  static constexpr int none = resolved::none;

 public:
  constexpr shape_reader(const resolved::rule& rule, int variant,
                         std::span<const class_info> classes)
      : rule_(rule),
        pattern_(rule.variants[variant]),
        parts_(rule.parts(pattern_.list_step)),
        classes_(classes) {}

  constexpr tile_shape<Room> run() {
    for (int& asked : out_.asked.of) asked = none;
    for (int& asked : asked_at_) asked = none;
    check_lists();
    if (out_.problem.what != tile_mistake::none) return out_;
    read_marks();
    out_.chain_from = asked_at_[0];
    out_.is_general = has_only_marks() && is_flat();
    walk(0, false);
    return out_;
  }

 private:
  constexpr void fail(tile_mistake what, std::string_view culprit) {
    if (out_.problem.what == tile_mistake::none) out_.problem = {what, culprit};
  }

  constexpr void check_lists() {
    for (int i = 0; i < pattern_.list_count; ++i) {
      const resolved::list_pattern& list = pattern_.lists[i];
      const resolved::list_item& first = pattern_.items[list.first_item];
      if (list.item_count != 1 || first.rest == none || first.repeats || is_chain(*list.op))
        fail(tile_mistake::searches_list, list.op->name);
    }
  }

  constexpr bool is_mark(int at) const { return parts_[at].name->has(class_property); }
  constexpr bool is_bound(int slot) const { return (pattern_.bound & bit(slot)) != 0; }

  constexpr void read_marks() {
    for (int at = 0; at < rule_.part_count; ++at) {
      if (!is_mark(at)) continue;
      const bool of_rest = parts_[at].kind == resolved::part_kind::call;
      const int slot = parts_[of_rest ? at + 1 : at].slot;
      if (!is_bound(slot)) continue;
      const std::string_view name = parts_[at].name->name;
      const int number = class_number(classes_, name);
      if (number == none) fail(tile_mistake::class_not_given, name);
      if (of_rest) {
        ask(out_.asked.of[slot], number);
      } else {
        ask(asked_at_[pattern_.slot_position[slot]], number);
      }
    }
  }

  constexpr void ask(int& asked, int number) {
    if (asked != none && number != none && asked != number)
      fail(tile_mistake::two_classes, classes_[static_cast<std::size_t>(number)].name);
    asked = number;
  }

  constexpr bool has_only_marks() const {
    for (int i = 0; i < pattern_.guard_count; ++i) {
      if (!is_mark(pattern_.guards[i])) return false;
    }
    for (int i = 0; i < rule_.clause_count; ++i) {
      if (!is_mark(rule_.clauses[i])) return false;
    }
    return rule_.preparation_count == 0 && pattern_.single_uses == 0;
  }

  constexpr bool is_flat() const {
    for (int at = 1; at < pattern_.position_count; ++at) {
      if (pattern_.positions[at].op->id != 0) return false;
    }
    const resolved::position& root = pattern_.positions[0];
    return pattern_.equality_count == 0 && !root.has_literal &&
           (root.op->arity != variadic || (root.arity == 0 && root.open_ended()));
  }

  // The first of the positions that hold one repeated capture.
  constexpr int first_occurrence(int at) const {
    for (int i = 0; i < pattern_.equality_count; ++i) {
      const resolved::equality& same = pattern_.equalities[i];
      if (same.second == at && same.how == sameness::exact) return first_occurrence(same.first);
    }
    return at;
  }

  constexpr tile_step& add(tile_step::role what, int at, bool is_lazy) {
    const resolved::position& here = pattern_.positions[at];
    return out_.steps[out_.step_count++] = {what,       is_lazy, at, at == 0 ? none : here.parent,
                                            here.index, none,    0};
  }

  constexpr void walk(int at, bool is_lazy) {
    const resolved::position& here = pattern_.positions[at];
    if (asked_at_[at] != none) return add_lowered(at, is_lazy);
    if (here.op->id == ops::constant.id || (at == 0 && here.op->id == 0)) return;
    if (here.op->id == 0) return static_cast<void>(add(tile_step::operand, at, is_lazy));
    if (at != 0) add(tile_step::enter, at, is_lazy);
    for (int i = 0; i < here.arity; ++i)
      walk(here.first + i, is_lazy || (i != 0 && here.op->has(lazy)));
    if (here.open_ended()) {
      const int slot = pattern_.items_at(at).begin()->rest;
      out_.steps[out_.step_count++] = {tile_step::rest, is_lazy || here.op->has(lazy), at,       at,
                                       here.arity,      out_.asked.of[slot],           bit(slot)};
    }
    if (at != 0) add(tile_step::leave, at, is_lazy);
  }

  // A repeated capture is lowered once. It has no effects, so any of its positions will do.
  constexpr void add_lowered(int at, bool is_lazy) {
    const resolved::position& here = pattern_.positions[at];
    if (!here.is_whole()) fail(tile_mistake::class_on_operator, here.op->name);
    slot_mask slot_set = 0;
    bool is_new = true;
    for (int slot = 0; slot < rule_.matched_slots; ++slot) {
      if (!is_bound(slot) || (rule_.rests & bit(slot)) != 0 ||
          first_occurrence(pattern_.slot_position[slot]) != first_occurrence(at))
        continue;
      is_new = out_.asked.of[slot] == none;
      ask(out_.asked.of[slot], asked_at_[at]);
      slot_set |= bit(slot);
    }
    if (!is_new) return;
    tile_step& step = add(tile_step::operand, at, is_lazy);
    step.asked = asked_at_[at];
    step.slot_set = slot_set;
  }

  const resolved::rule& rule_;
  const resolved::variant& pattern_;
  const resolved::part* parts_;
  std::span<const class_info> classes_;
  int asked_at_[max_positions]{};
  tile_shape<Room> out_{};
};

}  // namespace graft::detail
