// usage: scaling (copy|thread) (chain|ring|nested) SIZE
// Runs one phase, with hooks in place, on a 512 KiB stack.
#include <cstddef>
#include <cstdio>
#include <cstdlib>
#include <string_view>

#include "graph/large.hpp"
#include "measured.hpp"
#include "support/small_stack.hpp"

MEASURED bool measured_phase(table::large_graph& large, bool thread, std::size_t& calls) {
  namespace graph = graft::graph;
  const table::counting_hooks hooks{&calls};
  if (thread) return !graph::run_phase(large.graph, graph::memory_phase{hooks}, large.ir).error;
  return !graph::run_phase(large.graph, hooks, large.ir).error;
}

int main(int argc, char** argv) {
  if (argc != 4) {
    std::fputs("usage: scaling (copy|thread) (chain|ring|nested) SIZE\n", stderr);
    return 2;
  }
  const bool thread = std::string_view(argv[1]) == "thread";
  const std::string_view shape = argv[2];
  const std::size_t size = std::strtoul(argv[3], nullptr, 10);
  table::large_graph large;
  if (shape == "chain") {
    large.make_chain(size);
  } else {
    large.make_ring(size, shape == "nested");
  }
  std::size_t calls = 0;
  bool done = false;
  support::on_small_stack([&] { done = measured_phase(large, thread, calls); });
  return done && calls == (shape == "chain" ? size : 2 * size) + 1 ? 0 : 1;
}
