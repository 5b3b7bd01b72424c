// The first pass over a rule: gives each capture a slot, lists the choices that its variants
// differ in, and finds the mistakes that show in its text.
#pragma once

#include <cstdint>
#include <string_view>

#include <graft/match/detail/survey.hpp>

namespace graft::detail {

class surveyor {
 public:
  constexpr surveyor(const syntax* nodes, int size, rule_survey& out)
      : nodes_(nodes), size_(size), out_(out) {}

  constexpr void run() {
    if (size_ > max_rule_nodes) return fail(mistake::too_large, "more than 512 nodes");
    reserve_constants();
    pattern(0, 0);
    const int result_at = nodes_[0].size;
    const int first_clause = result_at + nodes_[result_at].size;
    for (int at = first_clause; at < size_; at += nodes_[at].size) clause(at);
    if (nodes_[result_at].what != form::choice) {
      add_arm(result_at);
    } else {
      for (int at = result_at + 1; at < first_clause; at += nodes_[at].size) add_arm(at);
    }
    out_.variant_count = out_.list_steps = 1;
    if (out_.choice_count != 0) number_variants();
  }

 private:
  constexpr void fail(mistake what, std::string_view subject = {}) {
    if (out_.problem.what == mistake::none) out_.problem = {what, subject};
  }

  constexpr int find_slot(std::uint64_t id, int scope) const {
    for (int i = 0; i < out_.slot_count; ++i) {
      if (out_.slots[i].name->id == id && out_.slots[i].scope == scope) return i;
    }
    return -1;
  }

  constexpr int add_slot(const slot& added) {
    if (out_.slot_count == max_slots) return fail(mistake::too_large, "more than 32 captures"), 0;
    out_.slots[out_.slot_count] = added;
    return out_.slot_count++;
  }

  // Constants get the first slots, so that guards and folds that read alike share their code.
  constexpr void reserve_constants() {
    for (int at = 0, end = nodes_[0].size; at < end; ++at) {
      const syntax& node = nodes_[at];
      if (node.what == form::instance || node.what == form::guarded) return;
      if (node.what == form::capture && node.value == static_cast<int>(capture_kind::constant) &&
          find_slot(node.name->id, 0) < 0) {
        add_slot({node.name, 0, capture_kind::constant, slot_role::matched, 0});
      }
    }
  }

  // Takes the next of `limit` places.
  constexpr int reserve(int& count, int limit, std::string_view too_many) {
    if (count == limit) return fail(mistake::too_large, too_many), 0;
    return count++;
  }

  constexpr int add_choice(choice_kind kind, std::uint64_t group, int count, bool in_pattern) {
    for (int i = 0; i < out_.choice_count; ++i) {
      if (out_.choices[i].kind == kind && out_.choices[i].group == group) return i;
    }
    if (!in_pattern) return -1;
    const int added = reserve(out_.choice_count, max_choices, "more than 32 choices");
    out_.choices[added] = {kind, group, count, 1};
    return added;
  }

  // A pattern's operator, under the marks that may stand between it and `comm` or `maybe`.
  constexpr int marked_operator(int at) const {
    while (nodes_[at].what == form::single_use || nodes_[at].what == form::named) {
      at += nodes_[at].what == form::named ? 2 : 1;
    }
    return at;
  }

  template <class Test>
  constexpr bool every_entry(int at, const Test& test) const {
    const symbol& name = *nodes_[at].name;
    if (nodes_[at].what == form::op) return test(name);
    for (int i = 0; i < name.entry_count; ++i) {
      if (name.entries[i]->id != no_op.id && !test(*name.entries[i])) return false;
    }
    return nodes_[at].what == form::op_list;
  }

  constexpr void check_operator(int at, bool in_pattern) {
    const syntax& node = nodes_[at];
    const auto fits = [&](const symbol& op) { return op.arity == node.arity || op.arity < 0; };
    if (node.what == form::op) {
      if (!fits(*node.name)) fail(mistake::operand_count, node.name->name);
      return;
    }
    if (!every_entry(at, fits)) {
      const bool none_fits = every_entry(at, [&](const symbol& op) { return !fits(op); });
      fail(none_fits ? mistake::operand_count : mistake::lists_do_not_fit, node.name->name);
    }
    const int count = node.name->entry_count;
    const int index = add_choice(choice_kind::list, node.name->id, count, in_pattern);
    if (index < 0) return fail(mistake::list_not_in_pattern, node.name->name);
    out_.index[at] = index;
    if (count > out_.choices[index].count) out_.choices[index].count = count;
  }

  constexpr void check_rest(int parent, int at, bool last) {
    if (nodes_[at].what != form::capture) return;
    if (nodes_[at].value != static_cast<int>(capture_kind::rest)) return;
    const bool takes_any = nodes_[parent].what == form::like ||
                           every_entry(parent, [](const symbol& op) { return op.arity < 0; });
    if (!takes_any || !last) fail(mistake::misplaced_rest, nodes_[at].name->name);
    rest_at_ = at;
  }

