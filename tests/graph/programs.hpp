// Programs in the example's notation, and the way from its IR to the table IR and back.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "graph/checker.hpp"
#include "graph/large.hpp"
#include "graph/parser.hpp"
#include "graph/passes.hpp"
#include "graph/printer.hpp"
#include "graph/traits.hpp"
#include "support/catch.hpp"

namespace programs {

// AddressSanitizer makes unoptimised code too slow for the long tests, which then do a part.
#if defined(__has_feature)
#if __has_feature(address_sanitizer)
#define GRAPH_TESTS_SANITIZED
#endif
#endif
#if defined(GRAPH_TESTS_SANITIZED) || defined(__SANITIZE_ADDRESS__)
inline constexpr bool sanitized = true;
#else
inline constexpr bool sanitized = false;
#endif

inline cps::world parsed(const std::string& text) {
  cps::world program;
  if (const auto error = cps::parse(text, program)) {
    FAIL(error->where.line << ':' << error->where.column << ": " << error->cause << '\n' << text);
  }
  return program;
}

// Equal for graphs that differ in names alone. The world must be well typed and self-contained.
inline std::string shape(cps::world& program) {
  if (const auto problem = cps::world_problem(program)) {
    FAIL(*problem << '\n' << cps::print(program.roots));
  }
  return cps::print(program.roots, cps::naming::numbered);
}
inline std::string shape(const std::string& text) {
  cps::world program = parsed(text);
  return shape(program);
}

inline cps::node named(const cps::world& program, std::string_view name) {
  for (cps::node found : cps::reachable(program)) {
    if (found->name == name) return found;
  }
  FAIL("no node is called " << name);
  return nullptr;
}

// Plain recursion, with no help from the library: the graphs are small.
class table_copy {
 public:
  explicit table_copy(const cps::world& program) {
    for (cps::node root : program.roots) table::traits::add_root(graph, image(root));
  }

  table::node image(cps::node old) {
    if (old == nullptr) return {};
    if (images_.contains(old)) return images_[old];
    if (old->binder != nullptr) return table::traits::variable_of(graph, image(old->binder));
    const table::node type = image(old->type);
    if (old->is_mutable)
      images_[old] = graph.append(old->kind, type, old->operands.size(), 0, true);
    std::vector<table::node> operands;
    for (cps::node operand : old->operands) operands.push_back(image(operand));
    if (!old->is_mutable) return images_[old] = graph.make(old->kind, type, operands, old->payload);
    for (std::size_t i = 0; i < operands.size(); ++i) graph.set(images_[old], i, operands[i]);
    return images_[old];
  }

  cps::world back() {
    cps::world program;
    originals_.clear();
    for (const table::node root : graph.data->roots) program.roots.push_back(back(program, root));
    return program;
  }

  std::size_t stubs = 0;
  const table::traits ir{stubs};
  table::world graph;

 private:
  cps::node back(cps::world& into, table::node old) {
    if (old == table::node{}) return nullptr;
    if (old.home != graph.data.get()) FAIL("a root lies in the old world");
    if (originals_.contains(old.row)) return originals_[old.row];
    const table::sheet::record own = table::read(old);
    if (own.what == cps::kind::variable) return into.variable(back(into, ir.binder_of(old)));
    if (own.what == cps::kind::primitive) return into.builtin(cps::primitive(own.payload));
    cps::node type = back(into, ir.type_of(old));
    if (own.is_mutable) originals_[old.row] = into.stub(own.what, type, own.arity);
    std::vector<cps::node> operands(own.arity);
    for (std::size_t i = 0; i < own.arity; ++i) {
      operands[i] = back(into, ir.operand(old, i));
      if (own.is_mutable) originals_[old.row]->operands[i] = operands[i];
    }
    if (!own.is_mutable) originals_[old.row] = into.make(own.what, type, operands, own.payload);
    return originals_[old.row];
  }

  std::map<cps::node, table::node> images_;
  std::map<std::uint32_t, cps::node> originals_;
};

inline graft::graph::phase_result thread(table::world& graph, const table::traits& ir,
                                         std::size_t& calls) {
  return graft::graph::run_phase(graph, graft::graph::memory_phase{table::counting_hooks{&calls}},
                                 ir);
}

inline cps::world threaded_as_table(const cps::world& program) {
  table_copy copy(program);
  std::size_t calls = 0;
  if (const auto error = thread(copy.graph, copy.ir, calls).error) FAIL(error->message);
  return copy.back();
}

inline void add_memory(cps::world& program) {
  if (const auto error = cps::add_memory(program).error) FAIL(error->message);
}

}  // namespace programs
