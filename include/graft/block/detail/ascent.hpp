// The pass from the last statement to the first: deletion and the bottom-up rules. The rules come
// before a statement's blocks, so what they make dead in there goes at once, and keeps nothing
// alive.
#pragma once

#include <cstddef>
#include <span>
#include <utility>
#include <vector>

#include <graft/block/builder.hpp>
#include <graft/block/detail/policy.hpp>

namespace graft::block::detail {

// For one function or list. It leaves the uses of all that in the policy's table.
template <class Ir>
class ascent {
  using statement = statement_t<Ir>;
  using statements = std::vector<statement>;

 public:
  template <class Statements>
  ascent(symbol_table<Ir>& symbols, policy<Ir>& rules, const Statements& list)
      : ir_(symbols.traits()), symbols_(symbols), rules_(rules), usage_(ir_, rules.usage, list) {}

  // Whether the blocks of a statement changed after the rules had seen it.
  bool edited_nested_code() const { return edited_nested_code_; }

  void run_on_function(block_t<Ir>& function) { visit_block(function); }

  // `kept` are the names that code after the list uses, in these ways.
  void run_on_list(statements& list, const std::vector<name_t<Ir>>& kept, use_flags uses) {
    const symbol_scope<Ir> scope(symbols_);
    for (const name_t<Ir> name : kept) usage_.add(name, uses);
    list = visit_list(std::move(list));
  }

 private:
  std::size_t edits() const { return rules_.spending.steps() + deleted_; }

  statements visit_list(statements pending) {
    for (const statement& next : pending) symbols_.define(next);
    statements kept;
    kept.reserve(pending.size());
    while (!pending.empty()) {
      statement next = std::move(pending.back());
      pending.pop_back();
      if (!stays(next, pending)) continue;
      if (has_blocks(ir_, next)) visit_blocks_of(next);
      kept.push_back(std::move(next));
    }
    return reversed(std::move(kept));
  }

  // If a rule applies, its statements are the next to be visited.
  GRAFT_NOINLINE bool stays(const statement& subject, statements& pending) {
    if (!is_used(subject) && !detail::writes(ir_, subject)) {
      ++deleted_;
      return false;
    }
    auto replacement = rules_.bottom_up(subject);
    if (!replacement) {
      usage_.add_statement(subject);
      return true;
    }
    for (statement& next : *replacement) {
      symbols_.define(next);
      pending.push_back(std::move(next));
    }
    return false;
  }

  bool is_used(const statement& subject) const {
    for (const auto& binding : ir_.pattern(subject)) {
      if (rules_.usage.is_used(ir_.bound_name(binding))) return true;
    }
    return false;
  }

  void visit_blocks_of(statement& owner) {
    const std::size_t before = edits();
    auto blocks = to_vector<block_t<Ir>>(ir_.blocks(owner));
    const symbol_scope<Ir> scope(symbols_);
    symbol_access::enter(symbols_, owner);
    for (std::size_t i = blocks.size(); i-- > 0;) visit_block(blocks[i]);
    if (edits() == before) return;
    edited_nested_code_ = true;
    replace_blocks(ir_, owner, blocks, {});
  }

  void visit_block(block_t<Ir>& block) {
    if (!rules_.may_nest(depth_)) return keep_whole(block);
    const scoped_value nested(depth_, depth_ + 1);
    const std::size_t before = edits();
    const symbol_scope<Ir> scope(symbols_);
    block_parts<Ir> parts = parts_of_block(block, ir_);
    for (const binding_t<Ir>& parameter : parts.parameters) symbols_.declare(parameter);
    for (const block_result<Ir>& result : parts.results) usage_.add_result(result);
    parts.statements = visit_list(std::move(parts.statements));
    usage_.add_annotations(parts.parameters);
    if (edits() != before) replace_block(ir_, block, parts);
  }

  GRAFT_NOINLINE void keep_whole(const block_t<Ir>& block) {
    for_each_mention_within(ir_, std::span(&block, 1),
                            [&](name_t<Ir> name) { usage_.add(name, use::direct); });
  }

  const Ir& ir_;
  symbol_table<Ir>& symbols_;
  policy<Ir>& rules_;
  usage_recorder<Ir> usage_;
  std::size_t deleted_ = 0;
  std::size_t& depth_ = usage_recorder<Ir>::depth_of(rules_.usage);
  bool edited_nested_code_ = false;
};

}  // namespace graft::block::detail