  constexpr void bind(int at, int scope) {
    const syntax& node = nodes_[at];
    const auto kind = static_cast<capture_kind>(node.value);
    if (kind == capture_kind::rest && rest_at_ != at)
      fail(mistake::misplaced_rest, node.name->name);
    if (kind == capture_kind::constant) out_.reads_constants = true;
    const int found = find_slot(node.name->id, scope);
    out_.index[at] = found >= 0 ? found : add_slot({node.name, scope, kind, slot_role::matched, 0});
    if (kind == capture_kind::rest) out_.rests |= bit(out_.index[at]);
  }

  constexpr void pattern(int at, int scope) {
    const syntax& node = nodes_[at];
    switch (node.what) {
      case form::capture:
        return bind(at, scope);
      case form::op:
      case form::op_list:
        check_operator(at, true);
        out_.matched_ops[out_.matched_op_count++] = at;
        for (int child = at + 1, end = at + node.size; child < end; child += nodes_[child].size) {
          check_rest(at, child, child + 1 == end);
          pattern(child, scope);
        }
        return;
      case form::literal:
        out_.reads_constants = true;
        return;
      case form::anything:
        return;
      case form::guarded:
        pattern(at + 1, scope);
        return condition(operand_at(nodes_, at, 1), scope);
      case form::instance:
        pattern(at + 1, at + 1);
        for (int pair = operand_at(nodes_, at, 1); pair < at + node.size;
             pair += nodes_[pair].size) {
          const int output = find_slot(nodes_[pair + 1].name->id, at + 1);
          if (output < 0) return fail(mistake::unbound_capture, nodes_[pair + 1].name->name);
          out_.slots[output].link = pair + 2;
          pattern(pair + 2, scope);
        }
        return;
      default:
        mark(at, scope);
        for (int child = at + 1; child < at + node.size; child += nodes_[child].size) {
          pattern(child, scope);
        }
    }
  }

  constexpr void mark(int at, int scope) {
    const syntax& node = nodes_[at];
    const int target = marked_operator(at + (node.arity == 0 ? 0 : 1));
    const auto group = static_cast<std::uint64_t>(at);
    switch (node.what) {
      case form::commute:
        if (nodes_[target].arity < 2 || !every_entry(
                                            target,
                                            [&](const symbol& op) {
                                              return node.value != 0 || op.commutes() ||
                                                     !op.mirror_name.empty();
                                            })) {
          fail(mistake::not_commutative, nodes_[target].name->name);
        }
        out_.index[at] = add_choice(choice_kind::commutation, group, 2, true);
        return;
      case form::optional:
        if (nodes_[target].arity != 1 || !every_entry(target, [](const symbol&) { return true; })) {
          fail(mistake::not_unary, nodes_[target].name->name);
        }
        out_.index[at] =
            add_choice(choice_kind::optional, mix(scope * 1000003ULL, node.value), 2, true);
        return;
      case form::alternatives:
        out_.index[at] = add_choice(choice_kind::alternative, group, node.arity, true);
        return;
      case form::single_use:
        out_.counts_uses = true;
        [[fallthrough]];
      case form::tested:
        out_.index[at] = add_slot({&no_symbol, scope, capture_kind::any, slot_role::matched, 0});
        return;
      case form::named:
      case form::by_value:
        return;
      default:
        fail(mistake::misplaced, "a word for guards or results stands in the pattern");
    }
  }

  constexpr int use(int at, int scope) {
    const int found = find_slot(nodes_[at].name->id, scope);
    if (found < 0) return fail(mistake::unbound_capture, nodes_[at].name->name), -1;
    if (past_pattern(at) && out_.slots[found].role == slot_role::matched) out_.used |= bit(found);
    return out_.index[at] = found;
  }

  constexpr bool past_pattern(int at) const { return at >= nodes_[0].size; }

  constexpr void define(int at, slot_role role, int link) {
    const syntax& node = nodes_[at];
    const int found = find_slot(node.name->id, 0);
    const slot defined{node.name, 0, static_cast<capture_kind>(node.value), role, link};
    if (found >= 0) return fail(mistake::rebound_capture, node.name->name);
    out_.index[at] = add_slot(defined);
  }

  constexpr void clause(int at) {
    out_.clauses[out_.clause_count++] = at;
    if (nodes_[at].what == form::guard) return condition(at + 1, 0);
    condition(at + 2, 0);
    out_.reads_constants = out_.makes_constants = true;
    define(at + 1, slot_role::local,
           reserve(out_.constant_count, max_constants, "more than 16 folds"));
  }

  constexpr void condition(int at, int scope) {
    if (past_pattern(at)) out_.conditional = out_.needs_decision = true;
    value(at, scope, false);
  }

