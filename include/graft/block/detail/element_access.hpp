// Replaces an index by what the statement that made its array put there.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include <graft/block/detail/bounds_check.hpp>
#include <graft/block/properties.hpp>

namespace graft::block::detail {

// An index that gives a scalar, with the statement that made its array: the *source*. Each
// `through_` function is a rule.
template <class Ir>
class element_access {
  using atom = atom_t<Ir>;
  using statement = statement_t<Ir>;

 public:
  element_access(const statement& access, const symbol_table<Ir>& symbols, builder<Ir>& out)
      : ir_(symbols.traits()),
        symbols_(symbols),
        out_(out),
        access_(access),
        source_(definition_of(ir_.operands(access)[0])),
        check_(symbols, out) {
    for (std::size_t i = 1; i < ir_.operands(access).size(); ++i) {
      indices_.push_back(ir_.operands(access)[i]);
    }
  }

  bool through_iota() {
    if (!is_from<ops::iota>()) return false;
    require_in_range(ir_.operands(*source_)[0]);
    return bind(indices_[0]);
  }

  bool through_replicate() {
    if (!is_from<ops::replicate>()) return false;
    require_in_range(ir_.operands(*source_)[0]);
    return take_from_row(ir_.operands(*source_)[1]);
  }

  bool through_literal() {
    if (!is_from<ops::array_literal>()) return false;
    const std::optional<scalar> known = constant_of(ir_, indices_[0]);
    const auto& rows = ir_.operands(*source_);
    if (!known || known->bits < 0 || std::cmp_greater_equal(known->bits, rows.size())) return false;
    return take_from_row(rows[static_cast<std::size_t>(known->bits)]);
  }

  bool through_copy() { return is_from<ops::copy>() && read_copied(ir_.operands(*source_)[0]); }

  bool through_view() {
    if (!is_from<ops::index, ops::slice>()) return false;
    std::vector<atom> operands = to_vector<atom>(ir_.operands(*source_));
    if (is<ops::slice>(ir_, *source_)) {
      if (!shift(operands[0], operands[1], operands[2])) return false;
      operands.resize(1);
    }
    return read(std::move(operands));
  }

  bool through_operation() {
    if constexpr (requires { ir_.element_at(access_, 0, indices(), symbols_, out_); }) {
      if (source_ == nullptr ||
          is<ops::iota, ops::replicate, ops::array_literal, ops::copy, ops::index, ops::slice>(
              ir_, *source_)) {
        return false;
      }
      if (forwards_results(ir_, *source_) || has_long_chain()) return false;
      std::optional<block_result<Ir>> element =
          ir_.element_at(*source_, position(), indices(), symbols_, out_);
      return element && is_replaceable() && bind_element(*std::move(element));
    } else {
      return false;
    }
  }

 private:
  // Each index through a chain of views and copies repeats the chain's work, so only short chains
  // are looked through: code stays linear in size.
  static constexpr std::size_t longest_chain = 8;

  std::span<const atom> indices() const { return indices_; }

  const statement* definition_of(const atom& array) const {
    const std::optional<name_t<Ir>> name = ir_.name_of(array);
    return name ? symbols_.definition(*name) : nullptr;
  }

  std::size_t position() const {
    const auto& pattern = ir_.pattern(*source_);
    std::size_t at = 0;
    while (ir_.bound_name(pattern[at]) != ir_.name_of(ir_.operands(access_)[0])) ++at;
    return at;
  }

  // Follows the first array that each statement takes, up to one that updates or chooses.
  bool has_long_chain() const {
    const statement* link = source_;
    for (std::size_t length = 0; length <= longest_chain; ++length) {
      if (link == nullptr || forwards_results(ir_, *link) || consumes_an_operand(ir_, *link)) {
        return false;
      }
      const statement* next = nullptr;
      for (const auto& operand : ir_.operands(*link)) {
        if (next == nullptr && !symbols_.type_of(operand)) next = definition_of(operand);
      }
      link = next;
    }
    return true;
  }

  // The source may then be deleted, and with it any test of its shapes or its memory block.
  bool is_replaceable() const {
    return ir_.pattern(access_).size() == 1 && binds_only_scalars(ir_, access_) &&
           !memory_of(ir_, ir_.pattern(*source_)[position()]) &&
           block::effect_of(*source_, ir_) == effect::none && shapes_hold(symbols_, *source_);
  }

  template <auto... Ops>
  bool is_from() const {
    return source_ != nullptr && is<Ops...>(ir_, *source_) && !indices_.empty() &&
           !has_long_chain() && is_replaceable();
  }

