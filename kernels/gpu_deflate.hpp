// Shuffle, Deflate and Adler-32 on a GPU, through nvCOMP. The library is optional, and loaded when first asked for.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "kernels/device.hpp"

namespace simrun {

inline constexpr std::uint32_t kLargestChunkBytes = 64 << 10;

// Part of an array. Shuffling pads it with zero elements, and puts all first bytes before all second bytes, and so on.
struct ArrayChunk {
  const unsigned char* data;
  std::uint32_t elements;
  std::uint32_t padded_elements;
  std::uint32_t element_size;

  SIMRUN_HD std::uint32_t padded_bytes() const { return padded_elements * element_size; }
};

// Works on a stream of its own, in batches of a fixed greatest size.
class GpuDeflater {
 public:
  // Gets a chunk's place in the list, its raw Deflate stream and the Adler-32 of its shuffled bytes.
  using Receiver = std::function<void(std::size_t, std::string_view, std::uint32_t)>;

  virtual ~GpuDeflater() = default;
  // On the Device's thread: takes scratch memory for one call of deflate, which will see all work asked for so far.
  // Batches shrink to fit; throws OutOfMemory if not even one chunk does.
  virtual void prepare(std::size_t chunks) = 0;
  // On any one thread. Gives the scratch memory back.
  virtual void deflate(std::span<const ArrayChunk> chunks, const Receiver& receive) = 0;
};

// Why nvCOMP cannot be used, and what to install; empty if it can.
const std::string& gpu_deflate_problem();

// On the thread of a CUDA device.
std::unique_ptr<GpuDeflater> make_gpu_deflater(Device& device);

}  // namespace simrun
