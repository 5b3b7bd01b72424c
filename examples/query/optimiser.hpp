// Runs the rules on plans. They are compiled once, in optimiser.cpp.
#pragma once

#include <string>
#include <string_view>

#include "query/plan.hpp"

namespace query {

// A plan that gives the same rows, with its filters moved towards the tables.
Plan optimise(const Plan& plan);

// Why the named rule of `push_down` does or does not fire at the root of the plan.
std::string explain(std::string_view rule, const Plan& plan);

std::string to_text(const Plan& plan);

}  // namespace query
