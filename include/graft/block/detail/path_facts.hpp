// What the enclosing branches and loops say about scalars. `Symbols` is the symbol table.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <utility>

#include <graft/block/detail/read.hpp>
#include <graft/block/detail/scoped_map.hpp>

namespace graft::block::detail {

template <class Ir, class Symbols>
class path_facts {
  using name = name_t<Ir>;
  using atom = atom_t<Ir>;
  using statement = statement_t<Ir>;

 public:
  struct mark {
    std::size_t values;
    std::size_t exclusions;
    std::size_t trip_counts;
  };

  path_facts(const Ir& ir, const Symbols& symbols) : ir_(ir), symbols_(symbols) {}

  mark position() const { return {values_.size(), excluded_.size(), trip_counts_.size()}; }
  void truncate(mark kept) {
    values_.truncate(kept.values);
    excluded_.truncate(kept.exclusions);
    trip_counts_.truncate(kept.trip_counts);
  }

  // The owner runs its block at this position.
  void enter(const statement& owner, std::size_t position) {
    const auto& operands = ir_.operands(owner);
    if (is<ops::counted_loop>(ir_, owner)) {
      const block_t<Ir> body = ir_.blocks(owner)[0];
      const auto& parameters = ir_.parameters(body);
      trip_counts_.set(ir_.bound_name(parameters[parameters.size() - 1]),
                       operands[operands.size() - 1]);
    }
    if (!is<ops::match>(ir_, owner) || position + 1 == ir_.blocks(owner).size()) return;
    for (std::size_t i = 0; i < operands.size(); ++i) {
      if (const auto value = detail::case_value(ir_, owner, position, i)) {
        learn({operands[i], *value}, true, reach);
      }
    }
  }

  // This case did not match. If it tests several scrutinees, any of them may be why.
  void rule_out(const statement& match, std::size_t branch) {
    std::optional<equation> only;
    for (std::size_t i = 0; i < ir_.operands(match).size(); ++i) {
      const std::optional<scalar> value = detail::case_value(ir_, match, branch, i);
      if (value && only) return;
      if (value) only = {ir_.operands(match)[i], *value};
    }
    if (only) learn(*only, false, reach);
  }

  std::optional<scalar> value_of(const atom& subject) const { return value_of(subject, reach); }
  std::optional<bool> equals(const atom& subject, scalar value) const {
    return holds({subject, value}, reach);
  }
  // Of a `!`, `&&`, `||`, `==` or `!=` that is not yet in the table.
  std::optional<bool> outcome_of(const statement& test) const {
    return knows_nothing() || !is_test(test) ? std::nullopt : outcome_of(test, reach);
  }
  const atom* trip_count(name index) const { return trip_counts_.find(index); }

 private:
  // Definitions are followed this deep, so a long chain of `&&` costs no more than a short one.
  static constexpr int reach = 4;

  struct equation {
    atom subject;
    scalar value;
  };

  // Nothing for floats, where equal values may differ in their bits.
  std::optional<scalar> in_type_of(const equation& asked) const {
    const std::optional<scalar_type> type = symbols_.type_of(asked.subject);
    return type && !type->is_float() ? asked.value.to(*type) : std::nullopt;
  }

  bool knows_nothing() const { return values_.size() == 0 && excluded_.size() == 0; }

  bool is_test(const statement& subject) const {
    return is<ops::logical_not, ops::logical_and, ops::logical_or, ops::eq, ops::ne>(ir_,
                                                                                     subject) &&
           binds_only_scalars(ir_, subject);
  }

  const statement* test_defining(name subject, int depth) const {
    const statement* test = depth > 0 ? symbols_.definition(subject) : nullptr;
    return test != nullptr && is_test(*test) ? test : nullptr;
  }

  // That of `==` or `!=`, if either side is a constant.
  std::optional<equation> equation_of(const statement& test) const {
    const auto& sides = ir_.operands(test);
    if (const auto value = constant_of(ir_, sides[1])) return equation{sides[0], *value};
    if (const auto value = constant_of(ir_, sides[0])) return equation{sides[1], *value};
    return std::nullopt;
  }

  void learn(const equation& fact, bool is_true, int depth) {
    const std::optional<name> subject = ir_.name_of(fact.subject);
    const std::optional<scalar> value = in_type_of(fact);
    if (!subject || !value || values_.find(*subject) != nullptr) return;
    if (value->type.is_boolean()) {
      learn_truth(*subject, (value->bits != 0) == is_true, depth);
    } else if (is_true) {
      values_.set(*subject, *value);
    } else {
      excluded_.set({*subject, value->bits}, true);
    }
  }

  void learn_truth(name subject, bool is_true, int depth) {
    values_.set(subject, scalar::of(is_true));
    const statement* test = test_defining(subject, depth);
    if (test == nullptr) return;
    if (is<ops::eq, ops::ne>(ir_, *test)) {
      const std::optional<equation> fact = equation_of(*test);
      if (fact) learn(*fact, is<ops::eq>(ir_, *test) == is_true, depth - 1);
    } else if (is<ops::logical_not>(ir_, *test)) {
      learn({ir_.operands(*test)[0], scalar::of(true)}, !is_true, depth - 1);
    } else if (is<ops::logical_and>(ir_, *test) == is_true) {
      for (const atom& part : ir_.operands(*test)) {
        learn({part, scalar::of(true)}, is_true, depth - 1);
      }
    }
  }

  std::optional<scalar> value_of(const atom& subject, int depth) const {
    const std::optional<name> bound = ir_.name_of(subject);
    if (!bound) return ir_.value_of(subject);
    if (const scalar* known = values_.find(*bound)) return *known;
    if (knows_nothing()) return std::nullopt;
    const statement* test = test_defining(*bound, depth);
    // Whoever took the value of a certified test would lose its certificates.
    if (test == nullptr || !is_empty(detail::certificates(ir_, *test))) return std::nullopt;
    const std::optional<bool> outcome = outcome_of(*test, depth - 1);
    return outcome ? in_type_of({subject, scalar::of(*outcome)}) : std::nullopt;
  }

  std::optional<bool> holds(const equation& asked, int depth) const {
    const std::optional<scalar> value = in_type_of(asked);
    if (!value) return std::nullopt;
    if (const auto known = value_of(asked.subject, depth)) return known->bits == value->bits;
    if (excluded_.find({*ir_.name_of(asked.subject), value->bits}) != nullptr) return false;
    return std::nullopt;
  }

  std::optional<bool> outcome_of(const statement& test, int depth) const {
    const auto negated = [](std::optional<bool> value) {
      return value ? std::optional(!*value) : std::nullopt;
    };
    if (is<ops::eq, ops::ne>(ir_, test)) {
      const std::optional<equation> asked = equation_of(test);
      const std::optional<bool> equal = asked ? holds(*asked, depth) : std::nullopt;
      return is<ops::eq>(ir_, test) ? equal : negated(equal);
    }
    const auto& parts = ir_.operands(test);
    const std::optional<bool> first = holds({parts[0], scalar::of(true)}, depth);
    if (is<ops::logical_not>(ir_, test)) return negated(first);
    const std::optional<bool> second = holds({parts[1], scalar::of(true)}, depth);
    const bool decisive = is<ops::logical_or>(ir_, test);
    if (first == decisive || second == decisive) return decisive;
    return first ? second : std::nullopt;
  }

  const Ir& ir_;
  const Symbols& symbols_;
  scoped_map<name, scalar> values_;
  scoped_map<std::pair<name, std::int64_t>, bool> excluded_;
  scoped_map<name, atom> trip_counts_;
};

}  // namespace graft::block::detail
