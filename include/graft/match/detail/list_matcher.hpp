// Runs a list program: backtracks through its choice points, and yields each match in turn.
// All variants with lists share this code.
#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>

#include <graft/detail/build/match_state.hpp>
#include <graft/match/detail/list_program.hpp>
#include <graft/match/detail/root_list.hpp>

namespace graft::detail {

template <class Ir, class Context>
using early_guard = bool (*)(match_state<Ir, Context>&);

// What remains of a variant's list program at run time.
template <class Ir, class Context>
struct list_tables {
  const list_step* steps;
  const list_shape* lists;
  const early_guard<Ir, Context>* guards;
  list_reuse reuse;
  int first_action;
  std::size_t local_nodes;
};

enum class match_fate : std::uint8_t {
  refused,   // by the variant's decision
  declined,  // by whoever it was yielded to
  accepted,
};

// Decides on each match and passes it on. A search derives from it.
template <class Ir, class Context>
struct match_sink {
  match_fate (*take)(match_sink&, match_state<Ir, Context>&, const match_register<Ir>*);
  int furthest = 0;  // the last step that the search has reached, for `why_not`
};

// One list of a search.
template <class Ir>
struct open_list {
  constexpr open_list() {}
  constexpr ~open_list() { delete own_index; }

  const operand_list<Ir>* operands;
  operand_list<Ir> own_operands;
  operand_index<Ir>* own_index = nullptr;
  std::uint64_t scanned;  // a bit for the position of each operand pattern that has gone through it
};

template <class Ir, class Context>
class list_matcher {
 public:
  // `registers` has the fixed positions, and room for all. `lists` and `cursors` are only room.
  constexpr list_matcher(environment<Ir, Context>& shared, subject<Ir>& root,
                         const list_tables<Ir, Context>& tables, match_register<Ir>* registers,
                         open_list<Ir>* lists, list_place* cursors, match_sink<Ir, Context>& sink)
      : ir_(shared.ir),
        root_(root),
        tables_(tables),
        registers_(registers),
        lists_(lists),
        cursors_(cursors),
        sink_(sink),
        state_(tables.local_nodes),
        match_(shared, root.origin, root.type(shared.ir)) {
    match_.lists = &state_;
  }

  // True if a match was accepted, or the budget is spent.
  GRAFT_NOINLINE constexpr bool search() {
    const bool over = run(0, 0);
    return !match_.shared->charge(*match_.shared, work_) || over;
  }

 private:
  using range = operand_range<Ir>;
  using attempt = typename search_memory<Ir>::attempt;

  // An operand pattern that runs only to find the keys of one operand. It ignores all before it.
  struct filing {
    int choice;
    int end;
    operand_index<Ir>* index;
    bool is_new;  // the operand is, and else it only has a new neighbour
  };

  // The budget hears of work in portions. False once it is spent.
  constexpr bool spend(std::size_t work) {
    constexpr std::size_t portion = 256;
    return (work_ += work) < portion ||
           match_.shared->charge(*match_.shared, std::exchange(work_, 0));
  }

  // `bound` has the rests that are. True once the search is over.
  constexpr bool run(int at, slot_mask bound) {
    for (; at != filing_.end; ++at) {
      const list_step& step = tables_.steps[at];
      bool passes = true;
      // Most steps are tests, and a branch is easier to predict than the jump of a `switch`.
      if (step.code == list_code::test) {
        if (looks_back(step) || run_table_step(step.test, ir_, root_, registers_)) continue;
        return note_reached(at), false;
      }
      switch (step.code) {
        case list_code::test:  // done above
          break;
        case list_code::bind:
          match_.nodes[step.slot] = registers_[step.position].node;
          break;
        case list_code::guard:
          passes = step.position < floor_ || tables_.guards[step.number](match_);
          break;
        case list_code::open:
          if (!open(step)) return note_reached(at), true;
          passes = is_long_enough(step);
          break;
        case list_code::pick:
        case list_code::seek:
          return note_reached(at), choose(at, bound);
        case list_code::take:
          passes = take(step);
          break;
        case list_code::rest:
          if ((bound & bit(step.slot)) == 0) return note_reached(at), split(at, bound);
          [[fallthrough]];
        case list_code::last_rest:
        case list_code::others:
          passes = (bound & bit(step.slot)) != 0 ? repeats(step) : take_rest(step);
          bound |= bit(step.slot);
          break;
        case list_code::close:
          passes = cursors_[step.cursor] == operands(step).end();
          break;
        case list_code::keep_order:
          passes = keeps_order(step);
          break;
        case list_code::yield:
          return note_reached(at), yield();
      }
      if (!passes) return note_reached(at), false;
    }
    return file();
  }

