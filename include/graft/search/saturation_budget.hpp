// How far equality saturation may go, and what it reports.
#pragma once

#include <cstddef>
#include <cstdint>

namespace graft {

/// Each limit is for one run, and is checked after each match.
struct saturation_budget {
  std::size_t nodes = 100'000;    ///< that the rules may add, those found to be repeats included
  std::size_t rounds = 30;        ///< each tries every rule on all that is new
  std::size_t work = 50'000'000;  ///< nodes looked at or built
  /// The classes that one rule may add in a round, or as many as there are if that is more. Its
  /// other matches wait for the next round, so this changes only the order of the work.
  std::size_t growth = 1'000;
};

/// For rules that are known to saturate. With others, the run may not end.
inline constexpr saturation_budget unlimited_saturation{SIZE_MAX, SIZE_MAX, SIZE_MAX, SIZE_MAX};

enum class saturation_stop {
  saturated,  ///< No rule can add anything.
  proved,     ///< The two terms that were asked about are equal.
  node_limit,
  round_limit,
  work_limit,
};

struct saturation_report {
  saturation_stop reason = saturation_stop::saturated;
  std::size_t rounds = 0;
  std::size_t matches = 0;  ///< of patterns, whether or not a guard then held
  std::size_t nodes = 0;    ///< as the limit counts them
  std::size_t work = 0;     ///< likewise
};

}  // namespace graft
