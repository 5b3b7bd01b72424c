// The pass that moves statements out of loops, kernels and branches. Each goes at once as far out
// as it may, under a single guard for all the blocks that it leaves.
#pragma once

#include <cstddef>
#include <optional>
#include <utility>
#include <vector>

#include <graft/block/detail/guard.hpp>
#include <graft/block/detail/open_blocks.hpp>
#include <graft/block/detail/policy.hpp>
#include <graft/block/observer.hpp>

namespace graft::block::detail {

// For one function or list, whose uses are all in the policy's table.
template <class Ir>
class hoister {
  using name = name_t<Ir>;
  using statement = statement_t<Ir>;

 public:
  hoister(symbol_table<Ir>& symbols, policy<Ir>& rules)
      : ir_(symbols.traits()), symbols_(symbols), rules_(rules), scope_(symbols), open_(symbols) {}

  void run_on_function(block_t<Ir>& function) {
    code_summary unused;
    visit_block(nullptr, 0, function, unused);
  }

  void run_on_list(std::vector<statement>& list) {
    for (statement& next : list) visit(std::move(next));
    list = std::move(open_[list_level].statements);
  }

 private:
  // Positions in `hoist_rules`.
  enum reason : std::size_t { loop, kernel, allocation, view, equivalent, size, invariant };

  // A statement that mentions nothing of its own block.
  struct candidate {
    const statement& subject;
    code_summary summary;
    std::size_t needed_level;
    bool allocates;
    bool is_light;  // a copy of an atom, a literal or a view
    bool only_scalars;
    bool yields_array;
    bool is_consumed;
    bool is_size;
  };

  void visit(statement next) {
    code_summary summary;
    if (has_blocks(ir_, next)) visit_blocks_of(next, summary);
    place(next, summary);
  }

  void visit_blocks_of(statement& owner, code_summary& summary) {
    const std::size_t before = rules_.spending.steps();
    auto blocks = to_vector<block_t<Ir>>(ir_.blocks(owner));
    for (std::size_t i = 0; i < blocks.size(); ++i) visit_block(&owner, i, blocks[i], summary);
    if (rules_.spending.steps() != before) replace_blocks(ir_, owner, blocks, {});
  }

  void visit_block(const statement* owner, std::size_t position, block_t<Ir>& block,
                   code_summary& of_owner) {
    const std::size_t before = rules_.spending.steps();
    open_.open(owner, position, block);
    for (const auto& next : ir_.statements(block)) visit(next);
    std::vector<statement> staying = open_.close(block, of_owner);
    if (rules_.spending.steps() != before) replace_statements(block, staying);
  }

  GRAFT_NOINLINE void replace_statements(block_t<Ir>& block, std::vector<statement>& staying) {
    block = ir_.make_block({to_vector<binding_t<Ir>>(ir_.parameters(block)), std::move(staying),
                            results_of(ir_, block)});
  }

  // `summary` is that of its blocks.
  GRAFT_NOINLINE void place(statement& next, code_summary& summary) {
    const std::size_t level = open_.level();
    // Nothing asks for the summary of a function, or of the statements directly in it.
    const bool is_nested = open_[level].owner != nullptr;
    if (is_nested) add_own(next, summary);
    for (const auto& block : ir_.blocks(next)) {
      for_each_binding(ir_, block, [&](const binding_t<Ir>& bound) {
        symbol_access::forget(symbols_, ir_.bound_name(bound));
      });
    }
    const bool may_move = open_[level].crossed && summary.mentioned.deepest() < level &&
                          summary.strongest != effect::writes && !rules_.spending.exhausted();
    if (!may_move || !try_to_move(next, summary)) open_.settle(std::move(next), level, summary);
  }

  void add_own(const statement& next, code_summary& summary) const {
    open_.add_mentions(next, summary);
    const bool fits = own_shapes_hold(symbols_, next);
    const bool safe = fits && is_safe_itself(ir_, next);
    summary.add({.safe = safe,
                 .completes = safe || (fits && indexes_in_range(symbols_, next)),
                 .cheap = is_cheap_itself(ir_, next),
                 .consumes = consumes_an_operand(ir_, next),
                 .strongest = own_effect(ir_, next)});
  }

  candidate describe(const statement& next, const code_summary& summary) const {
    candidate found{.subject = next,
                    .summary = summary,
                    .needed_level = summary.mentioned.deepest(),
                    .allocates = is<ops::alloc>(ir_, next),
                    .is_light = is<ops::atom>(ir_, next),
                    .only_scalars = binds_only_scalars(ir_, next),
                    .yields_array = false,
                    .is_consumed = false,
                    .is_size = false};
    if constexpr (requires { ir_.is_literal_or_view(next); }) {
      found.is_light = found.is_light || ir_.is_literal_or_view(next);
    }
    for (const auto& binding : ir_.pattern(next)) {
      if (!ir_.type_of(binding) && !found.allocates && !detail::is_memory(ir_, binding)) {
        found.yields_array = true;
      }
      if (rules_.usage.is_consumed(ir_.bound_name(binding))) found.is_consumed = true;
      if (rules_.usage.is_size(ir_.bound_name(binding))) found.is_size = true;
    }
    return found;
  }

