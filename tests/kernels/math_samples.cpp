#include "tests/kernels/math_samples.hpp"

#include "kernels/buffer.hpp"
#include "kernels/for_each.hpp"
#include "kernels/math.hpp"

namespace simrun::test {

std::vector<double> exp_log_and_pow(Device& device, const std::vector<double>& xs, const std::vector<double>& ys) {
  const Buffer<double> x_buffer(device, xs);
  const Buffer<double> y_buffer(device, ys);
  Buffer<double> result_buffer(device, 3 * x_buffer.size());
  const auto x = x_buffer.view();
  const auto y = y_buffer.view();
  const auto results = result_buffer.span();
  for_each(device, x.size(), [=] SIMRUN_HD(Offset i) {
    results[3 * i] = math::exp(x[i]);
    results[3 * i + 1] = math::log(x[i]);
    results[3 * i + 2] = math::pow(x[i], y[i]);
  });
  return to_host(result_buffer);
}

}  // namespace simrun::test
