// Results on the host, fetched from a GPU when first asked for.
#pragma once

#include <span>
#include <vector>

#include "kernels/buffer.hpp"
#include "simrun/csr_view.hpp"

namespace simrun {

template <class T>
class HostCopy {
 public:
  // The buffer is the same, and unchanged, until forget().
  std::span<const T> view(const Buffer<T>& buffer, Memory memory) {
    const auto size = static_cast<std::size_t>(buffer.size());
    if (memory == Memory::device || buffer.device().kind() == DeviceKind::cpu) return {buffer.data(), size};
    if (!fetched_) {
      values_.resize(size);
      buffer.device().copy_out(values_.data(), buffer.data(), buffer.view().bytes());
      fetched_ = true;
    }
    return values_;
  }

  void forget() { fetched_ = false; }

 private:
  std::vector<T> values_;
  bool fetched_ = false;
};

class HostLists {
 public:
  CsrView view(const Lists& lists, Memory memory) {
    const std::span<const Offset> offsets = offsets_.view(lists.offsets, memory);
    const std::span<const Index> entries = entries_.view(lists.entries, memory);
    const bool on_gpu = memory == Memory::device && lists.offsets.device().kind() != DeviceKind::cpu;
    return {offsets.data(), entries.data(), offsets.size() - 1, entries.size(), on_gpu};
  }

  void forget() {
    offsets_.forget();
    entries_.forget();
  }

 private:
  HostCopy<Offset> offsets_;
  HostCopy<Index> entries_;
};

}  // namespace simrun
