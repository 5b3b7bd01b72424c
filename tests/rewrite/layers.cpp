// `rewrite` on each combination of optional layers that changes a path of the engine, with each
// kind of observer. The engine is compiled anew for each, so there are as few as can be.
#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <graft/rewrite/drivers.hpp>
#include <graft/rewrite/rule_counts.hpp>
#include <graft/rewrite/trace.hpp>

#include "rewrite/hostile_terms.hpp"
#include "support/catch.hpp"
#include "support/hostile_interpreter.hpp"

namespace hostile_test::layers {

constexpr hostile::layers repairs = with::effects | with::sequence | with::evaluate_once;

constexpr hostile::layers chosen[] = {
    with::handle_views | with::unshare | with::refusing | with::builds_verbatim | with::types,
    with::rollback | with::normalising,
    with::identity | with::views | with::is_shared | with::effects | with::builds_verbatim,
    with::identity | with::views | with::rollback | with::effects | with::unshare | with::refusing |
        with::builds_verbatim,
    with::identity | with::wrappers | repairs | with::unshare | with::normalising | with::types,
    with::identity | with::wrappers | with::views | with::rollback | repairs | with::refusing |
        with::normalising | with::types};

// Whether a chosen combination agrees with `wanted` on all the layers of `group`.
constexpr bool has(hostile::layers group, hostile::layers wanted) {
  for (const hostile::layers own : chosen) {
    if ((own & group) == wanted) return true;
  }
  return false;
}

// Whether each subset of `group` is chosen, together with `given`.
constexpr bool covers(hostile::layers group, hostile::layers given = 0) {
  for (hostile::layers subset = group; has(group | given, subset | given);
       subset = (subset - 1) & group) {
    if (subset == 0) return true;
  }
  return false;
}

// Layers meet where one branch of the engine asks for several, or where one decides what another's
// hook is given. These are all such places; elsewhere a layer adds a step that no other one reads.
// `dense_id`, `use_count` and binders are read by facts, guards and scopes, which have own tests.

// `node_memo` knows nodes by identity or by their bytes, and forgets them at a rollback.
static_assert(covers(with::identity | with::rollback));
// With identity, `node_map` holds views that own their nodes, and handles if nothing rolls back.
static_assert(covers(with::wrappers | with::rollback, with::identity));
// A program shares equal parts, copies them, or first repairs their effects.
static_assert(covers(with::effects | with::unshare) && covers(with::unshare, repairs) &&
              has(repairs | with::unshare, with::effects) &&
              has(repairs | with::unshare, with::effects | with::unshare));
// A program links the types of its steps, those of copies and repairs too.
static_assert(covers(with::types | with::effects) && covers(with::types | with::unshare));
// A result that may be refused is a trial if it can be rolled back, and may have made copies.
static_assert(covers(with::refusing | with::rollback) && covers(with::refusing | with::unshare) &&
              covers(with::unshare | with::rollback));
// `settle` reads a new node back unless it is verbatim or refused, and remembers its normal form.
static_assert(covers(with::builds_verbatim | with::refusing) &&
              covers(with::builds_verbatim | with::identity) &&
              covers(with::builds_verbatim | with::rollback));

template <auto... Ops>
using kinds_of = graft::kinds<graft::kind<Ops, hostile::kind_of<Ops>>...>;

// The engine has code for each listed kind, so these list only what the rules name.
template <hostile::layers Layers>
struct few_kinds : hostile::traits<Layers> {
  using kinds = kinds_of<ops::constant, ops::add, ops::sub, ops::mul, ops::neg, ops::min, ops::max,
                         ops::lt, ops::eq>;
};

inline constexpr auto copying =
    graft::rules(rule<"negate-factor">(-as(w, x* c0), like(w, x, fold(-c0))),
                 rule<"triple">((x - y) * 3, as(w, x - y) + (w + w)));
inline constexpr auto every_form = (nesting + copying).optimised_for(graft::optimise::size);

// With both members, which neither `trace` nor `rule_counts` has.
struct callback {
  std::vector<std::string_view> named, shown;
  std::size_t changed_values = 0;

  void on_rewrite(const graft::rule_info& rule) { named.push_back(rule.name); }
  void on_rewrite(const graft::rule_info& rule, const auto& before, const auto& after) {
    shown.push_back(rule.name);
    if (hostile::evaluate(before.node(), 1) != hostile::evaluate(after.node(), 1)) ++changed_values;
  }
};

struct run {
  Expr node;
  graft::stop_reason reason;
  std::size_t steps;
};

// All that depends on the layers, so that the checks are compiled once.
struct drivers {
  run (*alone)(const Expr&);
  run (*traced)(const Expr&, graft::trace&);
  run (*counted)(const Expr&, graft::rule_counts&);
  run (*called_back)(const Expr&, callback&);
};

template <hostile::layers Layers, class... Observer>
run rewrite_with(const Expr& term, Observer&... observer) {
  const auto result =
      graft::rewrite<every_form>(term, few_kinds<Layers>{}, graft::observed_by(observer)...);
  return {result.node, result.reason, result.steps};
}

// Returns the steps taken.
std::size_t check_term(const drivers& rewrite, const Expr& term) {
  const run alone = rewrite.alone(term);
  REQUIRE(alone.reason == graft::stop_reason::done);
  for (const std::uint64_t seed : {1U, 2U})
    REQUIRE(hostile::evaluate(alone.node, seed) == hostile::evaluate(term, seed));

  graft::trace steps;
  graft::rule_counts counts(every_form);
  callback heard;
  for (const run& watched : {rewrite.traced(term, steps), rewrite.counted(term, counts),
                             rewrite.called_back(term, heard)}) {
    REQUIRE(shown<hostile::traits<0>>(watched.node) == shown<hostile::traits<0>>(alone.node));
    REQUIRE(watched.steps == alone.steps);
  }

  std::vector<std::string_view> traced;
  for (const graft::trace::entry& step : steps.entries()) traced.push_back(step.rule.name);
  REQUIRE(traced.size() == alone.steps);
  REQUIRE(heard.named == traced);
  REQUIRE(heard.shown == traced);
  REQUIRE(heard.changed_values == 0);
  for (const graft::rule_counts::entry& own : counts.entries())
    REQUIRE(std::cmp_equal(own.count, std::count(traced.begin(), traced.end(), own.rule.name)));
  return alone.steps;
}

TEMPLATE_TEST_CASE_SIG("layers and observers change neither the meaning nor what is heard", "",
                       ((std::size_t Index), Index), 0, 1, 2, 3, 4, 5) {
  static_assert(std::size(chosen) == 6);
  constexpr hostile::layers own = chosen[Index];
  const drivers rewrite{rewrite_with<own>, rewrite_with<own, graft::trace>,
                        rewrite_with<own, graft::rule_counts>, rewrite_with<own, callback>};
  std::size_t steps = 0;
  for_random_terms<few_kinds<own>>([&](const Expr& term) { steps += check_term(rewrite, term); },
                                   150);
  CHECK(steps > 80);
}

}  // namespace hostile_test::layers
