// The hostile IR is as hostile as other tests rely on, and the generic algorithms are right on it.
#include <cstddef>
#include <numeric>
#include <span>
#include <stdexcept>
#include <string>
#include <vector>

#include <graft/ir/equal.hpp>
#include <graft/ir/print.hpp>
#include <graft/rewrite/facts.hpp>

#include "support/catch.hpp"
#include "support/hostile_interpreter.hpp"
#include "support/hostile_ir.hpp"
#include "support/random.hpp"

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

// Any operator with any count of operands. `subterms` gets the text of each, parents first.
std::string random_text(support::random& dice, int depth, std::vector<std::string>& subterms) {
  static const std::vector<std::string> leaves{"p", "q", "1", "2", "(+)"};
  static const std::vector<std::string> operators{"+", "+", "*", "neg", "list", "tick"};
  const std::size_t place = subterms.size();
  subterms.push_back(dice.pick(leaves));
  if (depth == 0) return subterms[place];
  std::string text = "(" + dice.pick(operators);
  for (int i = dice.between(1, 3); i > 0; --i) text += " " + random_text(dice, depth - 1, subterms);
  return subterms[place] = text + ")";
}

using handles = traits<with::identity>;
using wrappers = traits<with::identity | with::wrappers>;
using owning_views = traits<with::identity | with::wrappers | with::views | with::is_shared>;
using handle_views = traits<with::identity | with::handle_views | with::is_shared>;

TEMPLATE_TEST_CASE("the generic algorithms agree with the text of a hostile term", "", bare, full,
                   handles, wrappers, owning_views, handle_views) {
  const TestType ir;
  using view = graft::view_t<TestType>;
  const auto text_of = [&](const view& at) { return graft::to_string(Expr(borrowed(at)), ir); };
  const std::size_t live = heap().live_nodes();
  support::random dice(5);
  for (int round = 0; round < 40; ++round) {
    std::vector<std::string> subterms;
    // The deepest are too large for `equal` to compare without remembering.
    const std::string text = random_text(dice, 1 + round % 8, subterms);
    const Expr root = parse(text);
    CAPTURE(text);
    REQUIRE(graft::to_string(root, ir) == text);

    std::vector<std::string> walked;
    graft::walk(root, [&](const view& at) { walked.push_back(text_of(at)); }, ir);
    REQUIRE(walked == subterms);
    const auto add_up = [](const view& /*at*/, std::span<std::size_t> sizes) {
      return std::accumulate(sizes.begin(), sizes.end(), std::size_t{1});
    };
    REQUIRE(graft::fold_up<std::size_t>(root, add_up, ir) == subterms.size());
    REQUIRE(graft::equal(root, parse(text), ir));
    REQUIRE(graft::hash(root, ir) == graft::hash(parse(text), bare{}));
    const auto copy = [](const Expr& operand) { return full::unshare(operand.get()); };
    REQUIRE(graft::to_string(graft::map_operands(root, copy, ir), ir) == text);

    // One more operand, for a node anywhere in the term.
    std::string longer = text;
    longer.insert(longer.find(')', dice.below(longer.size())), " p");
    REQUIRE_FALSE(graft::equal(root, parse(longer), ir));
    REQUIRE_FALSE(graft::equal(parse(longer), root, ir));
    REQUIRE(graft::hash(root, ir) != graft::hash(parse(longer), ir));
  }
  CHECK(heap().live_nodes() == live);
}

// Unlike the value, it shows a wrong fact for any node.
struct spelling {
  using fact = std::string;

  fact operator()(const auto& view, std::span<const fact> operands) const {
    const Node& node = content(borrowed(view));
    if (node.kind == kind_of<ops::constant>) return std::to_string(node.bits);
    if (node.kind == kind_of<ops::variable>) return node.label;
    std::string text = "(" + std::string(table::symbols[node.kind]->name);
    for (const fact& operand : operands) text += " " + operand;
    return text + ")";
  }
};

// As for nodes that have one owner: holding a copy does not keep the original's address taken.
struct copying : traits<with::views | with::identity> {
  static Expr own(view n) { return full::unshare(n); }
};
using rolled_back = traits<with::identity | with::rollback>;
using rolled_back_wrappers = traits<with::identity | with::rollback | with::wrappers>;

TEMPLATE_TEST_CASE("no fact outlives its node", "", bare, full, handles, wrappers, owning_views,
                   handle_views, copying, rolled_back, rolled_back_wrappers) {
  const std::size_t live = heap().live_nodes();
  graft::facts<spelling, TestType> known;
  support::random dice(6);
  for (int round = 0; round < 60; ++round) {
    const auto point = heap().nodes_made();
    std::vector<std::string> subterms;
    const std::string text = random_text(dice, round % 4, subterms);
    const Expr root = parse(text);
    REQUIRE(known.of(root) == text);
    REQUIRE(known.of(root) == text);
    if constexpr (requires { TestType::rollback(point); }) TestType::rollback(point);
  }
  known.clear();
  CHECK(heap().live_nodes() == live);
}

TEST_CASE("between queries, the facts hold no node that a rollback could free") {
  graft::facts<spelling, rolled_back_wrappers> known;
  const std::size_t live = heap().live_nodes();
  CHECK(known.of(parse("(+ (neg p) q)")) == "(+ (neg p) q)");
  CHECK(heap().live_nodes() == live);
}

}  // namespace hostile_tests
