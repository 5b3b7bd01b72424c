// The caches that the guards of graft-simplify read.
#pragma once

#include <deque>

#include "simplify/analysis.hpp"
#include "simplify/hunches.hpp"

namespace simplify {

class context : public value_facts, public sample_facts, public nest_facts {
 public:
  explicit context(arena& terms) : value_facts({.terms = &terms, .orderings = &orderings_}) {}
  context(const context&) = delete;
  context& operator=(const context&) = delete;

  void clear() {
    value_facts::clear();
    sample_facts::clear();
    nest_facts::clear();
    orderings_.clear();
  }

 private:
  std::deque<ordering> orderings_;
};

}  // namespace simplify
