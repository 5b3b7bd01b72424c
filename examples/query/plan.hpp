// Relational query plans over integer columns, and the expressions inside them.
// The IR knows nothing of graft: traits.hpp plugs it in.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

namespace query {

enum class Kind {
  column,
  number,
  add,
  less,     // 1 or 0
  all,      // conditions...: 1 if none is 0
  scan,     // a stored table
  filter,   // input, condition
  project,  // input, and one value for each column
  join,     // left, right, condition
  unite,    // inputs...: their rows, duplicates included
};

struct Node;
using Plan = std::shared_ptr<const Node>;
using Columns = std::vector<std::string>;

struct Node : std::enable_shared_from_this<Node> {
  Kind kind{};
  std::string name;  // of a column or a table
  std::int64_t value = 0;
  Columns columns;  // of the rows that it gives
  std::vector<Plan> operands;
};

// An expression may read the columns of its operator's inputs, and no others.
Plan column(std::string name);
Plan number(std::int64_t value);
Plan add(Plan left, Plan right);
Plan less(Plan left, Plan right);
Plan all(std::vector<Plan> conditions);

struct Output {
  std::string name;
  Plan value;
};

Plan scan(std::string table, Columns columns);
Plan filter(Plan input, Plan condition);
Plan project(Plan input, const std::vector<Output>& outputs);
// The two sides have no column name in common.
Plan join(Plan left, Plan right, Plan condition);
// There is at least one input, and all have the same columns.
Plan unite(std::vector<Plan> inputs);

// An operator on these operands. Only a projection is given its columns: the others derive theirs.
Plan make(Kind kind, std::vector<Plan> operands, Columns projected = {});

// Whether the plan's column at `index` is, unchanged, the column of that name in the input.
bool passes_through(const Node& plan, std::size_t index, std::size_t input);

}  // namespace query
