// The hostile IR is as hostile as other tests rely on, and the generic algorithms are right on it.
#include <cstddef>
#include <stdexcept>
#include <string>
#include <vector>

#include <graft/ir/equal.hpp>
#include <graft/ir/print.hpp>

#include "support/catch.hpp"
#include "support/hostile_ir.hpp"

namespace hostile_tests {

using namespace support::hostile;

constexpr layers everything = with::identity | with::is_shared | with::dense_id | with::types |
                              with::effects | with::sequence | with::evaluate_once | with::unshare |
                              with::use_count | with::rollback | with::binders;

using bare = traits<0>;
using full = traits<everything | with::views>;
static_assert(graft::buildable_ir<bare> && graft::pure_ir<bare> && !graft::identity_ir<bare> &&
              !graft::typed_ir<bare> && !graft::binder_ir<bare> && !graft::use_counted_ir<bare>);
static_assert(!graft::identity_ir<traits<with::views>> &&
              !graft::identity_ir<traits<with::handle_views>>);
static_assert(graft::effectful_ir<full> && graft::identity_ir<full> && graft::typed_ir<full> &&
              graft::renaming_ir<full> && graft::use_counted_ir<full>);

TEST_CASE("the hostile IR reuses an address at once, and notices a freed node") {
  const std::size_t before = heap().live_nodes();
  const Borrowed freed = parse("p").get();
  const Expr next = parse("q");
  CHECK(next.get().address == freed.address);
  CHECK_THROWS_AS(full::kind(freed), std::logic_error);

  const auto point = full::checkpoint();
  Expr operands[] = {next, parse("(neg r)")};
  const Expr sum = full::build(kind_of<ops::add>, operands, {next.get(), next->type});
  CHECK(heap().live_nodes() == before + 4);
  CHECK(full::use_count(next.get()) == 1);
  full::rollback(point);
  CHECK(heap().live_nodes() == before + 1);
  CHECK(full::use_count(next.get()) == 0);
  CHECK_THROWS_AS(full::kind(sum.get()), std::logic_error);
}

TEST_CASE("a wrapper is a new node on each call") {
  using ir = traits<with::identity | with::wrappers>;
  const Expr sum = parse("(+ p q)");
  const Expr first = ir::operand(sum, 0);
  CHECK(ir::identity(first) != ir::identity(ir::operand(sum, 0)));
  const Node* const address = ir::identity(ir::operand(sum, 0));
  CHECK(address == ir::identity(ir::operand(sum, 1)));
}

TEST_CASE("the hostile constructors normalise and refuse") {
  using ir = traits<with::normalising | with::refusing>;
  const auto built = [](const char* text) -> std::string {
    const Expr model = parse(text);
    std::vector<Expr> operands = model->operands;
    const auto made = ir::build(model->kind, operands, {model, {}});
    if (made) CHECK(evaluate(*made, 1) == evaluate(model, 1));
    return made ? graft::to_string(*made, ir{}) : "refused";
  };
  CHECK(built("(neg (neg p))") == "p");
  CHECK(built("(* 2 3)") == "6");
  CHECK(built("(+ 2 p)") == "(+ p 2)");
  CHECK(built("(> p q)") == "(< q p)");
  CHECK(built("(+ 2 3 p)") == "(+ 2 3 p)");
  CHECK(built("(* p q)") == "refused");
  CHECK_FALSE(ir::make_constant(largest_constant + 1, {parse("p"), {}}));
}

TEST_CASE("the hostile evaluator knows scopes, effects and any count of operands") {
  const auto value = [](const char* text) { return evaluate(parse(text), 1).value; };
  CHECK(value("(+ 1 (+ 2) (* 2 3 4))") == 27);
  CHECK(value("(let.a 1 (let.a.b 2 a (- a b)))") == 1);
  CHECK(value("(let.a 1 (let*.a.b 2 a (- a b)))") == 0);
  CHECK(value("(lambda.a (+ a p))") == value("(lambda.b (+ b p))"));
  CHECK(value("(+ (* 10 (/ -7 2)) (% -7 -2))") == -39);
  CHECK(value("(+ 127:i8 1:i8)") == -128);
  CHECK(evaluate(parse("(select 0 tick1 (seq (print 5) tick2))"), 1).effects ==
        std::vector<std::string>{"5", "tick2"});
}

}  // namespace hostile_tests
