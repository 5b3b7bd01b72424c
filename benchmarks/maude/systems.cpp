// The rewrite systems of systems.maude, rule for rule, on the arena.
//
//   maude_systems fibonacci|sort|evaluate N
//
// prints the normal form of that operator applied to the Peano numeral N.
#include <cstdio>
#include <cstdlib>
#include <string_view>

#include <graft/graft.hpp>

namespace systems {

using namespace graft::dsl;
using namespace graft::placeholders;

inline constexpr graft::op<"zero", 0> zero;
inline constexpr graft::op<"s", 1> s;
inline constexpr graft::op<"plus", 2> plus;

inline constexpr graft::op<"nil", 0> nil;
inline constexpr graft::op<"even", 1> even;
inline constexpr graft::op<"odd", 1> odd;
inline constexpr graft::op<"next", 1> next;
inline constexpr graft::op<"binary", 2> binary;
inline constexpr graft::op<"fib", 1> fib;
inline constexpr graft::op<"fibonacci", 1> fibonacci;

inline constexpr graft::op<"yes", 0> yes;
inline constexpr graft::op<"no", 0> no;
inline constexpr graft::op<"below", 2> below;
inline constexpr graft::op<"cons", 2> cons;
inline constexpr graft::op<"mix", 2> mix;
inline constexpr graft::op<"countdown", 1> countdown;
inline constexpr graft::op<"insert", 2> insert;
inline constexpr graft::op<"sorted", 1> sorted;
inline constexpr graft::op<"sort", 1> sort;

inline constexpr graft::op<"larger", 2> larger;
inline constexpr graft::op<"leaf", 1> leaf;
inline constexpr graft::op<"sum", 2> sum;
inline constexpr graft::op<"best", 2> best;
inline constexpr graft::op<"sums", 2> sums;
inline constexpr graft::op<"bests", 2> bests;
inline constexpr graft::op<"value", 1> value;
inline constexpr graft::op<"evaluate", 1> evaluate;

// clang-format off
inline constexpr auto number_rules = graft::rules(
    rule<"plus-zero">(plus(x, zero()), x),
    rule<"plus-s">(plus(x, s(y)), plus(s(x), y)),
    rule<"next-nil">(next(nil()), odd(nil())),
    rule<"next-even">(next(even(x)), odd(x)),
    rule<"next-odd">(next(odd(x)), even(next(x))),
    rule<"binary-zero">(binary(zero(), y), y),
    rule<"binary-s">(binary(s(x), y), binary(x, next(y))));

inline constexpr auto fibonacci_rules = graft::rules(
    number_rules,
    rule<"fib-zero">(fib(zero()), zero()),
    rule<"fib-one">(fib(s(zero())), s(zero())),
    rule<"fib-more">(fib(s(s(x))), plus(fib(s(x)), fib(x))),
    rule<"fibonacci">(fibonacci(x), binary(fib(x), nil())));

inline constexpr auto sort_rules = graft::rules(
    rule<"same">(x == x, true),
    rule<"below-zero">(below(x, zero()), no()),
    rule<"zero-below">(below(zero(), s(y)), yes()),
    rule<"below-s">(below(s(x), s(y)), below(x, y)),
    rule<"countdown-zero">(countdown(zero()), nil()),
    rule<"countdown-s">(countdown(s(x)), cons(x, countdown(x))),
    rule<"mix-nil">(mix(nil(), z), z),
    rule<"mix-one">(mix(cons(x, nil()), z), cons(x, z)),
    rule<"mix-two">(mix(cons(x, cons(y, w)), z), cons(x, mix(w, cons(y, z)))),
    rule<"insert-nil">(insert(x, nil()), cons(x, nil())),
    rule<"insert-later">(insert(x, cons(y, z)), cons(y, insert(x, z)))
        .when(provable(below(y, x) == yes())),
    rule<"insert-here">(insert(x, cons(y, z)), cons(x, cons(y, z)))
        .when(provable(below(y, x) == no())),
    rule<"sorted-nil">(sorted(nil()), nil()),
    rule<"sorted-cons">(sorted(cons(x, y)), insert(x, sorted(y))),
    rule<"sort">(sort(x), sorted(mix(mix(countdown(x), nil()), nil()))));

inline constexpr auto evaluate_rules = graft::rules(
    number_rules,
    rule<"larger-zero">(larger(x, zero()), x),
    rule<"zero-larger">(larger(zero(), s(y)), s(y)),
    rule<"larger-s">(larger(s(x), s(y)), s(larger(x, y))),
    rule<"sums-zero">(sums(zero(), y), leaf(y)),
    rule<"sums-s">(sums(s(x), y), sum(bests(x, y), bests(x, s(y)))),
    rule<"bests-zero">(bests(zero(), y), leaf(y)),
    rule<"bests-s">(bests(s(x), y), best(sums(x, s(y)), sums(x, y))),
    rule<"value-leaf">(value(leaf(x)), x),
    rule<"value-sum">(value(sum(x, y)), plus(value(x), value(y))),
    rule<"value-best">(value(best(x, y)), larger(value(x), value(y))),
    rule<"evaluate">(evaluate(x), binary(value(sums(x, zero())), nil())));
// clang-format on

template <const auto& Rules, auto Goal, auto... Others>
void print_normal_form(long size) {
  graft::arena<Goal, zero, s, nil, Others...> arena;
  auto numeral = arena.make(zero);
  for (long i = 0; i < size; ++i) numeral = arena.make(s, numeral);
  const auto result = graft::rewrite<Rules>(arena.make(Goal, numeral), graft::unlimited_budget);
  std::puts(graft::to_string(result.node).c_str());
}

}  // namespace systems

int main(int argc, char** argv) {
  using namespace systems;
  const std::string_view name = argc == 3 ? argv[1] : "";
  const long size = argc == 3 ? std::strtol(argv[2], nullptr, 10) : 0;
  if (name == "fibonacci") {
    print_normal_form<fibonacci_rules, fibonacci, plus, even, odd, next, binary, fib>(size);
  } else if (name == "sort") {
    print_normal_form<sort_rules, sort, yes, no, below, cons, mix, countdown, insert, sorted>(size);
  } else if (name == "evaluate") {
    print_normal_form<evaluate_rules, evaluate, plus, even, odd, next, binary, larger, leaf, sum,
                      best, sums, bests, value>(size);
  } else {
    std::fputs("usage: maude_systems fibonacci|sort|evaluate N\n", stderr);
    return 2;
  }
}
