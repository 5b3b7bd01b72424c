// What `graft::lower` returns: a value and its cost, or an error that shows the node at fault.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include <graft/pattern/rule.hpp>

namespace graft {

enum class lowering_failure : std::uint8_t {
  uncovered,  ///< No tile gives the class for the node. No result has run.
  refused,    ///< The other IR refused a node or a constant of the chosen tile.
  unmatched,  ///< The chosen tile no longer matched: a result has changed what its guard reads.
};

template <class View>
struct lowering_error {
  lowering_failure cause;
  View node;                ///< borrowed from the term
  std::string_view wanted;  ///< the name of the class
  const rule_info* tile;    ///< null if the node is uncovered
  std::string message;      ///< one line, such as `no tile gives reg for (/ p (+ ...))`
};

template <class Value, class View>
struct lowering_result {
  explicit operator bool() const { return value.has_value(); }

  std::optional<Value> value;
  std::uint64_t cost;  ///< of the tiles whose results have run
  std::optional<lowering_error<View>> error;
};

}  // namespace graft
