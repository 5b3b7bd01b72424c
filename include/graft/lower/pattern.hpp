// The first pass over a pattern: gives each capture a slot, lists the choices that its variants
// differ in, and finds the mistakes that show in its text.
#pragma once

#include <cstdint>

#include <graft/lower/parts.hpp>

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
    const auto kind = static_cast<capture_kind>(node.value);
    if (kind == capture_kind::constant) out_.reads_constants = true;
    return notes_.add_slot({node.name, scope, kind, slot_role::matched, at, 0, 0});
  }

  constexpr void pattern(int at, int scope) {
    const syntax& node = nodes_[at];
    switch (node.what) {
      case form::capture:
        if (node.value == static_cast<int>(capture_kind::rest))
          notes_.fail(mistake::misplaced_rest, node.name->name);
        notes_.slot_of[at] = bind(at, scope);
        return;
      case form::op:
      case form::op_list:
        return operation(at, scope);
      case form::literal:
        out_.reads_constants = true;
        return;
      case form::anything:
        return;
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
      if (node.name->arity <= 0 && child + 1 == end && notes_.is_rest(child) &&
          notes_.is_variadic(at)) {
        out_.rests |= bit(notes_.slot_of[child] = bind(child, scope));
      } else {
        pattern(child, scope);
      }
    }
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

  // A pattern's operator, under the marks that may stand between it and `comm` or `maybe`.
  constexpr int marked_operator(int at) const {
    while (nodes_[at].what == form::single_use || nodes_[at].what == form::named)
      at += nodes_[at].what == form::named ? 2 : 1;
    return at;
  }

  constexpr int unnamed_slot(int at, int scope) {
    return notes_.slot_of[at] = notes_.add_slot(
               {&no_symbol, scope, capture_kind::any, slot_role::matched, at, 0, 0});
  }

  constexpr void mark(int at, int scope) {
    const syntax& node = nodes_[at];
    const int target = marked_operator(at + (node.arity == 0 ? 0 : 1));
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
        notes_.guard_of[at] = part_reader(notes_).predicate(at, scope, unnamed_slot(at, scope));
        return;
      case form::named:
      case form::by_value:
        return;
      default:
        notes_.fail(mistake::misplaced, "a word for guards or results stands in the pattern");
    }
  }

  survey& notes_;
  const syntax* nodes_;
  rule& out_;
};

}  // namespace graft::detail::resolved
