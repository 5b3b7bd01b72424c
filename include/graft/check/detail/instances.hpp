// Random terms that a pattern matches, and their simpler neighbours, apart from any IR.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include <graft/check/detail/dice.hpp>
#include <graft/check/detail/heap_rule.hpp>
#include <graft/check/detail/typing.hpp>
#include <graft/check/detail/unrolling.hpp>

namespace graft::detail::check {

struct sketch_node {
  const symbol* op;
  scalar_type type;
  std::int64_t payload;  // a constant's bits, or a variable's index
  std::vector<std::size_t> operands;
};

// Operands come first, and the root last. A repeated capture is one node, used twice.
using sketch = std::vector<sketch_node>;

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
    const variant& written = pick_variant(rule);
    const unrolling lists(written, random_layout(rule, written));
    made_.clear();
    fillers_.clear();
    if (lists.is_too_large || !lists.is_matched) return variable(types_[0]), made_;
    const variant& pattern = lists.plain();
    const pattern_typing typing(pattern);
    const auto type_count = static_cast<int>(types_.size());
    const auto chosen = dice_.below(static_cast<std::size_t>(typing.count(type_count)));
    collect_numbers(rule, pattern);
    plain_ = dice_.below(4) == 0;
    draft whole{rule, pattern};
    for (int at = 0; at < pattern.position_count; ++at)
      whole.types.push_back(
          typing.type_at(at, static_cast<int>(chosen), types_.data(), type_count));
    choose_fit(whole);
    const sketch_node root = made_[instance(whole, 0)];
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
      for (std::size_t i = 0; node.op->arity == variadic && i < node.operands.size(); ++i) {
        sketch_node shorter = node;
        shorter.operands.erase(shorter.operands.begin() + static_cast<std::ptrdiff_t>(i));
        offer(shorter);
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

  // A pattern without lists, and the nodes that have been made for it.
  struct draft {
    const resolved::rule& rule;
    const variant& pattern;
    stand_ins same{pattern, true};
    std::vector<scalar_type> types{};  // by position
    std::vector<std::size_t> nodes = std::vector<std::size_t>(max_positions, unmade);
    const part* fit = nullptr;  // an `all` or an `any` that operands of its rest are made to match

    std::size_t& node_at(int at) { return nodes[static_cast<std::size_t>(same.of(at))]; }
    scalar_type type_at(int at) const { return types[static_cast<std::size_t>(at)]; }
  };

  const variant& pick_variant(const resolved::rule& rule) {
    return rule.variants[dice_.below(static_cast<std::size_t>(rule.variant_count))];
  }

  // Some lists are long, as the engine searches and edits those in another way.
  list_layout random_layout(const resolved::rule& rule, const variant& pattern) {
    list_layout layout;
    for (slot_mask left = rule.rests & pattern.bound; left != 0; left &= left - 1)
      layout.lengths[first_slot(left)] =
          static_cast<std::uint8_t>(dice_.below(dice_.below(8) == 0 ? 24 : 4));
    for (int list = 0; list < pattern.list_count; ++list) layout.orders[list] = dice_.next();
    return layout;
  }

  void choose_fit(draft& whole) {
    std::vector<const part*> fits{nullptr};
    for (const part& own : std::span(whole.rule.parts(whole.pattern.list_step),
                                     static_cast<std::size_t>(whole.rule.part_count))) {
      if (own.kind == part_kind::all_fit || own.kind == part_kind::any_fits)
        fits.insert(fits.end(), 2, &own);
    }
    if (fits.size() > 1) whole.fit = dice_.pick(fits);
  }

  std::size_t instance(draft& own, int at) {
    if (own.node_at(at) == unmade) own.node_at(at) = new_instance(own, own.same.of(at));
    return own.node_at(at);
  }

  std::size_t new_instance(draft& own, int at) {
    const position& here = own.pattern.positions[at];
    const scalar_type type = own.type_at(at);
    if (here.has_literal)
      return constant(literal_in(here.literal(), type).value_or(here.literal()));
    if (is_constant_at(here)) return constant(related_value(type));
    if (here.op->id == ops::variable.id) return variable(type);
    if (own.fit != nullptr && here.slot_set == bit(own.fit->slot) &&
        (own.fit->kind == part_kind::all_fit || dice_.below(2) == 0)) {
      return fitting(own, type);
    }
    if (is_wildcard(here))
      return fillers_.emplace_back(filler(type, (here.slot_set & own.rule.rests) == 0 ? 2 : 1));
    std::vector<std::size_t> operands(static_cast<std::size_t>(here.arity));
    int child = here.first;
    for (std::size_t& operand : operands) operand = instance(own, child++);
    if (is_chain(*here.op)) return nest(node_op(*here.op), type, operands);
    return add({here.op, type, 0, std::move(operands)});
  }

  // In a random bracketing.
  std::size_t nest(const symbol& link, scalar_type type, std::span<const std::size_t> operands) {
    if (operands.size() == 1) return operands[0];
    const std::size_t cut = 1 + dice_.below(operands.size() - 1);
    return add({&link,
                type,
                0,
                {nest(link, type, operands.first(cut)), nest(link, type, operands.subspan(cut))}});
  }

  // An operand that matches the pattern of the draft's fit.
  std::size_t fitting(draft& outer, scalar_type type) {
    // A capture that the two patterns share may hold this very operand.
    const part* const fit = std::exchange(outer.fit, nullptr);
    std::vector<std::size_t> shared;
    std::vector<scalar_type> given{type};
    for (slot_mask left = fit->visible & outer.pattern.bound; left != 0; left &= left - 1) {
      shared.push_back(instance(outer, outer.pattern.slot_position[first_slot(left)]));
      given.push_back(made_[shared.back()].type);
    }
    outer.fit = fit;
    const lowered_fit inner(outer.rule, *fit);
    if (inner.rule.problem.what != mistake::none) return filler(type, 1);
    const variant& written = pick_variant(inner.rule);
    const unrolling lists(written, random_layout(inner.rule, written));
    if (lists.is_too_large || !lists.is_matched) return filler(type, 1);
    draft own{inner.rule, lists.plain()};
    const pattern_typing typing(own.pattern);
    for (int at = 0; at < own.pattern.position_count; ++at) {
      own.types.push_back(
          typing.type_in_fit(at, given.data(), static_cast<int>(given.size())).value_or(types_[0]));
    }
    for (std::size_t i = 0; i < shared.size(); ++i)
      own.node_at(2 + static_cast<int>(i)) = shared[i];
    return instance(own, 1);
  }

  void collect_numbers(const resolved::rule& rule, const variant& pattern) {
    numbers_.clear();
    for (const position& here :
         std::span(pattern.positions, static_cast<std::size_t>(pattern.position_count))) {
      if (here.has_literal) numbers_.push_back(here.literal());
    }
    for (const part& own : std::span(rule.all_parts, static_cast<std::size_t>(rule.part_count))) {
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
    const std::uint64_t nearby[] = {
        bits,     0 - bits, bits + 1, bits - 1,
        2 * bits, 3 * bits, ~bits,    std::uint64_t{1} << dice_.below(16)};
    const scalar moved = scalar::of(static_cast<std::int64_t>(nearby[dice_.below(8)]));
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
