// Runs one operation on binders at one size, on a small stack, and checks its result.
//
//   bind_scaling chain|simplify|one-name|many-names SIZE
#include <cstddef>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <string_view>

#include <graft/bind/bind.hpp>

#include "measured.hpp"
#include "support/small_stack.hpp"

namespace {

namespace ops = graft::ops;
using arena = graft::arena<ops::let, ops::lambda>;
using term = arena::term;
using traits = graft::arena_binders<term, graft::let_binder<ops::let>, graft::binder<ops::lambda>>;

}  // namespace

MEASURED void measured_inline(term* root) { *root = graft::inline_lets(*root, traits{}); }
MEASURED void measured_simplify(term* root) { *root = graft::simplify_lets(*root, traits{}); }
MEASURED void measured_substitute(term* root, const term* value) {
  *root = graft::substitute(*root, "x", *value, traits{});
}

namespace {

std::string numbered(std::size_t index) { return "v" + std::to_string(index); }

// let v1 = v0 + 1 in let v2 = v1 + 1 in ... vN
bool chain(std::size_t size, void (*operation)(term*)) {
  arena terms;
  const term one = terms.constant(1);
  term root = terms.variable(numbered(size));
  for (std::size_t i = size; i > 0; --i) {
    const term operands[] = {terms.make(ops::add, terms.variable(numbered(i - 1)), one), root};
    root = terms.make(ops::let, root.type(), operands, numbered(i));
  }
  operation(&root);
  for (std::size_t i = 0; i < size; ++i) {
    if (!root.is(ops::add)) return false;
    root = root.operand(0);
  }
  return root == terms.variable(numbered(0));
}

// \v1. v1 + \v2. v2 + ... x, where the value for x mentions every bound name.
bool nest(std::size_t size, std::size_t names) {
  arena terms;
  term root = terms.variable("x");
  term value = terms.constant(0);
  for (std::size_t i = size; i-- > 0;) {
    const term bound = terms.variable(numbered(i % names));
    const term body[] = {terms.make(ops::add, bound, root)};
    root = terms.make(ops::lambda, root.type(), body, bound.name());
    if (i < names) value = terms.make(ops::add, value, bound);
  }
  measured_substitute(&root, &value);
  for (std::size_t i = 0; i < size; ++i) {
    const term body = root.operand(0);
    if (root.name() == numbered(i % names) || root.name() != body.operand(0).name()) return false;
    root = body.operand(1);
  }
  return root == value;
}

}  // namespace

int main(int argc, char** argv) {
  const std::string_view work = argc == 3 ? argv[1] : "";
  const std::size_t size = argc == 3 ? std::strtoull(argv[2], nullptr, 10) : 0;
  bool right = false;
  support::on_small_stack([&] {
    if (work == "chain") right = chain(size, measured_inline);
    if (work == "simplify") right = chain(size, measured_simplify);
    if (work == "one-name") right = nest(size, 1);
    if (work == "many-names") right = nest(size, size);
  });
  if (!right)
    static_cast<void>(std::fputs("bind_scaling: bad arguments or a wrong result\n", stderr));
  return right ? 0 : 1;
}
