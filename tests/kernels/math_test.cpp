#include "kernels/math.hpp"

#include <cmath>

#include "kernels/random.hpp"
#include "tests/kernels/math_samples.hpp"
#include "tests/support/devices.hpp"

namespace simrun {
namespace {

double units_in_last_place(double value, long double exact) {
  const double rounded = std::fabs(static_cast<double>(exact));
  return static_cast<double>(std::fabs(value - exact) / (std::nextafter(rounded, math::kInfinity) - rounded));
}

// From subnormal to huge, near 1, or modest.
double positive_sample(Random& draws) {
  const std::int64_t kind = draws.below(3);
  if (kind == 0) return std::ldexp(1 + draws.uniform(), static_cast<int>(draws.below(2090)) - 1070);
  return kind == 1 ? 1 + std::ldexp(draws.uniform() - 0.5, -static_cast<int>(draws.below(40)))
                   : 0.01 + 9 * draws.uniform();
}

bool same_number(double a, double b) {
  return math::bits_of(a) == math::bits_of(b) || (std::isnan(a) && std::isnan(b));
}

TEST(Math, IsAsAccurateAsItSays) {
  Random draws(1, 0);
  for (int sample = 0; sample < 200'000; ++sample) {
    const double power = std::ldexp(1454 * draws.uniform() - 745, -static_cast<int>(draws.below(12)));
    const double x = positive_sample(draws);
    const long double logarithm = std::log(static_cast<long double>(x));
    ASSERT_LE(units_in_last_place(math::exp(power), std::exp(static_cast<long double>(power))), 1) << power;
    ASSERT_LE(units_in_last_place(math::log(x), logarithm), 1) << x;
    if (x == 1) continue;
    const auto y = static_cast<double>(power / logarithm);
    ASSERT_LE(units_in_last_place(math::pow(x, y), std::pow(static_cast<long double>(x), y)), 2 + std::fabs(power) / 32)
        << x << " to the " << y;
  }
}

TEST(Math, SpecialValuesAreAsInC) {
  const std::vector<double> special{0, 1, 16, 4, 0.25, 0x1p1000, 0x1p-1000, math::kInfinity, math::kNotANumber};
  const std::vector<double> powers{0, 1, 2, 3, 0.5, 1e10, 1e10 + 1, 1e300, math::kInfinity, math::kNotANumber};
  for (const double sign : {1, -1}) {
    for (const double x : special) {
      for (const double y : powers) {
        EXPECT_TRUE(same_number(math::pow(sign * x, y), std::pow(sign * x, y))) << sign * x << " to the " << y;
        EXPECT_TRUE(same_number(math::pow(sign * x, -y), std::pow(sign * x, -y))) << sign * x << " to the " << -y;
      }
    }
    for (const double x : {0.0, 1.0, math::kInfinity, math::kNotANumber}) {
      EXPECT_TRUE(same_number(math::log(sign * x), std::log(sign * x))) << sign * x;
      EXPECT_TRUE(same_number(math::exp(sign * 800 * x), std::exp(sign * 800 * x))) << sign * 800 * x;
    }
  }
}

using MathOn = test::DeviceTest;
SIMRUN_ON_EVERY_DEVICE(MathOn);

TEST_P(MathOn, GivesTheBitsOfTheHost) {
  Random draws(2, 0);
  std::vector<double> xs, ys;
  for (int sample = 0; sample < 50'000; ++sample) {
    xs.push_back(draws.chance(0.5) ? positive_sample(draws) : 1500 * draws.uniform() - 750);
    ys.push_back(draws.chance(0.5) ? 20 * draws.uniform() - 10 : static_cast<double>(draws.below(9) - 4));
  }
  const std::vector<double> results = test::exp_log_and_pow(device(), xs, ys);
  for (std::size_t i = 0; i < xs.size(); ++i) {
    ASSERT_TRUE(same_number(results[3 * i], math::exp(xs[i]))) << xs[i];
    ASSERT_TRUE(same_number(results[3 * i + 1], math::log(xs[i]))) << xs[i];
    ASSERT_TRUE(same_number(results[3 * i + 2], math::pow(xs[i], ys[i]))) << xs[i] << " to the " << ys[i];
  }
}

}  // namespace
}  // namespace simrun
