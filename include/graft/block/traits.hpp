// How an IR of statement lists is plugged in; docs/reference.md has every hook and its default.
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

template <class Ir>
concept reads_matches = requires(const Ir& ir, const statement_t<Ir>& statement, std::size_t i) {
  { ir.case_value(statement, i, i) } -> std::convertible_to<std::optional<scalar>>;
  { ir.sort_of(statement) } -> std::same_as<match_sort>;
};

template <class Ir>
concept reads_conditions = requires(const Ir& ir, const statement_t<Ir>& statement) {
  { ir.condition(statement) } -> std::convertible_to<std::size_t>;
};

// One or the other must be there, so that a misspelt hook is no miscompile.
template <class Ir>
concept states_consumption =
    requires { requires Ir::pure; } || requires(const Ir& ir, const statement_t<Ir>& statement) {
      { ir.consumes(statement, std::size_t{}) } -> std::convertible_to<bool>;
    };

}  // namespace detail

/// Read: enough for dependencies and free names.
template <class Ir>
concept readable_block_ir =
    requires(const Ir& ir, const statement_t<Ir>& statement, const block_t<Ir>& block,
             const binding_t<Ir>& binding, const atom_t<Ir>& atom) {
      typename Ir::kinds;
      ir.kind(statement);
      { ir.pattern(statement) } -> detail::list_of<binding_t<Ir>>;
      { ir.operands(statement) } -> detail::list_of<atom_t<Ir>>;
      { ir.blocks(statement) } -> detail::list_of<block_t<Ir>>;
      { ir.parameters(block) } -> detail::list_of<binding_t<Ir>>;
      { ir.statements(block) } -> detail::list_of<statement_t<Ir>>;
      { ir.results(block) } -> detail::list_of<atom_t<Ir>>;
      { ir.bound_name(binding) } -> std::convertible_to<name_t<Ir>>;
      { ir.name_of(atom) } -> std::convertible_to<std::optional<name_t<Ir>>>;
    } &&
    (std::integral<name_t<Ir>> || std::is_enum_v<name_t<Ir>>) && std::semiregular<atom_t<Ir>>;

/// Build: enough for the engine and the standard rules.
template <class Ir>
concept buildable_block_ir =
    readable_block_ir<Ir> &&
    requires(const Ir& ir, const statement_t<Ir>& statement, const binding_t<Ir>& binding,
             const atom_t<Ir>& atom, name_t<Ir> name, const std::vector<atom_t<Ir>>& annotation) {
      { ir.value_of(atom) } -> std::convertible_to<scalar>;
      { ir.type_of(binding) } -> std::convertible_to<std::optional<scalar_type>>;
      { ir.is_safe(statement) } -> std::convertible_to<bool>;
      { ir.make_atom(name) } -> std::convertible_to<atom_t<Ir>>;
      { ir.make_constant(scalar{}) } -> std::convertible_to<atom_t<Ir>>;
      { ir.make_binding(name, scalar_type{}) } -> std::convertible_to<binding_t<Ir>>;
      { ir.rebind(binding, name, annotation) } -> std::convertible_to<binding_t<Ir>>;
      { ir.build(ir.kind(statement), statement_parts<Ir>{}) } -> std::same_as<statement_t<Ir>>;
      { ir.rebuild(statement, statement_parts<Ir>{}) } -> std::same_as<statement_t<Ir>>;
      { ir.make_block(block_parts<Ir>{}) } -> std::same_as<block_t<Ir>>;
      { ir.fresh_name(std::string_view{}) } -> std::convertible_to<name_t<Ir>>;
      ir.rollback(ir.checkpoint());
    } &&
    detail::states_consumption<Ir> && detail::lists<Ir, ops::atom> &&
    (!detail::lists<Ir, ops::match> || detail::reads_matches<Ir>) &&
    (!detail::lists<Ir, ops::while_loop> || detail::reads_conditions<Ir>);

/// Memory: `is_memory` and `placement_of`, with allocations, array copies and products.
template <class Ir>
concept memory_block_ir = buildable_block_ir<Ir> &&
                          requires(const Ir& ir, const binding_t<Ir>& binding) {
                            { ir.is_memory(binding) } -> std::convertible_to<bool>;
                            {
                              ir.placement_of(binding)
                            } -> std::same_as<std::optional<placement<Ir>>>;
                          } && detail::lists<Ir, ops::alloc> && detail::lists<Ir, ops::copy> &&
                          detail::lists<Ir, ops::mul>;

}  // namespace graft::block
