#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

namespace simrun {

// The median of a series, in bounded memory: of a very long one, that of evenly spaced samples.
class RunningMedian {
 public:
  void add(double value) {
    if (seen_++ % stride_ != 0) return;
    samples_.push_back(value);
    if (samples_.size() < kMostSamples) return;
    for (std::size_t i = 0; i < kMostSamples / 2; ++i) samples_[i] = samples_[2 * i];
    samples_.resize(kMostSamples / 2);
    stride_ *= 2;
  }

  bool empty() const { return samples_.empty(); }

  double value() const {
    std::vector<double> sorted = samples_;
    std::sort(sorted.begin(), sorted.end());
    return empty() ? 0 : (sorted[(sorted.size() - 1) / 2] + sorted[sorted.size() / 2]) / 2;
  }

 private:
  static constexpr std::size_t kMostSamples = 4096;

  std::vector<double> samples_;
  std::int64_t seen_ = 0;
  std::int64_t stride_ = 1;
};

}  // namespace simrun
