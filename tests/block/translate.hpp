// Copies programs between the example's IR and the flat one. Names keep their numbers.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "block/flat_ir.hpp"
#include "block/programs.hpp"

namespace block_tests {

// `convert` gives a binding of the one IR for one of the other.
template <class From, class To, class Convert>
block::block_t<To> translate(const block::block_t<From>& source, const From& from, const To& to,
                             const Convert& convert) {
  const auto each = [](const auto& list, const auto& function) {
    std::vector<decltype(function(list[0]))> made;
    made.reserve(list.size());
    for (const auto& element : list) made.push_back(function(element));
    return made;
  };
  const auto name = [](auto old) { return static_cast<block::name_t<To>>(old); };
  const auto atom = [&](const block::atom_t<From>& value) {
    const auto old = from.name_of(value);
    return old ? to.make_atom(name(*old)) : to.make_constant(from.value_of(value));
  };
  block::block_parts<To> made{each(from.parameters(source), convert)};
  for (const auto& statement : from.statements(source)) {
    const auto old = block::parts_of(statement, from);
    block::statement_parts<To> parts{each(old.pattern, convert),
                                     each(old.operands, atom),
                                     {},
                                     each(old.certificates, name),
                                     old.cases,
                                     old.sort,
                                     old.condition};
    for (const auto& inner : old.blocks)
      parts.blocks.push_back(translate(inner, from, to, convert));
    made.statements.push_back(to.build(from.kind(statement), parts));
  }
  for (const auto& result : from.results(source)) {
    made.results.push_back(
        {atom(result), each(from.result_certificates(source, made.results.size()), name)});
  }
  return to.make_block(made);
}

// The first function, without its annotations.
inline int to_flat(Program& program, const flat::Traits& traits) {
  using Flat = flat::Code::Type;
  traits.code->types.resize(program.names.texts.size());
  return translate(program.functions[0], Traits{&program.names}, traits, [&](const Binding& bound) {
    const Flat scalar = bound.type.sort == Sort::boolean ? Flat::boolean : Flat::integer;
    traits.code->types[index_of(bound.name)] = bound.type.is_scalar() ? scalar : Flat::array;
    return static_cast<int>(bound.name);
  });
}

inline Program from_flat(int function, const flat::Traits& traits) {
  Program program{{std::vector<std::string>(traits.checkpoint(), "v")}, {}, {}, {"main"}};
  program.functions = {translate(function, traits, Traits{&program.names}, [&](int bound) {
    const auto type = traits.type_of(bound);
    const auto name = static_cast<Name>(bound);
    return type ? Traits::make_binding(name, *type)
                : Binding{name, {Sort::array, Element::i64, {{}}}};
  })};
  return program;
}

}  // namespace block_tests
