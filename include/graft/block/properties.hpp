// Whether a statement can fail, and whether it is worth computing on the off chance.
#pragma once

#include <cstddef>
#include <optional>

#include <graft/block/detail/walk.hpp>
#include <graft/block/effects.hpp>
#include <graft/block/symbols.hpp>

namespace graft::block {
namespace detail {

// Whether the operation cannot fail, given operands of the right shapes.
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
bool consumes_an_operand(const Ir& ir, const statement_t<Ir>& statement) {
  for (std::size_t i = 0; i < ir.operands(statement).size(); ++i) {
    if (detail::consumes(ir, statement, i)) return true;
  }
  return false;
}

template <class Ir>
std::optional<atom_t<Ir>> length_of(const symbol_table<Ir>& symbols,
                                    [[maybe_unused]] const atom_t<Ir>& array) {
  if constexpr (requires { symbols.traits().length_of(array, symbols); }) {
    return symbols.traits().length_of(array, symbols);
  } else {
    return std::nullopt;
  }
}

// Whether it is `xs[i]` in a loop whose index `i` runs up to the length of `xs`.
template <class Ir>
bool indexes_in_range(const symbol_table<Ir>& symbols, const statement_t<Ir>& statement) {
  const Ir& ir = symbols.traits();
  const auto& operands = ir.operands(statement);
  if (!is<ops::index>(ir, statement) || operands.size() != 2) return false;
  const std::optional<name_t<Ir>> index = ir.name_of(operands[1]);
  const atom_t<Ir>* trips = index ? symbols.trip_count(*index) : nullptr;
  const auto length = trips != nullptr ? detail::length_of(symbols, operands[0]) : std::nullopt;
  return length && same_atom(ir, *trips, *length);
}

template <class Ir>
concept checks_shapes =
    requires(const Ir& ir, const statement_t<Ir>& statement, const symbol_table<Ir>& symbols) {
      ir.shapes_hold(statement, symbols);
    };

// The table must also have the names that the statement's own blocks bind.
template <class Ir>
bool own_shapes_hold(const symbol_table<Ir>& symbols, const statement_t<Ir>& statement) {
  if constexpr (checks_shapes<Ir>) {
    return symbols.traits().shapes_hold(statement, symbols);
  } else {
    return true;
  }
}

template <class Ir>
void define_block(symbol_table<Ir>& symbols, const block_t<Ir>& block) {
  for (const auto& parameter : symbols.traits().parameters(block)) symbols.declare(parameter);
  for (const auto& statement : symbols.traits().statements(block)) symbols.define(statement);
}

// Whether the widths and annotations of the statement itself hold, whatever the values in scope.
template <class Ir>
bool shapes_hold(const symbol_table<Ir>& symbols, const statement_t<Ir>& statement) {
  if (!checks_shapes<Ir>) return true;
  symbol_table<Ir> within(symbols.traits());
  symbol_access::extend(within, symbols);
  for (const auto& block : symbols.traits().blocks(statement)) define_block(within, block);
  return own_shapes_hold(within, statement);
}

// Whether no statement within this one can fail.
template <class Ir>
bool has_safe_blocks(const symbol_table<Ir>& symbols, const statement_t<Ir>& statement) {
  const Ir& ir = symbols.traits();
  symbol_table<Ir> within(ir);
  symbol_access::extend(within, symbols);
  if constexpr (checks_shapes<Ir>) {
    for_each_block(ir, ir.blocks(statement), [&](const block_t<Ir>& block, std::size_t /*depth*/) {
      define_block(within, block);
    });
  }
  const auto is_safe = [&](const statement_t<Ir>& part) {
    return is_safe_itself(ir, part) && own_shapes_hold(within, part);
  };
  for (const auto& block : ir.blocks(statement)) {
    for (const auto& inner : ir.statements(block)) {
      if (!holds_throughout(ir, inner, is_safe)) return false;
    }
  }
  return true;
}

}  // namespace detail

/// Neither the statement nor any within it can fail, whatever the values of the names in scope.
/// The IR is asked about each operation whose tag does not settle that, and about shapes.
template <buildable_block_ir Ir>
bool is_safe(const statement_t<Ir>& statement, const symbol_table<Ir>& symbols) {
  return detail::is_safe_itself(symbols.traits(), statement) &&
         detail::shapes_hold(symbols, statement) && detail::has_safe_blocks(symbols, statement);
}

/// The same, with nothing known of the names in scope.
template <buildable_block_ir Ir>
bool is_safe(const statement_t<Ir>& statement, const Ir& ir) {
  return block::is_safe(statement, symbol_table<Ir>(ir));
}

/// It holds no loop, kernel or array copy, and nothing that the IR calls costly.
template <buildable_block_ir Ir>
bool is_cheap(const statement_t<Ir>& statement, const Ir& ir) {
  return detail::holds_throughout(ir, statement, [&](const statement_t<Ir>& part) {
    return detail::is_cheap_itself(ir, part);
  });
}

}  // namespace graft::block
