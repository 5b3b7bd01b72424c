// `graft::rewrite` against the recursive simplifier that one would write by hand for the same
// fourteen rules. Fails unless every way of running them gives the same terms. Prints the number of
// input nodes.
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <span>

#include <graft/rewrite/drivers.hpp>

#include "core/fourteen_rules.hpp"
#include "core/pointer_ir.hpp"
#include "measured.hpp"
#include "support/random.hpp"

namespace normal_form {

using namespace graft::dsl;
using namespace graft::placeholders;
namespace ops = graft::ops;
using fourteen_rules::algebra;
using lean::Kind;
using Expr = const lean::Node*;

lean::Pool pool;

Expr number(std::int64_t value) { return pool.leaf(Kind::number, value); }

// Only what the manual requires.
struct plain {
  using node = Expr;
  using kinds =
      graft::kinds<graft::kind<ops::constant, Kind::number>, graft::kind<ops::variable, Kind::name>,
                   graft::kind<ops::add, Kind::add>, graft::kind<ops::sub, Kind::sub>,
                   graft::kind<ops::mul, Kind::mul>, graft::kind<ops::min, Kind::min>,
                   graft::kind<ops::max, Kind::max>>;
  static constexpr bool pure = true;

  static Kind kind(Expr e) { return e->kind; }
  static Expr operand(Expr e, std::size_t index) { return index == 0 ? e->left : e->right; }
  static bool same_payload(Expr a, Expr b) { return a->value == b->value; }
  static std::int64_t value_of(Expr e) { return e->value; }
  static Expr build(Kind own, std::span<Expr> all, const auto& /*where*/) {
    return pool.make(own, all[0], all[1]);
  }
  static Expr rebuild(Expr old, std::span<Expr> all) {
    return pool.make(old->kind, all[0], all[1]);
  }
  static Expr make_constant(std::int64_t value, const auto& /*where*/) { return number(value); }
};

// Every hint that is true of this IR.
struct hinted : plain {
  static constexpr bool builds_verbatim = true;
  static bool is_shared(Expr /*e*/) { return false; }
};

// clang-format off
// The pattern matches and the lambda runs, but no name has a negative number.
inline constexpr auto with_lambda = graft::rules(
    algebra,
    rule<"never">(max(x, c0), x).when([](const auto& m) {
      return m[x]->kind == Kind::name && m[x]->value < 0;
    }));
// clang-format on

bool same(Expr a, Expr b) {
  return a == b || (a->kind == b->kind && a->value == b->value &&
                    (a->left == nullptr || (same(a->left, b->left) && same(a->right, b->right))));
}

// Each function takes operands in normal form. `old` is the node to keep if no rule applies.
namespace by_hand {

bool is_number(Expr e) { return e->kind == Kind::number; }
bool has_constant(Expr e, Kind kind) { return e->kind == kind && is_number(e->right); }
Expr keep(Expr old, Kind kind, Expr a, Expr b) {
  return old != nullptr ? old : pool.make(kind, a, b);
}

Expr add(Expr a, Expr b, Expr old = nullptr) {
  std::int64_t folded = 0;
  if (is_number(b)) {
    if (is_number(a) && !__builtin_add_overflow(a->value, b->value, &folded)) return number(folded);
    if (b->value == 0) return a;
    if (has_constant(a, Kind::add) && !__builtin_add_overflow(a->right->value, b->value, &folded))
      return add(a->left, number(folded));
  }
  if (has_constant(a, Kind::add)) return add(add(a->left, b), a->right);
  if (a->kind == Kind::sub && same(a->right, b)) return a->left;
  return keep(old, Kind::add, a, b);
}

Expr sub(Expr a, Expr b, Expr old = nullptr) {
  if (is_number(b) && b->value != INT64_MIN) return add(a, number(-b->value));
  if (same(a, b)) return number(0);
  if (b->kind == Kind::sub) return sub(add(a, b->right), b->left);
  return keep(old, Kind::sub, a, b);
}

Expr mul(Expr a, Expr b, Expr old = nullptr) {
  std::int64_t folded = 0;
  if (is_number(b)) {
    if (b->value == 1) return a;
    if (has_constant(a, Kind::mul) && !__builtin_mul_overflow(a->right->value, b->value, &folded))
      return mul(a->left, number(folded));
    if (has_constant(a, Kind::add) && !__builtin_mul_overflow(a->right->value, b->value, &folded))
      return add(mul(a->left, b), number(folded));
  }
  return keep(old, Kind::mul, a, b);
}

Expr least(Expr a, Expr b, Expr old = nullptr) {
  std::int64_t folded = 0;
  if (same(a, b)) return a;
  if (has_constant(a, Kind::add) && has_constant(b, Kind::add) &&
      a->right->value < b->right->value &&
      !__builtin_sub_overflow(b->right->value, a->right->value, &folded))
    return add(least(a->left, add(b->left, number(folded))), a->right);
  return keep(old, Kind::min, a, b);
}

Expr simplify(Expr e) {
  if (e->left == nullptr) return e;
  const Expr a = simplify(e->left);
  const Expr b = simplify(e->right);
  const Expr old = a == e->left && b == e->right ? e : nullptr;
  switch (e->kind) {
    case Kind::add:
      return add(a, b, old);
    case Kind::sub:
      return sub(a, b, old);
    case Kind::mul:
      return mul(a, b, old);
    case Kind::min:
      return least(a, b, old);
    default:
      return same(a, b) ? a : keep(old, Kind::max, a, b);
  }
}

}  // namespace by_hand

struct counter {
  std::size_t count = 0;
  void on_rewrite(const graft::rule_info& /*rule*/) { ++count; }
};
counter rewrites;

Expr grow(support::random& rng, int depth) {
  static constexpr Kind operators[] = {Kind::add, Kind::add, Kind::add, Kind::sub,
                                       Kind::mul, Kind::mul, Kind::min, Kind::max};
  if (depth == 0 || rng.one_in(6)) return pool.leaf(Kind::name, rng.between(0, 3));
  const Expr left = grow(rng, depth - 1);
  const Expr right = rng.one_in(3) ? number(rng.between(0, 5)) : grow(rng, depth - 1);
  return pool.make(rng.pick(operators), left, right);
}

MEASURED Expr measured_by_hand(Expr e) { return by_hand::simplify(e); }
MEASURED Expr measured_plain(Expr e) { return graft::rewrite<algebra>(e, plain{}).node; }
MEASURED Expr measured_hinted(Expr e) { return graft::rewrite<algebra>(e, hinted{}).node; }
MEASURED Expr measured_plain_observed(Expr e) {
  return graft::rewrite<algebra>(e, plain{}, graft::observed_by(rewrites)).node;
}
MEASURED Expr measured_hinted_observed(Expr e) {
  return graft::rewrite<algebra>(e, hinted{}, graft::observed_by(rewrites)).node;
}
MEASURED Expr measured_plain_lambda(Expr e) { return graft::rewrite<with_lambda>(e, plain{}).node; }
MEASURED Expr measured_hinted_lambda(Expr e) {
  return graft::rewrite<with_lambda>(e, hinted{}).node;
}

}  // namespace normal_form

int main() {
  using namespace normal_form;
  support::random rng(1);
  std::ptrdiff_t nodes = 0;
  for (int i = 0; i < 3000; ++i) {
    pool.next = pool.nodes.data();
    const Expr input = grow(rng, 8);
    nodes += pool.next - pool.nodes.data();
    const Expr expected = measured_by_hand(input);
    for (const auto simplify :
         {measured_plain, measured_hinted, measured_plain_observed, measured_hinted_observed,
          measured_plain_lambda, measured_hinted_lambda}) {
      if (same(simplify(input), expected)) continue;
      std::fprintf(stderr, "the results differ on term %d\n", i);
      return EXIT_FAILURE;
    }
  }
  if (rewrites.count == 0) {
    std::fputs("the observer heard of no rewrite\n", stderr);
    return EXIT_FAILURE;
  }
  std::printf("%td\n", nodes);
}
