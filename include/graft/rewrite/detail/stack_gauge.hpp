// Says when the engine's recursion has taken enough of the native stack. What is left to do is then
// put on the heap, and goes on from the bottom of the stack. No result depends on where that is.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>

#include <graft/rewrite/detail/progress.hpp>

namespace graft::detail {

class stack_gauge {
 public:
  struct reading {
    bool full;
    std::size_t slice;  // how many rewrites may pass before the next reading
  };

  // In bytes and not in calls, whose size differs tenfold between builds. The stack grows down.
  GRAFT_NOINLINE constexpr reading read() {
    if (std::is_constant_evaluated()) return {true, rewrites_in_slice()};
    const auto here = GRAFT_STACK_ADDRESS();
    run_start_ = most(run_start_, here);
    proof_start_ = most(proof_start_, here);
    const std::uintptr_t used = run_start_ - here;
    return {used > allowance && proof_start_ - here > proof_allowance,
            used > 2 * allowance ? short_slice : rewrites_in_slice()};
  }

  // A proof cannot move its callers to the heap, so it has a little room of its own beyond theirs.
  constexpr std::uintptr_t begin_proof() { return std::exchange(proof_start_, 0); }
  constexpr void end_proof(std::uintptr_t outer) { proof_start_ = outer; }

 private:
  // With the slices that may overshoot these, a run stays well within 512 KiB.
  static constexpr std::uintptr_t allowance = std::uintptr_t{64} << 10U;
  static constexpr std::uintptr_t proof_allowance = std::uintptr_t{4} << 10U;
  static constexpr std::size_t short_slice = 4;

  // The highest addresses seen.
  std::uintptr_t run_start_ = 0;
  std::uintptr_t proof_start_ = 0;
};

}  // namespace graft::detail
