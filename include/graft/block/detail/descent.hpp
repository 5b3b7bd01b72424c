// The pass from the first statement to the last: propagation and the top-down rules. A statement's
// blocks are done before the next statement, so what one of them decides reaches all that follow.
#pragma once

#include <cstddef>
#include <utility>
#include <vector>

#include <graft/block/detail/policy.hpp>
#include <graft/block/detail/propagate.hpp>

namespace graft::block::detail {

template <class Ir>
class descent {
  using statement = statement_t<Ir>;
  using statements = std::vector<statement>;
  using names = std::vector<name_t<Ir>>;

 public:
  descent(symbol_table<Ir>& symbols, policy<Ir>& rules)
      : ir_(symbols.traits()), symbols_(symbols), rules_(rules), copies_(symbols) {}

  std::size_t propagations() const { return copies_.replaced(); }

  void run_on_function(block_t<Ir>& function) {
    symbol_scope<Ir> scope(symbols_);
    scope.enter_function(function);
    visit_block(function, nullptr);
  }

  void run_on_list(statements& list) {
    const symbol_scope<Ir> scope(symbols_);
    list = visit_list(std::move(list));
  }

 private:
  std::size_t edits() const { return rules_.spending.steps() + copies_.replaced(); }

  statements visit_list(statements list) {
    statements done;
    done.reserve(list.size());
    statements pending = reversed(std::move(list));
    while (!pending.empty()) {
      statement next = std::move(pending.back());
      pending.pop_back();
      if (replace(next, pending)) continue;
      if (has_blocks(ir_, next) && visit_blocks_of(next) && replace(next, pending)) continue;
      symbols_.define(next);
      done.push_back(std::move(next));
    }
    return done;
  }

  // Whether a rule applied. Its statements are then the next to be visited.
  GRAFT_NOINLINE bool replace(statement& subject, statements& pending) {
    copies_.into_statement(subject);
    auto replacement = rules_.top_down(subject);
    for (; replacement && !replacement->empty(); replacement->pop_back()) {
      pending.push_back(std::move(replacement->back()));
    }
    return replacement.has_value();
  }

  // Whether they changed.
  bool visit_blocks_of(statement& owner) {
    const std::size_t before = edits();
    auto blocks = to_vector<block_t<Ir>>(ir_.blocks(owner));
    names inherited;
    const symbol_scope<Ir> all_blocks(symbols_);
    symbol_access::enter(symbols_, owner);
    auto& facts = symbol_access::facts_of(symbols_);
    for (std::size_t i = 0; i < blocks.size(); ++i) {
      if (i > 0 && is<ops::match>(ir_, owner)) facts.rule_out(owner, i - 1);
      const symbol_scope<Ir> this_block(symbols_);
      facts.enter(owner, i);
      visit_block(blocks[i], &inherited);
    }
    if (edits() == before) return false;
    replace_blocks(ir_, owner, blocks, inherited);
    return true;
  }

  // `inherited` gets the certificates of the copies that reach the parameters' annotations.
  void visit_block(block_t<Ir>& block, names* inherited) {
    if (!rules_.may_nest(depth_)) return;
    const scoped_value nested(depth_, depth_ + 1);
    const std::size_t before = edits();
    block_parts<Ir> parts = parts_of_block(block, ir_);
    copies_.into_annotations(parts.parameters, inherited);
    for (const binding_t<Ir>& parameter : parts.parameters) symbols_.declare(parameter);
    parts.statements = visit_list(std::move(parts.statements));
    for (block_result<Ir>& result : parts.results) copies_.into_result(result);
    if (edits() != before) replace_block(ir_, block, parts);
  }

  const Ir& ir_;
  symbol_table<Ir>& symbols_;
  policy<Ir>& rules_;
  propagator<Ir> copies_;
  std::size_t depth_ = 0;
};

}  // namespace graft::block::detail
