// Lowers a rule's syntax to a resolved rule, in one constant evaluation for each rule. Nothing
// outside this folder reads that syntax.
#pragma once

#include <cstdint>
#include <utility>

#include <graft/detail/lower/pattern.hpp>
#include <graft/detail/lower/types.hpp>
#include <graft/detail/lower/variants.hpp>
#include <graft/pattern/rule.hpp>

namespace graft::detail {
namespace resolved {

constexpr bool same_list(const symbol& first, const symbol& second) {
  for (int i = 0; i < first.entry_count * second.entry_count; ++i) {
    if (first.entries[i % first.entry_count]->id != second.entries[i % second.entry_count]->id)
      return false;
  }
  return true;
}

// Whether the result at `right` spells out the pattern at `left`.
constexpr bool repeats_pattern(const syntax* nodes, int left, int right) {
  const syntax& result = nodes[right];
  while (nodes[left].what == form::commute || nodes[left].what == form::single_use ||
         nodes[left].what == form::tested || nodes[left].what == form::guarded) {
    ++left;
  }
  const syntax& pattern = nodes[left];
  if (pattern.what == form::named)
    return resolved::repeats_pattern(nodes, left + 1, right) ||
           resolved::repeats_pattern(nodes, left + 2, right);
  // Literals without a name cannot be told apart here.
  if (pattern.what == form::other_literal && pattern.name->id == 0) return false;
  if (pattern.what != result.what || pattern.name->id != result.name->id ||
      pattern.value != result.value || pattern.detail != result.detail ||
      pattern.arity != result.arity || !resolved::same_list(*pattern.name, *result.name)) {
    return false;
  }
  for (int i = 0; i < pattern.arity; ++i) {
    if (!resolved::repeats_pattern(nodes, operand_at(nodes, left, i), operand_at(nodes, right, i)))
      return false;
  }
  return true;
}

// Which variants a lowering is to give its rule.
struct variant_source {
  int first = 0;  // it expands those with these numbers
  int end = max_variants;
  const rule* const* blocks = nullptr;  // and takes those of these lowerings of the same rule
  int block_count = 0;
};

class lowering {
 public:
  // `out` starts out zeroed.
  constexpr lowering(const syntax* nodes, int size, rule& out, variant_source source = {})
      : notes_{nodes, out, {}, 0, 1, 0, {}, {}, {}, {}},
        nodes_(nodes),
        size_(size),
        out_(out),
        source_(source) {}

  constexpr void run() {
    if (size_ > max_rule_nodes) return notes_.fail(mistake::too_large, "more than 512 nodes");
    out_.written = nodes_;
    out_.list_steps = 1;
    pattern_reader(notes_).run();
    out_.matched_slots = out_.slot_count;
    read_clauses_and_arms();
    if (notes_.choice_count != 0 && sound()) number_variants();
    if (sound()) add_variants();
    if (out_.calls_functions && sound()) show_captures();
    // The first copy of the parts is the model for the others, so it is resolved last.
    for (int step = out_.list_steps; step-- > 0 && sound();) resolve_parts(step);
  }

 private:
  constexpr bool sound() const { return out_.problem.what == mistake::none; }

  constexpr void read_clauses_and_arms() {
    part_reader reader(notes_);
    const int result = nodes_[0].size;
    const int end = result + nodes_[result].size;
    for (int at = end; at < size_; at += nodes_[at].size) reader.clause(at);
    for (int at = nodes_[result].what == form::choice ? result + 1 : result; at < end;
         at += nodes_[at].size) {
      if (resolved::repeats_pattern(nodes_, 0, reader.add_arm(at)))
        notes_.fail(mistake::result_is_pattern);
    }
  }

  constexpr void number_variants() {
    for (int kind = static_cast<int>(choice_kind::list); kind >= 0; --kind) {
      for (int i = notes_.choice_count; i-- > 0;) {
        choice& own = notes_.choices[i];
        if (own.kind != static_cast<choice_kind>(kind)) continue;
        own.stride = notes_.variant_count;
        notes_.variant_count *= own.count;
        if (notes_.variant_count > max_variants)
          return notes_.fail(mistake::too_large, "more than 2048 variants");
        if (own.kind != choice_kind::list) continue;
        out_.lists[out_.list_count++] = {own.group, own.count, own.stride};
        out_.list_steps = notes_.variant_count;
      }
    }
    if (out_.list_steps * out_.part_count > max_parts)
      notes_.fail(mistake::too_large, "too many list entries for a rule of this size");
    for (int at = 0; out_.list_count != 0 && at < size_; ++at) {
      const symbol& list = *nodes_[at].name;
      if (list.entry_count != 0 && is_chosen(list) &&
          notes_.choices[notes_.find_choice(choice_kind::list, list.id)].count % list.entry_count !=
              0)
        notes_.fail(mistake::lists_do_not_fit, list.name);
    }
  }

