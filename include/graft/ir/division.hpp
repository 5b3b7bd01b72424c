// The conventions for integer division that constant arithmetic can follow.
#pragma once

namespace graft {

enum class division {
  cautious,    ///< Folds only where the usual conventions agree.
  truncating,  ///< As in C. A divisor of 0 traps.
  euclidean,   ///< `0 <= a % b < |b|`. A divisor of 0 gives 0.
};

}  // namespace graft
