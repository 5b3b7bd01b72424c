// Facts, the checks of rules, and the ready observers.
#undef NDEBUG
#include <cassert>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>

#include "every_header.hpp"

namespace ops = graft::ops;
using namespace graft::dsl;
using namespace graft::placeholders;
using Term = graft::term<>;

struct evenness {
  using fact = int;  // 1 if known to be even

  constexpr int operator()(auto node, std::span<const int> operands) const {
    if (node.is(ops::constant)) return node.value().bits % 2 == 0 ? 1 : 0;
    return node.is(ops::mul) ? operands[0] | operands[1] : 0;
  }
};
template <class Ir>
using parities = graft::facts<evenness, Ir>;
inline constexpr auto is_even =
    graft::fact_query<"is_even", evenness>([](int even) { return even == 1; });
inline constexpr auto remainders = graft::rules(rule<"even">(x % 2, 0).when(is_even(x)));
static_assert(graft::rewrites_to<remainders, a * 6 % 2, 0, graft::test_context<parities>>);

inline constexpr auto sums =
    graft::rules(rule<"zero">(x + 0, x), rule<"right">(c0 + x, x + c0).when(!is_constant(x)),
                 rule<"merge">((x + c0) + c1, x + fold(c0 + c1)));
inline constexpr auto wrong = graft::rules(rule<"wrong">(x + x, x));
inline constexpr auto growing = graft::rules(rule<"at-least">(x >= y, !(x < y)));
inline constexpr auto order = graft::knuth_bendix_order().weight(ops::ge, 3);
inline constexpr auto bytes = graft::wrapping_bit_vectors(graft::int_type(8));

static_assert(graft::terminates<sums> && graft::terminates<growing, order>);
static_assert(graft::sound_between<sums, "merge", -1, 1>);

struct Sums {
  graft::arena<> arena;

  Term variable(std::size_t index, graft::scalar_type type) {
    return arena.variable(std::string(index + 1, 'v'), type);
  }
  std::optional<std::int64_t> evaluate(Term term, std::span<const graft::scalar> values) {
    if (term.is(ops::variable)) return values[term.name().size() - 1].bits;
    if (term.is(ops::constant)) return term.value().bits;
    const auto left = evaluate(term.operand(0), values);
    const auto right = evaluate(term.operand(1), values);
    if (!left || !right) return std::nullopt;
    return graft::integer_arithmetic<>::apply(ops::add, *left, *right);
  }
};

void reports() {
  assert(graft::check_termination<sums>(graft::knuth_bendix_order()).all_proved());
  const graft::check_report report = graft::test_exhaustively<wrong>(bytes, -2, 2);
  assert(report.find("wrong")->status == graft::rule_status::refuted && !report.all_passed());
  assert(!graft::to_smt<wrong>(bytes).at(0).scripts.empty());
  assert(graft::decision_tree_of<sums>().dot().starts_with("digraph"));

  Sums model;
  const graft::random_options options{.seed = 3, .firings = 5, .extremes = false};
  assert(graft::random_test<sums>(model, options).all_passed());
}

void watching() {
  graft::arena<> arena;
  const Term sum = arena.make(ops::add, arena.constant(0), arena.variable("n"));

  graft::trace trace;
  graft::rewrite<sums>(sum, graft::observed_by(trace));
  assert(trace.entries().size() == 2 && trace.entries()[1].after == "n");

  graft::rule_counts counts(sums);
  graft::apply<sums>(sum, graft::observed_by(counts));
  assert(counts.count("right") == 1 && counts.never_fired().size() == 2);

  const graft::explanation why = graft::why_not<sums>("merge", sum);
  assert(why.what == graft::obstacle::pattern && !why.text.empty());
  assert(graft::to_dot(sum).starts_with("digraph"));
}

void facts() {
  graft::arena<> arena;
  const Term product = arena.make(ops::mul, arena.variable("n"), arena.constant(4));
  parities<graft::ir_traits<Term>> known;
  const Term remainder = arena.make(ops::mod, product, arena.constant(2));
  assert(graft::apply<remainders>(remainder, graft::with_context(known)) == arena.constant(0));
  assert(known.of(product) == 1 && known.of(remainder) == 0);
}

int main() {
  reports();
  watching();
  facts();
}