  // A list that stands only in the pattern of a fit belongs to that.
  constexpr bool is_chosen(const symbol& list) const {
    return notes_.find_choice(choice_kind::list, list.id) != none;
  }

  constexpr bool is_skipped(int list_step) const {
    for (int at = 0; at < size_; ++at) {
      if (nodes_[at].name->entry_count != 0 && is_chosen(*nodes_[at].name) &&
          notes_.entry_of(*nodes_[at].name, list_step)->id == no_op.id)
        return true;
    }
    return false;
  }

  constexpr void add_variants() {
    out_.always_bound = ~slot_mask{0};
    for (int number = source_.first; number < source_.end && number < notes_.variant_count;
         ++number) {
      if (out_.list_count != 0 && is_skipped(number % out_.list_steps)) continue;
      variant& added = out_.variants[out_.variant_count];
      const bool is_reached = variant_builder(notes_, number, added).run();
      if (is_reached) check_variant(added);
      if (!sound()) return;
      if (is_reached) summarise(added);
      if (notes_.variant_count > 1) added.hash = hash_of(added);
      if (!is_reached || !keep_newest()) added = {};
    }
    for (int block = 0; block < source_.block_count && sound(); ++block) {
      const rule& own = *source_.blocks[block];
      out_.problem = own.problem;
      for (int i = 0; i < own.variant_count; ++i) {
        out_.variants[out_.variant_count] = own.variants[i];
        keep_newest();
      }
    }
  }

  // Counts the variant that has just been written, unless it repeats another.
  constexpr bool keep_newest() {
    const variant& added = out_.variants[out_.variant_count];
    int* seen = &by_hash_[notes_.variant_count == 1
                              ? 0
                              : added.hash % (2 * static_cast<unsigned>(notes_.variant_count) - 1)];
    for (; *seen != 0; ++seen) {
      const variant& earlier = out_.variants[*seen - 1];
      if (earlier.hash == added.hash && same_variant(earlier, added)) return false;
    }
    out_.always_bound &= added.bound;
    if (added.list_count != 0) out_.has_lists = true;
    *seen = ++out_.variant_count;
    return true;
  }

  // Every capture that the rule names must be bound, and every `like` must fit what it copies.
  constexpr void check_variant(const variant& pattern) {
    const part* const parts = out_.all_parts;
    slot_mask used = notes_.used;
    for (int i = 0; i < pattern.guard_count; ++i) {
      for (int at = pattern.guards[i], end = at + parts[at].size; at < end; ++at) {
        if (reads_match(parts[at].kind)) used |= bit(parts[at].slot) | parts[at].visible;
      }
    }
    if (const slot_mask missing = used & ~pattern.bound; missing != 0)
      notes_.fail(mistake::unbound_capture, out_.slot_table[first_slot(missing)].name->name);
    for (int at = 0; out_.copies && at < out_.part_count; ++at) {
      if (parts[at].kind != part_kind::copy) continue;
      const symbol& op = op_copied_by(out_, pattern, parts[at]);
      if (op.id != 0 && op.arity != parts[at].operand_count)
        notes_.fail(mistake::operand_count, op.name);
    }
  }

  // What is bound whenever the part runs. One in the pattern may serve only some variants.
  constexpr slot_mask bound_for(int at) const {
    slot_mask bound = ~slot_mask{0};
    bool in_pattern = false;
    for (int number = 0; number < out_.variant_count; ++number) {
      const variant& pattern = out_.variants[number];
      for (int i = 0; i < pattern.guard_count; ++i) {
        const int guard = pattern.guards[i];
        if (at < guard || at >= guard + out_.all_parts[guard].size) continue;
        bound &= pattern.bound;
        in_pattern = true;
      }
    }
    return in_pattern ? bound : out_.always_bound;
  }

  constexpr void show_captures() {
    for (int at = 0; at < out_.part_count; ++at) {
      part& function = out_.all_parts[at];
      if (function.kind != part_kind::call && function.kind != part_kind::predicate) continue;
      const slot_mask bound = bound_for(at);
      for (int i = 0; i < out_.slot_count; ++i) {
        const slot& own = out_.slot_table[i];
        if (own.scope == function.scope && own.name->id != 0) function.visible |= bound & 1U << i;
      }
    }
  }

