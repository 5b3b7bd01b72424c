// Rewrites the instructions of an SSA form in place: a rule's result takes over the uses of its
// root, the users are tried again, and what is dead is erased. docs/reference/hooks.md has the
// hooks.
//
//   graft::in_place_result result = graft::rewrite_in_place<rules>(instructions, traits);
#pragma once

#include <concepts>
#include <cstddef>
#include <optional>
#include <type_traits>
#include <utility>
#include <vector>

#include <graft/rewrite/drivers.hpp>

namespace graft {

/// In place: `for_each_user`, `for_each_new`, `replace_uses`, `is_removable` and `erase`, on top of
/// identity, uses, `checkpoint` and `rollback`.
template <class Ir>
concept in_place_ir = buildable_ir<Ir> && identity_ir<Ir> && use_counted_ir<Ir> &&
                      requires(const Ir& ir, view_t<Ir> view, void (*function)(view_t<Ir>)) {
                        ir.rollback(ir.checkpoint());
                        ir.for_each_new(ir.checkpoint(), function);
                        ir.for_each_user(view, function);
                        ir.replace_uses(view, view);
                        { ir.is_removable(view) } -> std::convertible_to<bool>;
                        ir.erase(view);
                      };

struct in_place_result {
  stop_reason reason;
  std::size_t steps;  ///< rules applied
  recent_rules last_rules;
  std::size_t erased;  ///< instructions, those that rules made and dropped included

  constexpr bool changed() const { return steps != 0 || erased != 0; }
};

namespace detail {

// A rule replaces a whole instruction, its effect included, and not only a value.
template <class Ir>
concept replaces_instructions = requires { requires Ir::replaces_instructions; };

// There an instruction goes when a rule fires, so the rule must have said which it is.
template <const auto& Rules>
constexpr bool names_every_root() {
  if constexpr (any_rule_set<decltype(Rules)>) {
    static_assert(!has_rules_for<Rules, any_root>,
                  "graft: in this IR a rule replaces its root's effects too, so no pattern may be "
                  "a bare wildcard");
  }
  return true;
}

// Every use that an instruction makes, also of a kind that patterns take for a leaf.
template <class Ir, class Function>
constexpr void for_each_used(const Ir& ir, view_t<Ir> instruction, const Function& function) {
  if constexpr (requires { ir.for_each_operand(instruction, function); }) {
    ir.for_each_operand(instruction, function);
  } else {
    for (std::size_t i = 0; i < arity(ir, instruction); ++i) function(operand(ir, instruction, i));
  }
}

// The instructions that a run may change, and those of them that wait for a visit. They are
// numbered in the order met, so nothing depends on their addresses.
template <class Ir>
class ssa_worklist {
  using view = view_t<Ir>;

 public:
  constexpr explicit ssa_worklist(const Ir& ir) : ir_(ir) {}

  constexpr std::size_t size() const { return entries_.size(); }
  constexpr std::size_t erased() const { return erased_; }

  constexpr void reserve(std::size_t count) {
    entries_.reserve(count);
    numbers_.reserve(count);
    queue_.reserve(count);
  }

  // Says whether the instruction is new to the list.
  constexpr bool add(view instruction) {
    std::size_t& number = numbers_.find_or_insert(identity(ir_, instruction), none);
    // An erased instruction may have had this identity.
    if (number != none && !entries_[number].erased) return false;
    number = entries_.size();
    entries_.push_back({instruction, true});
    queue_.push_back(number);
    return true;
  }

  constexpr void enqueue_all() {
    for (std::size_t number = 0; number < entries_.size(); ++number) enqueue(number);
  }

  constexpr void enqueue_users(view value) {
    ir_.for_each_user(value, [&](view user) { enqueue(find(user)); });
  }

