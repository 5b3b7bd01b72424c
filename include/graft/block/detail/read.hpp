// Reading statements through traits, with the default of every optional hook filled in.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include <graft/block/traits.hpp>

namespace graft::block::detail {

// The position of the statement's entry in `kinds`; their number if it has none.
template <class Ir>
std::size_t kind_index(const Ir& ir, const statement_t<Ir>& statement) {
  using table = kind_table<Ir>;
  static_assert(
      !table::by_value.any_test,
      "graft: statement kinds cannot use `kind_if`: tell them apart in `kind(statement)`");
  const auto value = static_cast<std::uint32_t>(ir.kind(statement));
  if constexpr (table::dense) {
    return value < table::value_limit ? table::by_value.entries[value] : table::size;
  } else {
    return table::index_of_value(value);
  }
}

template <auto... Ops, class Ir>
bool is(const Ir& ir, const statement_t<Ir>& statement) {
  const std::uint64_t id = kind_table<Ir>::ids[detail::kind_index(ir, statement)];
  return ((id == Ops.id) || ...);
}

template <class Ir>
bool is_loop(const Ir& ir, const statement_t<Ir>& statement) {
  return is<ops::counted_loop, ops::while_loop>(ir, statement);
}

// The lists that hooks return need not have `empty()`.
template <class Range>
bool is_empty(const Range& range) {
  return !(range.begin() != range.end());
}

template <class Ir>
bool has_blocks(const Ir& ir, const statement_t<Ir>& statement) {
  return !detail::is_empty(ir.blocks(statement));
}

template <class Ir>
decltype(auto) certificates(const Ir& ir, const statement_t<Ir>& statement) {
  if constexpr (requires { ir.certificates(statement); }) {
    return ir.certificates(statement);
  } else {
    return std::span<const name_t<Ir>>{};
  }
}

template <class Ir>
decltype(auto) result_certificates(const Ir& ir, const block_t<Ir>& block,
                                   [[maybe_unused]] std::size_t position) {
  if constexpr (requires { ir.result_certificates(block, position); }) {
    return ir.result_certificates(block, position);
  } else {
    return std::span<const name_t<Ir>>{};
  }
}

template <class Ir>
decltype(auto) annotation(const Ir& ir, const binding_t<Ir>& binding) {
  if constexpr (requires { ir.annotation(binding); }) {
    return ir.annotation(binding);
  } else {
    return std::span<const atom_t<Ir>>{};
  }
}

template <class Ir>
bool consumes(const Ir& ir, const statement_t<Ir>& statement,
              [[maybe_unused]] std::size_t operand) {
  if constexpr (requires { ir.consumes(statement, operand); }) {
    return ir.consumes(statement, operand);
  } else {
    return false;
  }
}

template <class Ir>
concept has_effects =
    requires(const Ir& ir, const statement_t<Ir>& statement) { ir.effect_of(statement); };

// That of the operation itself, whatever its blocks do.
template <class Ir>
effect own_effect(const Ir& ir, const statement_t<Ir>& statement) {
  if constexpr (has_effects<Ir>) {
    static_assert(std::same_as<decltype(ir.effect_of(statement)), effect>,
                  "graft: `effect_of(statement)` must return a `graft::block::effect`");
    if (!is<ops::atom, ops::match, ops::counted_loop, ops::while_loop>(ir, statement)) {
      return ir.effect_of(statement);
    }
  }
  return effect::none;
}

template <class Ir>
auto uses_of(const Ir& ir, const statement_t<Ir>& statement) {
  if constexpr (requires { ir.uses_of(statement)->inputs; }) {
    return ir.uses_of(statement);
  } else {
    return std::optional<operation_uses<Ir>>();
  }
}

template <class Ir>
bool is_kernel(const Ir& ir, const statement_t<Ir>& statement) {
  if constexpr (requires { ir.is_kernel(statement); }) {
    return ir.is_kernel(statement);
  } else {
    return false;
  }
}

template <class Ir>
match_sort sort_of(const Ir& ir, const statement_t<Ir>& match) {
  if constexpr (sort_of_hook<Ir>) {
    return ir.sort_of(match);
  } else {
    return match_sort::ordinary;
  }
}

template <class Ir>
std::optional<scalar> case_value(const Ir& ir, const statement_t<Ir>& match,
                                 [[maybe_unused]] std::size_t branch,
                                 [[maybe_unused]] std::size_t scrutinee) {
  if constexpr (case_value_hook<Ir>) {
    return ir.case_value(match, branch, scrutinee);
  } else {
    return std::nullopt;
  }
}

// The position of the parameter that a while loop tests; nothing for other statements.
template <class Ir>
std::optional<std::size_t> condition(const Ir& ir, const statement_t<Ir>& statement) {
  if constexpr (condition_hook<Ir>) {
    if (is<ops::while_loop>(ir, statement)) return ir.condition(statement);
  }
  return std::nullopt;
}

// The memory block that an array's annotation names.
template <class Ir>
std::optional<name_t<Ir>> memory_of(const Ir& ir, const binding_t<Ir>& binding) {
  if constexpr (requires { ir.placement_of(binding); }) {
    if (const auto placed = ir.placement_of(binding)) return placed->memory;
  }
  return std::nullopt;
}

template <class Ir>
bool is_memory(const Ir& ir, const binding_t<Ir>& binding) {
  if constexpr (is_memory_hook<Ir>) {
    return ir.is_memory(binding);
  } else {
    return false;
  }
}

template <class Ir>
std::optional<scalar> constant_of(const Ir& ir, const atom_t<Ir>& atom) {
  if (ir.name_of(atom)) return std::nullopt;
  return ir.value_of(atom);
}

template <class Ir>
bool same_atom(const Ir& ir, const atom_t<Ir>& first, const atom_t<Ir>& second) {
  const std::optional<name_t<Ir>> name = ir.name_of(first);
  return name == ir.name_of(second) && (name || ir.value_of(first) == ir.value_of(second));
}

template <class Ir>
bool binds_only_scalars(const Ir& ir, const statement_t<Ir>& statement) {
  for (const auto& binding : ir.pattern(statement)) {
    if (!ir.type_of(binding)) return false;
  }
  return true;
}

template <class Ir>
std::string name_text(const Ir& ir, name_t<Ir> name) {
  if constexpr (requires { ir.name_text(name); }) {
    return std::string(ir.name_text(name));
  } else {
    return 'v' + std::to_string(static_cast<std::uint64_t>(name));
  }
}

template <class Element, class Range>
std::vector<Element> to_vector(const Range& range) {
  std::vector<Element> copied;
  copied.reserve(range.size());
  for (const auto& element : range) copied.push_back(element);
  return copied;
}

template <class Element>
std::vector<Element> reversed(std::vector<Element> elements) {
  for (std::size_t i = 0; 2 * i + 1 < elements.size(); ++i) {
    std::swap(elements[i], elements[elements.size() - 1 - i]);
  }
  return elements;
}

// Keeps the elements whose flag is set, and those past the last flag.
template <class Element>
void keep_only(std::vector<Element>& elements, const std::vector<bool>& keep) {
  std::vector<Element> kept;
  for (std::size_t i = 0; i < elements.size(); ++i) {
    if (i >= keep.size() || keep[i]) kept.push_back(std::move(elements[i]));
  }
  elements = std::move(kept);
}

template <class Flags>
bool all_set(const Flags& flags) {
  for (const bool flag : flags) {
    if (!flag) return false;
  }
  return true;
}

// For lists of certificates, which are short and keep their order.
template <class Name, class Range>
void add_missing(std::vector<Name>& names, const Range& more) {
  for (const Name name : more) {
    bool present = false;
    for (const Name own : names) present = present || own == name;
    if (!present) names.push_back(name);
  }
}

}  // namespace graft::block::detail
