// Inlining control. The matcher is many tiny functions that must vanish when optimising; at -O0
// forcing that would only cost build time and stack.
#pragma once

#if defined(__OPTIMIZE__)
#define GRAFT_INLINE [[gnu::always_inline]] inline
#define GRAFT_INLINE_LAMBDA __attribute__((always_inline))
// For a loop over operands, whose count is often a constant, and then seldom above three.
#define GRAFT_UNROLL _Pragma("GCC unroll 3")
#else
#define GRAFT_INLINE inline
#define GRAFT_INLINE_LAMBDA
#define GRAFT_UNROLL
#endif

#define GRAFT_NOINLINE [[gnu::noinline]]
#define GRAFT_COLD [[gnu::noinline, gnu::cold]]

namespace graft::detail {

// The only argument of a template that needs none. Its code and its containers are then compiled
// only where it is used, and not in every file that includes it.
using on_demand = void;

}  // namespace graft::detail

// `macro(n)` for a run of numbers, to write the cases of a `switch`.
#define GRAFT_REPEAT_4(macro, n) macro(n) macro((n) + 1) macro((n) + 2) macro((n) + 3)
#define GRAFT_REPEAT_16(macro, n) \
  GRAFT_REPEAT_4(macro, n)        \
  GRAFT_REPEAT_4(macro, (n) + 4) GRAFT_REPEAT_4(macro, (n) + 8) GRAFT_REPEAT_4(macro, (n) + 12)
#define GRAFT_REPEAT_64(macro) \
  GRAFT_REPEAT_16(macro, 0)    \
  GRAFT_REPEAT_16(macro, 16) GRAFT_REPEAT_16(macro, 32) GRAFT_REPEAT_16(macro, 48)
