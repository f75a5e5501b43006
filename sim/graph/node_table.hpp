// The ids met while reading. Each gets a handle at once, and its index when all are known.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "sim/graph/node_ids.hpp"

namespace simrun {

// A small integer id is its own handle, which spares the usual file any hashing. Other ids are hashed as text.
class NodeTable {
 public:
  using Handle = std::uint32_t;

  // Integer ids below `direct_bound` may cost memory by their value.
  explicit NodeTable(std::size_t direct_bound);

  // The text must outlive the table.
  Handle add(std::string_view id);
  // Adds the ids first..last, whose handles are themselves. Comes before any add().
  void add_range(std::int64_t first, std::int64_t last);
  bool contains(std::string_view id) const;
  std::string text(Handle handle) const;
  std::int64_t size() const { return size_; }

  // Sorts the ids. index() is valid from then on.
  NodeIds number_nodes();
  std::int32_t index(Handle handle) const {
    return handle < kFirstNamed ? direct_indices_[handle] : named_indices_[handle - kFirstNamed];
  }

 private:
  static constexpr Handle kFirstNamed = Handle{1} << 31;

  struct Slot {
    std::uint32_t hash = 0;
    Handle handle = 0;  // 0: free
  };

  std::optional<Handle> direct_handle(std::string_view id) const;
  std::size_t slot_of(std::string_view id, std::uint32_t hash) const;
  void grow_slots();
  void set_index(Handle handle, std::size_t index);
  template <class Id, class IdOfHandle>
  std::vector<Id> sort_ids(IdOfHandle id_of);

  std::size_t direct_bound_;
  std::vector<bool> direct_seen_;
  std::vector<std::string_view> names_;
  std::vector<Slot> slots_;
  std::int64_t size_ = 0;
  std::vector<std::int32_t> direct_indices_;
  std::vector<std::int32_t> named_indices_;
};

}  // namespace simrun
