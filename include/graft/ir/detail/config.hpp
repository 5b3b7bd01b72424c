// Inlining control. The matcher is many tiny functions that must vanish when optimising; at -O0
// forcing that would only cost build time and stack.
#pragma once

#if defined(__OPTIMIZE__)
#define GRAFT_INLINE [[gnu::always_inline]] inline
#define GRAFT_INLINE_LAMBDA __attribute__((always_inline))
#else
#define GRAFT_INLINE inline
#define GRAFT_INLINE_LAMBDA
#endif

#define GRAFT_NOINLINE [[gnu::noinline]]

namespace graft::detail {

// Whether to compile the code that is only quicker. The tests ask for it without optimising.
#if defined(__OPTIMIZE__) || defined(GRAFT_DETAIL_SHORTCUTS)
constexpr bool with_shortcuts = true;
#else
constexpr bool with_shortcuts = false;
#endif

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
