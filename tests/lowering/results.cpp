// What tiles give: code that keeps effects in order, values of any type, and nodes of another IR.
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <type_traits>

#include <graft/search/lowering.hpp>

#include "support/catch.hpp"
#include "support/makers.hpp"
#include "support/random.hpp"
#include "support/ssa_ir.hpp"
#include "support/tree_ir.hpp"

namespace lowered_results_test {

using namespace graft::dsl;
using namespace graft::placeholders;
using namespace support;
namespace ops = graft::ops;

// These tiles evaluate a term as they lower it, so the order of their lambdas is that of the code.
struct machine {
  std::int64_t run(const typed_head& node) { return compute(node, {}, seed, state); }
  static std::int64_t wrapped(std::int64_t value) {
    return wrap(static_cast<std::uint64_t>(value), graft::int_type(32));
  }

  std::uint64_t seed = 0;
  outcome state;
};
using later = std::function<std::int64_t()>;

inline constexpr graft::result_class<"now", std::int64_t> now;
inline constexpr graft::result_class<"memory", later, graft::class_kind::folded> memory;

constexpr auto evaluate_leaf = [](const auto& m) { return m.context().run(*m.origin()); };
constexpr auto put_off = [](const auto& m) -> later {
  return [&own = m.context(), node = m.origin()] { return own.run(*node); };
};

inline constexpr auto evaluating =
    graft::rules(tile<"leaf">(now, either(ops::variable, c0), costs<1>, evaluate_leaf),
                 tile<"tick">(memory, tick, costs<0>, put_off),
                 tile<"load">(now, memory(x), costs<1>, [](const auto& m) { return m[x](); }),
                 tile<"add-memory">(now, comm(now(x) + memory(y)), costs<1>,
                                    [](const auto& m) { return machine::wrapped(m[x] + m[y]()); }),
                 tile<"add">(now, now(x) + now(y), costs<2>,
                             [](const auto& m) { return machine::wrapped(m[x] + m[y]); }),
                 tile<"mul">(now, now(x) * now(y), costs<3>,
                             [](const auto& m) { return machine::wrapped(m[x] * m[y]); }),
                 tile<"madd">(now, comm(now(x) * now(y) + now(z)), costs<3>,
                              [](const auto& m) { return machine::wrapped(m[x] * m[y] + m[z]); }),
                 tile<"mul-tick">(now, comm(now(x) * as(y, tick)), costs<1>,
                                  [](const auto& m) {
                                    return machine::wrapped(m[x] * m.context().run(*m.view(y)));
                                  }),
                 tile<"mul-zero">(now, x * 0, costs<0>, [] { return 0; }),
                 tile<"select">(now, select(now(x), now(y), now(z)), costs<1>,
                                [](const auto& m) { return m[x] != 0 ? m[y] : m[z]; }))
        .optimised_for(graft::optimise::size);

std::string random_text(support::random& random, int depth, int& ticks) {
  if (depth == 0 || random.one_in(5)) {
    static const char* const leaves[] = {"p", "q", "0", "3"};
    return random.one_in(2) ? "tick" + std::to_string(++ticks) : random.pick(leaves);
  }
  std::string text = random.one_in(2) ? "(+ " : "(* ";
  text += random_text(random, depth - 1, ticks) + ' ';
  return text + random_text(random, depth - 1, ticks) + ')';
}

struct sharing_traits : tree::traits {
  bool is_shared(view own) const { return shares_effects || !has_effects(own); }

