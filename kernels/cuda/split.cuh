// `split` (Brandes, 2001): what the methods are given, and where they add what they find.
#pragma once

#include "kernels/cuda/groups.cuh"
#include "kernels/cuda/participation.cuh"
#include "kernels/routing/searcher.hpp"

namespace simrun {

struct SplitTally {
  PairTotals totals;
  Offset keys;     // participation keys made; if they do not all fit, the searches are made again
  Index outgrown;  // not 0: counts must be Wide
};

// Searches from the roots of `groups`, which for a product has no members.
struct SplitJob {
  SearchGraph graph;
  bool listed;
  PairList list;
  PairProduct product;
  Groups groups;
  bool endpoints;
  bool participation;
  bool nearness;

  Units* node_loads;
  Units* arc_loads;
  Index* hops;
  std::int64_t* distances;
  Span<std::uint64_t> keys;
  int source_bits;
  SplitTally* tally;

  __device__ void participate(Index node, Index source) const {
    const Offset place = atomic_add(tally->keys, 1);
    if (place < keys.size()) keys[place] = participation_key(node, source, source_bits);
  }
};

void split_by_block(CudaDevice& gpu, const SplitJob& job, bool wide);

// Needs hops and no closed node. Gives up, with the job's outputs spoilt and the result false, on a graph that
// is too deep or too large for it. For a product, adds to `totals` and not to the tally's.
bool split_by_lanes(CudaDevice& gpu, const SplitJob& job, PairTotals& totals);

}  // namespace simrun
