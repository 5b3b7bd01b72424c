// A report in short, to compare in one assertion.
#pragma once

#include <string>

#include <graft/check/report.hpp>

namespace check_tests {

// One letter for each rule: proved, tested, refuted, unknown, or x for not expressible.
inline std::string letters(const graft::check_report& report) {
  std::string out = report.error;
  for (const graft::rule_verdict& verdict : report.verdicts)
    out += "ptrux"[static_cast<int>(verdict.status)];
  return out;
}

}  // namespace check_tests
