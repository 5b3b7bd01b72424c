// Long and deep programs in the flat IR, and a rule book for them.
#pragma once

#include <cstddef>
#include <utility>
#include <vector>

#include <graft/block/block.hpp>

#include "block/flat_ir.hpp"

namespace flat {

inline constexpr auto algebra = [] {
  using namespace graft::dsl;
  using namespace graft::placeholders;
  return graft::rules(rule<"add-zero">(x + 0, x), rule<"gather">((x + c0) + c1, x + fold(c0 + c1)),
                      rule<"factor">(x * y + x * z, x * (y + z)));
}();
inline constexpr auto book = graft::block::standard_rules + graft::block::patterns<algebra>;

using Builder = graft::block::builder<Traits>;
using Results = std::vector<graft::block::block_result<Traits>>;

inline Operand emit(Builder& out, auto op, Operand first, Operand second) {
  return out.compute(op, graft::int_type(), {first, second});
}

inline std::vector<int> integers(Builder& out, std::size_t count) {
  std::vector<int> names(count);
  for (int& name : names) name = out.fresh(graft::int_type());
  return names;
}

// A function of two integers, with the body that `fill(out, first, second)` emits and returns.
template <class Fill>
int function(const Traits& traits, const Fill& fill) {
  Builder out(traits);
  const int first = out.fresh(graft::int_type());
  const int second = out.fresh(graft::int_type());
  const int made = out.nest({first, second}, [&] {
    return Results{{fill(out, out.atom_of(first), out.atom_of(second))}};
  });
  out.take();
  return made;
}

// Each statement needs the one before it.
inline int chain(const Traits& traits, std::size_t length) {
  return function(traits, [&](Builder& out, Operand last, Operand factor) {
    for (std::size_t i = 0; i < length; ++i) last = emit(out, ops::mul, last, factor);
    return last;
  });
}

inline constexpr std::size_t statements_per_group = 10;

// Each group has a copy, dead code, work for a pattern rule, and a loop with a dead parameter and
// a division to hoist under a guard.
inline Operand group(Builder& out, Operand last, Operand count) {
  const int copy = out.fresh(graft::int_type());
  out.bind(copy, last);
  const Operand once = emit(out, ops::add, out.atom_of(copy), out.constant(1));
  const Operand twice = emit(out, ops::add, once, out.constant(2));
  emit(out, ops::mul, twice, twice);
  const std::vector<int> carried = integers(out, 3);
  const int body = out.nest(carried, [&] {
    const Operand quotient = emit(out, ops::div, twice, count);
    const Operand scaled = emit(out, ops::mul, quotient, out.atom_of(carried[2]));
    const Operand sum = emit(out, ops::add, out.atom_of(carried[0]), scaled);
    return Results{{sum}, {emit(out, ops::add, out.atom_of(carried[1]), sum)}};
  });
  const std::vector<int> results = integers(out, 2);
  out.emit(ops::counted_loop,
           {.pattern = results, .operands = {last, last, count}, .blocks = {body}});
  return emit(out, ops::add, out.atom_of(results[0]), out.constant(0));
}

inline int mixed(const Traits& traits, std::size_t statements) {
  return function(traits, [&](Builder& out, Operand last, Operand count) {
    for (std::size_t i = 0; i < statements; i += statements_per_group) {
      last = group(out, last, count);
    }
    return last;
  });
}

// Loops in loops, `depth` blocks deep with the function's own, around an invariant product.
inline int nested(const Traits& traits, std::size_t depth) {
  return function(traits, [&](Builder& out, Operand start, Operand count) {
    const int product = out.fresh(graft::int_type());
    int inner = traits.build(Kind::mul, {{product}, {start, count}});
    for (std::size_t level = 1; level < depth; ++level) {
      const std::vector<int> names = integers(out, 4);
      const Operand value = out.atom_of(traits.pattern(inner)[0]);
      const int sum = traits.build(Kind::add, {{names[0]}, {out.atom_of(names[1]), value}});
      const int body =
          traits.make_block({{names[1], names[2]}, {inner, sum}, {{out.atom_of(names[0])}}});
      inner = traits.build(Kind::counted_loop, {{names[3]}, {start, count}, {body}});
    }
    out.emit(inner);
    return out.atom_of(traits.pattern(inner)[0]);
  });
}

}  // namespace flat
