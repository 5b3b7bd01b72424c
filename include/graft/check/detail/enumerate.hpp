// Tries every assignment of a formula's unknowns within a range. An assumption is tested as soon as
// its unknowns are set, and the search can pause, to stay within a compiler's limits.
#pragma once

#include <cstdint>
#include <limits>

#include <graft/check/detail/formula.hpp>
#include <graft/ir/detail/config.hpp>

namespace graft::detail::check {

inline constexpr int max_unknowns = 32;

// Where a search is: `digits` are the values of the first `depth` unknowns.
struct search_position {
  std::int64_t digits[max_unknowns]{};
  int depth = 0;
  bool applied = false;  // some assignment met the assumptions
};

enum class search_end : std::uint8_t { exhausted, found, paused };

template <class = on_demand>
class basic_enumerator {
 public:
  constexpr basic_enumerator(const formula& gates, bool unbounded, std::int64_t least,
                             std::int64_t most)
      : gates_(gates), unbounded_(unbounded), least_(least), most_(most) {
    for (wire at = 0; at < gates.size(); ++at) {
      cells_.push({gates[at].value, 0, 0, false});
      can_run_ = can_run_ && gates[at].what < gate::written_value && !gates[at].type.is_float();
    }
    cell_ = cells_.data();
    for (std::size_t i = 0; i < gates.assumptions.size(); ++i)
      cell_[gates.assumptions[i]].assumed = true;
    for (int rank = flag_rank; rank <= answer_rank; ++rank) {
      for (wire at = 0; at < gates.size() && can_run_; ++at) {
        if (gates[at].what != gate::unknown || gates[at].value != rank) continue;
        can_run_ = count_ < max_unknowns;
        if (can_run_) first_[cell_[at].level = ++count_] = at;
      }
    }
    if (can_run_) chain_levels();
  }

  // False for floats, for meanings in SMT-LIB, and for too many unknowns.
  constexpr bool can_run() const { return can_run_; }
  constexpr scalar value_of(wire at) const { return {cell_[at].value, gates_.type_of(at)}; }

  // Looks for an assignment at which `goal` is true. Each gate that is evaluated takes some fuel.
  constexpr search_end run(wire goal, search_position& at, std::int64_t& fuel) {
    if (!evaluate_level(0, fuel)) return search_end::exhausted;
    bool holds = true;
    for (int level = 1; level <= at.depth; ++level) holds = set(level, at.digits[level - 1], fuel);
    for (; fuel > 0; holds = set(at.depth, at.digits[at.depth - 1], fuel)) {
      if (holds && at.depth < count_) {
        at.digits[at.depth] = lowest(first_[at.depth + 1]);
        ++at.depth;
        continue;
      }
      at.applied = at.applied || holds;
      if (holds && cell_[goal].value != 0) return search_end::found;
      while (at.depth > 0 && at.digits[at.depth - 1] >= highest(first_[at.depth])) --at.depth;
      if (at.depth == 0) return search_end::exhausted;
      ++at.digits[at.depth - 1];
    }
    return search_end::paused;
  }

 private:
  struct cell {
    std::int64_t value;
    int level;  // of the last unknown that it depends on
    wire next;  // in the same level; 0 ends
    bool assumed;
  };

  constexpr void chain_levels() {
    wire last[max_unknowns + 1]{};
    for (int level = 0; level <= count_; ++level) last[level] = first_[level];
    for (wire at = 1; at < gates_.size(); ++at) {
      if (gates_[at].what == gate::unknown) continue;
      int& level = cell_[at].level;
      for (const wire input : gates_[at].inputs) {
        if (cell_[input].level > level) level = cell_[input].level;
      }
      last[level] = cell_[last[level]].next = at;
    }
  }

  constexpr std::int64_t lowest(wire at) const {
    const scalar_type type = gates_.type_of(at);
    if (type.is_boolean()) return 0;
    const std::int64_t limit = type.is_signed() ? -largest(type) - 1 : 0;
    return least_ < limit ? limit : least_;
  }
  constexpr std::int64_t highest(wire at) const {
    const scalar_type type = gates_.type_of(at);
    return type.is_boolean() || most_ > largest(type) ? largest(type) : most_;
  }
  static constexpr std::int64_t largest(scalar_type type) {
    const int bits = type.is_signed() || type.bits == 64 ? type.bits - 1 : type.bits;
    return static_cast<std::int64_t>((std::uint64_t{1} << bits) - 1);
  }

  constexpr bool set(int level, std::int64_t value, std::int64_t& fuel) {
    cell_[first_[level]].value = value;
    return value <= highest(first_[level]) && evaluate_level(level, fuel);
  }

