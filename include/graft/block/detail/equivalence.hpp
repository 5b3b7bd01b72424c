// Whether two statements are the same but for the names that they bind, and a hash to find them by.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include <graft/block/symbols.hpp>
#include <graft/ir/detail/mix.hpp>

namespace graft::block::detail {

template <class Ir>
bool commutes(const Ir& ir, const statement_t<Ir>& statement) {
  return ir.operands(statement).size() == 2 &&
         kind_table<Ir>::symbols[detail::kind_index(ir, statement)]->commutes();
}

// The table must have the statement's free names, and none that its blocks bind.
template <class Ir>
class statement_hash {
 public:
  explicit statement_hash(const symbol_table<Ir>& symbols)
      : ir_(symbols.traits()), symbols_(symbols) {}

  std::uint64_t operator()(const statement_t<Ir>& statement) const { return of(statement, levels); }

 private:
  // Hashing all of its blocks would visit a statement once for each block around it.
  static constexpr int levels = 2;

  std::uint64_t of_atom(const atom_t<Ir>& atom) const {
    const std::optional<name_t<Ir>> name = ir_.name_of(atom);
    if (!name)
      return graft::detail::mix_hash(1,
                                     static_cast<std::uint64_t>(scalar(ir_.value_of(atom)).bits));
    return symbols_.contains(*name) ? graft::detail::mix_hash(0, static_cast<std::uint64_t>(*name))
                                    : 0;
  }

  std::uint64_t of(const statement_t<Ir>& statement, int depth) const {
    using graft::detail::mix_hash;
    std::uint64_t hash = mix_hash(0, static_cast<std::uint64_t>(ir_.kind(statement)));
    const auto& operands = ir_.operands(statement);
    if (commutes(ir_, statement))
      return mix_hash(hash, of_atom(operands[0]) + of_atom(operands[1]));
    for (const auto& operand : operands) hash = mix_hash(hash, of_atom(operand));
    if (depth == 0) return hash;
    for (const auto& block : ir_.blocks(statement)) {
      for (const auto& inner : ir_.statements(block)) hash = mix_hash(hash, of(inner, depth - 1));
      for (const auto& result : ir_.results(block)) hash = mix_hash(hash, of_atom(result));
    }
    return hash;
  }

  const Ir& ir_;
  const symbol_table<Ir>& symbols_;
};

template <class Ir>
class equivalence {
  using name = name_t<Ir>;
  using statement = statement_t<Ir>;

 public:
  explicit equivalence(const Ir& ir) : ir_(ir) {}

  // The certificates of these two may differ, but not those within them.
  bool holds(const statement& first, const statement& second) {
    bool same = same_statement(first, second);
    while (same && !pending_.empty()) {
      const auto [one, other] = std::move(pending_.back());
      pending_.pop_back();
      same = same_block(one, other);
    }
    return same;
  }

 private:
  template <class Range, class Same>
  static bool all_pairs(const Range& first, const Range& second, const Same& same) {
    if (first.size() != second.size()) return false;
    for (std::size_t i = 0; i < first.size(); ++i) {
      if (!same(first[i], second[i])) return false;
    }
    return true;
  }

  bool same_name(name first, name second) const {
    const name* renamed = renamed_.find(first);
    return (renamed != nullptr ? *renamed : first) == second;
  }
  bool same_value(const atom_t<Ir>& first, const atom_t<Ir>& second) const {
    const std::optional<name> one = ir_.name_of(first);
    const std::optional<name> other = ir_.name_of(second);
    return one && other ? same_name(*one, *other) : same_atom(ir_, first, second);
  }
  template <class Names>
  bool same_names(const Names& first, const Names& second) const {
    return all_pairs(first, second, [&](name one, name other) { return same_name(one, other); });
  }
  template <class Atoms>
  bool same_values(const Atoms& first, const Atoms& second) const {
    return all_pairs(first, second,
                     [&](const auto& one, const auto& other) { return same_value(one, other); });
  }

  template <class Bindings>
  bool same_bindings(const Bindings& first, const Bindings& second) {
    const auto rename = [&](const auto& one, const auto& other) {
      renamed_.insert(ir_.bound_name(one), ir_.bound_name(other));
      return ir_.type_of(one) == ir_.type_of(other);
    };
    return all_pairs(first, second, rename) &&
           all_pairs(first, second, [&](const auto& one, const auto& other) {
             return same_values(detail::annotation(ir_, one), detail::annotation(ir_, other));
           });
  }

  bool same_operands(const statement& first, const statement& second) const {
    const auto& one = ir_.operands(first);
    const auto& other = ir_.operands(second);
    if (one.size() != other.size()) return false;
    for (std::size_t i = 0; i < one.size(); ++i) {
      if (detail::consumes(ir_, first, i) != detail::consumes(ir_, second, i)) return false;
    }
    return same_values(one, other) ||
           (commutes(ir_, first) && same_value(one[0], other[1]) && same_value(one[1], other[0]));
  }

  bool same_cases(const statement& first, const statement& second) const {
    for (std::size_t branch = 0; branch + 1 < ir_.blocks(first).size(); ++branch) {
      for (std::size_t i = 0; i < ir_.operands(first).size(); ++i) {
        if (detail::case_value(ir_, first, branch, i) !=
            detail::case_value(ir_, second, branch, i)) {
          return false;
        }
      }
    }
    return detail::sort_of(ir_, first) == detail::sort_of(ir_, second);
  }

  bool same_statement(const statement& first, const statement& second) {
    const auto postpone = [&](const auto& one, const auto& other) {
      pending_.emplace_back(one, other);
      return true;
    };
    return ir_.kind(first) == ir_.kind(second) && same_operands(first, second) &&
           all_pairs(ir_.blocks(first), ir_.blocks(second), postpone) &&
           (!is<ops::match>(ir_, first) || same_cases(first, second)) &&
           detail::condition(ir_, first) == detail::condition(ir_, second) &&
           same_bindings(ir_.pattern(first), ir_.pattern(second)) &&
           ir_.same_operation(first, second);
  }

  bool same_block(const block_t<Ir>& first, const block_t<Ir>& second) {
    const auto same_inner = [&](const statement& one, const statement& other) {
      return same_names(detail::certificates(ir_, one), detail::certificates(ir_, other)) &&
             same_statement(one, other);
    };
    bool same = same_bindings(ir_.parameters(first), ir_.parameters(second)) &&
                all_pairs(ir_.statements(first), ir_.statements(second), same_inner) &&
                same_values(ir_.results(first), ir_.results(second));
    for (std::size_t i = 0; same && i < ir_.results(first).size(); ++i) {
      same = same_names(detail::result_certificates(ir_, first, i),
                        detail::result_certificates(ir_, second, i));
    }
    return same;
  }

  const Ir& ir_;
  graft::detail::flat_map<name, name> renamed_;  // from the first statement to the second
  std::vector<std::pair<block_t<Ir>, block_t<Ir>>> pending_;
};

}  // namespace graft::block::detail
