// Reads the S-expressions in which tests write their terms.
//
// A head may carry a type (`3:i8`, `convert:f64`) and a line (`+@12`). Before a term, `^` says that
// it has another user, and `?` that patterns may not look into it.
#pragma once

#include <cctype>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <graft/ir/kinds.hpp>
#include <graft/ir/scalar.hpp>

namespace support {

struct head {
  std::string text;
  std::optional<graft::scalar_type> type;
  std::optional<graft::scalar> number;
  int line = 0;
  bool applied = false;  // it stood in parentheses
  bool has_other_user = false;
  bool opaque = false;
};

inline graft::scalar_type parse_type(const std::string& text) {
  if (text == "bool") return graft::bool_type();
  const auto bits = static_cast<unsigned>(std::stoi(text.substr(1)));
  if (text[0] == 'f') return graft::float_type(bits);
  return text[0] == 'u' ? graft::uint_type(bits) : graft::int_type(bits);
}

inline void read_head(std::string word, head& out) {
  if (const auto at = word.find('@'); at != std::string::npos) {
    out.line = std::stoi(word.substr(at + 1));
    word.resize(at);
  }
  if (const auto colon = word.find(':'); colon != std::string::npos) {
    out.type = parse_type(word.substr(colon + 1));
    word.resize(colon);
  }
  if (word == "true" || word == "false") {
    out.number = graft::scalar::of(word == "true");
  } else if (std::isdigit(word[word[0] == '-' ? 1 : 0]) != 0) {
    out.number = word.find('.') == std::string::npos ? graft::scalar::of(std::stoll(word))
                                                     : graft::scalar::of(std::stod(word));
    if (out.type) out.number = out.number->to(*out.type).value();
  }
  out.text = std::move(word);
}

// `maker.make(head, operands)` makes each node.
template <class Maker>
typename Maker::node parse_next(Maker& maker, std::string_view& text) {
  const auto skip = [&](char wanted) {
    while (text.starts_with(' ')) text.remove_prefix(1);
    const bool found = text.starts_with(wanted);
    if (found) text.remove_prefix(1);
    return found;
  };
  head own;
  own.has_other_user = skip('^');
  own.opaque = skip('?');
  own.applied = skip('(');
  const std::string_view word = text.substr(0, text.find_first_of(" ()"));
  if (word.empty()) throw std::invalid_argument("a test term is malformed");
  text.remove_prefix(word.size());
  read_head(std::string(word), own);
  std::vector<typename Maker::node> operands;
  while (own.applied && !skip(')')) operands.push_back(parse_next(maker, text));
  return maker.make(own, std::move(operands));
}

template <class Maker>
typename Maker::node parse(Maker& maker, std::string_view text) {
  return parse_next(maker, text);
}

// The entry in a table of kinds for the operator with this name.
template <class Kinds>
std::size_t kind_named(std::string_view name) {
  using table = graft::detail::kind_table<Kinds>;
  for (std::size_t index = 0; index < table::size; ++index) {
    if (table::symbols[index]->name == name) return index;
  }
  throw std::invalid_argument("the test IR has no operator " + std::string(name));
}

}  // namespace support
