#include <cstddef>
#include <memory>
#include <span>

#include <graft/ir/print.hpp>
#include <graft/rewrite/drivers.hpp>
#include <graft/rewrite/facts.hpp>

#include "support/chances.hpp"
#include "support/makers.hpp"

namespace facts_exception_tests {

using namespace graft::dsl;
using namespace graft::placeholders;
namespace classes = support::classes;

struct throwing_traits : support::throwing<classes::traits> {
  THROWING_HOOK(borrow)
  THROWING_HOOK(own)
  THROWING_HOOK(kind)
  THROWING_HOOK(operand)
  THROWING_HOOK(rebuild)
};

// The number of nodes. It is on the heap, so that a lost fact is a leak.
struct node_count {
  using fact = std::shared_ptr<int>;
  support::chances* source = nullptr;

  fact operator()(throwing_traits::view /*node*/, std::span<const fact> operands) const {
    fact count = std::make_shared<int>(1);
    for (const fact& operand : operands) *count += *operand;
    source->take();
    return count;
  }
};

inline constexpr auto size =
    graft::fact_query<"size", node_count>([](const node_count::fact& count) { return *count; });
inline constexpr auto pruning = graft::rules(rule<"smaller">(min(x, y), y).when(size(y) < size(x)));

TEST_CASE("wherever a hook or an analysis throws, nothing leaks and the cache stays right") {
  const char* text = "(+ (min (* (+ p 2) 3) (min (- q 1) p)) (min q (+ p q)))";
  const classes::Expr term = support::class_maker{}(text);
  const long alive = classes::counted.made - classes::counted.freed;
  support::chances chances;
  const throwing_traits ir{{{}, &chances}};
  graft::facts<node_count, throwing_traits> known({&chances}, ir);
  const std::size_t count = chances.try_each(
      [&] {
        const auto result = graft::rewrite<pruning>(term, ir, graft::with_context(known));
        CHECK(graft::to_string(result.node) == "(+ p (min q (+ p q)))");
      },
      [&] {
        REQUIRE(*known.of(term) == 17);
        known.clear();
        REQUIRE(classes::counted.made - classes::counted.freed == alive);
      });
  CHECK(count > 50);
  CHECK(graft::to_string(term) == text);
}

}  // namespace facts_exception_tests