  // The next instruction that is worth a visit. Dead ones on the way are erased.
  constexpr std::optional<view> next() {
    while (head_ < queue_.size()) {
      entry& own = entries_[queue_[head_++]];
      own.queued = false;
      if (own.erased) continue;
      if (ir_.use_count(own.instruction) != 0 ||
          (replaces_instructions<Ir> && !ir_.is_removable(own.instruction)))
        return own.instruction;
      erase_if_dead(own.instruction);
    }
    queue_.clear();
    head_ = 0;
    return std::nullopt;
  }

  // Also erases what only this instruction kept alive.
  constexpr void erase_if_dead(view instruction) {
    if (const std::size_t number = find(instruction); number != none) erase_dead_at(number);
  }
  // The same for one that has been replaced, whatever its effects.
  constexpr void erase_replaced(view instruction) {
    erase_with_nested(entries_[find(instruction)]);
    erase_pending();
  }
  constexpr void erase_dead_from(std::size_t first) {
    for (std::size_t number = first; number < entries_.size(); ++number) erase_dead_at(number);
  }

  // Instructions that only keep each other alive, as a loop's counter does once nothing reads it.
  constexpr void erase_dead_cycles() {
    for (entry& own : entries_) own.live = false;
    // Users mostly come later in the list, so going backwards settles most at their first user.
    stack<std::size_t> doubtful;
    for (std::size_t number = entries_.size(); number-- > 0;) {
      entry& own = entries_[number];
      if (own.erased) continue;
      own.live = has_live_user(own.instruction) || must_stay(own.instruction);
      if (!own.live) doubtful.push(number);
    }
    for (std::size_t i = 0; i < doubtful.size(); ++i) {
      if (has_live_user(entries_[doubtful[i]].instruction)) pending_.push(doubtful[i]);
    }
    while (!pending_.empty()) {
      entry& own = entries_[pending_.pop()];
      if (!std::exchange(own.live, true)) push_operands(own.instruction);
    }
    for (std::size_t i = 0; i < doubtful.size(); ++i) {
      entry& own = entries_[doubtful[i]];
      if (!own.erased && !own.live) erase(own);
    }
  }

 private:
  static constexpr std::size_t none = ~std::size_t{0};

  struct entry {
    view instruction;
    bool queued = false;
    bool erased = false;
    bool live = false;
  };

  constexpr std::size_t find(view value) const {
    const std::size_t* number = numbers_.find(identity(ir_, value));
    return number == nullptr || entries_[*number].erased ? none : *number;
  }

  constexpr void enqueue(std::size_t number) {
    if (number == none || entries_[number].erased) return;
    if (!std::exchange(entries_[number].queued, true)) queue_.push_back(number);
  }

  constexpr void erase_dead_at(std::size_t number) {
    pending_.push(number);
    erase_pending();
  }

  constexpr void erase_pending() {
    while (!pending_.empty()) {
      entry& own = entries_[pending_.pop()];
      if (own.erased) continue;
      const std::size_t uses = ir_.use_count(own.instruction);
      // Its last user may now pass `single_use`.
      if (uses == 1) enqueue_users(own.instruction);
      if (uses == 0 && ir_.is_removable(own.instruction)) erase_with_nested(own);
    }
  }

  // What it and the instructions in its regions used is left in `pending_`.
  constexpr void erase_with_nested(entry& own) {
    push_operands(own.instruction);
    for_each_nested(own.instruction, [&](view nested) { push_operands(nested); });
    erase(own);
  }

  template <class Function>
  constexpr void for_each_nested([[maybe_unused]] view instruction,
                                 [[maybe_unused]] const Function& function) const {
    if constexpr (requires { ir_.for_each_nested(instruction, function); })
      ir_.for_each_nested(instruction, function);
  }

  constexpr void push_operands(view instruction) {
    for_each_used(ir_, instruction, [&](view operand) {
      if (const std::size_t number = find(operand); number != none) pending_.push(number);
    });
  }

