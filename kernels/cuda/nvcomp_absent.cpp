// Stands in for GPU compression in a build without nvCOMP.
#include <stdexcept>

#include "kernels/gpu_deflate.hpp"

namespace simrun {

const std::string& gpu_deflate_problem() {
  static const std::string problem =
      "this simrun was built without nvCOMP; install nvCOMP 5 (conda-forge's libnvcomp-dev, or NVIDIA's package) and "
      "build again with CUDA and -DNVCOMP_ROOT=<its folder>";
  return problem;
}

std::unique_ptr<GpuDeflater> make_gpu_deflater(Device& /*device*/) { throw std::runtime_error(gpu_deflate_problem()); }

}  // namespace simrun
