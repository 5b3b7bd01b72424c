// The statements that have run on the way to the current one, oldest first. The indexes over them
// are brought up to date only when they are asked for, so only the rules that need one pay for it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include <graft/block/effects.hpp>
#include <graft/ir/detail/flat_map.hpp>

namespace graft::block::detail {

template <class Ir>
class history {
  using statement = statement_t<Ir>;

 public:
  struct mark {
    std::size_t statements;
    std::size_t repetitions;
  };

  void add(const statement& next) { statements_.push_back(next); }
  // What follows may run many times, as part of this statement or of one that is not known.
  void repeat(std::optional<statement> owner) {
    repetitions_.push_back({std::move(owner), statements_.size()});
  }

  mark position() const { return {statements_.size(), repetitions_.size()}; }
  void truncate(mark kept) {
    while (statements_.size() > kept.statements) statements_.pop_back();
    while (repetitions_.size() > kept.repetitions) repetitions_.pop_back();
    while (writes_through_.size() > kept.statements) writes_through_.pop_back();
    for (; links_.size() > kept.statements; links_.pop_back()) {
      *newest_.find(links_.back().hash) = links_.back().older;
    }
  }

  // The newest statement with this hash that `accept(statement, position)` takes, or null.
  template <class Hash, class Accept>
  const statement* find(std::uint64_t wanted, const Hash& hash_of, const Accept& accept) {
    while (links_.size() < statements_.size()) {
      const std::uint64_t hash = hash_of(statements_[links_.size()]);
      newest_.insert(hash, none);
      links_.push_back({hash, *newest_.find(hash)});
      *newest_.find(hash) = links_.size() - 1;
    }
    const std::size_t* newest = newest_.find(wanted);
    std::size_t at = newest != nullptr ? *newest : none;
    for (std::size_t tried = 0; at != none && tried < most_candidates; ++tried) {
      if (accept(statements_[at], at)) return &statements_[at];
      at = links_[at].older;
    }
    return nullptr;
  }

  // Whether a write may come between the statement at this position and the current one.
  bool written_since(const Ir& ir, std::size_t position) {
    while (writes_through_.size() < statements_.size()) {
      const std::size_t before = writes_through_.empty() ? 0 : writes_through_.back();
      const bool written = detail::writes(ir, statements_[writes_through_.size()]);
      writes_through_.push_back(before + (written ? 1 : 0));
    }
    if (writes_through_.back() != writes_through_[position]) return true;
    // An earlier trip runs all of a loop. The outermost that began since holds the others.
    for (repetition& loop : repetitions_) {
      if (loop.first <= position) continue;
      if (!loop.writes) loop.writes = !loop.owner || detail::writes(ir, *loop.owner);
      return *loop.writes;
    }
    return false;
  }

 private:
  static constexpr std::size_t none = ~std::size_t{0};
  // Statements that differ only in what the hash cannot see must not make a search quadratic.
  static constexpr std::size_t most_candidates = 16;

  struct repetition {
    std::optional<statement> owner;
    std::size_t first;  // the position of its first statement
    std::optional<bool> writes{};
  };
  struct link {
    std::uint64_t hash;
    std::size_t older;  // the position of the one before with this hash
  };

  std::vector<statement> statements_;
  std::vector<repetition> repetitions_;
  std::vector<std::size_t> writes_through_;  // how many statements write, up to and with each
  std::vector<link> links_;
  graft::detail::flat_map<std::uint64_t, std::size_t> newest_;
};

}  // namespace graft::block::detail
