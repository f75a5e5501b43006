// block, in general: all threads of a block search from one root, and find every node's distance and, if asked,
// its number of shortest paths, together with an order in which nearer nodes come first.
//
// By hops this is a breadth-first search, and its levels are the order's rounds. With weights, distances come
// from near-far relaxation (after Davidson et al., IPDPS 2014), and a node joins a round once all its tight arcs
// have been followed. A round costs one barrier.
#pragma once

#include <limits>

#include "kernels/cuda/launch.cuh"
#include "kernels/cuda/warp.cuh"
#include "kernels/routing/searcher.hpp"

namespace simrun {

// The graph as a search sees it: a search from a destination follows arcs backwards.
struct Terrain {
  Adjacency away;    // from the root
  Adjacency toward;  // the same arcs, reversed
  bool directed;
  Span<const std::uint8_t> through;

  __device__ bool passable(Index node, Index root) const {
    return through.empty() || node == root || through[node] != 0;
  }
};

struct WorkspaceNeeds {
  bool counts = false;
  bool amounts = false;
};

// One block's arrays, by node.
template <bool kIsWeighted, class CountType>
struct Workspace {
  static constexpr bool kWeighted = kIsWeighted;
  using Count = CountType;
  using Distance = std::conditional_t<kWeighted, std::int64_t, Index>;
  static constexpr Distance kUnreached = std::numeric_limits<Distance>::max();

  std::size_t bytes = 0;
  Count* counts;
  Units* amounts;
  Distance* distances;
  Index* order;
  Index* fewest_hops;  // weighted only; a work list until the distances are known
  Index* waiting_for;  // weighted only: tight arcs not yet followed; until then, the last round that listed the node

  SIMRUN_HD Workspace(char* memory, Index nodes, WorkspaceNeeds needs)
      : counts(take<Count>(memory, needs.counts ? nodes : 0)),
        amounts(take<Units>(memory, needs.amounts ? nodes : 0)),
        distances(take<Distance>(memory, nodes)),
        order(take<Index>(memory, nodes)),
        fewest_hops(take<Index>(memory, kWeighted ? nodes : 0)),
        waiting_for(take<Index>(memory, kWeighted ? nodes : 0)) {}

  __device__ Index hops(Index node) const {
    return kWeighted ? fewest_hops[node] : static_cast<Index>(distances[node]);
  }

  // Calls visit(arc, neighbour, the neighbour's distance, the arc's length) in list order, loading ahead.
  // A distance may be stale while a search runs, and then too large.
  template <class Visit>
  __device__ __forceinline__ void each_arc(const Adjacency& arcs, Index node, const Visit& visit) const {
    constexpr int kAhead = 4;
    Index first = arcs.offsets[node];
    for (Index left = arcs.offsets[node + 1] - first; left > 0; first += kAhead, left -= kAhead) {
      Index neighbours[kAhead];
      Distance lengths[kAhead];
      Distance theirs[kAhead];
#pragma unroll
      for (int i = 0; i < kAhead; ++i) {
        neighbours[i] = i < left ? __ldg(arcs.targets.data() + first + i) : node;
        lengths[i] = kWeighted && i < left ? static_cast<Distance>(__ldg(arcs.lengths.data() + first + i)) : 1;
      }
#pragma unroll
      for (int i = 0; i < kAhead; ++i) theirs[i] = i < left ? atomic_read(distances[neighbours[i]]) : 0;
#pragma unroll
      for (int i = 0; i < kAhead; ++i) {
        if (i < left) visit(first + i, neighbours[i], theirs[i], lengths[i]);
      }
    }
  }

  // Calls visit(arc, neighbour) for the tight arcs that lead from `node` towards the root.
  template <class Visit>
  __device__ __forceinline__ void each_nearer(const Terrain& terrain, Index root, Index node,
                                              const Visit& visit) const {
    const Distance own = distances[node];
    each_arc(terrain.toward, node, [&](Index arc, Index neighbour, Distance theirs, Distance length) {
      if (theirs == own - length && terrain.passable(neighbour, root)) visit(arc, neighbour);
    });
  }

  // The same, away from the root.
  template <class Visit>
  __device__ __forceinline__ void each_further(const Terrain& terrain, Index root, Index node,
                                               const Visit& visit) const {
    if (!terrain.passable(node, root)) return;
    const Distance own = distances[node];
    each_arc(terrain.away, node, [&](Index arc, Index neighbour, Distance theirs, Distance length) {
      if (theirs == own + length) visit(arc, neighbour);
    });
  }

