// Expands a pattern to its variants, one for each combination of its choices.
#pragma once

#include <cstdint>

#include <graft/detail/lower/parts.hpp>

namespace graft::detail::resolved {

// A variant's number has one digit for each choice.
class variant_builder {
 public:
  constexpr variant_builder(survey& notes, int number, variant& out)
      : notes_(notes), nodes_(notes.nodes), number_(number), out_(out) {}

  // False if this number only repeats another, by choosing in a part that it does not reach.
  constexpr bool run() {
    out_.list_step = number_ % notes_.out.list_steps;
    resolve_from(add_position(0, 0, 0));
    out_.position_count = out_.all_positions;
    out_.equality_count = out_.all_equalities;
    if (out_.list_count != 0) resolve_lists(0);
    // Innermost first.
    while (guard_count_ != 0)
      split_guard(notes_, guards_[--guard_count_], out_.guards, out_.guard_count, max_positions);
    for (int i = 0; i < notes_.choice_count; ++i) {
      if (notes_.choices[i].kind != choice_kind::list && (reached_ & bit(i)) == 0 && digit(i) != 0)
        return false;
    }
    return true;
  }

 private:
  enum class order : std::uint8_t { as_written, swapped, forced, any };

  constexpr int digit(int index) const {
    return number_ / notes_.choices[index].stride % notes_.choices[index].count;
  }
  constexpr int choose(int node) {
    reached_ |= bit(notes_.choice_of[node]);
    return digit(notes_.choice_of[node]);
  }

  constexpr int add_position(int node, int parent, int index) {
    const int at =
        notes_.reserve(out_.all_positions, max_positions, "a pattern of more than 64 nodes");
    out_.positions[at] = {&no_symbol, parent, index, 0, 0, none, 0, nullptr, false};
    source_[at] = node;
    return at;
  }

  constexpr bool sound() const { return notes_.out.problem.what == mistake::none; }

  // The newest position, and what has a fixed place below it.
  constexpr void resolve_from(int at) {
    for (; at < out_.all_positions && sound(); ++at) resolve(source_[at], at);
  }

  // The items of each list at or below the position, in the order written, which is the search's.
  constexpr void resolve_lists(int at) {
    const position& here = out_.positions[at];
    for (int i = 0; i < here.arity && sound(); ++i) resolve_lists(here.first + i);
    if (!here.open_ended() || !sound()) return;
    const list_pattern& list = out_.lists[here.list];
    // The rest of an `any_order` is what the others leave, so it comes last.
    int others = none;
    list_item* item = out_.items + list.first_item;
    for (int i = 0, node = list_source_[here.list]; i < list.item_count && sound();
         ++i, node += nodes_[node].size) {
      if (!notes_.is_rest(node)) {
        *item = {none, add_position(node, at, here.arity + i), false};
        resolve_from(item->position);
        resolve_lists(item++->position);
      } else if (list.any_order) {
        others = node;
      } else {
        *item++ = rest_item(node, at);
      }
    }
    if (others != none) *item = rest_item(others, at);
  }

  constexpr list_item rest_item(int node, int at) {
    const int slot = notes_.slot_of[node];
    const bool repeats = (out_.bound & bit(slot)) != 0;
    out_.bound |= bit(slot);
    if (!repeats) out_.slot_position[slot] = at;
    return {slot, none, repeats};
  }

  constexpr void add_guard(int node) {
    guards_[notes_.reserve(guard_count_, max_positions, "too many guards")] = notes_.guard_of[node];
  }

