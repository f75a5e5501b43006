// The bits method: a thread takes one Tile of destinations after another.
#include "kernels/cpu/descent.hpp"
#include "kernels/cpu/methods.hpp"
#include "kernels/routing/neighbourhoods.hpp"

namespace simrun {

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
  const std::vector<Index> roots = order_by_neighbourhood(graph.in, by_destination.roots(), size);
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
