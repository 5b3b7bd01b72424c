// Turns one result of a resolved rule into build steps for the IR that it is built in.
#pragma once

#include <concepts>
#include <cstdint>

#include <graft/detail/build/moves.hpp>
#include <graft/detail/build/repeated_parts.hpp>
#include <graft/detail/build/result_inputs.hpp>
#include <graft/detail/build/rule_programs.hpp>
#include <graft/detail/lower/scopes.hpp>
#include <graft/ir/family.hpp>

namespace graft::detail {

// `Built` is the IR of the new nodes, and `Ir` that of the match.
template <class Ir, class Built>
class program_writer {
  using part_kind = resolved::part_kind;
  using type_source = resolved::type_source;

 public:
  constexpr program_writer(const resolved::rule& rule, int list_step, rule_programs& out)
      : rule_(rule),
        parts_(rule.parts(list_step)),
        first_part_(list_step * rule.part_count),
        out_(out),
        steps_(out.steps + out.step_count) {}

  // `effects` are those of the variant, if the IR has hooks to repair them.
  constexpr rule_programs::program run(int result, bool is_condition,
                                       const resolved::effect_plan& effects) {
    result_ = result;
    shape_ = inputs_of(rule_, parts_, result, typed_ir<Ir>);
    is_condition_ = is_condition;
    if (out_.nests.count != 0) {
      untried_ = out_.nests.untried_captures(rule_);
      inherits_ = !is_condition && out_.nests.may_fire_inside(rule_);
    }
    if (same_ir && keeps_root_type<Ir> && !is_condition) require_type();
    if constexpr (same_ir && evaluates_once<Ir>) repair(effects, resolved::treatment::repeated);
    write(result, 0, is_condition);
    if constexpr (same_ir && sequences_effects<Ir>) repair(effects, resolved::treatment::dropped);
    if (steps_[count_ - 1].code > build_code::call) add(build_code::finish, 0, 0);
    steps_[count_ - 1].last = true;
    if (shape_.kept != 0) place_kept_cells();
    if constexpr (moves_nodes<Ir>) {
      plan_moves();
    } else if constexpr (forbids_sharing<Ir>) {
      mark_repeated_uses();
    }
    if (shape_.rests != 0) note_edit(steps_[count_ - 1]);
    if constexpr (typed_ir<Ir>) link_types();
    note_shape();
    out_.step_count += count_;
    return {out_.step_count - count_, count_, shape_};
  }

  // The part that a step which can decline is there for.
  constexpr int part_of(int step) const { return part_of_[step]; }

 private:
  // The hooks of one IR know nothing of another's nodes.
  static constexpr bool same_ir = std::same_as<Ir, Built>;
  // The IR keeps one node for both, and neither can be told from the other by an effect.
  static constexpr bool shares = pure_ir<Ir> && !forbids_sharing<Built>;

  constexpr build_step& add(build_code code, int cell, int item) {
    // Every member is written: g++ 12 takes two template arguments for one if they have the same
    // values in different members, and nothing in the others.
    build_step& step = steps_[count_++] = {code,
                                           0,
                                           static_cast<std::uint16_t>(cell),
                                           static_cast<std::uint16_t>(item),
                                           false,
                                           false,
                                           false,
                                           false,
                                           false,
                                           false,
                                           false,
                                           false,
                                           false,
                                           false,
                                           false,
                                           false,
                                           false,
                                           false,
                                           {type_source::root, false, false, 0}};
    if (cell >= shape_.cells) shape_.cells = static_cast<std::uint16_t>(cell + 1);
    return step;
  }

  // The step that gives the part its node.
  constexpr build_step& add_for(int at, build_code code, int cell, int item) {
    part_of_[count_] = at;
    if constexpr (typed_ir<Ir>) step_of_[at - result_] = count_;
    return add(code, cell, item);
  }

  // A type that only the run can tell is checked by the step that finds it.
  constexpr void require_type() {
    int at = result_;
    while (is_wrapper(at)) at = inner_of(at);
    if (parts_[at].kind == part_kind::call ||
        (types_new_nodes<Ir> && parts_[at].kind == part_kind::operation)) {
      checked_late_ = at;
    } else {
      part_of_[count_] = at;
      add(build_code::require_type, 0, 0);
    }
  }

