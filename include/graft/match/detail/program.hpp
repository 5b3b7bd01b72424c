// A result as a small stack program. Results are data, so a rule costs no code for them, and the
// machine that runs them needs no native recursion.
#pragma once

#include <cstddef>
#include <cstdint>

#include <graft/match/detail/survey.hpp>

namespace graft::detail {

enum class opcode : std::uint8_t {
  capture,       // push slot `data`
  rest,          // push the operands in slot `data`
  literal,       // push a constant with the type code `arity`, whose bits start with `data`
  bits,          // sixteen more bits of the literal that follows
  constant,      // push the folded constant `data`
  build,         // apply the operator at `data`, which linking turns into its kind in the IR
  rebuild,       // put the operands in the node in slot `data`
  call,          // the lambda at `data`
  keep,          // remember the top node in slot `data`
  require_leaf,  // decline unless the top node is a leaf
  finish,        // the next program ends `data` instructions on
};

// Where an instruction's type comes from.
enum class type_source : std::uint8_t { root = 0, slot = 64, stated = 128, instruction = 192 };

namespace flag {
inline constexpr std::uint8_t reduce = 1;      // rewritten even when applying once
inline constexpr std::uint8_t converts = 2;    // vanishes if the type would not change
inline constexpr std::uint8_t splices = 4;     // some operand is a rest capture
inline constexpr std::uint8_t used_again = 8;  // not the last use of its slot
inline constexpr std::uint8_t boolean = 16;    // its type is that of a comparison of its source
inline constexpr std::uint8_t inferred = 32;   // the IR may override its type
inline constexpr std::uint8_t source = 192;    // a `type_source`
}  // namespace flag

// "At `data`" means a node of the rule, plus the rule's size for each list step.
struct instruction {
  opcode code;
  std::uint8_t flags;
  std::uint8_t arity;
  std::uint8_t length;  // of the code that computes its value, itself included
  std::int16_t link;    // the source's slot, or its distance in instructions
  std::uint16_t data;

  constexpr type_source source() const { return static_cast<type_source>(flags & flag::source); }
  friend constexpr bool operator==(const instruction&, const instruction&) = default;
};

inline constexpr int max_result_length = 255;

constexpr scalar literal_of(const instruction* at) {
  std::int64_t bits = static_cast<std::int16_t>(at->data);
  for (int more = 1; more < at->length; ++more) bits = bits << 16 | at[-more].data;
  return literal_of(at->arity, bits);
}

// The instruction that gives an operand of this one.
constexpr const instruction* operand_code(const instruction* at, std::size_t index) {
  const instruction* operand = at - 1;
  for (std::size_t later = at->arity - 1U; later > index; --later) operand -= operand->length;
  return operand;
}

inline constexpr int max_instructions = 20480;

struct program_list {
  instruction code[max_instructions];
  int size;
  // Each combination of list entries has its arms, and then its provable conditions.
  int entries[max_instructions];
  int entry_count;
  bool elaborate;  // some instruction is more than a capture, a constant or a fixed operator
  int widest;      // the most operands of an operator
};

class program_writer {
 public:
  constexpr program_writer(const syntax* nodes, int size, const rule_survey& survey, int list_step,
                           program_list& out)
      : nodes_(nodes),
        survey_(survey),
        list_step_(list_step),
        places_(list_step * size),
        out_(out) {}

  // False if the program is too long.
  constexpr bool run(int result, bool is_condition) {
    const int entry = out_.entries[out_.entry_count++] = out_.size;
    emit(result, {type_source::root, 0, false}, is_condition ? flag::reduce : 0);
    if (entry != 0) out_.code[entry - 1].data = static_cast<std::uint16_t>(out_.size - entry + 1);
    out_.code[out_.size++] = {opcode::finish, 0, 0, 1, 0, 0};
    slot_mask seen = 0;
    for (int at = out_.size - 1; at-- > entry;) {
      instruction& written = out_.code[at];
      if (written.source() == type_source::instruction) {
        written.link = static_cast<std::int16_t>(instruction_of_[written.link] - at);
      }
      if (written.code == opcode::capture || written.code == opcode::rest ||
          written.code == opcode::keep) {
        if ((seen & bit(written.data)) != 0) written.flags |= flag::used_again;
        seen |= bit(written.data);
      }
    }
    return out_.size - entry - 1 <= max_result_length;
  }

 private:
  // While writing, `link` names a source instruction by its node.
  struct type_hint {
    type_source source;
    int link;
    bool boolean;
  };

  constexpr void write(int node, int start, opcode code, std::int64_t data, type_hint type,
                       int flags = 0, int arity = 0) {
    instruction_of_[node] = out_.size;
    out_.code[out_.size] = {code,
                            static_cast<std::uint8_t>(flags | static_cast<int>(type.source) |
                                                      (type.boolean ? flag::boolean : 0)),
                            static_cast<std::uint8_t>(arity),
                            static_cast<std::uint8_t>(out_.size - start + 1),
                            static_cast<std::int16_t>(type.link),
                            static_cast<std::uint16_t>(data)};
    ++out_.size;
    if (code != opcode::capture && code != opcode::literal && code != opcode::constant) {
      out_.elaborate |= code != opcode::build || arity == 0 || (flags & flag::converts) != 0;
      if (arity > out_.widest) out_.widest = arity;
    }
  }

  // Returns the bits that are left.
  constexpr std::int64_t write_low_bits(std::int64_t bits) {
    for (; bits != static_cast<std::int16_t>(bits); bits >>= 16)
      out_.code[out_.size++] = {opcode::bits, 0, 0, 1, 0, static_cast<std::uint16_t>(bits)};
    return bits;
  }

