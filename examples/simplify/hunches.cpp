#include "simplify/hunches.hpp"

#include <algorithm>
#include <functional>

namespace simplify {
namespace {

namespace ops = graft::ops;

term_set set_of(term node) { return term_set{1} << (node.id() % 64); }

// Samples

// Knuth's generator for MMIX. It is seeded by the name, so that the samples do not depend on where
// in the line that first occurs.
class dice {
 public:
  explicit dice(std::string_view name) {
    for (const char letter : name) state_ = (state_ + static_cast<unsigned char>(letter)) * factor;
  }

  // From `-2^bits` to below `2^bits`.
  std::int64_t roll(unsigned bits) {
    state_ = state_ * factor + increment;
    return static_cast<std::int64_t>(state_) >> (63 - bits);
  }

 private:
  static constexpr std::uint64_t factor = 6364136223846793005U;
  static constexpr std::uint64_t increment = 1442695040888963407U;
  std::uint64_t state_ = 0;
};

// Small values meet the edges of tiles, and large ones get past the constants in clamps. Each
// variable draws its own size, so that one can be far from another. Half of the samples have no
// negative value, as most arms of an expression about extents are reached only then.
samples sampled_variable(term node) {
  constexpr std::array<unsigned, 16> bits{1, 2, 2, 3, 3, 4, 4, 5, 5, 6, 7, 8, 9, 10, 12, 14};
  samples made{.variables = set_of(node), .steering = set_of(node)};
  dice random(node.name());
  for (std::size_t i = 0; i < samples::count; ++i) {
    const std::int64_t value = random.roll(bits[static_cast<std::size_t>(random.roll(3) + 8)]);
    made.values[i] = i % 2 == 0 && value < 0 ? ~value : value;
  }
  return made;
}

// Samples wrap, which can only lose a proof or waste one.
template <class Operation>
std::int64_t wrapping(std::int64_t first, std::int64_t second) {
  return static_cast<std::int64_t>(
      Operation{}(static_cast<std::uint64_t>(first), static_cast<std::uint64_t>(second)));
}

template <auto Op>
std::int64_t divided(std::int64_t first, std::int64_t second) {
  using exact = graft::integer_arithmetic<std::int64_t, graft::division::euclidean>;
  return exact::apply(Op, first, second).value_or(0);
}

bool is_sum(term node) { return node.is(ops::add) || node.is(ops::sub); }
bool by_constant(term node) { return node.arity() == 2 && node.operand(1).is(ops::constant); }
bool is_multiple(term node) { return node.is(ops::mul) && by_constant(node); }
bool is_part(term node) { return (node.is(ops::div) || node.is(ops::mod)) && by_constant(node); }
bool is_extremum(term node) { return node.is(ops::min) || node.is(ops::max); }
bool is_junction(term node) { return node.is(ops::logical_and) || node.is(ops::logical_or); }
bool is_comparison(term node) {
  return node.is(ops::lt) || node.is(ops::le) || node.is(ops::eq) || node.is(ops::ne);
}

// Whether one has a variable of its own, with which it can be made anything whatever the other is.
bool are_independent(const samples& first, const samples& second) {
  return (first.steering & ~second.variables) != 0 || (second.steering & ~first.variables) != 0;
}

bool passes_steering_on(term node) {
  return is_sum(node) || node.is(ops::lt) || node.is(ops::le) || is_multiple(node) ||
         (node.is(ops::div) && by_constant(node));
}

// Nests

// `x / 3 % 2` is a part of `x`.
term whole_of(term node) {
  for (int i = 0; i < 2 && is_part(node); ++i) node = node.operand(0);
  return node;
}

// What an operand adds to the nest of `node`.
nest as_operand(term node, std::size_t index, const nest& own) {
  const term part = node.operand(index);
  if (part.is(ops::constant)) return {};
  if (is_sum(node) || is_multiple(node) || is_comparison(node))
    return is_sum(part) || is_multiple(part) ? own : nest{set_of(whole_of(part))};
  if (traits::kind(part) == traits::kind(node)) return own;
  if (is_extremum(node))
    return {set_of(part.is(ops::add) && by_constant(part) ? part.operand(0) : part)};
  return {is_comparison(part) ? set_of(part.operand(0)) | set_of(part.operand(1)) : set_of(part)};
}

}  // namespace

samples sampling::operator()(term node, std::span<const samples> operands) const {
  if (node.is(ops::variable)) return sampled_variable(node);
  samples made;
  if (node.is(ops::constant)) made.values.fill(node.value().bits);
  const auto each = [&](auto op, auto compute) {
    if (!node.is(op)) return false;
    for (std::size_t i = 0; i < samples::count; ++i) made.values[i] = compute(i);
    return true;
  };
  const auto pairs = [&](auto op, auto compute) {
    return each(
        op, [&](std::size_t i) { return compute(operands[0].values[i], operands[1].values[i]); });
  };
  const auto least = [](std::int64_t first, std::int64_t second) {
    return std::min(first, second);
  };
  const auto most = [](std::int64_t first, std::int64_t second) { return std::max(first, second); };
  const bool is_known =
      pairs(ops::add, wrapping<std::plus<>>) || pairs(ops::sub, wrapping<std::minus<>>) ||
      pairs(ops::mul, wrapping<std::multiplies<>>) || pairs(ops::div, divided<ops::div>) ||
      pairs(ops::mod, divided<ops::mod>) || pairs(ops::min, least) || pairs(ops::max, most) ||
      pairs(ops::lt, std::less{}) || pairs(ops::le, std::less_equal{}) ||
      pairs(ops::eq, std::equal_to{}) || pairs(ops::ne, std::not_equal_to{}) ||
      pairs(ops::logical_and, least) || pairs(ops::logical_or, most) ||
      each(ops::logical_not, [&](std::size_t i) { return operands[0].values[i] == 0; }) ||
      each(ops::select,
           [&](std::size_t i) { return operands[operands[0].values[i] != 0 ? 1 : 2].values[i]; });
  if (!is_known) return made;
  term_set repeated = 0;
  for (const samples& operand : operands) {
    repeated |= made.variables & operand.variables;
    made.variables |= operand.variables;
    made.steering |= operand.steering;
    made.is_tangled = made.is_tangled || operand.is_tangled;
    made.size = std::min(made.size + operand.size, samples::too_large);
  }
  made.steering = passes_steering_on(node) ? made.steering & ~repeated : 0;
  made.is_tangled = (made.is_tangled || repeated != 0) &&
                    !(is_junction(node) && are_independent(operands[0], operands[1]));
  return made;
}

bool seems_at_most(const samples& first, const samples& second) {
  return (first.variables & second.variables) != 0 && !are_independent(first, second) &&
         first.size + second.size < samples::too_large &&
         std::ranges::equal(first.values, second.values, std::less_equal{});
}

std::optional<std::int64_t> seeming_constant(const samples& of) {
  const auto is_first = [&](std::int64_t value) { return value == of.values[0]; };
  return of.is_tangled && of.size < samples::too_large && std::ranges::all_of(of.values, is_first)
             ? std::optional(of.values[0])
             : std::nullopt;
}

nest nesting::operator()(term node, std::span<const nest> operands) const {
  nest made;
  if (is_sum(node) || is_multiple(node) || is_comparison(node) || is_extremum(node) ||
      is_junction(node)) {
    const nest left = as_operand(node, 0, operands[0]);
    const nest right = as_operand(node, 1, operands[1]);
    made = {left.about | right.about,
            left.repeats || right.repeats || (left.about & right.about) != 0};
  }
  made.repeats_below = made.repeats || std::ranges::any_of(operands, &nest::repeats_below);
  made.has_condition =
      node.type().is_boolean() || std::ranges::any_of(operands, &nest::has_condition);
  return made;
}

}  // namespace simplify
