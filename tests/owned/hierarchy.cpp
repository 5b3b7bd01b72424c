// Owned trees as people write them: a class hierarchy that cannot be cloned, and a variant behind
// `std::unique_ptr` whose traits are derived. Also their depth.
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include <boost/hana/define_struct.hpp>

#include <graft/adapt/variant.hpp>
#include <graft/ir/owned.hpp>
#include <graft/ir/print.hpp>
#include <graft/match/first_rule.hpp>
#include <graft/match/match.hpp>
#include <graft/rewrite/outermost.hpp>

#include "support/catch.hpp"
#include "support/owned_hierarchy.hpp"
#include "support/small_stack.hpp"
#include "support/test_ops.hpp"

namespace owned_variant {

struct Node;
using Expr = std::unique_ptr<Node>;

struct Number {
  BOOST_HANA_DEFINE_STRUCT(Number, (std::int64_t, value));
};
template <char Sign>
struct Binary {
  BOOST_HANA_DEFINE_STRUCT(Binary, (Expr, left), (Expr, right));
};
struct Call {
  BOOST_HANA_DEFINE_STRUCT(Call, (std::string, callee), (std::optional<Expr>, receiver),
                           (std::vector<Expr>, arguments));
};
struct Node : std::variant<Number, Binary<'+'>, Binary<'*'>, Call> {
  using variant::variant;
};

Expr number(std::int64_t value) { return std::make_unique<Node>(Number{value}); }
template <char Sign>
Expr binary(Expr left, Expr right) {
  return std::make_unique<Node>(Binary<Sign>{std::move(left), std::move(right)});
}
Expr method(Expr receiver, Expr argument) {
  Call call{"m", std::move(receiver), {}};
  call.arguments.push_back(std::move(argument));
  return std::make_unique<Node>(std::move(call));
}

}  // namespace owned_variant

template <>
struct graft::ir_traits<owned_variant::Expr>
    : variant_traits<owned_variant::Expr, ops::constant, ops::add, ops::mul, support::call> {
  static constexpr bool pure = true;
};

