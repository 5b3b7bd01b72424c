// Simplifies a checked program with one of the two rule books.
#pragma once

#include <cstddef>
#include <cstdio>
#include <optional>

#include <graft/rewrite/result.hpp>

#include "blocks/ir.hpp"

namespace blocks {

enum class Book { plain, memory };

struct Simplified {
  graft::stop_reason reason;
  std::size_t steps;
  graft::recent_rules last_rules;
  std::optional<graft::block::input_error> error;
};

// Each step is written to `trace`, unless that is null.
Simplified simplify(Program& program, Book book, const graft::budget& limits,
                    std::FILE* trace = nullptr);

}  // namespace blocks
