// The words of the rule language and the compile-time checks, on the arena.
#undef NDEBUG
#include <cassert>
#include <cstdint>
#include <optional>

#include <graft/graft.hpp>

namespace ops = graft::ops;
using namespace graft::dsl;
using namespace graft::placeholders;

inline constexpr graft::op<"pack", graft::variadic> pack;
inline constexpr graft::op<"mean", 2, graft::commutative> mean;
inline constexpr graft::op_list<"bound", ops::min, ops::max> bound;
inline constexpr graft::wildcard<"whole"> whole;
inline constexpr graft::constant_wildcard<"step"> step;
inline constexpr graft::rest_wildcard<"zs"> zs;

inline constexpr auto doubled = pattern(outputs(x), x + x, (x * c0).when(c0 == 2));
inline constexpr auto half = graft::query<"half">([](graft::scalar value) {
  return value.bits % 2 == 0 ? std::optional<std::int64_t>(value.bits / 2) : std::nullopt;
});
inline constexpr auto is_seven = [](auto constant) { return constant.value().bits == 7; };

inline constexpr auto words = graft::rules(
    rule<"sub-self">(x - x, 0), rule<"bound-self">(bound(x, x), x),
    rule<"halve">(doubled(y) / 2, y), rule<"abs">(abs(maybe(-abs(x))), abs(x)),
    rule<"mean">(comm(mean(c0, either(x * 0, x & 0))), c1).with(c1, half(c0)),
    rule<"seven">(_& where(c0, is_seven) & 8, 0), rule<"same">(c0 == by_value(c0), true),
    rule<"unpack">(pack(pack(zs), ys), pack(zs, ys)),
    rule<"turn">(~as(whole, x % y), like(whole, y, x)),
    rule<"shift">(x << step, choose(x.when(step == 0), arm(step > 63, 0))),
    rule<"cancel">((x + y) - z, must_simplify(x - z) + y),
    rule<"grows">(x < x + c0, fold(0 < c0)).when(is_signed(type_of(x))),
    rule<"known">(select(x, y, _), y).when(provable(x) && bits_of(root_type()) == 64));
static_assert(graft::well_formed<words> && words.size() == 13 && words[0].name == "sub-self");
static_assert(graft::rewrites_to<words, max(a, a) - a, 0>);
static_assert(graft::handled_by<words, (a + a) / 2, "halve">);
static_assert(graft::leaves_alone<words, a * 3 / 2 + b>);

inline constexpr auto fewer = graft::without<"mean", "seven">(words);
static_assert(fewer.size() == 11);

using Arena = graft::arena<pack, mean>;
using Term = graft::term<pack, mean>;

int main() {
  Arena arena;
  const Term p = arena.variable("p");
  const Term q = arena.variable("q", graft::int_type(64));
  const auto number = [&](std::int64_t value) { return arena.constant(value); };
  const auto of = [&](auto op, auto... operands) { return arena.make(op, operands...); };
  const auto normal = [](Term term) { return graft::rewrite<words>(term).node; };

  assert(normal(of(ops::div, of(ops::mul, p, number(2)), number(2))) == p);
  assert(normal(of(ops::abs, of(ops::neg, of(ops::abs, p)))) == of(ops::abs, p));
  assert(normal(of(mean, of(ops::bit_and, p, number(0)), number(10))) == number(5));
  assert(normal(of(mean, of(ops::bit_and, p, number(0)), number(11))).is(mean));
  assert(normal(of(ops::bit_and, of(ops::bit_and, p, number(7)), number(8))) == number(0));
  assert(graft::to_string(normal(of(ops::eq, number(4), number(4)))) == "true");
  assert(normal(of(pack, of(pack, p, q), p)) == of(pack, p, q, p));
  assert(normal(of(ops::bit_not, of(ops::mod, p, q))) == of(ops::mod, q, p));
  assert(normal(of(ops::shl, p, number(0))) == p);
  assert(normal(of(ops::shl, p, number(64))) == number(0));
  assert(graft::to_string(normal(of(ops::sub, of(ops::add, p, q), p))) == "(+ 0 q)");
  assert(normal(of(ops::select, of(ops::lt, p, of(ops::add, p, number(1))), q, p)) == q);

  const Term sum = of(ops::add, p, number(3));
  assert(sum.arity() == 2 && sum.operand(0).name() == "p" && sum.type().is_signed());
  assert(sum.operand(1).value() == graft::scalar::of(std::int64_t{3}) && sum.id() > p.id());
  arena.clear();
  assert(arena.size() == 0);
}
