// `range: [start, end, step]` in decimal arithmetic, so that three steps of 0.1 give 0.3 and never reach an end of 0.3.
#pragma once

#include <cstdint>

#include "sim/config/value.hpp"

namespace simrun {

class DecimalRange {
 public:
  // The step may be negative, and defaults to 1. Throws InputError for a range with no values, or more than `most`.
  DecimalRange(const Value& bounds, std::int64_t most);

  std::int64_t size() const { return size_; }
  Value operator[](std::int64_t place) const;

 private:
  __int128_t start_ = 0;  // in units of the last decimal place
  __int128_t step_ = 0;
  int decimals_ = 0;
  std::int64_t size_ = 0;
};

}  // namespace simrun
