// The limits on input, as docs/inputs.md states them.
#pragma once

#include <cstddef>
#include <cstdint>

namespace simrun {

inline constexpr std::int64_t kMostNodes = 2147483647;
inline constexpr std::int64_t kMostArcs = 2147483647;
inline constexpr std::size_t kLongestValue = std::size_t{1} << 20;
inline constexpr std::size_t kMostColumns = 16384;
inline constexpr int kDeepestNesting = 64;
inline constexpr std::size_t kLargestConfig = std::size_t{16} << 20;
inline constexpr std::size_t kMostConfigValues = 1'000'000;

}  // namespace simrun
