// How an IR of statement lists is plugged in; docs/reference/block-hooks.md has every hook and its
// default.
//
// A statement has a pattern, operands and nested blocks. A block has parameters, statements and
// results. Both are immutable handles that are cheap to copy. A name is bound once in a program.
// Hooks that give a list may return any range with `size()` and `[]` that stays valid while more
// statements are built.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include <graft/block/ops.hpp>
#include <graft/ir/kinds.hpp>
#include <graft/ir/scalar.hpp>

namespace graft::block {

/// An integer or an enum.
template <class Ir>
using name_t = typename Ir::name;
/// A name or a constant.
template <class Ir>
using atom_t = typename Ir::atom;
/// A name with its annotation: an element of a pattern, or a parameter.
template <class Ir>
using binding_t = typename Ir::binding;
template <class Ir>
using statement_t = typename Ir::statement;
template <class Ir>
using block_t = typename Ir::block;

/// Blocks may nest this deep. Lists may have any length.
inline constexpr std::size_t max_nesting = 256;

/// Why an algorithm refused its input.
struct input_error {
  std::string message;
};

enum class match_sort : std::uint8_t {
  ordinary,
  equivalent,  ///< All branches compute the same.
  guard,       ///< Made by hoisting: the default gives dummy values.
};

/// What a statement does to the state that the program shares with the world. Each value allows
/// all that those before it do.
enum class effect : std::uint8_t { none, reads, writes };

/// What one case asks of each scrutinee; nothing stands for any value.
using case_values = std::vector<std::optional<scalar>>;

/// What `build` and `rebuild` make a statement of.
template <class Ir>
struct statement_parts {
  std::vector<binding_t<Ir>> pattern{};
  std::vector<atom_t<Ir>> operands{};
  std::vector<block_t<Ir>> blocks{};
  std::vector<name_t<Ir>> certificates{};
  std::vector<case_values> cases{};        ///< of a match
  match_sort sort = match_sort::ordinary;  ///< of a match
  std::size_t condition = 0;               ///< of a while loop: the position of that parameter
};

template <class Ir>
struct block_result {
  atom_t<Ir> value;
  std::vector<name_t<Ir>> certificates{};
};

/// What `make_block` makes a block of.
template <class Ir>
struct block_parts {
  std::vector<binding_t<Ir>> parameters{};
  std::vector<statement_t<Ir>> statements{};
  std::vector<block_result<Ir>> results{};
};

/// One input of an accumulator scope.
template <class Ir>
struct accumulator_input {
  std::vector<atom_t<Ir>> shape{};
  std::vector<atom_t<Ir>> arrays{};
  std::optional<block_t<Ir>> combine{};  ///< the operator, if there is one
  std::vector<atom_t<Ir>> neutrals{};
};

/// Where an array lives.
template <class Ir>
struct placement {
  name_t<Ir> memory;
  std::int64_t element_bytes;
  std::vector<atom_t<Ir>> dimensions{};
  std::vector<atom_t<Ir>> base{};    ///< the shape that the layout maps indices into
  std::vector<atom_t<Ir>> layout{};  ///< the rest of the layout: offsets, strides
};

/// How an IR's own operation uses its operands and its last block. All numbers are positions.
template <class Ir>
struct operation_uses {
  /// The parameter takes the operand's elements in order. The operand serves nothing else.
  struct input {
    std::size_t operand;
    std::size_t parameter;
  };
  /// The name collects the block's result for each element. The result serves nothing else.
  struct output {
    std::size_t result;
    std::size_t name;
  };
  std::vector<std::size_t> sizes{};  ///< the operands that are widths or dimensions
  std::vector<input> inputs{};
  std::vector<output> outputs{};
};

namespace detail {

template <class Range, class Element>
concept list_of = requires(const Range& range) {
  { range.size() } -> std::convertible_to<std::size_t>;
  { range[std::size_t{}] } -> std::convertible_to<Element>;
  range.begin() != range.end();
};

template <class Ir>
using kind_table = graft::detail::kind_table<typename Ir::kinds>;

// Whether the IR has statements with this tag.
template <class Ir, auto Op>
concept lists = kind_table<Ir>::index_of(Op.id) != kind_table<Ir>::size;

// One concept for each hook that a layer needs, so that an error can name the one that is missing.
#define GRAFT_BLOCK_HOOK(hook, call, ...)                                                         \
  template <class Ir>                                                                             \
  concept hook##_hook = requires(const Ir& ir, const statement_t<Ir>& statement,                  \
                                 const block_t<Ir>& block, const binding_t<Ir>& binding,          \
                                 const atom_t<Ir>& atom, name_t<Ir> name, std::size_t position) { \
    { call } -> __VA_ARGS__;                                                                      \
  }

template <class T>
concept anything = true;

GRAFT_BLOCK_HOOK(kind, ir.kind(statement), anything);
GRAFT_BLOCK_HOOK(pattern, ir.pattern(statement), list_of<binding_t<Ir>>);
GRAFT_BLOCK_HOOK(operands, ir.operands(statement), list_of<atom_t<Ir>>);
GRAFT_BLOCK_HOOK(blocks, ir.blocks(statement), list_of<block_t<Ir>>);
GRAFT_BLOCK_HOOK(parameters, ir.parameters(block), list_of<binding_t<Ir>>);
GRAFT_BLOCK_HOOK(statements, ir.statements(block), list_of<statement_t<Ir>>);
GRAFT_BLOCK_HOOK(results, ir.results(block), list_of<atom_t<Ir>>);
GRAFT_BLOCK_HOOK(bound_name, ir.bound_name(binding), std::convertible_to<name_t<Ir>>);
GRAFT_BLOCK_HOOK(name_of, ir.name_of(atom), std::convertible_to<std::optional<name_t<Ir>>>);

GRAFT_BLOCK_HOOK(value_of, ir.value_of(atom), std::convertible_to<scalar>);
GRAFT_BLOCK_HOOK(type_of, ir.type_of(binding), std::convertible_to<std::optional<scalar_type>>);
GRAFT_BLOCK_HOOK(is_safe, ir.is_safe(statement), std::convertible_to<bool>);
GRAFT_BLOCK_HOOK(make_atom, ir.make_atom(name), std::convertible_to<atom_t<Ir>>);
GRAFT_BLOCK_HOOK(make_constant, ir.make_constant(scalar{}), std::convertible_to<atom_t<Ir>>);
GRAFT_BLOCK_HOOK(make_binding, ir.make_binding(name, scalar_type{}),
                 std::convertible_to<binding_t<Ir>>);
GRAFT_BLOCK_HOOK(rebind, ir.rebind(binding, name, std::declval<const std::vector<atom_t<Ir>>&>()),
                 std::convertible_to<binding_t<Ir>>);
GRAFT_BLOCK_HOOK(build, ir.build(ir.kind(statement), statement_parts<Ir>{}),
                 std::same_as<statement_t<Ir>>);
GRAFT_BLOCK_HOOK(rebuild, ir.rebuild(statement, statement_parts<Ir>{}),
                 std::same_as<statement_t<Ir>>);
GRAFT_BLOCK_HOOK(make_block, ir.make_block(block_parts<Ir>{}), std::same_as<block_t<Ir>>);
GRAFT_BLOCK_HOOK(fresh_name, ir.fresh_name(std::string_view{}), std::convertible_to<name_t<Ir>>);
GRAFT_BLOCK_HOOK(checkpoint, ir.checkpoint(), anything);
GRAFT_BLOCK_HOOK(rollback, ir.rollback(ir.checkpoint()), anything);
GRAFT_BLOCK_HOOK(consumes, ir.consumes(statement, position), std::convertible_to<bool>);
GRAFT_BLOCK_HOOK(case_value, ir.case_value(statement, position, position),
                 std::convertible_to<std::optional<scalar>>);
GRAFT_BLOCK_HOOK(sort_of, ir.sort_of(statement), std::same_as<match_sort>);
GRAFT_BLOCK_HOOK(condition, ir.condition(statement), std::convertible_to<std::size_t>);

GRAFT_BLOCK_HOOK(is_memory, ir.is_memory(binding), std::convertible_to<bool>);
GRAFT_BLOCK_HOOK(placement_of, ir.placement_of(binding),
                 std::same_as<std::optional<placement<Ir>>>);
GRAFT_BLOCK_HOOK(same_operation, ir.same_operation(statement, statement),
                 std::convertible_to<bool>);
#undef GRAFT_BLOCK_HOOK

template <class Ir>
concept has_block_types = requires {
  typename Ir::name;
  typename Ir::atom;
  typename Ir::binding;
  typename Ir::statement;
  typename Ir::block;
  typename Ir::kinds;
};

template <class Ir>
concept has_plain_names =
    (std::integral<name_t<Ir>> || std::is_enum_v<name_t<Ir>>) && std::semiregular<atom_t<Ir>>;

// One or the other must be there, so that a misspelt hook is no miscompile.
template <class Ir>
concept states_consumption = requires { requires Ir::pure; } || consumes_hook<Ir>;

}  // namespace detail

