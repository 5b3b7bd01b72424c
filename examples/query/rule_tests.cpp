// Tests that the compiler runs. They use graft's arena, so plans need not be constexpr.
#include <cstddef>
#include <string_view>

#include <graft/check/assertions.hpp>
#include <graft/check/termination.hpp>

#include "query/rules.hpp"

namespace query::rules::tests {

// Scopes for test terms. A leaf as a table has one column, of its own name, and a projection
// computes the column `total`.
template <class Term>
struct sketch : graft::ir_traits<Term> {
  using name = std::string_view;
  using binders = tags::binders;

  static constexpr name variable_name(Term term) { return term.name(); }
  static constexpr std::size_t bound_count(Term term) { return term.is(join) ? 2 : 1; }
  static constexpr name bound_name(Term term, std::size_t index) {
    if (term.is(project)) return "total";
    Term table = term.operand(index);
    while (table.is(filter)) table = table.operand(0);
    return table.name();
  }
  static constexpr bool binds_in(Term term, std::size_t index, std::size_t operand) {
    return term.is(project) || operand == 1 - index;
  }
};

constexpr auto scoped = graft::test_traits<sketch>;
constexpr auto total = graft::test_leaf<"total">();

// clang-format off
static_assert(graft::rewrites_to<push_down, filter(join(a, b, c), all(a < 1, b < 2)),
                                 join(filter(a, a < 1), filter(b, b < 2), c), scoped>);
static_assert(graft::handled_by<push_down, filter(join(a, b, c), a < b), "into-join", scoped>);
static_assert(graft::rewrites_to<push_down, filter(project(a, a, a + 1), a < 1),
                                 project(filter(a, a < 1), a, a + 1), scoped>);
static_assert(graft::leaves_alone<push_down, filter(project(a, a, a + 1), total < 1), scoped>);
static_assert(graft::rewrites_to<push_down, filter(unite(a, b, c), d),
                                 unite(filter(a, d), filter(b, d), filter(c, d)), scoped>);

static_assert(graft::rewrites_to<tidy, unite(unite(a, b), unite(c, d)), unite(a, b, c, d)>);
static_assert(graft::rewrites_to<tidy, filter(filter(filter(a, b), c), d), filter(a, all(b, c, d))>);
static_assert(graft::rewrites_to<tidy, filter(a, all(1, 1)), a>);
static_assert(graft::rewrites_to<tidy, all(a, b, 1, all(c, a), b), all(a, b, c)>);
static_assert(graft::rewrites_to<tidy, all(a, b, 0), 0>);
// clang-format on

// Pushing down copies conditions, so its proof cannot go by size: filters move inwards.
constexpr auto inwards = graft::path_order().precedence(filter).right_to_left(filter);
static_assert(graft::terminates<push_down, inwards>);

constexpr auto fewer_filters = graft::knuth_bendix_order().weight(filter, 3);
static_assert(graft::terminates<tidy, fewer_filters>);

}  // namespace query::rules::tests
