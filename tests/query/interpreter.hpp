// What a plan means, by the definition: nested loops over rows that are maps from names to values.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "query/plan.hpp"

namespace query_tests {

using Row = std::map<std::string, std::int64_t>;
using Table = std::vector<Row>;
using Database = std::map<std::string, Table>;

// Throws if the expression reads a column that the row lacks.
inline std::int64_t evaluate(const query::Plan& expression, const Row& row) {
  using query::Kind;
  const std::vector<query::Plan>& operands = expression->operands;
  switch (expression->kind) {
    case Kind::column:
      return row.at(expression->name);
    case Kind::add:
      return evaluate(operands[0], row) + evaluate(operands[1], row);
    case Kind::less:
      return evaluate(operands[0], row) < evaluate(operands[1], row) ? 1 : 0;
    case Kind::all: {
      bool holds = true;
      for (const query::Plan& condition : operands) holds &= evaluate(condition, row) != 0;
      return holds ? 1 : 0;
    }
    default:
      return expression->value;
  }
}

inline Table run(const query::Plan& plan, const Database& database) {
  using query::Kind;
  if (plan->kind == Kind::scan) return database.at(plan->name);
  const std::vector<query::Plan>& operands = plan->operands;
  Table rows;
  if (plan->kind == Kind::unite) {
    for (const query::Plan& input : operands) {
      for (const Row& row : run(input, database)) rows.push_back(row);
    }
    return rows;
  }
  for (const Row& row : run(operands[0], database)) {
    if (plan->kind == Kind::filter) {
      if (evaluate(operands[1], row) != 0) rows.push_back(row);
    } else if (plan->kind == Kind::project) {
      Row& projected = rows.emplace_back();
      for (std::size_t i = 0; i < plan->columns.size(); ++i)
        projected[plan->columns[i]] = evaluate(operands[1 + i], row);
    } else {
      for (Row both : run(operands[1], database)) {
        both.insert(row.begin(), row.end());
        if (evaluate(operands[2], both) != 0) rows.push_back(both);
      }
    }
  }
  return rows;
}

}  // namespace query_tests
