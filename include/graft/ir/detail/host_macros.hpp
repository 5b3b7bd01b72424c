// Deals with the macros of the program that includes graft. It must come before standard headers.
#pragma once

#if defined(min) || defined(max)
#error "graft: min and max are macros. Define NOMINMAX before you include <windows.h>"
// So that the error above is the only one.
#undef min
#undef max
#endif

// GCC's own headers turn these names into errors, and so break any standard header that brings in
// <locale>. <cctype> removes such macros too, but only the first time that it is included.
#if defined(SAFE_CTYPE_H)
#undef isalnum
#undef isalpha
#undef iscntrl
#undef isdigit
#undef isgraph
#undef islower
#undef isprint
#undef ispunct
#undef isspace
#undef isupper
#undef isxdigit
#undef tolower
#undef toupper
#endif
