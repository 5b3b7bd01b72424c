#include "lower/selection.hpp"

#include <algorithm>
#include <bit>
#include <initializer_list>
#include <optional>
#include <string_view>

#include <graft/bind/lets.hpp>
#include <graft/search/lowering.hpp>

namespace lower {
namespace {

using namespace graft::dsl;
using namespace graft::placeholders;
namespace ops = graft::ops;

constexpr graft::result_class<"register", reg> r;
constexpr graft::result_class<"operand", operand, graft::class_kind::folded> op2;

// A boolean is its bit.
constexpr auto is_immediate = graft::query<"is_immediate">([](graft::scalar value) {
  return value.bits >= least_immediate && value.bits <= most_immediate;
});
constexpr auto log2_of = graft::query<"log2">([](graft::scalar value) -> std::optional<int> {
  const auto bits = static_cast<std::uint64_t>(value.bits);
  if (value.bits <= 0 || !std::has_single_bit(bits)) return std::nullopt;
  return std::countr_zero(bits);
});

// Tiles that are one instruction, on the captures x, y and z in that order.

template <opcode Op>
struct emit {
  reg operator()(const auto& m) const {
    if constexpr (Op >= opcode::madd) {
      return m.context().emit({Op, m[x], operand::shifted(m[y]), m[z]});
    } else if constexpr (Op >= opcode::mul) {
      return m.context().emit({Op, m[x], operand::shifted(m[y]), {}});
    } else {
      return m.context().emit({Op, m[x], m[y], {}});
    }
  }
};

template <graft::text Name, opcode Op>
constexpr auto instruction_for(const auto& pattern) {
  return tile<Name>(r, pattern, costs<cycles(Op)>, emit<Op>{});
}

// The same, with the constant c1 as the immediate, or as the amount by which x is shifted.
template <opcode Op, bool Shifts = false>
struct emit_with_c1 {
  reg operator()(const auto& m) const {
    const std::int64_t value = m.value(c1).bits;
    return m.context().emit(
        {Op, m[x], Shifts ? operand::shifted(m[x], value) : operand::immediate(value), {}});
  }
};

constexpr auto leaves = graft::rules(
    tile<"input">(r, ops::variable, costs<cycles(opcode::arg)>,
                  [](const auto& m) {
                    program& out = m.context();
                    out.inputs.emplace_back(m.origin().name());
                    return out.emit(
                        {opcode::arg, {}, operand::immediate(std::ssize(out.inputs) - 1), {}});
                  }),
    tile<"constant">(r, c0, costs<cycles(opcode::li)>, [](const auto& m) {
      return m.context().emit({opcode::li, {}, operand::immediate(m.value(c0).bits), {}});
    }));

constexpr auto operands = graft::rules(
    tile<"immediate">(op2, c0, costs<0>,
                      [](const auto& m) { return operand::immediate(m.value(c0).bits); })
        .when(is_immediate(c0)),
    tile<"shifted">(op2, comm(r(x) * c0), costs<0>,
                    [](const auto& m) { return operand::shifted(m[x], m.value(c1).bits); })
        .with(c1, log2_of(c0)),
    tile<"plain">(op2, r(x), costs<0>, [](const auto& m) { return operand::shifted(m[x]); }),
    tile<"mov">(r, op2(x), costs<cycles(opcode::mov)>,
                [](const auto& m) { return m.context().emit({opcode::mov, {}, m[x], {}}); }));

constexpr auto arithmetic =
    graft::rules(instruction_for<"add", opcode::add>(comm(r(x) + op2(y))),
                 instruction_for<"sub", opcode::sub>(r(x) - op2(y)),
                 instruction_for<"rsb", opcode::rsb>(op2(y) - r(x)),
                 instruction_for<"min", opcode::min>(comm(min(r(x), op2(y)))),
                 instruction_for<"max", opcode::max>(comm(max(r(x), op2(y)))),
                 instruction_for<"mul", opcode::mul>(r(x) * r(y)),
                 instruction_for<"div", opcode::div>(r(x) / r(y)),
                 instruction_for<"mod", opcode::mod>(r(x) % r(y)),
                 instruction_for<"madd", opcode::madd>(comm(r(z) + r(x) * r(y))),
                 instruction_for<"msub", opcode::msub>(r(z) - r(x) * r(y)));

// Division is Euclidean, so shifts and masks are right for negative numbers too.
constexpr auto by_constants = graft::rules(
    tile<"mul-above-power">(r, comm(r(x) * c0), costs<cycles(opcode::add)>,
                            emit_with_c1<opcode::add, true>{})
        .with(c1, log2_of(c0 - 1)),
    tile<"mul-below-power">(r, comm(r(x) * c0), costs<cycles(opcode::rsb)>,
                            emit_with_c1<opcode::rsb, true>{})
        .with(c1, log2_of(c0 + 1)),
    tile<"div-power">(r, r(x) / c0, costs<cycles(opcode::asr)>, emit_with_c1<opcode::asr>{})
        .with(c1, log2_of(c0)),
    tile<"mod-power">(r, r(x) % c0, costs<cycles(opcode::bit_and)>, emit_with_c1<opcode::bit_and>{})
        .with(c1, c0 - 1)
        .when(log2_of(c0) >= 0 && is_immediate(c1)));

// `comm` of a comparison also matches its mirror image.
constexpr auto logic =
    graft::rules(instruction_for<"lt", opcode::lt>(comm(r(x) < op2(y))),
                 instruction_for<"le", opcode::le>(comm(r(x) <= op2(y))),
                 instruction_for<"gt", opcode::gt>(comm(r(x) > op2(y))),
                 instruction_for<"ge", opcode::ge>(comm(r(x) >= op2(y))),
                 instruction_for<"eq", opcode::eq>(comm(r(x) == op2(y))),
                 instruction_for<"ne", opcode::ne>(comm(r(x) != op2(y))),
                 instruction_for<"and", opcode::bit_and>(comm(r(x) && op2(y))),
                 instruction_for<"or", opcode::bit_or>(comm(r(x) || op2(y))),
                 instruction_for<"sel", opcode::sel>(select(r(x), r(y), r(z))),
                 tile<"not">(r, !r(x), costs<cycles(opcode::bit_xor)>, [](const auto& m) {
                   return m.context().emit({opcode::bit_xor, m[x], operand::immediate(1), {}});
                 }));

// Tables are quicker to compile than branches.
constexpr auto tiles = graft::rules(leaves, operands, arithmetic, by_constants, logic)
                           .optimised_for(graft::optimise::size);

// The arena has more operators than the parser gives.
constexpr bool always_covers(std::initializer_list<std::string_view> operators) {
  const auto lacking = graft::coverage_gaps<tiles, graft::ir_traits<simplify::term>>(r);
  return std::ranges::find_first_of(lacking, operators) == lacking.end();
}
static_assert(always_covers({"constant", "variable", "+", "-", "*", "/", "%", "min", "max", "<",
                             "<=", ">", ">=", "==", "!=", "&&", "||", "!", "select"}));

}  // namespace

selection select_instructions(simplify::term expression) {
  // A let's value is then a shared node, which is computed once.
  const simplify::term plain = graft::inline_lets(expression, simplify::let_traits{});
  selection chosen;
  const auto lowered = graft::lower<tiles>(plain, r, graft::with_context(chosen.code));
  chosen.cost = lowered.cost;
  if (lowered) {
    chosen.code.result = *lowered.value;
  } else {
    chosen.error = lowered.error->message;
  }
  return chosen;
}

}  // namespace lower
