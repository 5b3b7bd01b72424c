// Simplifies Z3's terms with the rules of rules.hpp, and has Z3 judge the result.
#pragma once

#include <string_view>
#include <vector>

#include <z3++.h>

namespace smt {

struct simplified {
  z3::expr term;
  std::vector<std::string_view> fired;  // the rules' names, in order
  bool finished;                        // within graft's default budget
};

simplified simplify(const z3::expr& term);

std::vector<std::string_view> rule_names();

// Whether Z3 proves, within a fixed effort, that the two have one sort and always one value.
bool proved_equal(const z3::expr& first, const z3::expr& second);

}  // namespace smt
