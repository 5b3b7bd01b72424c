// Says where each part of a result gets its type. This is the only place that does.
//
// A comparison is boolean, a select has its arms' type, and other operators have their first
// operand's. A part with no type of its own, such as a number or a conversion, takes a sibling's,
// or else the type that is expected of it, which starts as the root's. A chain that has only
// such parts and rests has the type of the chain that a rest came from.
#pragma once

#include <graft/detail/lower/rule.hpp>

namespace graft::detail::resolved {

class typer {
 public:
  constexpr typer(const slot* slot_table, part* parts) : slots_(slot_table), parts_(parts) {}
  // For the parts of one combination of a rule's list entries, once it has its variants.
  constexpr typer(const rule& owner, int list_step, part* parts)
      : slots_(owner.slot_table),
        parts_(parts),
        owner_(&owner),
        rests_(owner.rests),
        list_step_(list_step) {}

  constexpr void run(int result) { assign(result, {type_source::root, 0, false, false}, false); }

 private:
  static constexpr type_source same_as(int at) { return {type_source::sibling, at, false, false}; }

  // Whether the part has a type of its own, as opposed to taking the one that is expected.
  constexpr bool is_typed(int at) const {
    const part& own = parts_[at];
    switch (own.kind) {
      case part_kind::capture:
      case part_kind::element:
      case part_kind::local_node:
      case part_kind::with_type:
        return true;
      case part_kind::operation:
        return own.name->has(comparison) ||
               (!own.name->has(conversion | multiple_results) && typed_operand(at) != none) ||
               (is_chain(*own.name) && typing_rest(at) != none);
      case part_kind::named:
      case part_kind::must_simplify:
        return is_typed(at + 1);
      case part_kind::shared:
      case part_kind::copy:
        return slots_[own.slot].role != slot_role::shared || is_settled(own.slot);
      default:
        return false;
    }
  }

  // Whether uses of a shared part can go by its type. They cannot while that type may yet come
  // from a later sibling, which could hold one of those uses.
  constexpr bool is_settled(int slot) const {
    const int definition = slots_[slot].definition;
    if (is_typed(definition)) return true;
    if ((assigned_ & bit(slot)) == 0) return false;
    const int end = definition + parts_[definition].size;
    for (int at = definition; parts_[at].type.from == type_source::sibling;) {
      at = parts_[at].type.index;
      if (at >= end) return false;
    }
    return true;
  }

  // The first operand with a type that the others can take, or `none`.
  constexpr int typed_operand(int at) const {
    const int end = at + parts_[at].size;
    int child = at + 1;
    if (child < end && parts_[at].name->has(conditional)) child += parts_[child].size;
    for (; child < end; child += parts_[child].size) {
      if (parts_[child].kind == part_kind::capture || is_typed(child)) return child;
    }
    return none;
  }

  // The slot of the first rest among the operands that came from a list of this same operator, and
  // is spliced as it is or mapped to its own type. Else `none`.
  constexpr int typing_rest(int at) const {
    if (rests_ == 0) return none;
    for (int child = at + 1; child < at + parts_[at].size; child += parts_[child].size) {
      const part& own = parts_[child];
      if (is_spliced(own) && (own.kind == part_kind::rest || has_type_of(child + 1, own.element)) &&
          list_position(own.slot, node_op(*parts_[at].name)) != none)
        return own.slot;
    }
    return none;
  }

  constexpr bool has_type_of(int at, int element) const {
    const part& own = parts_[at];
    if (own.kind == part_kind::element) return own.slot == element;
    return own.kind == part_kind::operation && !own.name->has(comparison) &&
           !own.name->has(conversion) && typed_operand(at) != none &&
           has_type_of(typed_operand(at), element);
  }

  // Where one variant has the rest's list. `none` unless that is an `op` in all of them, and the
  // root in all or in none.
  constexpr int list_position(int rest, const symbol& op) const {
    int found = none;
    for (int i = 0; i < owner_->variant_count; ++i) {
      const variant& pattern = owner_->variants[i];
      if (pattern.list_step != list_step_) continue;
      if ((pattern.bound & bit(rest)) == 0) return none;
      const int at = pattern.slot_position[rest];
      if (node_op(*pattern.lists[pattern.positions[at].list].op).id != op.id ||
          (found != none && (found == 0) != (at == 0)))
        return none;
      found = at;
    }
    return found;
  }

