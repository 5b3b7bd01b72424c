// Where a root has too many variants for one sieve, the operator of one operand picks a family of
// them. Each family has the variants that name one of its operators there, and all that name none.
#pragma once

#include <cstdint>

#include <graft/match/detail/sieve.hpp>

namespace graft::detail {

// Beyond this, the variants that every family repeats would leave too little room.
inline constexpr int max_repeated_rows = 44;

template <int Capacity>
struct family_plan {
  int count;
  int operand;
  std::uint64_t ops[Capacity + 1];
  int family_of[Capacity + 1];  // any other operator has the last family
  int op_count;

  constexpr int family(std::uint64_t id) const {
    for (int i = 0; i < op_count; ++i) {
      if (ops[i] == id) return family_of[i];
    }
    return count - 1;
  }
};

constexpr std::uint64_t operand_op(const row& one, int operand) {
  return one.pattern->position_count == 1 ? 0 : one.pattern->positions[operand + 1].op->id;
}

template <int Count>
constexpr family_plan<Count> plan_families(const row* rows, int arity) {
  family_plan<Count> plan{1, 0, {}, {}, 0};
  int repeated = Count;
  for (int operand = 0; Count > sieve_width && operand < arity; ++operand) {
    int unnamed = 0;
    for (int i = 0; i < Count; ++i) unnamed += operand_op(rows[i], operand) == 0 ? 1 : 0;
    if (unnamed >= repeated) continue;
    repeated = unnamed;
    plan.operand = operand;
  }
  if (Count <= sieve_width || repeated > max_repeated_rows) return plan;

  int sizes[Count + 1]{};
  for (int i = 0; i < Count; ++i) {
    const std::uint64_t id = operand_op(rows[i], plan.operand);
    if (id == 0) continue;
    int at = 0;
    while (at < plan.op_count && plan.ops[at] != id) ++at;
    if (at == plan.op_count) plan.ops[plan.op_count++] = id;
    ++sizes[at];
  }
  // Each operator goes to the first family with room for it.
  int filled[Count + 1]{};
  for (int at = 0; at < plan.op_count; ++at) {
    int family = 0;
    while (filled[family] != 0 && repeated + filled[family] + sizes[at] > sieve_width) ++family;
    filled[plan.family_of[at] = family] += sizes[at];
    if (family == plan.count) ++plan.count;
  }
  return plan;
}

template <int Count>
constexpr root_rows<Count> select_family(const row* rows, const family_plan<Count>& plan,
                                         int family) {
  root_rows<Count> found{};
  for (int i = 0; i < Count; ++i) {
    const std::uint64_t id = plan.count == 1 ? 0 : operand_op(rows[i], plan.operand);
    if (id == 0 || plan.family(id) == family) found.rows[found.count++] = rows[i];
  }
  return found;
}

}  // namespace graft::detail
