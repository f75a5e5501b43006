// exp, log and pow that give the same bits on every device, which those of the C and CUDA libraries do not.
// They use + - * / alone, whose rounding IEEE 754 fixes, as it does that of std::sqrt, std::floor and std::fabs.
// exp and log are within one unit in the last place; pow is within two, plus one for each 32 of |y log x|.
#pragma once

#include <cstring>
#include <limits>

#include "kernels/portable.hpp"

namespace simrun::math {

inline constexpr double kInfinity = std::numeric_limits<double>::infinity();
inline constexpr double kNotANumber = std::numeric_limits<double>::quiet_NaN();

SIMRUN_HD inline std::uint64_t bits_of(double value) {
  std::uint64_t bits = 0;
  memcpy(&bits, &value, sizeof bits);
  return bits;
}

SIMRUN_HD inline double from_bits(std::uint64_t bits) {
  double value = 0;
  memcpy(&value, &bits, sizeof value);
  return value;
}

SIMRUN_HD inline bool is_nan(double value) { return (bits_of(value) << 1) > (bits_of(kInfinity) << 1); }

namespace detail {

// The high part has 32 bits, so that its product with an exponent is exact.
inline constexpr double kLn2High = 0x1.62e42feep-1;
inline constexpr double kLn2Low = 0x1.a39ef35793c76p-33;

// The number high + low, which has twice the precision of a double (Dekker, 1971).
struct Twofold {
  double high;
  double low;
};

SIMRUN_HD inline Twofold exact_sum(double a, double b) {
  const double sum = a + b;
  const double b_as_added = sum - a;
  return {sum, (a - (sum - b_as_added)) + (b - b_as_added)};
}

SIMRUN_HD inline Twofold halves(double value) {
  const double spread = value * (0x1p27 + 1);
  const double high = spread - (spread - value);
  return {high, value - high};
}

SIMRUN_HD inline Twofold exact_product(double a, double b) {
  const Twofold x = halves(a);
  const Twofold y = halves(b);
  const double product = a * b;
  return {product, ((x.high * y.high - product) + x.high * y.low + x.low * y.high) + x.low * y.low};
}

SIMRUN_HD inline double power_of_two(int exponent) {
  return from_bits(static_cast<std::uint64_t>(exponent + 1023) << 52);
}

// For a positive, finite x = m * 2^k: k log 2 + 2 atanh(s), with s = (m - 1) / (m + 1) and |s| < 0.172.
SIMRUN_HD inline Twofold twofold_log(double x) {
  const bool subnormal = x < 0x1p-1022;
  const std::uint64_t bits = bits_of(subnormal ? x * 0x1p54 : x);
  int k = static_cast<int>(bits >> 52) - 1023 - (subnormal ? 54 : 0);
  double m = from_bits((bits << 12 >> 12) | bits_of(1));
  if (m > 0x1.6a09e667f3bcdp0) {  // the root of 2
    m /= 2;
    ++k;
  }
  const Twofold divisor = exact_sum(m, 1);
  const double s = (m - 1) / divisor.high;
  const Twofold back = exact_product(s, divisor.high);
  const double s_low = ((m - 1) - back.high - back.low - s * divisor.low) / divisor.high;

  const double z = s * s;
  const double z2 = z * z;
  const double even = 2. / 3 + z2 * (2. / 7 + z2 * (2. / 11 + z2 * (2. / 15 + z2 * (2. / 19 + z2 * (2. / 23)))));
  const double odd = 2. / 5 + z2 * (2. / 9 + z2 * (2. / 13 + z2 * (2. / 17 + z2 * (2. / 21 + z2 * (2. / 25)))));
  const Twofold head = exact_sum(k * kLn2High, 2 * s);
  return exact_sum(head.high, s * z * (even + z * odd) + (head.low + (k * kLn2Low + 2 * s_low * (1 + z))));
}

// 2^k exp(r), with |r| < 0.347 and Taylor's series.
SIMRUN_HD inline double twofold_exp(Twofold x) {
  if (x.high > 710) return kInfinity;
  if (x.high < -746) return 0;
  const int k = static_cast<int>(x.high * (1 / (kLn2High + kLn2Low)) + (x.high < 0 ? -0.5 : 0.5));
  const Twofold reduced = exact_sum(x.high - k * kLn2High, x.low - k * kLn2Low);
  const double r = reduced.high;
  const double r2 = r * r;
  const double even =
      1. / 2 + r2 * (1. / 24 + r2 * (1. / 720 + r2 * (1. / 40320 + r2 * (1. / 3628800 + r2 * (1. / 479001600)))));
  const double odd =
      1. / 6 + r2 * (1. / 120 + r2 * (1. / 5040 + r2 * (1. / 362880 + r2 * (1. / 39916800 + r2 * (1. / 6227020800)))));
  const Twofold head = exact_sum(1, r);
  const double mantissa = head.high + (head.low + (reduced.low * (1 + r) + r2 * (even + r * odd)));
  return mantissa * power_of_two(k / 2) * power_of_two(k - k / 2);
}

SIMRUN_HD inline double pow_of_magnitude(double x, double y) {
  if (x == 1) return 1;
  if (x == 0 || x == kInfinity || y > 0x1p70 || y < -0x1p70) return (x > 1) == (y > 0) ? +kInfinity : 0.0;
  const Twofold logarithm = twofold_log(x);
  const Twofold product = exact_product(y, logarithm.high);
  return twofold_exp({product.high, product.low + y * logarithm.low});
}

}  // namespace detail

SIMRUN_HD inline double exp(double x) { return is_nan(x) ? +kNotANumber : detail::twofold_exp({x, 0}); }

SIMRUN_HD inline double log(double x) {
  if (is_nan(x) || x < 0) return kNotANumber;
  if (x == 0) return -kInfinity;
  return x == kInfinity ? x : detail::twofold_log(x).high;
}

// Special values are as in C: pow(x, 0) is 1 for every x, and a negative x needs a whole y.
SIMRUN_HD inline double pow(double x, double y) {
  if (y == 0 || x == 1) return 1;
  if (is_nan(x) || is_nan(y)) return kNotANumber;
  if (y == 1) return x;
  if (y == 2) return x * x;
  if (bits_of(x) >> 63 == 0) return detail::pow_of_magnitude(x, y);
  const bool huge = y >= 0x1p53 || y <= -0x1p53;  // and so even
  const bool whole = huge || y == static_cast<double>(static_cast<std::int64_t>(y));
  if (!whole && x != 0 && x != -kInfinity) return kNotANumber;
  const double magnitude = detail::pow_of_magnitude(-x, y);
  return whole && !huge && static_cast<std::int64_t>(y) % 2 != 0 ? -magnitude : magnitude;
}

}  // namespace simrun::math
