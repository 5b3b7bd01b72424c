// The matcher and the builder on their own: a search that goes on past its first match, with
// results built in another IR than the one that is matched.
#include <string>
#include <vector>

#include <graft/build/run_steps.hpp>
#include <graft/ir/print.hpp>
#include <graft/match/search.hpp>

#include "support/catch.hpp"
#include "support/makers.hpp"

namespace every_match_test {

using namespace graft::dsl;
using namespace graft::placeholders;
using namespace support;
namespace detail = graft::detail;

using source = class_maker::traits;
using built = arena_maker::traits;

// Captures cross over as text.
struct into_arena : detail::plain_target<built> {
  using made = detail::outcome<built>;

  made translate(graft::view_t<source> capture) const {
    return {(*make)(graft::to_string(source::own(capture))), detail::status::built};
  }
  made constant(std::int64_t value, const graft::site_t<source>& /*where*/) const {
    return {make->arena.constant(value), detail::status::built};
  }
  template <class Operator>
  made operation(Operator op, const graft::site_t<source>& /*where*/, detail::root_state state,
                 detail::cell<built>* operands, bool rewrites) const {
    return plain_target::operation(op, {operands->view, graft::int_type()}, state, operands,
                                   rewrites);
  }

  arena_maker* make;
};

template <const auto& Rules>
std::vector<std::string> every_result(const char* text) {
  using context = detail::no_context;
  arena_maker make;
  const built target{};
  std::vector<std::string> results;
  auto on_match = [&](int action, detail::match_state<source, context>& match) {
    const auto& actions =
        detail::actions_of<Rules, source, context, detail::translation<source, built>>;
    detail::outcome<built> out{};
    detail::run_steps(into_arena{{&target}, &make}, actions.at[action], match, out);
    results.push_back(graft::to_string(out.take()));
    return false;
  };
  const classes::Expr term = class_maker{}(text);
  detail::search_node<Rules, context, bool>(
      source{}, source::borrow(term), [&](const auto& search, detail::subject<source>& root) {
        detail::environment<source, context> shared(source{}, nullptr);
        return search(shared, root, on_match);
      });
  return results;
}

// The IR that is matched has no `neg`.
inline constexpr auto folded =
    graft::rules(rule<"scale">(comm(x + y * c0), y* fold(c0 + 1) - -x).when(c0 > 1),
                 rule<"never">(x + 0, x), rule<"swap">(x + y, y + x));
inline constexpr auto tabled = folded.optimised_for(graft::optimise::size);

TEST_CASE("a search yields every match in order, and another IR gets the results") {
  const std::vector<std::string> expected{"(- (* q 4) (neg (* p 2)))", "(- (* p 3) (neg (* q 3)))",
                                          "(+ (* q 3) (* p 2))"};
  CHECK(every_result<folded>("(+ (* p 2) (* q 3))") == expected);
  CHECK(every_result<tabled>("(+ (* p 2) (* q 3))") == expected);
  CHECK(every_result<folded>("(* p 2)").empty());
}

}  // namespace every_match_test
