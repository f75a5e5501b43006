// Shortest distances by lengths, faster than Dijkstra's but in no order. Each round takes the nearest part of a
// pile of nodes and relaxes all their arcs; a node that was taken too early is simply taken again. The loops are
// flat and free of branches, and that outweighs the repeated work. Where it does not, Dijkstra's search takes over.
#pragma once

#include "kernels/cpu/wave.hpp"

namespace simrun {

// Its order() begins with the root, but is not sorted.
class Flood final : public Wave<std::int64_t> {
 public:
  static constexpr std::size_t kBytesForANode = Wave::kBytesForANode + 32;

  using Wave::Wave;
  void spread(Index root, Span<const Index> goals) override;

 private:
  struct Piled {
    std::uint64_t distance;
    Index node;
  };

  std::uint64_t choose_limit() const;
  void take_nearest();
  std::uint64_t list_arcs();
  void relax(Span<const Step> listed);
  void forget_from(std::uint64_t distance);

  // These only grow, and have spare places for writes that are then not kept.
  std::vector<Piled> pile_;
  std::vector<Piled> taken_;
  std::vector<Step> listed_;  // arcs, each with the place of its tail in taken_
  Offset pile_size_ = 0;
  Offset taken_size_ = 0;
  Offset listed_size_ = 0;
  bool given_up_ = false;
};

}  // namespace simrun