  constexpr void repair(const resolved::effect_plan& effects, resolved::treatment what) {
    // The last operand that was dropped goes innermost.
    for (int i = 0; i < effects.count; ++i) {
      const bool dropped = what == resolved::treatment::dropped;
      const resolved::effect_unit& unit = effects.units[dropped ? effects.count - 1 - i : i];
      if (unit.effects != what) continue;
      shape_.inputs |= bit(unit.slot);
      if (dropped) {
        add(build_code::sequence, 0, unit.slot);
      } else {
        add(build_code::evaluate_once, shape_.kept++, unit.slot);
      }
    }
  }

  constexpr bool is_wrapper(int at) const {
    const part_kind kind = parts_[at].kind;
    return kind == part_kind::named || kind == part_kind::with_type ||
           kind == part_kind::must_simplify;
  }
  constexpr int inner_of(int at) const {
    return operand_at(parts_, at, parts_[at].operand_count - 1);
  }

  // `parent` is the part that takes the node as an operand, if that is an operation.
  constexpr void write(int at, int cell, bool rewrites, int parent = resolved::none) {
    const resolved::part& own = parts_[at];
    switch (own.kind) {
      case part_kind::capture:
      case part_kind::element:
        note_use(add_for(at, build_code::capture, cell, own.slot));
        if ((untried_ & bit(own.slot)) != 0) write_reopen(at, cell, rewrites, parent);
        return;
      case part_kind::rest:
        return note_use(add_for(at, build_code::rest, cell, own.slot));
      case part_kind::map:
        return write_map(at, cell, rewrites);
      case part_kind::shared:
        return note_use(
            add_for(at, build_code::reuse, cell, kept_for(rule_.slot_table[own.slot].definition)));
      case part_kind::local:
      case part_kind::fold:
        reads_constant(shape_, own.constant);
        return write_constant(add_for(at, build_code::constant, cell, own.constant), rewrites,
                              may_refuse_constants<Built>);
      case part_kind::literal:
        out_.literals[out_.literal_count] = own.literal;
        return write_constant(add_for(at, build_code::literal, cell, out_.literal_count++),
                              rewrites, may_refuse_literal(own.literal));
      case part_kind::operation:
        if (own.has_fields) return write_call(at, cell, cell, rewrites);
        return write_operation(at, cell, rewrites, parent);
      case part_kind::copy:
        write_model(own.slot, cell);
        if (own.has_fields) return write_call(at, cell, cell + 1, rewrites);
        write_parent(at, build_code::copy, cell, cell + 1, 0, rewrites);
        return;
      case part_kind::call:
      case part_kind::local_node:
        return write_call(at, cell, cell, rewrites);
      default:
        return write_wrapper(at, cell, rewrites);
    }
  }

  // The cells from `cell` to `first_cell` hold arguments already.
  constexpr void write_call(int at, int cell, int first_cell, bool rewrites) {
    const int function = out_.call_count++;
    shape_.calls = true;
    out_.calls[function] = first_part_ + at;
    build_step& step = write_parent(at, build_code::call, cell, first_cell, function, rewrites);
    step.count = static_cast<std::uint8_t>(step.count + first_cell - cell);
    step.has_fields = parts_[at].has_fields;
    step.checks_type = at == checked_late_;
    if (at == result_ && !is_condition_) step.checks_root = shape_.checks_root = true;
  }

  // A map may use a node any number of times.
  constexpr void note_use(build_step& step) const {
    step.unshares = forbids_sharing<Ir> && open_maps_ != 0;
  }

  constexpr void write_map(int at, int cell, bool rewrites) {
    add(build_code::rest, cell, parts_[at].slot);
    add(build_code::start_map, cell, parts_[at].element).general = true;
    const int before = written_;
    ++open_maps_;
    write(at + 1, cell, rewrites);
    --open_maps_;
    build_step& step = add_for(at, build_code::end_map, cell, parts_[at].element);
    step.general = true;
    step.count = static_cast<std::uint8_t>(written_ - before);
  }

