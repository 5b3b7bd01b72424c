// A second IR for the block algorithms: scalars only, in flat arrays with integer ids, and with
// none of the optional hooks.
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
    Run pattern, operands, regions;
  };
  struct Region {
    Run parameters, instructions, results;
  };
  std::vector<Instruction> instructions;
  std::vector<Region> regions;
  std::vector<int> ids;
  std::vector<Operand> operands;
  std::vector<std::optional<graft::scalar>> case_values;
  std::vector<bool> is_boolean;  // by name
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
                   is<ops::while_loop, Kind::while_loop>>;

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
    return type(code->is_boolean[index(bound)]);
  }
  std::optional<graft::scalar> case_value(int id, std::size_t branch, std::size_t scrutinee) const {
    return code->case_values[instruction(id).extra + branch * operands(id).size() + scrutinee];
  }
  graft::block::match_sort sort_of(int id) const { return instruction(id).sort; }
  std::size_t condition(int id) const { return instruction(id).extra; }
  bool is_safe(int id) const { return kind(id) != Kind::mod; }

  int fresh_name(std::string_view /*hint*/) const {
    code->is_boolean.push_back(false);
    return static_cast<int>(code->is_boolean.size() - 1);
  }
  std::size_t checkpoint() const { return code->is_boolean.size(); }
  void rollback(std::size_t names) const { code->is_boolean.resize(names); }
  static Operand make_atom(int bound) { return {bound, Operand::name}; }
  static Operand make_constant(graft::scalar value) {
    return {value.bits, value.type.is_boolean() ? Operand::boolean : Operand::integer};
  }
  int make_binding(int bound, graft::scalar_type given) const {
    code->is_boolean[index(bound)] = given.is_boolean();
    return bound;
  }
  int rebind(int old, int bound, const std::vector<Operand>& /*annotation*/) const {
    return make_binding(bound, *type_of(old));
  }
  int build(Kind made, const graft::block::statement_parts<Traits>& parts) const {
    const std::size_t extra = made == Kind::match ? code->case_values.size() : parts.condition;
    for (const auto& values : parts.cases) append(code->case_values, values);
    code->instructions.push_back(
        {made, parts.sort, static_cast<std::uint32_t>(extra), append(code->ids, parts.pattern),
         append(code->operands, parts.operands), append(code->ids, parts.blocks)});
    return static_cast<int>(code->instructions.size() - 1);
  }
  int rebuild(int old, const graft::block::statement_parts<Traits>& parts) const {
    return build(kind(old), parts);
  }
  int make_block(const graft::block::block_parts<Traits>& parts) const {
    std::vector<Operand> values;
    values.reserve(parts.results.size());
    for (const auto& result : parts.results) values.push_back(result.value);
    code->regions.push_back({append(code->ids, parts.parameters),
                             append(code->ids, parts.statements), append(code->operands, values)});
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
