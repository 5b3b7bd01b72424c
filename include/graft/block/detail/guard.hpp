// Makes an unsafe statement harmless where the block that it came from would not have run.
#pragma once

#include <cstddef>
#include <optional>
#include <utility>
#include <vector>

#include <graft/block/builder.hpp>
#include <graft/block/symbols.hpp>

namespace graft::block::detail {

// Each function gives nothing, or false, if the IR lacks a statement that it needs.
template <class Ir>
class guard_builder {
  using atom = atom_t<Ir>;
  using statement = statement_t<Ir>;
  using maybe_atom = std::optional<atom>;

 public:
  guard_builder(const symbol_table<Ir>& symbols, builder<Ir>& out)
      : ir_(symbols.traits()), symbols_(symbols), out_(out) {}

  // True when the owner runs this block of its own at least once.
  maybe_atom runs(const statement& owner, std::size_t block) {
    const auto& operands = ir_.operands(owner);
    if (is<ops::match>(ir_, owner)) return is_taken(owner, block);
    if (is<ops::counted_loop>(ir_, owner)) return is_positive(operands[operands.size() - 1]);
    if (const auto tested = detail::condition(ir_, owner)) return operands[*tested];
    if constexpr (requires { ir_.width(owner); }) {
      if (const maybe_atom width = ir_.width(owner)) return is_positive(*width);
    }
    return std::nullopt;
  }

  // Emits a form of the statement that cannot fail unless `guard` is true.
  bool protect(const statement& unsafe, const atom& guard) {
    if (const std::optional<scalar> known = constant_of(ir_, guard)) {
      out_.emit(unsafe);
      return known->bits != 0;
    }
    statement_parts<Ir> parts = parts_of(unsafe, ir_);
    maybe_atom operand;
    if (is<ops::assertion>(ir_, unsafe)) {
      operand = logic(ops::logical_or, negation(guard), parts.operands[0]);
    } else if (is<ops::alloc>(ir_, unsafe)) {
      operand = size_or_zero(parts.operands[0], guard);
      if (!operand) return false;
    }
    if (!operand) return protect_whole(unsafe, std::move(parts), guard);
    parts.operands[0] = *operand;
    out_.emit(ir_.rebuild(unsafe, std::move(parts)));
    return true;
  }

  // Emits a division that cannot fail, and so needs no guard.
  bool make_total(const statement& unsafe) {
    return (is<ops::div>(ir_, unsafe) && emit_as(ops::total_div, unsafe)) ||
           (is<ops::mod>(ir_, unsafe) && emit_as(ops::total_mod, unsafe));
  }

 private:
  template <class Op>
  bool emit_as([[maybe_unused]] Op op, const statement& original) {
    if constexpr (lists<Ir, Op{}>) {
      statement made = build_kind(ir_, kind_table<Ir>::index_of(Op::id), parts_of(original, ir_));
      if constexpr (requires { ir_.inherit_attributes(made, original); }) {
        made = ir_.inherit_attributes(made, original);
      }
      out_.emit(std::move(made));
    }
    return lists<Ir, Op{}>;
  }

  template <class Op, class... Operands>
  maybe_atom logic([[maybe_unused]] Op op, [[maybe_unused]] const Operands&... operands) {
    if constexpr (lists<Ir, Op{}>) {
      if ((maybe_atom(operands) && ...)) {
        return out_.compute(op, bool_type(), {*maybe_atom(operands)...}, "g");
      }
    }
    return std::nullopt;
  }

  maybe_atom negation(const maybe_atom& value) { return logic(ops::logical_not, value); }

  maybe_atom all_of(const std::vector<maybe_atom>& tests) {
    if (tests.empty()) return out_.constant(true);
    maybe_atom all = tests[0];
    for (std::size_t i = 1; i < tests.size(); ++i) all = logic(ops::logical_and, all, tests[i]);
    return all;
  }

  maybe_atom is_positive(const atom& count) {
    if (const std::optional<scalar> known = constant_of(ir_, count)) {
      return out_.constant(known->as_double() > 0);
    }
    const std::optional<scalar_type> type = symbols_.type_of(count);
    return type ? logic(ops::lt, ir_.make_constant({0, *type}), count) : std::nullopt;
  }

