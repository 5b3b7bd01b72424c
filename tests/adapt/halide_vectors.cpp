// Types and lanes: no result is ill typed, has another type, or has another value.
#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <vector>

#include <graft/rewrite/rule_counts.hpp>

#include "adapt/halide_rules.hpp"

namespace halide_test {

Expr copies(const Expr& value, int count) { return hi::Broadcast::make(value, count); }
Expr steps(const Expr& base, const Expr& stride, int count) {
  return hi::Ramp::make(base, stride, count);
}

bool becomes(const Expr& input, const Expr& expected) {
  return hi::equal(vectors_simplified(input), expected);
}
bool stays(const Expr& input) { return vectors_simplified(input).same_as(input); }

TEST_CASE("vectors in a result get their lanes, and constants those of their place") {
  const Expr p = var("p");
  const Expr q = var("q");
  CHECK(becomes(hi::GT::make(steps(p, 2, 4), copies(q, 4)),
                hi::LT::make(copies(q, 4), steps(p, 2, 4))));
  CHECK(becomes(add(steps(p, q, 4), copies(3, 4)), steps(add(p, 3), q, 4)));
  CHECK(becomes(add(copies(3, 4), steps(p, q, 4)), steps(add(3, p), q, 4)));
  CHECK(becomes(copies(copies(p, 2), 3), copies(p, 6)));
  CHECK(becomes(add(steps(steps(p, 1, 2), copies(2, 2), 3), copies(q, 6)),
                steps(steps(add(p, q), 1, 2), copies(2, 2), 3)));
  // The inner cast must not be lost when the rule meets its own result.
  const auto bytes = [](const Expr& value) {
    const int count = value.type().lanes();
    return hi::Cast::make(Halide::Int(32, count), hi::Cast::make(Halide::UInt(8, count), value));
  };
  CHECK(becomes(copies(bytes(p), 4), bytes(copies(p, 4))));
}

inline constexpr graft::associative<graft::ops::add, 0> terms;
// clang-format off
inline constexpr auto ill_typed = graft::rules(
    rule<"drop-cast">(convert(broadcast(x)), broadcast(x)),
    rule<"scalar">(ramp(x, y), x + y),
    rule<"logic">(x * y, x && y),
    rule<"chain">(ramp(x, y) - z, terms(z, x, y)),
    rule<"copy">(as(z, min(x, convert(y))), like(z, x, y)),
    rule<"statement">(max(x, y), max(tags::evaluate(x), y)),
    rule<"expression">(tags::evaluate(x), x),
    rule<"too-wide">(x / y, convert(broadcast(x)[lanes(70000)])));
// clang-format on

TEST_CASE("an ill-typed result declines") {
  const Expr p = var("p");
  const Expr pair = var("pair", Halide::Int(32, 2));
  CHECK(stays(add(copies(p, 4), copies(pair, 2))));
  CHECK(stays(add(copies(pair, 2), copies(p, 4))));
  const Expr in_pairs = steps(copies(0, 2), copies(1, 2), 2);
  CHECK(stays(hi::Sub::make(in_pairs, copies(p, 4))));
  CHECK(stays(hi::Sub::make(steps(0, 1, 4), in_pairs)));
  CHECK(stays(hi::Select::make(hi::LT::make(p, 0), hi::const_true(4), hi::const_false(4))));
  const Expr widened = hi::Cast::make(Halide::Int(32), var("byte", Halide::UInt(8)));
  for (const Expr& input : {hi::Cast::make(Halide::Int(8, 4), copies(p, 4)), steps(p, p, 2),
                            hi::Mul::make(p, p), hi::Sub::make(steps(p, p, 2), pair),
                            hi::Min::make(p, widened), hi::Max::make(p, p), hi::Div::make(p, p)}) {
    CAPTURE(input);
    CHECK_FALSE(graft::apply<ill_typed>(input));
  }
  CHECK_FALSE(graft::apply<ill_typed>(use(p)));
}

// clang-format off
inline constexpr auto fields_and_floats = graft::rules(
    rule<"next">(as(z, tags::load(x, y))[tags::alignment_modulus(n)], like(z, x, y + 1)[tags::alignment_modulus(1)]).when(n > 1),
    rule<"half">(x.of(graft::float_type(16)) - x, 0),
    rule<"double">(x * 2.0, x + x).when(is_float(type_of(x))),
    rule<"large">(x * x, 262144.0));
// clang-format on

TEST_CASE("a rule can read and give an alignment") {
  const auto load = [](const Expr& index, hi::ModulusRemainder aligned) {
    return hi::Load::make(Halide::Int(8), "a", index, {}, {}, hi::const_true(), aligned);
  };
  CHECK(graft::equal(graft::rewrite<fields_and_floats>(load(var("p"), {4, 2})).node,
                     load(add(var("p"), 1), {1, 0})));
}

TEST_CASE("bfloat16 is a float, and is not float16") {
  const auto simple = [](const Expr& input) {
    return graft::rewrite<fields_and_floats>(input).node;
  };
  const Expr brain = var("b", Halide::BFloat(16));
  const Expr half = var("h", Halide::Float(16));
  CHECK(hi::is_const_zero(simple(hi::Sub::make(half, half))));
  CHECK(simple(hi::Sub::make(brain, brain)).as<hi::Sub>() != nullptr);
  CHECK(
      hi::equal(simple(hi::Mul::make(brain, hi::make_const(brain.type(), 2))), add(brain, brain)));
  CHECK(hi::equal(simple(hi::Mul::make(brain, brain)), hi::make_const(brain.type(), 262144)));
  CHECK(simple(hi::Mul::make(half, half)).as<hi::Mul>() != nullptr);  // beyond its range
}

// Well-typed terms, in which vectors of up to eight lanes nest.
class vector_terms {
 public:
  explicit vector_terms(std::uint64_t seed) : random_(seed) {}

