// Compiled for Windows, with NOMINMAX.
#include <windows.h>

// Microsoft's rpcndr.h has this for every program, and MinGW's only for its resource compiler.
#define small char

#include <graft/adapt/wrapping_arithmetic.hpp>

#include "library.hpp"
