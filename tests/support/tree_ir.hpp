// A test IR: a typed tree with side effects and locations, and its interpreter.
#pragma once

#include <cstddef>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "support/typed_ops.hpp"

namespace support::tree {

struct Node;
using Expr = std::shared_ptr<const Node>;

struct Node : typed_head, std::enable_shared_from_this<Node> {
  std::vector<Expr> operands;
  bool effects = false;
  bool has_other_user = false;
};

inline Expr make_node(const typed_head& own, std::span<Expr> operands,
                      bool has_other_user = false) {
  auto made = std::make_shared<Node>();
  static_cast<typed_head&>(*made) = own;
  made->operands.assign(operands.begin(), operands.end());
  made->effects = own.op == Op::tick;
  for (const Expr& operand : operands) made->effects |= operand->effects;
  made->has_other_user = has_other_user;
  return made;
}

inline bool is_hypot(const Node* node) { return node->name == "hypot"; }

struct maker {
  using node = Expr;

  static Expr make(const head& own, std::vector<Expr> operands) {
    std::vector<graft::scalar_type> types;
    types.reserve(operands.size());
    for (const Expr& operand : operands) types.push_back(operand->type);
    return make_node(read_typed_head(own, types), operands, own.has_other_user);
  }
};

inline Expr parse(std::string_view text) {
  maker own;
  return support::parse(own, text);
}

class interpreter {
 public:
  static outcome run(const Expr& root, std::uint64_t seed) {
    interpreter own;
    own.seed_ = seed;
    own.state_.value = own.evaluate(*root);
    return own.state_;
  }

 private:
  std::int64_t evaluate(const Node& node) {
    if (const auto known = once_.find(&node); known != once_.end()) return known->second;
    std::vector<std::int64_t> values;
    values.reserve(node.operands.size());
    for (const Expr& operand : node.operands)
      values.push_back(is_skipped(node.op, values) ? 0 : evaluate(*operand));
    const std::int64_t value = compute(node, values, seed_, state_);
    if (node.op == Op::once) once_[&node] = value;
    return value;
  }

  static bool is_skipped(Op op, const std::vector<std::int64_t>& earlier) {
    if (earlier.empty()) return false;
    if (op == Op::select) return (earlier[0] != 0) != (earlier.size() == 1);
    return (op == Op::logical_and && earlier[0] == 0) || (op == Op::logical_or && earlier[0] != 0);
  }

  std::uint64_t seed_ = 0;
  outcome state_;
  std::map<const Node*, std::int64_t> once_;
};

}  // namespace support::tree

template <>
struct graft::ir_traits<support::tree::Expr> {
  using node = support::tree::Expr;
  using view = const support::tree::Node*;
  using type = scalar_type;
  using place = site<view, type>;
  using kinds = support::typed_kinds<support::tree::is_hypot>;

  static view borrow(const node& handle) { return handle.get(); }
  static node own(view n) { return n->shared_from_this(); }
  static support::Op kind(view n) { return n->op; }
  static std::size_t arity(view n) { return n->operands.size(); }
  static view operand(view n, std::size_t index) { return n->operands[index].get(); }
  static bool same_payload(view first, view second) { return first->same_payload(*second); }
  static std::string_view label(view n) {
    return support::tree::is_hypot(n) ? std::string_view() : n->name;
  }
  static type type_of(view n) { return n->type; }
  static scalar value_of(view n) { return {n->bits, n->type}; }
  static bool has_effects(view n) { return n->effects; }
  static std::size_t use_count(view n) { return n->has_other_user ? 2 : 1; }

  static node rebuild(view old, std::span<node> operands) { return make_node(*old, operands); }
  template <class Kind>
  static node build(Kind /*kind*/, std::span<node> operands, place where) {
    const char* name = Kind::op == support::hypot ? "hypot" : "";
    return support::tree::make_node({Kind::value, where.type, 0, name, where.origin->line},
                                    operands);
  }
  static std::optional<node> make_constant(scalar value, place where) {
    const std::optional<scalar> held = value.to(where.type);
    if (!held) return std::nullopt;
    return support::tree::make_node(
        {support::Op::constant, held->type, held->bits, "", where.origin->line}, {});
  }
};

namespace support::tree {

using traits = graft::ir_traits<Expr>;

// The same IR for a compiler that can keep and share effects, and forbids shared nodes.
struct repairing_traits : traits {
  static node sequence(node effect, node value, place where) {
    node operands[] = {std::move(effect), std::move(value)};
    return make_node({Op::seq, where.type, 0, "", where.origin->line}, operands);
  }
  static node evaluate_once(node value, place where) {
    return make_node({Op::once, where.type, 0, "", where.origin->line}, std::span(&value, 1));
  }
  // All uses of a `once` are one evaluation, so that alone stays shared.
  static node unshare(view n) {
    if (n->op == Op::once) return own(n);
    std::vector<node> operands;
    operands.reserve(n->operands.size());
    for (const node& operand : n->operands) operands.push_back(unshare(operand.get()));
    return make_node(*n, operands);
  }
  static type result_type(graft::kind<widen, Op::widen> /*kind*/, std::span<const type> operands,
                          type /*usual*/) {
    return {operands[0].code, static_cast<std::uint8_t>(2 * operands[0].bits)};
  }
};

}  // namespace support::tree
