// The first pass over a pattern: gives each capture a slot, lists the choices that its variants
// differ in, and finds the mistakes that show in its text.
#pragma once

#include <cstdint>

#include <graft/detail/lower/parts.hpp>

namespace graft::detail::resolved {

class pattern_reader {
 public:
  constexpr explicit pattern_reader(survey& notes)
      : notes_(notes), nodes_(notes.nodes), out_(notes.out) {}

  constexpr void run() {
    reserve_constants();
    pattern(0, 0);
  }

 private:
  // Constants get the first slots, so that guards and folds that read alike share their code.
  constexpr void reserve_constants() {
    for (int at = 0, end = nodes_[0].size; at < end; ++at) {
      const syntax& node = nodes_[at];
      if (node.what == form::instance || node.what == form::guarded) return;
      if (node.what == form::capture && node.value == static_cast<int>(capture_kind::constant))
        bind(at, 0);
    }
  }

  constexpr int bind(int at, int scope) {
    const syntax& node = nodes_[at];
    const int found = notes_.find_slot(node.name->id, scope);
    if (found != none) return found;
    if (notes_.kind_at(at) == capture_kind::constant) out_.reads_constants = true;
    return notes_.add_slot(at, scope, slot_role::matched);
  }

  constexpr void pattern(int at, int scope) {
    const syntax& node = nodes_[at];
    switch (node.what) {
      case form::capture:
        if (notes_.is_rest(at)) notes_.fail(mistake::misplaced_rest, node.name->name);
        if (notes_.kind_at(at) > capture_kind::rest)
          notes_.fail(mistake::misplaced, node.name->name);
        notes_.slot_of[at] = bind(at, scope);
        return;
      case form::op:
      case form::op_list:
        return operation(at, scope);
      case form::literal:
        out_.reads_constants = true;
        return;
      case form::other_literal:
        out_.reads_constants = true;
        out_.slot_table[unnamed_slot(at, scope)].kind = capture_kind::constant;
        notes_.guard_of[at] = part_reader(notes_).literal_test(at, scope);
        return;
      case form::anything:
        if (node.value != 0) unnamed_slot(at, scope);
        return;
      case form::payload:
        pattern(at + 1, scope);
        return field(at, scope);
      case form::guarded:
        pattern(at + 1, scope);
        notes_.guard_of[at] = part_reader(notes_).guard(operand_at(nodes_, at, 1), scope);
        return;
      case form::instance:
        return instance(at, scope);
      default:
        mark(at, scope);
        for (int child = at + 1; child < at + node.size; child += nodes_[child].size)
          pattern(child, scope);
    }
  }

  constexpr void operation(int at, int scope) {
    const syntax& node = nodes_[at];
    if (node.what == form::op_list) {
      notes_.check_list(at, true);
    } else if (node.name->arity != node.arity && node.name->arity != variadic) {
      notes_.fail(mistake::operand_count, node.name->name);
    }
    out_.matched_ops[out_.matched_op_count++] = node.name;
    for (int child = at + 1, end = at + node.size; child < end; child += nodes_[child].size) {
      if (node.name->arity <= 0 && notes_.is_rest(child) && notes_.is_variadic(at)) {
        out_.rests |= bit(notes_.slot_of[child] = bind(child, scope));
      } else {
        pattern(child, scope);
      }
    }
  }

  // A payload capture that is written once only reads its field. Anything else is a test of it.
  constexpr void field(int at, int scope) {
    const int value = operand_at(nodes_, at, 1);
    if (notes_.is_capture(value, capture_kind::payload)) {
      slot& own = out_.slot_table[notes_.slot_of[value] = bind(value, scope)];
      if (own.field->id != 0 && own.field->id != nodes_[at].name->id)
        notes_.fail(mistake::misplaced, "a payload capture stands in two different fields");
      own.field = nodes_[at].name;
      int count = 0;
      for (int i = 0; i < nodes_[0].size; ++i) {
        if (nodes_[i].what == form::payload)
          count += nodes_[operand_at(nodes_, i, 1)].name->id == own.name->id ? 1 : 0;
      }
      notes_.guard_of[at] = none;
      if (count == 1) return;
    }
    unnamed_slot(at, scope);
    notes_.guard_of[at] = part_reader(notes_).field_test(at, scope);
  }

