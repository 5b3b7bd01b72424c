// A second IR for the block algorithms, in flat arrays with integer ids. It has effects, and arrays
// of integers that are never updated, but no annotations, attributes or memory.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include <graft/block/traits.hpp>

#include "blocks/ir.hpp"

namespace flat {

namespace ops = graft::block::ops;
using blocks::Kind;

struct Run {
  std::uint32_t first;
  std::uint32_t count;
};

// A run of a vector that may grow meanwhile.
template <class T>
struct Slice {
  const std::vector<T>* all;
  Run run;

  struct Iterator {
    const std::vector<T>* all;
    std::size_t at;
    T operator*() const { return (*all)[at]; }
    void operator++() { ++at; }
    bool operator==(const Iterator&) const = default;
  };
  Iterator begin() const { return {all, run.first}; }
  Iterator end() const { return {all, run.first + size()}; }
  std::size_t size() const { return run.count; }
  T operator[](std::size_t index) const { return (*all)[run.first + index]; }
};

struct Operand {
  std::int64_t number;  // a name or a value
  enum : std::uint8_t { name, integer, boolean } what;
};

struct Code {
  struct Instruction {
    Kind kind;
    graft::block::match_sort sort;
    std::uint32_t extra;  // a while loop's condition, or a match's first case value
    Run pattern, operands, regions, certificates;
  };
  struct Region {
    Run parameters, instructions, results;
    std::uint32_t first_certificates;  // in `result_certificates`
  };
  enum class Type : std::uint8_t { integer, boolean, array };
  std::vector<Instruction> instructions;
  std::vector<Region> regions;
  std::vector<int> ids;
  std::vector<Operand> operands;
  std::vector<std::optional<graft::scalar>> case_values;
  std::vector<Run> result_certificates;
  std::vector<Type> types;           // by name
  std::size_t caseless_matches = 0;  // that were built
};

struct Traits {
  Code* code;

  using name = int;
  using binding = int;
  using statement = int;
  using block = int;
  using atom = Operand;
  static constexpr bool pure = true;
  template <auto Op, Kind Value>
  using is = graft::kind<Op, Value>;
  using kinds =
      graft::kinds<is<ops::atom, Kind::atom>, is<ops::add, Kind::add>, is<ops::mul, Kind::mul>,
                   is<ops::div, Kind::div>, is<ops::lt, Kind::lt>, is<ops::eq, Kind::eq>,
                   is<ops::logical_not, Kind::logical_not>, is<ops::logical_and, Kind::logical_and>,
                   is<ops::match, Kind::match>, is<ops::counted_loop, Kind::counted_loop>,
                   is<ops::while_loop, Kind::while_loop>, is<ops::sub, Kind::sub>,
                   is<ops::le, Kind::le>, is<ops::assertion, Kind::assertion>,
                   is<ops::index, Kind::index>, is<ops::iota, Kind::iota>,
                   is<ops::replicate, Kind::replicate>, is<ops::array_literal, Kind::literal>,
                   is<ops::slice, Kind::slice>, is<ops::copy, Kind::copy>>;

  Kind kind(int id) const { return instruction(id).kind; }
  Slice<int> pattern(int id) const { return {&code->ids, instruction(id).pattern}; }
  Slice<Operand> operands(int id) const { return {&code->operands, instruction(id).operands}; }
  Slice<int> blocks(int id) const { return {&code->ids, instruction(id).regions}; }
  Slice<int> parameters(int id) const { return {&code->ids, region(id).parameters}; }
  Slice<int> statements(int id) const { return {&code->ids, region(id).instructions}; }
  Slice<Operand> results(int id) const { return {&code->operands, region(id).results}; }
  static int bound_name(int bound) { return bound; }
  static std::optional<int> name_of(Operand value) {
    if (value.what != Operand::name) return std::nullopt;
    return static_cast<int>(value.number);
  }
  static graft::scalar value_of(Operand value) {
    return {value.number, type(value.what == Operand::boolean)};
  }
  std::optional<graft::scalar_type> type_of(int bound) const {
    const Code::Type own = code->types[index(bound)];
    return own == Code::Type::array ? std::nullopt
                                    : std::optional(type(own == Code::Type::boolean));
  }
  std::optional<graft::scalar> case_value(int id, std::size_t branch, std::size_t scrutinee) const {
    return code->case_values[instruction(id).extra + branch * operands(id).size() + scrutinee];
  }
  graft::block::match_sort sort_of(int id) const { return instruction(id).sort; }
  std::size_t condition(int id) const { return instruction(id).extra; }
  Slice<int> certificates(int id) const { return {&code->ids, instruction(id).certificates}; }
  Slice<int> result_certificates(int id, std::size_t position) const {
    return {&code->ids, code->result_certificates[region(id).first_certificates + position]};
  }

