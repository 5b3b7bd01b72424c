// Runs rules on a term of the typed tree IR, from text to text.
#pragma once

#include <string>
#include <string_view>

#include <graft/ir/print.hpp>
#include <graft/rewrite/drivers.hpp>

#include "support/tree_ir.hpp"

namespace support::tree {

inline constexpr std::string_view no_rule = "no rule applies";

template <const auto& Rules, class... Options>
std::string applied(std::string_view text, const Options&... options) {
  const auto result = graft::apply<Rules>(parse(text), options...);
  return result ? graft::to_string(*result) : std::string(no_rule);
}

template <const auto& Rules, class... Options>
std::string rewritten(std::string_view text, const Options&... options) {
  return graft::to_string(graft::rewrite<Rules>(parse(text), options...).node);
}

}  // namespace support::tree