  GRAFT_INLINE constexpr void note_reached(int at) {
    if (floor_ == 0) sink_.furthest = most(sink_.furthest, at);
  }

  constexpr const operand_list<Ir>& operands(const list_step& step) const {
    return *lists_[step.list].operands;
  }
  constexpr bool looks_back(const list_step& step) const {
    return step.test.other < floor_ && compares(step.test.kind);
  }

  // Opening.

  // False if the budget is spent.
  constexpr bool open(const list_step& step) {
    open_list<Ir>& list = lists_[step.list];
    const list_shape& shape = tables_.lists[step.list];
    delete std::exchange(list.own_index, nullptr);
    list.scanned = 0;
    list.operands = &list.own_operands;
    if (step.position == 0 && root_.has_list) {
      root_list<Ir>& shared = *static_cast<list_subject<Ir>&>(root_).list;
      list.operands = &(state_.editable = &shared)->operands;
      if (!shared.is_open && !link(shared.operands, 0, shape.link)) return false;
      shared.is_open = true;
      if (shared.is_edited && tables_.reuse.possible)
        memory_ = &shared.memory_of(tables_.first_action);
    } else if (shape.link != 0) {
      if (!link(list.own_operands, step.position, shape.link)) return false;
    } else if (step.position == 0 && !root_.exists()) {
      list.own_operands.borrow_from(ir_, root_.operands, root_.op.count);
    } else {
      list.own_operands.borrow_from(ir_, registers_[step.position].node);
    }
    list_place& start = cursors_[shape.first_cursor] = list.operands->first();
    for (int i = 0; i < shape.skipped; ++i) start = list.operands->next(start);
    return true;
  }

  constexpr bool is_long_enough(const list_step& step) const {
    const list_shape& shape = tables_.lists[step.list];
    const std::size_t size = operands(step).size() - shape.skipped;
    return shape.has_rest ? size >= shape.patterns : size == shape.patterns;
  }

  // Links the operands of the node at `position`, and in their place those of each `op` among them.
  constexpr bool link(operand_list<Ir>& list, std::size_t position, std::uint64_t op) {
    const type_t<Ir> type = position == 0 ? match_.type : type_of(ir_, registers_[position].node);
    stack<view_t<Ir>, 8> pending;
    if (position != 0) pending.push(registers_[position].node);
    for (std::size_t i = position == 0 ? root_.count(ir_) : 0; i-- > 0;)
      pending.push(root_.operand(ir_, i));
    for (list.start_links(ir_); !pending.empty();) {
      const view_t<Ir> next = take_top(pending);
      const match_register<Ir> seen = follow(ir_, next);
      if (op == 0 || !seen.open || table_of<Ir>::ids[operator_index(ir_, seen.node)] != op ||
          !(type_of(ir_, seen.node) == type)) {
        list.insert(list.end(), next);
        continue;
      }
      pending.push(operand(ir_, seen.node, 1));
      pending.push(operand(ir_, seen.node, 0));
      // A nest that shares its parts can be exponentially long. The price of a link grows with
      // their number, so that the budget ends that before memory does.
      if (!spend(4 + ((list.size() + pending.size()) >> 16U))) return false;
    }
    return true;
  }

