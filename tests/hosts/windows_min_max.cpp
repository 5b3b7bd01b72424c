// Compiled for Windows without NOMINMAX, which must give one error that names it.
#include <windows.h>

// Microsoft's <windows.h> defines these in any language, and MinGW's only in C.
#define min(a, b) ((a) < (b) ? (a) : (b))
#define max(a, b) ((a) > (b) ? (a) : (b))

#include <graft/graft.hpp>
