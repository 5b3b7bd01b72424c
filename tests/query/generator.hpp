// Random plans with their tables. There are few names, so projections often reuse or swap them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "query/interpreter.hpp"
#include "support/random.hpp"

namespace query_tests {

class generator {
 public:
  explicit generator(std::uint64_t seed) : random_(seed) {}

  query::Plan plan(const query::Columns& columns, int depth) {
    if (depth == 0) return table(columns);
    switch (random_.below(6)) {
      case 0:
        return projection(columns, depth);
      case 1:
        return columns.size() < 2 ? table(columns) : joined(columns, depth);
      case 2: {
        std::vector<query::Plan> inputs(1 + random_.below(3));
        for (query::Plan& input : inputs) input = plan(columns, depth - 1);
        return query::unite(inputs);
      }
      default: {
        const query::Plan input = plan(columns, depth - 1);
        return query::filter(input, condition(columns, 2));
      }
    }
  }

  const Database& database() const { return database_; }

 private:
  query::Plan table(const query::Columns& columns) {
    const std::string name = "t" + std::to_string(database_.size());
    for (Row& row : database_[name] = Table(1 + random_.below(3))) {
      for (const std::string& column : columns) row[column] = random_.between(0, 3);
    }
    return query::scan(name, columns);
  }

  query::Plan projection(const query::Columns& columns, int depth) {
    query::Columns below = columns;
    if (random_.one_in(2)) below[random_.below(below.size())] += "'";
    std::vector<query::Output> outputs;
    outputs.reserve(columns.size());
    for (std::size_t i = 0; i < columns.size(); ++i)
      outputs.push_back({columns[i], random_.one_in(2) ? query::column(below[i]) : value(below)});
    return query::project(plan(below, depth - 1), outputs);
  }

  query::Plan joined(const query::Columns& columns, int depth) {
    const auto middle = columns.begin() + random_.between(1, static_cast<int>(columns.size()) - 1);
    const query::Plan left = plan({columns.begin(), middle}, depth - 1);
    const query::Plan right = plan({middle, columns.end()}, depth - 1);
    return query::join(left, right, condition(columns, 1));
  }

  query::Plan value(const query::Columns& columns) {
    if (random_.one_in(4)) return query::number(random_.between(0, 3));
    const query::Plan read = query::column(random_.pick(columns));
    return random_.one_in(4) ? query::add(read, value(columns)) : read;
  }

  query::Plan condition(const query::Columns& columns, int depth) {
    if (depth > 0 && random_.one_in(3)) {
      std::vector<query::Plan> parts(random_.below(4));
      for (query::Plan& part : parts) part = condition(columns, depth - 1);
      return query::all(parts);
    }
    // Mostly true, so that rows are left to compare.
    const query::Plan small = value(columns);
    return query::less(small, random_.one_in(3) ? query::add(value(columns), query::number(2))
                                                : query::number(random_.between(2, 4)));
  }

  support::random random_;
  Database database_;
};

}  // namespace query_tests