  // The uses that `for_each_user` accounts for. It may show a user once for several uses, and
  // cannot show one that is no value, as a store is in some IRs.
  constexpr std::size_t listed_uses(view value) const {
    std::size_t uses = 0;
    flat_map<std::size_t, bool> seen;
    ir_.for_each_user(value, [&](view user) {
      if (!seen.insert(find(user), true)) return;
      for_each_used(ir_, user, [&](view used) { uses += same_node(ir_, used, value) ? 1U : 0U; });
    });
    return uses;
  }

  // A user that is not in the list is never erased.
  constexpr bool has_live_user(view instruction) const {
    bool found = false;
    ir_.for_each_user(instruction, [&](view user) {
      if (found) return;
      const std::size_t number = find(user);
      found = number == none || entries_[number].live;
    });
    return found;
  }

  // For its own effect, or for a user that `for_each_user` cannot show.
  constexpr bool must_stay(view instruction) const {
    if (!ir_.is_removable(instruction)) return true;
    std::size_t users = 0;
    ir_.for_each_user(instruction, [&](view /*user*/) { ++users; });
    return users < ir_.use_count(instruction) &&
           listed_uses(instruction) < ir_.use_count(instruction);
  }

  constexpr void erase(entry& own) {
    for_each_nested(own.instruction, [&](view nested) {
      if (const std::size_t number = find(nested); number != none) forget(entries_[number]);
    });
    ir_.erase(own.instruction);
    forget(own);
  }

  constexpr void forget(entry& own) {
    own.erased = true;
    ++erased_;
  }

  const Ir& ir_;
  std::vector<entry> entries_;
  flat_map<identity_t<Ir>, std::size_t> numbers_;
  std::vector<std::size_t> queue_;
  std::size_t head_ = 0;
  stack<std::size_t> pending_;
  std::size_t erased_ = 0;
};

template <const auto& Rules, class Settings>
class in_place_run {
  using Ir = typename Settings::traits;
  using view = view_t<Ir>;

 public:
  constexpr explicit in_place_run(const Settings& given)
      : state_(given, false), ir_(given.ir), spending_(state_.spending), list_(given.ir) {}

  template <class Instructions>
  constexpr void add(const Instructions& instructions) {
    if constexpr (requires { std::size(instructions); })
      list_.reserve(static_cast<std::size_t>(std::size(instructions)));
    for (const auto& instruction : instructions) {
      if (list_.add(borrow(ir_, instruction))) spending_.earn_for_node();
    }
  }

  // A change can matter to a deep pattern or a guard far from it, where no user is requeued. So
  // the run ends only with a round that changes nothing.
  constexpr in_place_result run() {
    std::size_t changes = 0;
    do {
      changes = spending_.steps() + list_.erased();
      list_.enqueue_all();
      while (const std::optional<view> root = list_.next()) {
        if (!spending_.exhausted()) visit(*root);
      }
      list_.erase_dead_cycles();
    } while (changes != spending_.steps() + list_.erased() && !spending_.exhausted());
    return {spending_.reason(), spending_.steps(), spending_.last_rules(), list_.erased()};
  }

 private:
  // Rules that loop at one root would hold a frame for each step until the budget ran out.
  static constexpr std::size_t steps_in_visit = 4096;

  // Rules are tried on the whole instruction, and then on each of several results that has a use.
  constexpr void visit(view instruction) {
    if (replace(instruction, instruction)) return;
    if constexpr (requires(void (*function)(view)) {
                    ir_.for_each_result(instruction, function);
                  }) {
      // Gathered first, since a rewrite may erase the instruction.
      std::vector<view> used;
      ir_.for_each_result(instruction, [&](view result) {
        if (ir_.use_count(result) != 0) used.push_back(result);
      });
      for (const view& result : used) {
        if (spending_.exhausted() || replace(instruction, result)) return;
      }
    }
  }

