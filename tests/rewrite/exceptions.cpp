#include <span>
#include <string>

#include <graft/rewrite/strategies.hpp>

#include "support/algebra.hpp"
#include "support/catch.hpp"
#include "support/makers.hpp"

namespace exceptions_test {

using namespace graft::dsl;
using namespace graft::placeholders;
using namespace support;

struct failure {};

// Every hook, lambda and observer call is a chance to throw.
struct throwing_traits : classes::traits {
  using plain = classes::traits;
  static constexpr bool builds_verbatim = true;
  int* countdown = nullptr;

  void chance() const {
    if (--*countdown == 0) throw failure{};
  }
  view borrow(const node& n) const { return chance(), plain::borrow(n); }
  node own(view n) const { return chance(), plain::own(n); }
  classes::Kind kind(view n) const { return chance(), plain::kind(n); }
  view operand(view n, std::size_t index) const { return chance(), plain::operand(n, index); }
  bool same_payload(view a, view b) const { return chance(), plain::same_payload(a, b); }
  std::int64_t value_of(view n) const { return chance(), plain::value_of(n); }
  node rebuild(view old, std::span<node> all) const { return chance(), plain::rebuild(old, all); }
  node build(classes::Kind own_kind, std::span<node> all, graft::site<view> where) const {
    return chance(), plain::build(own_kind, all, where);
  }
  node make_constant(std::int64_t value, graft::site<view> where) const {
    return chance(), plain::make_constant(value, where);
  }
  void on_rewrite(const graft::rule_info& /*rule*/, const auto& /*before*/,
                  const auto& /*after*/) const {
    chance();
  }
};

constexpr auto rules =
    algebra +
    graft::rules(
        rule<"lambda">(f(x, y), [](const auto& m) { return m.make(graft::ops::sub, m[x], m[y]); }),
        rule<"shared">(gcd(x, y), as(z, x* y) + must_simplify(z - z)).when(provable(x - x + 1)));

// `rewrite(term, traits)` is run with a throw at each chance in turn. Returns how many there were.
template <class Rewrite>
int check_every_chance(const Rewrite& rewrite) {
  const char* text = "(min (f (* (+ p 2) 3) (+ q 0)) (gcd (- (* p q) 1) (+ (+ q 1) 2)))";
  const classes::Expr term = class_maker{}(text);
  const long alive = classes::counted.made - classes::counted.freed;
  int chances = 0;
  for (bool threw = true; threw; ++chances) {
    int countdown = chances + 1;
    throwing_traits traits{{}, &countdown};
    try {
      const classes::Expr result = rewrite(term, traits);
      CHECK(graft::to_string(result) == "(min (- (+ (* p 3) 6) q) (* (+ (* p q) -1) (+ q 3)))");
      threw = false;
    } catch (const failure&) {
      REQUIRE(graft::to_string(term) == text);
    }
    REQUIRE(classes::counted.made - classes::counted.freed == alive);
  }
  return chances;
}

TEST_CASE("a hook that throws, at any point, leaks nothing and leaves the input intact") {
  const int observed = check_every_chance([](const classes::Expr& term, throwing_traits& traits) {
    using namespace graft::strategies;
    const auto both = sequence(top_down(once<rules>), normal_form<rules>, bottom_up(once<rules>));
    return graft::run(both, term, traits, graft::observed_by(traits)).node;
  });
  CHECK(observed > 300);
  // Without an observer, results are built and rewritten by recursion.
  const int unobserved = check_every_chance([](const classes::Expr& term, throwing_traits& traits) {
    const classes::Expr product = class_maker::operand(class_maker::operand(term, 0), 0);
    const bool applied = graft::apply<rules>(product, traits).has_value();
    CHECK(applied);
    return graft::rewrite<rules>(term, traits).node;
  });
  CHECK(unobserved > 200);
}

}  // namespace exceptions_test