  // Programs in this IR get their widths right.
  bool is_safe(int id) const {
    return kind(id) != Kind::mod && kind(id) != Kind::index && kind(id) != Kind::slice &&
           kind(id) != Kind::iota && kind(id) != Kind::replicate;
  }
  graft::block::effect effect_of(int id) const {
    using graft::block::effect;
    if (kind(id) == Kind::load) return effect::reads;
    return kind(id) == Kind::print || kind(id) == Kind::store ? effect::writes : effect::none;
  }
  static bool same_operation(int /*first*/, int /*second*/) { return true; }
  std::optional<Operand> length_of(Operand array, const auto& symbols) const {
    const int* made = symbols.definition(*name_of(array));
    return made != nullptr && kind(*made) == Kind::iota ? std::optional(operands(*made)[0])
                                                        : std::nullopt;
  }
  std::optional<graft::block::operation_uses<Traits>> uses_of(int id) const {
    if (kind(id) != Kind::map) return std::nullopt;
    graft::block::operation_uses<Traits> uses;
    for (std::size_t i = 1; i < operands(id).size(); ++i) uses.inputs.push_back({i, i - 1});
    for (std::size_t i = 0; i < pattern(id).size(); ++i) uses.outputs.push_back({i, i});
    return uses;
  }

  int fresh_name(std::string_view /*hint*/) const {
    code->types.push_back(Code::Type::integer);
    return static_cast<int>(code->types.size() - 1);
  }
  std::size_t checkpoint() const { return code->types.size(); }
  void rollback(std::size_t names) const { code->types.resize(names); }
  static Operand make_atom(int bound) { return {bound, Operand::name}; }
  static Operand make_constant(graft::scalar value) {
    return {value.bits, value.type.is_boolean() ? Operand::boolean : Operand::integer};
  }
  int make_binding(int bound, graft::scalar_type given) const {
    code->types[index(bound)] = given.is_boolean() ? Code::Type::boolean : Code::Type::integer;
    return bound;
  }
  int rebind(int old, int bound, const std::vector<Operand>& /*annotation*/) const {
    code->types[index(bound)] = code->types[index(old)];
    return bound;
  }
  int build(Kind made, const graft::block::statement_parts<Traits>& parts) const {
    const std::size_t extra = made == Kind::match ? code->case_values.size() : parts.condition;
    if (made == Kind::match && parts.cases.empty()) ++code->caseless_matches;
    for (const auto& values : parts.cases) append(code->case_values, values);
    code->instructions.push_back(
        {made, parts.sort, static_cast<std::uint32_t>(extra), append(code->ids, parts.pattern),
         append(code->operands, parts.operands), append(code->ids, parts.blocks),
         append(code->ids, parts.certificates)});
    return static_cast<int>(code->instructions.size() - 1);
  }
  int rebuild(int old, const graft::block::statement_parts<Traits>& parts) const {
    return build(kind(old), parts);
  }
  int make_block(const graft::block::block_parts<Traits>& parts) const {
    std::vector<Operand> values;
    values.reserve(parts.results.size());
    const auto first = static_cast<std::uint32_t>(code->result_certificates.size());
    for (const auto& result : parts.results) {
      values.push_back(result.value);
      code->result_certificates.push_back(append(code->ids, result.certificates));
    }
    code->regions.push_back({append(code->ids, parts.parameters),
                             append(code->ids, parts.statements), append(code->operands, values),
                             first});
    return static_cast<int>(code->regions.size() - 1);
  }

 private:
  static std::size_t index(int id) { return static_cast<std::size_t>(id); }
  static graft::scalar_type type(bool boolean) {
    return boolean ? graft::bool_type() : graft::int_type();
  }
  const Code::Instruction& instruction(int id) const { return code->instructions[index(id)]; }
  const Code::Region& region(int id) const { return code->regions[index(id)]; }

  template <class T>
  static Run append(std::vector<T>& all, const std::vector<T>& more) {
    const Run run{static_cast<std::uint32_t>(all.size()), static_cast<std::uint32_t>(more.size())};
    all.insert(all.end(), more.begin(), more.end());
    return run;
  }
};

}  // namespace flat
