// Large graphs in the table IR, and hooks to rewrite them with. The benchmark uses them too.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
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

  // How `main` gets to its siblings.
  enum class dispatch : std::uint8_t {
    at_once,    // by one selection among all
    in_turn,    // by a ladder of branches
    with_more,  // by such a ladder, and each sibling needs one more of the effects
  };

  // Functions that each end with one chain of effects, as long as there are siblings.
  void make_siblings(std::size_t count, dispatch how) {
    const node main = function(pair_type_);
    const node variable = traits::variable_of(graph, main);
    const node pointer = ir.make_projection(graph, variable, 1);
    std::vector<node> tokens{touch(ir.make_projection(graph, variable, 0), pointer)};
    while (tokens.size() < count) tokens.push_back(touch(tokens.back(), pointer));
    std::vector<node> siblings(count);
    for (std::size_t i = 0; i < count; ++i) {
      siblings[i] = function(pointer_);
      const node token = how == dispatch::with_more ? tokens[i] : tokens.back();
      graph.set(siblings[i], 0, call(function(memory_), token));
    }
    while (how != dispatch::at_once && siblings.size() > 2) {
      const node rung = function(pointer_);
      graph.set(rung, 0, branch({siblings.end() - 2, siblings.end()}, pointer));
      siblings.pop_back();
      siblings.back() = rung;
    }
    graph.set(main, 0, branch(siblings, pointer));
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
  // The pointer serves as the index too: this IR checks no types.
  node branch(std::span<const node> targets, node pointer) {
    const node choices = traits::make_tuple(graph, targets);
    return call(graph.make(kind::projection, traits::type_of(targets[0]), {choices, pointer}),
                pointer);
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