  // The operator of the nest that an operand of `parent` would be in, or 0. A chain of one is none.
  constexpr std::uint64_t nest_of(int parent) const {
    if (parent == resolved::none) return 0;
    int operands = 0;
    for (int i = 0; i < parts_[parent].operand_count; ++i)
      operands += is_spliced(parts_[operand_at(parts_, parent, i)]) ? 0 : 1;
    const std::uint64_t op = node_op(*parts_[parent].name).id;
    return operands >= 2 && out_.nests.has(op) ? op : 0;
  }

  constexpr void note_nesting(build_step& step, int at, bool inner) {
    step.inner = inner;
    step.inherits = inherits_ && at == result_;
    if (step.inherits) shape_.checks_root = true;
    if (step.inner || step.inherits) step.general = true;
  }

  constexpr void write_reopen(int at, int cell, bool rewrites, int parent) {
    const std::uint64_t op = nest_of(parent);
    if (op != 0 && out_.nests.count == 1) return;
    build_step& step = add(build_code::reopen, cell,
                           op == 0 ? no_item : static_cast<int>(table_of<Built>::find(op)));
    step.general = true;
    step.rewrites = rewrites;
    note_nesting(step, at, false);
  }

  constexpr bool unshares_rest() const {
    for (int i = 0; forbids_sharing<Ir> && i < count_; ++i) {
      if (steps_[i].code == build_code::rest && steps_[i].unshares) return true;
    }
    return false;
  }

  constexpr void note_edit(build_step& last) const {
    last.edits =
        last.code == build_code::operation && last.general && !last.refusable && !unshares_rest();
  }

  static constexpr bool may_refuse_literal([[maybe_unused]] scalar literal) {
    if constexpr (constant_ir<Ir> && !may_refuse_constants<Built>) {
      // An arithmetic of the user's own need not work at compile time.
      if constexpr (std::integral<value_t<Ir>> && !requires { typename Ir::arithmetic; })
        return !arithmetic_t<Ir>::from_literal(literal);
    }
    return true;
  }

  constexpr void write_constant(build_step& step, bool rewrites, bool refusable) {
    step.rewrites = rewrites;
    step.refusable = refusable;
    ++written_;
  }

  constexpr void write_wrapper(int at, int cell, bool rewrites) {
    const resolved::part& own = parts_[at];
    const int inner = inner_of(at);
    write(inner, cell, rewrites || own.kind == part_kind::must_simplify);
    if constexpr (typed_ir<Ir>) step_of_[at - result_] = step_of_[inner - result_];
    if (own.kind == part_kind::must_simplify) {
      part_of_[count_] = at;
      add(build_code::require_leaf, cell, 0);
    }
    if (own.kind == part_kind::named && kept_for(inner) == resolved::none)
      keep(inner, cell, rewrites);
    if (own.kind == part_kind::with_type) reads_type(shape_, own.stated);
  }

  constexpr void write_model(int slot, int cell) {
    const resolved::slot& model = rule_.slot_table[slot];
    const bool is_shared = model.role == resolved::slot_role::shared;
    is_model_[count_] = shape_.copies = true;
    add(is_shared ? build_code::reuse : build_code::capture, cell,
        is_shared ? kept_for(model.definition) : slot);
    if (model.role == resolved::slot_role::matched || !binder_ir<Ir>) return;
    const int planned = lexical::copied_capture(rule_, slot);
    if (planned != resolved::none) shape_.inputs |= bit(planned);
    add(build_code::require_names, cell, planned == resolved::none ? no_item : planned);
  }

