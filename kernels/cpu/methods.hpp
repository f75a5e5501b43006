// The CPU's routing methods. Each runs all searches through the Ledger, which completes the result.
// All but `queue` go by hops, on graphs with no closed node.
#pragma once

#include "kernels/cpu/groups.hpp"
#include "kernels/cpu/ledger.hpp"
#include "kernels/cpu/tile.hpp"

namespace simrun {

// `lowest`.
void queue_from_sources(const PairList& pairs, const Groups& by_source, Ledger& ledger);

// `lowest` and `random`.
void queue_from_destinations(const PairList& pairs, const Groups& by_destination, Ledger& ledger);
void meet_from_destinations(const PairList& pairs, const Groups& by_destination, Ledger& ledger);
void bits_from_destinations(const PairList& pairs, const Groups& by_destination, Simd simd, Ledger& ledger);
std::size_t bits_scratch_bytes(const SearchGraph& graph);
// The destinations in a tile: as many as leave every thread the same number of tiles.
Offset bits_tile_size(Offset destinations, int threads);

// `split`.
void queue_split(const PairList& pairs, const Groups& by_source, Ledger& ledger);
void meet_split(const PairList& pairs, const Groups& by_source, Ledger& ledger);
void queue_split_product(const PairProduct& pairs, Ledger& ledger);
// False where it does not serve: with participation, with path counts beyond plain doubles, or short of memory.
// The Ledger may then be run again.
bool lanes_split_product(const PairProduct& pairs, bool only_if_it_pays, Simd simd, Ledger& ledger);

}  // namespace simrun