  constexpr void resolve_parts(int list_step) {
    part* const parts = &out_.all_parts[out_.first_part(list_step)];
    for (int at = 0; out_.list_count != 0 && at < out_.part_count; ++at) {
      if (list_step != 0) parts[at] = out_.all_parts[at];
      if (parts[at].name->entry_count != 0)
        parts[at].name = notes_.entry_of(*parts[at].name, list_step);
    }
    for (int at = 0; out_.list_count != 0 && at + 2 < out_.part_count; ++at)
      compare_operators(parts + at);
    typer types(out_, list_step, parts);
    for (int i = 0; i < out_.arm_count; ++i) type_result(types, out_.arms[i].result);
    for (int i = 0; i < out_.proof_count; ++i) type_result(types, out_.proofs[i]);
  }

  // A comparison of two operators becomes its answer, which keeps the size of what it stands for.
  static constexpr void compare_operators(part* own) {
    if (own->kind != part_kind::operation || own[1].kind != part_kind::op_value) return;
    const bool same = node_op(*own[1].name).id == node_op(*own[2].name).id;
    own->literal = scalar::of(same == (own->name->id == ops::eq.id));
    own->kind = part_kind::literal;
    own->operand_count = 0;
  }

  constexpr void type_result(typer& types, int result) {
    if (out_.all_parts[result].size > max_result_nodes && built_nodes(result) > max_result_nodes)
      notes_.fail(mistake::too_large, "a result of more than 255 nodes");
    types.run(result);
  }

  // The parts of a result, less those that are computed beforehand.
  constexpr int built_nodes(int at) const {
    const part* const parts = out_.all_parts;
    if (parts[at].kind == part_kind::with_type) return built_nodes(operand_at(parts, at, 1));
    int count = 1;
    for (int i = 0; parts[at].kind != part_kind::fold && i < parts[at].operand_count; ++i)
      count += built_nodes(operand_at(parts, at, i));
    return count;
  }

  survey notes_;
  const syntax* nodes_;
  int size_;
  rule& out_;
  variant_source source_;
  int by_hash_[3 * max_variants]{};  // one more than each variant, with room to probe past the end
};

// How many variants and parts a rule can have at most, to judge by its syntax.
struct room {
  int variants;
  int parts;
};

// Powers of two, so that few sizes of storage are compiled.
constexpr int rounded_up(int count, int most) {
  int size = 1;
  while (size < count && size < most) size *= 2;
  return size;
}

// At least as many steps as a list takes, with those that it follows.
constexpr int steps_through(const symbol& list) {
  int steps = list.entry_count;
  for (int i = 0; i < list.entry_count && steps < max_variants; ++i) {
    if (is_follower(*list.entries[i])) steps *= steps_through(followed_by(*list.entries[i]));
  }
  return rounded_up(steps, max_variants);
}

constexpr room room_for(const syntax* nodes, int size) {
  int others = 1;
  int lists = 1;
  int parts = size;
  for (int at = 0; at < size && others * lists < max_variants; ++at) {
    const form what = nodes[at].what;
    if (what == form::op || what == form::capture) continue;
    // A test of a literal or a field is a comparison, with its first operand.
    if (what == form::other_literal || what == form::payload) parts += 2;
    if (what == form::commute || what == form::optional) others *= 2;
    if (what == form::alternatives) others *= nodes[at].arity;
    if (nodes[at].name->entry_count == 0) continue;
    for (int i = 0; i < nodes[at].name->entry_count; ++i) {
      if (is_follower(*nodes[at].name->entries[i]) && lists < max_variants)
        lists *= steps_through(followed_by(*nodes[at].name->entries[i]));
    }
    // A group has the length of its longest list.
    int longest = 1;
    for (int earlier = 0; earlier < at; ++earlier) {
      const symbol& list = *nodes[earlier].name;
      if (list.id == nodes[at].name->id && list.entry_count > longest) longest = list.entry_count;
    }
    if (nodes[at].name->entry_count > longest)
      lists = lists / longest * nodes[at].name->entry_count;
  }
  const bool is_all = others * lists < max_variants;
  return {rounded_up(others * lists, max_variants),
          is_all ? rounded_up(lists * parts, max_parts) : max_parts};
}

// A rule with its arrays. Unoptimised, g++ puts those of a set with internal linkage in the object
// file, used or not, and at their largest they would take megabytes.
template <room Room>
struct stored_rule : rule {
  constexpr stored_rule(const syntax* nodes, const rule_entry& entry, variant_source source = {})
      : rule{} {
    variants = own_variants;
    all_parts = own_parts;
    lowering(nodes + entry.first, entry.size, *this, source).run();
  }
  stored_rule(const stored_rule&) = delete;
  stored_rule& operator=(const stored_rule&) = delete;

