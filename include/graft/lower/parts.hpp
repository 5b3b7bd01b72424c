// Reads the guards and results of a rule into parts, and finds the mistakes in them.
#pragma once

#include <graft/ir/ops.hpp>
#include <graft/lower/survey.hpp>

namespace graft::detail::resolved {

// Adds the conditions that make up a guard to a list: each side of an `&&` is tried on its own.
constexpr void split_guard(survey& notes, int at, int* list, int& count, int limit) {
  const part* const parts = notes.out.all_parts;
  if (parts[at].kind == part_kind::operation && parts[at].name->id == ops::logical_and.id) {
    split_guard(notes, at + 1, list, count, limit);
    split_guard(notes, at + 1 + parts[at + 1].size, list, count, limit);
  } else {
    list[notes.reserve(count, limit, "too many guards")] = at;
  }
}

// Each function takes the index of a syntax node. An operator list stays in the parts for now.
class part_reader {
 public:
  constexpr explicit part_reader(survey& notes)
      : notes_(notes), nodes_(notes.nodes), out_(notes.out) {}

  // Returns the part.
  constexpr int guard(int at, int scope) {
    const int first = out_.part_count;
    if (!in_pattern(at)) out_.conditional = true;
    value(at, scope, false);
    return first;
  }

  constexpr int predicate(int at, int scope, int slot) {
    part& made = add(part_kind::predicate, nodes_[at].name, 0);
    made.slot = slot;
    see_captures(made, scope);
    return out_.part_count - 1;
  }

  constexpr void clause(int at) {
    if (nodes_[at].what == form::guard)
      return split_guard(notes_, guard(at + 1, 0), out_.clauses, out_.clause_count, max_rule_nodes);
    const int own = out_.clauses[out_.clause_count++] = out_.part_count;
    part& made = add(part_kind::define_local, nodes_[at + 1].name, 1);
    guard(at + 2, 0);
    made.size = out_.part_count - own;
    made.constant = new_constant();
    made.slot = define(at + 1, slot_role::local);
    out_.slots[made.slot].constant = made.constant;
  }

  constexpr void add_arm(int at) {
    arm added{none, 0, 0};
    if (nodes_[at].what == form::guarded) added.guard = guard(operand_at(nodes_, at++, 1), 0);
    added.result = out_.part_count;
    added.new_nodes = whole_result(at, 0);
    out_.arms[notes_.reserve(out_.arm_count, max_arms, "more than 16 arms")] = added;
  }

 private:
  // No scope has this number, so no name is found in it.
  static constexpr int closed_scope = -1;

  constexpr bool in_pattern(int at) const { return at < nodes_[0].size; }

  constexpr part& add(part_kind kind, const symbol* name, int operand_count) {
    part& made = out_.all_parts[out_.part_count++];
    made.kind = kind;
    made.operand_count = operand_count;
    made.size = 1;
    made.name = name;
    return made;
  }

  constexpr int new_constant() {
    out_.reads_constants = out_.makes_constants = true;
    return notes_.reserve(out_.constant_count, max_constants, "more than 16 folds");
  }

  // The matched captures are added once the variants are known.
  constexpr void see_captures(part& function, int scope) {
    out_.calls_functions = true;
    function.scope = scope;
    for (int i = 0; i < out_.slot_count; ++i) {
      if (out_.slots[i].role == slot_role::local && scope == 0) function.visible |= bit(i);
    }
  }

  constexpr int define(int at, slot_role role) {
    const syntax& node = nodes_[at];
    if (notes_.find_slot(node.name->id, 0) != none)
      return notes_.fail(mistake::rebound_capture, node.name->name), 0;
    return notes_.add_slot({node.name, 0, static_cast<capture_kind>(node.value), role, at, 0, 0});
  }

  // The slot of a capture that must be bound by now.
  constexpr int use(int at, int scope) {
    const int found = notes_.find_slot(nodes_[at].name->id, scope);
    if (found == none) return notes_.fail(mistake::unbound_capture, nodes_[at].name->name), none;
    if (!in_pattern(at) && out_.slots[found].role == slot_role::matched) notes_.used |= bit(found);
    return found;
  }

  // The same, for a word that needs a node.
  constexpr int use_node(int at, int scope) {
    const int found = use(at, scope);
    if (found == none) return 0;
    if (out_.slots[found].role == slot_role::local)
      notes_.fail(mistake::misplaced, "a local has a value, and no node");
    return found;
  }

  constexpr const part& capture(int at, int scope) {
    part& made = add(part_kind::capture, nodes_[at].name, 0);
    const int found = use(at, scope);
    if (found == none) return made;
    const slot& used = out_.slots[made.slot = found];
    if (used.role == slot_role::local) {
      made.kind = part_kind::local;
      made.constant = used.constant;
    } else if (used.role == slot_role::shared) {
      made.kind = part_kind::shared;
    } else if (used.kind == capture_kind::rest) {
      made.kind = part_kind::rest;
    }
    return made;
  }

  constexpr part& operation(int at) {
    const syntax& node = nodes_[at];
    if (node.what == form::op_list) {
      notes_.check_list(at, in_pattern(at));
    } else if (node.name->arity != node.arity && node.name->arity != variadic) {
      notes_.fail(mistake::operand_count, node.name->name);
    }
    return add(part_kind::operation, node.name, node.arity);
  }

