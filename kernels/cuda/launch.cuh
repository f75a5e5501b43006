// Launching kernels, and sizing those whose blocks stay resident and take one search after another.
#pragma once

#include <algorithm>
#include <cstdlib>

#include "kernels/cuda/cuda_device.hpp"

namespace simrun {

inline double knob(const char* name, double usual) {
  const char* text = std::getenv(name);
  return text == nullptr ? usual : std::atof(text);
}

struct Grid {
  Offset blocks = 0;
  int threads = 0;
  std::size_t shared_bytes = 0;
  Offset rows = 1;  // blockIdx.y; blocks of one row start before those of the next
};

template <class... Parameters, class... Arguments>
void launch(CudaDevice& gpu, void (*kernel)(Parameters...), const Grid& grid, const Arguments&... arguments) {
  if (grid.blocks == 0 || grid.rows == 0) return;
  const dim3 blocks(static_cast<unsigned>(grid.blocks), static_cast<unsigned>(grid.rows));
  kernel<<<blocks, grid.threads, grid.shared_bytes, gpu.stream()>>>(arguments...);
  gpu.check_launch(cudaGetLastError());
}

// How many blocks run at once. Also lifts the kernel's limit on shared memory, so call it before a launch.
template <class... Parameters>
Offset resident_blocks(CudaDevice& gpu, void (*kernel)(Parameters...), int threads, std::size_t shared_bytes) {
  check_cuda(
      cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, static_cast<int>(gpu.shared_limit())),
      "preparing a kernel");
  int each = 0;
  check_cuda(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&each, kernel, threads, shared_bytes), "sizing a kernel");
  return Offset{each} * gpu.multiprocessors();
}

// How many items of scratch memory to take: at least one, and few enough to leave room for the results.
inline Offset affordable(const CudaDevice& gpu, std::size_t bytes_each, Offset wanted) {
  constexpr std::size_t kMostScratch = std::size_t{4} << 30;
  const std::size_t budget = std::min(gpu.memory().available / 2, kMostScratch);
  return std::clamp<Offset>(static_cast<Offset>(budget / std::max<std::size_t>(bytes_each, 1)), 1,
                            std::max<Offset>(wanted, 1));
}

// A grid for `searches` searches of one block each: the smallest blocks that keep the GPU's threads busy.
template <class... Parameters>
Grid grid_for_searches(CudaDevice& gpu, void (*kernel)(Parameters...), Offset searches, int fewest_threads,
                       std::size_t shared_bytes, std::size_t scratch_bytes_each) {
  constexpr int kMostThreads = 1024;
  const Offset wanted = affordable(gpu, scratch_bytes_each, searches);
  Grid grid{std::min(wanted, resident_blocks(gpu, kernel, fewest_threads, shared_bytes)), fewest_threads, shared_bytes};
  while (grid.threads < knob("K_MOST", kMostThreads) &&
         resident_blocks(gpu, kernel, 2 * grid.threads, shared_bytes) >= grid.blocks) {
    grid.threads *= 2;
  }
  return grid;
}

}  // namespace simrun
