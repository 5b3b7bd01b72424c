// Generated list and chain rules against a brute-force model, on the arena and the hostile IR,
// shared and owned.
#include <cstddef>
#include <optional>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include <graft/ir/print.hpp>
#include <graft/rewrite/drivers.hpp>

#include "support/catch.hpp"
#include "support/hostile_ir.hpp"
#include "support/hostile_owned.hpp"
#include "support/makers.hpp"

namespace list_reference_test {

using namespace graft::dsl;
using namespace graft::placeholders;
using namespace support;
namespace ops = graft::ops;

inline constexpr graft::associative<ops::add, 0> plus;
inline constexpr graft::associative<ops::mul> times;
inline constexpr graft::rest_wildcard<"zs"> zs;
inline constexpr graft::rest_wildcard<"us"> us;
inline constexpr graft::rest_wildcard<"vs"> vs;
inline constexpr graft::rest_wildcard<"ws"> ws;

// As the model writes it, where a list with no operands has its brackets.
template <class Ir>
std::string text_of(const Ir& ir, const graft::view_t<Ir>& term) {
  std::string out;
  graft::detail::append_head(out, ir, term);
  if (ir.arity(term) == 0 && out != list.name) return out;
  for (std::size_t i = 0; i < ir.arity(term); ++i) out += ' ' + text_of(ir, ir.operand(term, i));
  return '(' + out + ')';
}

template <class Ir>
std::size_t weight(const Ir& ir, const graft::view_t<Ir>& term) {
  std::size_t sum = 0;
  for (const char letter : text_of(ir, term)) sum += static_cast<unsigned char>(letter);
  return sum;
}

struct heavy_word {
  static constexpr bool names_no_capture = true;  // which lets the search try it early

  template <class Bindings, class View>
  bool operator()(const Bindings& m, const View& term) const {
    return weight(m.traits(), term) % 3 != 0;
  }
};
inline constexpr auto is_heavy = graft::query<"is_heavy">(heavy_word{});

bool has_heavy_rest(const auto& m, const auto& rest) {
  std::size_t sum = 0;
  for (const auto& operand : m.view(rest)) sum += weight(m.traits(), operand);
  return sum % 3 != 0;
}

inline constexpr auto unless_light = [](const auto& m, auto node) {
  const bool is_light = weight(m.traits(), graft::detail::borrow(m.traits(), node)) % 3 == 0;
  return is_light ? std::nullopt : std::optional(std::move(node));
};

struct expectation {
  const char* term;
  const char* once;  // empty if no rule applies
  const char* normal;
};

#include "generated_lists.hpp"

struct tally {
  std::size_t terms = 0;
  std::size_t applied = 0;
  std::size_t long_runs = 0;
};

template <const auto& Rules, class Ir, class Maker>
void compare(const std::vector<expectation>& cases, tally& seen) {
  const Ir ir;
  const auto text = [&](const auto& node) { return text_of(ir, graft::detail::borrow(ir, node)); };
  for (const expectation& wanted : cases) {
    INFO(wanted.term);
    Maker make;
    const auto term = [&] {
      if constexpr (graft::owned_ir<Ir>) {
        return Ir::parse(wanted.term);
      } else {
        return make(wanted.term);
      }
    };
    std::string once;
    if constexpr (graft::owned_ir<Ir>) {
      const auto applied = graft::apply<Rules>(term(), ir);
      if (applied.steps != 0) once = text(applied.node);
      CHECK((applied.steps != 0 || text(applied.node) == text(term())));
    } else if (const auto applied = graft::apply<Rules>(term(), ir)) {
      once = text(*applied);
    }
    CHECK(once == wanted.once);
    const auto normal = graft::rewrite<Rules>(term(), ir);
    CHECK(text(normal.node) == wanted.normal);
    ++seen.terms;
    seen.applied += once.empty() ? 0 : 1;
    seen.long_runs += normal.steps >= 5 ? 1 : 0;
  }
}

TEST_CASE("generated list and chain rules agree with a brute-force search") {
  namespace with = hostile::with;
  using borrowing = hostile::traits<with::views | with::identity | with::rollback>;
  using wrapping = hostile::traits<with::wrappers | with::identity>;
  using unsharing = hostile::traits<with::handle_views | with::unshare | with::effects>;
  using pointed = hostile::owned_traits<owned::by_pointer>;
  using valued = hostile::owned_traits<owned::by_value, with::effects>;
  using hostiles = std::tuple<borrowing, pointed, wrapping, valued, unsharing>;
  tally seen;
  for_each_set([&] < const auto& Rules, int Number > (const std::vector<expectation>& cases) {
    INFO("set " << Number);
    compare<Rules, arena_maker::traits, arena_maker>(cases, seen);
    compare<Rules, std::tuple_element_t<Number % 5, hostiles>, hostile::maker>(cases, seen);
  });
  CHECK(hostile::heap().live_nodes() == 0);
  CHECK(owned::counts().live == 0);
  INFO(seen.terms << " terms, " << seen.applied << " applied, " << seen.long_runs << " long runs");
  CHECK(seen.terms >= 500);
  CHECK(seen.applied >= 300);
  CHECK(seen.long_runs >= 100);
}

}  // namespace list_reference_test