  bool shares_effects = true;
};

auto evaluated(const tree::Expr& term, machine& target, const sharing_traits& traits = {}) {
  auto lowered = graft::lower<evaluating>(term, now, graft::with_context(target), traits);
  target.state.value = lowered.value.value_or(0);
  return lowered;
}

TEST_CASE("lowering keeps effects in their order") {
  support::random random(7);
  for (std::uint64_t seed = 0; seed < 300; ++seed) {
    int ticks = 0;
    const std::string text = random_text(random, 4, ticks);
    INFO(text);
    const tree::Expr term = tree::parse(text);
    machine target{seed, {}};
    REQUIRE(evaluated(term, target));
    REQUIRE(target.state == tree::interpreter::run(term, seed));
  }
}

TEST_CASE("a tile covers an effect only where none would overtake it") {
  const auto lowered = [](const char* text) {
    machine target;
    const auto result = evaluated(tree::parse(text), target);
    return result ? std::to_string(result.cost) : result.error->message;
  };
  CHECK(lowered("(* tick1 p)") == "2");
  CHECK(lowered("(* p 0)") == "0");
  CHECK(lowered("(* tick1 0)") == "2");
  CHECK(lowered("(* tick1 (+ tick2 p))") == "8");
  CHECK(lowered("(select tick1 p q)") == "4");
  // The arm's code would run whatever the condition is.
  CHECK(lowered("(select p tick1 q)") ==
        "no tile gives now for (select p tick1 q), which has effects");
}

TEST_CASE("a shared effect runs once, unless the traits say that it is not shared") {
  tree::Expr twice[] = {tree::parse("tick1"), {}};
  twice[1] = twice[0];
  const tree::Expr square = tree::make_node({Op::mul, graft::int_type(32)}, twice);
  machine once;
  evaluated(square, once);
  CHECK(once.state == outcome{1, {"tick1"}});
  machine each;
  evaluated(square, each, {{}, false});
  CHECK(each.state == tree::interpreter::run(square, 0));
}

// Text is code that has not run, so it may stand in a lazy operand.
inline constexpr graft::result_class<"text", std::string, graft::class_kind::code> text;
inline constexpr graft::result_class<"number", int> number;
inline constexpr graft::op_list<"sum", ops::add, ops::sub> sum;

inline constexpr auto printing =
    graft::rules(
        tile<"value">(text, x, costs<9>, [](const auto& m) { return '%' + m.view(x)->name; })
            .when([](const auto& m) { return m.view(x)->opaque || m.view(x)->operands.empty(); }),
        tile<"number">(number, c0, costs<0>,
                       [](const auto& m) { return static_cast<int>(m.value(c1).bits); })
            .with(c1, c0 + 100),
        tile<"sum">(text, sum(text(x), either(number(y), text(y))), costs<1>,
                    [](const auto& m) {
                      const std::string left = m[x] + (m.is(sum, ops::add) ? "+" : "-");
                      if constexpr (std::is_same_v<decltype(m[y]), int&>) {
                        return left + std::to_string(m[y]);
                      } else {
                        return left + m[y];
                      }
                    }),
        tile<"square">(text, text(x) * text(x), costs<1>,
                       [](const auto& m) { return m[x] + "^2"; }),
        tile<"select">(text, select(text(x), text(y), text(z)), costs<1>,
                       [](const auto& m) { return m[x] + '?' + m[y] + ':' + m[z]; }),
        tile<"call">(text, f(list(number(y), xs), text(z)), costs<1>,
                     [](const auto& m) {
                       std::string all = std::to_string(m[y]) + '(';
                       for (const std::string& argument : m[xs]) all += argument + ';';
                       return all + ')' + m[z];
                     })
            .when(text.all(xs)))
        .optimised_for(graft::optimise::size);

TEST_CASE("a lambda gets each capture as the value of its class") {
  const auto lowered = [](const char* source) {
    const tree::Expr term = tree::parse(source);
    const auto result = graft::lower<printing>(term, text);
    return result ? *result.value + " for " + std::to_string(result.cost) : result.error->message;
  };
  CHECK(lowered("(- (+ p 1) q)") == "%p+101-%q for 20");
  CHECK(lowered("(* (+ p 1) (+ p 1))") == "%p+101^2 for 11");
  CHECK(lowered("(select p tick1 tick2)") == "%p?%tick1:%tick2 for 28");
  CHECK(lowered("(f (list 1 p (+ q 2)) r)") == "101(%p;%q+102;)%r for 29");
  CHECK(lowered("(f (list 1) r)") == "101()%r for 10");
  CHECK(lowered("(f (list 1 p (neg q)) r)") == "no tile gives text for (neg q)");
}

TEST_CASE("lowering sees an SSA form as patterns do") {
  ssa::Function function("(- (+ 1 (copy (+ p q))) ?(+ q 1))");
  CHECK(graft::lower<printing>(function.result, text, ssa::traits{&function}).value ==
        "%p+%q+101-%");
}

inline constexpr graft::result_class<"box", std::unique_ptr<int>> box;
inline constexpr auto boxing =
    graft::rules(tile<"one">(box, ops::variable, costs<1>, [] { return std::make_unique<int>(1); }),
                 tile<"count">(box, list(xs), costs<0>, [](const auto& m) {
                   auto total = std::make_unique<int>(0);
                   for (const std::unique_ptr<int>& each : m[xs]) *total += *each;
                   return total;
                 }).when(box.all(xs)));

TEST_CASE("a value that cannot be copied is never shared") {
  arena_maker make;
  CHECK(*graft::lower<boxing>(make("(list p (list p q))"), box).value.value() == 3);
  CHECK(graft::lower<boxing>(make("(list (list p) (list p))"), box).error->message ==
        "no tile gives box for (list p), which is shared");
}

// Results in another IR.

inline constexpr graft::op<"madd", 3> madd;
using target_arena = graft::arena<madd, list>;
using target_term = target_arena::term;
inline constexpr graft::result_class<"node", target_term> node;

constexpr auto same_name = [](const auto& m) {
  return m.context().variable(m.traits().label(m.origin()), graft::int_type(8));
};

inline constexpr auto translating =
    graft::rules(tile<"name">(node, ops::variable, costs<0>, same_name),
                 tile<"number">(node, c0, costs<1>, c0),
                 tile<"add">(node, node(x) + node(y), costs<2>, x + y),
                 tile<"sub">(node, node(x) - c0, costs<1>, x + fold(-c0)),
                 tile<"double">(node, node(x) * 2, costs<1>, x + x),
                 tile<"mul">(node, node(x) * node(y), costs<3>, madd(x, y, 0)),
                 tile<"madd">(node, comm(node(x) * node(y) + node(z)), costs<3>, madd(x, y, z)),
                 tile<"tick">(node, tick, costs<0>, same_name),
                 tile<"call">(node, call(xs), costs<1>, list(7, xs)).when(node.all(xs)))
        .optimised_for(graft::optimise::size);

std::string translated(const char* source) {
  const tree::Expr term = tree::parse(source);
  target_arena arena;
  const auto in_bytes = [&](const auto& /*source*/) {
    return graft::site{arena.constant(0), graft::int_type(8)};
  };
  // The source's hooks for keeping and sharing effects are of no use in the target.
  const auto result =
      graft::lower<translating>(term, node, graft::into(graft::ir_traits<target_term>{}, in_bytes),
                                graft::with_context(arena), tree::repairing_traits{});
  if (!result) CHECK(result.error->cause == graft::lowering_failure::refused);
  return result ? graft::to_string(*result.value) : result.error->message;
}

TEST_CASE("results are built in another IR") {
  CHECK(translated("(+ (- r 5) (* p (* q 2)))") == "(madd p (+ q q) (+ r -5))");
  CHECK(translated("(* p 7)") == "(madd p 7 0)");
  CHECK(translated("(+ p 300)") == "the tile number has a result that is refused for 300");
}

TEST_CASE("a result in another IR neither reorders nor repeats effects") {
  CHECK(translated("(+ p (* tick1 tick2))") == "(madd tick1 tick2 p)");
  CHECK(translated("(+ tick1 (* tick2 p))") == "(+ tick1 (madd tick2 p 0))");
  CHECK(translated("(* p 2)") == "(+ p p)");
  CHECK(translated("(* tick1 2)") == "(madd tick1 2 0)");
  CHECK(translated("(call.g tick1 (* p 2) tick2)") == "(list 7 tick1 (+ p p) tick2)");
}

inline constexpr graft::result_class<"expr", classes::Expr> expr;
inline constexpr auto within = graft::rules(
    tile<"name">(expr, as(x, ops::variable), costs<0>, [](const auto& m) { return m[x]; }),
    tile<"succ">(expr, succ(expr(x)), costs<1>, x + 1));

TEST_CASE("the other IR may be the source's own") {
  const auto result =
      graft::lower<within>(class_maker{}("(succ (succ p))"), expr, graft::into(classes::traits{}));
  CHECK(graft::to_string(result.value.value()) == "(+ (+ p 1) 1)");
}

}  // namespace lowered_results_test
