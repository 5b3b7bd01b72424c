#include "query/plan.hpp"

#include <utility>

namespace query {
namespace {

Plan leaf(Kind kind, std::string name, std::int64_t value, Columns columns) {
  auto made = std::make_shared<Node>();
  made->kind = kind;
  made->name = std::move(name);
  made->value = value;
  made->columns = std::move(columns);
  return made;
}

}  // namespace

Plan make(Kind kind, std::vector<Plan> operands, Columns projected) {
  auto made = std::make_shared<Node>();
  made->kind = kind;
  if (kind == Kind::project) made->columns = std::move(projected);
  if (kind == Kind::filter || kind == Kind::unite || kind == Kind::join)
    made->columns = operands[0]->columns;
  if (kind == Kind::join) {
    for (const std::string& name : operands[1]->columns) made->columns.push_back(name);
  }
  made->operands = std::move(operands);
  return made;
}

Plan column(std::string name) { return leaf(Kind::column, std::move(name), 0, {}); }
Plan number(std::int64_t value) { return leaf(Kind::number, "", value, {}); }
Plan add(Plan left, Plan right) { return make(Kind::add, {std::move(left), std::move(right)}); }
Plan less(Plan left, Plan right) { return make(Kind::less, {std::move(left), std::move(right)}); }
Plan all(std::vector<Plan> conditions) { return make(Kind::all, std::move(conditions)); }

Plan scan(std::string table, Columns columns) {
  return leaf(Kind::scan, std::move(table), 0, std::move(columns));
}

Plan filter(Plan input, Plan condition) {
  return make(Kind::filter, {std::move(input), std::move(condition)});
}

Plan project(Plan input, const std::vector<Output>& outputs) {
  std::vector<Plan> operands{std::move(input)};
  Columns names;
  for (const Output& output : outputs) {
    names.push_back(output.name);
    operands.push_back(output.value);
  }
  return make(Kind::project, std::move(operands), std::move(names));
}

Plan join(Plan left, Plan right, Plan condition) {
  return make(Kind::join, {std::move(left), std::move(right), std::move(condition)});
}

Plan unite(std::vector<Plan> inputs) { return make(Kind::unite, std::move(inputs)); }

bool passes_through(const Node& plan, std::size_t index, std::size_t input) {
  if (plan.kind == Kind::join) return (index < plan.operands[0]->columns.size()) == (input == 0);
  if (plan.kind != Kind::project) return true;
  const Node& value = *plan.operands[1 + index];
  return value.kind == Kind::column && value.name == plan.columns[index];
}

}  // namespace query
