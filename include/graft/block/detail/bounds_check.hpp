// The assertion that keeps an index failing when its array is no longer read.
#pragma once

#include <cstddef>
#include <optional>
#include <utility>
#include <vector>

#include <graft/block/builder.hpp>
#include <graft/block/symbols.hpp>
#include <graft/ir/arithmetic.hpp>

namespace graft::block::detail {

// Collects comparisons that must hold, and asserts those that are not evident.
template <class Ir>
class bounds_check {
  using atom = atom_t<Ir>;

 public:
  bounds_check(const symbol_table<Ir>& symbols, builder<Ir>& out)
      : ir_(symbols.traits()), symbols_(symbols), out_(out) {}

  // The two have one type.
  template <class Op>
  void require(Op op, const atom& first, const atom& second) {
    const std::optional<scalar> left = constant_of(ir_, first);
    const std::optional<scalar> right = constant_of(ir_, second);
    if (left && right && scalar_arithmetic<>::compare(op, *left, *right).value_or(false)) return;
    if constexpr (can_assert) {
      const atom test = out_.compute(op, bool_type(), {first, second}, "ok");
      all_ = all_ ? out_.compute(ops::logical_and, bool_type(), {*all_, test}, "ok") : test;
    } else {
      possible_ = false;
    }
  }

  void require_not_negative(const atom& value) {
    const std::optional<scalar_type> type = symbols_.type_of(value);
    possible_ = possible_ && type;
    if (type && type->is_signed()) require(ops::le, ir_.make_constant({0, *type}), value);
  }

  void require_in_range(const atom& index, const atom& length) {
    possible_ = possible_ && symbols_.type_of(index) == symbols_.type_of(length);
    const std::optional<name_t<Ir>> name = ir_.name_of(index);
    const atom* trips = name ? symbols_.trip_count(*name) : nullptr;
    if (trips == nullptr) require_not_negative(index);
    if (trips == nullptr || !same_atom(ir_, *trips, length)) require(ops::lt, index, length);
  }

  // The certificates on which the element must depend. Nothing if the IR cannot assert this.
  std::optional<std::vector<name_t<Ir>>> finish(std::vector<name_t<Ir>> certificates) {
    if (!possible_) return std::nullopt;
    if constexpr (can_assert) {
      if (!all_) return certificates;
      // The assertion takes the others over, or they would pile up along a chain of indices.
      const binding_t<Ir> proof = out_.fresh(bool_type(), "c");
      out_.append(ops::assertion, {{proof}, {*all_}, {}, std::move(certificates)});
      return std::vector{name_t<Ir>(ir_.bound_name(proof))};
    } else {
      return certificates;
    }
  }

 private:
  // Without certificates, nothing would keep the assertion alive.
  static constexpr bool can_assert =
      lists<Ir, ops::le> && lists<Ir, ops::lt> && lists<Ir, ops::logical_and> &&
      lists<Ir, ops::assertion> &&
      requires(const Ir& ir, const statement_t<Ir>& statement, const block_t<Ir>& block) {
        ir.certificates(statement);
        ir.result_certificates(block, std::size_t{});
      };

  const Ir& ir_;
  const symbol_table<Ir>& symbols_;
  builder<Ir>& out_;
  std::optional<atom> all_;
  bool possible_ = true;
};

}  // namespace graft::block::detail
