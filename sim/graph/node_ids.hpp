// The original ids of a graph's nodes, by index.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace simrun {

// Ascending: by value if every id is a plain 64-bit integer, else by UTF-8 bytes. One of the two lists is empty.
struct NodeIds {
  std::vector<std::int64_t> integers;
  std::vector<std::string> texts;

  bool are_integers() const { return texts.empty(); }
  std::int32_t size() const { return static_cast<std::int32_t>(integers.size() + texts.size()); }
  std::string text(std::int32_t index) const;
  // Matches as written: `007` is not `7`.
  std::optional<std::int32_t> find(std::string_view id) const;

  bool operator==(const NodeIds&) const = default;
};

}  // namespace simrun
