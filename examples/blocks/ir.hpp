// A small array IR: statements with patterns, and blocks nested in them. Nodes are immutable.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <graft/block/traits.hpp>

namespace blocks {

enum class Name : std::uint32_t {};

constexpr std::size_t index_of(Name name) { return static_cast<std::size_t>(name); }

struct Location {
  std::size_t line = 0;
  std::size_t column = 0;
};

struct Problem {
  Location where;
  std::string cause;
};

struct Atom {
  std::optional<Name> name{};
  graft::scalar value{};  // of a constant
};

enum class Sort : std::uint8_t { integer, boolean, memory, token, array, accumulator };

// Integer scalars have 64 bits. Arrays may store fewer.
enum class Element : std::uint8_t { i8, i16, i32, i64, boolean };
inline constexpr std::string_view element_names[] = {"i8", "i16", "i32", "i64", "bool"};

constexpr std::int64_t bytes_of(Element element) {
  return element == Element::boolean ? 1 : std::int64_t{1} << static_cast<unsigned>(element);
}

inline constexpr std::size_t max_rank = 32;

// The elements lie in row-major order, `offset` elements into the base shape.
struct Place {
  Name memory{};
  std::vector<Atom> base{};  // empty for the array's own shape
  std::optional<Atom> offset{};
};

struct Type {
  Sort sort = Sort::integer;
  Element element = Element::i64;
  std::vector<std::optional<Atom>> dimensions{};
  std::optional<Place> place{};
  std::string space{};  // of a memory block

  bool is_scalar() const { return sort == Sort::integer || sort == Sort::boolean; }
  bool has_elements() const { return sort == Sort::array || sort == Sort::accumulator; }
};

struct Binding {
  Name name{};
  Type type{};
  bool consumable = false;  // of a parameter
};

// The order is that of `operations`.
// clang-format off
enum class Kind : std::uint8_t {
  add, sub, mul, div, mod, lt, le, gt, ge, eq, ne, logical_and, logical_or, neg, logical_not,
  min, max, total_div, total_mod, assertion, iota, replicate, update, slice, flatten,
  map, reduce, scan, histogram, alloc, copy, dummy,
  accumulate, atom, literal, index, match, counted_loop, while_loop,
  print, load, store, call,
};
// clang-format on

// A `builtin` is written as a call, and its spelling is no keyword.
enum class Syntax : std::uint8_t { infix, prefix, call, word, special, builtin };

struct Operation {
  std::string_view spelling;
  Syntax syntax;
  int arity;  // negative if it varies
};

// clang-format off
inline constexpr Operation operations[] = {
    {"+", Syntax::infix, 2}, {"-", Syntax::infix, 2}, {"*", Syntax::infix, 2},
    {"/", Syntax::infix, 2}, {"%", Syntax::infix, 2}, {"<", Syntax::infix, 2},
    {"<=", Syntax::infix, 2}, {">", Syntax::infix, 2}, {">=", Syntax::infix, 2},
    {"==", Syntax::infix, 2}, {"!=", Syntax::infix, 2}, {"&&", Syntax::infix, 2},
    {"||", Syntax::infix, 2}, {"-", Syntax::prefix, 1}, {"!", Syntax::prefix, 1},
    {"min", Syntax::call, 2}, {"max", Syntax::call, 2}, {"total_div", Syntax::call, 2},
    {"total_mod", Syntax::call, 2}, {"assert", Syntax::call, 1}, {"iota", Syntax::call, 1},
    {"replicate", Syntax::call, 2}, {"update", Syntax::call, 3}, {"slice", Syntax::call, 3},
    {"flatten", Syntax::call, 1}, {"map", Syntax::call, -1}, {"reduce", Syntax::call, -1},
    {"scan", Syntax::call, -1}, {"histogram", Syntax::call, -1}, {"alloc", Syntax::word, 1},
    {"copy", Syntax::word, 1}, {"dummy", Syntax::word, 0}, {"accumulate", Syntax::special, -1},
    {"a copy", Syntax::special, 1}, {"an array literal", Syntax::special, -1},
    {"an index", Syntax::special, -1}, {"match", Syntax::special, -1},
    {"loop", Syntax::special, -1}, {"loop", Syntax::special, -1},
    {"print", Syntax::builtin, 1}, {"load", Syntax::builtin, 1}, {"store", Syntax::builtin, 2},
    {"a call", Syntax::special, -1},
};
// clang-format on

constexpr const Operation& operation_of(Kind kind) {
  return operations[static_cast<std::size_t>(kind)];
}

// What a call knows of its function.
struct Signature {
  std::string name;
  std::size_t position;  // in the program
  std::vector<Type> parameters;
  std::vector<Type> results;
  graft::block::effect effect;
};

struct StatementNode;
struct BlockNode;
using Statement = std::shared_ptr<const StatementNode>;
using Block = std::shared_ptr<const BlockNode>;

// Operands, where the library does not fix them:
//   map           width, arrays
//   reduce, scan  width, arrays, neutral elements
//   histogram     width, indices, destinations, values, neutral elements
//   accumulate    lengths, arrays, the neutral elements of those that have an operator
struct StatementNode {
  Kind kind = Kind::atom;
  std::vector<Binding> pattern{};
  std::vector<Atom> operands{};
  std::vector<Block> blocks{};
  std::vector<Name> certificates{};
  std::vector<std::string> attributes{};
  std::vector<graft::block::case_values> cases{};
  graft::block::match_sort sort = graft::block::match_sort::ordinary;
  std::size_t condition = 0;
  std::vector<bool> has_operator{};  // for each input of an accumulator scope
  Location where{};
  std::shared_ptr<const Signature> callee{};

