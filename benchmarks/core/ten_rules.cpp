// What a first user compiles: all of graft.hpp, and ten rules taken to a normal form.
#include <graft/graft.hpp>

namespace ten {

using namespace graft::dsl;
using namespace graft::placeholders;

// clang-format off
inline constexpr auto rules = graft::rules(
    rule<"add-constants">(c0 + c1, fold(c0 + c1)),
    rule<"add-zero">(comm(x + 0), x),
    rule<"gather">((x + c0) + c1, x + fold(c0 + c1)),
    rule<"sub-self">(x - x, 0),
    rule<"sub-constant">(x - c0, x + fold(-c0)),
    rule<"mul-one">(comm(x * 1), x),
    rule<"distribute">((x + c0) * c1, x * c1 + fold(c0 * c1)),
    rule<"cancel">(x * c0 / c0, x).when(c0 != 0),
    rule<"absorb">(comm(min(x, comm(max(x, y)))), x),
    rule<"select-same">(select(x, y, y), y));
// clang-format on

graft::term<> simplify(graft::term<> term) { return graft::rewrite<rules>(term).node; }

}  // namespace ten