  // Steps without a choice.

  constexpr bool take(const list_step& step) {
    const list_place at = cursors_[step.cursor];
    if (at == operands(step).end()) return false;
    registers_[step.position] = follow(ir_, operands(step)[at]);
    state_.places[step.position] = at;
    cursors_[step.cursor + 1] = operands(step).next(at);
    return true;
  }

  constexpr range others(const list_step& step, std::size_t picked) const {
    return {&operands(step), operands(step).first(), operands(step).end(),
            cursors_ + tables_.lists[step.list].first_cursor, picked};
  }

  constexpr void bind_run(const list_step& step, list_place end) {
    state_.rests[step.slot] = {&operands(step), cursors_[step.cursor], end, cursors_, 0};
    cursors_[step.cursor + 1] = end;
  }

  constexpr bool take_rest(const list_step& step) {
    if (step.code == list_code::others)
      return state_.rests[step.slot] = others(step, step.number), true;
    list_place end = operands(step).end();
    for (int i = 0; i < step.number; ++i) {
      if (end == cursors_[step.cursor]) return false;
      end = operands(step).previous(end);
    }
    return bind_run(step, end), true;
  }

  // Whether the operands here are those of the rest again. As for any capture, none may have
  // effects.
  constexpr bool repeats(const list_step& step) {
    const bool is_all = step.code == list_code::others;
    const range here =
        is_all ? others(step, step.number)
               : range{&operands(step), cursors_[step.cursor], operands(step).end(), cursors_, 0};
    auto next = here.begin();
    for (const view_t<Ir> wanted : state_.rests[step.slot]) {
      ++work_;
      if (next.place() == here.last || !equal_views(ir_, wanted, *next) || has_effects(ir_, wanted))
        return false;
      ++next;
    }
    if (!is_all) cursors_[step.cursor + 1] = next.place();
    return !is_all || next.place() == here.last;
  }

  // The rule's effects were planned for operands that stand as its items are written.
  constexpr bool keeps_order(const list_step& step) {
    const operand_list<Ir>& list = operands(step);
    const range rest = others(step, tables_.lists[step.list].patterns);
    bool any_picked = false;
    for (std::size_t i = 0; i < rest.taken_count; ++i)
      any_picked |= has_effects(ir_, list[rest.taken[i]]);
    if (!any_picked) return true;
    is_unsure_ = true;
    work_ += list.size();
    std::size_t latest = 0;
    for (list_place at = list.first(); at != list.end(); at = list.next(at)) {
      if (!has_effects(ir_, list[at])) continue;
      std::size_t item = step.number;
      for (std::size_t i = 0; i < rest.taken_count; ++i) {
        if (rest.taken[i] == at) item = i < step.number ? i : i + 1;
      }
      if (item < latest) return false;
      latest = item;
    }
    return true;
  }

  constexpr bool yield() {
    state_.was_read = state_.known_normal = false;
    const match_fate fate = sink_.take(sink_, match_, registers_);
    if (fate == match_fate::declined || state_.was_read) is_unsure_ = true;
    // A decline may have put something else in a capture's slot.
    for (int at = 0; evaluates_once<Ir> && match_.evaluated_once != 0 &&
                     tables_.steps[at].code != list_code::yield;
         ++at) {
      const list_step& step = tables_.steps[at];
      if (step.code == list_code::bind) match_.nodes[step.slot] = registers_[step.position].node;
    }
    match_.evaluated_once = 0;
    return fate == match_fate::accepted;
  }

  // Choices.

  constexpr bool split(int at, slot_mask bound) {
    const list_step& step = tables_.steps[at];
    for (list_place end = cursors_[step.cursor];; end = operands(step).next(end)) {
      bind_run(step, end);
      if (!spend(1) || run(at + 1, bound | bit(step.slot))) return true;
      if (end == operands(step).end()) return false;
    }
  }

