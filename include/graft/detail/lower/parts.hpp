// Reads the guards and results of a rule into parts, and finds the mistakes in them.
#pragma once

#include <utility>

#include <graft/detail/lower/survey.hpp>
#include <graft/ir/ops.hpp>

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

  // The guards that a pattern's literal and a pattern's field stand for.
  constexpr int literal_test(int at, int scope) {
    return test_of_node(at, part_kind::capture, &no_symbol, at, scope);
  }
  constexpr int field_test(int at, int scope) {
    return test_of_node(at, part_kind::payload, nodes_[at].name, operand_at(nodes_, at, 1), scope);
  }

  constexpr void clause(int at) {
    if (nodes_[at].what == form::guard) {
      split_guard(notes_, guard(at + 1, 0), out_.clauses, out_.all_clauses, max_rule_nodes);
    } else {
      local(at + 1);
    }
    out_.clause_count = out_.all_clauses;
  }

  // Returns the node of its result.
  constexpr int add_arm(int at) {
    const int first_own_slot = out_.slot_count;
    arm added{out_.all_clauses, 0, 0, 0};
    const int result = arm_clauses(at);
    added.clause_count = out_.all_clauses - added.first_clause;
    added.result = out_.part_count;
    added.new_nodes = whole_result(result, 0);
    close_slots_from(first_own_slot);
    out_.arms[notes_.reserve(out_.arm_count, max_arms, "more than 16 arms")] = added;
    return result;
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

  constexpr void close_slots_from(int first) {
    for (int i = first; i < out_.slot_count; ++i) out_.slot_table[i].scope = closed_scope;
  }

  // `read` of the node that is matched at `at` equals the value at `wanted`.
  constexpr int test_of_node(int at, part_kind read, const symbol* name, int wanted, int scope) {
    const int own = out_.part_count;
    part& test = add(part_kind::operation, ops::eq.symbol, 2);
    add(read, name, 0).slot = notes_.slot_of[at];
    value(wanted, scope, false);
    test.size = out_.part_count - own;
    return own;
  }

  // The clause that is written first is the innermost. Returns the node of the result.
  constexpr int arm_clauses(int at) {
    const form what = nodes_[at].what;
    if (what != form::guarded && what != form::with_local) return at;
    const int result = arm_clauses(at + 1);
    if (what == form::with_local) return local(operand_at(nodes_, at, 1)), result;
    const int condition = guard(operand_at(nodes_, at, 1), 0);
    out_.clauses[out_.all_clauses++] = condition;
    return result;
  }

  // The capture at `at` is a local, and its value follows.
  constexpr void local(int at) {
    const capture_kind kind = notes_.kind_at(at);
    if (nodes_[at].what != form::capture || kind == capture_kind::rest ||
        kind == capture_kind::payload)
      return notes_.fail(mistake::misplaced, "a local is a constant, a wildcard or a type_local");
    const int own = out_.clauses[out_.all_clauses++] = out_.part_count;
    part& made = add(part_kind::define_local, nodes_[at].name, 1);
    out_.conditional = true;
    value(at + 1, 0, kind == capture_kind::any);
    made.size = out_.part_count - own;
    slot& defined = out_.slot_table[made.slot = define(at, 0, slot_role::local)];
    if (kind == capture_kind::constant) {
      defined.kept_at = made.constant = new_constant();
    } else if (kind == capture_kind::type) {
      made.kind = part_kind::define_type;
      defined.kept_at = made.stated = new_type();
    } else {
      made.kind = part_kind::define_node;
      defined.definition = own + 1;
      defined.kept_at = out_.local_node_count++;
    }
  }

  constexpr int new_type() {
    out_.reads_types = true;
    return notes_.reserve(out_.type_count, max_types, "more than 8 stated and local types");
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
      const slot& own = out_.slot_table[i];
      if ((own.role == slot_role::local || (own.role == slot_role::element && in_result_)) &&
          own.scope == scope)
        function.visible |= bit(i);
    }
  }

  constexpr int define(int at, int scope, slot_role role) {
    if (notes_.find_slot(nodes_[at].name->id, scope) != none)
      return notes_.fail(mistake::rebound_capture, nodes_[at].name->name), 0;
    return notes_.add_slot(at, scope, role);
  }

  // The slot of a capture that must be bound by now.
  constexpr int use(int at, int scope) {
    const int found = notes_.find_slot(nodes_[at].name->id, scope);
    if (found == none) return notes_.fail(mistake::unbound_capture, nodes_[at].name->name), none;
    if (!in_pattern(at) && out_.slot_table[found].role == slot_role::matched)
      notes_.used |= bit(found);
    if (out_.slot_table[found].role == slot_role::element && !in_result_)
      notes_.fail(mistake::uses_element, nodes_[at].name->name);
    return found;
  }

  constexpr int use_rest(int at, int scope) {
    const int found = use(at, scope);
    return found == none ? 0 : found;
  }

  // The same, for a word that needs a node.
  constexpr int use_node(int at, int scope) {
    const int found = use(at, scope);
    if (found == none) return 0;
    if (out_.slot_table[found].role == slot_role::local &&
        out_.slot_table[found].kind != capture_kind::any)
      notes_.fail(mistake::misplaced, "a local has a value, and no node");
    return found;
  }

  constexpr const part& capture(int at, int scope) {
    part& made = add(part_kind::capture, nodes_[at].name, 0);
    const int found = use(at, scope);
    if (found == none) return made;
    const slot& used = out_.slot_table[made.slot = found];
    if (used.kind == capture_kind::type) {
      made.kind = part_kind::local_type;
      made.stated = used.kept_at;
    } else if (used.kind == capture_kind::payload) {
      made.kind = part_kind::payload;
      made.name = used.field;
    } else if (used.role == slot_role::local) {
      made.kind = used.kind == capture_kind::any ? part_kind::local_node : part_kind::local;
      made.constant = used.kept_at;
    } else if (used.role == slot_role::element) {
      made.kind = part_kind::element;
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

  // Something computed while matching. `any_node` allows a capture that is no constant, or a rest.
  constexpr void value(int at, int scope, bool any_node) {
    const syntax& node = nodes_[at];
    const int own = out_.part_count;
    switch (node.what) {
      case form::capture:
        if (const part_kind kind = capture(at, scope).kind; kind == part_kind::shared) {
          notes_.fail(mistake::unbound_capture, node.name->name);
        } else if (kind == part_kind::rest && !any_node) {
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
      case form::op_value:
        if (node.name->entry_count != 0)
          notes_.choice_of[at] = notes_.add_list(*node.name, in_pattern(at));
        add(part_kind::op_value, node.name, 0);
        return;
      case form::function:
      case form::other_literal:
        see_captures(add(part_kind::call, node.name, node.arity), scope);
        out_.all_parts[own].is_literal = node.what == form::other_literal;
        break;
      case form::length:
        add(part_kind::length, nodes_[at + 1].name, 0).slot = use_rest(at + 1, scope);
        return;
      case form::all_fit:
      case form::any_fits:
        return fit(at, scope);
      case form::fold:
        return value(at + 1, scope, false);
      case form::provable:
        return proof(at, scope);
      default:
        return type(at, scope);
    }
    for (int child = at + 1, end = at + node.size; child < end; child += nodes_[child].size)
      value(child, scope,
            node.what == form::function ||
                (any_node && child != at + 1 && node.name->id == ops::select.id));
    out_.all_parts[own].size = out_.part_count - own;
  }

  constexpr void type(int at, int scope) {
    const syntax& node = nodes_[at];
    part& made = add(part_kind::root_type, node.name, 0);
    // The class of a constant, and a type to compare that with, need no types layer.
    if (node.what == form::type_of ? node.value == 0 : node.what != form::type_literal)
      out_.reads_types = true;
    if (node.what == form::type_of) {
      made.kind = node.value == 0 ? part_kind::type_of : part_kind::constant_type;
      made.slot = use_node(at + 1, scope);
      if (out_.slot_table[made.slot].role == slot_role::shared)
        notes_.fail(mistake::unbound_capture, nodes_[at + 1].name->name);
    } else if (node.what == form::type_literal) {
      made.kind = part_kind::type_literal;
      made.literal = {0, type_literal_of(node)};
    } else if (node.what != form::root_type) {
      notes_.fail(mistake::misplaced, "a word for patterns or results stands in a guard or fold");
    }
  }

  // The pattern is lowered as a rule of its own. This finds the captures that it shares with ours.
  constexpr void fit(int at, int scope) {
    part& made = add(nodes_[at].what == form::all_fit ? part_kind::all_fit : part_kind::any_fits,
                     nodes_[at + 1].name, 0);
    out_.calls_functions = true;
    made.slot = use_rest(at + 1, scope);
    made.written_at = at + 2;
    for (int inner = at + 2, own_until = 0; inner < at + nodes_[at].size; ++inner) {
      const syntax& node = nodes_[inner];
      if (node.what == form::provable) notes_.fail(mistake::misplaced, "provable() in all or any");
      if (inner < own_until) continue;
      if (node.what == form::instance) own_until = inner + 1 + nodes_[inner + 1].size;
      if (node.what != form::capture || notes_.find_slot(node.name->id, scope) == none) continue;
      const int outer = use(inner, scope);
      if (out_.slot_table[outer].role != slot_role::matched ||
          out_.slot_table[outer].kind > capture_kind::constant)
        notes_.fail(mistake::misplaced, "all and any share only wildcards and constants");
      made.visible |= bit(outer);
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
    const int first_field = out_.field_count;
    result_ = out_.part_count;
    const bool was_in_result = std::exchange(in_result_, true);
    const int new_nodes = result(at, scope, false);
    in_result_ = false;
    // The values of fields come after the result. Until then each has the complement of its node.
    for (int i = first_field, end = out_.field_count; i < end; ++i) {
      if (out_.fields[i].value < 0)
        value(~std::exchange(out_.fields[i].value, out_.part_count), scope, false);
    }
    in_result_ = was_in_result;
    result_ = outer;
    // A shared part exists only while its own result is built.
    close_slots_from(first_own_slot);
    return new_nodes;
  }

  // For the part just added, whose first operand is the node at `at`.
  constexpr void prepare(int at, int scope) {
    if (out_.problem.what == mistake::none)
      out_.preparations[out_.preparation_count++] = {out_.part_count - 1, result_};
    in_result_ = false;
    guard(at, scope);
    in_result_ = true;
  }

  // Returns how many new nodes the result may need. `in_list` allows a rest capture.
  constexpr int result(int at, int scope, bool in_list) {
    const syntax& node = nodes_[at];
    const int own = out_.part_count;
    int new_nodes = 0;
    switch (node.what) {
      case form::capture:
        return result_capture(at, scope, in_list);
      case form::map:
        if (!in_list) notes_.fail(mistake::misplaced_rest, nodes_[at + 1].name->name);
        new_nodes = map(at, scope);
        break;
      case form::payload:
        return with_field(at, scope);
      case form::other_literal:
        add(part_kind::fold, &no_symbol, 1).constant = new_constant();
        prepare(at, scope);
        break;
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
        check_splices(own);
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
        if (open_maps_ != 0) notes_.fail(mistake::misplaced, "as() in a map");
        new_nodes = result(at + 2, scope, false);
        out_.slot_table[made.slot = define(at + 1, 0, slot_role::shared)].definition = own + 1;
        break;
      }
      case form::with_type:
        add(part_kind::with_type, &no_symbol, 2).stated = new_type();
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

  constexpr int result_capture(int at, int scope, bool in_list) {
    const part_kind kind = capture(at, scope).kind;
    if (kind == part_kind::rest && !in_list)
      notes_.fail(mistake::misplaced_rest, nodes_[at].name->name);
    if (kind == part_kind::local_type || kind == part_kind::payload)
      notes_.fail(mistake::misplaced, nodes_[at].name->name);
    if (kind == part_kind::local_node) out_.computes = true;
    return 0;
  }

  constexpr int map(int at, int scope) {
    part& made = add(part_kind::map, nodes_[at + 1].name, 1);
    made.slot = use_rest(at + 1, scope);
    made.element = define(at + 2, scope, slot_role::element);
    ++open_maps_;
    const int new_nodes = result(at + 3, scope, false);
    --open_maps_;
    out_.slot_table[made.element].scope = closed_scope;
    return 2 * new_nodes;
  }

  constexpr int with_field(int at, int scope) {
    const int own = out_.part_count;
    const int new_nodes = result(at + 1, scope, false);
    part& node = out_.all_parts[own];
    if ((node.kind != part_kind::operation && node.kind != part_kind::copy) || is_chain(*node.name))
      notes_.fail(mistake::misplaced, "a result gives a field only to an operator or a like()");
    node.has_fields = out_.computes = true;
    out_.fields[notes_.reserve(out_.field_count, max_given_fields, "more than 32 given fields")] = {
        own, nodes_[at].name, ~operand_at(nodes_, at, 1)};
    return new_nodes;
  }

  constexpr void check_splices(int copy) {
    int counts[max_slots]{};
    for (int at = copy + 1; at < out_.part_count; at += out_.all_parts[at].size) {
      if (is_spliced(out_.all_parts[at]) && ++counts[out_.all_parts[at].slot] > max_splices)
        notes_.fail(mistake::too_large, "one rest more than 3 times in a like()");
    }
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
  int result_ = none;       // the whole result being read
  bool in_result_ = false;  // and not in a value that is computed for it
  int open_maps_ = 0;
};

}  // namespace graft::detail::resolved
