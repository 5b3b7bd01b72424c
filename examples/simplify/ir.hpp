// The terms of graft-simplify: the library's arena, with `let` added.
#pragma once

#include <cstddef>

#include <graft/bind/arena_binders.hpp>

namespace simplify {

// `(let name value body)`. The node carries the name, and has the type of its body.
using graft::ops::let;

using arena = graft::arena<let>;
using term = graft::term<let>;

struct traits : graft::arena_binders<term, graft::let_binder<let>> {
  // Whether a let, one copy of the value and a name at each use are fewer nodes than the copies.
  static constexpr bool worth_binding(std::size_t uses, std::size_t size) {
    return 1 + size + uses < uses * size;
  }
};

}  // namespace simplify
