// The vector instructions that are chosen among at run time.
#pragma once

namespace simrun {

enum class Simd { plain, avx2, avx512 };

// The widest that this processor runs.
inline Simd widest_simd() {
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx512f")) return Simd::avx512;
  if (__builtin_cpu_supports("avx2")) return Simd::avx2;
#endif
  return Simd::plain;
}

}  // namespace simrun
