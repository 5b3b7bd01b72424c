// A budget being spent. Every part of one run shares it, so it bounds all of the run's work.
//
// The limits are checked once for each *slice* of rewrites. Within a slice, a rewrite costs one
// comparison and a note of its name.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>

#include <graft/detail/lower/limits.hpp>
#include <graft/ir/detail/table.hpp>
#include <graft/match/options.hpp>
#include <graft/pattern/rule.hpp>
#include <graft/rewrite/result.hpp>

namespace graft::detail {

constexpr std::size_t saturated_sum(std::size_t first, std::size_t second) {
  return first + second < first ? SIZE_MAX : first + second;
}
constexpr std::size_t saturated_product(std::size_t first, std::size_t second) {
  std::size_t product = 0;
  return mul_overflows(first, second, product) ? SIZE_MAX : product;
}

// The engine looks at the native stack between slices, so a slice is also how far it can overshoot.
// Under AddressSanitizer a level takes over 4 KiB. Constant evaluation allows only 512 nested
// calls.
constexpr std::size_t rewrites_in_slice() { return std::is_constant_evaluated() ? 4 : 32; }
constexpr std::ptrdiff_t visits_in_slice() { return std::is_constant_evaluated() ? 16 : 64; }

enum class limit : std::uint8_t { run, pause, proof_steps, proof_depth };

struct progress {
 private:
  // Larger than what is shown, so that a refund loses no name.
  static constexpr std::size_t ring_size = 2 * recent_rules::capacity;
  struct ring {
    const rule_info* at[ring_size];
  };

 public:
  GRAFT_INLINE constexpr explicit progress(const budget& limits)
      : renew_at_(least(least(rewrites_in_slice(), limits.steps), limits.nodes / max_result_nodes)),
        limits_(limits) {}

  constexpr const budget& limits() const { return limits_; }
  // The rewrites that stand.
  constexpr std::size_t steps() const { return spent_ - undone_; }
  constexpr bool exhausted() const { return exhausted_; }
  constexpr stop_reason reason() const {
    return exhausted_ ? stop_reason::budget : stop_reason::done;
  }

  constexpr recent_rules last_rules() const {
    recent_rules last;
    for (std::size_t i = spent_ - least(spent_, recent_rules::capacity); i < spent_; ++i)
      last.names_[last.size_++] = recent_.at[i % ring_size]->name;
    return last;
  }

  // Ends the run, for good.
  constexpr void stop() {
    exhausted_ = true;
    end_slice();
  }

  // The input. Each of its nodes adds to the allowances.

  constexpr void earn_for_nodes(std::size_t count) { inputs_ = saturated_sum(inputs_, count); }
  constexpr void earn_for_node() { earn_for_nodes(1); }
  // For a run of several passes, whose input has been counted beforehand.
  constexpr void stop_earning() { earns_ = false; }

  // Counts nodes that a traversal is about to visit. False at the end of a slice.
  GRAFT_INLINE constexpr bool count_visits(std::size_t count) {
    return (visits_left_ -= static_cast<std::ptrdiff_t>(count)) >= 0;
  }
  constexpr void renew_visits() {
    inputs_ = inputs();
    visits_left_ = visits_in_slice();
  }

  // Rewrites. `growth` is how many nodes one adds.

  GRAFT_INLINE constexpr bool slice_is_over() const { return spent_ >= renew_at_; }
  constexpr void end_slice() { renew_at_ = 0; }

  // Starts another slice. False if the rewrite that is due may not happen.
  constexpr bool renew(std::size_t growth, std::size_t slice) {
    const std::size_t steps_left = in_proof() ? SIZE_MAX : allowed_steps() - steps();
    const std::size_t most_nodes = allowed_nodes();
    if (spent_ >= pause_at_ && !exhausted_)
      return interrupt(in_proof() ? limit::proof_steps : limit::pause);
    if (exhausted_ || steps_left == 0 || saturated_sum(nodes_, growth) > most_nodes ||
        (in_proof() && work_ + (spent_ - proof_start_) > allowed_work())) {
      return stop(), interrupt(limit::run);
    }
    renew_at_ = spent_ + least(least(slice, steps_left),
                               least(pause_at_ - spent_, (most_nodes - nodes_) / max_result_nodes));
    return true;
  }

  // `rule` must outlive the progress.
  GRAFT_INLINE constexpr void record(const rule_info& rule, std::size_t growth) {
    recent_.at[spent_++ % ring_size] = &rule;
    nodes_ += growth;
  }

  constexpr bool can_spend(std::size_t growth = 0) {
    return !slice_is_over() || renew(growth, rewrites_in_slice());
  }
  constexpr bool spend(const rule_info& rule, std::size_t growth = 0) {
    if (!can_spend(growth)) return false;
    record(rule, growth);
    return true;
  }

  // Gives up one step, for work that is no rewrite. False if there is none left.
  constexpr bool forfeit_step() {
    if (allowed_steps() == steps()) stop();
    forfeited_ += exhausted_ ? 0 : 1;
    end_slice();
    return !exhausted_;
  }

  // For the latest rewrite, which has declined before it built anything.
  GRAFT_INLINE constexpr void refund(std::size_t growth) {
    --spent_;
    nodes_ -= growth;
  }

  // For nodes that a result does not spell out.
  constexpr void add_nodes(std::size_t count) {
    nodes_ = saturated_sum(nodes_, count);
    if (saturated_sum(nodes_, rewrites_in_slice() * max_result_nodes) > limits_.nodes) end_slice();
  }
  constexpr std::size_t nodes_left() const {
    return allowed_nodes() - least(nodes_, allowed_nodes());
  }

