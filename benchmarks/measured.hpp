// Marks the function whose instructions a benchmark counts. Its name must start with `measured`.
#pragma once

#if defined(__clang__)
#define MEASURED extern "C" [[gnu::noinline]]
#else
#define MEASURED extern "C" [[gnu::noipa]]
#endif
