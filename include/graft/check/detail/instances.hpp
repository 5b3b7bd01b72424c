// Random terms that a pattern matches, and their simpler neighbours, apart from any IR.
#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>
#include <utility>
#include <vector>

#include <graft/check/detail/typing.hpp>

namespace graft::detail::check {

struct sketch_node {
  const symbol* op;
  scalar_type type;
  std::int64_t payload;  // a constant's bits, or a variable's index
  std::vector<std::size_t> operands;
};

// Operands come first, and the root last. A repeated capture is one node, used twice.
using sketch = std::vector<sketch_node>;

// The same numbers with every standard library.
class dice {
 public:
  dice(std::uint64_t seed, bool extremes) : state_(seed), extremes_(extremes) {}

  std::uint64_t next() {
    std::uint64_t mixed = state_ += 0x9e3779b97f4a7c15ULL;
    for (int round = 0; round < 2; ++round) mixed = (mixed ^ mixed >> 31U) * 0xd6e8feb86659fd93ULL;
    return mixed ^ mixed >> 32U;
  }
  std::size_t below(std::size_t limit) { return static_cast<std::size_t>(next() % limit); }
  std::int64_t within(std::int64_t size) {
    return static_cast<std::int64_t>(below(static_cast<std::size_t>(2 * size + 1))) - size;
  }
  template <class T>
  const T& pick(const std::vector<T>& from) {
    return from[below(from.size())];
  }

  // Mostly small, and sometimes at an edge of the type.
  scalar value(scalar_type type) {
    if (type.is_boolean()) return scalar::of(below(2) == 0);
    const bool rare = extremes_ && below(10) == 0;
    if (type.is_float()) {
      constexpr double infinity = std::numeric_limits<double>::infinity();
      constexpr double edges[] = {0.0,       -0.0,    infinity,
                                  -infinity, 0x1p100, std::numeric_limits<double>::quiet_NaN()};
      if (extremes_ && below(4) == 0) return {scalar::of(edges[below(6)]).bits, type};
      return *scalar::of(static_cast<double>(within(40)) / 10).to(type);
    }
    const auto small = static_cast<std::uint64_t>(within(below(3) == 0 ? 40 : 4));
    const unsigned spare = 64U - type.bits;
    const std::uint64_t top = (small << spare) + (rare ? std::uint64_t{1} << 63U : 0);
    return {type.is_signed() ? static_cast<std::int64_t>(top) >> spare
                             : static_cast<std::int64_t>(top >> spare),
            type};
  }

 private:
  std::uint64_t state_;
  bool extremes_;
};

// Variable `i` has the type `types[i / variables]`, or is boolean past those.
class instance_maker {
 public:
  instance_maker(std::vector<scalar_type> types, std::size_t variables, dice source)
      : types_(std::move(types)), variables_(variables), dice_(source) {}

  std::size_t variable_count() const { return (types_.size() + 1) * variables_; }
  scalar_type type_of_variable(std::size_t index) const {
    return index / variables_ < types_.size() ? types_[index / variables_] : bool_type();
  }
  std::vector<scalar> random_values() {
    std::vector<scalar> values(variable_count());
    for (std::size_t i = 0; i < values.size(); ++i) values[i] = dice_.value(type_of_variable(i));
    return values;
  }

  // Wildcards are filled with these operators.
  void allow(const symbol* op) {
    if (op->arity <= 0 || op->has(conversion)) return;
    const bool boolean = op->has(comparison) || is_logical(*op);
    std::vector<const symbol*>& list = boolean ? boolean_ops_ : number_ops_;
    for (const symbol* known : list) {
      if (known->id == op->id) return;
    }
    list.push_back(op);
  }

  sketch make(const resolved::rule& rule) {
    const auto variants = static_cast<std::size_t>(rule.variant_count);
    const variant& pattern = rule.variants[dice_.below(variants)];
    const stand_ins same(pattern, true);
    const pattern_typing typing(pattern);
    const auto type_count = static_cast<int>(types_.size());
    const auto chosen = dice_.below(static_cast<std::size_t>(typing.count(type_count)));
    made_.clear();
    fillers_.clear();
    collect_numbers(rule, pattern);
    plain_ = dice_.below(4) == 0;

    std::vector<std::size_t> node_at(max_positions, unmade);
    const auto build = [&](const auto& self, int at) -> std::size_t {
      std::size_t& node = node_at[static_cast<std::size_t>(at = same.of(at))];
      if (node != unmade) return node;
      const position& here = pattern.positions[at];
      const scalar_type type =
          typing.type_at(at, static_cast<int>(chosen), types_.data(), type_count);
      if (here.has_literal) {
        const scalar literal = here.literal();
        return node = constant(literal_in(literal, type).value_or(literal));
      }
      if (is_constant_at(here)) return node = constant(related_value(type));
      if (here.op->id == ops::variable.id) return node = variable(type);
      if (is_wildcard(here)) return node = fillers_.emplace_back(filler(type, 2));
      std::vector<std::size_t> operands(static_cast<std::size_t>(here.arity));
      int child = here.first;
      for (std::size_t& operand : operands) operand = self(self, child++);
      for (std::size_t more = here.open_ended() ? dice_.below(4) : 0; more > 0; --more)
        operands.push_back(filler(type, 1));
      return node = add({here.op, type, 0, std::move(operands)});
    };
    const sketch_node root = made_[build(build, 0)];
    made_.push_back(root);
    return made_;
  }

