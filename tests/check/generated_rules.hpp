// What the tests need that make rules at compile time, and then both check them and run them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include <graft/check/detail/instances.hpp>
#include <graft/check/detail/rule_table.hpp>
#include <graft/ir/arena.hpp>
#include <graft/rewrite/drivers.hpp>

#include "check/algebra.hpp"
#include "support/random.hpp"

namespace check_tests::generated {

using term = graft::term<>;
using seed = std::uint64_t;

// A new seed for each branch of a choice.
constexpr seed branch(seed from, std::uint64_t which) {
  const seed mixed = (from ^ from >> 29U) * 0xd6e8feb86659fd93ULL + which * 0x9e3779b97f4a7c15ULL;
  return (mixed ^ mixed >> 32U) * 0xd6e8feb86659fd93ULL;
}
constexpr int roll(seed from, int sides) {
  return static_cast<int>((branch(from, 0) >> 32U) % static_cast<unsigned>(sides));
}

template <int Which, class First, class... Others>
constexpr auto nth(const First& first, const Others&... others) {
  if constexpr (Which == 0) {
    return first;
  } else {
    return nth<Which - 1>(others...);
  }
}
template <seed Seed, class... Options>
constexpr auto one_of(const Options&... options) {
  return nth<roll(Seed, sizeof...(Options))>(options...);
}

// Each set is compiled once. A run chooses among its rules, and how the queries answer.
struct run_settings {
  std::vector<bool> enabled;
  seed mood = 0;
};

inline constexpr auto is_enabled =
    graft::query<"is_enabled">([](const auto& m, graft::scalar index) {
      return static_cast<bool>(m.context().enabled[static_cast<std::size_t>(index.bits)]);
    });

template <int Index>
inline constexpr char name_letters[] = {'r', '0' + Index / 100, '0' + Index / 10 % 10,
                                        '0' + Index % 10, '\0'};
template <int Index>
inline constexpr graft::text name_of{name_letters<Index>};

// Rule `Index` of a set, which applies only where it is enabled.
template <int Index, class Pattern, class Result>
constexpr auto numbered(const Pattern& pattern, const Result& result) {
  return rule<name_of<Index>>(pattern, result).when(is_enabled(Index));
}

// Random terms for the pattern of each rule.
template <class Arena>
class subjects_in {
  using term = typename Arena::term;

 public:
  subjects_in(const graft::detail::check::rule_table& rules, graft::scalar_type type, seed start,
              std::size_t each) {
    namespace check = graft::detail::check;
    check::instance_maker maker({type}, variables, {start, true});
    for (const auto* op : {ops::add.symbol, ops::sub.symbol, ops::neg.symbol}) maker.allow(op);
    check::lowering lower_rule(rules);
    for (int i = 0; i < rules.count; ++i) {
      const auto& lowered = lower_rule(i);
      std::vector<term>& made = by_rule_.emplace_back();
      while (made.size() < each) made.push_back(build(maker.make(lowered)));
      std::string& text = texts_.emplace_back();
      check::append_pattern(text, lowered, lowered.variants[lowered.variant_count - 1]);
      for (int at = 0; at < lowered.part_count; at += lowered.all_parts[at].size)
        check::append_part(text += " ; ", lowered, 0, at);
    }
  }

  static constexpr std::size_t variables = 3;  // named from "a" on

  const std::vector<term>& of_rule(std::size_t index) const { return by_rule_[index]; }
  // The rule's last variant, guards and results, for a failure's message.
  const std::string& text_of_rule(std::size_t index) const { return texts_[index]; }

 private:
  term build(const graft::detail::check::sketch& plan) {
    using traits = graft::ir_traits<term>;
    std::vector<term> nodes;
    for (const auto& node : plan) {
      std::vector<term> operands;
      operands.reserve(node.operands.size());
      for (const std::size_t operand : node.operands) operands.push_back(nodes[operand]);
      if (node.op->id == ops::constant.id) {
        nodes.push_back(terms_.constant(graft::scalar{node.payload, node.type}));
      } else if (node.op->id == ops::variable.id) {
        const std::string name(1, static_cast<char>('a' + node.payload));
        nodes.push_back(terms_.variable(name, node.type));
      } else {
        const auto kind = graft::detail::table_of<traits>::find(node.op->id);
        const term origin = operands.empty() ? terms_.constant(0) : operands[0];
        nodes.push_back(
            traits::build(static_cast<std::uint8_t>(kind), operands, {origin, node.type}));
      }
    }
    return nodes.back();
  }

  Arena terms_;
  std::vector<std::vector<term>> by_rule_;
  std::vector<std::string> texts_;
};
using subjects = subjects_in<graft::arena<>>;

}  // namespace check_tests::generated
