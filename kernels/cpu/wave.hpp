// One search from one node: breadth first by hops, Dijkstra's by lengths.
#pragma once

#include <vector>

#include "kernels/routing/searcher.hpp"

namespace simrun {

// By hops if Distance is Index, by the arcs' lengths if it is std::int64_t.
template <class Distance>
class Wave {
 public:
  static constexpr bool kWeighted = sizeof(Distance) > sizeof(Index);
  static constexpr std::size_t kBytesForANode = sizeof(Distance) + 2 * sizeof(Index);

  Wave(Device& device, const Adjacency& arcs, Span<const std::uint8_t> through);

  // Reaches at least the nodes that are no farther than the farthest of `goals`; with no goals, all that it can.
  void spread(Index root, Span<const Index> goals);

  // The nodes reached, nearest first. By hops, it is the order of a queue that takes neighbours in list order.
  Span<const Index> order() const { return order_.view().slice(0, reached_); }
  bool reaches(Index node) const { return distance(node) >= 0; }
  Distance distance(Index node) const { return distances_.data()[node]; }
  // Whether paths go on from the node.
  bool passes(Index node) const { return through_.empty() || through_[node] != 0 || node == order_.data()[0]; }
  // By hops: the arc that first reached the node at this place of order().
  Index first_arc(Index place) const { return first_arcs_.data()[place]; }

  static Distance length(const Adjacency& arcs, Index arc) {
    if constexpr (kWeighted) return arcs.lengths[arc];
    return 1;
  }

  // Whether `arc`, one of `against` (the searched arcs reversed) from a node at `from` other than the root, is tight.
  bool leads_back(const Adjacency& against, Distance from, Index arc) const {
    const Distance wanted = from - length(against, arc);
    return distance(against.targets[arc]) == wanted && wanted >= 0 && passes(against.targets[arc]);
  }

 private:
  struct Waiting {
    Distance distance;
    Index node;
    bool operator<(const Waiting& other) const { return distance > other.distance; }
  };

  void spread_by_hops(Span<const Index> goals);
  void spread_by_lengths(Span<const Index> goals);

  Adjacency arcs_;
  Span<const std::uint8_t> through_;
  Buffer<Distance> distances_;  // by node; kNone where not reached
  Buffer<Index> order_;
  Buffer<Index> first_arcs_;
  std::vector<Waiting> heap_;
  Index reached_ = 0;
};

extern template class Wave<Index>;
extern template class Wave<std::int64_t>;

}  // namespace simrun