 private:
  template <class T>
  SIMRUN_HD T* take(char* memory, Index count) {
    const std::size_t start = bytes;
    bytes += (count * sizeof(T) + 15) / 16 * 16;
    return memory == nullptr ? nullptr : reinterpret_cast<T*>(memory + start);
  }
};

// Where the blocks of a launch keep their workspaces.
struct WorkspaceHomes {
  WorkspaceNeeds needs;
  std::size_t bytes_each;
  char* global;         // unless they are in shared memory
  Index* round_starts;  // nodes + 1 for each block

  template <class Space, bool kShared>
  __device__ Space workspace(Index nodes) const {
    extern __shared__ uint4 workspace_memory[];
    char* memory = kShared ? reinterpret_cast<char*>(workspace_memory) : global + blockIdx.x * bytes_each;
    __builtin_assume(memory != nullptr);
    return Space(memory, nodes, needs);
  }
  __device__ Index* rounds(Index nodes) const { return round_starts + blockIdx.x * (Offset{nodes} + 1); }
};

// Launches whichever kernel suits the workspace's size, with `job` and then the WorkspaceHomes.
template <class Space, class Job>
void launch_with_workspaces(CudaDevice& gpu, void (*in_shared)(Job, WorkspaceHomes),
                            void (*in_global)(Job, WorkspaceHomes), const Job& job, Index nodes, Index searches,
                            WorkspaceNeeds needs) {
  const std::size_t bytes = Space(nullptr, nodes, needs).bytes;
  // A lone block cannot hide its barriers, so shared memory must hold two.
  const bool shared = in_shared != nullptr && knob("K_FIT", 2) * bytes <= gpu.shared_limit();
  const auto kernel = shared ? in_shared : in_global;
  const Grid grid = grid_for_searches(gpu, kernel, searches, static_cast<int>(knob("K_SETTLE", shared ? 64 : 128)),
                                      shared ? bytes : 0, (shared ? 0 : bytes) + nodes * sizeof(Index));
  Buffer<char> global(gpu, shared ? 0 : grid.blocks * static_cast<Offset>(bytes));
  Buffer<Index> round_starts(gpu, grid.blocks * (Offset{nodes} + 1));
  launch(gpu, kernel, grid, job, WorkspaceHomes{needs, bytes, global.data(), round_starts.data()});
}

// Three of each, used in turn: in a round one is read, one filled and one cleared.
struct RoundCounters {
  int sizes[3];
  std::int64_t nearest[3];
};

// How far beyond the nearest listed node a round reaches: some mean arcs, by a sample.
__device__ inline std::int64_t reach_of_a_round(const Adjacency& arcs) {
  if (arcs.arcs() == 0) return 0;
  return warp_sum(arcs.lengths[Offset{arcs.arcs()} * lane_index() / kWarp]) / (kWarp / 4);
}

template <class Space>
__device__ void find_weighted_distances(const Terrain& terrain, Index root, const Space& space, RoundCounters& shared) {
  const std::int64_t reach = reach_of_a_round(terrain.away);
  for (Index node = threadIdx.x; node < terrain.away.nodes(); node += blockDim.x) {
    space.distances[node] = node == root ? 0 : Space::kUnreached;
    space.waiting_for[node] = kNone;
  }
  if (threadIdx.x == 0) {
    space.order[0] = root;
    shared = {{1, 0, 0}, {0, Space::kUnreached, Space::kUnreached}};
  }
  __syncthreads();
  for (Index round = 0; shared.sizes[round % 3] != 0; ++round) {
    const Index* listed = round % 2 == 0 ? space.order : space.fewest_hops;
    Index* next = round % 2 == 0 ? space.fewest_hops : space.order;
    const int size = shared.sizes[round % 3];
    const std::int64_t limit = shared.nearest[round % 3] + reach;
    if (threadIdx.x == 0) {
      shared.sizes[(round + 2) % 3] = 0;
      shared.nearest[(round + 2) % 3] = Space::kUnreached;
    }
    std::int64_t nearest = Space::kUnreached;
    const auto list = [&](Index node, std::int64_t distance) {
      nearest = min(nearest, distance);
      if (atomicExch(&space.waiting_for[node], round) != round)
        next[atomicAdd(&shared.sizes[(round + 1) % 3], 1)] = node;
    };
    for (int place = threadIdx.x; place < size; place += blockDim.x) {
      const Index node = listed[place];
      const std::int64_t own = atomic_read(space.distances[node]);
      if (own > limit) {
        list(node, own);
      } else if (terrain.passable(node, root)) {
        space.each_arc(terrain.away, node,
                       [&](Index /*arc*/, Index neighbour, std::int64_t theirs, std::int64_t length) {
                         const std::int64_t offer = own + length;
                         if (offer < theirs && offer < atomic_min(space.distances[neighbour], offer))
                           list(neighbour, offer);
                       });
      }
    }
    nearest = warp_min(nearest);
    if (lane_index() == 0 && nearest != Space::kUnreached) atomic_min(shared.nearest[(round + 1) % 3], nearest);
    __syncthreads();
  }
  __syncthreads();
}

// Counts the paths to a node whose nearer neighbours are done, and calls enlist(neighbour) for those that are due next.
template <class Space, class Enlist>
__device__ __forceinline__ typename Space::Count finish_node(const Terrain& terrain, Index root, const Space& space,
                                                             bool counting, Index node, const Enlist& enlist) {
  using Count = typename Space::Count;
  Count count(node == root ? 1 : 0);
  if constexpr (Space::kWeighted) {
    Index fewest = node == root ? 0 : std::numeric_limits<Index>::max();
    space.each_nearer(terrain, root, node, [&](Index /*arc*/, Index nearer) {
      count = count + space.counts[nearer];
      fewest = min(fewest, space.fewest_hops[nearer] + 1);
    });
    space.fewest_hops[node] = fewest;
    space.each_further(terrain, root, node, [&](Index /*arc*/, Index further) {
      if (atomicSub(&space.waiting_for[further], 1) == 1) enlist(further);
    });
  } else {
    // On an undirected graph, one pass over the neighbours serves both ends.
    const bool one_pass = !terrain.directed && terrain.through.empty();
    if (counting && !one_pass) {
      space.each_nearer(terrain, root, node,
                        [&](Index /*arc*/, Index nearer) { count = count + space.counts[nearer]; });
    }
    if (!terrain.passable(node, root)) return count;
    const Index own = space.distances[node];
    space.each_arc(terrain.away, node, [&](Index /*arc*/, Index neighbour, Index theirs, Index /*length*/) {
      if (counting && one_pass && theirs == own - 1) count = count + space.counts[neighbour];
      if (theirs == Space::kUnreached && atomicCAS(&space.distances[neighbour], theirs, own + 1) == theirs)
        enlist(neighbour);
    });
  }
  return count;
}

// Begins and ends with a barrier. Returns the number of rounds, or kNone if the counts outgrew their type.
// Round r is order[round_starts[r]] up to order[round_starts[r + 1] - 1]. With weights and no counting there are none.
template <class Space>
__device__ __forceinline__ Index settle(const Terrain& terrain, Index root, const Space& space, bool counting,
                                        Index* round_starts) {
  __shared__ RoundCounters shared;
  __syncthreads();
  if constexpr (Space::kWeighted) {
    find_weighted_distances(terrain, root, space, shared);
    if (!counting) return 0;
  }
  for (Index node = threadIdx.x; node < terrain.away.nodes(); node += blockDim.x) {
    if constexpr (Space::kWeighted) {
      Index tight = 0;
      if (space.distances[node] != Space::kUnreached) {
        space.each_nearer(terrain, root, node, [&](Index /*arc*/, Index /*nearer*/) { ++tight; });
      }
      space.waiting_for[node] = tight;
    } else {
      space.distances[node] = node == root ? 0 : Space::kUnreached;
    }
  }
  if (threadIdx.x == 0) {
    space.order[0] = root;
    round_starts[0] = shared.sizes[0] = shared.sizes[1] = 0;
  }
  __syncthreads();
  bool too_many = false;
  Index round = 0;
  for (Index first = 0, last = 1; first < last; ++round) {
    int& next_size = shared.sizes[round % 3];
    if (threadIdx.x == 0) {
      shared.sizes[(round + 1) % 3] = 0;
      round_starts[round + 1] = last;
    }
    for (Index place = first + threadIdx.x; place < last; place += blockDim.x) {
      const Index node = space.order[place];
      const auto count = finish_node(terrain, root, space, counting, node,
                                     [&](Index due) { space.order[last + atomicAdd(&next_size, 1)] = due; });
      if (counting) space.counts[node] = count;
      too_many = too_many || outgrown(count);
    }
    __syncthreads();
    first = last;
    last += next_size;
  }
  return __syncthreads_or(too_many) != 0 ? kNone : round;
}

}  // namespace simrun