  constexpr bool try_operand(int at, slot_mask bound, list_place place) {
    const list_step& step = tables_.steps[at];
    if (!spend(1)) return true;
    if (step.code == list_code::seek)
      return bind_run(step, place), run(at + 1, bound | bit(step.slot));
    if (others(step, step.number).is_taken(place)) return false;
    cursors_[step.cursor] = place;
    return run(at + 1, bound);
  }

  constexpr bool choose(int at, slot_mask bound) {
    const list_step& step = tables_.steps[at];
    open_list<Ir>& list = lists_[step.list];
    const operand_list<Ir>& all = *list.operands;
    const list_place from = step.code == list_code::seek ? cursors_[step.cursor] : all.first();
    if (memory_ != nullptr && floor_ == 0 && &all == &state_.editable->operands)
      return first_choice_ < 0 ? choose_first(at) : look_up(at, bound, memory_->index, from);
    // An index pays from the second time on.
    const std::uint64_t own = std::uint64_t{1} << step.position;
    if (all.size() > short_list && floor_ == 0 &&
        (std::exchange(list.scanned, list.scanned | own) & own) != 0) {
      if (list.own_index == nullptr) list.own_index = new operand_index<Ir>(all);
      return look_up(at, bound, *list.own_index, from);
    }
    for (list_place place = from; place != all.end(); place = all.next(place)) {
      if (try_operand(at, bound, place)) return true;
    }
    return false;
  }

  // Keys.

  constexpr bool look_up(int at, slot_mask bound, operand_index<Ir>& index, list_place from) {
    const list_step& step = tables_.steps[at];
    const std::uint64_t own = std::uint64_t{1} << step.position;
    if ((index.filed & own) == 0) {
      for (list_place place = operands(step).first(); place != operands(step).end();
           place = operands(step).next(place)) {
        if (find_keys(at, index, place, true)) return true;
      }
      index.filed |= own;
    }
    const std::uint64_t key = key_of(at, index, &match_step::other);
    if (memory_ != nullptr && &index == &memory_->index) index.watch(key, start_);
    if (!index.has_from(key, from)) return !spend(1);
    for (auto entry = index.after(key, 0); entry != 0; entry = index.after(key, entry)) {
      const list_place place = index.place_of(entry);
      if (operands(step).comes_before(place, from) ? !spend(1) : try_operand(at, bound, place))
        return true;
    }
    return false;
  }

  // The rests that the operand pattern of a choice repeats from before it.
  constexpr slot_mask shared_rests(int choice) const {
    slot_mask before = 0;
    slot_mask inside = 0;
    for (int at = 0; at < tables_.steps[choice].end; ++at) {
      const list_step& step = tables_.steps[at];
      if (step.code == list_code::seek ||
          (step.code >= list_code::rest && step.code <= list_code::others))
        (at <= choice ? before : inside) |= bit(step.slot);
    }
    return before & inside;
  }

  // `side` says which register of each comparison to read: the earlier pattern's, or this one's.
  constexpr std::uint64_t key_of(int choice, const operand_index<Ir>& index,
                                 std::uint8_t match_step::* side) {
    const list_step& own = tables_.steps[choice];
    std::uint64_t key = own.position;
    for (int at = choice; at < own.end; ++at) {
      const list_step& step = tables_.steps[at];
      if (step.code == list_code::test && step.test.kind == step_kind::equal &&
          step.test.other < own.position)
        key = extend_hash(
            key, hash_for_key(ir_, registers_[step.test.*side].node, index.most_nodes, work_));
    }
    for (slot_mask left = key_rests(choice); left != 0; left &= left - 1, ++key) {
      for (const view_t<Ir> operand : state_.rests[first_slot(left)])
        key = extend_hash(key, hash_for_key(ir_, operand, index.most_nodes, ++work_));
    }
    return key;
  }

  // The run before a seek changes with the operand, so it can be no part of the key.
  constexpr slot_mask key_rests(int choice) const {
    const list_step& own = tables_.steps[choice];
    return shared_rests(choice) & ~(own.code == list_code::seek ? bit(own.slot) : 0);
  }