  // `root` is the instruction or one of its results. False if no rule has applied.
  constexpr bool replace(view instruction, view root) {
    if constexpr (requires { ir_.move_to(instruction); }) ir_.move_to(instruction);
    // A visit is a trial too: its result may turn out unable to replace the root.
    transaction<Ir> built(ir_);
    const progress::mark start = spending_.here();
    const auto news = state_.news.open_trial();
    const std::optional<node_t<Ir>> result = rewrite_for_a_while(root);
    if (!result || !can_replace(root, borrow(ir_, *result), built.start)) {
      if (result) spending_.take_back(start);
      state_.news.drop_trial(news);
      return false;
    }
    state_.news.keep_trial();
    const view replacement = borrow(ir_, *result);
    built.kept = true;
    list_.enqueue_users(root);
    ir_.replace_uses(root, replacement);
    const std::size_t first_new = list_.size();
    ir_.for_each_new(built.start, [&](view made) { list_.add(made); });
    // The new ones go by number, since an erased instruction may not be asked for its identity.
    if (replaces_instructions<Ir> && same_node(ir_, instruction, root)) {
      list_.erase_replaced(instruction);
    } else {
      list_.erase_if_dead(instruction);
    }
    list_.erase_dead_from(first_new);
    return true;
  }

  // One rule, built as it is written. Rewriting its result in the same visit could leave a spare
  // instruction behind, which would stay if it had an effect.
  constexpr std::optional<node_t<Ir>> rewrite_for_a_while(view root)
    requires replaces_instructions<Ir>
  {
    return run_rules<Rules, reach::once>(state_, root);
  }

  constexpr std::optional<node_t<Ir>> rewrite_for_a_while(view root) {
    spending_.pause_after(steps_in_visit);
    std::optional<node_t<Ir>> result = run_rules<Rules, reach::root>(state_, root);
    // Without a result there is nothing to go on from, so a second try gets all that is left.
    if (spending_.go_on() && !result) return run_rules<Rules, reach::root>(state_, root);
    return result;
  }

  // A value of another type cannot stand for the root, nor one that is computed from the root.
  constexpr bool can_replace(view root, view replacement, const checkpoint_t<Ir>& point) const {
    if constexpr (judges_results<Ir>) {
      if (!ir_.can_replace(root, replacement)) return false;
    }
    bool fits =
        !same_node(ir_, root, replacement) && type_of(ir_, root) == type_of(ir_, replacement);
    ir_.for_each_new(point, [&](view made) {
      for_each_used(ir_, made, [&](view used) { fits = fits && !same_node(ir_, used, root); });
    });
    return fits;
  }

  run_state<Settings> state_;
  const Ir& ir_;
  progress& spending_;
  ssa_worklist<Ir> list_;
};

}  // namespace detail

/// Rewrites the instructions until no rule applies to any or the budget is spent, and erases the
/// dead ones. Others are never rewritten or erased, though their operands may be replaced. Give
/// definitions before their uses for the least work. The options are those of match/options.hpp.
template <const auto& Rules, class Instructions, class... Options>
  requires detail::set_or_search<decltype(Rules)> && requires(const Instructions& instructions) {
    std::begin(instructions) != std::end(instructions);
  }
constexpr in_place_result rewrite_in_place(const Instructions& instructions,
                                           const Options&... options) {
  using settings =
      detail::settings_for<std::remove_cvref_t<decltype(*std::begin(instructions))>, Options...>;
  using ir = typename settings::traits;
  if constexpr (detail::validated<Rules, ir, typename settings::context_type>()) {
    static_assert(in_place_ir<ir>,
                  "graft: the traits lack the in-place layer: `for_each_user`, `for_each_new`, "
                  "`replace_uses`, `is_removable`, `erase`, `use_count`, `checkpoint`, `rollback`, "
                  "and identity");
    if constexpr (detail::replaces_instructions<ir>)
      static_assert(detail::names_every_root<Rules>());
    if constexpr (in_place_ir<ir>) {
      const settings given(options...);
      detail::in_place_run<Rules, settings> runner(given);
      runner.add(instructions);
      return runner.run();
    }
  }
  return {};
}

}  // namespace graft
