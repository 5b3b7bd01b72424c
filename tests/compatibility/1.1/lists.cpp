// Lists and chains, on a tree that owns its operands, with the options of a run.
#undef NDEBUG
#include <cassert>
#include <cstddef>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <graft/graft.hpp>

namespace ops = graft::ops;
using namespace graft::dsl;
using namespace graft::placeholders;

enum class Sort { number, column, plus, minus, row };
struct Tree;
using Box = std::unique_ptr<Tree>;
struct Tree {
  Sort sort;
  long number;
  std::string column;
  std::vector<Box> children;
};

template <class... Children>
Box tree(Sort sort, Children... children) {
  Box made = std::make_unique<Tree>(Tree{sort, 0, "", {}});
  (made->children.push_back(std::move(children)), ...);
  return made;
}
Box number(long value) { return std::make_unique<Tree>(Tree{Sort::number, value, "", {}}); }
Box column(const char* name) { return std::make_unique<Tree>(Tree{Sort::column, 0, name, {}}); }

inline constexpr graft::op<"row", graft::variadic> row;
inline constexpr graft::associative<ops::add, 0> total;

template <>
struct graft::ir_traits<Box> {
  using node = Box;
  using view = const Box*;
  using kinds =
      graft::kinds<graft::kind<ops::constant, Sort::number>,
                   graft::kind<ops::variable, Sort::column>, graft::kind<ops::add, Sort::plus>,
                   graft::kind<ops::neg, Sort::minus>, graft::kind<row, Sort::row>>;
  static constexpr bool owns_operands = true;
  static constexpr bool exact_arities = true;
  static constexpr bool pure = true;

  static Sort kind(view box) { return (*box)->sort; }
  static std::size_t arity(view box) { return (*box)->children.size(); }
  static view operand(view box, std::size_t index) { return &(*box)->children[index]; }
  static long value_of(view box) { return (*box)->number; }
  static std::string_view label(view box) { return (*box)->column; }
  static bool same_payload(view one, view other) {
    return value_of(one) == value_of(other) && label(one) == label(other);
  }

  static Box make_constant(long value, graft::owned_site<> /*site*/) { return number(value); }
  static Box build(Sort sort, std::span<Box> children, graft::owned_site<> /*site*/) {
    Box made = tree(sort);
    for (Box& child : children) made->children.push_back(std::move(child));
    return made;
  }
  static Box rebuild(view old, std::span<Box> children) {
    Box made = build(kind(old), children, {});
    made->number = value_of(old);
    made->column = label(old);
    return made;
  }
};
static_assert(graft::owned_ir<graft::ir_traits<Box>>);

inline constexpr graft::rest_wildcard<"zs"> zs;

inline constexpr auto rows =
    graft::rules(rule<"splice">(row(xs, row(ys), zs), row(xs, ys, zs)),
                 rule<"negate">(-row(xs), row(xs.map(y, -y))).when(xs.length() > 0 && !xs.any(c0)));
inline constexpr auto sums = graft::rules(rule<"cancel">(any_order(total(x, -x, xs)), total(xs)));
inline constexpr auto all =
    rows.optimised_for(graft::optimise::size) + sums.optimised_for(graft::optimise::speed);

int main() {
  Box nested = tree(Sort::row, column("id"), tree(Sort::minus, tree(Sort::row, column("age"))));
  const Tree* const untouched = nested->children[0].get();
  const Box before = graft::clone(nested);
  nested = graft::rewrite<all>(std::move(nested), graft::unlimited_budget).node;
  assert(graft::to_string(nested) == "(row id (neg age))");
  assert(nested->children[0].get() == untouched);
  assert(graft::to_string(before) == "(row id (neg (row age)))");
  graft::discard(std::move(nested));

  Box sum =
      tree(Sort::plus, tree(Sort::plus, column("id"), number(3)), tree(Sort::minus, column("id")));
  const graft::budget limits{.steps = 10, .proof_depth = 2, .nodes = 100};
  const auto result = graft::rewrite<all>(std::move(sum), limits);
  assert(graft::to_string(result.node) == "3" && result.reason == graft::stop_reason::done);
}