  // Something computed while matching. `any_node` allows a capture that is not a constant.
  constexpr void value(int at, int scope, bool any_node) {
    const syntax& node = nodes_[at];
    const int own = out_.part_count;
    switch (node.what) {
      case form::capture:
        if (const part_kind kind = capture(at, scope).kind; kind == part_kind::shared) {
          notes_.fail(mistake::unbound_capture, node.name->name);
        } else if (kind == part_kind::rest) {
          notes_.fail(mistake::misplaced_rest, node.name->name);
        } else if (!any_node && node.value == static_cast<int>(capture_kind::any)) {
          notes_.fail(mistake::not_constant, node.name->name);
        }
        return;
      case form::literal:
        add(part_kind::literal, node.name, 0).literal = literal_of(node);
        return;
      case form::op:
      case form::op_list:
        operation(at);
        break;
      case form::function:
        see_captures(add(part_kind::call, node.name, node.arity), scope);
        break;
      case form::fold:
        return value(at + 1, scope, false);
      case form::provable:
        return proof(at, scope);
      default:
        return type(at, scope);
    }
    for (int child = at + 1, end = at + node.size; child < end; child += nodes_[child].size)
      value(child, scope, node.what == form::function);
    out_.all_parts[own].size = out_.part_count - own;
  }

  constexpr void type(int at, int scope) {
    const syntax& node = nodes_[at];
    part& made = add(part_kind::root_type, node.name, 0);
    out_.reads_types = true;
    if (node.what == form::type_of) {
      made.kind = part_kind::type_of;
      made.slot = use_node(at + 1, scope);
      if (out_.slots[made.slot].role == slot_role::shared)
        notes_.fail(mistake::unbound_capture, nodes_[at + 1].name->name);
    } else if (node.what == form::type_literal) {
      made.kind = part_kind::type_literal;
      made.literal = {0, type_literal_of(node)};
    } else if (node.what != form::root_type) {
      notes_.fail(mistake::misplaced, "a word for patterns or results stands in a guard or fold");
    }
  }

  constexpr void proof(int at, int scope) {
    const int own = out_.part_count;
    part& made = add(part_kind::proof, &no_symbol, 1);
    out_.reads_constants = true;
    made.proof = notes_.reserve(out_.proof_count, max_proofs, "more than 16 provable guards");
    out_.proofs[made.proof] = own + 1;
    whole_result(at + 1, scope);
    made.size = out_.part_count - own;
  }

  constexpr int whole_result(int at, int scope) {
    const int outer = result_;
    const int first_own_slot = out_.slot_count;
    result_ = out_.part_count;
    const int new_nodes = result(at, scope, false);
    result_ = outer;
    // A shared part exists only while its own result is built.
    for (int i = first_own_slot; i < out_.slot_count; ++i) out_.slots[i].scope = closed_scope;
    return new_nodes;
  }

  // For the part just added, whose first operand is the node at `at`.
  constexpr void prepare(int at, int scope) {
    if (out_.problem.what == mistake::none)
      out_.preparations[out_.preparation_count++] = {out_.part_count - 1, result_};
    guard(at, scope);
  }

  // Returns how many new nodes the result may need. `in_list` allows a rest capture.
  constexpr int result(int at, int scope, bool in_list) {
    const syntax& node = nodes_[at];
    const int own = out_.part_count;
    int new_nodes = 0;
    switch (node.what) {
      case form::capture:
        if (capture(at, scope).kind == part_kind::rest && !in_list)
          notes_.fail(mistake::misplaced_rest, node.name->name);
        return 0;
      case form::literal:
        out_.makes_constants = true;
        add(part_kind::literal, node.name, 0).literal = literal_of(node);
        return 0;
      case form::op:
      case form::op_list:
        operation(at);
        new_nodes =
            1 + operands(at, at + 1, scope, node.name->arity <= 0 && notes_.is_variadic(at));
        break;
      case form::like:
        out_.copies = true;
        add(part_kind::copy, &no_symbol, node.arity - 1).slot = use_node(at + 1, scope);
        new_nodes = 1 + operands(at, at + 2, scope, true);
        break;
      case form::function:
        out_.computes = true;
        see_captures(add(part_kind::call, node.name, node.arity), scope);
        // A lambda may make any number, and `single_use` asks only whether there is more than one.
        new_nodes = 2 + operands(at, at + 1, scope, false);
        break;
      case form::fold:
        add(part_kind::fold, &no_symbol, 1).constant = new_constant();
        prepare(at + 1, scope);
        break;
      case form::named: {
        part& made = add(part_kind::named, nodes_[at + 1].name, 1);
        new_nodes = result(at + 2, scope, false);
        out_.slots[made.slot = define(at + 1, slot_role::shared)].definition = own + 1;
        break;
      }
      case form::with_type:
        out_.reads_types = true;
        add(part_kind::with_type, &no_symbol, 2).stated =
            notes_.reserve(out_.type_count, max_types, "more than 8 stated types");
        prepare(at + 1, scope);
        new_nodes = result(operand_at(nodes_, at, 1), scope, false);
        break;
      case form::must_simplify:
        out_.must_simplify = true;
        add(part_kind::must_simplify, &no_symbol, 1);
        result(at + 1, scope, false);
        break;
      default:
        add(part_kind::literal, &no_symbol, 0);
        notes_.fail(mistake::misplaced, "a word for patterns or guards stands in the result");
    }
    out_.all_parts[own].size = out_.part_count - own;
    return new_nodes;
  }

  constexpr int operands(int parent, int child, int scope, bool in_list) {
    int new_nodes = 0;
    for (const int end = parent + nodes_[parent].size; child < end; child += nodes_[child].size)
      new_nodes += result(child, scope, in_list);
    return new_nodes;
  }

  survey& notes_;
  const syntax* nodes_;
  rule& out_;
  int result_ = none;  // the whole result being read
};

}  // namespace graft::detail::resolved
