// A test IR: one block of typed SSA instructions, with an interpreter. Operands are values that
// exist already, so no rule can disturb an effect: the traits are pure, and hide `tick`.
#pragma once

#include <algorithm>
#include <cstddef>
#include <deque>
#include <map>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include <graft/rewrite/drivers.hpp>

#include "support/typed_ops.hpp"

namespace support::ssa {

struct Value : typed_head {
  std::vector<Value*> operands;
};

inline bool is_hypot(const Value* value) { return value->name == "hypot"; }

struct Function {
  using node = Value*;

  std::deque<Value> values;
  std::vector<Value*> body;  // constants and variables are no instructions
  std::size_t insertion = 0;
  Value* result = nullptr;
  std::optional<Op> illegal;  // the target lacks this instruction

  explicit Function(std::string_view text) { result = parse(*this, text); }

  Value* emit(const typed_head& own, std::span<Value* const> operands) {
    Value* made = &values.emplace_back(Value{own, {operands.begin(), operands.end()}});
    if (own.op != Op::constant && own.op != Op::variable) {
      body.insert(body.begin() + static_cast<std::ptrdiff_t>(insertion++), made);
    }
    return made;
  }

  Value* make(const head& own, const std::vector<Value*>& operands) {
    std::vector<graft::scalar_type> types;
    types.reserve(operands.size());
    for (const Value* operand : operands) types.push_back(operand->type);
    Value* made = emit(read_typed_head(own, types), operands);
    if (own.has_other_user) emit({Op::copy, made->type}, std::span(&made, 1));
    return made;
  }

  void replace(const Value* old, Value* replacement) {
    for (Value* user : body)
      std::replace(user->operands.begin(), user->operands.end(), const_cast<Value*>(old),
                   replacement);
    if (result == old) result = replacement;
  }

  outcome run(std::uint64_t seed) const {
    outcome state;
    std::map<const Value*, std::int64_t> computed;
    const auto read = [&](const Value* value) {
      const bool is_instruction = value->op != Op::constant && value->op != Op::variable;
      return is_instruction ? computed.at(value) : compute(*value, {}, seed, state);
    };
    for (const Value* instruction : body) {
      std::vector<std::int64_t> operands;
      operands.reserve(instruction->operands.size());
      for (const Value* operand : instruction->operands) operands.push_back(read(operand));
      computed[instruction] = compute(*instruction, operands, seed, state);
    }
    state.value = read(result);
    return state;
  }
};

struct traits {
  using node = Value*;
  using type = graft::scalar_type;
  using place = graft::site<node, type>;
  using kinds = typed_kinds<is_hypot>;
  static constexpr bool pure = true;

  Function* function;

  static Op kind(node value) { return value->op; }
  static std::size_t arity(node value) { return value->operands.size(); }
  static node operand(node value, std::size_t index) { return value->operands[index]; }
  // Two runs of one effect are two values.
  static bool same_payload(node first, node second) {
    return first->op == Op::tick ? first == second : first->same_payload(*second);
  }
  static std::string_view label(node value) { return value->name; }
  static type type_of(node value) { return value->type; }
  static graft::scalar value_of(node value) { return {value->bits, value->type}; }

  static std::optional<node> look_through(node value) {
    while (value->op == Op::copy) value = value->operands[0];
    return value->opaque || value->op == Op::tick ? std::nullopt : std::optional(value);
  }
  static bool goes_before(node first, node second) {
    return first->op != Op::constant && second->op == Op::constant;
  }
  std::size_t use_count(node value) const {
    std::size_t count = 0;
    for (const Value* user : function->body)
      count +=
          static_cast<std::size_t>(std::count(user->operands.begin(), user->operands.end(), value));
    return count;
  }

  node rebuild(node old, std::span<node> operands) const { return function->emit(*old, operands); }
  std::optional<node> build(Op op, std::span<node> operands, place where) const {
    if (op == function->illegal) return std::nullopt;
    return function->emit({op, where.type, 0, "", where.origin->line}, operands);
  }
  std::optional<node> make_constant(graft::scalar value, place where) const {
    const std::optional<graft::scalar> held = value.to(where.type);
    if (!held) return std::nullopt;
    return function->emit({Op::constant, held->type, held->bits}, {});
  }
  std::size_t checkpoint() const { return function->insertion; }
  void rollback(std::size_t point) const {
    const auto begin = function->body.begin();
    function->body.erase(begin + static_cast<std::ptrdiff_t>(point),
                         begin + static_cast<std::ptrdiff_t>(function->insertion));
    function->insertion = point;
  }
};

// Rewrites each instruction in turn, and returns how many rules fired.
template <const auto& Rules, class... Options>
std::size_t simplify(Function& function, const Options&... options) {
  std::size_t steps = 0;
  for (std::size_t at = 0; at < function.body.size(); at = function.insertion + 1) {
    Value* const instruction = function.body[at];
    function.insertion = at;
    const auto result = graft::rewrite_root<Rules>(instruction, traits{&function}, options...);
    function.replace(instruction, result.node);
    steps += result.steps;
  }
  return steps;
}

}  // namespace support::ssa
