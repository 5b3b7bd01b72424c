// Decides which statements leave a simplified block, and moves them out under their guards.
#pragma once

#include <cstddef>
#include <optional>
#include <utility>
#include <vector>

#include <graft/block/detail/guard.hpp>
#include <graft/block/detail/policy.hpp>
#include <graft/block/observer.hpp>
#include <graft/block/properties.hpp>

namespace graft::block::detail {

// Nothing for the blocks of operations that the engine knows nothing of: these are closed.
template <class Ir>
std::optional<boundary> boundary_of(const Ir& ir, const statement_t<Ir>& owner) {
  if (is<ops::match>(ir, owner)) return boundary::branch;
  if (is_loop(ir, owner)) return boundary::loop;
  if (detail::is_kernel(ir, owner)) return boundary::kernel;
  return std::nullopt;
}

template <class Ir>
class hoister {
  using name = name_t<Ir>;
  using statement = statement_t<Ir>;

 public:
  // For the owner's block at this position.
  hoister(policy<Ir>& rules, const statement& owner, std::size_t block, boundary crossed)
      : ir_(rules.symbols.traits()),
        rules_(rules),
        owner_(owner),
        block_(block),
        crossed_(crossed) {}

  void run(block_parts<Ir>& block, std::vector<statement>& hoisted) {
    blocked_.add_bound(ir_, block.parameters);
    std::vector<statement> staying;
    for (statement& next : block.statements) {
      const std::optional<reason> why = reason_to_move(next);
      if (why && move(next, hoist_rules[*why], hoisted)) {
        if (crossed_ == boundary::branch && is_invariant(next)) {
          invariant_.add_bound(ir_, ir_.pattern(next));
        }
      } else {
        blocked_.add_bound(ir_, ir_.pattern(next));
        staying.push_back(std::move(next));
      }
    }
    block.statements = std::move(staying);
  }

 private:
  // Positions in `hoist_rules`.
  enum reason : std::size_t { loop, kernel, allocation, view, equivalent, size, invariant };

  std::optional<reason> reason_to_move(const statement& next) const {
    bool blocked = rules_.spending.exhausted;
    for_each_mention(ir_, next, [&](name used) { blocked = blocked || blocked_.contains(used); });
    if (blocked || rules_.objects(crossed_, next)) return std::nullopt;
    if (crossed_ == boundary::branch) return reason_to_leave_branch(next);
    if (any_result(next, &usage_table<Ir>::is_consumed)) return std::nullopt;
    if (crossed_ == boundary::kernel) return kernel;
    if (yields_array(next) && !block::is_safe(next, ir_)) return std::nullopt;
    return loop;
  }

  std::optional<reason> reason_to_leave_branch(const statement& next) const {
    if (consumes_anything(ir_, next)) return std::nullopt;
    if (is<ops::alloc>(ir_, next)) return allocation;
    const match_sort sort = detail::sort_of(ir_, owner_);
    const bool light = is_literal_or_view(next);
    if ((light || sort == match_sort::equivalent) && block::is_safe(next, ir_) &&
        block::is_cheap(next, ir_)) {
      return light ? view : equivalent;
    }
    // Out of a guard it would only get another, for ever.
    if (sort == match_sort::guard || !binds_only_scalars(ir_, next)) return std::nullopt;
    if (any_result(next, &usage_table<Ir>::is_size)) return size;
    bool fixed = is_invariant(next);
    for_each_name(ir_, ir_.operands(owner_), [&](name scrutinee) {
      fixed = fixed && rules_.symbols.available_outside_loop(scrutinee);
    });
    return fixed ? std::optional(invariant) : std::nullopt;
  }

  bool any_result(const statement& next, bool (usage_table<Ir>::*flag)(name) const) const {
    for (const auto& binding : ir_.pattern(next)) {
      if ((rules_.usage.*flag)(ir_.bound_name(binding))) return true;
    }
    return false;
  }

  bool yields_array(const statement& next) const {
    if (is<ops::alloc>(ir_, next)) return false;
    for (const auto& binding : ir_.pattern(next)) {
      if constexpr (requires { ir_.is_memory(binding); }) {
        if (ir_.is_memory(binding)) continue;
      }
      if (!ir_.type_of(binding)) return true;
    }
    return false;
  }

  bool is_literal_or_view(const statement& next) const {
    if constexpr (requires { ir_.is_literal_or_view(next); }) {
      if (ir_.is_literal_or_view(next)) return true;
    }
    return is<ops::atom>(ir_, next);
  }

  // In the nearest loop. Names that have just left the branch count, or a chain of statements
  // would take a round each.
  bool is_invariant(const statement& next) const {
    bool fixed = rules_.symbols.loop_depth() != 0;
    if (!fixed) return false;
    for_each_free_name(ir_, next, [&](name used) {
      fixed = fixed && (rules_.symbols.available_outside_loop(used) || invariant_.contains(used));
    });
    return fixed;
  }

  bool move(const statement& next, const rule_info& rule, std::vector<statement>& hoisted) {
    builder<Ir> out(ir_);
    guard_builder<Ir> guards(rules_.symbols, out);
    std::optional<atom_t<Ir>> guard = guard_;
    if (block::is_safe(next, ir_)) {
      out.emit(next);
    } else if (!guards.make_total(next)) {
      if (!guard) guard = guards.runs(owner_, block_);
      if (!guard || !guards.protect(next, *guard)) return false;
    }
    if (!rules_.spend(rule)) return false;
    guard_ = guard;
    std::vector<statement> moved = out.take();
    rules_.announce(rule, next, moved);
    for (statement& part : moved) hoisted.push_back(std::move(part));
    return true;
  }

  const Ir& ir_;
  policy<Ir>& rules_;
  const statement& owner_;
  std::size_t block_;
  boundary crossed_;
  name_marks<name> blocked_;
  name_marks<name> invariant_;
  std::optional<atom_t<Ir>> guard_;  // once it has been emitted
};

}  // namespace graft::block::detail
