// Makes terms of the class, variant and arena IRs from text, so that one test serves them all.
#pragma once

#include <memory>
#include <string_view>
#include <utility>
#include <vector>

#include <graft/ir/arena.hpp>
#include <graft/ir/detail/build.hpp>

#include "support/class_ir.hpp"
#include "support/parse.hpp"
#include "support/variant_ir.hpp"

namespace support {

// `Own` gives the leaves; operators are built through the traits.
template <class Own, class Node>
struct maker {  // NOLINT(bugprone-crtp-constructor-accessibility): tests write `class_maker{}`
  using node = Node;
  using traits = graft::ir_traits<Node>;
  using view = graft::view_t<traits>;

  node operator()(std::string_view text) { return parse(*this, text); }

  node make(const head& own, std::vector<node> operands) {
    Own& self = static_cast<Own&>(*this);
    if (!own.applied) return own.number ? self.constant(*own.number) : self.variable(own);
    const std::size_t kind = kind_named<typename traits::kinds>(own.text);
    const graft::site_t<traits> where = self.site_for(kind, operands);
    return std::optional<node>(graft::detail::build(traits{}, kind, std::span(operands), where))
        .value();
  }

  node apply(std::string op, std::vector<node> operands) {
    head own;
    own.text = std::move(op);
    own.applied = true;
    return make(own, std::move(operands));
  }

  static graft::site_t<traits> site_for(std::size_t /*kind*/,
                                        const std::vector<node>& /*operands*/) {
    return {};
  }
  static bool same(const node& first, const node& second) {
    return graft::detail::same_node(traits{}, graft::detail::borrow(traits{}, first),
                                    graft::detail::borrow(traits{}, second));
  }
  static node operand(const node& parent, std::size_t index) {
    return graft::detail::own(
        traits{}, graft::detail::operand(traits{}, graft::detail::borrow(traits{}, parent), index));
  }
};

struct class_maker : maker<class_maker, classes::Expr> {
  static node constant(graft::scalar value) { return classes::number(value.bits); }
  static node variable(const head& own) { return classes::name(own.text); }
};

struct variant_maker : maker<variant_maker, variants::Expr> {
  static node constant(graft::scalar value) {
    return std::make_shared<variants::Node>(variants::Number{value.bits});
  }
  static node variable(const head& own) {
    return std::make_shared<variants::Node>(variants::Name{own.text});
  }
};

using test_arena = graft::arena<succ, fact, f, gcd, list>;

struct arena_maker : maker<arena_maker, test_arena::term> {
  test_arena arena;

  node constant(graft::scalar value) { return arena.constant(value); }
  node variable(const head& own) {
    return arena.variable(own.text, own.type.value_or(graft::int_type()));
  }
  graft::site_t<traits> site_for(std::size_t kind, const std::vector<node>& operands) {
    const graft::detail::symbol& op = *graft::detail::table_of<traits>::symbols[kind];
    if (op.has(graft::comparison)) return {arena.constant(0), graft::bool_type()};
    return {arena.constant(0), operands.empty()
                                   ? graft::int_type()
                                   : operands[op.has(graft::conditional) ? 1 : 0].type()};
  }
};

}  // namespace support
