// Applies one rule at the root, and tells which.
#pragma once

#include <optional>
#include <string_view>

#include <graft/rewrite/drivers.hpp>

namespace graft::detail::check {

// Keeps the name of the last rule. Under `apply`, that is the one at the root.
struct last_rule {
  std::string_view name;
  constexpr void on_rewrite(const rule_info& rule) { name = rule.name; }
};

template <class Node>
struct firing {
  std::optional<Node> result;
  std::string_view rule;  // empty without a result
};

template <const auto& Rules, class Node, class... Options>
constexpr firing<Node> fire(const Node& root, const Options&... options) {
  last_rule fired;
  firing<Node> found{graft::apply<Rules>(root, observed_by(fired), options...), {}};
  if (found.result) found.rule = fired.name;
  return found;
}

}  // namespace graft::detail::check