  constexpr bool evaluate_level(int level, std::int64_t& fuel) {
    too_large_ = false;
    wire at = first_[level];
    do {
      --fuel;
      cell& own = cell_[at];
      own.value = evaluate(gates_[at], own.value);
      if (too_large_ || (own.assumed && own.value == 0)) return false;
      at = own.next;
    } while (at != 0);
    return true;
  }

  static constexpr std::int64_t wrapped(std::uint64_t bits, scalar_type type) {
    const unsigned spare = 64U - type.bits;
    return type.is_signed() ? static_cast<std::int64_t>(bits << spare) >> spare
                            : static_cast<std::int64_t>(bits << spare >> spare);
  }

  // True on overflow. `result` wraps.
  template <class Integer>
  static constexpr bool exceeds(gate what, Integer first, Integer second, scalar_type type,
                                std::int64_t& result) {
    Integer whole{};
    const bool overflow = what == gate::add        ? add_overflows(first, second, whole)
                          : what == gate::subtract ? sub_overflows(first, second, whole)
                                                   : mul_overflows(first, second, whole);
    result = wrapped(static_cast<std::uint64_t>(whole), type);
    return overflow || result != static_cast<std::int64_t>(whole);
  }

  constexpr bool arithmetic(gate what, std::int64_t first, std::int64_t second, scalar_type type,
                            std::int64_t& result) const {
    const auto left = static_cast<std::uint64_t>(first);
    const auto right = static_cast<std::uint64_t>(second);
    if (what != gate::quotient && what != gate::remainder) {
      return type.is_signed() ? exceeds(what, first, second, type, result)
                              : exceeds(what, left, right, type, result);
    }
    const bool quotient = what == gate::quotient;
    result = 0;
    if (second == 0) return false;
    if (!type.is_signed()) {
      result = static_cast<std::int64_t>(quotient ? left / right : left % right);
    } else if (second == -1) {
      return quotient && exceeds<std::int64_t>(gate::subtract, 0, first, type, result);
    } else if (unbounded_ && first % second < 0) {
      result = quotient ? first / second + (second < 0 ? 1 : -1)
                        : (second < 0 ? first % second - second : first % second + second);
    } else {
      result = quotient ? first / second : first % second;
    }
    return false;
  }

  constexpr std::int64_t evaluate(const formula_node& node, std::int64_t held) {
    const std::int64_t first = cell_[node.inputs[0]].value;
    const std::int64_t second = cell_[node.inputs[1]].value;
    switch (node.what) {
      case gate::literal:
      case gate::unknown:
        return held;
      case gate::negation:
        return 1 - first;
      case gate::both:
      case gate::bit_and:
        return first & second;
      case gate::either:
      case gate::bit_or:
        return first | second;
      case gate::bit_xor:
        return first ^ second;
      case gate::choice:
        return first != 0 ? second : cell_[node.inputs[2]].value;
      case gate::same:
        return first == second ? 1 : 0;
      case gate::less:
      case gate::at_most:
        if (first == second) return node.what == gate::at_most ? 1 : 0;
        if (gates_.type_of(node.inputs[0]).is_signed()) return first < second ? 1 : 0;
        return static_cast<std::uint64_t>(first) < static_cast<std::uint64_t>(second) ? 1 : 0;
      case gate::overflows:
        return arithmetic(static_cast<gate>(node.value), first, second,
                          gates_.type_of(node.inputs[0]), held);
      case gate::shift_left:
        return wrapped(static_cast<std::uint64_t>(first) << (second & 63), node.type);
      case gate::shift_right:
        if (node.type.is_signed()) return first >> (second & 63);
        return static_cast<std::int64_t>(static_cast<std::uint64_t>(first) >> (second & 63));
      case gate::resize:
        if (unbounded_ && !node.type.is_boolean()) return first;
        return wrapped(static_cast<std::uint64_t>(first), node.type);
      default:
        too_large_ = arithmetic(node.what, first, second, node.type, held) && unbounded_;
        return held;
    }
  }

  const formula& gates_;
  bool unbounded_;
  std::int64_t least_;
  std::int64_t most_;
  stack<cell> cells_;
  cell* cell_ = nullptr;
  wire first_[max_unknowns + 1]{};  // of each level: its unknown
  int count_ = 0;
  bool can_run_ = true;
  bool too_large_ = false;  // an unbounded integer left 64 bits, so the assignment is skipped
};
using enumerator = basic_enumerator<>;

}  // namespace graft::detail::check
