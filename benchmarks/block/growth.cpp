// growth SHAPE SIZE: does what graft-blocks does with a program of that shape, and prints how many
// lines the result has.
#include <algorithm>
#include <cstddef>
#include <cstdio>
#include <cstdlib>
#include <string>

#include "block/growth_shapes.hpp"
#include "blocks/checker.hpp"
#include "blocks/parser.hpp"
#include "blocks/printer.hpp"
#include "blocks/simplifier.hpp"
#include "measured.hpp"

// Zero if the program is refused, or simplifying does not finish.
MEASURED std::size_t measured_lines(const std::string& text) {
  blocks::Program program;
  if (blocks::parse(text, program) || blocks::check(program)) return 0;
  if (blocks::simplify(program, blocks::Book::plain, {}).reason != graft::stop_reason::done)
    return 0;
  const std::string printed = blocks::print(program);
  return static_cast<std::size_t>(std::count(printed.begin(), printed.end(), '\n'));
}

int main(int count, char** words) {
  if (count != 3) return 2;
  const std::size_t lines =
      measured_lines(growth::program(words[1], std::strtoull(words[2], nullptr, 10)));
  std::printf("%zu\n", lines);
  return lines == 0 ? 1 : 0;
}
