// Simplifies one term at a time: inlines its lets, rewrites it, and puts what is shared into lets.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "simplify/passes.hpp"

namespace simplify {

// As printed: a shared node counts at each use.
std::size_t node_count(term root);

class simplifier {
 public:
  // Where the terms to simplify are made.
  arena& terms() { return terms_; }
  context& facts() { return facts_; }
  // Forgets every term, fact and assumption.
  void clear();

  // The results of `run` need then equal their inputs only where the condition holds.
  void assume(term condition);
  // Those conditions, in normal form.
  std::span<const term> assumed() const { return assumed_; }

  graft::rewrite_result<term> run(term input, const graft::budget& limits = {},
                                  observers watching = {});

 private:
  arena terms_;
  context facts_{terms_};
  std::vector<term> assumed_;
};

}  // namespace simplify
