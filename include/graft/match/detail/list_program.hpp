// The part of a variant that no fixed path reaches, as steps with choice points among them.
//
// The steps lie in the order in which the pattern is written, so an earlier choice varies more
// slowly than a later one. Operators, counts and equalities are tested by the matcher's own steps.
#pragma once

#include <cstdint>

#include <graft/ir/detail/table.hpp>
#include <graft/match/detail/steps.hpp>

namespace graft::detail {

// A *cursor* holds a place in a list. An ordered list has one for the start of each item, and one
// for its end; an `any_order` has one for each operand pattern.
enum class list_code : std::uint8_t {
  test,        // runs `test`
  bind,        // puts the node at `position` in `slot`
  guard,       // the pattern's guard `number`, which reads nothing before `position`, holds
  open,        // starts `list` on the node at `position`
  pick,        // chooses an operand for the next step, other than the `number` taken before it
  seek,        // chooses the same from `cursor` on; the rest in `slot` has what lies before it
  take,        // puts the operand at `cursor` in `position`
  rest,        // chooses how much the rest in `slot` takes, unless it is bound already
  last_rest,   // it takes all but `number` operands
  others,      // it takes all but the `number` that were picked
  close,       // the list ends at `cursor`
  keep_order,  // operands with effects stand as their items are written: the rest is item `number`
  yield,
};

struct list_step {
  list_code code;
  std::uint8_t list;
  std::uint8_t cursor;
  std::uint8_t position;
  std::uint8_t slot;
  std::uint8_t number;
  std::uint16_t end;  // of a pick or a seek: the step after those of its operand pattern
  match_step test;
};

struct list_shape {
  std::uint64_t link;     // the operator of a chain, or 0
  std::uint8_t skipped;   // the operands that have a fixed place
  std::uint8_t patterns;  // how many more it needs
  std::uint8_t first_cursor;
  bool has_rest;
};

// Each list has at most a cursor for each item, and two more.
inline constexpr int max_cursors = max_list_items + 2 * max_list_patterns;
// A position has at most six steps of its own, an item one and a list three.
inline constexpr int max_list_steps =
    8 * max_positions + max_slots + max_list_items + 3 * max_list_patterns;

// What a search can keep from one edit of the root's list to the next.
struct list_reuse {
  bool possible;
  std::uint8_t window;  // the most operand patterns that stand side by side
};

// Sparse, and only compiled with.
struct list_program {
  list_step steps[max_list_steps];
  int step_count;
  list_shape lists[max_list_patterns];
  int cursor_count;
  list_reuse reuse;
};

template <class = on_demand>
class basic_list_writer {
 public:
  constexpr basic_list_writer(const resolved::rule& rule, const resolved::variant& pattern,
                              bool with_effects, list_program& out)
      : rule_(rule), pattern_(pattern), with_effects_(with_effects), out_(out) {}

  constexpr void run() {
    for (int i = 0; i < pattern_.list_count; ++i) describe(i);
    finish_block(0, pattern_.position_count);
    // These are opened once for all choices.
    for (int at = 0; at < pattern_.position_count; ++at) open(at);
    search_below(0);
    for (int i = 0; with_effects_ && i < pattern_.list_count; ++i) {
      if (pattern_.lists[i].any_order) add(list_code::keep_order, i).number = byte(rest_item(i));
    }
    add(list_code::yield, 0);
    if (pattern_.positions[0].open_ended()) find_reuse(pattern_.positions[0].list);
  }

 private:
  static constexpr std::uint8_t byte(int number) { return static_cast<std::uint8_t>(number); }

  constexpr list_step& add(list_code code, int list) {
    return out_.steps[out_.step_count++] = {code, byte(list), 0, 0, 0, 0, 0, {}};
  }
  constexpr void add_test(const match_step& test) { add(list_code::test, 0).test = test; }