  // Runs the operand pattern of a choice on one operand, and files each match. True if the budget
  // is spent.
  constexpr bool find_keys(int choice, operand_index<Ir>& index, list_place place, bool is_new) {
    const list_step& step = tables_.steps[choice];
    stack<range, 2> outer;
    const slot_mask rests = key_rests(choice);
    for (slot_mask left = rests; left != 0; left &= left - 1)
      outer.push(state_.rests[first_slot(left)]);
    filing_ = {choice, step.end, &index, is_new};
    floor_ = step.position;
    cursors_[tables_.steps[choice + 1].cursor] = place;
    const bool over = !spend(1) || run(choice + 1, 0);
    filing_.end = resolved::none;
    floor_ = 0;
    std::size_t next = 0;
    for (slot_mask left = rests; left != 0; left &= left - 1)
      state_.rests[first_slot(left)] = outer[next++];
    return over;
  }

  constexpr bool file() {
    const std::uint64_t key = key_of(filing_.choice, *filing_.index, &match_step::at);
    if (filing_.is_new) work_ += filing_.index->file(key, state_.places[floor_]);
    if (is_catching_up_)
      filing_.index->wake(key, [&](list_place start) { memory_->try_again(start); });
    return !spend(4);  // an entry takes memory
  }

  // After edits.

  constexpr bool choose_first(int at) {
    first_choice_ = at;
    if (catch_up()) return true;
    return memory_->search([&](list_place place) {
      start_ = place;
      is_unsure_ = false;
      return try_operand(at, 0, place) ? attempt::stopped
             : is_unsure_              ? attempt::unsure
                                       : attempt::failed;
    });
  }

  // Tells the memory of the edits since its last search. True if the budget is spent.
  constexpr bool catch_up() {
    const editable_list<Ir>& root = *state_.editable;
    const operand_list<Ir>& list = root.operands;
    memory_->drop_erased();
    is_catching_up_ = true;
    for (list_place& next = memory_->known_places; next != list.places_used(); ++next) {
      if (list.has(next) && note_change(next, true)) return true;
    }
    // An operand that has another successor is in other runs of neighbours, as are those before it.
    for (std::size_t& next = memory_->known_joins; next != root.joins.size(); ++next) {
      list_place place = root.joins[next];
      for (int i = 1; i < tables_.reuse.window && place != list.end() && list.has(place); ++i) {
        if (note_change(place, false)) return true;
        place = list.previous(place);
      }
    }
    is_catching_up_ = false;
    return false;
  }

  constexpr bool note_change(list_place place, bool is_new) {
    memory_->try_again(place);
    for (int at = first_choice_; tables_.steps[at].code != list_code::yield; ++at) {
      const list_step& step = tables_.steps[at];
      if ((step.code == list_code::pick || step.code == list_code::seek) &&
          (memory_->index.filed >> step.position & 1U) != 0 &&
          find_keys(at, memory_->index, place, is_new))
        return true;
    }
    return false;
  }

  const Ir& ir_;
  subject<Ir>& root_;
  const list_tables<Ir, Context>& tables_;
  match_register<Ir>* registers_;
  open_list<Ir>* lists_;
  list_place* cursors_;
  match_sink<Ir, Context>& sink_;
  list_state<Ir> state_;
  match_state<Ir, Context> match_;
  std::size_t work_ = 0;  // that the budget has not heard of

  filing filing_{0, resolved::none, nullptr, false};
  std::size_t floor_ = 0;  // while filing, the position of that operand pattern

  search_memory<Ir>* memory_ = nullptr;
  int first_choice_ = resolved::none;
  list_place start_ = 0;    // the operand that the first choice has reached
  bool is_unsure_ = false;  // a match from there has failed for what else is in the list
  bool is_catching_up_ = false;
};

}  // namespace graft::detail
