#include <cstdint>
#include <limits>
#include <string>

#include <graft/ir/print.hpp>

#include "support/algebra.hpp"
#include "support/catch.hpp"
#include "support/makers.hpp"

namespace print_test {

using namespace support;

TEMPLATE_TEST_CASE("printing gives back the text", "", class_maker, variant_maker, arena_maker) {
  TestType make;
  support::random rng(2);
  for (int i = 0; i < 200; ++i) {
    const std::string text = random_term(rng, 4);
    REQUIRE(graft::to_string(make(text)) == text);
  }
}

TEST_CASE("constants print by their type") {
  arena_maker make;
  for (const char* text : {"true", "-9223372036854775808", "1.0", "-0.0", "0.1", "(list)"}) {
    CHECK(graft::to_string(make(text)) == text);
  }
  CHECK(graft::to_string(make.arena.constant(std::numeric_limits<std::uint64_t>::max())) ==
        "18446744073709551615");
}

}  // namespace print_test