  // Copies that differ in one node, which is simpler. Any chain of such steps ends.
  std::vector<sketch> simpler(const sketch& from) const {
    std::vector<sketch> found;
    std::vector<bool> used(from.size());
    used.back() = true;
    for (std::size_t at = from.size(); at-- > 0;) {
      if (!used[at]) continue;
      const sketch_node& node = from[at];
      const auto offer = [&](const sketch_node& other) { found.emplace_back(from)[at] = other; };
      for (const std::size_t operand : node.operands) {
        used[operand] = true;
        if (from[operand].type == node.type) offer(from[operand]);
      }
      const bool is_variable = node.op->id == ops::variable.id;
      const auto limit = is_variable ? static_cast<std::size_t>(node.payload) : variable_count();
      for (std::size_t i = 0; i < limit; ++i) {
        if (type_of_variable(i) == node.type)
          offer({ops::variable.symbol, node.type, static_cast<std::int64_t>(i), {}});
      }
      if (node.op->id != ops::constant.id) continue;
      for (const scalar value : smaller_values({node.payload, node.type}))
        offer({node.op, node.type, value.bits, {}});
    }
    return found;
  }

  static std::vector<scalar> smaller_values(scalar value) {
    if (value.bits == 0) return {};
    std::vector<scalar> found{{0, value.type}};
    if (value.type.is_float()) {
      const scalar one{scalar::of(1.0).bits, value.type};
      if (value != one) found.push_back(one);
      return found;
    }
    const bool negative = value.bits < 0 && value.type.is_signed();
    const auto bits = static_cast<std::uint64_t>(value.bits);
    const std::uint64_t size = negative ? 0 - bits : bits;
    for (std::uint64_t cut = size / 2; cut > 0; cut /= 2)
      found.push_back({static_cast<std::int64_t>(negative ? bits + cut : bits - cut), value.type});
    return found;
  }

 private:
  static constexpr std::size_t unmade = ~std::size_t{0};

  void collect_numbers(const resolved::rule& rule, const variant& pattern) {
    numbers_.clear();
    for (const position& here : std::span(pattern.positions, pattern.position_count)) {
      if (here.has_literal) numbers_.push_back(here.literal());
    }
    for (const part& own : std::span(rule.all_parts, rule.part_count)) {
      if (own.kind == part_kind::literal) numbers_.push_back(own.literal);
    }
  }

  std::size_t add(sketch_node node) {
    made_.push_back(std::move(node));
    return made_.size() - 1;
  }
  std::size_t constant(scalar value) {
    numbers_.push_back(value);
    return add({ops::constant.symbol, value.type, value.bits, {}});
  }
  std::size_t variable(scalar_type type) {
    std::size_t group = 0;
    while (group < types_.size() && types_[group] != type) ++group;
    const std::size_t index = group * variables_ + dice_.below(variables_);
    return add({ops::variable.symbol, type, static_cast<std::int64_t>(index), {}});
  }

  // Guards often tie a constant to another, or to a number in the rule.
  scalar related_value(scalar_type type) {
    if (numbers_.empty() || dice_.below(2) == 0) return dice_.value(type);
    const scalar other = dice_.pick(numbers_);
    const auto bits = static_cast<std::uint64_t>(other.bits);
    const std::uint64_t near[] = {
        bits,     0 - bits, bits + 1, bits - 1,
        2 * bits, 3 * bits, ~bits,    std::uint64_t{1} << dice_.below(16)};
    const scalar moved = scalar::of(static_cast<std::int64_t>(near[dice_.below(8)]));
    return (other.type.is_integer() ? moved : other).to(type).value_or(dice_.value(type));
  }

  // Guards also compare wildcards, so one is often made from another.
  std::size_t filler(scalar_type type, int depth) {
    const std::vector<const symbol*>& ops = type.is_boolean() ? boolean_ops_ : number_ops_;
    const std::size_t roll = plain_ ? 0 : dice_.below(depth == 0 || ops.empty() ? 6 : 10);
    if (roll == 3) return constant(related_value(type));
    if (roll < 6) {
      const std::size_t earlier = roll < 3 || fillers_.empty() ? unmade : dice_.pick(fillers_);
      return earlier != unmade && made_[earlier].type == type ? earlier : variable(type);
    }
    const symbol* op = dice_.pick(ops);
    const scalar_type shared = op->has(comparison) ? dice_.pick(types_) : type;
    std::vector<std::size_t> operands(static_cast<std::size_t>(op->arity));
    for (std::size_t i = 0; i < operands.size(); ++i) {
      if (i == 0 && op->has(conditional)) {
        operands[i] = filler(bool_type(), depth - 1);
      } else {
        operands[i] = i > 0 && dice_.below(3) != 0 ? constant(related_value(shared))
                                                   : filler(shared, depth - 1);
      }
    }
    return add({op, type, 0, std::move(operands)});
  }

  std::vector<scalar_type> types_;
  std::size_t variables_;
  dice dice_;
  std::vector<const symbol*> number_ops_;
  std::vector<const symbol*> boolean_ops_;
  sketch made_;
  std::vector<std::size_t> fillers_;
  std::vector<scalar> numbers_;
  bool plain_ = false;  // every wildcard gets a variable
};

}  // namespace graft::detail::check
