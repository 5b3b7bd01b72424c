// Facts that hold only in one operand, or that the caller vouches for.
#undef NDEBUG
#include <cassert>
#include <span>

#include <graft/graft.hpp>

namespace ops = graft::ops;
using namespace graft::dsl;
using namespace graft::placeholders;

inline constexpr graft::op<"unless", 2, graft::lazy> unless;
using Term = graft::term<unless>;

struct Branching : graft::ir_traits<Term> {
  using assumptions = graft::usual_assumptions<graft::false_in<unless, 0, 1>>;
};

struct nonzero {
  using fact = int;  // 1 if known not to be zero

  int operator()(Term node, std::span<const int> /*operands*/) const {
    return node.is(ops::constant) && node.value().bits != 0 ? 1 : 0;
  }
  void assume(Term condition, bool holds, auto& known) const {
    if (!condition.is(ops::eq) || holds) return;
    const Term right = condition.operand(1);
    if (right.is(ops::constant) && right.value().bits == 0) known.learn(condition.operand(0), 1);
  }
  static int meet(int computed, int learnt) { return computed | learnt; }
};

inline constexpr auto is_nonzero =
    graft::fact_query<"is_nonzero", nonzero>([](int known) { return known == 1; });
inline constexpr auto quotients = graft::rules(rule<"div-self">(x / x, 1).when(is_nonzero(x)));
static_assert(graft::claims_of<Branching::assumptions>().size() == 5);

int main() {
  graft::arena<unless> arena;
  const Term n = arena.variable("n");
  const Term is_zero = arena.make(ops::eq, n, arena.constant(0));
  const Term quotient = arena.make(ops::div, n, n);
  graft::facts<nonzero, Branching> known;
  const auto normal = [&](Term term, auto... options) {
    return graft::to_string(
        graft::rewrite<quotients>(term, Branching{}, graft::with_context(known), options...).node);
  };

  assert(normal(arena.make(ops::select, is_zero, quotient, quotient)) ==
         "(select (== n 0) (/ n n) 1)");
  assert(normal(arena.make(unless, is_zero, quotient)) == "(unless (== n 0) 1)");
  assert(normal(quotient, graft::assuming(arena.make(ops::logical_not, is_zero))) == "1");
}
