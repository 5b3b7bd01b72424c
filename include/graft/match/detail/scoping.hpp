// Keeps a rule from moving a capture across a binder in a way that changes what its names mean.
#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>

#include <graft/match/detail/run_step.hpp>
#include <graft/match/detail/scope_plan.hpp>

namespace graft::detail {
namespace lexical {

// Holds the checks of a plan against one match. All rules share this code.
template <class Ir>
class scope_checker {
 public:
  using view = view_t<Ir>;

  constexpr scope_checker(const Ir& ir, const scope_step* steps, const view* positions,
                          const view* captures, const std::uint8_t* rest_from)
      : ir_(ir), steps_(steps), at_(positions), captures_(captures), rest_from_(rest_from) {}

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
      const int slot = __builtin_ctz(rests);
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
            is_free(ir_, subject, name) &&
            (check.what != demand::no_clash || is_free(ir_, at_[check.other], name))) {
          return false;
        }
      }
    }
    return true;
  }

  const Ir& ir_;
  const scope_step* steps_;
  const view* at_;
  const view* captures_;
  const std::uint8_t* rest_from_;
  std::size_t element_ = 0;  // of the rest capture being checked
};

// Registers are read by constant index only, so that they stay plain variables.
template <std::uint64_t Positions, class At, class Ir>
GRAFT_INLINE constexpr void copy_positions(const At& at, const registers<Ir>& regs,
                                           view_t<Ir>* out) {
  if constexpr (Positions != 0) {
    constexpr int position = __builtin_ctzll(Positions);
    out[position] = node_at<position>(at, regs);
    copy_positions<Positions&(Positions - 1)>(at, regs, out);
  }
}

}  // namespace lexical

// Whether a root of this kind must exist as a node before rules are tried on it.
template <class Ir, class Kind>
inline constexpr bool root_binds = false;
template <binder_ir Ir, class Kind>
inline constexpr bool root_binds<Ir, Kind> =
    lexical::binds(lexical::scoping_of_op(typename Ir::binders{}, Kind::op.id).what);

// Whether `scopes_allow` has anything to check for the variant.
template <const auto& Rules, int Rule, int Variant, class Ir>
inline constexpr bool crosses_binders = false;
template <const auto& Rules, int Rule, int Variant, binder_ir Ir>
inline constexpr bool crosses_binders<Rules, Rule, Variant, Ir> =
    lexical::scope_counts<Rules, Rule, Variant, Ir>.check_count != 0;

// Runs after the guards. Every position that the variant tests or binds is in `regs`.
template <const auto& Rules, int Rule, int Variant, class At, class Ir>
GRAFT_INLINE constexpr bool scopes_allow(const At& at, const registers<Ir>& regs, int arm) {
  constexpr const auto& plan = lexical::scopes_of<Rules, Rule, Variant, Ir>;
  view_t<Ir> positions[64 - __builtin_clzll(plan.positions)]{};
  lexical::copy_positions<plan.positions>(at, regs, positions);
  lexical::scope_checker<Ir> checker(at.ir, plan.steps, positions, at.captures, at.rest_from);
  return checker.passes(plan.checks, 0, plan.arm_end[0]) &&
         checker.passes(plan.checks, plan.arm_end[arm], plan.arm_end[arm + 1]);
}

}  // namespace graft::detail