  constexpr void describe(int number) {
    const resolved::list_pattern& list = pattern_.lists[number];
    int patterns = 0;
    for (const resolved::list_item& item : pattern_.items_at(list.position))
      patterns += item.rest == resolved::none ? 1 : 0;
    out_.lists[number] = {is_chain(*list.op) ? node_op(*list.op).id : 0,
                          byte(pattern_.positions[list.position].arity), byte(patterns),
                          byte(out_.cursor_count), patterns != list.item_count};
    out_.cursor_count += list.item_count + 1;
  }

  // How many operand patterns of an `any_order` are written before its rest.
  constexpr int rest_item(int number) const {
    int before = 0;
    for (const resolved::list_item& item : pattern_.items_at(pattern_.lists[number].position)) {
      if (item.rest == resolved::none && pattern_.positions[item.position].index == before)
        ++before;
    }
    return before;
  }

  constexpr void open(int at) {
    if (pattern_.positions[at].open_ended())
      add(list_code::open, pattern_.positions[at].list).position = byte(at);
  }

  constexpr bool floats(int at) const {
    return pattern_.positions[at].index >= pattern_.positions[pattern_.positions[at].parent].arity;
  }

  constexpr void search_below(int at) {
    const resolved::position& here = pattern_.positions[at];
    for (int i = 0; i < here.arity; ++i) search_below(here.first + i);
    if (!here.open_ended()) return;
    if (at >= pattern_.position_count) open(at);
    const list_shape& shape = out_.lists[here.list];
    const auto items = pattern_.items_at(at);
    int cursor = shape.first_cursor;
    for (const resolved::list_item* item = items.begin(); item != items.end(); ++item, ++cursor) {
      const int choice = out_.step_count;
      if (pattern_.lists[here.list].any_order) {
        const bool is_rest = item->rest != resolved::none;
        write_choice(is_rest ? list_code::others : list_code::pick, here.list, cursor, *item)
            .number = byte(cursor - shape.first_cursor);
      } else if (item->rest != resolved::none) {
        if (write_rest(here.list, cursor, item, items.end()) == list_code::seek) ++item, ++cursor;
      }
      if (item->rest != resolved::none) continue;
      const bool is_chosen = out_.step_count != choice;
      write_operand(here.list, cursor, item->position);
      if (!is_chosen) continue;
      out_.steps[choice].position = byte(item->position);
      out_.steps[choice].end = static_cast<std::uint16_t>(out_.step_count);
    }
    if (!pattern_.lists[here.list].any_order)
      add(list_code::close, here.list).cursor = byte(cursor);
  }

  constexpr list_step& write_choice(list_code code, int list, int cursor,
                                    const resolved::list_item& item) {
    list_step& step = add(code, list);
    step.cursor = byte(cursor);
    if (item.rest != resolved::none) step.slot = byte(item.rest);
    return step;
  }

  constexpr list_code write_rest(int list, int cursor, const resolved::list_item* item,
                                 const resolved::list_item* end) {
    bool is_last = true;
    for (const resolved::list_item* later = item + 1; later != end; ++later)
      is_last = is_last && later->rest == resolved::none;
    const list_code code = is_last                                           ? list_code::last_rest
                           : item->repeats || item[1].rest != resolved::none ? list_code::rest
                                                                             : list_code::seek;
    write_choice(code, list, cursor, *item).number = byte(static_cast<int>(end - item - 1));
    return code;
  }

  // The floating position `first`, what has a fixed place below it, and the lists among those.
  constexpr void write_operand(int list, int cursor, int first) {
    list_step& take = add(list_code::take, list);
    take.cursor = byte(cursor);
    take.position = byte(first);
    int end = first;
    do {
      const resolved::position& here = pattern_.positions[end];
      if (end != first)
        add_test(load_step(end, here.parent, here.index, pattern_.positions[here.parent].op->id));
      if (here.op->id != 0) add_test(operator_step(here, byte(end)));
      if (here.op->arity == variadic) add_test(count_step(here, byte(end)));
    } while (++end < pattern_.all_positions && !floats(end));

    match_step checks[2 * max_positions]{};
    std::uint8_t registers[max_positions]{};
    for (int at = 0; at < end; ++at) registers[at] = byte(at);
    const match_step* const last =
        write_checks(pattern_, first, end, registers, with_effects_, checks);
    for (const match_step* check = checks; check != last; ++check) add_test(*check);
    finish_block(first, end);
    search_below(first);
  }

