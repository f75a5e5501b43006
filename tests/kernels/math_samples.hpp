#pragma once

#include <vector>

#include "kernels/device.hpp"

namespace simrun::test {

// exp(x), log(x) and pow(x, y) for each x and y in turn, computed on the device.
std::vector<double> exp_log_and_pow(Device& device, const std::vector<double>& xs, const std::vector<double>& ys);

}  // namespace simrun::test