/// Read: enough for dependencies and free names.
template <class Ir>
concept readable_block_ir =
    detail::has_block_types<Ir> && detail::has_plain_names<Ir> && detail::kind_hook<Ir> &&
    detail::pattern_hook<Ir> && detail::operands_hook<Ir> && detail::blocks_hook<Ir> &&
    detail::parameters_hook<Ir> && detail::statements_hook<Ir> && detail::results_hook<Ir> &&
    detail::bound_name_hook<Ir> && detail::name_of_hook<Ir>;

/// Build: enough for the engine and the standard rules.
template <class Ir>
concept buildable_block_ir =
    readable_block_ir<Ir> && detail::value_of_hook<Ir> && detail::type_of_hook<Ir> &&
    detail::is_safe_hook<Ir> && detail::make_atom_hook<Ir> && detail::make_constant_hook<Ir> &&
    detail::make_binding_hook<Ir> && detail::rebind_hook<Ir> && detail::build_hook<Ir> &&
    detail::rebuild_hook<Ir> && detail::make_block_hook<Ir> && detail::fresh_name_hook<Ir> &&
    detail::rollback_hook<Ir> && detail::states_consumption<Ir> && detail::lists<Ir, ops::atom> &&
    (!detail::lists<Ir, ops::match> || (detail::case_value_hook<Ir> && detail::sort_of_hook<Ir>)) &&
    (!detail::lists<Ir, ops::while_loop> || detail::condition_hook<Ir>);

/// Memory: `is_memory` and `placement_of`, with allocations, array copies and products.
template <class Ir>
concept memory_block_ir =
    buildable_block_ir<Ir> && detail::is_memory_hook<Ir> && detail::placement_of_hook<Ir> &&
    detail::lists<Ir, ops::alloc> && detail::lists<Ir, ops::copy> && detail::lists<Ir, ops::mul>;

}  // namespace graft::block
