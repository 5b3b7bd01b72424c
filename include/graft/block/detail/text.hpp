// A statement as text, for traces and error messages.
#pragma once

#include <optional>
#include <string>

#include <graft/block/detail/read.hpp>
#include <graft/ir/print.hpp>

namespace graft::block::detail {

template <class Ir>
void append_atom(std::string& out, const Ir& ir, const atom_t<Ir>& atom) {
  if (const std::optional<name_t<Ir>> name = ir.name_of(atom)) {
    out += detail::name_text(ir, *name);
  } else if constexpr (requires { scalar{ir.value_of(atom)}; }) {
    graft::detail::append_scalar(out, ir.value_of(atom));
  } else {
    out += "constant";
  }
}

// Without the IR's own printer: `v3 = (+ v1 2)`, with `{...}` for each nested block.
template <class Ir>
std::string statement_text(const Ir& ir, const statement_t<Ir>& statement) {
  if constexpr (requires { ir.text(statement); }) {
    return std::string(ir.text(statement));
  } else {
    std::string out;
    for (const name_t<Ir> name : detail::certificates(ir, statement)) {
      out += '#' + detail::name_text(ir, name) + ' ';
    }
    for (const auto& binding : ir.pattern(statement)) {
      out += detail::name_text(ir, ir.bound_name(binding)) + ' ';
    }
    out.append("= (").append(kind_table<Ir>::symbols[detail::kind_index(ir, statement)]->name);
    for (const auto& atom : ir.operands(statement)) append_atom(out += ' ', ir, atom);
    for (std::size_t i = 0; i < ir.blocks(statement).size(); ++i) out += " {...}";
    return out + ')';
  }
}

}  // namespace graft::block::detail