  // The type in which the array stores its elements, if the IR says.
  std::optional<scalar_type> stored_type([[maybe_unused]] const atom& array) const {
    if constexpr (requires(const binding_t<Ir>& bound) { ir_.element_type(bound); }) {
      if (const auto* bound = symbols_.binding(*ir_.name_of(array)))
        return ir_.element_type(*bound);
    }
    return std::nullopt;
  }

  // An IR whose index cannot fail has tested the range elsewhere, or does not test it.
  void require_in_range(const atom& length) {
    if (!ir_.is_safe(access_)) check_.require_in_range(indices_[0], length);
  }

  // Makes the first index count from the start of the sliced array.
  bool shift(const atom& array, const atom& first, const atom& count) {
    if constexpr (lists<Ir, ops::add> && lists<Ir, ops::sub>) {
      const std::optional<scalar_type> type = symbols_.type_of(indices_[0]);
      if (!type || symbols_.type_of(first) != type || symbols_.type_of(count) != type) return false;
      if (!ir_.is_safe(*source_)) {
        const std::optional<atom> length = detail::length_of(symbols_, array);
        if (!length || symbols_.type_of(*length) != type) return false;
        check_.require_not_negative(first);
        if (type->is_unsigned()) check_.require(ops::le, first, *length);
        check_.require(ops::le, count, out_.compute(ops::sub, *type, {*length, first}));
      }
      require_in_range(count);
      indices_[0] = out_.compute(ops::add, *type, {indices_[0], first}, "i");
      return true;
    } else {
      return false;
    }
  }

  bool take_from_row(const atom& row) {
    indices_.erase(indices_.begin());
    return indices_.empty() ? bind(row) : read_copied(row);
  }

  bool read_copied(const atom& original) {
    return stored_type(original) == stored_type(ir_.operands(access_)[0]) &&
           symbols_.is_stable(original) && read({original});
  }

  // Only the last statement of the replacement, or the assertion before it, is certified.
  std::optional<std::vector<name_t<Ir>>> finish_check(std::vector<name_t<Ir>> certificates = {}) {
    out_.drop_certificates();
    add_missing(certificates, detail::certificates(ir_, access_));
    add_missing(certificates, detail::certificates(ir_, *source_));
    return check_.finish(std::move(certificates));
  }

  // Reads another array instead: `operands` are that and any indices that come first.
  bool read(std::vector<atom> operands) {
    auto certificates = finish_check();
    if (!certificates) return false;
    statement_parts<Ir> parts = parts_of(access_, ir_);
    parts.operands = std::move(operands);
    for (const atom& index : indices_) parts.operands.push_back(index);
    parts.certificates = *std::move(certificates);
    out_.append(ir_.rebuild(access_, std::move(parts)));
    return true;
  }

  // A value that the source stored in the array.
  bool bind(const atom& value) {
    const std::optional<scalar_type> stored = stored_type(ir_.operands(access_)[0]);
    const std::optional<scalar> constant = constant_of(ir_, value);
    // An array of a narrower type may have lost some bits.
    const bool intact = !stored || stored == symbols_.type_of(value) ||
                        (constant && stored->is_integer() && constant->to(*stored));
    return intact && symbols_.type_of(value) == ir_.type_of(ir_.pattern(access_)[0]) &&
           bind_element({value});
  }

  bool bind_element(block_result<Ir> element) {
    auto certificates = finish_check(std::move(element.certificates));
    if (!certificates) return false;
    out_.bind(ir_.pattern(access_)[0], element.value, *std::move(certificates));
    return true;
  }

  const Ir& ir_;
  const symbol_table<Ir>& symbols_;
  builder<Ir>& out_;
  const statement& access_;
  const statement* source_;
  std::vector<atom> indices_;
  bounds_check<Ir> check_;
};

enum class array_source { iota, replicate, literal, view, copy, operation };

template <array_source Source>
struct index_through {
  template <class Ir>
  bool operator()(const statement_t<Ir>& index, const symbol_table<Ir>& symbols,
                  builder<Ir>& out) const {
    element_access<Ir> access(index, symbols, out);
    switch (Source) {
      case array_source::iota:
        return access.through_iota();
      case array_source::replicate:
        return access.through_replicate();
      case array_source::literal:
        return access.through_literal();
      case array_source::view:
        return access.through_view();
      case array_source::copy:
        return access.through_copy();
      default:
        return access.through_operation();
    }
  }
};

}  // namespace graft::block::detail
