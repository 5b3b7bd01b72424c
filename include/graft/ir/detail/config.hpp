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
