// Whether a statement runs one of its blocks: what is known of that, and the code that tests it.
#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include <graft/block/builder.hpp>
#include <graft/block/symbols.hpp>

namespace graft::block::detail {

enum class chance { never, perhaps, always };

// For a loop or a kernel: an atom that is positive, or true, just if the block runs at all.
template <class Ir>
std::optional<atom_t<Ir>> entry_operand(const Ir& ir, const statement_t<Ir>& owner) {
  const auto& operands = ir.operands(owner);
  if (is<ops::counted_loop>(ir, owner)) return operands[operands.size() - 1];
  if (const auto tested = detail::condition(ir, owner)) return operands[*tested];
  if constexpr (requires { ir.width(owner); }) {
    return ir.width(owner);
  } else {
    return std::nullopt;
  }
}

// As far as a constant trip count, width or condition says.
template <class Ir>
chance chance_of_entry(const Ir& ir, const statement_t<Ir>& owner) {
  if (is<ops::match>(ir, owner)) return chance::perhaps;
  const std::optional<atom_t<Ir>> operand = entry_operand(ir, owner);
  const std::optional<scalar> known = operand ? constant_of(ir, *operand) : std::nullopt;
  if (!known) return chance::perhaps;
  return known->as_double() > 0 ? chance::always : chance::never;
}

// The test that none of a match's first cases holds. Each later branch extends it.
template <class Ir>
struct failed_cases {
  std::size_t count = 0;
  std::optional<atom_t<Ir>> test{};  // nothing while there are none
};

template <class Ir>
class condition_builder {
  using atom = atom_t<Ir>;
  using statement = statement_t<Ir>;

 public:
  // Nothing stands for true.
  using test = std::optional<atom>;

  condition_builder(const symbol_table<Ir>& symbols, builder<Ir>& out)
      : ir_(symbols.traits()), symbols_(symbols), out_(out) {}

  // Whether the IR has the statements that `runs` needs.
  static bool can_test(const symbol_table<Ir>& symbols, const statement& owner, std::size_t block) {
    const Ir& ir = symbols.traits();
    if (is<ops::match>(ir, owner)) return can_test_branch(ir, owner, block);
    const std::optional<atom> operand = entry_operand(ir, owner);
    return operand && (is<ops::while_loop>(ir, owner) ||
                       (lists<Ir, ops::lt> && symbols.type_of(*operand).has_value()));
  }

  // True when the owner runs this block at least once. Ask for a match's blocks in their order.
  test runs(const statement& owner, std::size_t block, failed_cases<Ir>& earlier) {
    if (is<ops::match>(ir_, owner)) return is_taken(owner, block, earlier);
    if (chance_of_entry(ir_, owner) == chance::always) return std::nullopt;
    const atom operand = *entry_operand(ir_, owner);
    if (is<ops::while_loop>(ir_, owner)) return operand;
    return logic(ops::lt, {ir_.make_constant({0, *symbols_.type_of(operand)}), operand});
  }

  test both(const test& first, const test& second) {
    if (!first || !second) return first ? first : second;
    return logic(ops::logical_and, {*first, *second});
  }

 private:
  static bool can_test_branch(const Ir& ir, const statement& match, std::size_t branch) {
    const bool is_if = ir.blocks(match).size() == 2 && ir.operands(match).size() == 1;
    if (!is_if)
      return lists<Ir, ops::eq> && lists<Ir, ops::logical_not> && lists<Ir, ops::logical_and>;
    const std::optional<scalar> value = detail::case_value(ir, match, 0, 0);
    const bool compares = value && !value->type.is_boolean();
    const bool negates = branch == 1 || (value && !compares && value->bits == 0);
    return (!compares || lists<Ir, ops::eq>) && (!negates || lists<Ir, ops::logical_not>);
  }

  // `can_test` has made sure of the tag.
  template <class Op>
  test logic([[maybe_unused]] Op op, [[maybe_unused]] std::vector<atom> operands) {
    if constexpr (lists<Ir, Op{}>) {
      return out_.compute(op, bool_type(), std::move(operands), "g");
    } else {
      return std::nullopt;
    }
  }

  test negation(const test& value) {
    return value ? logic(ops::logical_not, {*value}) : out_.constant(false);
  }

  test all_of(const std::vector<test>& tests) {
    test all;
    for (const test& next : tests) all = both(all, next);
    return all;
  }

  // One for each scrutinee that the case asks about. The default has none.
  std::vector<test> tests_of(const statement& match, std::size_t branch) {
    const auto& scrutinees = ir_.operands(match);
    std::vector<test> tests;
    for (std::size_t i = 0; branch + 1 < ir_.blocks(match).size() && i < scrutinees.size(); ++i) {
      const std::optional<scalar> value = detail::case_value(ir_, match, branch, i);
      if (!value) continue;
      if (!value->type.is_boolean()) {
        tests.push_back(logic(ops::eq, {scrutinees[i], ir_.make_constant(*value)}));
      } else {
        tests.push_back(value->bits != 0 ? test(scrutinees[i]) : negation(scrutinees[i]));
      }
    }
    return tests;
  }

  test is_taken(const statement& match, std::size_t branch, failed_cases<Ir>& earlier) {
    std::vector<test> tests = tests_of(match, branch);
    for (; earlier.count < branch; ++earlier.count) {
      earlier.test = both(earlier.test, negation(all_of(tests_of(match, earlier.count))));
    }
    tests.push_back(earlier.test);
    return all_of(tests);
  }

  const Ir& ir_;
  const symbol_table<Ir>& symbols_;
  builder<Ir>& out_;
};

}  // namespace graft::block::detail
