// The order in which both back ends add up a segment of doubles. A short one is added from first to
// last. A long one is dealt round to kSegmentLanes partial sums, and the upper half of these is added
// onto the lower half until one is left.
#pragma once

#include "kernels/portable.hpp"

namespace simrun {

inline constexpr Offset kShortSegment = 64;
inline constexpr int kSegmentLanes = 256;

SIMRUN_HD inline double strided_sum(Span<const double> values, Offset first, Offset stride) {
  double sum = 0;
  for (Offset i = first; i < values.size(); i += stride) sum += values[i];
  return sum;
}

}  // namespace simrun