namespace owned_hierarchy_test {

using namespace graft::dsl;
using namespace graft::placeholders;
using namespace support::hierarchy;

inline constexpr auto algebra =
    graft::rules(rule<"add-zero">(x + 0, x), rule<"mul-zero">(x * 0, 0), rule<"neg-neg">(-(-x), x),
                 rule<"sub-self">(x - x, 0), rule<"sink">(-(x + y), -x + -y),
                 rule<"reassociate">((x + y) - z, must_simplify(x - z) + y),
                 rule<"take">(x * -1, [](const auto& m) { return neg(m.take(x)); }));

bool search_algebra(graft::attempt<graft::ir_traits<Ptr>>& attempt) {
  return graft::search<algebra>(attempt);
}

const Expr* child(const Ptr& parent, std::size_t index) { return parent->child(index)->get(); }

TEST_CASE("a class hierarchy is rewritten in place") {
  Ptr tree = binary(Kind::mul, binary(Kind::add, neg(neg(name('p'))), number(0)),
                    binary(Kind::mul, name('q'), number(-1)));
  const Expr* const root = tree.get();
  const Expr* const p = child(*(*tree->child(0))->child(0)->get()->child(0), 0);
  const Expr* const q = child(*tree->child(1), 0);
  auto result = graft::rewrite<algebra>(std::move(tree));
  CHECK(graft::to_string(result.node) == "(* p (neg q))");
  CHECK(result.steps == 3);
  CHECK(result.node.get() == root);
  CHECK(child(result.node, 0) == p);
  CHECK(child(*result.node->child(1), 0) == q);

  const auto found = graft::match<x * -y>(result.node);
  REQUIRE(found);
  CHECK(found.view(y)->get() == q);
  CHECK(graft::first_rule<algebra>(result.node) == nullptr);
}

TEST_CASE("apply gives the tree back, whether or not a rule applies") {
  auto kept = graft::apply<search_algebra>(neg(binary(Kind::add, name('p'), number(0))));
  CHECK(graft::to_string(kept.node) == "(+ (neg p) (neg 0))");
  CHECK(kept.steps == 1);
  const Expr* const root = kept.node.get();
  kept = graft::apply<search_algebra>(std::move(kept.node));
  CHECK(kept.steps == 0);
  CHECK(kept.node.get() == root);
}

TEST_CASE("a function changes an owned tree in a strategy") {
  namespace strategies = graft::strategies;
  const auto increment = [](Ptr& node) {
    return node->kind() == Kind::number && (++static_cast<Number&>(*node).value, true);
  };
  const auto zero_for_q = [](const Ptr& node) {
    return graft::to_string(node) == "q" ? std::optional(number(0)) : std::nullopt;
  };
  const auto passes =
      strategies::sequence(strategies::bottom_up(increment), strategies::top_down(zero_for_q),
                           strategies::normal_form<algebra>);
  const auto term = [] {
    return binary(Kind::add, binary(Kind::add, name('p'), number(-1)), name('q'));
  };
  const auto result = graft::run(passes, term());
  CHECK(graft::to_string(result.node) == "p");
  CHECK(result.steps == 4);
  CHECK(graft::to_string(graft::run(passes, term(), graft::max_steps(1)).node) == "(+ (+ p 0) q)");
  CHECK(graft::to_string(graft::run(passes, term(), graft::max_steps(0)).node) == "(+ (+ p -1) q)");
}

constexpr std::size_t deep = 200'000;

Ptr sum_of_length(std::size_t length, char first) {
  Ptr sum = name(first);
  while (length-- != 0) sum = binary(Kind::add, std::move(sum), name('q'));
  return sum;
}

std::size_t size_of(const Ptr& tree) {
  std::size_t size = 0;
  graft::walk(tree, [&](const Ptr* /*node*/) { ++size; });
  return size;
}

TEST_CASE("a deep owned tree is rewritten and dropped on a small stack") {
  support::on_small_stack([] {
    CHECK(
        graft::to_string(
            graft::rewrite<algebra>(binary(Kind::mul, sum_of_length(deep, 'p'), number(0))).node) ==
        "0");

    auto sunk = graft::rewrite<algebra>(neg(sum_of_length(deep, 'p')));
    CHECK(sunk.steps == deep);
    CHECK(size_of(sunk.node) == 3 * deep + 2);
    graft::discard(std::move(sunk.node));
  });
}

TEST_CASE("a trial that goes deep and fails puts every node back") {
  support::on_small_stack([] {
    constexpr std::size_t length = 20'000;
    Ptr tree = binary(Kind::sub, sum_of_length(length, 'p'), name('r'));
    const auto addresses = [](const Ptr& root) {
      std::vector<const Expr*> all;
      graft::walk(root, [&](const Ptr* node) { all.push_back(node->get()); });
      return all;
    };
    const std::vector<const Expr*> before = addresses(tree);
    auto result = graft::rewrite<algebra>(std::move(tree));
    CHECK(result.steps == 0);
    CHECK(result.reason == graft::stop_reason::done);
    CHECK((addresses(result.node) == before));
    graft::discard(std::move(result.node));
  });
}

inline constexpr auto copying =
    graft::rules(rule<"double">(x * 2, x + x), rule<"add-zero">(x + 0, x),
                 rule<"lift">(as(w, support::call(x * 3, y)), like(w, x, y) * 3));

TEST_CASE("derived traits rewrite and clone a variant behind unique_ptr, at any depth") {
  namespace v = owned_variant;
  const auto result =
      graft::rewrite<copying>(v::binary<'*'>(v::method(v::binary<'*'>(v::number(5), v::number(3)),
                                                       v::binary<'+'>(v::number(7), v::number(0))),
                                             v::number(2)));
  CHECK(graft::to_string(result.node) == "(+ (* (call m 5 7) 3) (* (call m 5 7) 3))");
  CHECK(graft::equal(graft::clone(result.node), result.node));
  const auto& lifted = std::get<v::Binary<'*'>>(*std::get<v::Binary<'+'>>(*result.node).left);
  CHECK(std::get<v::Call>(*lifted.left).receiver.has_value());

  support::on_small_stack([] {
    v::Expr tall = v::number(1);
    for (std::size_t i = 0; i < deep / 10; ++i) tall = v::method(std::move(tall), v::number(4));
    auto doubled = graft::rewrite<copying>(v::binary<'*'>(std::move(tall), v::number(2)));
    const auto& sum = std::get<v::Binary<'+'>>(*doubled.node);
    CHECK(graft::equal(sum.left, sum.right));
    graft::discard(std::move(doubled.node));
  });
}

}  // namespace owned_hierarchy_test