  // Makes the position `at` match the pattern at `node`.
  constexpr void resolve(int node, int at) {
    order operands = order::as_written;
    bool absent = false;
    while (true) {
      const syntax& written = nodes_[node];
      switch (written.what) {
        case form::capture:
          return capture(node, at, sameness::exact);
        case form::op:
        case form::op_list:
          if (!absent) return expand(node, at, operands);
          absent = false;
          out_.single_uses &= ~out_.positions[at].slot_set;
          break;
        case form::literal:
          require(at, ops::constant.symbol);
          if (out_.positions[at].has_literal) notes_.fail(mistake::conflicting_patterns);
          out_.positions[at].has_literal = true;
          out_.positions[at].written_literal = &written;
          return;
        case form::other_literal:
          require(at, ops::constant.symbol);
          bind(notes_.slot_of[node], at);
          return add_guard(node);
        case form::anything:
          if (written.value != 0) bind(notes_.slot_of[node], at);
          return;
        case form::payload:
          field(node, at);
          break;
        case form::any_order:
          operands = order::any;
          break;
        case form::commute:
          if (choose(node) != 0) operands = written.value != 0 ? order::forced : order::swapped;
          break;
        case form::optional:
          absent = choose(node) != 0;
          break;
        case form::alternatives:
          node = operand_at(nodes_, node, choose(node));
          continue;
        case form::repetition:
          return capture(node + 1, at, static_cast<sameness>(written.value));
        case form::named:
          capture(++node, at, sameness::exact);
          break;
        case form::single_use:
          out_.single_uses |= bit(notes_.slot_of[node]);
          bind(notes_.slot_of[node], at);
          break;
        case form::tested:
          bind(notes_.slot_of[node], at);
          [[fallthrough]];
        case form::guarded:
          add_guard(node);
          break;
        case form::instance:
          break;
        default:
          return;
      }
      ++node;
    }
  }

  constexpr void require(int at, const symbol* op) {
    position& here = out_.positions[at];
    if (here.open_ended() || (here.op->id != 0 && (here.op->id != op->id || op->arity != 0)))
      notes_.fail(mistake::conflicting_patterns, op->name);
    here.op = op;
  }

  // True the first time. An exact occurrence is the one bound, if there is one.
  constexpr bool bind(int slot, int at, sameness how = sameness::exact) {
    out_.positions[at].slot_set |= bit(slot);
    if ((out_.bound & bit(slot)) == 0) {
      out_.bound |= bit(slot);
      out_.slot_position[slot] = at;
      if (how != sameness::exact) bound_as_[slot] = how;
      return true;
    }
    const int earlier = out_.slot_position[slot];
    if (earlier == at) return false;
    out_.equalities[notes_.reserve(out_.all_equalities, max_positions, "too many captures")] = {
        earlier, at, how == sameness::exact ? bound_as_[slot] : how};
    if (how == sameness::renamed || bound_as_[slot] == sameness::renamed)
      out_.compares_names = true;
    if (how == sameness::exact && bound_as_[slot] != how) {
      bound_as_[slot] = how;
      out_.slot_position[slot] = at;
    }
    return false;
  }

  constexpr void capture(int node, int at, sameness how) {
    const int slot = notes_.slot_of[node];
    if (notes_.kind_at(node) == capture_kind::constant) require(at, ops::constant.symbol);
    if (bind(slot, at, how) && notes_.argument_of[slot] != 0) resolve(notes_.argument_of[slot], at);
  }

  // A repeated payload capture makes fields equal, which its guards test, and not their nodes.
  constexpr void field(int node, int at) {
    const int value = operand_at(nodes_, node, 1);
    if (notes_.is_capture(value, capture_kind::payload) &&
        (out_.bound & bit(notes_.slot_of[value])) == 0)
      bind(notes_.slot_of[value], at);
    if (notes_.guard_of[node] == none) return;
    bind(notes_.slot_of[node], at);
    add_guard(node);
  }

  constexpr void expand(int node, int at, order operands) {
    const symbol* op = nodes_[node].name;
    if (op->entry_count != 0) op = notes_.entry_of(*op, out_.list_step);
    const bool all_float = op->arity == variadic && (operands == order::any || is_chain(*op));
    const int first = out_.all_positions;
    const int end = node + nodes_[node].size;
    int count = 0;
    int child = node + 1;
    for (; child < end && !all_float && !(op->arity == variadic && notes_.is_rest(child));
         child += nodes_[child].size)
      add_position(child, at, count++);
    if (operands == order::swapped || operands == order::forced)
      op = exchange(op, first, count, operands == order::forced);
    position& here = out_.positions[at];
    require(at, is_chain(*op) ? chain_root(*op, node, at) : op);
    here.first = first;
    here.arity = count;
    if (!all_float && child == end) return;
    here.list = notes_.reserve(out_.list_count, max_list_patterns, "more than 16 lists");
    list_source_[here.list] = child;
    const int items = nodes_[node].arity - count;
    out_.lists[here.list] = {op, at, operands == order::any, out_.item_count, items};
    out_.item_count += items;
    if (out_.item_count > max_list_items)
      notes_.fail(mistake::too_large, "a pattern of more than 64 nodes");
  }

