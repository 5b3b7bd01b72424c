// What first.cpp and second.cpp share.
#pragma once

#include <string>

#include <graft/graft.hpp>

namespace linked {

using namespace graft::dsl;
using namespace graft::placeholders;

inline constexpr auto algebra = graft::rules(rule<"add-zero">(x + 0, x));

std::string rewritten_elsewhere();

}  // namespace linked
