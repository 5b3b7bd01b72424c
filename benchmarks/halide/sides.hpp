// What each side of the comparison compiles in a file of its own, so that its cost can be measured.
#pragma once

#include <Halide.h>

namespace ours {
Halide::Expr apply(const Halide::Expr& root);  // undefined if no rule applies
Halide::Expr normalise(const Halide::Expr& root);
}  // namespace ours

namespace theirs {
Halide::Expr apply(const Halide::Expr& root);
Halide::Expr normalise(const Halide::Expr& root);
}  // namespace theirs