  constexpr const symbol* chain_root(const symbol& chain, int node, int at) const {
    int patterns = 0;
    for (int i = 0; i < nodes_[node].arity; ++i)
      patterns += notes_.is_rest(operand_at(nodes_, node, i)) ? 0 : 1;
    return at != 0 && patterns == 1 ? &no_symbol : &node_op(chain);
  }

  constexpr const symbol* exchange(const symbol* op, int first, int count, bool forced) {
    const bool declared = !forced && op->commutes();
    const int left = declared ? op->first_swapped() : 0;
    const int right = declared ? op->second_swapped() : 1;
    if (left >= count || right >= count) return notes_.fail(mistake::not_commutative, op->name), op;
    const int held = source_[first + left];
    source_[first + left] = source_[first + right];
    source_[first + right] = held;
    return forced || declared ? op : op->mirror;
  }

  survey& notes_;
  const syntax* nodes_;
  int number_;
  variant& out_;
  int source_[max_positions]{};           // the node that each position is matched against
  int list_source_[max_list_patterns]{};  // the node of each list's first item
  int guards_[max_positions]{};
  int guard_count_ = 0;
  std::uint32_t reached_ = 0;  // choices
  sameness bound_as_[max_slots]{};
};

constexpr void summarise(variant& pattern) {
  digest& out = pattern.summary;
  std::uint64_t paths[max_positions]{};
  std::uint64_t feature = 0;
  std::uint64_t bits = 0;
  int count = 0;
  for (int at = 0, end = pattern.position_count; at < end; ++at) {
    const position& here = pattern.positions[at];
    if (here.op->id == 0) continue;
    feature =
        (paths[here.parent] + static_cast<std::uint64_t>(here.index)) * golden_ratio + here.op->id;
    // The top six bits of a feature choose its bit.
    bits |= std::uint64_t{1} << ((out.features[count++] = paths[at] = feature) >> 58U);
    if (!here.has_literal) continue;
    feature = mix_hash(feature, static_cast<std::uint64_t>(here.written_literal->value));
    bits |= std::uint64_t{1} << ((out.features[count++] = feature) >> 58U);
  }
  out.count = count;
  out.deepest = feature;
  out.bits = bits;
}

constexpr std::uint64_t hash_of(const variant& pattern) {
  std::uint64_t hash = pattern.summary.bits + static_cast<std::uint64_t>(pattern.list_step);
  for (int at = 0; at < pattern.all_positions; ++at)
    hash = (hash ^ pattern.positions[at].op->id) * golden_ratio + pattern.positions[at].slot_set;
  return hash;
}

constexpr bool same_position(const position& first, const position& second) {
  return first.op->id == second.op->id && first.arity == second.arity &&
         first.list == second.list && first.slot_set == second.slot_set &&
         first.has_literal == second.has_literal &&
         (!first.has_literal || first.literal() == second.literal());
}

constexpr bool same_variant(const variant& first, const variant& second) {
  bool same = first.list_step == second.list_step && first.single_uses == second.single_uses &&
              first.bound == second.bound && first.all_positions == second.all_positions &&
              first.all_equalities == second.all_equalities &&
              first.list_count == second.list_count && first.item_count == second.item_count &&
              first.guard_count == second.guard_count;
  for (int i = 0; same && i < first.all_positions; ++i)
    same = same_position(first.positions[i], second.positions[i]);
  for (int i = 0; same && i < first.list_count; ++i) {
    same = first.lists[i].op->id == second.lists[i].op->id &&
           first.lists[i].any_order == second.lists[i].any_order &&
           first.lists[i].item_count == second.lists[i].item_count;
  }
  for (int i = 0; same && i < first.item_count; ++i) same = first.items[i] == second.items[i];
  for (int i = 0; same && i < first.all_equalities; ++i)
    same = first.equalities[i] == second.equalities[i];
  for (int i = 0; same && i < first.guard_count; ++i) same = first.guards[i] == second.guards[i];
  for (slot_mask left = first.bound; same && left != 0; left &= left - 1)
    same = first.slot_position[first_slot(left)] == second.slot_position[first_slot(left)];
  return same;
}

}  // namespace graft::detail::resolved
