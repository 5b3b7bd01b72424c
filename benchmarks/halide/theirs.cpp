// The same rules with Halide's IRMatcher, used the way that Halide's simplifier uses it.
#include <type_traits>
#include <utility>

#include "halide/sides.hpp"

namespace theirs {
namespace {

using namespace Halide;
using namespace Halide::Internal;

#include "halide_rules.hpp"

// One copy of each chain serves both drivers.
template <class Op>
[[gnu::noinline]] Expr attempt(const Op* op, const Expr& a, const Expr& b) {
  using pattern =
      std::conditional_t<std::is_same_v<Op, EQ> || std::is_same_v<Op, LT> || std::is_same_v<Op, LE>,
                         IRMatcher::CmpOp<Op, IRMatcher::SpecificExpr, IRMatcher::SpecificExpr>,
                         IRMatcher::BinOp<Op, IRMatcher::SpecificExpr, IRMatcher::SpecificExpr>>;
  auto rewrite = IRMatcher::rewriter(pattern{{*a.get()}, {*b.get()}}, op->type, a.type());
  return chain(op, rewrite) ? std::move(rewrite.result) : Expr();
}

[[gnu::noinline]] Expr attempt(const Select* op, const Expr& condition, const Expr& a,
                               const Expr& b) {
  auto rewrite = IRMatcher::rewriter(IRMatcher::select(condition, a, b), op->type);
  return chain(op, rewrite) ? std::move(rewrite.result) : Expr();
}

template <class Op>
Expr attempt_at(const Expr& root) {
  const auto* op = static_cast<const Op*>(root.get());
  return attempt(op, op->a, op->b);
}

class normaliser : public IRMutator {
  using IRMutator::visit;

  template <class Op>
  Expr binary(const Op* op) {
    Expr a = mutate(op->a);
    Expr b = mutate(op->b);
    if (const Expr result = attempt(op, a, b); result.defined()) return mutate(result);
    if (a.same_as(op->a) && b.same_as(op->b)) return op;
    return Op::make(std::move(a), std::move(b));
  }

  Expr visit(const Add* op) override { return binary(op); }
  Expr visit(const Sub* op) override { return binary(op); }
  Expr visit(const Mod* op) override { return binary(op); }
  Expr visit(const Mul* op) override { return binary(op); }
  Expr visit(const Div* op) override { return binary(op); }
  Expr visit(const Min* op) override { return binary(op); }
  Expr visit(const Max* op) override { return binary(op); }
  Expr visit(const EQ* op) override { return binary(op); }
  Expr visit(const LT* op) override { return binary(op); }
  Expr visit(const LE* op) override { return binary(op); }
  Expr visit(const And* op) override { return binary(op); }
  Expr visit(const Or* op) override { return binary(op); }
  Expr visit(const Select* op) override {
    Expr condition = mutate(op->condition);
    Expr a = mutate(op->true_value);
    Expr b = mutate(op->false_value);
    if (const Expr result = attempt(op, condition, a, b); result.defined()) return mutate(result);
    if (condition.same_as(op->condition) && a.same_as(op->true_value) && b.same_as(op->false_value))
      return op;
    return Select::make(std::move(condition), std::move(a), std::move(b));
  }
};

}  // namespace

Expr apply(const Expr& root) {
  // clang-format off
  switch (root->node_type) {
    case IRNodeType::Add: return attempt_at<Add>(root);
    case IRNodeType::Sub: return attempt_at<Sub>(root);
    case IRNodeType::Mod: return attempt_at<Mod>(root);
    case IRNodeType::Mul: return attempt_at<Mul>(root);
    case IRNodeType::Div: return attempt_at<Div>(root);
    case IRNodeType::Min: return attempt_at<Min>(root);
    case IRNodeType::Max: return attempt_at<Max>(root);
    case IRNodeType::EQ: return attempt_at<EQ>(root);
    case IRNodeType::LT: return attempt_at<LT>(root);
    case IRNodeType::LE: return attempt_at<LE>(root);
    case IRNodeType::And: return attempt_at<And>(root);
    case IRNodeType::Or: return attempt_at<Or>(root);
    default: break;
  }
  // clang-format on
  const auto* op = root.as<Select>();
  return op != nullptr ? attempt(op, op->condition, op->true_value, op->false_value) : Expr();
}

Expr normalise(const Expr& root) { return normaliser().mutate(root); }

}  // namespace theirs
