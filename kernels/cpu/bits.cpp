// The bits method: a thread takes one Tile of destinations after another.
#include "kernels/cpu/descent.hpp"
#include "kernels/cpu/methods.hpp"

namespace simrun {
namespace {

// Orders the destinations so that each run of `tile_size` lies close together. Their searches then pass a node in
// nearly the same levels, and in a deep graph leave it alone in all others. Each run is a ball that is grown from
// the edge of those before it.
class TileGatherer {
 public:
  TileGatherer(const Adjacency& arcs, const Groups& groups, Offset tile_size)
      : arcs_(arcs), groups_(groups), tile_size_(tile_size), states_(arcs.nodes(), kUnseen) {}

  std::vector<Index> gather() {
    for (Offset group = 0; group < groups_.size(); ++group) {
      seeds_.assign(1, groups_[group].root);
      // NOLINTNEXTLINE(modernize-loop-convert): seeds_ grows meanwhile
      for (std::size_t seed = 0; seed < seeds_.size(); ++seed) grow_from(seeds_[seed]);
    }
    return std::move(order_);
  }

 private:
  static constexpr std::uint8_t kUnseen = 0;
  static constexpr std::uint8_t kSeed = 1;
  static constexpr std::uint8_t kTaken = 2;

  void grow_from(Index seed) {
    if ((states_[seed] & kTaken) != 0) return;
    queue_.assign(1, seed);
    states_[seed] |= kTaken;
    std::size_t head = 0;
    for (bool filled = false; head < queue_.size() && !filled; ++head) {
      const Index node = queue_[head];
      for (const Index next : arcs_.targets.slice(arcs_.offsets[node], arcs_.offsets[node + 1])) {
        if ((states_[next] & kTaken) == 0) queue_.push_back(next);
        states_[next] |= kTaken;
      }
      if (groups_.of_root(node).size() == 0) continue;
      order_.push_back(node);
      filled = std::ssize(order_) % tile_size_ == 0;
    }
    for (; head < queue_.size(); ++head) {
      if (std::exchange(states_[queue_[head]], kSeed) == kTaken) seeds_.push_back(queue_[head]);
    }
  }

  Adjacency arcs_;
  const Groups& groups_;
  Offset tile_size_;
  std::vector<std::uint8_t> states_;
  std::vector<Index> seeds_;
  std::vector<Index> queue_;
  std::vector<Index> order_;
};

}  // namespace

std::size_t bits_scratch_bytes(const SearchGraph& graph) {
  return Tile::bytes_for(graph) + Descent::kBytesForANode * graph.out.nodes();
}

Offset bits_tile_size(Offset destinations, int threads) {
  return ceil_div(destinations, ceil_div(ceil_div(destinations, Tile::kWidth), threads) * threads);
}

void bits_from_destinations(const PairList& pairs, const Groups& by_destination, Simd simd, Ledger& ledger) {
  const SearchGraph& graph = ledger.graph();
  const std::size_t scratch = bits_scratch_bytes(graph);
  const Offset size = bits_tile_size(by_destination.size(), ledger.threads_for(scratch));
  const std::vector<Index> roots = TileGatherer(graph.in, by_destination, size).gather();
  ledger.run(ceil_div(std::ssize(roots), size), size, scratch, [&](Tally& tally, WorkQueue& queue) {
    Tile tile(ledger.device(), graph, simd);
    Descent descent(ledger, pairs, tally);
    queue.drain([&](Offset item) {
      const Span<const Index> some(roots.data() + item * size, std::min(size, std::ssize(roots) - item * size));
      tile.spread(by_destination, some);
      for (Index place = 0; place < some.size(); ++place) {
        descent.route(by_destination.of_root(some[place]), Tile::Field(tile, place));
      }
    });
  });
}

}  // namespace simrun
