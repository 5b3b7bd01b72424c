// Writes programs in the notation that the parser reads.
#pragma once

#include <string>
#include <vector>

#include "blocks/ir.hpp"

namespace blocks {

// A text for each name that is unique in its function. Older names keep theirs.
std::vector<std::string> spell_names(const Program& program);

std::string print(const Program& program);

// On one line, for messages. A name that a rule made shows its number.
std::string print_line(const StatementNode& statement, const Names& names);

// Without sizes and memory: `i32[][]`.
std::string describe(const Type& type);

}  // namespace blocks
