#include "tests/kernels/portable_samples.hpp"

#include "kernels/algorithms.hpp"
#include "kernels/random.hpp"

namespace simrun::test {

double reduced_sum(const Buffer<double>& values) {
  return reduce(values.device(), values.size(), 0.0, ElementOf<double>{values.view()}, Plus{});
}

std::vector<Index> multiples_below(Device& device, Index count, Index factor) {
  Buffer<Index> chosen(device);
  select_indices(
      count, [=] SIMRUN_HD(Offset i) { return i % factor == 0; }, chosen);
  return to_host(chosen);
}

std::vector<double> first_draws(Device& device, Index entities) {
  const RandomStream stream(7, 3, "sample");
  Buffer<double> draws(device, entities);
  tabulate(device, draws.span(), [=] SIMRUN_HD(Offset i) { return stream.of(i).uniform(); });
  return to_host(draws);
}

}  // namespace simrun::test
