// One round of simplification: down each list with the symbol table, and up again with the usage
// table. Both are loops; only the nesting of blocks is recursion.
#pragma once

#include <cstddef>
#include <optional>
#include <utility>
#include <vector>

#include <graft/block/detail/hoist.hpp>
#include <graft/block/detail/propagate.hpp>

namespace graft::block::detail {

template <class Ir>
class engine {
  using statement = statement_t<Ir>;
  using statements = std::vector<statement>;

 public:
  engine(symbol_table<Ir>& symbols, policy<Ir>& rules)
      : ir_(symbols.traits()), symbols_(symbols), rules_(rules), copies_(symbols) {}

  // Grows with each rule, propagation and hoist. A round that leaves it alone is the last.
  std::size_t changes() const { return rules_.spending.steps + copies_.replaced(); }
  bool met_nesting_limit() const { return met_nesting_limit_; }

  // Nothing leaves a function.
  void simplify_function(block_t<Ir>& function) { simplify_block(function, nullptr); }

  // `kept` are the names that code after the list uses, in these ways.
  void simplify_list(statements& list, const std::vector<name_t<Ir>>& kept, use_flags uses) {
    const symbol_scope<Ir> scope(symbols_);
    usage_scope<Ir> usage(ir_, rules_.usage, scope);
    work_list pending = descend(list);
    for (const name_t<Ir> name : kept) usage.add(name, uses);
    list = ascend(pending, usage);
  }

 private:
  struct work {
    statement subject;
    bool blocks_done;
  };
  using work_list = std::vector<work>;

  // A statement whose blocks are being simplified, and what they hand up to it.
  struct nest {
    const statement& owner;
    std::optional<boundary> crossed;
    std::vector<use_flags> result_uses;
    std::size_t position = 0;
    statements hoisted{};
    std::vector<name_t<Ir>> certificates{};
  };

  std::size_t edits() const { return changes() + deleted_; }

  template <class Statements>
  work_list descend(const Statements& list) {
    work_list recorded;
    recorded.reserve(list.size());
    statements restarting;
    for (const auto& written : list) {
      for (restarting.push_back(written); !restarting.empty();) {
        statement next = std::move(restarting.back());
        restarting.pop_back();
        copies_.into_statement(next);
        if (auto replacement = rules_.top_down(next)) {
          for (; !replacement->empty(); replacement->pop_back()) {
            restarting.push_back(std::move(replacement->back()));
          }
        } else {
          symbols_.define(next);
          recorded.push_back({std::move(next), false});
        }
      }
    }
    return recorded;
  }

  statements ascend(work_list& pending, usage_scope<Ir>& usage) {
    statements reversed;
    while (!pending.empty()) {
      usage.spread();
      work next = std::move(pending.back());
      pending.pop_back();
      if (!is_used(next.subject)) {
        ++deleted_;
        continue;
      }
      if (!next.blocks_done && has_blocks(ir_, next.subject)) {
        simplify_blocks_of(next.subject, pending, usage);
      }
      finish(next.subject, pending, usage, reversed);
    }
    return statements(std::make_move_iterator(reversed.rbegin()),
                      std::make_move_iterator(reversed.rend()));
  }

  void finish(statement& subject, work_list& pending, usage_scope<Ir>& usage, statements& kept) {
    if (auto replacement = rules_.bottom_up(subject)) return enqueue(*replacement, pending);
    usage.add_statement(subject);
    kept.push_back(std::move(subject));
  }

  // Their blocks wait for the next round: going in again here would be exponential in the nesting.
  void enqueue(statements& list, work_list& pending) {
    for (statement& next : list) {
      symbols_.define(next);
      pending.push_back({std::move(next), true});
    }
  }

  bool is_used(const statement& subject) const {
    for (const auto& binding : ir_.pattern(subject)) {
      if (rules_.usage.is_used(ir_.bound_name(binding))) return true;
    }
    return false;
  }

  void simplify_blocks_of(statement& owner, work_list& pending, usage_scope<Ir>& usage) {
    const std::size_t before = edits();
    nest around{owner, boundary_of(ir_, owner), usage.result_flags(owner)};
    auto blocks = to_vector<block_t<Ir>>(ir_.blocks(owner));
    for (; around.position < blocks.size(); ++around.position) {
      simplify_block(blocks[around.position], &around);
    }
    enqueue(around.hoisted, pending);
    if (edits() != before) replace_blocks(owner, blocks, around.certificates);
  }

  void replace_blocks(statement& owner, std::vector<block_t<Ir>>& blocks,
                      const std::vector<name_t<Ir>>& certificates) {
    statement_parts<Ir> parts = parts_of(owner, ir_);
    parts.blocks = std::move(blocks);
    add_missing(parts.certificates, certificates);
    owner = ir_.rebuild(owner, std::move(parts));
    symbols_.define(owner);
  }

  void simplify_block(block_t<Ir>& block, nest* around) {
    // The input was checked, so only rules can have nested blocks this deep.
    if (depth_ == max_nesting) {
      met_nesting_limit_ = rules_.spending.exhausted = true;
      return;
    }
    const scoped_value nested(depth_, depth_ + 1);
    const std::size_t before = edits();
    const symbol_scope<Ir> scope(symbols_);
    usage_scope<Ir> usage(ir_, rules_.usage, scope);
    block_parts<Ir> parts;
    work_list pending = open(block, around, parts, usage);
    parts.statements = ascend(pending, usage);
    if (around != nullptr && around->crossed) hoist(parts, *around);
    if (edits() != before) block = ir_.make_block(std::move(parts));
  }

  // The way down, from the parameters to the results.
  work_list open(const block_t<Ir>& block, nest* around, block_parts<Ir>& parts,
                 usage_scope<Ir>& usage) {
    if (around != nullptr && around->crossed == boundary::loop) symbols_.enter_loop();
    if (around != nullptr && around->crossed == boundary::kernel) symbols_.enter_kernel();
    parts.parameters = to_vector<binding_t<Ir>>(ir_.parameters(block));
    copies_.into_annotations(parts.parameters, around != nullptr ? &around->certificates : nullptr);
    for (const binding_t<Ir>& parameter : parts.parameters) symbols_.declare(parameter);
    work_list pending = descend(ir_.statements(block));
    parts.results = results_of(ir_, block);
    for (std::size_t i = 0; i < parts.results.size(); ++i) {
      copies_.into_result(parts.results[i]);
      const bool forwarded = around != nullptr && i < around->result_uses.size();
      usage.add_result(parts.results[i], forwarded ? around->result_uses[i] : 0);
    }
    return pending;
  }

  GRAFT_NOINLINE void hoist(block_parts<Ir>& parts, nest& around) {
    hoister<Ir>(rules_, around.owner, around.position, *around.crossed).run(parts, around.hoisted);
  }

  const Ir& ir_;
  symbol_table<Ir>& symbols_;
  policy<Ir>& rules_;
  propagator<Ir> copies_;
  std::size_t deleted_ = 0;
  std::size_t depth_ = 0;
  bool met_nesting_limit_ = false;
};

}  // namespace graft::block::detail
