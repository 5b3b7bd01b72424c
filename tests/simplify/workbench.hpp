// Simplifies text.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include <graft/ir/print.hpp>

#include "simplify/parser.hpp"
#include "simplify/simplifier.hpp"
#include "support/catch.hpp"

namespace from_text {

struct workbench : simplify::simplifier {
  simplify::term parse(std::string_view text) {
    return simplify::parser(terms()).parse(text).value();
  }
};

inline std::string simplified(std::string_view text, std::string_view assumed = {}) {
  workbench bench;
  if (!assumed.empty()) bench.assume(bench.parse(assumed));
  const auto result = bench.run(bench.parse(text));
  REQUIRE(result.reason == graft::stop_reason::done);
  return graft::to_string(result.node);
}

inline std::string repeated(std::string_view text, std::size_t count) {
  std::string all;
  for (std::size_t i = 0; i < count; ++i) all += text;
  return all;
}

}  // namespace from_text
