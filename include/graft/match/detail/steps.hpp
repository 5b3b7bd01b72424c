// A plain pattern as the straight-line steps that match it. Variants whose steps begin alike share
// a path in the decision tree.
#pragma once

#include <cstdint>

#include <graft/ir/detail/config.hpp>
#include <graft/match/detail/lower.hpp>

namespace graft::detail {

// Each step is about one position, whose node the matcher keeps in a register of that number.
enum class step_code : std::uint8_t {
  load,       // from operand `second` of position `first`, whose operator is `data`
  is,         // its operator is `data`
  arity,      // it has `first` operands, or at least that many if `second`
  literal,    // it equals the literal with the bits `data` and the type code `first`
  equal,      // it equals position `first`, by value if `second`, and has no effects
  pure,       // it has no effects
  bind,       // to slot `first`
  rest,       // slot `first` stands for its operands from `second` on
  is_masked,  // `is`, where a mask has seen to the kind already
  nothing,
};

// Two scalars, because they become template arguments: equal steps then share one instantiation.
struct step {
  std::uint32_t word;
  std::uint64_t data;
};

constexpr std::uint32_t step_word(step_code code, int at, int first = 0, int second = 0) {
  return static_cast<std::uint32_t>(static_cast<int>(code) | at << 8 | first << 16 | second << 24);
}
constexpr step_code code_of(std::uint32_t word) { return static_cast<step_code>(word & 255U); }
constexpr int position_of(std::uint32_t word) { return static_cast<int>(word >> 8U & 255U); }
constexpr int first_of(std::uint32_t word) { return static_cast<int>(word >> 16U & 255U); }
constexpr int second_of(std::uint32_t word) { return static_cast<int>(word >> 24U); }

// The operator tests at one depth of a pattern.
struct level {
  int begin;  // step
  int end;
  std::uint64_t hash;
  // One byte for each of the first eight positions: a digest of its operator, and whether it has
  // one. Two levels that differ in a byte that both have cannot match the same subject.
  std::uint64_t digests;
  std::uint64_t tested;
};

struct step_list {
  step steps[5 * max_positions + 2 * max_slots];
  int step_count;
  level levels[max_positions];
  int level_count;
  std::uint64_t root;  // the id of its operator, or 0 for any node
};

template <class = on_demand>
class basic_step_writer {
 public:
  constexpr basic_step_writer(const lowered_rule& rule, const variant& pattern, step_list& out)
      : nodes_(rule.nodes), survey_(rule.survey), pattern_(pattern), out_(out) {}

  constexpr void run() {
    const position& root = pattern_.positions[0];
    out_.root = hash_ = root.op->id;
    // The dispatch on the root has already loaded the operands of a fixed arity.
    loaded_ = root.op->arity > 0 ? (std::uint64_t{2} << root.arity) - 1 : 1;
    for (int begin = 0, end = 1; begin < end;) {
      const int next_end = write_level(begin, end);
      begin = end;
      end = next_end;
    }
    write_checks();
    write_bindings();
    out_.step_count = count_;
  }

 private:
  constexpr void write(std::uint32_t word, std::uint64_t data = 0) {
    out_.steps[count_++] = {word, data};
    hash_ = (hash_ ^ data) * 0x9e3779b97f4a7c15ULL + word;
  }

  constexpr void load(int at) {
    if ((loaded_ >> at & 1U) != 0) return;
    loaded_ |= std::uint64_t{1} << at;
    const position& here = pattern_.positions[at];
    write(step_word(step_code::load, at, here.parent, here.index),
          pattern_.positions[here.parent].op->id);
  }

  // Returns where the positions of the next level end.
  constexpr int write_level(int begin, int end) {
    level written{count_, 0, 0, 0, 0};
    int next_end = end;
    bool any = false;
    for (int at = begin; at < end; ++at) {
      const position& here = pattern_.positions[at];
      const std::uint64_t id = here.op->id;
      if (id == 0) continue;
      any = true;
      next_end += here.arity;
      if (at != 0) {
        load(at);
        write(step_word(step_code::is, at), id);
      }
      if (here.op->arity < 0) write(step_word(step_code::arity, at, here.arity, here.open_ended));
      if (at - begin < 8) {
        written.digests |= (id >> 20U & 255U) << 8 * (at - begin);
        written.tested |= std::uint64_t{255} << 8 * (at - begin);
      }
    }
    written.end = count_;
    written.hash = hash_;
    if (any) out_.levels[out_.level_count++] = written;
    return next_end;
  }

  // Cheap checks go first.
  constexpr void write_checks() {
    for (int at = 0; at < pattern_.position_count; ++at) {
      const position& here = pattern_.positions[at];
      if (here.literal >= 0) {
        const syntax& literal = nodes_[here.literal];
        write(step_word(step_code::literal, at, literal.detail),
              static_cast<std::uint64_t>(literal.value));
      } else if (is_unnamed(here, at)) {
        load(at);
        write(step_word(step_code::pure, at));
      }
    }
    for (int i = 0; i < pattern_.equality_count; ++i) {
      const equality& same = pattern_.equalities[i];
      load(same.first);
      load(same.second);
      write(step_word(step_code::equal, same.second, same.first, same.by_value));
    }
  }

  constexpr void write_bindings() {
    for (slot_mask left = pattern_.bound; left != 0; left &= left - 1) {
      const int slot = __builtin_ctz(left);
      const int at = pattern_.slot_position[slot];
      load(at);
      if ((survey_.rests & bit(slot)) != 0) {
        write(step_word(step_code::rest, at, slot, pattern_.positions[at].arity));
      }
      write(step_word(step_code::bind, at, slot));
    }
  }

  const syntax* nodes_;
  const rule_survey& survey_;
  const variant& pattern_;
  step_list& out_;
  int count_ = 0;
  std::uint64_t loaded_ = 0;
  std::uint64_t hash_ = 0;
};
using step_writer = basic_step_writer<>;

template <class = on_demand>
constexpr step_list steps_for(const lowered_rule& rule, const variant& pattern) {
  step_list code{};
  step_writer(rule, pattern, code).run();
  return code;
}

constexpr bool same_steps(const step_list& first, const step_list& second, int begin, int end) {
  for (; begin < end; ++begin) {
    const step& left = first.steps[begin];
    if (left.word != second.steps[begin].word || left.data != second.steps[begin].data)
      return false;
  }
  return true;
}

}  // namespace graft::detail
