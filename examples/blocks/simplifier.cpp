#include "blocks/simplifier.hpp"

#include <utility>

#include <graft/rewrite/trace.hpp>

#include "blocks/rules.hpp"
#include "blocks/traits.hpp"

namespace blocks {
namespace {

// One observer for both cases, so that each book is compiled once.
struct OptionalTrace {
  std::optional<graft::trace> steps;

  void on_rewrite(const graft::rule_info& rule, const auto& before, const auto& after) {
    if (steps) steps->on_rewrite(rule, before, after);
  }
};

template <const auto& Rules>
Simplified simplify_with(Program& program, const graft::budget& limits, OptionalTrace& observer) {
  auto result = block::simplify_program<Rules>(
      block::program<Statement, Block>{std::move(program.constants), std::move(program.functions)},
      Traits{&program.names}, graft::observed_by(observer), limits);
  program.constants = std::move(result.node.constants);
  program.functions = std::move(result.node.functions);
  return {result.reason, result.steps, result.last_rules, std::move(result.error)};
}

}  // namespace

Simplified simplify(Program& program, Book book, const graft::budget& limits, std::FILE* trace) {
  OptionalTrace observer;
  if (trace != nullptr) observer.steps.emplace(trace);
  return book == Book::memory ? simplify_with<full_memory_book>(program, limits, observer)
                              : simplify_with<full_book>(program, limits, observer);
}

}  // namespace blocks
