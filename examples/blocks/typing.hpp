// The types that operations take and give. The parser infers with them, and the checker checks.
// Sizes are no part of this: the interpreter tests those.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "blocks/ir.hpp"

namespace blocks {

struct Typed {
  std::vector<Type> types;
  std::string error{};  // empty if all is well
};

class Typing {
 public:
  void declare(const Binding& bound);
  Type type_of(const Atom& atom) const;

  // For the statement's block at this position. It needs only the operands so far.
  Typed parameters(const StatementNode& statement, std::size_t position) const;
  Typed results(const StatementNode& statement) const;

 private:
  std::vector<Type> types_;  // by name, without sizes and places
};

// Whether a value of the one type can have the other. New arrays may store any integer type.
bool fits(const Type& value, const Type& declared, bool is_new = false);

}  // namespace blocks
