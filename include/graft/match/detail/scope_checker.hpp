// Keeps a rule from moving a capture across a binder in a way that changes what its names mean.
#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>

#include <graft/detail/build/list_state.hpp>
#include <graft/detail/lower/scopes.hpp>
#include <graft/ir/detail/free_names.hpp>

namespace graft::detail::lexical {

// Holds the checks of a plan against one match. All rules share this code.
template <class Ir>
class scope_checker {
 public:
  using view = view_t<Ir>;

  // `steps` and `rest_of` are the plan's.
  template <class Match>
  constexpr scope_checker(const Match& match, const scope_step* steps, const std::uint8_t* rest_of,
                          const view* positions)
      : ir_(match.ir()),
        known_(match.shared->free_names),
        steps_(steps),
        rest_of_(rest_of),
        at_(positions),
        lists_(&match.lists) {}

  GRAFT_NOINLINE constexpr bool passes(const scope_check* checks, int begin, int end) {
    while (begin < end && passes(checks[begin], checks[begin].iterators)) ++begin;
    return begin == end;
  }

  // Of the latest check that has failed.
  constexpr view node_of(scope_subject subject) const {
    if (subject.iterator == no_iterator) return at_[subject.position];
    return (*rest_for(subject.iterator).list)[reached_[subject.iterator].place];
  }
  constexpr bool changes_meaning(const scope_check& check, key_t<Ir> name) const {
    return resolve(check.from, name) != resolve(check.to, name) &&
           known_.has(ir_, node_of(check.subject), name);
  }
  // The position of the binder that the name has on the path, or -1.
  constexpr int binder_of(int path, key_t<Ir> name) const { return resolve(path, name).binder; }

 private:
  constexpr const operand_range<Ir>& rest_for(std::size_t iterator) const {
    return (*lists_)->rest(rest_of_[iterator]);
  }

  // For each operand that the iterators in `left` can reach.
  constexpr bool passes(const scope_check& check, slot_mask left) {
    if (left == 0) return allows(check, node_of(check.subject));
    const auto iterator = static_cast<std::size_t>(first_slot(left));
    const operand_range<Ir>& rest = rest_for(iterator);
    std::size_t ordinal = 0;
    for (auto at = rest.begin(); at != rest.end(); ++at) {
      reached_[iterator] = {at.place(), ordinal++};
      if (!passes(check, left & (left - 1))) return false;
    }
    return true;
  }

  struct source {
    int binder = -1;
    std::size_t name = 0;

    friend constexpr bool operator==(source, source) = default;
  };

  constexpr std::size_t spliced(splice_counts rests) const {
    std::size_t count = 0;
    for (std::size_t slot = 0; rests != 0; rests >>= 2U, ++slot) {
      if ((rests & 3U) != 0)
        count += static_cast<std::size_t>(rests & 3U) * (*lists_)->rest(slot).size();
    }
    return count;
  }

  constexpr std::size_t operand_for(const scope_step& step) const {
    const bool iterates = step.iterator != no_iterator;
    if (step.in_result)
      return step.index + spliced(step.rests_before) +
             (iterates ? reached_[step.iterator].ordinal : 0);
    if (iterates) return reached_[step.iterator].place;
    return step.floating != 0 ? (*lists_)->places[step.floating] : step.index;
  }

  constexpr std::size_t name_count(const scope_step& step) const {
    return binds(role_of(ir_, at_[step.binder])) ? bound_count(ir_, at_[step.binder]) : 0;
  }

  constexpr bool covers(const scope_step& step, std::size_t name) const {
    if (step.all_names) return true;
    const view binder = at_[step.binder];
    const std::size_t index = operand_for(step);
    const std::size_t had = arity(ir_, binder);
    const std::size_t count = step.in_result ? step.count + spliced(step.rests) : had;
    // The hook knows only the operands that the node has. One that is added counts as its last.
    if (scopes_by_name<Ir> && count != had && (index >= had || index + 1 == count))
      return had != 0 && binds_in(ir_, binder, name, had - 1, had);
    return binds_in(ir_, binder, name, index, count);
  }

  constexpr source resolve(int path, key_t<Ir> name) const {
    for (; path != 0; path = steps_[path].outer) {
      const scope_step& step = steps_[path];
      for (std::size_t i = name_count(step); i-- > 0;) {
        if (bound_name(ir_, at_[step.binder], i) == name && covers(step, i))
          return {step.binder, i};
      }
    }
    return {};
  }

  // The binders on the path that may evaluate their operand later, many times or never.
  constexpr std::uint64_t delaying(int path) const {
    std::uint64_t binders = 0;
    for (; path != 0; path = steps_[path].outer) {
      const scope_step& step = steps_[path];
      if (role_of(ir_, at_[step.binder]) == role::let) continue;
      for (std::size_t i = 0; i < name_count(step); ++i) {
        if (covers(step, i)) binders |= std::uint64_t{1} << step.binder;
      }
    }
    return binders;
  }

  constexpr bool allows(const scope_check& check, view subject) const {
    if constexpr (effectful_ir<Ir>) {
      if (check.what == demand::if_effects && !has_effects(ir_, subject)) return true;
      if (check.what != demand::no_clash && delaying(check.from) != delaying(check.to) &&
          has_effects(ir_, subject)) {
        return false;
      }
    }
    return keeps_names(check, subject, check.to) &&
           (check.what == demand::no_capture || keeps_names(check, subject, check.from));
  }

  constexpr bool keeps_names(const scope_check& check, view subject, int path) const {
    for (; path != 0; path = steps_[path].outer) {
      const scope_step& step = steps_[path];
      for (std::size_t i = 0; i < name_count(step); ++i) {
        const key_t<Ir> name = bound_name(ir_, at_[step.binder], i);
        if (covers(step, i) && resolve(check.from, name) != resolve(check.to, name) &&
            known_.has(ir_, subject, name) &&
            (check.what != demand::no_clash || known_.has(ir_, node_of(check.other), name))) {
          return false;
        }
      }
    }
    return true;
  }

  const Ir& ir_;
  free_names<Ir>& known_;
  const scope_step* steps_;
  const std::uint8_t* rest_of_;
  const view* at_;
  list_state<Ir>* const* lists_;  // not read unless the rule has lists

  // The operand that each iterator has reached.
  struct operand_reached {
    list_place place;
    std::size_t ordinal;  // in its rest
  };
  operand_reached reached_[max_slots];
};

}  // namespace graft::detail::lexical