  constexpr build_step& write_parent(int at, build_code code, int cell, int first_cell, int item,
                                     bool rewrites) {
    bool splices = false;
    for (int child = at + 1, end = at + parts_[at].size; child < end; child += parts_[child].size) {
      write(child, first_cell++, rewrites, code == build_code::operation ? at : resolved::none);
      if (is_spliced(parts_[child])) splices = true;
    }
    if (const symbol& op = *parts_[at].name; is_chain(op) && as_chain(op).has_identity) {
      out_.literals[out_.literal_count] = as_chain(op).identity;
      add(build_code::identity, cell, out_.literal_count++);
    }
    build_step& step = add_for(at, code, cell, item);
    step.count = static_cast<std::uint8_t>(parts_[at].operand_count);
    step.rewrites = rewrites;
    step.general = splices;
    ++written_;
    return step;
  }

  constexpr void write_operation(int at, int cell, bool rewrites, int parent) {
    for (int i = 0; shares && i < shape_.kept; ++i) {
      if (kept_[i].part == 0 || kept_[i].rewrites != rewrites ||
          !same_part<Ir>(parts_, kept_[i].part, at))
        continue;
      add_for(at, build_code::reuse, cell, i);
      return;
    }
    const symbol& op = node_op(*parts_[at].name);
    const std::size_t kind = table_of<Built>::find(op.id);
    build_step& step =
        write_parent(at, build_code::operation, cell, cell, static_cast<int>(kind), rewrites);
    step.converts = typed_ir<Ir> && op.has(conversion) && step.count == 1;
    step.refusable = build_table<Built>::refuses[kind] || family_table<Built>::has[kind];
    step.checks_type = at == checked_late_;
    step.chain = is_chain(*parts_[at].name);
    if (step.chain || family_table<Built>::has[kind]) step.general = true;
    // What a map builds may not be there afterwards.
    const bool is_kept =
        shares && at != result_ && open_maps_ == 0 && is_repeated<Ir>(parts_, result_, at);
    if (out_.nests.has(op.id)) note_nesting(step, at, !is_kept && nest_of(parent) == op.id);
    if (is_kept) keep(at, cell, rewrites);
  }

  constexpr void keep(int at, int cell, bool rewrites) {
    kept_[shape_.kept] = {at, rewrites};
    add(build_code::keep, cell, shape_.kept);
    if constexpr (typed_ir<Ir>) part_of_[count_] = at;
    add(build_code::reuse, cell, shape_.kept++);
  }

  constexpr int kept_for(int at) const {
    for (int i = 0; i < shape_.kept; ++i) {
      if (kept_[i].part == at) return i;
    }
    return resolved::none;
  }

  constexpr void link_types() {
    for (int i = 0; i < count_; ++i) {
      build_step& step = steps_[i];
      const bool has_type = step.code <= build_code::end_map || step.code == build_code::reuse ||
                            step.code == build_code::require_type;
      if (!has_type || is_model_[i] ||
          (step.code <= build_code::rest && !overrides_some_type<Ir>) ||
          steps_[i + 1].code == build_code::start_map)
        continue;
      // A step that only passes a node on has the type of the part that made it.
      const int at = part_of_[i];
      const bool makes = step.code <= build_code::call;
      const type_source type = followed<Ir>(
          parts_,
          makes ? parts_[at].type : type_source{type_source::sibling, made_by(at), false, false});
      const int index =
          type.from == type_source::sibling ? step_of_[made_by(type.index) - result_] : type.index;
      step.type = {type.from, type.boolean, has_lanes<Ir> && type.root_lanes,
                   static_cast<std::uint16_t>(index)};
      step.inferred = same_ir && overrides_some_type<Ir> && step.code == build_code::operation &&
                      parts_[at].inferred;
    }
  }

  // The part that is built in place of one that repeats it.
  constexpr int made_by(int at) const {
    const build_step& step = steps_[step_of_[at - result_]];
    return parts_[at].kind == part_kind::operation && step.code == build_code::reuse
               ? kept_[step.item].part
               : at;
  }

  constexpr void place_kept_cells() {
    for (int i = 0; i < count_; ++i) {
      if (steps_[i].code != build_code::evaluate_once)
        steps_[i].cell = static_cast<std::uint16_t>(steps_[i].cell + shape_.kept);
    }
    shape_.cells = static_cast<std::uint16_t>(shape_.cells + shape_.kept);
  }

