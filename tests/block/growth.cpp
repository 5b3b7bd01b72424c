#include <algorithm>

#include "block/growth_shapes.hpp"
#include "block/programs.hpp"

namespace block_tests::growth_tests {

// Counts the statements that the engine visits on its way down.
inline constexpr auto counting_book =
    block::top_down<"count">([](const auto&, const auto&, auto&, std::size_t& visits) {
      ++visits;
      return false;
    }) +
    full_book;

struct Cost {
  std::size_t visits = 0;
  std::size_t lines = 0;
};

inline Cost cost_of(const std::string& shape, std::size_t size) {
  const Program before = read(growth::program(shape, size));
  Program after = before;
  Cost cost;
  after.functions[0] = block::simplify<counting_book>(before.functions[0], Traits{&after.names},
                                                      graft::with_context(cost.visits))
                           .node;
  const std::string text = print(after);
  cost.lines = static_cast<std::size_t>(std::count(text.begin(), text.end(), '\n'));
  for (const std::vector<std::string>& arguments :
       {std::vector<std::string>{"3", "-1", "2", "true", "[4,5]"},
        {"2", "0", "1", "true", "[4]"},
        {"9", "7", "0", "false", "[]"}}) {
    CHECK(outcome(after, arguments) == outcome(before, arguments));
  }
  return cost;
}

TEST_CASE("four times the size gives about four times the visits and the output") {
  const std::string shape = GENERATE(as<std::string>{}, "cases", "nested-ifs", "nested-loops",
                                     "nested-whiles", "parameters", "varying-parameters",
                                     "chained-ifs", "chained-dead-results", "updates");
  CAPTURE(shape);
  const Cost small = cost_of(shape, 8);
  const Cost large = cost_of(shape, 32);
  CHECK(large.visits <= 5 * small.visits);
  CHECK(large.lines <= 5 * small.lines);
}

}  // namespace block_tests::growth_tests
