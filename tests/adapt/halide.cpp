#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include <graft/check/traits.hpp>
#include <graft/ir/visit.hpp>

#include "adapt/halide_support.hpp"
#include "support/algebra.hpp"

namespace halide_test {

// One node of every class that has operands, with `e` in each place for an expression.
Stmt everything(const Expr& e) {
  const Expr less = hi::LT::make(e, e);
  const Expr vector = hi::Ramp::make(e, e, 4);
  const std::vector<Expr> expressions{
      add(e, e),
      hi::Sub::make(e, e),
      hi::Mul::make(e, e),
      hi::Div::make(e, e),
      hi::Mod::make(e, e),
      hi::Min::make(e, 2),
      hi::Max::make(e, 2),
      hi::EQ::make(e, e),
      hi::NE::make(e, e),
      hi::LE::make(e, e),
      hi::GT::make(e, e),
      hi::GE::make(e, e),
      hi::And::make(less, less),
      hi::Or::make(less, hi::Not::make(less)),
      hi::Select::make(less, e, 1),
      hi::Cast::make(Halide::Float(32), e),
      hi::Broadcast::make(e, 4),
      hi::Load::make(Halide::UInt(8), "buffer", e, {}, {}, less, {4, 1}),
      hi::Let::make("t", e, add(var("t"), e)),
      hi::Shuffle::make({vector, vector}, {7, 0}),
      hi::VectorReduce::make(hi::VectorReduce::Max, vector, 2),
      hi::Call::make(Halide::Int(32), hi::Call::shift_left, {e, e}, hi::Call::PureIntrinsic),
      Expr("text"),
      Expr(1.5F),
      Expr(std::uint8_t{3})};
  Stmt body = use(hi::Call::make(Halide::Int(32), "g", expressions, hi::Call::Extern));
  body = hi::Block::make(
      {body, hi::AssertStmt::make(less, e), hi::Store::make("buffer", e, add(e, 1), {}, less, {}),
       hi::Provide::make("f", {e, 2}, {3, e, e}, less), hi::Free::make("buffer")});
  body = hi::IfThenElse::make(less, hi::IfThenElse::make(less, body),
                              hi::Fork::make(use(e), hi::Acquire::make(e, e, use(e))));
  body =
      hi::Allocate::make("buffer", Halide::UInt(8), Halide::MemoryType::Stack, {e, 2}, less, body);
  body = hi::Allocate::make("other", Halide::UInt(8), Halide::MemoryType::Heap, {e}, less, body, e,
                            "release");
  body = hi::Realize::make("f", {Halide::Int(32)}, Halide::MemoryType::Auto, {{e, 3}, {4, e}}, less,
                           body);
  body =
      hi::Prefetch::make("f", {Halide::Int(32)}, {{e, e}}, {"f", "i", "i", 1, {}, {}}, less, body);
  body = hi::Atomic::make("f", "mutex", hi::ProducerConsumer::make_produce("f", body));
  return hi::LetStmt::make("s", e, loop("i", e, body));
}

TEST_CASE("every kind of node is read, compared and rebuilt") {
  const Stmt before = everything(var("p"));
  const Stmt expected = everything(var("q"));
  std::vector<bool> seen(graft::halide_traits::kind_count);
  graft::walk(before, [&](const hi::IRNode* node) {
    seen[static_cast<std::size_t>(node->node_type)] = true;
  });
  CHECK(seen == std::vector<bool>(seen.size(), true));

  const Stmt substituted = graft::substitute(before, "p", var("q"));
  CHECK(hi::equal(substituted, expected));
  CHECK(graft::equal(substituted, expected));
  CHECK(graft::hash(substituted) == graft::hash(expected));
  CHECK_FALSE(graft::equal(before, expected));
  CHECK(hi::equal(graft::rewrite<support::algebra>(everything(add(var("q"), 0))).node,
                  graft::rewrite<support::algebra>(expected).node));
  CHECK(graft::substitute(before, "absent", var("q")).same_as(before));
}

TEST_CASE("the adapter's traits agree with themselves on every kind of node") {
  const graft::traits_report report = graft::check_traits({everything(add(var("p"), 1))});
  INFO(report.text());
  CHECK(report.passed());
}

TEST_CASE("payloads and types tell nodes apart") {
  const auto load = [](const char* name, Halide::Type type) {
    return hi::Load::make(type, name, 0, {}, {}, hi::const_true(), {});
  };
  CHECK(graft::equal(load("a", Halide::Int(8)), load("a", Halide::Int(8))));
  CHECK_FALSE(graft::equal(load("a", Halide::Int(8)), load("b", Halide::Int(8))));
  CHECK_FALSE(graft::equal(load("a", Halide::Int(8)), load("a", Halide::UInt(8))));
  CHECK_FALSE(graft::equal(load("a", Halide::Int(8)), hi::Load::make(Halide::Int(8), "a", 0, {}, {},
                                                                     hi::const_true(), {4, 0})));
  CHECK_FALSE(graft::equal(var("ap"), var("bp")));
  CHECK_FALSE(graft::equal(Expr(0.0F), Expr(-0.0F)));
  CHECK_FALSE(graft::equal(hi::Broadcast::make(1, 4), hi::Broadcast::make(2, 4)));
  CHECK_FALSE(graft::equal(hi::Broadcast::make(1, 4), hi::Broadcast::make(var("p"), 4)));
  CHECK(graft::visit(
            var("p"), [](const hi::Variable& own) { return own.name; },
            [](auto op, auto /*node*/) { return std::string(op.name); }) == "p");
}

inline constexpr graft::op<"count_leading_zeros", 1> clz;
using own_traits =
    graft::halide_traits_with<graft::halide_intrinsic<clz, hi::Call::count_leading_zeros>>;

constexpr auto rules =
    support::algebra +
    graft::rules(
        rule<"shift">(x * 8, x << 3), rule<"clz">(clz(tags::likely(x)), clz(x)),
        rule<"broadcasts">(tags::broadcast(x) + tags::broadcast(y), tags::broadcast(x + y)),
        rule<"ramp">(tags::ramp(x, y) + tags::broadcast(z), tags::ramp(x + z, y)),
        rule<"less">(x < x, false),
        rule<"casts">(convert(convert(x)), convert(x))
            .when(is_integer(type_of(x)) && bits_of(root_type()) == 8),
        rule<"if">(tags::if_then_else(true, x, xs), x));

template <class Sort>
Sort simplified(const Sort& input) {
  return graft::rewrite<rules>(input, own_traits{}).node;
}

TEST_CASE("rules keep types and lanes") {
  const Expr p = var("p");
  const Expr bytes = var("b", Halide::UInt(8, 4));
  const auto constant = [](int value) { return hi::make_const(Halide::UInt(8, 4), value); };
  CHECK(hi::equal(simplified(add(add(bytes, constant(1)), constant(2))), add(bytes, constant(3))));
  const Expr overflows = add(add(bytes, constant(200)), constant(100));
  CHECK(simplified(overflows).same_as(overflows));
  CHECK(hi::equal(simplified(hi::LT::make(bytes, bytes)), hi::const_false(4)));
  CHECK(hi::equal(simplified(hi::Div::make(-7, 2)), Expr(-4)));
  CHECK(hi::equal(simplified(add(hi::Broadcast::make(p, 4), hi::Broadcast::make(p, 4))),
                  hi::Broadcast::make(add(p, p), 4)));
  CHECK(hi::equal(simplified(add(hi::Ramp::make(0, 2, 8), hi::Broadcast::make(p, 8))),
                  hi::Ramp::make(p, 2, 8)));
  CHECK(simplified(hi::Cast::make(bytes.type(), hi::Cast::make(Halide::Int(32, 4), bytes)))
            .same_as(bytes));
}

TEST_CASE("rules match and build intrinsics and statements") {
  const Expr p = var("p");
  CHECK(hi::equal(simplified(hi::Mul::make(p, 8)),
                  hi::Call::make(p.type(), hi::Call::shift_left, {p, 3}, hi::Call::PureIntrinsic)));
  CHECK(hi::equal(simplified(Halide::count_leading_zeros(Halide::likely(p))),
                  Halide::count_leading_zeros(p)));
  CHECK(hi::equal(simplified(hi::IfThenElse::make(hi::const_true(), use(add(p, 0)), use(1))),
                  use(p)));
}

TEST_CASE("the three binders shadow, and never capture") {
  const Expr captured =
      graft::substitute(hi::Let::make("y", 1, add(var("x"), var("y"))), "x", var("y"));
  CHECK(graft::alpha_equal(captured, hi::Let::make("k", 1, add(var("y"), var("k")))));
  const Expr n = var("n");
  CHECK(hi::equal(graft::substitute(loop("n", n, use(n)), "n", Expr(7)), loop("n", 7, use(n))));
  CHECK(hi::equal(graft::substitute(hi::LetStmt::make("n", n, use(n)), "n", Expr(7)),
                  hi::LetStmt::make("n", 7, use(n))));
  const Stmt renamed = graft::substitute(loop("i", 4, use(add(n, var("i")))), "n", var("i"));
  CHECK(graft::alpha_equal(renamed, loop("k", 4, use(add(var("i"), var("k"))))));
  CHECK(renamed.as<hi::For>()->for_type == hi::ForType::Parallel);
}

TEST_CASE("lets are inlined and introduced, and a load stays where it is") {
  const Expr product = hi::Mul::make(var("p"), var("q"));
  const Expr with_let = graft::introduce_lets(add(product, product));
  REQUIRE(with_let.as<hi::Let>() != nullptr);
  CHECK(hi::equal(graft::inline_lets(with_let), add(product, product)));
  const Expr load = hi::Load::make(Halide::Int(32), "b", 0, {}, {}, hi::const_true(), {});
  const Stmt ordered = hi::LetStmt::make(
      "t", load,
      hi::Block::make(hi::Store::make("b", 1, 0, {}, hi::const_true(), {}), use(var("t"))));
  CHECK(graft::inline_lets(ordered).same_as(ordered));
}

Stmt store_to(const std::string& buffer) {
  return hi::Store::make(buffer, 1, 0, {}, hi::const_true(), {});
}
Stmt allocate(const std::string& buffer, const Stmt& body) {
  return hi::Allocate::make(buffer, Halide::Int(32), Halide::MemoryType::Heap, {4},
                            hi::const_true(), body);
}

TEST_CASE("a node that names a buffer uses that name") {
  const Expr pointer = var("pointer", Halide::Handle());
  const Stmt stored = hi::LetStmt::make("buffer", pointer, store_to("buffer"));
  CHECK(graft::inline_lets(stored).same_as(stored));
  CHECK(graft::simplify_lets(stored).same_as(stored));
  CHECK(graft::free_variables(store_to("buffer")) == std::vector<std::string>{"buffer"});
  CHECK(hi::equal(
      graft::make_names_unique(hi::Block::make(stored, stored)),
      hi::Block::make(stored, hi::LetStmt::make("buffer_1", pointer, store_to("buffer_1")))));

  // Each name that `everything` binds is bound twice here, so every node that has one is renamed.
  const Stmt once = allocate("f", everything(var("p")));
  const Stmt twice = hi::Fork::make(once, once);
  const Stmt unique = graft::make_names_unique(twice);
  CHECK(graft::alpha_equal(twice, unique));
  graft::walk(unique.as<hi::Fork>()->rest, [](const hi::IRNode* node) {
    const std::string_view name = graft::halide_traits::label(node);
    CHECK((name != "buffer" && name != "other" && name != "f" && name != "i"));
  });
}

TEST_CASE("an allocation binds its name") {
  const Expr buffer = var("buffer", Halide::Handle());
  const Stmt inner = allocate("buffer", use(buffer));
  CHECK(hi::equal(
      graft::inline_lets(hi::LetStmt::make("buffer", var("pointer", Halide::Handle()), inner)),
      inner));
  const auto body = [](const std::string& name, const Expr& used) {
    return allocate(name, hi::Block::make({use(used), store_to(name), hi::Free::make(name)}));
  };
  CHECK(
      hi::equal(graft::substitute(body("buffer", var("other", Halide::Handle())), "other", buffer),
                body("buffer_1", buffer)));
}

TEST_CASE("a new name ends as the old one did") {
  const std::string name = "f.s0.x.__thread_id_x";
  const Stmt renamed = graft::substitute(loop(name, 4, use(var("n"))), "n", var(name));
  CHECK(renamed.as<hi::For>()->name == "f_1.s0.x.__thread_id_x");
}

// Binds only `p` and `q`, so that a replacement over other names cannot be captured.
Expr random_expr(support::random& rng, int depth) {
  static const std::vector<std::string> names{"p", "q", "r"};
  if (depth == 0 || rng.one_in(6))
    return rng.one_in(4) ? Expr(rng.between(0, 2)) : var(rng.pick(names));
  const Expr first = random_expr(rng, depth - 1);
  const Expr second = rng.one_in(5) ? first : random_expr(rng, depth - 1);
  const std::size_t shape = rng.below(5);
  if (shape == 0) return hi::Let::make(names[rng.below(2)], first, second);
  if (shape == 1) return hi::Select::make(hi::LT::make(first, second), second, first);
  return shape == 2 ? hi::Call::make(Halide::Int(32), "g", {first, second}, hi::Call::PureExtern)
                    : add(first, second);
}

TEST_CASE("substitution agrees with Halide's where that does not capture") {
  support::random rng(6);
  const Expr value = add(var("fresh"), 1);
  const Expr subterm = add(var("r"), var("r"));
  const std::map<std::string, Expr> both{{"p", var("r")}, {"r", value}};
  int changed = 0;
  for (int i = 0; i < 1000; ++i) {
    const Stmt term = loop(rng.one_in(2) ? "p" : "q", random_expr(rng, 2),
                           hi::LetStmt::make("q", random_expr(rng, 2), use(random_expr(rng, 4))));
    const Stmt expected = hi::substitute("p", value, term);
    changed += expected.same_as(term) ? 0 : 1;
    REQUIRE(hi::equal(graft::substitute(term, "p", value), expected));
    REQUIRE(hi::equal(graft::substitute(term, "p", value, graft::tree_form), expected));
    REQUIRE(hi::equal(graft::substitute_all(term, both), hi::substitute(both, term)));
    REQUIRE(hi::equal(graft::substitute_subterm(term, subterm, value),
                      hi::substitute(subterm, value, term)));
  }
  CHECK(changed > 300);
}

}  // namespace halide_test
