// `std::construct_at`, `std::destroy_at` and `std::allocator`. In libstdc++, <memory> also brings
// in the streams, which costs more to compile than all of graft's matcher.
#pragma once

#include <cstddef>

#if defined(__GLIBCXX__) && __has_include(<bits/stl_construct.h>)
#include <bits/allocator.h>
#include <bits/stl_construct.h>
#else
#include <memory>
#endif
