// Large graphs in the table IR, and hooks to rewrite them with. The benchmark uses them too.
#pragma once

#include <cstddef>
#include <vector>

#include <graft/graph/memory.hpp>

#include "graph/table_ir.hpp"

namespace table {

// Hooks that are on the way to every deeper node.
struct counting_hooks {
  template <class Self>
  graft::graph::task<node> operator()(graft::graph::on_immutable<graft::graph::ops::call> /*tag*/,
                                      Self& self, node old) {
    const node image = co_await self.rewrite_default(old);
    ++*calls;
    co_return image;
  }
  template <class Self>
  graft::graph::task<node> operator()(graft::graph::on_mutable<graft::graph::ops::function> /*tag*/,
                                      Self& self, node old) {
    co_return co_await self.rewrite_default(old);
  }

  std::size_t* calls;
};

class large_graph {
 public:
  // `main(m, p) = exit(touch(...touch(⊥, p)..., p))`
  void make_chain(std::size_t effects) {
    const node main = function(pair_type_);
    const node pointer = ir.make_projection(graph, traits::variable_of(graph, main), 1);
    node token = placeholder_;
    for (std::size_t i = 0; i < effects; ++i) token = touch(token, pointer);
    graph.set(main, 0, call(function(memory_), token));
    traits::add_root(graph, main);
  }

  // Functions with one effect each, that call the next; the last calls the first. If they
  // are `nested`, each takes a token and all capture `p`; else each takes only its own pointer.
  void make_ring(std::size_t functions, bool nested) {
    const node main = function(pair_type_);
    const node captured = ir.make_projection(graph, traits::variable_of(graph, main), 1);
    std::vector<node> ring(functions);
    for (node& member : ring) member = function(nested ? memory_ : pointer_);
    for (std::size_t i = 0; i < functions; ++i) {
      const node own = traits::variable_of(graph, ring[i]);
      graph.set(ring[i], 0,
                call(ring[(i + 1) % functions], nested ? touch(own, captured) : next(own)));
    }
    graph.set(main, 0, call(ring[0], nested ? placeholder_ : captured));
    traits::add_root(graph, main);
  }

  std::size_t stubs = 0;
  const traits ir{stubs};
  world graph;

 private:
  node function_type(node domain, node result) {
    return graph.make(kind::function_type, {}, {domain, result});
  }
  node function(node domain) {
    return graph.append(kind::function, function_type(domain, graph.type(base::never)), 1, 0, true);
  }
  node call(node callee, node argument) {
    return graph.make(kind::call, traits::operand(traits::type_of(callee), 1), {callee, argument});
  }
  node arguments(node token, node pointer) {
    return graph.make(kind::tuple, pair_type_, {token, pointer});
  }
  node touch(node token, node pointer) { return call(touch_, arguments(token, pointer)); }
  node next(node pointer) {
    return ir.make_projection(graph, call(next_, arguments(placeholder_, pointer)), 1);
  }

  node memory_ = graph.type(base::memory);
  node pointer_ = graph.type(base::pointer);
  node pair_type_ = graph.make(kind::tuple_type, {}, {memory_, pointer_});
  node placeholder_ = graph.make(kind::bottom, memory_, {});
  node touch_ = graph.make(kind::primitive, function_type(pair_type_, memory_), {}, -1);
  node next_ = graph.make(kind::primitive, function_type(pair_type_, pair_type_), {}, -2);
};

}  // namespace table