  Expr of(Halide::Type type, int depth) {
    const int count = type.lanes();
    if (count > 1 && (depth <= 0 || random_.one_in(2))) {
      const int parts = count > 2 && random_.one_in(3) ? 2 : count;
      const Halide::Type each = type.with_lanes(count / parts);
      const Expr first = of(each, depth - 1);
      return type.is_bool() || random_.one_in(2) ? copies(first, parts)
                                                 : steps(first, of(each, depth - 2), parts);
    }
    if (type.is_bool()) return condition(count, depth);
    if (depth <= 0) {
      return random_.one_in(2) ? hi::make_const(type, random_.between(0, 3))
                               : var(random_.one_in(2) ? "p" : "qq", type);
    }
    const std::size_t shape = random_.below(8);
    if (shape == 0) return hi::Cast::make(type, of(number(count), depth - 1));
    const Expr first = of(type, depth - 1);
    const Expr second = of(type, depth - 1);
    if (shape == 1)
      return hi::Select::make(of(Halide::Bool(random_.one_in(2) ? 1 : count), depth - 1), first,
                              second);
    constexpr Expr (*makers[])(Expr, Expr) = {hi::Add::make, hi::Add::make, hi::Add::make,
                                              hi::Sub::make, hi::Mul::make, hi::Min::make};
    return makers[shape - 2](first, second);
  }

  Halide::Type number(int count) {
    return random_.one_in(2) ? Halide::Int(16, count) : Halide::UInt(8, count);
  }

 private:
  Expr condition(int count, int depth) {
    if (depth > 0 && random_.one_in(6)) return hi::Not::make(condition(count, depth - 1));
    if (depth > 0 && random_.one_in(6))
      return hi::Select::make(condition(random_.one_in(2) ? 1 : count, depth - 1),
                              hi::const_true(count), hi::const_false(count));
    const Halide::Type type = number(count);
    const Expr first = of(type, depth - 1);
    constexpr Expr (*makers[])(Expr, Expr) = {hi::LT::make, hi::LE::make, hi::GT::make};
    const auto make = makers[random_.below(3)];
    return make(first, of(type, depth - 1));
  }

  support::random random_;
};

// One lane of a term from `vector_terms`. A variable's value comes from the seed.
std::int64_t lane_of(const Expr& e, int lane, std::int64_t seed) {
  const auto at = [&](const Expr& part) { return lane_of(part, lane % part.type().lanes(), seed); };
  std::int64_t value = 0;
  if (const auto* number = e.as<hi::IntImm>()) value = number->value;
  if (const auto* number = e.as<hi::UIntImm>()) value = static_cast<std::int64_t>(number->value);
  if (const auto* name = e.as<hi::Variable>()) value = seed * (101 + std::ssize(name->name));
  if (const auto* cast = e.as<hi::Cast>()) value = at(cast->value);
  if (const auto* same = e.as<hi::Broadcast>()) value = at(same->value);
  if (const auto* rising = e.as<hi::Ramp>())
    value = at(rising->base) + lane / rising->base.type().lanes() * at(rising->stride);
  if (const auto* choice = e.as<hi::Select>())
    value = at(at(choice->condition) != 0 ? choice->true_value : choice->false_value);
  if (const auto* negation = e.as<hi::Not>()) value = 1 - at(negation->a);
  const auto binary = [&](const auto* node, auto compute) {
    if (node != nullptr) value = compute(at(node->a), at(node->b));
  };
  binary(e.as<hi::Add>(), std::plus{});
  binary(e.as<hi::Sub>(), std::minus{});
  binary(e.as<hi::Mul>(), std::multiplies{});
  binary(e.as<hi::Min>(),
         [](std::int64_t one, std::int64_t other) { return std::min(one, other); });
  binary(e.as<hi::LT>(), std::less{});
  binary(e.as<hi::LE>(), std::less_equal{});
  binary(e.as<hi::GT>(), std::greater{});
  return e.type().is_int() ? static_cast<std::int16_t>(value) : static_cast<std::uint8_t>(value);
}

TEST_CASE("random vector terms keep their types and their values") {
  vector_terms terms_of(19);
  graft::rule_counts fired(vector_rules);
  for (int round = 0; round < 3000; ++round) {
    const int count = 2 << (round % 3);
    const Expr input =
        terms_of.of(round % 4 == 0 ? Halide::Bool(count) : terms_of.number(count), 3);
    const auto result = graft::rewrite<vector_rules>(input, graft::observed_by(fired));
    CAPTURE(input, result.node);
    REQUIRE(result.reason == graft::stop_reason::done);
    REQUIRE(result.node.type() == input.type());
    bool same = true;
    for (int lane = 0; lane < count; ++lane)
      same = same && lane_of(input, lane, round) == lane_of(result.node, lane, round);
    REQUIRE(same);
  }
  INFO(fired.text());
  CHECK(fired.never_fired().empty());
}

}  // namespace halide_test
