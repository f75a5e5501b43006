// Uses of the portable templates, apart from the tests because nvcc must not see GoogleTest.
#pragma once

#include <vector>

#include "kernels/buffer.hpp"

namespace simrun::test {

double reduced_sum(const Buffer<double>& values);
std::vector<Index> multiples_below(Device& device, Index count, Index factor);
std::vector<double> first_draws(Device& device, Index entities);

}  // namespace simrun::test
