// Terms as Graphviz DOT.
#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>

#include <graft/ir/print.hpp>
#include <graft/ir/walk.hpp>

namespace graft {
namespace detail::check {

// Labels are shown letter for letter: Graphviz would read escapes and entities in them.
inline void append_dot_node(std::string& out, std::size_t id, std::string_view label,
                            std::string_view attributes = {}) {
  detail::append_digits(out += "  n", id);
  out += " [label=\"";
  for (const char letter : label) {
    if (letter == '"' || letter == '\\') out += '\\';
    if (letter == '\n') {
      out += "\\n";
    } else if (letter == '&') {
      out += "&amp;";
    } else {
      out += static_cast<unsigned char>(letter) < ' ' ? ' ' : letter;
    }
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
