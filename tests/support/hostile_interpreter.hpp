// The meaning of the hostile IR's terms, to compare before and after a rewrite:
//
//   CHECK(hostile::evaluate(graft::rewrite<rules>(term, traits{}).node, seed) ==
//         hostile::evaluate(term, seed));
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "support/hostile_ir.hpp"

namespace support::hostile {

// Gives every term a value that depends on all of its operands, however many there are. Division is
// Euclidean. An operator with no usual meaning, such as `f`, hashes its operands.
class interpreter {
 public:
  explicit interpreter(std::uint64_t seed) : seed_(seed) {}

  outcome run(const Expr& root) {
    state_.value = evaluate(content(root), {});
    return state_;
  }

 private:
  using scope = std::map<std::string, std::int64_t>;
  using values = std::vector<std::int64_t>;

  std::int64_t evaluate(const Node& node, const scope& bound) {
    if (node.kind == kind_of<ops::variable> && bound.contains(node.label))
      return bound.at(node.label);
    if (node.kind >= kind_of<ops::let> && !node.operands.empty()) return binder(node, bound);
    if (const auto known = once_.find(&node); known != once_.end()) return known->second;
    values in;
    for (const Expr& operand : node.operands)
      in.push_back(is_skipped(node, in) ? 0 : evaluate(content(operand), bound));
    const std::int64_t value = wrapped(compute(node, in), node.type);
    if (node.kind == kind_of<saved>) once_[&node] = value;
    return value;
  }

  // A name without a value of its own stands for its place, which no renaming changes. So a
  // recursive let takes one round towards its fixed point.
  std::int64_t binder(const Node& node, const scope& bound) {
    const bool is_let = node.kind != kind_of<ops::lambda> && node.kind != kind_of<loop>;
    values given;
    const auto scope_in = [&](std::size_t operand) {
      scope inner = bound;
      for (std::size_t i = 0; i < node.names.size(); ++i) {
        if (!is_in_scope(node, i, operand)) continue;
        const bool is_known = node.kind != kind_of<letrec> || operand + 1 == node.operands.size();
        inner[node.names[i]] =
            is_let && is_known && i < given.size() ? given[i] : static_cast<std::int64_t>(i) + 2;
      }
      return inner;
    };
    for (std::size_t i = 0; i < node.operands.size(); ++i)
      given.push_back(evaluate(content(node.operands[i]), scope_in(i)));
    return is_let ? given.back() : wrapped(hash(node, given), node.type);
  }

  static bool is_skipped(const Node& node, const values& earlier) {
    if (earlier.empty() || !has_usual_count(node)) return false;
    if (node.kind == kind_of<ops::select>) return (earlier[0] != 0) != (earlier.size() == 1);
    return node.kind == (earlier[0] == 0 ? kind_of<ops::logical_and> : kind_of<ops::logical_or>);
  }

  static bool has_usual_count(const Node& node) {
    return table::arities[node.kind] == static_cast<int>(node.operands.size());
  }

  static std::uint64_t hash(const Node& node, const values& in) {
    std::uint64_t mixed = node.kind;
    if (node.names.empty()) mixed += graft::detail::hash_text(node.label);
    for (const std::int64_t value : in)
      mixed = graft::detail::mix_hash(3 * mixed, static_cast<std::uint64_t>(value));
    return mixed;
  }

  static std::uint64_t divide(bool wants_quotient, std::int64_t dividend, std::int64_t divisor) {
    if (divisor == 0) return 0;
    // The least integer over -1 would overflow.
    if (divisor == -1) return wants_quotient ? 0 - static_cast<std::uint64_t>(dividend) : 0;
    const std::int64_t step = dividend % divisor >= 0 ? 0 : divisor > 0 ? 1 : -1;
    const auto quotient = static_cast<std::uint64_t>(dividend / divisor - step);
    return wants_quotient ? quotient
                          : static_cast<std::uint64_t>(dividend) -
                                quotient * static_cast<std::uint64_t>(divisor);
  }

  std::uint64_t compute(const Node& node, const values& in) {
    const auto bits = [&](std::size_t index) { return static_cast<std::uint64_t>(in[index]); };
    if (node.kind == kind_of<ops::add> || node.kind == kind_of<ops::mul>) {
      const bool is_sum = node.kind == kind_of<ops::add>;
      std::uint64_t total = is_sum ? 0 : 1;
      for (std::size_t i = 0; i < in.size(); ++i)
        total = is_sum ? total + bits(i) : total * bits(i);
      return total;
    }
    if (node.kind == kind_of<tick> || node.kind == kind_of<print>)
      state_.effects.push_back(in.empty() ? node.label : std::to_string(in[0]));
    if (!has_usual_count(node)) return hash(node, in);
    switch (node.kind) {
      case kind_of<ops::constant>:
        return static_cast<std::uint64_t>(node.bits);
      case kind_of<ops::variable>: {
        // From -4 to 4, so that values often meet.
        const std::uint64_t mixed =
            graft::detail::mix_hash(seed_, graft::detail::hash_text(node.label));
        return node.type.is_boolean() ? mixed % 2 : mixed % 9 - 4;
      }
      case kind_of<tick>:
        return state_.effects.size();
      case kind_of<load>:
        return hash(node, in) + state_.effects.size();
      case kind_of<ops::sub>:
        return bits(0) - bits(1);
      case kind_of<ops::div>:
      case kind_of<ops::mod>:
        return divide(node.kind == kind_of<ops::div>, in[0], in[1]);
      case kind_of<ops::neg>:
        return 0 - bits(0);
      case kind_of<succ>:
        return bits(0) + 1;
      case kind_of<ops::min>:
        return bits(in[0] < in[1] ? 0 : 1);
      case kind_of<ops::max>:
        return bits(in[0] < in[1] ? 1 : 0);
      case kind_of<ops::lt>:
        return in[0] < in[1] ? 1 : 0;
      case kind_of<ops::le>:
        return in[0] <= in[1] ? 1 : 0;
      case kind_of<ops::gt>:
        return in[0] > in[1] ? 1 : 0;
      case kind_of<ops::ge>:
        return in[0] >= in[1] ? 1 : 0;
      case kind_of<ops::eq>:
        return in[0] == in[1] ? 1 : 0;
      case kind_of<ops::logical_and>:
        return in[0] != 0 && in[1] != 0 ? 1 : 0;
      case kind_of<ops::logical_or>:
        return in[0] != 0 || in[1] != 0 ? 1 : 0;
      case kind_of<ops::logical_not>:
        return in[0] == 0 ? 1 : 0;
      case kind_of<ops::select>:
        return bits(in[0] != 0 ? 1 : 2);
      case kind_of<ops::convert>:
      case kind_of<print>:
      case kind_of<saved>:
      case kind_of<seq>:
        return bits(in.size() - 1);
      default:
        return hash(node, in);
    }
  }

  std::uint64_t seed_;
  outcome state_;
  std::map<const Node*, std::int64_t> once_;
};

// `seed` picks the values of the free variables.
inline outcome evaluate(const Expr& root, std::uint64_t seed) {
  return interpreter(seed).run(root);
}

}  // namespace support::hostile