  variant own_variants[Room.variants]{};
  part own_parts[Room.parts]{};
};

}  // namespace resolved

template <const auto& Rules, int Rule>
inline constexpr resolved::room room_of =
    resolved::room_for(Rules.nodes + Rules.entries[Rule].first, Rules.entries[Rule].size);

template <const auto& Rules, int Rule, int Block>
inline constexpr resolved::stored_rule<resolved::room{variants_in_block,
                                                      room_of<Rules, Rule>.parts}>
    variant_block{Rules.nodes,
                  Rules.entries[Rule],
                  {Block * variants_in_block, (Block + 1) * variants_in_block}};

template <const auto& Rules, int Rule,
          class Blocks = count_up<room_of<Rules, Rule>.variants / variants_in_block>>
struct variant_blocks;
template <const auto& Rules, int Rule, int... Block>
struct variant_blocks<Rules, Rule, std::integer_sequence<int, Block...>> {
  static constexpr const resolved::rule* all[sizeof...(Block)] = {
      &static_cast<const resolved::rule&>(variant_block<Rules, Rule, Block>)...};
  static constexpr resolved::variant_source source{0, 0, all, sizeof...(Block)};
};

template <const auto& Rules, int Rule, resolved::room Room = room_of<Rules, Rule>>
inline constexpr resolved::stored_rule<Room> rule_storage{Rules.nodes, Rules.entries[Rule]};
template <const auto& Rules, int Rule, resolved::room Room>
  requires(Room.variants > variants_in_block)
inline constexpr resolved::stored_rule<Room> rule_storage<Rules, Rule, Room>{
    Rules.nodes, Rules.entries[Rule], variant_blocks<Rules, Rule>::source};

// A name of its own, since g++ works out a default template argument anew at each mention.
template <const auto& Rules, int Rule>
inline constexpr const resolved::rule& resolved_rule = rule_storage<Rules, Rule>;

template <const auto& Rules, class Indices = count_up<Rules.rule_count>>
struct resolved_set;
template <const auto& Rules, int... Rule>
struct resolved_set<Rules, std::integer_sequence<int, Rule...>> {
  static constexpr const resolved::rule* rules[sizeof...(Rule) + 1] = {
      &resolved_rule<Rules, Rule>..., nullptr};
};

// An *action* is one result that a match can lead to: an arm of a variant, or the condition of a
// `provable`. A set's actions are numbered rule by rule.
constexpr int arm_action(const resolved::rule& rule, int variant, int arm) {
  return variant * rule.arm_count + arm;
}
constexpr int proof_action(const resolved::rule& rule, int list_step, int proof) {
  return rule.variant_count * rule.arm_count + list_step * rule.proof_count + proof;
}

template <int Rules>
struct set_layout {
  int first_action[Rules + 1];  // of each rule, and then their number
  int variant_count;
  bool proves;         // some guard has a `provable`
  bool must_simplify;  // some result has one
  bool computes;       // some result has a lambda
  bool counts_uses;
  bool calls_functions;
  bool has_lists;
};

template <int Rules>
constexpr set_layout<Rules> lay_out(const resolved::rule* const* rules) {
  set_layout<Rules> layout{};
  for (int i = 0, actions = 0; i < Rules; ++i) {
    const resolved::rule& rule = *rules[i];
    layout.first_action[i + 1] = actions += proof_action(rule, rule.list_steps, 0);
    layout.variant_count += rule.variant_count;
    if (rule.proof_count != 0) layout.proves = true;
    if (rule.must_simplify) layout.must_simplify = true;
    if (rule.computes) layout.computes = true;
    if (rule.counts_uses) layout.counts_uses = true;
    if (rule.has_lists || rule.local_node_count != 0) layout.has_lists = true;
    if (rule.calls_functions) layout.calls_functions = true;
  }
  return layout;
}

template <const auto& Rules>
inline constexpr auto layout_of = lay_out<Rules.rule_count>(resolved_set<Rules>::rules);

}  // namespace graft::detail
