// Whether a statement can fail, and whether it is worth computing on the off chance.
#pragma once

#include <cstddef>
#include <optional>

#include <graft/block/detail/walk.hpp>

namespace graft::block {
namespace detail {

template <class Ir>
bool is_safe_itself(const Ir& ir, const statement_t<Ir>& statement) {
  if (is<ops::atom, ops::match, ops::counted_loop, ops::total_div, ops::total_mod>(ir, statement)) {
    return true;
  }
  // A loop that may never end is no better than one that fails.
  if (is<ops::assertion, ops::while_loop>(ir, statement)) return false;
  if (is<ops::alloc>(ir, statement)) {
    const std::optional<scalar> size = constant_of(ir, ir.operands(statement)[0]);
    return size && size->bits >= 0;
  }
  if (is<ops::div, ops::mod>(ir, statement)) {
    const std::optional<scalar> divisor = constant_of(ir, ir.operands(statement)[1]);
    // The least integer over -1 overflows.
    return divisor && divisor->bits != 0 && divisor->bits != -1;
  }
  return ir.is_safe(statement);
}

template <class Ir>
bool is_cheap_itself(const Ir& ir, const statement_t<Ir>& statement) {
  if (is<ops::atom, ops::match>(ir, statement)) return true;
  if (is<ops::copy>(ir, statement) || detail::has_blocks(ir, statement)) return false;
  if constexpr (requires { ir.is_cheap(statement); }) {
    return ir.is_cheap(statement);
  } else {
    return binds_only_scalars(ir, statement);
  }
}

template <class Ir>
bool consumes_anything(const Ir& ir, const statement_t<Ir>& statement) {
  return !holds_throughout(ir, statement, [&](const statement_t<Ir>& part) {
    for (std::size_t i = 0; i < ir.operands(part).size(); ++i) {
      if (detail::consumes(ir, part, i)) return false;
    }
    return true;
  });
}

}  // namespace detail

/// Neither the statement nor any within it can fail. The IR is asked about each operation whose
/// tag does not settle that.
template <buildable_block_ir Ir>
bool is_safe(const statement_t<Ir>& statement, const Ir& ir) {
  return detail::holds_throughout(
      ir, statement, [&](const statement_t<Ir>& part) { return detail::is_safe_itself(ir, part); });
}

/// It holds no loop, kernel or array copy, and nothing that the IR calls costly.
template <buildable_block_ir Ir>
bool is_cheap(const statement_t<Ir>& statement, const Ir& ir) {
  return detail::holds_throughout(ir, statement, [&](const statement_t<Ir>& part) {
    return detail::is_cheap_itself(ir, part);
  });
}

}  // namespace graft::block