  // Something computed while matching. `any_node` allows a capture that is not a constant.
  constexpr void value(int at, int scope, bool any_node) {
    const syntax& node = nodes_[at];
    switch (node.what) {
      case form::capture:
        if (const int found = use(at, scope); found >= 0) {
          const slot& used = out_.slots[found];
          if (used.role == slot_role::shared_part) fail(mistake::unbound_capture, node.name->name);
          if (used.kind == capture_kind::rest) fail(mistake::misplaced_rest, node.name->name);
          if (used.kind == capture_kind::any && !any_node)
            fail(mistake::not_constant, node.name->name);
        }
        return;
      case form::provable:
        out_.reads_constants = true;
        out_.index[at] = reserve(out_.proof_count, max_arms, "more than 16 provable guards");
        out_.proofs[out_.index[at]] = at + 1;
        static_cast<void>(whole_result(at + 1, scope));
        return;
      case form::op:
      case form::op_list:
        check_operator(at, !past_pattern(at));
        break;
      case form::type_of:
      case form::root_type:
      case form::type_literal:
        out_.reads_types = true;
        break;
      case form::function:
        out_.index[at] = scope;
        break;
      case form::literal:
      case form::fold:
        break;
      default:
        return fail(mistake::misplaced, "a word for patterns or results stands in a guard or fold");
    }
    for (int child = at + 1; child < at + node.size; child += nodes_[child].size) {
      value(child, scope, node.what == form::function || node.what == form::type_of);
    }
  }

  constexpr void add_arm(int at) {
    arm added{0, at, 0};
    if (nodes_[at].what == form::guarded) {
      added = {operand_at(nodes_, at, 1), at + 1, 0};
      condition(added.guard, 0);
    }
    const int first_own_slot = out_.slot_count;
    added.new_nodes = whole_result(added.result, 0);
    // A shared part belongs to its arm alone.
    for (int i = first_own_slot; i < out_.slot_count; ++i) out_.slots[i].scope = -1;
    out_.arms[reserve(out_.arm_count, max_arms, "more than 16 arms")] = added;
  }

  constexpr int whole_result(int at, int scope) {
    const int outer = owner_;
    owner_ = at;
    const int new_nodes = result(at, scope);
    owner_ = outer;
    return new_nodes;
  }

  constexpr void add_duty(int at, int scope) {
    if (out_.problem.what == mistake::none) out_.duties[out_.duty_count++] = {at, owner_};
    condition(at + 1, scope);
  }

  // Returns how many new nodes the result may need.
  constexpr int result(int at, int scope) {
    const syntax& node = nodes_[at];
    int first = at + 1;
    int new_nodes = 1;
    switch (node.what) {
      case form::capture:
        if (node.value == static_cast<int>(capture_kind::rest) && rest_at_ != at) {
          fail(mistake::misplaced_rest, node.name->name);
        }
        return use(at, scope), 0;
      case form::literal:
        out_.makes_constants = true;
        return 0;
      case form::op:
      case form::op_list:
        check_operator(at, !past_pattern(at));
        break;
      case form::fold:
        out_.reads_constants = out_.makes_constants = true;
        out_.index[at] = reserve(out_.constant_count, max_constants, "more than 16 folds");
        return add_duty(at, scope), 0;
      case form::named:
        new_nodes = result(at + 2, scope);
        return define(first, slot_role::shared_part, at + 2), new_nodes;
      case form::with_type:
        out_.reads_types = true;
        out_.index[at] = reserve(out_.type_count, max_types, "more than 8 stated types");
        add_duty(at, scope);
        return result(first + nodes_[first].size, scope);
      case form::must_simplify:
        out_.conditional = true;
        return result(first, scope), 0;
      case form::like:
        out_.rebuilds = true;
        use(first++, scope);
        break;
      case form::function:
        out_.index[at] = scope;
        out_.conditional = out_.computes = true;
        new_nodes = 2;
        break;
      default:
        return fail(mistake::misplaced, "a word for patterns or guards stands in the result"), 0;
    }
    for (int child = first; child < at + node.size; child += nodes_[child].size) {
      check_rest(at, child, true);
      new_nodes += result(child, scope);
    }
    return new_nodes;
  }

  // Optional operators vary slowest, then alternatives, then commutation, then list entries.
  constexpr void number_variants() {
    for (int kind = static_cast<int>(choice_kind::list); kind >= 0; --kind) {
      for (int i = out_.choice_count; i-- > 0;) {
        if (out_.choices[i].kind != static_cast<choice_kind>(kind)) continue;
        out_.choices[i].stride = out_.variant_count;
        out_.variant_count *= out_.choices[i].count;
        if (out_.variant_count > max_variants)
          return fail(mistake::too_large, "more than 512 variants");
      }
      if (kind == static_cast<int>(choice_kind::list)) out_.list_steps = out_.variant_count;
    }
    for (int at = 0; out_.list_steps > 1 && at < size_; ++at) {
      if (nodes_[at].what == form::op_list &&
          out_.choices[out_.index[at]].count % nodes_[at].name->entry_count != 0) {
        fail(mistake::lists_do_not_fit, nodes_[at].name->name);
      }
    }
  }

  const syntax* nodes_;
  int size_;
  rule_survey& out_;
  int owner_ = 0;     // the result being read
  int rest_at_ = -1;  // the rest capture last seen in a place that allows one
};

}  // namespace graft::detail
