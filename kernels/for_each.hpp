// Runs one function for every index, on either back end:
//
//   for_each(device, to.size(), [=] SIMRUN_HD(Offset i) { to[i] = 2 * from[i]; });
//
// A file that includes this is listed as PORTABLE in CMake, so that nvcc compiles it. nvcc asks of such a
// lambda that it captures by value (spans and numbers; never `this`), and that the function around it is
// not a constructor, a private member or a generic lambda, and does not deduce its return type. On the CPU it calls
// such a lambda through a pointer, so a loop that is hot there and does little for each index takes a struct.
#pragma once

#include <stdexcept>

#include "kernels/device.hpp"

namespace simrun {

namespace detail {

// Tells a model's rules from its other code, on the CPU.
inline thread_local bool is_in_for_each = false;

struct InForEach {
  InForEach() { is_in_for_each = true; }
  ~InForEach() { is_in_for_each = false; }
  InForEach(const InForEach&) = delete;
  InForEach& operator=(const InForEach&) = delete;
};

// A model's checks make its rules look too large to inline, and only inlining removes most of them.
template <class Function>
#ifdef SIMRUN_UNCHECKED
void run_range(const void* context, Offset first, Offset last) {
#else
__attribute__((flatten)) void run_range(const void* context, Offset first, Offset last) {
  const InForEach scope;
#endif
  const Function& function = *static_cast<const Function*>(context);
  for (Offset i = first; i < last; ++i) function(i);
}

#ifdef __CUDACC__
inline constexpr int kForEachThreads = 128;

// Without __grid_constant__, each thread would copy a function that takes the address of its own captures.
template <class Function>
__global__ void for_each_kernel(Offset count, const __grid_constant__ Function function) {
  const Offset i = static_cast<Offset>(blockIdx.x) * kForEachThreads + threadIdx.x;
  if (i < count) function(i);
}
#endif

}  // namespace detail

template <class Function>
void for_each(Device& device, Offset count, const Function& function) {
  if (count <= 0) return;
  if (device.kind() == DeviceKind::cpu) {
    device.run_on_threads(count, &detail::run_range<Function>, &function);
    return;
  }
#ifdef __CUDACC__
  const auto blocks = static_cast<unsigned>(ceil_div(count, detail::kForEachThreads));
  auto* stream = static_cast<cudaStream_t>(device.cuda_stream());
  detail::for_each_kernel<<<blocks, detail::kForEachThreads, 0, stream>>>(count, function);
  device.check_launch(cudaGetLastError());
#else
  throw std::logic_error("code compiled without nvcc was asked to run on a GPU");
#endif
}

}  // namespace simrun
