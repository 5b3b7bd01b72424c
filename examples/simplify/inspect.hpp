// Reports on the rules of graft-simplify: their proofs, their tree, and why one did not fire.
#pragma once

#include <cstdint>
#include <cstdio>
#include <string>
#include <string_view>

#include <graft/check/report.hpp>
#include <graft/rewrite/rule_counts.hpp>

#include "simplify/context.hpp"

namespace simplify {

bool is_rule(std::string_view name);

// For --why: what keeps the rule from firing at the subterm where it gets furthest.
std::string explain(std::string_view rule, term root, context& facts);

// For --dot.
std::string tree_as_dot();

// For --coverage: an observer that knows every rule. Its `text()` is the report.
graft::rule_counts new_counts();

// For --verify: writes `verify_rules` and `check_termination`, and gives the exit status.
int verify(std::FILE* out);

// Z3's verdicts, ending in `P proved, R refuted, U unknown`. A rule that it leaves open is tested
// on a small range, and stays unknown unless that refutes it.
graft::check_report verify_rules();
graft::check_report check_termination();
// Runs the rules, with the real analysis, on terms made from their patterns.
graft::check_report test_randomly(std::uint64_t seed);

}  // namespace simplify
