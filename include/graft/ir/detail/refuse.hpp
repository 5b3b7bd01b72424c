// For a caller's mistake where a function has no way to give an error as a value.
#pragma once

#include <cstdio>
#include <cstdlib>
#include <stdexcept>

#include <graft/ir/detail/config.hpp>

namespace graft::detail {

// In constant evaluation, calling this is a compile error that quotes the call.
[[noreturn]] GRAFT_COLD inline void refuse_argument(const char* message) {
#if defined(__cpp_exceptions)
  throw std::invalid_argument(message);
#else
  std::fprintf(stderr, "%s\n", message);
  (std::abort)();
#endif
}

}  // namespace graft::detail
