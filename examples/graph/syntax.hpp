// The text of a program as a tree, before names and types are looked at.
#pragma once

#include <cstddef>
#include <deque>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace cps {

struct location {
  std::size_t line = 1;
  std::size_t column = 1;
};

struct located_error {
  location where;
  std::string cause;
};

enum class form {
  name,
  number,
  placeholder,
  parameters,  // `params` or `params(f)`; the text is the name in the brackets
  list,        // in round brackets
  projection,  // the text is the index
  selection,
  call,
  binary,
  continuation_type,
  function_type,
  array_type,
  index_type,
};

struct syntax {
  form shape;
  location where;
  std::string_view text;
  std::vector<const syntax*> parts{};
  std::string_view label{};  // of a parameter or a component of a type
  std::size_t height = 1;
};

struct definition {
  std::string_view name;
  location where;
  bool exported = false;
  const syntax* parameters = nullptr;  // null if this names a value
  const syntax* result = nullptr;      // null for a continuation
  const syntax* body = nullptr;        // null for a declaration
};

// Refers to the text that it was read from.
struct syntax_tree {
  std::deque<syntax> nodes;
  std::vector<definition> definitions;
  std::optional<located_error> error;
};

// Words that cannot name a function, a value or a parameter.
bool is_reserved(std::string_view word);

syntax_tree read_syntax(std::string_view text);

}  // namespace cps
