// The terms of graft-simplify: the library's arena, with `let` added.
#pragma once

#include <cstddef>

#include <graft/ir/arena.hpp>

namespace simplify {

// `(let name value body)`. The node carries the name, and has the type of its body.
inline constexpr graft::op<"let", 2> let;

using arena = graft::arena<let>;
using term = graft::term<let>;

struct traits : graft::ir_traits<term> {
  static constexpr std::size_t dense_id(term node) { return node.id(); }
};

}  // namespace simplify
