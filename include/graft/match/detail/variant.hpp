// Lowers one combination of a rule's choices to a plain pattern: no commutation, optional
// operator, alternative or list is left in it.
#pragma once

#include <cstdint>

#include <graft/match/detail/survey.hpp>

namespace graft::detail {

// A node of the subject that the pattern reaches. Positions are numbered level by level, so
// patterns that agree down to a level number the next one alike.
struct position {
  const symbol* op;  // `no_symbol` for any node
  int parent;
  int index;    // among its parent's operands
  int first;    // operand
  int arity;    // not counting a rest capture
  int literal;  // the node of the literal that it must equal, or -1
  bool open_ended;
  slot_mask slots;
};

// Whether the node is matched without a name, and so is dropped: it must have no effects.
constexpr bool is_unnamed(const position& here, int at) {
  return here.slots == 0 && here.literal < 0 && here.op->arity == 0 &&
         (at != 0 || here.op->id == 0);
}

struct equality {
  int first;
  int second;
  bool by_value;

  friend constexpr bool operator==(const equality&, const equality&) = default;
};

struct variant {
  position positions[max_positions];
  int position_count;
  equality equalities[max_positions];
  int equality_count;
  int unnamed_count;
  int slot_position[max_slots];  // for a rest capture, the operator's
  slot_mask bound;
  slot_mask single_uses;
  int guards[max_positions];  // nodes of predicates and guarded patterns, outermost first
  int guard_count;
  int list_step;
};

class variant_builder {
 public:
  constexpr variant_builder(const syntax* nodes, const rule_survey& survey, int number,
                            variant& out, fault& problem)
      : nodes_(nodes), survey_(survey), number_(number), out_(out), problem_(problem) {}

  // False if this number only repeats another, by choosing in a part that it does not reach.
  constexpr bool run() {
    out_.list_step = number_ % survey_.list_steps;
    out_.positions[0] = {&no_symbol, 0, 0, 0, 0, -1, false, 0};
    out_.position_count = 1;
    for (int at = 0; at < out_.position_count; ++at) {
      resolve(source_[at], at);
      if (out_.positions[at].slots == 0 && is_unnamed(out_.positions[at], at)) ++out_.unnamed_count;
    }
    if (out_.equality_count + out_.unnamed_count > max_checks)
      fail(mistake::too_large, "too many captures");
    for (int i = 0; i < survey_.choice_count; ++i) {
      const choice& made = survey_.choices[i];
      if (made.kind != choice_kind::list && (reached_ & bit(i)) == 0 && digit(i) != 0) return false;
    }
    return true;
  }

 private:
  constexpr void fail(mistake what, std::string_view subject) {
    if (problem_.what == mistake::none) problem_ = {what, subject};
  }

  constexpr int digit(int index) const {
    return number_ / survey_.choices[index].stride % survey_.choices[index].count;
  }
  constexpr int choose(int node) {
    reached_ |= bit(survey_.index[node]);
    return digit(survey_.index[node]);
  }

  constexpr void resolve(int node, int at) {
    int swap = 0;  // 1 by the operator's properties, 2 by force
    bool absent = false;
    while (true) {
      const syntax& part = nodes_[node];
      switch (part.what) {
        case form::capture:
          return capture(node, at, false);
        case form::op:
        case form::op_list:
          if (!absent) return expand(node, at, swap);
          absent = false;
          out_.single_uses &= ~out_.positions[at].slots;
          break;
        case form::literal:
          require(at, ops::constant.symbol);
          if (out_.positions[at].literal >= 0) fail(mistake::conflicting_patterns, {});
          out_.positions[at].literal = node;
          return;
        case form::commute:
          swap = choose(node) * (1 + static_cast<int>(part.value));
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
          out_.single_uses |= bit(survey_.index[node]);
          bind(survey_.index[node], at, false);
          break;
        case form::tested:
          bind(survey_.index[node], at, false);
          [[fallthrough]];
        case form::guarded:
          if (out_.guard_count == max_positions) return fail(mistake::too_large, "too many guards");
          out_.guards[out_.guard_count++] = node;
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
    if (here.op->id != 0 && (here.op->id != op->id || op->arity != 0)) {
      fail(mistake::conflicting_patterns, op->name);
    }
    here.op = op;
  }

  // True the first time.
  constexpr bool bind(int slot, int at, bool by_value) {
    out_.positions[at].slots |= bit(slot);
    if ((out_.bound & bit(slot)) == 0) {
      out_.bound |= bit(slot);
      out_.slot_position[slot] = at;
      if (by_value) bound_by_value_ |= bit(slot);
      return true;
    }
    const int earlier = out_.slot_position[slot];
    if (earlier == at) return false;
    if (out_.equality_count == max_positions)
      return fail(mistake::too_large, "too many captures"), false;
    const bool earlier_by_value = (bound_by_value_ & bit(slot)) != 0;
    out_.equalities[out_.equality_count++] = {earlier, at, by_value || earlier_by_value};
    if (earlier_by_value && !by_value) {
      bound_by_value_ &= ~bit(slot);
      out_.slot_position[slot] = at;
    }
    return false;
  }

  constexpr void capture(int node, int at, bool by_value) {
    const int index = survey_.index[node];
    const slot& bound = survey_.slots[index];
    if (bound.kind == capture_kind::constant) require(at, ops::constant.symbol);
    // The output of a named pattern must also match its argument.
    if (bind(index, at, by_value) && bound.link != 0) resolve(bound.link, at);
  }

  constexpr void expand(int node, int at, int swap) {
    const symbol* op = op_at(nodes_, survey_, node, out_.list_step);
    const int first = out_.position_count;
    int count = 0;
    bool open_ended = false;
    for (int child = node + 1, end = node + nodes_[node].size; child < end;
         child += nodes_[child].size) {
      if (op->arity < 0 && nodes_[child].what == form::capture &&
          nodes_[child].value == static_cast<int>(capture_kind::rest)) {
        const int rest = survey_.index[child];
        if ((out_.bound & bit(rest)) != 0) fail(mistake::misplaced_rest, nodes_[child].name->name);
        out_.bound |= bit(rest);
        out_.slot_position[rest] = at;
        open_ended = true;
      } else if (first + count == max_positions) {
        return fail(mistake::too_large, "a pattern of more than 64 nodes");
      } else {
        out_.positions[first + count] = {&no_symbol, at, count, 0, 0, -1, false, 0};
        source_[first + count++] = child;
      }
    }
    if (swap != 0) op = exchange(op, first, count, swap == 2);
    require(at, op);
    position& here = out_.positions[at];
    here.first = first;
    here.arity = count;
    here.open_ended = open_ended;
    out_.position_count = first + count;
  }

  constexpr const symbol* exchange(const symbol* op, int first, int count, bool forced) {
    const bool declared = !forced && op->commutes();
    const int left = declared ? op->first_swapped() : 0;
    const int right = declared ? op->second_swapped() : 1;
    if (left >= count || right >= count) return fail(mistake::not_commutative, op->name), op;
    const int held = source_[first + left];
    source_[first + left] = source_[first + right];
    source_[first + right] = held;
    return forced || declared ? op : op->mirror;
  }

  const syntax* nodes_;
  const rule_survey& survey_;
  int number_;
  variant& out_;
  fault& problem_;
  int source_[max_positions]{};  // the node that each position is matched against
  std::uint32_t reached_ = 0;
  slot_mask bound_by_value_ = 0;
};

}  // namespace graft::detail