  // That of the list of `typing_rest(at)`. Below the root, the rest's slot holds that node.
  constexpr type_source list_type(int at) const {
    const int rest = typing_rest(at);
    if (list_position(rest, node_op(*parts_[at].name)) == 0)
      return {type_source::root, 0, false, false};
    return {type_source::capture, rest, false, false};
  }

  // A comparison of folds or conversions has no expected type to go by, so it takes that of a
  // capture in them. That may be a scalar under a broadcast, so the lanes are the root's.
  // One of lists takes that of the list that a rest came from.
  constexpr type_source compared_type(int at) const {
    for (int inner = at; inner < at + parts_[at].size; ++inner) {
      if (parts_[inner].kind == part_kind::capture || parts_[inner].kind == part_kind::type_of)
        return {type_source::capture, parts_[inner].slot, false, true};
    }
    for (int inner = at + 1; inner < at + parts_[at].size; ++inner) {
      if (parts_[inner].kind == part_kind::operation && typing_rest(inner) != none)
        return list_type(inner);
    }
    return {type_source::root, 0, false, false};
  }

  constexpr type_source type_of_slot(int slot, type_source expected) const {
    if (slots_[slot].role != slot_role::shared) return {type_source::capture, slot, false, false};
    return is_settled(slot) ? same_as(slots_[slot].definition) : expected;
  }

  // `stated` says that `with_type` has given the expected type.
  constexpr void assign(int at, type_source expected, bool stated) {
    part& own = parts_[at];
    switch (own.kind) {
      case part_kind::capture:
      case part_kind::element:
      case part_kind::local_node:
        own.type = {type_source::capture, own.slot, false, false};
        return;
      case part_kind::operation:
        return assign_operation(at, expected, stated);
      case part_kind::shared:
        own.type = type_of_slot(own.slot, expected);
        return;
      case part_kind::literal:
        // Beside a number, as an operand of the user's operator, `true` must not turn into 1.
        expected.boolean |=
            own.literal.type.is_boolean() && !stated && expected.from != type_source::root;
        own.type = expected;
        return;
      case part_kind::named:
      case part_kind::must_simplify:
        assign(at + 1, expected, stated);
        own.type = same_as(at + 1);
        if (own.kind == part_kind::named) assigned_ |= bit(own.slot);
        return;
      case part_kind::with_type:
        own.type = same_as(operand_at(parts_, at, 1));
        return assign(own.type.index, {type_source::stated, own.stated, false, false}, true);
      case part_kind::copy: {
        const int sibling = typed_operand(at);
        own.type = type_of_slot(own.slot, expected);
        return assign_operands(at, at + 1, sibling == none ? own.type : same_as(sibling));
      }
      case part_kind::call:
      case part_kind::map:
        own.type = expected;
        return assign_operands(at, at + 1, expected);
      default:
        own.type = expected;
    }
  }

  constexpr void assign_operands(int parent, int child, type_source expected) {
    for (const int end = parent + parts_[parent].size; child < end; child += parts_[child].size)
      assign(child, expected, false);
  }

  // With the root as its source, a type's index is the number of a result, from 1.
  constexpr void assign_results(int at) {
    parts_[at].type = {type_source::root, 0, false, false};
    int number = 0;
    for (int child = at + 1; child < at + parts_[at].size; child += parts_[child].size)
      assign(child, {type_source::root, ++number, false, false}, false);
  }

  constexpr void assign_operation(int at, type_source expected, bool stated) {
    part& own = parts_[at];
    const symbol& op = *own.name;
    if (op.has(multiple_results)) return assign_results(at);
    const int sibling = typed_operand(at);
    const bool compares = op.has(comparison);
    const type_source operands = sibling != none ? same_as(sibling)
                                 : compares      ? compared_type(at)
                                 : !stated && is_chain(op) && typing_rest(at) != none
                                     ? list_type(at)
                                     : expected;
    own.inferred = !stated && !op.has(conversion);
    own.type = expected;
    if (own.inferred)
      own.type = {operands.from, operands.index, operands.boolean || compares, operands.root_lanes};
    int child = at + 1;
    if (own.operand_count != 0 && op.has(conditional)) {
      assign(child, {operands.from, operands.index, true, operands.root_lanes}, false);
      child += parts_[child].size;
    }
    assign_operands(at, child, operands);
  }

  const slot* slots_;
  part* parts_;
  const rule* owner_ = nullptr;
  slot_mask rests_ = 0;  // none without an owner
  int list_step_ = 0;
  slot_mask assigned_ = 0;  // the shared parts that have their type
};

}  // namespace graft::detail::resolved