  // Binds the captures at these positions, and tries the guards that have waited for them. The
  // slot of a rest gets the node of its list, if a result takes a type from that.
  constexpr void finish_block(int first, int end) {
    for (slot_mask left = pattern_.bound & (~rule_.rests | typing_slots()); left != 0;
         left &= left - 1) {
      const int at = pattern_.slot_position[first_slot(left)];
      if (at < first || at >= end) continue;
      list_step& step = add(list_code::bind, 0);
      step.slot = byte(first_slot(left));
      step.position = byte(at);
    }
    for (int i = 0; i < pattern_.guard_count; ++i) {
      const reach read = reach_of(pattern_.guards[i]);
      if (read.last < first || read.last >= end) continue;
      list_step& step = add(list_code::guard, 0);
      step.number = byte(i);
      step.position = byte(read.first);
    }
  }

  constexpr slot_mask typing_slots() const {
    const resolved::part* const parts = rule_.parts(pattern_.list_step);
    slot_mask slot_set = 0;
    for (int at = 0; at < rule_.part_count; ++at) {
      if (parts[at].type.from == resolved::type_source::capture)
        slot_set |= bit(parts[at].type.index);
    }
    return slot_set;
  }

  // The positions that a guard reads. `last` is `none` for one that must wait for the whole match.
  struct reach {
    int first;
    int last;
  };
  constexpr reach reach_of(int guard) const {
    using enum resolved::part_kind;
    const resolved::part* const parts = rule_.parts(pattern_.list_step);
    reach read{max_positions, resolved::none};
    for (int at = guard; at < guard + parts[guard].size; ++at) {
      const resolved::part_kind kind = parts[at].kind;
      if (kind == proof || kind == rest || kind == length || kind == all_fit || kind == any_fits)
        return {0, resolved::none};
      if (!reads_match(kind) && kind != predicate) continue;
      const int position = pattern_.slot_position[parts[at].slot];
      read = {least(read.first, position), most(read.last, position)};
    }
    return read;
  }

  // An operand that has started no match can start one only after another has come that fits a
  // later pattern, or a neighbour has changed. That holds if nothing is tied to an end or to a
  // whole rest.
  constexpr void find_reuse(int number) {
    const auto items = pattern_.items_at(0);
    const list_shape& shape = out_.lists[number];
    bool possible = shape.skipped == 0 && shape.patterns != 0 && shape.has_rest &&
                    !rule_.counts_uses && pattern_.positions[0].slot_set == 0;
    int window = 0;
    int run = 0;
    for (const resolved::list_item& item : items) {
      if (item.rest != resolved::none && run == 0 && &item != items.begin()) possible = false;
      run = item.rest == resolved::none ? run + 1 : 0;
      window = most(window, run);
      for (int i = 0; item.rest != resolved::none && i < pattern_.item_count; ++i)
        possible = possible && !(pattern_.items[i].repeats && pattern_.items[i].rest == item.rest);
    }
    if (pattern_.lists[number].any_order) {
      window = 1;
    } else if (possible) {
      possible = items.begin()->rest != resolved::none && run == 0;
    }
    out_.reuse = {possible, byte(window)};
  }

  const resolved::rule& rule_;
  const resolved::variant& pattern_;
  bool with_effects_;
  list_program& out_;
};

template <class Unused = on_demand>
constexpr list_program plan_lists(const resolved::rule& rule, const resolved::variant& pattern,
                                  bool with_effects) {
  list_program program{};
  basic_list_writer<Unused>(rule, pattern, with_effects, program).run();
  return program;
}

}  // namespace graft::detail
