// Loops that grow their term stop at the default budget, long before memory runs out.
#include <sys/resource.h>

#include <graft/rewrite/drivers.hpp>

#include "support/catch.hpp"
#include "support/makers.hpp"
#include "support/tree_ir.hpp"

namespace growth_test {

using namespace graft::dsl;
using namespace graft::placeholders;
using namespace support;

// Of the whole process so far.
long peak_megabytes() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
#ifdef __APPLE__
  usage.ru_maxrss /= 1024;  // it counts bytes
#endif
  return usage.ru_maxrss / 1024;
}

inline constexpr graft::rest_wildcard<"items"> items;
inline constexpr auto appending = graft::rules(rule<"append">(list(items), list(items, 0)));

TEST_CASE("a loop that adds an operand to a list stops at the default budget") {
  arena_maker make;  // frees none of the shorter lists
  const auto result = graft::rewrite<appending>(make("(list p)"));
  CHECK(result.reason == graft::stop_reason::budget);
  CHECK(result.node.arity() > 10'000);
  CHECK(peak_megabytes() < 2000);
}

inline constexpr auto doubling = graft::rules(rule<"double">(-x, -(x + x)));

TEST_CASE("a loop that doubles a term through `unshare` stops at the default budget") {
  const auto result = graft::rewrite<doubling>(tree::parse("(neg p)"), tree::repairing_traits{});
  CHECK(result.reason == graft::stop_reason::budget);
  CHECK(result.steps > 20);
  CHECK(peak_megabytes() < 2000);
}

}  // namespace growth_test