  // Lets only so many more rewrites happen, until `go_on`. That gives true if one was held up.
  constexpr void pause_after(std::size_t count) {
    pause_at_ = spent_ + count;
    renew_at_ = least(renew_at_, pause_at_);
  }
  constexpr bool go_on() {
    pause_at_ = SIZE_MAX;
    return std::exchange(has_paused_, false);
  }

  // How often a limit has kept a rewrite or a proof from happening.
  constexpr std::size_t interruptions() const { return interruptions_; }
  constexpr limit latest_interruption() const { return latest_; }

  // Work that is only tried.

  struct mark {
    std::size_t spent;
    std::size_t undone;
  };
  constexpr mark here() const { return {spent_, undone_}; }

  // The rewrites since `start` no longer stand. Their names stay, to show a loop among them.
  constexpr void take_back(mark start) {
    if (spent_ == start.spent + 1) --spent_;
    const std::size_t undone = start.undone + (spent_ - start.spent);
    add_work(1 + (in_proof() ? 0 : undone - undone_));
    undone_ = undone;
  }
  // For the operands that a search of lists tries. False if it may not go on.
  constexpr bool add_tries(std::size_t count) {
    add_work(count);
    return !exhausted_ || interrupt(limit::run);
  }
  constexpr std::size_t work_done() const { return work_ + spent_; }

  constexpr bool in_proof() const { return proof_depth_ != 0; }

  // What the outermost proof must put back: nothing of a proof is a rewrite of the term.
  struct proof_mark {
    mark start;
    std::size_t renew_at;
    std::size_t pause_at;
    ring recent;
  };

  // False if the proof is cut short before it starts. Opening one costs a step.
  constexpr bool begin_proof(proof_mark& outer, const rule_info& rule) {
    if (exhausted_) return interrupt(limit::run);
    if (proof_depth_ >= limits_.proof_depth) return interrupt(limit::proof_depth);
    if (in_proof() ? spent_ >= pause_at_ : limits_.proof_steps == 0)
      return interrupt(limit::proof_steps);
    if (proof_depth_++ == 0) {
      outer = {here(), renew_at_, pause_at_, recent_};
      proof_start_ = spent_;
      pause_at_ = saturated_sum(spent_, limits_.proof_steps);
      renew_at_ = least(renew_at_, pause_at_);
    }
    record(rule, 0);
    // Proofs that open each other, and rewrite nothing, would never end a slice.
    if (proof_depth_ > 1 && slice_is_over() && work_ + (spent_ - proof_start_) > allowed_work())
      stop();
    return true;
  }

  constexpr void end_proof(const proof_mark& outer) {
    if (--proof_depth_ != 0) return;
    const std::size_t used = spent_ - outer.start.spent;
    spent_ = outer.start.spent;
    undone_ = outer.start.undone;
    renew_at_ = exhausted_ ? 0 : outer.renew_at;
    pause_at_ = outer.pause_at;
    recent_ = outer.recent;
    add_nodes(0);
    add_work(used);
  }

 private:
  constexpr bool interrupt(limit reached) {
    ++interruptions_;
    latest_ = reached;
    if (reached == limit::pause) has_paused_ = true;
    return false;
  }

  constexpr std::size_t inputs() const {
    return earns_
               ? saturated_sum(inputs_, static_cast<std::size_t>(visits_in_slice() - visits_left_))
               : inputs_;
  }
  constexpr std::size_t allowed_steps() const {
    return saturated_sum(limits_.steps, saturated_product(limits_.steps_per_node, inputs())) -
           forfeited_;
  }

  // By default, two for each step. Fewer steps than the default's do not lower it, so that
  // `max_steps` stops a run at the very step that it names.
  constexpr std::size_t allowed_nodes() const {
    if (limits_.nodes != budget::default_nodes) return limits_.nodes;
    constexpr budget usual;
    return saturated_product(
        2, most(allowed_steps(),
                saturated_sum(usual.steps, saturated_product(usual.steps_per_node, inputs()))));
  }

  // Four tries for each step, and one whole proof for each node of the input. A small input counts
  // as 64 nodes, since one root may have many guards.
  constexpr std::size_t allowed_work() const {
    constexpr budget usual;
    return saturated_sum(saturated_product(4, limits_.steps),
                         saturated_product(saturated_sum(inputs(), 64),
                                           most(most(limits_.proof_steps, limits_.steps_per_node),
                                                usual.proof_steps)));
  }

  constexpr void add_work(std::size_t count) {
    work_ += count;
    if (work_ > limits_.steps && work_ > allowed_work()) stop();
  }

  std::size_t spent_ = 0;  // rewrites begun, whether or not they stand
  std::size_t renew_at_;
  std::ptrdiff_t visits_left_ = visits_in_slice();
  std::size_t nodes_ = 0;
  std::size_t undone_ = 0;
  std::size_t work_ = 0;    // trials and proofs, the rewrites in them, and searches of lists
  std::size_t inputs_ = 0;  // less those of the present slice
  std::size_t forfeited_ = 0;
  std::size_t proof_depth_ = 0;
  std::size_t proof_start_ = 0;
  std::size_t interruptions_ = 0;
  std::size_t pause_at_ = SIZE_MAX;
  bool exhausted_ = false;
  bool has_paused_ = false;
  limit latest_ = limit::run;
  bool earns_ = true;
  budget limits_;
  ring recent_{};
};

}  // namespace graft::detail
