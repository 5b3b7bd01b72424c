// Runs one phase, with hooks in place, on a 512 KiB stack. Prints the nodes of the result.
#include <cstddef>
#include <cstdio>
#include <cstdlib>
#include <string_view>

#include "graph/large.hpp"
#include "measured.hpp"
#include "support/small_stack.hpp"

constexpr const char* usage =
    "usage: scaling (copy|thread) (chain|ring|nested|switch|ladder|prefixes) SIZE\n";

MEASURED bool measured_phase(table::large_graph& large, bool thread, std::size_t& calls) {
  namespace graph = graft::graph;
  const table::counting_hooks hooks{&calls};
  if (thread) return !graph::run_phase(large.graph, graph::memory_phase{hooks}, large.ir).error;
  return !graph::run_phase(large.graph, hooks, large.ir).error;
}

int main(int argc, char** argv) {
  if (argc != 4) {
    std::fputs(usage, stderr);
    return 2;
  }
  const bool thread = std::string_view(argv[1]) == "thread";
  const std::string_view shape = argv[2];
  const std::size_t size = std::strtoul(argv[3], nullptr, 10);
  table::large_graph large;
  using dispatch = table::large_graph::dispatch;
  // Each call is to be rewritten once.
  std::size_t expected_calls = 2 * size + 1;
  if (shape == "chain") {
    large.make_chain(size);
    expected_calls = size + 1;
  } else if (shape == "ring" || shape == "nested") {
    large.make_ring(size, shape == "nested");
  } else if (shape == "switch") {
    large.make_siblings(size, dispatch::at_once);
  } else if (shape == "ladder" || shape == "prefixes") {
    large.make_siblings(size, shape == "ladder" ? dispatch::in_turn : dispatch::with_more);
    expected_calls = 3 * size - 1;
  } else {
    std::fputs(usage, stderr);
    return 2;
  }
  std::size_t calls = 0;
  bool done = false;
  support::on_small_stack([&] { done = measured_phase(large, thread, calls); });
  std::printf("%zu\n", large.graph.data->rows.size());
  return done && calls == expected_calls ? 0 : 1;
}
