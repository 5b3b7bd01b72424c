// The variant adapter, with binders on top of it.
#undef NDEBUG
#include <boost/hana/define_struct.hpp>
#include <cassert>
#include <cstddef>
#include <memory>
#include <span>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include <graft/adapt/variant.hpp>
#include <graft/bind/bind.hpp>
#include <graft/graft.hpp>

namespace ops = graft::ops;
using namespace graft::dsl;
using namespace graft::placeholders;

struct Form;
using Ptr = std::shared_ptr<const Form>;
struct Int {
  BOOST_HANA_DEFINE_STRUCT(Int, (long, value));
};
struct Var {
  BOOST_HANA_DEFINE_STRUCT(Var, (std::string, id));
};
struct Mul {
  BOOST_HANA_DEFINE_STRUCT(Mul, (Ptr, first), (Ptr, second));
};
struct Let {
  BOOST_HANA_DEFINE_STRUCT(Let, (std::string, id), (Ptr, value), (Ptr, body));
};
struct Form : std::variant<Int, Var, Mul, Let> {
  using variant::variant;
};

template <class Alternative>
Ptr form(Alternative alternative) {
  return std::make_shared<const Form>(std::move(alternative));
}

template <>
struct graft::ir_traits<Ptr>
    : graft::variant_traits<Ptr, ops::constant, ops::variable, ops::mul, ops::let> {
  static constexpr bool pure = true;
};

inline constexpr auto unit = graft::rules(rule<"unit">(x * 1, x));

void variants() {
  const Ptr n = form(Var{"n"});
  const Ptr product = form(Mul{form(Mul{n, form(Int{1})}), form(Int{5})});
  const Ptr simpler = graft::rewrite<unit>(form(Let{"k", product, n})).node;
  assert(graft::to_string(simpler) == "(let k (* n 5) n)" && std::get<Let>(*simpler).body == n);
  assert(graft::visit(
             simpler, [](const Let& let) { return let.id; },
             [](auto /*tag*/, auto /*view*/) { return std::string(); }) == "k");
}

using Term = graft::term<ops::let, ops::lambda>;
using Scoped = graft::arena_binders<Term, graft::let_binder<ops::let>, graft::binder<ops::lambda>>;
static_assert(graft::let_making_ir<Scoped>);

inline constexpr graft::wildcard<"binder"> binder;
inline constexpr auto lets =
    graft::rules(rule<"inline">(as(binder, ops::let(c0, x)), substituted(x, binder, c0)),
                 rule<"alias">(as(binder, ops::let(x, y)), x).when(refers_to(y, binder)),
                 rule<"widen">(as(binder, ops::let(x, y)) * z, like(binder, x, y* z)));

void binders() {
  graft::arena<ops::let, ops::lambda> arena;
  const Scoped traits{};
  const Term m = arena.variable("m");
  const Term n = arena.variable("n");
  const auto times = [&](Term left, Term right) { return arena.make(ops::mul, left, right); };
  const auto let = [&](const char* name, Term value, Term body) {
    const std::vector<Term> operands{value, body};
    return arena.make(ops::let, graft::int_type(), std::span<const Term>(operands), name);
  };
  const auto show = [&](Term term) { return graft::to_string(term, traits); };

  const Term square = let("m", times(n, n), times(m, n));
  assert(show(graft::substitute(square, "n", m, traits)) == "(let m_1 (* m m) (* m_1 m))");
  assert(graft::free_variables(square, traits) == std::vector<std::string>{"n"});
  assert(graft::count_uses(square, "n", traits) == 3 && !graft::occurs_free(square, "m", traits));
  assert(graft::inline_lets(square, traits) == times(times(n, n), n));
  assert(graft::simplify_lets(square, traits) == times(times(n, n), n));
  assert(graft::alpha_equal(graft::introduce_lets(times(times(n, n), times(n, n)), traits),
                            let("m", times(n, n), times(m, m)), traits));

  const auto normal = [&](Term term) { return show(graft::rewrite<lets>(term, traits).node); };
  assert(normal(let("m", arena.constant(2), times(m, n))) == "(* 2 n)");
  assert(normal(let("m", times(n, n), m)) == "(* n n)");
  assert(normal(times(square, n)) == "(let m (* n n) (* (* m n) n))");
  assert(normal(times(square, m)) == show(times(square, m)));

  graft::scoped_map<std::string, int> sizes;
  const auto outer = sizes.bind("n", 1);
  const auto inner = sizes.bind("n", 2);
  assert(*sizes.find("n") == 2 && !sizes.contains("m"));
}

int main() {
  variants();
  binders();
}
