// Terms as Graphviz DOT.
#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>

#include <boost/locale/utf.hpp>

#include <graft/ir/print.hpp>
#include <graft/ir/walk.hpp>

namespace graft {
namespace detail::check {

// Labels are shown letter for letter: Graphviz would read escapes and entities in them. It takes
// only UTF-8, so any other byte is shown as in `\xff`.
inline void append_dot_node(std::string& out, std::size_t id, std::string_view label,
                            std::string_view attributes = {}) {
  detail::append_digits(out += "  n", id);
  out += " [label=\"";
  namespace utf = boost::locale::utf;
  while (!label.empty()) {
    const char letter = label[0];
    const auto byte = static_cast<unsigned char>(letter);
    auto end = label.begin();
    const bool is_valid = utf::is_valid_codepoint(utf::utf_traits<char>::decode(end, label.end()));
    const auto length = static_cast<std::size_t>(is_valid ? end - label.begin() : 1);
    if (letter == '"' || letter == '\\') out += '\\';
    if (!is_valid) {
      constexpr std::string_view hex = "0123456789abcdef";
      out.append("\\\\x").append({hex[byte / 16U], hex[byte % 16U]});
    } else if (letter == '\n') {
      out += "\\n";
    } else if (letter == '&') {
      out += "&amp;";
    } else {
      out += byte < ' ' ? " " : label.substr(0, length);
    }
    label.remove_prefix(length);
  }
  out.append("\"").append(attributes) += "];\n";
}

inline void append_dot_edge(std::string& out, std::size_t from, std::size_t to) {
  detail::append_digits(out += "  n", from);
  detail::append_digits(out += " -> n", to);
  out += ";\n";
}

}  // namespace detail::check

/// Operands are drawn from left to right. On an IR with identity, a shared node is drawn once.
template <class Node, readable_ir Ir = ir_traits<Node>>
std::string to_dot(const Node& root, const Ir& ir = {}) {
  std::string out = "digraph term {\n  ordering=out;\n";
  std::size_t count = 0;
  const auto draw = [&](view_t<Ir> view, std::span<std::size_t> operands) {
    std::string label;
    detail::append_head(label, ir, view);
    detail::check::append_dot_node(out, count, label);
    for (const std::size_t operand : operands) detail::check::append_dot_edge(out, count, operand);
    return count++;
  };
  graft::fold_up<std::size_t>(root, draw, ir);
  return out += "}\n";
}

}  // namespace graft
