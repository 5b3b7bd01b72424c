#include <cstddef>

#include "graph/programs.hpp"
#include "support/small_stack.hpp"

namespace deep_tests {

using table::node;
using table::traits;

// Copies the graph and then threads it, with hooks in place both times.
void copy_and_thread(table::large_graph& large, std::size_t expected_calls) {
  support::on_small_stack([&] {
    std::size_t calls = 0;
    graft::graph::run_phase(large.graph, table::counting_hooks{&calls}, large.ir);
    CHECK(calls == expected_calls);
    CHECK(!programs::thread(large.graph, large.ir, calls).error);
    CHECK(calls == 2 * expected_calls);
  });
}

node body_of(node function) { return traits::operand(function, 0); }
node callee_of(node call) { return traits::operand(call, 0); }
node first_argument(node call) {
  const node argument = traits::operand(call, 1);
  return traits::kind(argument) == table::kind::tuple ? traits::operand(argument, 0) : argument;
}
node unprojected(node value) {
  return traits::kind(value) == table::kind::projection ? traits::operand(value, 0) : value;
}

// How many effects lie between the function's own memory and its last call; -1 if none leads back.
long chain_length(node function) {
  long length = 0;
  node token = unprojected(first_argument(body_of(function)));
  for (; traits::kind(token) == table::kind::call; ++length) {
    token = unprojected(first_argument(token));
  }
  const bool own =
      traits::kind(token) == table::kind::variable && traits::binder_of(token) == function;
  return own ? length : -1;
}

TEST_CASE("a chain of a million effects fits a small stack", "[graph][deep]") {
  constexpr long effects = programs::sanitized ? 25'000 : 1'000'000;
  table::large_graph large;
  large.make_chain(effects);
  copy_and_thread(large, effects + 1);
  CHECK(chain_length(large.graph.data->roots[0]) == effects);
}

TEST_CASE("a ring of 100,000 functions fits a small stack", "[graph][deep]") {
  constexpr std::size_t functions = programs::sanitized ? 5'000 : 100'000;
  const bool nested = GENERATE(false, true);
  table::large_graph large;
  large.make_ring(functions, nested);
  copy_and_thread(large, 2 * functions + 1);
  const node first = callee_of(body_of(large.graph.data->roots[0]));
  std::size_t threaded = 0;
  node member = first;
  do {
    threaded += chain_length(member) == 1 ? 1 : 0;
    member = callee_of(body_of(member));
  } while (member != first);
  CHECK(threaded == functions);
}

TEST_CASE("siblings that share a chain of effects get it once", "[graph][deep]") {
  using dispatch = table::large_graph::dispatch;
  constexpr std::size_t siblings = programs::sanitized ? 200 : 2'000;
  const dispatch how = GENERATE(dispatch::at_once, dispatch::in_turn, dispatch::with_more);
  table::large_graph large;
  large.make_siblings(siblings, how);
  const std::size_t branches = how == dispatch::at_once ? 1 : siblings - 1;
  copy_and_thread(large, 2 * siblings + branches);
  CHECK(chain_length(large.graph.data->roots[0]) ==
        (how == dispatch::with_more ? 1 : long{siblings}));
}

TEST_CASE("substitution clones a deep ring on a small stack", "[graph][deep]") {
  constexpr std::size_t functions = 10'000;
  table::large_graph large;
  large.make_ring(functions, true);
  const node main = large.graph.data->roots[0];
  const node variable = traits::variable_of(large.graph, main);
  const node unknown = large.graph.make(table::kind::top, traits::type_of(variable), {});
  support::on_small_stack([&] {
    const node body =
        graft::graph::substitute(large.graph, body_of(main), {{variable, unknown}}, large.ir);
    CHECK(graft::graph::free_variables(body, large.ir).empty());
  });
  CHECK(large.stubs == functions);
}

}  // namespace deep_tests