  // Whether it is written `name(operands)`, with a name that is no keyword.
  bool is_invocation() const { return kind >= Kind::print; }
  std::string_view invoked() const { return callee ? callee->name : operation_of(kind).spelling; }

  // That of the operation itself, whatever its blocks do.
  graft::block::effect effect() const {
    using graft::block::effect;
    if (callee) return callee->effect;
    if (kind == Kind::load) return effect::reads;
    return kind == Kind::print || kind == Kind::store ? effect::writes : effect::none;
  }

  bool is_loop() const { return kind == Kind::counted_loop || kind == Kind::while_loop; }
  bool is_kernel() const { return kind >= Kind::map && kind <= Kind::histogram; }

  // How many arrays a reduction, scan or histogram combines.
  std::size_t fold_count() const {
    return kind == Kind::histogram ? (operands.size() - 2) / 3 : (operands.size() - 1) / 2;
  }

  // Whether its arrays are new, and so are stored where their annotations say.
  bool makes_arrays() const {
    return kind == Kind::literal || kind == Kind::iota || kind == Kind::replicate ||
           kind == Kind::copy || kind == Kind::map || kind == Kind::scan;
  }

  bool consumes(std::size_t operand) const;
};

struct BlockNode {
  std::vector<Binding> parameters{};
  std::vector<Statement> statements{};
  std::vector<Atom> results{};
  std::vector<std::vector<Name>> result_certificates{};
  Location where{};  // of `yield`
};

inline bool StatementNode::consumes(std::size_t operand) const {
  if (is_loop()) return operand < pattern.size() && blocks[0]->parameters[operand].consumable;
  if (kind == Kind::histogram) return operand >= 2 && operand < 2 + fold_count();
  if (kind == Kind::accumulate) return operand / has_operator.size() == 1;
  return kind == Kind::update && operand == 0;
}

// Calls `visit` on each dimension, then on the memory block and the layout.
template <class TypeOrConst, class Visit>
void for_each_atom(TypeOrConst& type, const Visit& visit) {
  for (auto& dimension : type.dimensions) {
    if (dimension) visit(*dimension);
  }
  if (!type.place) return;
  Atom memory{type.place->memory};
  visit(memory);
  if constexpr (!std::is_const_v<TypeOrConst>) type.place->memory = *memory.name;
  for (auto& dimension : type.place->base) visit(dimension);
  if (type.place->offset) visit(*type.place->offset);
}

struct Names {
  std::vector<std::string> texts;  // several names may have one text
  std::size_t written = 0;         // the rest were made by rules

  Name add(std::string_view text) {
    texts.emplace_back(text);
    return static_cast<Name>(texts.size() - 1);
  }
  const std::string& operator[](Name name) const { return texts[index_of(name)]; }
};

struct Program {
  Names names;
  std::vector<Statement> constants;
  std::vector<Block> functions;
  std::vector<std::string> function_names;
};

}  // namespace blocks
