// The version of graft, for `#if`. A release that keeps the major number keeps the public API.
#pragma once

#if __cplusplus < 202002L
#error "graft needs C++20: compile with -std=c++20 or later"
#endif

// CMakeLists.txt reads these three lines. meson.build repeats them, and CI compares the two.
#define GRAFT_VERSION_MAJOR 1
#define GRAFT_VERSION_MINOR 1
#define GRAFT_VERSION_PATCH 0

/// One number that grows with each release: 1.2.3 is 10203.
#define GRAFT_VERSION \
  (GRAFT_VERSION_MAJOR * 10000 + GRAFT_VERSION_MINOR * 100 + GRAFT_VERSION_PATCH)
