// Lists of node indices, as the library hands them out. docs/library.md is the manual.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <stdexcept>
#include <vector>

namespace simrun {

// Where to have a result. With `device` nothing is copied; when the device is the CPU, the two are the same.
enum class Memory { host, device };

// List i is entries[offsets[i]] up to entries[offsets[i + 1] - 1]. The memory belongs to whoever gave the view.
struct CsrView {
  const std::int64_t* offsets = nullptr;  // lists + 1
  const int* entries = nullptr;
  std::size_t lists = 0;
  std::size_t entry_count = 0;
  bool on_gpu = false;  // then only kernels may read it, and the functions below throw

  std::span<const int> operator[](std::size_t list) const {
    if (on_gpu) throw std::logic_error("these lists are on the GPU; ask for Memory::host");
    if (list >= lists) throw std::out_of_range("there is no such list");
    return {entries + offsets[list], entries + offsets[list + 1]};
  }

  // Reuses the vectors' memory.
  void copy_to(std::vector<std::vector<int>>& vectors) const {
    vectors.resize(lists);
    for (std::size_t i = 0; i < lists; ++i) {
      const std::span<const int> list = (*this)[i];
      vectors[i].assign(list.begin(), list.end());
    }
  }

  std::vector<std::vector<int>> to_vectors() const {
    std::vector<std::vector<int>> vectors;
    copy_to(vectors);
    return vectors;
  }
};

}  // namespace simrun
