// Brackets for the headers that define coroutines.
#pragma once

// g++ 12 warns of the frame of a coroutine template in a header whenever one of its arguments is a
// lambda or from an unnamed namespace, as hooks often are.
#if defined(__GNUC__) && !defined(__clang__)
#define GRAFT_BEGIN_COROUTINES \
  _Pragma("GCC diagnostic push") _Pragma("GCC diagnostic ignored \"-Wsubobject-linkage\"")
#define GRAFT_END_COROUTINES _Pragma("GCC diagnostic pop")
#else
#define GRAFT_BEGIN_COROUTINES
#define GRAFT_END_COROUTINES
#endif