  // Every use of a node but the last gets a copy.
  constexpr void mark_repeated_uses() {
    const auto is_use = [&](int at) {
      return !is_model_[at] &&
             (steps_[at].code <= build_code::rest || steps_[at].code == build_code::reuse);
    };
    for (int at = 0; at < count_; ++at) {
      for (int later = at + 1; is_use(at) && later < count_; ++later) {
        if (is_use(later) && steps_[later].code == steps_[at].code &&
            steps_[later].item == steps_[at].item)
          steps_[at].unshares = true;
      }
    }
  }

  constexpr void plan_moves() {
    step_reads reads[longest]{};
    bool has_moved = false;
    for (int i = 0; i < count_; ++i) {
      build_step& step = steps_[i];
      reads[i] = reads_of(rule_, parts_, step, part_of_[i]);
      if (step.has_fields) {
        // Such a step moves its operands before it is checked. If others have moved nodes too,
        // there is no subject left to compare with.
        if (has_moved) step.checks_root = false;
        if (step.checks_root || step.checks_type) shape_.trial = true;
      }
      has_moved = has_moved || is_taker(step.code);
    }
    move_planner(rule_, steps_, count_, reads, is_model_).mark_clones();
  }

  constexpr void note_shape() {
    bool has_built = false;
    for (int i = 0; i < count_; ++i) {
      const build_step& step = steps_[i];
      const bool makes = step.code >= build_code::constant && step.code <= build_code::call;
      // An operator is refused only after rules have been tried on it.
      if (step.code == build_code::operation && step.refusable) has_built = true;
      // A chain may be empty, but then the result has built nothing for it.
      if (step.chain && is_all_spliced(part_of_[i])) {
        shape_.may_decline = true;
        if (part_of_[i] != result_ && has_built) shape_.trial = true;
      }
      if (may_decline(step)) {
        shape_.may_decline = true;
        if (has_built) shape_.trial = true;
      }
      if (step.general) ++out_.general_count;
      if (makes || step.unshares || step.code == build_code::reopen ||
          step.code == build_code::evaluate_once)
        has_built = true;
      if (step.rewrites) shape_.rewrites = true;
    }
    // A lambda may build and then decline.
    if (transactional_ir<Ir> && !moves_nodes<Ir> && shape_.may_decline) shape_.trial = true;
    // The proof as a whole is a trial.
    if (is_condition_) shape_.trial = false;
    shape_.growth = static_cast<std::uint8_t>(written_ == 0 ? 0 : written_ - 1);
  }

  constexpr bool is_all_spliced(int at) const {
    for (int i = 0; i < parts_[at].operand_count; ++i) {
      if (!is_spliced(parts_[operand_at(parts_, at, i)])) return false;
    }
    return true;
  }

  constexpr bool may_decline(const build_step& step) const {
    return step.refusable || step.unshares || (step.general && unshares_rest()) ||
           step.code == build_code::end_map || step.code == build_code::copy ||
           step.code == build_code::call ||
           (types_new_nodes<Ir> && step.code == build_code::operation) ||
           (step.code >= build_code::require_leaf && step.code <= build_code::require_names);
  }

  struct kept_part {
    int part;  // 0, which starts no part that is kept, for a capture
    bool rewrites;
  };
  static constexpr int longest = most_steps(max_result_nodes, max_slots);

  const resolved::rule& rule_;
  const resolved::part* parts_;
  int first_part_;
  rule_programs& out_;
  build_step* steps_;
  int count_ = 0;
  int result_ = 0;
  int written_ = 0;  // nodes
  bool is_condition_ = false;
  int open_maps_ = 0;
  slot_mask untried_ = 0;  // captures that may be inner nodes of a nest
  bool inherits_ = false;  // the root may be one
  int checked_late_ = resolved::none;
  program_shape shape_{};
  kept_part kept_[max_result_nodes + max_slots]{};
  int step_of_[max_rule_nodes]{};  // by part, counting from the result
  int part_of_[longest]{};
  bool is_model_[longest]{};  // the step gives `like` the node that it copies
};

}  // namespace graft::detail
