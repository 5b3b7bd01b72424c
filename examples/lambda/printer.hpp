// Writes a term of any depth on one line, in the notation that the parser reads.
#pragma once

#include <concepts>
#include <string_view>
#include <vector>

#include "lambda/term.hpp"

namespace lambda {

// Piece by piece: with sharing, the text may be far larger than the term. `write` gives false to
// stop, and then so does this.
bool print(const term& root, const symbols& names, std::predicate<std::string_view> auto&& write) {
  struct piece {
    const node* at;
    std::string_view text;
  };
  std::vector<piece> pending{{root.get(), {}}};
  const auto push = [&](const node* at, bool bracketed) {
    if (bracketed) pending.push_back({nullptr, ")"});
    pending.push_back({at, bracketed ? "(" : ""});
  };
  while (!pending.empty()) {
    const auto [at, text] = pending.back();
    pending.pop_back();
    if (!write(text)) return false;
    if (at == nullptr) continue;
    if (at->kind == form::variable) {
      if (!write(names[at->called])) return false;
    } else if (at->kind == form::abstraction) {
      if (!write("\\") || !write(names[at->called])) return false;
      pending.push_back({at->operands[0], "."});
    } else {
      push(at->operands[1], at->operands[1]->kind != form::variable);
      pending.push_back({nullptr, " "});
      push(at->operands[0], at->operands[0]->kind == form::abstraction);
    }
  }
  return true;
}

}  // namespace lambda
