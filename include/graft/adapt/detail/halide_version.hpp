// Halide.h, in the one version that the adapter knows. It reads nodes by their kind and layout, so
// a kind that it has not heard of would be undefined behaviour.
#pragma once

#include <Halide.h>

// Halide 14 has no macro for its version. Each later one has more kinds of node.
static_assert(
    static_cast<int>(Halide::Internal::IRNodeType::Add) == 7 &&
        static_cast<int>(Halide::Internal::IRNodeType::LetStmt) == 30 &&
        static_cast<int>(Halide::Internal::IRNodeType::Atomic) == 45,
    "graft: the Halide adapter is written for Halide 14, and this Halide has other kinds of node");
