// Everything for testing rules that needs only the standard library and Boost.
#pragma once

#include <graft/check/assertions.hpp>
