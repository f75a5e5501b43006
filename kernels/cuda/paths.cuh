// Single paths (`lowest` and `random`): what the methods are given, and where they leave what they find.
//
// A path's length is known only once its search ends, so paths go to a pool in the order they are found.
// If the pool runs out, searches go on counting, and are made again with a pool of the right size.
#pragma once

#include "kernels/cuda/pairs_by_root.cuh"
#include "kernels/routing/searcher.hpp"

namespace simrun::cuda {

struct PathTally {
  Offset pooled;     // arcs asked of the pool
  Index deferred;    // pairs that a method left pending
  Index overflowed;  // not 0: counts must be ScaledDouble
};

struct PathSink {
  // Each pair owns this many places, which spares short paths a turn at the pool's one counter.
  static constexpr Index kOwnArcs = 8;

  Index* hops;  // by pair
  std::int64_t* distances;
  Offset* starts;  // of paths in the pool
  Index* own_arcs;
  Index* pool;
  Offset pool_size;
  PathTally* tally;

  // Where to write the pair's arcs, from the source on; null if there is no room.
  __device__ Index* open(Index pair, Index length) const {
    hops[pair] = length;
    if (length <= kOwnArcs) return own_arcs + Offset{pair} * kOwnArcs;
    const Offset start = atomic_add(tally->pooled, length);
    starts[pair] = start;
    return start + length <= pool_size ? pool + start : nullptr;
  }
  __device__ const Index* arcs_of(Offset pair) const {
    return hops[pair] <= kOwnArcs ? own_arcs + pair * kOwnArcs : pool + starts[pair];
  }
  __device__ void unreachable(Index pair) const { hops[pair] = kNone; }
  __device__ void defer(Index pairs = 1) const { atomicAdd(&tally->deferred, pairs); }
};

// Searches from the destinations of `groups`.
struct PathJob {
  SearchGraph graph;
  PairList pairs;
  Groups groups;
  PathSink sink;

  // Where arcs have capacities, each pair is a group of its own.
  __device__ double need_of(Index group) const {
    return graph.out.capacities.empty() ? 0 : pairs.need(groups.pairs[groups.starts[group]]);
  }
};

// These three need hops, `lowest` and no closed node. The first two may defer pairs that suit them badly.
void trace_by_meet(CudaDevice& gpu, const PathJob& job);
void trace_by_bits(CudaDevice& gpu, const PathJob& job, int& expected_levels);  // a guess, which it raises
void trace_by_block_bfs(CudaDevice& gpu, const PathJob& job);                   // also needs an undirected graph

// What trace_by_bits does where a tile fits in shared memory.
bool suits_small_bits(const CudaDevice& gpu, const PathJob& job);
void trace_by_small_bits(CudaDevice& gpu, const PathJob& job);

void trace_by_block_sssp(CudaDevice& gpu, const PathJob& job, const SearchOptions& options, bool scaled);

// Fills the result's loads and lists from the paths of all pairs.
void gather_paths(CudaDevice& gpu, const PathJob& job, const SearchOptions& options, SearchResult& result);

}  // namespace simrun::cuda
