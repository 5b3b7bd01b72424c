// Twenty rules applied once, against the nested `switch` that one would write for them by hand.
#include <cstdint>
#include <cstdlib>
#include <string>
#include <utility>
#include <vector>

#include <benchmark/benchmark.h>

#include <graft/ir/print.hpp>
#include <graft/rewrite/drivers.hpp>

#include "core/pointer_ir.hpp"
#include "measured.hpp"
#include "support/random.hpp"

namespace {

using namespace graft::dsl;
using namespace graft::placeholders;
using lean::Kind;
using lean::Node;
using lean::Pool;

// clang-format off
constexpr auto twenty = graft::rules(
    rule<"add-constants">(c0 + c1, fold(c0 + c1)),
    rule<"add-zero">(x + 0, x),
    rule<"add-gather">((x + c0) + c1, x + fold(c0 + c1)),
    rule<"add-cancel">((x - y) + y, x),
    rule<"add-products">(x * c0 + x * c1, x * fold(c0 + c1)),
    rule<"sub-self">(x - x, 0),
    rule<"sub-constant">(x - c0, x + fold(-c0)),
    rule<"sub-left">((x + y) - x, y),
    rule<"sub-right">((x + y) - y, x),
    rule<"mul-zero">(x * 0, 0),
    rule<"mul-one">(x * 1, x),
    rule<"mul-gather">((x * c0) * c1, x * fold(c0 * c1)),
    rule<"div-one">(x / 1, x),
    rule<"div-product">((x * c0) / c1, x * fold(c0 / c1)).when(c1 > 0 && c0 % c1 == 0),
    rule<"mod-product">((x * c0) % c1, 0).when(c1 > 0 && c0 % c1 == 0),
    rule<"min-self">(min(x, x), x),
    rule<"min-absorb">(min(max(x, y), x), x),
    rule<"min-offset">(min(x + c0, x), x).when(c0 >= 0),
    rule<"max-self">(max(x, x), x),
    rule<"max-absorb">(max(min(x, y), x), x));
// clang-format on

bool is_number(const Node* node) { return node->kind == Kind::number; }
bool has_constant(const Node* node, Kind kind) {
  return node->kind == kind && is_number(node->right);
}

[[gnu::always_inline]] inline const Node* by_hand(const Node* root, Pool& pool) {
  const Node* a = root->left;
  const Node* b = root->right;
  const auto number = [&](std::int64_t value) { return pool.leaf(Kind::number, value); };
  std::int64_t folded = 0;
  switch (root->kind) {
    case Kind::add:
      if (is_number(b)) {
        if (is_number(a) && !__builtin_add_overflow(a->value, b->value, &folded))
          return number(folded);
        if (b->value == 0) return a;
      }
      switch (a->kind) {
        case Kind::add:
          if (!is_number(b) || !is_number(a->right) ||
              __builtin_add_overflow(a->right->value, b->value, &folded))
            break;
          return pool.make(Kind::add, a->left, number(folded));
        case Kind::sub:
          return a->right == b ? a->left : nullptr;
        case Kind::mul:
          if (!has_constant(b, Kind::mul) || a->left != b->left || !is_number(a->right) ||
              __builtin_add_overflow(a->right->value, b->right->value, &folded))
            break;
          return pool.make(Kind::mul, a->left, number(folded));
        default:
          break;
      }
      return nullptr;
    case Kind::sub:
      if (a == b) return number(0);
      if (is_number(b) && b->value != INT64_MIN) return pool.make(Kind::add, a, number(-b->value));
      if (a->kind != Kind::add) return nullptr;
      if (a->left == b) return a->right;
      return a->right == b ? a->left : nullptr;
    case Kind::mul:
      if (!is_number(b)) return nullptr;
      if (b->value == 0) return number(0);
      if (b->value == 1) return a;
      if (!has_constant(a, Kind::mul) || __builtin_mul_overflow(a->right->value, b->value, &folded))
        return nullptr;
      return pool.make(Kind::mul, a->left, number(folded));
    case Kind::div:
      if (!is_number(b)) return nullptr;
      if (b->value == 1) return a;
      if (!has_constant(a, Kind::mul) || b->value <= 0 || a->right->value % b->value != 0)
        return nullptr;
      return pool.make(Kind::mul, a->left, number(a->right->value / b->value));
    case Kind::mod:
      return has_constant(a, Kind::mul) && is_number(b) && b->value > 0 &&
                     a->right->value % b->value == 0
                 ? number(0)
                 : nullptr;
    case Kind::min:
      if (a == b) return a;
      if (a->kind == Kind::max) return a->left == b ? b : nullptr;
      return a->kind == Kind::add && a->left == b && is_number(a->right) && a->right->value >= 0
                 ? b
                 : nullptr;
    case Kind::max:
      return a == b || (a->kind == Kind::min && a->left == b) ? b : nullptr;
    default:
      return nullptr;
  }
}

// Every operator of some random terms. About a quarter of them match a rule.
struct workload {
  Pool inputs;
  Pool outputs;
  std::vector<const Node*> names;
  std::vector<const Node*> roots;
  std::vector<const Node*> results;

  workload() {
    support::random rng(1);
    for (int i = 0; i < 3; ++i) names.push_back(inputs.leaf(Kind::name, i));
    while (roots.size() < 20'000) grow(rng, 4);
    results.resize(roots.size());
  }

  const Node* grow(support::random& rng, int depth) {
    static constexpr Kind operators[] = {Kind::add, Kind::add, Kind::add, Kind::sub,
                                         Kind::sub, Kind::mul, Kind::mul, Kind::div,
                                         Kind::mod, Kind::min, Kind::max};
    if (depth == 0 || rng.one_in(4)) return rng.pick(names);
    const Node* left =
        rng.one_in(16) ? inputs.leaf(Kind::number, rng.between(0, 8)) : grow(rng, depth - 1);
    const Node* right =
        rng.one_in(3) ? inputs.leaf(Kind::number, rng.between(0, 8)) : grow(rng, depth - 1);
    return roots.emplace_back(inputs.make(rng.pick(operators), left, right));
  }

  void run(const Node* (*apply)(const Node*, Pool&)) {
    outputs.next = outputs.nodes.data();
    for (std::size_t i = 0; i < roots.size(); ++i) results[i] = apply(roots[i], outputs);
  }
};

}  // namespace

// One attempt each: the loop around them is not counted.
MEASURED const Node* measured_rules(const Node* root, Pool& pool) {
  return graft::apply<twenty>(root, lean::traits{&pool}).value_or(nullptr);
}
MEASURED const Node* measured_by_hand(const Node* root, Pool& pool) { return by_hand(root, pool); }

int main(int argc, char** argv) {
  workload work;
  const auto written = [&](auto apply) {
    work.run(apply);
    std::string all;
    for (const Node* result : work.results) {
      if (result != nullptr) graft::print(all, result, lean::traits{});
      all += '\n';
    }
    return all;
  };
  if (written(measured_rules) != written(measured_by_hand)) return EXIT_FAILURE;

  for (const auto& [name, apply] :
       {std::pair{"rules", &measured_rules}, std::pair{"by_hand", &measured_by_hand}}) {
    benchmark::RegisterBenchmark(name, [&work, apply = apply](benchmark::State& state) {
      for ([[maybe_unused]] auto round : state) work.run(apply);
      state.counters["attempts"] = static_cast<double>(work.roots.size());
    });
  }
  benchmark::Initialize(&argc, argv);
  benchmark::RunSpecifiedBenchmarks();
}
