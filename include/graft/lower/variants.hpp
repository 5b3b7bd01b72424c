// Expands a pattern to its variants, one for each combination of its choices.
#pragma once

#include <cstdint>

#include <graft/lower/parts.hpp>

namespace graft::detail::resolved {

// A variant's number has one digit for each choice.
class variant_builder {
 public:
  constexpr variant_builder(survey& notes, int number, variant& out)
      : notes_(notes), nodes_(notes.nodes), number_(number), out_(out) {}

  // False if this number only repeats another, by choosing in a part that it does not reach.
  constexpr bool run() {
    out_.list_step = number_ % notes_.out.list_steps;
    out_.positions[0] = {&no_symbol, 0, 0, 0, 0, none, 0, nullptr, false};
    out_.position_count = 1;
    for (int at = 0; at < out_.position_count; ++at) resolve(source_[at], at);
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
  enum class order : std::uint8_t { as_written, swapped, forced };

  constexpr int digit(int index) const {
    return number_ / notes_.choices[index].stride % notes_.choices[index].count;
  }
  constexpr int choose(int node) {
    reached_ |= bit(notes_.choice_of[node]);
    return digit(notes_.choice_of[node]);
  }

  // Makes the position `at` match the pattern at `node`.
  constexpr void resolve(int node, int at) {
    order operands = order::as_written;
    bool absent = false;
    while (true) {
      const syntax& written = nodes_[node];
      switch (written.what) {
        case form::capture:
          return capture(node, at, false);
        case form::op:
        case form::op_list:
          if (!absent) return expand(node, at, operands);
          absent = false;
          out_.single_uses &= ~out_.positions[at].slots;
          break;
        case form::literal:
          require(at, ops::constant.symbol);
          if (out_.positions[at].has_literal) notes_.fail(mistake::conflicting_patterns);
          out_.positions[at].has_literal = true;
          out_.positions[at].written_literal = &written;
          return;
        case form::commute:
          if (choose(node) != 0) operands = written.value != 0 ? order::forced : order::swapped;
          break;
        case form::optional:
          absent = choose(node) != 0;
          break;
        case form::alternatives:
          node = operand_at(nodes_, node, choose(node));
          continue;
        case form::by_value:
          return capture(node + 1, at, true);
        case form::named:
          capture(++node, at, false);
          break;
        case form::single_use:
          out_.single_uses |= bit(notes_.slot_of[node]);
          bind(notes_.slot_of[node], at, false);
          break;
        case form::tested:
          bind(notes_.slot_of[node], at, false);
          [[fallthrough]];
        case form::guarded:
          guards_[notes_.reserve(guard_count_, max_positions, "too many guards")] =
              notes_.guard_of[node];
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
    if (here.op->id != 0 && (here.op->id != op->id || op->arity != 0))
      notes_.fail(mistake::conflicting_patterns, op->name);
    here.op = op;
  }

  // True the first time.
  constexpr bool bind(int slot, int at, bool by_value) {
    const slot_mask own = slot_mask{1} << slot;
    out_.positions[at].slots |= own;
    if ((out_.bound & own) == 0) {
      out_.bound |= own;
      out_.slot_position[slot] = at;
      if (by_value) bound_by_value_ |= own;
      return true;
    }
    const int earlier = out_.slot_position[slot];
    if (earlier == at) return false;
    if (out_.equality_count == max_positions)
      return notes_.fail(mistake::too_large, "too many captures"), false;
    const bool earlier_by_value = (bound_by_value_ & own) != 0;
    out_.equalities[out_.equality_count++] = {earlier, at, by_value || earlier_by_value};
    if (earlier_by_value && !by_value) {
      bound_by_value_ &= ~own;
      out_.slot_position[slot] = at;
    }
    return false;
  }

  constexpr void capture(int node, int at, bool by_value) {
    const int slot = notes_.slot_of[node];
    if (nodes_[node].value == static_cast<int>(capture_kind::constant))
      require(at, ops::constant.symbol);
    if (bind(slot, at, by_value) && notes_.argument_of[slot] != 0)
      resolve(notes_.argument_of[slot], at);
  }

  constexpr void expand(int node, int at, order operands) {
    const symbol* op = nodes_[node].name;
    if (op->entry_count != 0) op = notes_.entry_of(*op, out_.list_step);
    position& here = out_.positions[at];
    const int first = out_.position_count;
    int count = 0;
    for (int child = node + 1, end = node + nodes_[node].size; child < end;
         child += nodes_[child].size) {
      if (op->arity == variadic && notes_.is_rest(child)) {
        here.rest = notes_.slot_of[child];
        if ((out_.bound & bit(here.rest)) != 0)
          notes_.fail(mistake::misplaced_rest, nodes_[child].name->name);
        out_.bound |= bit(here.rest);
        out_.slot_position[here.rest] = at;
      } else if (first + count == max_positions) {
        return notes_.fail(mistake::too_large, "a pattern of more than 64 nodes");
      } else {
        out_.positions[first + count] = {&no_symbol, at, count, 0, 0, none, 0, nullptr, false};
        source_[first + count++] = child;
      }
    }
    if (operands != order::as_written) op = exchange(op, first, count, operands == order::forced);
    require(at, op);
    here.first = first;
    here.arity = count;
    out_.position_count = first + count;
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
  int source_[max_positions]{};  // the node that each position is matched against
  int guards_[max_positions]{};
  int guard_count_ = 0;
  std::uint32_t reached_ = 0;  // choices
  slot_mask bound_by_value_ = 0;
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
    feature = mix(feature, static_cast<std::uint64_t>(here.written_literal->value));
    bits |= std::uint64_t{1} << ((out.features[count++] = feature) >> 58U);
  }
  out.count = count;
  out.deepest = feature;
  out.bits = bits;
}

constexpr std::uint64_t hash_of(const variant& pattern) {
  std::uint64_t hash = pattern.summary.bits + static_cast<std::uint64_t>(pattern.list_step);
  for (int at = 0; at < pattern.position_count; ++at)
    hash = (hash ^ pattern.positions[at].op->id) * golden_ratio + pattern.positions[at].slots;
  return hash;
}

constexpr bool same_position(const position& first, const position& second) {
  return first.op->id == second.op->id && first.arity == second.arity &&
         first.rest == second.rest && first.slots == second.slots &&
         first.has_literal == second.has_literal &&
         (!first.has_literal || first.literal() == second.literal());
}

constexpr bool same_variant(const variant& first, const variant& second) {
  bool same = first.list_step == second.list_step && first.single_uses == second.single_uses &&
              first.bound == second.bound && first.position_count == second.position_count &&
              first.equality_count == second.equality_count &&
              first.guard_count == second.guard_count;
  for (int i = 0; same && i < first.position_count; ++i)
    same = same_position(first.positions[i], second.positions[i]);
  for (int i = 0; same && i < first.equality_count; ++i)
    same = first.equalities[i] == second.equalities[i];
  for (int i = 0; same && i < first.guard_count; ++i) same = first.guards[i] == second.guards[i];
  for (slot_mask left = first.bound; same && left != 0; left &= left - 1)
    same = first.slot_position[first_slot(left)] == second.slot_position[first_slot(left)];
  return same;
}

}  // namespace graft::detail::resolved