  static constexpr type_hint of_node(int node) { return {type_source::instruction, node, false}; }

  // Whether the part has a type of its own, as opposed to taking the one that is expected.
  constexpr bool is_typed(int node) const {
    const syntax& part = nodes_[node];
    switch (part.what) {
      case form::capture: {
        const slot& used = survey_.slots[survey_.index[node]];
        return used.role != slot_role::local && used.kind != capture_kind::rest;
      }
      case form::op:
      case form::op_list: {
        const symbol& op = *op_at(nodes_, survey_, node, list_step_);
        return op.has(comparison) || (!op.has(conversion) && typed_operand(node, op) >= 0);
      }
      case form::named:
        return is_typed(node + 2);
      case form::must_simplify:
        return is_typed(node + 1);
      default:
        return part.what == form::with_type || part.what == form::like;
    }
  }

  // The first typed part from `child` to `end`, or -1.
  constexpr int typed_sibling(int child, int end) const {
    while (child < end && !is_typed(child)) child += nodes_[child].size;
    return child < end ? child : -1;
  }

  constexpr int typed_operand(int node, const symbol& op) const {
    return typed_sibling(operand_at(nodes_, node, op.has(conditional) ? 1 : 0),
                         node + nodes_[node].size);
  }

  // A comparison of folds has no expected type to go by, so it takes that of a capture in them.
  constexpr type_hint compared_type(int node) const {
    for (int at = node; at < node + nodes_[node].size; ++at) {
      if (nodes_[at].what == form::capture && is_typed(at) &&
          survey_.slots[survey_.index[at]].role == slot_role::matched) {
        return {type_source::slot, survey_.index[at], false};
      }
    }
    return {type_source::root, 0, false};
  }

  constexpr void emit(int node, type_hint expected, int reduce, bool stated = false) {
    const syntax& part = nodes_[node];
    const int start = out_.size;
    const int index = survey_.index[node];
    switch (part.what) {
      case form::capture: {
        const slot& used = survey_.slots[index];
        if (used.role == slot_role::local)
          return write(node, start, opcode::constant, used.link, expected);
        if (used.kind == capture_kind::rest)
          return write(node, start, opcode::rest, index, expected);
        return write(node, start, opcode::capture, index,
                     used.role == slot_role::matched ? type_hint{type_source::slot, index, false}
                                                     : of_node(used.link));
      }
      case form::literal:
        // Beside a number, as an operand of the user's operator, `true` must not turn into 1.
        expected.boolean |=
            literal_of(part).type.is_boolean() && !stated && expected.source != type_source::root;
        return write(node, start, opcode::literal, write_low_bits(part.value), expected, 0,
                     part.detail);
      case form::fold:
        return write(node, start, opcode::constant, index, expected);
      case form::named:
        emit(node + 2, expected, reduce, stated);
        return write(node, start, opcode::keep, survey_.index[node + 1], of_node(node + 2));
      case form::must_simplify:
        emit(node + 1, expected, flag::reduce, stated);
        return write(node, start, opcode::require_leaf, 0, of_node(node + 1));
      case form::with_type: {
        const int inner = operand_at(nodes_, node, 1);
        emit(inner, {type_source::stated, index, false}, reduce, true);
        instruction_of_[node] = instruction_of_[inner];
        return;
      }
      case form::like: {
        const int model = survey_.index[node + 1];
        const type_hint type{type_source::slot, model, false};
        const int sibling = typed_sibling(node + 2, node + part.size);
        const int flags = emit_operands(node + 2, node + part.size,
                                        sibling < 0 ? type : of_node(sibling), reduce);
        return write(node, start, opcode::rebuild, model, type, flags, part.arity - 1);
      }
      case form::function:
        return write(node, start, opcode::call, places_ + node, expected,
                     emit_operands(node + 1, node + part.size, expected, reduce), part.arity);
      default:
        return emit_operator(node, expected, reduce, stated);
    }
  }

  // Returns the flags for their operator.
  constexpr int emit_operands(int child, int end, type_hint expected, int reduce) {
    int flags = reduce;
    for (; child < end; child += nodes_[child].size) {
      emit(child, expected, reduce);
      if (out_.code[out_.size - 1].code == opcode::rest) flags |= flag::splices;
    }
    return flags;
  }

  constexpr void emit_operator(int node, type_hint expected, int reduce, bool stated) {
    const symbol& op = *op_at(nodes_, survey_, node, list_step_);
    const int start = out_.size;
    const int end = node + nodes_[node].size;
    const int sibling = typed_operand(node, op);
    const bool compares = op.has(comparison);
    const type_hint operands = sibling >= 0 ? of_node(sibling)
                               : compares   ? compared_type(node)
                                            : expected;
    int child = node + 1;
    if (op.has(conditional)) {
      emit(child, {operands.source, operands.link, true}, reduce);
      child += nodes_[child].size;
    }
    int flags = emit_operands(child, end, operands, reduce);
    type_hint type = expected;
    if (op.has(conversion)) {
      flags |= flag::converts;
    } else if (!stated) {
      flags |= flag::inferred;
      type = {operands.source, operands.link, operands.boolean || compares};
    }
    write(node, start, opcode::build, places_ + node, type, flags, nodes_[node].arity);
  }

  const syntax* nodes_;
  const rule_survey& survey_;
  int list_step_;
  int places_;
  program_list& out_;
  int instruction_of_[max_rule_nodes]{};
};

}  // namespace graft::detail
