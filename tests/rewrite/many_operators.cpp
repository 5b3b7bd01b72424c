// An arena with more operators than fit in a byte.
#include <cstddef>
#include <utility>

#include <graft/bind/arena_binders.hpp>
#include <graft/ir/print.hpp>
#include <graft/rewrite/drivers.hpp>

#include "support/catch.hpp"

namespace many_operators_test {

using namespace graft::dsl;
using namespace graft::placeholders;

// The unary operators f000, f001 and so on.
template <std::size_t Number>
constexpr char name[] = {'f', '0' + Number / 100, '0' + Number / 10 % 10, '0' + Number % 10, 0};
template <std::size_t Number>
constexpr graft::op<name<Number>, 1> f;

template <std::size_t... Number>
graft::arena<f<Number>..., graft::ops::let> arena_with(std::index_sequence<Number...>);
using large_arena = decltype(arena_with(std::make_index_sequence<270>{}));

// The kinds of f<4> and f<260> have the same low byte.
constexpr auto system =
    graft::rules(rule<"high">(f<260>(f<4>(x)), f<269>(x)), rule<"low">(f<4>(f<269>(x)), x + 1));

TEST_CASE("rules tell apart operators beyond the first 256") {
  large_arena arena;
  const auto p = arena.variable("p");
  CHECK(arena.make(f<4>, p) != arena.make(f<260>, p));
  const auto term = arena.make(f<4>, arena.make(f<260>, arena.make(f<4>, p)));
  CHECK(graft::to_string(graft::rewrite<system>(arena.make(f<260>, term)).node) ==
        "(f260 (+ p 1))");
}

TEST_CASE("a binder may come after the first 256 operators") {
  using traits = graft::arena_binders<large_arena::term, graft::let_binder<graft::ops::let>>;
  large_arena arena;
  const auto let = traits::make_let("v", arena.constant(1), arena.variable("v"));
  CHECK(let.is(graft::ops::let));
  CHECK(graft::detail::lexical::role_of(traits{}, let) == graft::detail::lexical::role::let);
}

}  // namespace many_operators_test