  // A use of a named pattern: its body, and then each output with its argument. The index of the
  // body serves as the number of its scope.
  constexpr void instance(int at, int scope) {
    const int body = at + 1;
    pattern(body, body);
    for (int pair = body + nodes_[body].size; pair < at + nodes_[at].size;
         pair += nodes_[pair].size) {
      const symbol& name = *nodes_[pair + 1].name;
      const int output = notes_.find_slot(name.id, body);
      if (output == none) return notes_.fail(mistake::unbound_capture, name.name);
      notes_.argument_of[output] = pair + 2;
      pattern(pair + 2, scope);
    }
  }

  // A pattern's operator, under the marks that may stand between it and `comm`, `any_order` or
  // `maybe`. A test of the node cannot be inside a `maybe`, where there may be no node.
  constexpr int marked_operator(int at, bool past_tests) const {
    for (form what = nodes_[at].what;
         what == form::single_use || what == form::named ||
         (past_tests && (what == form::payload || what == form::tested));
         what = nodes_[at].what)
      at += what == form::named ? 2 : 1;
    return at;
  }

  constexpr int unnamed_slot(int at, int scope) {
    return notes_.slot_of[at] = notes_.add_slot(at, scope, slot_role::matched);
  }

  constexpr void mark(int at, int scope) {
    const syntax& node = nodes_[at];
    const int target = marked_operator(at + (node.arity == 0 ? 0 : 1), node.what != form::optional);
    const auto own_group = static_cast<std::uint64_t>(at);
    switch (node.what) {
      case form::commute: {
        const bool forced = node.value != 0;
        const auto swaps = [&](const symbol& op) {
          return forced || op.commutes() || !op.mirror_name.empty();
        };
        if (nodes_[target].arity < 2 || !notes_.every_entry(target, swaps))
          notes_.fail(mistake::not_commutative, nodes_[target].name->name);
        notes_.choice_of[at] = notes_.add_choice(choice_kind::commutation, own_group, 2);
        return;
      }
      case form::any_order: {
        int rests = 0;
        for (int i = 0; i < nodes_[target].arity; ++i)
          rests += notes_.is_rest(operand_at(nodes_, target, i)) ? 1 : 0;
        if (rests > 1 || !notes_.is_variadic(target))
          notes_.fail(mistake::not_a_list, nodes_[target].name->name);
        return;
      }
      case form::optional: {
        if (nodes_[target].arity != 1 ||
            !notes_.every_entry(target, [](const symbol&) { return true; }))
          notes_.fail(mistake::not_unary, nodes_[target].name->name);
        // Each scope has groups of its own.
        const auto group = static_cast<std::uint64_t>(node.value * max_rule_nodes + scope);
        notes_.choice_of[at] = notes_.add_choice(choice_kind::optional, group, 2);
        return;
      }
      case form::alternatives:
        notes_.choice_of[at] = notes_.add_choice(choice_kind::alternative, own_group, node.arity);
        return;
      case form::single_use:
        out_.counts_uses = true;
        unnamed_slot(at, scope);
        return;
      case form::tested:
        if (node.value != 0) out_.counts_uses = true;
        notes_.guard_of[at] = part_reader(notes_).predicate(at, scope, unnamed_slot(at, scope));
        return;
      case form::named:
      case form::repetition:
        return;
      case form::with_type:
        // `test_leaf` gives a capture with a stated type.
        if (const syntax& typed = nodes_[operand_at(nodes_, at, 1)]; typed.what == form::capture)
          return notes_.fail(mistake::test_leaf, typed.name->name);
        [[fallthrough]];
      default:
        notes_.fail(mistake::misplaced, "a word for guards or results stands in the pattern");
    }
  }

  survey& notes_;
  const syntax* nodes_;
  rule& out_;
};

}  // namespace graft::detail::resolved
