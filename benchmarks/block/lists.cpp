// lists simplify|dependencies STATEMENTS: works on one long function of the flat test IR.
#include <cstddef>
#include <cstdio>
#include <cstdlib>
#include <string_view>

#include "block/flat_programs.hpp"
#include "measured.hpp"

// The steps taken, or 0 if it did not finish.
MEASURED std::size_t measured_simplify(int function, const flat::Traits& traits) {
  const auto result = graft::block::simplify<flat::book>(function, traits);
  return result.reason == graft::stop_reason::done ? result.steps : 0;
}

// How many names are necessary if the function is a loop's body and its first parameter is live.
MEASURED std::size_t measured_dependencies(int function, const flat::Traits& traits) {
  graft::block::dependencies<flat::Traits> deps(traits);
  if (deps.add_block(function)) return 0;
  const int carried = traits.parameters(function)[0];
  return deps.necessary({carried}, {{carried, traits.results(function)[0]}}).size();
}

int main(int count, char** words) {
  if (count != 3) return 2;
  const std::size_t statements = std::strtoull(words[2], nullptr, 10);
  flat::Code code;
  const flat::Traits traits{&code};
  const std::size_t work = std::string_view(words[1]) == "simplify"
                               ? measured_simplify(flat::mixed(traits, statements), traits)
                               : measured_dependencies(flat::chain(traits, statements), traits);
  std::printf("%zu\n", work);
  return work == 0 ? 1 : 0;
}