  void add_tests(const statement& match, std::size_t branch, std::vector<maybe_atom>& tests) {
    const auto& scrutinees = ir_.operands(match);
    for (std::size_t i = 0; i < scrutinees.size(); ++i) {
      const std::optional<scalar> value = detail::case_value(ir_, match, branch, i);
      if (!value) continue;
      if (!value->type.is_boolean()) {
        tests.push_back(logic(ops::eq, scrutinees[i], ir_.make_constant(*value)));
      } else {
        tests.push_back(value->bits != 0 ? maybe_atom(scrutinees[i]) : negation(scrutinees[i]));
      }
    }
  }

  maybe_atom is_taken(const statement& match, std::size_t branch) {
    std::vector<maybe_atom> tests;
    if (branch + 1 < ir_.blocks(match).size()) add_tests(match, branch, tests);
    for (std::size_t earlier = 0; earlier < branch; ++earlier) {
      std::vector<maybe_atom> theirs;
      add_tests(match, earlier, theirs);
      tests.push_back(negation(all_of(theirs)));
    }
    return all_of(tests);
  }

  bool emit_if(std::vector<binding_t<Ir>> pattern, const atom& guard, block_t<Ir> taken,
               block_t<Ir> otherwise) {
    if constexpr (lists<Ir, ops::match>) {
      out_.emit(ops::match, {.pattern = std::move(pattern),
                             .operands = {guard},
                             .blocks = {std::move(taken), std::move(otherwise)},
                             .cases = {case_values{scalar::of(true)}},
                             .sort = match_sort::guard});
    }
    return lists<Ir, ops::match>;
  }

  maybe_atom size_or_zero(const atom& size, const atom& guard) {
    const std::optional<scalar_type> type = symbols_.type_of(size);
    if (!type) return std::nullopt;
    const binding_t<Ir> chosen = out_.fresh(*type, "s");
    block_t<Ir> taken = ir_.make_block({.results = {{size}}});
    block_t<Ir> otherwise = ir_.make_block({.results = {{ir_.make_constant({0, *type})}}});
    if (!emit_if({chosen}, guard, std::move(taken), std::move(otherwise))) return std::nullopt;
    return out_.atom_of(chosen);
  }

  bool protect_whole(const statement& unsafe, statement_parts<Ir> parts, const atom& guard) {
    std::vector<binding_t<Ir>> pattern =
        std::exchange(parts.pattern, out_.fresh_like(parts.pattern));
    block_parts<Ir> taken;
    for (const binding_t<Ir>& inner : parts.pattern) taken.results.push_back({out_.atom_of(inner)});
    taken.statements.push_back(ir_.rebuild(unsafe, std::move(parts)));
    std::optional<block_t<Ir>> otherwise = dummies(pattern);
    return otherwise && emit_if(std::move(pattern), guard, ir_.make_block(std::move(taken)),
                                *std::move(otherwise));
  }

  std::optional<block_t<Ir>> dummies(const std::vector<binding_t<Ir>>& pattern) {
    block_parts<Ir> block;
    for (const binding_t<Ir>& binding : pattern) {
      const std::optional<scalar_type> type = ir_.type_of(binding);
      if (!type) return named_dummies(pattern);
      block.results.push_back({ir_.make_constant({0, *type})});
    }
    return ir_.make_block(std::move(block));
  }

  // An array's annotation may mention its siblings, so here the scalars need names too.
  std::optional<block_t<Ir>> named_dummies(const std::vector<binding_t<Ir>>& pattern) {
    if constexpr (requires { ir_.make_dummy(pattern[0]); }) {
      const std::vector<binding_t<Ir>> inner = out_.fresh_like(pattern);
      return out_.nest({}, [&] {
        std::vector<block_result<Ir>> results(inner.size());
        for (const std::size_t i : out_.binding_order(inner)) {
          if (const std::optional<scalar_type> type = ir_.type_of(inner[i])) {
            out_.bind(inner[i], ir_.make_constant({0, *type}));
          } else {
            out_.emit(ir_.make_dummy(inner[i]));
          }
          results[i].value = out_.atom_of(inner[i]);
        }
        return results;
      });
    } else {
      return std::nullopt;
    }
  }

  const Ir& ir_;
  const symbol_table<Ir>& symbols_;
  builder<Ir>& out_;
};

}  // namespace graft::block::detail
