// Keeps a rule from moving a capture across a binder in a way that changes what its names mean.
#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>

#include <graft/ir/detail/free_names.hpp>
#include <graft/lower/scopes.hpp>

namespace graft::detail::lexical {

// Holds the checks of a plan against one match. All rules share this code.
template <class Ir>
class scope_checker {
 public:
  using view = view_t<Ir>;

  constexpr scope_checker(const Ir& ir, const scope_step* steps, const view* positions,
                          const view* captures, const std::uint8_t* rest_from,
                          free_names<Ir>& known)
      : ir_(ir),
        known_(known),
        steps_(steps),
        at_(positions),
        captures_(captures),
        rest_from_(rest_from) {}

  GRAFT_NOINLINE constexpr bool passes(const scope_check* checks, int begin, int end) {
    while (begin < end && passes(checks[begin])) ++begin;
    return begin == end;
  }

 private:
  constexpr bool passes(const scope_check& check) {
    const view subject = at_[check.subject];
    element_ = 0;
    if (!check.is_rest) return allows(check, subject);
    for (; check.other + element_ < arity(ir_, subject); ++element_) {
      if (!allows(check, operand(ir_, subject, check.other + element_))) return false;
    }
    return true;
  }

  struct source {
    int binder = -1;
    std::size_t name = 0;

    friend constexpr bool operator==(source, source) = default;
  };

  constexpr std::size_t spliced(slot_mask rests) const {
    std::size_t count = 0;
    for (; rests != 0; rests &= rests - 1) {
      const int slot = first_slot(rests);
      count += arity(ir_, captures_[slot]) - rest_from_[slot];
    }
    return count;
  }

  constexpr std::size_t name_count(const scope_step& step) const {
    return binds(role_of(ir_, at_[step.binder])) ? bound_count(ir_, at_[step.binder]) : 0;
  }

  constexpr bool covers(const scope_step& step, std::size_t name) const {
    if (step.all_names) return true;
    const view binder = at_[step.binder];
    const std::size_t index =
        step.index + spliced(step.rests_before) + (step.per_element ? element_ : 0);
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
            (check.what != demand::no_clash || known_.has(ir_, at_[check.other], name))) {
          return false;
        }
      }
    }
    return true;
  }

  const Ir& ir_;
  free_names<Ir>& known_;
  const scope_step* steps_;
  const view* at_;
  const view* captures_;
  const std::uint8_t* rest_from_;
  std::size_t element_ = 0;  // of the rest capture being checked
};

}  // namespace graft::detail::lexical