  bool try_to_move(const statement& next, const code_summary& summary) {
    candidate moving = describe(next, summary);
    const bool becomes_total = !summary.safe && is_covered_division(next);
    if (becomes_total) moving.summary.safe = moving.summary.completes = true;
    // A guard would not make an allocation any cheaper.
    if (moving.allocates) moving.summary.cheap = true;
    const bool is_free = moving.summary.safe && moving.summary.cheap;

    const std::size_t level = open_.level();
    std::size_t limit = moving.needed_level;
    if (!is_free) {
      const bool guardable = guard_builder<Ir>::can_protect(symbols_, next);
      const std::size_t reach = guardable ? open_[level].testable_from : open_[level].certain_from;
      if (reach > limit) limit = reach;
    }
    std::size_t target = level;
    while (target > limit && reason_to_leave(target, moving) && !is_blocked(target, next)) --target;
    open_.look_from(level);
    if (target == level) return false;

    const rule_info& rule = hoist_rules[*reason_to_leave(level, moving)];
    if (!rules_.spend(rule)) return false;
    std::vector<statement> made;
    builder<Ir> out(ir_);
    const bool needs_guard = !is_free && target < open_[level].certain_from;
    if (const auto guard = needs_guard ? open_.guard(target, made) : std::nullopt) {
      guard_builder<Ir>(symbols_, out).protect(next, *guard);
    } else {
      out.append(becomes_total ? made_total(ir_, next) : next);
    }
    for (statement& part : out.take()) {
      open_.add_mentions(part, moving.summary);
      made.push_back(part);
      open_.settle(std::move(part), target, moving.summary);
    }
    if (is<ops::assertion>(ir_, next)) note_assertion(next);
    rules_.announce(rule, next, made);
    return true;
  }

  bool is_blocked(std::size_t level, const statement& next) {
    open_.look_from(level);
    usage_recorder<Ir>::depth_of(rules_.usage) = level - list_level;
    return rules_.objects(*open_[level].crossed, next);
  }

  std::optional<reason> reason_to_leave(std::size_t level, const candidate& moving) {
    const open_block<Ir>& block = open_[level];
    if (!block.crossed) return std::nullopt;
    // It would read, or fail, before a write that came first.
    const bool reads = moving.summary.strongest == effect::reads;
    if ((reads || !moving.summary.safe) && block.contents.strongest == effect::writes) {
      return std::nullopt;
    }
    // A run that fails before it would first do all of its work.
    if (!moving.summary.cheap && !block.contents.completes) return std::nullopt;
    if (block.crossed == boundary::branch) return reason_to_leave_branch(block, moving);
    if (moving.is_consumed || (reads && loop_writes(level))) return std::nullopt;
    if (!moving.summary.cheap && !loop_starts(level)) return std::nullopt;
    if (block.crossed == boundary::kernel) return kernel;
    if (moving.yields_array && !moving.summary.safe) return std::nullopt;
    return loop;
  }

  std::optional<reason> reason_to_leave_branch(const open_block<Ir>& block,
                                               const candidate& moving) {
    if (moving.summary.consumes) return std::nullopt;
    if (moving.allocates) return allocation;
    if (moving.summary.safe && moving.summary.cheap) {
      if (moving.is_light) return view;
      if (block.sort == match_sort::equivalent) return equivalent;
    }
    // Out of a guard it would only get another, for ever.
    if (block.sort == match_sort::guard || !moving.only_scalars) return std::nullopt;
    if (moving.is_size) return size;
    const bool fixed =
        moving.needed_level < block.loop_level && block.test_level < block.loop_level;
    if (!fixed || (moving.summary.strongest == effect::reads && loop_writes(block.loop_level))) {
      return std::nullopt;
    }
    return invariant;
  }

  // Anywhere in the loop whose body has this level. That of a given scope is not known.
  bool loop_writes(std::size_t level) {
    open_block<Ir>& body = open_[level];
    if (!body.owner_writes) {
      body.owner_writes = body.owner == nullptr || detail::writes(ir_, *body.owner);
    }
    return *body.owner_writes;
  }

  // Whether the loop or kernel passes its own tests, such as that of its width.
  bool loop_starts(std::size_t level) {
    open_block<Ir>& body = open_[level];
    if (!body.owner_starts) {
      body.owner_starts = (is_loop(ir_, *body.owner) || is_safe_itself(ir_, *body.owner)) &&
                          shapes_hold(symbols_, *body.owner);
    }
    return *body.owner_starts;
  }

  // Its guard hides what an assertion means to the statements that follow it out of the block.
  void note_assertion(const statement& assertion) {
    for (const auto& certificate : ir_.pattern(assertion)) {
      asserted_.insert(ir_.bound_name(certificate), ir_.operands(assertion)[0]);
    }
  }

  bool is_covered_division(const statement& next) const {
    if (!total_kind(ir_, next)) return false;
    for (const name certificate : detail::certificates(ir_, next)) {
      const statement* assertion = symbols_.definition(certificate);
      if (const atom_t<Ir>* condition = asserted_.find(certificate)) {
        if (covers_divisor(symbols_, *condition, next)) return true;
      } else if (assertion != nullptr && is<ops::assertion>(ir_, *assertion)) {
        if (covers_divisor(symbols_, ir_.operands(*assertion)[0], next)) return true;
      }
    }
    return false;
  }

  const Ir& ir_;
  symbol_table<Ir>& symbols_;
  policy<Ir>& rules_;
  symbol_scope<Ir> scope_;
  open_blocks<Ir> open_;
  graft::detail::flat_map<name, atom_t<Ir>> asserted_;
};

}  // namespace graft::block::detail
